"""What a proof is, as data."""

from dataclasses import dataclass, replace
from typing import Any

import sympy as sp

from eefsym.algebra.claim import Claim, make_claim
from eefsym.proof.storage import dumps, loads, reading
from eefsym.terms import Term


class Rejected(Exception):
    """A step of a proof does not follow."""


@dataclass(frozen=True)
class Proof:
    """A rule of the checker, what it needs to know, and proofs of the premises that it asks for.

    Hints are integers, strings, SymPy expressions and tuples of these. None is trusted.
    """

    rule: str
    hints: tuple[Any, ...] = ()
    premises: tuple["Proof", ...] = ()


@dataclass(frozen=True)
class Certificate:
    """A claim, its proof, and an exact instance which shows that the claim is not vacuous.

    `implied` holds proofs that the givens imply some of what the sides need to be defined.
    """

    claim: Claim
    proof: Proof
    witness: dict[Term, Term]
    implied: tuple[tuple[sp.Basic, Proof], ...] = ()

    def to_json(self) -> str:
        """The certificate as versioned JSON, sealed with a digest of its content."""
        claim = self.claim
        return dumps(
            {
                "claim": (claim.lhs, claim.relation, claim.rhs, claim.given, int(claim.is_complex)),
                "proof": _flatten(self.proof),
                "witness": tuple(self.witness.items()),
                "implied": tuple((need, _flatten(proof)) for need, proof in self.implied),
            }
        )

    @staticmethod
    def from_json(text: str | bytes) -> "Certificate":
        """Read a certificate. Nothing in it is evaluated, and `replay` still has to check it."""
        with reading():
            parts = loads(text)
            lhs, relation, rhs, given, is_complex = parts["claim"]
            claim = make_claim(lhs, rhs, given, relation)
            claim = replace(claim, is_complex=claim.is_complex or bool(is_complex))
            return Certificate(
                claim,
                _unflatten(parts["proof"]),
                dict(
                    pair if isinstance(pair[0], Term) else map(claim.read, pair)
                    for pair in parts["witness"]
                ),
                tuple((need, _unflatten(proof)) for need, proof in parts["implied"]),
            )


def _flatten(proof: Proof) -> tuple[Any, ...]:
    return proof.rule, proof.hints, tuple(map(_flatten, proof.premises))


def _unflatten(parts: tuple[Any, ...]) -> Proof:
    rule, hints, premises = parts
    return Proof(rule, hints, tuple(map(_unflatten, premises)))
