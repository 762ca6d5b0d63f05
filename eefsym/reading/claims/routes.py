"""The ways from a step as it is written to a draft, by what the document has said before it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace as changed
from functools import cached_property, lru_cache, partial, reduce
from itertools import chain

from eefsym.errors import InputError
from eefsym.reading.claims import exposure, unfolding
from eefsym.reading.claims.coefficients import compared
from eefsym.reading.claims.context import Context, selective
from eefsym.reading.claims.drafts import Draft
from eefsym.reading.claims.facts import TextFact
from eefsym.reading.claims.patterns import Pattern, patterns_of
from eefsym.reading.claims.premises import Premises, assuming
from eefsym.reading.claims.restating import restating
from eefsym.reading.claims.unfolding import Table, applied
from eefsym.reading.claims.validity import rivals_in, still_holds
from eefsym.reading.meaning import forms
from eefsym.reading.tree import Node, parts_of, walk

Move = Callable[[Draft], Draft]
Priced = tuple[Move, float]

# A move costs, in the units of `distance`, what it takes for granted. So of two drafts whose sides
# are equally alike, the one with fewer, later and surer facts is tried first.
_FACT, _OLDER, _UNSURE, _PREMISE, _WHOLESALE = 0.25, 0.3, 0.4, 0.3, 0.5
_SHARED = 0.25  # for writing out a name that stands on both sides, which seldom helps
_MEANINGS = 3  # of one name that are tried
_BINDING = forms.BINDERS | {"deriv"}
_DERIVING = forms.MOMENTS | {"deriv", "constant", "sum"}  # under which a name may well cancel


@dataclass(frozen=True)
class Route:
    """A draft, and the moves that led to it. They can be made again from an edited step."""

    draft: Draft
    moves: tuple[Move, ...] = ()
    cost: float = 0

    def then(self, move: Move, cost: float = 0) -> "Route":
        draft = move(self.draft)
        is_idle = draft is self.draft or (
            draft.key == self.draft.key and draft.grants == self.draft.grants
        )
        return self if is_idle else Route(draft, (*self.moves, move), self.cost + cost)

    def is_newly_bound(self, before: "Route") -> bool:
        """Whether a move has brought in a derivative or a binder, under which a name may hide."""
        return not _binders(self.draft) <= _binders(before.draft)

    def retraced(self, written: Draft) -> Draft:
        return reduce(lambda draft, move: move(draft), self.moves, written)

    @cached_property
    def distance(self) -> float:
        return distance(self.draft)

    @cached_property
    def rank(self) -> float:
        """The lower this is, the likelier it is that the author went this way."""
        left, right = _members(self.draft.left), _members(self.draft.right)
        return self.cost + self.distance + 0.15 * min(len(left ^ right), 6)


def _is_renamed(draft: Draft) -> bool:
    """Whether nothing has been done to a step but to give it the names of the earlier equations."""
    return bool(draft.rewrites) and all(fact.is_custom for fact in draft.facts)


def _binders(draft: Draft) -> frozenset[tuple[str, Node]]:
    return frozenset().union(*map(_binders_in, draft.formulas))


@lru_cache(maxsize=1024)
def _binders_in(formula: Node) -> frozenset[tuple[str, Node]]:
    nodes = walk(formula) if forms.has(formula, *_BINDING) else ()
    return frozenset((each.op, each.args[1]) for each in nodes if each.op in _BINDING)


def distance(draft: Draft) -> float:
    """How many names stand on one side only, or only in the premises. Length breaks ties.

    A name may well cancel, and more often so under a derivative or a mean; a new one is rare. A
    premise counts too, as any step has its names in common with some earlier equation.
    """
    left, right = _texts(draft.left), _texts(draft.right)
    if draft.is_factored:
        left = right = left & right
    given = frozenset().union(*map(_texts, draft.premises))
    is_derived = draft.sign == "\\propto" or forms.any_has(draft.formulas, _DERIVING)
    lost, gained = len(left - right - given), len(right - left - given)
    # A mean brings in the parameters of a law, and a trace or a determinant a size.
    is_evaluated = forms.has(draft.left, *forms.MOMENTS) or _has_a_size(draft.left)
    apart = (
        gained * (0.4 if is_evaluated else 1)
        + lost * (0.2 if is_derived else 0.5)
        + 0.5 * len(given - left - right)
    )
    apart += 0.5 * len(draft.assumed)
    return apart + min(0.4, sum(formula.size for formula in draft.formulas) / 1000)


@lru_cache(maxsize=1024)
def _has_a_size(formula: Node) -> bool:
    return forms.has(formula, "identity") and any(
        each.text in ("tr", "det") for each in walk(formula)
    )


@lru_cache(maxsize=1024)
def _texts(formula: Node) -> frozenset[str]:
    return frozenset(name.text for name in forms.free_names(formula))


@lru_cache(maxsize=1024)
def _members(formula: Node) -> frozenset[object]:
    """The members such as `x_{k+1}`, and the laws and the operators that a fact may remove."""
    free = forms.free_names(formula)
    members = (
        name
        for name in free
        if name.args and name.size <= 6 and all(each in free for each in forms.free_names(name))
    )
    laws = (node for node in walk(formula) if node.op == "measure" and node.text)
    return frozenset([*members, *laws, *formula.operators & {"E", "cov", "deriv", "int"}])


class Moves:
    """The moves that are open to the drafts of one step. `head` is the first side of its chain."""

    def __init__(
        self, written: Draft, context: Context, head: Node, givens: Sequence[TextFact]
    ) -> None:
        self._written, self._context, self._givens = written, context, givens
        self.premises = Premises(written, context, head)
        self._unsure: dict[TextFact, bool] = {}
        self._closed = partial(_closed, context, written)

    @cached_property
    def start(self) -> Route:
        return Route(self._written).then(self._closed)

    def after(self, route: Route, has_premises: bool) -> Iterator[Route]:
        """The routes that are one move longer."""
        draft, is_start = route.draft, route is self.start
        if is_start and draft.facts and not _binders(draft):
            yield Route(self._written)  # An earlier equation may speak of a mean as it is written.
        if is_start and draft.facts and _binders(draft):
            yield from self._by_older_meanings()
        moves = [
            *(self._swaps() if is_start else ()),
            *self._unfoldings(
                draft, is_early=route.cost < 4 * _FACT + _PREMISE and not draft.rewrites[3:]
            ),
            *self._rewritings(draft),
            *self._restatements(draft),
            *(self._derivatives() if is_start else ()),
            *(self._comparisons() if is_start and has_premises else ()),
        ]
        if has_premises and len(draft.premises) <= len(self._written.premises):
            moves += [
                (
                    assuming(group, self._written),
                    _PREMISE + rank + self._price(*group),
                )
                for rank, group in self.premises.groups(draft, is_start or _is_renamed(draft))
            ]
        for move, cost in moves:
            try:
                longer = route.then(move, cost)
                if longer is route:
                    continue
                longer = longer.then(self._closed) if longer.is_newly_bound(route) else longer
            except InputError:
                continue
            is_idle = any(
                len(set(each.args)) == 1 for each in longer.draft.premises if each.args[1:]
            )
            if not (
                is_idle
                or not {*chain(*rivals_in(longer.draft.facts))} <= {*longer.draft.assumed}
                or unfolding.is_too_long(self._context, longer.draft)
            ):
                yield longer

    def _by_older_meanings(self) -> Iterator[Route]:
        """The start has each name under a binder by its last equation, which may be an aside."""
        for node in (
            old for old, _ in self.start.draft.rewrites if old in walk(self._written.left)
        ):
            for value, rule in self._context.defining_first(node)[1:_MEANINGS]:
                if rule.fact.standing == "definition" and node not in parts_of(value):
                    rule = changed(rule, fact=rule.fact.needing(node, value))  # It may be outdated.
                    move, price = self._applying({node: (value, rule)}), self._price(rule.fact)
                    yield Route(self._written).then(move, price + _OLDER).then(self._closed)

    def written_out(self, route: Route) -> Route:
        tables = unfolding.tables(
            self._context, route.draft, skipped=self.premises.kin(route.draft)
        )
        return route.then(self._applying(*tables), self._price_of(*tables))

    def _is_unsure(self, fact: TextFact) -> bool:
        if fact not in self._unsure:
            self._unsure[fact] = bool(fact.needs) or not still_holds(fact, self._context)
        return self._unsure[fact]

    def _price(self, *facts: TextFact) -> float:
        far = sum(not self._context.is_near(fact) for fact in facts)
        return _FACT * len(facts) + _OLDER * far + _UNSURE * sum(map(self._is_unsure, facts))

    def _price_of(self, *tables: Table) -> float:
        """To write many names out at once is one move of the author's."""
        facts = _facts_in(tables)
        rebate = max(_FACT * (len(facts) - len(tables)) - _WHOLESALE, 0)
        return self._price(*facts) - rebate

    def _applying(self, *tables: Table) -> Move:
        return lambda draft: reduce(applied, tables, draft)

    def _swaps(self) -> Iterator[Priced]:
        """A whole side gives way to what it was last said to equal."""
        written = self._written
        is_equation = written.sign in ("=", "\\propto")
        counts = (5 if is_equation or written.left.op == "name" else 1), 1
        for at, count in enumerate(counts):
            found = self._context.equal_to(written.formulas[at])
            found = found[:count] + [each for each in found[count:] if each[0] in written.formulas]
            for age, (value, fact) in enumerate(found):

                def swap(
                    draft: Draft, at: int = at, value: Node = value, fact: TextFact = fact
                ) -> Draft:
                    formulas = list(draft.formulas)
                    formulas[at] = value
                    return draft.having(formulas, fact)

                is_own = fact.passage is self._context.passage or not (at or age)
                yield swap, 0.1 if is_own else self._price(fact) + _OLDER * min(age, 2)

    def _unfoldings(self, draft: Draft, is_early: bool) -> Iterator[Priced]:
        """One name is written out, or all those that stand on one side only, or all."""
        context, skipped = self._context, self.premises.kin(draft)
        sides = [set(walk(side)) for side in (draft.left, draft.right)]
        families: dict[object, Table] = {}
        unshared: Table = {}
        for node in unfolding.open_parts(context, draft):
            is_shared = all(node in side for side in sides)
            meanings = [
                (value, rule)
                for value, rule in context.defining_first(node) or context.remote_meanings(node)
                if rule.fact not in skipped
                and (rule.parameters or rule.fact not in draft.facts)
                and node not in parts_of(value)
            ]
            for age, (value, rule) in enumerate(meanings[:_MEANINGS]):
                families.setdefault(rule, {})[node] = value, rule
                price = self._price(rule.fact) + _OLDER * age + _SHARED * is_shared
                yield self._applying({node: (value, rule)}), price
            if meanings and not is_shared:
                unshared[node] = meanings[0]
        for table in (unshared, *families.values()):
            if len(table) > 1:
                yield self._applying(table), self._price_of(table)
        if is_early and families:
            latest = unfolding.tables(context, draft, skipped=skipped)
            options = [latest, unfolding.tables(context, draft, True, skipped)]
            while unsure := list(filter(self._is_unsure, _facts_in(latest))):
                skipped = [*skipped, *unsure]
                latest = unfolding.tables(context, draft, skipped=skipped)
            options.append(latest)
            yield from ((self._applying(*tables), self._price_of(*tables)) for tables in options)

    @cached_property
    def _patterns(self) -> list[Pattern]:
        context = self._context
        facts = (*_with_patterns(context), *context.ahead.all, *context.cited(), *self._givens)
        return [
            pattern
            for fact in dict.fromkeys(facts)
            if fact.passage is not context.passage
            for pattern in patterns_of(fact)
        ]

    def _rewritings(self, draft: Draft) -> Iterator[Priced]:
        """One side of an earlier equation gives way to the other, wherever it stands."""
        nodes, skipped = list(walk(*draft.formulas)), self.premises.kin(draft)
        heads = {(node.op, node.text) for node in nodes}
        for pattern in self._patterns:
            if pattern.heads <= heads and pattern.fact not in skipped:

                def rewrite(draft: Draft, pattern: Pattern = pattern) -> Draft:
                    formulas = tuple(map(pattern.applied, draft.formulas))
                    is_used = formulas != draft.formulas
                    return draft.having(formulas, pattern.fact) if is_used else draft

                yield rewrite, self._price(pattern.fact) + _OLDER * pattern.is_reversed

    def _derivatives(self) -> Iterator[Priced]:
        """Both sides of an earlier equation are differentiated, and added to those of the step."""
        for fact, slopes in self.premises.differentiated():
            for first, second in (slopes, slopes[::-1]):

                def add(
                    draft: Draft, first: Node = first, second: Node = second, fact: TextFact = fact
                ) -> Draft:
                    sides = forms.add(draft.left, first), forms.add(draft.right, second)
                    return draft.having([*sides, *draft.premises], fact)

                yield add, _FACT + _PREMISE

    def _comparisons(self) -> Iterator[Priced]:
        """The coefficients on the two sides of an earlier equation are set equal."""
        written = self._written
        if (
            written.sign == "="
            and self.premises.is_first
            and "matching" in self._context.passage.tones
        ):
            for fact, premises in compared(forms.add(written.left, written.right), self._context):
                yield partial(Draft.assuming, premises=premises, facts=[fact]), _FACT + _PREMISE

    def _restatements(self, draft: Draft) -> Iterator[Priced]:
        """Notation gives way to what it means."""
        for move, is_custom in restating(draft, self._written, self._context):
            yield move, _FACT + _OLDER * is_custom


def _closed(context: Context, written: Draft, draft: Draft) -> Draft:
    try:
        return exposure.closed(context, draft, written.formulas)
    except InputError:
        return draft  # The attempt reports it.


def _facts_in(tables: Sequence[Table]) -> list[TextFact]:
    return list(dict.fromkeys(rule.fact for table in tables for _, rule in table.values()))


@selective
def _with_patterns(context: Context) -> list[TextFact]:
    return list(filter(patterns_of, context.recent(40)))
