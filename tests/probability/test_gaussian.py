import pickle

import numpy as np
import pytest
import sympy as sp
from scipy.stats import multivariate_normal

import eefsym as ee
from eefsym.algebra.build import inv, mul
from eefsym.probability import Gaussian
from tests.calculus.symbols import (
    C,
    D,
    H,
    In,
    P,
    R,
    a,
    c,
    close,
    g,
    instance,
    m,
    n,
    number,
    ones,
    s,
    theta,
    tr,
    u,
    x,
)


def array(expr, values):
    return np.array(number(expr, values), dtype=complex).squeeze()


def same(first, second):
    return close(number(first, instance()), number(second, instance()))


@pytest.mark.parametrize("cov", [C, s * (In + g * P), R + H * D * H.T, s * In + c * ones * ones.T])
@pytest.mark.parametrize("simplified", [True, False])
def test_logpdf_agrees_with_scipy(cov, simplified):
    values = instance()
    law = multivariate_normal(array(m, values).real, array(cov, values).real)
    found = array(Gaussian(m, cov).logpdf(x, simplified=simplified), values)
    assert found == pytest.approx(law.logpdf(array(x, values).real), rel=1e-11)


def test_circular_density_is_that_of_the_real_and_imaginary_parts():
    values = instance()
    skew = values[u] * values[m].T - values[m] * values[u].T
    values |= {C: values[C] + sp.I * skew / 20, x: values[x] + sp.I * values[u]}
    cov, point = array(C, values), array(x, values)
    law = multivariate_normal(cov=np.block([[cov.real, -cov.imag], [cov.imag, cov.real]]) / 2)
    found = array(Gaussian(0, C, circular=True).logpdf(x), values)
    assert found == pytest.approx(law.logpdf(np.r_[point.real, point.imag]), rel=1e-11)


def test_zero_means_and_scalar_covariances_take_the_right_shape():
    assert Gaussian(0, C).mean == sp.ZeroMatrix(n, 1)
    assert Gaussian(m, s).cov == s * In
    assert Gaussian(a, s * sp.Identity(1)).mean.shape == (1, 1)


def test_operators_build_the_law_of_a_linear_model():
    law = H * Gaussian(theta, D) - Gaussian(m, R) + u
    assert same(law.mean, H * theta - m + u)
    assert same(law.cov, H * D * H.T + R)
    assert pickle.loads(pickle.dumps(law)) == law


def test_posterior_is_the_information_form():
    law = Gaussian(theta, D).posterior(H, Gaussian(0, R), x)
    cov = inv(inv(D) + H.T * inv(R) * H)
    assert same(law.cov, cov)
    assert same(law.mean, mul(cov, inv(D) * theta + H.T * inv(R) * x))


def test_posterior_of_a_level_in_white_noise():
    law = Gaussian(0, c).posterior(ones, Gaussian(0, s * In), x)
    assert same(law.mean, c * tr(ones.T * x) / (s + n * c))
    assert same(law.cov, 1 / (1 / c + n / s))


def test_joint_density_is_marginal_times_conditional():
    joint = Gaussian(0, D).joint(H, Gaussian(m, R))
    both = joint.logpdf(sp.BlockMatrix([[theta], [x]]), simplified=False)
    assert same(both, joint.marginal(1).logpdf(x) + joint.condition(1, x).logpdf(theta))


def test_explicit_matrices_are_conditioned_entry_by_entry():
    cov = sp.Matrix([[4, 1, 2], [1, 3, 0], [2, 0, 2]])
    law = Gaussian(sp.Matrix([1, 2, 3]), cov).condition(2, 5)
    assert same(law.mean, sp.ImmutableMatrix([3, 2]))
    assert same(law.cov, sp.ImmutableMatrix(cov.inv()[:2, :2].inv()))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Gaussian(theta, C), "mean must be n x 1"),
        (lambda: Gaussian(1, C), "mean must be n x 1"),
        (lambda: Gaussian(0, H), "square"),
        (lambda: Gaussian(0, -s * In), "not a covariance"),
        (lambda: Gaussian(0, sp.Matrix([[1, 2], [2, 1]])), "not a covariance"),
        (lambda: Gaussian("m", C), "SymPy expression"),
        (lambda: Gaussian(0, C).logpdf(theta), "no value"),
        (lambda: Gaussian(0, In - P).logpdf(x), "singular"),
        (lambda: Gaussian(0, C).affine(H), "cannot apply"),
        (lambda: Gaussian(0, C).marginal(0), "BlockMatrix"),
        (lambda: Gaussian(0, sp.eye(2)).marginal(2), "0 to 1"),
    ],
)
def test_bad_input_is_refused(make, message):
    with pytest.raises(ee.InputError, match=message):
        make()
