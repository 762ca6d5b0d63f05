"""Decides when Python searches for reference cycles. Only this module sets its thresholds.

By default Python searches after every 700 new objects. Expressions are many and small, so those
searches would take a seventh of the time, and would find little.
"""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager

# The numbers of new objects that may pile up before a search.
_IN_A_CALL = 200_000  # which take tens of megabytes
_IN_A_COMMAND = 1_000_000  # most commands end before that
_IN_A_LONG_COMMAND = 300_000  # from the first search on, as memory then counts for more


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """Put off the search during one call of the library, and then restore the caller's setting."""
    usual = gc.get_threshold()[0]
    if not 0 < usual < _IN_A_CALL:  # an outer call, another thread or the user has seen to it
        yield
        return
    gc.set_threshold(_IN_A_CALL)
    try:
        yield
    finally:
        if gc.get_threshold()[0] == _IN_A_CALL:
            gc.set_threshold(usual)


def collect_rarely_until_exit() -> None:
    """Put off the search for the rest of a command, which has the process to itself."""
    gc.set_threshold(_IN_A_COMMAND, 10)
    if _collect_sooner not in gc.callbacks:
        gc.callbacks.append(_collect_sooner)
    atexit.register(gc.freeze)  # a last search would take up to a second, to no purpose


def _collect_sooner(phase: str, _: object) -> None:
    if gc.get_threshold()[0] == _IN_A_COMMAND:  # Any other threshold is the caller's.
        gc.set_threshold(_IN_A_LONG_COMMAND, 3)
