"""Count the sources that reach an array, by the statistic that derivations/sources.py derives."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eefsym import kernels
from eefsym.errors import InputError, LimitError, ShapeError
from eefsym.selection.arrays import as_numbers
from eefsym.selection.criteria import Candidates
from eefsym.selection.inputs import MAX_COLUMNS, as_order, naming_bad_values, precision
from eefsym.selection.offsets import shifted
from eefsym.selection.result import Selection
from eefsym.selection.rounding import DATA_ROUNDING, SMALLEST_SQUARES
from eefsym.selection.spectrum import spectrum

# In a nearly square X the least eigenvalues of noise lie near 0, and every criterion takes the rest
# for sources. With 8 sensors and 2 sources, MDL counts too many in 75% of records of 8 snapshots,
# and in 6% of records of 12.
LEAST_SURPLUS = 4


@dataclass(frozen=True)
class Covariances(Candidates):
    """Covariances of rising rank, plus white noise."""

    energies: NDArray  # series x channels: the falling eigenvalues of X X*

    @np.errstate(over="ignore", under="ignore")
    def powers(self, snapshots: int, orders: NDArray) -> NDArray:
        """What each source's eigenvalue has beyond the noise, padded with zeros."""
        noise = np.take_along_axis(self.rss / self._left, orders[:, None], axis=1)
        count = orders.max()
        excess = np.where(np.arange(count) < orders[:, None], self.energies[:, :count] - noise, 0)
        return excess / snapshots * self.unit * self.unit

    @cached_property
    def _left(self) -> NDArray:
        """How many directions each order leaves to the noise."""
        return self.energies.shape[1] - np.arange(self.rss.shape[1], dtype=float)

    @cached_property
    def _energies(self) -> NDArray:
        # What is only rounding counts as white, so scores stay finite and the penalties decide.
        return np.maximum(self.energies, self.floor)

    @cached_property
    def _gains(self) -> NDArray:
        """What each source adds to the statistic, between two columns of zeros."""
        left = self._left[1:]
        rest = _tail_sums(self._energies)[:, 1 : len(left) + 1] / left
        real_samples = self.values / self.energies.shape[1]
        gains = np.zeros((len(rest), len(left) + 2))
        gains[:, 1:-1] = kernels.glr_source(
            real_samples, self._energies[:, : len(left)], rest, left
        )
        return np.maximum(gains, 0)

    @cached_property
    def _misfit(self) -> NDArray:
        return _tail_sums(self._gains[:, 1:]) / 2

    @cached_property
    def _least_misfit(self) -> NDArray:
        total = self._energies.sum(axis=1, keepdims=True)
        return self._white_misfit(total, total / self.values) - self._misfit[:, :1]

    @cached_property
    def _statistic(self) -> NDArray:
        return self._gains[:, :-1].cumsum(axis=1)

    def _code_length(self) -> NDArray:
        """Wax and Kailath's length, which makes their MDL the BIC."""
        return kernels.bic(0.0, self._count, float(self.samples)) / 2


@dataclass(frozen=True, eq=False, repr=False)
class SourceSelection(Selection):
    """A selection whose orders count sources, and whose coefficients are their powers."""

    eigenvalues: NDArray
    """Those of the sample covariance X X* / snapshots, from the largest down."""


def select_sources(X: ArrayLike, max_order: int | None = None) -> SourceSelection:
    """Choose the number of sources in `X`, which is sensors x snapshots, or a batch of such.

    The noise is white, and of one unknown variance at all sensors. No mean is subtracted. With
    fewer snapshots than sensors the two change roles, so a transposed `X` gives the same choice.

    >>> rng = np.random.default_rng(0)
    >>> steering = np.exp(1j * np.pi * np.outer(np.arange(8), np.sin([0.1, 0.6])))
    >>> signals, noise = (rng.normal(size=(k, 200, 2)) @ [1, 1j] for k in (2, 8))
    >>> select_sources(steering @ signals + noise).best["mdl"]
    2
    """
    X = as_numbers(X, "X")
    if X.ndim < 2 or min(X.shape[-2:]) < 2:
        raise ShapeError(
            f"X has shape {X.shape}; it must be sensors x snapshots, with at least two of each"
        )
    sensors, snapshots = X.shape[-2:]
    channels, samples = sorted((sensors, snapshots))
    if channels > MAX_COLUMNS:
        raise LimitError(f"X has over {MAX_COLUMNS} sensors and snapshots, which is the limit")
    highest = channels - 1 if max_order is None else as_order(max_order, "max_order", channels - 1)
    data = shifted(X)
    if data.is_swamped:
        raise LimitError("X varies too little beside its size; subtract each sensor's mean")
    stack = data.restored().reshape(-1, sensors, snapshots)
    with naming_bad_values(X=X):
        energies, unit = spectrum(stack if sensors <= snapshots else stack.mT)
    rss = _tail_sums(energies)
    rounding = precision(stack) + DATA_ROUNDING
    floor = rounding**2 * np.maximum(rss[:, :1], SMALLEST_SQUARES)
    ranks = (rss > floor).sum(axis=1)
    for index in np.flatnonzero((ranks > 1) & (ranks < channels)):
        _require_noise_everywhere(stack[index] / unit[index], ranks[index], floor[index, 0])
    if max_order is None and samples - channels < LEAST_SURPLUS and (ranks == channels).any():
        raise InputError(
            f"with {sensors} sensors and {snapshots} snapshots, noise passes for sources at the "
            f"highest orders; take at least {sensors + LEAST_SURPLUS} snapshots, or give a "
            f"maximum order, such as {channels // 2}"
        )

    parts = 2 if stack.dtype.kind == "c" else 1
    # A source adds its power, and a direction among those that the earlier ones left.
    added = 1 + parts * (channels - np.arange(1, highest + 1))
    candidates = Covariances(
        samples=samples,
        values=parts * channels * samples,
        rss=rss[:, : highest + 1],
        floor=floor,
        unit=unit,
        noise_var=None,
        parameters=np.append(0, added).cumsum()[None],
        shared_parameters=0,
        energies=energies,
    )
    eigenvalues = np.zeros((len(stack), sensors))
    with np.errstate(over="ignore", under="ignore"):
        eigenvalues[:, :channels] = energies / snapshots * unit * unit
    return SourceSelection(
        f"Sources at {sensors} sensors"
        if sensors <= snapshots
        else f"Sources in {snapshots} snapshots",
        X.shape[:-2],
        candidates,
        partial(candidates.powers, snapshots),
        eigenvalues.reshape(X.shape[:-1]),
    )


def _require_noise_everywhere(X: NDArray, rank: int, floor: float) -> None:
    """Refuse data whose rank is low for a plain reason: all their noise would pass for sources."""
    for name, rows in (("sensor", X), ("snapshot", X.T)):
        if len(rows) > rows.shape[1]:
            continue
        silent = np.flatnonzero(~rows.any(axis=1))
        seen: dict[bytes, int] = {}
        twins = [
            (seen.setdefault((row + 0).astype(complex).tobytes(), k), k)
            for k, row in enumerate(rows)
        ]
        copies = [(first, k) for first, k in twins if first != k and k not in silent]
        is_centred = (abs(rows.sum(axis=0)) ** 2).sum() <= floor * len(rows)
        causes = [f"{name} {k} is all zero" for k in silent]
        causes += [f"{name} {k} repeats {name} {first}" for first, k in copies]
        causes += [f"the {name}s sum to zero"] * bool(is_centred)
        if len(causes) >= len(rows) - rank:
            raise InputError(
                f"{causes[0]} (counting from 0), so noise cannot be told from sources; "
                f"leave out {'one' if is_centred and len(causes) == 1 else 'that'} {name}"
            )


def _tail_sums(values: NDArray) -> NDArray:
    """The sum from each column to the last. It runs backwards, so nothing is subtracted."""
    return values[:, ::-1].cumsum(axis=1)[:, ::-1]
