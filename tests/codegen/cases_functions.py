"""Sums over samples, elementwise functions and spectra, laid out as in `cases_matrix`."""

import numpy as np
import scipy
import sympy as sp
from numpy.linalg import eigvalsh, inv, norm, svdvals
from sympy import Sum, exp, log

import eefsym as ee
from tests.codegen.cases_matrix import A, C, H, N, S, U, p, s, t, x, y

i, j, k = sp.symbols("i j k", integer=True)
w = sp.MatrixSymbol("w", p, 1)
ROWS, COLS = (i, 0, N - 1), (j, 0, p - 1)
row = H[i : i + 1, :].T
softplus = sp.Lambda(t, log(1 + exp(t)))

FUNCTION_CASES = {
    "logistic": (
        (H, y, w),
        Sum(log(1 + exp(-y[i, 0] * (H * w)[i, 0])), ROWS) / N,
        lambda H, y, w: np.logaddexp(0, -y * (H @ w)).mean(),
    ),
    "moments": (
        (x, s),
        Sum(i * (x[i, 0] - s) ** 3, ROWS),
        lambda x, s: np.arange(len(x)) @ (x - s) ** 3,
    ),
    "lagged": (
        (x, t),
        Sum((x[i, 0] - t * x[i - 1, 0]) ** 2, (i, 1, N - 1)),
        lambda x, t: np.sum((x[1:] - t * x[:-1]) ** 2),
    ),
    "log_sum_exp": (
        (H,),
        Sum(log(Sum(exp(H[i, j]), COLS)), ROWS),
        lambda H: scipy.special.logsumexp(H, axis=1).sum(),
    ),
    "pairs": (
        (x, y),
        Sum(sp.Abs(x[i, 0] - y[j, 0]), ROWS, (j, 0, N - 1)),
        lambda x, y: abs(x[:, None] - y).sum(),
    ),
    "product": ((C, s), sp.Product(C[i, i] + s, ROWS), lambda C, s: np.prod(C.diagonal() + s)),
    "radial": (
        (H, U, s),
        sp.FunctionMatrix(N, N, sp.Lambda((i, k), exp(-Sum((H[i, j] - U[k, j]) ** 2, COLS) / s))),
        lambda H, U, s: np.exp(-((H[:, None] - U) ** 2).sum(axis=-1) / s),
    ),
    "scatter": (
        (H, w, x),
        ee.sum(x[i, 0] ** 2 * (row - w) * (row - w).T, ROWS),
        lambda H, w, x: (H - w).T * x**2 @ (H - w),
    ),
    "distances": (
        (H, w, S),
        ee.sum(sp.sqrt(sp.Trace((row - w).T * S**-1 * (row - w))), ROWS),
        lambda H, w, S: np.sqrt(((H - w) @ inv(S) * (H - w)).sum(axis=1)).sum(),
    ),
    "gradient": (
        (H, w, y),
        ee.sum((y[i, 0] - sp.tanh(sp.Trace(row.T * w))) * row / ee.norm(row), ROWS),
        lambda H, w, y: (y - np.tanh(H @ w)) / norm(H, axis=1) @ H,
    ),
    "layer": (
        (H, w, x),
        sp.HadamardProduct(x, (H * w + x).applyfunc(softplus)),
        lambda H, w, x: x * np.logaddexp(0, H @ w + x),
    ),
    "squares": ((A, s), sp.HadamardPower(A * A.T, 2) * s, lambda A, s: (A @ A.T) ** 2 * s),
    "leverage": (
        (H,),
        sp.DiagonalOf(H * (H.T * H) ** -1 * H.T),
        lambda H: (H @ np.linalg.pinv(H)).diagonal(),
    ),
    "factor_model": (
        (U, x, y),
        (sp.DiagMatrix(x.applyfunc(exp)) + U * U.T) ** -1 * y,
        lambda U, x, y: inv(np.diag(np.exp(x)) + U @ U.T) @ y,
    ),
    "condition": (
        (C,),
        ee.eigenvalue(C, 0) / ee.eigenvalue(C, N - 1),
        lambda C: np.linalg.cond(C),
    ),
    "noise_floor": (
        (C,),
        Sum(log(ee.eigenvalue(C, i)), (i, 1, N - 1)),
        lambda C: np.log(eigvalsh(C)[:-1]).sum(),
    ),
    "singular": (
        (H,),
        ee.singular_value(H, 1) + ee.norm(H.T, "nuc") + ee.norm(H, 2) * ee.rank(H * H.T),
        lambda H: svdvals(H) @ [3, 2],
    ),
    "norms": (
        (H, x),
        ee.norm(H) + ee.norm(H, 1) / ee.norm(H, sp.oo) + ee.norm(x.T, 1) * ee.norm(x, sp.oo),
        lambda H, x: norm(H) + norm(H, 1) / norm(H, np.inf) + norm(x, 1) * norm(x, np.inf),
    ),
    "pseudoinverse": ((H, U), ee.pinv(H * U.T), lambda H, U: np.linalg.pinv(H @ U.T, 1e-10)),
    "exponential": ((A, t), ee.expm(t * A), lambda A, t: scipy.linalg.expm(t * A)),
    "adjugate": ((A,), ee.adjugate(A), lambda A: np.linalg.det(A) * inv(A)),
    "power": ((A, x), A**N * x, lambda A, x: np.linalg.matrix_power(A, len(A)) @ x),
    "kronecker_solve": (
        (A, S, H, U),
        sp.KroneckerProduct(U.T, H) * sp.Inverse(sp.KroneckerProduct(A, S)) * ee.vec(H.T),
        lambda A, S, H, U: np.kron(U.T, H) @ inv(np.kron(A, S)) @ H.ravel(),
    ),
    "commutation": (
        (H,),
        ee.commutation(N, p) * ee.vec(H) + ee.unit(N * p, 1),
        lambda H: H.ravel() + np.eye(H.size)[1],
    ),
}
