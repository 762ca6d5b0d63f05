"""Derivatives, limits, maxima and means keep their givens, their branches and their domains."""

import pytest
import sympy as sp
from sympy import Abs, Eq, Interval, Max, Min, Q, sqrt

import eefsym as ee

n, p = sp.symbols("n p", integer=True, positive=True)
x, y, z = sp.symbols("x y z", real=True)
c = sp.Symbol("c", positive=True)
u, s, w, v = (sp.MatrixSymbol(name, n, 1) for name in "uswv")
A, C, H = sp.MatrixSymbol("A", n, n), sp.MatrixSymbol("C", n, n), sp.MatrixSymbol("H", n, p)
In = sp.Identity(n)
P = H * (H.T * H).I * H.T


@pytest.mark.parametrize(
    ("expr", "variable", "given"),
    [
        (x**2, y, [Eq(y, 2 * x)]),
        (x * y, y, [Eq(2 * x, y)]),
        (y, x, [Eq(x**2 + y**2, 1)]),
        (z, y, [Eq(y, 2 * x), Eq(z, x**2)]),
        (x**2, z, [Eq(y, 2 * x), Eq(z, y + 1)]),
        (x**2, y, [Eq(y, c * x)]),
        (sp.Trace(u.T * u), w, [Eq(w, A * u)]),
    ],
)
def test_no_symbol_is_held_fixed_that_an_equation_ties_to_the_variable(expr, variable, given):
    with pytest.raises(ee.UnsupportedError, match="ties it to"):
        ee.diff(expr, variable, given=given)
    slope = sp.Derivative(expr, variable, evaluate=False)
    assert ee.check(slope, ee.diff(expr, variable), given).status == "undecided"


def test_an_equation_in_several_symbols_picks_the_point():
    cost = sp.Trace((s - A * u).T * (s - A * u))
    assert ee.check(sp.Derivative(cost, u, evaluate=False), 0, [Eq(A.T * A * u, A.T * s)])


@pytest.mark.parametrize(
    "function",
    [
        sqrt(x**2 + x * Abs(x)),
        sqrt(Max(0, x**2 - y**2)),
        sqrt(x + Abs(x)) * y + x,
        Max(0, x) ** sp.Rational(1, 3),
        Abs(Min(0, x) * y),
        sp.acos(Min(1, x**2)) * x,
        sp.exp(sqrt(sp.Piecewise((x, x > 0), (0, True)))),
        sqrt(sqrt(x**2 + 2 * x + 1) + x + 1),
    ],
    ids=str,
)
def test_a_derivative_is_right_on_every_branch(function):
    slope, step = ee.diff(function, x), sp.Rational(1, 10**20)
    for point in (sp.Rational(k, 2) for k in (-5, -1, 1, 5)):
        low, high = (function.subs({x: point + shift, y: 2}) for shift in (-step, step))
        gap = slope.subs({x: point, y: 2}) - (high - low) / (2 * step)
        assert abs(gap.evalf(60)) < 1e-15, point


def test_a_clipped_root_has_slope_zero_through_a_definition():
    given = [Eq(z, Max(0, x))]
    assert ee.check(ee.diff(sqrt(z), x, given=given), 0, [*given, x < 0]).conditions == ()


@pytest.mark.parametrize("field", [{}, {"complex": True}])
def test_a_magnitude_is_not_differentiated_as_if_its_variable_were_real(field):
    q = sp.Symbol("q", **field)
    assert not ee.check(sp.Derivative(Abs(q) ** 2, q), 2 * q)
    assert ee.check(ee.diff(Abs(q) ** 2, q, given=[Q.real(q)]), 2 * q, [Q.real(q)])


@pytest.mark.parametrize(
    ("variable", "point", "given", "direction"),
    [(x, 0, [x < 0], "+"), (c, 0, [], "-"), (c, -sp.oo, [], "+"), (x, y, [x >= y], "+-")],
)
def test_a_limit_is_not_taken_from_a_side_that_is_ruled_out(variable, point, given, direction):
    with pytest.raises(ee.InputError, match="ruled out"):
        ee.limit(Abs(variable) / (1 + Abs(variable)), variable, point, given, direction)


def test_a_maximum_stays_within_the_sign_of_its_variable():
    up, down = sp.Symbol("t", nonnegative=True), sp.Symbol("t", nonpositive=True)
    best = ee.maximize(-((up + 1) ** 2), up, Interval(x, 1))
    assert [best.argmax.subs(x, start) for start in (-3, sp.S.Half)] == [0, sp.S.Half]
    assert ee.maximize(-((down - 1) ** 2), down, Interval(-1, x)).argmax.subs(x, 3) == 0
    assert ee.maximize(-((up + 1) ** 2), up, Interval(x, 1), [x < 0]).argmax == 0


@pytest.mark.parametrize(
    ("kind", "interval"),
    [("positive", Interval(x, 1)), ("nonzero", Interval(-1, 1)), ("positive", Interval(-1, 1))],
)
def test_no_maximum_is_placed_where_its_variable_cannot_be(kind, interval):
    t = sp.Symbol("t", **{kind: True})
    with pytest.raises(ee.InputError):
        ee.maximize(-(t**2), t, interval)


@pytest.mark.parametrize(
    ("expr", "given"),
    [
        (w * u.T, [Eq(u, s + w)]),
        (w * w.T, [Eq(u - w, s)]),
        (v * u.T, [Eq(u, s + w), Eq(v, A * w)]),
        (u, [sp.Trace(u.T * u) < 1]),
        (u, [Eq(u, s)]),
        (u * u.T, [Eq(s, 2 * u)]),
    ],
)
def test_a_mean_drops_no_given_about_its_variable(expr, given):
    with pytest.raises(ee.InputError):
        ee.expect(expr, u, ee.Gaussian(s, In), given=given)


def test_a_model_may_stand_beside_the_law_that_it_gives():
    law = ee.Gaussian(s, In)
    assert ee.check(ee.expect(u * u.T, u, law, given=[Eq(u, s + w)]), In + s * s.T)
    assert ee.check(ee.expect(w * u.T, u, law, given=[Eq(w, u - s)]), In)


INDEFINITE = {
    "reflection": (In - 2 * P, []),
    "householder": (In - 2 * u * u.T / sp.Trace(u.T * u), []),
    "named": (C, [Eq(C, In - 3 * P)]),
    "negated": (-C, [Q.positive_definite(C)]),
    "negative gram": (-H * H.T, []),
    "negative by given": (C, [Q.positive_definite(-C)]),
    "congruent": (A * (In - 2 * P) * A.T, []),
    "kronecker": (sp.KroneckerProduct(In - 2 * P, In), []),
    "skew": (A - A.T, []),
    "scale by given": (x * In, [x < 0]),
    "weight by given": (In + x * P, [x < -1]),
    "explicit": (sp.Matrix([[c, 2 * c], [2 * c, c]]), []),
    "explicit with two negative": (c * (2 * sp.ones(3) - sp.eye(3)), []),
    "unsymmetric": (sp.Matrix([[c, 1], [0, c]]), []),
    "blocks": (sp.BlockMatrix([[In, 2 * In], [2 * In, In]]), []),
}


@pytest.mark.parametrize("name", INDEFINITE)
def test_an_indefinite_matrix_is_no_covariance(name):
    cov, given = INDEFINITE[name]
    white = ee.Gaussian(0, sp.Identity(cov.rows))
    draw = sp.MatrixSymbol("draw", cov.rows, 1)
    for use in (
        lambda law: ee.kl(law, white, given),
        lambda law: ee.kl(white, law, given),
        lambda law: ee.entropy(law, given),
        lambda law: ee.expect(draw * draw.T, draw, law, given),
    ):
        with pytest.raises(ee.InputError, match="not a covariance"):
            use(ee.Gaussian(0, cov))
