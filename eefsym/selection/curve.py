"""A fitted polynomial that can be evaluated at the values it was fitted to, dates included."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.polynomial import Polynomial
from numpy.polynomial.polynomial import polyval
from numpy.typing import ArrayLike, NDArray

from eefsym.errors import InputError
from eefsym.selection.arrays import read
from eefsym.selection.offsets import SMALL_OFFSET, long_double, minus
from eefsym.selection.times import counts_months, in_fixed_unit, unit_ratio

# The ends of a domain stay doubles if that moves them by at most this share of its width.
DOMAIN_ERROR = 1e-12


@dataclass(frozen=True)
class Abscissa:
    """The fitted interval: it starts at `origin + low`, and counts `unit` if it is one of time."""

    unit: np.dtype | None
    is_native: bool  # Whether the values were of a type that NumPy computes with.
    origin: Fraction
    low: Any
    width: Any

    @property
    def start(self) -> Fraction:
        return self.origin + Fraction(*self.low.as_integer_ratio())

    def standardised(self, t: ArrayLike) -> NDArray:
        """Map the interval to [-1, 1]. Its start is subtracted first, which costs no digits."""
        values, unit = read(t, "t")
        ratio = Fraction(1)
        if unit is not None:
            if self.unit is None or unit.kind != self.unit.kind:
                wanted = _words(self.unit)
                raise InputError(f"t holds {_words(unit)}, but this polynomial takes {wanted}")
            if counts_months(unit) and not counts_months(self.unit):
                days = in_fixed_unit(values.astype(unit))
                values, unit = days.astype(np.int64), days.dtype
            ratio = unit_ratio(unit, self.unit)
        place = minus(values, self.start / ratio) * (2 * long_double(ratio) / self.width) - 1
        return place.astype(complex if values.dtype.kind == "c" else float)


class Curve(Polynomial):
    """NumPy's polynomial scales t before it shifts it, which loses the last digits of a time."""

    abscissa: Abscissa | None = None  # A result of arithmetic has only its domain.

    @classmethod
    def over(cls, abscissa: Abscissa, coefficients: NDArray) -> Polynomial:
        """The polynomial with these coefficients of the standardised t: NumPy's, if that serves."""
        ends = long_double(abscissa.start) + np.array([0, abscissa.width])
        doubles = ends.astype(float)
        if abscissa.is_native and abs(ends[0]) <= SMALL_OFFSET * abscissa.width:
            return Polynomial(coefficients, domain=doubles)
        is_enough = abs(doubles - ends).max() <= DOMAIN_ERROR * abscissa.width
        curve = cls(coefficients, domain=doubles if is_enough else ends)
        curve.abscissa = abscissa
        return curve

    def __call__(self, t: Any) -> Any:
        if isinstance(t, Polynomial):
            return super().__call__(t)
        low, high = self.domain
        abscissa = self.abscissa or Abscissa(None, True, Fraction(0), low, high - low)
        centre, radius = np.mean(self.window), (self.window[1] - self.window[0]) / 2
        return polyval(centre + radius * abscissa.standardised(t), self.coef)

    def deriv(self, m: Any = 1) -> Any:
        derivative = super().deriv(m)
        derivative.abscissa = self.abscissa
        return derivative


def _words(unit: np.dtype | None) -> str:
    return "plain numbers" if unit is None else "dates" if unit.kind == "M" else "durations"
