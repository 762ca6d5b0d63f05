"""A goal as polynomials: the facts that may be assumed, and the one to be shown."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

from eefsym import terms as t
from eefsym.polynomials import scalars
from eefsym.polynomials.atoms import ADJOINT, CONJUGATE, TRANSPOSE, Atoms
from eefsym.polynomials.facts import NONZERO, SIGNS, Fact, Kind
from eefsym.polynomials.lowering import FIXED_BY, Lowering
from eefsym.polynomials.polynomial import Poly, Size, identity, scalar
from eefsym.polynomials.scalars import Ratio
from eefsym.terms import Goal, Term

_KINDS = {
    t.EQ: Kind.ZERO,
    t.NE: Kind.INVERTIBLE,
    t.GT: Kind.POSITIVE,
    t.GE: Kind.NONNEGATIVE,
    "positive_definite": Kind.POSITIVE,
    "semidefinite": Kind.NONNEGATIVE,
    "invertible": Kind.INVERTIBLE,
    "fullrank": Kind.FULL_RANK,
}
_NONZERO_WITH_BASE = ("power", "root", "abs")
_INVERTED_BY = {"orthogonal": TRANSPOSE, "unitary": ADJOINT}


@dataclass(frozen=True)
class LoweredGoal:
    atoms: Atoms
    facts: tuple[Fact, ...]
    goal: Fact
    sizes: frozenset[Size]
    lowered: dict[Term, Poly]
    own_atoms: int  # how many of `atoms.history` the lowering made

    def is_size(self, size: Term) -> bool:
        """Whether a term is sure to be a positive integer."""
        if size in self.sizes or size.op is t.NUMBER:
            return size in self.sizes or (size.surely("integer") and size.surely("positive"))
        return size.op in (t.ADD, t.MUL) and all(map(self.is_size, size.args))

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

    def vanishing_factors(self, divisors: Iterable[Ratio]) -> list[Ratio]:
        """Irreducible polynomials that may vanish; where none does, no divisor does."""
        found: dict[Ratio, None] = {}
        for divisor in dict.fromkeys(divisors):
            for part, _ in () if self.is_nonzero(divisor) else scalars.factors(divisor)[1]:
                if self.is_nonzero(part):
                    continue
                kind, args, *_ = self.atoms.variables[min(part.variables)]
                if kind in _NONZERO_WITH_BASE and len(part.num) == 1 and args[0]:
                    base = scalars.numerator(args[0]), scalars.denominator(args[0])
                    found |= dict.fromkeys(
                        self.vanishing_factors(b for b in base if isinstance(b, Ratio))
                    )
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


def lower_goal(goal: Goal, width: int, name_sums: bool) -> LoweredGoal:
    """Lower a goal, the same way in every process: certificates refer to its facts by number."""
    atoms = Atoms(width)
    applying = [term for term in goal.terms if term.uses(t.APPLY)]
    values = (part for part in t.evaluated_parts(*applying) if part.op is t.APPLY)
    given = [*goal.given, *(fact for value in values for fact in t.properties(value))]
    properties = [fact for fact in given if fact.op is t.PROPERTY]
    fixed_by = defaultdict(set)
    for fact in (fact for fact in properties if fact.data in FIXED_BY):
        fixed_by[fact.args[0]].add(FIXED_BY[fact.data])
    lower = Lowering(atoms, goal.sizes, fixed_by, goal.bounds, name_sums)
    for fact in given:
        _note(lower, fact)
    diagonal = [lower(fact.args[0]) for fact in properties if fact.data == "diagonal"]
    diagonal += [atoms.apply(matrix, CONJUGATE) for matrix in diagonal]
    for first, second in combinations(dict.fromkeys(diagonal), 2):
        if first.rows == second.rows:
            lower.note(Kind.ZERO, first * second - second * first)
    wanted = _sufficient(lower, goal.statement)
    sizes = {size for poly in lower.done.values() for size in (poly.rows, poly.cols)}
    for size in t.in_order(size for size in sizes if size.op not in (t.SYMBOL, t.NUMBER)):
        lower.note(Kind.NONNEGATIVE, scalar(atoms.size(size) - 1))
    sizes |= {size for size in goal.sizes if size.surely("integer") and size.surely("positive")}
    own = len(atoms.history)
    return LoweredGoal(atoms, tuple(lower.facts), wanted, frozenset(sizes), lower.done, own)


def _sufficient(lower: Lowering, statement: Term) -> Fact:
    """A fact that implies the statement. For one that polynomials cannot state, it is 1 = 0."""
    if statement.op in _KINDS:
        return Fact(_KINDS[statement.op], lower(statement.args[0]) - lower(statement.args[1]))
    name = statement.data if statement.op is t.PROPERTY else None
    if name in _KINDS:
        return Fact(_KINDS[name], lower(statement.args[0]))
    if name in ("symmetric", "hermitian", "real"):
        matrix = lower(statement.args[0])
        return Fact(Kind.ZERO, matrix - lower.atoms.apply(matrix, FIXED_BY[name]))
    if name == "unitary" or (name == "orthogonal" and statement.args[0].surely("real")):
        (own,) = statement.args
        return Fact(Kind.ZERO, lower(own.H * own - t.IDENTITY(own.rows)))
    return Fact(Kind.ZERO, lower(t.ONE))


def _note(lower: Lowering, given: Term) -> None:
    if given.op is t.PROPERTY:
        _note_property(lower, given.data, lower(given.args[0]))
    # Two matrices that differ need not have an invertible difference.
    elif given.op is t.EQ or (given.op in _KINDS and given.args[0].is_scalar):
        lower.note(_KINDS[given.op], lower(given.args[0]) - lower(given.args[1]))
        for side in given.args if given.op in (t.GE, t.GT) else ():
            _note_property(lower, "real", lower(side))


def _note_property(lower: Lowering, name: str, matrix: Poly) -> None:
    if name in FIXED_BY and (image := lower.atoms.apply(matrix, FIXED_BY[name])) is not matrix:
        lower.note(Kind.ZERO, matrix - image)
    if name in _KINDS:
        lower.note(_KINDS[name], matrix)
    if name in _INVERTED_BY:
        inverse = lower.atoms.apply(matrix, _INVERTED_BY[name])
        lower.note(Kind.ZERO, inverse * matrix - identity(matrix.rows))
        lower.note(Kind.ZERO, matrix * inverse - identity(matrix.rows))
