import pickle

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import gmean, multivariate_normal

from eefsym import InputError, LimitError, ShapeError, kernels, select_sources

fields = pytest.mark.parametrize("is_complex", [False, True], ids=["real", "complex"])


def snapshots(rng, sources, sensors=6, count=80, is_complex=True, noise=1.0):
    def draw(*shape):
        return rng.normal(size=shape) + (1j * rng.normal(size=shape) if is_complex else 0)

    return draw(sensors, sources) @ draw(sources, count) + noise * draw(sensors, count)


def test_complex_scores_are_the_published_formulas(rng):
    """Wax and Kailath's AIC and MDL leave out a constant, and their MDL is half of ours."""
    X = snapshots(rng, 2)
    (m, n), k, s = X.shape, np.arange(6), select_sources(X)
    eigenvalues = np.linalg.eigvalsh(X @ X.conj().T / n)[::-1]
    misfit = np.array(
        [n * (m - j) * np.log(eigenvalues[j:].mean() / gmean(eigenvalues[j:])) for j in k]
    )
    free = k * (2 * m - k)
    assert_allclose(s.eigenvalues, eigenvalues)
    assert_array_equal(s.parameters, free)
    assert_allclose(np.diff(s.scores["aic"]), np.diff(2 * misfit + 2 * free))
    assert_allclose(np.diff(s.scores["mdl"]) / 2, np.diff(misfit + free * np.log(n) / 2))
    assert_allclose(s.scores["bic"], s.scores["mdl"])
    l, p = 2 * (misfit[0] - misfit[1:]), free[1:]
    assert_allclose(2 * s.scores["eef"], [0, *(l - p * (np.log(l / p) + 1))])
    assert_allclose(s.snr - s.mi, s.scores["eef"])


@fields
def test_each_order_is_scored_by_the_density_of_its_own_fit(rng, is_complex):
    X = snapshots(rng, 2, is_complex=is_complex)
    s = select_sources(X)
    values, vectors = np.linalg.eigh(X @ X.conj().T / 80)
    for k in s.orders:
        noise, signal = values[: 6 - k].mean(), vectors[:, ::-1][:, :k]
        cov = signal * s.coefficients_at(k) @ signal.conj().T + noise * np.eye(6)
        data, free = X, 6 * k - k * (k - 1) // 2
        if is_complex:
            cov = np.block([[cov.real, -cov.imag], [cov.imag, cov.real]]) / 2
            data, free = np.vstack([X.real, X.imag]), k * (12 - k)
        misfit = -multivariate_normal(cov=cov).logpdf(data.T).sum()
        assert s.scores["aic"][k] == pytest.approx(2 * misfit + 2 * (free + 1), rel=1e-11)
        assert s.rss[k] == pytest.approx(np.linalg.norm(X - signal @ signal.conj().T @ X) ** 2)


@fields
@pytest.mark.parametrize("shape", [(6, 300), (40, 6)], ids=["long", "few snapshots"])
@pytest.mark.parametrize("sources", range(4))
def test_clear_sources_are_counted_from_none_up(rng, sources, shape, is_complex):
    X = np.array([snapshots(rng, sources, *shape, is_complex, noise=0.05) for _ in range(40)])
    batch = select_sources(X)
    assert np.mean(batch.best["mdl"] == sources) > 0.9
    assert not sources or np.mean(batch.best["eef"] == sources) > 0.9
    assert_allclose(batch.scores["aic"][7], select_sources(X[7]).scores["aic"])
    assert_allclose(batch.scores["aic"], select_sources(X.mT).scores["aic"])


@pytest.mark.parametrize("dtype", "fdFD")
@pytest.mark.parametrize("shape", [(6, 50), (6, 6), (50, 6)])
@pytest.mark.parametrize("sources", range(6))
def test_without_noise_every_criterion_finds_the_rank(rng, sources, shape, dtype):
    s = select_sources(snapshots(rng, sources, *shape, dtype.isupper(), noise=0).astype(dtype))
    assert set(s.best.values()) == {sources}
    assert_array_equal(s.exact, s.orders >= sources)
    assert np.isfinite(list(s.scores.values())).all()


def test_a_weak_source_is_found_200_db_below_a_strong_one(rng):
    X = snapshots(rng, 1, noise=0) + 1e-10 * snapshots(rng, 1, noise=0.1)
    assert select_sources(X).best["mdl"] == 2


@pytest.mark.parametrize("unit", [1e-300, 1e-100, -3j, 1e100, 1e300])
def test_units_change_no_choice(rng, unit):
    X = snapshots(rng, 2)
    before, after = select_sources(X), select_sources(X * unit)
    assert after.best == before.best
    assert_allclose(after.scores["eef"], before.scores["eef"])
    assert_allclose(after.scores["bic"], before.scores["bic"] + 4 * X.size * np.log(abs(unit)))


def test_small_integers_do_not_overflow_and_long_records_are_read_whole(rng):
    X = (20 * snapshots(rng, 1, 3, 50_000, is_complex=False)).clip(-127, 127).astype(np.int8)
    assert_allclose(select_sources(X).eigenvalues, np.linalg.svdvals(X.astype(float)) ** 2 / 50_000)


@pytest.mark.parametrize("highest", [0, 2])
def test_a_highest_order_cuts_the_scores_short_and_changes_none(rng, highest):
    X = snapshots(rng, 3)
    whole, short = select_sources(X), pickle.loads(pickle.dumps(select_sources(X, highest)))
    for criterion, scores in short.scores.items():
        assert_allclose(scores, whole.scores[criterion][: highest + 1])
    assert len(short.coefficients["bic"]) == highest


@pytest.mark.parametrize("ratio", [1 + 1e-9, 1 + 1e-3, 2, 1e20])
def test_the_kernel_keeps_its_digits_for_eigenvalues_near_and_far(ratio):
    with mpmath.workdps(60):
        exact = 10 * (8 * mpmath.log((mpmath.mpf(ratio) + 7) / 8) - mpmath.log(ratio))
    assert kernels.glr_source(10, ratio, 1, 7) == pytest.approx(float(exact), rel=1e-10, abs=0)


@pytest.mark.parametrize(
    ("spoil", "error", "message"),
    [
        (lambda X: X[0], ShapeError, "sensors x snapshots"),
        (lambda X: X[:, :1], ShapeError, "at least two of each"),
        (lambda X: X[:, :9], InputError, "at least 10 snapshots, or give a maximum order"),
        (lambda X: X[:, :3], InputError, "at least 10 snapshots, or give a maximum order"),
        (lambda X: X[:, :0], ShapeError, "no samples"),
        (lambda X: np.where(X[2, 5] == X, np.nan, X), InputError, r"X\[2, 5\] is NaN"),
        (lambda X: np.where(X[2, 5] == X, np.inf, X), InputError, r"X\[2, 5\] is infinite"),
        (lambda X: list(np.ma.masked_equal(X, X[2, 5])), InputError, r"X\[2, 5\] is masked"),
        (lambda X: X.astype(str), InputError, "must hold numbers"),
        (lambda X: X * (np.arange(6) != 4)[:, None], InputError, "sensor 4 is all zero"),
        (lambda X: X[[0, 1, 2, 3, 1]], InputError, "sensor 4 repeats sensor 1"),
        (lambda X: X - X.mean(axis=0), InputError, "the sensors sum to zero"),
        (lambda X: X[:, :4] - X[:, :4].mean(1, keepdims=True), InputError, "snapshots sum to zero"),
        (lambda X: (9 * X).astype(np.int64) + 2**60, LimitError, "subtract"),
        (lambda X: np.broadcast_to(1.0, (2001, 2001)), LimitError, "limit"),
    ],
)
def test_bad_input_is_refused_with_its_cause(rng, spoil, error, message):
    with pytest.raises(error, match=message):
        select_sources(spoil(snapshots(rng, 2, is_complex=False)))


def test_a_square_record_is_counted_up_to_a_given_order(rng):
    X = [snapshots(rng, 2, 12, 12, noise=0.1) for _ in range(40)]
    assert np.mean(select_sources(X, 6).best["mdl"] == 2) > 0.9


def test_one_direction_must_be_left_to_the_noise(rng):
    with pytest.raises(InputError, match="max_order must be at most 5"):
        select_sources(snapshots(rng, 2), 6)
