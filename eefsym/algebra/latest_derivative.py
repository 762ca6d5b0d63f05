"""The latest derivative that was taken, so that a report can show it beside its value."""

from collections.abc import Iterable
from contextvars import ContextVar

import sympy as sp

from eefsym.algebra.claim import Claim

# The derivative is the left side of the claim, which also has the givens that it was taken under.
LATEST: ContextVar[tuple[Claim, sp.Basic] | None] = ContextVar("latest derivative", default=None)


def derivative_behind(result: object, given: Iterable[sp.Basic]) -> sp.Basic | None:
    """What the latest call of `diff` was asked, if `result` is its answer under these givens."""
    stated, answer = LATEST.get() or (None, None)
    return stated.lhs if stated and answer is result and {*stated.given} <= {*given} else None
