"""A slip in a line that could not be checked shows when a later step does not follow from it.

A small edit of either line then mends that step. The finding goes to the line that the formulas
around them contradict, and to the later one if they do not tell.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace as changed
from functools import partial
from itertools import zip_longest

from eefsym.reading.claims.context import Context
from eefsym.reading.claims.drafts import Draft, chosen
from eefsym.reading.claims.echoes import support
from eefsym.reading.claims.edits import Edit, differences, edits_of
from eefsym.reading.claims.facts import TextFact
from eefsym.reading.claims.routes import Route
from eefsym.reading.claims.rulings import Relation, Ruled, Ruling
from eefsym.reading.claims.search import Lead, Search
from eefsym.reading.claims.slips import Amendment, Slip, array_test, may_be_meant, slip_among
from eefsym.reading.meaning import forms
from eefsym.reading.tree import Node, parts_of, replace

_REACH = 6  # displays, by which a step may stand below the line that it exposes
_MARGIN = 4  # symbols of support; with less, either line is about as often the wrong one


def earlier_slip(
    own: Slip, search: Search, relation: Relation, is_convincing: Callable[[Slip], bool]
) -> Slip | None:
    """An edit of an unchecked line that mends the step, as the edit of its `own` slip does.

    It is preferred only if the other formulas side with the step: those before both lines have
    what the earlier line lacks, or those after them carry on what the step has.
    """
    if not (own.edit and own.lead):
        return None
    context, route, start = search.context, own.lead.route, search.written.as_likeliest()
    rival = support(context, start.right, own.edit.result)[1] if own.side == "right" else 0
    above = [] if relation.is_first else context.facts.with_side(relation.left)[-3:]
    before = [fact for fact in above if fact.right == relation.left][:1]

    def retraced(fact: TextFact, edit: Edit) -> Draft:
        if fact in before:
            return route.retraced(start.but(left=edit.result))
        return _retraced(route, start, fact, edit.result)

    def amendments(lead: Lead) -> Iterator[tuple[Amendment, Callable[[], Draft]]]:
        for fact in filter(partial(_is_unchecked, context), (*before, *route.draft.facts)):
            side = chosen(fact.right)
            for edit in edits_of(side, start.right, array_test(lead, search)):
                is_odd = support(context, side, edit.result)[0] >= rival + _MARGIN
                if is_odd and edit.result != start.right and not may_be_meant(edit, start, context):
                    yield Amendment(edit, "right", fact), partial(retraced, fact, edit)

    return slip_among(search, [own.lead], amendments, is_convincing)


def _is_unchecked(context: Context, fact: TextFact) -> bool:
    """Whether the link that ends in the right side of a fact was left open, not long ago."""
    age = context.passage.setting.display - fact.passage.setting.display
    if fact.standing != "open" or fact.passage.role == "inline" or not 0 <= age <= _REACH:
        return False
    alike = (each for each in context.facts.with_side(fact.right)[-6:] if each.place == fact.place)
    return next(alike, fact).standing == "open"


def _retraced(route: Route, draft: Draft, fact: TextFact, mended: Node) -> Draft:
    """The draft that a route leads to if a fact has another right side."""
    pairs = list(differences(chosen(fact.right), mended))
    for move in route.moves:
        before, draft = draft, move(draft)
        if fact in draft.facts and fact not in before.facts:
            both = zip_longest(draft.formulas, before.formulas, fillvalue=forms.ZERO)
            draft = draft.having([_patched(chosen(now), was, pairs) for now, was in both])
    return draft


def _patched(formula: Node, earlier: Node, pairs: Sequence[tuple[Node, Node]]) -> Node:
    """A formula with the largest of the differences made that a move has just brought into it."""
    for old, new in pairs:
        if old in parts_of(formula) and old not in parts_of(earlier):
            return replace(formula, {old: new})
    return formula


def with_hindsight(rulings: Iterable[Ruled]) -> Iterator[Ruled]:
    """The rulings in their order, with each finding moved to the line at fault."""
    waiting: deque[Ruled] = deque()
    for passage, link, ruling in rulings:
        while waiting and passage.setting.display - waiting[0][0].setting.display > _REACH:
            yield waiting.popleft()
        if ruling.blames_earlier:
            culprit, *grounds = ruling.rests_on
            hint = f"line {link.place.line} does not follow from this line; {ruling.hint}"
            moved = changed(ruling, standing="wrong", hint=hint, rests_on=tuple(grounds))
            for at, (there, earlier, old) in reversed(list(enumerate(waiting))):
                if earlier.place == culprit.place and old.standing == "open":
                    waiting[at] = there, earlier, moved
                    break
            reason = f"this holds once line {culprit.place.line} is mended"
            ruling = Ruling("undecided", "open", reason)
        waiting.append((passage, link, ruling))
    yield from waiting
