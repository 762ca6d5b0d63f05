"""Whether an earlier equation still holds where a step uses it."""

import re
from collections.abc import Sequence
from itertools import combinations

from eefsym.reading.claims.context import Context
from eefsym.reading.claims.facts import TextFact
from eefsym.reading.claims.rulings import ORDERS
from eefsym.reading.claims.scope import is_being_proved, is_withdrawn
from eefsym.reading.meaning import forms
from eefsym.reading.prose.outline import Passage


def still_holds(fact: TextFact, context: Context, used: Sequence[TextFact] = ()) -> bool:
    """Whether a fact is in force, with its name's meaning, and so is all that it was drawn from."""
    passage = context.passage
    if not is_in_force(fact, passage) or is_superseded(fact, context, used):
        return False
    grounds = (fact, *fact.basis)
    if any(
        _has_a_changed_name(each, context) or _is_a_drawn_rate(each, context) for each in grounds
    ):
        return False
    return fact.passage.setting.display == passage.setting.display or not any(
        is_withdrawn(each, passage) or is_superseded(each, context) or _has_ended(each, passage)
        for each in fact.basis
    )


def _is_a_drawn_rate(fact: TextFact, context: Context) -> bool:
    r"""Whether `\dot{x} = ...` is said to follow, where x has its own equation before it.

    That lays nothing down. It is a step which was not checked, however new its left side looks.
    """
    rate = re.fullmatch(r"\\dot\{(.*)\}", fact.left.text) if fact.left.op == "name" else None
    is_drawn = fact.passage.cues[-1:] == ("consequence",)
    if not (rate and is_drawn and fact.standing in ("definition", "assumed")):
        return False
    name = forms.name(rate[1])
    return any(
        (each.left, each.standing) == (name, "definition")
        and each.passage.position < fact.passage.position
        and each.passage.setting.section == fact.passage.setting.section
        and each.passage.role != "inline"
        for each in context.facts.with_side(name)[-4:]
    )


def repeats_what_holds(fact: TextFact, context: Context) -> bool:
    """Whether the prose or a brace only repeats an equation that still holds without any need."""
    return fact.passage.role == "inline" and any(
        (each.left, each.sign, each.right) == (fact.left, fact.sign, fact.right)
        and each.standing != "wrong"
        and not (each.needs or each.grants)
        and context.is_usable(each)
        and still_holds(each, context, [fact])
        for each in context.facts.with_side(fact.right)[-6:]
    )


def _has_ended(fact: TextFact, passage: Passage) -> bool:
    """Whether a fact is the "if" of a theorem whose proof is over."""
    here, there = passage.setting, fact.passage.setting
    is_within = here.is_in_a_theorem and here.theorem == there.theorem
    return "antecedent" in fact.passage.tones and not is_within


def _has_a_changed_name(fact: TextFact, context: Context) -> bool:
    """Whether words such as "after clipping $x$" stand between a fact and the step."""
    usage = context.view.usage
    return any(
        usage.since("changed", name.text) < context.passage.position - fact.passage.position
        for name in fact.names
        if fact.standing not in ("given", "identity") and usage.ever("changed", name.text)
    )


def is_in_force(fact: TextFact, passage: Passage) -> bool:
    """Whether an equation is displayed, defines a name, or was laid down for this place.

    Any other in the prose may be a special case, an initial value, or a slip of its own.
    """
    cues, there, here = fact.passage.cues, fact.passage.setting, passage.setting
    if (
        is_being_proved(fact, passage)
        or is_withdrawn(fact, passage)
        or "reserved" in fact.passage.tones
        or (fact.sign in ORDERS and fact.passage.is_unasserted)
        or _has_ended(fact, passage)
        or (fact.is_special and here.display - there.display > 1)
    ):
        return False
    if "theorem" in there.roles and there.theorem != here.theorem and fact.standing == "definition":
        return "theorem" not in here.roles
    if fact.passage.role != "inline":
        return True
    is_value = not forms.free_names(fact.right) and fact.right.size <= 3
    if fact.standing == "definition" and not is_value and "conditional" not in cues:
        return True
    is_lasting = here.display - there.display <= 1 or not (is_value and forms.is_plain(fact.left))
    is_lasting = is_lasting or (fact.sign in ORDERS and there.topic == here.topic)
    if there.sentence == here.sentence and is_lasting:
        is_after = fact.passage.position > passage.position
        is_led_to = bool(cues) or passage.position - fact.passage.position <= 1
        is_led_to |= not is_value and (there.case, there.display + 1) == (here.case, here.display)
        # A name for a mean or a value for a sum is laid down, where algebra would be a claim.
        is_valued = fact.left.op in (*forms.MOMENTS, "sum") and fact.right.op in ("name", "number")
        is_named = (fact.left.op == "name" and is_led_to) or is_valued
        return is_named or fact.sign != "=" or is_after or "hypothesis" in cues
    is_laid_down = not {"hypothesis", "definition"}.isdisjoint(cues) and "conditional" not in cues
    is_described = set(cues) == {"where"} and "supposition" not in fact.passage.tones
    if is_described and fact.left.op in forms.MOMENTS:  # as in "white noise with E[w^2] = q"
        is_laid_down = (there.topic, there.case) == (here.topic, here.case)
    return is_laid_down and is_lasting and there.theorem == here.theorem


def is_superseded(fact: TextFact, context: Context, used: Sequence[TextFact] = ()) -> bool:
    """Whether a defined name has since been introduced anew, or given another value."""
    if fact.standing != "definition" or fact.left.op != "name":
        return False
    position = fact.passage.position
    if position < context.facts.introduced.get(fact.left.text.partition("(")[0], -1):
        return True
    return any(
        later.standing == "assumed"
        or (later.standing == "open" and not later.passage.cues and {*fact.names} < {*later.names})
        for later in (rule.fact for _, rule in context.meanings(fact.left))
        if later.left == fact.left
        and (later.passage.role != "inline" or _redefines(later, fact))
        and position < later.passage.position < context.passage.position
        and later not in used
    )


def _redefines(later: TextFact, fact: TextFact) -> bool:
    """Whether the prose gives a function another formula, and no mere value or other form."""
    is_general = any(map(forms.is_plain, later.left.args)) and "(" in later.left.text
    is_drawn = "consequence" in later.passage.cues
    return is_general and not is_drawn and later.right != fact.right and later.names == fact.names


def rivals_in(facts: Sequence[TextFact]) -> list[tuple[TextFact, TextFact]]:
    """The pairs that give one name two values, where the later is not drawn from the earlier."""
    own = sorted(
        (each for each in facts if each.left.op == "name" and each.sign == "="),
        key=lambda each: each.passage.position,
    )
    return [
        (first, later)
        for first, later in combinations(own, 2)
        if first.left == later.left
        and first.passage is not later.passage
        and later.standing in ("assumed", "definition")
        and not later.is_custom
    ]
