"""The size of an identity that touches no other matrix, as in det(s I)."""

from collections.abc import Callable, Collection, Sequence
from itertools import product
from typing import Literal

import sympy as sp

from eefsym.algebra import build
from eefsym.algebra.claim import subexpressions
from eefsym.algebra.shapes import shape_of
from eefsym.derivation import StepStatus
from eefsym.errors import UnsupportedError
from eefsym.tex.formula.scope import Scope, scaled_identities
from eefsym.tex.formula.sizes import open_sizes

MAX_READINGS = 27
UNSETTLED = "nothing settles the size of I or 0 here; write it as a subscript"

_Sizes = dict[sp.Basic, sp.Basic]


def choose_sizes(
    scope: Scope, sides: Sequence[sp.Basic], status: Callable[[_Sizes], StepStatus]
) -> tuple[_Sizes, Literal["certain", "immaterial", "guessed"]]:
    """Values for the open sizes, and how far they can be trusted.

    A size is "guessed" if all that speaks for it is that the step is then true: det(s I) = s^p
    would hold for whichever p is written, slip or not.
    """
    symbols = scope.reach(*sides)
    nodes = list(subexpressions(*sides, *(scope.definitions.get(s, s) for s in symbols)))
    shapes = [size for node in nodes if node.is_Matrix for size in shape_of(node) or ()]
    of_matrices = [size for size in shapes if size != 1 and not open_sizes(size)]
    in_use = of_matrices + [s for s in symbols if of_matrices and s in scope.sizes]
    readings = _readings(sides, scope.sizes if len(scope.sizes) == 1 else in_use)
    if len(readings) == 1:
        return readings[0], "certain"
    statuses = list(map(status, readings))
    if set(statuses) in ({StepStatus.PROVED}, {StepStatus.REFUTED}):
        return readings[0], "immaterial"
    if sizes := _as_elsewhere(sides, readings, nodes):
        return sizes, "certain"
    sizes = _as_elsewhere(sides, _readings(sides, scope.sizes), scope.scaled_identities)
    if sizes and status(sizes) is StepStatus.PROVED:
        return sizes, "certain"
    true = [r for r, found in zip(readings, statuses, strict=True) if found is StepStatus.PROVED]
    if len(true) == 1:
        return true[0], "guessed"
    raise UnsupportedError(UNSETTLED)


def _readings(sides: Sequence[sp.Basic], choices: Sequence[sp.Basic]) -> list[_Sizes]:
    unsettled, choices = open_sizes(*sides), list(dict.fromkeys(choices))
    if len(choices) ** len(unsettled) > MAX_READINGS:
        return []
    tuples = product(choices, repeat=len(unsettled))
    return [dict(zip(unsettled, sizes, strict=True)) for sizes in tuples]


def _as_elsewhere(
    sides: Sequence[sp.Basic], readings: list[_Sizes], known: Collection[sp.Basic]
) -> _Sizes | None:
    """The only reading in which each s I of open size is one that is known."""
    scaled = [node for node in scaled_identities(*sides) if open_sizes(node)]
    if set(open_sizes(*scaled)) != set(open_sizes(*sides)):
        return None
    fitting = [r for r in readings if all(build.substitute(s, r) in known for s in scaled)]
    return fitting[0] if len(fitting) == 1 else None
