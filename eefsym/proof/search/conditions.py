"""Which of a claim's conditions its givens imply. Those are left out of the verdict."""

from contextlib import suppress
from functools import lru_cache

import sympy as sp

from eefsym.algebra.claim import Claim, subexpressions
from eefsym.proof.budget import Budget, OutOfTime
from eefsym.proof.certificate import Proof
from eefsym.proof.checker.certify import claim_for, needs_of
from eefsym.proof.search.tactics import find_proof


def implied_needs(claim: Claim, budget: Budget) -> tuple[tuple[sp.Basic, Proof], ...]:
    mentioned = {node for node in subexpressions(*claim.given) if node.is_symbol}
    found = []
    for need in needs_of(claim):
        if need not in claim.given and not _is_free(need, mentioned):
            own = claim_for(need, claim)
            attempt = _attempts(own)
            with suppress(OutOfTime):
                level = int(any(isinstance(given, sp.Eq) for given in claim.given))
                attempt[:] = attempt or [find_proof(own, level, budget.part(0.5))]
                found += [(need, proof) for proof in attempt if proof]
    return tuple(found)


@lru_cache(maxsize=1024)
def _attempts(claim: Claim) -> list[Proof | None]:
    """A place for the outcome: the steps of one derivation share most of their conditions."""
    return []


def _is_free(need: sp.Basic, mentioned: set[sp.Basic]) -> bool:
    """Whether a term or a factor that no given constrains can make a condition fail."""
    subject = need.arguments[0] if isinstance(need, sp.AppliedPredicate) else need.lhs
    subject = subject.arg if isinstance(subject, sp.Determinant) else subject
    if isinstance(subject, sp.BlockMatrix):
        parts = subject.blocks.diagonal()
    else:
        parts = subject.args if isinstance(subject, sp.MatAdd | sp.MatMul) else [subject]
    return any(isinstance(part, sp.MatrixSymbol) and part not in mentioned for part in parts)
