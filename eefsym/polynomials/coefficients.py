"""Takes a scalar apart, for a search or a short form. No proof rests on it."""

from collections.abc import Iterable

from eefsym.meter import charge
from eefsym.polynomials.scalars import (
    Ratio,
    Scalar,
    denominator,
    kept,
    numerator,
    printing_effort,
    whole,
)


def coefficients_in(value: Scalar, variable: Ratio) -> list[Scalar]:
    """The numerator's coefficients by rising power of `variable`."""
    if not isinstance(value, Ratio):
        return [value]
    charge(printing_effort(value, value.size))
    return list(_coefficients(value, variable))


def common_factor(values: Iterable[Scalar]) -> Scalar:
    """The factor that leaves coprime polynomials when taken out; the first one is then monic."""
    first, *rest = values
    common = first
    for value in rest:
        ratio = value / common
        if isinstance(ratio, Ratio):
            common /= denominator(ratio)
    return common


@kept
def _coefficients(value: Ratio, variable: Ratio) -> list[Scalar]:
    if variable.variables.isdisjoint(value.variables):
        return [numerator(value)]
    found, rest = [], value.num
    while not rest.is_zero():
        rest, coefficient = divmod(rest, variable.num)
        found.append(whole(coefficient))
    return found
