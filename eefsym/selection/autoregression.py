"""Choose the order of an autoregression."""

from dataclasses import fields
from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

from eefsym.selection.blocked_qr import BLOCK_VALUES, Triangle
from eefsym.selection.inputs import (
    as_noise_var,
    as_numbers,
    as_order,
    middle,
    naming_bad_values,
    precision,
    require_room,
    subtract_into,
)
from eefsym.selection.linear import matrix_design
from eefsym.selection.nested import NestedFit, fit_nested
from eefsym.selection.result import Selection
from eefsym.selection.rounding import (
    column_errors,
    has_lost_digits,
    in_safe_range,
    rounding_floor,
    stands_apart,
)

DEFAULT_MAX_ORDER = 20


def select_ar(
    x: ArrayLike, max_order: int | None = None, noise_var: ArrayLike | None = None
) -> Selection:
    """Choose p in x[t] = c + a1 x[t-1] + ... + ap x[t-p] + noise; the coefficients are c, a1, ...

    Every order is fitted to x[max_order:], so that their likelihoods can be compared. The default
    `max_order` is 20, or a quarter of a shorter series.

    >>> x = np.random.default_rng(0).normal(size=500)
    >>> for t in range(2, 500):
    ...     x[t] += 1.2 * x[t - 1] - 0.5 * x[t - 2]
    >>> select_ar(x).best["bic"]
    2
    """
    x = as_numbers(x, "x")
    length = x.shape[-1]
    variance = as_noise_var(noise_var, x.shape[:-1])
    default = min(DEFAULT_MAX_ORDER, length // 4)
    order = default if max_order is None else as_order(max_order, "max_order")
    require_room(order, (length - 1 - (variance is None)) // 2, length, variance is not None)
    # Each window holds a sample and then its past, newest first.
    windows = sliding_window_view(x.reshape(-1, length), order + 1, axis=1)[..., ::-1]
    with naming_bad_values(x=x):
        fit = _fit_each(windows)
    candidates = fit.candidates(length - order, True, variance)
    return Selection("Autoregression", x.shape[:-1], candidates, partial(fit.coefficients, True))


def _fit_each(windows: NDArray) -> NestedFit:
    """Fit a batch, in which each series is its own design."""
    series, points, width = windows.shape
    together = BLOCK_VALUES // (points * (width + 1))
    if min(series, together) < 2 or points <= width:
        return _join([_fit_one(one) for one in windows])
    return _join([_fit_group(windows[i : i + together]) for i in range(0, series, together)])


def _fit_one(windows: NDArray) -> NestedFit:
    return fit_nested(matrix_design(windows[:, 1:], intercept=True), windows[None, :, 0])


def _fit_group(windows: NDArray) -> NestedFit:
    """Factor short series in one call, then fit any delicate one again by itself."""
    series, points, width = windows.shape
    x, past = windows[..., 0], windows[..., 1:].mT
    origin, shift = middle(x), middle(past)
    columns = np.ones((series, width + 1, points), complex if x.dtype.kind == "c" else float)
    subtract_into(columns[:, 1:-1], past, shift)
    subtract_into(columns[:, -1], x, origin)
    r = np.asarray(np.linalg.qr(columns.mT, mode="r"))
    triangle = Triangle(r[:, :-1, :-1], r[:, :-1, -1], abs(r[:, -1, -1]) ** 2)

    offsets = np.pad(shift[..., 0], [(0, 0), (1, 0)])
    norms, stored, tolerance = column_errors(triangle.r, offsets, precision(x), points)
    scaled = triangle.r / norms[:, None]
    plain = (abs(scaled.diagonal(axis1=1, axis2=2)) > tolerance).all(axis=1)
    inverse = np.linalg.inv(np.where(plain[:, None, None], scaled, np.eye(width)))
    independent, rss = stands_apart(inverse, tolerance), triangle.residual_sums
    plain &= independent.all(axis=1) & in_safe_range(rss) & ~has_lost_digits(rss)[:, -1]
    fit = NestedFit(
        rss=rss,
        floor=rounding_floor(triangle, inverse, stored, x, origin),
        coordinates=triangle.coordinates,
        origin=origin,
        unit=np.ones((series, 1)),
        independent=independent,
        inverse=inverse,
        norms=norms,
        offsets=offsets,
    )
    for index in np.flatnonzero(~plain):
        for part, careful in zip(_parts(fit), _parts(_fit_one(windows[index])), strict=True):
            part[index] = careful[0]
    return fit


def _join(fits: list[NestedFit]) -> NestedFit:
    if len(fits) == 1:
        return fits[0]
    return NestedFit(*map(np.concatenate, zip(*map(_parts, fits), strict=True)))


def _parts(fit: NestedFit) -> list[NDArray]:
    return [getattr(fit, field.name) for field in fields(fit)]
