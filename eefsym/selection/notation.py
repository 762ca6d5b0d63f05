"""Numbers as they are written in cells: with a decimal point or comma, and grouped digits."""

import re
import warnings
from collections.abc import Sequence
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

OTHER_MARK = {".": ",", ",": "."}
# A column whose spread is a greater share of its size than this keeps a double's worth of digits.
NARROW = 1e-3
_SPACERS = " \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}'\u2019"
_MINUS = "\N{MINUS SIGN}"


def _grammar(mark: str) -> re.Pattern[str]:
    group = f"[{OTHER_MARK[mark]}{_SPACERS}]"
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{group}\d{{3}})+)"
    sign = f"[-+{_MINUS}]"
    size = rf"(?:{whole}(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE]{sign}?\d{{1,4}})?"
    imaginary = rf"{sign}?{size}(?:{sign}{size})?[ij]"
    return re.compile(rf"{sign}?{size}|{imaginary}|\({imaginary}\)", re.ASCII)


_GRAMMARS = {mark: _grammar(mark) for mark in OTHER_MARK}


def is_number(cell: str, marks: str = ".,") -> bool:
    """Whether the cell is a number under one of these decimal marks."""
    return any(_GRAMMARS[mark].fullmatch(cell) for mark in marks)


def possible_marks(cells: Sequence[str], marks: str) -> str:
    """Those of the decimal `marks` under which every cell is a number."""
    return "".join(mark for mark in marks if all(map(_GRAMMARS[mark].fullmatch, cells)))


def parse(cells: Sequence[str], mark: str) -> NDArray:
    """Convert cells that are numbers under `mark`.

    Real numbers are read in extended precision, which keeps the fraction of a Unix time. Longer
    ones that differ only in their last digits are kept exactly, as decimals.
    """
    dropped = OTHER_MARK[mark] + _SPACERS + "()"
    text = "\n".join(cells).translate(str.maketrans(f"{mark}{_MINUS}i", ".-j", dropped))
    with warnings.catch_warnings(action="ignore"):  # An overflow is the caller's to report.
        plain = text.split()
        numbers = np.array(plain, complex if "j" in text else np.longdouble)
        if "j" in text or not np.ptp(numbers) < NARROW * abs(numbers[0]):
            return numbers
    is_long = max(map(len, plain)) >= np.finfo(np.longdouble).precision
    return np.array(list(map(Decimal, plain))) if is_long else numbers
