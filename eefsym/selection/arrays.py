"""Read a caller's data as an array that has lost no digit and hides no missing value."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eefsym.errors import InputError, LimitError, ShapeError
from eefsym.selection.times import TIME_TYPES, kind_of_time, microseconds


def as_numbers(values: ArrayLike, name: str, may_be_empty: bool = False) -> NDArray:
    """Return `values` as numbers, which are exact objects where no NumPy type holds them."""
    array, _ = read(values, name)
    if array.ndim == 0 or (array.size == 0 and not may_be_empty):
        raise ShapeError(f"{name} holds no samples: its shape is {array.shape}")
    return array


def as_series(values: ArrayLike, name: str) -> NDArray:
    """Like `as_numbers`, with the samples on the last axis: a lone column is one series."""
    return lone_column_as_row(as_numbers(values, name))


def lone_column_as_row(array: NDArray) -> NDArray:
    return array[:, 0] if array.ndim == 2 and array.shape[1] == 1 < len(array) else array


def read(values: ArrayLike, name: str) -> tuple[NDArray, np.dtype | None]:
    """The numbers in `values`, and the unit that they count if they were dates or durations."""
    if (place := _masked_place(values)) is not None:
        raise InputError(f"{_indexed(name, place)} is masked; remove or fill it")
    try:
        array = _as_array(values)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must be a rectangular array of numbers") from error
    if array.dtype.kind == "O":
        return _from_objects(array, name)
    if array.dtype.kind in "mM":
        if np.isnat(array).any():
            raise InputError(f"{first(np.isnat(array), name)} is NaT; remove or fill it")
        return array.astype(np.int64), array.dtype
    if array.dtype.kind not in "biufc":
        raise InputError(f"{name} must hold numbers, not {array.dtype}")
    return array, None


def first(where: NDArray, name: str) -> str:
    """The name of the first entry at which `where` is true, such as x[2, 0]."""
    return _indexed(name, np.unravel_index(np.argmax(where), where.shape))


def _indexed(name: str, place: Sequence[Any]) -> str:
    return f"{name}[{', '.join(map(str, place))}]" if place else name


def _masked_place(values: Any, depth: int = 0) -> tuple[Any, ...] | None:
    """The index of a masked entry. NumPy drops the masks of arrays that stand in a list."""
    if isinstance(values, np.ma.MaskedArray):
        if values.dtype.names or not np.ma.is_masked(values):
            return None
        return np.unravel_index(np.argmax(values.mask), values.shape)
    # Past NumPy's 64 axes, as in a list that holds itself, the conversion fails anyway.
    if isinstance(values, Sequence) and not isinstance(values, str | memoryview) and depth < 64:
        nested = (Sequence, np.ma.MaskedArray)
        if any(issubclass(kind, nested) for kind in set(map(type, values))):
            for index, part in enumerate(values):
                if (place := _masked_place(part, depth + 1)) is not None:
                    return index, *place
    return None


def _as_array(values: Any) -> NDArray:
    dtype = getattr(values, "dtype", None)
    if dtype is not None and getattr(dtype, "tz", None) is not None:
        return np.asarray(values, f"M8[{dtype.unit}]")  # pandas gives these in UTC.
    array = np.asarray(values)
    # A list or table that mixes large integers with other numbers has been rounded to doubles.
    if (
        dtype is None
        and array.dtype == float
        and np.fmax.reduce(abs(array), None, initial=0) >= 2**53
    ):
        return np.asarray(values.astype(object) if hasattr(values, "astype") else values, object)
    return array


def _from_objects(array: NDArray, name: str) -> tuple[NDArray, np.dtype | None]:
    kinds = set(map(type, array.flat))
    if type(np.ma.masked) in kinds:
        masked = np.vectorize(lambda value: value is np.ma.masked, otypes=[bool])(array)
        raise InputError(f"{first(masked, name)} is masked; remove or fill it")
    if not any(issubclass(kind, TIME_TYPES) for kind in kinds):
        return _from_numbers(array, name), None
    kind = kind_of_time(next(value for value in array.flat if isinstance(value, TIME_TYPES)))
    counts = np.empty(array.shape, object)
    for place, value in np.ndenumerate(array):
        if not isinstance(value, TIME_TYPES) or value != value:
            cause = f"{_indexed(name, place)} is {value!r}, not {kind}"
            raise InputError(f"{cause}; remove or fill it")
        if kind_of_time(value) != kind:
            cause = f"{_indexed(name, place)} is {kind_of_time(value)}"
            raise InputError(f"{cause}, but an earlier value is {kind}")
        counts[place] = microseconds(value)
    return _from_numbers(counts, name), np.dtype("m8[us]" if kind == "a duration" else "M8[us]")


def _from_numbers(array: NDArray, name: str) -> NDArray:
    """Integers and floats get a NumPy type. Decimals, fractions and long integers stay objects."""
    try:
        rounded = array.astype(complex)
    except OverflowError as error:
        raise LimitError(f"{name} overflows double precision; change its units") from error
    except (TypeError, ValueError) as error:
        for place, value in np.ndenumerate(array):
            if not _is_number(value):
                cause = f"{_indexed(name, place)} is {value!r:.40}, not a number"
                raise InputError(f"{cause}; remove or fill it") from error
        raise InputError(f"{name} must be a rectangular array of numbers") from error
    if rounded.imag.any():
        return rounded
    kinds = set(map(type, array.flat))
    if kinds <= {int, np.int64} and abs(rounded).max(initial=0) < 2**63:
        return array.astype(np.int64)
    is_plain = kinds <= {float, np.float64} or any(issubclass(kind, complex) for kind in kinds)
    return rounded.real if is_plain or not np.isfinite(rounded).all() else array


def _is_number(value: Any) -> bool:
    try:
        complex(value)
    except (TypeError, ValueError):
        return False
    return True
