"""Functions that SymPy does not reason about, for formulas that the planner has made safe itself.

SymPy compares the arguments of its own Max each time that it rebuilds one, and the search for
better forms is slow on long sums. Neither has anything to gain here.
"""

from collections.abc import Callable
from typing import ClassVar

import sympy as sp
from sympy.concrete.expr_with_limits import ExprWithLimits


class _Inert(sp.Function):
    """It stays as it is, unless its arguments are plain numbers."""

    meaning: ClassVar[Callable[..., sp.Expr]]

    @classmethod
    def eval(cls, *args: sp.Expr) -> sp.Expr | None:
        is_plain = all(arg.is_number and not arg.has(ExprWithLimits) for arg in args)
        return cls.meaning(*args) if is_plain else None


class Apart(_Inert):
    """A part that is compiled as a formula of its own."""

    meaning = sp.Id


class Stepwise(Apart):
    """A part that is computed operation by operation. The functions below stand only in one."""


class Preferred(Apart):
    """Of (first, second, *margins): the first if every margin is positive, and else the second.

    Unlike a Piecewise, it takes no NaN from an operand of the value that it passes over.
    """

    @classmethod
    def eval(cls, *args: sp.Expr) -> None:
        return None


class Larger(_Inert):
    """The larger of two numbers."""

    meaning = sp.Max


class Smaller(_Inert):
    """The smaller of two numbers."""

    meaning = sp.Min


class Magnitude(_Inert):
    """The absolute value."""

    meaning = sp.Abs


class Signum(_Inert):
    """-1, 0 or 1."""

    meaning = sp.sign


OPERATIONS: dict[type, str] = {Larger: "max", Smaller: "min", Magnitude: "abs", Signum: "sign"}
