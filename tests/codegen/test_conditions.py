"""A kernel checks each condition that is stated, and adds none of its own."""

import math

import numpy as np
import pytest
import sympy as sp
from sympy import Q

import eefsym as ee
from eefsym import kernels

n, m = sp.symbols("n m", integer=True, positive=True)
a, b = sp.symbols("a b", real=True)
A, B = (sp.MatrixSymbol(name, n, n) for name in "AB")
H, x = sp.MatrixSymbol("H", m, n), sp.MatrixSymbol("x", n, 1)
TURN = np.float32([[0.6, -0.8], [0.8, 0.6]])
MIXED = np.array([[1e12, 0, 0], [0, 1, 0.9], [0, -0.1, 1]])


@pytest.mark.parametrize(
    ("given", "good", "bad", "message"),
    [
        (Q.positive_definite(A), np.eye(2), np.diag([1, -0.5]), "A is not positive definite"),
        (Q.positive_definite(A), np.eye(3), MIXED, "A is not symmetric"),
        (Q.symmetric(A), [[0, 1], [1, 0]], [[1, math.nan], [0, 1]], "A is not symmetric"),
        (Q.positive_definite(A - A**2), np.eye(2) / 2, 2 * np.eye(2), "not symmetric|not positive"),
        (Q.diagonal(A), np.diag([1, 2]), [[1, 0], [1e-9, 1]], "A is not diagonal"),
        (Q.orthogonal(A), TURN, [[0.6, 0.8], [0.8, 0.6]], "A is not orthogonal"),
        (Q.invertible(A), TURN, [[1, 0], [1, 0]], "A is not invertible"),
        (sp.Eq(A**2, A), np.ones((3, 3)) / 3, np.ones((3, 3)), "must hold"),
        (sp.Eq(A**2, sp.ZeroMatrix(n, n)), [[0.3, 0.1], [-0.9, -0.3]], TURN, "must hold"),
        (sp.Eq(sp.Trace(A), 1), np.eye(3) / 3, np.eye(3), r"Trace\(A\) = 1 must hold"),
    ],
)
def test_a_stated_condition_is_checked_though_the_result_does_not_need_it(
    given, good, bad, message
):
    f = ee.lambdify([A], sp.Trace(A), given=[given])
    assert f(good) == pytest.approx(np.trace(good))
    with pytest.raises(ValueError, match=message):
        f(bad)


@pytest.mark.parametrize("target", ["numpy", "c", "mpmath"])
def test_an_equation_between_scalar_arguments_is_checked(target):
    f = ee.lambdify([a, b], a * b, target, given=[sp.Eq(a + b, 1)])
    assert float(f(0.1, 0.9)) == pytest.approx(0.09)
    with pytest.raises(ValueError, match=r"a \+ b = 1 must hold"):
        f(0.5, 0.6)


def test_the_docstring_says_which_checks_are_partial():
    given = [Q.positive_definite(A), Q.positive_definite(B)]
    doc = " ".join(ee.lambdify([A, B], A**-1 * B, given=given).__doc__.split())
    assert "A positive definite; B positive definite (only its symmetry and its diagonal" in doc


@pytest.mark.parametrize("target", ["numpy", "c", "mpmath"])
def test_symmetry_is_judged_in_each_entrys_units(target):
    f = ee.lambdify([A], sp.Trace(A**-1), target, given=[Q.positive_definite(A)])
    single = np.float32([[1, 0.5], [np.nextafter(np.float32(0.5), np.float32(1)), 1]])
    assert float(f(single)) == pytest.approx(8 / 3)
    for skew in (MIXED, MIXED.T, 1e-200 * MIXED, 1e200 * MIXED):
        with pytest.raises(ValueError, match="A is not symmetric"):
            f(skew)


def test_a_formula_that_looks_like_a_divergence_takes_any_matrix():
    f = ee.lambdify([A], sp.Trace(A) - n - sp.log(sp.Determinant(A)))
    assert f(-2 * np.eye(2)) == pytest.approx(-6 - math.log(4))


@pytest.mark.parametrize("target", ["numpy", "c"])
def test_a_gram_determinant_may_be_zero(target):
    f = ee.lambdify([H], sp.Determinant(H.T * H), target)
    assert f([[1, 2, 3], [4, 5, 6]]) == pytest.approx(0, abs=1e-20)
    assert f([[1, 2], [2, 4], [3, 6]]) == pytest.approx(0, abs=1e-20)


def test_masked_entries_are_not_data():
    design = np.c_[np.ones(4), np.arange(4.0)]
    data = np.ma.masked_equal([1, 2, -9999, 4], -9999)
    for masked in (data, [data, data]):
        with pytest.raises(ValueError, match="x has masked entries"):
            kernels.linear_eef(design, masked, 1.0)
    with pytest.raises(ValueError, match="has masked entries"):
        ee.lambdify([x], 2 * x, "mpmath")(data)
    whole = np.ma.array(data.data, mask=False)
    assert kernels.linear_eef(design, whole, 1.0) == kernels.linear_eef(design, data.data, 1.0)


@pytest.mark.parametrize("target", ["numpy", "c"])
def test_a_matrix_that_is_singular_but_for_rounding_is_refused(target):
    f, flat = ee.lambdify([A], A**-1, target), np.arange(1.0, 10).reshape(3, 3) / 10
    for value in (flat, [np.eye(3), flat]):
        with pytest.raises(ValueError, match="A is singular"):
            f(value)
    assert f([[1e-200, 0], [1, 1e200]])[1, 0] == pytest.approx(-1)


@pytest.mark.parametrize("target", ["numpy", "c"])
@pytest.mark.parametrize("square", [A, H.T * H, A.T * A + a**2 * sp.Identity(n)], ids=str)
def test_a_branch_that_is_ruled_out_needs_no_inverse(target, square):
    f = ee.lambdify([A, H, a, b], sp.Piecewise((sp.Trace(square**-1), b > 0), (7, True)), target)
    both = [np.zeros((2, 2)), np.eye(2)]
    assert f(both, both, 0, [-1, 1]) == pytest.approx([7, 2])
    with pytest.raises(ValueError, match="singular"):
        f(both, both, 0, 1)


def test_a_condition_on_a_defined_symbol_is_checked():
    f = ee.lambdify([A], 2 * A, given=[sp.Eq(B, A + A.T), Q.positive_definite(B)])
    with pytest.raises(ValueError, match="B is not positive definite"):
        f(-np.eye(2))
