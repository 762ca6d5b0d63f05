"""Entries of products, and other sums over indices, are computed as matrix products."""

import numpy as np
import pytest
import sympy as sp

import eefsym as ee

n, r = sp.symbols("n r", integer=True, positive=True)
s, i, j = sp.symbols("s i j")
A, U, v = sp.MatrixSymbol("A", n, n), sp.MatrixSymbol("U", n, r), sp.MatrixSymbol("v", n, 1)
COVARIANCE = s * sp.Identity(n) + U * U.T
SUMS = [
    (v.T * COVARIANCE**-1 * v)[0, 0],
    (v.T * COVARIANCE * A * v)[0, 0],
    ((v - A * v).T * A**-1 * (v - A.T * v))[0],
    (v.T * U * (U.T * U) ** -1 * U.T * v)[0, 0] / (v.T * v)[0, 0],
    (v.T * (A + s * A.T + v * v.T) * U)[0, 1],
    (v.adjoint() * A**-1 * v)[0, 0],
    (v.adjoint() * U * U.adjoint() * v)[0, 0],
    (A * U)[2, 0],
    sp.Sum(A[i, i], (i, 0, n - 1)),
    sp.Sum((v[i, 0] - s) ** 2, (i, 0, n - 1)),
    sp.Sum(U[i, j] - v[i, 0] + U[0, j], (i, 0, n - 1), (j, 0, r - 1)),
]


@pytest.mark.parametrize("expr", SUMS, ids=range(len(SUMS)))
def test_a_sum_equals_its_terms_added_one_by_one(expr):
    rng = np.random.default_rng(0)
    data = {m: rng.integers(-9, 9, shape) for m, shape in [(A, (3, 3)), (U, (3, 2)), (v, (3, 1))]}
    if expr.has(sp.conjugate):
        data = {m: value + 1j * value[::-1] for m, value in data.items()}
    numbers = {m: sp.ImmutableMatrix(value) for m, value in data.items()} | {n: 3, r: 2, s: 5}
    expected = expr.xreplace(numbers).doit().doit()
    value = ee.lambdify([A, U, v, s], expr)(*data.values(), 5)
    assert value == pytest.approx(complex(expected), rel=1e-12)


def test_squared_residuals_are_not_multiplied_out():
    f = ee.lambdify([v, s], sp.Sum((v[i, 0] - s) ** 2, (i, 0, n - 1)))
    assert f(1e9 + np.array([1.0, 2, 6]), 1e9 + 3) == 14


def test_an_entry_keeps_the_low_rank_plan():
    ones = np.ones(200_000)
    f = ee.lambdify([U, v, s], (v.T * COVARIANCE**-1 * v)[0, 0])
    assert f(ones[:, None], ones, 200_000) == pytest.approx(0.5)
