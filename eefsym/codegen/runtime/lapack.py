"""Matrix helpers for NumPy. A matrix is the last two axes of an array, and batch axes lead."""

from typing import Any

import numpy as np
import scipy

_EPSILON = 2.0**-52

# Up to this order, a stack of systems is solved row by row across the whole stack.
_SMALL = 32


def _fill(rows: float, cols: float, value: Any) -> Any:
    value = np.asarray(value)
    return np.full((*value.shape, int(rows), int(cols)), value[..., None, None])


def _scale(scalar: Any, a: Any) -> Any:
    return np.asarray(scalar)[..., None, None] * a


def _either(condition: Any, a: Any, b: Any) -> Any:
    return np.where(np.asarray(condition)[..., None, None], a, b)


def _adjoint(a: Any) -> Any:
    return a.mT.conj()


def _diag(column: Any) -> Any:
    index = np.arange(column.shape[-2])
    return np.where(index[:, None] == index, column, 0)


def _diagonal(a: Any) -> Any:
    return np.diagonal(a, axis1=-2, axis2=-1)[..., None]


def _block(a: Any, top: float, bottom: float, left: float, right: float) -> Any:
    return a[..., int(top) : int(bottom), int(left) : int(right)]


def _same_batch(*arrays: Any) -> list[Any]:
    batch = np.broadcast_shapes(*(a.shape[:-2] for a in arrays))
    return [np.broadcast_to(a, batch + a.shape[-2:]) for a in arrays]


def _beside(a: Any, b: Any) -> Any:
    return np.concatenate((a, b) if a.ndim == b.ndim == 2 else _same_batch(a, b), axis=-1)


def _above(a: Any, b: Any) -> Any:
    return _beside(a.mT, b.mT).mT


def _kron(a: Any, b: Any) -> Any:
    product = a[..., :, None, :, None] * b[..., None, :, None, :]
    shape = a.shape[-2] * b.shape[-2], a.shape[-1] * b.shape[-1]
    return product.reshape(product.shape[:-4] + shape)


def _matmul(a: Any, b: Any) -> Any:
    if a.ndim == 2 < b.ndim and b.shape[-1] == 1:
        return (b[..., 0] @ a.T)[..., None]
    return a @ b


def _trace(a: Any) -> Any:
    return np.trace(a, axis1=-2, axis2=-1)


def _inner(a: Any, b: Any) -> Any:
    """The trace of a' b."""
    return np.einsum("...ij,...ij", a.conj(), b)


def _sum_squares(a: Any) -> Any:
    if a.ndim == 2:
        entries = a.ravel("K")
        return np.vdot(entries, entries).real
    return _inner(a, a).real


def _corner(a: Any) -> Any:
    return a[..., 0, 0].real[()]


def _log_diagonal(a: Any) -> Any:
    return np.log(np.abs(a.diagonal(0, -2, -1))).sum(axis=-1)


def _asymmetry(a: Any) -> Any:
    """The largest entry of a - a', as a share of the largest entry of a."""
    if (a == _adjoint(a)).all():
        return np.zeros(a.shape[:-2])[()]
    return np.abs(a - _adjoint(a)).max(axis=(-2, -1)) / np.abs(a).max(axis=(-2, -1))


def _try_cholesky(a: Any) -> Any:
    if a.ndim > 2:
        try:
            return np.linalg.cholesky(a)
        except np.linalg.LinAlgError:
            return None
    # The transpose of a row-major matrix is the column-major conjugate that LAPACK wants.
    lower, info = scipy.linalg.get_lapack_funcs("potrf", [a])(a.T, lower=True)
    return None if info else lower.conj()


def _cholesky(a: Any) -> Any:
    """L with L L' = a; or I with -1 in its corner if a is singular, and -2 if it is indefinite."""
    size, diagonal = a.shape[-1], a.diagonal(0, -2, -1).real
    slack = 4 * size * _EPSILON * np.abs(diagonal)
    is_finite = np.isfinite(a).all()
    lower = _try_cholesky(a) if is_finite else None
    if lower is not None and (lower.diagonal(0, -2, -1).real ** 2 > slack).all():
        return lower
    if a.ndim > 2:
        return np.stack([_cholesky(one) for one in a])
    if not is_finite:
        return np.full_like(a, np.nan)
    lower = np.eye(size, dtype=a.dtype)
    lower[0, 0] = -2 if _try_cholesky(a + np.diag(16 * slack + 1e-300)) is None else -1
    return lower


def _as_columns(solve: Any, b: Any) -> Any:
    """Apply one solver to a stack of right-hand sides at once."""
    if b.ndim == 2:
        return solve(b)
    columns = np.moveaxis(b, -2, 0)
    solved = solve(columns.reshape(len(columns), -1)) if b.size else columns
    return np.moveaxis(solved.reshape(columns.shape), 0, -2)


def _solve_lower(lower: Any, b: Any) -> Any:
    if lower.ndim == 2:
        trsm = scipy.linalg.get_blas_funcs("trsm", [lower, b])
        return _as_columns(lambda columns: trsm(1.0, lower, columns, lower=True), b)
    lower, b = _same_batch(lower, b)
    x = np.empty(b.shape, np.result_type(lower, b))
    if lower.shape[-1] > _SMALL:
        for index in np.ndindex(b.shape[:-2]):
            x[index] = _solve_lower(lower[index], b[index])
        return x
    for i in range(lower.shape[-1]):
        known = np.einsum("...j,...jk->...k", lower[..., i, :i], x[..., :i, :])
        x[..., i, :] = (b[..., i, :] - known) / lower[..., i, i, None]
    return x


def _solve_upper(lower: Any, b: Any) -> Any:
    """Solve L' x = b. With its rows and columns reversed, L' is lower triangular."""
    if lower.ndim == 2:
        trsm = scipy.linalg.get_blas_funcs("trsm", [lower, b])
        return _as_columns(lambda columns: trsm(1.0, lower, columns, lower=True, trans_a=2), b)
    return _solve_lower(_adjoint(lower)[..., ::-1, ::-1], b[..., ::-1, :])[..., ::-1, :]


def _qr(a: Any) -> tuple[Any, Any]:
    """Q and R' with a = Q R, where Q has as many columns as a can have rank."""
    if a.ndim > 2:
        q, r = np.linalg.qr(a)
        return q, _adjoint(r)
    rank = min(a.shape)
    geqrf, orgqr = scipy.linalg.get_lapack_funcs(("geqrf", "orgqr"), [a])
    packed, scales, _, _ = geqrf(a, lwork=64 * a.shape[1])
    r = packed[:rank] * (np.arange(rank)[:, None] <= np.arange(a.shape[1]))
    return orgqr(packed[:, :rank], scales, lwork=64 * rank, overwrite_a=True)[0], _adjoint(r)


def _is_deficient(lower: Any, rows: float) -> Any:
    """Whether some column of Q R is, to rounding, a combination of those before it."""
    sizes = np.abs(lower)
    slack = 16 * _EPSILON * (rows * lower.shape[-1]) ** 0.5
    return (sizes.diagonal(0, -2, -1) <= slack * sizes.max(axis=-1)).any(axis=-1)


def _lu(a: Any) -> tuple[Any, Any]:
    """The packed factors and the pivots. NumPy's own routines take a stack as it is."""
    if a.ndim > 2:
        return a, np.linalg.slogdet(a)
    return scipy.linalg.get_lapack_funcs("getrf", [a])(a)[:2]


def _lu_solve(factors: tuple[Any, Any], b: Any) -> Any:
    packed, pivots = factors
    if packed.ndim > 2:
        return np.linalg.solve(packed, b)
    getrs = scipy.linalg.get_lapack_funcs("getrs", [packed, b])
    return _as_columns(lambda columns: getrs(packed, pivots, columns)[0], b)


def _lu_sign(factors: tuple[Any, Any]) -> Any:
    packed, pivots = factors
    if packed.ndim > 2:
        return pivots.sign
    swaps = np.count_nonzero(pivots != np.arange(len(pivots)))
    return (-1) ** swaps * np.sign(packed.diagonal()).prod()


def _lu_log(factors: tuple[Any, Any]) -> Any:
    packed, pivots = factors
    return pivots.logabsdet if packed.ndim > 2 else _log_diagonal(packed)


def _triangular_quotient(a: Any, b: Any) -> Any:
    """b^-1 a for lower triangular a and b, skipping most of the zeros."""
    size = a.shape[-1]
    if size < 128 or a.ndim > 2 or b.ndim > 2:
        return _solve_lower(b, a)
    half = size // 2
    x = np.zeros_like(a)
    x[:half, :half] = _triangular_quotient(a[:half, :half], b[:half, :half])
    x[half:, half:] = _triangular_quotient(a[half:, half:], b[half:, half:])
    trmm = scipy.linalg.get_blas_funcs("trmm", [a, b])
    known = trmm(1.0, x[:half, :half], b[half:, :half], side=1, lower=True)
    x[half:, :half] = _solve_lower(b[half:, half:], a[half:, :half] - known)
    return x


def _divergence(a: Any, b: Any, plus: Any, minus: Any) -> Any:
    """tr(B^-1 A) - n - log det(B^-1 A), from the Cholesky factors; A - B is plus - minus.

    With M M' = b^-1 A b'^-1, it is the sum of the squares below M's diagonal, and of d - log(1 + d)
    for d = M[i, i]**2 - 1. Where it is small, M is found again from the exact difference.
    """
    size, index = a.shape[-1], np.arange(a.shape[-1])
    m = _triangular_quotient(a, b)
    pivots = np.abs(m[..., index, index])
    m[..., index, index] = 0
    total = _sum_squares(m) + ((pivots - 1) * (pivots + 1) - 2 * np.log(pivots)).sum(axis=-1)
    is_near = (total < min(1e-3 * size, 0.25)) & (_corner(a) > 0) & (_corner(b) > 0)
    if not is_near.any():
        return total
    difference = plus - minus
    if m.ndim > 2:
        b, difference = (x[is_near] for x in _same_batch(m, b, difference)[1:])
    excess = _solve_lower(b, _adjoint(_solve_lower(b, difference)))
    excess = (excess + _adjoint(excess)) / 2
    m = _try_cholesky(excess + np.eye(size))
    m[..., index, index] = 0
    below = (np.abs(m) ** 2).sum(axis=-1)
    d = excess[..., index, index].real - below
    series = d * d * np.polyval([(-1) ** k / k for k in range(10, 1, -1)], d)
    total = np.array(total)
    total[is_near] = (below + np.where(np.abs(d) < 0.02, series, d - np.log1p(d))).sum(axis=-1)
    return total[()]
