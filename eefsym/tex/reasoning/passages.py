"""A document's chains and declarations in order, each chain with the comments that mark it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from eefsym.tex.formula.names import Name, take_scripts
from eefsym.tex.layout import vocabulary as words
from eefsym.tex.layout.atomizer import atomize
from eefsym.tex.layout.atoms import Atom, Atoms, texts_of, walk
from eefsym.tex.layout.chains import Chain, read_chains
from eefsym.tex.layout.pieces import needs_more
from eefsym.tex.reasoning.declarations import Declaration, read_declarations
from eefsym.tex.source.displays import Directive, Display, Found, Title

_INTRODUCES = re.compile(r"\b(let|letting|where|with|define|defining|write|writing|and)$", re.I)
_OBLONG = re.compile(r"vector|ones|matrix\s+(.+?)\s+x\s+(?!\1\s*(,|$))")
_LAYOUT = {"&", "\\\\", "\\quad", "\\indent"}


@dataclass(frozen=True)
class Passage:
    """`marks` gives "given", "skip" or "" for each relation. `implies` says an arrow follows.

    Inline mathematics states no step; it may define a name, or be a display's left side.
    """

    chain: Chain
    marks: tuple[str, ...]
    display: int = 0
    section: Title | None = None
    implies: bool = False
    is_inline: bool = False


def read_passages(found: Sequence[Found]) -> Iterator[Declaration | Passage]:
    joined = _joined(found)
    section = None
    for index, (item, atoms) in enumerate(joined):
        following = next(iter(joined[index + 1 : index + 2]), None)
        if isinstance(item, Directive):
            yield from read_declarations(item.tokens, item.place)
        elif isinstance(item, Title):
            section = item if item.is_section else section
        elif item.kind == "inline":
            is_left_side = following and following[1] and not getattr(following[0], "lead", "")
            yield from _inline(item, bool(is_left_side))
        else:
            chains = read_chains(atoms, item.kind)
            marks = _marks(item, chains)
            ahead = _content(following[1])[:1] if following else []
            arrows = [chain.implied for chain in chains[1:]]
            arrows.append(bool(words.IMPLICATIONS.intersection(ahead)))
            for chain, implies in zip(chains, arrows, strict=True):
                own = tuple(marks.get(id(relation), item.mark) for relation in chain.relations)
                yield Passage(chain, own, index, section, implies)


def _content(atoms: Atoms) -> list[str]:
    return [atom.text for atom in atoms if atom.text not in _LAYOUT]


def _joined(found: Sequence[Found]) -> list[tuple[Found, Atoms]]:
    """Each item with its atoms. A side that is broken between two displays is put together."""
    joined: list[tuple[Found, Atoms]] = []
    for item in found:
        if not isinstance(item, Display) or item.kind == "inline":
            joined.append((item, ()))
            continue
        atoms = atomize(item.tokens)
        before, start = joined[-1] if joined else (None, ())
        if isinstance(before, Display) and start and atoms and _goes_on(start, atoms, item.lead):
            both = replace(
                before, tokens=before.tokens + item.tokens, marks=before.marks | item.marks
            )
            joined[-1] = both, (*start, Atom("\\\\", atoms[0].place), *atoms)
        else:
            joined.append((item, atoms))
    return joined


def _goes_on(first: Atoms, second: Atoms, prose: str) -> bool:
    ending, texts = [atom for atom in first if atom.text not in _LAYOUT], _content(second)
    if prose or not ending or not texts:
        return False
    if texts[0] == "-":
        return needs_more(ending) or not words.RELATIONS.intersection(texts)
    return needs_more(ending) or texts[0] in words.OPERATORS


def _inline(display: Display, is_left_side: bool) -> Iterator[Passage]:
    introduced = _INTRODUCES.search(display.lead)
    if not (is_left_side or (introduced and any(t.text == "=" for t in display.tokens))):
        return
    chain, *others = read_chains(atomize(display.tokens))
    has_symbols = any(atom.is_name for atom in walk(chain.sides[-1]))
    if not others and has_symbols and (introduced if chain.relations else is_left_side):
        yield Passage(chain, ("",) * len(chain.relations), is_inline=True)


def habits(items: Sequence[Declaration | Passage]) -> tuple[bool, bool]:
    """Whether the document writes adjoints, and whether it puts a plain ^T on an oblong matrix."""
    declarations = [item for item in items if isinstance(item, Declaration)]
    oblong = {name.key for item in declarations if _OBLONG.match(item.text) for name in item.names}
    passages = [item for item in items if isinstance(item, Passage) and not item.is_inline]
    sides = [side for passage in passages for side in passage.chain.sides]
    adjoints = transposes = False
    for row in (*sides, *(arg for side in sides for atom in walk(side) for arg in atom.args)):
        for index, atom in enumerate(row):
            if atom.text == "^":
                adjoints |= texts_of(atom.args[0]) in (["H"], ["-", "H"])
            elif atom.is_name and not transposes:
                sub, sups, _ = take_scripts(row, index + 1)
                is_plain_t = [(mark.text, mark.font) for sup in sups for mark in sup] == [("T", "")]
                transposes = is_plain_t and Name((atom,), sub).key in oblong
    return adjoints, transposes


def _marks(display: Display, chains: list[Chain]) -> dict[int, str]:
    """Which relations each `given` or `skip` comment inside a display is about.

    It is about those on its line; else the step that its line continues; else the next line's.
    """
    relations = sorted((r for chain in chains for r in chain.relations), key=lambda r: r.place)
    places = [relation.place for relation in relations]
    written = {token.place for token in display.tokens if token.text != " "}
    marks = {}
    for place, mark in display.marks.items():
        at = bisect_left(places, place)
        if place not in places and places:
            continues = at and (place in written or at == len(places))
            place = places[at - 1 if continues else at]
        for relation in relations[bisect_left(places, place) : bisect_right(places, place)]:
            marks[id(relation)] = mark
    return marks
