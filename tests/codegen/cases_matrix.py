"""Matrix expressions: name -> (arguments, formula, the same in dense NumPy)."""

import numpy as np
import sympy as sp
from numpy.linalg import det, inv, slogdet
from sympy import Adjoint, Determinant, Identity, MatrixSymbol, OneMatrix, Q, Trace, log

N, p = sp.symbols("N p", integer=True, positive=True)
s, g = sp.symbols("s g", positive=True)
t = sp.Symbol("t", real=True)
A, B, C, D = (MatrixSymbol(name, N, N) for name in "ABCD")
H, U = (MatrixSymbol(name, N, p) for name in "HU")
S = MatrixSymbol("S", p, p)
x, y = (MatrixSymbol(name, N, 1) for name in "xy")
I = Identity(N)
P = H * (H.T * H) ** -1 * H.T
LOW_RANK = s * I + U * U.T
GIVEN = [Q.positive_definite(C), Q.positive_definite(D), Q.positive_definite(S)]


def sample(args, rows, cols, seed=0, is_complex=False):
    rng = np.random.default_rng(seed)

    def draw(arg):
        if not arg.is_Matrix:
            return rng.uniform(0.5, 2)
        shape = [int(size.subs({N: rows, p: cols})) for size in arg.shape]
        value = rng.normal(size=shape) + (1j * rng.normal(size=shape) if is_complex else 0)
        if arg in (C, D, S):
            value = value @ value.conj().T + np.eye(len(value))
        return value[:, 0] if arg.cols == 1 else value

    return [draw(arg) for arg in args]


def eye(a):
    return np.eye(len(a))


def projector(H):
    return H @ np.linalg.pinv(H)


def log_det(a):
    return slogdet(a)[1]


def low_rank(U, s):
    return s * eye(U) + U @ U.conj().T


CASES = {
    "solve": ((A, x), A**-1 * x, lambda A, x: inv(A) @ x),
    "right_solve": ((A, B), B * A.T**-1, lambda A, B: B @ inv(A.T)),
    "inverse": ((C,), C**-1, inv),
    "determinant": ((A, t), Determinant(t * A), lambda A, t: det(t * A)),
    "log_det": ((C,), log(Determinant(2 * sp.pi * C)), lambda C: log_det(2 * np.pi * C)),
    "log_abs_det": ((A,), log(sp.Abs(Determinant(A))), log_det),
    "quadratic": (
        (C, x, y),
        (x - y).T * C**-1 * (x - y),
        lambda C, x, y: (x - y) @ inv(C) @ (x - y),
    ),
    "least_squares": ((H, x), (H.T * H) ** -1 * H.T * x, lambda H, x: np.linalg.pinv(H) @ x),
    "residual": ((H, x), Trace(x.T * (I - P) * x), lambda H, x: x @ x - x @ projector(H) @ x),
    "projector": ((H,), P, projector),
    "projector_trace": ((H,), Trace(I - P), lambda H: len(H) - H.shape[1]),
    "projector_update": (
        (H, x, g),
        Trace(x.T * (I + g * P) ** -1 * x) + log(Determinant(I + g * P)),
        lambda H, x, g: x @ inv(eye(H) + g * projector(H)) @ x + H.shape[1] * np.log1p(g),
    ),
    "weighted": (
        (H, C, x),
        (H.T * C**-1 * H) ** -1 * H.T * C**-1 * x,
        lambda H, C, x: inv(H.T @ inv(C) @ H) @ H.T @ inv(C) @ x,
    ),
    "ridge": (
        (H, x, s),
        (H.T * H + s * Identity(p)) ** -1 * H.T * x,
        lambda H, x, s: inv(low_rank(H.T, s)) @ H.T @ x,
    ),
    "low_rank_likelihood": (
        (U, x, s),
        -(Trace(x.T * LOW_RANK**-1 * x) + log(Determinant(2 * sp.pi * LOW_RANK))) / 2,
        lambda U, x, s: -(x @ inv(low_rank(U, s)) @ x + log_det(2 * np.pi * low_rank(U, s))) / 2,
    ),
    "low_rank_prior": (
        (H, S, x, s),
        S * H.T * (H * S * H.T + s * I) ** -1 * x,
        lambda H, S, x, s: S @ H.T @ inv(H @ S @ H.T + s * eye(H)) @ x,
    ),
    "low_rank_unsymmetric": (
        (H, U, x, t),
        (t * I + U * H.T) ** -1 * x * Determinant(t * I + U * H.T),
        lambda H, U, x, t: inv(t * eye(H) + U @ H.T) @ x * det(t * eye(H) + U @ H.T),
    ),
    "rank_one": ((x, y), (I + x * x.T) ** -1 * y, lambda x, y: y - x * (x @ y) / (1 + x @ x)),
    "centring": ((x,), Trace(x.T * (I - OneMatrix(N, N) / N) * x), lambda x: len(x) * x.var()),
    "kalman": (
        (C, H, S),
        C - C * H * (H.T * C * H + S) ** -1 * H.T * C,
        lambda C, H, S: inv(inv(C) + H @ inv(S) @ H.T),
    ),
    "stein": (
        (C,),
        Trace(C) - log(Determinant(C)) - N,
        lambda C: np.trace(C) - log_det(C) - len(C),
    ),
    "bhattacharyya": (
        (C, D),
        log(Determinant((C + D) / 2)) - log(Determinant(C) * Determinant(D)) / 2,
        lambda C, D: log_det((C + D) / 2) - (log_det(C) + log_det(D)) / 2,
    ),
    "jeffreys": (
        (C, D),
        Trace(C**-1 * D + D**-1 * C) - 2 * N,
        lambda C, D: np.trace(inv(C) @ D + inv(D) @ C) - 2 * len(C),
    ),
    "blocks": (
        (A, H, S),
        sp.Inverse(sp.BlockMatrix([[A, H], [H.T, S]])),
        lambda A, H, S: inv(np.block([[A, H], [H.T, S]])),
    ),
    "kronecker": (
        (A, S),
        sp.Inverse(sp.KroneckerProduct(A, S)),
        lambda A, S: inv(np.kron(A, S)),
    ),
    "entries": (
        (A, B, x),
        sp.HadamardProduct(A, B**3) * sp.DiagMatrix(x) * A[1, 0],
        lambda A, B, x: A * (B @ B @ B) * x * A[1, 0],
    ),
    "explicit": ((s, t), sp.Matrix([[s, t], [1, s * t]]), lambda s, t: [[s, t], [1, s * t]]),
}

COMPLEX_CASES = {
    "complex_residual": (
        (H, x),
        Trace(Adjoint(x) * (I - H * (Adjoint(H) * H) ** -1 * Adjoint(H)) * x),
        lambda H, x: np.linalg.norm(x - projector(H) @ x) ** 2,
    ),
    "complex_capacity": (
        (U, s),
        log(Determinant(I + U * Adjoint(U) / s)),
        lambda U, s: log_det(low_rank(U, s) / s),
    ),
    "complex_general": (
        (A, C, x),
        Determinant(A) * A.T * Adjoint(A) ** -1 * C**-1 * x,
        lambda A, C, x: det(A) * A.T @ inv(A.conj().T) @ inv(C) @ x,
    ),
}


def of_fixed_size(case, rows, cols):
    """The arguments, formula and givens of a case, with numbers for its sizes."""
    args, expr, given = sp.Tuple(case[0], case[1], tuple(GIVEN)).xreplace({N: rows, p: cols})
    return args, expr, list(given)
