"""Check a caller's arrays without copying them, and say where they go wrong."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime
from operator import index

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eefsym.errors import InputError, LimitError, ShapeError

MAX_COLUMNS = 2000
EPS = float(np.finfo(float).eps)


def as_numbers(values: ArrayLike, name: str, may_be_empty: bool = False) -> NDArray:
    """Return `values` as a numeric array that has lost none of its digits."""
    if isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
        raise InputError(f"{_first(np.ma.getmaskarray(values), name)} is masked; remove or fill it")
    try:
        array = np.asarray(values)
        if array.dtype.kind == "O" and array.size and isinstance(array.flat[0], date):
            array = np.vectorize(_instant, otypes=["datetime64[us]"])(array)
        elif array.dtype.kind == "O":
            array = array.astype(complex)
            array = array if array.imag.any() else array.real
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must be a rectangular array of numbers") from error
    if array.ndim == 0 or (array.size == 0 and not may_be_empty):
        raise ShapeError(f"{name} holds no samples: its shape is {array.shape}")
    if array.dtype.kind in "mM":
        if np.isnat(array).any():
            raise InputError(f"{_first(np.isnat(array), name)} is NaT; remove or fill it")
        array = array.astype(np.int64)
    if array.dtype.kind not in "biufc":
        raise InputError(f"{name} must hold numbers, not {array.dtype}")
    if (
        array.dtype.kind in "iu"
        and max(int(array.max(initial=0)), -int(array.min(initial=0))) > 2**53
    ):
        return array.astype(np.longdouble)  # Unix time in nanoseconds does not fit a double.
    return array


def as_series(values: ArrayLike, name: str) -> NDArray:
    """Like `as_numbers`, with the samples on the last axis: a lone column is one series."""
    array = as_numbers(values, name)
    return array[:, 0] if array.ndim == 2 and array.shape[1] == 1 < len(array) else array


def _instant(moment: date) -> np.datetime64:
    if isinstance(moment, datetime) and moment.tzinfo:
        moment = moment.astimezone(UTC).replace(tzinfo=None)
    return np.datetime64(moment, "us")


class NotFinite(ArithmeticError):
    """A NaN or an infinity came out of a fit."""


@contextmanager
def naming_bad_values(**arrays: NDArray) -> Iterator[None]:
    """Let NaN and infinity run through a fit, and search the inputs only if one comes out."""
    try:
        with np.errstate(all="ignore"):
            yield
    except NotFinite:
        for name, array in arrays.items():
            bad = ~np.isfinite(array)
            if bad.any():
                value = "NaN" if np.isnan(array[bad][0]) else "infinite"
                raise InputError(f"{_first(bad, name)} is {value}; remove or fill it") from None
        raise LimitError("the data overflow double precision; change their units") from None


def as_noise_var(noise_var: ArrayLike | None, batch: tuple[int, ...]) -> NDArray | None:
    """Return a known noise variance as a column, with one row for each series."""
    if noise_var is None:
        return None
    variance = np.asarray(noise_var)
    if variance.dtype.kind not in "iuf" or not ((variance > 0) & (variance < np.inf)).all():
        raise InputError("noise_var must be a positive, finite number, or None if it is unknown")
    try:
        return np.broadcast_to(variance.astype(float), batch).reshape(-1, 1)
    except ValueError as error:
        raise ShapeError(
            f"noise_var has shape {variance.shape}; give one value, or one for each series {batch}"
        ) from error


def as_order(value: int, name: str, highest: float = np.inf) -> int:
    """Return `value` as an order between 0 and `highest`."""
    try:
        order = index(value)
    except TypeError as error:
        raise InputError(f"{name} must be an integer, not {value!r}") from error
    if not 0 <= order <= highest:
        bound = "at least 0" if order < 0 else f"at most {highest}"
        raise InputError(f"{name} must be {bound}, not {order}")
    return order


def require_room(order: int, highest: int, points: int, noise_known: bool) -> None:
    """Refuse an `order` above the `highest` that the data can support."""
    if order > highest:
        unknowns = "coefficients" if noise_known else "coefficients and the noise variance"
        advice = f"the highest possible order is {highest}" if highest >= 0 else "give more points"
        raise InputError(
            f"too many parameters: {points} point{'s' * (points != 1)} cannot determine the "
            f"{unknowns} of order {order}; {advice}"
        )
    if order > MAX_COLUMNS:
        raise LimitError(f"order {order} is past the limit of {MAX_COLUMNS}")


def precision(array: NDArray) -> float:
    """The relative spacing of the array's values, and never finer than a double's."""
    if array.dtype.char in "efF":
        return float(np.finfo(array.dtype).eps)
    return EPS


def middle(array: NDArray) -> NDArray:
    """The middle sample along the last axis, kept as an axis: an offset that subtracts exactly."""
    half = array.shape[-1] // 2
    return array[..., half : half + 1].astype(np.promote_types(array.dtype, float))


def subtract_into(out: NDArray, values: NDArray, offset: NDArray) -> None:
    """Write `values - offset`, computed in the wider precision of `out` and `offset`."""
    np.subtract(values, offset, out=out, dtype=np.promote_types(out.dtype, offset.dtype))


def _first(where: NDArray, name: str) -> str:
    place = np.unravel_index(np.argmax(where), where.shape)
    return f"{name}[{', '.join(map(str, place))}]"
