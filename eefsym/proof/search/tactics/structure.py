"""Tactics that the form of a goal calls for: connectives, derivatives and branches."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from eefsym import terms as t
from eefsym.budget import OutOfSteps, share
from eefsym.proof.certificate import Proof
from eefsym.proof.checker import logic, rewriting
from eefsym.proof.search.tactics.algebra import GLANCE, by_algebra, without_unused_names
from eefsym.proof.search.tactics.attempt import NO_WAY, Final, ProofAttempt, new_name
from eefsym.proof.search.tactics.rewrites import Script, each_premise
from eefsym.terms import Goal, Term
from eefsym.terms.slopes import Derivatives

_DEAR = (t.PIECEWISE, t.TOTAL, t.DET, t.LOG, t.PROPERTY)  # left out of a quick look at a case


def already_known(goal: Goal, attempt: ProofAttempt) -> Proof | None:
    return attempt.by(logic.known, goal)


def by_connective(goal: Goal, attempt: ProofAttempt) -> Proof | None:
    if goal.statement.op not in (t.AND, t.OR, t.FOR_ALL) or goal.statement is t.FALSE:
        return None
    return attempt.by(logic.connective, goal, new_name(goal))


def without_derivatives(goal: Goal, attempt: ProofAttempt) -> Proof | None:
    if not goal.uses(t.DERIVATIVE) or rewriting.derivatives in attempt.used:
        return None
    if proof := _with_needs_of_slopes(goal, attempt):
        return proof
    inner, has_choice = attempt.after(rewriting.derivatives), goal.uses(t.DET)
    for by_adjugate in (1, 0) if goal.uses(t.ADJUGATE) else (0, 1)[: 1 + has_choice]:
        with suppress(*[OutOfSteps] * has_choice), share(0.8 if has_choice else 1):
            if proof := inner.by(rewriting.derivatives, goal, by_adjugate):
                return proof
    raise Final


def _with_needs_of_slopes(goal: Goal, attempt: ProofAttempt) -> Proof | None:
    """Write out a need such as x'(t) != 0 first, since the slope of y'(t) / x'(t) rests on it."""
    slopes = (part for part in t.all_subterms(goal.statement) if part.op is t.DERIVATIVE)
    inside = {need for slope in slopes if not slope.loose for need in t.needs(slope)}
    needs = [need for need in goal.needs if need in inside and need.uses(t.DERIVATIVE)]
    if not needs or _with_needs_of_slopes in attempt.used:
        return None
    script, inner = Script(goal), attempt.after(_with_needs_of_slopes)

    def from_one(need: Term, own: Goal) -> Proof | None:
        return each_premise(logic.weakening, own, inner.solve, own.given.index(need))

    with suppress(OutOfSteps, *NO_WAY), share(0.7):
        for need in needs:
            script.lemma(Derivatives(goal.given)(need), partial(from_one, need), inner.solve)
        return script.closed(inner.solve(script.goal)) if script.steps else None
    return None


def by_branches(goal: Goal, attempt: ProofAttempt) -> Proof | None:
    test = next(logic.comparisons(goal), None) if goal.uses(t.PIECEWISE) else None
    if test is None or test in attempt.used:
        return None
    if proof := _whatever_the_branch(goal, attempt):
        return proof
    inner, proofs = attempt.after(test), []
    for case in logic.cases(goal, test):
        # A wider gap between the branches is likely a slip, which a proof would pass over.
        is_gap = case == Goal(t.TRUE) and not _covers(goal, test, inner)
        if (proof := None if is_gap else _as_empty(case, inner) or inner.solve(case)) is None:
            raise Final
        proofs.append(proof)
    return Proof("cases", (test,), tuple(proofs))


def _covers(goal: Goal, test: Term, attempt: ProofAttempt) -> bool:
    """Whether the test of a last branch never fails, or does so only where its sides are equal."""
    if test.op is t.GT and goal.states(t.GE(*test.args)):
        return True
    plain = tuple(given for given in goal.given if not given.uses(t.PIECEWISE))
    return attempt.solve(Goal(test, plain)) is not None


def _whatever_the_branch(goal: Goal, attempt: ProofAttempt) -> Proof | None:
    """A step about an estimate with branches often holds for every value of that estimate."""
    names = [name for name, body in goal.definitions.items() if body.uses(t.PIECEWISE)]
    if not names or _whatever_the_branch in attempt.used:
        return None
    kept = without_unused_names(goal, opaque=names)
    (general,) = logic.weakening(goal, *kept)
    if general.uses(t.PIECEWISE):
        return None
    with suppress(OutOfSteps, *NO_WAY), share(0.3):
        proof = attempt.after(_whatever_the_branch).solve_if_plausible(general)
        return proof and Proof("weakening", kept, (proof,))
    return None


def _as_empty(case: Goal, attempt: ProofAttempt) -> Proof | None:
    """Show from its comparisons alone that nothing falls under a case."""
    absurd = case.about(t.FALSE)
    unknown = [name for name, body in case.definitions.items() if body.uses(*_DEAR)]
    kept = tuple(k for k in without_unused_names(absurd, unknown) if _is_plain(case.given[k]))
    if sum(case.given[k].op is not t.EQ for k in kept) < 2:
        return None
    *sides, _ = logic.lemmas(case, t.FALSE)
    with suppress(OutOfSteps, *NO_WAY), share(0.1, at_most=GLANCE):
        for side in sides:
            if proof := by_algebra(logic.weakening(side, *kept)[0], replace(attempt, level=0)):
                premises = Proof("weakening", kept, (proof,)), Proof("known")
                return Proof("lemmas", (t.FALSE,), premises)
    return None


def _is_plain(given: Term) -> bool:
    return not given.uses(*_DEAR) and given.args[0].is_scalar if given.args else False
