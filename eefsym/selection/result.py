"""What order selection returns."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from eefsym.errors import InputError
from eefsym.selection import display
from eefsym.selection.criteria import CRITERIA, Candidates
from eefsym.selection.inputs import as_order

if TYPE_CHECKING:
    from matplotlib.figure import Figure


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
class Selection:
    """The fits of every order, their scores, and the order that each criterion chooses.

    In a batch, the batch axes lead every array and `best` holds arrays.

    >>> from eefsym import select_polynomial
    >>> s = select_polynomial([0, 1, 2, 3, 4, 5], [1, 3, 5, 7, 9, 11], max_order=3)
    >>> s.best
    {'eef': 1, 'aic': 1, 'bic': 1, 'mdl': 1}
    >>> s.coefficients["eef"].round(9)
    array([1., 2.])
    """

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

    def table(self, series: int | tuple[int, ...] | None = None) -> str:
        """The scores as text. For a batch: those of one `series`, or a count of the choices."""
        return display.text(self, self._index(series))

    def plot(
        self, path: str | PathLike[str] | None = None, series: int | tuple[int, ...] | None = None
    ) -> "Figure":
        """Plot the scores against the order, with the EEF's two terms; save to `path` if given."""
        from eefsym.selection.figure import plot

        return plot(self, self._one(series), path)

    def __repr__(self) -> str:
        return self.table()

    def _repr_latex_(self) -> str:
        return display.latex(self, self._index(None))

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

    def _one(self, series: int | tuple[int, ...] | None) -> tuple[int, ...]:
        index = self._index(series)
        if index is None:
            raise InputError("this is a batch: say which series you mean, as in series=0")
        return index

    def _index(self, series: int | tuple[int, ...] | None) -> tuple[int, ...] | None:
        """The index of one series, or None for a whole batch."""
        if series is None:
            return None if self.batch_shape else ()
        index = series if isinstance(series, tuple) else (series,)
        try:
            np.ravel_multi_index(index, self.batch_shape)
        except (TypeError, ValueError) as error:
            raise InputError(
                f"no series {series} in a batch of shape {self.batch_shape}"
            ) from error
        return index
