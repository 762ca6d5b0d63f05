"""Values for unknown functions and families, drawn piece by piece as an evaluation asks for them.

A function is a table of its values. In an argument that is ever irrational or moving, it is a
polynomial instead, and the table holds the coefficients.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import reduce
from itertools import combinations_with_replacement
from math import prod
from operator import mul
from typing import Any, NamedTuple

from flint import fmpq

from eefsym import terms as t
from eefsym.budget import charge
from eefsym.errors import UnsupportedError
from eefsym.exact import matrices, numbers
from eefsym.exact.matrices import Value
from eefsym.exact.numbers import ONE, ZERO, Unsettled
from eefsym.exact.properties import PATTERNS
from eefsym.proof.instances.evaluation.evaluator import Evaluator, unbound
from eefsym.proof.instances.evaluation.examiner import admits
from eefsym.proof.instances.writing import as_term
from eefsym.terms import Term

SUPPORT = 3  # a family under an infinite sum is zero this far from member 0, on either side
# How deeply the value of a function may wait for its other values.
_MAX_RECURSION = 24
_FEW_ENTRIES, _MANY_ENTRIES = 3, 9  # more entries get fewer monomials, then are mixed into a few
_LINEAR_TRAITS = frozenset({"real", "symmetric", "hermitian", *PATTERNS})
_MAY_VANISH = _LINEAR_TRAITS | {"nonnegative", "semidefinite", "holomorphic"}


class TableKey(NamedTuple):
    """A value as a key: its real and imaginary parts, or None where the function is smooth."""

    shape: tuple[int, int]
    parts: tuple[fmpq, ...] | None

    def __hash__(self) -> int:
        """FLINT's rationals are slow to hash, and their numerators are not."""
        return hash(tuple(map(fmpq.numer, self.parts or ())))

    @property
    def value(self) -> Value:
        assert self.parts is not None
        items = map(numbers.complex_number, self.parts[::2], self.parts[1::2])
        return matrices.matrix(*self.shape, list(items))


class TableEntry(NamedTuple):
    """One value in the table of a function, or one coefficient of its polynomial."""

    function: Term
    key: tuple[TableKey, ...]
    monomial: tuple[int, ...] | None


@dataclass(frozen=True)
class Recurrence:
    """A given that sets members of a family, such as x(k + 1) = A x(k) for all k below N."""

    given: Term
    variables: tuple[tuple[Term, Term], ...]  # each with its domain
    member: Term
    body: Term


@dataclass
class FunctionUsage:
    """How a goal uses a function. `smooth` grows as evaluations show which arguments must be."""

    applications: list[Term] = field(default_factory=list)
    recurrences: list[Recurrence] = field(default_factory=list)
    smooth: set[int] = field(default_factory=set)
    summed_forever: set[int] = field(default_factory=set)  # the places of a series' index
    is_polynomial_in_integers: bool = False  # if need be, to meet a given for all of them
    degree: int = 3

    def always(self, place: int, quality: str) -> bool:
        return all(arg.surely(quality) for x in self.applications for arg in x.args[1:][place:][:1])


def recurrence(given: Term) -> Recurrence | None:
    variables, body = [], given
    while body.op is t.FOR_ALL and "integer" in body.args[1].data[1]:
        variable, inner = unbound(body.args[1])
        variables.append((variable, body.args[0]))
        body = inner
    for member, value in (body.args, body.args[::-1]) if body.op is t.EQ else ():
        if member.op is t.APPLY and all(v in member.symbols for v, _ in variables):
            return Recurrence(given, tuple(variables), member, value)
    return None


class Function:
    """The value of a function at a point. `draw` gives a new piece that has some traits."""

    def __init__(
        self,
        symbol: Term,
        usage: FunctionUsage,
        traits: Collection[str],
        follows_recurrences: bool,
        draw: Callable[[Evaluator, TableEntry], Value],
    ) -> None:
        self.symbol, self.usage, self.traits = symbol, usage, frozenset(traits)
        self._follows, self._draw, self._pending = follows_recurrences, draw, set[TableEntry]()

    @property
    def recurrences(self) -> list[Recurrence]:
        """Those that hold by construction."""
        return self.usage.recurrences if self._follows and not self.usage.smooth else []

    def traits_of(self, piece: TableEntry) -> frozenset[str]:
        return self.traits if piece.monomial is None else self.traits & _LINEAR_TRAITS

    def __call__(self, at: Evaluator, values: list[Value]) -> Value:
        if (end := self._ending) is not None and end < len(values):
            if not (type(values[end]) is fmpq and values[end] == 0):
                self(at, [*values[:end], ZERO, *values[end + 1 :]])  # so that it has a table
            if self._may_vanish and _is_far(values[end]):
                return matrices.tabulate(*at.shape(self.symbol), lambda i, j: ZERO)
        key = tuple(self._argument(place, value) for place, value in enumerate(values))
        features = [
            x
            for place, value in enumerate(values)
            if key[place].parts is None
            for x in (matrices.real_entries if self._splits(place) else matrices.entries)(value)
        ]
        if not features:
            return self._piece(at, TableEntry(self.symbol, key, None), values)
        if len(features) > _MANY_ENTRIES:
            features = [sum(map(mul, weights, features), ZERO) for weights in _ridges(features)]
        charge(len(features) * prod(at.shape(self.symbol)))
        total = matrices.total(
            *(
                matrices.multiply(
                    prod((features[k] for k in monomial), start=ONE),
                    self._piece(at, TableEntry(self.symbol, key, monomial), values),
                )
                for monomial in _monomials(len(features), self.usage.degree)
            )
        )
        shaping = _shaping(self.symbol, self._built_in)
        return total if shaping is None else at.root.body(shaping, total, depth=at.depth)

    def put(self, at: Evaluator, values: list[Value], value: Value) -> None:
        """Set one value of a table."""
        key = tuple(self._argument(place, x) for place, x in enumerate(values))
        at.point[TableEntry(self.symbol, key, None)] = value

    @property
    def _ending(self) -> int | None:
        """The place of a series' index. Far out in it, a family is zero if it may be."""
        places = self.usage.summed_forever
        return min((place for place in places if self.usage.always(place, "integer")), default=None)

    @property
    def _may_vanish(self) -> bool:
        return self.traits <= _MAY_VANISH

    @property
    def _built_in(self) -> frozenset[str]:
        """The traits that its formula ensures. Most take a conjugate, which is not holomorphic."""
        is_complex = not all(self.usage.always(place, "real") for place in self.usage.smooth)
        if is_complex and "holomorphic" in self.traits and "real" not in self.traits:
            return self.traits & {*_LINEAR_TRAITS, "holomorphic"}
        return self.traits

    def _splits(self, place: int) -> bool:
        """Whether the function depends on the real and imaginary parts of an argument apart."""
        return "holomorphic" not in self.traits and not self.usage.always(place, "real")

    def _argument(self, place: int, value: Value) -> TableKey:
        if place not in self.usage.smooth:
            if type(value) is fmpq:
                return TableKey((1, 1), (value, ZERO))
            if all(type(x) in (fmpq, numbers.Complex) for x in matrices.entries(value)):
                parts = tuple(matrices.real_entries(value))
                if all(type(x) is fmpq for x in parts):
                    return TableKey(matrices.shape(value), parts)
            if self.usage.always(place, "integer") and not self.usage.is_polynomial_in_integers:
                raise Unsettled
            self.usage.smooth.add(place)
        return TableKey(matrices.shape(value), None)

    def _piece(self, at: Evaluator, piece: TableEntry, values: list[Value]) -> Value:
        known = at.root.known
        if (value := known.get(piece)) is not None:
            return value
        value = self._recurring(at.root, piece, values)
        if value is None and piece not in at.point:
            at.point[piece] = self._draw(at, piece)
        return known.setdefault(piece, at.point[piece] if value is None else value)

    def _recurring(self, root: Evaluator, piece: TableEntry, values: list[Value]) -> Value | None:
        for rule in self.recurrences if piece not in self._pending else ():
            self._pending.add(piece)  # The operands of a member may call the function too.
            try:
                if len(self._pending) > _MAX_RECURSION + 2:
                    raise Unsettled
                if (inner := _matched(root, rule, values)) is not None:
                    return inner(rule.body)
            finally:
                self._pending.remove(piece)
        return None

    def as_term(self, pieces: dict[TableEntry, Value]) -> Term:
        """A lambda with these pieces. Where none applies, any smooth continuation will do."""
        layouts = {tuple((x.shape, x.parts is None) for x in piece.key) for piece in pieces}
        if len(layouts) > 1:
            raise UnsupportedError(f"{self.symbol} has arguments of different shapes")
        [layout] = layouts or [(((1, 1), False),)]
        variables = [
            t.temporary(*shape, *["real"] * self.usage.always(place, "real"))
            for place, (shape, _) in enumerate(layout)
        ]
        features = [
            part(variable[i, j])
            for place, (variable, (shape, is_smooth)) in enumerate(
                zip(variables, layout, strict=True)
            )
            for i in range(shape[0] * is_smooth)
            for j in range(shape[1])
            for part in ((t.RE, t.IM) if self._splits(place) else (t.as_term,))
        ]
        if len(features) > _MANY_ENTRIES:
            features = [t.ADD(*map(mul, weights, features)) for weights in _ridges(features)]
        bodies: dict[tuple[TableKey, ...], list[Term]] = {}
        for piece, value in pieces.items():
            factors = (features[k] ** power for k, power in Counter(piece.monomial).items())
            bodies.setdefault(piece.key, []).append(t.times(*factors, as_term(value)))
        branches = []
        for key, parts in bodies.items():
            pairs = zip(variables, key, strict=True)
            tests = [t.EQ(v, as_term(x.value)) for v, x in pairs if x.parts is not None]
            body = _shaped(t.ADD(*parts), self._built_in) if features else parts[0]
            branches.append((body, tests[0] if len(tests) == 1 else t.AND(*tests)))
        if self._ending is not None:
            first = branches[0][0]
            branches.append((t.ZEROS(*first.shape) if self._may_vanish else first, t.TRUE))
        return reduce(lambda body, v: t.bind(v, body), reversed(variables), t.piecewise(*branches))


def _is_far(index: Value) -> bool:
    """An index that moves without end has a sign on one side only."""
    with suppress(Unsettled):
        if numbers.sign(index + SUPPORT) <= 0:
            return True
    return numbers.sign(index - SUPPORT) >= 0


def _matched(root: Evaluator, rule: Recurrence, values: list[Value]) -> Evaluator | None:
    """The evaluator at those values of its variables for which a recurrence sets this member."""
    places, origin, inner = rule.member.args[1:], root, root
    if [tuple(map(root, place.shape)) for place in places] != list(map(matrices.shape, values)):
        return None
    for variable, _ in rule.variables:
        origin = origin.binding(variable, ZERO)
    for variable, domain in rule.variables:
        arg, value = next(x for x in zip(places, values, strict=True) if variable in x[0].symbols)
        k = matrices.subtract(value, origin(arg))
        if type(k) is not fmpq or k < 0 or not admits(variable, k):
            return None
        if t.is_finite_count(domain) and k >= inner(domain.args[0]):
            return None
        inner = inner.binding(variable, k)
    gaps = map(matrices.subtract, map(inner, places), values)
    return inner if all(map(matrices.is_zero, gaps)) else None


def _ridges(entries: list[Any]) -> list[list[int]]:
    """A function of many entries depends on just two sums of them, with these weights."""
    places = range(1, len(entries) + 1)
    return [list(places), [k * k % 7 - 3 for k in places]]


def _monomials(count: int, degree: int) -> Iterator[tuple[int, ...]]:
    """All of them for a few variables. For more: each alone, with the next, and a few powers."""
    if count <= _FEW_ENTRIES:
        for length in range(min(degree, 3) + 1):
            yield from combinations_with_replacement(range(count), length)
    else:
        yield from [(), *((k,) for k in range(count)), (0, 0), (0, 0, 0), (0, 1, count - 1)]
        yield from ((k - 1, k) for k in range(1, count))
    yield from ((0,) * length for length in range(4, degree + 1))


def _shaping(function: Term, traits: frozenset[str]) -> Any:
    if traits <= {*_LINEAR_TRAITS, "holomorphic"}:
        return None
    variable = t.temporary(*function.shape, *traits & {"real"})
    return t.bind(variable, _shaped(variable, traits))


def _shaped(p: Term, traits: frozenset[str]) -> Term:
    """A function of any matrix that has the traits everywhere."""
    unit = t.IDENTITY(p.rows)
    if traits & {"orthogonal", "unitary"}:
        return (unit - p + p.H) * (unit + p - p.H).I  # Cayley's transform
    square = p**2 if p.is_scalar and "real" in traits else p * p.H
    side = -1 if "nonpositive" in traits else 1
    if traits & {"positive_definite", "nonzero", "invertible"}:
        return side * (square + unit)
    return side * square if traits & {"semidefinite", "nonnegative", "nonpositive"} else p
