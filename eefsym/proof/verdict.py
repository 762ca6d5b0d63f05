"""The answer to a claim."""

from dataclasses import dataclass
from enum import StrEnum

import sympy as sp

import eefsym
from eefsym.algebra.claim import Claim
from eefsym.algebra.text import TextPrinter, abridged
from eefsym.proof.certificate import Certificate


class Status(StrEnum):
    PROVED = "proved"
    REFUTED = "refuted"
    UNDECIDED = "undecided"


@dataclass(frozen=True, repr=False)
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

    def __repr__(self) -> str:
        parts = [str(self.status)]
        if self.conditions:
            parts.append("where " + ", ".join(map(abridged, self.conditions)))
        if self.counterexample is not None:
            values = (f"{name} = {_plain(value)}" for name, value in self.counterexample.items())
            parts.append("at " + ", ".join(values) if self.counterexample else "")
        if self.values:
            parts.append("the sides are {} and {}".format(*map(_plain, self.values)))
        return f"<{'; '.join(filter(None, [*parts, self.detail]))}>"

    def _repr_latex_(self) -> str:
        return eefsym.notebook_view(self)


def _plain(value: sp.Basic) -> str:
    return TextPrinter().doprint(value.tolist() if isinstance(value, sp.MatrixBase) else value)
