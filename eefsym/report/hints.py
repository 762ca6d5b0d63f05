"""Add to each refuted step the small edit that would mend it."""

import pickle
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace

from eefsym import tex
from eefsym.budget import QUICK, allowance
from eefsym.derivation import Outcome, Step, StepStatus, Verification
from eefsym.derivation.transport import pack
from eefsym.proof.deciding import is_provable


def with_hint(outcome: Outcome) -> Outcome:
    """The outcome with a hint, if it is refuted and one small edit makes it provable."""
    if isinstance(outcome.step, Step) and outcome.status is StepStatus.REFUTED:
        return replace(outcome, hints=_hints(pack(outcome.step)))
    return outcome


def with_hints(
    verifications: Sequence[Verification], executor: Executor | None = None
) -> list[Verification]:
    """The same results with hints. A declared misprint has its correction, and gets none."""
    results = []
    for each in verifications:
        refuted = [outcome.step for outcome in each.steps if outcome.status is StepStatus.REFUTED]
        claims = {step: pack(step) for step in refuted if isinstance(step, Step)}
        outcomes = dict(each.outcomes)
        found = (executor.map if executor else map)(_hints, claims.values())
        for step, hints in zip(claims, found, strict=True):
            outcomes[step] = replace(outcomes[step], hints=hints)
        results.append(replace(each, outcomes=outcomes))
    return results


def _hints(packed: bytes) -> tuple[str, ...]:
    """The reader's own edit is given once it is proved. Without one, edits are searched for."""
    step = pickle.loads(packed)
    if step.mended:
        with allowance(QUICK):
            return (step.hint,) if is_provable(step.mended) else ()
    hint = tex.suggest(step.claim)
    return (hint,) if hint else ()
