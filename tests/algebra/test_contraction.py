import pytest
import sympy as sp

from eefsym.algebra.contraction import as_traces

n, p = sp.symbols("n p", integer=True, positive=True)
i, j, c = sp.symbols("i j c")
A, H = sp.MatrixSymbol("A", n, n), sp.MatrixSymbol("H", n, p)
x, y = sp.MatrixSymbol("x", n, 1), sp.MatrixSymbol("y", n, 1)
ROWS, COLS = (i, 0, n - 1), (j, 0, n - 1)
VALUES = {
    A: sp.ImmutableMatrix([[2, 1, 0], [3, sp.I, 5], [1, 4, 7]]),
    H: sp.ImmutableMatrix([[1, 2], [0, 3], [5, 1]]),
    x: sp.ImmutableMatrix([1, 2 * sp.I, 4]),
    y: sp.ImmutableMatrix([3, -1, 2]),
    sp.Identity(n): sp.ImmutableMatrix.eye(3),
    sp.OneMatrix(n, 1): sp.ImmutableMatrix.ones(3, 1),
}


def value_of(expr):
    return sp.expand(expr.xreplace(VALUES).xreplace({n: 3, p: 2}).doit())


@pytest.mark.parametrize(
    "total",
    [
        ((x - y).T * (A + c * sp.Identity(n)) * x)[0, 0],
        (x.T * H * H.T * y)[0, 0],
        (x.adjoint() * A * x)[0, 0],
        sp.Sum((x[i, 0] - c) ** 2, ROWS),
        sp.Sum(A[i, i], ROWS),
        sp.Sum(A[i, j] * A[j, i] + A[i, j] ** 2 + x[i, 0] * y[j, 0], ROWS, COLS),
    ],
    ids=range(6),
)
def test_a_sum_over_entries_equals_its_traces(total):
    traces = as_traces(total)
    assert not traces.has(sp.Sum)
    assert value_of(traces) == value_of(total)


@pytest.mark.parametrize(
    "total",
    [
        sp.Sum(x[i, 0] ** 3, ROWS),
        sp.Sum(x[i, 0], (i, 1, n - 1)),
        sp.Sum(x[i, 0], (i, 0, p - 1)),
        sp.Sum(i * x[i, 0], ROWS),
        sp.Sum(1 / x[i, 0], ROWS),
        sp.Sum(A[i, 0], ROWS),
        sp.Sum(A[i, j], (j, 0, i), ROWS),
        sp.Sum(x[i, 0], ROWS, (j, 0, c - 1)),
        sp.Sum((A[i, i] + x[i, 0]) * y[i, 0], ROWS),
    ],
    ids=range(9),
)
def test_any_other_sum_is_left_alone(total):
    assert as_traces(total) is None
