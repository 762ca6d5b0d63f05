import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.signal import lfilter

from eefsym import InputError, select, select_ar


@pytest.mark.parametrize(
    ("name", "column", "order"),
    [("sunspots", "sunspots", 20), ("log_lynx", "lynx", 20), ("lh", "lh", 8)],
)
def test_public_series_match_exact_arithmetic(data_set, assert_matches, name, column, order):
    x = data_set(column)[column]
    assert_matches(select_ar(np.log(x) if name == "log_lynx" else x, order), name)


def test_an_order_has_one_aic_on_the_common_sample(data_set):
    # statsmodels 7143: its search gave 55.7105 and its fit 63.6246. This counts the variance.
    assert select_ar(data_set("lh")["lh"], 8).scores["aic"][2] == pytest.approx(57.7105, abs=5e-5)


@pytest.mark.parametrize("pole", [0.6, 0.6j])
def test_coefficients_are_the_intercept_and_then_the_lags(rng, pole):
    x = 7 + lfilter([1], [1, -pole, 0.3], rng.normal(size=200))
    lags = np.column_stack([np.ones(195), x[4:-1], x[3:-2]])
    assert_allclose(select_ar(x, 5).coefficients_at(2), np.linalg.lstsq(lags, x[5:])[0])


@pytest.mark.parametrize(("unit", "offset"), [(1, 1e10), (-1e-200, 0), (1e200, 1e203)])
def test_offsets_and_units_change_no_choice(rng, unit, offset):
    x = lfilter([1], [1, -0.3, 0.2], rng.normal(size=(100, 80)))
    before, after = select_ar(x, 6), select_ar(unit * x + offset, 6)
    for criterion, chosen in before.best.items():
        assert len(set(chosen)) > 2
        assert (after.best[criterion] == chosen).all()


@pytest.mark.parametrize(
    ("x", "order"),
    [
        (np.full(50, 0.1), 0),
        (np.arange(50), 1),
        (np.arange(50_000), 1),
        (0.9 ** np.arange(50), 1),
        (np.exp(0.4j * np.arange(50)), 1),
        (100 + np.sin(0.3 * np.arange(1000)), 2),
    ],
)
def test_an_exact_recurrence_is_chosen_at_its_own_order(x, order):
    assert set(select_ar(x, 6).best.values()) == {order}


@pytest.mark.parametrize("dtype", [float, complex])
def test_a_batch_gives_what_its_series_give_alone(rng, dtype):
    x = lfilter([1], [1, -0.5 if dtype is float else 0.5j], rng.normal(size=(400, 60)))
    x[1], x[2], x[399] = 4, np.sin(np.arange(60)), 1e200 * x[399]
    batch = select_ar(x, 4)
    for index in (0, 1, 2, 3, 398, 399):
        alone = select_ar(x[index], 4)
        assert_allclose(batch.coefficients_at(2)[index], alone.coefficients_at(2), atol=1e-12)
        for criterion, order in alone.best.items():
            assert batch.best[criterion][index] == order
            assert_allclose(batch.scores[criterion][index], alone.scores[criterion], rtol=1e-9)


@pytest.mark.parametrize("place", [0, 17, 39])
@pytest.mark.parametrize("length", [40, 10_000])
def test_a_nan_is_named_wherever_it_lies(rng, place, length):
    x = rng.normal(size=(3, length))
    x[2, place] = np.nan
    with pytest.raises(InputError, match=rf"x\[2, {place}\] is NaN"):
        select_ar(x, 5)


def test_the_order_is_bounded_by_the_common_sample(rng):
    x = rng.normal(size=20)
    assert select_ar(x, 9).n == 11
    assert select_ar(x, 0).rss == pytest.approx([20 * x.var()])
    with pytest.raises(InputError, match="highest possible order is 9"):
        select_ar(x, 10)


@pytest.mark.parametrize(
    "denominator",
    [[1, -0.5], [1, 0.5j, 0.2], [1, -1.6, 0.9], [1, -0.999], [1, -2, 1]],
    ids=["mild", "complex", "resonant", "persistent", "integrated"],
)
@pytest.mark.parametrize("transient", [0, 1e7])
def test_a_long_series_keeps_its_digits_however_it_is_conditioned(rng, denominator, transient):
    x = 1e6 + lfilter([1], denominator, rng.normal(size=40_000))
    x[0] += transient
    lags = np.column_stack([x[4 - lag : -lag] for lag in range(1, 5)])
    s, by_qr = select_ar(x, 4), select(x[4:], lags, intercept=True)
    assert_allclose(s.rss, by_qr.rss, rtol=1e-11)
    assert_allclose(s.coefficients_at(3), by_qr.coefficients_at(3), rtol=1e-7)
    assert select_ar(x * 1e-160, 4).best == select_ar(x * 1e160, 4).best == s.best
