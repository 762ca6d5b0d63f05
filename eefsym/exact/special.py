"""Special functions by their SymPy names: step functions exactly, and the others through Arb."""

from collections.abc import Callable
from math import factorial, prod
from typing import Any

import sympy as sp
from flint import acb, arb, fmpq
from sympy.functions.elementary.hyperbolic import HyperbolicFunction

from eefsym.exact import elementary, numbers
from eefsym.exact.numbers import HALF, ONE, ZERO, Complex, Irrational, Scalar, Unsettled
from eefsym.exact.polynomials import Polynomial
from eefsym.exact.series import Series

_MAX_ARGUMENT = 1000  # at which an exact value is looked for
_MAX_ANGLE = 2**80  # a wave costs no more far out, while the first precision resolves a turn

# These have no branch cut, so Arb and SymPy agree on them at complex arguments.
MEROMORPHIC = "sin cos tan cot sec csc sinh cosh tanh coth sech csch erf erfc erfi gamma".split()
_REAL_ONLY = "asin acos atan asinh acosh atanh erfinv erfcinv sinc".split()
# The r, a and b with which each is a exp(r x) + b exp(-r x).
_WAVES: dict[str, tuple[Scalar, Scalar, Scalar]] = {
    "cos": (Complex(ZERO, ONE), HALF, HALF),
    "sin": (Complex(ZERO, ONE), Complex(ZERO, -HALF), Complex(ZERO, HALF)),
    "cosh": (ONE, HALF, HALF),
    "sinh": (ONE, HALF, -HALF),
}
# Arb gives NaN outside the real domain of each.
_ON_BALLS: dict[str, Callable[..., Any]] = {
    **{name: getattr(arb, name) for name in MEROMORPHIC + _REAL_ONLY},
    "loggamma": arb.lgamma,
    "Ei": arb.ei,
    "factorial": lambda x: (x + 1).gamma(),
    "binomial": lambda n, k: (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma(),
    "beta": lambda a, b: a.gamma() * b.gamma() * (a + b).rgamma(),
    "polygamma": lambda k, x: acb(x).polygamma(k).real if k.is_integer() and k >= 0 else arb.nan(),
    "uppergamma": lambda a, x: x.gamma_upper(a),
    "lowergamma": lambda a, x: x.gamma_lower(a),
    "expint": lambda a, x: x.expint(a),
    "besseli": lambda order, x: x.bessel_i(order),
    "besselj": lambda order, x: x.bessel_j(order),
    "besselk": lambda order, x: x.bessel_k(order),
    "bessely": lambda order, x: x.bessel_y(order),
    "zeta": lambda s, a=None: s.zeta(a),
    "LambertW": lambda x, branch=None: x.lambertw() if branch is None else arb.nan(),
}


def value(name: str, *args: Scalar) -> Scalar:
    if name in _EXACT:
        return _EXACT[name](*args)
    if name not in _ON_BALLS:
        raise Unsettled
    function = getattr(sp, name)
    if any(type(arg) is Series for arg in args):
        return _taylor(function, args)
    if name in _WAVES and type(args[0]) is Polynomial:
        rate, rising, falling = _WAVES[name]
        return rising * elementary.exp(rate * args[0]) + falling * elementary.exp(-rate * args[0])
    if name in MEROMORPHIC and type(args[0]) is Complex:
        return Complex(*(_complex_part(name, part, args[0]) for part in ("real", "imag")))
    if all(type(arg) is fmpq and arg.q <= 2 and abs(arg) < _MAX_ARGUMENT for arg in args):
        known = function(*map(numbers.to_sympy, args))
        if known.is_Rational:
            return fmpq(known.p, known.q)
    if name in ("sin", "cos") and abs(numbers.rough(args[0])) < _MAX_ANGLE:
        return Irrational(_ON_BALLS[name], function, *args)
    return _enclosed(_ON_BALLS[name], function, *args)


def _enclosed(on_balls: Callable[..., Any], on_terms: Any, *args: Scalar) -> Scalar:
    result = Irrational(on_balls, on_terms, *args)
    if (
        all(abs(numbers.rough(x)) < _MAX_ARGUMENT for x in args)
        and numbers.rough(result).is_finite()
    ):
        return result
    raise Unsettled


def _complex_part(name: str, part: str, z: Complex) -> Scalar:
    return _enclosed(
        lambda x, y: getattr(getattr(acb(x, y), name)(), part),
        lambda x, y: getattr(sp, part[:2])(getattr(sp, name)(x + sp.I * y)),
        z.real,
        z.imag,
    )


def _taylor(function: Any, args: tuple[Scalar, ...]) -> Scalar:
    """Expand in the innermost variable; SymPy gives the derivatives of the bare function."""
    moving = max(range(len(args)), key=lambda k: getattr(args[k], "rank", 0))
    names = [sp.Dummy(real=True) if type(x) is not fmpq else numbers.to_sympy(x) for x in args]
    if type(args[moving]) is not Series:
        raise Unsettled
    if len(args) == 1 and (pole := args[0].pole()) is not None:
        return _at_infinity(function, args[0], numbers.sign(pole))
    centre, rest = args[moving].centred()
    if len(args) > 1 and numbers.is_zero(centre):
        raise Unsettled  # Bessel and incomplete gamma functions branch here
    if type(centre) is Series and centre.variable.from_above:
        centre.centred()  # raises if log t takes the argument to infinity
    if rest.variable.from_above and sum(type(arg) is Series for arg in args) > 1:
        raise Unsettled  # the other argument may tend to a singular point
    values = dict(zip(names, args, strict=True)) | {names[moving]: centre}

    def coefficient(k: int) -> Scalar:
        derivative = function(*names).diff(names[moving], k)
        return _formula(derivative, values) * fmpq(1, factorial(k))

    return rest.substituted(coefficient)


def _at_infinity(function: Any, x: Series, side: int) -> Scalar:
    name = sp.Dummy()
    if function in (sp.erf, sp.erfc):
        return _formula(function(side * sp.oo), {}) + elementary.negligible(x.variable)
    if function is sp.atan:
        return _formula(side * sp.pi / 2 - sp.atan(1 / name, evaluate=False), {name: x})
    if issubclass(function, HyperbolicFunction):
        return _formula(function(name).rewrite(sp.exp), {name: x})
    raise Unsettled


def _formula(expr: Any, values: dict[sp.Basic, Scalar]) -> Scalar:
    """The value of one of SymPy's formulas for a derivative."""
    if expr.is_Rational:
        return fmpq(expr.p, expr.q)
    if expr in values or expr is sp.pi:
        return values[expr] if expr in values else elementary.constant("pi")
    return value(type(expr).__name__, *(_formula(arg, values) for arg in expr.args))


def _floor(x: Scalar) -> Scalar:
    if type(x) is fmpq:
        return fmpq(x.floor())
    whole = (
        x.ball(numbers.DEFAULT_PRECISION).floor().unique_fmpz() if type(x) is Irrational else None
    )
    if whole is None:
        raise Unsettled
    return fmpq(whole)


def _step(x: Scalar, at_zero: Scalar = HALF) -> Scalar:
    side = numbers.sign(x)
    return fmpq(int(side > 0)) if side else at_zero


_EXACT: dict[str, Callable[..., Scalar]] = {
    "floor": _floor,
    "ceiling": lambda x: -_floor(-x),
    "Mod": lambda x, modulus: x - modulus * _floor(x * numbers.reciprocal(modulus)),
    "Heaviside": _step,
    "atan2": elementary.angle,
    "arg": lambda z: elementary.angle(*reversed(numbers.parts(z))),
    "Add": lambda *terms: sum(terms, ZERO),
    "Mul": lambda *factors: prod(factors, start=ONE),
    "Pow": elementary.principal_power,
    "exp": elementary.exp,
    "log": elementary.log,
}
