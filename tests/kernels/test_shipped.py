"""The shipped kernels are the generator's current output, and are as accurate as promised."""

import math
import subprocess
import sys

import mpmath
import numpy as np
import pytest
import sympy as sp

from eefsym import kernels
from eefsym.codegen import generate_declared
from eefsym.codegen.shipped import shipped_files
from eefsym.kernels import compiled
from tests.codegen.conftest import octave, strict_gcc  # noqa: F401
from tests.codegen.reference import exact_values, hard_points, ulps
from tests.kernels.cases_values import VALUES

pytestmark = pytest.mark.filterwarnings("error")
both = pytest.mark.parametrize("module", [kernels, compiled], ids=["numpy", "numba"])
l, p, n = sp.symbols("l p n", positive=True)
FORMULAS = {
    "eef": sp.Piecewise(((l - p) / 2 - p / 2 * sp.log(l / p), l > p), (0, True)),
    "eta_hat": sp.Piecewise((1 - p / l, l > p), (0, True)),
    "snr_hat": sp.Piecewise(((l - p) / 2, l > p), (0, True)),
    "mi_hat": sp.Piecewise((p / 2 * sp.log(l / p), l > p), (0, True)),
}


def gaussians(size, distance, seed=0):
    rng = np.random.default_rng(seed)
    root, change = rng.normal(size=(2, size, size))
    cov, mean = root @ root.T / size + np.eye(size), rng.normal(size=size)
    return mean + distance * rng.normal(size=size), cov + distance * change @ change.T, mean, cov


def exact_kl(*values):
    with mpmath.workdps(80):
        m1, c1, m0, c0 = (mpmath.matrix(value.tolist()) for value in values)
        ratio, shift = c0**-1 * c1, m1 - m0
        trace = sum(ratio[i, i] - 1 for i in range(len(m0)))
        return float(trace + (shift.T * c0**-1 * shift)[0] - mpmath.log(mpmath.det(ratio))) / 2


def test_the_committed_kernels_are_not_stale(documents):
    for path, text in shipped_files(documents).items():
        assert path.read_text() == text, "run: python -m eefsym.codegen.shipped"


def test_importing_the_kernels_loads_no_sympy():
    code = "import sys, eefsym.kernels.compiled; sys.exit('sympy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@both
@pytest.mark.parametrize("name", VALUES)
def test_known_values(module, name):
    for args, text in VALUES[name]:
        with mpmath.workdps(40):
            exact = mpmath.mpf(text)
        value = getattr(module, name)(*args)
        assert ulps(value, [exact]).max() <= 4 if exact else value == 0


@both
@pytest.mark.parametrize("name", FORMULAS)
def test_the_eef_kernels_are_within_4_ulp_and_never_negative(module, name):
    points = np.vstack([hard_points("++", 600), [[1.7e308, 5e-324], [1.7e308, 1e308], [1, 1e-310]]])
    values = getattr(module, name)(*points.T)
    assert ulps(values, exact_values([l, p], FORMULAS[name], points)).max() <= 4
    assert values.min() >= 0


def test_kl_white_is_within_4_ulp():
    points = np.column_stack([np.arange(1, 601), hard_points("++", 600)])
    exact = exact_values([n, l, p], n / 2 * (l / p - sp.log(1 + l / p)), points)
    assert ulps(kernels.kl_white(*points.T), exact).max() <= 4


@both
def test_nan_passes_infinity_grows_and_a_negative_statistic_is_refused(module):
    values = module.eef([math.nan, 1, math.inf, 0], [1, math.nan, 1, 1])
    np.testing.assert_equal(values, [math.nan, math.nan, math.inf, 0])
    with pytest.raises(ValueError, match="l must not be negative"):
        module.eef([1, -1], 1)


@both
@pytest.mark.parametrize("distance", [1, 3e-2, 1e-2, 1e-3, 1e-7, 1e-13])
def test_kl_gaussian_keeps_12_digits(module, distance):
    values = gaussians(6, distance)
    assert module.kl_gaussian(*values) == pytest.approx(exact_kl(*values), rel=1e-12, abs=0)


@both
def test_kl_gaussian_on_equal_singular_large_and_bad_covariances(module):
    kl, zero, flat = module.kl_gaussian, np.zeros(200), np.ones((2, 2))
    assert kl(*gaussians(7, 0)) == 0
    assert kl(0, 1, 0, 1 + 2.0**-30) == pytest.approx(2.0**-62, rel=1e-8, abs=0)
    assert kl(zero, 0.01 * np.eye(200), zero, 0.02 * np.eye(200)) == pytest.approx(
        100 * math.log(2) - 50
    )
    assert kl(0, 1, 0, 0) == kl(0, 0, 0, 1) == math.inf
    mixed = kl([0, 0], [flat, np.eye(2), 2 * np.eye(2), flat * math.nan], [0, 0], np.eye(2))
    np.testing.assert_allclose(mixed, [math.inf, 0, 1 - math.log(2), math.nan])
    with pytest.raises(ValueError, match="cov1 is not positive definite"):
        kl([0, 0], [[1, 2], [2, 1]], [0, 0], np.eye(2))
    with pytest.raises(ValueError, match="mean1 has shape"):
        kl([0, 0, 0], np.eye(2), [0, 0], np.eye(2))


@both
def test_linear_eef_keeps_10_digits_at_condition_1e5_and_refuses_bad_models(module):
    rng = np.random.default_rng(0)
    left, right = (np.linalg.qr(rng.normal(size=shape))[0] for shape in [(30, 4), (4, 4)])
    H, x = left * np.logspace(0, -5, 4) @ right, left @ [3, -4, 5, 6] + rng.normal(size=30)
    with mpmath.workdps(60):
        h, v = mpmath.matrix(H.tolist()), mpmath.matrix(x.tolist())
        statistic = (v.T * h * (h.T * h) ** -1 * h.T * v)[0] * 2
        exact = float((statistic - 4) / 2 - 2 * mpmath.log(statistic / 4))
    assert module.linear_eef(H, x, 0.5) == pytest.approx(exact, rel=1e-10)
    assert math.isnan(module.linear_eef(H * math.nan, x, 0.5))
    for model in (H[:, [0, 1, 0]], np.zeros((30, 1)), rng.normal(size=(30, 31))):
        with pytest.raises(ValueError, match=r"H must have full column rank|p <= N"):
            module.linear_eef(model, x, 0.5)
    with pytest.raises(ValueError, match="noise_var must be positive"):
        module.linear_eef(H, x, -1)


def test_linear_eef_takes_a_million_rows():
    ones = np.ones(1_000_000)
    assert kernels.linear_eef(ones[:, None], ones, 1) == pytest.approx(
        (1e6 - 1 - math.log(1e6)) / 2
    )


def test_the_shipped_kernels_compile_as_strict_c(documents, strict_gcc):  # noqa: F811
    files, skipped = generate_declared(documents, "c")
    assert not skipped
    strict_gcc(files)


def test_the_shipped_kernels_in_octave(documents, octave):  # noqa: F811
    near = gaussians(5, 1e-9)
    calls = [(name, np.array([args for args, _ in rows]).T) for name, rows in VALUES.items()]
    calls += [("kl_gaussian", near), ("kl_gaussian", (0, 1, 0, 0)), ("kl_white", (1, 1, -1))]
    *scalars, close, singular, refusal = octave(generate_declared(documents, "octave")[0], calls)
    with mpmath.workdps(40):
        for values, rows in zip(scalars, VALUES.values(), strict=True):
            assert ulps(values, [mpmath.mpf(text) for _, text in rows]).max() <= 4
    assert close == pytest.approx(exact_kl(*near), rel=1e-12, abs=0)
    assert (singular, refusal) == (math.inf, "noise_var must be positive")
