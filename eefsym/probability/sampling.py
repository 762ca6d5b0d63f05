"""Draws from a named law, made of standard normals so that Sobol points can drive them too."""

from typing import Any

import numpy as np
import scipy
from numpy.typing import NDArray

Array = NDArray[np.float64]


def from_normals(name: str, normals: Array, *parameters: Any) -> Array:
    """One draw from `scipy.stats.<name>` for each row, which has a normal for each entry.

    Each parameter is an array whose axes are (rows, or 1) x height x width, and so is the result.
    """
    if name == "wishart":
        return _wishart(normals, *parameters)
    law, z = getattr(scipy.stats, name)(*parameters), normals.reshape(-1, 1, 1)
    below, above = scipy.special.ndtr(z), scipy.special.ndtr(-z)
    return np.where(z < 0, law.ppf(below), law.isf(above))


def _wishart(normals: Array, dof: Array, scale: Array) -> Array:
    """By Bartlett's decomposition: normals below the diagonal, and chi variables on it."""
    size = scale.shape[-1]
    z, k = normals.reshape(-1, size, size), np.arange(size)
    lower = np.tril(z, -1)
    lower[:, k, k] = scipy.stats.chi(dof[:, 0] - k).ppf(scipy.special.ndtr(z[:, k, k]))
    root = np.linalg.cholesky(scale) @ lower
    draws = root @ root.swapaxes(1, 2)
    return (draws + draws.swapaxes(1, 2)) / 2
