"""One line of a search. A tactic takes a goal and one of these, and may give a proof."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

from eefsym import terms as t
from eefsym.budget import QUICK, OutOfSteps, charge, share, steps_left
from eefsym.errors import InputError
from eefsym.polynomials.polynomial import Misfit
from eefsym.polynomials.scalars import TooLarge
from eefsym.proof.certificate import Proof, Rejected
from eefsym.proof.checker import logic
from eefsym.proof.checker.certify import Reduction
from eefsym.proof.instances import fails_at_a_few, try_witness
from eefsym.proof.theorems import Theorem
from eefsym.terms import Goal, Term

Tactic = Callable[[Goal, "ProofAttempt"], Proof | None]
Addition = tuple[Any, ...]  # a rule that adds to the givens, then its hints

_INSTANCES = 12  # at which a guessed inequality must hold before its proof is searched for
NO_WAY = (Rejected, InputError, Misfit, TooLarge)


class Final(Exception):
    """A tactic raises this where the goal can be proved in its way or not at all."""


class ProvedGoals:
    """The goals that one search has proved. Side conditions recur, and so does each harder try."""

    def __init__(self) -> None:
        self._proofs: dict[Term, list[tuple[Goal, Proof]]] = {}

    def add(self, goal: Goal, proof: Proof) -> None:
        self._proofs.setdefault(goal.statement, []).append((goal, proof))

    def proof_of(self, goal: Goal) -> Proof | None:
        """An earlier proof of the statement, from these givens or from some of them."""
        for earlier, proof in self._proofs.get(goal.statement, ()):
            if earlier == goal:
                return proof
            if {*earlier.given} <= {*goal.given}:
                return Proof("weakening", tuple(map(goal.given.index, earlier.given)), (proof,))
        return None


@dataclass(frozen=True)
class ProofAttempt:
    """A higher `level` tries harder. `used` lists what was done on the way to the present goal."""

    tactics: Sequence[Tactic]
    level: int
    used: tuple[object, ...] = ()
    solved: ProvedGoals = field(default_factory=ProvedGoals, compare=False)

    def solve(self, goal: Goal) -> Proof | None:
        """The first proof that a tactic finds."""
        charge(len(goal.terms))
        if proof := self.solved.proof_of(goal):
            return proof
        with suppress(Final):
            for tactic in self.tactics:
                try:
                    proof = tactic(goal, self)
                except NO_WAY:
                    continue
                if proof:
                    self.solved.add(goal, proof)
                    return proof
        charge(0)
        return None

    def solve_if_plausible(self, goal: Goal) -> Proof | None:
        """For guesses, of which many are false."""
        return self.solved.proof_of(goal) or (None if fails_somewhere(goal) else self.solve(goal))

    def after(self, *marks: object) -> "ProofAttempt":
        return replace(self, used=(*self.used, *marks))

    def without(self, *marks: object) -> "ProofAttempt":
        """Allow again what was done before."""
        return replace(self, used=tuple(mark for mark in self.used if mark not in marks))

    def by(self, rule: Reduction, goal: Goal, *hints: Any) -> Proof | None:
        """Apply a rule of the checker, and solve each premise."""
        proofs = []
        for premise in rule(goal, *hints):
            if (proof := self.solve(premise)) is None:
                return None
            proofs.append(proof)
        return Proof(rule.__name__, hints, tuple(proofs))

    def adding(
        self,
        goal: Goal,
        additions: Iterable[Addition],
        sides: "ProofAttempt",
        fraction: float = 0.25,
    ) -> Proof | None:
        """Make the additions whose side goals `sides` proves. If there are any, solve the goal.

        Each addition may take a `fraction` of the steps left.
        """
        steps = []
        for rule, *hints in additions:
            with suppress(OutOfSteps, *NO_WAY), share(fraction):
                *premises, larger = rule(goal, *hints)
                if all(map(goal.states, larger.given[len(goal.given) :])):
                    continue
                proofs = []
                for premise in premises:
                    if (proof := sides.solve_if_plausible(premise)) is None:
                        break
                    proofs.append(proof)
                else:
                    steps.append((rule.__name__, tuple(hints), proofs))
                    goal = larger
        proof = self.solve(goal) if steps else None
        for name, own, proofs in reversed(steps):
            proof = proof and Proof(name, own, (*proofs, proof))
        return proof


def using(theorem: Theorem, **values: Term) -> Addition:
    return logic.theorem, theorem, *theorem.values(**values)


def fails_somewhere(goal: Goal) -> bool:
    if goal.states(goal.statement):
        return False
    # Instances of an integral are dear, and must leave the steps for its proof.
    most = steps_left() / 5 if goal.uses(t.INTERVAL) else QUICK
    with share(0.1, at_most=min(QUICK / 2, most)):
        witness = try_witness(goal)
        if witness is not None and witness.agrees and _may_fail_rarely(goal.statement):
            return fails_at_a_few(goal, _INSTANCES)
    return witness is not None and not witness.agrees


def _may_fail_rarely(statement: Term) -> bool:
    return statement.uses(t.GE, t.GT) or statement.data == "positive_definite"


def new_name(goal: Goal) -> str:
    taken = {symbol.data[0] for symbol in goal.symbols}
    return next(name for k in count() if not {(name := f"k{k}"), name + "'"} & taken)


def parts(goal: Goal, *operators: t.Operator) -> list[Term]:
    """The parts of a goal with one of these operators that are outside every binder and branch."""
    if not goal.uses(*operators):
        return []
    terms = [term for term in goal.terms if term.uses(*operators)]
    return [part for part in t.evaluated_parts(*terms) if part.op in operators]
