"""A NumPy kernel from `lambdify` gives the same bits for one point, a few points and very many."""

import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_array_equal

import eefsym as ee

x, y = sp.symbols("x y", real=True)
a, b = sp.symbols("a b", positive=True)


@pytest.mark.parametrize(
    ("args", "expr"),
    [
        ([x, y], (x - sp.sin(x)) / (x * x - y)),
        ([x, y], (sp.Piecewise((sp.exp(x), x > y), (y, x > 0), (sp.erf(y), True)), x, y + 1, 2)),
        ([a, b], a * sp.log(a / b) - a + b),
    ],
    ids=["series", "choices", "routines"],
)
def test_long_arrays_give_the_bits_of_short_ones(args, expr):
    kernel = ee.lambdify(args, expr)
    rng = np.random.default_rng(0)
    # The first block takes one side of each choice. The last overlaps it, and has odd points.
    few = np.array([0.25, 3, 1e-200, 1e200, np.nan, *rng.uniform(0.1, 9, 20)])
    few[::2] *= 1 if args[0].is_positive else -1
    picks = np.r_[np.ones(33_001, int), np.arange(len(few))]
    for other in (np.float64(0.5), np.roll(abs(few), 7)):
        short = np.array(kernel(few, other))
        long = kernel(few[picks], other[picks] if other.ndim else other)
        assert_array_equal(long, short[..., picks])
        assert_array_equal(np.transpose(list(map(kernel, *np.broadcast_arrays(few, other)))), short)


def test_long_arrays_broadcast_and_are_left_as_they_were():
    rows, cols = np.arange(100.0)[:, None], np.arange(200.0)[::-2]
    assert_array_equal(ee.lambdify([x, y], x * x - y * y)(rows, cols), rows**2 - cols**2)
    assert_array_equal(cols, np.arange(199, 0, -2))


def test_a_doubt_about_a_shared_argument_concerns_every_point():
    values = ee.lambdify([x, y], x / (1 + y * y))(np.full(5000, 1e300), 1e160)
    np.testing.assert_allclose(values, 1e-20, 1e-15)


@pytest.mark.parametrize(
    "expr",
    [
        (-y + sp.sqrt(y * y - 4 * x)) / (2 * x),
        sp.Piecewise((sp.sqrt(x) / y, (x > y) & ~sp.Eq(x, 3)), (sp.Max(x, y), True)),
        sp.log(1 + sp.exp(x)) - sp.tanh(y) ** 3,
    ],
)
@pytest.mark.filterwarnings("error")
def test_pythons_numbers_give_the_bits_of_arrays_even_where_python_would_raise(expr):
    kernel = ee.lambdify([x, y], expr)
    values = [0, -0.0, 3, -2.5, 1e-9, 1e300, np.inf, np.nan]
    points = [(first, second) for first in values for second in values]
    singly = [kernel(*point) for point in points]
    assert {type(value) for value in singly} == {np.float64}
    assert_array_equal(singly, kernel(*np.transpose(points)))


@pytest.mark.parametrize("target", ["numpy", "c"])
def test_a_small_call_is_checked_and_broadcast_like_a_large_one(target):
    kernel = ee.lambdify([a, x], a * x + 1, target)
    table = np.arange(1.0, 7).reshape(2, 3)
    table.flags.writeable = False
    for first, second in (table.T, 2.0), (table, table[:, ::-1]), (table[:, :1], table[0]):
        assert_array_equal(kernel(first, x=second), first * second + 1, strict=True)
    assert kernel(np.empty(0), 1.0).shape == (0,)
    for first in -1.0, -table:
        with pytest.raises(ValueError, match="a must be positive"):
            kernel(first, 1.0)


def test_shapes_that_do_not_broadcast_are_named():
    kernel = ee.lambdify([a, b, x], sp.exp(a * x) - sp.exp(b * x))
    with pytest.raises(ValueError, match=r"do not broadcast: b \(2,\), x \(3,\)"):
        kernel(1.0, np.ones(2), np.ones(3))
