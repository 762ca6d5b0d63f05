import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from eefsym import InputError, LimitError, ShapeError, select
from tests.selection.exact import columns_of, exact_rss

seeds = st.integers(0, 2**32 - 1)
quick = settings(max_examples=60, derandomize=True, deadline=None)


def problem(rng, n=60, k=6, complex_data=False):
    """A signal weak enough that the choice hangs on the details."""

    def draw(*shape):
        return rng.normal(size=shape) + (1j * rng.normal(size=shape) if complex_data else 0)

    H = draw(n, k)
    return H[:, :3] @ draw(3) / 3 + draw(n), H


def least_squares(x, H):
    theta = np.linalg.lstsq(H, x)[0]
    return theta, np.linalg.norm(x - H @ theta) ** 2


@pytest.mark.parametrize("n", [9, 60, 20_001])
@pytest.mark.parametrize("complex_data", [False, True])
@pytest.mark.parametrize("constant", ["none", "intercept", "column"])
def test_every_order_matches_a_fit_of_its_own(rng, n, complex_data, constant):
    x, H = problem(rng, n, complex_data=complex_data)
    x, H = x + 3, H - 2
    if constant == "column":
        H[:, 0] = 2 - 1j if complex_data else -2
    intercept = constant == "intercept"
    s = select(x, H, intercept=intercept)
    full = np.column_stack([np.ones(n), H]) if intercept else H
    assert s.orders.tolist() == list(range(7))
    for order in s.orders:
        theta, rss = least_squares(x, full[:, : order + intercept])
        assert s.rss[order] == pytest.approx(rss, rel=1e-11)
        assert_allclose(s.coefficients_at(order), theta, atol=1e-10)
    assert_array_equal(s.coefficients["bic"], s.coefficients_at(s.best["bic"]))


def test_longley_matches_exact_arithmetic(data_set, assert_matches):
    data = data_set("longley")
    H = np.column_stack([data[f"x{j}"] for j in range(1, 7)])
    assert_matches(select(data["y"], H, intercept=True), "longley")


def test_offsets_in_the_data_and_the_columns_cost_no_digits(rng):
    t = 1.7e9 + np.arange(40.0)
    H = np.column_stack([np.ones(40), t, 1e11 + rng.normal(size=40)])
    x = 1e12 + 50 * np.arange(40) + rng.normal(size=40)
    assert_allclose(select(x, H).rss[1:], exact_rss(columns_of(H), x), rtol=1e-11)


@pytest.mark.skipif(np.finfo(np.longdouble).eps > 1e-18, reason="needs extended precision")
def test_a_close_fit_keeps_nine_digits(rng):
    H = rng.normal(size=(40, 5))
    x = H[:, :2] @ [1, 2] + 1e-9 * rng.normal(size=40)
    assert_allclose(select(x, H).rss[1:], exact_rss(columns_of(H), x), rtol=1e-9)


@quick
@given(seeds, st.integers(-140, 140), st.booleans(), st.booleans())
def test_choices_do_not_depend_on_units_or_signs(seed, exponent, known, complex_data):
    rng = np.random.default_rng(seed)
    x, H = problem(rng, complex_data=complex_data)
    units = rng.choice([-1, 1], 6) * 10.0 ** rng.uniform(-250, 250, 6)
    unit = -(10.0**exponent)
    before = select(x, H, 1.0 if known else None)
    after = select(x * unit, H * units, unit**2 if known else None)
    assert after.best == before.best
    assert_allclose(after.rss, before.rss * unit**2, rtol=1e-11)


@pytest.mark.parametrize("unit", [1e-300, 1e-170, 1e170, 1e300])
def test_data_whose_squares_leave_the_doubles_are_still_fitted(rng, unit):
    x, H = problem(rng)
    before, after = select(x, H), select(x * unit, H)
    assert after.best == before.best
    assert_allclose(after.scores["aic"], before.scores["aic"] + 120 * np.log(unit))
    assert_allclose(after.coefficients_at(6) / unit, before.coefficients_at(6))


@quick
@given(seeds, st.floats(-1e9, 1e9))
def test_with_an_intercept_constants_change_no_score(seed, offset):
    x, H = problem(np.random.default_rng(seed))
    before, after = select(x, H, intercept=True), select(x + offset, H - offset, intercept=True)
    assert after.best == before.best
    for criterion in before.scores:
        assert_allclose(after.scores[criterion], before.scores[criterion], atol=1e-4)


@quick
@given(seeds, st.integers(0, 6), st.sampled_from([None, 0.5]), st.sampled_from("fdD"))
def test_an_exact_fit_is_chosen_at_its_own_order(seed, order, noise_var, dtype):
    rng = np.random.default_rng(seed)
    H = problem(rng, complex_data=dtype == "D")[1].astype(dtype)
    s = select(H[:, :order] @ rng.uniform(2, 9, order).astype(dtype), H, noise_var)
    assert set(s.best.values()) == {order}
    assert_array_equal(s.exact, s.orders >= order)
    assert all(np.isfinite(scores).all() for scores in s.scores.values())


@pytest.mark.parametrize("weights", [[0, 0], [1, 0], [0.1, 0.7], [1e8, -1e-3]])
def test_a_dependent_column_adds_nothing(rng, weights):
    x, H = problem(rng)
    plain, padded = select(x, H), select(x, np.insert(H, 2, H[:, :2] @ weights, axis=1))
    same = [0, 1, 2, 2, 3, 4, 5, 6]
    assert padded.parameters.tolist() == same
    for criterion in plain.scores:
        assert_allclose(padded.scores[criterion], plain.scores[criterion][same], rtol=1e-11)
        assert padded.best[criterion] == same.index(plain.best[criterion])
    assert_allclose(padded.coefficients_at(7), np.insert(plain.coefficients_at(6), 2, 0))


def test_the_difference_of_two_large_columns_is_dependent(rng):
    x, H = problem(rng, k=3)
    H[:, 0] *= 1e9
    H[:, 1] = H[:, 0] + H[:, 2]
    assert select(x, H).parameters.tolist() == [0, 1, 2, 2]


@pytest.mark.parametrize("noise_var", [None, 2.0, [[1.0], [4.0]]])
def test_a_batch_gives_what_its_series_give_alone(rng, noise_var):
    H = rng.normal(size=(30, 4))
    x = rng.normal(size=(2, 3, 30)) + rng.normal(size=(2, 3, 2)) @ H[:, :2].T
    x[0, 1], x[1, 1], x[1, 2] = 0, 5 * H[:, 0], 1e100 * x[1, 2]
    batch = select(x, H, noise_var)
    for index in np.ndindex(2, 3):
        own = None if noise_var is None else np.broadcast_to(noise_var, (2, 3))[index]
        alone = select(x[index], H, own)
        for criterion, order in alone.best.items():
            assert batch.best[criterion][index] == order
            if not alone.exact.any():  # Otherwise the scores hang on the last bit of the data.
                assert_allclose(batch.scores[criterion][index], alone.scores[criterion], rtol=1e-9)
            coefficients = batch.coefficients[criterion][index]
            assert_allclose(coefficients[:order], alone.coefficients[criterion])
            assert not coefficients[order:].any()


def test_a_batch_larger_than_a_block_is_fitted_whole(rng):
    H, x = rng.normal(size=(50, 3)), rng.normal(size=(6000, 50))
    batch = select(x, H)
    assert_allclose(batch.rss[:, 3], np.linalg.lstsq(H, x.T)[1])
    assert_allclose(batch.scores["mdl"][-1], select(x[-1], H).scores["mdl"])


def test_lists_and_integers_are_taken_and_arrays_are_left_alone(rng):
    x, H = rng.integers(0, 200, 20, np.uint8), rng.integers(0, 200, (20, 3), np.uint8)
    floats = x.astype(float), np.asfortranarray(H, float)
    expected = select(*floats, intercept=True).rss
    assert_array_equal(select(x, H, intercept=True).rss, expected)
    assert_array_equal(select(x.tolist(), H.tolist(), intercept=True).rss, expected)
    assert_array_equal(floats[0], x)
    assert_array_equal(floats[1], H)


@pytest.mark.parametrize(("value", "word"), [(np.nan, "NaN"), (-np.inf, "infinite")])
@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.parametrize("row", [0, 30, 59])
def test_a_value_that_is_not_finite_is_named(rng, value, word, intercept, row):
    x, H = problem(rng)
    bad_x, bad_H = np.array([x, x]), H.copy()
    bad_x[1, row] = bad_H[row, 5] = value
    with pytest.raises(InputError, match=rf"x\[1, {row}\] is {word}"):
        select(bad_x, H, intercept=intercept)
    with pytest.raises(InputError, match=rf"H\[{row}, 5\] is {word}"):
        select(x, bad_H, intercept=intercept)


@pytest.mark.parametrize(
    ("x", "H", "noise_var", "error", "message"),
    [
        (np.ones(4), np.eye(5), None, ShapeError, r"\(4,\).*\(5, 5\)"),
        (np.ones((5, 3)), np.ones((5, 2)), None, ShapeError, "last axis"),
        ([], [], None, ShapeError, "no samples"),
        (np.ones(3), np.ones((3, 0)), None, ShapeError, "no columns"),
        (np.ones(3), np.ones((3, 4)), 1.0, InputError, "highest possible order is 3"),
        (np.ones(3), np.eye(3), None, InputError, "noise variance of order 3"),
        (["a", "b"], [1, 2], None, InputError, "must hold numbers"),
        ([1, [2]], [1, 2], None, InputError, "rectangular"),
        ([1, None, 2], [1, 2, 3], None, InputError, r"x\[1\] is NaN"),
        (np.ma.masked_equal([1, 2, 3], 2), [1, 2, 3], None, InputError, r"x\[1\] is masked"),
        ([1, 2], [1, 2], 0, InputError, "noise_var must be"),
        ([1, 2], [1, 2], np.nan, InputError, "noise_var must be"),
        ([1, 2], [1, 2], [1, 1], ShapeError, "one for each series"),
        ([1e200, 2], [1, 2], 1e-200, LimitError, "proportion"),
        (np.ones(3000), np.broadcast_to(1.0, (3000, 2001)), None, LimitError, "limit of 2000"),
    ],
)
def test_bad_input_is_refused_with_its_cause(x, H, noise_var, error, message):
    with pytest.raises(error, match=message):
        select(x, H, noise_var)


def test_a_known_variance_allows_as_many_columns_as_points():
    s = select([30, 20, 0.1], np.eye(3), noise_var=1)
    assert_allclose(s.rss, [1300.01, 400.01, 0.01, 0], atol=1e-12)
    assert set(s.best.values()) == {2}


def test_the_matrix_is_never_copied_whole(rng):
    x, H = problem(rng, 200_000, 10)
    tracemalloc.start()
    dict(select(x, H).best)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < H.nbytes / 8


def test_selection_does_not_import_sympy():
    code = (
        "import sys, eefsym; print(eefsym.select_ar(range(9))); assert 'sympy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)
