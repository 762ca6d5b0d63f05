"""What JAX and PyTorch share. `xp` is either library, and nothing here branches on a value."""

import math
from typing import Any

import numpy as np
import scipy  # noqa: F401 (a second pass may call its special functions)

from eefsym.codegen.runtime.for_jax import _array, _detach, xp


def _scalar(value: Any, name: str, dtype: type = float) -> Any:
    if not hasattr(value, "dtype") or isinstance(value, np.ndarray):
        if np.ma.is_masked(value):
            raise ValueError(f"{name} has masked entries; leave them out, or fill them")
        if value is None or isinstance(value, str):
            raise ValueError(f"{name} must hold numbers, not {type(value).__name__}")
    array = _array(value)
    if array.dtype == xp.complex128 and dtype is float:
        raise ValueError(f"{name} is complex, and this kernel was generated for real data")
    return array if dtype is float else array + 0j


def _matrix(value: Any, name: str, dtype: type = float) -> Any:
    array = _scalar(value, name, dtype)
    if array.ndim < 2 and math.prod(array.shape) != 1:
        raise ValueError(f"{name} must be a matrix, but has shape {tuple(array.shape)}")
    return array.reshape(1, 1) if array.ndim < 2 else array


def _vector(value: Any, name: str, dtype: type = float, length: int = 0) -> Any:
    """A column. Its entries lie along the last axis, unless it is a column already.

    `length` is 0 unless other arguments have shown it.
    """
    array = xp.atleast_1d(_scalar(value, name, dtype))
    length = length or (len(array) if array.ndim == 2 else 0)
    return array if length > 1 and array.shape[-2:] == (length, 1) else array[..., None]


def _result(value: Any, batch: tuple[int, ...], refused: Any, rank: int = 0) -> Any:
    """A new array with every batch axis. It is NaN, and so is its gradient, where refused."""
    value = _array(value)[..., 0] if rank == 1 else _array(value)
    factor = _array(1.0) if refused is False else _choose(refused, math.nan, 1.0)
    factor = xp.broadcast_to(factor, batch)
    return value * factor.reshape((*batch, *(1,) * rank)) if rank else value * factor


def _choose(condition: Any, yes: Any, no: Any) -> Any:
    if isinstance(condition, bool):
        return _array(yes if condition else no)
    return xp.where(condition, _array(yes), _array(no))


def _largest(a: Any, axes: tuple[int, ...]) -> Any:
    """The largest of no entries is -inf."""
    return xp.amax(a, axes) if all(a.shape[axis] for axis in axes) else a.sum(axes) - math.inf


def _horner(x: Any, coefficients: tuple[float, ...]) -> Any:
    total = coefficients[0]
    for coefficient in coefficients[1:]:
        total = total * x + coefficient
    return total


def _is_outside(size: Any, limit: float) -> Any:
    return (size > limit) | (size < 1 / limit) & (size > 0)


def _mended(value: Any, doubt: Any, mend: Any, *args: Any) -> Any:
    """The value, with that of `mend` where it is in doubt. The gradient stays the value's own."""
    columns = [_detach(x) for x in (_choose(doubt, 1.0, 0.0), *args)]
    shape = xp.broadcast_shapes(*(x.shape for x in columns))
    better = mend(xp.stack([xp.broadcast_to(x, shape) for x in columns], -1))
    return _choose(doubt, better + _choose(xp.isfinite(value), value - _detach(value), 0.0), value)
