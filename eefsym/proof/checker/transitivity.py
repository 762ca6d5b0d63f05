"""The rule that joins the two ends of a chain, by way of the expressions between them."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import sympy as sp

from eefsym.algebra.claim import Claim, make_claim, statement_claim, subexpressions
from eefsym.algebra.domain import is_understood, requirements
from eefsym.proof.checker.context import require

_LINKS = {"==": {"=="}, ">=": {"==", ">="}}


def transitivity_rule(claim: Claim, hints: Sequence[Any]) -> list[Claim]:
    """Each link must hold, and what lies between must be defined wherever the ends are."""
    between, relations = hints
    require(claim.relation in _LINKS and set(relations) <= _LINKS[claim.relation])
    for node in subexpressions(*between):
        is_symbol = isinstance(node, sp.Symbol | sp.MatrixSymbol)
        require(node in claim.nodes if is_symbol else is_understood(node))
        require(not (isinstance(node, sp.Atom) and node.is_infinite))
    links = zip(pairwise([claim.lhs, *between, claim.rhs]), relations, strict=True)
    parts = [make_claim(left, right, (), relation) for (left, right), relation in links]
    # A middle expression must not bring in a field or a size that the claim does not have.
    require(all(claim.is_complex or not part.is_complex for part in parts))
    require(all(claim.has_size(size) for part in parts for size in part.extents))
    defined = claim.assuming(*requirements(claim.lhs, claim.rhs))
    needs = [statement_claim(need) for need in requirements(*between) if need not in defined.given]
    return [defined.about(part.lhs, part.rhs, part.relation) for part in parts + needs]
