"""Rational functions of numbered variables: the coefficients of every polynomial.

A constant is a FLINT rational, which is several times faster than a constant `Ratio` would be.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpz

from eefsym.budget import charge

MAX_TERMS = 4000
MAX_POWER = 2000
MAX_BITS = 200_000

_VARIABLE = re.compile(r"x(\d+)")

ZERO, ONE = fmpq(0), fmpq(1)
Monomial = tuple[tuple[int, int], ...]  # (variable, exponent) pairs


class TooLarge(Exception):
    """An expansion passed the bound that keeps memory, and each single operation, small."""


class Ratio:
    """A non-constant quotient of coprime polynomials, the denominator monic."""

    __slots__ = ("_text", "_variables", "den", "num")

    def __init__(self, num: fmpq_mpoly, den: fmpq_mpoly) -> None:
        if len(num) + len(den) > MAX_TERMS:
            raise TooLarge
        self.num, self.den = num, den
        self._text = ""
        self._variables: frozenset[int] | None = None

    def __add__(self, other: Scalar | int) -> Scalar:
        if not isinstance(other, Ratio):
            return Ratio(self.num + self.den * other, self.den) if other else self
        charge(_effort(self, other))
        if self.den == other.den:
            return quotient(self.num + other.num, self.den)
        common = self.den.gcd(other.den)
        mine, theirs = other.den / common, self.den / common
        num, den = self.num * mine + other.num * theirs, self.den * mine
        return _coprime(num, den) if common.is_one() else quotient(num, den)

    def __mul__(self, other: Scalar | int) -> Scalar:
        if not isinstance(other, Ratio):
            return Ratio(self.num * other, self.den) if other else ZERO
        if len(self.num) * len(other.num) > 250 * MAX_TERMS:
            raise TooLarge
        charge(_effort(self, other))
        a, d = _cancel(self.num, other.den)
        c, b = _cancel(other.num, self.den)
        return _coprime(a * c, b * d)

    def __neg__(self) -> Ratio:
        return Ratio(-self.num, self.den)

    def __sub__(self, other: Scalar | int) -> Scalar:
        return self + -other

    def __rsub__(self, other: Scalar | int) -> Scalar:
        return -self + other

    def __truediv__(self, other: Scalar | int) -> Scalar:
        return self * (ONE / other)

    def __rtruediv__(self, other: Scalar | int) -> Scalar:
        return _coprime(self.den, self.num) * other

    __radd__, __rmul__ = __add__, __mul__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ratio) and self.num == other.num and self.den == other.den

    def __hash__(self) -> int:
        return hash(self.text)

    def __repr__(self) -> str:
        return self.text

    @property
    def text(self) -> str:
        if not self._text:
            self._text = str(self.num) if self.den.is_one() else f"({self.num})/({self.den})"
        return self._text

    @property
    def variables(self) -> frozenset[int]:
        # FLINT's own `degrees` builds an object for every variable of the field, used or not.
        if self._variables is None:
            self._variables = frozenset(map(int, _VARIABLE.findall(self.text)))
        return self._variables


Scalar = Any  # a Ratio or an fmpq


def generators(count: int) -> list[Ratio]:
    """The variables of a field. FLINT fixes their number in advance."""
    context = fmpq_mpoly_ctx.get(("x", count), "degrevlex")
    one = context.constant(1)
    return [Ratio(generator, one) for generator in context.gens()]


def quotient(num: fmpq_mpoly, den: fmpq_mpoly) -> Scalar:
    return _coprime(*_cancel(num, den))


def whole(polynomial: fmpq_mpoly) -> Scalar:
    return _coprime(polynomial, polynomial.context().constant(1))


def numerator(value: Scalar) -> Scalar:
    return whole(value.num) if isinstance(value, Ratio) else value


def denominator(value: Scalar) -> Scalar:
    return whole(value.den) if isinstance(value, Ratio) else ONE


def variables(value: Scalar) -> frozenset[int]:
    return value.variables if isinstance(value, Ratio) else frozenset()


def power(value: Scalar, exponent: int) -> Scalar:
    """An integer power, by squaring so that `TooLarge` is raised before memory is spent."""
    if exponent < 0:
        return power(ONE / value, -exponent)
    if isinstance(value, Ratio):
        if exponent * max(value.num.total_degree(), value.den.total_degree()) > MAX_POWER:
            raise TooLarge
        if exponent < 2:
            return value if exponent else ONE
        half = power(value, exponent // 2)
        return half * half * value if exponent % 2 else half * half
    if exponent * (value.height_bits() - 1) > MAX_BITS:
        raise TooLarge
    return value**exponent


def factors(value: Scalar) -> tuple[fmpq, list[tuple[Ratio, int]]]:
    """A constant and irreducible polynomials, with exponents, whose product is `value`."""
    if not isinstance(value, Ratio):
        return value, []
    constant, found = _factored(value.num.context().nvars(), value)
    return constant, list(found)


@lru_cache(maxsize=4096)
def _factored(width: int, value: Ratio) -> tuple[fmpq, list[tuple[Ratio, int]]]:
    """`width` keeps apart values of different fields, which cannot be compared."""
    constant, found = ONE, []
    for polynomial, sign in ((value.num, 1), (value.den, -1)):
        if not polynomial.is_one():
            unit, parts = polynomial.factor()
            constant *= unit**sign
            found += [(whole(part), sign * int(count)) for part, count in parts]
    return constant, sorted(found, key=lambda pair: pair[0].text)


def prime_factors(value: fmpq) -> list[tuple[fmpq, int]]:
    """Factors of the magnitude of a nonzero rational; a large cofactor is left whole."""
    return [
        (fmpq(prime), sign * int(count))
        for part, sign in ((abs(value.p), 1), (value.q, -1))
        for prime, count in (
            fmpz(part).factor_smooth(16) if part.bit_length() < 512 else [(part, 1)]
        )
        if prime != 1
    ]


def terms(polynomial: Scalar) -> Iterator[tuple[Monomial, fmpq]]:
    """The terms of the numerator."""
    if isinstance(polynomial, Ratio):
        used = sorted(polynomial.variables)
        for exponents, coefficient in polynomial.num.terms():
            yield tuple((i, int(exponents[i])) for i in used if exponents[i]), coefficient
    elif polynomial:
        yield (), polynomial


def coefficients(value: Scalar, variable: Ratio) -> list[Scalar]:
    """The numerator's coefficients by rising power of `variable`."""
    if not isinstance(value, Ratio):
        return [value]
    found, rest = [], value.num
    while not rest.is_zero():
        rest, coefficient = divmod(rest, variable.num)
        found.append(whole(coefficient))
    return found


def content(values: Iterable[Scalar]) -> Scalar:
    """The factor that leaves coprime polynomials when taken out; the first one is then monic."""
    first, *rest = values
    common = first
    for value in rest:
        ratio = value / common
        if isinstance(ratio, Ratio):
            common /= denominator(ratio)
    return common


def divides(factor: Ratio, value: Scalar) -> bool:
    """Whether the numerator of `factor` divides that of `value`."""
    return (
        isinstance(value, Ratio)
        and factor.variables <= value.variables
        and (value.num % factor.num).is_zero()
    )


def _effort(first: Ratio, second: Ratio) -> float:
    """The steps that a sum or a product takes. Denominators bring greatest common divisors."""
    mine, theirs = len(first.num) + len(first.den), len(second.num) + len(second.den)
    is_whole = first.den.is_one() and second.den.is_one()
    return 2 + (mine + theirs) / (100 if is_whole else 3) + mine * theirs / 500


def _cancel(num: fmpq_mpoly, den: fmpq_mpoly) -> tuple[fmpq_mpoly, fmpq_mpoly]:
    if den.is_constant() or (num.is_constant() and not num.is_zero()):
        return num, den
    common = num.gcd(den)
    return (num, den) if common.is_one() else (num / common, den / common)


def _coprime(num: fmpq_mpoly, den: fmpq_mpoly) -> Scalar:
    if num.is_zero():
        return ZERO
    if not den.is_one():
        leading = den.leading_coefficient()
        if leading != 1:
            num, den = num / leading, den / leading
    if den.is_one() and num.is_constant():
        return num.leading_coefficient()
    return Ratio(num, den)
