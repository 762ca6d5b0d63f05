from datetime import date, datetime, timedelta, timezone

import numpy as np
import pytest
from numpy.testing import assert_allclose

from eefsym import InputError, ShapeError, select, select_ar, select_polynomial
from tests.selection.exact import exact_rss, powers

NIST = {"filip": 12, "pontius": 5, "wampler4": 8, "wampler5": 8, "norris": 3}


@pytest.mark.parametrize(("name", "degree"), NIST.items())
def test_nist_sets_match_exact_arithmetic(data_set, assert_matches, name, degree):
    data = data_set(name)
    assert_matches(select_polynomial(data["x"], data["y"], degree), name)
    unix_time = 1.7e9 + 86_400 * data["x"]
    assert_matches(select_polynomial(unix_time, data["y"], degree), name, rtol=1e-10)


def test_wampler_has_its_certified_coefficients(data_set):
    data = data_set("wampler4")
    assert_allclose(select_polynomial(data["x"], data["y"], 8).coefficients_at(5), 1, rtol=1e-8)


@pytest.mark.parametrize(
    "t",
    [
        1.7e9 + np.arange(40) / 1000,
        1_700_000_000_000_000_000 + 7 * np.arange(40),
        np.geomspace(1e-6, 1e6, 40),
        np.append(np.linspace(0, 1, 39), 1e6),
        np.append(np.arange(20), 1e7 + np.arange(20)),
        np.linspace(-1e-200, 3e-200, 40),
        np.linspace(3e200, -1e200, 40),
    ],
    ids=["milliseconds", "nanoseconds", "geometric", "outlier", "clusters", "tiny", "huge"],
)
def test_awkward_abscissae_keep_their_digits(rng, t):
    x = 1e9 + np.sin(np.arange(40) / 9) + rng.normal(size=40) / 10
    assert_allclose(select_polynomial(t, x, 10).rss, exact_rss(powers(t, 10), x), rtol=1e-10)


def test_dates_serve_as_the_abscissa(rng):
    x = rng.normal(size=30)
    dates = np.datetime64("2024-01-01", "ns") + np.arange(30) * np.timedelta64(1, "h")
    assert_allclose(select_polynomial(dates, x).rss, select_polynomial(range(30), x).rss)


def test_offsets_and_units_change_no_choice(rng):
    t = rng.uniform(-1, 1, 50)
    x = t - t**2 / 2 + rng.normal(size=(300, 50)) / 2
    before, after = select_polynomial(t, x), select_polynomial(1.7e9 - 3600 * t, 1e5 - x / 100)
    for criterion, chosen in before.best.items():
        assert len(set(chosen)) > 2
        assert (after.best[criterion] == chosen).all()


@pytest.mark.parametrize("degree", range(7))
@pytest.mark.parametrize("t", [np.arange(30), np.linspace(-1, 3, 500)])
def test_an_exact_polynomial_is_recovered(rng, t, degree):
    coefficients = rng.normal(size=degree + 1)
    s = select_polynomial(t, np.polynomial.polynomial.polyval(t, coefficients))
    assert set(s.best.values()) == {degree}
    assert_allclose(s.coefficients["mdl"], coefficients, atol=1e-6)


def test_the_fit_evaluates_accurately_at_unix_times(rng):
    t = 1.7e9 + np.arange(100)
    x = np.cos(np.arange(100) / 20) + rng.normal(size=(2, 100)) / 100
    s = select_polynomial(t, x)
    assert np.sum((x[1] - s.polynomial(8, series=1)(t)) ** 2) == pytest.approx(s.rss[1, 8])


def test_complex_data_are_two_real_fits(rng):
    t, (real, imaginary) = np.arange(40), rng.normal(size=(2, 40))
    both, parts = (
        select_polynomial(t, real + 1j * imaginary),
        select_polynomial(t, [real, imaginary]),
    )
    assert_allclose(both.rss, parts.rss.sum(axis=0))
    assert_allclose(both.coefficients_at(3), [1, 1j] @ parts.coefficients_at(3))


@pytest.mark.parametrize("distinct", [1, 3])
def test_repeated_abscissae_bound_the_degree(rng, distinct):
    t = np.tile(0.1 * np.arange(distinct), 20)
    s = select_polynomial(t, 1000 * t**2 + rng.normal(size=len(t)), 5)
    assert s.parameters.tolist() == np.minimum(s.orders, distinct - 1).tolist()
    assert set(s.best.values()) == {distinct - 1}


def test_the_default_degree_suits_the_sample(rng):
    assert [select_polynomial(range(n), rng.normal(size=n)).orders[-1] for n in (2, 9, 99)] == [
        0,
        3,
        12,
    ]


@pytest.mark.parametrize(
    ("t", "max_order", "error", "message"),
    [
        ([0, 1, 2, 3], 3, InputError, "highest possible order is 2"),
        ([0, 1, 2, 3], -1, InputError, "at least 0"),
        ([0, 1, 2, 3], 1.5, InputError, "must be an integer"),
        ([0, np.nan, 2, 3], 0, InputError, r"t\[1\] is NaN"),
        ([0, 1, 2, 3j], 1, InputError, "t must be real"),
        (np.array([0, 1, "NaT", 3], "m8[s]"), 1, InputError, r"t\[2\] is NaT"),
        ([0, 1, 2], 1, ShapeError, r"\(3,\).*\(4,\)"),
    ],
)
def test_bad_input_is_refused_with_its_cause(t, max_order, error, message):
    with pytest.raises(error, match=message):
        select_polynomial(t, [1, 0, 4, 2], max_order)


@pytest.mark.parametrize(
    "start", [date(2020, 1, 1), datetime(2020, 1, 1, tzinfo=timezone(timedelta(hours=2)))]
)
def test_python_dates_serve_as_the_abscissa(start):
    days = np.arange(30)
    x = days**2 / 9 + np.random.default_rng(0).normal(size=30)
    dates = [start + timedelta(int(day)) for day in days]
    assert_allclose(select_polynomial(dates, x, 4).rss, select_polynomial(days, x, 4).rss)


@pytest.mark.parametrize(
    "choose",
    [lambda t, x: select_polynomial(t, x, 3), lambda t, x: select(x, t), lambda t, x: select_ar(x)],
    ids=["polynomial", "linear", "autoregression"],
)
def test_a_column_is_one_series(choose):
    t, x = np.random.default_rng(0).normal(size=(2, 30))
    assert np.array_equal(choose(t[:, None], x[:, None]).rss, choose(t, x).rss)
