"""Tails of laws, and their inverses, to the precision of an mpmath context `mp`.

Kernels for mpmath get copies of these functions, so they may use nothing else.
"""

from collections.abc import Callable
from typing import Any


def norm_isf(mp: Any, level: Any) -> Any:
    """The x that a standard normal variable exceeds with the probability `level`."""
    if not 0 < level < 1:
        return mp.inf if level == 0 else -mp.inf if level == 1 else mp.nan
    with mp.extraprec(64 - mp.mag(level)):
        root = mp.sqrt(2) * mp.erfinv(1 - 2 * level)
    return +root


def gamma_sf(mp: Any, shape: Any, x: Any) -> Any:
    return mp.gammainc(shape, x, regularized=True)


def gamma_isf(mp: Any, shape: Any, level: Any) -> Any:
    """The x that a Gamma variable of rate 1 exceeds with the probability `level`."""
    return _crossing(mp, lambda x: gamma_sf(mp, shape, x), level, mp.exp)


def beta_sf(mp: Any, a: Any, b: Any, x: Any) -> Any:
    if not (0 < x < 1 and 0 < a < mp.inf and 0 < b < mp.inf):
        return mp.one if x == 0 else mp.zero if x == 1 else mp.nan
    # The complement is about as small as a, and loses that many bits.
    with mp.extraprec(64 + abs(mp.mag(a)) + abs(mp.mag(b))):
        if x > (a + 1) / (a + b + 2):
            tail = _beta_below(mp, b, a, 1 - x)
        else:
            tail = 1 - _beta_below(mp, a, b, x)
    return +tail


def _beta_below(mp: Any, a: Any, b: Any, x: Any) -> Any:
    """The Beta distribution function by its continued fraction, which is quick below the mean.

    mpmath's own series cancels past any precision once a and b are in the thousands.
    """
    fraction, above, below, m, change = mp.one, mp.one, mp.zero, 0, mp.zero
    while abs(change - 1) > 2**16 * mp.eps:  # Rounding alone moves the change by less.
        odd = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
        m, change = m + 1, mp.one
        for term in (odd, m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m))):
            above, below = 1 + term / above, 1 / (1 + term * below)
            change *= above * below
        fraction *= change
    return x**a * (1 - x) ** b / (a * mp.beta(a, b) * fraction)


def beta_isf(mp: Any, a: Any, b: Any, level: Any) -> Any:
    return _crossing(mp, lambda x: beta_sf(mp, a, b, x), level, mp.sigmoid)


def ncx2_sf(mp: Any, dof: Any, noncentrality: Any, x: Any) -> Any:
    """A noncentral chi-squared law is a Poisson mixture of central ones."""
    shape, rate, half = dof / 2, noncentrality / 2, x / 2
    if not (mp.isfinite(shape + rate + half) and shape > 0 and rate >= 0 and half >= 0):
        return mp.zero if x == mp.inf else mp.nan
    # By Chernoff's bound, the weights before this count add up to less than the precision.
    count = max(int(rate - mp.sqrt(2 * rate * mp.prec)), 0)
    tail = gamma_sf(mp, shape + count, half)
    rise = half ** (shape + count) * mp.exp(-half) / mp.gamma(shape + count + 1)
    weight, total = rate**count * mp.exp(-rate) / mp.factorial(count), mp.zero
    # Past the rate, the weights that remain are below a geometric series.
    while count <= rate or weight > mp.eps * total * (1 - rate / count):
        total, tail, count = total + weight * tail, tail + rise, count + 1
        weight, rise = weight * rate / count, rise * half / (shape + count)
    return total


def ncx2_isf(mp: Any, dof: Any, noncentrality: Any, level: Any) -> Any:
    return _crossing(mp, lambda x: ncx2_sf(mp, dof, noncentrality, x), level, mp.exp)


def poisson_sf(mp: Any, rate: Any, count: Any) -> Any:
    return mp.gammainc(count + 1, 0, rate, regularized=True)


def poisson_isf(mp: Any, rate: Any, level: Any) -> Any:
    """The least count that is exceeded with a probability of at most `level`."""
    if not (0 < level < 1 and 0 < rate < mp.inf):
        return mp.nan
    low, high = -1, int(rate) + 1
    while poisson_sf(mp, rate, high) > level:
        low, high = high, 2 * high
    while high - low > 1:
        middle = (low + high) // 2
        is_above = poisson_sf(mp, rate, middle) > level
        low, high = (middle, high) if is_above else (low, middle)
    return mp.mpf(high)


def _crossing(mp: Any, tail: Callable[[Any], Any], level: Any, point: Callable[[Any], Any]) -> Any:
    """Where a falling tail equals `level`. `point` maps the real line onto the law's range."""
    if not 0 < level < 1:
        return point(mp.inf) if level == 0 else mp.zero if level == 1 else mp.nan

    def excess(s: Any) -> Any:
        return tail(point(s)) / level - 1

    with mp.extraprec(mp.prec + 64):
        low, high = mp.mpf(-1), mp.one
        while excess(low) < 0:
            low, high = 2 * low, low
        while excess(high) > 0:
            low, high = high, high + 1
        for _ in range(20):  # The tail is nearly straight across what is left.
            middle = (low + high) / 2
            low, high = (middle, high) if excess(middle) > 0 else (low, middle)
        root = point(mp.findroot(excess, (low, high), solver="anderson", verify=False))
    return +root
