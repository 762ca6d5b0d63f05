"""Residual sums in rational arithmetic, as a reference that shares nothing with the code."""

from flint import fmpq, fmpq_mat


def rational(value):
    return fmpq(*value.as_integer_ratio())


def exact_rss(columns, x):
    """The residual sum of x on the first 1, 2, ... of the columns, which hold rationals."""
    y = fmpq_mat([[rational(value)] for value in x.tolist()])
    sums = []
    for count in range(1, len(columns) + 1):
        A = fmpq_mat(columns[:count])
        residual = y - A.transpose() * (A * A.transpose()).solve(A * y)
        sums.append(float((residual.transpose() * residual)[0, 0]))
    return sums


def powers(t, degree):
    return [[rational(value) ** power for value in t.tolist()] for power in range(degree + 1)]


def columns_of(H):
    return [[rational(value) for value in column] for column in H.T.tolist()]
