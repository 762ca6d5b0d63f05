"""Where a formula certainly has no real value."""

from collections.abc import Callable, Iterator

import sympy as sp

from eefsym.codegen.ir import Node, node
from eefsym.codegen.stabilise.bounded import SIGN_IS_LOST, Double
from eefsym.codegen.stabilise.tails import is_root

# An argument must be this far past 1 for its rounding not to matter.
_PAST_ONE = 1.1


def where_undefined(expr: sp.Basic, value: Callable[[sp.Expr], Double]) -> Iterator[Node]:
    """A condition for each function, outside any branch, whose argument can leave its domain."""
    if expr.is_number or isinstance(expr, sp.Piecewise):
        return
    for arg in expr.args:
        yield from where_undefined(arg, value)
    if not (is_root(expr) or isinstance(expr, sp.log | sp.asin | sp.acos | sp.atanh | sp.acosh)):
        return
    x = value(expr.args[0])
    if isinstance(expr, sp.acosh):
        outside = x.value < 1 / _PAST_ONE
    elif isinstance(expr, sp.asin | sp.acos | sp.atanh):
        outside = x.size > (1 if x.is_exact else _PAST_ONE)
    elif x.sign > 0:
        return
    else:
        outside = x.value < 0
    if expr.is_Pow and not expr.exp.is_number:
        exponent = value(expr.exp).value
        outside &= exponent.differs(node("floor", exponent))
    if x.varies:
        outside &= x.amount < SIGN_IS_LOST * x.size
    for doubt in x.doubts:
        outside &= ~doubt
    yield outside
