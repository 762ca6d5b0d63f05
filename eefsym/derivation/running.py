"""Settle the steps of documents, one after another or on an executor."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import replace
from time import perf_counter

from eefsym import proof
from eefsym.budget import FULL
from eefsym.derivation.model import (
    AnyStep,
    Assumed,
    Cited,
    Definition,
    Document,
    Misprint,
    Step,
    Unread,
)
from eefsym.derivation.outcome import Outcome, StepStatus, Verification
from eefsym.derivation.transport import pack
from eefsym.errors import ContradictionError, InputError, LimitError, UnsupportedError
from eefsym.probability.densities import check_densities

Progress = Callable[[Outcome, int, int], object]


def run(
    documents: Iterable[Document],
    *,
    timeout: float | None = 10,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> list[Verification]:
    """Settle every step and misprint, allowing each claim `timeout` seconds.

    `progress(outcome, done, total)` is called in the caller's thread, in source order.
    """
    work = {document: list(_to_settle(document)) for document in documents}
    steps = [step for own in work.values() for step in own]
    settled = (
        _settle_on(executor, steps, timeout) if executor else (settle(s, timeout) for s in steps)
    )
    outcomes = {}
    for done, outcome in enumerate(settled, 1):
        outcomes[outcome.step] = outcome
        if progress:
            progress(outcome, done, len(steps))
    return [Verification(doc, {step: outcomes[step] for step in own}) for doc, own in work.items()]


def settle(step: AnyStep, timeout: float | None = 10, steps: float = FULL) -> Outcome:
    """The outcome of one step. Bad input in it becomes its status, and spoils no other step."""
    match step:
        case Definition():
            return Outcome(step, StepStatus.DEFINITION)
        case Cited():
            return Outcome(step, StepStatus.CITED)
        case Assumed():
            return Outcome(step, StepStatus.ASSUMED, reason=step.reason)
        case Unread():
            status = StepStatus.ILL_FORMED if step.ill_formed else StepStatus.UNREAD
            return Outcome(step, status, reason=step.reason)
    started = perf_counter()
    try:
        verdict = _verdict(step, timeout, steps)
    except InputError as error:
        return Outcome(step, _status_after(error, step), reason=error.cause)
    except Exception as error:  # a fault of ours or SymPy's must not cost the other steps
        return Outcome(step, StepStatus.UNDECIDED, reason=f"an internal error: {error!r}")
    status = StepStatus(verdict.status)
    if status is StepStatus.PROVED and step.assumes:
        status = StepStatus.CONDITIONAL
    reason = verdict.detail if status is StepStatus.UNDECIDED else ""
    return Outcome(step, status, verdict, reason, perf_counter() - started)


def _status_after(error: InputError, step: Step) -> StepStatus:
    """Tell a fault of the author's from a limit of ours. LaTeX may simply have been misread."""
    misread = bool(step.source) and not isinstance(error, ContradictionError)
    if misread or isinstance(error, UnsupportedError | LimitError):
        return StepStatus.UNREAD
    return StepStatus.ILL_FORMED


def _verdict(step: Step, timeout: float | None, steps: float) -> proof.Verdict:
    if step.densities:
        return check_densities(step.claim, step.densities, timeout, steps)
    return proof.decide(step.claim, timeout, step.via, steps)


def _to_settle(document: Document) -> Iterator[AnyStep]:
    yield from document.steps
    for misprint in document.of(Misprint):
        yield from (misprint.printed, misprint.correction)


def _settle_on(
    executor: Executor, steps: list[AnyStep], timeout: float | None
) -> Iterator[Outcome]:
    futures = [executor.submit(_settle_packed, pack(step), timeout) for step in steps]
    try:
        for step, future in zip(steps, futures, strict=True):
            yield replace(pickle.loads(future.result()), step=step)
    finally:
        for future in futures:
            future.cancel()


def _settle_packed(step: bytes, timeout: float | None) -> bytes:
    return pack(settle(pickle.loads(step), timeout))
