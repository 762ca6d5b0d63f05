"""A relation as its author wrote it, in LaTeX that is safe to typeset.

The formula is taken apart and printed again from a fixed list of commands. Any other command is
shown by its name, so neither TeX nor a browser runs anything from the document.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from eefsym.errors import InputError
from eefsym.tex.layout import vocabulary as words
from eefsym.tex.layout.atomizer import atomize
from eefsym.tex.layout.atoms import CASES, MATRIX, PROSE, Atom, closer_of, walk, with_depth
from eefsym.tex.source.tokens import tokenize

_LONGEST = 3000  # characters; TeX cannot measure a box that is much wider
_LARGE = {f"\\{name}" for name in "sum prod int iint iiint oint bigcup bigcap bigoplus".split()}
_SIGNS = "top bot prime dagger star infty partial nabla dots forall exists cup cap setminus oplus"
_MORE_SIGNS = "emptyset varnothing wedge vee land lor neg bullet backslash angle triangle | # %"
_COMMANDS = (
    {f"\\{name}" for name in f"{_SIGNS} {_MORE_SIGNS}".split()}
    | words.GREEK
    | words.OPENERS
    | words.CLOSERS
    | words.OPERATORS
    | words.RELATIONS
    | words.IMPLICATIONS
    | _LARGE
    | set(",.;:!?|")
) - {"\\xrightarrow"}
_RESPELLED = {"\\\\": ",", "\\;": "\\;", "&": "", "\\left.": "", "\\right.": "", "!=": "="}
_OPERATOR_NAMES = {"lim", "max", "min", "sup", "inf", "det", "log", "ln", "exp", "sin", "cos"}
_TALL = {"\\frac", MATRIX, CASES, *_LARGE}
_SCRIPTS = ("^", "_")


@lru_cache(maxsize=1024)
def as_written(source: str) -> tuple[str, str, str] | None:
    r"""The left side, the sign and the right side; or None if that is not what `source` holds.

    >>> as_written(r"\mathbf{x}^{T}\input{y} = \frac{1}{2}")
    ('\\mathbf{x}^{T} \\mathtt{input} \\{ y \\}', '=', '\\frac{1}{2}')
    """
    # The reader writes its own matrices so. Like an author's, they need brackets beside them.
    source = source.replace("\\begin{bmatrix}", "[\\begin{matrix}")
    source = source.replace("\\end{bmatrix}", "\\end{matrix}]")
    try:
        atoms = atomize(tokenize(source, "")) if len(source) <= _LONGEST else ()
    except InputError:
        return None
    for at, (atom, depth) in enumerate(with_depth(atoms)):
        if depth <= 0 and atom.text in words.RELATIONS:
            return _formula(atoms[:at]), _symbol(atom), _formula(atoms[at + 1 :])
    return None


def _formula(atoms: Sequence[Atom]) -> str:
    atoms = _without_added_brackets(atoms)
    parts = [_symbol(atom) for atom in atoms]
    for start in range(len(atoms)):
        end = closer_of(atoms, start)
        if end and any(atom.text in _TALL for atom in walk(atoms[start:end])):
            can_stretch = atoms[start].text in "([" and atoms[end].text in ")]"
            parts[start] = ("\\left" if can_stretch else "\\Bigl") + parts[start]
            parts[end] = ("\\right" if can_stretch else "\\Bigr") + parts[end]
    text, scripts = "", ""
    for atom, part in zip(atoms, parts, strict=True):
        if atom.text in _SCRIPTS:
            needs_base = atom.text in scripts or not text
            text += " {}" * needs_base + part
            scripts = atom.text if needs_base else scripts + atom.text
        elif part:
            text += " " * (not (part + text[-1:]).isdigit()) + part
            scripts = "" if part != "\\;" else "^_"
    return text.strip()


def _without_added_brackets(atoms: Sequence[Atom]) -> list[Atom]:
    """Taking a matrix apart puts brackets around it, and it has its own already."""
    grids = [index for index, atom in enumerate(atoms) if atom.text == MATRIX]
    added = {index + side for index in grids for side in (-1, 1)}
    return [atom for index, atom in enumerate(atoms) if index not in added]


def _symbol(atom: Atom) -> str:
    text = atom.text
    if text in (MATRIX, CASES):
        rows = (" & ".join("{} " + _formula(cell) for cell in row.args) for row in atom.args[0])
        return f"\\begin{{{text[1:]}}} " + " \\\\ ".join(rows) + f" \\end{{{text[1:]}}}"
    if text == "\\sqrt" and atom.args[1:]:
        return f"\\sqrt[{{{_formula(atom.args[1])}}}]{{{_formula(atom.args[0])}}}"
    if text in (*_SCRIPTS, "\\frac", "\\sqrt", *words.ACCENTS):
        return text + "".join(f"{{{_formula(argument) or '{}'}}}" for argument in atom.args)
    if text == PROSE:
        return f"\\text{{ {_plain(atom.note)} }}"
    if atom.is_word:
        return f"\\{text}" if text in _OPERATOR_NAMES else f"\\operatorname{{{_plain(text)}}}"
    if text in _RESPELLED:
        return _RESPELLED[text]
    if text not in _COMMANDS and not (text.isascii() and text.isalnum()):
        return f"\\mathtt{{{_plain(text).strip() or '?'}}}"
    if atom.font == "bold" and text in words.GREEK:
        return f"\\boldsymbol{{{text}}}"
    # TeX's script and blackboard alphabets have capitals only.
    has_font = atom.font in words.FONT_MACROS
    if has_font and (text.isupper() or atom.font not in ("script", "double")):
        return f"{words.FONT_MACROS[atom.font]}{{{text}}}"
    return text


def _plain(text: str) -> str:
    unaccented = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return re.sub(r"[^A-Za-z0-9,.:;()'/+=-]+", " ", unaccented)
