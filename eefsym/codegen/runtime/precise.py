"""Helpers for mpmath. They give NaN and infinities where doubles would, and never raise."""

import threading
from collections.abc import Callable
from typing import Any

import mpmath
import numpy as np

# The working precision is that of a private context, so the caller's is never touched.
_mp = mpmath.mp.clone()

_LOCK = threading.RLock()

_EPSILON = _mp.eps

# Each retry doubles the working precision.
_RETRIES = 6


@np.errstate(all="ignore")
def _refined(compute: Callable[..., Any], *args: Any) -> Any:
    """The results at the caller's precision. Threads take turns, as they share one context."""
    with _LOCK, _mp.workprec(mpmath.mp.prec):
        results = _settled(compute, *args)
    own = np.frompyfunc(mpmath.mpmathify, 1, 1)
    return [mpmath.matrix(own(x).tolist()) if np.ndim(x) else own(x) for x in results]


def _settled(compute: Callable[..., Any], *args: Any) -> Any:
    """Raise the working precision until the results stand still, and round them."""
    entries = [x for arg in args for x in _entries(arg, "an argument", complex).flat]
    sizes = [_mp.mag(x) for x in entries if x and _mp.isfinite(x)]
    # A term can be lost whole beside one that is larger by the spread of the arguments.
    spread = min(max([0, *sizes]) - min([0, *sizes]), 5000)
    bits, tolerance = _mp.prec + 3 * spread + 64, _mp.eps / 16
    with _mp.workprec(bits):
        old = compute(*args)
    for retry in range(_RETRIES):
        bits *= 2
        with _mp.workprec(bits):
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
    rounded = np.frompyfunc(lambda x: _mp.mpf(0) if x in noise else +_mp.mpmathify(x), 1, 1)
    return [rounded(x) for x in new]


def _entries(value: Any, name: str, dtype: type) -> Any:
    if isinstance(value, (list, tuple, np.ndarray)) and np.ma.is_masked(np.ma.array(value, object)):
        raise ValueError(f"{name} has masked entries; leave them out, or fill them")
    listed = value.tolist() if hasattr(value, "tolist") else value
    try:
        array = np.array(np.frompyfunc(_mp.mpmathify, 1, 1)(np.array(listed, object)), object)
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
    if any(_mp.isnan(arg) for arg in args):
        return _mp.nan
    try:
        value = function(*args, **options)
    except ZeroDivisionError:
        return _mp.inf
    except ValueError:
        return _mp.nan
    return _mp.nan if value.imag else value.real


def _log_size_of_gamma(x: Any) -> Any:
    return _mp.inf if x <= 0 and _mp.isint(x) else _mp.loggamma(x).real


def _divide(a: Any, b: Any) -> Any:
    return _mp.mpmathify(a) / b if b else a * _mp.inf


def _max(a: Any, b: Any) -> Any:
    return a if a > b or _mp.isnan(a) else b


def _min(a: Any, b: Any) -> Any:
    return a if a < b or _mp.isnan(a) else b
