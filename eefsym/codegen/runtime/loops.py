"""Matrix helpers as plain loops: Numba compiles them, and mpmath runs them on its own numbers."""

from typing import Any

import numpy as np

from eefsym.codegen.runtime.jitted import _EPSILON, _inline, _jit, _log, _log1p_shortfall, _sqrt


@_inline
def _fill(rows: float, cols: float, value: Any) -> Any:
    return np.full((int(rows), int(cols)), value)


@_inline
def _adjoint(a: Any) -> Any:
    out = np.empty((a.shape[1], a.shape[0]), a.dtype)
    for i in range(a.shape[0]):
        for j in range(a.shape[1]):
            out[j, i] = a[i, j].conjugate()
    return out


@_inline
def _combine(a: Any, sign: float, b: Any) -> Any:
    out = np.empty(a.shape, a.dtype)
    for i in range(a.size):
        out.flat[i] = a.flat[i] + sign * b.flat[i]
    return out


@_inline
def _place(out: Any, a: Any, top: int, left: int, scale: Any) -> None:
    for i in range(a.shape[0]):
        for j in range(a.shape[1]):
            out[top + i, left + j] = scale * a[i, j]


@_inline
def _scale(scalar: Any, a: Any) -> Any:
    out = np.empty(a.shape, a.dtype)
    _place(out, a, 0, 0, scalar)
    return out


@_inline
def _either(condition: bool, a: Any, b: Any) -> Any:
    return _scale(1.0, a) if condition else _scale(1.0, b)


@_inline
def _diag(column: Any) -> Any:
    out = np.zeros((len(column), len(column)), column.dtype)
    for i in range(len(column)):
        out[i, i] = column[i, 0]
    return out


@_inline
def _diagonal(a: Any) -> Any:
    out = np.empty((len(a), 1), a.dtype)
    for i in range(len(a)):
        out[i, 0] = a[i, i]
    return out


@_inline
def _block(a: Any, top: float, bottom: float, left: float, right: float) -> Any:
    return a[int(top) : int(bottom), int(left) : int(right)].copy()


@_inline
def _beside(a: Any, b: Any) -> Any:
    out = np.empty((len(a), a.shape[1] + b.shape[1]), a.dtype)
    _place(out, a, 0, 0, 1.0)
    _place(out, b, 0, a.shape[1], 1.0)
    return out


@_inline
def _above(a: Any, b: Any) -> Any:
    out = np.empty((len(a) + len(b), a.shape[1]), a.dtype)
    _place(out, a, 0, 0, 1.0)
    _place(out, b, len(a), 0, 1.0)
    return out


@_jit
def _kron(a: Any, b: Any) -> Any:
    out = np.empty((len(a) * len(b), a.shape[1] * b.shape[1]), a.dtype)
    for i in range(a.shape[0]):
        for j in range(a.shape[1]):
            _place(out, b, i * len(b), j * b.shape[1], a[i, j])
    return out


@_jit
def _matmul(a: Any, b: Any) -> Any:
    out = np.zeros((len(a), b.shape[1]), a.dtype)
    for i in range(len(a)):
        for k in range(len(b)):
            entry = a[i, k]
            for j in range(b.shape[1]):
                out[i, j] += entry * b[k, j]
    return out


@_inline
def _trace(a: Any) -> Any:
    total = a[0, 0]
    for i in range(1, len(a)):
        total += a[i, i]
    return total


@_inline
def _inner(a: Any, b: Any) -> Any:
    """The trace of a' b."""
    total = 0.0
    for i in range(a.size):
        total += a.flat[i].conjugate() * b.flat[i]
    return total


@_inline
def _sum_squares(a: Any) -> Any:
    return _inner(a, a).real


@_inline
def _corner(a: Any) -> Any:
    return a[0, 0].real


@_inline
def _log_diagonal(a: Any) -> Any:
    total = 0.0
    for i in range(len(a)):
        total += _log(abs(a[i, i]))
    return total


@_inline
def _asymmetry(a: Any) -> Any:
    """The largest entry of a - a', as a share of the largest entry of a."""
    differs = False
    for i in range(len(a)):
        for j in range(i + 1):
            differs |= a[i, j] != a[j, i].conjugate()
    worst = largest = 0.0
    for i in range(len(a) if differs else 0):
        for j in range(i + 1):
            worst = max(worst, abs(a[i, j] - a[j, i].conjugate()))
            largest = max(largest, abs(a[i, j]))
    return worst / largest if largest else worst


@_inline
def _try_cholesky(a: Any, lower: Any, boost: Any, slack: Any) -> bool:
    """Factor a + boost diag(a), unless some pivot is no more than `slack` of its entry."""
    for j in range(len(a)):
        entry = a[j, j].real
        pivot = entry + boost * (abs(entry) + 1e-290)
        for k in range(j):
            pivot -= (lower[j, k].conjugate() * lower[j, k]).real
        if pivot <= slack * abs(entry):
            return False
        lower[j, j] = root = _sqrt(pivot)
        inverse = 1 / root
        for i in range(j + 1, len(a)):
            total = 0.5 * a[i, j] + 0.5 * a[j, i].conjugate()
            for k in range(j):
                total -= lower[i, k] * lower[j, k].conjugate()
            lower[i, j] = total * inverse
    return True


@_inline
def _cholesky(a: Any) -> Any:
    """L with L L' = a; or I with -1 in its corner if a is singular, and -2 if it is indefinite."""
    lower, slack = np.zeros(a.shape, a.dtype), 4 * len(a) * _EPSILON
    if not _try_cholesky(a, lower, 0.0, slack):
        code = -1 if _try_cholesky(a, lower, 16 * slack, 0.0) else -2
        for i in range(len(a)):
            for j in range(i + 1):
                lower[i, j] = code if i == 0 else 1 if i == j else 0
    return lower


@_inline
def _solve_lower(lower: Any, b: Any) -> Any:
    x = np.empty(b.shape, b.dtype)
    for j in range(b.shape[1]):
        for i in range(len(b)):
            total = b[i, j]
            for k in range(i):
                total -= lower[i, k] * x[k, j]
            x[i, j] = total * (1 / lower[i, i])
    return x


@_inline
def _solve_upper(lower: Any, b: Any) -> Any:
    """Solve L' x = b."""
    x = np.empty(b.shape, b.dtype)
    for i in range(len(b) - 1, -1, -1):
        for j in range(b.shape[1]):
            total = b[i, j]
            for k in range(i + 1, len(b)):
                total -= lower[k, i].conjugate() * x[k, j]
            x[i, j] = total / lower[i, i].conjugate()
    return x


@_inline
def _reflect(v: Any, scale: Any, x: Any, start: int) -> None:
    """x -= scale v (v' x), over the entries from `start` on."""
    total = 0.0
    for i in range(start, len(x)):
        total += v[i].conjugate() * x[i]
    total *= scale
    for i in range(start, len(x)):
        x[i] -= total * v[i]


@_jit
def _qr(a: Any) -> tuple[Any, Any]:
    """Q and R' with a = Q R, by Householder reflections of the conjugated columns."""
    columns, rank = _adjoint(a), min(a.shape)
    lower = np.zeros((len(columns), rank), a.dtype)
    q = np.zeros((rank, len(a)), a.dtype)
    scales = np.zeros(rank, a.dtype)
    for k in range(rank):
        v = columns[k]
        largest = squares = 0.0
        for i in range(k, len(v)):
            largest = largest if abs(v[i]) <= largest or largest != largest else abs(v[i])
        if largest != 0:
            for i in range(k, len(v)):
                v[i] /= largest
                squares += (v[i].conjugate() * v[i]).real
            norm = _sqrt(squares)
            head = norm * (v[k] / abs(v[k]) if v[k] != 0 else 1.0)
            scales[k] = 1 / (norm * (norm + abs(v[k])))
            v[k] += head
            lower[k, k] = -head * largest
        for j in range(k + 1, len(columns)):
            _reflect(v, scales[k], columns[j], k)
            lower[j, k] = columns[j, k]
    for j in range(rank):
        q[j, j] = 1
        for k in range(j, -1, -1):
            _reflect(columns[k], scales[k], q[j], k)
    return _adjoint(q), lower


@_inline
def _is_deficient(lower: Any, rows: Any) -> bool:
    """Whether some column of Q R is, to rounding, a combination of those before it."""
    slack = 16 * _EPSILON * _sqrt(rows * len(lower))
    for i in range(len(lower)):
        for j in range(i + 1):
            if abs(lower[i, i]) <= slack * abs(lower[i, j]):
                return True
    return False


@_jit
def _lu(a: Any) -> tuple[Any, Any]:
    """The packed factors, and the row that each row was swapped with."""
    packed, pivots = _scale(1.0, a), np.arange(len(a))
    for k in range(len(a)):
        for i in range(k + 1, len(a)):
            if abs(packed[i, k]) > abs(packed[pivots[k], k]):
                pivots[k] = i
        for j in range(len(a)):
            packed[k, j], packed[pivots[k], j] = packed[pivots[k], j], packed[k, j]
        for i in range(k + 1, len(a) if packed[k, k] != 0 else 0):
            packed[i, k] = multiple = packed[i, k] / packed[k, k]
            for j in range(k + 1, len(a)):
                packed[i, j] -= multiple * packed[k, j]
    return packed, pivots


@_jit
def _lu_solve(factors: tuple[Any, Any], b: Any) -> Any:
    packed, pivots = factors
    x = _scale(1.0, b)
    for i in range(len(x)):
        for j in range(x.shape[1]):
            x[i, j], x[pivots[i], j] = x[pivots[i], j], x[i, j]
        for k in range(i):
            for j in range(x.shape[1]):
                x[i, j] -= packed[i, k] * x[k, j]
    for i in range(len(x) - 1, -1, -1):
        for k in range(i + 1, len(x)):
            for j in range(x.shape[1]):
                x[i, j] -= packed[i, k] * x[k, j]
        for j in range(x.shape[1]):
            x[i, j] /= packed[i, i]
    return x


@_inline
def _lu_sign(factors: tuple[Any, Any]) -> Any:
    packed, pivots = factors
    sign = 1.0
    for i in range(len(packed)):
        pivot = packed[i, i] if pivots[i] == i else -packed[i, i]
        sign *= pivot / abs(pivot) if pivot != 0 else pivot
    return sign


@_inline
def _lu_log(factors: tuple[Any, Any]) -> Any:
    return _log_diagonal(factors[0])


@_inline
def _divergence(a: Any, b: Any, plus: Any, minus: Any) -> Any:
    """tr(B^-1 A) - n - log det(B^-1 A), from the Cholesky factors; A - B is plus - minus.

    With M M' = b^-1 A b'^-1, it is the sum of the squares below M's diagonal, and of d - log(1 + d)
    for d = M[i, i]**2 - 1. Where it is small, M is found again from the exact difference.
    """
    size, m = len(a), np.empty(a.shape, a.dtype)
    total, product = 0.0, 1.0
    for i in range(size):
        inverse, squares = 1 / b[i, i].real, 0.0
        for j in range(i):
            entry = a[i, j]
            for k in range(i - j):
                entry -= b[i, j + k] * m[j, j + k]
            m[j, i] = entry = entry * inverse
            squares += (entry.conjugate() * entry).real
        m[i, i] = pivot = abs(a[i, i] * inverse)
        total += squares + (pivot - 1) * (pivot + 1)
        product *= pivot
        if i == size - 1 or not 1e-100 < product < 1e100:
            total, product = total - 2 * _log(product), 1.0
    if not (total < min(1e-3 * size, 0.25) and _corner(a) > 0 and _corner(b) > 0):
        return total
    excess = _solve_lower(b, _adjoint(_solve_lower(b, _combine(plus, -1.0, minus))))
    near = _scale(1.0, excess)
    for i in range(size):
        near[i, i] += 1
    _try_cholesky(near, m, 0.0, 0.0)
    total = 0.0
    for i in range(size):
        below = 0.0
        for j in range(i):
            below += (m[i, j].conjugate() * m[i, j]).real
        total += below + _log1p_shortfall(excess[i, i].real - below)
    return total
