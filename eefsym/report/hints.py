"""Add to each refuted step the small edit that would mend it."""

import pickle
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace

from eefsym import tex
from eefsym.derivation import Outcome, Step, StepStatus, Verification
from eefsym.derivation.transport import pack


def with_hints(
    verifications: Sequence[Verification], executor: Executor | None = None
) -> list[Verification]:
    """The same results with hints. A declared misprint has its correction, and gets none."""
    outcomes = (outcome for each in verifications for outcome in each.steps)
    claims = {
        o.step: pack(o.step.claim) for o in outcomes if isinstance(o.step, Step) and _wants_hint(o)
    }
    found = (executor.map if executor else map)(_suggest, claims.values())
    hints = {step: (hint,) for step, hint in zip(claims, found, strict=True) if hint}
    return [
        replace(
            each,
            outcomes={s: replace(o, hints=hints.get(s, o.hints)) for s, o in each.outcomes.items()},
        )
        for each in verifications
    ]


def _wants_hint(outcome: Outcome) -> bool:
    return outcome.status is StepStatus.REFUTED and not outcome.hints


def _suggest(claim: bytes) -> str | None:
    return tex.suggest(pickle.loads(claim))
