"""A deadline that long loops poll. It needs no signal, so it works in any thread."""

from time import monotonic


class OutOfTime(Exception):
    """The deadline passed, or the work outgrew its bound on memory."""


class Budget:
    def __init__(self, seconds: float) -> None:
        self.deadline = monotonic() + seconds

    @property
    def remaining(self) -> float:
        return self.deadline - monotonic()

    def tick(self) -> None:
        if monotonic() > self.deadline:
            raise OutOfTime

    def part(self, fraction: float, at_most: float = float("inf")) -> "Budget":
        """A shorter budget for one attempt among several."""
        return Budget(min(self.remaining * fraction, at_most))
