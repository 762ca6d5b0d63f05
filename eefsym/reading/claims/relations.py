"""From a link of a chain to the relation that it states."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace as changed

from eefsym.errors import InputError
from eefsym.reading.claims.rulings import APPROXIMATE, Relation
from eefsym.reading.meaning import forms
from eefsym.reading.meaning.notation import Notation, limit
from eefsym.reading.meaning.text import Text
from eefsym.reading.prose.outline import Passage
from eefsym.reading.tree import Node
from eefsym.tex.layout import vocabulary as words

_DIGITS = 3  # significant ones, in a decimal that is likely to be rounded
SIGNS = {
    **dict.fromkeys((*words.EQUALS, *APPROXIMATE), "="),
    "\\succcurlyeq": "\\succeq",
}


def relation_at(text: Text, passage: Passage, index: int) -> Relation:
    """One link of a passage, with its sides, its sign and its conditions as they are meant."""
    link, sides = passage.links[index], text.sides[passage]
    link = (
        changed(link, left=link.left - 1) if sides[link.left] == forms.DOTS and link.left else link
    )
    left, right, sign = sides[link.left], sides[link.right], SIGNS.get(link.sign, link.sign)
    if link.tendency and link.tendency.op == "relation" and link.tendency.text == "\\to":
        notation = Notation(text.usage.at(passage.position))
        with suppress(InputError):
            left, sign = limit(left, link.tendency, notation), "="
    right = _with_its_zeros(right, left) if sign == "=" else right
    if (
        sign == "="
        and forms.decimals_in(right)
        and not forms.free_names(right)
        and right.size <= 5
        and not forms.has(right, "add", "div", "matrix")
        and (left.op != "name" or link.left)
    ):
        sign = "rounds to"
    if sign in ("\\preceq", "\\prec"):
        left, sign, right = right, sign.replace("prec", "succ"), left
    conditions = [
        Node("relation", (own[each.left], own[each.right]), SIGNS.get(each.sign, each.sign))
        for links, condition in passage.conditions
        if index in links
        and condition.role != "range"
        and (
            condition.role != "aside"
            or is_bound(condition, text.sides[text.passages[condition.position]])
        )
        and not any(each.doubt for _, other in passage.conditions for each in other.links)
        and (own := text.sides[text.passages[condition.position]])
        for each in condition.links
        if each.sign in words.EQUALS | words.INEQUALITIES
        and "fault" not in (own[each.left].op, own[each.right].op)
    ]
    following = text.passages[passage.position + 1 : passage.position + 2]
    implies = bool(following and following[0].implied) and index == len(passage.links) - 1
    reasons = text.gaps.get(passage)
    return Relation(
        link,
        left,
        sign,
        right,
        sides[0],
        link.left == 0,
        tuple(conditions),
        implies,
        skips=link.right - link.left > 1 and sides[link.right - 1] == forms.DOTS,
        gap=(reasons[link.left] or reasons[link.right]) if reasons else "",
    )


def _with_its_zeros(shown: Node, exact: Node) -> Node:
    """A whole number that comes of long decimals, as in `156/17.33 = 9`, stands for 9.00."""
    digits = [len(each.text.replace(".", "").lstrip("0")) for each in forms.decimals_in(exact)]
    is_short = shown.op == "number" and shown.text.isdigit() and len(shown.text) < _DIGITS
    if is_short and min(digits, default=0) >= _DIGITS and not forms.free_names(exact):
        return Node("number", text=f"{shown.text}.".ljust(_DIGITS + 1, "0"))
    return shown


def is_bound(aside: Passage, sides: Sequence[Node]) -> bool:
    """Whether a relation beside an equation only says where a name lies, as `a > 0` does."""
    return (
        all(side.size <= 3 and side.op != "mul" for side in sides)
        or aside.links[0].sign in words.STATEMENTS
    )
