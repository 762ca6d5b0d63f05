"""How scalar functions evaluate: the elementary ones exactly, the special ones through Arb."""

from collections.abc import Callable
from functools import reduce
from math import factorial
from typing import Any

import sympy as sp
from flint import acb, arb, fmpq
from sympy.functions.elementary.hyperbolic import HyperbolicFunction

from eefsym.proof.instances.exact import elementary, numbers
from eefsym.proof.instances.exact.evaluator import Evaluator, Rule
from eefsym.proof.instances.exact.numbers import (
    ONE,
    ZERO,
    Complex,
    Irrational,
    Scalar,
    Undefined,
    Unsettled,
)
from eefsym.proof.instances.exact.series import Series

_MAX_ARGUMENT = 1000

# Arb gives NaN outside the real domain of each.
_ON_BALLS: dict[type, Callable[..., Any]] = {
    **{
        getattr(sp, name): getattr(arb, name)
        for name in (
            *("sin", "cos", "tan", "cot", "sec", "csc", "asin", "acos", "atan"),
            *("sinh", "cosh", "tanh", "coth", "sech", "csch", "asinh", "acosh", "atanh"),
            *("erf", "erfc", "erfi", "erfinv", "erfcinv", "gamma", "sinc"),
        )
    },
    sp.loggamma: arb.lgamma,
    sp.Ei: arb.ei,
    sp.factorial: lambda x: (x + 1).gamma(),
    sp.binomial: lambda n, k: (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma(),
    sp.beta: lambda a, b: a.gamma() * b.gamma() * (a + b).rgamma(),
    sp.digamma: arb.digamma,
    sp.polygamma: lambda k, x: acb(x).polygamma(k).real if k.is_integer() and k >= 0 else arb.nan(),
    sp.uppergamma: lambda a, x: x.gamma_upper(a),
    sp.lowergamma: lambda a, x: x.gamma_lower(a),
    sp.expint: lambda a, x: x.expint(a),
    sp.besseli: lambda order, x: x.bessel_i(order),
    sp.besselj: lambda order, x: x.bessel_j(order),
    sp.besselk: lambda order, x: x.bessel_k(order),
    sp.bessely: lambda order, x: x.bessel_y(order),
    sp.zeta: lambda s, a=None: s.zeta(a),
    sp.LambertW: lambda x, branch=None: x.lambertw() if branch is None else arb.nan(),
}


def _special(at: Evaluator, node: sp.Function) -> Scalar:
    args = [at.scalar(arg) for arg in node.args]
    if any(type(arg) is Series for arg in args):
        return _taylor(at, node, args)
    if any(type(arg) not in (fmpq, Irrational) for arg in args):
        raise Unsettled
    if not all(abs(numbers.rough(arg)) < _MAX_ARGUMENT for arg in args):
        raise Unsettled
    if all(type(arg) is fmpq and arg.q <= 2 for arg in args):
        known = node.func(*map(numbers.to_sympy, args))
        if known.is_Rational:
            return at(known)
    value = Irrational(_ON_BALLS[node.func], node.func, *args)
    if not numbers.rough(value).is_finite():
        raise Unsettled
    return value


def _taylor(at: Evaluator, node: sp.Function, args: list[Scalar]) -> Scalar:
    """Expand in the innermost variable; SymPy gives the derivatives of the bare function."""
    moving = max(range(len(args)), key=lambda k: getattr(args[k], "rank", 0))
    names = [sp.Dummy(real=True) if type(x) is not fmpq else numbers.to_sympy(x) for x in args]
    if len(args) == 1 and (pole := args[0].pole()) is not None:
        return _at_infinity(at, node.func, args[0], numbers.sign(pole))
    centre, rest = args[moving].centred()
    if len(args) > 1 and numbers.is_zero(centre):
        raise Unsettled  # Bessel and incomplete gamma functions branch here
    if type(centre) is Series and centre.variable.from_above:
        centre.centred()  # raises if log t takes the argument to infinity
    inner = at
    for k, (name, arg) in enumerate(zip(names, args, strict=True)):
        if name.is_Dummy:
            inner = inner.binding(name, centre if k == moving else arg, False)
    if rest.variable.from_above and sum(type(arg) is Series for arg in args) > 1:
        raise Unsettled  # the other argument may tend to a singular point

    def coefficient(k: int) -> Scalar:
        derivative = node.func(*names).diff(names[moving], k)
        if derivative.has(sp.Derivative, sp.Subs):
            raise Unsettled
        return inner.scalar(derivative) * fmpq(1, factorial(k))

    return rest.substituted(coefficient)


def _at_infinity(at: Evaluator, function: Any, x: Series, direction: int) -> Scalar:
    name = sp.Dummy()
    if function in (sp.erf, sp.erfc):
        return at(function(direction * sp.oo)) + elementary.negligible(x.variable)
    if function is sp.atan:
        form = direction * sp.pi / 2 - sp.atan(1 / name, evaluate=False)
    elif issubclass(function, HyperbolicFunction):
        form = function(name).rewrite(sp.exp)
    else:
        raise Unsettled
    return at.binding(name, x, False).scalar(form)


def _log(at: Evaluator, node: sp.log) -> Scalar:
    value, *base = (elementary.log(at.scalar(arg)) for arg in node.args)
    return value * numbers.reciprocal(base[0]) if base else value


def _extreme(direction: int) -> Rule:
    def better(x: Scalar, y: Scalar) -> Scalar:
        if Complex in (type(x), type(y)):
            numbers.sign(x)  # raises unless it is real
        return y if direction * numbers.sign(numbers.difference(y, x)) > 0 else x

    return lambda at, node: reduce(better, map(at.scalar, node.args))


def _floor(x: Scalar) -> Scalar:
    if type(x) is fmpq:
        return fmpq(x.floor())
    whole = (
        x.ball(numbers.DEFAULT_PRECISION).floor().unique_fmpz() if type(x) is Irrational else None
    )
    if whole is None:
        raise Unsettled
    return fmpq(whole)


def _modulo(x: Scalar, modulus: Scalar) -> Scalar:
    return x - modulus * _floor(x * numbers.reciprocal(modulus))


def _sign(x: Scalar) -> Scalar:
    if type(x) is Complex and not numbers.is_zero(x):
        return x * numbers.reciprocal(elementary.modulus(x))
    return fmpq(numbers.sign(x))


def _step(at: Evaluator, node: sp.Heaviside) -> Scalar:
    side = numbers.sign(at.scalar(node.args[0]))
    if side == 0 and node.args[1] is sp.nan:
        raise Undefined
    return at.scalar(node.args[1]) if side == 0 else fmpq(int(side > 0))


def _of_scalars(function: Callable[..., Scalar], count: int = 1) -> Rule:
    return lambda at, node: function(*map(at.scalar, node.args[:count]))


RULES: dict[type, Rule] = {
    **dict.fromkeys(_ON_BALLS, _special),
    sp.log: _log,
    sp.exp: _of_scalars(elementary.exp),
    sp.Abs: _of_scalars(elementary.modulus),
    sp.Max: _extreme(1),
    sp.Min: _extreme(-1),
    sp.sign: _of_scalars(_sign),
    sp.Heaviside: _step,
    sp.floor: _of_scalars(_floor),
    sp.ceiling: _of_scalars(lambda x: -_floor(-x)),
    sp.Mod: _of_scalars(_modulo, 2),
    sp.KroneckerDelta: _of_scalars(lambda i, j: ONE if numbers.is_zero(i - j) else ZERO, 2),
}
