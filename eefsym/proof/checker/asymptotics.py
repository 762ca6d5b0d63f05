"""Expands an expression in a series as one positive symbol tends to 0 or to infinity.

Each inverse, logarithm and root asks that its leading coefficient be invertible or positive. So
an expansion that succeeds also shows that the expression is defined near the point.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial, reduce

import sympy as sp
from sympy.core.relational import Relational

from eefsym.algebra import build
from eefsym.algebra.assumptions import surely
from eefsym.algebra.claim import Claim, Relation
from eefsym.algebra.dependence import mentions
from eefsym.algebra.derivatives import as_claim, differentiate
from eefsym.algebra.domain import evaluated_parts, is_understood, own_requirements
from eefsym.algebra.shapes import SCALAR, shape_of
from eefsym.algebra.text import abridged
from eefsym.algebra.tidy import (
    determinant,
    inverse,
    one_like,
    rows_of,
    shaped_like,
    transpose,
    zero_like,
)
from eefsym.proof.certificate import Rejected
from eefsym.proof.checker.series import Series, collect, constant, power_series, times, total

MAX_POWER = 16

_ENTIRE = (sp.exp, sp.sin, sp.cos, sp.sinh, sp.cosh, sp.erf, sp.erfc)
_ANALYTIC_AT_ZERO = (sp.tan, sp.tanh, sp.asin, sp.asinh, sp.atan, sp.atanh)
_LINEAR = (sp.Trace, sp.Transpose, sp.Adjoint, sp.conjugate, sp.re, sp.im)


class Stuck(Rejected):
    """The expansion needs a fact that was not granted, or meets something it has no rule for."""


class TooShort(Stuck):
    """So many terms cancelled that none is left; a greater depth may help."""


@dataclass(frozen=True)
class Expansion:
    """`holds` says whether a claim is granted. `defined` are nodes known to have a value.

    The symbol is t or 1/t. With a `rate` that is replaced by -log(t) / rate, so that exponentials
    become powers of t. For the search, `singular` collects the inverses and determinants whose
    leading matrix was not invertible, and `rates` the rates of the exponentials.
    """

    symbol: sp.Symbol
    to_infinity: bool
    depth: int
    context: Claim
    holds: Callable[[Claim], bool]
    defined: frozenset[sp.Basic]
    rate: sp.Basic = sp.S.Zero
    singular: dict[sp.Basic, Series] = field(default_factory=dict)
    rates: list[sp.Basic] = field(default_factory=list)

    @cached_property
    def log(self) -> sp.Symbol:
        """Stands for -log t, which tends to infinity."""
        return sp.Symbol(f"{self.symbol.name}_log", positive=True)

    @cached_property
    def _known(self) -> dict[sp.Basic, Series]:
        direction = 1 if self.to_infinity else -1
        if self.rate == 0:
            return {self.symbol: constant(sp.S.One).times_power(-direction)}
        self._constant(self.rate)
        if self.rate.has(self.symbol, self.log) or not self._is(self.rate, ">"):
            raise Stuck(f"the rate {self.rate} may not be a positive constant")
        return {self.symbol: constant((self.log / self.rate) ** direction)}

    @cached_property
    def _varies(self) -> Callable[[sp.Basic], bool]:
        return mentions(self.symbol)

    @cached_property
    def _has_log(self) -> Callable[[sp.Basic], bool]:
        return mentions(self.log)

    def limit(self, expr: sp.Basic) -> sp.Basic:
        """The limit of the expression, which for a scalar may be infinite."""
        series = self.of(expr)
        if series.shift != 0 and self._is(series.shift + series.valuation, ">"):
            return zero_like(expr)
        series = self._without_zeros(series, below=sp.S.Zero)
        if series.valuation > 0 and series.shift == 0:
            return zero_like(expr)
        exponent, lead = self._lead(series)
        if exponent + series.shift == 0:
            return self._slower(lead).limit(lead) if self._has_log(lead) else lead
        if shape_of(expr) or not self._is(-exponent - series.shift, ">"):
            raise Stuck(f"{abridged(expr)} seems to diverge")
        return self._sign(lead) * sp.oo

    def of(self, node: sp.Basic) -> Series:
        if node not in self._known:
            series = self._expand(node) if self._varies(node) else self._constant(node)
            self._known[node] = series.map(partial(shaped_like, node))
        return self._known[node]

    def _constant(self, node: sp.Basic) -> Series:
        for part in evaluated_parts(node):
            if part not in self.defined:
                needs = [as_claim(need, self.context) for need in own_requirements(part)]
                if not (is_understood(part) and all(map(self.holds, needs))):
                    raise Stuck(f"{abridged(part)} may be undefined")
        return constant(node)

    def _expand(self, node: sp.Basic) -> Series:
        match node:
            case sp.Add():
                return self._sum([self.of(arg) for arg in node.args])
            case sp.Mul():
                return reduce(times, map(self.of, node.args))
            case sp.KroneckerProduct():
                return reduce(partial(times, bilinear=build.kron), map(self.of, node.args))
            case sp.Transpose():
                return self.of(node.arg).map(transpose)
            case _ if isinstance(node, _LINEAR):
                return self.of(node.args[0]).map(lambda value: build.rebuild(node, [value]))
            case sp.BlockMatrix():
                width = node.blocks.cols
                return self._grid(list(node.blocks), width, sp.BlockMatrix)
            case sp.MatrixBase():
                return self._grid(list(node), node.cols, sp.ImmutableMatrix)
            case sp.Pow() | sp.MatPow():
                return self._power(node)
            case sp.Determinant():
                return self._determinant(node)
            case sp.log() if len(node.args) == 1:
                return self._logarithm(node.args[0])
            case sp.exp():
                return self._exponential(self.of(node.exp))
            case sp.sinh() | sp.cosh() | sp.tanh() if (
                self.of(node.args[0]).valuation < 0 or self.rate != 0
            ):
                return self.of(node.rewrite(sp.exp, deep=False))
            case _ if isinstance(node, _ENTIRE + _ANALYTIC_AT_ZERO):
                return self._taylor(node.func, self.of(node.args[0]))
            case sp.Abs():
                return self._absolute(node.args[0])
            case sp.Max() | sp.Min():
                first, rest = node.args[0], node.func(*node.args[1:], evaluate=False)
                gap = self._absolute(first - rest, is_real=True)
                sign = constant(sp.Integer(1 if isinstance(node, sp.Max) else -1))
                twice = self._sum([self.of(first), self.of(rest), times(sign, gap)])
                return times(constant(sp.S.Half), twice)
            case sp.Piecewise():
                return self._branches(node.args)
        raise Stuck(f"there is no series for {abridged(node)}")

    def _sum(self, parts: list[Series]) -> Series:
        if len({part.shift for part in parts if not part.is_zero}) > 1:
            parts = [self._unshifted(part) for part in parts]
        return total(parts)

    def _unshifted(self, series: Series) -> Series:
        """All that can be said of t**n, for a size n, is that it is O(t)."""
        if series.shift == 0 or series.is_zero:
            return series
        if not self._is(series.shift + series.valuation - 1, ">="):
            raise Stuck(f"the exponent {series.shift} is symbolic")
        return Series((), sp.S.One)

    def _grid(self, parts: list[sp.Basic], width: int, layout: type) -> Series:
        cells = [self._unshifted(self.of(part)) for part in parts]

        def at(exponent: sp.Rational) -> sp.Basic:
            pairs = zip(cells, parts, strict=True)
            values = [dict(cell.terms).get(exponent, zero_like(part)) for cell, part in pairs]
            return layout(rows_of(values, width))

        exponents = {exponent for cell in cells for exponent, _ in cell.terms}
        return collect([(k, at(k)) for k in exponents], min(cell.order for cell in cells))

    def _power(self, node: sp.Basic) -> Series:
        base, exponent = node.base, node.exp
        if exponent.is_Integer and 0 < abs(exponent) <= MAX_POWER:
            factor = self.of(base) if exponent > 0 else self._inverse(node)
            return reduce(times, [factor] * abs(int(exponent)))
        if shape_of(base):
            raise Stuck(f"there is no series for {abridged(node)}")
        if self._varies(exponent):
            return self._exponential(times(self.of(exponent), self._logarithm(base)))
        self._constant(exponent)
        scale, lead, small = self._factored(base, "!=" if exponent.is_integer else ">")
        if scale != 0 and not self._is_real(exponent):
            raise Stuck(f"the exponent {abridged(exponent)} may not be real")
        binomial = power_series(
            lambda k: sp.Mul(*[exponent - j for j in range(k)]) / sp.factorial(k),
            *(small, sp.S.One, self.depth),
        )
        value = lead if lead == 1 else build.power(lead, exponent)
        return times(constant(value), binomial).times_power(scale * exponent)

    def _inverse(self, node: sp.Basic) -> Series:
        scale, lead, small = self._factored(node.base, "invertible", owner=node)
        neumann = power_series(lambda k: sp.S.NegativeOne**k, small, one_like(lead), self.depth)
        return times(neumann, constant(inverse(lead))).times_power(-scale)

    def _determinant(self, node: sp.Determinant) -> Series:
        size = (shape_of(node.arg) or SCALAR)[0]
        try:
            scale, lead, small = self._factored(node.arg, "invertible", owner=node)
        except TooShort:
            raise
        except Stuck:
            # A determinant is a polynomial, so its first term needs no inverse.
            series = self.of(node.arg)
            exponent, lead = self._lead(series)
            first = collect([(sp.S.Zero, build.det(lead))], series.tail.valuation - exponent)
            return first.times_power((exponent + series.shift) * size)
        rest = self._exponential(self._trace_log(small, lead))
        return times(constant(determinant(lead)), rest).times_power(scale * size)

    def _logarithm(self, argument: sp.Basic) -> Series:
        is_det = isinstance(argument, sp.Determinant) and self._varies(argument)
        inner = argument.arg if is_det else argument
        size = (shape_of(inner) or SCALAR)[0]
        scale, lead, small = self._factored(inner, "invertible" if is_det else ">", owner=argument)
        value = determinant(lead)
        if not self._eventually(value, ">"):
            raise Stuck(f"{abridged(value)} may not be positive")
        first = sp.S.Zero if value == 1 else sp.log(value, evaluate=False)
        return total([constant(first - size * scale * self.log), self._trace_log(small, lead)])

    def _trace_log(self, small: Series, like: sp.Basic) -> Series:
        """log det(I + small)."""
        mercator = power_series(
            lambda k: -sp.Rational((-1) ** k, k) if k else sp.S.Zero,
            small,
            one_like(like),
            self.depth,
        )
        return mercator.map(build.trace)

    def _exponential(self, series: Series) -> Series:
        series = self._without_zeros(self._unshifted(series), below=sp.S.Zero)
        exponent, lead = series.terms[0] if series.terms else (sp.oo, sp.S.Zero)
        if exponent == -1:
            self.rates.extend([lead, -lead])
        if exponent < 0 and self._eventually(-lead, ">"):
            return Series((), sp.Integer(self.depth))  # exp(-1/t) is below every power of t
        if exponent == 0 and self._has_log(lead):
            slope = differentiate(lead, self.log)
            rest = build.substitute(lead, {self.log: sp.S.Zero})
            is_affine = not self._has_log(slope) and self._is(lead - rest - slope * self.log, "==")
            if not (is_affine and self._is_real(slope)):
                raise Stuck(f"there is no series for exp({abridged(lead)})")
            bounded = total([self._constant(rest), series.tail])
            return self._taylor(sp.exp, bounded).times_power(-slope)
        return self._taylor(sp.exp, series)

    def _taylor(self, function: type, series: Series) -> Series:
        centre, small = self._bounded(series)
        if self._has_log(centre) or not (function in _ENTIRE or self._is(centre, "==")):
            raise Stuck(f"there is no series for {function} at {abridged(centre)}")
        blank = sp.Dummy()
        slopes = [function(blank)]

        def coefficient(k: int) -> sp.Basic:
            while len(slopes) <= k:
                slopes.append(differentiate(slopes[-1], blank).doit())
            return slopes[k].xreplace({blank: centre}) / sp.factorial(k)

        return power_series(coefficient, small, sp.S.One, self.depth)

    def _absolute(self, argument: sp.Basic, is_real: bool = False) -> Series:
        series = self._without_zeros(self.of(argument))
        if series.terms and (is_real or surely(argument, "real")):
            for sign in (sp.S.One, sp.S.NegativeOne):
                if self._eventually(sign * series.terms[0][1], ">"):
                    return times(constant(sign), series)
        if not series.terms:
            return series
        exponent, lead = series.terms[0]
        return collect([(exponent, sp.Abs(lead))], series.tail.valuation, series.shift)

    def _branches(self, pairs: tuple[sp.Tuple, ...]) -> Series:
        if not pairs:
            raise Stuck("no branch holds near the point")
        (value, test), rest = pairs[0], pairs[1:]
        if isinstance(test, Relational) and not self._varies(test):
            self._constant(test.lhs - test.rhs)
            taken, left = self._under(test).of(value), self._under(test.negated)._branches(rest)
            zero = zero_like(value)

            def choice(first: sp.Basic, second: sp.Basic) -> sp.Basic:
                return sp.Piecewise((first, test), (second, True), evaluate=False)

            return self._sum(
                [taken.map(lambda c: choice(c, zero)), left.map(lambda c: choice(zero, c))]
            )
        return self.of(value) if self._is_true(test) else self._branches(rest)

    def _is_true(self, test: sp.Basic) -> bool:
        """Whether a condition holds near the point; it must hold or fail throughout."""
        if isinstance(test, sp.And | sp.Or):
            return (all if isinstance(test, sp.And) else any)(map(self._is_true, test.args))
        if test is sp.true:
            return True
        if not isinstance(test, Relational):
            raise Stuck(f"cannot decide {abridged(test)}")
        series = self._without_zeros(self.of(build.as_scalar(build.sub(*test.args))))
        return bool(test.func(0 if series.is_zero else self._sign(self._lead(series)[1]), 0))

    def _factored(
        self, node: sp.Basic, relation: Relation, owner: sp.Basic | None = None
    ) -> tuple[sp.Expr, sp.Basic, Series]:
        """(scale, lead, small) with node = t**scale * lead * (1 + small)."""
        series = self._without_zeros(self.of(node))
        exponent, lead = self._lead(series)
        if not self._eventually(lead, relation):
            if owner is not None and shape_of(node):
                self.singular[owner] = series
            raise Stuck(f"the leading term {abridged(lead)} may vanish or be singular")
        scale = exponent + series.shift
        return scale, lead, times(constant(inverse(lead)), series.tail.times_power(-scale))

    def _bounded(self, series: Series) -> tuple[sp.Basic, Series]:
        """(constant term, the rest) of a series with no negative power."""
        series = self._without_zeros(self._unshifted(series), below=sp.S.Zero)
        if series.valuation > 0:
            return sp.S.Zero, series
        exponent, lead = self._lead(series)
        if exponent < 0:
            raise Stuck(f"the term {abridged(lead)} diverges")
        return lead, series.tail

    def _lead(self, series: Series) -> tuple[sp.Rational, sp.Basic]:
        if not series.terms:
            raise TooShort("every known term cancels")
        return series.terms[0]

    def _without_zeros(self, series: Series, below: sp.Expr = sp.oo) -> Series:
        while series.terms and series.valuation < below and self._is(series.terms[0][1], "=="):
            series = series.tail
        return series

    def _sign(self, value: sp.Basic) -> int:
        for sign in (1, -1):
            if self._eventually(sign * value, ">"):
                return sign
        raise Stuck(f"the sign of {abridged(value)} is not known")

    def _eventually(self, value: sp.Basic, relation: Relation) -> bool:
        """Whether a coefficient is positive or invertible once log t is large."""
        if not self._has_log(value):
            return self._is(value, relation)
        slower = self._slower(value)
        _, lead = slower._lead(slower._without_zeros(slower.of(value)))
        return slower._eventually(lead, relation)

    def _is(self, value: sp.Basic, relation: Relation) -> bool:
        if relation == "invertible" and not shape_of(value):
            relation = "!="
        if value.is_Rational or value in (sp.oo, -sp.oo):
            return bool(sp.Rel(value, 0, relation))
        if value.is_infinite:
            raise Stuck(f"{abridged(value)} has no value")
        if isinstance(value, sp.Identity):
            return relation == "invertible"
        return self.holds(self.context.about(value, sp.S.Zero, relation))

    def _is_real(self, value: sp.Basic) -> bool:
        return surely(value, "real") or self._is(value, ">=") or self._is(-value, ">=")

    def _slower(self, coefficient: sp.Basic) -> "Expansion":
        """The expansion of a coefficient, which is defined, in log t."""
        defined = frozenset(evaluated_parts(coefficient))
        return Expansion(self.log, True, self.depth, self.context, self.holds, defined)

    def _under(self, condition: sp.Basic) -> "Expansion":
        return replace(self, context=self.context.assuming(condition))
