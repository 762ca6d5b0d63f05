"""The second pass: every form of every sum in wide numbers, keeping the most accurate."""

from functools import reduce

import sympy as sp

from eefsym.codegen.ir import Node, const, node, pack
from eefsym.codegen.stabilise import wide
from eefsym.codegen.stabilise.evaluator import Context, Evaluator, unsupported
from eefsym.codegen.stabilise.forms import Forms


class WideEvaluator(Evaluator[Node]):
    def leaf(self, bound: Node) -> Node:
        return wide.widen(bound)

    def number(self, number: sp.Expr) -> Node:
        return wide.constant(number) if number.is_finite else pack("wide", float(number), 0, 0, 0)

    def choice(self, found: Forms, total: sp.Expr, at: Context) -> Node:
        return reduce(wide.wide_best, (self.alternative(form, total, at) for form in found.choices))

    def total(self, terms: list[sp.Expr], at: Context) -> Node:
        return reduce(wide.wide_add, (self.value(term, at) for term in terms))

    def product(
        self,
        number: sp.Expr,
        above: list[tuple[sp.Expr, int]],
        below: list[tuple[sp.Expr, int]],
        at: Context,
    ) -> Node:
        tops, bottoms = (
            [wide.power(self.value(base, at), n) for base, n in side] for side in (above, below)
        )
        negate = number == -1 and bool(tops)
        if not tops or number not in (1, -1):
            tops.insert(0, self.number(number))
        result = reduce(wide.wide_mul, tops)
        if bottoms:
            result = wide.wide_div(result, reduce(wide.wide_mul, bottoms))
        return wide.wide_neg(result) if negate else result

    def sqrt(self, expr: sp.Expr, at: Context) -> Node:
        return wide.wide_sqrt(self.value(expr, at))

    def power(self, base: sp.Expr, exponent: sp.Expr, at: Context) -> Node:
        logarithm = self.value(sp.log(base, evaluate=False), at)
        value = wide.wide_exp(wide.wide_mul(self.value(exponent, at), logarithm))
        if base.is_positive:
            return value
        at_zero = wide.widen(node("pow", 0, self.sign_carrier(exponent, at)))
        return wide.wide_select(self.sign_carrier(base, at).equals(0), at_zero, value)

    def log_tail(self, inner: sp.Expr, order: int, at: Context) -> Node:
        return wide.wide_log_tail(self.value(inner - 1, at), self.value(inner, at), order=order)

    def exp_tail(self, inner: sp.Expr, order: int, at: Context) -> Node:
        a = self.value(inner, at)
        return wide.wide_exp(a) if order < 0 else wide.wide_exp_tail(a, order=order)

    def function(self, expr: sp.Expr, at: Context) -> Node:
        if not isinstance(expr, sp.Abs | sp.sign | sp.Max | sp.Min):
            raise unsupported(expr)
        first, *others = (self.value(arg, at) for arg in expr.args)
        if isinstance(expr, sp.sign):
            return wide.widen(node("sign", _leading(first)))
        if isinstance(expr, sp.Abs):
            others = [wide.wide_neg(first)]
        for other in others:
            lead = _leading(wide.wide_add(other, wide.wide_neg(first)))
            wins = lead < 0 if isinstance(expr, sp.Min) else lead > 0
            first = wide.wide_select(wins | _leading(other).differs(_leading(other)), other, first)
        return first

    def select(self, condition: Node, yes: Node, no: Node) -> Node:
        return wide.wide_select(condition, yes, no)

    def sign_carrier(self, expr: sp.Expr, at: Context) -> Node:
        return const(float(expr)) if expr.is_Rational else _leading(self.value(expr, at))


def _leading(x: Node) -> Node:
    return node("part", x, data=0)
