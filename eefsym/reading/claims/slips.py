"""The evidence that a step is a slip: one small edit of a side makes it true."""

from bisect import insort
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace as changed
from functools import cache, partial
from itertools import islice, takewhile

from eefsym.errors import InputError, ShapeError
from eefsym.reading.claims.attempts import Attempt
from eefsym.reading.claims.concessions import granted, likely_grants, sized
from eefsym.reading.claims.context import Context, selective
from eefsym.reading.claims.drafts import Draft, chosen
from eefsym.reading.claims.edits import Edit, edits_of, factors_lost
from eefsym.reading.claims.facts import TextFact
from eefsym.reading.claims.routes import distance
from eefsym.reading.claims.search import Lead, Search
from eefsym.reading.claims.sketch import has_a_sketch
from eefsym.reading.claims.trial import Look, is_quickly_proved, look_at, vanishes
from eefsym.reading.meaning import forms
from eefsym.reading.meaning.forms import ONE
from eefsym.reading.meaning.symbols import Shape, View
from eefsym.reading.tree import Node, parts_of, rewrite, walk

_LEADS = 4  # the drafts in which a slip is looked for
_FEWER = 12  # times fewer edits are tried in as many drafts again
_DEAR = 4  # times fewer again where notation is restated, or where no sketch sorts the edits
_ALIKE = 1.1  # the distance of a draft with one name that stands on one side only
_NEAR = 1.6  # the distance of a draft that one edit can still bridge
# Each is times the effort, over the length of the step: the edits that are sketched, and those
# that are posed where a sketch cannot tell.
_SKETCHED, _POSED = 3000, 120
_OF_ORDER = 3  # times as many are posed where only a transpose or an order can be wrong
_REVERSED = {"<": "\\geq", "\\leq": "\\geq", ">": "\\leq", "\\geq": "\\leq"}
# A custom with none of these only spells its notation out, and has no rival.
_SCALED = ("int", "sum", "prod", "fn", "div", "pow", "pi", "imaginary", "gaussian")
_SHORT = 16  # symbols, in a step too short for a missing name to show anything
_RESTORED, _RESTORED_SHARE = 3, 0.6  # the edits that get a search of their own, and its effort
_GUESSED = 6  # the edits that are posed because their sketch passes


@dataclass(frozen=True)
class Slip:
    """A false draft, and the edit of a side that makes it true. With none, its sign is turned."""

    attempt: Attempt
    edit: Edit | None
    side: str
    mended: Attempt
    lead: Lead | None = None  # whose route leads to the draft
    culprit: TextFact | None = None  # the earlier line whose side is edited, if it is not the step


@dataclass(frozen=True)
class Amendment:
    """An edit of a side of the step or of a `culprit`, which is an earlier line."""

    edit: Edit
    side: str
    culprit: TextFact | None = None


# The edits for a lead, the likeliest first, each with the way to the draft that it leads to.
Amendments = Callable[[Lead], Iterator[tuple[Amendment, Callable[[], Draft]]]]


def find_slip(
    search: Search,
    is_convincing: Callable[[Slip], bool] = bool,
    is_plain: bool = False,
    leads: Sequence[Lead] = (),
) -> Slip | None:
    """A small edit that makes the step true, or makes the draft that was found fit.

    With `is_plain`, the step has to be false for scalars too, and its edit to need nothing unsaid.
    """
    first = search.as_written
    if not search.found and first.look is Look.BLIND and first.posed:
        return None
    leads = leads or ([search.found] if search.found else _suspects(search))
    return slip_among(
        search, leads, partial(_of_the_step, search), is_convincing, is_plain=is_plain
    )


def restored_slip(
    search: Search,
    variants: Iterable[tuple[Edit, str, Draft]],
    is_convincing: Callable[[Slip], bool],
) -> Slip | None:
    """A slip among a few likely edits. Each `variant` of the step gets a search of its own.

    The search for the step as it stands may never have come to the route that the author took.
    """
    written, context = search.written, search.context
    likely = (
        (edit, side, variant)
        for edit, side, variant in variants
        if not (_is_trivial(edit, side, written) or may_be_meant(edit, written, context))
    )
    for edit, side, variant in islice(likely, _RESTORED):
        again = search.of(variant)
        again.find(_RESTORED_SHARE)
        for mended in [again.found] if again.found else again.near_misses(1):
            if _rests_on_a_scale(mended) and _may_be_a_convention(edit, written):
                continue
            lead, draft = search.lead_along(mended.route), mended.route.draft
            slip = _tried(search, lead, Amendment(edit, side), draft, may_concede=True)
            if slip and is_convincing(slip):
                return _refutable(slip, search)
    return None


def slip_among(
    search: Search,
    leads: Sequence[Lead],
    amendments: Amendments,
    is_convincing: Callable[[Slip], bool],
    is_plain: bool = False,
) -> Slip | None:
    slips = filter(None, _trials(search, leads, amendments, is_plain))
    slip = next(_convincing(islice(slips, _LEADS), is_convincing), None)
    return slip and _refutable(slip, search)


def _refutable(slip: Slip, search: Search) -> Slip:
    if slip.attempt.look is Look.DOUBTFUL:
        # No counterexample can be computed for it, unless its integrals are compared term by term.
        drafts = (
            changed(each.draft, is_formal=True, moving=()) for each in (slip.attempt, slip.mended)
        )
        formal, mended = map(search.attempt, drafts)
        if mended.holds and formal.posed and not formal.holds:
            return changed(slip, attempt=formal, mended=mended)
    return slip


def nearer_slip(search: Search, is_convincing: Callable[[Slip], bool]) -> Slip | None:
    """A slip that explains the step more simply than the draft that was found does.

    That draft may rest on a special value or a custom, under which a wrong sign does not show.
    """
    assert search.found
    route = search.found.route
    leads = [
        lead
        for lead in search.leads()
        if lead.route.distance < 0.5
        and {*lead.route.draft.facts} < {*route.draft.facts}
        and not lead.guess
    ]

    def is_small(slip: Slip) -> bool:
        return bool(slip.edit and slip.edit.keeps_the_names) and is_convincing(slip)

    return find_slip(search, is_small, is_plain=True, leads=leads[:2]) if leads else None


def _convincing(slips: Iterable[Slip], is_convincing: Callable[[Slip], bool]) -> Iterator[Slip]:
    """An edit that shows nothing with no facts shows no more with facts that it does not need."""
    idle = set()
    for slip in slips:
        assert slip.edit
        if (slip.edit.old, slip.edit.new) not in idle and is_convincing(slip):
            yield slip
        elif not slip.attempt.draft.facts:
            idle.add((slip.edit.old, slip.edit.new))


def reversed_sign(search: Search) -> Slip | None:
    """An inequality that holds the other way round, whatever the signs of its names."""
    failure = search.as_written
    if not (failure.fails and (sign := _REVERSED.get(failure.draft.sign))):
        return None
    mended, equal = (search.attempt(changed(failure.draft, sign=each)) for each in (sign, "="))
    if not (mended.holds and mended.posed) or equal.holds:
        return None
    goal = mended.posed.goal
    is_proved = look_at(goal, is_signed=True) is Look.HOLDS and is_quickly_proved(goal)
    return Slip(failure, None, "", mended) if is_proved else None


def _suspects(search: Search) -> list[Lead]:
    """The leads whose sides are most alike, and then those that take least for granted."""
    near = [
        lead
        for lead in search.leads()
        if lead.route.distance <= _NEAR
        and not any(forms.has(side, "opt") for side in lead.route.draft.formulas)
    ]
    near = [
        lead
        for lead in near
        if lead is near[0] or lead.route.distance < _ALIKE or lead.route.draft.assumed
    ]
    if not near and _has_no_new_letter(search.written):
        return [search.first_lead]
    cheap = sorted(near[_LEADS:], key=lambda lead: lead.route.cost)
    return near[:_LEADS] + cheap[:_LEADS]


def _has_no_new_letter(draft: Draft) -> bool:
    """The right side may then be what is left once names cancel, or be written by entries."""
    left, right = (
        {forms.letter_of(name.text).lower() for name in forms.free_names(side)}
        for side in (draft.left, draft.right)
    )
    return bool(right) and right <= left


def _trials(
    search: Search, leads: Sequence[Lead], amendments: Amendments, is_plain: bool
) -> Iterator[Slip | None]:
    """The edits whose sketch passes are tried at once, and the likeliest others at the end."""
    written = search.written
    effort = search.context.effort / (20 + written.left.size + written.right.size)
    doubtful: list[tuple[Lead, Amendment, Draft]] = []
    guessed, unsure = _GUESSED, [lead for lead in leads if lead.guess is not False][:2]
    is_of_order = bool(unsure and unsure[0].guess)  # The step then holds for scalars.
    posed = 0 if is_plain else int(_POSED * effort * (_OF_ORDER if is_of_order else 1))

    def rank(lead: Lead, amendment: Amendment) -> float:
        return amendment.edit.rank + 3 * (lead is not unsure[0])

    def has_room(lead: Lead, amendment: Amendment) -> bool:
        """Whether an edit would be among the doubtful ones that are posed at the end."""
        if not posed or lead not in unsure:
            return False
        return len(doubtful) < posed or rank(lead, amendment) < rank(*doubtful[posed - 1][:2])

    def is_wanted(lead: Lead, pair: tuple[Amendment, object]) -> bool:
        return (guessed > 0 and not lead.guess) or has_room(lead, pair[0])

    for place, lead in enumerate(leads):
        if (lead.guess or guessed <= 0) and not (posed and lead in unsure):
            continue
        count = _SKETCHED * effort / (1 + place if place < _LEADS else _FEWER)
        if lead.route.draft.rests_on_custom or not has_a_sketch(lead.route.draft):
            count /= _DEAR
        # They end at the first that is not wanted, since to make a draft is most of the work.
        wanted = takewhile(partial(is_wanted, lead), islice(amendments(lead), int(count)))
        for amendment, draft in _drafted(wanted, lead, search):
            guess = search.guess(draft)
            if guess and not lead.guess and (guessed := guessed - 1) >= 0:
                may_concede = not is_plain and amendment.edit.keeps_the_names
                yield _tried(search, lead, amendment, draft, may_concede)
            elif (
                guess is not False
                and has_room(lead, amendment)
                and distance(draft) < max(1, lead.route.distance + 0.1)
            ):
                insort(doubtful, (lead, amendment, draft), key=lambda each: rank(*each[:2]))
    for lead, amendment, draft in doubtful[:posed]:
        if lead.guess and lead is not search.found:
            likely = likely_grants(search.attempt_of(lead), search)
            draft = changed(draft, grants=draft.grants | likely)
        is_likely = amendment.edit.rank <= 1 and lead is unsure[0]
        yield _tried(search, lead, amendment, draft, is_likely and (guessed := guessed - 2) >= 0)


def _tried(
    search: Search, lead: Lead, amendment: Amendment, draft: Draft, may_concede: bool
) -> Slip | None:
    """Where the edited step needs a property or a size, the slip has to be false even with it."""
    edit, side = amendment.edit, amendment.side
    is_strict = bool(lead.guess) or lead is search.found  # The edit is then about shapes or order.
    mended: Attempt | None = search.attempt(draft, is_strict)
    assert mended
    if not mended.holds and may_concede and (side == "right" or edit.is_of_a_coefficient):
        mended = granted(mended, search, is_strict) or sized(mended, search)
    if not (mended and mended.posed and mended.holds):
        return None
    is_said_to_vanish = any(not forms.free_names(each) for each in search.written.formulas[:2])
    if draft.facts and not (is_said_to_vanish or draft.premises) and vanishes(mended.posed.goal):
        return None  # A special value has made one side 0, and the edit the other.
    failure, needs = search.attempt_of(lead), mended.draft
    if mended.posed.departure and not (failure.posed and failure.posed.departure):
        return None  # The edit holds only at shapes that the document does not have.
    if needs.grants - failure.draft.grants or needs.sizes:
        failure = search.attempt(changed(lead.route.draft, grants=needs.grants, sizes=needs.sizes))
    is_false = failure.look in (Look.FAILS, Look.DOUBTFUL, Look.UNDEFINED)
    if is_false or isinstance(failure.error, ShapeError) or lead is search.found:
        return Slip(failure, edit, side, mended, lead, amendment.culprit)
    return None


def _drafted(
    amendments: Iterable[tuple[Amendment, Callable[[], Draft]]], lead: Lead, search: Search
) -> Iterator[tuple[Amendment, Draft]]:
    """Each edit that could show a slip, with the draft that the lead's route makes of it."""
    written, is_scaled = search.written, _rests_on_a_scale(lead)
    for amendment, retraced in amendments:
        if not (is_scaled and _may_be_a_convention(amendment.edit, written)):
            with suppress(InputError):
                if (draft := retraced()).formulas != lead.route.draft.formulas:
                    yield amendment, draft


def _of_the_step(search: Search, lead: Lead) -> Iterator[tuple[Amendment, Callable[[], Draft]]]:
    written = search.written.as_likeliest()
    is_name = written.left.op == "name" and not search.context.view.is_declared(written.left)
    is_open = is_name and written.left not in parts_of(written.right)

    def retraced(edit: Edit, side: str) -> Draft:
        return lead.route.retraced(written.but(**{side: edit.result}))

    for edit, side in _edits(written, lead, search):
        is_circular = is_open and written.left in parts_of(edit.result)
        if not (is_circular or _is_trivial(edit, side, written)):
            yield Amendment(edit, side), partial(retraced, edit, side)


def _is_trivial(edit: Edit, side: str, written: Draft) -> bool:
    """Nobody meant to write that a formula equals itself."""
    other = chosen(written.left if side == "right" else written.right)
    return edit.result == other or (edit.new == ONE and _without_ones(edit.result) == other)


def _rests_on_a_scale(lead: Lead) -> bool:
    """Whether a draft has a custom that others scale differently. All agree on a sample mean."""
    customs = (fact for fact in lead.route.draft.facts if fact.is_custom)
    return any(
        forms.has(fact.right, *_SCALED) and not fact.left.text.startswith("\\bar")
        for fact in customs
    )


def _may_be_a_convention(edit: Edit, written: Draft) -> bool:
    """Customs differ in the scale of a whole, the sign of a phase, and where counting starts."""
    is_whole = edit.old in written.formulas
    is_in_phase = any(forms.has(each, "imaginary") for each in written.formulas)
    is_count = edit.old.op != "number" and forms.linear_form(edit.new) is not None
    is_plain = edit.is_of_a_sign or (edit.keeps_the_names and edit.rank <= 2 and not is_count)
    return is_whole or is_in_phase or not is_plain


def _without_ones(formula: Node) -> Node:
    def change(node: Node) -> Node:
        if node.op == "mul":
            return forms.mul(*(factor for factor in node.args if factor != ONE))
        return node.args[0] if node.op in ("pow", "div") and node.args[1] == ONE else node

    return rewrite(formula, change)


def _edits(written: Draft, lead: Lead, search: Search) -> Iterator[tuple[Edit, str]]:
    draft, view = lead.route.draft, search.context.view
    failure = lead.attempt or search.as_written
    is_array = array_test(lead, search)
    given = [side for premise in draft.premises for side in premise.args]
    other = chosen(forms.add(draft.left, *given))
    kept = {*forms.names_in(written.right), *forms.names_in(draft.right)}
    lost = factors_lost((written.left, other), kept)
    edits = [(edit, "right") for edit in edits_of(written.right, other, is_array, lost)]
    if draft.left == search.written.left and written.left.op != "name":
        other = chosen(forms.add(draft.right, *given))
        # In a chain the left side was the right side of the step before, and was looked at there.
        edits += [
            (Edit(edit.rank + 2, edit.old, edit.new, edit.put), "left")
            for edit in edits_of(written.left, other, is_array)
            if edit.rank <= (4 if search.opens_a_chain else 1)
        ]
    is_misfit = lead.attempt and (not failure.posed or failure.posed.departure)
    if is_misfit and (lead.guess or lead is search.found):
        edits = [
            (edit, side)
            for edit, side in edits
            if is_array(edit.old) and edit.new.op not in ("neg", "div") and edit.rank <= 3
        ]
    names = forms.free_names(forms.add(*draft.formulas))
    if not any("complex" in view.describe(name).properties for name in names):
        edits = [pair for pair in edits if pair[0].new.op != "H"]
    edits.sort(key=lambda pair: pair[0].rank)
    return (pair for pair in edits if not may_be_meant(pair[0], written, search.context))


def may_be_meant(edit: Edit, written: Draft, context: Context) -> bool:
    """Whether an edit only undoes what the author may know: that two names are one, or a value."""
    old, new = edit.old, edit.new
    keeps_the_names = edit.keeps_the_names
    if not keeps_the_names and _frees_an_index(edit, written):
        return True
    if old.op == new.op == "name":
        fewer, more = sorted((old, new), key=lambda each: len(each.args))
        is_conditioned = forms.is_density(old) and forms.is_density(new) and "|" in more.text
        if is_conditioned and old.args[:1] == new.args[:1] and {*fewer.args} < {*more.args}:
            return True  # A condition may be left out for a reason.
        integrated = (node.args[1] for node in walk(*written.formulas) if node.op == "int")
        if any(each in old.args and each not in new.args for each in integrated):
            return True
        is_call_of = (
            forms.call_start(old.text) != len(old.text),
            forms.call_start(new.text) != len(new.text),
        )
        is_short_for = old.text.startswith(new.text) or new.text.startswith(old.text)
        is_plain = all(
            arg.op in ("name", "number")
            or (
                forms.tidy_index(arg).size <= 4
                and len(forms.free_names(arg)) == 1
                and arg.op != "bars"
            )
            for arg in (*old.args, *new.args)
        )
        if edit.result == new and "(" in old.text and old.args != new.args:
            return True  # To put one call for another that is a whole side is no small edit.
        if not is_plain or "=" in old.text or (is_short_for and len(set(is_call_of)) == 2):
            return True
        return not (
            old.text == new.text
            or _have_both(map(forms.free_names, (written.left, written.right)), old, new)
            or _stood_together(context, old, new)
        )
    if keeps_the_names:
        return False
    sides = [set(forms.free_names(side)) for side in (written.left, written.right)]
    before, after = (set(forms.free_names(each)) for each in (old, new))
    changed_names = [name for name in before ^ after if not all(name in side for side in sides)]
    is_short = written.left.size + written.right.size < _SHORT
    return any(is_short or context.may_have_a_value(name) for name in changed_names)


def _frees_an_index(edit: Edit, written: Draft) -> bool:
    """Whether an index would stand outside its sum."""
    bound = {name for node in walk(*written.formulas) for name in forms.bound_by(node)}
    bound.difference_update(*map(forms.free_names, (written.left, written.right)))
    return not bound.isdisjoint(forms.free_names(edit.result))


def array_test(lead: Lead, search: Search) -> Callable[[Node], bool]:
    """A name that had to be a scalar for the step to fit may be an array that lacks a transpose."""
    posed = (lead.attempt or search.as_written).posed
    shapes = dict(posed.shaped.shapes if posed else {})
    if posed and (posed.departure or posed.demoted):
        shapes = {name: shape for name, shape in shapes.items() if shape != (ONE, ONE)}
        shapes |= dict.fromkeys(posed.demoted, (forms.TWO, ONE))
    return cache(partial(_is_array, shapes, search.context.view))


def _is_array(shapes: Mapping[Node, Shape], view: View, node: Node) -> bool:
    if node.op == "name":
        return shapes[node] != (ONE, ONE) if node in shapes else view.describe(node).is_array
    if node.op in ("add", "mul"):
        return any(_is_array(shapes, view, arg) for arg in node.args)
    if node.op in ("neg", "pow", "T", "H", "div", "sum", "E", "cov", "either"):
        return _is_array(shapes, view, node.args[0])
    return node.op in ("identity", "matrix", "table", "ones")


@selective
def _stood_together(context: Context, old: Node, new: Node) -> bool:
    return _have_both((fact.names for fact in context.facts.about(new)[-30:]), old, new)


def _have_both(groups: Iterable[Iterable[Node]], old: Node, new: Node) -> bool:
    return any({old.text, new.text} <= {name.text for name in each} for each in groups)
