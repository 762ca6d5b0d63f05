"""A proof may rely on a total to converge only if the claim holds it, or its form shows that."""

import pytest
import sympy as sp

import eefsym as ee
from eefsym import terms as t
from eefsym.proof.checker import logic
from eefsym.proof.checker.certify import UNDER_THE_SIGN, check_proof
from eefsym.proof.checker.convergence import Regularity
from eefsym.proof.checker.limits import limit
from eefsym.proof.checker.proofs import Proof, Rejected
from eefsym.proof.search.tactics import find_proof
from eefsym.proof.theorems import integrals
from eefsym.terms import EQ, GE, INFINITY, ONE, ZERO, Goal

a, x = (t.symbol(name, 1, 1, "real") for name in "ax")
k = t.symbol("k", 1, 1, "integer", "nonnegative")
F = t.function("f", 1, 1, "real")
KNOWN = Proof("known")
ONES = t.sum_over(INFINITY, lambda i: 1)
# Its value is a, so its slope at 0 is 1. Under the sign that slope comes out as 0.
UNEVEN = t.integral(a**3 * t.EXP(-(a**2) * x), x, 0, INFINITY)


def mean(body):
    return t.total(body, x, t.GAUSSIAN(0, 1, data=False))


def with_lemma(lemma, proof):
    """A proof of a goal that is given, by way of a lemma."""
    return Proof("lemmas", (lemma,), (proof, KNOWN))


def given(statement, *more):
    return Goal(statement, (statement, *more))


@pytest.mark.parametrize(
    ("total", "converges"),
    [
        (mean(x**4 * t.ABS(x)), True),
        (mean(t.EXP(a * x) * t.call("sin", x**2) + t.APPLY(F, x)), True),
        (mean(t.sum_over(k, lambda i: x**i)), True),
        (mean(t.EXP(x * x)), False),
        (mean(t.EXP(t.EXP(x))), False),
        (mean(t.EXP(t.APPLY(F, x))), False),
        (mean(t.call("cosh", x**2)), False),
        (mean(t.call("sin", t.IMAGINARY_UNIT * x**2)), False),
        (mean(t.ABS(x) ** a), False),
        (mean(t.as_term(2) ** (x**2)), False),
        (mean(t.APPLY(t.function("g"), x)), False),
        (mean(t.EXP(x * x) + 1), False),
        (mean(t.sum_over(k, lambda i: t.EXP(x * x))), False),
        (mean(t.sum_over(INFINITY, lambda i: x)), False),
        (mean(t.DET(t.EXP(x * x) * t.IDENTITY(2))), False),
        (mean(t.call("atan", t.IMAGINARY_UNIT * x)), False),
        (mean(t.call("sin", 1 / x)), False),
        (mean(t.RANK(t.sum_over(k, lambda i: x))), False),
        (t.integral(t.EXP(t.EXP(x)) * t.APPLY(t.function("g"), x), x, 0, a), True),
        (mean(t.piecewise((1, t.for_each(k, lambda i: GE(x, i))), (0, t.TRUE))), False),
        (t.total(t.APPLY(F, t.APPLY(F, 0)), F, t.INTERVAL(0, 1)), False),
        (t.integral(1 / x, x, 0, 1), False),
        (t.integral(t.call("tan", x), x, 0, 2), False),
        (t.integral(1, x, 0, INFINITY), False),
        (ONES, False),
    ],
    ids=repr,
)
def test_the_form_of_a_total_shows_whether_it_surely_converges(total, converges):
    assert Regularity.of(Goal(EQ(t.APPLY(F, a), 0))).converges(total) == converges


def test_a_function_that_is_tied_to_a_formula_may_grow_too_fast():
    formula = t.for_all(EQ(t.APPLY(F, x), t.EXP(x**2)), x)
    assert not Regularity.of(Goal(t.TRUE, (formula,))).converges(mean(t.APPLY(F, x)))


def test_only_a_series_of_the_claim_has_the_sign_of_its_terms():
    by_terms = Proof("termwise", ("new",), (KNOWN,))
    assert check_proof(Goal(GE(ONES, 0)), by_terms) == set()
    with pytest.raises(Rejected):
        check_proof(given(GE(a, 0)), with_lemma(GE(ONES, 0), by_terms))


@pytest.mark.parametrize(
    ("facts", "is_taken"),
    [
        ((), False),
        ((GE(0, a), GE(x, 0)), False),
        ((GE(x, 0), GE(x, 1)), False),
        ((t.GT(a, 0), GE(x, 0), GE(x, 1)), False),
        ((GE(0, a), GE(x, 0), GE(x, 1)), True),
    ],
)
def test_a_series_in_a_branch_converges_only_where_that_is_taken(facts, is_taken):
    branches = (0, t.GT(a, 0)), (ONES, t.AND(GE(x, 0), GE(x, 1))), (0, t.TRUE)
    claim = Goal(GE(t.piecewise(*branches), 0))
    regularity = Regularity.of(claim).within(claim.assuming(*facts), claim.symbols)
    assert regularity.converges(ONES) == is_taken


def test_a_series_of_the_claim_need_not_converge_at_a_smaller_count():
    series = t.sum_over(INFINITY, lambda i: k)
    by_terms = with_lemma(GE(series, 0), Proof("termwise", ("new",), (KNOWN,)))
    goal = Goal(GE(k, 0), (EQ(series, series),))
    assert check_proof(goal, by_terms) == set()
    premises = logic.induction(goal, k, 0)
    proofs = [find_proof(premise, 1) for premise in premises]
    assert check_proof(goal, Proof("induction", (k, 0), tuple(proofs))) == set()
    with pytest.raises(Rejected):
        check_proof(goal, Proof("induction", (k, 0), (*proofs[:-1], by_terms)))


@pytest.mark.parametrize(("body", "is_allowed"), [(x**2, True), (t.EXP(x**2), False)])
def test_a_measure_is_changed_only_where_the_mean_exists(body, is_allowed):
    theorem = integrals.GAUSSIAN_ON_THE_LINE
    hints = theorem, *theorem.values(a=ONE, b=ZERO, f=t.bind(x, body))
    goal = given(GE(a, 0))
    *sides, _ = logic.theorem(goal, *hints)
    proof = Proof("theorem", hints, (*(find_proof(side, 1) for side in sides), KNOWN))
    if is_allowed:
        assert check_proof(goal, proof) == set()
    else:
        with pytest.raises(Rejected):
            check_proof(goal, proof)


def test_only_a_regular_integral_of_the_claim_is_differentiated_under_its_sign():
    rate = t.symbol("b", 1, 1, "real", "positive")
    decaying = t.integral(x * t.EXP(-rate * x), x, 0, INFINITY)

    def checked(integral, goal):
        variable = rate if integral is decaying else a
        slope = t.derivative(integral, variable)
        lemma = EQ(slope, slope + 0 * variable)
        # Level 1 would cancel the slope, and never write it out.
        return check_proof(goal, with_lemma(lemma, find_proof(goal.about(lemma), 2)))

    assert UNDER_THE_SIGN in checked(decaying, given(GE(decaying, 0)))
    for integral, stated in ((decaying, rate), (UNEVEN, UNEVEN)):
        with pytest.raises(Rejected):
            checked(integral, given(GE(stated, 0)))


b = t.symbol("b", 1, 1, "positive")
RATE = t.APPLY(t.function("r", 1, 1, "positive"), a)
SPELLED = 1 / t.integral(t.EXP(-b * x), x, 0, INFINITY) - 1  # it is b - 1


@pytest.mark.parametrize(
    ("integrand", "variable", "is_allowed"),
    [
        (b**2 * t.EXP(1 - b * x), b, True),
        (t.EXP(-RATE * x), a, True),
        (t.EXP(t.APPLY(F, a)) * t.APPLY(F, a + x), a, True),
        ((a - x) ** 2 * t.APPLY(F, x), a, True),
        (t.APPLY(F, x) / (a - x), a, False),
        (t.APPLY(F, x) * t.derivative(t.LOG(t.APPLY(F, a * x)), a), a, True),
        (t.derivative(a**4 * t.EXP(-(a**2) * x), a), a, False),
        (a**3 * t.EXP(-(a**2) * x), a, False),
        (t.APPLY(F, a) ** 3 * t.EXP(-(t.APPLY(F, a) ** 2) * x), a, False),
        (t.EXP(t.IMAGINARY_UNIT * b * x) / (1 + x**2), b, False),
        (t.EXP(-b * x) * (b - 1) ** 3, b, False),
        (t.EXP(-t.MAX(b, 1) * x), b, False),
        (t.EXP(-b * x) * b**x, b, False),
        (t.EXP(-b * x + b**2 * x**2), b, False),
        (t.EXP(-((b - 1) ** 2) * x), b, False),
        (SPELLED**3 * t.EXP(-(SPELLED**2) * x), b, False),
        (t.sum_over(k, lambda i: a**3 * t.EXP(-(a**2) * x)), a, False),
    ],
    ids=repr,
)
@pytest.mark.parametrize("is_summed", [False, True])
def test_only_unknown_functions_and_rates_are_differentiated_under_an_improper_integral(
    integrand, variable, is_allowed, is_summed
):
    slope = t.derivative(t.integral(integrand, x, 0, INFINITY), variable)
    statement = EQ(t.sum_over(k, lambda i: slope) if is_summed else slope, 0)
    assert Regularity.of(Goal(statement)).may_differentiate(statement) == is_allowed


def test_a_function_that_is_tied_to_a_formula_hides_nothing():
    formula = t.for_all(EQ(t.APPLY(F, x), t.EXP(x**2)), x)
    statement = EQ(t.derivative(t.integral(t.APPLY(F, a * x), x, 0, INFINITY), a), 0)
    assert not Regularity.of(Goal(statement, (formula,))).may_differentiate(statement)


@pytest.mark.parametrize(("end", "is_allowed"), [(a**3, True), (UNEVEN, False)], ids=repr)
def test_an_integral_in_the_end_of_another_is_judged_too(end, is_allowed):
    statement = EQ(t.derivative(t.integral(t.EXP(-x), x, end, INFINITY), a), 0)
    assert Regularity.of(Goal(statement)).may_differentiate(statement) == is_allowed


def test_a_verdict_says_when_it_assumes_differentiation_under_the_sign():
    s, u = sp.Symbol("s", real=True), sp.Symbol("u", real=True)
    f = sp.Function("f", real=True)(u, s)
    details = [
        ee.check(sp.Derivative(sp.Integral(f, ends), s), sp.Integral(f.diff(s), ends)).detail
        for ends in ((u, 0, 1), (u, 0, sp.oo))
    ]
    assert details == ["", f"assuming that {UNDER_THE_SIGN} is allowed"]


def test_only_a_limit_of_the_claim_has_its_body_rewritten():
    lemma = EQ(t.limit(x + a, x, 0, "+"), a)
    hints = (((a, a),), ZERO, 1, ())
    goal = given(GE(a, 0))
    premises = limit(goal.about(lemma), hints)
    proof = Proof("limit", (hints,), tuple(find_proof(premise, 1) for premise in premises))
    assert check_proof(goal.about(lemma), proof) == set()
    with pytest.raises(Rejected):
        check_proof(goal, with_lemma(lemma, proof))


def test_totals_of_the_claim_converge_when_added_and_scaled_and_in_no_other_way():
    k, f, g = t.index(), t.function("f", 1, 1, "real"), t.function("g", 1, 1, "real")
    first, second = t.APPLY(f, k), t.APPLY(g, k)

    def series(body):
        return t.total(body, k, t.COUNT(INFINITY))

    converges = Regularity.of(t.Goal(EQ(series(first), series(a * second)))).converges
    for body in (2 * (first + a * second), first * second * t.DELTA(k + 1, 3)):
        assert converges(series(body))
    # With a = 0 the claim says nothing of g.
    for body in (second, first + 1, k * first, first**2, t.DELTA(k, k), t.DELTA(k, t.ABS(k))):
        assert not converges(series(body))
    assert not converges(series(first + t.DELTA(a * k, 0)))
