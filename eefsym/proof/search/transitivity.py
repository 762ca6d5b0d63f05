"""Prove a goal by way of the lines that its author wrote between the two sides."""

from contextlib import suppress
from dataclasses import replace

from eefsym import terms as t
from eefsym.budget import OutOfSteps, share
from eefsym.proof.certificate import Proof
from eefsym.proof.checker.logic import transitivity
from eefsym.proof.checker.powers import defined_powers, power_conditions
from eefsym.proof.search.tactics import TACTICS
from eefsym.proof.search.tactics.attempt import NO_WAY, ProofAttempt, ProvedGoals, Tactic
from eefsym.proof.search.tactics.detours import by_detours
from eefsym.proof.search.tactics.differences import by_differences, is_worth_cutting

# The terms between the left side and the right, and the relation across each gap.
Chain = tuple[tuple[t.Term, ...], tuple[str, ...]]


def find_proof_via(
    goal: t.Goal, chain: Chain | Tactic | None, level: int, solved: ProvedGoals
) -> Proof | None:
    """`find_proof`, helped by a chain or a tactic. Most equations are quicker without a chain."""
    if callable(chain):
        # A caller that knows the way needs all the steps for it, and none for detours.
        direct = (each for each in TACTICS if each is not by_detours)
        return ProofAttempt((chain, *direct), level, solved=solved).solve(goal)
    attempt = ProofAttempt(TACTICS, level, solved=solved)
    if chain and (level > 1 or goal.statement.op is not t.EQ):
        with suppress(OutOfSteps, KeyError, *NO_WAY), share(0.7):
            if proof := attempt.by(transitivity, goal, *chain):
                return proof
    uncut = [each for each in TACTICS if each is not by_differences]
    if level == 1 and is_worth_cutting(goal) and power_conditions(goal):
        # Each cut is a lemma, which may mention a power only if that is known to have a value.
        with suppress(OutOfSteps):
            if proof := by_differences(defined_powers(goal)[0], attempt):
                return Proof(defined_powers.__name__, (), (proof,))
        attempt = replace(attempt, tactics=uncut)
    if level in (2, 3) and power_conditions(goal):
        # The level before has failed, perhaps only because a lemma could not mention a power.
        with suppress(OutOfSteps), share(0.8):
            if proof := ProofAttempt(uncut, level - 1, solved=solved).by(defined_powers, goal):
                return proof
    return attempt.solve(goal)
