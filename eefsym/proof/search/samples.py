"""Points that satisfy a set of inequalities. They spare the search goals that are false."""

from collections.abc import Sequence
from random import Random

from flint import fmpq

from eefsym.polynomials.scalars import Ratio

_SIZES = [fmpq(top, bottom) for top, bottom in ((1, 97), (2, 7), (5, 7), (96, 97), (8, 7), (61, 1))]
_WHOLE = [fmpq(count) for count in (1, 2, 3, 7, 101)]
POINTS, REPAIRS = 4, 30

Point = list[fmpq]


def sign_at(value: Ratio, point: Point) -> int:
    both = value.num(*point) if value.den.is_one() else value.num(*point) * value.den(*point)
    return (both > 0) - (both < 0)


def sample(
    positive: Sequence[Ratio], integers: set[int], width: int, earlier: Sequence[Point]
) -> list[Point]:
    """Points where the values are positive, found by redrawing variables of those that are not."""
    random = Random(0)

    def draw(index: int) -> fmpq:
        size = random.choice(_WHOLE if index in integers else _SIZES)
        return size if index in plain or random.random() < 0.6 else -size

    plain = {min(v.variables) for v in positive if len(v.num) == 1 and v.num.total_degree() == 1}
    found = []
    for attempt in range(POINTS):
        point = list(earlier[attempt]) if earlier[attempt:] else list(map(draw, range(width)))
        wrong = [value for value in positive if sign_at(value, point) <= 0]
        for _ in range(REPAIRS + 2 * len(wrong)):
            if not wrong:
                found.append(point)
                break
            index = random.choice(sorted(wrong[0].variables))
            point[index] = draw(index) * (1 if random.random() < 0.7 else abs(point[index]))
            wrong = [value for value in wrong if index not in value.variables]
            wrong += [v for v in positive if index in v.variables and sign_at(v, point) <= 0]
        if not found:
            break
    return found
