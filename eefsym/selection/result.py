"""What order selection returns."""

from os import PathLike
from typing import TYPE_CHECKING

import numpy as np

from eefsym.errors import InputError
from eefsym.selection import display
from eefsym.selection.scored import ScoredFits

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Selection(ScoredFits):
    """The fits of every order, their scores, and the order that each criterion chooses.

    In a batch, the batch axes lead every array and `best` holds arrays.

    >>> from eefsym import select_polynomial
    >>> s = select_polynomial([0, 1, 2, 3, 4, 5], [1, 3, 5, 7, 9, 11], max_order=3)
    >>> s.best
    {'eef': 1, 'aic': 1, 'bic': 1, 'mdl': 1}
    >>> s.coefficients["eef"].round(9)
    array([1., 2.])
    """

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
