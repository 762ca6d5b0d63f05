"""Dates and durations as exact counts of a unit of time."""

from datetime import UTC, date, datetime, timedelta
from fractions import Fraction
from typing import Any

import numpy as np

from eefsym.errors import InputError

TIME_TYPES = (date, timedelta, np.datetime64, np.timedelta64)

# Months differ in length, so these two kinds of unit do not convert into each other.
_MONTHS = {"Y": Fraction(12), "M": Fraction(1)}
_SECONDS = {
    **{"W": Fraction(604800), "D": Fraction(86400), "h": Fraction(3600), "m": Fraction(60)},
    **{unit: Fraction(1, 1000**k) for k, unit in enumerate("s ms us ns ps fs as".split())},
}
_MICROSECOND = timedelta(microseconds=1)


def microseconds(moment: Any) -> int | Fraction:
    """A duration, or a date since 1970 in UTC. Nanoseconds, which pandas has, give a fraction."""
    moment = getattr(moment, "asm8", moment)  # A pandas time as NumPy's, with all its digits.
    if isinstance(moment, np.datetime64 | np.timedelta64):
        moment = in_fixed_unit(moment)
        count = int(moment.astype(np.int64)) * unit_ratio(moment.dtype, np.dtype("m8[us]"))
        return count.numerator if count.denominator == 1 else count
    if isinstance(moment, timedelta):
        return moment // _MICROSECOND
    if not isinstance(moment, datetime):
        moment = datetime(moment.year, moment.month, moment.day)
    epoch = datetime(1970, 1, 1, tzinfo=UTC if moment.tzinfo else None)
    return (moment - epoch) // _MICROSECOND


def kind_of_time(moment: Any) -> str:
    """What a value is, in words. Values of different kinds cannot be compared."""
    if isinstance(moment, timedelta | np.timedelta64):
        return "a duration"
    if isinstance(moment, date | np.datetime64):
        return "a date with a time zone" if getattr(moment, "tzinfo", None) else "a date"
    return "a number"


def counts_months(unit: np.dtype) -> bool:
    return np.datetime_data(unit)[0] in _MONTHS


def in_fixed_unit(times: Any) -> Any:
    """NumPy times, with a date that is a month or a year replaced by its first day."""
    is_calendar = times.dtype.kind == "M" and counts_months(times.dtype)
    return times.astype("M8[D]") if is_calendar else times


def unit_ratio(unit: np.dtype, other: np.dtype) -> Fraction:
    """How many of the `other` unit make one `unit`."""
    if unit == other:
        return Fraction(1)
    (name, count), (other_name, other_count) = np.datetime_data(unit), np.datetime_data(other)
    for lengths in (_MONTHS, _SECONDS):
        if name in lengths and other_name in lengths:
            return count * lengths[name] / (other_count * lengths[other_name])
    raise InputError(f"times in the unit {name!r} are no fixed number of the unit {other_name!r}")
