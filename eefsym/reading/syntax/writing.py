"""A syntax tree as LaTeX again. Trees that differ are written differently."""

import re

from eefsym.reading.syntax.parser import opener_of, separators_of
from eefsym.reading.tree import Node

_CLOSERS = {"(": ")", "[": "]", "\\{": "\\}"}
_PREFIXES = {"minus": "-", "either sign": "\\pm"}


def written_out(node: Node) -> str:
    r"""The LaTeX for a formula as it was parsed.

    >>> from eefsym.reading.meaning.notation.templates import syntax_of
    >>> print(written_out(syntax_of(r"\left\{ x : |x_i| > \frac12 - \alpha y \right\}")))
    \{x:\lvert x_{i}\rvert>\frac{1}{2}-\alpha y\}
    """
    if node.op in ("_", "^"):
        return f"{node.op}{{{written_out(node.args[0]) if node.args else node.text}}}"
    parts = [written_out(arg) for arg in node.args]
    match node.op:
        case "sum":
            signed = zip(node.args[1:], parts[1:], strict=True)
            parts[1:] = ["+" * (arg.op not in _PREFIXES) + part for arg, part in signed]
        case "minus" | "either sign":
            parts.insert(0, _PREFIXES[node.op])
        case "relation":
            parts = _between(parts, node.text.split())
        case "group":
            opener = opener_of(node)
            closer = _CLOSERS.get(opener, opener.replace("\\l", "\\r"))
            parts = [opener, *_between(parts, separators_of(node)), closer]
        case "frac" | "binom" | "sqrt" | "accent":
            parts = [node.text or f"\\{node.op}", *(f"{{{part}}}" for part in parts)]
        case "row":
            return " & ".join(parts)
        case "matrix" | "cases":
            return f"\\begin{{{node.op}}}" + " \\\\ ".join(parts) + f"\\end{{{node.op}}}"
    return _joined(parts or [node.text])


def _between(parts: list[str], signs: list[str]) -> list[str]:
    return [each for pair in zip(parts, [*signs, ""], strict=True) for each in pair]


def _joined(parts: list[str]) -> str:
    """The parts in a row, with a space where two words or two numbers would run together."""
    text = ""
    for part in parts:
        is_word = part[:1].isalpha() and re.search(r"\\[a-zA-Z]+$", text)
        text += " " * bool(is_word or (part[:1].isdigit() and text[-1:].isdigit())) + part
    return text
