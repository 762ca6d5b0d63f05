"""Scalar helpers for NumPy. They work on whole arrays, so both sides of a choice are computed."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from eefsym.codegen.runtime.arrays import _flat

# Arrays are taken in blocks that stay in the processor's cache.
_BLOCK = 32000

# On arrays up to this size, the number of calls matters more than the work in each.
_SHORT = 512


def _where(condition: Any, yes: Any, no: Any) -> Any:
    """np.where, but by masking bits on long arrays, where a branch would often be mispredicted."""
    if not isinstance(condition, np.ndarray) and isinstance(yes, float) and isinstance(no, float):
        return np.float64(yes if condition else no)
    if getattr(condition, "size", 1) <= _SHORT:
        return np.where(condition, yes, no)
    if (count := np.count_nonzero(condition)) in (0, condition.size):
        return np.asarray(yes if count else no)
    yes, no = np.asarray(yes), np.asarray(no)
    if yes.dtype != float or no.dtype != float:
        return np.where(condition, yes, no)
    bits = (yes.view(np.int64) ^ no.view(np.int64)) * condition
    bits ^= no.view(np.int64)
    return bits.view(float)


def _refuse(failure: Any, message: str) -> None:
    if np.count_nonzero(failure):
        raise ValueError(message)


def _blockwise(first: Callable[..., Any], second: Any, batch: tuple[int, ...], *args: Any) -> Any:
    """first(*args) for each element, and second(*args), if there is one, where that gives NaN."""
    count = math.prod(batch)
    if count <= _BLOCK:
        result = np.empty(batch)
        result[...] = first(*args)
    else:
        flat = [_flat(arg, batch) for arg in args]
        result = np.empty(count)
        for start in range(0, count, _BLOCK):
            part = slice(start, start + _BLOCK)
            result[part] = first(*[arg[part] if arg.size > 1 else arg[0] for arg in flat])
        result = result.reshape(batch)
    if second and np.count_nonzero(unsure := np.isnan(result)):
        rest = [np.broadcast_to(arg, batch)[unsure] if arg.ndim else arg for arg in args]
        result[unsure] = _blockwise(second, None, (int(unsure.sum()),), *rest)
    return result[()]


def _polynomial(x: Any, coefficients: tuple[float, ...]) -> Any:
    total = coefficients[0] * x
    for coefficient in coefficients[1:-1]:
        total += coefficient
        total *= x
    total += coefficients[-1]
    return total


def _is_extreme(x: Any, limit: float) -> Any:
    """Whether x is finite, not 0, and outside [1/limit, limit], give or take a factor of 2."""
    exponent = np.frexp(x)[1] if x.ndim else math.frexp(x)[1]
    return abs(exponent) >= math.frexp(limit)[1]


def _align(a: Any, b: Any, is_below: Any) -> tuple[Any, Any, Any]:
    """(ma, mb, k) with a/b = 2**k ma/mb, where ma/mb lies between 1/2 and 2, towards a/b."""
    a, b = np.asarray(a), np.asarray(b)
    if a.size > _SHORT and min(a.min(), b.min()) >= 2.0**-1022:
        # The bits of normal doubles are ordered as their values are, and the exponent comes first.
        mask, apart = (1 << 52) - 1, a.view(np.int64) - b.view(np.int64)
        whole = (apart + is_below * mask if np.ndim(is_below) else apart) & ~mask
        mb = np.asarray((b.view(np.int64) & mask) + (1023 << 52))
        apart -= whole
        apart += mb
        whole >>= 52
        return apart.view(float), mb.view(float)[()], whole.astype(float)
    ma, ka = np.frexp(np.minimum(a, 1.7976931348623157e308))
    mb, kb = np.frexp(b)
    step = np.where(is_below, -1 * (ma > mb), ma < mb)
    return np.ldexp(ma, step + 1), 2 * mb, (ka - kb - step).astype(float)


def _log_ratio(a: Any, b: Any) -> Any:
    """log(a/b) for a, b >= 0, with no digits lost where a is near b."""
    difference = a - b
    size = np.log1p(np.abs(difference) / np.minimum(a, b))
    if np.count_nonzero(spilt := np.isinf(size)):
        size = np.where(spilt, np.abs(np.log(a) - np.log(b)), size)
    return np.copysign(size, difference)


def _exponent(x: Any) -> Any:
    return np.frexp(x)[1].astype(float)


def _ldexp(x: Any, k: Any) -> Any:
    return np.ldexp(x, np.fmin(np.fmax(k, -3000.0), 3000.0).astype(np.int32))


def _product_error(a: Any, b: Any, product: Any) -> Any:
    """a b - product, exactly, from the halves of a and b."""
    a_high, b_high = a * 134217729.0, b * 134217729.0
    a_high, b_high = a_high - (a_high - a), b_high - (b_high - b)
    a_low, b_low = a - a_high, b - b_high
    return a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low
