"""Formulas of statistics and signal processing, as textbooks write them.

Each round was written down before the compiler saw it; docs/benchmarks.md has the first scores.
"""

from sympy import (
    Rational,
    asin,
    atan,
    besseli,
    besselk,
    binomial,
    cos,
    cosh,
    erf,
    erfc,
    exp,
    factorial,
    gamma,
    log,
    loggamma,
    pi,
    polygamma,
    sin,
    sinh,
    sqrt,
    tan,
    tanh,
    uppergamma,
)

from tests.codegen.sampling import ALL, POSITIVE, TINY, Formula

UNIT, COUNT, MODERATE, ANGLE = (TINY, 1), (1, 1e12), (-1e3, 1e3), (-4, 4)
HALF = Rational(1, 2)


def cdf(x):
    return (1 + erf(x / sqrt(2))) / 2


def pdf(x):
    return exp(-(x**2) / 2) / sqrt(2 * pi)


FIRST_ROUND = {
    "normal_cdf": Formula(cdf),
    "log_cdf": Formula(lambda x: log(cdf(x))),
    "hazard": Formula(lambda x: pdf(x) / (1 - cdf(x))),
    "interval": Formula(lambda a, b: cdf(b) - cdf(a)),
    "improvement": Formula(lambda x: x * cdf(x) + pdf(x)),
    "truncated_mean": Formula(
        lambda a, b: (pdf(a) - pdf(b)) / (cdf(b) - cdf(a)), MODERATE, MODERATE
    ),
    "poisson_mass": Formula(lambda r, k: r**k * exp(-r) / gamma(k + 1), COUNT, COUNT),
    "chi_mean": Formula(lambda k: sqrt(2) * gamma((k + 1) / 2) / gamma(k / 2), POSITIVE),
    "chi_variance": Formula(lambda k: k - 2 * (gamma((k + 1) / 2) / gamma(k / 2)) ** 2, COUNT),
    "gamma_kl": Formula(
        lambda a, b: (a - b) * polygamma(0, a) - loggamma(a) + loggamma(b), POSITIVE, POSITIVE
    ),
    "gamma_score": Formula(lambda a: log(a) - polygamma(0, a), POSITIVE),
    "student": Formula(
        lambda x, v: (
            gamma((v + 1) / 2) / (sqrt(v * pi) * gamma(v / 2)) * (1 + x**2 / v) ** (-(v + 1) / 2)
        ),
        ALL,
        POSITIVE,
    ),
    "weibull_variance": Formula(lambda k: gamma(1 + 2 / k) - gamma(1 + 1 / k) ** 2, (0.1, 1e300)),
    "von_mises": Formula(lambda x, k: exp(k * cos(x)) / (2 * pi * besseli(0, k)), ANGLE, POSITIVE),
    "resultant": Formula(lambda k: besseli(1, k) / besseli(0, k), POSITIVE),
    "log_bessel": Formula(lambda k: log(besseli(0, k)), POSITIVE),
    "rice": Formula(
        lambda x, v: x * exp(-(x**2 + v**2) / 2) * besseli(0, x * v), (TINY, 1e9), (TINY, 1e9)
    ),
    "dirichlet_kernel": Formula(lambda w, n: sin(n * w / 2) / (n * sin(w / 2)), ANGLE, (1, 1e6)),
    "resonator": Formula(lambda r, w: 1 / (1 - 2 * r * cos(w) + r**2), UNIT, ANGLE),
    "sinc_gap": Formula(lambda x: 1 - sin(x) / x),
    "spherical_bessel": Formula(lambda x: sin(x) / x**2 - cos(x) / x),
    "rodrigues": Formula(lambda x: (x - sin(x)) / x**3),
    "langevin": Formula(lambda x: cosh(x) / sinh(x) - 1 / x),
    "softplus_wave": Formula(lambda x, y: log(1 + exp(x)) * cos(y)),
    "prewarp_gap": Formula(lambda w: 2 * tan(w / 2) - w, (-3, 3)),
    "cauchy_tail": Formula(lambda x: HALF - atan(x) / pi),
}

SECOND_ROUND = {
    "black_scholes": Formula(
        lambda s, v: s * cdf(log(s) / v + v / 2) - cdf(log(s) / v - v / 2), (1e-9, 1e9), (1e-9, 1e3)
    ),
    "qam_errors": Formula(lambda s: 1 - (1 - erfc(sqrt(s / 2)) / 2) ** 2, POSITIVE),
    "rayleigh_errors": Formula(lambda s: (1 - sqrt(s / (1 + s))) / 2, POSITIVE),
    "any_false_alarm": Formula(lambda p, n: 1 - (1 - p) ** n, UNIT, COUNT),
    "binomial_mass": Formula(
        lambda n, k, p: binomial(n, k) * p**k * (1 - p) ** (n - k),
        COUNT,
        COUNT,
        UNIT,
        where=lambda n, k, p: k < n,
    ),
    "log_beta": Formula(
        lambda a, b: loggamma(a) + loggamma(b) - loggamma(a + b), POSITIVE, POSITIVE
    ),
    "gamma_entropy": Formula(lambda a: a + loggamma(a) + (1 - a) * polygamma(0, a), POSITIVE),
    "trigamma_gap": Formula(lambda a: a * polygamma(1, a) - 1, POSITIVE),
    "stirling_error": Formula(
        lambda n: log(factorial(n)) - log(sqrt(2 * pi * n) * (n / exp(1)) ** n), COUNT
    ),
    "chi_square_tail": Formula(
        lambda k, x: uppergamma(k / 2, x / 2) / gamma(k / 2), (1, 1e4), (TINY, 1e5)
    ),
    "circular_variance": Formula(lambda k: 1 - besseli(1, k) / besseli(0, k), POSITIVE),
    "k_distribution": Formula(lambda x: exp(x) * besselk(1, x) * x, POSITIVE),
    "fisher_normaliser": Formula(
        lambda v, k: v * log(k) - log(besseli(v, k)), (0.5, 1e3), (TINY, 1e5)
    ),
    "modified_gaussian": Formula(
        lambda x, r: r / 2 * exp(r * (r - 2 * x) / 2) * erfc((r - x) / sqrt(2)),
        MODERATE,
        (TINY, 1e3),
    ),
    "probit_odds": Formula(lambda x: log(cdf(x) / (1 - cdf(x))), MODERATE),
    "gumbel_tail": Formula(lambda x: log(1 - exp(-exp(-x))), (-700, 1e3)),
    "mixture": Formula(lambda p, a, b: log(p * exp(a) + (1 - p) * exp(b)), UNIT, ALL, ALL),
    "softmax": Formula(lambda a, b, c: exp(a) / (exp(a) + exp(b) + exp(c))),
    "haversine": Formula(
        lambda a, b, d: 1 - sin(a) * sin(b) - cos(a) * cos(b) * cos(d), ANGLE, ANGLE, ANGLE
    ),
    "second_difference": Formula(
        lambda x, h: (sin(x + h) - 2 * sin(x) + sin(x - h)) / h**2, MODERATE, UNIT
    ),
    "raised_cosine": Formula(lambda t: cos(pi * t / 2) / (1 - t**2), MODERATE),
    "fejer": Formula(lambda w, n: (1 - cos(n * w)) / (n * (1 - cos(w))), ANGLE, (1, 1e6)),
    "hann_gap": Formula(lambda x: (2 * (1 - cos(x)) - x * sin(x)) / x**4),
    "arcsine_law": Formula(lambda r: asin(r) - r, (-1, 1)),
    "coloured_noise": Formula(
        lambda a, t: (2 * a * t - 3 + 4 * exp(-a * t) - exp(-2 * a * t)) / (2 * a**3),
        POSITIVE,
        POSITIVE,
    ),
    "soft_threshold": Formula(lambda x: 1 - tanh(x) ** 2),
}

ROUNDS = {"first": FIRST_ROUND, "second": SECOND_ROUND}
