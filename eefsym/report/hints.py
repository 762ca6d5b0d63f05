"""Add to each refuted step the small edit that would mend it."""

import pickle
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace

from eefsym import tex
from eefsym.derivation import Outcome, Step, StepStatus, Verification
from eefsym.derivation.transport import pack


def with_hint(outcome: Outcome) -> Outcome:
    """The outcome with a hint, if it is refuted and one small edit makes it provable."""
    if isinstance(outcome.step, Step) and outcome.status is StepStatus.REFUTED:
        return replace(outcome, hints=_hints(pack(outcome.step.claim)))
    return outcome


def with_hints(
    verifications: Sequence[Verification], executor: Executor | None = None
) -> list[Verification]:
    """The same results with hints. A declared misprint has its correction, and gets none."""
    results = []
    for each in verifications:
        refuted = [outcome.step for outcome in each.steps if outcome.status is StepStatus.REFUTED]
        claims = {step: pack(step.claim) for step in refuted if isinstance(step, Step)}
        outcomes = dict(each.outcomes)
        found = (executor.map if executor else map)(_hints, claims.values())
        for step, hints in zip(claims, found, strict=True):
            outcomes[step] = replace(outcomes[step], hints=hints)
        results.append(replace(each, outcomes=outcomes))
    return results


def _hints(claim: bytes) -> tuple[str, ...]:
    hint = tex.suggest(pickle.loads(claim))
    return (hint,) if hint else ()
