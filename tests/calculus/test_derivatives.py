import pytest
import sympy as sp
from sympy import Derivative, Q

import eefsym as ee
from eefsym.algebra.build import det, inv, mul, trace
from tests.calculus.symbols import (
    A,
    B,
    H,
    In,
    P,
    R,
    X,
    a,
    close,
    g,
    instance,
    logdet,
    n,
    number,
    p,
    pd,
    s,
    theta,
    tr,
    x,
    y,
)


@pytest.mark.parametrize(
    ("function", "gradient"),
    [
        (tr(A) + tr(B), In),
        (2 * det(A), 2 * det(A) * sp.Transpose(inv(A))),
        (logdet(A), sp.Transpose(inv(A))),
    ],
    ids=["sum of scalars", "scaled determinant", "log determinant"],
)
def test_gradients_that_sympy_drops_are_found(function, gradient):
    assert close(number(ee.diff(function, A), instance()), number(gradient, instance()))
    assert ee.check(Derivative(function, A), gradient).status == "proved"
    assert ee.check(Derivative(function, A), 0).status == "refuted"


def test_hessian_of_weighted_least_squares():
    residual = y - H * theta
    found = ee.diff(residual.T * inv(R) * residual, theta, 2, given=[pd(R)])
    assert found == mul(2, H.T, inv(R), H)


def test_a_projector_update_has_a_scalar_slope():
    assert ee.diff(logdet(s * (In + g * P)), g) == p / (1 + g)


def test_givens_on_the_variable_only_fix_the_point():
    found = ee.diff(tr(A * X), X, given=[Q.symmetric(X)])
    assert found == A.T


def test_mixed_derivative_by_a_scalar_and_a_vector():
    assert ee.check(Derivative(tr(x.T * (A + a * B) * x), a, x), (B + B.T) * x).status == "proved"


@pytest.mark.parametrize(
    ("lhs", "rhs", "given"),
    [
        (Derivative(sp.Abs(a), a), a / sp.Abs(a), []),
        (Derivative(sp.sqrt(tr(x.T * x)), x), x / sp.sqrt(tr(x.T * x)), []),
        (Derivative(sp.Max(a, 0) ** 2, a), 2 * a, [a > 0]),
        (Derivative(det(H.T * H), H), 2 * det(H.T * H) * H * inv(H.T * H), []),
    ],
)
def test_the_claim_itself_can_rule_out_kinks(lhs, rhs, given):
    assert ee.check(lhs, rhs, given).status == "proved"


@pytest.mark.parametrize(
    ("lhs", "rhs"),
    [
        (Derivative(det(A * X * B), X), det(A * X * B) * sp.Transpose(inv(X))),
        (Derivative(det(a * A), a), n * a ** (n - 1) * det(A)),
        (Derivative(det(A + x * y.T), x), det(A) * sp.Transpose(inv(A)) * y),
        (Derivative(det(In + a * x * y.T), a), tr(y.T * x)),
    ],
)
def test_a_determinant_that_factors_needs_no_inverse_of_its_own(lhs, rhs):
    assert ee.check(lhs, rhs).status == "proved"


def test_a_determinant_gradient_does_not_make_its_matrix_invertible():
    slope = trace(Derivative(det(X), X))
    indicator = sp.Piecewise((0, sp.Eq(det(X), 0)), (1, True))
    assert ee.check(slope * indicator, slope, timeout=1).status != "proved"


@pytest.mark.parametrize("variables", [(), (2,), (A * x,), (a, -1)])
def test_a_variable_must_be_a_symbol(variables):
    with pytest.raises(ee.InputError, match="ymbol"):
        ee.diff(a, *variables)


def test_an_equation_does_not_hide_what_the_formula_assumes():
    # With X invertible this would make X = I, and the gradient I; at X = 0 it is 0.
    gradient = ee.diff(det(X), X, given=[sp.Eq(X * X, X)])
    assert gradient.has(sp.Inverse)
