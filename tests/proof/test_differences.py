"""Long equations whose sides differ in one place, and methods that came with them."""

import pytest
import sympy as sp
from sympy import Abs, Derivative, I, Integral, KroneckerDelta, Sum, exp, factorial, gamma, oo

import eefsym as ee
from eefsym import terms as t
from eefsym.proof import decide
from tests.proof.tables import not_proving, proving

n, m = sp.symbols("n m", integer=True, positive=True)
j, k = sp.symbols("j k", integer=True, nonnegative=True)
u, a, b = sp.symbols("u a b", real=True)
z, w, y = sp.symbols("z w y")
f, g = sp.Function("f", real=True), sp.Function("g")


def in_a_tail(body):
    return exp(-(a**2)) * Integral(exp(-(u**2) / 2) * body, (u, -a, oo)) / (1 + b**2)


def binomial_sum(last):
    weight = factorial(n) / (factorial(k) * factorial(n - k))
    return Sum(weight * u**k * a ** (last - k), (k, 0, n))


def ratio(count):
    return Sum(f(k) * a**k / count, (k, 0, n)) / Sum(f(k) * b**k / count, (k, 0, n))


def waves(*rates):
    inner = Integral(Sum(f(j * n + k, u) * exp(I * u * (j * n + k)), (j, 0, oo)), (u, 0, b))
    return sp.Mul(*(exp(I * k * rate / n) for rate in rates), inner, evaluate=False)


speed = Derivative(f(u), u)
slope = Integral(Derivative(f(a + u * (b - a)), u), (u, 0, 1))

TRUE = {
    "a sum inside an integral": (in_a_tail((u + a) ** n), in_a_tail(binomial_sum(n))),
    "two sums of a quotient": (ratio(factorial(k)), ratio(gamma(k + 1))),
    "a factor enters a sum": (a * Sum(waves(m), (k, 0, n)), Sum(a * waves(m - 1, 1), (k, 0, n))),
    "the integral of a slope": (Abs(f(b) - f(a)), Abs(slope)),
    "a slope in a divisor": (Derivative(1 / speed, u), -Derivative(speed, u) / speed**2),
    "a geometric series from 1": (Sum(exp(-a * b * k), (k, 1, oo)), 1 / (exp(a * b) - 1)),
    "a series of one term": (a * Sum(f(k) * KroneckerDelta(k, 1) / a, (k, 0, oo)), f(1)),
}
FALSE = {
    "another power": (in_a_tail((u + a) ** n), in_a_tail(binomial_sum(n + 1))),
    "another factorial": (ratio(factorial(k)), ratio(gamma(k + 2))),
    "another factor": (a * Sum(waves(m), (k, 0, n)), Sum(b * waves(m - 1, 1), (k, 0, n))),
    "another end": (Abs(f(b) + f(a)), Abs(slope)),
    "another divisor": (Derivative(1 / speed, u), -Derivative(speed, u) / speed),
    "a geometric series from 0": (Sum(exp(-a * b * k), (k, 0, oo)), 1 / (exp(a * b) - 1)),
}

test_a_true_claim_is_proved = proving(TRUE)
test_a_false_claim_is_not_proved = not_proving(FALSE)


@pytest.mark.parametrize(
    ("smaller", "larger"),
    [
        (Abs(z + w + y), Abs(z) + Abs(w) + Abs(y)),
        (Abs(z - y), Abs(z - w) + Abs(w - y)),
        (Abs(Abs(z) - Abs(w)), Abs(z - w)),
        (Abs(a * z + b * w), Abs(a) * Abs(z) + Abs(b) * Abs(w)),
        (Abs(Sum(g(k), (k, 0, n))), Sum(Abs(g(k)), (k, 0, n))),
        (Abs(Integral(f(u), (u, 0, 1))), Integral(Abs(f(u)), (u, 0, 1))),
    ],
)
def test_the_triangle_inequality_holds_one_way(smaller, larger):
    assert ee.prove(smaller <= larger, timeout=None)
    assert not ee.prove(smaller >= larger, timeout=None, steps=20_000)


def test_jensens_inequality_needs_only_the_means_of_the_claim_to_converge():
    x = t.symbol("x", 1, 1, "real")
    value, law = t.APPLY(t.function("f", 1, 1, "real"), x), t.GAUSSIAN(0, 1, data=False)
    sides = t.total(t.EXP(value), x, law), t.EXP(t.total(value, x, law))
    assert decide(t.Goal(t.GE(*sides)), None)
    assert not decide(t.Goal(t.le(*sides)), None, steps=10_000)


def test_a_formal_proof_is_not_called_a_rejected_one():
    wave = f(u) * exp(I * u * a)
    left, right = Derivative(Integral(wave, (u, -oo, oo)), a), Integral(I * u * wave, (u, -oo, oo))
    verdict = ee.check(left, right, timeout=None, steps=10_000)
    assert verdict.status == "undecided"
    assert "it needs differentiation under the integral sign" in verdict.detail
