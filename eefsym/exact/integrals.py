"""The integrals of sums of bells. One that is not seen to converge absolutely is `Unsettled`."""

from collections.abc import Iterator, Sequence
from itertools import count

from flint import fmpq

from eefsym.exact import elementary, numbers, special
from eefsym.exact.bells import Bell, bells_of, is_plain_zero, powers_in
from eefsym.exact.numbers import HALF, ONE, ZERO, Scalar, Unsettled
from eefsym.exact.polynomials import Polynomial, indeterminate


def over_space(x: Scalar, rank: int, dimension: int) -> Scalar:
    """As each of the first indeterminates of a rank runs over the line."""
    for bell in bells_of(x, rank):
        # With a complex quadratic part, the single integrals may converge and the whole not.
        terms = bell.exponent.coefficients if type(bell.exponent) is Polynomial else {}
        if not all(numbers.is_real(c) for monomial, c in terms.items() if monomial[1:]):
            raise Unsettled
    for number in range(dimension):
        x = sum((_over_line(bell, rank, number) for bell in _nonzero(x, rank)), ZERO)
    return x


def gaussian_mean(x: Scalar, rank: int, variances: Sequence[Scalar]) -> Scalar:
    """Where the indeterminates of a rank are independent Gaussians with the mean 0."""
    for number, variance in enumerate(variances):
        z, scale = indeterminate(rank, number), 2 * elementary.constant("pi") * variance
        x *= elementary.exp(-HALF * z * z * numbers.reciprocal(variance))
        x *= elementary.real_power(scale, -HALF)
    return over_space(x, rank, len(variances))


def over_half_line(x: Scalar, rank: int) -> Scalar:
    """As the one indeterminate of a rank runs from 0 to infinity."""
    return sum((_weighted(b, rank, 0, _half_moments(b, rank)) for b in _nonzero(x, rank)), ZERO)


def over_unit_interval(x: Scalar, rank: int) -> Scalar:
    """As the one indeterminate of a rank runs from 0 to 1."""
    return sum((_weighted(b, rank, 0, _unit_moments(b, rank)) for b in _nonzero(x, rank)), ZERO)


def _nonzero(x: Scalar, rank: int) -> tuple[Bell, ...]:
    return () if is_plain_zero(x) else bells_of(x, rank)


def _quadratic(bell: Bell, rank: int, number: int) -> tuple[Scalar, Scalar, Scalar]:
    """The a, b and c with which the exponent is c + b x - a x^2."""
    c, b, a, *higher = *powers_in(bell.exponent, rank, number), ZERO, ZERO
    if not all(map(is_plain_zero, higher)):
        raise Unsettled
    return -a, b, c


def _require_decay(rate: Scalar) -> None:
    if not numbers.is_real(rate) or numbers.sign(rate) <= 0:
        raise Unsettled


def _weighted(bell: Bell, rank: int, number: int, moments: Iterator[Scalar]) -> Scalar:
    """`moments` are the integrals with each power of the indeterminate as the amplitude."""
    pairs = zip(powers_in(bell.amplitude, rank, number), moments, strict=False)
    return sum((c * moment for c, moment in pairs), ZERO)


def _gaussian_moments(a: Scalar, b: Scalar, area: Scalar, at_end: Scalar) -> Iterator[Scalar]:
    """By parts: 2a I(k + 1) = b I(k) + k I(k - 1), and for k = 0 the value at a finite end."""
    scale, rest = numbers.reciprocal(2 * a), at_end
    for k in count(1):
        yield area
        area, rest = (b * area + rest) * scale, k * area


def _bell_area(a: Scalar, b: Scalar, c: Scalar) -> Scalar:
    _require_decay(a)
    width = numbers.reciprocal(a)
    root = elementary.real_power(elementary.constant("pi") * width, HALF)
    return root * elementary.exp(c + b * b * width * fmpq(1, 4))


def _over_line(bell: Bell, rank: int, number: int) -> Scalar:
    a, b, c = _quadratic(bell, rank, number)
    area = _bell_area(a, b, c)
    return _weighted(bell, rank, number, _gaussian_moments(a, b, ONE, ZERO)) * area


def _half_moments(bell: Bell, rank: int) -> Iterator[Scalar]:
    a, b, _ = _quadratic(bell, rank, 0)
    if not (is_plain_zero(a) or is_plain_zero(b)):
        if bell.power:
            raise Unsettled
        area = _bell_area(a, b, ZERO)
        tail = special.value("erfc", -b * HALF * elementary.real_power(a, -HALF))
        yield from _gaussian_moments(a, b, area * tail * HALF, ONE)
    rate, step = (-b, ONE) if is_plain_zero(a) else (a, HALF)
    _require_decay(numbers.parts(rate)[0])
    _require_decay(bell.power + 1)
    for k in count(1):  # Euler's integral
        order = (bell.power + k) * step
        yield step * special.value("gamma", order) * elementary.principal_power(rate, -order)


def _unit_moments(bell: Bell, rank: int) -> Iterator[Scalar]:
    a, b, _ = _quadratic(bell, rank, 0)
    if bell.power or not is_plain_zero(a):
        raise Unsettled
    if is_plain_zero(b):
        yield from (fmpq(1, k) for k in count(1))
    if numbers.is_zero(b):
        raise Unsettled
    end, scale, rest = elementary.exp(b), numbers.reciprocal(b), ONE
    for k in count(1):
        yield (moment := (end - rest) * scale)
        rest = k * moment
