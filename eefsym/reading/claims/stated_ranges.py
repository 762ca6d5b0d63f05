"""The inequalities that the text has laid down for its scalars, such as `0 < p < 1` or `a > b`.

A step need not assume what they imply, it may not assume what they exclude, and a counterexample
has to meet them.
"""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace as changed

from eefsym.errors import InputError
from eefsym.reading.claims.context import Context, selective
from eefsym.reading.claims.drafts import Draft, pose
from eefsym.reading.claims.facts import TextFact
from eefsym.reading.claims.rulings import ORDERS, Ruling
from eefsym.reading.claims.trial import Look, is_quickly_proved, look_at
from eefsym.reading.claims.validity import still_holds
from eefsym.reading.meaning import forms
from eefsym.reading.meaning.spelling import spelled
from eefsym.reading.tree import Node, walk

_OPPOSITES = {"<": "\\geq", "\\leq": ">", ">": "\\leq", "\\geq": "<"}
_SIGNS = ("positive", "nonnegative")
_SIGN = re.compile(r"(.*): positive")
_ORDER = re.compile(r"given (.* (?:<|>|\\leq|\\geq) .*)")
_LONGEST = 15  # symbols, in a range
_MOST = 4  # ranges, for one step


def ranges_of(formulas: Iterable[Node], context: Context) -> list[TextFact]:
    """The latest ranges in force that speak only of the scalars in some formulas."""
    names = forms.free_names(forms.add(*formulas))
    scalars = tuple(each for each in names if not context.view.describe(each).is_array)
    return [fact for fact in _laid_down(context, scalars) if still_holds(fact, context)][-_MOST:]


@selective
def _laid_down(context: Context, names: tuple[Node, ...]) -> list[TextFact]:
    """Of two sentences that bound the same names, the later starts another case."""
    found = {
        fact: None
        for name in names
        for fact in context.facts.about(name)[-25:]
        if fact.sign in ORDERS
        and fact.standing in ("assumed", "definition")
        and not fact.needs
        and fact.passage is not context.passage
        and fact.relation.size <= _LONGEST
        and set(fact.names) <= set(names)
        and context.is_near(fact)
        and context.is_usable(fact)
    }
    facts = sorted(found, key=lambda fact: fact.passage.position)
    last = {frozenset(fact.names): fact.passage.setting.sentence for fact in facts}
    return [fact for fact in facts if fact.passage.setting.sentence == last[frozenset(fact.names)]]


def within_ranges(draft: Draft, context: Context) -> Draft | None:
    """The draft with the ranges of its names as premises, if it lacks any."""
    found = ranges_of(draft.formulas, context)
    facts = [fact for fact in found if fact not in draft.facts and not _is_known(fact, context)]
    return draft.assuming([fact.relation for fact in facts], facts) if facts else None


def _is_known(fact: TextFact, context: Context) -> bool:
    """Whether a range says no more than the sign that its name has in every claim."""
    low, high = (fact.left, fact.right) if fact.sign in ("<", "\\leq") else (fact.right, fact.left)
    is_a_sign = low == forms.ZERO and high.op == "name"
    return is_a_sign and not context.view.describe(high).properties.isdisjoint(_SIGNS)


def reconciled(ruling: Ruling, context: Context) -> Ruling:
    """A ruling without the signs and bounds that the text implies, or none if it excludes one."""
    for assumed in ruling.assumes if ruling.kind == "claim" and ruling.standing != "wrong" else ():
        bound = _as_a_bound(assumed, context)
        if not bound:
            continue
        facts = ranges_of([bound], context)
        if _is_a_count(bound, context) or _follows(bound, facts, context):
            ruling = changed(ruling, assumes=tuple(a for a in ruling.assumes if a != assumed))
            ruling = ruling.needing((), facts)
        elif _follows(Node("relation", bound.args, _OPPOSITES[bound.text]), facts, context):
            reason = f"this needs {spelled(bound)}, which line {facts[-1].place.line} excludes"
            return Ruling("undecided", "open", reason)
    return ruling


def _is_a_count(bound: Node, context: Context) -> bool:
    """Whether a bound says only that the number of terms in a sum nearby is positive."""
    count, low = bound.args
    if (bound.text, low) != (">", forms.ZERO) or not forms.is_plain(count):
        return False
    nearby = (fact.relation for fact in context.facts.about(count)[-10:] if context.is_near(fact))
    totals = (each for each in walk(*nearby) if each.op in ("sum", "prod"))
    return any(total.args[2:] == (forms.ONE, count) for total in totals)


def _as_a_bound(assumed: str, context: Context) -> Node | None:
    sign, order = _SIGN.fullmatch(assumed), _ORDER.fullmatch(assumed)
    latex = f"{sign[1]} > 0" if sign else order[1] if order else ""
    bound = context.view.read(latex) if latex else None
    is_short = bound and bound.op == "relation" and bound.size <= 2 * _LONGEST
    return bound if bound and is_short and bound.text in ORDERS else None


def _follows(bound: Node, facts: Sequence[TextFact], context: Context) -> bool:
    """Ranges that no point meets would imply anything, so they imply nothing here."""
    if not facts:
        return False
    left, right = bound.args
    with suppress(InputError):
        premises = tuple(fact.relation for fact in facts)
        goal = pose(Draft(left, bound.text, right, premises), context.view).goal
        return look_at(goal) is Look.HOLDS and is_quickly_proved(goal)
    return False
