"""Prove a claim by way of the lines that its author wrote between the two sides."""

from contextlib import suppress

import sympy as sp

from eefsym.algebra.claim import Claim, Relation
from eefsym.budget import OutOfSteps, share
from eefsym.proof.certificate import Proof, Rejected
from eefsym.proof.checker.transitivity import transitivity_rule
from eefsym.proof.search.tactics import find_proof

# The expressions between the left side and the right, and the relation across each gap.
Via = tuple[tuple[sp.Basic, ...], tuple[Relation, ...]]


def find_proof_via(claim: Claim, via: Via | None, level: int) -> Proof | None:
    """`find_proof`, helped by a chain. Most equations are quicker proved from end to end."""
    if via and (level > 1 or claim.relation != "=="):
        with suppress(OutOfSteps, Rejected), share(0.7):
            proofs = []
            for premise in transitivity_rule(claim, via):
                if (proof := find_proof(premise, level)) is None:
                    break
                proofs.append(proof)
            else:
                return Proof("transitivity", via, tuple(proofs))
    return find_proof(claim, level)
