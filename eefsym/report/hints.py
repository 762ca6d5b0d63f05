"""Add to each refuted step the small edit that would mend it."""

from collections.abc import Sequence
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import replace

from eefsym import tex
from eefsym.budget import QUICK
from eefsym.derivation import Outcome, Step, StepStatus, Verification
from eefsym.derivation.sharing import SharedTasks
from eefsym.errors import InputError
from eefsym.proof import decide


def with_hint(outcome: Outcome) -> Outcome:
    """The outcome with a hint, if it is refuted and one small edit makes it provable."""
    if isinstance(outcome.step, Step) and outcome.status is StepStatus.REFUTED:
        return replace(outcome, hints=_hints(outcome.step))
    return outcome


def with_hints(
    verifications: Sequence[Verification], executor: Executor | None = None
) -> list[Verification]:
    """The same results with hints. A declared misprint has its correction, and gets none."""
    results = []
    for each in verifications:
        refuted = [outcome.step for outcome in each.steps if outcome.status is StepStatus.REFUTED]
        steps = [step for step in refuted if isinstance(step, Step)]
        outcomes = dict(each.outcomes)
        tasks = SharedTasks(_hints, executor)
        for step in steps:
            tasks.add(step)
        for step, hints in zip(steps, tasks.results(), strict=True):
            outcomes[step] = replace(outcomes[step], hints=hints)
        results.append(replace(each, outcomes=outcomes))
    return results


def _hints(step: Step) -> tuple[str, ...]:
    """The reader's own edit is given once it is proved. Without one, edits are searched for.

    The claim of a rounded number is a bound that the author never wrote, so it is not edited.
    """
    if not step.mended:
        return () if step.rounded else tuple(filter(None, [tex.suggest(step.claim)]))
    with suppress(InputError):
        if decide(step.mended, None, steps=QUICK, refutes=False, trims=False):
            return (step.hint,)
    return ()
