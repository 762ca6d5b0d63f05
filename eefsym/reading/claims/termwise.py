"""A simpler inequality from which a step follows, since what is left out keeps the order.

The terms and the positive factors that the sides share are taken away, and so is a rising function
around both. Sums, integrals, means and extrema are compared at one general point.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf, nan

from eefsym.reading.claims.tacit_grants import is_a_coefficient
from eefsym.reading.meaning import forms
from eefsym.reading.meaning.affine import is_array, product, sum_over
from eefsym.reading.meaning.customs.restatement import factors_in
from eefsym.reading.meaning.forms import HALF, MINUS_ONE, ONE
from eefsym.reading.meaning.spelling import spelled
from eefsym.reading.meaning.symbols import View
from eefsym.reading.tree import Node, replace

_TOTALS = ("sum", "int", "E")
_MAX_LAYERS = 6  # that are taken off one inequality
_GREATEST, _LEAST = ("max_", "sup_"), ("min_", "inf_")

Factors = tuple[Node, ...]


@dataclass(frozen=True)
class Inequality:
    """The sum of the products in `low` is at most that of those in `high`, given the `needs`."""

    low: tuple[Factors, ...]
    high: tuple[Factors, ...]
    needs: tuple[str, ...] = ()

    @property
    def sides(self) -> tuple[Node, Node]:
        low, high = (
            forms.add(*(product(*each) for each in side)) for side in (self.low, self.high)
        )
        return low, high


def simpler(low: Node, high: Node, view: View) -> Iterator[Inequality]:
    """Ever simpler inequalities. Each implies the one before it, and so that `low <= high`."""
    found = _compared(low, high, ())
    yield found
    for _ in range(_MAX_LAYERS):
        layers = (layer(found, view) for layer in (_of_one_term, _of_extrema, _of_totals))
        if (inner := next(filter(None, layers), None)) is None:
            return
        yield (found := inner)


def _compared(low: Node, high: Node, needs: tuple[str, ...]) -> Inequality:
    """Each term stands on the side where it has a plus, unless it cancels."""
    sides: tuple[list[Factors], list[Factors]] = [], []
    for factors in _products(forms.sub(high, low)):
        at = 1 - factors.count(MINUS_ONE) % 2
        own = tuple(each for each in factors if each != MINUS_ONE)
        if own in sides[1 - at]:
            sides[1 - at].remove(own)
        elif forms.ZERO not in own:
            sides[at].append(own)
    return Inequality(tuple(sides[0]), tuple(sides[1]), tuple(dict.fromkeys(needs)))


def _products(formula: Node) -> Iterator[Factors]:
    """The terms of a formula. A bracket is multiplied out only if that uncovers a total."""
    factors = tuple(factors_in(formula))
    is_bare = sum(each != MINUS_ONE for each in factors) == 1
    for at, factor in enumerate(factors):
        if factor.op == "add" and (is_bare or forms.has(factor, *_TOTALS, "opt")):
            for inner in (each for term in factor.args for each in _products(term)):
                yield from _products(forms.mul(*factors[:at], *inner, *factors[at + 1 :]))
            return
    yield factors


def _positivity(factor: Node, view: View) -> tuple[str, ...] | None:
    """What it takes for a factor to be a number that is not negative, or None if it may not be."""
    is_a_chance = forms.is_density(factor) and view.usage.near("spoken of", "chance")
    if factor.op in ("number", "norm", "pi") or is_a_chance:
        return ()
    if is_array(factor, view):
        return None
    if factor.op == "name":
        is_weight = factor.text.startswith(("member", "region", "norm"))
        is_said = not view.describe(factor).properties.isdisjoint({"positive", "nonnegative"})
        is_denied = "positive" in view.describe(factor).denied or "(" in factor.text
        if is_weight or is_said:
            return ()
        return None if is_denied else (f"{spelled(factor)}: positive",)
    if factor.op in ("bars", "fn") and factor.text in ("", "exp"):
        inside = forms.free_names(factor)
        is_open = any(is_array(each, view) or forms.is_capital(each.text) for each in inside)
        return None if is_open else ()
    if factor.op in ("add", "mul", "div", "pow"):
        return _all_positive(factor.args[: 1 if factor.op == "pow" else None], view)
    return None


def _all_positive(factors: Factors, view: View) -> tuple[str, ...] | None:
    found = [_positivity(each, view) for each in factors]
    return None if None in found else tuple(need for each in found for need in each or ())


def _of_one_term(step: Inequality, view: View) -> Inequality | None:
    """With one term on each side, its shared factors go, or else the function around it."""
    if len(step.low) != 1 or len(step.high) != 1:
        return None
    low, high, needs = list(step.low[0]), list(step.high[0]), step.needs
    for factor in step.low[0]:
        if factor in high and (more := _positivity(factor, view)) is not None:
            low.remove(factor)
            high.remove(factor)
            needs += more
    if len(low) < len(step.low[0]):
        return _compared(forms.mul(*low), forms.mul(*high), needs)
    first, second = forms.mul(*low), forms.mul(*high)
    if (first.op, first.text, first.args[1:]) != (second.op, second.text, second.args[1:]):
        return None
    if first.op not in ("fn", "pow", "prod") or any(
        is_array(each.args[0], view) for each in (first, second)
    ):
        return None
    bodies = [first.args[0], second.args[0]]
    if first.text in ("exp", "log") or (first.op, first.args[-1]) == ("pow", HALF):
        more = ()
    elif first.op == "prod":
        index = forms.fresh(first.args[1], first, second)
        bodies = [_at(each, index) for each in (first, second)]
        more = _positivity(first.args[0], view)
    else:
        more = _all_positive(first.args, view) if first.op == "pow" else None
    return None if more is None else _compared(bodies[0], bodies[1], needs + more)


def _at(binder: Node, point: Node) -> Node:
    """What a binder runs over, at one point. A mean has no variable."""
    body = binder.args[0]
    return body if binder.op == "E" else replace(body, {binder.args[1]: point})


def _range(binder: Node) -> object:
    if binder.op == "E":
        return binder.args[1:]
    if binder.op == "sum" and binder.args[-1].op != "extent":
        return binder.args[2:]
    return binder.op, binder.text, binder.args[1:]


def _of_extrema(step: Inequality, view: View) -> Inequality | None:
    """A maximum is below what bounds it at every point, and above its value at any point."""
    for side, kinds in ((step.low, _GREATEST), (step.high, _LEAST)):
        found = [
            each
            for term in side
            for each in term
            if each.op == "opt" and each.text.startswith(kinds)
        ]
        if len(found) != 1 or not forms.is_plain(found[0].args[1]):
            continue
        point, needs = forms.fresh(found[0].args[1], *step.sides), step.needs
        values = {}
        for term in (*step.low, *step.high):
            for at, each in enumerate(term):
                if each.op == "opt" and _range(each) == _range(found[0]):
                    if (more := _all_positive(term[:at] + term[at + 1 :], view)) is None:
                        return None
                    values[each], needs = _at(each, point), needs + more
        low, high = (
            forms.add(*(product(*map(values.get, term, term)) for term in terms))
            for terms in (step.low, step.high)
        )
        return _compared(low, high, needs)
    return None


def _of_totals(step: Inequality, view: View) -> Inequality | None:
    """The totals over one range give way to their terms. What stands beside them is shared out."""
    step = _with_norms_inside(step, view)
    terms = (*step.low, *step.high)
    total = next((each for term in terms for each in term if each.op in _TOTALS), None)
    if total is None or _is_reversed(total):
        return None
    point = total if total.op == "E" else forms.fresh(total.args[1], *step.sides)
    count, needs = _extent(total)
    sides: tuple[list[Node], list[Node]] = [], []
    for place, term in enumerate(terms):
        alike = (each for each in term if each.op == total.op and _range(each) == _range(total))
        if own := next(alike, None):
            at = term.index(own)
            part, outside = product(*term[:at], _at(own, point), *term[at + 1 :]), list(term)
            del outside[at]
        elif count is not None:
            part, outside = Node("div", (product(*term), count)), list(term)
        else:
            return None
        if total.op == "E":
            if any(_may_be_random(each, view) for each in outside):
                return None
            needs += tuple(_constants(forms.mul(*outside), view))
        sides[place >= len(step.low)].append(part)
    return _compared(forms.add(*sides[0]), forms.add(*sides[1]), step.needs + needs)


def _is_reversed(total: Node) -> bool:
    """Whether an integral runs round a contour, or from a number down to a smaller one."""
    ends = [_number(each) for each in total.args[2:]]
    is_falling = len(ends) == 2 and ends[0] > ends[1]
    return total.op == "int" and (is_falling or total.text.startswith("closed"))


def _number(node: Node) -> float:
    """The value of a number with its sign. Anything else has none, and so no order."""
    if node.op == "neg":
        return -_number(node.args[0])
    return float(node.text) if node.op == "number" else inf if node == forms.INFINITY else nan


def _may_be_random(factor: Node, view: View) -> bool:
    """What stands beside a mean can go under it only if it is the same at every outcome."""
    return forms.has(factor, *forms.MOMENTS) or any(
        "random" in view.describe(name).properties for name in forms.free_names(factor)
    )


def _extent(total: Node) -> tuple[Node | None, tuple[str, ...]]:
    """The total of 1 over the range, if it is known, and what makes the weights positive."""
    ends = total.args[2:]
    if total.op == "E":
        return ONE, ()
    is_known = bool(ends) and not forms.has(forms.add(*ends), "infinity", "extent")
    if total.op == "sum":
        count = sum_over(ONE, total.args[1:])
        return count if is_known and count.op in ("name", "number") else None, ()  # never 0
    is_rising = not ends or ends[1] == forms.INFINITY or _number(ends[0]) < _number(ends[1])
    needs = () if is_rising else (f"given {spelled(ends[0])} < {spelled(ends[1])}",)
    return forms.sub(*ends[::-1]) if is_known and not total.text else None, needs


def _constants(formula: Node, view: View) -> Iterator[str]:
    """What goes under a mean must not be random."""
    for name in forms.free_names(formula):
        said = view.describe(name).properties
        is_steady = is_a_coefficient(name, view) and "random" not in said and not name.args
        if not (is_steady or "constant" in said):
            yield f"{spelled(name)}: constant"


def _with_norms_inside(step: Inequality, view: View) -> Inequality:
    """By the triangle inequality, the norm of a total is at most the total of the norms."""
    low, needs = [], step.needs
    for term in step.low:
        for at, factor in enumerate(term):
            if factor.op not in ("norm", "bars") or factor.args[0].op not in _TOTALS:
                continue
            total, more = factor.args[0], _all_positive(term[:at] + term[at + 1 :], view)
            if more is not None:
                inside = total.having(
                    factor.having(total.args[0], *factor.args[1:]), *total.args[1:]
                )
                stand_in = {total.args[0]: forms.name("\\xi")}
                rule = replace(Node("relation", (factor, inside), "\\leq"), stand_in)
                term, needs = (*term[:at], inside, *term[at + 1 :]), (*needs, *more)
                needs += (f"given {spelled(rule)}",)
                break
        low.append(term)
    return Inequality(tuple(low), step.high, needs)
