"""Totals over a range that the planner writes itself, and that nothing rewrites again."""

from typing import Self

import sympy as sp
from sympy.concrete.expr_with_limits import ExprWithLimits

HUGE = sp.Integer(2) ** 1000


class _Planned(ExprWithLimits):
    def __new__(cls, function: sp.Expr, *limits: tuple) -> Self:
        return sp.Expr.__new__(cls, sp.S(function), *(sp.Tuple(*limit) for limit in limits))

    is_commutative = True


class Largest(_Planned):
    """The largest value over a range."""


class PlainSum(_Planned):
    """A sum whose terms are added as they stand."""


class PlainProduct(_Planned):
    """A product whose factors are multiplied as they stand."""
