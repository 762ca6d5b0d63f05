"""A display cut at every gap that might separate two equations."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from eefsym.tex.layout import vocabulary as words
from eefsym.tex.layout.atoms import PROSE, Atom, Atoms

_LAYOUT = ("&", "\\\\", "\\quad", "\\indent")
_NEEDS_MORE = words.OPERATORS | words.RELATIONS | words.OPENERS
_REMARKS = frozenset("because since by using from as see where if for when".split())
_POSTFIX = {"^", "_", "\\right."} | words.CLOSERS


@dataclass
class Piece:
    """Mathematics on one row with no gap in it, and what stands in the gap before it.

    `relations` indexes the relations that no bracket hides; `column` is the first one's cell.
    """

    starts_row: bool = False
    tabs: int = 0
    wide: bool = False
    punctuation: str = ""
    prose: list[Atom] = field(default_factory=list)
    implied: str = ""  # the arrow
    atoms: list[Atom] = field(default_factory=list)
    relations: list[int] = field(default_factory=list)
    column: int = 0
    is_aligned: bool = False  # a tab parts its left side from the rest, as in a &= b or a =& b
    is_worded: bool = False  # words follow at once, as in "A symmetric"

    @property
    def first(self) -> str:
        return self.atoms[0].text if self.atoms else ""

    @property
    def words(self) -> list[str]:
        return re.findall(r"s\.t\.|[a-z]+", " ".join(atom.note for atom in self.prose).lower())

    @property
    def indent(self) -> tuple[int, bool]:
        return self.tabs, self.wide

    @property
    def is_close(self) -> bool:
        """Whether no wide gap parts it from what stands before it."""
        return not (self.tabs or self.wide)

    @property
    def is_set_apart(self) -> bool:
        return bool(self.punctuation or self.prose or self.implied)


def needs_more(atoms: list[Atom]) -> bool:
    """Whether a formula cannot end here."""
    return not atoms or atoms[-1].text in _NEEDS_MORE


def cut(atoms: Atoms) -> Iterator[Piece]:
    """The pieces of a display. One with no atoms carries the prose that ends a row."""
    piece, gap, column = None, Piece(starts_row=True), 0
    hidden = _hidden(atoms)
    for index, atom in enumerate(atoms):
        text = atom.text
        if index in hidden:
            if text not in _LAYOUT and piece:
                piece.atoms.append(atom)
        elif text == "\\\\":
            yield from _finished(piece, gap)
            ended = gap.punctuation if piece or gap.starts_row else ""
            piece, gap, column = None, Piece(True, punctuation=ended, implied=gap.implied), 0
        elif text == "&":
            gap.tabs += 1
            column += 1
        elif text in ("\\quad", "\\indent"):
            gap.wide |= text == "\\quad" or gap.starts_row
        elif text == "," and piece and _is_in_condition(piece, atoms[index:]):
            piece.atoms.append(atom)
        elif text in (",", ";", ":", ".") and not _is_inner_point(atoms, index):
            gap.punctuation = text
        elif text == PROSE:
            if piece and gap == Piece():
                piece.is_worded = True
            gap.prose.append(atom)
        elif text in words.IMPLICATIONS or _leads_on(piece, atoms, index, hidden):
            gap.implied = "\\Rightarrow" if text == "\\to" else text
        else:
            gap.wide |= text == "\\forall" or _opens_a_remark(atoms[index : index + 2])
            if piece is None or _separates(piece, gap, text):
                yield from _finished(piece, Piece())
                piece = gap
            elif gap.tabs and (piece.relations or text in words.RELATIONS):
                piece.is_aligned |= piece.relations in ([], [len(piece.atoms) - 1])
            if text in words.RELATIONS:
                piece.column = piece.column if piece.relations else column
                piece.relations.append(len(piece.atoms))
            piece.atoms.append(atom)
            gap = Piece()
    yield from _finished(piece, gap)


def _opens_a_remark(start: Atoms) -> bool:
    """Whether a bracket starts with a word such as "because", and so is no factor."""
    is_worded = start[0].text in ("(", "[") and start[-1].text == PROSE
    return is_worded and start[-1].note.lower().split(" ")[0] in _REMARKS


def _leads_on(piece: Piece | None, atoms: Atoms, index: int, hidden: set[int]) -> bool:
    r"""Whether an arrow stands between two equations, as in `2a = b \to a = b/2`."""
    if atoms[index].text != "\\to" or atoms[index].args or (piece and not piece.relations):
        return False
    later = (atoms[at].text for at in range(index + 1, len(atoms)) if at not in hidden)
    ending = next((text for text in later if text in words.RELATIONS | {"\\\\", ",", PROSE}), "")
    if piece is None:  # A row that ends a limit's chain may start with an arrow too.
        return ending == "=" and not any(atom.text == "\\infty" for atom in atoms)
    return ending == "=" == piece.atoms[piece.relations[-1]].text


def _is_in_condition(piece: Piece, rest: Atoms) -> bool:
    r"""Whether a comma parts the conditions of a law, as in `b \mid x, y \sim N(m, C)`."""
    sign = next((atom.text for atom in rest if atom.text in words.RELATIONS), "")
    has_bar = sum(atom.text == "|" for atom in piece.atoms) == 1
    return sign == "\\sim" and has_bar and not piece.relations


def _finished(piece: Piece | None, gap: Piece) -> Iterator[Piece]:
    if piece:
        yield piece
    if gap.prose:
        yield gap


def _separates(piece: Piece, gap: Piece, text: str) -> bool:
    if text == "\\right.":
        return False
    if gap.is_set_apart:
        return True
    if not (gap.tabs or gap.wide) or needs_more(piece.atoms) or text in _POSTFIX:
        return False
    if text in words.RELATIONS:
        return gap.tabs > 1 and bool(piece.relations)
    return text not in words.OPERATORS or (text == "-" and bool(piece.relations))


def _is_inner_point(atoms: Atoms, index: int) -> bool:
    """Whether a formula goes straight on after a dot, as after a decimal point."""
    following = atoms[index + 1].text if index + 1 < len(atoms) else "."
    stops = {*_LAYOUT, *words.IMPLICATIONS, PROSE, ".", ",", "\\right.", "\\left."}
    return atoms[index].text == "." and following not in stops


def _hidden(atoms: Atoms) -> set[int]:
    """What stands between two brackets, unless a missing bracket may have swallowed a step."""
    hidden: set[int] = set()
    opened: list[int] = []
    for index, atom in enumerate(atoms):
        if atom.text in words.OPENERS:
            opened.append(index)
        elif atom.text in words.CLOSERS and opened:
            inside = [i for i in range(opened.pop() + 1, index) if i not in hidden]
            texts = {atoms[i].text for i in inside}
            if not (texts & words.EQUALS and texts & {"\\\\", "&"}):
                hidden.update(inside)
    return hidden
