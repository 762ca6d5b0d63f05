"""A document's chains and declarations in order, each chain with the comments that mark it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

from eefsym.tex.formula.dependence import letters
from eefsym.tex.formula.names import Name, take_scripts, whole_name
from eefsym.tex.layout import vocabulary as words
from eefsym.tex.layout.atomizer import atomize
from eefsym.tex.layout.atoms import Atom, Atoms, spell, texts_of, walk
from eefsym.tex.layout.chains import Chain, read_chains
from eefsym.tex.layout.pieces import needs_more
from eefsym.tex.reasoning.declarations import Declaration, read_declarations
from eefsym.tex.source.displays import Directive, Display, Found, Title
from eefsym.tex.source.tokens import Cursor

_INTRODUCES = re.compile(r"\b(let|letting|where|with|define|defining|write|writing|and)$", re.I)
_EXPLAINS = re.compile(r"^[^.]*\b(where|since|because|us(ed?|ing)|with|if|when|for|and)\b[^.]*$")
_STIPULATES = re.compile(
    r"\b(suppos|assum[ei]|requir|impos|constrain|solv|equating|satisf|such that|subject to"
    r"|(we set|set$|setting|if|let(?! us|'s)|choose|conditions?|to zero)\b)[^.]*$",
    re.IGNORECASE,
)
_PROPERTIES = {
    "symmetric": re.compile(r"symmetric|hermitian|covariance|definite|precision|hessian", re.I),
    "orthogonal": re.compile(r"orthogonal|orthonormal|unitary|rotation", re.I),
    "diagonal": re.compile(r"diagonal", re.I),
}
_OBLONG = re.compile(r"vector|ones|matrix\s+(.+?)\s+x\s+(?!\1\s*(,|$))")
_LAYOUT = {"&", "\\\\", "\\quad", "\\indent"}


@dataclass(frozen=True)
class Passage:
    """`marks` gives "given", "skip" or "" for each relation. `implies` says an arrow follows.

    Inline mathematics states no step; it may define a name, or be a display's left side.
    A chain `is_stipulated` if words such as "suppose" or "let" lead up to it.
    """

    chain: Chain
    marks: tuple[str, ...]
    display: int = 0
    section: Title | None = None
    implies: bool = False
    is_inline: bool = False
    is_stipulated: bool = False


@dataclass(frozen=True)
class Remark:
    """Relations in the prose, or given as a reason, on which a step may rest.

    `properties` are those of a matrix that the words around it suggest, such as "symmetric".
    """

    atoms: Atoms
    properties: tuple[str, ...] = ()


Item = Declaration | Passage | Remark


def read_passages(found: Sequence[Found]) -> Iterator[Item]:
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
            yield from _remarks(joined, index)
        else:
            for later in takewhile(
                lambda i: _explains(joined[i][0]), range(index + 1, len(joined))
            ):
                yield from _remarks(joined, later)
            chains = read_chains(atoms, item.kind)
            yield from (Remark(tuple(chain.atoms)) for chain in chains if chain.is_reason)
            is_stipulated = bool(_STIPULATES.search(item.lead))
            marks = _marks(item, chains)
            ahead = _content(following[1])[:1] if following else []
            arrows = [bool(chain.implied) for chain in chains[1:]]
            arrows.append(bool(words.IMPLICATIONS.intersection(ahead)))
            for chain, implies in zip(chains, arrows, strict=True):
                own = tuple(marks.get(id(relation), item.mark) for relation in chain.relations)
                yield Passage(chain, own, index, section, implies, is_stipulated=is_stipulated)
            for chain in _passed_over(item, atoms, chains):
                mark = item.marks.get(chain.relations[0].place, item.mark)
                yield Passage(chain, (mark,), index, section)


def _explains(item: Found) -> bool:
    """Whether this is inline mathematics that explains the display above, as after "where"."""
    return isinstance(item, Display) and item.kind == "inline" and bool(_EXPLAINS.match(item.lead))


def _has_sign(display: Display, signs: frozenset[str]) -> bool:
    return any(words.SYNONYMS.get(token.text, token.text) in signs for token in display.tokens)


def _remarks(joined: Sequence[tuple[Found, Atoms]], index: int) -> Iterator[Remark]:
    """What the inline mathematics at an index says, with the rest of its sentence."""
    display, *following = (item for item, _ in joined[index : index + 2])
    assert isinstance(display, Display)
    after = "".join(item.lead for item in following if isinstance(item, Display))
    said = f"{display.lead.split('.')[-1]} {after.split('.')[0]}"
    properties = tuple(word for word, pattern in _PROPERTIES.items() if pattern.search(said))
    if properties or _has_sign(display, words.RELATIONS):
        yield Remark(atomize(display.tokens), properties)


def _passed_over(display: Display, atoms: Atoms, chains: list[Chain]) -> Iterator[Chain]:
    """A chain for each relation that is in no step: one in a remark, or under a brace."""
    listed = [chain for chain in chains if chain.relations]
    seen = {id(atom) for chain in listed for atom in walk(chain.atoms)}
    written = [atom for atom in atoms if atom.text not in _LAYOUT]
    seen |= {id(a) for a, b in pairwise(written) if a.text == b.text}  # repeated at a line break
    signs = [a for a in atoms if a.text in words.EQUALS | words.INEQUALITIES and id(a) not in seen]
    cursor = Cursor(display.tokens)
    while token := cursor.next():
        if token.text in words.BRACES:
            inner = cursor.argument()
            label = atomize(cursor.argument()) if cursor.take("_") or cursor.take("^") else ()
            signs += [atom for atom in label[:1] if atom.text in {"=", *words.INEQUALITIES}]
            cursor.push(inner)
    return (Chain([[], []], [sign], role="remark") for sign in signs)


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
    if not (is_left_side or _has_sign(display, words.EQUALS)):
        return
    chain, *others = read_chains(atomize(display.tokens))
    has_symbols = any(atom.is_name for atom in walk(chain.sides[-1]))
    if not others and has_symbols and (chain.relations or is_left_side):
        introduced = bool(_INTRODUCES.search(display.lead))
        yield Passage(chain, ("",) * len(chain.relations), is_inline=True, is_stipulated=introduced)


def mentions_complex(items: Sequence[Item]) -> bool:
    r"""Whether the prose writes an adjoint, or anything is said to lie in \mathbb{C}."""
    remarks = [item.atoms for item in items if isinstance(item, Remark)]
    displayed = [item.chain.atoms for item in items if isinstance(item, Passage)]
    return any(
        (atom.text, atom.font) == ("C", "double")
        or (atom.text == "^" and spell(atom.args[0], False) == "H")
        for atoms in (*remarks, *displayed)
        for atom in walk(atoms)
    )


def differentiated(items: Sequence[Item]) -> Iterator[tuple[str, str]]:
    r"""Each name that the document differentiates, as in dK/dt or \dot K, with that variable."""
    chains = (item.chain for item in items if isinstance(item, Passage))
    for atom in (atom for chain in chains for atom in walk(chain.atoms)):
        if atom.text in ("\\dot", "\\ddot") and (name := whole_name(atom.args[0])):
            yield name.plain, "t"
        elif atom.text == "\\frac" and texts_of(atom.args[0][:1]) in (["d"], ["\\partial"]):
            above, below = atom.args
            if texts_of(below[:1]) == [above[0].text] and (name := whole_name(above[1:])):
                yield from ((name.plain, letter) for letter in letters(spell(below[1:]))[:1])


def habits(items: Sequence[Item]) -> tuple[bool, bool]:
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
