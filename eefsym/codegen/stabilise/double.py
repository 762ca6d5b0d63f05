"""The first pass: double precision, with a bound on the error wherever a sum may cancel."""

import math
import operator
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import reduce
from itertools import accumulate

import sympy as sp

from eefsym.codegen.ir import Node, Operand, const, is_nan, maximum, node, select
from eefsym.codegen.stabilise import elementary
from eefsym.codegen.stabilise.evaluator import Context, Evaluator, unsupported
from eefsym.codegen.stabilise.forms import Forms, is_exact, is_power_of_two
from eefsym.codegen.stabilise.prepare import FUNCTIONS
from eefsym.codegen.stabilise.signs import common_sign, sign
from eefsym.codegen.stabilise.tails import ExpTail, LogTail

TOLERANCE = 16
_EXPONENT_LIMIT = 1000
_FIRST_PASS_FORMS = 2
_GROWTH = 200
_SIGN_IS_LOST = 1e14
_EXACT = const(0)


@dataclass(frozen=True)
class Double:
    """A value, and a bound on its relative error in units of 2**-53.

    If every argument is 0 or within a factor 2**w of 1, the value is 0 or within a factor
    2**(degree w + offset) of 1. Unless it `may_spill`, it neither overflows nor underflows at all.
    """

    value: Node
    error: Node = _EXACT
    degree: float = 1
    offset: float = 0
    may_spill: bool = True
    absolute_error: Node | None = None

    @property
    def bound(self) -> Node:
        """The error in units of 2**-53, which for a logarithm is finite even where it is 0."""
        if self.error is _EXACT:
            return _EXACT
        return self.absolute_error or self.error * abs(self.value)


class DoubleEvaluator(Evaluator[Double]):
    """After a walk, `window` is the w within which nothing spills, or None if there is no need.

    `doubts` are the conditions under which a comparison may have gone the wrong way, and
    `may_fail` says that a form can give NaN where the formula has a value. If this pass `is_final`,
    it tries every form, as none will follow it.
    """

    def __init__(self, bindings: Mapping[sp.Symbol, Node], is_final: bool) -> None:
        super().__init__(bindings)
        self.doubts: list[Node] = []
        self.may_fail = False
        self._is_final = is_final
        self._widest = float(_EXPONENT_LIMIT)
        self._needs_window = False

    @property
    def window(self) -> float | None:
        return self._widest if self._needs_window else None

    def _made(self, value: Node, error: Operand, degree: float, offset: float) -> Double:
        self._widest = min(self._widest, (_EXPONENT_LIMIT - offset) / max(degree, 1))
        return Double(value, const(error), degree, offset)

    def _operand(self, expr: sp.Expr, at: Context) -> Double:
        """A value that more is done with, so that it matters if it leaves the range of doubles."""
        return self._used(self.value(expr, at))

    def _used(self, x: Double) -> Double:
        self._needs_window |= x.may_spill
        return x

    def leaf(self, bound: Node) -> Double:
        return Double(bound, may_spill=False)

    def number(self, number: sp.Expr) -> Double:
        value = float(number.evalf(30))
        size = abs(math.frexp(value)[1])
        spills = number.is_finite and number != 0 and not 1e-300 < abs(value) < 1e300
        error = math.inf if spills else 0 if is_exact(number) or not number.is_finite else 1
        return Double(const(value), const(error), 0, size, False)

    def choice(self, found: Forms, total: sp.Expr, at: Context) -> Double:
        usable = [form for form in found.choices if _has_low_order(form)]
        if found.is_settled and found.choices[0] in usable:
            first = self.alternative(usable[0], total, at)
            self.may_fail |= len(usable) > 1
            if len(usable) == 1 or not self._is_final:
                return first
            literal = self.written(total, at)
            return self.select(is_nan(first.value), literal, first)
        usable = (usable if self._is_final else usable[:_FIRST_PASS_FORMS]) or [total]
        return reduce(self._better, (self.alternative(form, total, at) for form in usable))

    def _better(self, x: Double, y: Double) -> Double:
        is_unknown = is_nan(x.error) & (y.error <= TOLERANCE)
        return self.select((y.error < x.error) | is_nan(x.value) | is_unknown, y, x)

    def total(self, terms: list[sp.Expr], at: Context) -> Double:
        scales = {abs(term.as_coeff_Mul()[0]) for term in terms}
        if len(terms) == 2 and len(scales) == 1 != min(scales) and all(map(is_exact, terms)):
            # Scaled last, 2 x - 2 y overflows only if it must, and x/2 - y/2 loses no last bit.
            x = self.total([term / min(scales) for term in terms], at)
            if min(scales) > 1 or not x.may_spill:
                return self._scaled(replace(x, may_spill=False), min(scales))
        values = [self.value(term, at) for term in terms]
        total = reduce(operator.add, (x.value for x in values))
        has_one_sign = bool(common_sign(sp.Add(*terms, evaluate=False), at.facts))
        errors = [x.error for x in values]
        is_safe = False
        if errors == [_EXACT, _EXACT]:
            error = const(1)
            signs = {sign(term, at.facts) for term in terms}
            is_safe = signs == {1, -1} or any(x.degree == 0 and x.offset < 900 for x in values)
        elif has_one_sign and all(error.op == "const" for error in errors):
            error = maximum(*errors) + len(terms) / 2
        else:
            partial_sums = list(accumulate(x.value for x in values))[1:-1]
            bound = reduce(operator.add, [*(x.bound for x in values), *map(abs, partial_sums)])
            error = bound / abs(total) + 1
        if not has_one_sign:
            values = list(map(self._used, values))
        offset = max(x.offset for x in values) + (len(terms) if has_one_sign else 53)
        result = self._made(total, error, max(x.degree for x in values), offset)
        return replace(result, may_spill=not is_safe or any(x.may_spill for x in values))

    def product(
        self,
        number: sp.Expr,
        above: list[tuple[sp.Expr, int]],
        below: list[tuple[sp.Expr, int]],
        at: Context,
    ) -> Double:
        gaps, above = self._weighted_gaps(above, at)
        tops = [*gaps, *(self._raised(self.value(base, at), n) for base, n in above)]
        bottoms = [self._raised(self.value(base, at), n) for base, n in below]
        number *= (-1) ** len(gaps)
        if not tops:
            tops, number = [self.number(number)], sp.S.One
        result = reduce(self._times, tops)
        if bottoms:
            result = self._times(result, reduce(self._times, bottoms), divide=True)
        return self._scaled(result, number)

    def _weighted_gaps(
        self, factors: list[tuple[sp.Expr, int]], at: Context
    ) -> tuple[list[Double], list[tuple[sp.Expr, int]]]:
        """Take out b (a/b - 1 - log(a/b)), which has a routine that never forms a/b."""
        for tail, power in factors:
            if isinstance(tail, LogTail) and tail.args[1] == 1 and power == 1:
                ratio = self._ratio(tail.args[0], at)
                if ratio and (ratio[1], 1) in factors:
                    a, b = ratio
                    is_excess = sign(a - b, at.facts) > 0
                    gap = elementary.excess_gap if is_excess else elementary.log_gap
                    value = gap(*(self.value(side, at).value for side in ratio))
                    rest = [factor for factor in factors if factor not in ((tail, 1), (b, 1))]
                    return [self._made(value, 3, 1, 110)], rest
        return [], factors

    def _ratio(self, expr: sp.Expr, at: Context) -> tuple[sp.Expr, sp.Expr] | None:
        """(a, b) if the expression is a/b for arguments that are not negative."""
        sides = sp.fraction(expr)
        is_plain = all(side.is_Symbol and sign(side, at.facts) > 0 for side in sides)
        return sides if is_plain else None

    def _times(self, x: Double, y: Double, divide: bool = False) -> Double:
        x, y = self._used(x), self._used(y)
        value = x.value / y.value if divide else x.value * y.value
        return self._made(value, x.error + y.error + 1, x.degree + y.degree, x.offset + y.offset)

    def _raised(self, x: Double, power: int) -> Double:
        if power <= 4:
            return reduce(self._times, [x] * power)
        value = node("pow", self._used(x).value, power)
        return self._made(value, power * x.error + 1, power * x.degree, power * x.offset)

    def _scaled(self, x: Double, number: sp.Expr) -> Double:
        if number.is_negative:
            x = self._scaled(x, -number)
            return replace(x, value=-x.value)
        if number == 1:
            return x
        divide = bool(number.is_Rational and number.p == 1 and is_exact(1 / number))
        factor = self.number(1 / number if divide else number)
        if not (number.is_Rational and sp.Rational(1, 4) <= number < 1):
            self._used(x)
        value = x.value / factor.value if divide else factor.value * x.value
        rounding = 0 if number.is_Rational and is_power_of_two(number) else 1
        error = x.error + (factor.error + rounding)
        return self._made(value, error, x.degree, x.offset + factor.offset)

    def sqrt(self, expr: sp.Expr, at: Context) -> Double:
        x = self._operand(expr, at)
        error = 1 if x.error is _EXACT else x.error / 2 + 1
        return Double(node("sqrt", x.value), const(error), x.degree / 2, x.offset / 2, False)

    def power(self, base: sp.Expr, exponent: sp.Expr, at: Context) -> Double:
        x, y = self._operand(base, at), self._operand(exponent, at)
        value = node("pow", x.value, y.value)
        if y.error is _EXACT and y.value.op == "const":
            size = abs(y.value.data)
            return self._made(value, size * x.error + 1, size * x.degree, size * x.offset)
        growth = abs(y.value * node("log", abs(x.value)))
        error = const(1) if x.error is _EXACT else abs(y.value) * x.error + 1
        return self._grown(value, growth, error if y.error is _EXACT else error + growth * y.error)

    def _grown(self, value: Node, logarithm: Node, error: Node) -> Double:
        """A value whose size the arguments' window does not bound."""
        error = select(logarithm < _GROWTH * math.log(2), error, math.inf)
        return self._made(value, error, 0, _GROWTH)

    def log_tail(self, inner: sp.Expr, order: int, at: Context) -> Double:
        if order == 0 and (ratio := self._ratio(inner, at)):
            value = elementary.log_ratio(*(self.value(side, at).value for side in ratio))
            return Double(value, const(3), 0, 53, False)
        u = self._operand(inner, at)
        step = inner - 1
        is_plain = step.is_Add and self.forms(step, at) == Forms((step,), False)
        if order == 0 and (u.error is _EXACT or is_plain):
            value = node("log", u.value)
            if u.error is _EXACT:
                return Double(value, const(1), 0, 53, False)
            return Double(value, u.error / abs(value) + 1, 0, 53, False, u.error + abs(value))
        d = self._operand(step, at)
        error = maximum(d.error, u.error)
        if order == 0:
            value = elementary.log_near_one(d.value, u.value)
            return Double(value, error + 1, d.degree, d.offset, False)
        lost: Operand = 0
        if d.value.op == "truediv" and d.error.op == "const" and d.error.data <= 2:
            lost, error = elementary.division_error(*d.value.args, d.value), d.error - 1
        value = -elementary.log1p_gap(d.value, lost, u.value)
        return self._made(value, 2 * error + 3, 2 * d.degree, 2 * d.offset + 1)

    def exp_tail(self, inner: sp.Expr, order: int, at: Context) -> Double:
        a = self._operand(inner, at)
        if order < 0:
            error = const(1) if a.error is _EXACT else abs(a.value) * a.error + 1
            return self._grown(node("exp", a.value), abs(a.value), error)
        value = elementary.expm1_gap(a.value) if order else node("expm1", a.value)
        error = const(1 + 3 * order)
        if a.error is not _EXACT:
            error += (maximum(a.value, 0) + order + 1) * a.error
        grown = self._grown(value, a.value, error)
        degree, offset = (order + 1) * a.degree, max(_GROWTH, (order + 1) * a.offset)
        return self._made(value, grown.error, degree, offset)

    def function(self, expr: sp.Expr, at: Context) -> Double:
        if not issubclass(expr.func, (sp.Abs, sp.sign, sp.Max, sp.Min, *FUNCTIONS)):
            raise unsupported(expr)
        operands = [self._operand(arg, at) for arg in expr.args]
        values, first = [x.value for x in operands], operands[0]
        if isinstance(expr, sp.Abs):
            return replace(first, value=abs(first.value))
        if isinstance(expr, sp.sign):
            return Double(node("sign", self.sign_carrier(expr.args[0], at)), may_spill=False)
        if isinstance(expr, sp.Max | sp.Min):
            op = type(expr).__name__.lower()
            joined = reduce(lambda x, y: self.select(self._wins(op, x, y), x, y), operands)
            return replace(joined, value=reduce(lambda a, b: node(op, a, b), values))
        return Double(node(FUNCTIONS[type(expr)], *values), const(2))

    def _wins(self, op: str, x: Double, y: Double) -> Node:
        for side in (x, y):
            self._doubt_sign(side)
        return x.value > y.value if op == "max" else x.value < y.value

    def select(self, condition: Node, yes: Double, no: Double) -> Double:
        is_fixed = yes.error.op == no.error.op == "const"
        return Double(
            select(condition, yes.value, no.value),
            maximum(yes.error, no.error) if is_fixed else select(condition, yes.error, no.error),
            max(yes.degree, no.degree),
            max(yes.offset, no.offset),
            yes.may_spill or no.may_spill,
        )

    def sign_carrier(self, expr: sp.Expr, at: Context) -> Node:
        x = self._operand(expr, at)
        self._doubt_sign(x)
        return x.value

    def _doubt_sign(self, x: Double) -> None:
        if x.error.op != "const":
            self.doubts.append(x.error > _SIGN_IS_LOST)


def _has_low_order(form: sp.Expr) -> bool:
    """Whether the form's tails have routines in double precision."""
    return all(tail.args[1] <= 1 for tail in form.atoms(LogTail, ExpTail))
