"""Derivatives in short form."""

from collections.abc import Iterable
from typing import Any

import sympy as sp

from eefsym import proof
from eefsym.algebra.claim import Claim, make_claim, read_expression
from eefsym.algebra.constructors import derivative
from eefsym.algebra.derivatives import with_formulas
from eefsym.algebra.latest_derivative import LATEST
from eefsym.budget import FULL, QUICK, allowance, bounded, deadline
from eefsym.calculus.kinks import with_flat_branches
from eefsym.proof.deciding import is_provable
from eefsym.proof.instances import try_witness


def diff(
    expr: sp.Basic,
    *variables: Any,
    given: Iterable[object] = (),
    timeout: float | None = 10,
) -> Any:
    """The derivative by each scalar, vector or matrix symbol in turn; a number repeats the last.

    A gradient has the shape of its variable, whose entries count as independent. A Jacobian has
    one row per output. A variable may be an entry, or a conjugate for Wirtinger's derivative.
    A list of variables gives a tuple of gradients.

    The result holds where it is defined, and away from any kink.

    >>> n = sp.Symbol("n", integer=True, positive=True)
    >>> A, x = sp.MatrixSymbol("A", n, n), sp.MatrixSymbol("x", n, 1)
    >>> diff(x.T * A * x, x, given=[sp.Q.symmetric(A)])
    2*A*x
    """
    if len(variables) == 1 and isinstance(variables[0], list | tuple):
        return tuple(diff(expr, each, given=given, timeout=timeout) for each in variables[0])
    node = derivative(read_expression(expr), *map(read_expression, variables))
    with deadline(timeout):
        stated = make_claim(node, 0, given)
        result, is_valid = _short_derivative(stated)
    LATEST.set((stated, result) if is_valid else None)
    return result


def _short_derivative(stated: Claim) -> tuple[sp.Basic, bool]:
    """The formula, and whether the givens rule out every kink and every missing inverse."""
    with bounded("the derivative"):
        claim, needs = with_formulas(with_flat_branches(stated))
    with allowance(FULL / 2):
        is_valid = all(is_provable(need, levels=(1,)) for need in needs)
    if is_valid:
        return proof.simplify(claim.lhs, claim.given, timeout=None), True
    # The formula assumes an inverse, or no kink. An equation may hold just where that fails, and
    # simplifying with both would hide the assumption: X X = X with X invertible makes X = I.
    kept = [given for given in claim.given if not isinstance(given, sp.Eq)]
    if _is_defined_in_general(make_claim(claim.lhs, claim.lhs, kept)):
        return proof.simplify(claim.lhs, kept, timeout=None), False
    return claim.lhs, False


def _is_defined_in_general(claim: Claim) -> bool:
    with allowance(QUICK):
        witness = try_witness(claim.goal)
    return witness is not None and not witness.forced
