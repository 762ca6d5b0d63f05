"""The trusted evaluator, against SymPy's explicit matrices and scalar calculus, and mpmath."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import sympy as sp
from hypothesis import given, settings, strategies as st
from sympy import I, Rational, exp, log, oo, sqrt

from eefsym.algebra.claim import make_claim
from eefsym.errors import InputError, UndefinedError, UnsupportedError
from tests.proof.evaluation import confirm, evaluate
from tests.proof.notation import (
    TINY,
    A,
    B,
    H,
    In,
    J,
    Mat,
    a,
    b,
    block,
    c,
    det,
    diff,
    eq,
    inv,
    kron,
    limit,
    logdet,
    n,
    p,
    raw,
    root,
    tr,
    x,
)

Matrix = sp.ImmutableMatrix
A0, B0, H0 = Matrix([[2, 1], [-1, 3]]), Matrix([[0, 1], [4, 1]]), Matrix([[1], [2]])
POINT = {n: 2, p: 1, raw(A): A0, raw(B): B0, raw(H): H0, raw(x): Matrix([3, -1]), a: 2, c: 3}
i = sp.Symbol("i", integer=True)


def value(expr, changes=()):
    return evaluate(raw(expr), POINT | dict(changes))


def is_close(first, second):
    gap = first - second
    return all(abs(sp.N(entry, 40)) < 1e-30 for entry in (gap if gap.is_Matrix else [gap]))


@pytest.mark.parametrize(
    ("expr", "expected"),
    [
        (A * B.T - 2 * inv(A), A0 * B0.T - 2 * A0.inv()),
        (A**-3, A0.inv() ** 3),
        (Mat(sp.MatPow(raw(A), n + 1)), A0**3),
        (det(A + J) / tr(H.T * H), (A0 + sp.ones(2)).det() / 5),
        (block([A, H], [H.T, H.T * H]), Matrix([[2, 1, 1], [-1, 3, 2], [1, 2, 5]])),
        (sp.BlockDiagMatrix(raw(A), raw(H)), sp.diag(A0, H0)),
        (kron(H, A), sp.kronecker_product(H0, A0)),
        (sp.HadamardProduct(raw(A), raw(B)), A0.multiply_elementwise(B0)),
        (sp.MatrixSlice(raw(A), (0, 1), (1, 2)), Matrix([[1]])),
        (sp.Sum(i * raw(A)[i, 0], (i, 0, n - 1)), -1),
        (sp.Product(i + a, (i, 1, 3)), 60),
        ((A + I * B).H, (A0 + I * B0).H),
        (inv(A + I * B), (A0 + I * B0).inv()),
        (det(A + sqrt(2) * B), (A0 + sqrt(2) * B0).det()),
        (inv(A + log(c) * I * In), (A0 + log(3) * I * sp.eye(2)).inv()),
        (sp.Max(a, sqrt(c)) + sp.Abs(a - sp.pi) + sp.Abs(a + I), sp.pi + sqrt(5)),
        (sp.Piecewise((1 / (a - 2), a > 2), (c, True)), 3),
        (sp.uppergamma(a, c) + sp.besseli(1, c), sp.uppergamma(2, 3) + sp.besseli(1, 3)),
    ],
)
def test_values_match_explicit_matrices(expr, expected):
    assert is_close(value(expr), sp.sympify(expected))


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.integers(-2, 2), min_size=18, max_size=18))
def test_complex_determinants_match_sympy(entries):
    M = Matrix(3, 3, entries[:9]) + I * Matrix(3, 3, entries[9:])
    assert value(det(A), {n: 3, raw(A): M}) == sp.expand(M.det(method="berkowitz"))


@pytest.mark.parametrize(
    "M", [[[2, 1], [1, 2]], [[2, 1, 0], [1, 3, 1], [0, 1, 5]], [[2, I], [-I, 3]]]
)
def test_a_matrix_root_is_the_positive_one(M):
    found = value(Mat(sp.MatPow(raw(A), sp.S.Half)), {n: len(M), raw(A): Matrix(M)})
    numeric = found.xreplace({r: r.eval_approx(50) for r in found.atoms(sp.CRootOf)}).evalf(50)
    assert is_close(numeric * numeric, Matrix(M))
    assert all(sp.re(numeric[:k, :k].det()) > 0 for k in range(1, len(M) + 1))


@pytest.mark.parametrize(
    "expr",
    [
        inv(J),
        inv(H * H.T) * H,
        sp.MatMul(0, raw(inv(J))),
        log(a - 2),
        log(a + I),
        root(1 - a),
        Mat(sp.MatPow(raw(J), sp.S.Half)),
        1 / (log(a**2) - 2 * log(a)),
        raw(A)[a, 0],
        sp.Piecewise((1, a > 5)),
        sp.Limit(sp.Abs(b) / b, b, 0, "+-"),
    ],
)
def test_what_is_undefined_as_written_has_no_value(expr):
    with pytest.raises(UndefinedError):
        value(expr)


@pytest.mark.parametrize(
    "f",
    [
        a**a,
        sqrt(1 + a**2) / log(1 + a),
        exp(I * a**2),
        sp.erf(a) * sp.atan(a),
        sp.loggamma(a),
        sp.Abs(1 - a) ** 3,
    ],
)
@pytest.mark.parametrize("order", [1, 3])
def test_scalar_derivatives_match_sympy(f, order):
    expected = f.subs(sp.Abs(1 - a), a - 1).diff(a, order).subs(a, 2)
    assert is_close(value(sp.Derivative(f, (a, order))), expected)


def test_a_gradient_treats_entries_as_independent():
    entries = Matrix(2, 2, sp.symbols("e:4"))
    f = log(entries.det()) + (B0 * entries.inv()).trace()
    expected = entries.applyfunc(f.diff).subs(dict(zip(entries, A0, strict=True)))
    assert value(diff(logdet(A) + tr(B * inv(A)), A)) == expected


def test_the_determinant_has_a_gradient_at_a_singular_matrix():
    assert value(diff(det(A), A), {raw(A): Matrix([[1, 2], [3, 6]])}) == Matrix([[6, -3], [-2, 1]])


def test_jacobians_and_hessians_have_a_row_per_output():
    assert value(diff(H.T * x, x)) == H0.T
    assert value(diff(tr(x.T * A * x), x, x)) == A0 + A0.T


@pytest.mark.parametrize("f", [sp.Abs(a - 2), sp.Max(a, 2), root(a - 2)])
def test_no_derivative_is_given_at_a_kink(f):
    with pytest.raises(UnsupportedError):
        value(diff(f, a))


@pytest.mark.parametrize(
    ("f", "to"),
    [
        ((1 + 2 / c) ** c, oo),
        (sqrt(c**2 + 3 * c) - c, oo),
        (c * log(c), 0),
        (c**c, 0),
        (log(1 + 2 * c**3) / log(c), oo),
        ((exp(c) - 1 - c - c**2 / 2 - c**3 / 6) / c**4, 0),
        (c**5 * exp(-c), oo),
        (log(exp(2 * c) + exp(3 * c)) / c, oo),
        ((3**c + c) / (3**c - 1), oo),
        (exp(c) * (1 + 1 / c) ** (-(c**2)), oo),
        (c * (sp.pi / 2 - sp.atan(c)), oo),
        (sp.tanh(-c) + sp.erf(c), oo),
        (sp.sin(c - 1) / (c - 1), 1),
        (log(c), 0),
        (c - exp(c), oo),
    ],
    ids=str,
)
def test_scalar_limits_match_sympy(f, to):
    assert value(limit(f, c, to)) == sp.limit(f, c, to)


def test_a_limit_passes_through_a_singular_matrix():
    assert value(limit(c * inv(H * H.T + c * In), c, 0)) == sp.eye(2) - H0 * H0.T / 5


def test_no_taylor_series_is_used_at_a_branch_point():
    half = Rational(5, 2)
    with pytest.raises(UnsupportedError):
        value(limit(sp.besselj(half, c) / c**half, c, 0))


def test_a_size_is_not_varied_as_if_it_were_real():
    with pytest.raises(UnsupportedError, match="size"):
        value(limit(tr(A) / n, n, oo))


def test_derivatives_and_limits_see_through_definitions():
    claim = make_claim(diff(b, a) + limit(b, a, 0), 2 * a + 1, eq(b, a**2 + 1))
    assert confirm(claim, {a: 5})
    assert not confirm(claim.about(claim.lhs, b), {a: 5})


@pytest.mark.parametrize(
    ("predicate", "holds", "fails"),
    [
        (sp.Q.positive_definite, [[2, 1], [1, 1]], [[2, 1], [0, 2]]),
        (sp.Q.positive_definite, [[2, 1], [1, 1]], [[-2, 1], [1, -1]]),
        (sp.Q.positive_definite, [[2, 1], [1, 1]], [[1, 1], [1, 1]]),
        (sp.Q.symmetric, [[0, 1], [1, 0]], [[0, I], [I, 0]]),
        (sp.Q.hermitian, [[0, I], [-I, 0]], [[0, I], [I, 0]]),
        (sp.Q.unitary, [[0, I], [1, 0]], [[1, 1], [0, 1]]),
        (sp.Q.orthogonal, [[0, 1], [1, 0]], [[1, 1], [1, -1]]),
        (sp.Q.diagonal, [[0, 0], [0, 1]], [[1, TINY], [TINY, 1]]),
        (sp.Q.fullrank, [[0, 1], [1, 0]], [[1, 2], [2, 4]]),
    ],
)
def test_an_instance_must_meet_each_predicate(predicate, holds, fails):
    claim = make_claim(raw(A), raw(A), [predicate(raw(A))])
    assert confirm(claim, {n: 2, raw(A): Matrix(holds)})
    assert not confirm(claim, {n: 2, raw(A): Matrix(fails)})


@pytest.mark.parametrize(
    ("assumption", "holds", "fails"),
    [
        ("positive", sqrt(2) - 1, 0),
        ("real", -1, I),
        ("extended_positive", 1, 1 + I),
        ("integer", -3, Rational(1, 2)),
        ("odd", 3, 2),
        ("prime", 7, 9),
        ("nonzero", -1, 0),
        ("imaginary", I, 1 + I),
        ("irrational", sqrt(2), 2),
    ],
)
def test_an_instance_must_meet_each_assumption(assumption, holds, fails):
    t = sp.Symbol("t", **{assumption: True})
    assert confirm(make_claim(t, t), {t: holds})
    assert not confirm(make_claim(t, t), {t: fails})


@pytest.mark.parametrize(
    "instance",
    [{n: 2}, {n: 3, raw(A): A0}, {n: 0, raw(A): A0}, {n: 2, raw(A): 5}, {n: A0, raw(A): A0}],
)
def test_a_malformed_instance_confirms_nothing(instance):
    assert not confirm(make_claim(tr(A), tr(A.T)), instance)


def test_an_equation_between_irrationals_must_hold_within_its_enclosure():
    claim = make_claim(a, a, eq(a**2, 2))
    assert confirm(claim, {a: -sqrt(2)})
    assert not confirm(claim, {a: sqrt(2) + exp(-100)})


def test_a_stated_value_of_a_defined_symbol_is_checked():
    claim = make_claim(b, 2 * a, eq(b, a + a))
    assert confirm(claim, {a: 1, b: 2})
    assert not confirm(claim, {a: 1, b: 3})


def test_a_missing_value_is_named():
    with pytest.raises(InputError, match="no value for b"):
        value(a + b)


def test_threads_do_not_disturb_each_others_precision():
    def differs(digits):
        claim = make_claim(log(c + Rational(1, 10**digits)), log(c))
        return not confirm(claim, {c: 2})

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(differs, range(10, 2000, 20)))
