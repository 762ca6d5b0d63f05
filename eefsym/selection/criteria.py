"""Score fitted models. Every formula is a kernel generated from derivations/criteria.py."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from eefsym import kernels
from eefsym.errors import LimitError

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
    # The parameters in an orthonormal basis, and NaN where a column was dependent. Order k has
    # coordinates[:, starts[k]:stops[k]].
    coordinates: NDArray
    starts: NDArray
    stops: NDArray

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
        if self.noise_var is None:
            # One grid serves all orders, so that rounding cannot favour one of them by chance.
            spare = self.values - self.shared_parameters - self.parameters[:, -1:]
            grid_variance, variance = self._rss[:, -1:] / spare, self._rss / self.values
        else:
            grid_variance = variance = self._variance
        whitened = self.coordinates / np.sqrt(grid_variance)
        return (
            kernels.integer_length(self.parameters + 1)
            + self._sum_by_order(kernels.coefficient_length(whitened))
            + self._sum_by_order(kernels.rounding_cost(whitened)) * (grid_variance / variance)
        )

    def _sum_by_order(self, nats: NDArray) -> NDArray:
        running = np.zeros((len(nats), nats.shape[1] + 1))
        np.fmax(nats, 0).cumsum(axis=1, out=running[:, 1:])  # A NaN is not sent.
        return running[:, self.stops] - running[:, self.starts]
