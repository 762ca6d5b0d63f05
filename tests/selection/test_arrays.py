"""Data in every form that holds more than a double does, or holds a missing value."""

from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from eefsym import InputError, LimitError, select, select_ar, select_polynomial, select_transform

STEPS = np.arange(40)
NOISE = np.random.default_rng(0).integers(-2, 3, (3, 40))
TREND = 3 * STEPS + NOISE[0]
EPOCH = 1_700_000_000_000_000_001

FORMS = {
    "int64": lambda k: k + EPOCH,
    "negative": lambda k: k - (2**63 - 200),
    "uint64": lambda k: (k + 200).astype(np.uint64) + np.uint64(2**64 - 900),
    "below 2**53": lambda k: k + 2**53 - 900,
    "list": lambda k: (k + EPOCH).tolist(),
    "long integers": lambda k: k.astype(object) + 10**30,
    "Decimal": lambda k: k.astype(object) + Decimal("1700000000000000000.1"),
    "Fraction": lambda k: k.astype(object) + Fraction(10**25, 3),
    "datetime64": lambda k: (k + EPOCH).astype("M8[ns]"),
    "timedelta64": lambda k: (k + EPOCH).astype("m8[ns]"),
    "timedelta": lambda k: [timedelta(20_000, 0, int(step)) for step in k],
    "datetime": lambda k: [datetime(2024, 1, 1, 0, 0, 0, 9 + int(step), UTC) for step in k],
    "nullable": lambda k: pd.Series(k + EPOCH, dtype="Int64"),
    "zoned": lambda k: pd.Series(pd.to_datetime(k + EPOCH, utc=True).tz_convert("Asia/Tokyo")),
    "unmasked": lambda k: np.ma.array(k + EPOCH, mask=False),
}
forms = pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
CALLS = {
    "polynomial x": lambda data: select_polynomial(STEPS, data, 3),
    "polynomial t": lambda data: select_polynomial(data, STEPS**2 + NOISE[1], 3),
    "ar": lambda data: select_ar(data, 3),
    "linear x": lambda data: select(data, np.c_[STEPS, NOISE[1]], intercept=True),
    "linear H": lambda data: select(STEPS, data, intercept=True),
    "transform X": lambda data: select_transform(data, STEPS),
    "transform Y": lambda data: select_transform(STEPS, data),
}
calls = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)


@forms
@calls
def test_an_offset_in_exact_data_changes_no_residual_and_no_choice(form, call):
    plain, moved = call(TREND), call(form(TREND))
    assert_allclose(moved.rss, plain.rss, rtol=1e-11)
    assert moved.best == plain.best
    assert not moved.exact.any()


@pytest.mark.skipif(np.finfo(np.longdouble).eps > 1e-18, reason="needs extended precision")
@calls
def test_long_doubles_are_rounded_as_long_doubles(call):
    plain, moved = call(TREND), call(TREND + np.longdouble(2**57))
    assert_allclose(moved.rss, plain.rss, rtol=1e-11)
    assert moved.best == plain.best


def test_the_intercept_takes_the_offset_back():
    big = 2**45
    line = 7 + 3 * STEPS
    assert_allclose(select_polynomial(STEPS, line + big, 1).coefficients_at(1), [7 + big, 3], 1e-14)
    assert_allclose(select_polynomial(STEPS + big, line, 1).coefficients_at(1), [7 - 3 * big, 3])
    assert_allclose(
        select_ar([line + big, line - big], 0).coefficients_at(0), [[big], [-big]], 1e-9
    )
    halving = 2 ** np.arange(39, 9, -1) + 2 * big
    assert_allclose(select_ar(halving, 1).coefficients_at(1), [big, 0.5])
    for H, intercept in ((STEPS + big, True), (np.c_[STEPS * 0 + 1, STEPS + big], False)):
        fit = select(line + 5 * big, H, intercept=intercept)
        assert_allclose(fit.coefficients["bic"], [7 + 2 * big, 3])
    affine = select_transform(NOISE[:2] + big, 2 * NOISE[:2] + 5 * big).coefficients["bic"]
    assert_allclose(affine, [[2, 0, 3 * big], [0, 2, 3 * big]], atol=1e-12)


@pytest.mark.parametrize("table", [pd.DataFrame, lambda c: list(zip(*c.values(), strict=True))])
def test_long_integers_beside_floats_are_not_rounded(table):
    H = table({"t": (STEPS + EPOCH).tolist(), "u": (NOISE[1] / 3).tolist()})
    plain = select(TREND, np.c_[STEPS, NOISE[1] / 3], intercept=True)
    assert_allclose(select(TREND, H, intercept=True).rss, plain.rss, rtol=1e-11)


def test_an_offset_that_no_constant_takes_out_is_refused():
    with pytest.raises(LimitError, match=r"x varies too little.*intercept=True"):
        select(TREND + EPOCH, np.c_[NOISE[1], STEPS * 0 + 1, STEPS])
    with pytest.raises(LimitError, match="H varies too little"):
        select(TREND, np.c_[STEPS + EPOCH, STEPS * 0 + 1])
    assert select(STEPS * 2**50, STEPS).best["bic"] == 1


@forms
def test_a_polynomial_takes_the_values_that_it_was_fitted_to(form):
    x = STEPS**2 / 9 + NOISE[0]
    expected = np.polynomial.Polynomial.fit(STEPS, x, 2)
    curve = select_polynomial(form(STEPS), x, 3).polynomial(2)
    assert_allclose(curve(form(STEPS)), expected(STEPS), atol=1e-10)
    assert_allclose(curve(form(STEPS + 45)[3]), expected(48))


@pytest.mark.skipif(np.finfo(np.longdouble).eps > 1e-18, reason="needs extended precision")
def test_arithmetic_on_a_fit_keeps_its_accuracy():
    line = select_polynomial(STEPS + EPOCH, STEPS, 1).polynomial(1)
    assert_allclose((2 * line + 1)(STEPS + EPOCH), 2 * STEPS + 1)


def test_timestamps_in_a_list_keep_their_nanoseconds():
    stamps = list(pd.to_datetime(EPOCH + 100 * STEPS, utc=True))
    s, plain = select_polynomial(stamps, TREND, 2), select_polynomial(STEPS, TREND, 2)
    assert_allclose(s.rss, plain.rss, rtol=1e-11)
    assert_allclose(s.polynomial(1)(stamps), plain.polynomial(1)(STEPS), atol=1e-10)


def test_a_fit_to_dates_takes_dates_in_any_unit():
    days = np.datetime64("2024-01-01") + STEPS
    line = select_polynomial(days, 2.0 * STEPS, 1).polynomial(1)
    noon = np.datetime64("2024-02-01T12", "ns")
    moments = [noon, noon.astype("M8[h]"), datetime(2024, 2, 1, 12), pd.Timestamp(noon, tz="UTC")]
    assert [line(moment) for moment in moments] == pytest.approx([63] * 4)
    assert [line(date(2024, 2, 1)), line(np.datetime64("2024-02"))] == pytest.approx([62, 62])
    assert [line(int(days[4].astype(int))), line.deriv()(noon)] == pytest.approx([8, 2])
    with pytest.raises(InputError, match="t holds durations, but this polynomial takes dates"):
        line(timedelta(3))
    monthly = select_polynomial(np.datetime64("2024-01") + STEPS, STEPS, 1).polynomial(1)
    assert monthly(np.datetime64("2025")) == pytest.approx(12)
    with pytest.raises(InputError, match="no fixed number"):
        monthly(noon)


HOLED = np.ma.masked_where(STEPS == 2, TREND)
DATES = [date(2024, 1, 1) + timedelta(int(step)) for step in STEPS]
MISSING = {
    "masked array": HOLED,
    "masked value in a list": list(HOLED),
    "masked value among objects": np.array(list(HOLED), object),
    "nullable integers": pd.Series(HOLED.tolist(), dtype="Int64"),
    "nullable floats": pd.array(HOLED.tolist(), dtype="Float64"),
    "nullable booleans": pd.array((HOLED > 9).tolist(), dtype="boolean"),
    "Decimal NaN": [Decimal("NaN" if value is None else value) for value in HOLED.tolist()],
    "zoned NaT": pd.to_datetime(HOLED.tolist(), utc=True),
    "NaT in a list": [*DATES[:2], pd.NaT, *DATES[3:]],
    "None among dates": [*DATES[:2], None, *DATES[3:]],
    "a number among dates": [*DATES[:2], 5, *DATES[3:]],
    "a zone among dates with none": [*DATES[:2], datetime(2024, 1, 3, tzinfo=UTC), *DATES[3:]],
}


@calls
@pytest.mark.parametrize("data", MISSING.values(), ids=MISSING)
def test_a_missing_or_foreign_value_is_named(call, data):
    with pytest.raises(InputError, match=r"^\w\[2\] is "):
        call(data)


def test_masks_are_seen_inside_lists_and_in_the_noise_variance():
    with pytest.raises(InputError, match=r"x\[0, 1, 2\] is masked"):
        select([(TREND, HOLED)], STEPS)
    with pytest.raises(InputError, match=r"H\[2, 1\] is masked"):
        select(TREND, list(np.ma.column_stack([STEPS, HOLED])))
    with pytest.raises(InputError, match=r"noise_var\[1\] is masked"):
        select([TREND, TREND], STEPS, np.ma.masked_equal([1, 9], 9))


def test_a_table_with_its_samples_down_the_columns_is_no_batch_of_short_series():
    with pytest.raises(InputError, match="last axis"):
        select_ar(NOISE.T)
