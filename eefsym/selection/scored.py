"""The numbers of a selection. Scores are computed when they are first read."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eefsym.selection.criteria import CRITERIA, Candidates
from eefsym.selection.inputs import as_order


class ByCriterion(Mapping[str, Any]):
    """A read-only mapping from "eef", "aic", "bic" and "mdl", computed when first read."""

    def __init__(self, compute: Callable[[str], Any]) -> None:
        self._compute = compute
        self._known: dict[str, Any] = {}

    def __getitem__(self, criterion: str) -> Any:
        if criterion not in self._known:
            if criterion not in CRITERIA:
                raise KeyError(f"{criterion!r} is not one of {', '.join(CRITERIA)}")
            self._known[criterion] = self._compute(criterion)
        return self._known[criterion]

    def __iter__(self) -> Iterator[str]:
        return iter(CRITERIA)

    def __len__(self) -> int:
        return len(CRITERIA)

    def __repr__(self) -> str:
        return repr(dict(self))


@dataclass(frozen=True, eq=False, repr=False)
class ScoredFits:
    """The fits of every order, their scores, and the order that each criterion chooses."""

    model: str
    batch_shape: tuple[int, ...]
    _candidates: Candidates
    _solve: Callable[[NDArray], NDArray]
    labels: tuple[str, ...] = field(default=(), kw_only=True)
    """A name for each order, where its number does not say it all."""

    @property
    def orders(self) -> NDArray:
        """The candidate orders, from 0."""
        return np.arange(self._candidates.rss.shape[1])

    @cached_property
    def rss(self) -> NDArray:
        """The residual sum of squares of each order."""
        unit = self._candidates.unit
        with np.errstate(over="ignore", under="ignore"):
            return self._unflatten(self._candidates.rss * unit * unit)

    @property
    def exact(self) -> NDArray:
        """Whether each order fits to within the rounding of the data."""
        return self._unflatten(self._candidates.rss <= self._candidates.floor)

    @property
    def n(self) -> int:
        """The number of points that every order was fitted to."""
        return self._candidates.samples

    @property
    def noise_known(self) -> bool:
        """Whether the noise variance was given, rather than estimated at each order."""
        return self._candidates.noise_var is not None

    @cached_property
    def scores(self) -> Mapping[str, NDArray]:
        """Each criterion at each order. The largest EEF wins, and the smallest of the others."""
        return ByCriterion(self._scores)

    @cached_property
    def best(self) -> Mapping[str, Any]:
        """The order that each criterion chooses."""
        return ByCriterion(self._best)

    @cached_property
    def coefficients(self) -> Mapping[str, NDArray]:
        """The coefficients of the fit that each criterion chooses; a batch is padded with zeros."""
        return ByCriterion(self._coefficients)

    @cached_property
    def snr(self) -> NDArray:
        """The estimated SNR at each order: EEF = `snr` - `mi`."""
        return self._unflatten(self._candidates.snr())

    @cached_property
    def mi(self) -> NDArray:
        """The estimated mutual information at each order, in nats: the EEF's penalty."""
        return self._unflatten(self._candidates.mi())

    @property
    def parameters(self) -> NDArray:
        """The real parameters that each order adds to order 0. A dependent column adds none."""
        added = np.broadcast_to(self._candidates.parameters, self._candidates.rss.shape)
        return self._unflatten(added)

    def coefficients_at(self, order: int) -> NDArray:
        """The coefficients of any order's fit."""
        return self._unflatten(self._solve(self._for_all(order)))

    @cached_property
    def _relative_scores(self) -> Mapping[str, NDArray]:
        return ByCriterion(self._candidates.relative_score)

    def _scores(self, criterion: str) -> NDArray:
        constant = self._candidates.constant(criterion)
        return self._unflatten(self._relative_scores[criterion] + constant)

    def _best(self, criterion: str) -> int | NDArray:
        chosen = self._candidates.choose(criterion, self._relative_scores[criterion])
        return self._unflatten(chosen) if self.batch_shape else int(chosen[0])

    def _coefficients(self, criterion: str) -> NDArray:
        return self._unflatten(self._solve(np.ravel(self.best[criterion])))

    def _for_all(self, order: int) -> NDArray:
        return np.full(len(self._candidates.rss), as_order(order, "order", self.orders[-1]))

    def _unflatten(self, array: NDArray) -> NDArray:
        return array.reshape(self.batch_shape + array.shape[1:])
