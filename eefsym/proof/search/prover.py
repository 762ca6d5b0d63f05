"""Prove a lowered claim: run the completion and the theories in turn, then cover the cases."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import sympy as sp

from eefsym.algebra import scalars
from eefsym.algebra.atoms import WIDTHS, Atoms, OutOfVariables
from eefsym.algebra.claim import Claim
from eefsym.algebra.facts import SIGNS, Fact, Kind
from eefsym.algebra.polynomial import Poly, scalar
from eefsym.algebra.problem import lower_claim
from eefsym.algebra.scalars import Ratio, Scalar, TooLarge
from eefsym.proof.budget import Budget
from eefsym.proof.certificate import Proof
from eefsym.proof.checker.hints import parameters
from eefsym.proof.checker.rules import positivity, structure
from eefsym.proof.checker.rules.determinants import nonsingular
from eefsym.proof.checker.rules.equations import combine, definition, nonzero, rewrite
from eefsym.proof.checker.script import open_divisors
from eefsym.proof.search.orders import Style
from eefsym.proof.search.state import State
from eefsym.proof.search.steps import Absurd, Step, Writer, multiple
from eefsym.proof.search.theories import (
    blocks,
    definiteness,
    determinants,
    functions,
    inverses,
    kronecker,
    norms,
    traces,
)
from eefsym.proof.search.theories.signs import Signs

WORK = (150, 1000, 6000, 40_000, 250_000)  # rewrites spent on overlaps, by level
ROUNDS = 8
MAX_CASE_DEPTH = 6
MAX_CASES = 200


@dataclass(frozen=True)
class Strategy:
    style: Style
    level: int
    name_sums: bool = False


def prove_algebra(claim: Claim, strategy: Strategy, budget: Budget) -> Proof | None:
    for width in WIDTHS:
        try:
            return Prover(claim, strategy, width, budget).proof()
        except OutOfVariables:
            continue
        except TooLarge:
            break
    return None


class Prover:
    def __init__(self, claim: Claim, strategy: Strategy, width: int, budget: Budget) -> None:
        self.claim, self.strategy, self.width, self.budget = claim, strategy, width, budget
        self.problem = lower_claim(claim, width, strategy.name_sums, budget.tick)
        self.axioms = [Step(fact.kind, fact.poly) for fact in self.problem.facts]
        self.cases = 0

    def proof(self) -> Proof | None:
        script = self.script(self.axioms)
        if script is None:
            return None
        writer = Writer(())
        declarations = tuple(
            (kind, *writer.all(parameters(getattr(Atoms, kind)), args))
            for kind, args in self.problem.atoms.history[self.problem.own_atoms :]
        )
        return Proof("algebra", (self.width, int(self.strategy.name_sums), declarations, script))

    def script(self, assumed: Sequence[Step]) -> Any:
        """A script that settles the goal under these assumptions, or None."""
        state = self.state()
        try:
            conclusion = self.conclude(state, assumed)
        except Absurd as absurd:
            conclusion = absurd.step
        return conclusion and self.finish(conclusion, assumed, state)

    def state(self) -> State:
        lowered = self.problem.lowered
        bodies = {
            next(iter(lowered[symbol].terms)): lowered[body]
            for symbol, body in self.claim.definitions.items()
            if symbol in lowered and body in lowered and not lowered[symbol].is_scalar
        }
        return State(self.problem, self.strategy.style, bodies, self.budget)

    def conclude(self, state: State, assumed: Sequence[Step]) -> Step | None:
        goal = self.problem.goal
        if goal.kind is Kind.ZERO and not goal.poly:
            return state.vanishing(goal.poly)
        self.assume(state, assumed)
        in_case = len(assumed) > len(self.axioms)
        reached = None
        for _ in saturate(state, self.strategy.level, in_case or goal.kind is not Kind.ZERO):
            if reached != (state.version, state.level):
                reached = (state.version, state.level)
                if found := _reach(state, goal, last_resort=False):
                    return found
        return _reach(state, goal, last_resort=True)

    def assume(self, state: State, assumed: Sequence[Step], keep_names: bool = False) -> None:
        """Load the facts. A scalar's definition replaces its name, or with `keep_names` a trace."""
        state.pursue(self.problem.goal.poly)
        defined = {
            self.problem.lowered[symbol].value: None
            for symbol, body in self.claim.definitions.items()
            if not symbol.is_Matrix and not (keep_names and body.has(sp.Trace, sp.Determinant))
        }
        # Inequalities go first: an equation is then solved without dividing by a possible zero.
        for step in sorted(assumed, key=lambda step: step.kind is Kind.ZERO):
            own = [state.atoms.generators[index] for index in sorted(step.poly.variables)]
            names = [variable for variable in own if variable in defined]
            state.learn(step, prefer=max(names, key=list(defined).index) if names else None)
        inverses.written_inverses(state)
        _define_letters(state)

    def finish(self, conclusion: Step, assumed: Sequence[Step], state: State | None) -> Any:
        """Write out a conclusion, with a case for each divisor that may vanish."""
        writer = Writer(assumed)
        last = writer.write(conclusion, self.budget.tick)
        excluded = [step.poly.value for step in assumed[len(self.axioms) :]]
        cases = []
        for divisor in open_divisors(self.problem, writer.divisors):
            self.cases += 1
            if divisor in excluded or len(excluded) >= MAX_CASE_DEPTH or self.cases > MAX_CASES:
                return None
            inner = [*assumed, Step(Kind.ZERO, scalar(divisor))]
            case = (state and self.by_sign(divisor, inner, state)) or self.script(inner)
            if case is None:
                return None
            cases.append((Writer(()).scalar(divisor), case))
        return tuple(writer.lines), last, tuple(cases)

    def by_sign(self, divisor: Ratio, assumed: Sequence[Step], state: State) -> Any:
        """The quick way to dismiss a case: the divisor is positive, or negative."""
        try:
            definiteness.sign_atoms(state)
            found = Signs.of(state).either(divisor)
        except Absurd:
            return None
        if found is None or found[1].kind is not Kind.POSITIVE:
            return None
        zero = multiple(scalars.ONE * found[0], assumed[-1])
        return self.finish(state.derive(rewrite, found[1], zero), assumed, None)


def saturate(state: State, top_level: int, needs_signs: bool) -> Iterator[None]:
    """Work ever harder, and yield whenever something may have been learned."""
    for state.level in range(top_level + 1):
        for round_ in range(ROUNDS):
            version = state.version
            blocks.split_into_blocks(state)
            kronecker.sort_factors(state)
            state.complete(0)
            yield
            for _ in range(4 if round_ < 2 else 1):
                state.complete(WORK[state.level] // 4)
                yield
            if round_ >= 2 and not state.completion.is_complete:
                version = state.version  # completion alone could go on for ever
            yield from _theories(state, needs_signs)
            if state.version == version:
                break


def _theories(state: State, needs_signs: bool) -> Iterator[None]:
    traces.relate_traces(state)
    functions.expand_functions(state)
    yield
    traces.name_entries(state)
    _define_letters(state)
    if state.level > 0 or state.in_play("det"):
        inverses.more_inverses(state)
    state.complete(WORK[state.level] // 4)
    yield
    for _ in determinants.relate_determinants(state):
        state.complete(0)
        functions.expand_functions(state)
        yield
    if needs_signs or state.level > 0 or state.in_play("abs"):
        _make_real(state)
        definiteness.sign_atoms(state)
        functions.resolve_magnitudes(state)
        functions.expand_functions(state)
        yield
    if needs_signs or state.level > 0:
        Signs.of(state).squeeze()
    if state.level > 0:
        norms.vanishing_words(state)
        traces.nilpotent_traces(state)
        traces.trace_equations(state)
        functions.rationalise_logarithms(state)
        if (factor := state.equations.split()) is not None:
            state.learn(factor)
    yield


def _define_letters(state: State) -> None:
    """The equations of names for sums, and of ones vectors."""
    for letter, (kind, args, *_) in list(state.atoms.letters.items()):
        if kind == "name" and len(args[0].terms) > 1 and state.is_new("name", letter):
            state.learn(state.derive(definition, args[0]))
        elif kind == "ones" and state.is_new("name", letter):
            state.learn(state.derive(structure.ones_length, args[0]))


def _make_real(state: State) -> None:
    """What has a sign equals its conjugate."""
    if not state.atoms.all_real:
        for step in list(state.facts):
            if step.kind in SIGNS and state.is_new("real", step):
                state.learn(state.derive(positivity.hermitian, step))


def _reach(state: State, goal: Fact, last_resort: bool) -> Step | None:
    """The goal, if it follows from what is known. A last resort may lead to many cases."""
    if goal.kind is Kind.ZERO:
        return _reach_zero(state, goal.poly)
    if goal.kind is Kind.INVERTIBLE:
        return _reach_invertible(state, goal.poly, last_resort)
    for may_split in (False, True)[: 1 + last_resort]:
        found = definiteness.definite(state, goal.poly, may_split)
        if found and found.implies(goal):
            return found
    if found and last_resort and (known := _reach_invertible(state, goal.poly, last_resort)):
        return state.derive(positivity.strict, found, known)
    return None


def _reach_zero(state: State, goal: Poly) -> Step | None:
    reduced, zero = state.reduce(goal)
    if not reduced:
        return zero
    if goal.is_scalar:
        rest = _vanishing_surd(state, reduced.value)
    else:
        rest = norms.vanishing_matrix(state, reduced) if state.level > 1 else None
    parts = ((scalars.ONE, "", zero, ""), (scalars.ONE, "", rest, ""))
    return rest and state.derive(combine, goal.rows, goal.cols, parts)


def _vanishing_surd(state: State, value: Scalar) -> Step | None:
    """a r + b = 0 from (a r + b)(a r - b) = 0; the case a r = b is left to its sign."""
    for partner in state.equations.partners(value) if state.level > 0 else ():
        if zero := state.vanishing(scalar(value * partner)):
            return multiple(scalars.ONE / partner, zero)
    return None


def _reach_invertible(state: State, matrix: Poly, last_resort: bool) -> Step | None:
    if not matrix.is_square:
        return None
    if found := definiteness.invertible(state, matrix, may_split=last_resort):
        return found
    value = matrix.value if matrix.is_scalar else state.atoms.det(matrix)
    if state.is_new("pursue", matrix):
        state.pursue(scalar(value))
    reduced = state.equations.value(value)
    unknown = state.in_play("det", among=scalars.variables(reduced))
    is_known = all(state.equations.is_nonzero(state.atoms.generators[i]) for i, _ in unknown)
    if not reduced or not is_known or not (last_resort or not scalars.variables(reduced)):
        return None
    fact = state.restate(state.derive(nonzero, reduced), scalar(value))
    return fact if matrix.is_scalar else state.derive(nonsingular, matrix, fact)
