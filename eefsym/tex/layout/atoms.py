r"""A formula as it is typeset: layout removed, and one spelling for each symbol.

`{\bf H}`, `\mathbf{H}` and `\bm H` all become the atom H in the font "bold".
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from eefsym.tex.layout import vocabulary as words
from eefsym.tex.layout.units import UNIT
from eefsym.tex.source.tokens import FileLine

MAX_NESTING = 50

# Atoms that stand for no single macro. PROSE and UNREADABLE keep their words in `note`.
PROSE, UNREADABLE, MATRIX, CASES, ROW = "\\text", "\\?", "\\matrix", "\\cases", "\\row"
STROKE = "\\rule"  # A line, which shows a vector in a matrix to be a row or a column.
PRESCRIPT = "\\prescript"  # Its arguments are the upper script, the lower one and a name.
_PRESCRIPTED = re.compile(r"\\prescript" + r"\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}" * 3)


class Atom(NamedTuple):
    text: str
    place: FileLine
    font: str = ""
    args: tuple[tuple["Atom", ...], ...] = ()
    note: str = ""
    column: int = 0  # where it starts in its line of the source

    @property
    def is_word(self) -> bool:
        """Whether this is several letters set as one name, like tr or SNR."""
        return len(self.text) > 1 and self.text[0].isalpha()

    @property
    def is_name(self) -> bool:
        if self.text in ("0", "1"):
            return self.font in ("bold", "double")
        is_marked = self.text in words.ACCENTS or self.text == PRESCRIPT
        return self.text[0].isalpha() or self.text in words.GREEK or is_marked


Atoms = tuple[Atom, ...]


def spell(atoms: Iterable[Atom], fonts: bool = True) -> str:
    """The atoms as LaTeX. Formulas that are typeset alike are spelled alike."""
    text = ""
    for atom in (atom for atom in atoms if atom.text not in ("\\quad", "\\indent")):
        part = _spell_atom(atom, fonts)
        text += " " + part if part[:1].isalpha() and re.search(r"\\[a-zA-Z]+$", text) else part
    return text


def _spell_atom(atom: Atom, fonts: bool) -> str:
    if atom.text in (PROSE, UNREADABLE):
        return f"\\text{{{atom.note}}}" if atom.text == PROSE else "?"
    if atom.text == UNIT:
        return f"\\,\\mathrm{{{atom.note}}}"
    if atom.text in (MATRIX, CASES):
        rows = (" & ".join(map(spell, row.args)) for row in atom.args[0])
        name = atom.text[1:]
        return f"\\begin{{{name}}}" + " \\\\ ".join(rows) + f"\\end{{{name}}}"
    if atom.text == PRESCRIPT:
        above, below = (spell(script, False) for script in atom.args[:2])
        return f"{PRESCRIPT}{{{above}}}{{{below}}}{{{spell(atom.args[2], fonts)}}}"
    if atom.args:
        inner = fonts and atom.text not in ("_", "^")
        return atom.text + "".join(f"{{{spell(arg, inner)}}}" for arg in atom.args)
    if fonts and atom.font == "roman" and atom.text in ("log", "ln", "exp", "det", "lim"):
        return "\\" + atom.text
    if fonts and atom.font in words.FONT_MACROS:
        bold_greek = atom.font == "bold" and atom.text in words.GREEK
        macro = "\\boldsymbol" if bold_greek else words.FONT_MACROS[atom.font]
        return f"{macro}{{{atom.text}}}"
    return atom.text


def in_plain_latex(spelling: str) -> str:
    r"""A spelling with `{}_{t}p` for `\prescript{}{t}{p}`, which needs a package."""

    def plain(found: re.Match[str]) -> str:
        above, below, name = found.groups()
        return "{}" + (above and f"^{{{above}}}") + (below and f"_{{{below}}}") + name

    return _PRESCRIPTED.sub(plain, spelling) if PRESCRIPT in spelling else spelling


def split(atoms: Sequence[Atom], *separators: str) -> list[Atoms]:
    """Split at the separators that no bracket encloses."""
    parts: list[list[Atom]] = [[]]
    for atom, depth in with_depth(atoms):
        if depth <= 0 and atom.text in separators:
            parts.append([])
        else:
            parts[-1].append(atom)
    return [tuple(part) for part in parts]


def with_depth(atoms: Iterable[Atom]) -> Iterator[tuple[Atom, int]]:
    """Each atom, and how many brackets enclose it."""
    depth = 0
    for atom in atoms:
        depth -= atom.text in words.CLOSERS
        yield atom, depth
        depth += atom.text in words.OPENERS


def closer_of(atoms: Sequence[Atom], start: int) -> int | None:
    """Where the bracket that opens at `start` is closed, if one opens there and is closed."""
    if start >= len(atoms) or atoms[start].text not in words.OPENERS:
        return None
    depth = 0
    for index in range(start, len(atoms)):
        depth += (atoms[index].text in words.OPENERS) - (atoms[index].text in words.CLOSERS)
        if depth == 0:
            return index
    return None


def balanced(atoms: Sequence[Atom]) -> list[Atom] | None:
    """The atoms with their one unmatched bracket mended at the end: closed there, or dropped.

    That may be the end of a numerator, a denominator or a root.
    """
    opened: list[int] = []
    stray = []
    for index, atom in enumerate(atoms):
        if atom.text in ("(", "[", "\\{"):
            opened.append(index)
        elif atom.text in (")", "]", "\\}"):
            stray += [] if opened else [index]
            del opened[-1:]
    if any(atoms[index].text not in "([])" for index in (*opened, *stray)):
        return None  # A lone curly brace gathers the rows of a system.
    if len(opened) == 1 and not stray and opened[0] < len(atoms) - 1:
        return [*atoms, Atom(")", atoms[-1].place, column=atoms[-1].column)]
    if opened or stray:
        return list(atoms[:-1]) if stray == [len(atoms) - 1] and not opened else None
    for index, atom in enumerate(atoms):
        for at, part in enumerate(atom.args if atom.text in ("\\frac", "\\sqrt") else ()):
            if mended := balanced(part):
                args = (*atom.args[:at], tuple(mended), *atom.args[at + 1 :])
                return [*atoms[:index], atom._replace(args=args), *atoms[index + 1 :]]
    return None


def count_operands(atoms: Atoms) -> int:
    """How many things stand side by side, a bracket or a number counting as one."""
    outer = [atom.text for atom, depth in with_depth(atoms) if depth == 0]
    bars = [index for index, text in enumerate(outer) if text in ("|", "\\|")]
    if bars:
        outer = outer[: bars[0]] + outer[bars[-1] :]
    counted = [text for text in outer if text not in ("^", "_") and text not in words.CLOSERS]
    return 1 if "".join(counted).isdigit() else len(counted)


def texts_of(atoms: Iterable[Atom]) -> list[str]:
    return [atom.text for atom in atoms]


def walk(atoms: Iterable[Atom]) -> Iterator[Atom]:
    for atom in atoms:
        yield atom
        for arg in atom.args:
            yield from walk(arg)
