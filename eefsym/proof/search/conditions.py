"""Which of a claim's conditions its givens imply. Those are left out of the verdict."""

from contextlib import suppress

import sympy as sp

from eefsym.algebra.claim import Claim
from eefsym.algebra.dependence import symbols_of
from eefsym.budget import QUICK, OutOfSteps, allowance, remembered
from eefsym.proof.certificate import Proof
from eefsym.proof.checker.certify import claim_for, needs_of
from eefsym.proof.search.tactics import find_proof


def implied_needs(claim: Claim) -> tuple[tuple[sp.Basic, Proof], ...]:
    mentioned = symbols_of(*claim.given)
    needs = (need for need in needs_of(claim) if need not in claim.given)
    proofs = {
        need: _quick_proof(claim_for(need, claim))
        for need in needs
        if not _is_free(need, mentioned)
    }
    return tuple((need, proof) for need, proof in proofs.items() if proof)


@remembered
def _quick_proof(claim: Claim) -> Proof | None:
    """The steps of one derivation share most of their conditions, so the outcome is kept."""
    with suppress(OutOfSteps), allowance(QUICK):
        return find_proof(claim, level=int(any(isinstance(one, sp.Eq) for one in claim.given)))
    return None


def _is_free(need: sp.Basic, mentioned: set[sp.Basic]) -> bool:
    """Whether a term or a factor that no given constrains can make a condition fail."""
    subject = need.arguments[0] if isinstance(need, sp.AppliedPredicate) else need.lhs
    subject = subject.arg if isinstance(subject, sp.Determinant) else subject
    if isinstance(subject, sp.BlockMatrix):
        parts = subject.blocks.diagonal()
    else:
        parts = subject.args if isinstance(subject, sp.MatAdd | sp.MatMul) else [subject]
    return any(isinstance(part, sp.MatrixSymbol) and part not in mentioned for part in parts)
