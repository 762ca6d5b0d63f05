"""From a certificate to a verdict."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import sympy as sp

from eefsym.algebra.atoms import OutOfVariables
from eefsym.algebra.claim import Claim, statement_claim
from eefsym.algebra.dependence import mentions, seen_through
from eefsym.algebra.derivatives import expand_derivatives
from eefsym.algebra.domain import evaluated_parts, requirements
from eefsym.algebra.polynomial import Misfit
from eefsym.algebra.scalars import TooLarge
from eefsym.proof.certificate import Certificate, Proof, Rejected
from eefsym.proof.checker.branches import branch_rule
from eefsym.proof.checker.induction import induction_rule
from eefsym.proof.checker.limits import limit_rule
from eefsym.proof.checker.meaning import require_same_meaning
from eefsym.proof.checker.script import replay_algebra
from eefsym.proof.checker.transitivity import transitivity_rule
from eefsym.proof.checker.weakening import weakening_rule
from eefsym.proof.instances.evaluation.examiner import confirm
from eefsym.proof.verdict import Status, Verdict

# Rules that reduce a claim to others: the theorem's name, if any, and what yields the premises.
REDUCTIONS: dict[str, tuple[str, Callable[[Claim, Any], Sequence[Claim]]]] = {
    "derivatives": ("rules of differentiation", lambda claim, _: expand_derivatives(claim)),
    "limit": ("series expansion of a limit", limit_rule),
    "induction": ("induction", induction_rule),
    "weakening": ("", weakening_rule),
    "branches": ("case split on a branch", branch_rule),
    "transitivity": ("transitivity", transitivity_rule),
}
_MALFORMED = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError)


def certify(certificate: Certificate) -> Verdict:
    """Replay a certificate, with no search. Raise `Rejected` unless it proves its claim."""
    claim = certificate.claim
    theorems = check_proof(claim, certificate.proof)
    if not confirm(claim.goal, certificate.witness):
        raise Rejected("the witness does not meet the givens, or a side is not defined there")
    for need, proof in certificate.implied:
        check_proof(claim_for(need, claim), proof)
    settled = {*claim.given, *(need for need, _ in certificate.implied)}
    conditions = tuple(need for need in needs_of(claim) if need not in settled)
    return Verdict(
        Status.PROVED, claim, conditions, certificate=certificate, rules=tuple(sorted(theorems))
    )


def needs_of(claim: Claim) -> list[sp.Basic]:
    """What the sides need in order to be defined. A positive determinant says "invertible" too."""
    sides = claim.lhs, claim.rhs
    needs = dict.fromkeys((*requirements(*sides), *_needs_in_limits(claim, *sides)))
    positive = (need.lhs for need in needs if isinstance(need, sp.Gt))
    said = {sp.Q.invertible(side.arg) for side in positive if isinstance(side, sp.Determinant)}
    return [need for need in needs if need not in said]


def _needs_in_limits(claim: Claim, *roots: sp.Basic) -> Iterator[sp.Basic]:
    """What each limit needs of the parts of its body that stay fixed."""
    for limit in (node for node in evaluated_parts(*roots) if isinstance(node, sp.Limit)):
        body, variable, point, _ = limit.args
        varies = mentions(variable, *seen_through(claim, body, variable))
        inner = *requirements(body), *_needs_in_limits(claim, body)
        yield from (need for need in inner if not varies(need))
        yield from requirements(point)


def claim_for(need: object, claim: Claim) -> Claim:
    """The claim that the givens of `claim` imply a condition."""
    own = statement_claim(need)
    return claim.about(own.lhs, own.rhs, own.relation)


def check_proof(claim: Claim, proof: Proof) -> set[str]:
    """Return the theorems that a proof uses, or raise `Rejected`."""
    try:
        if proof.rule == "algebra":
            return replay_algebra(claim, proof.hints)
        name, reduction = REDUCTIONS[proof.rule]
        pairs = list(zip(reduction(claim, proof.hints), proof.premises, strict=True))
        for premise, _ in pairs:
            require_same_meaning(claim, premise, is_expansion=proof.rule == "derivatives")
    except (Misfit, TooLarge, OutOfVariables, *_MALFORMED) as error:
        raise Rejected(f"a step of the rule {proof.rule!r} is malformed") from error
    return {name}.union(*(check_proof(premise, own) for premise, own in pairs)) - {""}
