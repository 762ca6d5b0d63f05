"""A claim as polynomials: the facts that may be assumed, and the one to be shown."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import sympy as sp
from sympy import Q
from sympy.core.relational import Relational

from eefsym.algebra import scalars
from eefsym.algebra.atoms import ADJOINT, CONJUGATE, TRANSPOSE, Atoms
from eefsym.algebra.claim import Claim
from eefsym.algebra.facts import NONZERO, SIGNS, Fact, Kind
from eefsym.algebra.lowering import Lowering
from eefsym.algebra.polynomial import Poly, Size, as_size, identity, scalar
from eefsym.algebra.scalars import Ratio

_KINDS = {
    "==": Kind.ZERO,
    "!=": Kind.INVERTIBLE,
    ">": Kind.POSITIVE,
    ">=": Kind.NONNEGATIVE,
    "invertible": Kind.INVERTIBLE,
}
_MIRRORED = {"<": ">", "<=": ">="}
_FIXED_BY = {
    Q.symmetric: TRANSPOSE,
    Q.diagonal: TRANSPOSE,
    Q.hermitian: ADJOINT,
    Q.positive_definite: ADJOINT,
    Q.real: CONJUGATE,
}
_PROPERTIES = {
    Q.positive_definite: Kind.POSITIVE,
    Q.invertible: Kind.INVERTIBLE,
    Q.fullrank: Kind.FULL_RANK,
}
_NONZERO_WITH_BASE = ("power", "root", "abs")
_INVERTED_BY = {Q.orthogonal: TRANSPOSE, Q.unitary: ADJOINT}


@dataclass(frozen=True)
class Problem:
    atoms: Atoms
    facts: tuple[Fact, ...]
    goal: Fact
    sizes: frozenset[Size]
    lowered: dict[sp.Basic, Poly]
    own_atoms: int  # how many of `atoms.history` the lowering made

    def is_size(self, size: sp.Basic) -> bool:
        """Whether an expression is sure to be a positive integer."""
        if size in self.sizes or size.is_Integer:
            return bool(size in self.sizes or size > 0)
        return (size.is_Add or size.is_Mul or size.is_Pow) and all(map(self.is_size, size.args))

    def is_nonzero(self, value: Ratio) -> bool:
        """Whether a polynomial plainly cannot vanish.

        It cannot if it is a positive term plus nonnegative ones, is a product of
        exponentials, or divides a scalar that is assumed nonzero.
        """
        signed = self._signed
        if value.variables <= signed.keys() and all(c > 0 for c in value.num.coeffs()):
            monomials = (monomial for monomial, _ in scalars.terms(value))
            if any(all(signed[index] for index, _ in monomial) for monomial in monomials):
                return True
        kinds = {self.atoms.variables[index].kind for index in value.variables}
        if len(value.num) == 1 and kinds == {"exp"}:
            return True
        return any(scalars.divides(value, other) for other in self._nonzero)

    def doubts(self, divisors: Iterable[Ratio]) -> list[Ratio]:
        """Irreducible polynomials that may vanish; where none does, no divisor does."""
        found: dict[Ratio, None] = {}
        for divisor in dict.fromkeys(divisors):
            for part, _ in () if self.is_nonzero(divisor) else scalars.factors(divisor)[1]:
                if self.is_nonzero(part):
                    continue
                kind, args, *_ = self.atoms.variables[min(part.variables)]
                if kind in _NONZERO_WITH_BASE and len(part.num) == 1 and args[0]:
                    base = scalars.numerator(args[0]), scalars.denominator(args[0])
                    found |= dict.fromkeys(self.doubts(b for b in base if isinstance(b, Ratio)))
                else:
                    found[part] = None
        return list(found)

    @cached_property
    def _nonzero(self) -> list[Ratio]:
        return [f.poly.value for f in self.facts if f.kind in NONZERO and f.poly.is_scalar]

    @cached_property
    def _signed(self) -> dict[int, bool]:
        """The variables that are assumed nonnegative, and whether strictly so."""
        signs = [fact for fact in self.facts if fact.kind in SIGNS and fact.poly.is_scalar]
        return {
            index: fact.kind is Kind.POSITIVE
            for fact in sorted(signs, key=lambda fact: fact.kind is Kind.POSITIVE)
            for index in fact.poly.variables
            if fact.poly.value == self.atoms.generators[index]
        }


def lower_claim(claim: Claim, width: int, name_sums: bool) -> Problem:
    """Lower a claim, the same way in every process: certificates refer to its facts by number."""
    atoms = Atoms(width)
    predicates = [given for given in claim.given if isinstance(given, sp.AppliedPredicate)]
    fixed_by = defaultdict(set)
    for given in predicates:
        if given.function in _FIXED_BY:
            fixed_by[given.arguments[0]].add(_FIXED_BY[given.function])
    lower = Lowering(atoms, claim.sizes, fixed_by, claim.is_complex, name_sums)
    for given in claim.given:
        if isinstance(given, Relational):
            _note_relation(lower, given)
        else:
            _note_predicate(lower, given.function, lower(given.arguments[0]))
    diagonal = [lower(given.arguments[0]) for given in predicates if given.function == Q.diagonal]
    diagonal += [atoms.apply(matrix, CONJUGATE) for matrix in diagonal]
    for first, second in combinations(dict.fromkeys(diagonal), 2):
        if first.rows == second.rows:
            lower.note(Kind.ZERO, first * second - second * first)
    goal = Fact(_KINDS[claim.relation], _difference(lower, claim.lhs, claim.rhs))
    sizes = {size for poly in lower.done.values() for size in (poly.rows, poly.cols)}
    for size in sorted((size for size in sizes if not size.is_Atom), key=sp.default_sort_key):
        lower.note(Kind.NONNEGATIVE, scalar(atoms.size(size) - 1))
    sizes |= set(map(as_size, claim.sizes))
    return Problem(
        atoms, tuple(lower.facts), goal, frozenset(sizes), lower.done, len(atoms.history)
    )


def _difference(lower: Lowering, lhs: sp.Basic, rhs: sp.Basic) -> Poly:
    """A plain 0 fits any shape."""
    if rhs is sp.S.Zero:
        return lower(lhs)
    return -lower(rhs) if lhs is sp.S.Zero else lower(lhs) - lower(rhs)


def _note_relation(lower: Lowering, given: Relational) -> None:
    lhs, rhs = reversed(given.args) if given.rel_op in _MIRRORED else given.args
    difference = _difference(lower, lhs, rhs)
    # Two matrices that differ need not have an invertible difference.
    if difference.is_scalar or given.rel_op == "==":
        lower.note(_KINDS[_MIRRORED.get(given.rel_op, given.rel_op)], difference)
    if given.rel_op not in ("==", "!="):
        for side in (lhs, rhs):
            _note_predicate(lower, Q.real, lower(side))


def _note_predicate(lower: Lowering, predicate: sp.Predicate, matrix: Poly) -> None:
    if predicate in _FIXED_BY:
        skew = matrix - lower.atoms.apply(matrix, _FIXED_BY[predicate])
        if skew:
            lower.note(Kind.ZERO, skew)
    if predicate in _PROPERTIES:
        lower.note(_PROPERTIES[predicate], matrix)
    if predicate in _INVERTED_BY:
        inverse = lower.atoms.apply(matrix, _INVERTED_BY[predicate])
        lower.note(Kind.ZERO, inverse * matrix - identity(matrix.rows))
        lower.note(Kind.ZERO, matrix * inverse - identity(matrix.rows))
