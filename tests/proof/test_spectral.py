"""Claims from textbooks on ranks, pseudo-inverses, matrix functions, spectra and norms."""

import pytest
import sympy as sp
from sympy import (
    Abs,
    BlockDiagMatrix,
    BlockMatrix,
    Determinant as det,
    DiagMatrix,
    Identity,
    Inverse as inv,
    KroneckerProduct as kron,
    Limit,
    MatrixSymbol,
    Ne,
    OneMatrix,
    Q,
    Trace as tr,
    ZeroMatrix,
    cos,
    cosh,
    exp,
    im,
    log,
    oo,
    re,
    sin,
    sinh,
    sqrt,
)

import eefsym as ee
from eefsym import (
    adjugate as adj,
    derivative as D,
    eigenvalue as eig,
    expm,
    norm,
    pinv,
    rank,
    semidefinite as psd,
    singular_value as sv,
)
from eefsym.algebra.claim import make_claim
from eefsym.proof.instances import find_counterexample

n, m, p, k = sp.symbols("n m p k", integer=True, positive=True)
i, j = sp.symbols("i j", integer=True, nonnegative=True)
s, t, c = sp.symbols("s t c", real=True)
g, imag, half = sp.Symbol("g", positive=True), sp.I, sp.Rational(1, 2)
A, B, C, U, V, R = (MatrixSymbol(name, n, n) for name in "ABCUVR")
X, Y, Ur = (MatrixSymbol(name, m, n) for name in ("X", "Y", "Ur"))
Z, G, W, M = (
    MatrixSymbol("Z", n, p),
    MatrixSymbol("G", n, m),
    MatrixSymbol("W", m, m),
    MatrixSymbol("M", p, p),
)
x, y, b = MatrixSymbol("x", n, 1), MatrixSymbol("y", n, 1), MatrixSymbol("b", m, 1)
I, Im, Z0, ones = Identity(n), Identity(m), ZeroMatrix(n, n), OneMatrix(n, 1)
SMALL = MatrixSymbol("S", 2, 2)
Ah, Xh = A.adjoint(), X.adjoint()
pd, sym, her, orth, uni, reg = (
    Q.positive_definite,
    Q.symmetric,
    Q.hermitian,
    Q.orthogonal,
    Q.unitary,
    Q.invertible,
)
low, up, dg = Q.lower_triangular, Q.upper_triangular, Q.diagonal


def eq(left, right):
    return sp.Eq(left, right, evaluate=False)


def total(term):
    return sp.Sum(term, (j, 0, n - 1))


def product(factor):
    return sp.Product(factor, (j, 0, n - 1))


# Each claim is a statement, and then its givens.
TRUE = {
    "ranks": [
        (eq(rank(x * x.T), 1), Ne(tr(x.T * x), 0)),
        (Q.fullrank(X * A), Q.fullrank(X), reg(A)),
        (eq(rank(X.T * W * X), rank(X)), pd(W)),
        (eq(rank(Im - X * pinv(X)), m - rank(X)),),
        (rank(X + Y) >= rank(X) - rank(Y),),
        (eq(rank(A * B), rank(B)), reg(A)),
        (rank(A) + rank(B) <= n, eq(A * B, ZeroMatrix(n, n))),
        (eq(rank(Im - (X * inv(X.T * X) * X.T)), m - n),),
        (eq(rank(X * G * X), rank(X * G)), eq(X * G * X, X)),
        (eq(rank(pinv(X)), rank(X)),),
        (eq(rank(X * Z), rank(Z)), eq(rank(X), n)),
        (rank(BlockMatrix([[X, Y]])) <= rank(X) + rank(Y),),
        (eq(rank(BlockMatrix([[A, G], [X, W]])), n + rank(W - X * inv(A) * G)),),
        (rank(x * y.T) <= 1,),
        (eq(pinv(X), inv(X.T * X) * X.T), eq(rank(X), n)),
        (eq(rank(A) + rank(I - A), n), eq(A * A, A)),
        (eq(rank(I - A) + rank(I + A), n), eq(A * A, I)),
        (rank(A**2) - rank(A**3) <= rank(A) - rank(A**2),),
        (eq(det(G * X), 0), m < n, rank(G) <= m),
        (reg(X.T * X), eq(rank(X), n)),
        (eq(rank(X * A), rank(X)), pd(A)),
        (eq(rank(X.adjoint() * X), rank(X)),),
        (rank(A * B - I) <= rank(A - I) + rank(B - I),),
        (eq(rank(kron(X, I)), n * rank(X)),),
        (eq(tr(Im - (X * pinv(X))), m - rank(X)),),
        (norm(X, "nuc") <= sqrt(rank(X)) * norm(X),),
        (
            eq(rank(A + B), rank(A) + rank(B)),
            eq(A * A, A),
            eq(B * B, B),
            eq(A * B, Z0),
            eq(B * A, Z0),
        ),
        (rank(A + B) >= rank(A), psd(A), psd(B)),
        (eq(rank(X * G), m), eq(X * G, Im)),
        (rank(A) <= n - 1, eq(det(A), 0)),
        (eq(rank(U * A * V), rank(A)), reg(U), reg(V)),
        (eq(tr(pinv(X.T * X) * X.T * X), rank(X)),),
        (eq(rank(I - ones * ones.T / n), n - 1),),
        (eq(rank(BlockMatrix([[X], [Y]])), rank(X.T * X + Y.T * Y)),),
        (rank(X * Z) >= rank(X), eq(rank(Z), n)),
        (eq(rank(c * X), rank(X)), Ne(c, 0)),
        (eq(pinv(X * Z), pinv(Z) * pinv(X)), eq(rank(X), n), eq(rank(Z), n)),
        (eq(rank(X * G), rank(X)), eq(X * G * X, X)),
        (rank(G) >= rank(X), eq(X * G * X, X)),
        (eq(rank(BlockDiagMatrix(A, W)), rank(A) + rank(W)),),
        (eq(rank(X * Z * M), rank(X * Z)), eq(rank(Z * M), rank(Z))),
        (eq(rank(I - G * X), n - rank(X)), eq(X * G * X, X)),
    ],
    "pseudo-inverses": [
        (eq(X * pinv(X.T * X) * X.T * X, X),),
        (eq(pinv(U * A * V), V.T * pinv(A) * U.T), orth(U), orth(V)),
        (eq(pinv(A) * A, A * pinv(A)), sym(A)),
        (psd(pinv(A)), psd(A)),
        (
            eq(
                pinv(BlockMatrix([[A, ZeroMatrix(n, m)], [ZeroMatrix(m, n), W]])),
                BlockMatrix([[pinv(A), ZeroMatrix(n, m)], [ZeroMatrix(m, n), pinv(W)]]),
            ),
        ),
        (eq(pinv(x * y.T), y * x.T / (tr(x.T * x) * tr(y.T * y))),),
        (eq(pinv(A), A), eq(A * A, A), sym(A)),
        (eq(pinv(X * X.T) * X, pinv(X).T),),
        (psd(Im - (X * pinv(X))),),
        (norm((X * pinv(X)), 2) <= 1,),
        (eq(X * (pinv(X) * b + (I - pinv(X) * X) * y), b), eq(b, X * x)),
        (eq(X * pinv(X) * Y, Y), eq(Y, X * A)),
        (eq(pinv(ones * ones.T), ones * ones.T / n**2),),
        (eq(Limit(inv(X.T * X + g * I) * X.T, g, 0), pinv(X)),),
        (eq(pinv(Xh * X) * Xh * X, pinv(X) * X),),
        (eq(pinv(X) * X * Xh * b, Xh * b),),
        (eq(pinv(A) ** 2, pinv(A**2)), her(A)),
        (eq(pinv(x), x.T / tr(x.T * x)),),
        (tr((pinv(X) * b).T * pinv(X) * b) <= tr(x.T * x), eq(X * x, b)),
    ],
    "adjugates": [
        (eq(adj(A * B), adj(B) * adj(A)),),
        (eq(det(A + x * y.T), det(A) + tr(y.T * adj(A) * x)),),
        (eq(adj(inv(A)), inv(adj(A))),),
        (eq(det(adj(A)), det(A) ** (n - 1)),),
        (eq(adj(A) * x, ZeroMatrix(n, 1)), eq(x, A * y), eq(det(A), 0)),
        (eq(adj(U), det(U) * U.T), orth(U)),
        (eq(adj(A.T * A), adj(A) * adj(A).T),),
        (eq(tr(adj(A) * A), n * det(A)),),
        (sym(adj(A)), sym(A)),
    ],
    "matrix functions": [
        (eq(expm(sp.Matrix([[0, t], [-t, 0]])), sp.Matrix([[cos(t), sin(t)], [-sin(t), cos(t)]])),),
        (eq(expm(U * A * inv(U)), U * expm(A) * inv(U)),),
        (eq(expm((s + t) * A), expm(s * A) * expm(t * A)),),
        (orth(expm(A)), eq(A.T, -A)),
        (eq(X * Z, ZeroMatrix(m, p)), eq(X.T * X * Z, ZeroMatrix(n, p))),
        (eq(expm(kron(A, Im) + kron(I, W)), kron(expm(A), expm(W))),),
        (eq(expm(t * A), I + (exp(t) - 1) * A), eq(A * A, A)),
        (eq((U * A * inv(U)) ** k, U * A**k * inv(U)),),
        (eq(expm(A).T, expm(A.T)),),
        (eq(expm(t * A), I + sin(t) * A + (1 - cos(t)) * A * A), eq(A * A * A, -A)),
        (eq(A**k * x, c**k * x), eq(A * x, c * x)),
        (eq(A * expm(B * A), expm(A * B) * A),),
        (eq(expm(A), I + A), eq(A * A, Z0)),
        (eq(det(A**k), det(A) ** k),),
        (eq(expm(A) ** k, expm(k * A)),),
        (det(expm(A)) > 0,),
        (eq(expm(A) * x, exp(c) * x), eq(A * x, c * x)),
        (eq(A**half * B, B * A**half), pd(A), eq(A * B, B * A)),
        (uni(expm(imag * A)), her(A)),
        (eq(expm(A + c * I), exp(c) * expm(A)),),
        (eq(D(expm(t * A), t, 2), A * A * expm(t * A)),),
        (eq(expm(DiagMatrix(x)), DiagMatrix(x.applyfunc(exp))),),
        (eq(A**k, A), eq(A * A, A)),
        (eq((x * y.T) ** k, tr(y.T * x) ** (k - 1) * x * y.T),),
        (eq((A**k).T, A.T**k),),
        (pd(expm(A)), sym(A)),
        (eq(expm(A) * expm(B), expm(B) * expm(A)), eq(A * B, B * A)),
        (eq(log(det(expm(A))), tr(A)),),
        (eq(expm(t * A), cosh(t) * I + sinh(t) * A), eq(A * A, I)),
    ],
    "eigenvalues": [
        (eq(eig(SMALL, 0) + eig(SMALL, 1), tr(SMALL)),),
        (eq(sv(SMALL, 0) * sv(SMALL, 1), Abs(det(SMALL))),),
        (eq(tr(A * A), total(eig(A, j) ** 2)),),
        (tr(x.T * A * x) <= eig(A, 0) * tr(x.T * x), sym(A)),
        (eig(A + B, i) >= eig(A, i), sym(A), psd(B), i < n),
        (eq(eig(A + c * I, i), eig(A, i) + c), sym(A), i < n),
        (eq(det(I + t * A), product(1 + t * eig(A, j))),),
        (eig(A + B, n - 1) >= eig(A, n - 1) + eig(B, n - 1), sym(A), sym(B)),
        (tr(A * B) <= eig(A, 0) * tr(B), sym(A), psd(B)),
        (eq(Abs(eig(U, i)), 1), orth(U), i < n),
        (eq(log(det(A)), total(log(eig(A, j)))), pd(A)),
        (eq(eig(inv(A), 0), 1 / eig(A, n - 1)), pd(A)),
        (psd(eig(A, 0) * I - A), her(A)),
        (A[i, i] <= eig(A, 0), sym(A), i < n),
        (Abs(eig(A + B, i) - eig(A, i)) <= norm(B, 2), sym(A), sym(B), i < n),
        (eq(tr(expm(A)), total(exp(eig(A, j)))),),
        (eq(tr(inv(A)), total(1 / eig(A, j))),),
        (eq(eig(A, i) ** 2, eig(A, i)), eq(A * A, A), i < n),
        (eq(eig(X.T * X, i), sv(X, i) ** 2), i < n, i < m),
        (tr(x.T * A * x) / tr(x.T * x) >= eig(A, n - 1), sym(A)),
        (eig(A, 0) >= eig(B, 0), sym(A), sym(B), psd(A - B)),
        (eq(im(eig(A, i)), 0), her(A), i < n),
        (tr(A) <= n * eig(A, 0), sym(A)),
        (eig(A, 0) <= tr(A), psd(A)),
        (eig(X.T * W * X, 0) <= eig(W, 0) * norm(X, 2) ** 2, psd(W)),
        (eq(norm(A, 2), eig(A, 0)), psd(A)),
        (eq(re(eig(A, i)), 0), eq(Ah, -A), i < n),
        (Abs(eig(A, i)) <= sv(A, 0), i < n),
        (eig(A + x * x.T, 0) <= eig(A, 0) + tr(x.T * x), sym(A)),
        (eig(Ur.T * W * Ur, 0) <= eig(W, 0), sym(W), eq(Ur.T * Ur, I)),
        (tr(x.T * inv(A) * x) <= tr(x.T * x) / eig(A, n - 1), pd(A)),
        (eq(eig(g * A, i), g * eig(A, i)), sym(A), i < n),
        (eq(total(eig(A, j) ** 2), norm(A) ** 2), sym(A)),
        (eq(eig(-A, 0), -eig(A, n - 1)), her(A)),
        (eig(A + g * I, n - 1) > 0, psd(A)),
        (eig(A + B, i + j) <= eig(A, i) + eig(B, j), her(A), her(B), i + j < n),
        (psd(I - A), sym(A), eig(A, 0) <= 1),
    ],
    "norms": [
        (norm(A * B * C, 2) <= norm(A, 2) * norm(B, 2) * norm(C, 2),),
        (eq(norm(U * A * V), norm(A)), orth(U), orth(V)),
        (norm(A, 2) * norm(inv(A), 2) >= 1,),
        (Abs(sv(A + B, i) - sv(A, i)) <= norm(B, 2), i < n),
        (norm(x, 1) <= n * norm(x, oo),),
        (eq(norm(X) ** 2, total(sv(X, j) ** 2)), n <= m),
        (norm(X * x) >= sv(X, n - 1) * norm(x), n <= m),
        (norm(inv(A) - inv(B), 2) <= norm(inv(A), 2) * norm(inv(B), 2) * norm(A - B, 2),),
        (Abs(tr(A * B)) <= norm(A, 2) * norm(B, "nuc"),),
        (eq(inv(I - A), ee.sum(A**j, (j, 0, oo))), norm(A, 2) < 1),
        (norm(A * B) <= norm(A, 2) * norm(B),),
        (norm(inv(I - A), 2) <= 1 / (1 - norm(A, 2)), norm(A, 2) < 1),
        (eq(norm(X.T * X, 2), norm(X, 2) ** 2),),
        (
            norm(x - y) / norm(x)
            <= norm(A, 2) * norm(inv(A), 2) * norm(A * x - A * y) / norm(A * x),
        ),
        (norm(X * x, oo) <= norm(X, oo) * norm(x, oo),),
        (eq(norm(x * y.T, 2), norm(x) * norm(y)),),
        (Abs(tr(x.T * y)) <= norm(x, 1) * norm(y, oo),),
        (eq(sv(X.T, i), sv(X, i)), i < n, i < m),
        (eq(norm(inv(A), 2), 1 / sv(A, n - 1)),),
        (norm(A**k, 2) <= norm(A, 2) ** k,),
        (norm(A * B - U * V) <= norm(A) * norm(B - V) + norm(A - U) * norm(V),),
        (eq(Abs(det(A)), product(sv(A, j))),),
        (pd(I - X.T * X), norm(X, 2) < 1),
        (reg(I - A), norm(A, 2) < 1),
        (eq(norm(kron(A, W)), norm(A) * norm(W)),),
        (norm(X, 2) <= sqrt(norm(X, 1) * norm(X, oo)),),
        (norm(X + Y, "nuc") >= norm(X, "nuc") - norm(Y, "nuc"),),
        (eq(norm(X, "nuc"), tr((X.T * X) ** half)),),
        (norm(expm(t * A) * x) <= exp(Abs(t) * norm(A, 2)) * norm(x),),
        (eq(sv(U * A, i), sv(A, i)), uni(U), i < n),
        (eq(Limit(A**k * x, k, oo), ZeroMatrix(n, 1)), norm(A, 1) < 1),
        (Abs(tr(x.T * A * y)) <= norm(A, 2) * norm(x) * norm(y),),
        (norm(X) <= sqrt(n) * norm(X, 2),),
        (eq(norm(c * X, "nuc"), Abs(c) * norm(X, "nuc")),),
        (norm(x - inv(A) * y) <= norm(inv(A), 2) * norm(A * x - y),),
        (
            norm(A * B, 2) * norm(inv(A * B), 2)
            <= norm(A, 2) * norm(inv(A), 2) * norm(B, 2) * norm(inv(B), 2),
        ),
        (sv(A * B, i) <= norm(A, 2) * sv(B, i), i < n),
        (norm(x, oo) <= norm(x),),
    ],
    "triangular matrices": [
        (dg(A), up(A), orth(A)),
        (up(inv(A) * B), up(A), up(B)),
        (eq(det(A), product(A[j, j])), up(A)),
        (dg(A * B), dg(A), dg(B)),
        (eq(inv(A)[i, i], 1 / A[i, i]), low(A), i < n),
        (eq(det(A * B), product(A[j, j] * B[j, j])), low(A), low(B)),
        (dg(A), low(A), up(A)),
        (low(A + DiagMatrix(x) * A), low(A)),
        (low(A**k), low(A)),
        (eq(tr(A * B), total(A[j, j] * B[j, j])), up(A), up(B)),
    ],
}
FALSE = [
    (eq(rank(A * B), rank(B * A)),),
    (eq(pinv(A * B), pinv(B) * pinv(A)),),
    (eq(expm(A + B), expm(A) * expm(B)),),
    (eq(eig(A + B, 0), eig(A, 0) + eig(B, 0)), sym(A), sym(B)),
    (eq(adj(A + B), adj(A) + adj(B)),),
    (low(A * A.T), low(A)),
    (eq(rank(X + Y), rank(X) + rank(Y)),),
    (eq(pinv(X) * X, I),),
    (eq(norm(A * A, 2), norm(A, 2) ** 2),),
    (eq(sv(A, 0), Abs(eig(A, 0))),),
    (eq((A * B) ** k, A**k * B**k),),
    (eq(tr(expm(A)), exp(tr(A))),),
    (norm(A, 1) <= norm(A, oo),),
    (eq(rank(A * A), rank(A)),),
    (eq(pinv(A * A), pinv(A) ** 2),),
    (eig(A * B + B * A, n - 1) >= 0, pd(A), pd(B)),
    (norm(inv(A), 2) <= 1 / norm(A, 2),),
    (eq(adj(c * A), c * adj(A)),),
    (norm(A, "nuc") <= norm(A),),
    (eq(pinv(A + B), pinv(A) + pinv(B)),),
    (eq(eig(A * A, 0), eig(A, 0) ** 2), sym(A)),
    (norm(X, 2) <= norm(X, 1),),
    (eq(expm(A) * B, B * expm(A)),),
    (eq(norm(inv(U) * A * U), norm(A)),),
    (tr(A * B) <= eig(A, 0) * tr(B), sym(A), sym(B)),
    (eq(sv(A * B, i), sv(B * A, i)), i < n),
    (eq(rank(A), tr(A)), sym(A)),
    (eq(pinv(X * G), pinv(G) * pinv(X)), eq(rank(X), m)),
    (eq(expm(inv(A)), inv(expm(A))),),
    (eig(A, 0) <= tr(A), sym(A)),
    (eq(norm(A, 2), eig(A, 0)), sym(A)),
    (norm(A * B, 2) >= norm(A, 2) * norm(B, 2),),
    (reg(I - A), norm(A, 2) <= 1),
    (eq(det(A), product(A[j, j])), sym(A)),
    (eq(rank(A.T * A), rank(A)), eq(B, Ah)),
    (eq(A * pinv(A), pinv(A) * A),),
    (eq(adj(adj(A)), A),),
    (sym(expm(A)),),
    (eq(im(eig(A, i)), 0), i < n, Q.real(A)),
    (norm(x, 1) <= norm(x),),
    (eq(norm(A, 2), norm(A.T, 1)),),
    (up(A * B), up(A), low(B)),
    (eq(rank(G), rank(X)), eq(X * G * X, X)),
    (eq(G, pinv(X)), eq(X * G * X, X)),
    (pd(expm(A)),),
    (eq(Limit(A**k, k, oo), Z0), Abs(det(A)) < 1),
    (eq(total(eig(A, j) ** 2), norm(A) ** 2),),
    (norm(A, oo) <= norm(A, 2),),
    (sv(A + B, i) <= sv(A, i) + sv(B, i), i < n),
    (dg(A * A.T), low(A)),
]


@pytest.mark.parametrize(
    "claim",
    [
        pytest.param(claim, id=f"{topic} {k}")
        for topic in TRUE
        for k, claim in enumerate(TRUE[topic])
    ],
)
def test_a_true_claim_is_proved(claim):
    assert ee.prove(claim[0], claim[1:], timeout=None).status == "proved"


@pytest.mark.parametrize("claim", FALSE)
def test_a_false_claim_is_refuted(claim):
    assert ee.prove(claim[0], claim[1:], timeout=None).status == "refuted"


def test_a_proof_by_a_chain_of_bounds_is_replayed_from_its_stored_form():
    verdict = ee.prove(norm(A * B * x) <= norm(A, 2) * norm(B, 2) * norm(x))
    replayed = ee.replay(ee.Certificate.from_json(verdict.certificate.to_json()))
    assert replayed.status == "proved"
    assert "submultiplicativity of norms" in replayed.rules


@pytest.mark.parametrize(
    ("long", "given", "short"),
    [
        (pinv(X.T * X) * X.T, [], pinv(X)),
        (pinv(X) * X, [eq(rank(X), n)], I),
        (pinv(A), [reg(A)], inv(A)),
        (A * adj(A), [], det(A) * I),
        (expm(A) * expm(-A), [], I),
        (rank(X.T * X), [], rank(X)),
        (norm(U * A, 2), [orth(U)], norm(A, 2)),
        (total(eig(A, j)), [], tr(A)),
    ],
)
def test_simplify_uses_the_laws(long, given, short):
    assert ee.simplify(long, given, timeout=None) == short


@pytest.mark.parametrize(
    ("function", "variable", "formula", "given"),
    [
        (tr(expm(A)), A, expm(A).T, []),
        (tr(B * expm(t * A)), t, tr(B * A * expm(t * A)), []),
        (log(det(X.T * X)), X, 2 * pinv(X).T, []),
        (pinv(X + t * Y) * (X + t * Y), t, Z0, [Q.fullrank(X + t * Y), n <= m]),
        (tr(adj(A) * A), A, n * adj(A).T, [reg(A)]),
    ],
)
def test_a_derivative_has_its_known_formula(function, variable, formula, given):
    assert ee.check(D(function, variable), formula, given, timeout=None).status == "proved"


@pytest.mark.parametrize("function", [eig(A + t * B, 0), sv(X + t * Y, 0), norm(X + t * Y, "nuc")])
def test_a_spectral_derivative_agrees_with_exact_series(function):
    found = find_counterexample(make_claim(D(function, t), ee.diff(function, t)).goal)
    assert found.counterexample is None
    assert found.agreed >= 10


def test_the_derivative_of_a_pseudo_inverse_is_not_taken_where_the_rank_may_jump():
    P = pinv(t * X)
    assert ee.check(D(t * P, t), 0, steps=20_000, timeout=None).status != "proved"
