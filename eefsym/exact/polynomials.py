"""Polynomials in real indeterminates: what is computed with one holds at all of its values.

Their coefficients are scalars of any lower rank. Whatever would depend on the value of an
indeterminate, such as a quotient or most signs, is `Unsettled`.
"""

from collections import Counter
from collections.abc import Callable
from math import prod

from flint import fmpq

from eefsym.budget import charge
from eefsym.exact import numbers
from eefsym.exact.numbers import ONE, ZERO, Number, Scalar, Unsettled

Monomial = tuple[int, ...]  # the numbers of its indeterminates, sorted, and repeated for powers
_MAX_PRODUCTS = 50_000  # of pairs of terms, in one multiplication
_MAX_DEGREE = 1000  # a monomial takes memory in proportion to it


class Polynomial(Number):
    __slots__ = ("coefficients", "is_positive", "rank")

    def __init__(self, rank: int, coefficients: dict[Monomial, Scalar], is_positive: bool) -> None:
        """`is_positive` says that the indeterminates of this rank stand for positive numbers."""
        self.rank, self.coefficients, self.is_positive = rank, coefficients, is_positive

    def plus(self, other: Scalar) -> Scalar:
        total = dict(self.coefficients)
        for monomial, c in self._terms(other).items():
            total[monomial] = total[monomial] + c if monomial in total else c
        return self.like(total)

    def times(self, other: Scalar) -> Scalar:
        terms, total = self._terms(other), dict[Monomial, Scalar]()
        if (work := len(terms) * len(self.coefficients)) > _MAX_PRODUCTS:
            raise Unsettled
        charge(work / 8)
        for first, c in self.coefficients.items():
            for second, d in terms.items():
                if len(first) + len(second) > _MAX_DEGREE:
                    raise Unsettled
                both = tuple(sorted(first + second))
                total[both] = total[both] + c * d if both in total else c * d
        return self.like(total)

    def reciprocal(self) -> Scalar:
        raise Unsettled

    def conjugate(self) -> Scalar:
        return self.like({m: numbers.conjugate(c) for m, c in self.coefficients.items()})

    def is_real(self) -> bool:
        if not all(map(numbers.is_real, self.coefficients.values())):
            raise Unsettled
        return True

    def sign(self) -> int:
        """It has a sign if all its terms have the same one, as those of 1 + x**2 do."""
        is_even = () in self.coefficients and all(m[::2] == m[1::2] for m in self.coefficients)
        if self.is_real() and (self.is_positive or is_even):
            first, *others = set(map(numbers.sign, self.coefficients.values()))
            if not others:
                return first
        raise Unsettled

    def _terms(self, x: Scalar) -> dict[Monomial, Scalar]:
        return x.coefficients if getattr(x, "rank", 0) == self.rank else {(): x}

    def like(self, coefficients: dict[Monomial, Scalar]) -> Scalar:
        """Another polynomial in the same indeterminates."""
        kept = {m: c for m, c in coefficients.items() if type(c) is not fmpq or c}
        return Polynomial(self.rank, kept, self.is_positive) if any(kept) else kept.get((), ZERO)


def indeterminate(rank: int, number: int, is_positive: bool = False) -> Polynomial:
    return Polynomial(rank, {(number,): ONE}, is_positive)


def integrated(x: Scalar, rank: int, moment: Callable[[int, int], Scalar]) -> Scalar:
    """The total over independent indeterminates. `moment(number, power)` is that of one power."""
    if getattr(x, "rank", 0) > rank:
        raise Unsettled
    terms = x.coefficients if getattr(x, "rank", 0) == rank else {(): x}
    return sum(
        (prod((moment(*pair) for pair in Counter(m).items()), start=c) for m, c in terms.items()),
        ZERO,
    )
