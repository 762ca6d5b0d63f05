"""Derivatives, limits and constrained maxima."""

from eefsym.calculus.derivatives import diff
from eefsym.calculus.limits import limit
from eefsym.calculus.maxima import Branch, Maximum, maximize

__all__ = ["Branch", "Maximum", "diff", "limit", "maximize"]
