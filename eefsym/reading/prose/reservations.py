"""The relations that a sentence mentions without stating them."""

import re
from collections.abc import Sequence
from itertools import dropwhile, takewhile

from eefsym.reading.tree import Node, walk

_NEGATIONS = frozenset("not never cannot don't doesn't without".split())
_STATING = re.compile(r"assum\w+|requir\w+|impl(y|ies)|impos\w+|claim\w*|conclude|true|necessarily")
_LINKING = frozenset("that to have be in general".split())
_RESTRICTING = frozenset("for on if when".split())
_PIECEWISE = frozenset("otherwise elsewhere else extended periodically".split())
_SHORT = 3  # symbols, in a value; a longer right side after "or" restates an equation


def is_denied(lead: Sequence[str | Node]) -> bool:
    """Whether some words end as "we do not assume that" and "it is not true that" do."""
    words = list(dropwhile(_LINKING.__contains__, reversed(lead[-7:])))
    is_stating = bool(words) and isinstance(words[0], str) and _STATING.fullmatch(words[0])
    before = list(dropwhile(_LINKING.__contains__, words[1:]))
    near = before[:1] if before[:1] not in (["need"], ["always"], ["even"]) else before[1:2]
    return bool(is_stating) and not _NEGATIONS.isdisjoint(near)


def is_reserved(sentence: Sequence[str | Node], at: int) -> bool:
    """Whether the relation at a place is one of two alternatives, or holds only somewhere."""
    formula, rest = sentence[at], sentence[at + 1 :]
    if not isinstance(formula, Node) or formula.op != "relation":
        return False
    following = list(takewhile(lambda token: isinstance(token, str), rest))
    if following[:1] in (["only"], ["fails"]) or following[:2] == ["holds", "only"]:
        return True
    scope = rest[len(following) :][:1]
    is_general = following[1:] in (["any"], ["all"], ["every"]) and any(
        isinstance(each, Node) and each.op == "symbol" for each in scope
    )
    if formula.text == "=" and _RESTRICTING.intersection(following[:1]) and not is_general:
        others = (each for each in sentence if isinstance(each, Node) and each is not formula)
        has_exception = any(_subject(each) == _subject(formula) for each in others)
        return has_exception or not _PIECEWISE.isdisjoint(rest)
    return any(
        sentence[start + 1] == "or"
        and _is_a_case(sentence[start])
        and _is_a_case(sentence[start + 2])
        for start in (at - 2, at)
        if 0 <= start < len(sentence) - 2
    )


def _subject(formula: Node) -> str:
    """The first letter of an equation."""
    symbols = (each.text for each in walk(formula) if each.op == "symbol")
    return next(symbols, "") if (formula.op, formula.text) == ("relation", "=") else ""


def _is_a_case(token: str | Node) -> bool:
    is_relation = isinstance(token, Node) and token.op == "relation"
    return (
        isinstance(token, Node)
        and is_relation
        and (token.text != "=" or token.args[-1].size <= _SHORT)
    )
