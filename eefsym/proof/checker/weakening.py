"""The rule that leaves out givens which a proof does not need."""

from collections.abc import Sequence
from dataclasses import replace

import sympy as sp

from eefsym.algebra.claim import Claim
from eefsym.proof.checker.context import require


def weakening_rule(claim: Claim, kept: Sequence[int]) -> list[Claim]:
    # Derivatives and limits see through definitions, so leaving one out would change their value.
    require(not claim.holds(sp.Derivative, sp.Limit))
    return [replace(claim, given=tuple(claim.given[index] for index in kept))]
