"""Truncated series in a small t > 0, whose coefficients are scalars or matrices.

A coefficient may hold log t, but grows no faster than a power of it. Nothing here asks whether a
coefficient is zero or invertible.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import sympy as sp

from eefsym.algebra import build
from eefsym.algebra.tidy import product


@dataclass(frozen=True)
class Series:
    """t**shift * (sum of coefficient * t**exponent, plus O(t**order) up to powers of log t).

    Exponents are rational and ascend; `shift` is the part of them that is symbolic.
    """

    terms: tuple[tuple[sp.Rational, sp.Basic], ...]
    order: sp.Expr = sp.oo
    shift: sp.Expr = sp.S.Zero

    @property
    def valuation(self) -> sp.Expr:
        """No term, known or not, has a lower exponent."""
        return self.terms[0][0] if self.terms else self.order

    @property
    def is_zero(self) -> bool:
        return self.valuation is sp.oo

    @property
    def tail(self) -> "Series":
        return replace(self, terms=self.terms[1:])

    def map(self, linear: Callable[[sp.Basic], sp.Basic]) -> "Series":
        return collect(((k, linear(value)) for k, value in self.terms), self.order, self.shift)

    def truncated(self, order: sp.Expr) -> "Series":
        return collect(self.terms, min(order, self.order), self.shift)

    def times_power(self, exponent: sp.Expr) -> "Series":
        """The product with t**exponent."""
        step, shift = sp.expand(self.shift + exponent).as_coeff_Add()
        return Series(tuple((k + step, value) for k, value in self.terms), self.order + step, shift)


def constant(value: sp.Basic) -> Series:
    return collect([(sp.S.Zero, value)], sp.oo)


def collect(
    terms: Iterable[tuple[sp.Rational, sp.Basic]], order: sp.Expr, shift: sp.Expr = sp.S.Zero
) -> Series:
    """Add the terms with equal exponents, and drop those that the order makes meaningless."""
    groups = defaultdict(list)
    for exponent, value in terms:
        if exponent < order and not _is_plain_zero(value):
            groups[exponent].append(value)
    sums = ((exponent, build.add(*groups[exponent])) for exponent in sorted(groups))
    return Series(tuple(term for term in sums if not _is_plain_zero(term[1])), order, shift)


def total(parts: list[Series]) -> Series:
    """The sum of series that have one shift."""
    parts = [part for part in parts if not part.is_zero]
    if not parts:
        return Series(())
    (shift,) = {part.shift for part in parts}
    terms = [term for part in parts for term in part.terms]
    return collect(terms, min(part.order for part in parts), shift)


def times(
    first: Series, second: Series, bilinear: Callable[[sp.Basic, sp.Basic], sp.Basic] = product
) -> Series:
    order = min(first.order + second.valuation, second.order + first.valuation)
    terms = [
        (j + k, bilinear(left, right))
        for j, left in first.terms
        for k, right in second.terms
        if j + k < order
    ]
    return collect(terms, order, first.shift).times_power(second.shift)


def power_series(
    coefficient: Callable[[int], sp.Basic], small: Series, one: sp.Basic, depth: int
) -> Series:
    """The sum of coefficient(k) * small**k over k >= 0, for a series that tends to zero."""
    assert small.valuation > 0
    parts = [constant(product(coefficient(0), one))]
    power = small = small if small.is_zero else small.truncated(sp.Integer(depth))
    while power.valuation < depth:
        parts.append(times(constant(coefficient(len(parts))), power))
        power = times(power, small).truncated(sp.Integer(depth))
    return total([*parts, Series((), power.valuation)])


def _is_plain_zero(value: sp.Basic) -> bool:
    scale = value.args[0] if isinstance(value, sp.MatMul) else value
    return scale is sp.S.Zero or isinstance(value, sp.ZeroMatrix)
