from itertools import product
from math import inf, prod

import numpy as np
import pytest
import sympy as sp
from scipy.special import ndtr

import eefsym as ee
from eefsym.derivation.experiment import experiment
from eefsym.oracle.batches import precision
from eefsym.oracle.points import cubature_rule, degree, sobol_normals

MOMENTS = [1, 0, 1, 0, 3, 0]

x, t = sp.MatrixSymbol("x", 2, 1), sp.MatrixSymbol("t", 2, 1)
white = ee.Gaussian(sp.ZeroMatrix(2, 1), sp.Identity(2))
energy = sp.Trace(x.T * x)


@pytest.mark.parametrize("order", [3, 5])
@pytest.mark.parametrize("dimension", [1, 2, 3, 5])
def test_cubature_gives_every_moment_up_to_its_degree(dimension, order):
    mp = precision(50)
    rule = list(cubature_rule(mp, dimension, order))
    for powers in product(range(order + 1), repeat=dimension):
        if sum(powers) <= order:
            moment = sum(w * prod(map(pow, node, powers)) for w, node in rule)
            assert abs(moment - prod(MOMENTS[k] for k in powers)) < 1e-48


def test_sobol_points_put_one_normal_in_each_quantile():
    cells = np.floor(64 * ndtr(sobol_normals(64, 3, seed=1)))
    assert (np.sort(cells, axis=0) == np.arange(64)[:, None]).all()


@pytest.mark.parametrize(
    ("integrand", "law", "expected"),
    [
        (ee.log_density(x, white), ee.Gaussian(t, sp.Identity(2)), 2),
        (energy**2 + x[0, 0], white, 4),
        (energy, ee.Gaussian(t * t.T * t, sp.Identity(2)), 6),
        (energy, ee.Gaussian(t, sp.Identity(2) + t * t.T), inf),
        (ee.log_density(x, ee.Gaussian(t, energy * sp.Identity(2))), white, inf),
        (sp.Abs(x[0, 0]), white, inf),
        (sp.Piecewise((1, energy > 2), (0, True)), white, inf),
        (1 / (1 + energy), white, inf),
        (sp.Determinant(sp.Identity(2) + x * t.T), white, inf),
    ],
)
def test_the_degree_is_finite_only_for_polynomials(integrand, law, expected):
    assert degree(experiment(0, mean_of=integrand, over={t: white, x: law}), {}) == expected
