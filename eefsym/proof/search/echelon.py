"""Sparse Gaussian elimination that can say which original rows a result came from."""

from collections.abc import Callable, Hashable
from typing import Any

from eefsym.budget import charge
from eefsym.polynomials.polynomial import accumulate
from eefsym.polynomials.scalars import ONE, Scalar

Vector = dict[Any, Scalar]
Recipe = dict[int, Scalar]  # a multiple of each row, by the order in which they were kept


class Echelon:
    """The greatest column of a row, by `key`, is its pivot."""

    def __init__(self, key: Callable[[Any], Any]) -> None:
        self.key = key
        self.pivots: dict[Hashable, int] = {}
        self._rows: list[tuple[Vector, Any, Recipe]] = []

    def add(self, vector: Vector, source: Any) -> Hashable | None:
        """Keep a row. Return its pivot, or None if the rows already span it."""
        rest, taken = self.reduce(vector, fully=False)
        if not rest:
            return None
        pivot = max(rest, key=self.key)
        self.pivots[pivot] = len(self._rows)
        self._rows.append((rest, source, taken))
        return pivot

    def reduce(self, vector: Vector, fully: bool = True) -> tuple[Vector, Recipe]:
        """What is left of a vector, and the rows that were taken from it."""
        pending, rest = dict(vector), {}
        taken: Recipe = {}
        while pending:
            column = max(pending, key=self.key)
            if column not in self.pivots:
                if not fully:
                    return pending, taken
                rest[column] = pending.pop(column)
                continue
            row = self._rows[self.pivots[column]][0]
            charge(1 + len(row) / 4 + len(pending) / 30)
            factor = taken[self.pivots[column]] = pending[column] / row[column]
            accumulate(pending, ((other, -factor * c) for other, c in row.items()))
        return rest, taken

    def sources(self, recipe: Recipe) -> list[tuple[Scalar, Any]]:
        """The same combination in terms of the rows as they were given, earliest first."""
        pending: dict[Any, Scalar] = dict(recipe)
        found = []
        while pending:
            charge()
            number = max(pending)
            factor, (_, source, taken) = pending.pop(number), self._rows[number]
            found.append((factor, source))
            accumulate(pending, ((other, -factor * c) for other, c in taken.items()))
        return found[::-1]

    def origin(self, pivot: Hashable) -> list[tuple[Scalar, Any]]:
        return self.sources({self.pivots[pivot]: ONE})
