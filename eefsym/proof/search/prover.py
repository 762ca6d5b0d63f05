"""Prove a lowered claim: run the completion and the theories in turn, then cover the cases."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import sympy as sp

from eefsym.algebra import scalars
from eefsym.algebra.atoms import WIDTHS, Atoms, OutOfVariables
from eefsym.algebra.claim import Claim
from eefsym.algebra.facts import NONZERO, SIGNS, Fact, Kind
from eefsym.algebra.polynomial import Poly, scalar
from eefsym.algebra.problem import lower_claim
from eefsym.algebra.scalars import Ratio, Scalar, TooLarge
from eefsym.proof.budget import Budget
from eefsym.proof.certificate import Proof
from eefsym.proof.checker.hints import parameters
from eefsym.proof.checker.rules import positivity, structure
from eefsym.proof.checker.rules.determinants import nonsingular
from eefsym.proof.checker.rules.equations import combine, definition, nonzero, rewrite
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
    expand_scalars: bool = False


@dataclass(frozen=True)
class Case:
    zeros: tuple[Step, ...] = ()
    nonzero: tuple[Ratio, ...] = ()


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
        script = self.script(Case())
        if script is None:
            return None
        writer = Writer(())
        declarations = tuple(
            (kind, *writer.all(parameters(getattr(Atoms, kind)), args))
            for kind, args in self.problem.atoms.history[self.problem.own_atoms :]
        )
        return Proof("algebra", (self.width, int(self.strategy.name_sums), declarations, script))

    def script(self, case: Case) -> Any:
        """A script that settles the goal in one case, or None."""
        state = self.state()
        try:
            conclusion = self.conclude(state, case)
        except Absurd as absurd:
            conclusion = absurd.step
        return conclusion and self.finish(conclusion, case, state)

    def state(self) -> State:
        lowered = self.problem.lowered
        bodies = {
            next(iter(lowered[symbol].terms)): lowered[body]
            for symbol, body in self.claim.definitions.items()
            if symbol in lowered and body in lowered and not lowered[symbol].is_scalar
        }
        return State(self.problem, self.strategy.style, bodies, self.budget)

    def conclude(self, state: State, case: Case) -> Step | None:
        goal = self.problem.goal
        if goal.kind is Kind.ZERO and not goal.poly:
            return state.vanishing(goal.poly)
        unequal = [state.derive(nonzero, value) for value in case.nonzero]
        self.assume(state, [*self.axioms, *unequal, *case.zeros])
        is_constant = goal.poly.is_scalar and not goal.poly.variables
        needs_signs = bool(case.zeros) or is_constant or goal.kind is not Kind.ZERO
        reached = None
        while True:
            for _ in saturate(state, self.strategy.level, needs_signs):
                if reached != (state.version, state.level):
                    reached = (state.version, state.level)
                    if found := _reach(state, goal, last_resort=False):
                        return found
            if (factor := state.equations.split()) is None:
                return _reach(state, goal, last_resort=True)
            state.learn(factor)

    def assume(self, state: State, assumed: Sequence[Step]) -> None:
        state.pursue(self.problem.goal.poly)
        is_staged = self.strategy.style is Style.STATES
        staged = dict.fromkeys(self.definitions(assumed) if is_staged else ())
        # Inequalities go first: an equation is then solved without dividing by a possible zero.
        for step in sorted(assumed, key=lambda step: step.kind is Kind.ZERO):
            if step in staged:
                state.mention(step.poly)
            else:
                state.learn(step, prefer=self.subject(step))
        inverses.written_inverses(state)
        _define_letters(state)
        if staged:
            inverses.more_inverses(state)
        # A recursion is taken one definition at a time. With the inverse of each state known
        # before the next is met, equations stay between neighbours and the cost grows linearly.
        for step in staged:
            state.learn(step)
            for _ in range(2):
                for found in state.complete(WORK[1]):
                    inverses.equal_to_invertible(state, found)

    def subject(self, step: Step) -> Scalar | None:
        """What to solve a scalar's definition for: its name, unless that names a lone trace."""
        if step.kind is not Kind.ZERO or not step.poly.is_scalar:
            return None
        lowered, atoms, used = self.problem.lowered, self.problem.atoms, step.poly.variables
        names = [lowered[symbol].value for symbol in self.claim.definitions if not symbol.is_Matrix]
        others = [index for index in used if atoms.variables[index].kind != "symbol"]
        if len(others) == 1 and not self.strategy.expand_scalars:
            trace = atoms.generators[others[0]]
            is_linear = len(scalars.coefficients(step.poly.value, trace)) == 2
            if is_linear and atoms.variables[others[0]].kind == "cycle":
                return trace
        return next((name for name in reversed(names) if name.variables <= used), None)

    def definitions(self, assumed: Sequence[Step]) -> list[Step]:
        """The equations that define matrices, each after those it uses."""
        lowered, by_poly = self.problem.lowered, {step.poly: step for step in assumed}
        differences = (
            lowered[symbol] - lowered[body]
            for symbol, body in self.claim.definitions.items()
            if body is not sp.S.Zero and not lowered[symbol].is_scalar
        )
        steps = (by_poly.get(poly) or by_poly.get(-poly) for poly in differences)
        return [step for step in steps if step and step.kind is Kind.ZERO]

    def finish(self, conclusion: Step, case: Case, state: State | None) -> Any:
        """Write out a conclusion, with a case for each divisor that may vanish."""
        writer = Writer([*self.axioms, *case.zeros])
        last = writer.write(conclusion, self.budget.tick)
        excluded = [step.poly.value for step in case.zeros]
        divisors = [d for d in self.problem.doubts(writer.divisors) if d not in case.nonzero]
        if any(d in excluded for d in divisors) or (divisors and len(excluded) >= MAX_CASE_DEPTH):
            return None
        scripts, covered = [], case.nonzero
        for divisor in sorted(divisors, key=lambda d: (max(d.variables), len(d.num))):
            self.cases += 1
            inner = Case((*case.zeros, Step(Kind.ZERO, scalar(divisor))), covered)
            if self.cases > MAX_CASES:
                return None
            script = (state and self.dismiss(divisor, inner, state)) or self.script(inner)
            if script is None:
                return None
            scripts.append((Writer(()).scalar(divisor), script))
            covered += (divisor,)
        return tuple(writer.lines), last, tuple(scripts)

    def dismiss(self, divisor: Ratio, case: Case, state: State) -> Any:
        """The quick way with a case: the divisor divides something known to be nonzero."""
        fact = None
        with suppress(Absurd):
            fact = _nonzero_multiple(state, divisor)
            if fact is None:
                definiteness.sign_atoms(state)
                fact = _nonzero_multiple(state, divisor)
        if fact is None:
            return None
        zero = multiple(fact.poly.value / divisor, case.zeros[-1])
        return self.finish(state.derive(rewrite, fact, zero), case, None)


def _nonzero_multiple(state: State, divisor: Ratio) -> Step | None:
    known = [step for step in state.facts if step.kind in NONZERO and step.poly.is_scalar]
    for step in known + state.equations.nonzero:
        if scalars.divides(divisor, step.poly.value):
            return step
    found = Signs.of(state).either(divisor)
    return found[1] if found and found[1].kind in NONZERO else None


def saturate(state: State, top_level: int, needs_signs: bool) -> Iterator[None]:
    """Work ever harder, and yield whenever something may have been learned."""
    for level in range(state.level, top_level + 1):
        state.level = level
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
    if not (state.in_play("det") and state.in_play("root", "exp")):
        functions.expand_functions(state)
    yield
    traces.name_entries(state)
    _define_letters(state)
    has_products = any(letter.kind == "lifted" for letter in state.atoms.letters.values())
    if state.level > 0 or has_products or state.in_play("det"):
        inverses.more_inverses(state)
        kronecker.sort_factors(state)
    state.complete(WORK[state.level] // 4)
    yield
    for _ in determinants.relate_determinants(state):
        state.complete(0)
        if not state.in_play("root", "exp"):  # their expansions would be redone after each
            functions.expand_functions(state)
        yield
    functions.expand_functions(state)
    yield
    if needs_signs or state.level > 0 or state.in_play("abs", "principal"):
        definiteness.sign_atoms(state)
        functions.resolve_magnitudes(state)
        functions.expand_functions(state)
        _make_real(state)
        yield
    if needs_signs or state.level > 0:
        Signs.of(state).squeeze()
    if state.level > 0:
        norms.vanishing_words(state)
        traces.nilpotent_traces(state)
        traces.trace_equations(state)
        functions.rationalise_logarithms(state)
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
                state.learn(state.derive(positivity.hermitian, state.equations.restated(step)))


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
        rest = inverses.vanishing_multiple(state, reduced) if state.level > 0 else None
        rest = rest or (norms.vanishing_matrix(state, reduced) if state.level > 1 else None)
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
    if last_resort and state.level > 0:
        determinants.shorten_determinants(state)
        functions.expand_functions(state)
        definiteness.sign_atoms(state)
    reduced = state.equations.value(value)
    unknown = state.in_play("det", among=scalars.variables(reduced))
    is_known = all(state.equations.is_nonzero(state.atoms.generators[i]) for i, _ in unknown)
    if not reduced or not is_known or not (last_resort or not scalars.variables(reduced)):
        return None
    fact = state.restate(state.derive(nonzero, reduced), scalar(value))
    return fact if matrix.is_scalar else state.derive(nonsingular, matrix, fact)
