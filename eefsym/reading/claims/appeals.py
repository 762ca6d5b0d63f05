"""A step that algebra leaves open is heard again, with what its field takes for known."""

from collections.abc import Iterator, Sequence
from dataclasses import replace as changed

from eefsym.reading.claims.attempts import Attempts
from eefsym.reading.claims.completion import completed
from eefsym.reading.claims.context import Context
from eefsym.reading.claims.convexity import PointBound, point_bounds_in, with_values
from eefsym.reading.claims.drafts import Draft, chosen
from eefsym.reading.claims.facts import TextFact
from eefsym.reading.claims.inequalities import by_bounds
from eefsym.reading.claims.judging import Judge
from eefsym.reading.claims.law_steps import LawJudge, disguised
from eefsym.reading.claims.methods import by_a_method
from eefsym.reading.claims.probability import has_densities
from eefsym.reading.claims.rulings import ORDERS, Relation, Ruling
from eefsym.reading.claims.stance import Stance
from eefsym.reading.claims.stated_laws import entries_of
from eefsym.reading.claims.stated_ranges import reconciled
from eefsym.reading.claims.transforms import transformed_equations
from eefsym.reading.claims.trial import is_quickly_proved
from eefsym.reading.meaning import forms
from eefsym.reading.tree import Node, walk

_EFFORT = 6  # at most, since the second search has fewer moves
_INSTANCES = 3  # of inequalities about its functions, that are tried for one step


def rule(relation: Relation, context: Context, givens: Sequence[TextFact]) -> Ruling:
    """The ruling on a relation, with what it assumes set against the ranges of the text."""
    return reconciled(_settled(relation, context, givens), context)


def _settled(relation: Relation, context: Context, givens: Sequence[TextFact]) -> Ruling:
    """The first ruling that settles a relation, or else that of algebra alone."""
    if relation.sign == "\\sim":
        return LawJudge(relation, context, givens).of_a_law() or unchecked(relation, context)
    first = Judge(relation, context, givens).rule()
    is_unread = "fault" in (relation.left.op, relation.right.op)
    if relation.skips and not (is_unread or first.holds):
        return by_a_method(relation, context, givens) or first
    if relation.link.doubt or is_unread:
        return first
    if first.standing == "wrong":
        # An integral that was only compared term by term may yet hold by the sum rule.
        is_unsure = first.kind == "claim" and first.mended and not first.is_seen_to_fail
        again = _by_probability(relation, context, givens) if is_unsure else None
        if not (again and again.holds) and first.rests_on and first.kind == "claim":
            again = by_a_method(relation, context, givens, may_blame=False)
        return again if again and again.holds else first
    if _is_settled(first, relation):
        return _reviewed(first, relation, context, givens)
    if first.holds:  # A later step must not be proved from what only held at a few points.
        first = changed(first, standing="open")
    return next(filter(None, _appeals(first, relation, context, givens)), first)


def unchecked(relation: Relation, context: Context) -> Ruling:
    """The ruling on a statement, such as a membership, that compares no two sides."""
    subjects = entries_of(relation.left)
    is_free = all(each.op == "name" and not context.meanings(each) for each in subjects)
    if is_free and relation.link.sign in ("\\sim", "\\in"):
        return Ruling("assumed", "assumed", "this says what a name is")
    return Ruling("unread", "open", f"{relation.link.sign} is not checked")


def _is_settled(ruling: Ruling, relation: Relation) -> bool:
    """An inequality may hold at every point that was tried, and still have no proof."""
    if ruling.kind not in ("claim", "ill-formed") or ruling.standing == "open":
        return False
    is_unsure = relation.sign in ORDERS and ruling.standing != "wrong"
    return is_quickly_proved(ruling.goal) if is_unsure and ruling.goal else True


def _appeals(
    first: Ruling, relation: Relation, context: Context, givens: Sequence[TextFact]
) -> Iterator[Ruling | None]:
    if relation.sign in ("=", "\\propto"):
        judge = LawJudge(relation, context, givens)
        yield judge.of_a_law()
        yield judge.of_a_parameter()
    context = changed(context, effort=min(context.effort, _EFFORT))
    if relation.sign == "=":
        yield _by_a_method(first, relation, context, givens)
        yield from _by_transforms(relation, context, givens)
    if first.kind != "definition":
        yield _by_probability(relation, context, givens)
    if relation.sign in ORDERS and not Stance(relation, context).reason_to_assume():
        yield from _by_instances(relation, context, givens)
        yield by_bounds(relation, context, givens)


def _by_a_method(
    first: Ruling, relation: Relation, context: Context, givens: Sequence[TextFact]
) -> Ruling | None:
    """Whatever else it needs, later steps may use a definition or a hypothesis as it stands."""
    if first.kind == "definition" and context.passage.cues[-1:] in (("where",), ("definition",)):
        return None
    ruling = by_a_method(relation, context, givens)
    is_laid_down = first.standing in ("definition", "assumed")
    if ruling and ruling.holds and is_laid_down and (ruling.assumes or first.kind == "definition"):
        return changed(ruling, standing=first.standing)
    return ruling


def _by_probability(
    relation: Relation, context: Context, givens: Sequence[TextFact]
) -> Ruling | None:
    if not has_densities((relation.left, relation.right), context):
        return None
    context = changed(context, is_probabilistic=True, effort=min(context.effort, _EFFORT))
    ruling = Judge(relation, context, givens).rule()
    return ruling if _is_settled(ruling, relation) else None


def _reviewed(
    first: Ruling, relation: Relation, context: Context, givens: Sequence[TextFact]
) -> Ruling:
    """A factor may not leave out a condition that the model of its section has."""
    customs = (fact for fact in first.rests_on if fact.is_custom)
    if not any(forms.is_density(fact.left) and forms.is_density(fact.right) for fact in customs):
        return first
    again = _by_probability(relation, context, givens)
    return again if again and again.standing == "wrong" and again.kind == "claim" else first


def _by_transforms(
    relation: Relation, context: Context, givens: Sequence[TextFact]
) -> Iterator[Ruling]:
    """The step as what follows from the transform of an equation. A new H is its `Y / X`."""
    if relation.is_first and Stance(relation, context).reason_to_assume():
        return
    slips = []
    for each in transformed_equations((relation.left, relation.right), context):
        is_gain = forms.letter_of(relation.left.text) in ("G", "H")
        lefts = each.ratios if is_gain and relation.left not in walk(each.equation) else ()
        for left in () if relation.right in lefts else lefts or (relation.left,):
            premises = (*relation.conditions, each.equation)
            own = changed(relation, left=disguised(left), conditions=premises, is_first=False)
            ruling = Judge(own, context, givens).rule()
            ruling = ruling.needing((*each.fact.needs, each.need), [each.fact])
            if ruling.holds:
                yield changed(ruling, standing="definition", may_be_refuted=False)
            elif ruling.kind == "claim" and ruling.faulty_side == "right":
                slips.append(ruling)
    yield from slips


def _by_instances(
    relation: Relation, context: Context, givens: Sequence[TextFact]
) -> Iterator[Ruling]:
    """The step under one inequality about a function, or under one for each of its functions.

    It is a slip if it fails, and is just that inequality once a sign is changed.
    """
    sides = [chosen(completed(context, side)) for side in (relation.left, relation.right)]
    found = point_bounds_in(forms.sub(*sides), context)
    together = list({each.part.text: each for each in reversed(found)}.values())

    def restated(values: dict[Node, Node], sign: str) -> Relation:
        left, right = (with_values(side, values) for side in sides)
        return changed(relation, left=left, sign=sign, right=right, is_first=False)

    for group in [[each] for each in found[:_INSTANCES]] + [together] * bool(together[1:]):
        values = {each.part: each.value(at) for at, each in enumerate(group, 1)}
        ruling = Judge(restated(values, relation.sign), context, givens).rule()
        if ruling.holds:
            yield _resting_on(group, changed(ruling, standing="follows", may_be_refuted=False))
    for each in (own for own in found if own.part == sides[0]):
        ruling = Judge(restated({each.part: disguised(each.bound)}, "="), context, givens).rule()
        is_of_a_sign = ruling.faulty_side == "right" and "the sign of" in ruling.hint
        if ruling.standing == "wrong" and is_of_a_sign and not ruling.rests_on:
            draft = Draft(each.value(1), relation.sign, sides[1])
            attempt = Attempts(draft, context, draft.left, givens).attempt(draft)
            if attempt.fails and attempt.posed:
                yield _resting_on([each], changed(ruling, goal=attempt.posed.goal))


def _resting_on(point_bounds: Sequence[PointBound], ruling: Ruling) -> Ruling:
    facts = [fact for each in point_bounds for fact in each.facts]
    return ruling.needing([need for each in point_bounds for need in each.needs], facts)
