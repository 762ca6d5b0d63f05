"""What `minimize` and `maximize` return."""

from dataclasses import dataclass
from typing import Any

import sympy as sp

import eefsym
from eefsym.proof import Verdict


@dataclass(frozen=True)
class Branch:
    """The optimum where `condition` holds, and the verdicts that certify it."""

    condition: sp.Basic
    point: Any
    value: sp.Basic
    verdicts: tuple[Verdict, ...]

    argmax = argmin = property(lambda self: self.point)


@dataclass(frozen=True, repr=False)
class Optimum:
    """`point` and `value` have one Piecewise branch for each of the exclusive `branches`.

    They hold under the givens and `conditions`, outside which the problem is degenerate. The claim
    of `verdict` is that the point is feasible, has the value, and is beaten by no feasible point.
    """

    point: Any
    value: sp.Basic
    verdict: Verdict
    branches: tuple[Branch, ...]
    conditions: tuple[sp.Basic, ...] = ()

    word = "opt"

    @property
    def verdicts(self) -> tuple[Verdict, ...]:
        return (self.verdict,)

    @property
    def rules(self) -> tuple[str, ...]:
        """The theorems used without proof."""
        return self.verdict.rules

    def __repr__(self) -> str:
        where = f", conditions={self.conditions}" if self.conditions else ""
        return f"{type(self).__name__}(arg{self.word}={self.point}, value={self.value}{where})"

    def _repr_latex_(self) -> str:
        return eefsym.notebook_view(self)


class Maximum(Optimum):
    """A certified global maximum: `value`, which is reached at `argmax`."""

    word = "max"
    argmax = property(lambda self: self.point)


class Minimum(Optimum):
    """A certified global minimum: `value`, which is reached at `argmin`."""

    word = "min"
    argmin = property(lambda self: self.point)
