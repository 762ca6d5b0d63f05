"""Kernels take sums over samples, elementwise functions and spectra, on every target."""

import math

import numpy as np
import pytest
import scipy
import sympy as sp
from numpy.testing import assert_allclose

import eefsym as ee
from eefsym.codegen import KernelSpec, generate_files
from tests.codegen.cases_functions import FUNCTION_CASES, ROWS, i
from tests.codegen.cases_matrix import CASES, GIVEN, A, C, H, N, p, s, sample, x
from tests.codegen.test_traced import lib  # noqa: F401

COMPILED = [
    "logistic",
    "radial",
    "noise_floor",
    "singular",
    "pseudoinverse",
    "exponential",
    "power",
]
k = sp.Symbol("k", integer=True)


def inputs(case, seed=0):
    return sample(case[0], 4, 2, seed)


@pytest.mark.parametrize(
    ("target", "name"), [("numpy", name) for name in FUNCTION_CASES] + [("c", n) for n in COMPILED]
)
def test_kernels_agree_with_numpy_singly_and_in_batches(target, name):
    case = FUNCTION_CASES[name]
    f, items = ee.lambdify(*case[:2], target, GIVEN), [inputs(case, seed) for seed in (0, 1)]
    wanted = [case[2](*item) for item in items]
    assert_allclose(f(*items[0]), wanted[0], rtol=1e-9, atol=1e-12)
    assert_allclose(f(*map(np.stack, zip(*items, strict=True))), wanted, rtol=1e-9, atol=1e-12)


def test_octave_agrees_with_numpy(octave):
    cases = {f"k_{name}": case for name, case in FUNCTION_CASES.items()}
    files = generate_files(
        [KernelSpec(name, *case[:2], GIVEN) for name, case in cases.items()], "octave"
    )
    results = octave(files, [(name, inputs(case)) for name, case in cases.items()])
    for (name, case), result in zip(cases.items(), results, strict=True):
        assert_allclose(result, case[2](*inputs(case)), rtol=1e-9, atol=1e-12, err_msg=name)


@pytest.mark.parametrize("case", [FUNCTION_CASES["noise_floor"], CASES["ridge"]], ids=["eig", "qr"])
def test_traced_kernels_work_under_vmap_and_grad(lib, case):  # noqa: F811
    f, (first, *rest), step = (
        ee.lambdify(*case[:2], lib.target, GIVEN),
        inputs(case),
        inputs(case, 1)[0],
    )
    traced = lambda a: f(a, *map(lib.array, rest)).sum()  # noqa: E731
    both = lib.jit(lambda a: (lib.vmap(traced)(a), lib.grad(traced)(a[0])))
    values, slope = both(lib.array([first, first + 1e-6 * step]))
    wanted = [case[2](a, *rest).sum() for a in (first, first + 1e-6 * step)]
    assert_allclose(np.asarray(values), wanted, rtol=1e-10)
    assert_allclose((np.asarray(slope) * step).sum(), (wanted[1] - wanted[0]) / 1e-6, rtol=1e-4)


def test_a_traced_kernel_gives_nan_for_a_matrix_that_breaks_its_condition(lib):  # noqa: F811
    f = ee.lambdify([C], sp.log(sp.Determinant(C)), lib.target, GIVEN)
    found = f(lib.array([np.diag([2.0, 1]), [[1, 2], [2, 1]], [[2, 1], [0, 2]]]))
    assert_allclose(np.asarray(found), [math.log(2), math.nan, math.nan])


@pytest.mark.parametrize("target", ["numpy", "c"])
def test_an_elementwise_function_keeps_its_digits(target):
    softplus = (sp.OneMatrix(N, 1) + x.applyfunc(sp.exp)).applyfunc(sp.log)
    values = np.array([-50.0, 0, 800])
    assert_allclose(ee.lambdify([x], softplus, target)(values), np.logaddexp(0, values), rtol=1e-14)


def test_a_family_of_vectors_is_passed_with_a_row_for_each_member():
    member, data = ee.MatrixFunction("v", p, 1), 1e9 + np.array([[1.0, 2], [2, 4], [6, 3]])
    mean = ee.sum(member(k), (k, 1, N)) / N
    scatter = ee.sum((member(i) - mean) * (member(i) - mean).T, (i, 1, N)) / (N - 1)
    assert_allclose(ee.lambdify([member], scatter)(data), np.cov((data - 1e9).T), rtol=1e-12)


@pytest.mark.parametrize("family", [sp.IndexedBase("v"), sp.Function("v")], ids=["index", "call"])
def test_a_family_of_numbers_is_a_vector_and_its_conditions_are_checked(family):
    member = family[i] if isinstance(family, sp.IndexedBase) else family(i)
    positive = ee.for_all(member > 0, ROWS)
    f = ee.lambdify([family], sp.Sum(member * sp.log(member), ROWS), given=[positive])
    assert f([1, 2, 4]) == pytest.approx(10 * math.log(2))
    with pytest.raises(ValueError, match="> 0 must hold"):
        f([1, -2, 4])


@pytest.mark.parametrize("target", ["numpy", "c", "mpmath"])
def test_the_spectrum_of_a_complex_matrix(target):
    (value,) = sample([H], 4, 3, is_complex=True)
    expr = ee.eigenvalue(H.adjoint() * H, 1) + ee.singular_value(H, 2) + sp.Trace(ee.pinv(H) * H)
    wanted = np.linalg.svdvals(value)
    assert complex(ee.lambdify([H], expr, target)(value)) == pytest.approx(
        wanted[1] ** 2 + wanted[2] + 3
    )


@pytest.mark.parametrize("value", [[[-50, 1], [0, -40]], [[1, 1e12], [0, -1]], [[0, 30], [-30, 0]]])
def test_the_exponential_in_loops_is_accurate_in_each_entry(value):
    assert_allclose(ee.lambdify([A], ee.expm(A), "c")(value), scipy.linalg.expm(value), rtol=1e-12)


def test_a_singular_matrix_has_an_adjugate():
    assert_allclose(ee.lambdify([A], ee.adjugate(A))([[1, 2], [2, 4]]), [[4, -2], [-2, 1]], 1e-12)


@pytest.mark.parametrize("target", ["numpy", "c"])
@pytest.mark.parametrize("count", [2.5, math.nan, -3, 9])
def test_a_limit_that_is_no_place_in_the_data_is_refused(target, count):
    f = ee.lambdify([x, k], sp.Sum(sp.exp(x[i, 0]), (i, 0, k)), target)
    assert f(np.zeros(4), 2) == 3
    with pytest.raises(ValueError, match=r"whole number|outside x"):
        f(np.zeros(4), count)


@pytest.mark.parametrize(
    ("expr", "message"),
    [
        (ee.eigenvalue(A, 0), "have no order"),
        (sp.Sum(s**i, (i, 0, sp.oo)), "endless"),
        (sp.Sum(sp.Sum(sp.exp(A[i, k]), (k, 0, i)), ROWS), "may not depend on another index"),
        (ee.sum(A**i, ROWS), "only numbers and vectors may vary"),
    ],
)
def test_what_cannot_be_computed_is_named(expr, message):
    with pytest.raises(ee.UnsupportedError, match=message):
        ee.lambdify([A, s], expr)


@pytest.mark.parametrize("target", ["numpy", "c"])
def test_logarithms_of_sums_and_products_do_not_overflow(target):
    terms = sp.Sum(sp.exp(x[i, 0]), ROWS) / N, sp.Product(x[i, 0], ROWS)
    f = ee.lambdify([x], tuple(map(sp.log, terms)), target)
    assert f(np.full(400, -1000.0)) == pytest.approx((-1000, 400 * math.log(1000)))
    assert f([-math.inf, 0])[0] == pytest.approx(-math.log(2))
    assert (f([-math.inf])[0], f([math.inf, 0])[0]) == (-math.inf, math.inf)


def test_quotients_and_roots_of_sums_and_products_do_not_overflow():
    total, data = sp.Sum(sp.exp(x[i, 0]), ROWS), np.array([900.0, 901.0, 903.0])
    mean = sp.Sum(x[i, 0] * sp.exp(x[i, 0]), ROWS) / total
    masses = sp.Product(s ** x[i, 0] * sp.exp(-s) / sp.factorial(x[i, 0]), ROWS)
    weights, average, likelihood = ee.lambdify(
        [x, s], (x.applyfunc(sp.exp) / total, mean, sp.log(masses))
    )(data, 800)
    assert_allclose(weights, scipy.special.softmax(data), rtol=1e-14)
    assert average == pytest.approx(weights @ data, rel=1e-14)
    exact = np.sum(data * math.log(800) - 800 - scipy.special.gammaln(data + 1))
    assert likelihood == pytest.approx(exact, rel=1e-12)
    geometric = ee.lambdify([x], sp.Product(x[i, 0], ROWS) ** (1 / N))
    assert_allclose(geometric([[100.0] * 400, [0.0] * 400]), [100, 0], rtol=1e-13)


@pytest.mark.parametrize("target", ["numpy", "c"])
def test_powers_and_factorials_may_overflow_on_the_way(target):
    last, total = sp.symbols("last total")
    term = s**i / sp.factorial(i)
    blocked, given = term.subs(i, last) / total, [sp.Eq(total, sp.Sum(term, (i, 0, last)))]
    f = ee.lambdify([s, last], (blocked, sp.exp(-s) * total, sp.log(total)), target, given)
    for load, servers in [(3, 5), (712, 740), (900, 1000)]:
        law = scipy.stats.poisson(load)
        share = law.cdf(servers)
        exact = law.pmf(servers) / share, share, math.log(share) + load
        assert f(load, servers) == pytest.approx(exact, rel=1e-11)


def test_a_binomial_tail_keeps_its_range_and_its_edges():
    trials, last, chance = sp.symbols("trials last chance", real=True)
    mass = sp.binomial(trials, i) * chance**i * (1 - chance) ** (trials - i)
    f = ee.lambdify([last, trials, chance], sp.Sum(mass, (i, 0, last)))
    for point in [
        (1480, 3000, 0.5),
        (700, 3000, 0.5),
        (5, 2000, 0),
        (2000, 2000, 1),
        (1210, 1200, 0.4),
    ]:
        assert f(*point) == pytest.approx(scipy.stats.binom.cdf(*point), rel=1e-11, abs=0)
    assert (f(2, 4, 0.5), f(-1, 3000, 0.5)) == (11 / 16, 0)
    assert math.isnan(f(5, 3000, math.nan))


def test_a_product_may_leave_the_range_and_come_back():
    f = ee.lambdify([x], (sp.Product(x[i, 0], ROWS), sp.Product(1 / (1 + x[i, 0] ** 2), ROWS)))
    assert f([1e200, -1e200, 1e-300, 1e-100])[0] == pytest.approx(-1, rel=1e-12)
    assert f([3, -1, 0]) == pytest.approx((0, 1 / 20))


def test_differences_are_taken_before_they_are_summed():
    data = 1e9 + np.array([1.1, 2.1, 6.1])
    f = ee.lambdify([x, s], sp.Sum(x[i, 0] - s, ROWS))
    assert f(data, 1e9 + 0.3) == np.sum(data - (1e9 + 0.3))


def test_a_sum_is_not_rewritten_as_if_complex_data_were_real():
    f = ee.lambdify([x], sp.Sum(sp.Abs(x[i, 0]) ** 2, ROWS))
    assert (f([3, 4]), f([1j, 1])) == (25, 2)


def test_a_definition_varies_with_the_index_of_a_sum():
    square = sp.Symbol("square")
    f = ee.lambdify([x], sp.Sum(square, ROWS), given=[sp.Eq(square, x[i, 0] ** 2)])
    assert f([1, 2, 4]) == 21


def test_a_range_that_runs_backwards_is_refused():
    with pytest.raises(ValueError, match="whole number that is not negative"):
        ee.lambdify([k], sp.Sum(1, (i, 5, k)))(2)


@pytest.mark.parametrize("target", ["numpy", "c"])
def test_a_norm_neither_overflows_nor_underflows(target):
    sizes = np.array([1e200, 1, 1e-200, 0, math.inf])
    found = ee.lambdify([x], ee.norm(x), target)(sizes[:, None] * [3, 4])
    assert_allclose(found, 5 * sizes, rtol=1e-15)
