"""A claim as the sampler sees it: unknowns, and constraints that tie them together."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import inf, prod

import sympy as sp
from sympy import Q
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational
from sympy.matrices.expressions.matexpr import MatrixElement

from eefsym.algebra import build
from eefsym.algebra.claim import Claim, subexpressions
from eefsym.algebra.domain import is_root
from eefsym.algebra.shapes import shape_of
from eefsym.errors import UnsupportedError
from eefsym.proof.instances.exact.conditions import DEFECTS
from eefsym.proof.instances.exact.matrices import MAX_ENTRIES

_TABULATED = (AppliedUndef, sp.Indexed)
_ADDITIVE = (
    *(sp.Add, sp.BlockMatrix, sp.ImmutableMatrix, sp.Tuple, sp.Trace, sp.Sum, MatrixElement),
    *(sp.Transpose, sp.Adjoint, sp.transpose, sp.adjoint, sp.conjugate, sp.re, sp.im, Relational),
)
_MULTIPLICATIVE = (sp.Mul, sp.KroneckerProduct, sp.HadamardProduct)
_ASSUMED = {"positive": sp.Gt, "negative": sp.Lt, "nonnegative": sp.Ge, "nonpositive": sp.Le}
_NEGATED = {">": sp.Le, ">=": sp.Lt, "!=": sp.Eq}
_MAX_IMPLIED = 200


@dataclass(frozen=True)
class Constraint:
    """A relation or predicate, and the unknowns that it depends on."""

    condition: sp.Basic
    unknowns: frozenset[sp.Basic]

    @cached_property
    def is_equation(self) -> bool:
        condition = self.condition
        return isinstance(condition, sp.Eq) or getattr(condition, "function", None) in DEFECTS


class Problem:
    """The unknowns are the sizes, the symbols with no definition, and unknown function values."""

    def __init__(self, claim: Claim, conditions: list[sp.Basic]) -> None:
        self.claim = claim
        self._depends: dict[sp.Basic, frozenset[sp.Basic]] = {}
        self._degrees: dict[sp.Basic, dict[sp.Basic, float]] = {}
        for symbol, body in claim.definitions.items():
            self._depends[symbol] = self.depends(body) | self._in_shape(symbol)
        roots = (claim.lhs, claim.rhs, *claim.definitions, *conditions)
        self.unknowns = frozenset().union(*map(self.depends, roots))
        self.sizes = sorted(claim.sizes & self.unknowns, key=name_order)
        self.others = sorted(self.unknowns - claim.sizes, key=name_order)

        _refuse_huge(self.others)
        self.traits: dict[sp.Basic, set[sp.Predicate]] = {}
        self.constraints: list[Constraint] = []
        for condition in conditions:
            if isinstance(condition, sp.AppliedPredicate) and condition.args[1] in self.unknowns:
                self.traits.setdefault(condition.args[1], set()).add(condition.function)
            else:
                self.constraints.append(self.constraint(condition))

    def constraint(self, condition: sp.Basic) -> Constraint:
        return Constraint(condition, self.depends(condition))

    def depends(self, node: sp.Basic) -> frozenset[sp.Basic]:
        """The unknowns that the value of a node depends on, seen through definitions."""
        found = self._depends.get(node)
        if found is None:
            found = self._depends[node] = self._find_unknowns(node)
        return found

    def degree(self, node: sp.Basic, unknown: sp.Basic) -> float:
        """A bound on the degree in an unknown's entries; inf if it is no polynomial in them."""
        if unknown not in self._degrees:
            degrees = self._degrees[unknown] = {unknown: 1}
            for symbol, body in self.claim.definitions.items():
                degrees[symbol] = self.degree(body, unknown)
        degrees = self._degrees[unknown]
        if node not in degrees:
            degrees[node] = self._find_degree(node, unknown) if unknown in self.depends(node) else 0
        return degrees[node]

    @cached_property
    def often_definite(self) -> frozenset[sp.Basic]:
        """Square matrices that are terms or blocks of something that must be positive definite."""
        found, stack = (
            set(),
            [
                c.condition.args[1]
                for c in self.constraints
                if getattr(c.condition, "function", None) == Q.positive_definite
            ],
        )
        while stack:
            node = stack.pop()
            if isinstance(node, sp.MatAdd):
                stack += node.args
            elif isinstance(node, sp.BlockMatrix):
                stack += node.blocks.diagonal()
            elif isinstance(node, sp.MatMul) and sum(arg.is_Matrix for arg in node.args) == 1:
                stack += node.args
            elif node.is_Matrix and node in self.unknowns:
                found.add(node)
        return frozenset(found)

    @cached_property
    def hints(self) -> list[Constraint]:
        """Conditions that follow from the givens, or from the sides being defined."""
        return self._usable([*self._domains(), *self._chained()])

    @cached_property
    def targets(self) -> list[Constraint]:
        """Conditions that single out a branch or a boundary, where a claim may fail unnoticed."""
        claim, conditions = self.claim, []
        for first, second in self._turning_points():
            conditions += [kind(first, second, evaluate=False) for kind in (sp.Eq, sp.Gt, sp.Lt)]
        if claim.relation == "invertible" or (claim.relation == ">" and shape_of(claim.lhs)):
            conditions += [kind(build.det(claim.lhs), 0, evaluate=False) for kind in (sp.Eq, sp.Lt)]
        elif claim.relation != "==":
            conditions += [_NEGATED[claim.relation](claim.lhs, claim.rhs, evaluate=False)] * 3
        return self._usable(conditions)

    @cached_property
    def nodes(self) -> list[sp.Basic]:
        return list(subexpressions(self.claim.lhs, self.claim.rhs, *self.claim.given))

    def _usable(self, conditions: list[sp.Basic]) -> list[Constraint]:
        """Drop conditions on a bound variable, and those that no unknown can change."""
        constraints = map(self.constraint, conditions)
        return [c for c in constraints if c.unknowns and c.unknowns <= self.unknowns]

    def _domains(self) -> Iterator[sp.Basic]:
        for node in self.nodes:
            if isinstance(node, sp.log):
                yield sp.Gt(node.args[0], 0, evaluate=False)
            elif isinstance(node, sp.Pow):
                if not (node.exp.is_integer or node.base.is_nonnegative or node.base.is_number):
                    yield sp.Ge(node.base, 0, evaluate=False)
            elif isinstance(node, sp.MatPow) and is_root(node):
                yield Q.positive_definite(node.base)
            elif isinstance(node, sp.MatrixSymbol | sp.Identity | sp.ZeroMatrix | sp.OneMatrix):
                yield from (sp.Gt(size, 0, evaluate=False) for size in node.shape if size.args)
            elif node.is_Symbol and node in self.claim.definitions:
                facts = node.assumptions0
                yield from (
                    kind(node, 0, evaluate=False) for f, kind in _ASSUMED.items() if facts.get(f)
                )

    def _chained(self) -> Iterator[sp.Basic]:
        """From a < b and b < 1, a < 1: so a value chosen early leaves room for later ones."""
        steps = [
            (given.lts, given.gts, given.rel_op in "<>")
            for given in self.claim.given
            if isinstance(given, sp.Lt | sp.Le | sp.Gt | sp.Ge)
        ]
        chains, seen = list(steps), set(steps)
        for low, middle, strict in chains:
            for start, high, also_strict in steps:
                longer = (low, high, strict or also_strict)
                if start == middle and longer not in seen and len(seen) < _MAX_IMPLIED:
                    seen.add(longer)
                    chains.append(longer)
                    yield (sp.Lt if longer[2] else sp.Le)(low, high, evaluate=False)

    def _turning_points(self) -> Iterator[tuple[sp.Basic, ...]]:
        for node in self.nodes:
            if isinstance(node, Relational | sp.KroneckerDelta):
                if not (isinstance(node, sp.Eq) and node in self.claim.given):
                    yield from [node.args[:2]] * (not any(x.is_Matrix for x in node.args))
            elif isinstance(node, sp.Max | sp.Min):
                yield from combinations(node.args, 2)
            elif isinstance(node, sp.Abs | sp.sign | sp.Heaviside):
                yield node.args[0], sp.S.Zero
            elif isinstance(node, sp.Pow) and not node.exp.is_integer:
                # A root has a kink where its base vanishes, and a square under it hides a sign.
                squares = [x for x in sp.Mul.make_args(node.base) if x.is_Pow and x.exp.is_even]
                for base in [x.base for x in squares] or [node.base] * (not node.base.is_positive):
                    yield base, sp.S.Zero

    def _in_shape(self, node: sp.Basic) -> frozenset[sp.Basic]:
        sizes = node.args[1:] if node.is_Matrix else ()
        return frozenset().union(*map(self.depends, sizes))

    def _find_unknowns(self, node: sp.Basic) -> frozenset[sp.Basic]:
        if isinstance(node, sp.Symbol | sp.MatrixSymbol):
            return self._in_shape(node) | {node}
        args = node.indices if isinstance(node, sp.Indexed) else node.args
        found = frozenset().union(*map(self.depends, args))
        if isinstance(node, _TABULATED):
            return found | {node}
        if isinstance(node, sp.Limit):
            return self._without(self.depends(args[0]), {args[1]}) | self.depends(args[2])
        if isinstance(node, sp.Sum | sp.Product | sp.Lambda):
            return self._without(found, set().union(*map(self.depends, node.variables)))
        return found

    def _without(self, unknowns: frozenset[sp.Basic], bound: set[sp.Basic]) -> frozenset[sp.Basic]:
        return frozenset(u for u in unknowns if bound.isdisjoint(self.depends(u)))

    def _find_degree(self, node: sp.Basic, unknown: sp.Basic) -> float:
        if isinstance(node, sp.AppliedPredicate):
            squared = node.function in (Q.orthogonal, Q.unitary)
            return self.degree(node.args[1], unknown) * (2 if squared else 1)
        if isinstance(node, _MULTIPLICATIVE):
            return sum(self.degree(arg, unknown) for arg in node.args)
        if isinstance(node, _ADDITIVE):
            return max(self.degree(arg, unknown) for arg in node.args)
        if isinstance(node, sp.Pow | sp.MatPow) and node.exp.is_Integer and node.exp > 0:
            return self.degree(node.base, unknown) * int(node.exp)
        if isinstance(node, sp.Derivative):
            return max(self.degree(node.expr, unknown) - (unknown in dict(node.variable_count)), 0)
        return inf


def _refuse_huge(unknowns: list[sp.Basic]) -> None:
    for unknown in unknowns:
        if unknown.is_Matrix and prod(s.p for s in unknown.shape if s.is_Integer) > MAX_ENTRIES:
            raise UnsupportedError(
                f"{unknown} has more than {MAX_ENTRIES:,} entries; give it a symbolic size"
            )


def name_order(unknown: sp.Basic) -> tuple[str, bool, int]:
    name = str(unknown) if isinstance(unknown, _TABULATED) else unknown.name
    return name, unknown.is_Matrix, getattr(unknown, "dummy_index", 0)
