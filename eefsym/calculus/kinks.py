"""The places where an objective changes from one formula to another."""

import sympy as sp

from eefsym.algebra import build
from eefsym.errors import UnsupportedError


def kinks_of(function: sp.Basic, variable: sp.Symbol) -> list[sp.Basic]:
    """Each Abs and Piecewise that holds the variable, the inner ones first."""
    found = (node for node in function.atoms(sp.Abs, sp.Piecewise) if node.has(variable))
    return sorted(found, key=_nesting)


def sides_of(kink: sp.Basic) -> tuple[sp.Basic, sp.Basic, sp.Basic]:
    """A switch, and the formulas that hold where it is positive and where it is negative."""
    if isinstance(kink, sp.Abs):
        return kink.args[0], kink.args[0], -kink.args[0]
    (value, test), *rest = kink.args
    if not isinstance(test, sp.Lt | sp.Le | sp.Gt | sp.Ge) or kink.args[-1].cond is not sp.true:
        raise UnsupportedError(
            f"cannot certify a maximum of {kink}: give each branch one inequality, and the last "
            "one True"
        )
    return build.sub(test.gts, test.lts), value, sp.Piecewise(*rest)


def _nesting(kink: sp.Basic) -> tuple[object, ...]:
    return len(kink.atoms(sp.Abs, sp.Piecewise)), sp.default_sort_key(kink)
