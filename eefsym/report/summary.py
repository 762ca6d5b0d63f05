"""The words that every format uses for entries and for the totals."""

from collections import Counter
from collections.abc import Sequence
from decimal import Context, Decimal
from pathlib import Path

import sympy as sp

from eefsym.algebra.build import substitute
from eefsym.derivation import Entry, MisprintOutcome, Outcome, Step, StepStatus, Verification

_MOST_DIGITS = 50


def summarize(verifications: Sequence[Verification]) -> str:
    """The totals, as in "19 steps: 16 proved, 3 refuted"."""
    counts = Counter(outcome.status for each in verifications for outcome in each.steps)
    parts = [
        count_of(counts[status], status)
        if status is StepStatus.DEFINITION
        else f"{counts[status]} {status}"
        for status in StepStatus
        if counts[status]
    ]
    text = count_of(counts.total(), "step") + (f": {', '.join(parts)}" if parts else "")
    if misprints := [misprint for each in verifications for misprint in each.misprints]:
        confirmed = sum(not misprint.exit_status for misprint in misprints)
        text += f"; {confirmed} of {count_of(len(misprints), 'declared misprint')} confirmed"
    return text


def count_of(count: int, noun: str) -> str:
    """A number and its noun.

    >>> count_of(1, "step"), count_of(2, "step")
    ('1 step', '2 steps')
    """
    return f"{count} {noun}{'s' * (count != 1)}"


def misprint_label(outcome: MisprintOutcome) -> str:
    return "misprint not confirmed" if outcome.exit_status else "misprint"


def label_of(entry: Entry) -> str:
    """The author's id, or in a LaTeX document the number of the equation, if it has one."""
    if short_place(entry) not in entry.id:
        return entry.id
    return entry.place.equation and f"({entry.place.equation})"


def short_place(entry: Entry) -> str:
    """`file:line` without folders, which mean nothing to a co-author."""
    return f"{Path(entry.place.file).name}:{entry.place.line}"


def written_values(outcome: Outcome) -> tuple[sp.Basic, ...]:
    """The two sides at the counterexample, in the order in which the author wrote them."""
    step, verdict = outcome.step, outcome.verdict
    if not isinstance(step, Step) or verdict is None or verdict.values is None:
        return ()
    if step.rounded:
        instance = dict(verdict.counterexample or {})
        return _in_decimals([substitute(side, instance).doit() for side in step.rounded])
    return verdict.values if step.left is step.claim.lhs else verdict.values[::-1]


def _in_decimals(sides: Sequence[sp.Basic]) -> tuple[sp.Basic, ...]:
    """Two numbers, with a few more digits than it takes to tell them apart.

    >>> _in_decimals([sp.sqrt(2), sp.Rational(143, 100)])
    (1.41421, 1.43)
    """
    values = [side.evalf(_MOST_DIGITS) for side in sides]
    if not all(value.is_Number and value.is_finite for value in values):
        return tuple(sides)
    exact = [Decimal(str(value)) for value in values]
    shared = max(value.adjusted() for value in exact) - (exact[0] - exact[1]).adjusted()
    shown = map(Context(prec=max(shared, 0) + 4).normalize, exact)
    return tuple(map(_number, shown))


def _number(value: Decimal) -> sp.Number:
    """It prints with no zeros added."""
    if value == value.to_integral_value() and value.adjusted() < _MOST_DIGITS:
        return sp.Integer(int(value))
    return sp.Float(str(value), len(value.as_tuple().digits))
