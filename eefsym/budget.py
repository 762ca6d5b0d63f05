"""Work is counted in steps, under one outer deadline.

Steps decide how far a search goes, so its result is the same on every machine. The clock only
abandons a whole call: nothing inside the call can catch that, take it for an answer or cache it.

Any code may `charge` for its work. The budget belongs to the calling thread, and outside every
budget a charge does nothing.

>>> from contextlib import suppress
>>> with allowance(100_000):
...     with suppress(OutOfSteps), share(0.25):
...         charge(1_000_000)
...     steps_left()
75000.0
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, wraps
from inspect import CO_GENERATOR
from math import inf
from numbers import Real
from time import monotonic
from types import FrameType
from typing import ParamSpec, TypeVar, cast

from eefsym.collector import collecting_rarely
from eefsym.errors import InputError, LimitError, TimeLimitError
from eefsym.meter import (
    Meter,
    OutOfSteps,
    OutOfTime,
    charge,
    check_deadline,
    current,
    metered,
    repeatable,
)

__all__ = [
    "FULL",
    "QUICK",
    "OutOfSteps",
    "allowance",
    "bounded",
    "charge",
    "check_deadline",
    "deadline",
    "remembered",
    "repeatable",
    "share",
    "steps_left",
    "watched",
]

# Charges are weighed so that a step takes 10 to 20 microseconds.
FULL = 300_000  # for a user's own question
QUICK = 30_000  # for a side question, of which there may be thousands
_SMALL_PROOF, _MOST = 6000, 0.9  # a share has these steps, or that part of the steps left

P = ParamSpec("P")
T = TypeVar("T")


def steps_left() -> float:
    return max(current().left, 0)


@contextmanager
def allowance(steps: float) -> Iterator[None]:
    """Give a question steps of its own, so that its answer does not depend on who asks it."""
    with metered(Meter(steps, current().ends_at)):
        yield


@contextmanager
def bounded(what: str, steps: float = FULL) -> Iterator[None]:
    """An allowance for work that has no partial result, such as writing out a derivative."""
    try:
        with allowance(steps):
            yield
    except OutOfSteps:
        raise LimitError(f"{what} is too long to write out; take it in smaller parts") from None


@contextmanager
def share(fraction: float, at_most: float = inf) -> Iterator[None]:
    """Give one attempt among several a part of the steps that are left.

    A share of a share of a share is tiny, so none is cut below what a small proof takes.
    """
    outer = current()
    least = min(_SMALL_PROOF, steps_left() * _MOST)
    steps = min(max(steps_left() * fraction, least), at_most)
    inner, outer.was_shared = Meter(steps, outer.ends_at), True
    try:
        with metered(inner):
            yield
    finally:
        if outer.left < inf:
            outer.left -= steps - max(inner.left, 0)


@contextmanager
def deadline(timeout: float | None) -> Iterator[None]:
    """Abandon the work with a `TimeLimitError` after `timeout` seconds. None sets no limit."""
    if timeout is not None and not (isinstance(timeout, Real) and timeout >= 0):
        raise InputError(f"timeout must be a number of seconds, not {timeout!r}")
    outer = current().ends_at
    own = inf if timeout is None else monotonic() + timeout
    try:
        with metered(Meter(inf, min(own, outer))), collecting_rarely():
            yield
    except OutOfTime:
        if outer <= own:
            raise
        raise TimeLimitError(
            f"ran out of time after {float(timeout or 0):g} s; raise `timeout`"
        ) from None


@contextmanager
def watched() -> Iterator[None]:
    """Hold a library that never charges, such as SymPy's factoring, to the deadline.

    The clock is read at each call of a Python function, which about halves the speed.
    """
    tracer, profiler = sys.gettrace(), sys.getprofile()
    if current().ends_at == inf or _watch in (tracer, profiler) or (tracer and profiler):
        yield
        return
    # A tracer hears of calls alone, so it is the cheaper hook. A debugger may hold it already.
    install = sys.setprofile if tracer else sys.settrace
    install(_watch)
    try:
        yield
    finally:
        install(None)


def _watch(frame: FrameType, event: str, _: object) -> None:
    # A generator may be running only to be closed, and Python would then discard the exception.
    # Nor may the exception keep a `with` statement from ending.
    if (
        event == "call"
        and not frame.f_code.co_flags & CO_GENERATOR
        and frame.f_code.co_name != "__exit__"
    ):
        check_deadline()


def remembered(question: Callable[P, T]) -> Callable[P, T]:
    """Cache a question's answers. It costs its caller no steps, whether it was cached or not."""

    @lru_cache(maxsize=1024)
    @wraps(question)
    def ask(*args: P.args, **options: P.kwargs) -> T:
        with allowance(inf):
            return question(*args, **options)

    return cast(Callable[P, T], ask)
