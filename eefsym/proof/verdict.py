"""The answer to a claim."""

from dataclasses import dataclass
from enum import StrEnum

import sympy as sp

from eefsym.algebra.claim import Claim
from eefsym.proof.certificate import Certificate


class Status(StrEnum):
    PROVED = "proved"
    REFUTED = "refuted"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Verdict:
    """`proved` with a certificate, `refuted` with a counterexample, or `undecided`.

    `conditions` is what the sides need in order to be defined, where the givens do not imply it.
    `values` are the two sides at the counterexample, and `rules` the theorems that a proof used.
    """

    status: Status
    claim: Claim
    conditions: tuple[sp.Basic, ...] = ()
    counterexample: dict[sp.Basic, sp.Basic] | None = None
    values: tuple[sp.Basic, sp.Basic] | None = None
    certificate: Certificate | None = None
    rules: tuple[str, ...] = ()
    detail: str = ""

    def __bool__(self) -> bool:
        """True only for a proof, so that `assert check(...)` means what it says."""
        return self.status is Status.PROVED
