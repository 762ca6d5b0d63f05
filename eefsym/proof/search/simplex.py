"""Whether a vector is a sum of nonnegative multiples of others, in exact arithmetic."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from flint import fmpq

from eefsym.budget import charge
from eefsym.polynomials.polynomial import accumulate

Vector = Mapping[Any, fmpq]
_TARGET = -1  # the column that holds the right side


def nonnegative_weights(columns: Sequence[Vector], target: Vector) -> dict[int, fmpq] | None:
    """Positive weights, by column, whose sum is the target. Bland's rule keeps pivots from cycling.

    >>> nonnegative_weights([{"x": fmpq(1), "y": fmpq(-1)}, {"y": fmpq(2)}], {"x": fmpq(1)})
    {0: 1, 1: 1/2}
    """
    by_key: dict[Hashable, dict[int, fmpq]] = {}
    for place, column in [(_TARGET, target), *enumerate(columns)]:
        for key, value in column.items():
            by_key.setdefault(key, {})[place] = -value if target.get(key, 0) < 0 else value
    rows = list(by_key.values())
    basis = [len(columns) + number for number in range(len(rows))]
    shortfall = accumulate({}, (item for row in rows for item in row.items()))
    while _TARGET in shortfall:
        entering = min((j for j, c in shortfall.items() if j != _TARGET and c > 0), default=None)
        if entering is None:
            return None
        *_, leaving = min(
            (row.get(_TARGET, 0) / row[entering], basis[number], number)
            for number, row in enumerate(rows)
            if row.get(entering, 0) > 0
        )
        pivot = {place: value / rows[leaving][entering] for place, value in rows[leaving].items()}
        rows[leaving], basis[leaving] = pivot, entering
        for row in (*rows, shortfall):
            if row is not pivot and (factor := row.get(entering)):
                charge(1 + len(pivot) / 12)
                accumulate(row, [(place, -factor * value) for place, value in pivot.items()])
    return {place: row[_TARGET] for place, row in zip(basis, rows, strict=True) if _TARGET in row}
