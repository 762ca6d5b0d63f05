"""Derivatives in short form."""

from collections.abc import Iterable

import sympy as sp

from eefsym import proof
from eefsym.algebra.claim import Claim, make_claim, read_expression
from eefsym.algebra.derivatives import expand_derivatives
from eefsym.budget import FULL, QUICK, allowance, bounded, deadline
from eefsym.calculus.kinks import with_flat_branches
from eefsym.errors import InputError
from eefsym.proof.deciding import is_provable
from eefsym.proof.instances import try_witness


def diff(
    expr: sp.Basic,
    *variables: sp.Basic | int,
    given: Iterable[object] = (),
    timeout: float | None = 10,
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
    with deadline(timeout):
        return _short_derivative(make_claim(node, 0, given))


def _short_derivative(stated: Claim) -> sp.Basic:
    with bounded("the derivative"):
        claim, *needs = expand_derivatives(with_flat_branches(stated))
    with allowance(FULL / 2):
        is_valid = all(is_provable(need, levels=(1,)) for need in needs)
    if is_valid:
        return proof.simplify(claim.lhs, claim.given, timeout=None)
    # The formula assumes an inverse, or no kink. An equation may hold just where that fails, and
    # simplifying with both would hide the assumption: X X = X with X invertible makes X = I.
    kept = [given for given in claim.given if not isinstance(given, sp.Eq)]
    if _is_defined_in_general(make_claim(claim.lhs, claim.lhs, kept)):
        return proof.simplify(claim.lhs, kept, timeout=None)
    return claim.lhs


def _is_defined_in_general(claim: Claim) -> bool:
    with allowance(QUICK):
        witness = try_witness(claim.goal)
    return witness is not None and not witness.forced


def _read_variables(variables: tuple[sp.Basic | int, ...]) -> list[sp.Basic]:
    items = [read_expression(variable) for variable in variables]
    if not items:
        raise InputError("diff needs a symbol to differentiate by")
    for before, item in zip([sp.S.Zero, *items], items, strict=False):
        is_order = item.is_Integer and item > 0 and not before.is_Integer
        if not (is_order or isinstance(item, sp.Symbol | sp.MatrixSymbol)):
            raise InputError(f"cannot differentiate by {item}: use a Symbol or a MatrixSymbol")
    return items
