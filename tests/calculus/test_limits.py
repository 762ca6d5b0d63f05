from functools import partial
from itertools import pairwise

import pytest
import sympy as sp
from hypothesis import given, settings, strategies as st
from sympy import exp, log, oo, sqrt

import eefsym as ee
from eefsym.algebra import build
from eefsym.algebra.build import inv
from tests.calculus.symbols import (
    A,
    B,
    D,
    H,
    In,
    Ip,
    P,
    R,
    a,
    c,
    close,
    eta,
    instance,
    logdet,
    n,
    number,
    ones,
    p,
    pd,
    s,
    tr,
)


def agrees_near_the_point(expr, point, given=()):
    values = instance()
    near = values | {c: sp.Integer(10) ** (25 if point is oo else -25)}
    return close(number(ee.limit(expr, c, point, given), values), number(expr, near), digits=9)


@pytest.mark.parametrize(
    ("expr", "point"),
    [
        (inv(H.T * H + c * Ip) * H.T, 0),
        (inv(In + c * H * H.T), oo),
        (inv(R + c * H * D * H.T), oo),
        (s * (In + eta * c / (1 + c - eta * c) * P), oo),
        (logdet(In + c * R) / c, 0),
        (logdet(s * In + c * H * H.T) - p * log(c), oo),
        (c * (inv(A + B / c) - inv(A)), oo),
    ],
    ids=range(7),
)
def test_limit_is_the_value_near_the_point(expr, point):
    assert agrees_near_the_point(expr, point, [pd(R), pd(D)])


def vanishing_scalars():
    def grow(parts):
        return st.one_of(
            st.builds(build.add, parts, parts),
            st.builds(lambda f, h: build.mul(f, build.inv(1 + h)), parts, parts),
            st.builds(lambda f: log(1 + f), parts),
            st.builds(lambda f: exp(f) - 1, parts),
            st.builds(lambda f: sqrt(4 + f) - 2, parts),
        )

    return st.recursive(
        st.sampled_from([c, -s * c, c**2, c * tr(inv(A + c * B))]), grow, max_leaves=4
    )


@settings(max_examples=25, derandomize=True, deadline=None)
@given(vanishing_scalars())
def test_random_slopes_are_the_value_near_zero(function):
    assert agrees_near_the_point(build.mul(function, 1 / c), 0)


@pytest.mark.parametrize("operation", [ee.diff, partial(ee.limit, point=0)])
def test_a_chain_too_long_to_write_out_is_refused(operation):
    states = [c * A, *[sp.MatrixSymbol(f"S{i}", n, n) for i in range(40)]]
    chain = [sp.Eq(new, old * inv(old + R) * old) for old, new in pairwise(states)]
    with pytest.raises(ee.UnsupportedError, match="written out"):
        operation(states[-1], c, given=chain)


def test_a_size_may_grow():
    information = tr(ones.T * inv(In + c * ones * ones.T) * ones)
    assert ee.limit(information, n, oo) == 1 / c


def test_a_scalar_may_diverge():
    assert ee.limit(-p * log(1 + c) / 2, c, oo) == -oo


def test_a_result_never_hides_what_it_assumes():
    with pytest.raises(ee.UnsupportedError, match="a may vanish"):
        ee.limit(1 / (1 + a * c), c, oo)
    assert ee.limit(1 / (1 + a * c), c, oo, given=[a > 0]) == 0


def test_sides_that_differ_are_named():
    with pytest.raises(ee.UndefinedError, match="1 from above and -1 from below"):
        ee.limit(sp.Abs(a) / a, a, 0, direction="+-")


@pytest.mark.parametrize("arguments", [(A, 0), (c, c), (c, 0, (), "up")])
def test_bad_input_is_refused(arguments):
    with pytest.raises(ee.InputError):
        ee.limit(c * A, *arguments)
