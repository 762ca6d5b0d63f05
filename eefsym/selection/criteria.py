"""Score fitted models, through the kernels that derivations/criteria.py declares."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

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

    def relative_score(self, criterion: str) -> NDArray:
        """The criterion at each order, less its `constant`: all that a choice depends on."""
        if criterion == "eef":
            return self._against_reference(kernels.eef)
        if criterion == "mdl":
            return kernels.mdl(self._misfit, self._code_length())
        count = self.parameters + (self.shared_parameters + (self.noise_var is None))
        if criterion == "aic":
            return kernels.aic(self._misfit, count)
        return kernels.bic(self._misfit, count, float(self.samples))

    def constant(self, criterion: str) -> NDArray | float:
        """What every order's score has in common: twice the misfit of the highest order."""
        return 0.0 if criterion == "eef" else 2 * self._least_misfit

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
        """The noise variance of each order, or the known one."""
        if self.noise_var is None:
            return self._rss / self.values
        return self.noise_var / self.unit / self.unit

    @cached_property
    def _misfit(self) -> NDArray:
        """Minus the log-likelihood of each order, beyond that of the highest."""
        return self._glr(self._rss, self._rss[:, -1:]) / 2

    @cached_property
    def _least_misfit(self) -> NDArray:
        """Minus the log-likelihood of the highest order."""
        # Taken in units of the noise, where nothing overflows; a density scales with its unit.
        variance = self._variance[:, -1:]
        standard = kernels.misfit_known(float(self.values), self._rss[:, -1:] / variance, 1.0)
        return standard + self.values * (np.log(self.unit) + np.log(variance) / 2)

    @cached_property
    def _statistic(self) -> NDArray:
        return self._glr(self._rss[:, :1], self._rss)

    def _glr(self, rss0: NDArray, rss: NDArray) -> NDArray:
        if self.noise_var is None:
            return kernels.glr_unknown(float(self.values), rss0, rss)
        return kernels.glr_known(rss0, rss, self._variance)

    def _against_reference(self, kernel: Callable[[NDArray, NDArray], NDArray]) -> NDArray:
        # With no extra parameter the statistic is 0, where these kernels do not depend on p.
        return kernel(self._statistic, np.maximum(self.parameters, 1.0))

    def _code_length(self) -> NDArray:
        """The nats that state each order's parameters, with the cost of rounding them."""
        # One grid serves all orders, so that rounding cannot favour one of them by chance.
        grid_variance = self._variance
        if self.noise_var is None:
            spare = self.values - self.shared_parameters - self.parameters[:, -1:]
            grid_variance = self._rss[:, -1:] / spare
        whitened = self.coordinates / np.sqrt(grid_variance)
        rounding = self._sum_by_order(kernels.rounding_cost(whitened))
        return (
            _count_lengths(whitened.shape[1])[self.parameters]
            + self._sum_by_order(kernels.coefficient_length(whitened))
            + rounding * (grid_variance / self._variance)
        )

    def _sum_by_order(self, nats: NDArray) -> NDArray:
        running = np.zeros((len(nats), nats.shape[1] + 1))
        np.fmax(nats, 0).cumsum(axis=1, out=running[:, 1:])  # A NaN is not sent.
        return running.take(self.stops, axis=1) - running.take(self.starts, axis=1)


@lru_cache(maxsize=32)
def _count_lengths(most: int) -> NDArray:
    """The nats that state a count of 0, 1, ... `most` parameters."""
    return kernels.integer_length(np.arange(most + 1) + 1)
