"""What a derivation holds, as frozen data. Python files and LaTeX documents both become this.

Entries compare by identity: two steps that say the same thing are still two steps.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeVar

import sympy as sp

from eefsym.algebra.claim import Claim
from eefsym.probability.densities import Density
from eefsym.proof.deciding import Via
from eefsym.terms import Goal

Sign = Literal["==", "!=", ">=", ">", "<=", "<", "->"]


@dataclass(frozen=True)
class Mark:
    """A stretch of a line, by the columns at which its first and its last symbol start."""

    line: int
    first: int
    last: int


@dataclass(frozen=True)
class Place:
    """A line of a source file. It prints as `file:line`, which editors can follow.

    In a LaTeX document, `marks` cover the part to look at if the step fails, and `equation` is
    the number that LaTeX prints beside it.
    """

    file: str
    line: int
    marks: tuple[Mark, ...] = ()
    equation: str = ""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


@dataclass(frozen=True, eq=False, kw_only=True)
class Entry:
    """Anything in a document. `text` is the author's prose: plain text, never markup."""

    place: Place
    id: str = ""
    text: str = ""


@dataclass(frozen=True, eq=False, kw_only=True)
class Step(Entry):
    """A claim to settle, written `left sign right`. After `->`, `left` is a `Limit`.

    `using` names the theorems by which the author computed a side, `densities` the general
    densities that the claim speaks of, and `source` is the LaTeX that it was read from.
    `via` holds the lines between the sides, which may help the prover. `assumes` lists what
    the claim takes for granted though the document was not seen to state it, each as the text
    of a declaration, such as `P: matrix n x n, symmetric`.

    A step that `is_tentative` is one reading among several, so a counterexample to it blames
    nobody. `hint` is an edit that seems to mend the step, and `mended` the goal with that edit.
    A step that `is_seen_to_fail` was false in floating point, and is never called proved.
    Where one side is a rounded number, the claim bounds the gap, and `rounded` has the two sides.
    `asked` is the derivative that was taken last before the step, if `left` is its value.
    """

    claim: Claim
    sign: Sign = "=="
    using: tuple[str, ...] = ()
    densities: tuple[Density, ...] = ()
    source: str = ""
    via: Via | None = None
    assumes: tuple[str, ...] = ()
    is_tentative: bool = False
    hint: str = ""
    mended: Goal | None = None
    is_seen_to_fail: bool = False
    rounded: tuple[sp.Basic, sp.Basic] | None = None
    asked: sp.Basic | None = None

    @property
    def left(self) -> sp.Basic:
        if self.rounded:
            return self.rounded[0]
        return self.claim.rhs if self.sign in ("<", "<=") else self.claim.lhs

    @property
    def right(self) -> sp.Basic:
        if self.rounded:
            return self.rounded[1]
        return self.claim.lhs if self.sign in ("<", "<=") else self.claim.rhs


@dataclass(frozen=True, eq=False, kw_only=True)
class Unread(Entry):
    """A step that could not be made into a claim; `ill_formed` if its shapes do not fit.

    One that `is_open` was read, but nothing that the document says was found to decide it.
    """

    reason: str
    ill_formed: bool = False
    is_open: bool = False
    source: str = ""


@dataclass(frozen=True, eq=False, kw_only=True)
class Assumed(Entry):
    """A relation that the reader took for a hypothesis, though the author did not mark it."""

    reason: str
    source: str = ""


@dataclass(frozen=True, eq=False, kw_only=True)
class Definition(Entry):
    """`lhs` stands for `rhs`, or what `text` says. Without an id it is only notation."""

    lhs: sp.Basic | None = None
    rhs: sp.Basic | None = None
    source: str = ""


@dataclass(frozen=True, eq=False, kw_only=True)
class Cited(Entry):
    """A statement that is taken from elsewhere, and not checked."""

    lhs: sp.Basic | None = None
    rhs: sp.Basic | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Chain(Entry):
    """Lines that each continue the one before. `whole` claims that the two ends are related."""

    lines: tuple[Step | Unread, ...]
    whole: Step | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Misprint(Entry):
    """A statement that is expected to fail as printed, and its correction."""

    printed: Step | Unread
    correction: Step


@dataclass(frozen=True, eq=False, kw_only=True)
class Note(Entry):
    """A remark."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Heading(Entry):
    """The start of a section, whose title is `text`. A subsection has a greater `level`."""

    level: int = 0


@dataclass(frozen=True, eq=False, kw_only=True)
class Kernel(Entry):
    """A formula to generate code for. `expr` and `given` hold no abbreviation but the `args`.

    `written` is the formula as the user stated it, with its abbreviations. `names` pairs each
    abbreviation with the part of `expr` that it stood for.
    """

    name: str
    args: tuple[sp.Basic, ...]
    expr: sp.Basic
    given: tuple[sp.Basic, ...] = ()
    doc: str = ""
    written: sp.Basic | None = None
    names: tuple[tuple[sp.Basic, sp.Basic], ...] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class MonteCarlo(Entry):
    """A numeric cross-check, which `eefsym.oracle` describes and runs."""

    check: Any


@dataclass(frozen=True, eq=False, kw_only=True)
class Plot(Entry):
    """Labelled curves, each a scalar in `variable` alone, from `start` to `stop`."""

    variable: sp.Symbol
    start: float
    stop: float
    curves: tuple[tuple[str, sp.Basic], ...]
    ylabel: str = ""
    logx: bool = False


AnyStep = Step | Unread | Assumed | Definition | Cited
Kind = TypeVar("Kind", bound=Entry)


@dataclass(frozen=True, eq=False)
class Document:
    """The entries of one file, in source order. `inputs` are the files read or looked for.

    `omissions` say what was passed over, such as an input that is missing.
    """

    title: str
    file: Path
    entries: tuple[Entry, ...]
    inputs: tuple[Path, ...] = ()
    omissions: tuple[Note, ...] = ()

    def of(self, kind: type[Kind]) -> tuple[Kind, ...]:
        """The top-level entries of one kind, such as `Kernel`."""
        return tuple(entry for entry in self.entries if isinstance(entry, kind))

    @property
    def steps(self) -> tuple[AnyStep, ...]:
        """All that gets a status, but for misprints. A chain's lines come before its `whole`."""
        return tuple(step for entry in self.entries for step in _steps(entry))


def _steps(entry: Entry) -> Iterator[AnyStep]:
    if isinstance(entry, Chain):
        yield from entry.lines
        if entry.whole:
            yield entry.whole
    elif isinstance(entry, AnyStep) and (entry.id or not isinstance(entry, Definition)):
        yield entry
