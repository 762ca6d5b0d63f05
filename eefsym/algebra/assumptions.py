"""SymPy's answers to `is_positive` and the like, less those that are known to be wrong."""

import sympy as sp
from sympy.functions.elementary.trigonometric import InverseTrigonometricFunction

from eefsym.algebra.claim import subexpressions


def surely(expr: sp.Basic, quality: str) -> bool:
    """Whether the symbols' assumptions give a scalar this quality wherever it is defined.

    "nonzero" does not imply "real" here, as it does in SymPy.

    >>> k = sp.Symbol("k", integer=True)
    >>> sp.atan(k).is_zero, surely(sp.atan(k), "nonzero"), surely(sp.exp(k), "nonzero")
    (False, False, True)
    """
    answer = expr.is_zero is False if quality == "nonzero" else getattr(expr, f"is_{quality}")
    parts = subexpressions(expr, shut=(sp.Trace, sp.Determinant))
    return bool(answer) and not any(map(_is_misjudged, parts))


def _is_misjudged(node: sp.Basic) -> bool:
    match node:
        case InverseTrigonometricFunction():  # taken to be irrational at every rational
            return bool(node.args[0].is_rational)
        case sp.log():  # the base is ignored
            return len(node.args) > 1
    return isinstance(node, sp.MatrixExpr)  # does not commute, so it is taken to be nonzero
