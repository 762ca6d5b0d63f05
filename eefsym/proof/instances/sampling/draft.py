"""A point under construction, one unknown at a time."""

from collections.abc import Callable
from typing import TypeVar

import sympy as sp
from flint import fmpq
from sympy import Q

from eefsym.proof.instances.exact import matrices
from eefsym.proof.instances.exact.algebra import table_key
from eefsym.proof.instances.exact.conditions import OPEN_CONDITIONS
from eefsym.proof.instances.exact.evaluator import Evaluator, Missing, Point
from eefsym.proof.instances.exact.instance import Examiner
from eefsym.proof.instances.exact.matrices import Value
from eefsym.proof.instances.sampling.draws import Draws, Style
from eefsym.proof.instances.sampling.linear import Coordinates
from eefsym.proof.instances.sampling.problem import Problem

Result = TypeVar("Result")

_SCALAR_DRAWS = 80
_MATRIX_DRAWS = 6


class Draft:
    def __init__(
        self,
        problem: Problem,
        examiner: Examiner,
        draws: Draws,
        style: Style,
        allows_irrational: bool,
    ) -> None:
        self.problem, self.examiner, self.draws = problem, examiner, draws
        self._style, self.allows_irrational = style, allows_irrational
        self.point: Point = {}
        self.sparse: frozenset[sp.Basic] = frozenset()
        self.settled = Evaluator(examiner.setting, self.point)

    def style(self, unknown: sp.Basic) -> Style:
        if unknown in self.sparse:
            return self.draws.random.choice((Style.SPARSE, Style.DIAGONAL))
        return self.draws.pure(self._style)

    def coordinates(self, unknown: sp.Basic) -> Coordinates:
        if unknown.is_Matrix:
            return Coordinates(self.settled.shape(*unknown.shape), self.problem.claim.is_complex)
        return Coordinates(None, self.problem.claim.is_complex and not self._is_real(unknown))

    def draw(self, unknown: sp.Basic) -> Value:
        """A random value with the unknown's own assumptions and predicates."""
        return self._draw_matrix(unknown) if unknown.is_Matrix else self._draw_scalar(unknown)

    def put(self, unknown: sp.Basic, value: Value) -> None:
        is_symbol = isinstance(unknown, sp.Symbol | sp.MatrixSymbol)
        key = unknown if is_symbol else self.filling(lambda: table_key(self.settled, unknown))
        self.point[key] = value

    def trying(self, unknown: sp.Basic, value: Value) -> Evaluator:
        """An evaluator with a trial value, which reuses what earlier unknowns have settled."""
        self.put(unknown, value)
        at = Evaluator(self.examiner.setting, self.point)
        at.known = dict(self.settled.known)
        return at

    def keep(self, at: Evaluator) -> None:
        self.settled = at

    def value(self, at: Evaluator, node: sp.Basic) -> Value:
        return self.filling(lambda: at(node))

    def filling(self, attempt: Callable[[], Result]) -> Result:
        """Run an evaluation, drawing each value of an unknown function that it needs."""
        while True:
            try:
                return attempt()
            except Missing as missing:
                self.point[missing.key] = self.draw(missing.key)

    def _is_real(self, unknown: sp.Basic) -> bool:
        known = unknown in self.problem.sizes or Q.real in self.problem.traits.get(unknown, ())
        return known or bool(unknown.is_real)

    def _draw_matrix(self, unknown: sp.Basic) -> Value:
        shape, style = self.settled.shape(*unknown.shape), self.style(unknown)
        traits = self.problem.traits.get(unknown, ())
        if unknown in self.sparse and not traits and self.draws.chance(0.6):
            return matrices.unit_diagonal(*shape)
        if unknown in self.problem.often_definite and self.draws.chance(0.8):
            traits = {*traits, Q.positive_definite}
        needs_rank = Q.invertible in traits or Q.fullrank in traits
        for attempt in range(_MATRIX_DRAWS):
            m = self.draws.matrix(shape, style, traits, self.problem.claim.is_complex)
            if not needs_rank or OPEN_CONDITIONS[Q.fullrank](m):
                break
            style = Style.SMALL if attempt < 2 else Style.GENERIC
        return m

    def _draw_scalar(self, unknown: sp.Basic) -> Value:
        draws, style = self.draws, self.style(unknown)
        nearby = (
            [] if style is Style.GENERIC else [x for x in self.point.values() if type(x) is fmpq]
        )
        rarely = 0.0 if style is Style.GENERIC else 0.2
        is_complex = not self._is_real(unknown) and draws.chance(
            0.9 if self.problem.claim.is_complex else rarely
        )
        for attempt in range(_SCALAR_DRAWS):
            if attempt > _SCALAR_DRAWS // 4:
                value = draws.unusual()
            elif unknown.is_integer:
                value = draws.integer(style, nearby)
            else:
                value = draws.scalar(style, is_complex, nearby)
            if self.examiner.admits(unknown, value):
                break
        return value
