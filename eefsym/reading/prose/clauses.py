"""Whether a word such as "if" or "constraint" still governs the display that ends its sentence.

A hypothesis that is given in words alone may be spelled out by the display, as in "if they are
independent, we have". So a cue counts as spent only where the grammar leaves no such reading.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from eefsym.reading.prose.vocabulary import cues_of
from eefsym.reading.tree import Node

# Each stands among the words for something that is no word.
RELATION, FORMULA, REFERENCE = "<relation>", "<formula>", "<reference>"

_LAYING_DOWN = frozenset({"hypothesis", "definition", "setting"})
_POINTERS = frozenset({"this", "that", "these", "those"})
_MAIN = r"(, )?(we|one) (can |may |now )?(ha(ve|s)|sees?|writes?|deduces?|concludes?)\b"
_STATED = rf"(that |we \w+ )?{RELATION}( (, and|,|and) {RELATION})*"
_CITED = rf"(in )?(equation )?(\( )?{REFERENCE}( \))?"
# The clause of the cue has its own formula, and the main clause has begun.
_CLOSED = re.compile(rf"({_STATED}|{_CITED})( holds?)? {_MAIN}")
_DRAWN_FROM = re.compile(rf"{_MAIN}|(establish|show|ensure|guarantee)(e?s)?\b")
_EXPLAINED = re.compile(r"([^ ,]+ ){2,}, (since|because) [^,]*$")
_OPERATION = re.compile(
    r"\bif we (now )?(match|compare|equate|differentiate|integrate|subtract|divide|eliminate)\b"
)


def stand_in(formula: Node) -> str:
    return RELATION if formula.op == "relation" else FORMULA


def is_asserted(lead: Sequence[str], row: int) -> bool:
    """Whether the words before a display have cues for a hypothesis, and none reaches this row."""
    cued = [at for at, word in enumerate(lead) if cues_of(word) & _LAYING_DOWN]
    return bool(cued) and all(_is_spent(lead, at, row) for at in cued)


def _is_spent(lead: Sequence[str], at: int, row: int) -> bool:
    word, before, after = lead[at], lead[:at], lead[at + 1 :]
    rest = " ".join(after)
    if before.count("(") > before.count(")") and ")" in after:
        is_drawn = any("consequence" in cues_of(each) for each in before[: before.index("(")])
        return is_drawn or RELATION in after[: after.index(")")]
    if word == "case":
        return any(first == "in" and then in _POINTERS for first, then in pairwise(before[-2:]))
    if word in ("definition", "definitions") and not _POINTERS.isdisjoint(before[-2:]):
        return bool(_DRAWN_FROM.match(rest))
    if _OPERATION.match(f"{word} {rest}"):
        return row > 0  # The first row may be the equation that is worked on.
    is_explained = "definition" in cues_of(word) and _EXPLAINED.match(rest)
    return bool(_CLOSED.match(rest) or is_explained)
