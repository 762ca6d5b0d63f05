"""What a report says, apart from its format. HTML, LaTeX and Markdown are written from this.

Formulas are LaTeX from eefsym's own printer. Every other string is plain text, to be escaped.
"""

from dataclasses import dataclass

from eefsym.derivation import Plot

_FINDINGS = ("refuted", "ill-formed", "misprint")


@dataclass(frozen=True)
class Row:
    """One line of a display, split where it aligns. The last line of a step has its status."""

    left: str
    right: str
    label: str = ""
    status: str = ""


@dataclass(frozen=True)
class Display:
    rows: tuple[Row, ...]


@dataclass(frozen=True)
class Remark:
    """Small print under a display: a label, then prose, formulas or a piece of source."""

    label: str
    text: str = ""
    formulas: tuple[str, ...] = ()
    source: str = ""


@dataclass(frozen=True)
class Block:
    """A step, chain, definition, note or misprint. `is_fault` if it needs attention."""

    label: str
    text: str
    place: str
    status: str = ""
    parts: tuple[Display | Remark, ...] = ()
    is_fault: bool = False


@dataclass(frozen=True)
class Subheading:
    text: str


@dataclass(frozen=True)
class Estimate:
    """A Monte Carlo row. `offset` from the kernel and `spread` are in units of the tolerance."""

    label: str
    case: str
    method: str
    kernel: str
    estimate: str
    error: str
    offset: float
    spread: float
    status: str


@dataclass(frozen=True)
class Estimates:
    caption: str
    rows: tuple[Estimate, ...]


Part = Block | Subheading | Plot | Estimates


@dataclass(frozen=True)
class Section:
    """One file. `symbols` are formulas that give the shapes and ranges of its symbols.

    `given` holds for every step that has its symbols, and is not repeated under them.
    """

    title: str
    file: str
    summary: str
    symbols: tuple[str, ...]
    parts: tuple[Part, ...]
    given: tuple[str, ...] = ()

    @property
    def subheadings(self) -> list[str]:
        return [part.text for part in self.parts if isinstance(part, Subheading)]


@dataclass(frozen=True)
class Page:
    title: str
    summary: str
    sections: tuple[Section, ...]

    @property
    def blocks(self) -> list[Block]:
        parts = (part for section in self.sections for part in section.parts)
        return [part for part in parts if isinstance(part, Block)]

    @property
    def faults(self) -> list[Block]:
        return [block for block in self.blocks if block.is_fault]

    @property
    def findings(self) -> list[Block]:
        """The slips, and the misprints that were declared. Steps that are left open are not."""
        return [block for block in self.blocks if block.status.startswith(_FINDINGS)]


LEGEND = (
    "Proved: true for every size and value at which the conditions hold, by a proof that the "
    "checker replayed. Refuted: false at the counterexample shown. Undecided: neither. "
    "Conditional: proved only under what it assumes. Unread steps, assumed relations, "
    "definitions and cited statements were not checked."
)
