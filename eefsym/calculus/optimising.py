"""`minimize` and `maximize`: on an interval for one real scalar, else by Lagrange's method."""

from collections.abc import Iterable
from numbers import Real
from typing import Any, cast

import sympy as sp

from eefsym.algebra.claim import read_expression, read_givens
from eefsym.algebra.nodes import MatrixSum
from eefsym.budget import deadline
from eefsym.calculus.maxima import on_interval
from eefsym.calculus.objective import is_declared_complex
from eefsym.calculus.optimum import Maximum, Minimum, Optimum
from eefsym.calculus.problems import read_problem
from eefsym.calculus.stationary import optimum
from eefsym.errors import InputError


def maximize(
    function: sp.Basic,
    variable: Any,
    interval: sp.Interval = sp.S.Reals,
    given: Iterable[object] = (),
    timeout: float | None = 60,
    *,
    subject_to: Iterable[object] = (),
) -> Maximum:
    """The certified global maximum over a scalar, a matrix or a list of them. Raise if none.

    >>> t, a = sp.symbols("t a", real=True)
    >>> maximize(-((t - a) ** 2), t, sp.Interval(0, 1)).argmax
    Piecewise((0, a <= 0), (1, a >= 1), (a, True))
    """
    return cast(Maximum, _best(-1, function, variable, interval, subject_to, given, timeout))


def minimize(
    function: sp.Basic,
    variable: Any,
    interval: sp.Interval = sp.S.Reals,
    given: Iterable[object] = (),
    timeout: float | None = 60,
    *,
    subject_to: Iterable[object] = (),
) -> Minimum:
    """The certified global minimum over a scalar, a matrix or a list of them. Raise if none.

    >>> n, p = sp.symbols("n p", integer=True, positive=True)
    >>> H, x, y = sp.MatrixSymbol("H", n, p), sp.MatrixSymbol("x", p, 1), sp.MatrixSymbol("y", n, 1)
    >>> minimize((y - H * x).T * (y - H * x), x).argmin
    (H.T*H)**(-1)*H.T*y
    """
    return cast(Minimum, _best(1, function, variable, interval, subject_to, given, timeout))


def _best(
    sign: int,
    function: sp.Basic,
    variable: Any,
    interval: Any,
    subject_to: Iterable[object],
    given: Iterable[object],
    timeout: float | None,
) -> Optimum:
    constraints = read_givens(subject_to)
    if isinstance(interval, list | tuple):
        if len(interval) == 2 and all(isinstance(end, Real | sp.Expr) for end in interval):
            raise InputError(f"write the range as Interval({interval[0]}, {interval[1]})")
        interval, constraints = sp.S.Reals, (*read_givens(interval), *constraints)
    objective = read_expression(function)
    with deadline(timeout):
        if interval is sp.S.Reals and constraints:
            interval, constraints = _as_interval(variable, constraints)
        is_plain = isinstance(variable, sp.Symbol) and not constraints
        if is_plain and any(total.has(variable) for total in objective.atoms(sp.Sum, MatrixSum)):
            # The pieces of an interval are not found through a sum, but a stationary point is.
            is_plain, constraints = False, _as_bounds(variable, interval)
            interval = sp.S.Reals
        if is_plain and not (interval is sp.S.Reals and _is_complex(objective, variable)):
            return on_interval(objective, variable, interval, given, sign)
        if interval is not sp.S.Reals:
            raise InputError(
                f"an interval needs a real scalar symbol with no other constraint, which "
                f"{variable} is not; use `subject_to` alone"
            )
        return optimum(read_problem(objective, variable, constraints, given), sign)


def _is_complex(objective: sp.Basic, variable: Any) -> bool:
    """A symbol with no assumptions counts as real, unless a conjugate or a magnitude says not."""
    if any(map(is_declared_complex, objective.atoms(sp.Symbol))):
        return True
    parts = objective.atoms(sp.conjugate, sp.re, sp.im)
    squares = (p.base for p in objective.atoms(sp.Pow) if isinstance(p.base, sp.Abs) and p.exp == 2)
    inner = (part.args[0] for part in (*parts, *squares) if part.has(variable))
    return any(not symbol.is_real for part in inner for symbol in part.atoms(sp.Symbol))


def _as_bounds(variable: sp.Symbol, interval: sp.Interval) -> tuple[sp.Basic, ...]:
    if not isinstance(interval, sp.Interval):
        raise InputError(f"expected an Interval, not {interval}")
    lower = (sp.Gt if interval.left_open else sp.Ge), interval.start
    upper = (sp.Lt if interval.right_open else sp.Le), interval.end
    ends = (pair for pair in (lower, upper) if not pair[1].is_infinite)
    return tuple(order(variable, end, evaluate=False) for order, end in ends)


def _as_interval(
    variable: Any, constraints: tuple[sp.Basic, ...]
) -> tuple[sp.Interval, tuple[sp.Basic, ...]]:
    """At most one bound from each side of a scalar, as an interval; else the constraints."""
    ends: dict[bool, tuple[sp.Basic, bool]] = {}
    for fact in constraints:
        is_order = isinstance(fact, sp.Ge | sp.Gt | sp.Le | sp.Lt) and variable in fact.args
        is_lower = is_order and fact.gts == variable
        end: Any = is_order and (fact.lts if is_lower else fact.gts)
        if not is_order or is_lower in ends or end.has(variable):
            return sp.S.Reals, constraints
        ends[is_lower] = end, isinstance(fact, sp.Gt | sp.Lt)
    (start, left), (stop, right) = ends.get(True, (-sp.oo, True)), ends.get(False, (sp.oo, True))
    return sp.Interval(start, stop, left, right), ()
