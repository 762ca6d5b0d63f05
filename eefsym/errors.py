"""The errors that bad input raises. Each reads as one line: place, cause, way out."""

from pathlib import Path


class InputError(ValueError):
    """Input that eefsym cannot work with. `place` is `file:line`, where one is known."""

    def __init__(self, cause: str, place: str | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.place = place

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}" if self.place else self.cause


class ShapeError(InputError):
    """Operands whose shapes do not fit."""


class ContradictionError(InputError):
    """Givens that no value satisfies."""


class UndefinedError(InputError):
    """An expression that has no value anywhere the givens hold."""


class UnsupportedError(InputError):
    """A construct, or a problem, outside what eefsym handles."""


class NoEquationError(InputError):
    """A LaTeX file with nothing to check. `inputs` are the files that were read or looked for."""

    inputs: tuple[Path, ...] = ()


class LimitError(InputError):
    """Input past a stated limit on size, nesting or time."""


class TimeLimitError(LimitError):
    """A call that had not finished when its `timeout` passed."""
