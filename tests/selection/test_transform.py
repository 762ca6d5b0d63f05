import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.spatial.transform import Rotation

from eefsym import InputError, ShapeError, UnsupportedError, select_transform

ROTATION = Rotation.from_rotvec([0.3, -2.0, 1.0]).as_matrix()
MAPS = [np.zeros((3, 3)), 2 * np.eye(3), 2 * ROTATION, ROTATION @ np.diag([1, 2, 3])]


@pytest.mark.parametrize("order", range(4))
@pytest.mark.parametrize("noise", [0, 0.01])
def test_each_model_is_recognised(rng, order, noise):
    X = 50 + rng.normal(size=(3, 200))
    s = select_transform(X, MAPS[order] @ X + [[1], [2], [3]] + noise * rng.normal(size=X.shape))
    assert s.parameters.tolist() == [0, 1, 4, 9]
    assert s.best["bic"] == s.best["mdl"] == order
    assert s.best["eef"] == order or (order == 0 and noise)
    assert_allclose(s.coefficients["bic"][:, :3], MAPS[order], atol=1e-12 + noise)
    assert_allclose(s.coefficients["bic"][:, 3], [1, 2, 3], atol=1e-10 + 50 * noise)


@pytest.mark.parametrize("A", [MAPS[3], -np.eye(3), np.diag([1, 1, -1])])
def test_residual_sums_are_the_least_in_each_model(rng, A):
    X = rng.normal(size=(3, 12))
    Y = A @ X + rng.normal(size=X.shape)
    s = select_transform(X, Y)

    def rss(A):
        return 12 * np.var(Y - A @ X, axis=1).sum()

    models = {
        1: (1, lambda v: v[0] ** 2 * np.eye(3)),
        2: (4, lambda v: v[0] ** 2 * Rotation.from_rotvec(v[1:]).as_matrix()),
        3: (9, lambda v: v.reshape(3, 3)),
    }
    for order, (size, build) in models.items():
        searches = [minimize(lambda v, f=build: rss(f(v)), rng.normal(size=size)) for _ in range(3)]
        assert s.rss[order] == pytest.approx(min(search.fun for search in searches))
        fitted = s.coefficients_at(order) @ np.vstack([X, np.ones(12)])
        assert np.sum((Y - fitted) ** 2) == pytest.approx(s.rss[order])
    assert s.scores["aic"][3] == pytest.approx(36 * np.log(2 * np.pi * np.e * s.rss[3] / 36) + 26)


def test_layout_units_and_offsets_change_no_choice(rng):
    for _ in range(20):
        X = rng.normal(size=(2, 15))
        Y = (np.eye(2) + rng.normal(size=(2, 2)) / 3) @ X + rng.normal(size=X.shape) / 2
        before = select_transform(X, Y)
        assert_allclose(select_transform(X.T, Y.T).rss, before.rss)
        assert select_transform(X + 1e9, Y - 1e9).best == before.best
        assert select_transform(X * 1e-200, Y * 1e200).best == before.best
        assert select_transform(X, 8 * Y, 16).best == select_transform(X, Y, 0.25).best


def test_on_a_line_a_similarity_is_a_scale(rng):
    X = rng.normal(size=30)
    assert select_transform(X, 2 * X).best["eef"] == 1
    assert select_transform(X, -2 * X).best["eef"] == 3


@pytest.mark.parametrize(
    ("X", "Y", "error", "message"),
    [
        (np.ones((2, 9)), np.ones((3, 9)), ShapeError, "one shape"),
        (np.eye(2, 3), np.eye(2, 3), InputError, "needs 4 points"),
        (np.outer([1, 0.3], range(9)), np.eye(2, 9), InputError, "fewer than 2 dimensions"),
        (np.eye(2, 9), np.full((2, 9), np.nan), InputError, r"Y\[0, 0\] is NaN"),
        (np.eye(2, 9) * 1j, np.eye(2, 9), UnsupportedError, "must be real"),
    ],
)
def test_bad_input_is_refused_with_its_cause(X, Y, error, message):
    with pytest.raises(error, match=message):
        select_transform(X, Y)
