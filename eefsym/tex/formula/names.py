r"""Where a name ends. In `P_k^-` the scripts belong to it; in `P_k^{-1}` only one does."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from eefsym.probability import Gaussian
from eefsym.tex.formula.scope import Scope
from eefsym.tex.layout.atoms import Atom, Atoms, closer_of, spell, split, texts_of

SEPARATORS = (",", ";", "|", "\\|")
_SIGNS = {"-", "+", "*", "\\star", "\\prime", "\\dagger", "\\perp", "\\circ", "\\#", "\\sharp"}


@dataclass(frozen=True)
class Name:
    """`label` is a superscript that is part of the name; `call` is a bracket, as in `x(n)`."""

    stem: Atoms
    sub: Atoms = ()
    label: Atoms = ()
    call: Atoms = ()

    @cached_property
    def key(self) -> str:
        sub, label = spell(self.sub, fonts=False), spell(self.label, fonts=False)
        scripts = (sub and f"_{{{sub}}}") + (label and f"^{{{label}}}")
        return spell(self.stem) + scripts + spell(a for a in self.call if a.text != "\\;")

    @property
    def plain(self) -> str:
        """The name without its bold type, which reports put back for matrices."""
        return re.sub(r"\\(?:mathbf|boldsymbol)\{([^{}]*)\}", r"\1", self.key)

    @property
    def arguments(self) -> list[Atoms]:
        return split([a for a in self.call[1:-1] if a.text != "\\;"], *SEPARATORS)

    @property
    def head(self) -> "Name":
        return replace(self, call=())

    @property
    def signature(self) -> str:
        """The key of the function that this name may call."""
        return f"{self.head.key}/{len(self.arguments)}"


def take_scripts(atoms: Sequence[Atom], start: int) -> tuple[Atoms, list[Atoms], int]:
    """The subscript and the superscripts from `start` on, and where they end."""
    sub: Atoms = ()
    sups: list[Atoms] = []
    while start < len(atoms) and atoms[start].text in ("^", "_"):
        if atoms[start].text == "^":
            sups.append(atoms[start].args[0])
        elif sub:
            break
        else:
            sub = atoms[start].args[0]
        start += 1
    return sub, [sup for sup in sups if sup], start


def take_call(atoms: Sequence[Atom], start: int) -> Atoms:
    end = closer_of(atoms, start)
    is_call = end is not None and atoms[start].text in ("(", "[", "\\{")
    return tuple(atoms[start : (end or 0) + 1]) if is_call else ()


def scan_name(atoms: Sequence[Atom], start: int, scope: Scope) -> tuple[Name, list[Atoms], int]:
    """The longest known name at `start`, the superscripts left to apply to it, and its end.

    If none is known: the letter with its subscript, and a label in brackets.
    """
    for name, sups, end in _readings(atoms, start, scope.longest_stem):
        if scope.get(name.key) or (name.call and scope.get(name.signature)):
            return name, sups, end
    sub, sups, end = take_scripts(atoms, start + 1)
    label: Atoms = ()
    if sups and (closer := closer_of(sups[0], 0)) and not scope.get(spell(sups[0][1:closer])):
        label, rest = sups[0][: closer + 1], sups[0][closer + 1 :]
        sups = [rest, *sups[1:]] if rest else sups[1:]
    elif sups and set(texts_of(sups[0])) <= {"-", "+", "\\star"}:
        label, sups = sups[0], sups[1:]
    return Name((atoms[start],), sub, label), sups, end


def _readings(
    atoms: Sequence[Atom], start: int, longest: int
) -> Iterator[tuple[Name, list[Atoms], int]]:
    stop = start + 1
    while stop < min(len(atoms), start + longest) and atoms[stop].is_name:
        stop += 1
    for stem_end in range(stop, start, -1):
        stem = tuple(atoms[start:stem_end])
        sub, sups, end = take_scripts(atoms, stem_end)
        call = take_call(atoms, end)
        for label, rest in _labels(sups):
            if call:
                yield Name(stem, sub, label, call), rest, end + len(call)
            yield Name(stem, sub, label), rest, end


def _labels(sups: list[Atoms]) -> Iterator[tuple[Atoms, list[Atoms]]]:
    """Each way to part the superscripts into a label and operations, longest label first."""
    for count in range(min(len(sups), 4), 0, -1):
        yield sum(sups[:count], ()), sups[count:]
    if sups and sups[0][-1].text in ("T", "H", "\\top", "\\prime", "2"):
        label, operation = sups[0][:-1], sups[0][-1:]
        if label and label[-1].text != "-" and not label[-1].text.isdigit():
            yield label, [operation, *sups[1:]]
    yield (), sups
    if sups and texts_of(sups[0]) in (["-", "T"], ["-", "\\top"], ["-", "H"]):
        yield sups[0][:1], [sups[0][1:], *sups[1:]]


def whole_name(atoms: Sequence[Atom]) -> Name | None:
    """The atoms as one name, with every script a part of it, if they have that form."""
    stop = 0
    while stop < len(atoms) and atoms[stop].is_name:
        stop += 1
    sub, sups, end = take_scripts(atoms, stop)
    call = take_call(atoms, end)
    if stop == 0 or end + len(call) != len(atoms):
        return None
    return Name(tuple(atoms[:stop]), sub, sum(sups, ()), call)


def is_label(sup: Atoms, scope: Scope) -> bool:
    """Whether a superscript can only be part of a name."""
    texts = texts_of(sup)
    if set(texts) <= _SIGNS:
        return True
    if closer_of(sup, 0) == len(sup) - 1:
        return True
    letters = all(atom.is_name for atom in sup) and texts not in (["T"], ["H"])
    return letters and not any(scope.get(spell([atom])) for atom in sup)


def is_law(name: Name, scope: Scope) -> bool:
    """Whether a name stands for a Gaussian, or for a symbol that has one as its law."""
    is_literal = "".join(texts_of(name.stem)) in ("N", "CN") and bool(name.call)
    is_random = scope.expr(name.key) in scope.laws
    return is_literal or is_random or isinstance(scope.get(name.head.key), Gaussian)
