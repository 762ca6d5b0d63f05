"""Score fitted models, through the kernels that derivations/criteria.py declares."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from eefsym import kernels

CRITERIA = ("eef", "aic", "bic", "mdl")


@dataclass(frozen=True)
class Candidates(ABC):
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

    def relative_score(self, criterion: str) -> NDArray:
        """The criterion at each order, less its `constant`: all that a choice depends on."""
        if criterion == "eef":
            return self._against_reference(kernels.eef)
        if criterion == "mdl":
            return kernels.mdl(self._misfit, self._code_length())
        if criterion == "aic":
            return kernels.aic(self._misfit, self._count)
        return kernels.bic(self._misfit, self._count, float(self.samples))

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

    def _against_reference(self, kernel: Callable[[NDArray, NDArray], NDArray]) -> NDArray:
        # With no extra parameter the statistic is 0, where these kernels do not depend on p.
        return kernel(self._statistic, np.maximum(self.parameters, 1.0))

    @property
    def _count(self) -> NDArray:
        """All the real parameters of each order."""
        return self.parameters + (self.shared_parameters + (self.noise_var is None))

    @property
    @abstractmethod
    def _misfit(self) -> NDArray:
        """Minus the log-likelihood of each order, beyond that of the highest."""

    @property
    @abstractmethod
    def _least_misfit(self) -> NDArray:
        """Minus the log-likelihood of the highest order."""

    @property
    @abstractmethod
    def _statistic(self) -> NDArray:
        """Twice the log likelihood ratio of each order to order 0."""

    @abstractmethod
    def _code_length(self) -> NDArray:
        """The nats that state each order's parameters."""

    def _white_misfit(self, rss: NDArray, variance: NDArray) -> NDArray:
        """Minus the log-likelihood of a residual in white noise of this variance."""
        # Taken in units of the noise, where nothing overflows; a density scales with its unit.
        standard = kernels.misfit_known(float(self.values), rss / variance, 1.0)
        return standard + self.values * (np.log(self.unit) + np.log(variance) / 2)
