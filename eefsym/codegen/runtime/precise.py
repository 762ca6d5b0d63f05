"""Helpers for mpmath. They give NaN and infinities where doubles would, and never raise."""

from collections.abc import Callable
from typing import Any

import mpmath
import numpy as np

_EPSILON = mpmath.eps

# Each retry doubles the working precision.
_RETRIES = 6


def _jit(function: Any) -> Any:
    """The matrix loops run as they are."""
    return function


def _inline(function: Any) -> Any:
    return function


@np.errstate(all="ignore")
def _refined(compute: Callable[..., Any], *args: Any) -> Any:
    """Raise the working precision until the result stands still, then round it to the caller's."""
    entries = [x for arg in args for x in _entries(arg, "an argument", complex).flat]
    sizes = [mpmath.mag(x) for x in entries if x and mpmath.isfinite(x)]
    # A term can be lost whole beside one that is larger by the spread of the arguments.
    spread = min(max([0, *sizes]) - min([0, *sizes]), 5000)
    bits, tolerance = mpmath.mp.prec + 3 * spread + 64, mpmath.eps / 16
    with mpmath.workprec(bits):
        old = compute(*args)
    for retry in range(_RETRIES):
        bits *= 2
        with mpmath.workprec(bits):
            new = compute(*args)
            pairs = [
                pair
                for a, b in zip(old, new, strict=True)
                for pair in zip(np.ravel(a), np.ravel(b), strict=True)
            ]
            moving = [(a, b) for a, b in pairs if abs(a - b) > tolerance * abs(b)]
            # Rounding noise about an exact zero shrinks with each doubling, and never settles.
            is_noise = all(abs(b) < abs(a) * tolerance or not a for a, b in moving)
        if (not moving and all(b for _, b in pairs)) or (is_noise and retry >= 2):
            break
        old = new
    noise = [b for _, b in moving if is_noise]
    rounded = np.frompyfunc(lambda x: mpmath.mpf(0) if x in noise else +mpmath.mpmathify(x), 1, 1)
    return [mpmath.matrix(rounded(x).tolist()) if np.ndim(x) else rounded(x) for x in new]


def _entries(value: Any, name: str, dtype: type) -> Any:
    listed = value.tolist() if hasattr(value, "tolist") else value
    try:
        array = np.array(np.frompyfunc(mpmath.mpmathify, 1, 1)(np.array(listed, object)), object)
    except (TypeError, AttributeError):
        raise ValueError(f"{name} must hold numbers") from None
    if dtype is float and any(x.imag for x in array.flat):
        raise ValueError(f"{name} is complex, and this kernel was generated for real data")
    return array


def _scalar(value: Any, name: str, dtype: type = float) -> Any:
    array = _entries(value, name, dtype)
    if array.size != 1:
        raise ValueError(f"{name} must be one number: mpmath kernels take no batches")
    return array.item()


def _matrix(value: Any, name: str, dtype: type = float) -> Any:
    array = _entries(value, name, dtype)
    if array.ndim != 2 and array.size != 1:
        raise ValueError(f"{name} must be one matrix, but has shape {array.shape}")
    return array if array.ndim == 2 else array.reshape(1, 1)


def _vector(value: Any, name: str, dtype: type = float, length: int = 1) -> Any:
    array = _entries(value, name, dtype)
    return array.reshape(-1, 1) if array.ndim < 2 else _matrix(array, name, dtype)


def _refuse(failure: bool, message: str) -> None:
    if failure:
        raise ValueError(message)


def _real(function: Callable[..., Any], *args: Any, **options: Any) -> Any:
    """A function's real value, or NaN where it has none."""
    if any(mpmath.isnan(arg) for arg in args):
        return mpmath.nan
    try:
        value = function(*args, **options)
    except ZeroDivisionError:
        return mpmath.inf
    except ValueError:
        return mpmath.nan
    return mpmath.nan if value.imag else value.real


def _divide(a: Any, b: Any) -> Any:
    return mpmath.mpmathify(a) / b if b else a * mpmath.inf


def _max(a: Any, b: Any) -> Any:
    return a if a > b or mpmath.isnan(a) else b


def _min(a: Any, b: Any) -> Any:
    return a if a < b or mpmath.isnan(a) else b


def _sqrt(x: Any) -> Any:
    return _real(mpmath.sqrt, x)


def _log(x: Any) -> Any:
    return _real(mpmath.log, x)


def _log1p_shortfall(d: Any) -> Any:
    with mpmath.extraprec(max(0, -mpmath.mag(d)) if d else 0):
        return d - mpmath.log1p(d)
