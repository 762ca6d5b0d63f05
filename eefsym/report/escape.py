"""Prose as LaTeX that prints it and does nothing else."""

import re
import unicodedata
from functools import cache

from pylatexenc.latexencode import unicode_to_latex

from eefsym.report.prose import pieces
from eefsym.tex.printer_names import GREEK

_ASCII = {c: "\\" + c for c in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': "''",
    "`": "{`}",
    "[": "{[}",
    "]": "{]}",
}
# What every TeX can print, with no font or package beyond those of the report.
_PRINTABLE = GREEK | set(
    "ensuremath c v u H r ss ae AE oe OE o O l L i aa AA S textendash textemdash textellipsis "
    "textquoteleft textquoteright textquotedblleft textquotedblright texttimes textpm textdegree "
    "textperiodcentered texttwosuperior textrightarrow leq geq neq approx infty in sim".split()
)


def escape(text: str) -> str:
    r"""One paragraph of text. A character that TeX may lack is given as its code point.

    >>> print(escape("100% of η_t & é"))
    100\% of \ensuremath{\eta}\_t \& \'e
    """
    words = unicodedata.normalize("NFC", text).split()
    return " ".join("".join(map(_character, word)) for word in words)


def typeset_note(text: str) -> str:
    """A note, with the formulas in it typeset and all else escaped."""
    parts = []
    for words, formula in pieces(text):
        parts += [" " * words[:1].isspace(), escape(words), " " * words[1:][-1:].isspace()]
        parts.append(formula and f"${formula}$")
    return "".join(parts)


@cache
def _character(letter: str) -> str:
    if letter.isascii() and letter.isprintable():
        return _ASCII.get(letter, letter)
    code = unicode_to_latex(letter, unknown_char_policy="keep", unknown_char_warning=False)
    if code.strip("{\\}") in GREEK:  # The library leaves a few of these in text mode.
        code = rf"\ensuremath{code}"
    is_known = code.isascii() and code.isprintable()
    if is_known and _PRINTABLE.issuperset(re.findall(r"\\([A-Za-z]+)", code)):
        return code
    return f"{{[}}U+{ord(letter):04X}{{]}}"
