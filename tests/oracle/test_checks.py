from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from decimal import Decimal

import mpmath
import numpy as np
import pytest
import sympy as sp
from sympy import Q

import eefsym as ee
from eefsym.oracle import comparison, estimators, montecarlo

n = sp.Symbol("n", integer=True, positive=True)
s = sp.Symbol("s", positive=True)
x, m, C = sp.MatrixSymbol("x", n, 1), sp.MatrixSymbol("m", n, 1), sp.MatrixSymbol("C", n, n)
zero, I = sp.ZeroMatrix(n, 1), sp.Identity(n)
white, coloured = ee.Gaussian(zero, s * I), ee.Gaussian(zero, C)
energy = sp.Trace(x.T * x)


def declare(value=n * s, **changes):
    d = ee.Derivation("A check")
    d.montecarlo(
        "e", value, **{"mean_of": energy, "over": {x: white}, "at": {n: 2, s: 3}} | changes
    )
    return d


def run(derivation, **options):
    return {str(row.method): row for row in montecarlo(derivation, **{"points": 256} | options)}


def figures(rows):
    return [(row.kernel, row.estimate, row.error) for row in rows.values()]


def test_each_method_finds_the_energy_of_white_noise():
    rows = run(declare(), points=4096)
    assert [row.agrees for row in rows.values()] == [True, True, True]
    # x'x is s times a chi-square with n degrees of freedom, whose variance is 2n.
    assert float(rows["plain"].error) == pytest.approx(3 * np.sqrt(4 / 1024), rel=0.2)
    assert rows["sobol"].error < rows["plain"].error / 5
    assert abs(rows["cubature"].estimate - 6) < 1e-48


@pytest.mark.parametrize("digits", [15, 50, 120])
def test_cubature_is_as_precise_as_asked(digits):
    entropy = n * (1 + sp.log(2 * sp.pi * s)) / 2
    row = run(declare(entropy, mean_of=-ee.log_density(x, white)), digits=digits)["cubature"]
    assert row.agrees
    assert len(row.estimate.as_tuple().digits) == digits
    assert abs(row.estimate - Decimal(str((1 + sp.log(6 * sp.pi)).evalf(130)))) <= row.error
    assert row.error < Decimal(10) ** (2 - digits)


def test_cancellation_in_the_integrand_raises_no_alarm():
    tilted = ee.Gaussian(zero, (1 + s) * I)
    ratio = ee.log_density(x, tilted) - ee.log_density(x, ee.Gaussian(zero, I))
    at = [{n: 2, s: sp.Rational(1, 10**power)} for power in (20, 45, 80)]
    d = declare(n * (s - sp.log(1 + s)) / 2, mean_of=ratio, over={x: tilted}, at=at)
    assert all(row.agrees for row in montecarlo(d, points=256))


def test_a_quartic_has_an_exact_cubature_on_matrices_drawn_from_the_seed():
    value = sp.Trace(C) ** 2 + 2 * sp.Trace(C * C)
    d = declare(value, mean_of=energy**2, over={x: coloured}, given=[Q.positive_definite(C)])
    first, second = run(d)["cubature"], run(d, seed=1)["cubature"]
    assert first.agrees
    assert second.agrees
    assert first.kernel != second.kernel


def test_a_law_may_depend_on_earlier_draws():
    over = {m: white, x: ee.Gaussian(2 * m, I)}
    assert abs(run(declare(over=over))["cubature"].estimate - 26) < 1e-45


def test_a_mixture_weights_its_components_equally():
    over = {x: [white, ee.Gaussian(m, I)]}
    rows = run(declare(over=over, at={n: 2, s: 3, m: [3, 4]}))
    assert abs(rows["cubature"].estimate - Decimal("16.5")) < 1e-45


def test_a_circular_vector_has_no_pseudo_variance():
    over = {x: ee.Gaussian(zero, s * I, circular=True)}
    rows = run(declare(mean_of=sp.Trace(sp.Adjoint(x) * x) + sp.re(energy), over=over))
    assert all(row.agrees for row in rows.values())


def test_a_scalar_may_be_drawn_and_a_branch_be_undefined_elsewhere():
    z = sp.Symbol("z", real=True)
    integrand = sp.Piecewise((sp.sqrt(z), z > 0), (0, True))
    value = sp.gamma(sp.Rational(3, 4)) / (2 ** sp.Rational(3, 4) * sp.sqrt(sp.pi))
    rows = run(declare(value, mean_of=integrand, over={z: ee.Gaussian(0, 1)}, at={}))
    assert {method: row.agrees for method, row in rows.items()} == {"plain": True, "sobol": True}


def test_a_derivative_in_the_value_sees_through_names():
    d = ee.Derivation()
    slope = sp.Derivative(d.let("K", n * s**2 / 2), s)
    d.let("undefined", 1 / (n - 2))
    d.montecarlo("e", slope, mean_of=energy, over={x: white}, at={n: 2, s: 3})
    assert run(d)["cubature"].kernel == 6


def test_a_value_with_no_code_is_evaluated_directly():
    t = sp.Symbol("t")
    assert run(declare(sp.Integral(n * sp.exp(-t / s), (t, 0, sp.oo))))["cubature"].agrees


def test_long_runs_are_summed_in_chunks_without_loss(monkeypatch):
    whole = run(declare(), points=1024)
    monkeypatch.setattr(estimators, "_CHUNK", 32)
    for method, row in run(declare(), points=1024).items():
        assert abs(row.estimate - whole[method].estimate) < 1e-45
        assert abs(row.error - whole[method].error) < 1e-45


def test_a_kernel_is_called_with_the_arguments_given():
    a, b = sp.symbols("a b", positive=True)
    kernel = ee.Derivation().kernel("ratio", [a, b], a / b)
    assert run(declare(kernel, args=[n, 1 / s]))["cubature"].agrees
    assert not run(declare(kernel, args=[1 / s, n]))["cubature"].agrees


def test_numpy_code_that_is_off_fails_beside_right_mpmath_code(monkeypatch):
    generated = {"numpy": lambda n, s: n * s + 1e-8, "mpmath": lambda n, s: n * s}
    monkeypatch.setattr(comparison, "_compiled", lambda *key: generated[key[-1]])
    row = run(declare())["cubature"]
    assert abs(row.kernel - row.estimate) <= row.tolerance
    assert not row.agrees


def test_a_kernel_that_returns_nan_disagrees(monkeypatch):
    generated = {"numpy": lambda n, s: np.nan, "mpmath": lambda n, s: mpmath.nan}
    monkeypatch.setattr(comparison, "_compiled", lambda *key: generated[key[-1]])
    assert not any(row.agrees for row in run(declare()).values())


def test_the_estimate_does_not_depend_on_the_value_under_test():
    first, second = run(declare(2 * n * s)), run(declare(3 * n * s))
    assert [row.estimate for row in first.values()] == [row.estimate for row in second.values()]


@pytest.mark.parametrize("pool", [ThreadPoolExecutor, ProcessPoolExecutor])
def test_results_depend_on_the_seed_and_not_on_the_workers(pool):
    d = declare(mean_of=-2 * ee.log_density(x, white))
    with pool(2) as executor:
        assert figures(run(d, executor=executor)) == figures(run(d))
    assert figures(run(d, seed=1)) != figures(run(d))


def test_results_do_not_depend_on_other_checks_or_on_the_callers_precision():
    alone = figures(run(declare()))
    with mpmath.workdps(7):
        assert figures(run([declare(at={n: 1, s: 1}), declare()])) == alone
        assert mpmath.mp.dps == 7


def test_standard_errors_match_the_spread_over_seeds():
    runs = [run(declare(at={n: 1, s: 1}), seed=seed) for seed in range(60)]
    for method in ("plain", "sobol"):
        errors = np.array([float(rows[method].error) for rows in runs])
        misses = np.array([float(rows[method].estimate - 1) for rows in runs])
        assert np.linalg.norm(misses) / np.linalg.norm(errors) == pytest.approx(1, abs=0.3)
        assert all(rows[method].agrees for rows in runs)


def test_progress_counts_up_to_its_total():
    calls = []
    run(declare(), progress=lambda done, total: calls.append((done, total)))
    assert calls == [(1, 3), (2, 3), (3, 3)]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"at": {n: 2}}, "needs a value for s"),
        ({"at": {n: 2, s: -1}}, "s is declared positive"),
        ({"at": {n: 2.5, s: 1}}, "size n must be a positive integer"),
        ({"at": {n: 10**6, s: 1}}, "the limit is 100"),
        ({"at": {n: 2, s: 2 * s}}, "depends on itself"),
        ({"given": [s < 1]}, "s < 1 does not hold"),
        ({"value": energy}, "depends on a random vector"),
        ({"over": {x: ee.Gaussian(m, I), m: white}}, "m is used before it is drawn"),
        ({"over": {x: coloured}, "at": {n: 2, s: 1, C: [[1]]}}, "C is 2 x 2"),
        ({"over": {x: coloured}, "at": {n: 2, s: 1, C: [[1, 2], [2, 1]]}}, "not a covariance"),
        ({"over": {x: coloured}}, "not a covariance: it is not symmetric"),
        ({"over": {x: coloured}, "given": [Q.orthogonal(C)]}, "does not hold"),
        ({"mean_of": ee.log_density(x, ee.Gaussian(zero, m * m.T))}, "has no density"),
        ({"mean_of": sp.log(x[0, 0])}, "not defined"),
        ({"mean_of": sp.I * energy}, "not real"),
        ({"mean_of": sp.Function("f")(energy)}, "cannot evaluate"),
    ],
)
def test_a_bad_case_is_named_with_its_place(changes, message):
    with pytest.raises(ee.InputError, match=rf"test_checks.py:\d+: e at n=.*{message}"):
        run(declare(**changes))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"at": []}, "no case"),
        ({"at": {"n": 2}}, "'n' is not one"),
        ({"over": {}}, "maps each random vector"),
        ({"over": {x: 3}}, "cannot be drawn from"),
        ({"over": {C: white}}, "cannot have the mean"),
        ({"mean_of": x}, "cannot be the mean of"),
        ({"args": [n]}, "those of a kernel"),
    ],
)
def test_a_bad_declaration_is_refused_at_once(changes, message):
    with pytest.raises(ee.InputError, match=message):
        declare(**changes)


@pytest.mark.parametrize("option", [{"digits": 5}, {"points": 1000}, {"seed": -1}])
def test_a_bad_option_is_named(option):
    with pytest.raises(ee.InputError, match=next(iter(option))):
        run(declare(), **option)


def test_a_case_takes_its_sizes_from_the_matrices_that_it_gives():
    rows = run(declare(sp.Trace(C), over={x: coloured}, at={C: np.diag([1, 2, 4])}))
    assert abs(rows["cubature"].estimate - 7) < 1e-45


y = sp.Symbol("y", real=True)


def scalar_check(value, mean_of):
    return declare(value, mean_of=mean_of, over={y: ee.Gaussian(0, 1)}, at={})


def tail(level):
    """The probability that y passes a level, and the indicator of that event."""
    return sp.erfc(level / sp.sqrt(2)) / 2, sp.Piecewise((1, y > level), (0, True))


def test_scramblings_that_agree_with_each_other_raise_no_alarm():
    """Of 32 stratified points, 8.002 lie beyond this level on average: nearly always 8."""
    assert run(scalar_check(*tail(sp.Rational(6743, 10000))))["sobol"].agrees


@pytest.mark.parametrize("check", [tail(5), (sp.exp(32), sp.exp(8 * y))], ids=["rare", "heavy"])
def test_a_sample_that_misses_what_makes_the_mean_does_not_blame_the_kernel(check):
    with pytest.raises(ee.LimitError, match=r"cannot tell whether the value .* is wrong"):
        run(scalar_check(*check))


def test_a_rare_event_is_still_told_from_a_common_one():
    assert not any(row.agrees for row in run(scalar_check(sp.S.Half, tail(5)[1])).values())
