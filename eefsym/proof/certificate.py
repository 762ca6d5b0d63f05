"""What a proof is, as data."""

from dataclasses import dataclass
from typing import Any

import sympy as sp

from eefsym.algebra.claim import Claim


class Rejected(Exception):
    """A step of a proof does not follow."""


@dataclass(frozen=True)
class Proof:
    """A rule of the checker, what it needs to know, and proofs of the premises that it asks for.

    Hints are integers, strings, SymPy expressions and tuples of these. None is trusted.
    """

    rule: str
    hints: tuple[Any, ...] = ()
    premises: tuple["Proof", ...] = ()


@dataclass(frozen=True)
class Certificate:
    """A claim, its proof, and an exact instance which shows that the claim is not vacuous."""

    claim: Claim
    proof: Proof
    witness: dict[sp.Basic, sp.Basic]
