"""A goal as the sampler sees it: unknowns, and constraints that tie them together."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import inf, prod

from eefsym import terms as t
from eefsym.errors import UnsupportedError
from eefsym.exact.matrices import MAX_ENTRIES
from eefsym.exact.properties import DEFECTS
from eefsym.proof.instances.evaluation.evaluator import unbound
from eefsym.proof.instances.evaluation.examiner import Examiner
from eefsym.proof.instances.evaluation.measures import PREFIXES
from eefsym.proof.instances.sampling.functions import FunctionUsage, recurrence
from eefsym.terms import Term

ORDERS = (t.GE, t.GT)
TRANSCENDENTAL = (t.EXP, t.LOG, t.CONSTANT, *t.SPECIAL.values())
_ADDITIVE = (
    *(t.ADD, t.BLOCK, t.TRACE, t.TRANSPOSE, t.CONJUGATE, t.RE, t.IM, t.EQ, t.AND, t.LAMBDA),
    *(t.ENTRY, t.VEC, t.DIAG, t.DIAGONAL, t.SLICE, t.TABULATE, t.TOTAL, t.FOR_ALL),
)
_MULTIPLICATIVE = (t.MUL, t.KRON, t.HADAMARD)
_POSITIONED = (t.ENTRY, t.UNIT, t.EIGENVALUE, t.SINGULAR_VALUE)
_DEFINITE = ("positive_definite", "semidefinite")
_ASSUMED: dict[str, Callable[..., Term]] = {
    "positive": t.GT,
    "negative": t.lt,
    "nonnegative": t.GE,
    "nonpositive": t.le,
}
# The most inequalities that are collected by chaining the given ones.
_MAX_IMPLIED = 200


@dataclass(frozen=True)
class Constraint:
    """A statement, and the unknowns that it depends on."""

    condition: Term
    unknowns: frozenset[Term]

    @cached_property
    def is_equation(self) -> bool:
        return is_equation(innermost(self.condition))


def is_equation(statement: Term) -> bool:
    return statement.op is t.EQ or (statement.op is t.PROPERTY and statement.data in DEFECTS)


def innermost(statement: Term) -> Term:
    """What a statement says of each value of its for-alls."""
    while statement.op is t.FOR_ALL:
        statement = unbound(statement.args[1])[1]
    return statement


def all_parts(*roots: Term) -> list[Term]:
    """Each distinct subterm, with those under binders opened."""
    found = list(t.subterms(*roots))
    bodies = [unbound(part)[1] for part in found if part.op is t.LAMBDA]
    return list(dict.fromkeys(found + all_parts(*bodies))) if bodies else found


class Constraints:
    """The unknowns are the sizes, and the symbols and functions that have no definition."""

    def __init__(self, examiner: Examiner) -> None:
        self.goal, self.definitions = goal, definitions = examiner.goal, examiner.definitions
        self.nodes = all_parts(*goal.terms)
        self.unknowns = goal.symbols - definitions.keys()
        self._reach = {unknown: unknown.symbols for unknown in self.unknowns}
        for symbol, body in definitions.items():
            self._reach[symbol] = self.depends(body) | (symbol.symbols - {symbol})
        self._degrees: dict[Term, dict[Term, float]] = {}

        counts = self._symbols_in(x.args[0] for x in self.nodes if x.op is t.COUNT)
        sizes = self._symbols_in({size for x in self.nodes for size in x.shape})
        sizes |= {x for x in counts if x.surely("integer") and x.surely("positive")}
        self.sizes = sorted(sizes, key=name_order)
        self.others = sorted(self.unknowns - sizes, key=name_order)
        places = (place for x in self.nodes if x.op in _POSITIONED for place in x.args[1:])
        self.positions = self._symbols_in(places) - sizes
        self.is_complex = goal.uses(t.CONJUGATE, t.RE, t.IM) or any(
            not (x.is_scalar or x.surely("real")) for x in goal.symbols
        )
        _refuse_huge(self.others)

        self.usages = self._usages(examiner.conditions)
        for usage in self.usages.values():
            usage.is_polynomial_in_integers = not examiner.is_lenient
        self.traits: dict[Term, set[str]] = {}
        self.constraints: list[Constraint] = []
        for condition in examiner.conditions:
            subject, trait = _trait(innermost(condition))
            if subject in self.unknowns and not subject.is_scalar and condition.op is t.PROPERTY:
                self.traits.setdefault(subject, set()).add(trait)
                continue
            if subject.op is t.APPLY:
                self.traits.setdefault(subject.args[0], set()).add(trait)
            self.constraints.append(self.constraint(condition))

    @property
    def stated_sizes(self) -> list[Term]:
        """All but the numbers of outcomes of measures."""
        return [size for size in self.sizes if not size.data[0].startswith(PREFIXES)]

    def constraint(self, condition: Term) -> Constraint:
        return Constraint(condition, self.depends(condition))

    def depends(self, term: Term) -> frozenset[Term]:
        """The unknowns that the value of a term depends on, seen through definitions."""
        return frozenset().union(*(self._reach.get(symbol, ()) for symbol in term.symbols))

    def degree(self, term: Term, unknown: Term) -> float:
        """A bound on the degree in an unknown's entries; inf if it is no polynomial in them."""
        if unknown not in self._degrees:
            degrees = self._degrees[unknown] = {unknown: 1}
            for symbol, body in self.definitions.items():
                degrees[symbol] = self.degree(body, unknown)
        degrees = self._degrees[unknown]
        if term not in degrees:
            degrees[term] = self._find_degree(term, unknown) if unknown in self.depends(term) else 0
        return degrees[term]

    def forget_degrees(self) -> None:
        self._degrees.clear()

    @cached_property
    def often_definite(self) -> frozenset[Term]:
        """Square matrices that are terms or blocks of something that must be definite."""
        conditions = (c.condition for c in self.constraints)
        found, stack = set(), [c.args[0] for c in conditions if c.data in _DEFINITE]
        while stack:
            term = stack.pop()
            if term.op is t.ADD:
                stack += term.args
            elif term.op is t.BLOCK:
                stack += term.args[:: term.data + 1]
            elif term.op is t.MUL and len(chain := t.split_product(term)[1]) == 1:
                stack += chain
            elif term in self.unknowns and term.rows is term.cols is not t.ONE:
                found.add(term)
        laws = (x for x in self.nodes if x.op in (t.GAUSSIAN, t.MOMENTS))
        return frozenset(found | {law.args[1] for law in laws})

    @cached_property
    def hints(self) -> list[Constraint]:
        """Conditions that follow from the givens, or from the statement being defined."""
        return self._usable([*self._domains(), *self._chained()])

    @cached_property
    def targets(self) -> list[Constraint]:
        """Conditions that single out a branch or a boundary, where a goal may fail unnoticed."""
        statement = self.goal.statement
        conditions = [op(*pair) for pair in self._turning_points() for op in (t.EQ, t.GT, t.lt)]
        if statement.data in ("invertible", *_DEFINITE):
            conditions += [op(t.DET(statement.args[0]), 0) for op in (t.EQ, t.lt)]
        elif statement.op in (t.NE, *ORDERS):
            conditions += [t.opposite(statement)] * 3
        return self._usable(conditions)

    def _symbols_in(self, terms: Iterator[Term] | set[Term]) -> set[Term]:
        return {x for term in terms for x in term.symbols if x.op is t.SYMBOL} & self.unknowns

    def _usages(self, conditions: list[Term]) -> dict[Term, FunctionUsage]:
        usages = {unknown: FunctionUsage() for unknown in self.others if unknown.op is t.FUNCTION}
        for term in self.nodes if usages else ():
            if term.op is t.APPLY and term.args[0] in usages:
                usages[term.args[0]].applications.append(term)
            elif term.op is t.TOTAL and term.args[0] is t.COUNT(t.INFINITY):
                k, body = unbound(term.args[1])
                for x in all_parts(body):
                    if x.op is t.APPLY and x.args[0] in usages:
                        places = (p for p, arg in enumerate(x.args[1:]) if k in arg.symbols)
                        usages[x.args[0]].summed_forever.update(places)
            elif term.op in (t.DERIVATIVE, t.PARTIAL):
                for usage in (usages[x] for x in term.symbols if x in usages):
                    usage.degree = max(usage.degree, _order(term) + 1)
        rules = [rule for rule in map(recurrence, conditions) if rule]
        rules = [rule for rule in rules if rule.member.args[0] in usages]
        for rule in rules:
            usages[rule.member.args[0]].recurrences.append(rule)
        for rule in rules * len(rules):  # a family depends on all that sets its members
            self._reach[rule.member.args[0]] |= self.depends(rule.given)
        for symbol, body in self.definitions.items() if rules else ():
            self._reach[symbol] |= self.depends(body)
        return usages

    def _usable(self, conditions: list[Term]) -> list[Constraint]:
        """Drop conditions on a bound variable, and those that no unknown can change."""
        constraints = (self.constraint(c) for c in conditions if c.symbols <= self.goal.symbols)
        return [c for c in constraints if c.unknowns]

    def _domains(self) -> Iterator[Term]:
        for need in self.goal.needs:
            if innermost(need).op in ORDERS or need.data in _DEFINITE:
                yield need
        for term in self.nodes:
            if term.op is t.POWER and term.is_scalar and not term.args[1].surely("integer"):
                yield from [t.GE(term.args[0], 0)] * (not term.args[0].surely("nonnegative"))
            elif term.op is t.SYMBOL and term in self.definitions:
                yield from (op(term, 0) for sign, op in _ASSUMED.items() if term.surely(sign))

    def _chained(self) -> Iterator[Term]:
        """From a < b and b < 1, a < 1: so a value chosen early leaves room for later ones."""
        steps = [(x.args[0], x.args[1], x.op is t.GT) for x in self.goal.given if x.op in ORDERS]
        chains, seen = list(steps), set(steps)
        for high, middle, strict in chains:
            for start, low, also_strict in steps:
                longer = (high, low, strict or also_strict)
                if start is middle and longer not in seen and len(seen) < _MAX_IMPLIED:
                    seen.add(longer)
                    chains.append(longer)
                    yield (t.GT if longer[2] else t.GE)(high, low)

    def _turning_points(self) -> Iterator[tuple[Term, ...]]:
        for term in self.nodes:
            if term.op in (t.EQ, t.NE, t.DELTA, *ORDERS):
                is_own = term is self.goal.statement or (
                    term.op is t.EQ and term in self.goal.given
                )
                yield from [term.args] * (term.args[0].is_scalar and not is_own)
            elif term.op is t.RANK:
                yield from ((term, rank) for rank in (t.ZERO, t.ONE))
            elif term.op in (t.MAX, t.MIN):
                yield from combinations(term.args, 2)
            elif term.op in (t.ABS, t.SIGN, t.SPECIAL["Heaviside"]):
                yield term.args[0], t.ZERO
            elif term.op is t.POWER and term.is_scalar and not term.args[1].surely("integer"):
                # A root has a kink where its base vanishes, and a square under it hides a sign.
                base = term.args[0]
                powers = [x for x in t.split_product(base)[0] if x.op is t.POWER]
                squares = [x.args[0] for x in powers if x.args[1].data in range(2, 99, 2)]
                yield from ((x, t.ZERO) for x in squares or [base] * (not base.surely("positive")))

    def _find_degree(self, term: Term, unknown: Term) -> float:
        op, args = term.op, term.args
        if op is t.FUNCTION and term in self.usages and self.usages[term].smooth:
            return 0  # a polynomial follows no recurrence by construction
        if op is t.PROPERTY:
            squared = term.data in ("orthogonal", "unitary")
            return self.degree(args[0], unknown) * (2 if squared else 1)
        if op in _MULTIPLICATIVE:
            return sum(self.degree(arg, unknown) for arg in args)
        if (op in _ADDITIVE and not unknown.surely("integer")) or op in (t.ADD, t.EQ):
            return max(self.degree(arg, unknown) for arg in args)
        if op is t.POWER and args[1].op is t.NUMBER and args[1].data in range(1, 99):
            return self.degree(args[0], unknown) * int(args[1].data)
        if op is t.DERIVATIVE:
            return max(self.degree(t.opened(*args), unknown) - (args[1] is unknown), 0)
        if op in (t.APPLY, t.PARTIAL) and not any(unknown in self.depends(x) for x in args[1:]):
            return self.degree(args[0], unknown)
        return inf


def _trait(statement: Term) -> tuple[Term, str]:
    """What a statement is about, and the trait that it gives it; else the statement itself."""
    if statement.op is t.PROPERTY:
        return statement.args[0], statement.data
    if statement.op in ORDERS and statement.args[1] is t.ZERO:
        return statement.args[0], "positive" if statement.op is t.GT else "nonnegative"
    return statement, ""


def _order(term: Term) -> int:
    """How many derivatives stand directly inside each other."""
    if term.op is t.PARTIAL:
        return len(term.args) - 1
    return 1 + _order(term.args[0].args[2]) if term.op is t.DERIVATIVE else 0


def _refuse_huge(unknowns: list[Term]) -> None:
    for unknown in unknowns:
        if prod(size.data for size in unknown.shape if size.op is t.NUMBER) > MAX_ENTRIES:
            raise UnsupportedError(
                f"{unknown} has more than {MAX_ENTRIES:,} entries; give it a symbolic size"
            )


def name_order(unknown: Term) -> tuple[str, bool, int, str]:
    return unknown.data[0], not unknown.is_scalar, hash(unknown), str(unknown.data[2])
