"""How far into a document an equation reaches."""

from eefsym.reading.claims.facts import TextFact, oriented
from eefsym.reading.meaning import forms
from eefsym.reading.prose.outline import Passage

_CONSTANT = 3  # symbols, in a value such as log N
_LONGEST_PROOF = 30  # displays
_VALUE_LASTS = 3  # displays after which a value such as "n = 1" in the prose has lapsed


def is_in_scope(fact: TextFact, passage: Passage) -> bool:
    here, there = passage.setting, fact.passage.setting
    if fact.is_special and forms.ZERO in (fact.left, fact.right):
        return here.topic == there.topic and here.display - there.display <= _VALUE_LASTS
    is_value = (
        not (forms.free_names(fact.right) and forms.free_names(fact.left)) and fact.sign == "="
    )
    is_value = (is_value and forms.is_plain(fact.left)) or fact.is_special
    if fact.passage.role == "inline" and is_value:
        is_zero = fact.right == forms.ZERO and fact.passage.cues[-1:] != ("where",)
        is_brief = is_zero or "remark" in fact.passage.tones
        return here.topic == there.topic and here.display - there.display <= (
            1 if is_brief else _VALUE_LASTS
        )
    if there.section != here.section and _levels_a_function(fact):
        return False
    if is_being_proved(fact, passage):
        # A theorem may name parts of its result, and its proof may use those names.
        return fact.standing == "definition" and fact.passage.sides[0] not in passage.sides
    if is_withdrawn(fact, passage) and there.section != here.section:
        return False
    is_cited = not set(passage.references).isdisjoint(fact.passage.labels)
    return is_cited or (
        here.section == there.section if is_value else here.chapter == there.chapter
    )


def _levels_a_function(fact: TextFact) -> bool:
    r"""Whether the prose remarks that a function is a constant, as in "so $\log Z(t) = 0$".

    That is true of the example at hand, and is not what the function means.
    """
    if fact.passage.role != "inline" or fact.sign != "=" or fact.right.size > _CONSTANT:
        return False
    call, _ = oriented(fact.left, fact.right) or (None, None)
    if call is None or "(" not in call.text or not all(map(forms.is_plain, call.args)):
        return False
    is_laid_down = fact.passage.cues[-1:] in (("hypothesis",), ("where",), ("definition",))
    return not (is_laid_down or forms.mentions(fact.right, call.args))


def is_withdrawn(fact: TextFact, passage: Passage) -> bool:
    """Whether an equation was only supposed, for a proof or a case that has since ended."""
    here, there = passage.setting, fact.passage.setting
    is_value = fact.right.size <= 2 or fact.left.op != "name" or fact.standing == "assumed"
    if not (is_value and "supposition" in fact.passage.tones) or fact.standing == "given":
        return False
    is_inside = here.roles[: len(there.roles)] == there.roles or "theorem" in there.roles
    return not is_inside or (here.section, here.case) != (there.section, there.case)


def is_being_proved(fact: TextFact, passage: Passage) -> bool:
    """Whether a passage is in a proof of which the fact is the goal."""
    here, there, cues = passage.setting, fact.passage.setting, fact.passage.cues
    is_proving = not {"proof", "solution"}.isdisjoint(here.roles) and here.section == there.section
    if not is_proving or here.display - there.display >= _LONGEST_PROOF:
        return False
    is_stated = (
        "theorem" in there.roles
        and "proof" not in there.roles
        and cues[-1:] not in (("hypothesis",), ("where",), ("definition",))
    )
    is_shown = "proof" in there.roles and bool(fact.passage.links[1:])  # by its own chain
    is_goal = "goal" in cues and "where" not in cues and fact.standing != "definition"
    return is_stated or (is_goal and not is_shown)
