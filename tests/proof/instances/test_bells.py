"""Improper integrals at an instance, and the counterexamples that rest on them."""

import mpmath
import pytest
import sympy as sp
from sympy import Abs, Derivative, Eq, I, Integral, Rational, Sum, cos, exp, log, oo, sin, sqrt

import eefsym as ee
from eefsym import terms as t
from eefsym.algebra.claim import make_claim
from eefsym.errors import InputError
from eefsym.proof.instances import evaluate
from eefsym.proof.instances.evaluation.examiner import fails_at

u, v, a = sp.symbols("u v a", real=True)
s = sp.Symbol("s", positive=True)
j, k = sp.symbols("j k", integer=True, nonnegative=True)
f, g = sp.Function("f", real=True), sp.Function("g", real=True)
p = sp.Function("p", positive=True)
line = (u, -oo, oo)


def value_of(expr):
    return complex(evaluate(make_claim(expr, 0).goal.statement.args[0], {}))


@pytest.mark.parametrize(
    ("body", "low", "high"),
    [
        ((u**3 + 2) * exp(-3 * u**2 + u), -oo, oo),
        (u * sin(2 * u) * exp(-(u**2)), -oo, oo),
        (exp(-(u**2)) * log(3 * exp(u**2 - u)), -oo, oo),
        (u**2 * exp(-Abs(u) + u / 2), -oo, oo),
        ((u**3 - u) * exp(-(u**2) / 2 + u), -1, oo),
        (u**2 * cos(u) * exp(-(u**2)), -oo, 1),
        (u**2 * exp((I - 2) * u), 1, oo),
        ((1 + u) * u ** Rational(3, 4) * exp(-2 * u), 0, oo),
        (sqrt(2 * u) ** 3 * exp(-3 * u**2), 0, oo),
        ((u**2 + sp.cosh(u)) * exp(-2 * u), 2, -1),
    ],
)
def test_an_integral_agrees_with_quadrature(body, low, high):
    ends = [float(low), *[0] * bool(low < 0 < high), float(high)]
    expected = complex(mpmath.quad(sp.lambdify(u, body, "mpmath"), ends))
    assert value_of(Integral(body, (u, low, high))) == pytest.approx(expected, rel=1e-9)


def test_nested_integrals_and_a_gaussian_mean():
    nested = Integral(u * v * exp(-(u**2) + u * v - v**2), (v, -oo, oo), line)
    assert value_of(nested) == pytest.approx(2 * mpmath.pi / 3**1.5)
    x = t.symbol("x", 1, 1, "real")
    mean = t.total(x * t.EXP(x), x, t.GAUSSIAN(1, 4, data=False))
    assert complex(evaluate(mean, {})) == pytest.approx(5 * mpmath.exp(3))


@pytest.mark.parametrize(
    "integral",
    [
        Integral(exp(I * u**2), line),
        Integral(exp(-u), line),
        Integral(cos(u), (u, 0, oo)),
        Integral(exp(-u) * u ** Rational(-3, 2), (u, 0, oo)),
        Integral(exp(-u) * sqrt(u), (u, -1, oo)),
        Integral(exp(-(u**2) + 3 * u * v - v**2), (v, -oo, oo), line),
    ],
)
def test_an_integral_that_does_not_converge_has_no_value(integral):
    with pytest.raises(InputError):
        value_of(integral)


@pytest.mark.parametrize(
    ("left", "right", "given"),
    [
        (Integral(exp(-((u - a) ** 2)), line), Integral(exp(a * u - u**2 - a**2), line), []),
        (Integral(u ** (s + 1) * exp(-u), (u, 0, oo)), sp.gamma(s + 1), []),
        (Integral(f(s * u), line), s * Integral(f(u), line), []),
        (Integral(p(u) / g(u), (u, 0, oo)), Integral(p(u) / (2 * g(u)), (u, 0, oo)), []),
        (Integral(Derivative(p(u, a), a), line), 1, [Eq(Integral(p(u, a), line), 1)]),
        (
            Sum(f(k), (k, 0, oo)) * Sum(g(k), (k, 0, oo)),
            Sum(Sum(f(j) * g(k + j), (j, 0, k)), (k, 0, oo)),
            [],
        ),
        (Sum(f(1, k), (k, 0, oo)), Sum(f(1, k + 1), (k, 0, oo)), []),
    ],
)
def test_a_slip_in_an_improper_total_is_refuted(left, right, given):
    verdict = ee.check(left, right, given, timeout=None)
    assert verdict.status == "refuted", verdict.detail
    assert fails_at(verdict.claim.goal, verdict.instance)


def test_a_density_is_the_witness_of_a_given_integral():
    assert ee.check(Integral(a * p(u), line), a, [Eq(Integral(p(u), line), 1)], timeout=None)


def test_a_given_that_lists_symbols_defines_them():
    listed = Eq(sp.ImmutableMatrix([[u, v]]), sp.ImmutableMatrix([[a**3, a * s]]), evaluate=False)
    verdict = ee.check(u * s, v * a, [listed], timeout=None)
    assert verdict.counterexample[u] == verdict.counterexample[a] ** 3
