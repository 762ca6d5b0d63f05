from functools import partial

import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings, strategies as st
from sympy import Interval, Piecewise, exp, log, oo, sqrt

import eefsym as ee
from eefsym.algebra.build import inv
from tests.calculus.symbols import In, P, a, b, c, eta, g, k, l, logdet, n, p, s, tr, x

t = sp.Symbol("t", real=True)
UNIT, HALF_LINE, POSITIVE = Interval(0, 1), Interval(0, oo), Interval.open(0, oo)
SHRINK = k / (k + 1)

PROBLEMS = {
    "embedding": (t * l / 2 + p * log(1 - t) / 2, Interval.Ropen(0, 1)),
    "undefined end": (t * l / 2 + log(1 - t) / 2, UNIT),
    "prior scale": (t * l / (2 * (1 + t)) - p * log(1 + t) / 2, HALF_LINE),
    "finite k": (t * SHRINK * l / 2 + p * log(1 - t * SHRINK) / 2, UNIT),
    "variance": (-p * log(t) / 2 - l / (2 * t), POSITIVE),
    "variance with a floor": (-p * log(s + t) - l / (s + t), HALF_LINE),
    "deviation": (-p * log(t) - l / (2 * t**2), POSITIVE),
    "clipped quadratic": (a * t - c * t**2, Interval(-1, 2)),
    "symbolic end": (log(1 + l * t) - c * t, Interval(0, s)),
    "soft threshold": (-((t - a) ** 2) / 2 - c * sp.Abs(t), sp.S.Reals),
    "linear": (a * t, Interval(-1, 1)),
    "convex": ((t - a) ** 2, UNIT),
    "binomial": (l * log(t) + c * log(1 - t), Interval.open(0, 1)),
    "two channels": (log(1 + l * t) + log(1 + c * (1 - t)), UNIT),
    "unimodal": (t * exp(-c * t), HALF_LINE),
    "ratio": (t / (c + t**2), HALF_LINE),
    "poisson": (l * t - c * exp(t), sp.S.Reals),
    "bounded poisson": (l * t - c * exp(t), UNIT),
    "log and quadratic": (l * log(t) - t**2 / 2 + a * t, POSITIVE),
    "root": (l * sqrt(t) - t, HALF_LINE),
    "entropy": (-t * log(t) - (1 - t) * log(1 - t), Interval.open(0, 1)),
    "beta density": (t**l * (1 - t) ** c, UNIT),
    "cubic": (t**3 - 3 * t, Interval(-2, 3)),
    "hinge": (sp.Min(t, c) - t / 2, HALF_LINE),
    "huber": (
        a * t - Piecewise((t**2, abs(t) <= c), (2 * c * abs(t) - c**2, True)) - t**2,
        Interval(-oo, oo),
    ),
    "three slopes": (Piecewise((2 * t, t < 1), (t + 1, t < 2), (3, True)) - c * t, Interval(0, 5)),
    "a branch with a domain": (Piecewise((t - 1, t < 1), (log(t), True)) - c * t, Interval(0, 5)),
    "undefined at an open end": (t * log(c / t), POSITIVE),
    "constant": (c, Interval.open(0, 1)),
}


@pytest.mark.filterwarnings("ignore:divide by zero")  # NumPy evaluates every branch
@pytest.mark.parametrize("name", PROBLEMS)
def test_no_point_of_a_fine_grid_beats_the_maximum(name):
    function, interval = PROBLEMS[name]
    best = ee.maximize(function, t, interval)
    assert all(verdict.status == "proved" for verdict in best.verdicts)
    rng, reached = np.random.default_rng(0), set()
    parameters = c, k, l, s, a, p
    formula = sp.lambdify((*parameters, t), function)
    for _ in range(30):
        values = {symbol: sp.Float(np.exp(rng.normal())) for symbol in (c, k, l, s)}
        values |= {a: sp.Float(2 * rng.normal()), p: sp.Integer(rng.integers(1, 4))}
        argmax, value = (float(part.xreplace(values)) for part in (best.argmax, best.value))
        feasible = interval.xreplace(values)
        low, high = max(float(feasible.start), -60), min(float(feasible.end), 60)
        objective = partial(formula, *(float(values[symbol]) for symbol in parameters))
        assert feasible.contains(argmax)
        assert objective(argmax) == pytest.approx(value, abs=1e-9)
        assert np.max(objective(np.linspace(low, high, 4001)[1:-1])) <= value + 1e-9
        (branch,) = (i for i, part in enumerate(best.branches) if part.condition.xreplace(values))
        reached.add(branch)
    assert len(reached) == len(best.branches)


def test_the_embedding_parameter_has_two_branches():
    best = ee.maximize(eta * l / 2 + p * log(1 - eta) / 2, eta, Interval.Ropen(0, 1))
    assert best.argmax == Piecewise((0, l <= p), (1 - p / l, True))
    assert ee.check(best.value, Piecewise(((l - p) / 2 - p * log(l / p) / 2, l > p), (0, True)))
    assert "mean value theorem" in best.rules


def test_the_likelihood_in_the_variance_peaks_unless_the_data_vanish():
    energy = tr(x.T * x)
    best = ee.maximize(ee.Gaussian(0, s * In).logpdf(x), s, POSITIVE)
    assert (best.argmax, best.conditions) == (energy / n, (energy > 0,))


def test_a_conjugate_function_comes_with_its_domain():
    best = ee.maximize(a * t - exp(t), t)
    assert (best.argmax, best.conditions) == (log(a), (a > 0,))


def test_symbolic_ends_are_taken_to_be_in_order():
    best = ee.maximize(-((t - c) ** 2), t, Interval(a, b))
    assert best.conditions == (a < b,)
    assert [best.argmax.subs({a: 2, b: 4, c: at}) for at in (1, 3, 5)] == [2, 3, 4]
    with pytest.raises(ee.InputError, match="no inside"):
        ee.maximize(t, t, Interval(a, b), given=[a > b])


def test_comparisons_that_contradict_each_other_give_no_branch():
    best = ee.maximize((4 * c - l) * t, t, UNIT, given=[l >= c + s, 2 * l < 4 * c + s])
    assert (best.argmax, best.value) == (1, 4 * c - l)


def test_givens_remove_branches():
    best = ee.maximize(eta * l + log(1 - eta), eta, Interval.Ropen(0, 1), given=[l > 1, eta < 1])
    assert best.argmax == 1 - 1 / l


def test_the_variable_may_stand_inside_matrices():
    cov, energy = s * (In + g * P), tr(x.T * P * x) / s
    best = ee.maximize(-logdet(cov) / 2 - tr(x.T * inv(cov) * x) / 2, g, HALF_LINE)
    assert ee.check(best.argmax, Piecewise((energy / p - 1, energy > p), (0, True)))


def test_the_objective_sees_through_definitions():
    best = ee.maximize(-((b - 4) ** 2), t, given=[sp.Eq(b, 2 * t)])
    assert (best.argmax, best.value) == (2, 0)


@settings(max_examples=10, derandomize=True, deadline=None)
@given(st.lists(st.integers(-3, 3), min_size=3, max_size=3), st.sampled_from([1, -1]))
def test_quartics_peak_at_their_best_stationary_point_or_end(roots, sign):
    function = sp.integrate(sign * sp.prod(t - root for root in roots), t)
    candidates = [point for point in (-2, 2, *roots) if abs(point) <= 2]
    best = ee.maximize(function, t, Interval(-2, 2))
    assert best.value == max(function.subs(t, point) for point in candidates)


@pytest.mark.parametrize(
    ("function", "interval", "message"),
    [
        (t, Interval.Ropen(0, 1), "not attained"),
        (log(t), POSITIVE, "not attained"),
        (t * l + log(1 - t), Interval.open(0, 1), "not attained where l <= 1"),
        (a * t, HALF_LINE, "not attained where"),
        (Piecewise((t, t < c), (3 * c - t, True)), UNIT, "continuous"),
        (Piecewise((log(t), t < 1), (1 - t, True)), Interval(-1, 2), "cannot certify"),
        (Piecewise((t, t < 1), (2 - t, t < 2)), UNIT, "the last one True"),
        (t**3 - 3 * t, Interval(-2, oo), "not attained"),
        (1 / t, Interval(-1, 1), "cannot certify"),
        (sp.floor(t) - t, UNIT, "continuous"),
        (sp.tan(t), Interval(0, 3), "continuous"),
        (t, sp.FiniteSet(1, 2), "Interval"),
    ],
)
def test_what_cannot_be_certified_is_an_error(function, interval, message):
    with pytest.raises(ee.InputError, match=message):
        ee.maximize(function, t, interval)


def test_a_given_may_not_narrow_the_interval():
    with pytest.raises(ee.InputError, match="restricts the variable"):
        ee.maximize(t, t, UNIT, given=[2 * t <= 1])


def test_a_difference_of_exponentials_peaks_where_their_slopes_agree():
    best = ee.maximize(exp(-k * t) - exp(-g * t), t, HALF_LINE, given=[k < g], timeout=None)
    assert ee.check(best.argmax, log(g / k) / (g - k), [k < g], timeout=None)
    assert ee.replay(best.verdict.certificate)


def test_a_pair_of_ends_is_answered_with_the_interval_that_was_meant():
    with pytest.raises(ee.InputError, match=r"Interval\(0, s\)"):
        ee.maximize(t * (s - t), t, (0, s))
