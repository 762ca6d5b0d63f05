"""Formulas of statistics and signal processing, as textbooks write them.

Each round was written down before the compiler saw it; docs/benchmarks.md has the first scores.
"""

from sympy import (
    Rational,
    atan,
    besseli,
    cos,
    cosh,
    erf,
    exp,
    gamma,
    log,
    loggamma,
    pi,
    polygamma,
    sin,
    sinh,
    sqrt,
    tan,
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
