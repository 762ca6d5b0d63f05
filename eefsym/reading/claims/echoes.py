"""Parts of a step that the formulas around it have with one small difference.

A derivation copies most of each line from the lines before it, and into those after it. A misprint
therefore often shows as a part that stands nowhere else, though one much like it does. That is no
proof of a slip, as many a right step changes one sign. It says which edit is worth checking, and
which of two lines that disagree is the odd one out.
"""

from collections import defaultdict

from eefsym.reading.claims.context import Context, once_per_context, selective
from eefsym.reading.claims.drafts import chosen
from eefsym.reading.claims.edits import Edit, edit_between
from eefsym.reading.meaning.text import Text
from eefsym.reading.prose.outline import Passage
from eefsym.reading.tree import Node, parts_of, replace, walk

_PASSAGES, _DISPLAYS = 25, 4  # on either side, within which a formula is a neighbour
_SHORTEST = 4  # symbols; a shorter part is like many others by chance
_LARGEST_CHANGE = 6  # symbols, that are lost or gained

_Parts = dict[Node, None]


def neighbours_of(passage: Passage, text: Text) -> tuple[Node, ...]:
    """The sides of a passage and of those around it, in order."""
    at, display = passage.position, passage.setting.display
    around = text.passages[max(at - _PASSAGES, 0) : at + _PASSAGES]
    near = (each for each in around if abs(each.setting.display - display) <= _DISPLAYS)
    return tuple(chosen(side) for each in near for side in text.sides[each])


def restoring_edits(context: Context, side: Node) -> list[Edit]:
    """Each small edit of a side that makes a part of it like one nearby, the longest part first."""
    found: dict[Node, Edit] = {}
    for own, other in _near_copies(context, side):
        edit = edit_between(own, other)
        assert edit

        def put(new: Node, own: Node = own, edit: Edit = edit) -> Node:
            return replace(side, {own: edit.put(new)})

        found.setdefault(put(edit.new), Edit(edit.rank, edit.old, edit.new, put))
    return list(found.values())


@selective
def support(context: Context, side: Node, mended: Node) -> tuple[int, int]:
    """How much better than a side its mended form agrees with the formulas before and after it.

    Each figure is the length of the longest part that the edit restores, less that of the longest
    part that it spoils.
    """
    old, new = parts_of(side), parts_of(mended)

    def longest(changed: set[Node], parts: _Parts) -> int:
        return max((each.size for each in changed if each in parts and each.args), default=0)

    before, after = (
        longest(new - old, parts) - longest(old - new, parts) for parts in _around(context, side)
    )
    return before, after


@selective
def _near_copies(context: Context, side: Node) -> list[tuple[Node, Node]]:
    """A part that stands before is no misprint here. One that is carried on may still be."""
    before, after = _around(context, side)
    own, alike = parts_of(side), defaultdict(list)
    for other in before | after:
        if other.size >= _SHORTEST and other not in own:
            alike[other.op, other.text].append(other)
    fresh = (each for each in own if each.size >= _SHORTEST and each not in before)
    return [
        (part, other)
        for part in sorted(fresh, key=lambda each: -each.size)
        for other in alike[part.op, part.text]
        if abs(other.size - part.size) <= _LARGEST_CHANGE
        and (other in before or part not in after)
        and edit_between(part, other)
    ]


@once_per_context
def _around(context: Context, side: Node) -> tuple[_Parts, _Parts]:
    """The parts of the formulas before a side, and of those after it."""
    formulas = context.neighbours
    if side not in formulas:
        return {}, {}
    place = formulas.index(side)
    later = (each for each in formulas[place:] if each != side)
    return dict.fromkeys(walk(*formulas[:place])), dict.fromkeys(walk(*later))
