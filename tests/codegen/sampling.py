"""A formula with its domain, and the two ways in which points are drawn from that domain."""

import inspect
import sys

import numpy as np
import sympy as sp

TINY, BIG = 5e-324, sys.float_info.max
ALL, POSITIVE = (-BIG, BIG), (TINY, BIG)


class Formula:
    """`build` of symbols named as its parameters, each within its range, and `where` that holds."""

    def __init__(self, build, *ranges, where=None):
        names = inspect.signature(build).parameters
        self.ranges, self.where = ranges or [ALL] * len(names), where
        self.args = [
            sp.Symbol(name, positive=True) if low > 0 else sp.Symbol(name, real=True)
            for name, (low, _) in zip(names, self.ranges, strict=True)
        ]
        self.expr = build(*self.args)

    def points(self, draw, count, seed=0):
        """One row for each argument."""
        rng, found = np.random.default_rng(seed), np.empty((len(self.args), 0))
        while found.shape[1] < count:
            rows = np.array([draw(rng, *each, max(count, 5000)) for each in self.ranges])
            with np.errstate(all="ignore"):
                found = np.hstack([found, rows[:, self.where(*rows)] if self.where else rows])
        return np.ascontiguousarray(found[:, :count])


def any_double(rng, low, high, count):
    """Every double of the range is as likely as any other, which is how Herbie draws."""
    ends = [int(np.sign(end)) * int(np.float64(abs(end)).view(np.int64)) for end in (low, high)]
    ranks = rng.integers(*ends, size=count, endpoint=True)
    return np.sign(ranks) * np.abs(ranks).view(float)


def everyday(rng, low, high, count):
    """Sizes from 0.001 to 100, uniform in their logarithm, or else the range's first 5 decades."""
    sides = [(1, max(low, 1e-3), min(high, 1e2)), (-1, max(-high, 1e-3), min(-low, 1e2))]
    sides = [side for side in sides if side[1] < side[2]] or [(1, low, min(high, low * 1e5))]
    sign, least, most = np.array(sides)[rng.integers(len(sides), size=count)].T
    return sign * np.exp(rng.uniform(np.log(least), np.log(most)))
