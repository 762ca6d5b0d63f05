"""The last pass of a kernel from `lambdify`: ball arithmetic, where wide numbers fall short."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any

import numpy as np

from eefsym.codegen.ir import const, select
from eefsym.codegen.program import Program
from eefsym.codegen.stabilise import SecondPass
from eefsym.codegen.stabilise.balls import nearest_doubles

# Every target can return a number. Should a formula really have this value, it is found again.
_UNSURE = -1.2345678901234567e308


def exactly(second: SecondPass, rough: Callable[..., Any], *args: Any) -> Any:
    """The formula at arrays of points. `rough` gives what no precision does, as at a pole."""
    points = np.column_stack(args)
    values = nearest_doubles(second.expr, second.symbols, points)
    if (is_open := np.isnan(values)).any():
        values[is_open] = rough(*points[is_open].T)
    return values


def marked(program: Program, target: str) -> Program:
    """The program with second passes that give a mark in place of a value that they doubt."""

    def with_mark(second: SecondPass) -> SecondPass:
        # A series in NumPy's wide numbers takes longer than FLINT does for the whole formula.
        if target == "numpy" and not second.expr.is_algebraic_expr():
            return replace(second, body=const(_UNSURE))
        return replace(second, body=select(second.is_unsure, _UNSURE, second.body))

    seconds = (with_mark(s) if isinstance(s, SecondPass) else None for s in program.second_pass)
    return replace(program, second_pass=tuple(seconds))


def with_last_pass(
    function: Callable[..., Any], program: Program, unmarked: Callable[[], Callable[..., Any]]
) -> Callable[..., Any]:
    """Replace the marks in what the function returns. `unmarked` gives the kernel without them."""
    signature = inspect.signature(function)

    def mended(index: int, result: Any, args: tuple[Any, ...], named: dict[str, Any]) -> Any:
        second = program.second_pass[index]
        if not isinstance(second, SecondPass):
            return result
        is_unsure = result == _UNSURE
        if not (is_unsure if isinstance(result, float) else is_unsure.any()):
            return result
        columns = [np.asarray(x, float) for x in signature.bind(*args, **named).args]
        points = [np.broadcast_to(x, np.shape(result))[is_unsure] for x in columns]
        part = index if program.is_tuple else ...
        result = np.array(result)
        result[is_unsure] = exactly(second, lambda *x: unmarked()(*x)[part], *points)
        return result[()]

    @wraps(function)
    def kernel(*args: Any, **named: Any) -> Any:
        results = function(*args, **named)
        if program.is_tuple:
            return tuple(mended(index, each, args, named) for index, each in enumerate(results))
        return mended(0, results, args, named)

    return kernel
