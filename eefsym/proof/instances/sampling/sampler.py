"""Build a point that should meet the givens, and have it examined."""

from collections import Counter, deque
from collections.abc import Mapping, Sequence
from functools import cached_property

import sympy as sp
from flint import fmpq
from sympy import Q

from eefsym.algebra.claim import Claim
from eefsym.budget import charge
from eefsym.proof.instances.exact.evaluator import Point
from eefsym.proof.instances.exact.instance import Examiner, Finding, Outcome
from eefsym.proof.instances.exact.numbers import DEFAULT_PRECISION, NoValue, Undefined
from eefsym.proof.instances.sampling.choice import Choice
from eefsym.proof.instances.sampling.draft import Draft
from eefsym.proof.instances.sampling.draws import Draws, Style
from eefsym.proof.instances.sampling.problem import Constraint, Problem

Sizes = Mapping[sp.Basic, int]

_PATIENCE = 12


class Sampler:
    """Each constraint is met by the last of its unknowns, so the order of unknowns is varied."""

    def __init__(self, claim: Claim, seed: int) -> None:
        self.examiner = Examiner(claim)
        self.problem = Problem(claim, self.examiner.conditions)
        self.draws = Draws(seed)
        self.usable_sizes: list[dict[sp.Basic, int]] = []
        self._usable_orders: deque[list[sp.Basic]] = deque(maxlen=16)
        self._misses = 0
        self._attempts = 0
        self._futile: Counter[Constraint] = Counter()

    def aims(self, count: int) -> list[Constraint]:
        """Some of the claim's targets. One that has often been out of reach is seldom tried."""
        targets = self.problem.targets
        chosen = [self.draws.random.choice(targets) for _ in range(count if targets else 0)]
        return [
            target for target in chosen if self.draws.chance(1 / (1 + self._futile[target]) ** 2)
        ]

    @property
    def miss_rate(self) -> float:
        return self._misses / max(self._attempts, 1)

    def sample(
        self,
        sizes: Sizes,
        style: Style,
        targets: Sequence[Constraint] = (),
        precision: int = DEFAULT_PRECISION,
        keeping: Point | None = None,
    ) -> Outcome:
        """Examine a point that also meets `targets`. Sizes and `keeping` change only if need be."""
        charge()
        if style is not Style.GENERIC:
            self.draws.constants = self._constants
        constraints = [*self.problem.constraints, *targets]
        if self._misses and self.draws.chance(0.7):
            constraints += self.problem.hints
        # Rational points are easier to read, so others come only once those seem not to exist.
        is_stuck = self._misses > _PATIENCE and self.miss_rate > 0.5
        draft = Draft(self.problem, self.examiner, self.draws, style, is_stuck or bool(targets))
        if self._misses and self.draws.chance(0.6 * self.miss_rate):
            # Coupled equations mostly have a sparse solution, in the right basis.
            draft.sparse = frozenset().union(*(c.unknowns for c in constraints if c.is_equation))
        start = {size: fmpq(value) for size, value in sizes.items()} | dict(keeping or {})
        order = self._order(constraints)
        outcome = self._complete(draft, order, start, constraints) or draft.filling(
            lambda: self.examiner.examine(draft.point, precision)
        )
        self._attempts += 1
        for target in targets:
            self._futile[target] = 0 if outcome.is_valid else self._futile[target] + 1
        if not outcome.is_valid:
            self._misses += 1
            return outcome
        self._usable_orders.append(order)
        if (used := {s: int(draft.point[s]) for s in sizes}) not in self.usable_sizes:
            self.usable_sizes.append(used)
        return outcome

    def _complete(
        self, draft: Draft, order: list[sp.Basic], start: Point, constraints: list[Constraint]
    ) -> Outcome | None:
        """Give every unknown a value, or say what stood in the way."""
        place = {unknown: k for k, unknown in enumerate(order)}
        duties: dict[sp.Basic, list[Constraint]] = {}
        for constraint in constraints:
            if constraint.unknowns:
                last = max(constraint.unknowns, key=place.__getitem__)
                duties.setdefault(last, []).append(constraint)
        for unknown in order:
            charge()
            try:
                value = start[unknown] if unknown in start else draft.draw(unknown)
                if unknown not in duties:
                    draft.put(unknown, value)
                elif not (choice := Choice(draft, unknown, duties[unknown])).make(value):
                    return self._blamed(draft, choice.culprit)
            except NoValue as failure:
                finding = Finding.GIVENS if isinstance(failure, Undefined) else Finding.UNSETTLED
                return Outcome(finding, draft.settled, unknown)
        return None

    def _blamed(self, draft: Draft, condition: sp.Basic) -> Outcome:
        """A hint or a target that could not be met says nothing about the givens."""
        is_given = condition in self.problem.claim.given
        return Outcome(Finding.GIVENS if is_given else Finding.MISSED, draft.settled, condition)

    def _order(self, constraints: list[Constraint]) -> list[sp.Basic]:
        """Sizes first; then the unknowns that are easiest to solve for come last."""
        sizes, others = self.problem.sizes, self.problem.others
        if constraints:
            random = self.draws.random
            if self._usable_orders and self.draws.chance(0.8 * self.miss_rate):
                return random.choice(self._usable_orders)
            noise = random.choice((0.1, 3, 30)) if self._attempts else 0
            ease = dict.fromkeys(others, 0.0)
            for constraint in constraints:
                for unknown in constraint.unknowns & ease.keys():
                    ease[unknown] += self._ease(constraint, unknown)
            keys = {unknown: ease[unknown] + noise * random.random() for unknown in others}
            sizes = random.sample(sizes, len(sizes)) if noise else sizes
            others = sorted(others, key=keys.__getitem__)
        return sizes + sorted(others, key=self._nesting)

    def _ease(self, constraint: Constraint, unknown: sp.Basic) -> float:
        is_scalar_relation = not any(side.is_Matrix for side in constraint.condition.args)
        if not unknown.is_Matrix:
            return (2 if is_scalar_relation else -2) - 3 * bool(unknown.is_integer)
        if not isinstance(constraint.condition, sp.Eq):
            return 0
        traits = self.problem.traits.get(unknown, ())
        rigid = Q.orthogonal in traits or Q.unitary in traits
        if rigid or self.problem.degree(constraint.condition, unknown) > 1:
            return -3
        return 1 - 0.2 * len(traits) - 0.5 * (1 in unknown.shape)

    def _nesting(self, unknown: sp.Basic) -> int:
        """The value of an unknown function comes after its arguments."""
        is_symbol = isinstance(unknown, sp.Symbol | sp.MatrixSymbol)
        return 0 if is_symbol else len(self.problem.depends(unknown))

    @cached_property
    def _constants(self) -> list[fmpq]:
        mentioned = [fmpq(node.p, node.q) for node in self.problem.nodes if node.is_Rational]
        return [fmpq(0), *mentioned]
