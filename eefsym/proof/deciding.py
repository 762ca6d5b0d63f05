"""Settle a claim: look at an instance, search for a proof and for a counterexample in turn."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from math import inf
from numbers import Real

import sympy as sp

from eefsym import terms as t
from eefsym.algebra.claim import Claim, Relation, claim_of, make_claim, statement_claim
from eefsym.algebra.dependence import at_stray_index, refuse_tied_variables
from eefsym.algebra.text import abridged
from eefsym.budget import FULL, OutOfSteps, allowance, deadline, share
from eefsym.errors import (
    ContradictionError,
    InputError,
    TimeLimitError,
    UndefinedError,
    UnsupportedError,
)
from eefsym.proof.certificate import OF_FORMAT_ONE, Certificate, Proof, Rejected
from eefsym.proof.checker.certify import MAY_DIVERGE, MAY_NOT_COMMUTE, check_proof
from eefsym.proof.instances import (
    Effort,
    NoWitness,
    Witness,
    fails_at_a_few,
    find_counterexample,
    find_witness,
    shown,
)
from eefsym.proof.instances.formulas import witness_by_formula, witness_with_bells
from eefsym.proof.instances.witness import least_witness
from eefsym.proof.memory import recalled
from eefsym.proof.rounding import rounded_decimal
from eefsym.proof.search.conditions import implied_needs
from eefsym.proof.search.tactics import find_proof
from eefsym.proof.search.tactics.attempt import ProvedGoals, Tactic
from eefsym.proof.search.tactics.detours import may_need_detours
from eefsym.proof.search.transitivity import Chain, find_proof_via
from eefsym.proof.storage import AlteredError
from eefsym.proof.verdict import Status, Verdict, certify, conditions_of, open_conditions
from eefsym.terms import Goal

# The expressions between the left side and the right, and the relation across each gap.
Via = tuple[tuple[sp.Basic, ...], tuple[Relation, ...]]

# Each level of proof search, its share of the steps left, and the counterexample search after it.
SCHEDULE = ((1, 0.6, Effort.QUICK), (2, 0.5, Effort.THOROUGH), (3, 0.6, None), (4, 0.95, None))
# The same where level 2 begins with detours, which need steps of their own.
WITH_DETOURS = (SCHEDULE[0], (2, 0.75, Effort.THOROUGH), *SCHEDULE[2:])
# For a claim that may only have been misread. The higher levels seldom prove one of those.
_IN_DOUBT = ((1, 0.6, None), (2, 0.6, None))
_SECOND_LOOK = 6  # further instances at which such a claim must hold before level 2
# Past this many distinct nodes, a claim's steps grow with its length: it takes that to read it.
_TYPICAL_NODES = 200
_OF_ONE_ENTRY = "speaks of one value, which is not enough; for_all(...) states it for a range"
_WAS_ROUNDED = "looks rounded, and the sides were seen to differ only by that much; use Rational"
# SymPy's own evaluation raises these on some well-formed matrix expressions.
_SYMPY_FAULTS = (RecursionError, TypeError, NotImplementedError)
MAY_REST_ON_MORE = "this fails in general, but may rest on something that was not read"


def check(
    lhs: object,
    rhs: object,
    given: Iterable[object] = (),
    timeout: float | None = 10,
    steps: float = FULL,
) -> Verdict:
    """Decide whether `lhs` equals `rhs` for every size and value at which `given` holds.

    The search ends after `steps` steps, or is abandoned after `timeout` seconds.

    >>> n = sp.Symbol("n", integer=True, positive=True)
    >>> A, B = sp.MatrixSymbol("A", n, n), sp.MatrixSymbol("B", n, n)
    >>> check(sp.Trace(A * B), sp.Trace(B * A))
    <proved>
    >>> print(check(A * B, B * A).status)
    refuted
    """
    return _with_reach(decide(make_claim(lhs, rhs, given), timeout, steps=steps))


def prove(
    statement: object, given: Iterable[object] = (), timeout: float | None = 10, steps: float = FULL
) -> Verdict:
    """Decide an equation, a scalar inequality, or a property such as `Q.positive_definite(M)`.

    >>> r = sp.Symbol("r", positive=True)
    >>> prove(sp.log(r) <= r - 1)
    <proved>
    """
    return _with_reach(decide(statement_claim(statement, given), timeout, steps=steps))


def _with_reach(verdict: Verdict) -> Verdict:
    """Say what a proof took to hold everywhere: f'(x) = 1 or f(x) >= f(y) may be meant of one x."""
    if not verdict:
        return verdict
    claim = verdict.claim
    written = {claim.read(given) for given in claim.given}
    added = (given for given in claim.goal.given if given not in written)
    general = [
        given for given in added if given.op is t.FOR_ALL and given.args[1].uses(t.EQ, t.FOR_ALL)
    ]
    if not general:
        return verdict
    note = f"taking {_listed(claim, general)}"
    return replace(verdict, detail="; ".join(filter(None, [verdict.detail, note])))


def decide(
    claim: Claim | Goal,
    timeout: float | None = 10,
    via: Via | None = None,
    steps: float = FULL,
    refutes: bool = True,
    guide: Tactic | None = None,
    trims: bool = True,
) -> Verdict:
    """`check`, for a claim that is already made. `via` offers a chain that joins its sides.

    Unless it `refutes`, no counterexample is searched for, and a false claim is `undecided`.
    The search for a proof then ends sooner too.
    A `guide` is a tactic that is tried before all others, for a caller that knows the way.
    Unless it `trims` them, the conditions of a proof include those that the givens imply.
    """
    claim = claim_of(claim) if isinstance(claim, Goal) else claim
    try:
        with deadline(timeout), allowance(steps_for(claim, steps)):
            verdict = (
                _settled(claim, guide, refutes) if guide else _decide(claim, via, steps, refutes)
            )
            return _trimmed(verdict) if trims else verdict
    except TimeLimitError as error:
        return _undecided(claim, error.cause)


def replay(certificate: Certificate, timeout: float | None = 60) -> Verdict:
    """Check a certificate again, with no search. One that does not hold is an `InputError`.

    One of format 1 is migrated by proving its claim again, and the verdict's `detail` says so.
    """
    if not isinstance(certificate, Certificate):
        raise InputError(
            f"replay needs a Certificate, not {type(certificate).__name__}: pass "
            "verdict.certificate, or read a saved one with Certificate.from_json"
        )
    claim = certificate.claim
    if certificate.proof.rule == OF_FORMAT_ONE:
        verdict = decide(claim, timeout)
        if verdict.status is Status.REFUTED:
            raise AlteredError("the certificate is rejected: its claim is false")
        note = "the certificate has format 1, so its claim was searched for a proof again"
        return replace(verdict, detail="; ".join(filter(None, [note, verdict.detail])))
    try:
        with deadline(timeout):
            return certify(certificate, claim)
    except Rejected as rejection:
        raise AlteredError(f"the certificate is rejected: {rejection}") from None
    except TimeLimitError as error:
        return _undecided(claim, f"the replay {error.cause}")


def steps_for(claim: Claim, steps: float = FULL) -> float:
    """The steps that a question about this claim may take."""
    if not (isinstance(steps, Real) and steps >= 0):
        raise InputError(f"steps must be a number, not {steps!r}")
    return steps * max(1, len(claim.nodes) / _TYPICAL_NODES)


def is_provable(claim: Claim | Goal, fraction: float = 1, levels: Iterable[int] = (1, 2)) -> bool:
    """Whether a proof is found, in a fraction of the steps left, that the checker accepts.

    False means unknown, never that the claim fails. With no witness, True is no verdict either.
    """
    with suppress(OutOfSteps, Rejected, UnsupportedError), share(fraction):
        goal = claim if isinstance(claim, Goal) else _goal_of(claim)
        for level in levels:
            if proof := find_proof(goal, level):
                with allowance(inf):
                    check_proof(goal, proof)
                return True
    return False


def refuse_if_vacuous(claim: Claim) -> None:
    """Raise if the givens provably contradict each other, or leave a side nowhere defined."""
    absurd = claim.goal.about(t.EQ(0, 1))
    if absurd.given and is_provable(absurd, 0.4):
        given = absurd.given
        for one in absurd.given if len(given) <= 12 else ():
            fewer = tuple(other for other in given if other is not one)
            if is_provable(Goal(absurd.statement, fewer), 0.05, levels=(1,)):
                given = fewer
        raise ContradictionError(f"the givens contradict each other: {_listed(claim, given)}")
    needs = conditions_of(claim.goal)
    if needs and is_provable(absurd.assuming(*needs), 0.6):
        raise UndefinedError(f"a side is nowhere defined: it needs {_listed(claim, needs)}")


def _goal_of(claim: Claim) -> Goal:
    refuse_tied_variables(claim)
    return claim.goal


def _decide(claim: Claim, via: Via | None, steps: float, refutes: bool) -> Verdict:
    try:
        goal = _goal_of(claim)
        chain = via and (tuple(map(claim.read, via[0])), via[1])
    except UnsupportedError as error:
        return _undecided(claim, error.cause)
    return recalled(claim, (goal, chain, steps, refutes), lambda: _settled(claim, chain, refutes))


def _refuse_overrun(claim: Claim) -> None:
    """Raise if the first or the last term of a range is plainly undefined, as x[n] is."""
    bounds = claim.goal.about(t.TRUE).bounds

    def fails(need: t.Term) -> bool:
        if need.op is not t.FOR_ALL:
            return need.op in (t.GE, t.GT) and bounds.shows(t.opposite(need))
        domain, lam = need.args
        if not (t.is_finite_count(domain) and bounds.shows(t.GE(domain.args[0], 1))):
            return False
        return any(fails(t.opened(lam, end)) for end in (0, domain.args[0] - 1))

    for need in t.needs(claim.goal.statement):
        if need.op is t.FOR_ALL and fails(need):
            raise UndefinedError(
                f"a side is nowhere defined: it needs {_listed(claim, [need])}. Indices run from 0"
            )


def _settled(claim: Claim, chain: Chain | Tactic | None, refutes: bool) -> Verdict:
    _refuse_overrun(claim)
    try:
        witness = _witness_of(claim.goal)
        if isinstance(witness, NoWitness):
            refuse_if_vacuous(claim)
            return _undecided(claim, _why_no_witness(claim, witness))
        if not (refutes or witness.agrees):
            return _undecided(claim, MAY_REST_ON_MORE)
        return _search(claim, witness, chain, refutes)
    except UnsupportedError as error:
        return _undecided(claim, f"no instance could be evaluated: {error}")
    except OutOfSteps:
        return _undecided(claim, "ran out of steps before an instance was found")


def _witness_of(goal: Goal) -> Witness | NoWitness:
    with suppress(OutOfSteps), share(0.5):
        return witness_by_formula(goal) or witness_with_bells(goal) or find_witness(goal)
    with share(0.4):
        return least_witness(goal)


def _search(claim: Claim, witness: Witness, chain: Chain | Tactic | None, refutes: bool) -> Verdict:
    agreed, outcome, fault, solved = 0, "found no proof", "", ProvedGoals()
    levels: tuple[tuple[int, float, Effort | None], ...]
    levels = WITH_DETOURS if not callable(chain) and may_need_detours(claim.goal) else SCHEDULE
    if not (refutes or callable(chain)):
        levels = _IN_DOUBT
    schedule = levels if witness.agrees else ((0, 0, Effort.QUICK),)
    for level, fraction, effort in schedule:
        if level == 2 and not refutes and _fails_elsewhere(claim.goal):
            return _undecided(claim, MAY_REST_ON_MORE)
        try:
            with share(fraction):
                proof = find_proof_via(claim.goal, chain, level, solved) if level else None
            if proof:
                return _certified(claim, proof, witness)
        except OutOfSteps:
            outcome = "ran out of steps"
        except _SYMPY_FAULTS as error:
            fault = f"; the search stopped at a {type(error).__name__}"
        except Rejected as rejection:
            is_formal = str(rejection) in (MAY_DIVERGE, MAY_NOT_COMMUTE)
            which = "a formal proof does not count" if is_formal else "the checker rejected a proof"
            fault, solved = f"; {which} ({rejection})", ProvedGoals()
        if refutes and effort is not None:
            with share(0.5):
                found = find_counterexample(claim.goal, effort, None if witness.agrees else witness)
            agreed += found.agreed
            if found.counterexample is not None:
                if (stray := at_stray_index(claim)) is not None:
                    return _undecided(claim, f"the given {abridged(stray)} {_OF_ONE_ENTRY}")
                instance, values = shown(claim, found)
                if (decimal := rounded_decimal(claim, values)) is not None:
                    return _undecided(claim, f"{decimal!r} {_WAS_ROUNDED}")
                refuted = Verdict(Status.REFUTED, claim, counterexample=instance, values=values)
                return replace(refuted, instance=found.counterexample)
    held = f"; the claim held at all {agreed + 1} exact random instances tried" * bool(agreed)
    return _undecided(claim, f"the search {outcome}{fault}{held}")


def _fails_elsewhere(goal: Goal) -> bool:
    with share(0.1):
        return fails_at_a_few(goal, _SECOND_LOOK)


def _certified(claim: Claim, proof: Proof, witness: Witness) -> Verdict:
    with allowance(inf):  # a replay has an end, so a proof that was found is never lost
        verdict = certify(Certificate(claim.goal, proof, witness.instance), claim)
    if witness.forced:
        note = f"every instance found has {_listed(claim, witness.forced)}"
        return replace(verdict, detail="; ".join(filter(None, [verdict.detail, note])))
    return verdict


def _trimmed(verdict: Verdict) -> Verdict:
    """The verdict without the conditions that its givens imply. If that search fails, they stay."""
    if verdict.certificate is None or not verdict.conditions:
        return verdict
    with suppress(Rejected, UnsupportedError, *_SYMPY_FAULTS), allowance(inf):
        certificate = replace(verdict.certificate, implied=implied_needs(verdict.claim.goal))
        conditions = open_conditions(certificate, verdict.claim)
        return replace(verdict, certificate=certificate, conditions=conditions)
    return verdict


def _why_no_witness(claim: Claim, failure: NoWitness) -> str:
    cause = {
        "givens": "the givens never held",
        "undefined": "a side was never defined",
        "unsettled": "exact arithmetic could not settle a value",
    }[failure.reason]
    place = "" if failure.culprit is None else f" (see {_listed(claim, [failure.culprit])})"
    return f"the claim may be vacuous: in {failure.tried} instances {cause}{place}"


def _undecided(claim: Claim, detail: str) -> Verdict:
    return Verdict(Status.UNDECIDED, claim, detail=detail)


def _listed(claim: Claim, items: Iterable[t.Term]) -> str:
    texts = [abridged(claim.written(item)) for item in items]
    return ", ".join(texts[:6] + ["..."] * bool(texts[6:]))
