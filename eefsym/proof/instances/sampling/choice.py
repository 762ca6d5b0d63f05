"""Choose one unknown so as to meet the constraints in which it is the last to get a value."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

import sympy as sp
from flint import fmpq
from sympy.core.relational import Relational

from eefsym.algebra import build
from eefsym.proof.instances.exact import conditions, matrices, numbers
from eefsym.proof.instances.exact.evaluator import Evaluator
from eefsym.proof.instances.exact.matrices import Value
from eefsym.proof.instances.exact.numbers import ONE, ZERO, NoValue, Scalar, Unsettled
from eefsym.proof.instances.sampling import lines, seeds
from eefsym.proof.instances.sampling.draft import Draft
from eefsym.proof.instances.sampling.draws import Style
from eefsym.proof.instances.sampling.isolate import isolate
from eefsym.proof.instances.sampling.linear import Solutions, real_entries, solve_linear
from eefsym.proof.instances.sampling.problem import Constraint

_REDRAWS = 3
_SPREADING = {Style.GENERIC: 1.0, Style.SPARSE: 0.3, Style.DIAGONAL: 0.0}
_MAX_LINES = 3
_MAX_SEARCHED_SIZE = 12  # where each trial evaluates matrices of that size

Line = Callable[[Scalar], Value]


class Choice:
    """Tries ever more deliberate candidates: draws, linear algebra, seeds, then line searches."""

    def __init__(self, draft: Draft, unknown: sp.Basic, constraints: list[Constraint]) -> None:
        self.draft, self.unknown = draft, unknown
        self.problem, self.draws = draft.problem, draft.draws
        self.coordinates = draft.coordinates(unknown)
        traits = sorted(self.problem.traits.get(unknown, ()), key=str)
        self.constraints = constraints
        self.traits = [self.problem.constraint(trait(unknown)) for trait in traits]
        self.culprit = constraints[0].condition
        self._sizes_matrices = unknown in self.problem.sizes and any(
            c.condition.has(sp.MatrixExpr) for c in constraints
        )

    def make(self, first: Value) -> bool:
        """Give the unknown a value that fits, starting from `first`. False if none was found."""
        if self._fits(first):
            return True
        equations = [c for c in self.constraints + self.traits if c.is_equation]
        linear = [c for c in equations if self.problem.degree(c.condition, self.unknown) <= 1]
        nonlinear = [c for c in equations if c not in linear]
        solutions = None
        if linear:
            try:
                solutions = solve_linear(partial(self._residual, linear), self.coordinates)
                if solutions is None:
                    return False
            except NoValue:
                nonlinear = equations
        if solutions and solutions.is_unique:
            return self._fits(solutions.completing(self.coordinates.origin))
        # Seeds give only very special solutions of a single equation, so lines often go first.
        last = [self._seeded, self._along_lines]
        if nonlinear and self._is_single(nonlinear, first) and self.draws.chance():
            last.reverse()
        for source in (self._drawn, self._isolated, *last):
            with suppress(NoValue):
                if any(map(self._fits, source(first, solutions, nonlinear))):
                    return True
        return False

    def _fits(self, value: Value) -> bool:
        """Whether the value meets every constraint. If so, the draft keeps it."""
        draft = self.draft
        with suppress(NoValue):
            if not draft.examiner.admits(self.unknown, value):
                return False
            at = self._trying(value)
            for constraint in self.constraints + self.traits:
                self.culprit = constraint.condition
                if not draft.value(at, constraint.condition):
                    return False
            draft.keep(at)
            return True
        return False

    def _trying(self, value: Value) -> Evaluator:
        if self._sizes_matrices and not (type(value) is fmpq and value <= _MAX_SEARCHED_SIZE):
            raise Unsettled
        return self.draft.trying(self.unknown, value)

    def _meets(self, constraints: list[Constraint], value: Value) -> bool:
        with suppress(NoValue):
            return all(map(numbers.is_zero, self._residual(constraints, value)))
        return False

    def _is_single(self, equations: list[Constraint], value: Value) -> bool:
        """Whether the equations miss by just one number at this value."""
        with suppress(NoValue):
            return sum(map(bool, self._residual(equations, value))) == 1
        return False

    def _residual(self, constraints: list[Constraint], value: Value) -> list[Scalar]:
        at = self._trying(value)
        return [x for c in constraints for x in real_entries(self._defect(at, c.condition))]

    def _defect(self, at: Evaluator, condition: sp.Basic) -> Value:
        if isinstance(condition, Relational):
            return matrices.subtract(*(self.draft.value(at, side) for side in condition.args))
        operand = matrices.as_matrix(self.draft.value(at, condition.args[1]))
        return conditions.DEFECTS[condition.function](operand)

    def _drawn(
        self, first: Value, solutions: Solutions | None, nonlinear: list[Constraint]
    ) -> Iterator[Value]:
        if solutions and nonlinear and not solutions.is_homogeneous:
            shortest = solutions.nearest(self.coordinates.origin)
            basic = solutions.completing(self.coordinates.origin)
            yield from (shortest, basic) if self.draws.chance() else (basic, shortest)
        if self.unknown in self.problem.sizes:
            return
        for attempt in range(_REDRAWS):
            guess = self.draft.draw(self.unknown) if attempt or not solutions else first
            if solutions:
                yield solutions.completing(guess)
            yield solutions.nearest(guess) if solutions else guess

    def _isolated(
        self, first: Value, solutions: Solutions | None, nonlinear: list[Constraint]
    ) -> Iterator[Value]:
        def holds_unknown(node: sp.Basic) -> bool:
            return self.unknown in self.problem.depends(node)

        sign = self.draws.random.choice((1, -1)) if not self.unknown.is_nonnegative else 1
        for condition in (c.condition for c in self.constraints):
            at = self.draft.trying(self.unknown, first)
            with suppress(NoValue):
                if isinstance(condition, sp.Eq):
                    other, node = sorted(condition.args, key=holds_unknown)
                    if not holds_unknown(other) and node.is_Matrix <= other.is_Matrix:
                        target = self.draft.value(at, other)
                        yield isolate(at, node, target, self.unknown, holds_unknown, sign)
                elif isinstance(condition, sp.AppliedPredicate):
                    node = condition.args[1]
                    shape = matrices.shape(matrices.as_matrix(self.draft.value(at, node)))
                    style = self.draft.style(self.unknown)
                    target = self.draws.matrix(
                        shape, style, [condition.function], self.coordinates.is_complex
                    )
                    yield isolate(at, node, target, self.unknown, holds_unknown, sign)

    def _seeded(
        self, first: Value, solutions: Solutions | None, nonlinear: list[Constraint]
    ) -> Iterator[Value]:
        shape, is_complex = self.coordinates.shape, self.coordinates.is_complex
        if not (shape and nonlinear):
            return
        unit = matrices.unit_diagonal(*shape)
        roots = self._crossings(nonlinear[0], lambda t: matrices.multiply(t, unit))
        eigenvalues = [ZERO, ONE, -ONE, *(t for t in roots if type(t) is fmpq), ZERO, ONE]
        fallback = []
        for guess in seeds.guesses(self.draws, shape, eigenvalues, is_complex):
            seed = solutions.nearest(guess) if solutions else guess
            if self._meets(nonlinear, seed):
                # 0 and I solve most equations and test little, so they wait their turn.
                is_trivial = matrices.is_zero(seed) or (shape[0] == shape[1] and seed == unit)
                if is_trivial and self.draws.chance(0.9):
                    fallback.append(seed)
                    continue
                style = self.draft.style(self.unknown)
                if self.draws.chance(_SPREADING.get(style, 0.6)):
                    yield from seeds.spread(self.draws, seed, style, is_complex)
                yield seed
        yield from fallback[:2]

    def _along_lines(
        self, first: Value, solutions: Solutions | None, nonlinear: list[Constraint]
    ) -> Iterator[Value]:
        aims = nonlinear[:1] or [aim for c in self.constraints for aim in self._boundary(c)]
        # A line rarely meets the solutions of several equations, unless it is the ray.
        is_single = not nonlinear or self._is_single(nonlinear, first)
        for line in islice(self._lines(first, solutions), _MAX_LINES if is_single else 1):
            cuts = [t for aim in aims for t in self._crossings(aim, line)]
            steps = [t for t in cuts if type(t) is fmpq]
            if not nonlinear:
                steps += lines.between([*cuts, ZERO])
            self.draws.random.shuffle(steps)
            if self.unknown.is_integer or self.unknown in self.problem.sizes:
                near = [fmpq(t.floor() + k) for t in [*steps, first] for k in range(-2, 4)]
                steps = sorted(near, key=lambda t: abs(t - first))
            yield from map(line, steps)
            if not nonlinear:
                yield from map(line, () if cuts else lines.LADDER)
            elif self.draft.allows_irrational and is_single:
                yield from (line(t) for t in cuts if type(t) is not fmpq)

    def _boundary(self, constraint: Constraint) -> Iterator[Constraint]:
        """An inequality whose two sides meet where the constraint begins to fail."""
        condition = constraint.condition
        if isinstance(condition, Relational):
            yield from [constraint] * (not constraint.is_equation)
        elif condition.function == sp.Q.positive_definite:
            yield self.problem.constraint(sp.Gt(build.det(condition.args[1]), 0, evaluate=False))

    def _lines(self, first: Value, solutions: Solutions | None) -> Iterator[Line]:
        """Lines within the solutions of the linear equations: a ray, then ones across it."""
        coordinates = self.coordinates
        if coordinates.shape is None and not solutions:
            yield lambda t: t
            return
        onto = solutions.nearest if solutions else lambda value: value
        origin, start = onto(coordinates.origin), onto(first)
        yield partial(_on_line, origin, matrices.subtract(start, origin))
        while True:
            direction = coordinates.unit(self.draws.random.randrange(coordinates.count))
            if coordinates.shape and self.draws.chance():
                direction = self.draws.matrix(coordinates.shape, Style.DIAGONAL, (), False)
            yield partial(_on_line, start, matrices.subtract(onto(direction), origin))

    def _crossings(self, constraint: Constraint, line: Line) -> list[Scalar]:
        """Where the residual vanishes. One mixture of its entries stands for them all."""

        def mixture(t: fmpq) -> Scalar | None:
            with suppress(NoValue):
                residual = self._residual([constraint], line(t))
                return sum((x * fmpq(k * k + 1) for k, x in enumerate(residual)), ZERO)
            return None

        return lines.crossings(mixture, exactly=constraint.is_equation)


def _on_line(start: Value, direction: Value, t: Scalar) -> Value:
    return matrices.add(start, matrices.multiply(t, direction))
