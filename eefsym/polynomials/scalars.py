"""Rational functions of numbered variables: the coefficients of every polynomial.

A constant is a FLINT rational, which is several times faster than a constant `Ratio` would be.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache, lru_cache
from threading import Lock
from typing import Any, TypeVar
from weakref import ref

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpz

from eefsym.meter import charge

MAX_TERMS = 4000  # of a numerator and its denominator together
MAX_POWER = 2000  # the degree that a power may reach
MAX_BITS = 200_000  # in a power of a constant
MAX_CHARACTERS = 300_000  # of one quotient: repeated squaring lengthens a few terms without end
# Results are forgotten past these bounds, which hold them to some tens of megabytes.
_KEPT_RESULTS, _KEPT_BYTES = 30_000, 60_000_000
_LONG, _WIDE = 40, 96  # terms and variables, past which a quotient is dear to print
_ENTRY = 500  # about the bytes of the objects around one quotient

_VARIABLE = re.compile(r"x(\d+)")

ZERO, ONE = fmpq(0), fmpq(1)
Monomial = tuple[tuple[int, int], ...]  # (variable, exponent) pairs
Operation = TypeVar("Operation", bound=Callable[..., Any])


class TooLarge(Exception):
    """An expansion passed the bound that keeps memory, and each single operation, small."""


class Ratio:
    """A non-constant quotient of coprime polynomials, the denominator monic.

    Equal quotients are one object, so `is` compares them.
    """

    __slots__ = ("__weakref__", "den", "is_whole", "num", "size", "text", "variables")

    def __init__(self, num: fmpq_mpoly, den: fmpq_mpoly, text: str) -> None:
        self.num, self.den, self.text = num, den, text
        self.is_whole, self.size = den.is_one(), len(num) + len(den)
        # FLINT's own `degrees` builds an object for every variable of the field, used or not.
        self.variables = frozenset(map(int, _VARIABLE.findall(text)))

    def __add__(self, other: Scalar | int) -> Scalar:
        if not isinstance(other, Ratio):
            return _plus_constant(self, *_integers(other)) if other else self
        charge(_effort(self, other))
        return _sum(self, other)

    def __mul__(self, other: Scalar | int) -> Scalar:
        if not isinstance(other, Ratio):
            if other is ONE:
                return self
            top, bottom = _integers(other)
            return self if top == bottom else _scaled(self, top, bottom)
        if self.size * other.size > 250 * MAX_TERMS:
            raise TooLarge
        charge(_effort(self, other))
        return _product(self, other)

    def __neg__(self) -> Ratio:
        return _negative(self)

    def __sub__(self, other: Scalar | int) -> Scalar:
        return self + -other

    def __rsub__(self, other: Scalar | int) -> Scalar:
        return -self + other

    def __truediv__(self, other: Scalar | int) -> Scalar:
        return self * (_reciprocal(other) if isinstance(other, Ratio) else ONE / other)

    def __rtruediv__(self, other: Scalar | int) -> Scalar:
        return _reciprocal(self) * other

    __radd__, __rmul__ = __add__, __mul__

    def __repr__(self) -> str:
        return self.text


Scalar = Any  # a Ratio or an fmpq


class _Table:
    """The one object for each quotient, and what was computed from them.

    A search repeats nine operations in ten, and a lookup takes a tenth of the time.
    """

    def __init__(self) -> None:
        # An entry outlives its quotient until the results are next forgotten.
        self.ratios: dict[tuple[fmpq_mpoly_ctx, str], ref[Ratio]] = {}
        self.operations: list[Any] = []
        self.bytes, self.lock = 0, Lock()

    def kept(self, operation: Operation) -> Operation:
        self.operations.append(lru_cache(maxsize=_KEPT_RESULTS)(operation))
        return self.operations[-1]

    def ratio(self, num: fmpq_mpoly, den: fmpq_mpoly, text: str = "") -> Ratio:
        """`text` spares printing it, where that is known."""
        text = text or (num.str() if den.is_one() else f"({num.str()})/({den.str()})")
        if len(text) > MAX_CHARACTERS:
            raise TooLarge
        context = num.context()
        key = context, text
        with self.lock:
            # FLINT gives each term a byte for every variable of the field.
            self.bytes += _ENTRY + len(text) + (len(num) + len(den)) * context.nvars()
            if self.bytes > _KEPT_BYTES:
                self.bytes = 0
                for operation in self.operations:
                    operation.cache_clear()
                self.ratios = {key: entry for key, entry in self.ratios.items() if entry()}
            if (entry := self.ratios.get(key)) and (known := entry()):
                return known
            made = Ratio(num, den, text)
            self.ratios[key] = ref(made)
            return made


_TABLE = _Table()
kept = _TABLE.kept


def generators(count: int) -> list[Ratio]:
    """The variables of a field. FLINT fixes their number in advance."""
    context = fmpq_mpoly_ctx.get(("x", count), "degrevlex")
    return list(map(whole, context.gens()))


def quotient(num: fmpq_mpoly, den: fmpq_mpoly) -> Scalar:
    return _coprime(*_cancel(num, den))


def whole(polynomial: fmpq_mpoly) -> Scalar:
    return _coprime(polynomial, _one(polynomial.context()))


@cache
def _one(context: fmpq_mpoly_ctx) -> fmpq_mpoly:
    return context.constant(1)


def numerator(value: Scalar) -> Scalar:
    return _parts(value)[0] if isinstance(value, Ratio) else value


def denominator(value: Scalar) -> Scalar:
    return _parts(value)[1] if isinstance(value, Ratio) else ONE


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
    constant, found = _factored(value)
    return constant, list(found)


@kept
def _factored(value: Ratio) -> tuple[fmpq, list[tuple[Ratio, int]]]:
    if not value.is_whole:
        (top, above), (bottom, below) = map(factors, _parts(value))
        constant, found = top / bottom, above + [(part, -count) for part, count in below]
    elif (leading := value.num.leading_coefficient()) != ONE:
        constant, found = _factored(value / leading)
        constant *= leading
    elif value.num.total_degree() == 1 and _is_primitive(value):
        constant, found = ONE, [(value, 1)]
    else:
        used, narrow, _ = narrowed(value)
        constant, parts = narrow.factor()
        field = value.num.context()
        up: dict[Any, Any] = dict(enumerate(used))
        found = [(whole(part.project_to_context(field, up)), int(count)) for part, count in parts]
    return constant, sorted(found, key=lambda pair: pair[0].text)


@kept
def narrowed(value: Ratio) -> tuple[list[int], fmpq_mpoly, fmpq_mpoly]:
    """The variables of a quotient, and its two parts in a field that has only those.

    FLINT's time to factor or to evaluate a polynomial grows with the variables that it lacks too.
    """
    used = sorted(value.variables)
    field = fmpq_mpoly_ctx.get(("x", len(used)), "degrevlex")
    down: dict[Any, Any] = {index: k for k, index in enumerate(used)}
    den = _one(field) if value.is_whole else value.den.project_to_context(field, down)
    return used, value.num.project_to_context(field, down), den


def _is_primitive(monic: Ratio) -> bool:
    """FLINT's factors have integer coefficients, so only then is a line its own factor."""
    return "/" not in monic.text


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


def terms(polynomial: Scalar) -> tuple[tuple[Monomial, fmpq], ...]:
    """The terms of the numerator."""
    if isinstance(polynomial, Ratio):
        return _terms(polynomial)
    return (((), polynomial),) if polynomial else ()


def divides(factor: Ratio, value: Scalar) -> bool:
    """Whether the numerator of `factor` divides that of `value`."""
    is_possible = isinstance(value, Ratio) and factor.variables <= value.variables
    return is_possible and _divides(factor, value)


@kept
def _divides(factor: Ratio, value: Ratio) -> bool:
    return (value.num % factor.num).is_zero()


def _integers(constant: fmpq | int) -> tuple[int, int]:
    """The numerator and the denominator. These key a cache, as FLINT's numbers are slow to hash."""
    if type(constant) is int:
        return constant, 1
    return (1, 1) if constant is ONE else (int(constant.numerator), int(constant.denominator))


def _effort(first: Ratio, second: Ratio) -> float:
    """The steps that a sum or a product takes. Denominators bring greatest common divisors."""
    mine, theirs = first.size, second.size
    is_whole = first.is_whole and second.is_whole
    steps = 2 + (mine + theirs) / (100 if is_whole else 3) + mine * theirs / 500
    return steps + printing_effort(first, mine + theirs) if mine + theirs > _LONG else steps


def printing_effort(like: Ratio, count: int) -> float:
    """The steps that it costs to make so many terms in the field of a quotient.

    To print them, python-flint takes 8 bytes for each term and variable of the field, and never
    frees them. This holds a claim to about 500 MB of addresses, most never used.
    """
    return count * max(0, like.num.context().nvars() - _WIDE) / 200


@kept
def _sum(first: Ratio, second: Ratio) -> Scalar:
    if first.is_whole and second.is_whole:
        return _coprime(first.num + second.num, first.den)
    if first.is_whole or second.is_whole:  # a + b/c is (ac + b)/c, in which nothing cancels
        whole, other = (first, second) if first.is_whole else (second, first)
        return _coprime(whole.num * other.den + other.num, other.den)
    if first.den == second.den:
        return quotient(first.num + second.num, first.den)
    common = first.den.gcd(second.den)
    mine, theirs = second.den / common, first.den / common
    num, den = first.num * mine + second.num * theirs, first.den * mine
    return _coprime(num, den) if common.is_one() else quotient(num, den)


@kept
def _product(first: Ratio, second: Ratio) -> Scalar:
    if first.is_whole and second.is_whole:
        return _coprime(first.num * second.num, first.den)
    if first.variables.isdisjoint(second.variables):
        return _coprime(first.num * second.num, first.den * second.den)
    a, d = _cancel(first.num, second.den)
    c, b = _cancel(second.num, first.den)
    return _coprime(a * c, b * d)


@kept
def _plus_constant(value: Ratio, top: int, bottom: int) -> Scalar:
    return _coprime(value.num + value.den * fmpq(top, bottom), value.den)


@kept
def _scaled(value: Ratio, top: int, bottom: int) -> Scalar:
    if top == -bottom:
        return _negative(value)
    return _coprime(value.num * fmpq(top, bottom), value.den)


@kept
def _negative(value: Ratio) -> Ratio:
    return _TABLE.ratio(-value.num, value.den)


@kept
def _reciprocal(value: Ratio) -> Scalar:
    return _coprime(value.den, value.num)


@kept
def _parts(value: Ratio) -> tuple[Scalar, Scalar]:
    if value.is_whole:
        return value, ONE
    (above, below), one = value.text[1:-1].split(")/("), _one(value.num.context())
    top = whole(value.num) if value.num.is_constant() else _TABLE.ratio(value.num, one, above)
    return top, _TABLE.ratio(value.den, one, below)


@kept
def _terms(value: Ratio) -> tuple[tuple[Monomial, fmpq], ...]:
    if len(value.variables) == len(value.num) == 1:  # FLINT would list every variable of the field
        monomial = (min(value.variables), int(value.num.total_degree()))
        return (((monomial,) if monomial[1] else (), value.num.leading_coefficient()),)
    used = sorted(value.variables)
    return tuple(
        (tuple((i, int(exponents[i])) for i in used if exponents[i]), coefficient)
        for exponents, coefficient in value.num.terms()
    )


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
        if leading != ONE:
            num, den = num / leading, den / leading
    if den.is_one() and num.is_constant():
        return num.leading_coefficient()
    if len(num) + len(den) > MAX_TERMS:
        raise TooLarge
    return _TABLE.ratio(num, den)
