"""A custom is no assumption where the text names it, as in "the Dirac delta" or "the rows of W"."""

from eefsym.reading.claims.context import Context
from eefsym.reading.meaning import forms
from eefsym.reading.meaning.customs.information import is_certain
from eefsym.reading.meaning.symbols import View
from eefsym.reading.tree import Node, walk

_NAMED = 40  # formulas, within which the words for a notation speak of it
_SAMPLE_SIZES = ("n", "N", "T")
_WHOLE_LINE = (forms.neg(forms.INFINITY), forms.INFINITY)


def is_named(notation: Node, value: Node, context: Context) -> bool:
    """Whether the words leave a notation no meaning but this value."""
    view = context.view
    if is_certain(notation, value, view) or _slices(notation, value, view)[0]:
        return True
    topic = (
        "sample mean" if _is_whole_mean(notation, value, context) else _topic(notation, value, view)
    )
    return bool(topic) and view.usage.near("spoken of", topic, _NAMED)


def _topic(notation: Node, value: Node, view: View) -> str:
    """What the text has to speak of. Authors differ on a total that stops short of infinity."""
    if notation.op in ("int", "sum") and notation.args[2:] == _WHOLE_LINE:
        has_impulse = any(each.text in ("\\delta(#)", "\\delta[#]") for each in walk(notation))
        return "impulse" * (has_impulse and not forms.has(value, "int", "sum"))
    if value.op in ("int", "sum") and value.args[2:] == _WHOLE_LINE:
        is_starred = notation.op == "convolution" or notation.text == "star"
        return "convolution" * (is_starred and not view.usage.near("spoken of", "circular"))
    return "hat map" * (value.op == "skew")


def _is_whole_mean(name: Node, value: Node, context: Context) -> bool:
    """Whether a name with a bar is taken for the mean of a whole sample, and not of a part."""
    if not (name.text.startswith("\\bar{") and value.op == "div" and value.args[0].op == "sum"):
        return False
    total, count = value.args
    family = [each for each in forms.names_in(total.args[0]) if total.args[1] in each.args]
    nearby = (fact for each in family for fact in context.facts.about(each)[-10:])
    parts = walk(total, *(fact.relation for fact in nearby if context.is_near(fact)))
    ranges = {each.args[2:] for each in parts if each.op == "sum"}
    return ranges == {(forms.ONE, count)} and count.text in _SAMPLE_SIZES


def is_named_otherwise(name: Node, value: Node, view: View) -> bool:
    """Whether a name is taken for a row of a matrix of which it is a column, or the reverse."""
    return _slices(name, value, view) == (False, True)


def _slices(name: Node, value: Node, view: View) -> tuple[bool, bool]:
    """Whether the text says that `w_k` is this row or column, and whether it says the other."""
    if name.op != "name" or value.op != "mul" or value.args[1:] != (Node("unit", name.args),):
        return False, False
    is_row = value.args[0].op == "T"
    whole = value.args[0].args[0] if is_row else value.args[0]
    said = view.describe(name).properties
    row, column = (f"{way} of {whole.text}" in said for way in ("row", "column"))
    return (row, column) if is_row else (column, row)
