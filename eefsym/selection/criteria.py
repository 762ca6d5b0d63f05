"""Score fitted models. Every formula is a kernel generated from derivations/criteria.py."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from eefsym import kernels
from eefsym.errors import LimitError
from eefsym.selection.blocked_qr import BLOCK_VALUES

CRITERIA = ("eef", "aic", "bic", "mdl")


@dataclass(frozen=True)
class Candidates:
    """Gaussian models of rising order, fitted to each series of a batch; order 0 is the reference.

    Everything is counted in real numbers: a complex sample is two values, and a complex
    coefficient two parameters. Data are in multiples of `unit`. Arrays have one row for each
    series, or one row that all share.
    """

    samples: int
    values: int
    rss: NDArray  # series x orders
    floor: NDArray  # series x 1: an RSS below this is rounding, not noise
    unit: NDArray  # series x 1
    noise_var: NDArray | None  # series x 1: of one value, in the caller's units; None if estimated
    parameters: NDArray  # series x orders: beyond the reference model's
    shared_parameters: int  # the reference model's, without the variance
    # The parameters in an orthonormal basis, and NaN where a column was dependent. Order k > 0
    # has the coordinates in range(*spans[k - 1]).
    coordinates: NDArray
    spans: tuple[tuple[int, int], ...]

    def __post_init__(self) -> None:
        if self.noise_var is None:
            return
        with np.errstate(all="ignore"):
            ratio = self._rss[:, :1] / self._variance
        if not (ratio.max() < 1e300 and self._variance.max() < 1e300):
            raise LimitError("noise_var is out of all proportion to the data; check its units")

    def score(self, criterion: str) -> NDArray:
        """The criterion at each order: the EEF is maximised, and the others are minimised."""
        if criterion == "eef":
            return self._against_reference(kernels.eef)
        if criterion == "mdl":
            return kernels.mdl(self._misfit, self._code_length())
        count = self.parameters + (self.shared_parameters + (self.noise_var is None))
        if criterion == "aic":
            return kernels.aic(self._misfit, count)
        return kernels.bic(self._misfit, count, self.samples)

    def choose(self, criterion: str, scores: NDArray) -> NDArray:
        """The best order of each series; a tie goes to the lower order."""
        if criterion != "eef":
            return scores.argmin(axis=1)
        if self.noise_var is None:
            return scores.argmax(axis=1)
        # A strong signal makes the EEF so large that its penalty rounds away. Up to a constant,
        # it is minus the sum below, which stays small where the fit is good.
        cost = self._misfit + self._against_reference(kernels.eef_penalty)
        return np.where(scores > 0, cost, np.inf).argmin(axis=1)

    def snr(self) -> NDArray:
        """The EEF's estimated signal-to-noise term."""
        return self._against_reference(kernels.snr_hat)

    def mi(self) -> NDArray:
        """The EEF's estimated mutual information."""
        return self._against_reference(kernels.mi_hat)

    @cached_property
    def _rss(self) -> NDArray:
        # All exact fits are equally good: their scores stay finite, and the penalties decide.
        return np.maximum(self.rss, self.floor)

    @cached_property
    def _variance(self) -> NDArray:
        return self.noise_var / self.unit / self.unit

    @cached_property
    def _misfit(self) -> NDArray:
        if self.noise_var is None:
            misfit = kernels.misfit_unknown(self.values, self._rss)
        else:
            misfit = kernels.misfit_known(self.values, self._rss, self._variance)
        return misfit + self.values * np.log(self.unit)  # A density scales with its unit.

    @cached_property
    def _statistic(self) -> NDArray:
        if self.noise_var is None:
            return kernels.glr_unknown(self.values, self._rss[:, :1], self._rss)
        return kernels.glr_known(self._rss[:, :1], self._rss, self._variance)

    def _against_reference(self, kernel: Callable[[NDArray, NDArray], NDArray]) -> NDArray:
        # With no extra parameter the statistic is 0, where these kernels do not depend on p.
        return kernel(self._statistic, np.maximum(self.parameters, 1))

    def _code_length(self) -> NDArray:
        """The nats that state each order's parameters, with the cost of rounding them."""
        length = np.zeros(self.rss.shape) + kernels.integer_length(self.parameters + 1)
        if not self.spans:
            return length
        orders, members, starts = _memberships(self.spans)
        variance = self._rss / self.values if self.noise_var is None else self._variance
        noise = np.broadcast_to(np.sqrt(variance), self.rss.shape)
        step = max(1, BLOCK_VALUES // 4 // len(members))
        for first in range(0, len(length), step):
            group = slice(first, first + step)
            whitened = self.coordinates[group, members] / noise[group, orders]
            each = np.fmax(kernels.coefficient_length(whitened), 0)  # NaN is not sent.
            length[group, 1:] += np.add.reduceat(each, starts, axis=1)
        return length


@lru_cache(maxsize=4)
def _memberships(spans: tuple[tuple[int, int], ...]) -> tuple[NDArray, NDArray, NDArray]:
    """Every pair of an order and one of its coordinates, and where each order's pairs start."""
    sizes = np.array([stop - start for start, stop in spans])
    orders = np.repeat(np.arange(1, len(spans) + 1), sizes)
    return orders, np.concatenate([np.arange(*span) for span in spans]), sizes.cumsum() - sizes
