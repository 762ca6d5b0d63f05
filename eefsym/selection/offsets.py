"""Take a large offset out of exact data before they are rounded to floating point.

Unix times in nanoseconds lie near 1.7e18, where doubles are 256 apart. Their differences are small
and exact, and a model with a constant depends on nothing else.
"""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Below this, what a fit allows for the rounding of an integer is under a thousandth of one step.
SMALL_INTEGER = 2**40
# An offset under this multiple of the spread costs fewer digits than a fit allows for anyway.
SMALL_OFFSET = 100
# Beside an offset this many times their spread, data keep under 7 digits of their variation.
LARGE_OFFSET = 1e9


@dataclass(frozen=True)
class Shifted:
    """Data as `values + offset`, with one offset for each run of samples along the last axis."""

    values: NDArray
    exact_offset: NDArray | None  # Integers or fractions, with a last axis of 1; None if all are 0.

    @property
    def offset(self) -> NDArray | float:
        """The offsets as a flat array of long doubles."""
        if self.exact_offset is None:
            return 0.0
        if self.exact_offset.dtype.kind != "O":
            return self.exact_offset.astype(np.longdouble).ravel()
        return np.array([long_double(offset) for offset in self.exact_offset.flat])

    def restored(self) -> NDArray:
        """The data themselves, as nearly as floating point holds them."""
        if self.exact_offset is None:
            return self.values
        return self.values + np.reshape(self.offset, self.exact_offset.shape)

    @property
    def is_swamped(self) -> bool:
        """Whether some run varies, but by so little that `restored` rounds much of it away."""
        if self.exact_offset is None:
            return False
        spread = abs(self.values).max(axis=-1).ravel()
        return bool(((spread > 0) & (LARGE_OFFSET * spread < abs(self.offset))).any())


def shifted(array: NDArray) -> Shifted:
    """Subtract the middle sample from large integers, decimals and fractions. Floats stay."""
    half = slice(array.shape[-1] // 2, array.shape[-1] // 2 + 1)
    if array.dtype.kind == "O":
        return _shifted_objects(array, half)
    if array.dtype.kind not in "iu" or _largest(array) < SMALL_INTEGER:
        return Shifted(array, None)
    offset = array[..., half]
    # A difference may wrap around as a signed integer, but its size fits an unsigned one.
    size = (np.maximum(array, offset) - np.minimum(array, offset)).astype(np.uint64)
    values = size.astype(float if _largest(size) <= 2**53 else np.longdouble)
    return Shifted(np.negative(values, out=values, where=array < offset), offset.copy())


def minus(array: NDArray, origin: Fraction) -> NDArray:
    """The differences from one exact number, which are rounded only after the subtraction."""
    own = shifted(array.reshape(-1))
    start = 0 if own.exact_offset is None else own.exact_offset.item()
    gap = origin - start
    near = long_double(gap)
    rest = long_double(gap - Fraction(*near.as_integer_ratio()))
    return (own.values - near - rest).reshape(array.shape)


def _shifted_objects(array: NDArray, half: slice) -> Shifted:
    has_long_doubles = np.longdouble in set(map(type, array.flat))
    values = array.astype(np.longdouble if has_long_doubles else float)
    offsets = np.zeros(array[..., half].shape, object)
    for run in np.ndindex(array.shape[:-1]):
        is_exact = not any(isinstance(value, float | np.floating | bool) for value in array[run])
        if array.size and is_exact and abs(values[run][0]) > SMALL_OFFSET * np.ptp(values[run]):
            exact = np.array([Fraction(str(value)) for value in array[run]])
            offsets[run] = exact[half]
            values[run] = exact - exact[half]
    return Shifted(values, offsets if offsets.any() else None)


def _largest(integers: NDArray) -> int:
    return max(int(integers.max(initial=0)), -int(integers.min(initial=0)))


def long_double(exact: Any) -> np.longdouble:
    """An integer or a fraction to more digits than `float` keeps."""
    near = float(exact)
    return np.longdouble(near) + float(exact - Fraction(near))
