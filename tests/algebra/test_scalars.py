from fractions import Fraction

import pytest
from flint import fmpq
from hypothesis import given, settings, strategies as st

from eefsym.polynomials import scalars

X, Y = scalars.generators(2)
POINT = (fmpq(1009, 7), fmpq(-13, 997))

# Each value comes with what Python's own fractions make of it at POINT.
LEAVES = st.sampled_from(
    [
        (X, Fraction(1009, 7)),
        (Y, Fraction(-13, 997)),
        (fmpq(2), Fraction(2)),
        (fmpq(0), Fraction(0)),
    ]
)
OPERATIONS = [
    lambda u, v: u + v,
    lambda u, v: u - v,
    lambda u, v: u * v,
    lambda u, v: u / v if v else u,
]
VALUES = st.recursive(
    LEAVES,
    lambda parts: st.builds(
        lambda operation, u, v: tuple(map(operation, u, v)),
        st.sampled_from(OPERATIONS),
        parts,
        parts,
    ),
    max_leaves=8,
)
quick = settings(derandomize=True, max_examples=100, deadline=None)


@quick
@given(VALUES)
def test_arithmetic_agrees_with_fractions(pair):
    value, expected = pair
    if isinstance(value, scalars.Ratio):
        value = value.num(*POINT) / value.den(*POINT)
    assert Fraction(int(value.p), int(value.q)) == expected


@quick
@given(VALUES, VALUES)
def test_equal_functions_have_one_form(first, second):
    u, v = first[0], second[0]
    assert (u + v) * (u - v) == u * u - v * v


@quick
@given(VALUES)
def test_factors_multiply_back(pair):
    product, parts = scalars.factors(pair[0])
    for part, count in parts:
        product *= scalars.power(part, count)
    assert product == pair[0]


def test_a_huge_power_is_refused_before_it_is_computed():
    with pytest.raises(scalars.TooLarge):
        scalars.power(X + Y, 10**9)
