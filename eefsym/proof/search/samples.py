"""Points that satisfy a set of inequalities. They spare the search goals that are false."""

from collections.abc import Iterable, Sequence
from decimal import Context
from functools import lru_cache
from random import Random
from typing import NamedTuple

from flint import fmpq

from eefsym.polynomials.atoms import CONJUGATE
from eefsym.polynomials.scalars import Ratio, Scalar, narrowed
from eefsym.proof.search.state import State

_SIZES = [fmpq(top, bottom) for top, bottom in ((1, 97), (2, 7), (5, 7), (96, 97), (8, 7), (61, 1))]
_WHOLE = [fmpq(count) for count in (1, 2, 3, 7, 101)]
POINTS, REPAIRS = 4, 30  # points that are kept, and the moves that one may take
REDRAWS = 6  # random moves, after which every other one steps just inside an inequality
_PAST = fmpq(98, 97)

_DIGITS = Context(prec=50)  # decimals round alike on every machine
_SLACK = fmpq(1, 10**20)  # far above the rounding of a logarithm or an exponential
_MAX_EXPONENT = 40  # past which exp is given no value at a sample point


class Model(NamedTuple):
    """A point at which the `settled` logarithms, exponentials and conjugates have their values."""

    point: list[fmpq]
    settled: set[int]

    def value(self, value: Scalar) -> fmpq | None:
        if not isinstance(value, Ratio):
            return value
        if not value.variables <= self.settled:
            return None
        used, num, den = narrowed(value)
        own = [self.point[index] for index in used]
        return num(*own) / below if (below := den(*own)) else None

    def is_negative(self, value: Scalar) -> bool:
        return (self.value(value) or 0) < -_SLACK


class SamplePoint:
    """Values of the variables, at which the sign of each scalar is worked out once."""

    def __init__(self, values: Iterable[fmpq]) -> None:
        self.values = list(values)
        self._signs: dict[Ratio, int] = {}

    def sign(self, value: Ratio) -> int:
        sign = self._signs.get(value)
        if sign is None:
            used, num, den = narrowed(value)
            own = [self.values[index] for index in used]
            at = num(*own) if value.is_whole else num(*own) * den(*own)
            whole = int(at.p)  # which compares several times faster than a fraction
            sign = self._signs[value] = (whole > 0) - (whole < 0)
        return sign

    def first_failing(self, values: Iterable[Ratio]) -> Ratio | None:
        """The first of the values that is not positive here."""
        known = self._signs.get
        for value in values:
            if known(value) != 1 and self.sign(value) <= 0:
                return value
        return None

    def moved(self, index: int, value: fmpq) -> "SamplePoint":
        point = SamplePoint(self.values)
        point.values[index] = value
        point._signs = {v: sign for v, sign in self._signs.items() if index not in v.variables}
        return point


@lru_cache(maxsize=512)
def sample(
    positive: tuple[Ratio, ...],
    integers: frozenset[int],
    width: int,
    earlier: tuple[SamplePoint, ...],
) -> tuple[SamplePoint, ...]:
    """Points where the values are positive, found by redrawing variables of those that are not."""
    if len(earlier) == POINTS and not any(point.first_failing(positive) for point in earlier):
        return earlier
    random = Random(0)

    def draw(index: int) -> fmpq:
        size = random.choice(_WHOLE if index in integers else _SIZES)
        return size if index in plain or random.random() < 0.6 else -size

    plain = {min(v.variables) for v in positive if len(v.num) == 1 and v.num.total_degree() == 1}
    # A short inequality is the easiest to mend, and the long ones often follow from it.
    in_turn = sorted(positive, key=lambda value: (len(value.variables), value.size))
    found = []
    for attempt in range(POINTS):
        point = earlier[attempt] if earlier[attempt:] else SamplePoint(map(draw, range(width)))
        for repair in range(REPAIRS + len(positive)):
            wrong = point.first_failing(in_turn)
            if wrong is None:
                found.append(point)
                break
            free = sorted(wrong.variables - integers) if repair >= REDRAWS and repair % 2 else ()
            if inside := [new for index in free if (new := _just_inside(wrong, point, index))]:
                point = min(inside, key=lambda new: sum(new.sign(v) <= 0 for v in positive))
                continue
            index = random.choice(sorted(wrong.variables))
            scale = 1 if random.random() < 0.7 else abs(point.values[index])
            point = point.moved(index, draw(index) * scale)
        if not found:
            break
    return tuple(found)


def _just_inside(value: Ratio, point: SamplePoint, index: int) -> SamplePoint | None:
    """The point with one variable moved past the root of a numerator that is linear in it."""
    used, num, _ = narrowed(value)
    if num.degrees()[used.index(index)] != 1:
        return None
    here = num(*[point.values[k] for k in used])
    slope = num(*[point.values[k] + int(k == index) for k in used]) - here
    return point.moved(index, point.values[index] - _PAST * here / slope) if slope else None


def models(
    state: State, nonnegative: Sequence[Ratio], points: Sequence[SamplePoint]
) -> list[Model]:
    """Those of the points that still meet all that is known once their functions are evaluated."""
    equations = [solved.step.poly.value for solved in state.equations.solved.values()]
    # No point meets an equation of a higher degree, unless that is the law of a root.
    is_plain = all(
        len(tail) == 1 or state.atoms.variables[index].kind in ("exp", "abs")
        for index, (_, tail) in state.equations.solved.items()
    )
    found = []
    for model in (_evaluated(state, point) for point in points if is_plain):
        values = [*map(model.value, nonnegative)]
        gaps = [abs(model.value(equation) or fmpq(0)) for equation in equations]
        # An inequality without a value, such as one that holds i, may be what rules the point out.
        is_met = all(value is not None and value > -_SLACK for value in values)
        if is_met and all(gap < _SLACK for gap in gaps):
            found.append(model)
    return found


def _evaluated(state: State, point: SamplePoint) -> Model:
    model, atoms, solved = Model(list(point.values), set()), state.atoms, state.equations.solved
    for index, (kind, args, is_real, _) in enumerate(list(atoms.variables)):
        own: fmpq | None = None
        if kind in ("log", "exp", "abs"):
            own = _function_value(kind, model.value(state.equations.value(args[0])))
        elif kind == "conjugate_of":
            own = model.value(state.equations.value(atoms.generators[args[0]]))
        elif kind == "cycle" and not atoms.all_real:
            twin = atoms.necklace(atoms.flip(args[0], CONJUGATE))
            earlier = (
                i for i in sorted(model.settled) if atoms.variables[i][:2] == (kind, (twin,))
            )
            own = model.point[next(earlier, index)]
        elif is_real or kind in ("symbol", "cycle", "det") or atoms.all_real:
            own = point.values[index]
        is_function = kind in ("log", "exp", "abs")
        if own is not None and (index not in solved or is_function):
            model.point[index] = own
            model.settled.add(index)
    return model


def _function_value(kind: str, at: fmpq | None) -> fmpq | None:
    if at is None or (kind == "log" and not at) or (kind == "exp" and abs(at) > _MAX_EXPONENT):
        return None
    if kind == "abs":
        return abs(at)
    return _log_or_exp(kind, int(at.p), int(at.q))


@lru_cache(maxsize=512)
def _log_or_exp(kind: str, top: int, bottom: int) -> fmpq:
    number = _DIGITS.divide(top, bottom)
    value = _DIGITS.ln(number.copy_abs()) if kind == "log" else _DIGITS.exp(number)
    return fmpq(*value.as_integer_ratio())
