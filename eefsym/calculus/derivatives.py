"""Derivatives in short form."""

from collections.abc import Iterable

import sympy as sp

from eefsym import proof
from eefsym.algebra.claim import make_claim, read_expression
from eefsym.algebra.derivatives import expand_derivatives
from eefsym.errors import InputError


def diff(
    expr: sp.Basic, *variables: sp.Basic | int, given: Iterable[object] = (), timeout: float = 10
) -> sp.Basic:
    """The derivative by each scalar, vector or matrix symbol in turn; a number repeats the last.

    A gradient has the shape of its variable, whose entries count as independent. A Jacobian has
    one row per output. The result holds where it is defined, and away from any kink.

    >>> n = sp.Symbol("n", integer=True, positive=True)
    >>> A, x = sp.MatrixSymbol("A", n, n), sp.MatrixSymbol("x", n, 1)
    >>> diff(x.T * A * x, x, given=[sp.Q.symmetric(A)])
    2*A*x
    """
    node = sp.Derivative(read_expression(expr), *_read_variables(variables), evaluate=False)
    claim = expand_derivatives(make_claim(node, 0, given))[0]
    return proof.simplify(claim.lhs, claim.given, timeout)


def _read_variables(variables: tuple[sp.Basic | int, ...]) -> list[sp.Basic]:
    items = [read_expression(variable) for variable in variables]
    if not items:
        raise InputError("diff needs a symbol to differentiate by")
    for before, item in zip([sp.S.Zero, *items], items, strict=False):
        is_order = item.is_Integer and item > 0 and not before.is_Integer
        if not (is_order or isinstance(item, sp.Symbol | sp.MatrixSymbol)):
            raise InputError(f"cannot differentiate by {item}: use a Symbol or a MatrixSymbol")
    return items
