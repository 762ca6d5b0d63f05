"""What the source stage hands to a reader: the parts of a document, in the order of reading."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Literal

from eefsym.tex.source.tokens import FileLine, Token

Role = Literal[
    "theorem", "proof", "definition", "assumption", "example", "remark", "exercise", "solution",
    "list", "item", "frame", "float", "algorithm", "footnote", "abstract", "subequations", "other",
]  # fmt: skip


@dataclass(frozen=True, slots=True)
class Word:
    """A word, a number or a mark of punctuation in the prose. A citation is the word `[cite]`."""

    text: str
    place: FileLine


@dataclass(frozen=True, slots=True)
class Stop:
    """The end of a sentence: `text` is ".", "?" or "!", or "" for the end of a paragraph."""

    text: str
    place: FileLine


@dataclass(frozen=True, slots=True)
class Inline:
    """Mathematics within the prose, macros expanded."""

    tokens: tuple[Token, ...]
    place: FileLine


@dataclass(frozen=True, slots=True)
class Label:
    r"""A `\label` or, if `is_tag`, the text of a `\tag`.

    Within a display, `row` counts the display's own line breaks before it.
    """

    name: str
    place: FileLine
    row: int = 0
    is_tag: bool = False


@dataclass(frozen=True, slots=True)
class Display:
    r"""Displayed mathematics, macros expanded. `kind` is its environment, without a star.

    `marks` holds the bare `given` and `skip` comments by line; `mark` is one for the whole display.
    An `\intertext` parts a display in two, with its prose between; the second part `resumes`.
    A display with a `fault`, such as a missing end, may be incomplete, and must get no verdict.
    """

    tokens: tuple[Token, ...]
    place: FileLine
    kind: str = "equation"
    labels: tuple[Label, ...] = ()
    marks: dict[FileLine, str] = field(default_factory=dict)
    mark: str = ""
    resumes: bool = False
    fault: str = ""


@dataclass(frozen=True, slots=True)
class Directive:
    """The text of a `% eefsym:` comment that declares or assumes something, macros expanded."""

    tokens: tuple[Token, ...]
    place: FileLine


@dataclass(frozen=True, slots=True)
class SectionTitle:
    """A title in plain words. `level` runs from 0 for the document's own, through 1 for a part,
    2 for a chapter and 3 for a section, to 7 for a subparagraph; a slide's title is 8."""

    text: str
    place: FileLine
    level: int
    number: str = ""


@dataclass(frozen=True, slots=True)
class Begin:
    r"""The start of an environment, an `\item` or a footnote. Each has its `End`, well nested."""

    role: Role
    name: str
    place: FileLine


@dataclass(frozen=True, slots=True)
class End:
    role: Role
    name: str
    place: FileLine


@dataclass(frozen=True, slots=True)
class Reference:
    r"""A `\ref`, an `\eqref` or the like in the prose, one for each label that it names."""

    name: str
    place: FileLine


Item = Word | Stop | Inline | Display | Directive | SectionTitle | Begin | End | Label | Reference


@dataclass(frozen=True, slots=True)
class Notice:
    """Something that could not be read, such as a missing file. Reading went on without it."""

    text: str
    place: FileLine

    def __str__(self) -> str:
        return f"{self.place}: note: {self.text}"


@dataclass
class EquationNumbers:
    """The number of the equation that each displayed token is in."""

    # For each row on a line: its first column, its last column and its number.
    _rows: dict[FileLine, list[tuple[int, int, str]]] = field(default_factory=dict)

    def add(self, row: Iterable[Token], number: str) -> None:
        for place, tokens in groupby(row, lambda token: token.place):
            columns = [token.column for token in tokens]
            self._rows.setdefault(place, []).insert(0, (min(columns), max(columns), number))

    def at(self, place: FileLine, column: int) -> str:
        rows = self._rows.get(place, ())
        return next((number for first, last, number in rows if first <= column <= last), "")


@dataclass(frozen=True)
class Source:
    """A document's items, the notes on reading it, and the packages that it loads.

    `files` are all that were read for it, and those that were looked for in vain.
    """

    items: tuple[Item, ...]
    notes: tuple[Notice, ...] = ()
    packages: frozenset[str] = frozenset()
    numbers: EquationNumbers = field(default_factory=EquationNumbers)
    files: tuple[Path, ...] = ()
