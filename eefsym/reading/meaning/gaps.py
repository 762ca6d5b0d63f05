r"""A part that cannot be read is a gap: an unknown function of all the names that stand in it.

Its text is its spelling, so it is equal to itself wherever it is typed alike, and to nothing else.
Like every name that starts with `?`, it has the most general shape that fits.
"""

import re
from collections.abc import Iterable, Sequence

from eefsym.errors import UnsupportedError
from eefsym.reading.meaning import forms
from eefsym.reading.tree import Node, walk

_OPEN, _CLOSED = "?{", "??{"  # A closed gap holds a macro or a script that may stand for anything.
_OF_ARRAYS = re.compile(r"matrix|nabla|otimes|[,;]")
_VARYING = (*forms.BINDERS, *forms.MOMENTS, "deriv", "differential")


def gap(spelling: str, names: Iterable[Node], is_closed: bool) -> Node:
    args = tuple(dict.fromkeys(names))
    head = (_CLOSED if is_closed else _OPEN) + spelling.replace("#", "") + "}"
    return Node("name", args, head + f"({','.join('#' * len(args))})" * bool(args))


def is_gap(node: Node) -> bool:
    return node.op == "name" and node.text.startswith((_OPEN, _CLOSED))


def gaps_in(formula: Node) -> list[Node]:
    return [name for name in forms.names_in(formula) if is_gap(name)]


def hides_names(name: Node) -> bool:
    """Whether a gap depends on more than it shows, through dots or an unknown macro."""
    return name.text.startswith(_CLOSED) or "\\dots" in name.text


def is_arithmetic(name: Node) -> bool:
    """Whether this is a gap that can only be a scalar if all its names are scalars."""
    spelling = name.text[: name.text.rfind("}")]
    return spelling.startswith(_OPEN) and not _OF_ARRAYS.search(spelling)


def refuse_hidden_dependence(formulas: Sequence[Node]) -> None:
    """What a gap hides would be held fixed under a derivative, an integral, a sum or a mean."""
    for formula in formulas:
        if not any(map(hides_names, gaps_in(formula))):
            continue
        for node in (each for each in walk(formula) if each.op in _VARYING):
            hiding = (each for each in gaps_in(node) if hides_names(each))
            is_total = node.op in ("sum", "prod")
            if any(not (is_total and forms.mentions(each, node.args[1:2])) for each in hiding):
                raise UnsupportedError("a part that is not read may vary here")
