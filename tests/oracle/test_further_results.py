"""The kernels and figures of the further results, against direct numerical work."""

import numpy as np
import pytest
from scipy import integrate, optimize, special, stats

from eefsym import kernels
from eefsym.derivation import Cited


def best(objective, upper):
    found = optimize.minimize_scalar(
        lambda at: -objective(at), bounds=(0, upper), method="bounded", options={"xatol": 1e-12}
    )
    return max(-found.fun, objective(0), objective(upper))


def log_ratio(x, cov1, cov0):
    return stats.multivariate_normal(cov=cov1).logpdf(x) - stats.multivariate_normal(
        cov=cov0
    ).logpdf(x)


@pytest.mark.parametrize("l", [0.5, 5, 40])
def test_the_finite_eef_is_the_maximum_over_the_embedding(l):
    k, x, cov0 = 3, np.sqrt([l / 2, l / 2, 1]), np.eye(3)
    cov1 = np.diag([1 + k, 1 + k, 1])

    def objective(eta):
        return log_ratio(x, np.linalg.inv(eta * np.linalg.inv(cov1) + (1 - eta) * cov0), cov0)

    assert kernels.finite_eef(l, 2, k) == pytest.approx(best(objective, 1), abs=1e-10)


@pytest.mark.parametrize("gain", [0.01, 3])
def test_the_coloured_eef_is_the_maximum_over_the_prior(gain):
    generator = np.random.default_rng(0)
    H, root, x = (generator.standard_normal(shape) for shape in [(5, 2), (5, 5), 5])
    x, cov = gain * (x + H @ [3, 1]), root @ root.T + np.eye(5)
    signal = H @ np.linalg.solve(H.T @ np.linalg.solve(cov, H), H.T)
    expected = best(lambda g: log_ratio(x, cov + g * signal, cov), 1e4)
    assert kernels.coloured_eef(H, x, cov) == pytest.approx(expected, abs=1e-9)


def test_the_complex_eef_is_that_of_the_real_and_imaginary_parts():
    generator = np.random.default_rng(0)
    H = generator.standard_normal((6, 2)) + 1j * generator.standard_normal((6, 2))
    x = H @ [1, 2j] + generator.standard_normal(6)
    stacked = np.block([[H.real, -H.imag], [H.imag, H.real]])
    expected = kernels.linear_eef(stacked, np.concatenate([x.real, x.imag]), 0.7 / 2)
    assert expected > 0
    assert kernels.complex_eef(H, x, 0.7) == pytest.approx(expected, rel=1e-12)


def test_renyis_divergence_is_its_integral():
    p1, p0, eta = stats.norm(1, 2), stats.norm(-1, 0.5), 0.3
    blend, _ = integrate.quad(lambda x: p1.pdf(x) ** eta * p0.pdf(x) ** (1 - eta), -20, 20)
    value = kernels.renyi_gaussian([1.0], [[4.0]], [-1.0], [[0.25]], eta)
    assert value == pytest.approx(np.log(blend) / (eta - 1), rel=1e-10)


@pytest.mark.parametrize(
    ("id", "order", "expected", "tolerance"),
    [
        ("null-false-alarm", 1, 0.3173, 5e-5),
        ("null-false-alarm", 2, np.exp(-1), 1e-14),
        ("null-false-alarm", 400, 1 / 2, 0.01),
        ("null-mean", 2, np.exp(-1) - special.exp1(1), 1e-14),
        ("null-mean", 60, 1 / 4, 0.03),
    ],
)
def test_the_figures_quoted_for_the_null_hypothesis(documents, id, order, expected, tolerance):
    formula = next(row.rhs for document in documents for row in document.of(Cited) if row.id == id)
    (p,) = formula.free_symbols
    assert float(formula.subs(p, order).evalf()) == pytest.approx(expected, abs=tolerance)
