"""Witnesses and counterexamples in every theory. Each true goal has a false twin."""

from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy as sp

from eefsym import terms as t
from eefsym.algebra.claim import claim_of
from eefsym.budget import FULL, allowance
from eefsym.errors import UndefinedError
from eefsym.proof.instances import (
    Effort,
    Witness,
    confirm,
    evaluate,
    find_counterexample,
    find_witness,
    shown,
)
from eefsym.terms import DET, EQ, EXP, GE, LOG, TRACE, call, derivative, has_property, sum_over

n, p, N = map(t.size, "npN")
a, b = (t.symbol(name, 1, 1, "real") for name in "ab")
s, z = t.symbol("s", 1, 1, "positive"), t.symbol("z")
i, j, k = (t.symbol(name, 1, 1, "integer", "nonnegative") for name in "ijk")
A, B, Q = (t.symbol(name, n, n, "real") for name in "ABQ")
H, Z = t.symbol("H", n, p, "real"), t.symbol("Z", n, n)
m, v, w = (t.symbol(name, n, 1, "real") for name in "mvw")
c, In, outcome = t.symbol("c", n, 1), t.IDENTITY(n), t.symbol("omega", 1, 1, "real")


def function(name, rows=1, cols=1, *kinds):
    head = t.function(name, rows, cols, *kinds)
    return lambda *args: t.APPLY(head, *args)


f, g = function("f", 1, 1, "real"), function("g", 1, 1, "real")
rho, density = function("rho", 1, 1, "nonnegative"), function("q", 1, 1, "positive")
smooth, analytic = function("h"), function("h", 1, 1, "holomorphic")
x, u = function("x", n, 1, "real"), function("u", n, 1, "real")
F, P = function("F", n, n, "real"), function("P", n, n, "real")
C = function("C", n, n, "real", "positive_definite")
S = function("S", n, n, "real", "symmetric")
X = x(0).args[0]


def each(statement, count=N):
    return t.for_all(statement, k, 0, count - 1)


def forever(body):
    return t.summation(body, k, 0, t.INFINITY)


def mean(body, variable=v, *operands):
    return t.total(body, variable, t.MEASURE(*operands, data=("E", True)))


def average(body):
    return mean(body, outcome)


def normal(body, variable=v):
    return t.total(body, variable, t.GAUSSIAN(m, Q, data=False))


def any_law(body, variable=v):
    return t.total(body, variable, t.MOMENTS(m, Q))


def circular(body):
    return t.total(body, c, t.GAUSSIAN(t.ZEROS(n, 1), Q, data=True))


def norm(matrix, order="fro"):
    return t.NORM(matrix, data=order)


def slope(application, position, row=0, col=0):
    return t.PARTIAL(application, t.SLOT(row, col, data=(position, False)))


def same(left, right, wrong, *given):
    return EQ(left, right), EQ(left, wrong), given


def dot(body):
    return derivative(body, a)


spread, error, total = Q + m * m.T, v - m, sum_over(N, x)
white = [EQ(mean(v), 0), EQ(mean(v * v.T), s * In)]
noise, signal = x(outcome), u(outcome)
riccati = [
    each(EQ(P(k + 1), (In - F(k)) * P(k))),
    each(EQ(F(k), P(k) * (P(k) + Q).I)),
    has_property(Q, "positive_definite"),
]
eigenvalues = [t.EIGENVALUE(A, position) for position in (0, n - 1)]

# Each is (a true statement, a false one, the givens).
TWINS = {
    "chain rule": same(dot(f(g(a))), slope(f(g(a)), 0) * dot(g(a)), slope(f(g(a)), 0)),
    "matrix curve": same(
        dot(F(a) * F(a)), dot(F(a)) * F(a) + F(a) * dot(F(a)), 2 * F(a) * dot(F(a))
    ),
    "symmetric curve": same(dot(S(a)).T, dot(S(a)), S(a)),
    "definite curve": same(dot(LOG(DET(C(a)))), TRACE(C(a).I * dot(C(a))), TRACE(dot(C(a)))),
    "matrix argument": same(derivative(f(A), A)[i, j], slope(f(A), 0, i, j), slope(f(A), 0, j, i)),
    "fourth derivative": same(
        dot(dot(dot(dot(a * f(a))))) - a * dot(dot(dot(dot(f(a))))), 4 * dot(dot(dot(f(a)))), 0
    ),
    "irrational argument": same(f(LOG(s**2)), f(2 * LOG(s)), 2 * f(LOG(s))),
    "function in a limit": same(t.limit((f(a + b) - f(a)) / b, b, 0), dot(f(a)), f(a)),
    "family member": same(
        derivative(sum_over(N, lambda k: x(k).T * x(k)), x(i)), 2 * x(i), x(i), t.lt(i, N)
    ),
    "Wirtinger": same(derivative(z * t.CONJUGATE(z), z, True), z, 2 * z),
    "Wirtinger by a matrix": same(derivative(TRACE(Z * Z.H), Z), t.CONJUGATE(Z), Z),
    "holomorphic or not": (
        EQ(derivative(analytic(z), z, True), 0),
        EQ(derivative(smooth(z), z, True), 0),
        [],
    ),
    "formula": same(dot(f(a)), 2 * a * b, a * b, t.for_all(EQ(f(a), b * a**2), a)),
    "even function": same(
        dot(f(a)), -slope(f(-a), 0), slope(f(-a), 0), t.for_all(EQ(f(a), f(-a)), a)
    ),
    "recurrence": same(x(N), A**N * x(0), A * x(0), each(EQ(x(k + 1), A * x(k)))),
    "endless recurrence": same(
        x(i + 2), A * A * x(i), A * x(i), t.for_all(EQ(x(k + 1), A * x(k)), k)
    ),
    "implicit recurrence": same(x(N) - x(0), sum_over(N, u), u(0), each(EQ(x(k + 1) - x(k), u(k)))),
    "coupled recurrences": same(P(N).I, P(0).I + N * Q.I, P(0).I + Q.I, *riccati),
    "weights": same(sum_over(N, lambda k: rho(k) * a), a, N * a, EQ(sum_over(N, rho), 1)),
    "bounded members": (GE(N, sum_over(N, f)), GE(1, sum_over(N, f)), [each(t.le(f(k), 1))]),
    "unit members": same(sum_over(N, lambda k: x(k).T * x(k)), N, 1, each(EQ(x(k).T * x(k), 1))),
    "definite members": (
        GE(v.T * sum_over(N, P) * v, 0),
        GE(v.T * P(N) * v, 0),
        [each(has_property(P(k), "semidefinite"))],
    ),
    "for all": (each(GE(A[k, k] ** 2, 0), n), each(GE(A[k, k], 0), n), []),
    "connectives": (t.OR(GE(a, b), GE(b, a)), t.AND(GE(a**2, 0), t.OR(GE(a, b), GE(a, 0))), []),
    "measure": same(mean((v - mean(v)) * v.T), mean(v * v.T) - mean(v) * mean(v).T, 0),
    "conditional measure": (
        EQ(mean(a * v, v, a), a * mean(v, v, a)),
        EQ(dot(mean(v, v, a)), 0),
        [],
    ),
    "zero mean": same(mean(A * v + m), m, A * m, white[0]),
    "covariance": same(
        mean(v.T * A * v),
        TRACE(A * Q),
        TRACE(Q),
        white[0],
        EQ(mean(v * v.T), Q),
        has_property(Q, "positive_definite"),
    ),
    "white noise": same(mean(A * v * v.T * A.T), s * A * A.T, s * A.T * A, *white),
    "uncorrelated": same(
        average((signal + noise) * (signal + noise).T),
        In + Q,
        In,
        EQ(average(signal * signal.T), In),
        EQ(average(noise * noise.T), Q),
        EQ(average(signal * noise.T), 0),
    ),
    "white sequence": same(
        mean(total.T * total, X),
        N * n,
        N * N * n,
        t.for_all(each(EQ(mean(x(k) * x(j).T, X), t.DELTA(k, j) * In)), j, 0, N - 1),
    ),
    "two moments": same(any_law(v * v.T), spread, Q),
    "skew law": (EQ(any_law(error * error.T), Q), EQ(any_law(error * error.T * error), 0), []),
    "Jensen": (
        GE(any_law(EXP(w.T * v)), EXP(w.T * m)),
        EQ(any_law(EXP(w.T * v)), EXP(w.T * m)),
        [],
    ),
    "fourth moment": same(
        normal((error.T * error) ** 2), TRACE(Q) ** 2 + 2 * TRACE(Q * Q), 3 * TRACE(Q) ** 2
    ),
    "circular": same(
        circular((c.H * c) ** 2), TRACE(Q) ** 2 + TRACE(Q * Q), TRACE(Q) ** 2 + 2 * TRACE(Q * Q)
    ),
    "sample mean": same(any_law(total * total.T, X), N * Q + N * N * m * m.T, N * spread),
    "slope of a mean": same(derivative(normal(v.T * A * v), m), (A + A.T) * m, 2 * A * m),
    "parts": same(t.integral(dot(f(a)), a, 0, b), f(b) - f(0), f(b)),
    "Arb": same(t.integral(EXP(-s * a), a, 0, 1), (1 - EXP(-s)) / s, 1 - EXP(-s)),
    "Neumann": same(forever(A**k), (In - A).I, (In + A).I),
    "geometric": same(forever(EXP(-s * k)), 1 / (1 - EXP(-s)), 1 / (1 + EXP(-s))),
    "rising members": (GE(f(N), f(0)), GE(f(N), f(0) + 1), [each(t.GT(f(k + 1), f(k)))]),
    "mean waiting time": same(forever(k * a**k), a / (1 - a) ** 2, a / (1 - a)),
    "Lyapunov": same(B - A * B * A.T, Q, Q.T, EQ(B, forever(A**k * Q * A.T**k))),
    "power series": same(forever(f(k) * (A * B) ** k) * A, A * forever(f(k) * (B * A) ** k), A),
    "powers vanish": same(t.limit(A**N, N, t.INFINITY), 0, A, t.lt(norm(A), 1)),
    "entries": same(
        (A * B)[i, j],
        sum_over(n, lambda k: A[i, k] * B[k, j]),
        A[i, j] * B[i, j],
        t.lt(i, n),
        t.lt(j, n),
    ),
    "pseudo-inverse": same(H * t.PINV(H) * H, H, t.PINV(H).T, EQ(t.RANK(H), p - 1), GE(p, 2)),
    "rank": same(DET(A), 0, TRACE(A), EQ(t.RANK(A), N), t.lt(N, n)),
    "rank of a sum": (GE(t.RANK(A) + t.RANK(B), t.RANK(A + B)), GE(t.RANK(A + B), t.RANK(A)), []),
    "adjugate": same(
        t.ADJUGATE(A * B), t.ADJUGATE(B) * t.ADJUGATE(A), t.ADJUGATE(A) * t.ADJUGATE(B)
    ),
    "exponential": (
        EQ(DET(t.EXPM(A)), EXP(TRACE(A))),
        EQ(t.EXPM(A + B), t.EXPM(A) * t.EXPM(B)),
        [],
    ),
    "slope of an exponential": (
        EQ(dot(t.EXPM(a * A)), A * t.EXPM(a * A)),
        EQ(dot(t.EXPM(a * A + B)), A * t.EXPM(a * A + B)),
        [],
    ),
    "induced norms": same(norm(H, "1"), norm(H.T, "inf"), norm(H, "inf")),
    "unitarily invariant norms": (GE(norm(H, "nuc"), norm(H, "2")), GE(norm(H, "2"), norm(H)), []),
    "spectrum": same(sum_over(n, lambda k: t.EIGENVALUE(Z, k) ** 2), TRACE(Z * Z), TRACE(Z * Z.H)),
    "order of a spectrum": (GE(t.EIGENVALUE(A + A.T, 0), 2 * A[0, 0]), GE(*eigenvalues), []),
    "singular values": same(
        t.SINGULAR_VALUE(A, 0) ** 2, t.EIGENVALUE(A.T * A, 0), t.ABS(eigenvalues[0]) ** 2
    ),
    "matrix powers": same(A ** (N + i), A**N * A**i, A ** (N * i)),
    "complex powers": (EQ(z**a * z**b, z ** (a + b)), EQ((z**a) ** b, z ** (a * b)), [t.NE(z, 0)]),
    "complex sine": same(call("sin", t.CONJUGATE(z)), t.CONJUGATE(call("sin", z)), call("sin", z)),
    "triangular": same(
        DET(A), t.product(A[k, k], k, 0, n - 1), TRACE(A), has_property(A, "lower_triangular")
    ),
    "Loewner": (
        has_property(B.I - A.I, "semidefinite"),
        has_property(A * A - B * B, "semidefinite"),
        [has_property(A - B, "semidefinite"), has_property(B, "positive_definite")],
    ),
    "singular covariance": (GE(DET(Q), 0), t.GT(DET(Q), 0), [has_property(Q, "semidefinite")]),
    "commutation": same(t.COMMUTATION(n, p) * t.VEC(H), t.VEC(H.T), t.VEC(H)),
    "slice": same(t.SLICE(1, n, A, n - 1, 0), t.UNIT(n, n - 1).T * A, t.UNIT(n, 0).T * A),
    "cyclic shift": same(
        sum_over(n, lambda k: v[call("Mod", k + i, n), 0]), t.ONES(1, n) * v, v[0, 0]
    ),
}


@pytest.mark.parametrize("name", TWINS)
def test_a_true_goal_has_a_witness_at_generic_sizes_and_no_counterexample(name):
    goal = t.Goal(TWINS[name][0], tuple(TWINS[name][2]))
    witness = find_witness(goal)
    assert isinstance(witness, Witness)
    assert witness.agrees
    assert not witness.forced
    assert confirm(goal, witness.instance)
    with allowance(3000):
        assert find_counterexample(goal).counterexample is None


@pytest.mark.parametrize("name", TWINS)
def test_a_false_goal_has_a_counterexample_that_can_be_shown(name):
    goal = t.Goal(TWINS[name][1], tuple(TWINS[name][2]))
    with allowance(FULL / 2):
        found = find_counterexample(goal, Effort.THOROUGH, find_witness(goal))
    assert found.counterexample is not None
    assert not confirm(goal, found.counterexample)
    assert confirm(goal.about(t.TRUE), found.counterexample)
    values, sides = shown(claim_of(goal), found)
    assert all(isinstance(x, sp.Basic) for x in (*values, *values.values(), *sides))


def test_an_opaque_side_has_a_witness_only_where_what_it_needs_holds():
    tail = t.integral(EXP(-(a**4)) * LOG(b), a, 0, t.INFINITY)
    goal = t.Goal(EQ(tail, 0))
    assert find_witness(goal).agrees
    assert confirm(goal, {b: t.as_term(2)})
    assert not confirm(goal, {b: t.as_term(-2)})
    assert find_counterexample(goal).counterexample is None


def test_a_given_that_cannot_be_evaluated_has_no_witness():
    goal = t.Goal(EQ(b, b), (t.GT(t.integral(EXP(-(a**4)), a, 0, t.INFINITY), b),))
    assert not isinstance(find_witness(goal), Witness)


def test_a_for_all_that_held_only_at_a_few_points_refutes_nothing():
    goal = t.Goal(GE(b, 1), (t.for_all(GE(b, call("sin", a)), a),))
    nearly = t.as_term(Fraction(99, 100))
    assert confirm(goal, {b: nearly})
    assert not confirm(goal, {b: t.ZERO})
    assert find_counterexample(goal).counterexample is None


def test_a_function_must_keep_to_its_traits():
    goal, q = t.Goal(EQ(density(1), density(1))), density(1).args[0]
    assert confirm(goal, {q: t.bind(a, a)})
    assert not confirm(goal, {q: t.bind(a, -a)})


@pytest.mark.parametrize(
    "term",
    [
        forever(a**k),
        forever(k * (-a / 2) ** k),
        t.summation(1 / (a - 2), k, 1, a - 2),
        t.integral(LOG(b - 1), b, 0, a),
        t.total(b, b, t.GAUSSIAN(0, -a, data=False)),
    ],
    ids=["divergent", "oscillating", "empty range", "logarithm", "negative variance"],
)
def test_a_total_may_be_undefined(term):
    with pytest.raises(UndefinedError):
        evaluate(term, {a: t.as_term(2)})


@pytest.mark.parametrize("seed", range(6))
def test_spectral_values_match_numpy(seed):
    random = np.random.default_rng(seed)
    left, right = (random.integers(-2, 3, (3, 3 - seed % 3)) for _ in range(2))
    M = (left + 1j * (seed > 2) * right) @ right.T
    cells = [[int(x.real) + int(x.imag) * t.IMAGINARY_UNIT for x in row] for row in M]
    instance = {n: t.as_term(3), Z: t.block(cells)}
    orders = {"fro": "fro", "1": 1, "2": 2, "inf": np.inf, "nuc": "nuc"}
    expected = {norm(Z, name): np.linalg.norm(M, order) for name, order in orders.items()} | {
        t.PINV(Z): np.linalg.pinv(M, 1e-10),
        t.RANK(Z): np.linalg.matrix_rank(M),
        t.EXPM(Z): np.array(mpmath.expm(mpmath.matrix(M.tolist())).tolist(), complex),
        t.SINGULAR_VALUE(Z, 1): np.linalg.svd(M)[1][1],
        t.EIGENVALUE(Z + Z.H, 2): np.linalg.eigvalsh(M + M.conj().T)[0],
    }
    for term, value in expected.items():
        assert np.allclose(np.array(evaluate(term, instance).evalf(), complex), value), term
