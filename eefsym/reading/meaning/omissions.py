"""What a chain leaves out because the reader has just seen it: a range, a unit, or a point."""

from collections import defaultdict
from collections.abc import Sequence

from eefsym.reading.meaning import forms
from eefsym.reading.meaning.densities import DensityCall
from eefsym.reading.meaning.named_laws import law_named
from eefsym.reading.meaning.notation.reader import either
from eefsym.reading.meaning.series import with_remainder
from eefsym.reading.prose.outline import Passage
from eefsym.reading.syntax.parser import opener_of, run_of, separators_of
from eefsym.reading.tree import Node, replace, rewrite, walk
from eefsym.tex.layout.units import UNIT, exponent_of


class Ranges:
    r"""The ranges over which each family has been summed in a section, by the letter of the index.

    `\sum_i x_i` runs from 1 to n if every sum over the `x_i` in an earlier chain has done so.
    A range in the chain itself may be the very slip, so it is taken only as a custom.
    """

    def __init__(self) -> None:
        self._seen: defaultdict[tuple, set[tuple[Node, ...]]] = defaultdict(set)

    def filled(self, sides: Sequence[Node], section: int) -> tuple[Node, ...]:
        if not any(forms.has(side, "sum", "prod") for side in sides):
            return tuple(sides)

        def known(total: Node) -> list[set[tuple[Node, ...]]]:
            index = total.args[1]
            members = [name for name in forms.names_in(total.args[0]) if index in name.args]
            return [self._seen[section, index, name.text] for name in members]

        def change(node: Node) -> Node:
            if node.op not in ("sum", "prod") or node.args[3].op != "extent":
                return node
            found = set().union(*known(node))
            is_whole = len(found) == 1 and _is_whole(*min(found, key=id))
            if not is_whole:
                return node
            first, last = found.pop()
            return node.having(
                *node.args[:2], first if node.args[2] == forms.ONE else node.args[2], last
            )

        whole = tuple(
            rewrite(side, change) if forms.has(side, "extent") else side for side in sides
        )
        for total in with_own_range(sides):
            for ranges in () if _is_running(total, sides) else known(total):
                ranges.add(total.args[2:])
        return whole


def _is_whole(first: Node, last: Node) -> bool:
    """A range from 2 to n, or from 1 to n - 1, leaves some members out."""
    return first == forms.ZERO or (first == forms.ONE and last.op != "add")


def _is_running(total: Node, sides: Sequence[Node]) -> bool:
    """Whether a total is only the k-th partial one, as in `S_k = x_1 + ... + x_k`."""
    last = total.args[3]
    names = (name for side in sides for name in forms.free_names(side))
    return last.text in tuple("ijkl") and any(last in name.args for name in names)


def with_own_range(formulas: Sequence[Node]) -> list[Node]:
    """The sums and products that show their range, where that turns on no other index."""
    totals = [node for node in walk(*formulas) if node.op in ("sum", "prod")]
    indices = [total.args[1] for total in totals]
    return [
        total
        for total in totals
        if total.args[3].op != "extent" and not forms.mentions(total.args[3], indices)
    ]


def with_pairs(sides: Sequence[Node]) -> Sequence[Node]:
    r"""`\sum_{i \neq j}` runs over both indices if j is free nowhere else in the chain."""
    if not any(forms.has(side, "cases") for side in sides):
        return sides
    totals = {}
    for total in (node for node in walk(*sides) if node.op == "sum" and node.args[0].op == "cases"):
        index, other = (*total.args[0].args[1].args, forms.ONE, forms.ONE)[:2]
        if index == total.args[1] and forms.is_plain(other) and other.text in "ijklmst":
            totals[total] = other
    rest = [replace(side, dict.fromkeys(totals, forms.ONE)) for side in sides]
    table = {
        total: total.having(total, other, *total.args[2:])
        for total, other in totals.items()
        if any(other in forms.free_names(side) for side in sides)
        and not any(other in forms.free_names(side) for side in rest)
        and any(other in name.args for name in forms.names_in(total))
    }
    return [replace(side, table) for side in sides]


def with_variables(sides: Sequence[Node]) -> Sequence[Node]:
    """The limits on a bar or a bracket are for the variable of the integral in its chain."""
    if not forms.any_has(sides, ("implied",)):
        return sides
    variables = {node.args[1] for node in walk(*sides) if node.op == "int"}

    def change(node: Node) -> Node:
        if node.op != "at" or node.args[1] != forms.IMPLIED:
            return node
        own = variables.intersection(forms.free_names(node.args[0]))
        return node.having(node.args[0], *own, node.args[2]) if len(own) == 1 else node

    return [rewrite(side, change) for side in sides]


def with_rest(sides: Sequence[Node]) -> Sequence[Node]:
    """Dots leave out the constant terms of a log-density, or the higher ones of an expansion."""
    if not any(forms.has(side, "rest") for side in sides):
        return sides
    first = forms.terms_of(sides[0])[0]
    if (first.op, first.text) == ("fn", "log") and forms.is_density(first.args[0]):
        return [replace(side, {forms.REST: forms.CONSTANT}) for side in sides]
    fault = Node("fault", text="the terms before the dots show no pattern")
    return [with_remainder(side) or fault if forms.has(side, "rest") else side for side in sides]


def without_unit(sides: Sequence[Node]) -> Sequence[Node]:
    r"""In `\frac{100}{20} = 5\,\mathrm{V}`, the unit is left out until the value is reached.

    With a prefix, the sides before it may be in that unit or in the base unit.
    """
    found = {name for side in sides for name in forms.names_in(side) if name.text.startswith(UNIT)}
    if len(found) != 1:
        return sides
    unit = found.pop()
    letters = unit.text[len(UNIT) + 1 : -1]
    values = [side.args[0] if side.op == "neg" else side for side in sides]
    if any(unit in walk(each) and not _ends_in(unit, each) for each in values):
        return sides
    exponent = exponent_of(letters)
    has_logarithm = any(node.text == "log" for node in walk(*sides))
    if exponent is None or ("dB" in letters and not has_logarithm):
        return sides
    table = {}
    for product in (node for node in walk(*sides) if node.args[-1:] == (unit,)):
        number = forms.mul(*product.args[:-1])
        scaled = forms.mul(number, forms.power(forms.number(10), forms.number(exponent)))
        table[product] = either("unit", scaled if exponent else number, number)
    return [replace(side, table) for side in sides]


def _ends_in(unit: Node, value: Node) -> bool:
    """Whether a value is a number and then the unit."""
    last = value
    while last.op == "mul":
        last = last.args[-1]
    return last == unit and forms.free_names(value) == (unit,) and _count(unit, value) == 1


def _count(part: Node, whole: Node) -> int:
    return (whole == part) + sum(_count(part, arg) for arg in whole.args)


def with_densities(passage: Passage) -> Sequence[Node]:
    r"""The sides as written, with a `y \mid x` that is given a law as the density `p(y \mid x)`."""
    first, *others = passage.sides
    is_conditional = opener_of(first) in ("", "(") and "|" in separators_of(first)
    if not (is_conditional and passage.links and passage.links[0].sign == "\\sim"):
        return passage.sides
    bracket = Node("group", first.args, " ".join(("(", *separators_of(first))))
    return [run_of((Node("symbol", text="p"), bracket)), *others]


def with_points(sides: Sequence[Node]) -> Sequence[Node]:
    """In `p(x) = N(m, C)` the law stands for its density at x."""
    head = sides[0].args[0] if (sides[0].op, sides[0].text) == ("fn", "log") else sides[0]
    if not sides[1:] or not forms.is_density(head):
        return sides
    variables = DensityCall.of(head).variables
    if len(variables) != 1 or variables[0][0] not in ("#", "#= #"):
        return sides
    point, found = variables[0][1][-1], [sides[0]]
    for side in sides[1:]:
        laws = [node for node in walk(side) if node.op == "normal" or _is_named_law(node)]
        if len(laws) == 1 and laws[0].text != ";":
            law = laws[0]
            op, text = ("name", law.text.replace("(", "(#;")) if law.text else ("gaussian", "")
            side = replace(side, {law: Node(op, (_member(point, law, side), *law.args), text)})
        found.append(side)
    return found


def _member(point: Node, law: Node, side: Node) -> Node:
    """Under a product over the members of a sample, the point is one of them."""
    totals = [each for each in walk(side) if each.op in ("sum", "prod") and law in walk(each)]
    is_sample = [each.op for each in totals] == ["prod"] or (
        len(totals) == 1 and totals[0].args[0].text == "log"
    )
    if not (is_sample and forms.is_plain(point)):
        return point
    return forms.name(forms.unbold(point.text) + "_{#}", totals[0].args[1])


def _is_named_law(node: Node) -> bool:
    head = node.text[: forms.call_start(node.text)]
    is_listed = node.op == "name" and node.text[len(head) :] in ("(#)", "(#,#)")
    return is_listed and bool(law_named(head, len(node.args)))
