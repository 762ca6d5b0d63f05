"""Tactics that the form of a goal calls for: connectives, derivatives and branches."""

from contextlib import suppress

from eefsym import terms as t
from eefsym.budget import OutOfSteps, share
from eefsym.proof.certificate import Proof
from eefsym.proof.checker import logic, rewriting
from eefsym.proof.search.tactics.attempt import Attempt, Final, new_name
from eefsym.terms import Goal


def already_known(goal: Goal, attempt: Attempt) -> Proof | None:
    return attempt.by(logic.known, goal)


def by_connective(goal: Goal, attempt: Attempt) -> Proof | None:
    if goal.statement.op not in (t.AND, t.OR, t.FOR_ALL) or goal.statement is t.FALSE:
        return None
    return attempt.by(logic.connective, goal, new_name(goal))


def without_derivatives(goal: Goal, attempt: Attempt) -> Proof | None:
    if not goal.uses(t.DERIVATIVE) or rewriting.derivatives in attempt.used:
        return None
    inner, has_choice = attempt.after(rewriting.derivatives), goal.uses(t.DET)
    for by_adjugate in (1, 0) if goal.uses(t.ADJUGATE) else (0, 1)[: 1 + has_choice]:
        with suppress(*[OutOfSteps] * has_choice), share(0.8 if has_choice else 1):
            if proof := inner.by(rewriting.derivatives, goal, by_adjugate):
                return proof
    raise Final


def by_branches(goal: Goal, attempt: Attempt) -> Proof | None:
    test = next(logic.comparisons(goal), None) if goal.uses(t.PIECEWISE) else None
    if test is None or test in attempt.used:
        return None
    if proof := attempt.after(test).by(logic.cases, goal, test):
        return proof
    raise Final
