"""A quick look at whether a goal holds, at a few points that meet its givens.

Reading a step means trying many readings of it, and the prover is too slow to ask about each.
"""

from collections.abc import Hashable, Iterator, Mapping
from contextlib import suppress
from enum import Enum
from fractions import Fraction
from functools import lru_cache
from itertools import product

import numpy as np

from eefsym import terms as t
from eefsym.budget import QUICK, allowance
from eefsym.errors import InputError
from eefsym.proof.deciding import is_provable
from eefsym.proof.search.tactics.attempt import fails_somewhere
from eefsym.reading.claims.floats import Array, Known, NoValueError, Point, UnknownOperatorError
from eefsym.terms import Term

_NEWTON_STEPS = 25  # most are damped; the last few converge
_MAX_KNOWN = 1000  # values that are kept at one point, for later goals
_TIGHTENED, _SLACK = (
    3,
    Fraction(1, 100),
)  # so many unmet bounds are solved, with this to spare
_FIXED = frozenset({"orthogonal", "unitary", "diagonal", "idempotent"})
_MIRRORED = frozenset({"symmetric", "hermitian", "positive_definite", "semidefinite"})
# Sizes are never equal or small, where an inverse of low rank would exist by accident.
_SIZES = [(4, 3, 5, 2), (3, 4, 5, 2), (4, 5, 3, 2), (5, 4, 3, 6), (3, 5, 4, 6), (5, 3, 4, 6)]
_SIZES += [(3, 4, 5, 6), (6, 5, 4, 3)]


class Look(Enum):
    """`DOUBTFUL` is a failure that may be due to how an integral or a law was stood in for."""

    HOLDS = "holds"
    FAILS = "fails"
    DOUBTFUL = "doubtful"
    BLIND = "blind"
    UNDEFINED = "undefined"


@lru_cache(maxsize=1024)
def look_at(goal: t.Goal, is_signed: bool = False) -> Look:
    """Scalars are positive unless `is_signed`, so that roots and logarithms are at their
    kindest."""
    found = _look(goal, is_signed, frozenset())
    sizes = _integrated_sizes(goal) if found is Look.DOUBTFUL else None
    return _look(goal, is_signed, sizes) if sizes else found


def _integrated_sizes(goal: t.Goal) -> frozenset[Term]:
    """The sizes of the vectors that are integrated over. With 1 for each, that can be done."""
    totals = (part for part in t.subterms(*goal.terms) if part.op is t.TOTAL)
    lambdas = (part.args[1] for part in totals if part.args[0].op is t.SPACE)
    return frozenset(symbol for each in lambdas for symbol in each.args[0].symbols)


def _look(goal: t.Goal, is_signed: bool, units: frozenset[Term]) -> Look:
    """An equation needs one point, but a false inequality may hold at most of them."""
    is_smooth = goal.statement.op is t.EQ and not goal.uses(t.PIECEWISE, t.MAX, t.MIN)
    spreads, needed = ["small", "large"] * 4, 6
    if is_signed:
        spreads, needed = ["signed"] * 8, 4
    elif is_smooth:
        spreads = ["small", "small", "small", "large"] * 2
        # Newton's method may land on a special solution, at which more is true.
        # So may the first size be just the number of entries that are written out.
        is_listed = goal.uses(t.ENTRY) and not goal.uses(t.TOTAL)
        needed = 3 if is_listed or any(given.op is t.EQ for given in goal.given) else 1
    elif goal.statement.op in (t.GE, t.GT):
        spreads, needed = ["small", "large", *["wide"] * 10], 12
    seen = 0
    with np.errstate(all="ignore"):
        for attempt, spread in enumerate(spreads):
            try:
                point = _point(goal, attempt, spread, units)
                if not _is_true(goal.statement, point):
                    return Look.DOUBTFUL if point.is_rough else Look.FAILS
            except (NoValueError, np.linalg.LinAlgError, ValueError, TypeError):
                continue
            except (UnknownOperatorError, OverflowError):
                return Look.BLIND
            if (seen := seen + 1) == needed:
                break
    return Look.HOLDS if seen else Look.UNDEFINED


def holds_somewhere(goal: t.Goal) -> bool:
    """Whether an equation with a root or a kink holds for large or for negative values."""
    roots = (part for part in t.subterms(goal.statement) if part.op is t.POWER)
    has_kink = goal.uses(t.ABS, t.MAX, t.MIN, t.PIECEWISE, t.LIMIT)
    if not (has_kink or any(not part.args[1].surely("integer") for part in roots)):
        return False
    with np.errstate(all="ignore"):
        for attempt, spread in product(range(4), ("large", "signed")):
            with suppress(ArithmeticError, np.linalg.LinAlgError, ValueError, TypeError):
                if _is_true(goal.statement, _point(goal, attempt, spread, frozenset())):
                    return True
    return False


@lru_cache(maxsize=256)
def is_quickly_proved(goal: t.Goal) -> bool:
    """For an inequality, which may hold at a few points by luck."""
    if look_at(goal) is Look.FAILS or look_at(goal, is_signed=True) is Look.FAILS:
        return False  # The prover would spend all its steps on it.
    with suppress(InputError), allowance(QUICK):
        # Exact instances reach further, as to a zero or to the sign of an unknown function.
        return not fails_somewhere(goal) and is_provable(goal)
    return False


def vanishes(goal: t.Goal) -> bool:
    """Whether both sides of an equation are 0, so that it would hold with any slip in it."""
    left = goal.statement.args[0]
    return goal.statement.op is t.EQ and look_at(goal.about(t.EQ(left, 0))) is Look.HOLDS


def _is_true(statement: Term, point: Point) -> bool:
    if statement.op is t.AND:
        return all(_is_true(part, point) for part in statement.args)
    values = [point(arg) for arg in statement.args]
    if not statement.symbols and any(np.abs(value).max() > 1e15 for value in values):
        raise OverflowError
    if not all(np.isfinite(value).all() for value in values):
        raise NoValueError
    is_inexact = point.is_approximate or statement.uses(t.DERIVATIVE)
    tolerance = 1e-4 if statement.uses(t.LIMIT) else 2e-6 if is_inexact else 1e-8
    tolerance *= max(0.01, *(np.abs(value).max() for value in values)) + statement.uses(
        t.DERIVATIVE, t.LIMIT
    )
    if statement.op is t.PROPERTY:
        matrix = values[0]
        is_mirrored = (
            statement.data not in _MIRRORED or np.abs(matrix - matrix.conj().T).max() <= tolerance
        )
        is_signed = statement.data in ("positive_definite", "semidefinite")
        return bool(
            is_mirrored and (not is_signed or np.linalg.eigvalsh(matrix).min() >= -tolerance)
        )
    gap = values[0] - values[1]
    if statement.op in (t.EQ, t.NE):
        return bool(np.abs(gap).max() <= tolerance) == (statement.op is t.EQ)
    return bool(gap.real.min() >= (-tolerance if statement.op is t.GE else tolerance))


def _point(goal: t.Goal, attempt: int, spread: str, units: frozenset[Term]) -> Point:
    integers = tuple(
        (size, 1 if size in units else value) for size, value in _integers(goal, attempt)
    )
    traits: dict[Term, frozenset[str]] = {}
    equations, checks = [], []
    for given in goal.given:
        matrix = given.args[-1] if given.args else given
        is_idempotent = given.op is t.EQ and given.args[0].args == (matrix, matrix)
        if matrix.op is t.SYMBOL and (given.op is t.PROPERTY or is_idempotent):
            traits[matrix] = traits.get(matrix, frozenset()) | {given.data or "idempotent"}
        elif given.op is t.PROPERTY and given.data == "symmetric":
            equations.append(matrix - matrix.T)
        elif given.op is t.EQ and not all(symbol.surely("integer") for symbol in given.symbols):
            equations.append(given.args[0] - given.args[1])
        else:
            checks.append(given)
    for _ in range(1 + min(len(checks), _TIGHTENED)):
        case = attempt, spread, integers, tuple(traits.items())
        if (offsets := _solved(tuple(equations), *case) if equations else {}) is None:
            break
        known = None if offsets else _known_at(case)
        if known and len(known) > _MAX_KNOWN:
            known.clear()
        point = Point(attempt, spread, dict(integers), traits, offsets, known=known)
        point.is_approximate = any(each.uses(t.DERIVATIVE) for each in equations)
        if (unmet := next((each for each in checks if not _is_true(each, point)), None)) is None:
            return point
        if unmet.op not in (t.GE, t.GT):
            break
        equations.append(unmet.args[0] - unmet.args[1] - _SLACK)
    raise NoValueError


@lru_cache(maxsize=32)
def _known_at(case: Hashable) -> Known:
    """The drafts of a step have most of their parts in common, so they share the values."""
    return {}


def _integers(goal: t.Goal, attempt: int) -> Iterator[tuple[Term, int]]:
    """Sizes differ from each other, and so do free indices, which lie inside every size."""
    found = [s for s in goal.symbols if s.op is t.SYMBOL and s.surely("integer")]
    found.sort(key=lambda symbol: (symbol.data[0].lower(), symbol.key))
    sizes = [symbol for symbol in found if symbol.surely("positive")]
    values = _SIZES[attempt % len(_SIZES)]
    yield from ((symbol, values[place % 4]) for place, symbol in enumerate(sizes))
    others = [symbol for symbol in found if symbol not in sizes]
    choices = ((2, 1, 3), (2, 1, 1), (1, 2, 2), (1, 1, 1))[attempt % 4]
    yield from ((symbol, choices[place % 3]) for place, symbol in enumerate(others))


@lru_cache(maxsize=256)
def _solved(
    equations: tuple[Term, ...],
    seed: int,
    spread: str,
    integers: tuple[tuple[Term, int], ...],
    traits: tuple[tuple[Term, frozenset[str]], ...],
) -> Mapping[Term, Array] | None:
    """The least change of the unknowns that makes the equations 0, by Newton's method."""
    known, kinds = dict(integers), dict(traits)
    sizer = Point(seed, spread, known, kinds, {})
    directions: dict[Term, Array] = {}
    for leaf in t.in_order(frozenset().union(*(equation.symbols for equation in equations))):
        own = kinds.get(leaf, frozenset()).union(t.traits(leaf))
        if "integer" not in own and not own & _FIXED:
            rows, cols = sizer.size(leaf.rows), sizer.size(leaf.cols)
            units = np.eye(rows * cols).reshape(-1, rows, cols)
            units = 0.2 * (units + units.swapaxes(1, 2)) if own & _MIRRORED else units
            directions[leaf] = (
                units if "real" in own or own & _MIRRORED else np.concatenate([units, 1j * units])
            )
    starts = np.cumsum([0, *map(len, directions.values())])
    if seed > 3 or not 0 < starts[-1] < 400:
        return None

    def offsets(amounts: Array) -> dict[Term, Array]:
        parts = zip(directions.items(), starts, starts[1:], strict=False)
        return {leaf: np.tensordot(amounts[..., a:b], units, 1) for (leaf, units), a, b in parts}

    amounts, step = np.zeros(starts[-1]), 1e-6
    nudges = np.vstack([np.zeros(starts[-1]), step * np.eye(starts[-1])])
    for _ in range(_NEWTON_STEPS):
        point = Point(seed, spread, known, kinds, offsets(amounts + nudges), len(nudges))
        values = [point(equation) + np.zeros((len(nudges), 1, 1)) for equation in equations]
        flat = np.hstack([value.reshape(len(nudges), -1) for value in values])
        flat = np.hstack([flat.real, flat.imag]) if np.iscomplexobj(flat) else flat
        if not np.isfinite(flat).all():
            return None
        is_rough = any(equation.uses(t.DERIVATIVE) for equation in equations)
        if np.abs(flat[0]).max() < (1e-9 if is_rough else 1e-12):
            return offsets(amounts)
        move = np.linalg.lstsq((flat[1:] - flat[0]).T / step, -flat[0], rcond=1e-5)[0]
        if np.abs(move).max() < 1e-14:
            return None
        amounts = amounts + move * min(1, 0.4 * (1 + np.abs(amounts).max()) / np.abs(move).max())
    return None
