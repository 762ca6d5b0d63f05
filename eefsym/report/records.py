"""Verdicts as JSON. Exact values are strings, and a matrix is a list of rows."""

from collections.abc import Sequence
from typing import Any

import sympy as sp

from eefsym.algebra.text import TextPrinter
from eefsym.derivation import Entry, MisprintOutcome, Outcome, Step, Verification
from eefsym.report.digits import all_digits
from eefsym.report.plain import plain
from eefsym.report.summary import written_values

Record = dict[str, Any]


@all_digits()
def to_record(verifications: Sequence[Verification]) -> Record:
    """What `eefsym verify --json` prints."""
    return {
        "steps": [_step(outcome) for each in verifications for outcome in each.steps],
        "misprints": [_misprint(outcome) for each in verifications for outcome in each.misprints],
    }


def _step(outcome: Outcome) -> Record:
    return _head(outcome.step) | _result(outcome)


def _misprint(outcome: MisprintOutcome) -> Record:
    correction = {"correction": _result(outcome.correction)}
    return _head(outcome.misprint) | _result(outcome.printed) | correction


def _head(entry: Entry) -> Record:
    return {"id": entry.id, "file": entry.place.file, "line": entry.place.line, "text": entry.text}


def _result(outcome: Outcome) -> Record:
    step, verdict = outcome.step, outcome.verdict
    record: Record = {"status": str(outcome.status), "counterexample": None}
    if isinstance(step, Step):
        relation = "rounds to" if step.rounded else step.sign
        record |= {"left": plain(step.left), "relation": relation, "right": plain(step.right)}
        record |= {"given": list(map(plain, step.claim.given)), "rules": list(outcome.rules)}
        record["using"] = list(outcome.using)
    if verdict is not None:
        record["conditions"] = list(map(plain, verdict.conditions))
        if verdict.counterexample is not None:
            pairs = verdict.counterexample.items()
            record["counterexample"] = {plain(key): _value(value) for key, value in pairs}
            record["values"] = list(map(_value, written_values(outcome)))
            record["hints"] = list(outcome.hints)
    if outcome.assumes:
        record["assumes"] = list(outcome.assumes)
    if outcome.reason:
        record["reason"] = outcome.reason
    return record


def _value(value: sp.Basic) -> str | list[list[str]]:
    if isinstance(value, sp.MatrixBase):
        return [list(map(TextPrinter().doprint, row)) for row in value.tolist()]
    return TextPrinter().doprint(value)
