"""The rule of induction on an exponent."""

from collections.abc import Sequence
from typing import Any

import sympy as sp

from eefsym.algebra.build import substitute
from eefsym.algebra.claim import Claim
from eefsym.algebra.domain import is_understood, requirements
from eefsym.proof.checker.context import require


def induction_rule(claim: Claim, hints: Sequence[Any]) -> list[Claim]:
    """The claim holds for the least k, and for k + 1 where it does for k."""
    (count,) = hints
    require(claim.relation == "==" and count.is_Symbol and count not in claim.sizes)
    require(count.is_integer and count.is_nonnegative)
    # The step leans on the claim for k, so that must apply wherever the one for k + 1 does.
    needs = requirements(claim.lhs, claim.rhs)
    require(not any(condition.has(count) for condition in (*claim.given, *needs)))
    require(all(is_understood(node) for node in claim.nodes if node.has(count)))
    # An even or a prime k has no successor of its kind.
    least = int(bool(count.is_positive))
    plain = sp.Symbol(count.name, integer=True, **{("nonnegative", "positive")[least]: True})
    require(count == plain)

    def at(value: sp.Expr) -> Claim:
        return claim.about(*(substitute(side, {count: value}) for side in (claim.lhs, claim.rhs)))

    hypothesis = sp.Eq(claim.lhs, claim.rhs, evaluate=False)
    return [at(sp.Integer(least)), at(count + 1).assuming(hypothesis)]
