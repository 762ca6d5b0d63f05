"""Derivatives, limits, equations and optima."""

from eefsym.calculus.derivatives import diff
from eefsym.calculus.limits import limit
from eefsym.calculus.optimising import maximize, minimize
from eefsym.calculus.optimum import Branch, Maximum, Minimum, Optimum
from eefsym.calculus.solving import solve

__all__ = [
    "Branch",
    "Maximum",
    "Minimum",
    "Optimum",
    "diff",
    "limit",
    "maximize",
    "minimize",
    "solve",
]
