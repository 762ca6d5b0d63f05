"""What a proof is, as data."""

from dataclasses import dataclass
from typing import Any


class Rejected(Exception):
    """A step of a proof does not follow."""


@dataclass(frozen=True)
class Proof:
    """A rule of the checker, what it needs to know, and proofs of the premises that it asks for.

    Hints are integers, strings, terms, theorems and tuples of these. None is trusted.
    """

    rule: str
    hints: tuple[Any, ...] = ()
    premises: tuple["Proof", ...] = ()


def require(condition: bool, failure: str = "a rule does not apply to its premises") -> None:
    if not condition:
        raise Rejected(failure)
