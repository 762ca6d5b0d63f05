"""Sums of polynomials times exponentials of polynomials.

Bells, decays and waves are of this kind, and so are their products and their slopes. As with a
`Polynomial`, what is computed holds at every value of the indeterminates.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from flint import fmpq

from eefsym.budget import charge
from eefsym.exact import numbers
from eefsym.exact.numbers import ONE, ZERO, Number, Scalar, Unsettled
from eefsym.exact.polynomials import Polynomial

_MAX_BELLS = 32  # in one sum


@dataclass(frozen=True)
class Bell:
    """`amplitude * exp(exponent) * x**power`. The exponent has no constant term.

    The power is 0, unless the only indeterminate x is positive.
    """

    amplitude: Scalar
    exponent: Scalar = ZERO
    power: fmpq = ZERO


class Bells(Number):
    """A sum of bells. Its rank is one above that of the polynomials in them."""

    __slots__ = ("bells", "rank")

    def __init__(self, rank: int, bells: Iterable[Bell]) -> None:
        self.rank, self.bells = rank, tuple(bells)

    def plus(self, other: Scalar) -> Scalar:
        return self._with((*self.bells, *bells_of(other, self.rank - 1)))

    def times(self, other: Scalar) -> Scalar:
        return self._with(
            Bell(a.amplitude * b.amplitude, a.exponent + b.exponent, a.power + b.power)
            for a in self.bells
            for b in bells_of(other, self.rank - 1)
        )

    def reciprocal(self) -> Scalar:
        return self.raised(-ONE, numbers.reciprocal)

    def raised(self, count: Scalar, of_amplitude: Callable[[Scalar], Scalar]) -> Scalar:
        """A power of a single bell, given how to take that power of its amplitude."""
        bell = self.only()
        if bell.power and type(count) is not fmpq:
            raise Unsettled
        power = bell.power * count if bell.power else ZERO
        return self._with([Bell(of_amplitude(bell.amplitude), bell.exponent * count, power)])

    def only(self) -> Bell:
        if len(self.bells) > 1:
            raise Unsettled
        return self.bells[0]

    def conjugate(self) -> Scalar:
        mirror = numbers.conjugate
        return self._with(
            Bell(mirror(b.amplitude), mirror(b.exponent), b.power) for b in self.bells
        )

    def is_real(self) -> bool:
        if not all(numbers.is_real(x) for b in self.bells for x in (b.amplitude, b.exponent)):
            raise Unsettled
        return True

    def sign(self) -> int:
        self.is_real()
        first, *others = {numbers.sign(bell.amplitude) for bell in self.bells}
        if others:
            raise Unsettled
        return first

    def _with(self, bells: Iterable[Bell]) -> Scalar:
        kept: list[Bell] = []
        for bell in bells:
            charge(1 + len(kept) / 4)
            place = next((k for k, other in enumerate(kept) if _are_alike(bell, other)), None)
            if place is not None:
                kept[place] = replace(bell, amplitude=bell.amplitude + kept[place].amplitude)
            elif len(kept) < _MAX_BELLS:
                kept.append(bell)
            else:
                raise Unsettled
        kept = [bell for bell in kept if not is_plain_zero(bell.amplitude)]
        if all(_are_alike(bell, Bell(ONE)) for bell in kept):
            return sum((bell.amplitude for bell in kept), ZERO)
        return Bells(self.rank, kept)


def is_plain_zero(x: Scalar) -> bool:
    return type(x) is fmpq and not x


def _are_alike(first: Bell, second: Bell) -> bool:
    gap = numbers.difference(first.exponent, second.exponent)
    return first.power == second.power and is_plain_zero(gap)


def bells_of(x: Scalar, rank: int) -> tuple[Bell, ...]:
    """A scalar as a sum of bells in the indeterminates of a rank."""
    return x.bells if type(x) is Bells and x.rank == rank + 1 else (Bell(x),)


def exponential(x: Polynomial) -> tuple[Scalar, Bells]:
    """The constant term of a polynomial, and the exponential of the rest."""
    rest = {monomial: c for monomial, c in x.coefficients.items() if monomial}
    bell = Bell(ONE, Polynomial(x.rank, rest, x.is_positive))
    return x.coefficients.get((), ZERO), Bells(x.rank + 1, [bell])


def as_a_power(x: Polynomial) -> Bells:
    """A multiple of a power of the first indeterminate, which must be positive and the only one."""
    (monomial, c), *others = x.coefficients.items()
    if others or any(monomial) or not x.is_positive:
        raise Unsettled
    return Bells(x.rank + 1, [Bell(c, ZERO, fmpq(len(monomial)))])


def powers_in(x: Scalar, rank: int, number: int) -> Iterator[Scalar]:
    """The coefficient of each power of one indeterminate in a polynomial, from the lowest."""
    if type(x) is not Polynomial or x.rank != rank:
        yield x
        return
    for power in range(1 + max(monomial.count(number) for monomial in x.coefficients)):
        own = ((m, c) for m, c in x.coefficients.items() if m.count(number) == power)
        yield x.like({tuple(k for k in m if k != number): c for m, c in own})
