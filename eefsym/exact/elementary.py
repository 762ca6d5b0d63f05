"""Powers, logarithms, exponentials and moduli of every kind of scalar, on their real domains."""

import operator
from fractions import Fraction
from functools import reduce
from math import factorial, prod
from typing import Any

import sympy as sp
from flint import arb, ctx, fmpq, fmpq_poly

from eefsym.budget import charge
from eefsym.exact import bells
from eefsym.exact.bells import Bells
from eefsym.exact.numbers import (
    HALF,
    MAX_BITS,
    ONE,
    PRECISION_LOCK,
    ZERO,
    Complex,
    Infinite,
    Irrational,
    Scalar,
    Undefined,
    Unsettled,
    conjugate,
    difference,
    height,
    is_real,
    is_zero,
    parts,
    reciprocal,
    rough,
    sign,
    to_integer,
    to_sympy,
)
from eefsym.exact.polynomials import Polynomial
from eefsym.exact.series import Series, Variable

# The exponential of anything larger is left unsettled, since it has too many digits to bound.
_MAX_EXPONENT = 1 << 64


def constant(name: str) -> Scalar:
    if name in ("i", "infinity"):
        return Complex(ZERO, ONE) if name == "i" else Infinite(1)
    ball, spelling = {
        "pi": (arb.pi, sp.pi),
        "e": (arb.const_e, sp.E),
        "euler_gamma": (arb.const_euler, sp.EulerGamma),
    }[name]
    return Irrational(ball, lambda: spelling)


def integer_power(base: Scalar, exponent: int) -> Scalar:
    if exponent < 0:
        base, exponent = reciprocal(base), -exponent
    if (height(base) - (type(base) is fmpq)) * exponent > MAX_BITS:
        raise Unsettled
    if type(base) is fmpq:
        return base**exponent
    result = ONE
    for bit in f"{exponent:b}":
        result = result * result * base if bit == "1" else result * result
    return result


def real_power(base: Scalar, exponent: Scalar) -> Scalar:
    """A power whose exponent need not be an integer, so that its base must not be negative."""
    side = sign(base)
    if side < 0 or (side == 0 and sign(exponent) < 0):
        raise Undefined
    if side == 0:
        return ZERO if sign(exponent) else ONE
    if type(base) in (Polynomial, Bells) and type(exponent) is fmpq and exponent.q != 1:
        base = bells.as_a_power(base) if type(base) is Polynomial else base
        return base.raised(exponent, lambda amplitude: real_power(amplitude, exponent))
    if type(exponent) is not fmpq or height(exponent) > 12:
        return exp(exponent * log(base))
    if (whole := to_integer(exponent)) is not None:
        return integer_power(base, whole)
    if type(base) is Series:
        return _series_power(base, exponent)
    base = parts(base)[0]
    if type(base) is fmpq:
        degree = int(exponent.q)
        root = fmpq(base.p.root(degree), base.q.root(degree))
        if root**degree == base:
            return integer_power(root, int(exponent.p))
    return Irrational(operator.pow, sp.Pow, base, exponent)


def principal_power(base: Scalar, exponent: Scalar) -> Scalar:
    if (whole := to_integer(exponent)) is not None:
        return integer_power(base, whole)
    lead = base
    while type(lead) is Series:
        lead = lead.factored()[1]
    if is_real(lead) and sign(lead) >= 0:
        return real_power(base, exponent)
    if lead is not base:
        raise Unsettled
    return exp(exponent * Complex(log(modulus(base)), angle(*reversed(parts(base)))))


def angle(y: Scalar, x: Scalar) -> Scalar:
    """The angle of the point (x, y), above -pi and up to pi."""
    if sign(y):
        return Irrational(arb.atan2, sp.atan2, y, x)
    if not sign(x):
        raise Undefined
    return ZERO if sign(x) > 0 else constant("pi")


def log(x: Scalar) -> Scalar:
    if sign(x) <= 0:
        raise Undefined
    if type(x) is Bells and not (bell := x.only()).power:
        return log(bell.amplitude) + bell.exponent
    if type(x) is not Series:
        return ZERO if x == ONE else Irrational(arb.log, sp.log, parts(x)[0])
    exponent, scale, rest = x.factored()
    total = rest.substituted(lambda k: fmpq((-1) ** (k + 1), k) if k else log(scale))
    if not exponent:
        return total
    if x.variable.log is None:
        raise Unsettled
    return total + x.variable.log * fmpq(exponent.numerator, exponent.denominator)


def exp(x: Scalar) -> Scalar:
    if type(x) is Polynomial:
        constant_term, bell = bells.exponential(x)
        return bell * exp(constant_term)
    if type(x) is Complex:
        turn = Complex(Irrational(arb.cos, sp.cos, x.imag), Irrational(arb.sin, sp.sin, x.imag))
        return exp(x.real) * turn
    if type(x) is not Series:
        if not abs(rough(x)) < _MAX_EXPONENT:
            raise Unsettled
        return ONE if type(x) is fmpq and not x else Irrational(arb.exp, sp.exp, x)
    if (pole := x.pole()) is not None:
        return _exp_at_pole(x, pole)
    centre, rest = x.centred()
    return rest.substituted(lambda k: fmpq(1, factorial(k))) * exp(centre)


def _exp_at_pole(x: Series, pole: Scalar) -> Scalar:
    """A power of the limit's exponential variable, if the pole is a multiple of its logarithm."""
    small, side = x.variable, sign(pole)
    first, *others = (e for e, c in x.coefficients.items() if e < 0 and not is_zero(c))
    if small.exponential is not None and not others and type(pole) in (fmpq, Irrational):
        if not small.exponential:
            own_log = Series(small, {first: pole * -side})
            small.exponential.append(Variable(small.rank + 1, small.terms, True, log=own_log))
        [tiny] = small.exponential
        unit = tiny.log.coefficients.get(first) if tiny.log else None
        if unit is not None and (ratio := to_sympy(pole) / to_sympy(unit)).is_Rational:
            rest = Series(small, {e: c for e, c in x.coefficients.items() if e >= 0}, x.order)
            return Series(tiny, {Fraction(ratio.p, ratio.q): exp(rest)})
    if side > 0:
        raise Unsettled
    return negligible(small)


def negligible(variable: Variable) -> Series:
    """Something smaller than every power of a variable."""
    return Series(variable, {}, variable.terms)


def modulus(x: Scalar) -> Scalar:
    if type(x) is Irrational:
        return Irrational(abs, sp.Abs, x)
    if _looks_real(x):
        return x * sign(x)
    return ZERO if is_zero(x) else real_power(parts(x * conjugate(x))[0], HALF)


def direction(x: Scalar) -> Scalar:
    """The sign of a real number, and x / |x| for any other."""
    return fmpq(sign(x)) if _looks_real(x) or is_zero(x) else x * reciprocal(modulus(x))


def extreme(side: int, *values: Scalar) -> Scalar:
    """The greatest of some real numbers if `side` is 1, and the least if it is -1."""
    if not all(map(is_real, values)):
        raise Undefined
    return reduce(lambda x, y: y if side * sign(difference(y, x)) > 0 else x, values)


def real_roots(polynomial: fmpq_poly) -> list[Scalar]:
    """The distinct real roots."""
    roots: list[Scalar] = []
    for factor, _ in polynomial.factor()[1]:
        if factor.degree() == 1:
            roots.append(-factor[0] / factor[1])
        else:
            count = sum(ball.imag.is_zero() for ball in _balls(factor))
            roots += [_root(factor, k) for k in range(count)]
    return roots


def _root(irreducible: fmpq_poly, k: int) -> Scalar:
    """flint lists the real roots first and in ascending order, as SymPy numbers them."""

    def term() -> sp.Expr:
        coefficients = [to_sympy(c) for c in reversed(irreducible.coeffs())]
        return sp.rootof(sp.Poly(coefficients, sp.Symbol("x")), k)

    return Irrational(lambda: _balls(irreducible)[k].real, term)


def _balls(irreducible: Any) -> list[Any]:
    with PRECISION_LOCK:
        charge(irreducible.degree() ** 2 * ctx.prec / 200)
        return [root for root, _ in irreducible.complex_roots()]


def _looks_real(x: Scalar) -> bool:
    if type(x) is Series:
        return x.variable.is_real and all(map(_looks_real, x.coefficients.values()))
    return type(x) is not Complex and is_real(x)


def _series_power(base: Series, exponent: fmpq) -> Scalar:
    def binomial(k: int) -> Scalar:
        return prod((exponent - j for j in range(k)), start=ONE) / factorial(k)

    valuation, scale, rest = base.factored()
    shift = valuation * Fraction(int(exponent.p), int(exponent.q))
    return rest.substituted(binomial) * Series(base.variable, {shift: real_power(scale, exponent)})
