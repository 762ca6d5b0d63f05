"""Each false claim is refuted by an instance which SymPy's explicit matrices confirm."""

# ruff: noqa: F403, F405

from collections import namedtuple

import pytest
import sympy as sp
from sympy import Q, Rational, log

from eefsym.algebra import build
from eefsym.algebra.claim import make_claim
from eefsym.budget import allowance
from eefsym.proof.instances import Effort, find_counterexample, find_witness, shown
from tests.proof.notation import *

Shown = namedtuple("Shown", "counterexample values")
Z = zero(n, n)
d = sp.Symbol("d", real=True)

# Each is (lhs, rhs, given, the smallest sum of sizes at which it fails).
FALSE = {
    "holds up to size 2": (tr(A * A * B * B * A * B), tr(A * A * B * A * B * B), [], 3),
    "holds up to size 3": (det(In + A) + det(In - A), 2 + tr(A) ** 2 - tr(A**2), [], 4),
    "holds for equal sizes": (det(c * In + H * K), det(c * Ip + K * H), [], 3),
    "holds for even sizes": (det(-A), det(A), [], 1),
    "holds for two sizes in four": ((-1) ** (n * (n - 1) / 2) * tr(J), -n, [], 1),
    "holds up to size 17": (sp.Min(n, 17) * tr(J), n**2, [], 18),
    "holds for rotations": (det(A), 1, orthogonal(A), 1),
    "holds if invertible": (limit(c * inv(A + c * In), c, 0), Z, [], 1),
    "holds at full rank": (A * X, X * A, penrose(A, X), 2),
    "holds unless a scalar is 0": (A, Z, eq(a * A, Z), 1),
    "holds off a line": (A, Z, eq((a - b - 37) * A, Z), 1),
    "holds off a boundary": (
        sp.Piecewise((1, a > Rational(22, 7)), (0, True)),
        1,
        [7 * a >= 22],
        0,
    ),
    "holds below a billion": (sp.Abs(a - 10**9), 10**9 - a, [], 0),
    "holds for real numbers": (sp.Abs(sp.Symbol("t")) ** 2, sp.Symbol("t") ** 2, [], 0),
    "off by 1e-400": (log(1 + c + Rational(1, 10**400)), log(1 + c), [], 0),
    "idempotent": (A.T, A, idempotent(A), 2),
    "two projectors": (A * B, B * A, idempotent(A, B) + sym(A, B), 2),
    "nested projectors": (B * A, A, idempotent(A, B) + eq(A * B, A), 2),
    "involution": (A.T * A, In, eq(A * A, In), 2),
    "nilpotent": (A * A, Z, eq(A**3, Z), 3),
    "normal": (A.T, A, eq(A * A.T, A.T * A), 2),
    "commuting": (A * B.T, B.T * A, eq(A * B, B * A), 2),
    "skew": (det(A), 0, eq(A.T, -A), 2),
    "orthonormal columns": (H * H.T, In, eq(H.T * H, Ip), 3),
    "orthogonal complement": (H * H.T, F * F.T, eq(block([H, F]).T * block([H, F]), eye(p + m)), 4),
    "unit vectors": (tr(u.T * v) ** 2, 1, eq(tr(u.T * u), 1) + eq(tr(v.T * v), 1), 2),
    "eigenvector": (A.T * x, a * x, eq(A * x, a * x), 2),
    "Lyapunov": (A * P, P * A, eq(A * P + P * A.T, -R) + pd(P, R), 2),
    "stationary covariance": (A * P, P * A, eq(P, A * P * A.T + R) + pd(P, R), 2),
    "information form": (X * P, P * X, eq(inv(X), inv(P) + inv(R)) + pd(P, R), 2),
    "reflexive inverse": ((H * K).T, H * K, eq(H * K * H, H) + eq(K * H * K, K), 3),
    "unit determinant": (A, In, eq(det(A), 1) + pd(A), 2),
    "definite difference": (A, 2 * B, pd(A - B, B), 1),
    "orthogonal product": (A.T * A, In, orthogonal(A * B), 1),
    "complex projector": (A.T, A, idempotent(A) + hermitian(A), 2),
    "unit circle": (a * b, 0, eq(a**2 + b**2, 1), 0),
    "irrational root": (a, sp.sqrt(2), eq(a**2, 2), 0),
    "narrow range": (a, 5, [(a - 5) ** 2 < TINY], 0),
    "narrow logarithm": (c, 1, [log(c) > 30, log(c) < Rational(3001, 100)], 0),
    "chained ranges": (a, b, [a > 0, a < b, b < d, d < Rational(1, 1000)], 0),
    "above threshold": (tr(x.T * proj(H) * x), s, [tr(x.T * proj(H) * x) / s > p], 2),
    "related sizes": (tr(H * H.T), 0, eq(n, 2 * p + 7), 10),
}


def refute(claim):
    found = find_counterexample(claim.goal, Effort.THOROUGH, find_witness(claim.goal))
    return Shown(*shown(claim, found))


def explicit(expr, instance):
    """The value by SymPy's own arithmetic on explicit matrices."""
    if expr in instance:
        return instance[expr]
    if isinstance(expr, sp.Limit):
        free = {symbol: value for symbol, value in instance.items() if symbol != expr.args[1]}
        return explicit(expr.args[0], free).applyfunc(lambda f: sp.limit(f, *expr.args[1:3]))
    if isinstance(expr, sp.BlockMatrix):
        rows = [[explicit(M, instance) for M in row] for row in expr.blocks.tolist()]
        return sp.BlockMatrix(rows).as_explicit()
    found = expr.func(*(explicit(arg, instance) for arg in expr.args)) if expr.args else expr
    if found.is_Matrix:
        return found.doit().as_explicit().expand()
    return found.doit().expand() if isinstance(found, sp.Expr) else found


def meets(given, instance):
    if isinstance(given, sp.Eq):
        return explicit(given.lhs, instance) == explicit(given.rhs, instance)
    if not isinstance(given, sp.AppliedPredicate):
        return bool(explicit(given, instance))
    M = explicit(given.arguments[0], instance)
    return {
        Q.symmetric: lambda: M.is_symmetric(),
        Q.hermitian: lambda: M.is_hermitian,
        Q.positive_definite: lambda: M.is_hermitian and M.is_positive_definite,
        Q.orthogonal: lambda: sp.eye(M.rows) == M.T * M,
    }[given.function]()


@pytest.mark.parametrize("name", FALSE)
def test_the_counterexample_is_real_and_of_the_smallest_size(name):
    lhs, rhs, given, smallest = FALSE[name]
    claim = make_claim(raw(lhs), raw(rhs), given)
    found = refute(claim)
    instance = found.counterexample
    assert all(meets(one, instance) for one in claim.given)
    sides = [explicit(side, instance) for side in (claim.lhs, claim.rhs)]
    assert sides == [value.expand() for value in found.values]
    assert sides[0] != sides[1]
    assert sum(instance[size] for size in claim.sizes) == smallest


def test_entries_are_small_enough_to_check_by_hand():
    found = refute(make_claim(raw(inv(A + H * D * K)), raw(inv(A) + H * inv(D) * K)))
    entries = [x for M in found.counterexample.values() if M.is_Matrix for x in M]
    assert set(entries) <= {-1, 0, 1, 2}


def test_every_symbol_has_a_value_but_a_bound_one():
    claim = make_claim(limit(b / (1 + c), c, 0), tr(A), eq(b, log(s) + tr(H.T * H)))
    instance = refute(claim).counterexample
    assert set(instance) == {n, p, b, s, raw(A), raw(H)}
    assert instance[b] == log(instance[s]) + instance[raw(H)].norm() ** 2


def test_a_difference_of_thousands_of_bits_is_seen():
    assert refute(make_claim(log(1 + c) + sp.exp(-3000), log(1 + c))).counterexample == {c: 1}


@pytest.mark.parametrize(
    ("lhs", "relation", "rhs", "expected"),
    [
        (c - 1, ">", log(c), {c: 1}),
        (a**2 - 20 * a + 100, ">=", TINY, {a: 10}),
        (c**2, "!=", 2, {c: sp.sqrt(2)}),
        (A + 7 * In, "invertible", 0, {n: 1, raw(A): sp.Matrix([[-7]])}),
        (A.T * A, ">", 0, {n: 1, raw(A): sp.Matrix([[0]])}),
    ],
)
def test_other_relations_fail_at_their_one_bad_point(lhs, relation, rhs, expected):
    assert refute(make_claim(raw(lhs), rhs, (), relation)).counterexample == expected


def test_an_unknown_function_is_refuted_by_a_table_of_values():
    f = sp.Function("f")
    instance = refute(make_claim(f(a + b), f(a) + f(b))).counterexample
    at_a, at_b = instance[a], instance[b]
    assert instance[f(at_a + at_b)] != instance[f(at_a)] + instance[f(at_b)]


def test_a_limit_that_always_diverges_refutes_a_finite_value():
    assert refute(make_claim(limit(s / c, c, 0), 0)).values == (sp.oo, 0)


@pytest.mark.parametrize(
    ("lhs", "rhs", "given"),
    [
        (log(a**2), 2 * log(a), []),
        (build.power(root(a), 2), sp.Abs(a), []),
        (a**4, 4, eq(a**2, 2)),
        (sp.exp(sp.I * a) * sp.exp(-sp.I * a), 1, []),
        (sp.Function("f")(a), sp.Function("f")(b), eq(a**3, b**3)),
        (limit(s * c / (1 + a**2 * c), c, sp.oo), s / a**2, []),
        (limit(a / c, c, 0), 0, [a >= 0]),
        (diff(sp.Abs(a), a), sp.sign(a), []),
        (B * A, In, eq(A * B, In)),
        (A, Z, eq(A.T * A, Z)),
        (inv(J), J, []),
        (P**sp.S.Half * P**sp.S.Half, P, pd(P)),
    ],
    ids=lambda part: str(getattr(part, "expr", part))[:30],
)
def test_a_claim_that_is_true_where_it_is_defined_survives(lhs, rhs, given):
    found = find_counterexample(make_claim(raw(lhs), raw(rhs), given).goal)
    assert found.counterexample is None
    assert found.agreed > 0


def test_the_search_gives_the_same_answer_every_time():
    claim = make_claim(raw(A * B), raw(B * A), idempotent(A, B))
    assert refute(claim) == refute(claim)


def test_a_spent_budget_ends_the_search_but_loses_no_counterexample():
    claim = make_claim(raw(A * B), raw(B * A))
    with allowance(0):
        assert find_counterexample(claim.goal).counterexample is None
    witness = find_witness(claim.goal)
    with allowance(0):
        assert find_counterexample(claim.goal, start=witness).counterexample == witness.instance
