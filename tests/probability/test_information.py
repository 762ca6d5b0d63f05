import mpmath
import pytest
import sympy as sp
from sympy import Eq, log, oo

import eefsym as ee
from eefsym.algebra.build import inv
from eefsym.probability import Gaussian, cross_entropy, log_normalizer, renyi
from tests.calculus.symbols import (
    C,
    D,
    H,
    In,
    P,
    R,
    a,
    b,
    c,
    close,
    eta,
    g,
    instance,
    k,
    l,
    logdet,
    m,
    n,
    number,
    ones,
    p,
    pd,
    s,
    theta,
    tr,
    u,
    x,
)

WHITE = Gaussian(0, s * In)
J = sp.OneMatrix(n, n)


def integral(integrand):
    return mpmath.quad(integrand, [-15, -2, 0, 2, 15])


def test_scalar_formulas_agree_with_quadrature():
    p1, p0, values = Gaussian(a, s), Gaussian(b, c), instance(seed=3)
    f1, f0 = (
        lambda t, law=law: mpmath.npdf(t, values[law.mean], mpmath.sqrt(values[law.cov]))
        for law in (p1, p0)
    )
    weight = float(values[eta])
    mass = integral(lambda t: f1(t) ** weight * f0(t) ** (1 - weight))
    mean = integral(lambda t: t * f1(t) ** weight * f0(t) ** (1 - weight)) / mass
    pairs = [
        (ee.kl(p1, p0), integral(lambda t: f1(t) * mpmath.log(f1(t) / f0(t)))),
        (ee.entropy(p1), integral(lambda t: -f1(t) * mpmath.log(f1(t)))),
        (cross_entropy(p1, p0), integral(lambda t: -f1(t) * mpmath.log(f0(t)))),
        (log_normalizer(p1, p0, eta), mpmath.log(mass)),
        (renyi(p1, p0, eta), mpmath.log(mass) / (weight - 1)),
        (ee.embed(p1, p0, eta).mean, mean),
    ]
    assert [close(number(formula, values), area, digits=9) for formula, area in pairs] == [True] * 6


@pytest.mark.parametrize(
    ("p1", "p0", "expected"),
    [
        (Gaussian(0, (s + c) * In), WHITE, n * (c / s - log(1 + c / s)) / 2),
        (Gaussian(0, s * (In + g * P)), WHITE, p * (g - log(1 + g)) / 2),
        (WHITE, Gaussian(0, s * (In + g * P)), p * (log(1 + g) - g / (1 + g)) / 2),
        (Gaussian(0, s * In + c * J), WHITE, (n * c / s - log(1 + n * c / s)) / 2),
        (Gaussian(0, c * C), Gaussian(0, C), n * (c - 1 - log(c)) / 2),
        (
            Gaussian(0, k * In + l * P),
            Gaussian(0, s * In + c * P),
            (n - p) * (k / s - 1 - log(k / s)) / 2
            + p * ((k + l) / (s + c) - 1 - log((k + l) / (s + c))) / 2,
        ),
        (
            Gaussian(0, c * In, circular=True),
            Gaussian(0, s * In, circular=True),
            n * (c / s - 1 - log(c / s)),
        ),
    ],
)
def test_kl_is_a_sum_over_eigenvalues(p1, p0, expected):
    found = ee.kl(p1, p0)
    assert not found.atoms(sp.MatrixExpr)
    assert close(number(found, instance()), number(expected, instance()))


@pytest.mark.parametrize("circular", [False, True])
def test_kl_and_entropy_are_means_of_log_densities(circular):
    p1, p0 = Gaussian(m, C, circular), Gaussian(u, R, circular)
    given = [pd(C), pd(R)]
    assert ee.check(ee.expect(p1.logpdf(x) - p0.logpdf(x), x, p1), ee.kl(p1, p0), given)
    assert ee.check(ee.expect(-log(p1.pdf(x)), x, p1), ee.entropy(p1), given)


@pytest.mark.parametrize("circular", [False, True])
def test_embedded_density_is_the_normalised_geometric_mean(circular):
    p1, p0, values = Gaussian(m, C, circular), Gaussian(u, R, circular), instance()
    mixed = eta * p1.logpdf(x) + (1 - eta) * p0.logpdf(x) - log_normalizer(p1, p0, eta)
    embedded = ee.embed(p1, p0, eta).logpdf(x, simplified=False)
    assert close(number(embedded, values), number(mixed, values))


def test_embedding_keeps_the_form_of_a_projector_update():
    cov = ee.embed(Gaussian(0, s * (In + k * P)), WHITE, eta).cov
    assert cov.atoms(sp.Inverse) == P.atoms(sp.Inverse)
    expected = s * (In + eta * k / (1 + k - eta * k) * P)
    assert close(number(cov, instance()), number(expected, instance()))


@pytest.mark.parametrize(
    ("matrix", "prior", "noise", "expected"),
    [
        (H, Gaussian(0, g * s * inv(H.T * H)), WHITE, p * log(1 + g) / 2),
        (H, Gaussian(0, g * inv(H.T * inv(R) * H)), Gaussian(0, R), p * log(1 + g) / 2),
        (In, Gaussian(0, c * P), WHITE, p * log(1 + c / s) / 2),
        (1, Gaussian(m, c * In), WHITE, n * log(1 + c / s) / 2),
        (ones, Gaussian(a, c), WHITE, log(1 + n * c / s) / 2),
        (H, Gaussian(theta, D), Gaussian(0, R), logdet(D * (inv(D) + H.T * inv(R) * H)) / 2),
    ],
)
def test_mutual_information_of_linear_models(matrix, prior, noise, expected):
    found = ee.mutual_information(matrix, prior, noise)
    assert close(number(found, instance()), number(expected, instance()))


def test_a_mean_sees_through_definitions():
    found = ee.expect(l, x, WHITE, given=[Eq(l, tr(x.T * P * x) / s)])
    assert found == p


@pytest.mark.parametrize(
    ("singular", "regular", "given"),
    [
        (Gaussian(0, 0), Gaussian(0, 1), []),
        (Gaussian(0, In - J / n), WHITE, []),
        (Gaussian(0, H * H.T), WHITE, [p < n]),
        (Gaussian(0, sp.ones(2)), Gaussian(0, sp.eye(2)), []),
    ],
)
def test_kl_between_a_singular_and_a_regular_law_is_infinite(singular, regular, given):
    assert ee.kl(singular, regular, given) == ee.kl(regular, singular, given) == oo
    assert ee.entropy(singular, given) == -oo


def test_a_covariance_whose_rank_depends_on_the_sizes_is_refused():
    with pytest.raises(ee.UnsupportedError, match="singular if p < n"):
        ee.kl(Gaussian(0, s * P), WHITE)


def test_bad_input_is_refused():
    with pytest.raises(ee.ShapeError, match="n and p"):
        ee.kl(WHITE, Gaussian(0, D))
    with pytest.raises(ee.InputError, match="circular"):
        ee.kl(WHITE, Gaussian(0, C, circular=True))
    with pytest.raises(ee.InputError, match="expected a Gaussian"):
        ee.mutual_information(H, D, R)
    with pytest.raises(ee.InputError, match="between 0 and 1"):
        ee.embed(WHITE, Gaussian(0, C), 2)


@pytest.mark.parametrize("assumptions", [{}, {"real": True}], ids=["plain", "real"])
@pytest.mark.parametrize("power", [1, 2])
@pytest.mark.parametrize(("update", "rank", "scale"), [(P, p, 1), (J, 1, n)], ids=["P", "J"])
def test_variances_need_not_be_declared_positive(assumptions, power, update, rank, scale):
    noise, signal = (root**power for root in sp.symbols("sigma tau", **assumptions))
    divergence = ee.kl(Gaussian(0, noise * In + signal * update), Gaussian(0, noise * In))
    snr = scale * signal / noise
    values = dict.fromkeys(noise.free_symbols, -2 if power == 2 else 2)
    values |= {symbol: sp.Rational(-1, 3) for symbol in signal.free_symbols} | {n: 5, p: 2}
    assert not divergence.has(sp.Trace, sp.Determinant)
    assert close(divergence.subs(values), (rank * (snr - log(1 + snr)) / 2).subs(values))


def test_a_scale_comes_out_of_the_determinant_and_the_residual_stays_whole():
    assert ee.entropy(Gaussian(0, s * R)).atoms(sp.Determinant) == {sp.Determinant(R)}
    (distance,) = Gaussian(H * theta, s * In).logpdf(x).atoms(sp.Trace)
    assert distance.arg.args[-1].doit() == x - H * theta


def test_a_root_that_need_not_be_an_eigenvalue_is_not_taken_to_be_positive():
    # Here C is I or -I, so of the roots a and -a just one is positive.
    result = ee.entropy(Gaussian(0, a * C), given=[sp.Q.symmetric(C), Eq(C * C, In)])
    value = number(result, {a: sp.Integer(-3), n: sp.Integer(3), C: -sp.ImmutableMatrix.eye(3)})
    assert close(value, 3 * (1 + log(6 * sp.pi)) / 2)


def test_an_explicit_covariance_has_an_explicit_entropy():
    law = Gaussian(0, sp.Matrix([[c, a], [a, s]]))
    assert ee.entropy(law) == 1 + log(2 * sp.pi) + log(c * s - a**2) / 2
