"""The LaTeX for a symbol's name.

A name is never copied to the output. It is parsed against a small grammar and written again,
or else spelt out character by character, so it cannot run a command or break a formula.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count

import sympy as sp

from eefsym.algebra.claim import subexpressions

GREEK = frozenset(
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi "
    "pi varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega ell "
    "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega".split()
)
_ACCENTS = ("hat", "bar", "tilde", "check", "breve", "ddot", "dot", "vec")
_WIDE = {"hat": "widehat", "tilde": "widetilde"}
_BOLD = ("mathbf", "boldsymbol", "bm")
_UPRIGHT = ("mathrm", "text", "textrm", "operatorname")
_FONTS = ("mathcal", "mathbb", "mathsf", "mathit", "mathtt", "mathfrak")
_WRAPPERS = (*_ACCENTS, *_WIDE.values(), "overline", "underline", *_FONTS)
_MARKS = {*"|,;:+-*/()=", *r"\ast \star \prime \perp \dagger \infty \mid \min \max \to".split()}
_SIGNS = ("+", "-", "*", r"\ast", r"\star", r"\prime", r"\perp")
_SPELT = {c: "\\" + c for c in "_#$%&{} "} | {"\\": r"\backslash ", "^": r"\wedge ", "~": r"\sim "}
_TOKEN = re.compile(r"\\[A-Za-z]+|[A-Za-z]+|[0-9]+|\S")
_INDEX = "90909090909"  # stands for an index while a name is parsed, and is in no real name
_LONGEST_PARSED = 120  # characters; a longer name is not read as LaTeX


@dataclass(frozen=True)
class Name:
    """A letter or a word, with its accents (innermost first), its scripts and its argument."""

    stem: str
    accents: tuple[str, ...] = ()
    bold: bool = False
    sub: str = ""
    sup: str = ""
    argument: str = ""

    def __str__(self) -> str:
        text = self.stem
        if self.bold:
            upright = re.fullmatch(r"\\math(?:rm|it)\{(.*)\}|(\w)", text)
            text = (
                rf"\mathbf{{{upright[1] or upright[2]}}}" if upright else rf"\boldsymbol{{{text}}}"
            )
        for accent in self.accents:
            wide = self.stem.startswith(r"\mathrm")
            text = rf"\{_WIDE.get(accent, accent) if wide else accent}{{{text}}}"
        text += (self.sub and f"_{{{self.sub}}}") + (self.sup and f"^{{{self.sup}}}")
        return text + (self.argument and f"({self.argument})")


def name_symbols(exprs: Iterable[sp.Basic]) -> dict[sp.Basic, Name]:
    r"""A name for each symbol in the expressions, no two alike.

    >>> [str(name) for name in name_symbols(sp.symbols(r"eta_hat sigma \sigma")).values()]
    ['\\sigma', '\\hat{\\eta}', '\\sigma_{(2)}']
    """
    nodes = list(subexpressions(*exprs))
    symbols = [node for node in nodes if isinstance(node, sp.Symbol | sp.MatrixSymbol)]
    taken = {r"\mathrm{i}", *([r"\pi"] if sp.pi in nodes else [])}
    names = {}
    for symbol in sorted(symbols, key=_seniority):
        name = wanted = read_name(symbol.name, symbol.is_Matrix)
        if re.match(r"\\mathbf\{[I01]\}", str(name)):
            # Plain bold I, 0 and 1 are kept for the identity, zero and ones matrices.
            name = wanted = replace(name, accents=("underline",))
        numbers = count(2)
        while _likeness(name) in taken:
            name = replace(wanted, sub=f"{wanted.sub},({next(numbers)})".lstrip(","))
        taken.add(_likeness(name))
        names[symbol] = name
    return names


@lru_cache(maxsize=4096)
def read_name(text: str, bold: bool = False) -> Name:
    r"""Read `eta_hat`, `xbar`, `x1`, `C(t)` or `\hat{x}_{k|k}^-`; spell out anything else.

    >>> print(read_name(r"x_{n}_{\omega}"))
    x_{n,\omega}
    """
    try:
        if len(text) > _LONGEST_PARSED:
            raise ValueError
        tokens = _TOKEN.findall(_as_latex(text))[::-1]
        name = _name(tokens)
        if tokens[-1:] == ["("] and tokens[0] == ")":
            tokens[-1], tokens[0] = "{", "}"
            name = replace(name, argument=_script(tokens))
        if tokens or not name.stem.lstrip("\\")[0].isalpha():
            raise ValueError
    except (ValueError, IndexError):
        name = Name(rf"\mathit{{{spell(text) or '?'}}}")
    return replace(name, bold=True) if bold else name


def member_name(family: str, indices: Sequence[str], bold: bool = False) -> str | None:
    r"""One member of a family whose name has a dot for each index, or None for any other name.

    The LaTeX reader names its families in that way.

    >>> print(member_name(r"\hat{x}_{.|.}", ["k", "k - 1"]))
    {\hat{x}_{k|k - 1}}
    """
    name = read_name(family.rstrip("*").replace(".", _INDEX), bold)
    first, *rest = str(name).split(_INDEX)
    places = (name.sub + name.sup + name.argument).count(_INDEX)
    if not (indices and len(indices) == len(rest) == places):
        return None
    # The braces let a further script follow.
    return f"{{{first}{''.join(map(str.__add__, indices, rest))}}}"


def spell(text: str) -> str:
    """Any text, character by character, for use in mathematics."""
    return "".join(map(_spell, text))


def _greek_command(letter: str) -> str | None:
    """The name of LaTeX's command for a Greek letter, if it has one."""
    match = re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(letter, ""))
    if not match:
        return None
    word = match[2].lower().replace("lamda", "lambda")
    word = word if match[1] == "SMALL" else word.capitalize()
    return word if word in GREEK else None


def _seniority(symbol: sp.Basic) -> tuple[object, ...]:
    """Of two symbols that want one name, the first in this order keeps it."""
    return isinstance(symbol, sp.Dummy), "^" in symbol.name, symbol.name, sp.srepr(symbol)


def _likeness(name: Name) -> str:
    """`x^2` looks like a power of `x`, and `x(t)` like a product, so all count as one name."""
    return str(replace(name, sup=name.sup if name.sup in _SIGNS else "", argument=""))


def _as_latex(text: str) -> str:
    """Turn a name as Python programmers write it into LaTeX."""
    text = "".join(_greek_command(letter) or letter for letter in text)
    plain = re.fullmatch(r"([A-Za-z]+)([0-9]*)((?:_[A-Za-z0-9]+)*)", text)
    if not plain:
        return text
    stem, parts = plain[1], [plain[2], *plain[3].split("_")]
    joined = re.fullmatch(rf"(.+?)({'|'.join(_ACCENTS)})", stem)
    if joined and (len(joined[1]) == 1 or joined[1] in GREEK):
        stem, parts = joined[1], [joined[2], *parts]
    stem = {"lam": "lambda", "lamda": "lambda"}.get(stem, stem)
    for accent in filter(_ACCENTS.__contains__, parts):
        stem = rf"\{accent}{{{stem}}}"
    sub = ",".join(part for part in parts if part and part not in _ACCENTS)
    return f"{stem}_{{{sub}}}" if sub else stem


def _name(tokens: list[str]) -> Name:
    """Take one name from the end of `tokens`, which lists them last to first."""
    name = _stem(tokens)
    while tokens and tokens[-1] in ("_", "^", "'"):
        mark = tokens.pop()
        script = r"\prime" if mark == "'" else _script(tokens)
        if mark == "_":  # A second subscript joins the first.
            name = replace(name, sub=f"{name.sub},{script}" if name.sub else script)
        elif name.sup:
            raise ValueError
        else:
            name = replace(name, sup=script)
    return name


def _stem(tokens: list[str]) -> Name:
    token = tokens.pop()
    word = token.removeprefix("\\")
    if token == "{":
        name = _name(tokens)
        if tokens.pop() != "}":
            raise ValueError
        return name
    if word in GREEK:
        return Name("\\" + word)
    if token.isascii() and token.isalnum():
        return Name(token if len(token) == 1 or token.isdigit() else rf"\mathrm{{{token}}}")
    if word not in (*_BOLD, *_UPRIGHT, *_WRAPPERS):
        raise ValueError
    inner = _stem(tokens)
    if word in _BOLD:
        return replace(inner, bold=True)
    if word in (*_UPRIGHT, *_FONTS):
        letters = re.fullmatch(r"\\mathrm\{(\w+)\}|(\w)", inner.stem)
        font = word if word in _FONTS else "mathrm"
        return replace(inner, stem=rf"\{font}{{{letters[1] or letters[2]}}}") if letters else inner
    # An overline is kept for the complex conjugate.
    return replace(inner, accents=(*inner.accents, "bar" if word == "overline" else word))


def _script(tokens: list[str]) -> str:
    if tokens[-1] != "{":
        return tokens.pop() if tokens[-1] in _MARKS else str(_stem(tokens))
    tokens.pop()
    text = ""
    while tokens[-1] != "}":
        if tokens[-1] in _MARKS:
            part = tokens.pop()
        elif re.fullmatch("[a-z]{2}", tokens[-1]) and tokens[-1] not in GREEK:
            part = tokens.pop()  # A pair of indices, as in S_{xy}.
        else:
            part = str(_name(tokens))
        text += " " + part if re.search(r"\\[A-Za-z]+$", text) and part[0].isalpha() else part
    tokens.pop()
    if not text:
        raise ValueError
    return text


def _spell(letter: str) -> str:
    if letter in _SPELT:
        return _SPELT[letter]
    if letter.isascii() and (letter.isalnum() or letter in "!()*+,-./:;<=>?@[]|"):
        return letter
    return f"[U+{ord(letter):04X}]"
