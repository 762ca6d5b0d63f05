"""Regress each series on a constant and its own past, by the fastest accurate route."""

from dataclasses import fields

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from eefsym.selection.blocked_qr import BLOCK_VALUES, Triangle
from eefsym.selection.inputs import middle, precision, subtract_into
from eefsym.selection.linear import matrix_design
from eefsym.selection.nested import NestedFit, fit_nested
from eefsym.selection.rounding import (
    column_errors,
    has_lost_digits,
    in_safe_range,
    rounding_floor,
    stands_apart,
)

# The normal equations square the condition number. Up to this one they keep 11 digits.
GRAM_CONDITION = 200


def fit_lags(x: NDArray, order: int) -> NestedFit:
    """Fit every order up to `order` to each row of `x`, on the sample that all orders share."""
    points = x.shape[1] - order
    together = BLOCK_VALUES // (points * (order + 2))
    if together < 2:
        fits = [_by_correlation(series, order) for series in x[:, None]]
    elif len(x) == 1 or points < order + 2:
        fits = [_by_blocks(series, order) for series in x[:, None]]
    else:
        fits = [_by_stack(x[i : i + together], order) for i in range(0, len(x), together)]
    if len(fits) == 1:
        return fits[0]
    return NestedFit(*map(np.concatenate, zip(*map(_parts, fits), strict=True)))


def _by_blocks(x: NDArray, order: int) -> NestedFit:
    """One series by blocked QR: the route that takes any data."""
    windows = _windows(x, order)
    return fit_nested(matrix_design(windows[0, 1:].T, intercept=True), windows[:, 0])


def _by_stack(x: NDArray, order: int) -> NestedFit:
    """Many short series, factored in one call."""
    windows = _windows(x, order)
    origin = middle(windows[:, 0])
    columns: NDArray = np.ones((len(x), order + 2, windows.shape[2]), _working_type(x))
    subtract_into(columns[:, 1:-1], windows[:, 1:], origin[:, None])
    subtract_into(columns[:, -1], windows[:, 0], origin)
    return _from_triangles(np.asarray(np.linalg.qr(columns.mT, mode="r")), x, origin)


def _by_correlation(x: NDArray, order: int) -> NestedFit:
    """One long series, from the Cholesky factor of its lag products if that is well conditioned."""
    origin = x.mean(axis=1, keepdims=True, dtype=np.promote_types(x.dtype, float))
    gram = _lag_products(x[0], order, origin[0])
    try:
        r = np.linalg.cholesky(gram, upper=True)
        # Each lag's products are derived from the others', so all share the largest error.
        sizes = np.sqrt(gram.diagonal().real)
        sizes[1:] = sizes[1:].max()
        if (sizes @ abs(np.linalg.inv(r))).max() < GRAM_CONDITION:
            return _from_triangles(r[None], x, origin)
    except np.linalg.LinAlgError:
        pass
    return _by_blocks(x, order)


def _lag_products(x: NDArray, order: int, origin: NDArray) -> NDArray:
    """The Gram matrix of the constant, the lags and the series, in O(N order) operations."""

    def shifted(part: NDArray) -> NDArray:
        return (part - origin).astype(_working_type(x), copy=False)

    # Index 0 is the constant, and index 1 + i is lag i. The upper triangle is filled first.
    gram: NDArray = np.zeros((order + 2, order + 2), _working_type(x))
    gram[0, 0] = len(x) - order
    for top in range(order, len(x), BLOCK_VALUES // 2):
        block = shifted(x[top - order : top + BLOCK_VALUES // 2])
        gram[0, 1] += block[order:].sum()
        gram[1, 1:] += np.correlate(block, block[order:])[::-1]
    # One lag further back, a sum gains a term at the start of the sample and loses one at its end.
    gained, lost = shifted(x[:order])[::-1], shifted(x[len(x) - order :])[::-1]
    gram[0, 2:] = gram[0, 1] + (gained - lost).cumsum()
    change = np.outer(gained.conj(), gained) - np.outer(lost.conj(), lost)
    for lag in range(order):
        gram[lag + 2, lag + 2 :] = gram[lag + 1, lag + 1 : -1] + change[lag, lag:]
    gram += np.triu(gram, 1).conj().T
    series_last = [0, *range(2, order + 2), 1]
    return gram[series_last][:, series_last]


def _from_triangles(r: NDArray, x: NDArray, origin: NDArray) -> NestedFit:
    """The fits, given R of [1, lags, series] less `origin`. A delicate series is fitted again."""
    order = r.shape[1] - 2
    sample = x[:, order:]
    triangle = Triangle(r[:, :-1, :-1], r[:, :-1, -1], abs(r[:, -1, -1]) ** 2)
    offsets = origin * (np.arange(order + 1) > 0)
    norms, stored, tolerance = column_errors(triangle.r, offsets, precision(x), sample.shape[1])
    scaled = triangle.r / norms[:, None]
    plain = (abs(scaled.diagonal(axis1=1, axis2=2)) > tolerance).all(axis=1)
    inverse = np.linalg.inv(np.where(plain[:, None, None], scaled, np.eye(order + 1)))
    independent, rss = stands_apart(inverse, tolerance), triangle.residual_sums
    plain &= independent.all(axis=1) & in_safe_range(rss) & ~has_lost_digits(rss)[:, -1]
    fit = NestedFit(
        rss=rss,
        floor=rounding_floor(triangle, inverse, stored, sample, origin),
        coordinates=triangle.coordinates,
        origin=origin,
        unit=np.ones((len(x), 1)),
        independent=independent,
        inverse=inverse,
        norms=norms,
        offsets=offsets,
    )
    for index in np.flatnonzero(~plain):
        again = _by_blocks(x[index, None], order)
        for part, careful in zip(_parts(fit), _parts(again), strict=True):
            part[index] = careful[0]
    return fit


def _windows(x: NDArray, order: int) -> NDArray:
    """A view, series by lags by points; lag 0 is the sample itself."""
    return sliding_window_view(x, x.shape[1] - order, axis=1)[:, ::-1]


def _working_type(x: NDArray) -> type:
    return complex if x.dtype.kind == "c" else float


def _parts(fit: NestedFit) -> list[NDArray]:
    return [getattr(fit, field.name) for field in fields(fit)]
