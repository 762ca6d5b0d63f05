"""What a report says, apart from its format. HTML, LaTeX and Markdown are written from this.

Formulas are LaTeX that eefsym has printed. Every other string is plain text, to be escaped.
"""

from dataclasses import dataclass

from eefsym.derivation import Plot
from eefsym.report.excerpts import SourceLine

_FINDINGS = ("refuted", "ill-formed", "misprint")


@dataclass(frozen=True)
class AlignedRow:
    """One line of a display, split where it aligns. The last line of a step has its status."""

    left: str
    right: str
    label: str = ""
    status: str = ""


@dataclass(frozen=True)
class Aligned:
    """Rows that have no left side may be the `value_of` some Python source."""

    rows: tuple[AlignedRow, ...]
    value_of: str = ""


@dataclass(frozen=True)
class Remark:
    """Small print under a display: a label, then prose, formulas or a piece of source."""

    label: str
    text: str = ""
    formulas: tuple[str, ...] = ()
    source: str = ""


@dataclass(frozen=True)
class Block:
    """A step, chain, definition, note or misprint. `is_fault` if it needs attention.

    `details` say how it was checked, and are shown on request. `slip_details` are those of its
    slips alone, for a format that cannot fold them away. `hint` would mend it.
    """

    label: str
    text: str
    place: str
    status: str = ""
    parts: tuple[Aligned | Remark | SourceLine, ...] = ()
    is_fault: bool = False
    details: tuple[Aligned | Remark, ...] = ()
    slip_details: tuple[Aligned | Remark, ...] = ()
    hint: str = ""

    @property
    def is_finding(self) -> bool:
        """Whether it is a slip or a declared misprint. A step that is left open is neither."""
        return self.status.startswith(_FINDINGS)

    @property
    def needs_head(self) -> bool:
        """False if a head would only repeat the line and the status that stand beside its rows."""
        first = self.parts[0] if self.parts else None
        is_tagged = isinstance(first, Aligned) and any(row.status for row in first.rows)
        return bool(self.label or self.text) or not (is_tagged and self.place.startswith("line "))

    @property
    def anchor(self) -> str:
        return self.place.replace(" ", "-")

    @property
    def name(self) -> str:
        """What a list calls it. An equation's number comes with its place, as it may be shared."""
        return f"{self.label} {self.place}" if self.label[:1] == "(" else self.label or self.place


@dataclass(frozen=True)
class Subheading:
    """`depth` is 0 for the outermost headings of a file."""

    text: str
    depth: int = 0


@dataclass(frozen=True)
class EstimateRow:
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
    rows: tuple[EstimateRow, ...]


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
    def subheadings(self) -> list[Subheading]:
        return [part for part in self.parts if isinstance(part, Subheading)]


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
    def left_open(self) -> list[Block]:
        return [block for block in self.blocks if block.is_fault and not block.is_finding]

    @property
    def findings(self) -> list[Block]:
        return [block for block in self.blocks if block.is_finding]


NO_FINDINGS = "No step was shown to be wrong."
LEGEND = (
    "Proved: true for every size and value at which the conditions hold, by a proof that the "
    "checker replayed. Refuted: false at the counterexample shown. Undecided: neither. "
    "Ill-formed: its shapes do not fit, or it has no value. "
    "Conditional: proved only under what it assumes. Unread steps, assumed relations, "
    "definitions and cited statements were not checked."
)
