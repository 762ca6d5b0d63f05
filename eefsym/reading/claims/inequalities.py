"""An inequality that algebra leaves open, tried term by term, by other bounds and by induction."""

from collections.abc import Iterator, Sequence
from dataclasses import replace as changed

from eefsym.reading.claims import exposure, unfolding
from eefsym.reading.claims.attempts import Attempt, with_positive_scalars
from eefsym.reading.claims.bounds import (
    UPPER,
    for_every,
    last_bounds_on,
    members,
    standard_bounds,
    stated_bounds,
)
from eefsym.reading.claims.completion import completed
from eefsym.reading.claims.context import Context
from eefsym.reading.claims.drafts import Draft, chosen
from eefsym.reading.claims.facts import TextFact
from eefsym.reading.claims.rulings import Relation, Ruling
from eefsym.reading.claims.search import Search
from eefsym.reading.claims.termwise import simpler
from eefsym.reading.claims.validity import still_holds
from eefsym.reading.claims.wording import Wording
from eefsym.reading.meaning import forms
from eefsym.reading.meaning.spelling import spelled
from eefsym.reading.tree import Node

_Sufficient = tuple[Draft, tuple[str, ...]]  # a draft that implies the step, given these needs


def by_bounds(relation: Relation, context: Context, givens: Sequence[TextFact]) -> Ruling | None:
    """The step by a draft that implies it. Such a draft may be false, so it blames nothing."""
    left, right = (chosen(completed(context, side)) for side in (relation.left, relation.right))
    written = Draft(left, relation.sign, right, relation.conditions)
    search = Search(written, context, relation.head, givens)
    for draft, needs in _sufficient(written, search):
        if found := _with_bounds(draft, search, is_new=draft.formulas != written.formulas):
            ruling = Wording(relation, written, context).accepted(found, search)
            if ruling.holds:
                needs += _of_recursions(found.draft) if draft.premises != written.premises else ()
                return changed(ruling.needing(needs, ()), standing="follows", may_be_refuted=False)
    return None


def _of_recursions(draft: Draft) -> tuple[str, ...]:
    """An induction takes each earlier inequality about its sequence at every index."""
    general = (each for each in draft.assumed if not each.needs and any(members(each.relation)))
    return tuple(need for each in general for need in for_every(each, ()).needs)


def _sufficient(written: Draft, search: Search) -> Iterator[_Sufficient]:
    context = search.context
    drafts: list[_Sufficient] = [(written, ())]
    if written.sign in ("\\leq", "\\geq"):
        closed = exposure.closed(context, written, written.formulas)
        low, high = closed.formulas[:2][:: 1 if written.sign == "\\leq" else -1]
        layers = list(simpler(chosen(low), chosen(high), context.view))
        for each in layers[-2:] if layers[1:] else ():
            draft = changed(closed.having([*each.sides, *closed.premises]), sign="\\leq")
            drafts.insert(0, (draft, each.needs))
    yield from ((each, ()) for each in _by_transitivity(written, context))
    yield from drafts
    yield from _by_induction(written, search)


def _by_transitivity(written: Draft, context: Context) -> Iterator[Draft]:
    """The left side gives way to the last bound on it."""
    is_upper = written.sign in UPPER
    for fact in last_bounds_on(context, written.left, is_upper):
        is_strict = fact.sign in ("<", ">")
        sign = ("\\leq" if is_upper else "\\geq") if is_strict else written.sign
        bound = chosen(fact.right if fact.left == written.left else fact.left)
        yield changed(written.having([bound, *written.formulas[1:]], fact), sign=sign)


def _by_induction(written: Draft, search: Search) -> Iterator[_Sufficient]:
    """A bound on a sequence by its first member holds at the start, and passes to the next."""
    step = Node("relation", written.formulas[:2], written.sign)
    starts = {
        (letter, int(first.args[at].text) - shift)
        for member, at, letter, shift in members(step)
        for first in forms.free_names(step)
        if first.text == member.text and first.args[at].text.isdigit()
    }
    if len(starts) != 1 or written.premises:
        return
    [(letter, start)] = starts
    at_start, at_next = (
        written.having(forms.substitute(step, {letter: index}).args)
        for index in (forms.number(start), forms.add(letter, forms.ONE))
    )
    if _with_bounds(at_start, search, is_new=True):
        need = f"given {spelled(letter)} \\geq {start}"
        yield at_next.having([*at_next.formulas, step]), (need,)


def _with_bounds(draft: Draft, search: Search, is_new: bool) -> Attempt | None:
    """The draft with as few bounds as prove it. One that was tried already needs at least one."""
    context = search.context
    whole = unfolding.written_out(context, draft)
    if lapsed := [fact for fact in whole.facts if not still_holds(fact, context)]:
        whole = unfolding.written_out(context, draft, lapsed)
    for own in {each.key: each for each in (draft, whole)}.values():
        stated = stated_bounds([*draft.formulas, *own.formulas], context)
        bounds = stated + standard_bounds(own.formulas[:2], context)

        def attempt(facts: Sequence[TextFact], own: Draft = own) -> Attempt:
            return search.attempt(own.assuming([fact.relation for fact in facts], facts))

        def holds(facts: Sequence[TextFact]) -> bool:
            found = attempt(facts)  # To meet a bound, its points may have made a scalar negative.
            kinder = with_positive_scalars(found, context)
            return found.holds or bool(facts and found.fails and search.attempt(kinder).holds)

        if not ((bounds or is_new) and holds(bounds)):
            continue
        fewest = bounds
        for fact in reversed(bounds):
            fewer = [each for each in fewest if each is not fact]
            fewest = fewer if holds(fewer) else fewest
        # A standard inequality is always true at a point, and may yet be what the prover lacks.
        for facts in (fewest, [each for each in bounds if each in fewest or each.is_custom]):
            if (facts or is_new) and search.is_proved_if_positive(attempt(facts)):
                return attempt(facts)
    return None
