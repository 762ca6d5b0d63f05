"""Claims about entries, Hadamard products, vec and unknown functions. Model-labelled."""

import pytest
from sympy import (
    Derivative,
    Determinant as det,
    DiagMatrix as D,
    DiagonalOf,
    Eq,
    Expr,
    Function,
    HadamardProduct as had,
    Identity,
    ImmutableMatrix,
    Inverse as inv,
    KroneckerDelta as delta,
    KroneckerProduct as kron,
    MatMul,
    MatrixSymbol,
    OneMatrix,
    Q,
    Subs,
    Sum,
    Trace as tr,
    exp,
    log,
    symbols,
    tanh,
)

import eefsym as ee
from eefsym import commutation as K, derivative as d, vec

n, m = symbols("n m", integer=True, positive=True)
i, j, k = symbols("i j k", integer=True, nonnegative=True)
t, s = symbols("t s", real=True)
A, B, C, X = (MatrixSymbol(name, n, n) for name in "ABCX")
x, y, a, b = (MatrixSymbol(name, n, 1) for name in "xyab")
H, G, w, A2 = (
    MatrixSymbol("H", n, m),
    MatrixSymbol("G", n, m),
    MatrixSymbol("w", m, 1),
    MatrixSymbol("A", 2, 2),
)
F, f, g = ee.MatrixFunction("F", n, n), ee.MatrixFunction("f", n, 1), Function("g", real=True)
In, one = Identity(n), OneMatrix(n, 1)


def sigmoid(u):
    return 1 / (1 + exp(-u))


TRUE = {
    "small_det": (det(Identity(2) + A2), 1 + tr(A2) + det(A2)),
    "small_square": (A2 * A2, tr(A2) * A2 - det(A2) * Identity(2)),
    "had_dist": (had(A, B + C), had(A, B) + had(C, A)),
    "had_outer": (had(x * y.T, a * b.T), had(x, a) * had(y, b).T),
    "had_rank1": (had(A, x * y.T), D(x) * A * D(y)),
    "had_sum": (one.T * had(A, B) * one, tr(A * B.T)),
    "had_diag": (DiagonalOf(A * D(x) * B.T), had(A, B) * x),
    "had_scale": (D(x) * had(A, B) * D(y), had(D(x) * A, B * D(y))),
    "had_kron": (had(kron(A, H), kron(B, G)), kron(had(A, B), had(H, G))),
    "had_vec": (vec(had(H, G)), had(vec(H), vec(G))),
    "had_sym": (Q.symmetric(had(A, B)), [Q.symmetric(A), Q.symmetric(B)]),
    "had_def": (had(A, C), had(A, A) + had(A, B), [Eq(C, A + B)]),
    "had_rel": (had(A * B * inv(B), C), had(C, A)),
    "had_orth": (had(A, A) * one, one, [Q.orthogonal(A)]),
    "vec_outer": (vec(x * w.T), kron(w, x)),
    "vec_tr4": (tr(A * B * C * X), vec(X.T).T * kron(C.T, A) * vec(B)),
    "comm_tr": (tr(K(n, n) * kron(A, B)), tr(A * B)),
    "comm_tr2": (tr(K(n, n)), n),
    "comm_inv": (inv(K(n, m)), K(m, n)),
    "comm_swap": (K(n, m) * kron(w, x), kron(x, w)),
    "vec_inv": (inv(kron(B.T, A)) * vec(C), vec(inv(A) * C * inv(B))),
    "lyap": ((Identity(n * n) - kron(A, A)) * vec(X), vec(C), [Eq(X, A * X * A.T + C)]),
    "diag_det": (det(D(x) * A), det(A) * det(D(x))),
    "diag_woodbury": (
        inv(D(x) + a * b.T),
        inv(D(x)) - inv(D(x)) * a * b.T * inv(D(x)) / (1 + tr(b.T * inv(D(x)) * a)),
    ),
    "diag_comm": (had(A, In) * had(B, In), had(had(A, B), In)),
    "logit": (
        d(Sum(log(1 + exp((H * w)[k, 0])) - y[k, 0] * (H * w)[k, 0], (k, 0, n - 1)), w),
        H.T * ((H * w).applyfunc(sigmoid) - y),
    ),
    "lse": (
        d(log(Sum(exp(x[k, 0]), (k, 0, n - 1))), x),
        x.applyfunc(exp) / Sum(exp(x[k, 0]), (k, 0, n - 1)),
    ),
    "softmax": (
        d(x.applyfunc(exp) / tr(one.T * x.applyfunc(exp)), x),
        D(x.applyfunc(exp)) / tr(one.T * x.applyfunc(exp))
        - x.applyfunc(exp) * x.applyfunc(exp).T / tr(one.T * x.applyfunc(exp)) ** 2,
    ),
    "backprop": (
        d(tr(a.T * (H * w).applyfunc(tanh)), H),
        had(a, one - had((H * w).applyfunc(tanh), (H * w).applyfunc(tanh))) * w.T,
    ),
    "entropy": (d(tr(x.T * x.applyfunc(log)), x), x.applyfunc(log) + one),
    "had_grad": (d(ee.norm(had(A, X - B)) ** 2, X), 2 * had(had(A, A), X - B)),
    "diag_grad": (d(log(det(D(x) + A)), x), DiagonalOf(inv(D(x) + A))),
    "inv2": (
        d(inv(F(t)), t, 2),
        2 * inv(F(t)) * d(F(t), t) * inv(F(t)) * d(F(t), t) * inv(F(t))
        - inv(F(t)) * d(F(t), t, 2) * inv(F(t)),
    ),
    "mixed": (d(F(t, s), t, s), d(F(t, s), s, t)),
    "symF": (
        d(tr(x.T * inv(F(t)) * x), t),
        -tr(inv(F(t)) * x * (inv(F(t)) * x).T * d(F(t), t).T),
        [Q.positive_definite(F(t))],
    ),
    "skew": (d(F(t), t).T * F(t), -F(t).T * d(F(t), t), [Eq(F(t).T * F(t), In)]),
    "unitv": (tr(f(t).T * d(f(t), t)), 0, [Eq(tr(f(t).T * f(t)), 1)]),
    "ode": (d(f(t), t, 2), A * A * f(t), [Eq(d(f(t), t), A * f(t))]),
    "chain": (d(g(tr(x.T * x)), x), 2 * Subs(Derivative(g(s), s), s, tr(x.T * x)) * x),
    "nls": (d(ee.norm(y - f(w)) ** 2, w), -2 * d(f(w), w).T * (y - f(w))),
    "jac": (
        d(vec(A * X * B), X[i, j]),
        kron(B.T, A) * vec(ee.unit(n, i) * ee.unit(n, j).T),
        [i < n, j < n],
    ),
    "wirt": (ee.diff(tr(x.adjoint() * A * x), x.conjugate()), A * x),
    "wirt_ld": (
        ee.diff(log(det(In + H * H.adjoint())), H.conjugate()),
        inv(In + H * H.adjoint()) * H,
    ),
    "small_adj": (
        MatMul(A2, ImmutableMatrix([[A2[1, 1], -A2[0, 1]], [-A2[1, 0], A2[0, 0]]])),
        det(A2) * Identity(2),
    ),
    "slice": ((A * B)[:1, :], A[:1, :] * B),
    "entry_sym": ((H * H.T)[i, j], (H * H.T)[j, i], [i < n, j < n]),
    "entry_inv": (Sum(A[i, k] * inv(A)[k, j], (k, 0, n - 1)), delta(i, j), [i < n, j < n]),
}
FALSE = {
    "small_det": (det(Identity(2) + A2), 1 + det(A2)),
    "stationary_point": (d(g(t), t, 2), 0, [Eq(d(g(t), t), 0)]),
    "root": (d(g(t), t), 0, [Eq(g(t), 0)]),
    "had_f": (had(A, B) * C, had(A * C, B)),
    "vec_f": (vec(A * X * B), kron(B, A) * vec(X)),
    "f17": (d(inv(F(t)), t), 17 * inv(F(t)) * d(F(t), t) * F(t)),
    "wirt_f": (ee.diff(tr(x.adjoint() * A * x), x), A * x),
}


def verdict_on(claim):
    return (ee.check if isinstance(claim[0], Expr) else ee.prove)(*claim, timeout=60)


@pytest.mark.parametrize("name", TRUE)
def test_a_true_claim_is_proved(name):
    assert verdict_on(TRUE[name]).status == "proved"


@pytest.mark.parametrize("name", FALSE)
def test_a_false_claim_is_refuted(name):
    assert verdict_on(FALSE[name]).status == "refuted"
