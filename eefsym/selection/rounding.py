"""Where floating point runs out: overflow, lost digits, dependent columns and exact fits.

Arrays may have a leading axis, with a design for each series.
"""

import numpy as np
from numpy.typing import NDArray

from eefsym.selection.blocked_qr import Triangle
from eefsym.selection.inputs import EPS, precision

# Sums of squares outside this range are recomputed in other units, long before they overflow.
SMALLEST_SQUARES, LARGEST_SQUARES = 1e-120, 1e120
# A residual this far below the data, in squares, has fewer than 11 correct digits.
CLOSE_FIT = 1e-10
# Data that were computed or printed carry errors up to this share of their variation.
DATA_ROUNDING = 1e-13


def in_safe_range(rss: NDArray) -> NDArray:
    """Whether each series is of a size that can be squared; False if it holds a NaN."""
    total = rss[:, 0]
    return (total > SMALLEST_SQUARES) & (total < LARGEST_SQUARES)


def binary_unit(x: NDArray) -> NDArray:
    """A power of two near the largest magnitude in each row; dividing by it is exact."""
    largest = np.zeros(len(x))
    for part in (x.real, x.imag) if x.dtype.kind == "c" else (x,):
        ends = np.array([part.min(axis=1), part.max(axis=1)], float)
        largest = np.maximum(largest, abs(ends).max(axis=0))
    return np.ldexp(0.5, np.frexp(largest)[1])[:, None]


def has_lost_digits(rss: NDArray) -> NDArray:
    """Whether each residual sum is too far below the data to be accurate."""
    return rss < CLOSE_FIT * rss[:, :1]


def column_errors(
    r: NDArray, offsets: NDArray, spacing: float, points: int
) -> tuple[NDArray, NDArray, NDArray]:
    """Each column's norm, and its relative error as stored and after the factorisation."""
    norms = np.hypot.reduce(abs(r), axis=-2)
    norms[norms == 0] = 1
    stored = max(spacing, EPS) + spacing * points**0.5 * (abs(offsets) / norms).astype(float)
    # As in numpy.linalg.matrix_rank, the allowance for arithmetic grows with the row count.
    return norms, stored, stored + EPS * min(max(points, 64), 4096)


def stands_apart(inverse: NDArray, errors: NDArray) -> NDArray:
    """Whether each unit column stays outside the span of those before it, despite `errors`."""
    # Column k of R's inverse combines the columns into a unit vector, and their errors with them.
    return np.vecdot(errors[..., None, :], abs(inverse).mT) < 1


def rounding_floor(
    triangle: Triangle, inverse: NDArray, errors: NDArray, x: NDArray, origin: NDArray
) -> NDArray:
    """The residual sum that rounding alone could leave in an exact fit, as a column."""
    # The size of each series, and of what its first column leaves.
    size, variation = np.sqrt(triangle.residual_sums[:, :2]).T
    # The origin is subtracted in the data's own precision, and the rest is fitted in doubles.
    spacing, offset = precision(x), x.shape[1] ** 0.5 * abs(origin[:, 0]).astype(float)
    stored = max(spacing, EPS) * size + spacing * offset
    terms = abs(inverse @ triangle.coordinates[..., None])[..., 0]
    error = stored + np.vecdot(terms, errors) + DATA_ROUNDING * variation
    return np.maximum(error * error, EPS**2 * SMALLEST_SQUARES)[:, None]
