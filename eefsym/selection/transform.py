"""Choose among the lecture's three nested models of a map between two sets of points."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eefsym.errors import InputError, ShapeError, UnsupportedError
from eefsym.selection.arrays import as_numbers
from eefsym.selection.inputs import as_noise_var, naming_bad_values, precision
from eefsym.selection.linear import matrix_design
from eefsym.selection.nested import fit_nested
from eefsym.selection.offsets import shifted
from eefsym.selection.regressions import Regressions
from eefsym.selection.result import Selection
from eefsym.selection.rounding import binary_unit

MODELS = ("constant", "scale", "similarity", "general")


def select_transform(X: ArrayLike, Y: ArrayLike, noise_var: float | None = None) -> Selection:
    """Choose the form of A in Y = A X + b + noise, for n matched points in d dimensions.

    The orders are 0: A = 0; 1: A = a I; 2: A = a Q for a rotation Q; 3: any A. The scale a is
    never negative. The points lie along the longer axis, so d x n and n x d both serve. The
    coefficients are the d x (d + 1) matrix [A b]; in the form A (X - z), z solves A z = -b.

    >>> X = np.random.default_rng(0).normal(size=(2, 30))
    >>> s = select_transform(X, [[0, -2], [2, 0]] @ X + 5)
    >>> s.best["eef"]
    2
    >>> s.coefficients["eef"].round(9) + 0
    array([[ 0., -2.,  5.],
           [ 2.,  0.,  5.]])
    """
    X, Y = as_numbers(X, "X"), as_numbers(Y, "Y")
    variance = as_noise_var(noise_var, ())
    shifted_x, shifted_y = map(shifted, _as_columns(X, Y, noise_known=variance is not None))
    source, target = shifted_x.values, shifted_y.values
    d, n = source.shape
    with naming_bad_values(X=X, Y=Y):
        source_unit, unit = binary_unit(source.reshape(1, -1)), binary_unit(target.reshape(1, -1))
        points = np.vstack([source / source_unit, target / unit])
        design = replace(matrix_design(points[:d].T, True), precision=precision(source))
        fit = fit_nested(design, points)
    if not fit.independent.all():
        raise InputError(
            f"the points of X span fewer than {d} dimensions, so they do not determine a map"
        )

    # Both centred sets, in an orthonormal basis of the first: d points now stand for all n.
    small_x, small_y = np.split(fit.coordinates[:, 1:] * fit.unit, 2)
    mean_x, mean_y = np.split(fit.coefficients(True, np.zeros(2 * d, int)), 2)
    mean_x = mean_x + np.reshape(shifted_x.offset, (-1, 1)) / source_unit
    mean_y = mean_y + np.reshape(shifted_y.offset, (-1, 1)) / unit
    maps, coordinates = _estimate(small_x, small_y)
    squared_unit = fit.unit[d:, 0] ** 2
    rss = fit.rss[d:, -1] @ squared_unit + ((small_y - maps @ small_x) ** 2).sum(axis=(1, 2))
    floor = fit.floor[d:, 0] @ squared_unit + precision(target) ** 2 * float(
        (points[d:] ** 2).sum()
    )
    parameters = np.array([0, *map(len, coordinates)])
    candidates = Regressions(
        samples=n,
        values=d * n,
        # The models are nested, so a sum that rises has only been rounded.
        rss=np.minimum.accumulate(rss)[None],
        floor=np.array([[floor]]),
        unit=unit,
        noise_var=variance,
        parameters=parameters[None],
        shared_parameters=d,
        coordinates=np.concatenate(coordinates)[None],
        starts=parameters.cumsum() - parameters,
        stops=parameters.cumsum(),
    )
    with np.errstate(all="ignore"):
        affine = np.concatenate([maps / source_unit, mean_y - maps @ mean_x], axis=2) * unit
        affine = affine.astype(float)
    return Selection("Transform", (), candidates, partial(np.take, affine, axis=0), labels=MODELS)


def _as_columns(X: NDArray, Y: NDArray, noise_known: bool) -> tuple[NDArray, NDArray]:
    if X.shape != Y.shape or X.ndim > 2:
        raise ShapeError(
            f"X has shape {X.shape} and Y has shape {Y.shape}; they must be matrices of one shape"
        )
    if "c" in (X.dtype.kind, Y.dtype.kind):
        raise UnsupportedError("points must be real; give a complex number as two coordinates")
    X, Y = np.atleast_2d(X, Y)
    d, n = sorted(X.shape)
    needed = d + (1 if noise_known else 2)
    if n < needed:
        raise InputError(
            f"too many parameters: a map in {d} dimensions needs {needed} points, not {n}"
        )
    return (X, Y) if len(X) == d else (X.T, Y.T)


def _estimate(X: NDArray, Y: NDArray) -> tuple[NDArray, list[NDArray]]:
    """The least-squares A of each order, and the parameters of orders 1 to 3 in units of Y."""
    d = len(X)
    energies = (X**2).sum(axis=1)
    energy = energies.sum()
    cross = Y @ X.T
    scale = max(np.trace(cross), 0) / energy
    u, _, vt = np.linalg.svd(cross)
    u[:, -1] *= np.sign(np.linalg.det(u @ vt))  # No reflection.
    rotation = u @ vt
    rotated_scale = max(np.vdot(rotation, cross), 0) / energy
    general = np.linalg.solve(X.T, Y.T).T
    maps = np.array([np.zeros((d, d)), scale * np.eye(d), rotated_scale * rotation, general])

    # Turning the plane (i, j) by an angle moves the points by the angle times their radius in it.
    arcs = [angle * np.sqrt(energies[i] + energies[j]) for i, j, angle in _angles(rotation)]
    size = np.sqrt(energy)
    return maps, [np.array([scale * size]), rotated_scale * np.array([size, *arcs]), Y.ravel()]


def _angles(rotation: NDArray) -> Iterator[tuple[int, int, float]]:
    """Factor a rotation into one plane rotation for each pair of axes."""
    rest = rotation.copy()
    for i, j in combinations(range(len(rest)), 2):
        angle = np.arctan2(rest[j, i], rest[i, i])
        cos, sin = np.cos(angle), np.sin(angle)
        rest[[i, j]] = np.array([[cos, sin], [-sin, cos]]) @ rest[[i, j]]
        yield i, j, angle
