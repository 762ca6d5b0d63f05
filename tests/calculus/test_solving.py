"""Equations and optima over vectors and matrices."""

import pytest
import sympy as sp
from sympy import Eq, Q, Trace

import eefsym as ee
from tests.calculus.cases_optima import PROBLEMS, outcome

n = sp.Symbol("n", integer=True, positive=True)
A, B, X = (sp.MatrixSymbol(name, n, n) for name in "ABX")
x, b = sp.MatrixSymbol("x", n, 1), sp.MatrixSymbol("b", n, 1)
a, r = sp.Symbol("a", real=True), sp.Symbol("r", positive=True)


@pytest.mark.parametrize("name", PROBLEMS)
def test_the_answer_is_that_of_the_textbook(name):
    found, answer, given = outcome(name)
    pairs = zip(found, answer, strict=True) if isinstance(found, tuple) else [(found, answer)]
    assert all(ee.check(own, book, given, timeout=None) for own, book in pairs)


def test_a_sign_picks_one_root():
    assert ee.solve(Eq(r**2, 4), r) == 2


@pytest.mark.parametrize(
    ("equation", "unknown", "message"),
    [
        (Eq(a**2, 4), a, "the only one"),
        (Eq(A * x, sp.ZeroMatrix(n, 1)), x, r"add Q.invertible\(A\)"),
        (Eq(Trace(b.T * x), 1), x, "many solutions"),
        (Eq(A * X + X * B, A), X, "L X R"),
        (Eq(A * b, b), x, "does not hold the unknown"),
        (a > 1, a, "needs an Eq"),
    ],
)
def test_an_equation_without_one_solution_is_an_error(equation, unknown, message):
    with pytest.raises(ee.InputError, match=message):
        ee.solve(equation, unknown)


@pytest.mark.parametrize(
    ("objective", "subject_to", "given", "message"),
    [
        (Trace(b.T * x), [], [], "unbounded"),
        (Trace(x.T * A * x + b.T * x), [], [Q.symmetric(A)], "saddle"),
        (-Trace((x - b).T * (x - b)), [], [], "opposite extreme"),
        (Trace((x - b).T * A.T * A * (x - b)), [], [], "tie"),
        (Trace(b.T * x) ** 2, [], [], "tie"),
        (Trace(x.T * A * x), [Eq(Trace(x.T * x), 1)], [Q.positive_definite(A)], "no minimum"),
    ],
)
def test_a_problem_without_one_minimum_is_an_error(objective, subject_to, given, message):
    with pytest.raises(ee.UnsupportedError, match=message):
        ee.minimize(objective, x, subject_to=subject_to, given=given)


def test_a_constraint_that_may_bind_gives_two_branches():
    best = ee.minimize(Trace((x - b).T * (x - b)), x, subject_to=[Trace(x.T * x) <= 1])
    inside, edge = best.branches
    assert inside.argmin == b
    assert ee.check(edge.argmin, b / sp.sqrt(Trace(b.T * b)))


def test_a_complex_parameter_is_not_taken_for_real():
    z = sp.Symbol("z")
    assert ee.check(ee.maximize(-(sp.Abs(z - a) ** 2), a).argmax, sp.re(z))


def test_the_certificate_of_a_minimum_on_an_interval_states_the_whole_claim():
    best = ee.minimize((a - r) ** 2, a, subject_to=[a <= 1])
    replayed = ee.replay(ee.Certificate.from_json(best.verdict.certificate.to_json()))
    assert replayed.claim.lhs.has(sp.Ge((a - r) ** 2, best.value, evaluate=False))
    assert [best.argmin.subs(r, at) for at in (sp.S.Half, 3)] == [sp.S.Half, 1]


def test_a_quadratic_form_is_shown_as_a_square():
    given = [Q.positive_definite(A)]
    spread = Trace(b.T * A.I * b) - 2 * Trace(b.T * A.I * B * x) + Trace(x.T * B.T * A.I * B * x)
    short = ee.simplify(spread + Trace(x.T * x), given)
    assert str(short) == "Trace(x.T*x) + Trace((-B*x + b).T*A**(-1)*(-B*x + b))"


def test_one_sample_gives_no_covariance():
    with pytest.raises(ee.UnsupportedError, match="undefined in general"):
        ee.maximize(ee.Gaussian(0, A).logpdf(x), A, subject_to=[Q.positive_definite(A)])


def test_a_stationary_point_of_the_wrong_sign_is_called_infeasible():
    other = sp.Symbol("s", positive=True)
    with pytest.raises(ee.UnsupportedError, match="need not meet"):
        ee.minimize((r - a) ** 2 + (other - 1) ** 2, [r, other])


def test_the_poisson_rate_is_the_mean_count():
    k, counts = sp.Symbol("k", integer=True), sp.IndexedBase("y", integer=True, positive=True)
    best = ee.maximize(ee.sum(ee.Poisson(r).logpdf(counts[k]), (k, 1, n)), r)
    assert ee.check(best.argmax, sp.Sum(counts[k], (k, 1, n)) / n)


@pytest.mark.parametrize(
    ("equation", "root"),
    [
        (Eq(sp.exp(-r * a), sp.S.Half), sp.log(2) / r),
        (Eq(1 / (1 + sp.exp(-r * a)), sp.Rational(3, 4)), sp.log(3) / r),
        (Eq(sp.exp(-r * a), 2 * sp.exp(-n * a)), sp.log(2) / (n - r)),
    ],
)
def test_an_unknown_in_an_exponent_is_found(equation, root):
    assert ee.check(ee.solve(equation, a), root, timeout=None)


def test_an_exponent_that_may_be_complex_is_named_in_the_refusal():
    z = sp.Symbol("z")
    with pytest.raises(ee.UnsupportedError, match="declare z real"):
        ee.solve(Eq(sp.exp(-r * z), sp.S.Half), z)


def test_an_equation_with_only_periodic_roots_is_refused():
    with pytest.raises(ee.UnsupportedError, match="cannot solve for a"):
        ee.solve(Eq(sp.exp(sp.I * a), -1), a)


def test_a_long_chain_of_balances_has_one_solution():
    rates, levels = sp.symbols("k:10", positive=True), sp.symbols("x:10", real=True)
    flows = [1, *(rate * level for rate, level in zip(rates, levels, strict=True))]
    balances = [sp.Eq(flows[k + 1], flows[k]) for k in range(10)]
    assert ee.solve(balances, list(levels)) == tuple(1 / rate for rate in rates)
