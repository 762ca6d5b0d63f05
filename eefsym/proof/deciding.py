"""Settle a claim: look at an instance, search for a proof and for a counterexample in turn."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from math import inf
from numbers import Real

import sympy as sp

from eefsym.algebra.claim import Claim, make_claim, statement_claim
from eefsym.algebra.domain import requirements
from eefsym.algebra.text import abridged
from eefsym.errors import ContradictionError, InputError, UndefinedError, UnsupportedError
from eefsym.proof.budget import Budget, OutOfTime
from eefsym.proof.certificate import Certificate, Proof, Rejected
from eefsym.proof.checker.certify import certify, check_proof
from eefsym.proof.instances import Effort, NoWitness, Witness, find_counterexample, find_witness
from eefsym.proof.search.conditions import implied_needs
from eefsym.proof.search.tactics import find_proof
from eefsym.proof.search.transitivity import Via, find_proof_via
from eefsym.proof.storage import AlteredError
from eefsym.proof.verdict import Status, Verdict

# Each level of proof search, its share of the time left, and the search for a counterexample after.
SCHEDULE = ((1, 0.6, Effort.QUICK), (2, 0.5, Effort.THOROUGH), (3, 0.6, None), (4, 0.95, None))


def check(
    lhs: object, rhs: object, given: Iterable[object] = (), timeout: float | None = 10
) -> Verdict:
    """Decide whether `lhs` equals `rhs` for every size and value at which `given` holds.

    >>> n = sp.Symbol("n", integer=True, positive=True)
    >>> A, B = sp.MatrixSymbol("A", n, n), sp.MatrixSymbol("B", n, n)
    >>> check(sp.Trace(A * B), sp.Trace(B * A))
    <proved>
    >>> print(check(A * B, B * A).status)
    refuted
    """
    budget = budget_for(timeout)
    return _decide(make_claim(lhs, rhs, given), budget)


def prove(statement: object, given: Iterable[object] = (), timeout: float | None = 10) -> Verdict:
    """Decide an equation, a scalar inequality, or a property such as `Q.positive_definite(M)`.

    >>> r = sp.Symbol("r", positive=True)
    >>> prove(sp.log(r) <= r - 1)
    <proved>
    """
    budget = budget_for(timeout)
    return _decide(statement_claim(statement, given), budget)


def decide(claim: Claim, timeout: float | None = 10, via: Via | None = None) -> Verdict:
    """`check`, for a claim that is already made. `via` offers a chain that joins its sides."""
    return _decide(claim, budget_for(timeout), via)


def replay(certificate: Certificate, timeout: float | None = 60) -> Verdict:
    """Check a certificate again, with no search. One that does not hold is an `InputError`."""
    try:
        return certify(certificate, budget_for(timeout))
    except Rejected as rejection:
        raise AlteredError(f"the certificate is rejected: {rejection}") from None
    except OutOfTime:
        return Verdict(Status.UNDECIDED, certificate.claim, detail="the replay ran out of time")


def budget_for(timeout: float | None) -> Budget:
    if timeout is not None and not (isinstance(timeout, Real) and timeout >= 0):
        raise InputError(f"timeout must be a number of seconds, not {timeout!r}")
    return Budget(inf if timeout is None else timeout)


def is_provable(claim: Claim, budget: Budget, levels: Iterable[int] = (1, 2)) -> bool:
    """Whether the checker accepts a proof. With no witness, this is no verdict."""
    with suppress(OutOfTime, Rejected):
        for level in levels:
            if proof := find_proof(claim, level, budget):
                check_proof(claim, proof, budget)
                return True
    return False


def refuse_if_vacuous(claim: Claim, budget: Budget) -> None:
    """Raise if the givens provably contradict each other, or leave a side nowhere defined."""
    absurd = claim.about(sp.S.Zero, sp.S.One)
    if claim.given and is_provable(absurd, budget.part(0.4)):
        given = list(claim.given)
        for one in claim.given if len(given) <= 12 else ():
            fewer = [other for other in given if other is not one]
            if is_provable(replace(absurd, given=tuple(fewer)), budget.part(0.05), levels=(1,)):
                given = fewer
        raise ContradictionError(f"the givens contradict each other: {_listed(given)}")
    needs = requirements(claim.lhs, claim.rhs)
    if needs and is_provable(absurd.assuming(*needs), budget.part(0.6)):
        raise UndefinedError(f"a side is nowhere defined: it needs {_listed(needs)}")


def _decide(claim: Claim, budget: Budget, via: Via | None = None) -> Verdict:
    try:
        witness = find_witness(claim, budget.part(0.5))
        if isinstance(witness, NoWitness):
            refuse_if_vacuous(claim, budget)
            return _undecided(claim, _why_no_witness(witness))
        return _search(claim, witness, budget, via)
    except UnsupportedError as error:
        return _undecided(claim, f"no instance could be evaluated: {error}")
    except OutOfTime:
        return _undecided(claim, "ran out of time before an instance was found")


def _search(claim: Claim, witness: Witness, budget: Budget, via: Via | None) -> Verdict:
    agreed, timed_out, fault = 0, False, ""
    schedule = SCHEDULE if witness.agrees else ((0, 0, Effort.QUICK),)
    for level, share, effort in schedule:
        try:
            if level and (proof := find_proof_via(claim, via, level, budget.part(share))):
                return _certified(claim, proof, witness, budget)
        except OutOfTime:
            timed_out = True
        except (RecursionError, TypeError, NotImplementedError) as error:
            # SymPy's own evaluation raises these on some well-formed matrix expressions.
            fault = f"; the search stopped at a {type(error).__name__}"
        except Rejected as rejection:
            fault = f"; the checker rejected a proof ({rejection})"
        if effort is not None:
            start = None if witness.agrees else witness
            found = find_counterexample(claim, budget.part(0.5), effort, start)
            agreed += found.agreed
            if found.counterexample is not None:
                return Verdict(
                    Status.REFUTED, claim, counterexample=found.counterexample, values=found.values
                )
    outcome = "ran out of time" if timed_out else "found no proof"
    return _undecided(
        claim,
        f"rewriting, with the theories of traces, determinants and signs, {outcome}{fault}; "
        f"the claim held at all {agreed + 1} exact random instances tried",
    )


def _certified(claim: Claim, proof: Proof, witness: Witness, budget: Budget) -> Verdict:
    implied = implied_needs(claim, budget.part(0.3, at_most=2))
    verdict = certify(Certificate(claim, proof, witness.instance, implied), budget)
    if witness.forced:
        return replace(verdict, detail=f"every instance found has {_listed(witness.forced)}")
    return verdict


def _why_no_witness(failure: NoWitness) -> str:
    cause = {
        "givens": "the givens never held",
        "undefined": "a side was never defined",
        "unsettled": "exact arithmetic could not settle a value",
    }[failure.reason]
    place = "" if failure.culprit is None else f" (see {_listed([failure.culprit])})"
    return f"the claim may be vacuous: in {failure.tried} instances {cause}{place}"


def _undecided(claim: Claim, detail: str) -> Verdict:
    return Verdict(Status.UNDECIDED, claim, detail=detail)


def _listed(items: Iterable[sp.Basic]) -> str:
    texts = [abridged(item) for item in items]
    return ", ".join(texts[:6] + ["..."] * bool(texts[6:]))
