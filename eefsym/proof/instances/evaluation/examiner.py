"""Examine a goal at one instance: do the givens hold, is the statement defined, and is it true?

A counterexample is rigorous. A witness only shows that a goal is not vacuous, so it is lenient in
three ways. A side or a definition that is `Opaque` is not evaluated, though what it needs must
hold. A for-all over infinitely many values is checked at a few. And a given equation between
irrational numbers may hold only as far as balls can tell.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache
from itertools import chain

from flint import fmpq

from eefsym import terms as t
from eefsym.exact import matrices, numbers, properties
from eefsym.exact.bells import Bells
from eefsym.exact.matrices import Value
from eefsym.exact.numbers import DEFAULT_PRECISION, Infinite, NoValue, Undefined, Unsettled
from eefsym.exact.polynomials import Polynomial
from eefsym.exact.series import Series
from eefsym.proof.instances.evaluation import calculus, evaluator, totals
from eefsym.proof.instances.evaluation.evaluator import Evaluator, Missing, Opaque, Point, unbound
from eefsym.proof.instances.evaluation.measures import discrete
from eefsym.terms import Term
from eefsym.terms.goal import definitions

Instance = dict[Term, Term]

RULES = evaluator.RULES | calculus.RULES | totals.RULES
_PROBES = [fmpq(*pair) for pair in ((1, 2), (-2, 3), (2, 1), (0, 1), (1, 1), (-3, 1), (3, 1))]
_PROBES += [fmpq(-1), fmpq(-2)]
_PROBED = 4  # values at which a statement about all values is tried
_IMPLIED_BY_VALUE = (
    *("commutative", "complex", "finite", "infinite", "hermitian", "antihermitian"),
    *("nargs", "conditioned"),  # these speak of a function, not of its values
)


class Finding(Enum):
    HOLDS = "holds"  # exactly, or as far as intervals can tell
    UNKNOWN = "unknown"  # a witness, but only a lenient one
    FAILS = "fails"
    DIVERGES = "diverges"  # it fails, in that a limit is infinite
    GIVENS = "givens"
    UNDEFINED = "undefined"
    UNSETTLED = "unsettled"
    MISSED = "missed"  # the sampler gave up before the point was complete


@dataclass(frozen=True)
class Examination:
    """What was found, and the given or subterm at fault if the instance is not valid."""

    finding: Finding
    values: Evaluator
    culprit: Term | None = None

    @property
    def is_valid(self) -> bool:
        return self.finding in (Finding.HOLDS, Finding.UNKNOWN, Finding.FAILS)


class Examiner:
    """Examines one goal at many points. `conditions` are the givens that define nothing."""

    def __init__(self, goal: t.Goal, is_lenient: bool = True) -> None:
        goal = discrete(goal) if goal.uses(t.MEASURE) else goal
        if goal.uses(t.BLOCK):
            goal = t.Goal(goal.statement, tuple(chain.from_iterable(map(_by_entries, goal.given))))
        self.goal, self.is_lenient = goal, is_lenient
        self.definitions, self.conditions = _split(self.goal)
        self._was_lenient = False

    def evaluator(self, point: Point) -> Evaluator:
        return Evaluator(RULES, self.definitions, point)

    def examine(self, point: Point, precision: int = DEFAULT_PRECISION) -> Examination:
        """Raises `Missing` if the point lacks a value that is needed."""
        at, stage, self._was_lenient = self.evaluator(point), Finding.GIVENS, False
        try:
            if (culprit := self._unmet(at)) is not None:
                return Examination(stage, at, culprit)
            stage = Finding.UNDEFINED
            fails = self._fails(at, self.goal.statement, precision)
            if (culprit := self._misbehaving(at)) is not None:
                return Examination(Finding.GIVENS, at, culprit)
        except NoValue as failure:
            return Examination(
                Finding.UNSETTLED if type(failure) is not Undefined else stage, at, failure.node
            )
        if self._was_lenient or not fails:
            return Examination(Finding.UNKNOWN if self._was_lenient else Finding.HOLDS, at)
        sides = self.goal.statement.args
        items = (x for side in sides if side in at.known for x in matrices.entries(at(side)))
        diverges = Infinite in map(type, items) and not any(map(t.is_infinite, sides))
        return Examination(Finding.DIVERGES if diverges else Finding.FAILS, at)

    def meets(self, at: Evaluator, given: Term) -> bool:
        if given.op in (t.AND, t.OR):
            return (all if given.op is t.AND else any)(self.meets(at, x) for x in given.args)
        if given.op is t.FOR_ALL and t.is_finite_count(given.args[0]):
            return all(self.meets(*case) for case in cases(at, given))
        try:
            return at(given)
        except Unsettled:
            if given.op not in (t.FOR_ALL, t.EQ) or not self.is_lenient:
                raise
        self._was_lenient = True
        if given.op is t.EQ:
            return not _is_apart(*map(at, given.args))
        return all(self.meets(*case) for case in cases(at, given))

    def _unmet(self, at: Evaluator) -> Term | None:
        """The first symbol whose traits fail, or the first given that does."""
        free = (x for x in at.point if x in self.goal.symbols and x not in self.definitions)
        for symbol in (*free, *self.definitions):
            has_value = symbol.op is t.SYMBOL and self._has_value(at, symbol)
            if has_value and not admits(symbol, at(symbol)):
                return symbol
        return next((given for given in self.conditions if not self.meets(at, given)), None)

    def _misbehaving(self, at: Evaluator) -> Term | None:
        """A function that took a value without its traits.

        Traits at a few points extend to a function that has them everywhere. A defined function
        is not free to be extended, so its traits must show in its form.
        """
        for function, value in at.applied:
            kinds = set(map(type, matrices.entries(value)))
            if function in self.definitions:
                lam, wanted = self.definitions[function], set(t.traits(function))
                self._was_lenient |= not all(map(lam.surely, wanted - {"holomorphic"}))
            if not kinds & {Series, Polynomial, Bells} and not admits(function, value):
                return function
        return None

    def _has_value(self, at: Evaluator, term: Term) -> bool:
        """False for a term that is opaque, but is defined as far as can be told."""
        try:
            at(term)
            return True
        except Opaque:
            self._was_lenient = True
        for need in _needs(self.definitions.get(term, term)):
            with suppress(Opaque):
                if not self.meets(at, need):
                    raise Undefined
        return False

    def _fails(self, at: Evaluator, statement: Term, precision: int) -> bool:
        """True only if the statement certainly fails."""
        op, args = statement.op, statement.args
        if op is t.OR:
            return all(self._fails(at, part, precision) for part in args)
        if op in (t.AND, t.FOR_ALL):
            parts = cases(at, statement) if op is t.FOR_ALL else ((at, part) for part in args)
            return True in [self._fails(*part, precision) for part in parts]
        if False in [self._has_value(at, side) for side in args]:
            return False
        if op in (t.EQ, t.GE) and not _is_apart(at(args[0]), at(args[1]), precision):
            return False
        with suppress(Unsettled):
            return op is t.EQ or not at(statement)
        return False


def cases(at: Evaluator, for_all: Term) -> Iterator[tuple[Evaluator, Term]]:
    """The body of a for-all at each value, or at a few of infinitely many."""
    domain, lam = for_all.args
    if t.is_finite_count(domain):
        yield from (at.inside(lam, k) for k in totals.members(at, for_all))
        return
    variable = unbound(lam)[0]
    if variable.op is t.FUNCTION or domain.op not in (t.COUNT, t.INTERVAL, t.SPACE):
        raise Opaque
    values = _PROBES
    if domain.op is t.INTERVAL:
        low, high = map(at, domain.args)
        if Infinite not in (type(low), type(high)):
            values = [low + (high - low) * fmpq(k, 7) for k in (1, 3, 4, 6)]
        else:
            values = [x + end for end in (low, high) if type(end) is not Infinite for x in values]
            inside = (x for x in values or _PROBES if properties.compare(">", x, low))
            values = [x for x in inside if properties.compare(">", high, x)]
    if variable.is_scalar:
        values = [x for x in values if admits(variable, x)][:_PROBED]
    else:
        rows, cols = at.shape(variable)
        grids = (
            [k + k * i + 2 * j for i in range(rows) for j in range(cols)] for k in range(_PROBED)
        )
        values = [matrices.matrix(rows, cols, [_PROBES[k % 7] for k in grid]) for grid in grids]
    if not variable.surely("real"):
        values = [*values[1:], matrices.multiply(numbers.Complex(fmpq(1), fmpq(2)), values[0])]
    yield from (at.inside(lam, value) for value in values)


def admits(symbol: Term, value: Value) -> bool:
    """Whether a symbol or a function may take a value, going by its own assumptions."""
    if type(value) is fmpq:
        return _admits_rational(symbol, int(value.p), int(value.q))
    if type(value) is not matrices.fmpq_mat and Infinite in map(type, matrices.entries(value)):
        return False
    return _has_facts(symbol, value)


@lru_cache(4096)
def _admits_rational(symbol: Term, top: int, bottom: int) -> bool:
    return _has_facts(symbol, fmpq(top, bottom))


def _has_facts(symbol: Term, value: Value) -> bool:
    return all(properties.satisfies(value, name) == truth for name, truth in _facts(symbol))


@lru_cache(4096)
def _facts(symbol: Term) -> list[tuple[str, bool]]:
    """Its traits, and what else SymPy assumes of it, such as that it is odd."""
    origin = symbol.data[2]
    is_stated = isinstance(origin, tuple) and origin[:1] in (("scalar",), ("indexed",))
    stated = {name.removeprefix("extended_"): bool(x) for name, x in origin[1]} if is_stated else {}
    facts = {name: truth for name, truth in stated.items() if name not in _IMPLIED_BY_VALUE}
    facts |= dict.fromkeys(t.traits(symbol), True)
    return [fact for fact in facts.items() if fact[0] != "holomorphic"]


_needs = lru_cache(256)(t.needs)


def _is_apart(x: Value, y: Value, precision: int = DEFAULT_PRECISION) -> bool:
    gap = matrices.entries(matrices.subtract(x, y))
    return any(numbers.evidently_nonzero(item, precision) for item in gap)


def _by_entries(given: Term) -> list[Term]:
    """A given such as [p, q] = x' A defines each of the symbols that it lists."""
    table, value = given.args if given.op is t.EQ else (given, given)
    if table.op is t.TRANSPOSE:
        table, value = table.args[0], value.T
    is_list = table.op is t.BLOCK and all(x.op is t.SYMBOL and x.is_scalar for x in table.args)
    if not is_list or table.shape != value.shape or table.symbols & value.symbols:
        return [given]
    return [t.EQ(x, value[divmod(k, table.data)]) for k, x in enumerate(table.args)]


def _split(goal: t.Goal) -> tuple[dict[Term, Term], list[Term]]:
    """The definitions of symbols and functions, and the conditions that are left to check."""
    formulas = {given: pair for given in goal.given if (pair := _formula(given))}
    bodies = goal.definitions
    if formulas:
        bodies = definitions(
            [*bodies.items(), *formulas.values()],
            lambda term: term.op in (t.SYMBOL, t.FUNCTION),
            lambda term: t.in_order(term.symbols),
            lambda symbol: True,
        )
    conditions: list[Term] = []
    for given in goal.given:
        pairs = [given.args, given.args[::-1]] if given.op is t.EQ else []
        pairs += [formulas[given]] if given in formulas else []
        if not any(bodies.get(name) is body for name, body in pairs):
            conditions.append(given)
        elif given in formulas:
            conditions += t.needs(given)
    return bodies, conditions


def _formula(given: Term) -> tuple[Term, Term] | None:
    """The function and the lambda in a given such as: f(x, y) = x y for all x and y."""
    variables = set()
    while given.op is t.FOR_ALL and not t.is_finite_count(given.args[0]):
        variable, given = unbound(given.args[1])
        variables.add(variable)
    for head, body in (given.args, given.args[::-1]) if given.op is t.EQ else ():
        if head.op is t.APPLY and Counter(head.args[1:]) == Counter(variables):
            for variable in reversed(head.args[1:]):
                body = t.bind(variable, body)
            return head.args[0], body
    return None


def point_of(instance: Mapping[Term, Term]) -> Point:
    constants = Evaluator(RULES, {}, {})
    return {symbol: constants(value) for symbol, value in instance.items()}


def fails_at(goal: t.Goal, instance: Mapping[Term, Term]) -> bool:
    """Whether the givens hold at an instance, and the statement is false there."""
    with suppress(Missing, NoValue):
        return Examiner(goal).examine(point_of(instance)).finding is Finding.FAILS
    return False


def confirm(goal: t.Goal, instance: Mapping[Term, Term]) -> bool:
    """Whether the givens hold at an instance, and the statement is defined and does not fail.

    >>> a = t.symbol("a", 1, 1, "real")
    >>> goal = t.Goal(t.EQ(t.LOG(a**2), 2 * t.LOG(a)), (t.lt(a, 1),))
    >>> [confirm(goal, {a: t.as_term(value)}) for value in (t.HALF, 2, -1)]
    [True, False, False]
    """
    examiner = Examiner(goal)
    try:
        point = point_of(instance)
        outcome = examiner.examine(point)
        stated = [symbol for symbol in goal.definitions if symbol in point]
        return outcome.finding in (Finding.HOLDS, Finding.UNKNOWN) and all(
            properties.compare("=", outcome.values(s), outcome.values.fitted(s, point[s]))
            for s in stated
        )
    except (Missing, NoValue):
        return False
