"""A law of which only two moments are known, and what every law offers."""

from dataclasses import dataclass

import sympy as sp
from sympy.core.symbol import Str

from eefsym.algebra import nodes
from eefsym.probability.gaussian import Gaussian


@dataclass(frozen=True)
class Law:
    """Any real law with this mean and this covariance, which are read as a `Gaussian`'s are.

    >>> n = sp.Symbol("n", integer=True, positive=True)
    >>> Law(sp.MatrixSymbol("m", n, 1), 2).cov
    2*I
    """

    mean: sp.Basic
    cov: sp.Basic

    def __post_init__(self) -> None:
        normal = Gaussian(self.mean, self.cov)
        vars(self).update(mean=normal.mean, cov=normal.cov)


def like_gaussian(law: Law | Gaussian) -> Gaussian:
    """The Gaussian with the same two moments."""
    return law if isinstance(law, Gaussian) else Gaussian(law.mean, law.cov)


def domain_of(law: Law | Gaussian) -> nodes.Domain:
    """The law as a claim states it."""
    kind = "gaussian" if isinstance(law, Gaussian) else "moments"
    return nodes.Domain(Str(kind), like_gaussian(law).circular, law.mean, law.cov)
