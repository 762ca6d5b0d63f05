"""Exact values may have more digits than Python agrees to print."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def all_digits() -> Iterator[None]:
    """Lift Python's limit for a while. The prover's own limits keep such numbers printable."""
    limit = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(0)
    try:
        yield
    finally:
        sys.set_int_max_str_digits(limit)
