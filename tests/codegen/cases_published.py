"""The scalar formulas of Herbie's and FPBench's suites, restated in SymPy with their domains."""

import numpy as np
from sympy import Abs, Rational, acos, atan, atan2, cbrt, cos, exp, log, pi, sin, sqrt, tan

from tests.codegen.sampling import ALL, BIG, TINY, Formula


def is_step(x, step):
    return (1e-16 * abs(x) < step) & (step < abs(x))


def heron(a, b, c):
    s = (a + b + c) / 2
    return sqrt(s * (s - a) * (s - b) * (s - c))


def jet(x, y):
    d = x * x + 1
    s, u = (3 * x * x + 2 * y - x) / d, (3 * x * x - 2 * y - x) / d
    return x + (2 * x * s * (s - 3) + x * x * (4 * s - 6)) * d + 3 * x * x * s + x**3 + x + 3 * u


HAMMING = {
    "expax": Formula(lambda a, x: exp(a * x) - 1, where=lambda a, x: a * x < 710),
    "expq2": Formula(lambda x: exp(x) / (exp(x) - 1), (-BIG, 710)),
    "quadp": Formula(lambda a, b, c: (-b + sqrt(b * b - 4 * a * c)) / (2 * a)),
    "quadm": Formula(lambda a, b, c: (-b - sqrt(b * b - 4 * a * c)) / (2 * a)),
    "quad2m": Formula(lambda a, b, c: (-b - sqrt(b * b - a * c)) / a),
    "quad2p": Formula(lambda a, b, c: (-b + sqrt(b * b - a * c)) / a),
    "2sqrt": Formula(lambda x: sqrt(x + 1) - sqrt(x), (1, 1e308)),
    "2isqrt": Formula(lambda x: 1 / sqrt(x) - 1 / sqrt(x + 1), (1, 1e308)),
    "2frac": Formula(lambda x: 1 / (x + 1) - 1 / x),
    "3frac": Formula(lambda x: 1 / (x + 1) - 2 / x + 1 / (x - 1), where=lambda x: abs(x) > 1),
    "2cbrt": Formula(lambda x: cbrt(x + 1) - cbrt(x), (1, 1e308)),
    "2log": Formula(lambda N: log(N + 1) - log(N), (1, 1e40)),
    "exp2": Formula(lambda x: exp(x) - 2 + exp(-x), (-710, 710)),
    "expm1": Formula(lambda x: exp(x) - 1, (-1, 1)),
    "logs": Formula(lambda n: (n + 1) * log(n + 1) - n * log(n) - 1, (6800000000000000.0, BIG)),
    "invcot": Formula(lambda x: 1 / x - 1 / tan(x), (-0.026, 0.026)),
    "qlog": Formula(lambda x: log(1 - x) / log(1 + x), (-1, 1)),
    "cos2": Formula(lambda x: (1 - cos(x)) / (x * x)),
    "expq3": Formula(
        lambda a, b, eps: (
            eps * (exp((a + b) * eps) - 1) / ((exp(a * eps) - 1) * (exp(b * eps) - 1))
        ),
        (-710, 710),
        (-710, 710),
        (TINY, 710),
        where=lambda a, b, e: (
            (1e-27 * np.minimum(abs(a), abs(b)) <= e) & (e <= np.minimum(abs(a), abs(b)))
        ),
    ),
    "logq": Formula(lambda eps: log((1 - eps) / (1 + eps)), (-1, 1)),
    "sqrtexp": Formula(lambda x: sqrt((exp(2 * x) - 1) / (exp(x) - 1))),
    "2nthrt": Formula(lambda x, n: (x + 1) ** (1 / n) - x ** (1 / n), (TINY, BIG), ALL),
    "2sin": Formula(
        lambda x, eps: sin(x + eps) - sin(x), (-10000.0, 10000.0), (TINY, 10000.0), where=is_step
    ),
    "2cos": Formula(
        lambda x, eps: cos(x + eps) - cos(x), (-10000.0, 10000.0), (TINY, 10000.0), where=is_step
    ),
    "2tan": Formula(
        lambda x, eps: tan(x + eps) - tan(x), (-10000.0, 10000.0), (TINY, 10000.0), where=is_step
    ),
    "tanhf": Formula(lambda x: (1 - cos(x)) / sin(x)),
    "2atan": Formula(lambda N: atan(N + 1) - atan(N), (1, 1e100)),
    "sintan": Formula(lambda eps: (eps - sin(eps)) / (eps - tan(eps)), (-0.4, 0.4)),
}

MATHEMATICS = {
    "beta_a": Formula(lambda m, v: (m * (1 - m) / v - 1) * m, (TINY, BIG), (TINY, 0.25)),
    "beta_b": Formula(lambda m, v: (m * (1 - m) / v - 1) * (1 - m), (TINY, BIG), (TINY, 0.25)),
    "sinh": Formula(lambda x: (exp(x) - exp(-x)) / 2),
    "tanh": Formula(lambda x: (exp(x) - exp(-x)) / (exp(x) + exp(-x))),
    "sech": Formula(lambda x: 2 / (exp(x) + exp(-x))),
    "asinh": Formula(lambda x: log(x + sqrt(x * x + 1))),
    "acosh": Formula(lambda x: log(x + sqrt(x * x - 1)), (1, BIG)),
    "atanh": Formula(lambda x: log((1 + x) / (1 - x)) / 2, (-1, 1)),
    "asech": Formula(lambda x: log(1 / x + sqrt(1 - x * x) / x), (TINY, 1)),
    "logistic_loss": Formula(lambda x, y: log(1 + exp(x)) - x * y),
    "logistic": Formula(lambda x: 2 / (1 + exp(-2 * x)) - 1),
    "logsumexp": Formula(lambda a, b: log(exp(a) + exp(b))),
    "asymptote_c": Formula(lambda x: x / (x + 1) - (x + 1) / (x - 1)),
    "eccentricity": Formula(
        lambda a, b: sqrt(Abs((a * a - b * b) / (a * a))),
        (TINY, 1),
        (TINY, 1),
        where=lambda a, b: b <= a,
    ),
    "trig_a": Formula(lambda e, v: e * sin(v) / (1 + e * cos(v)), (0, 1), ALL),
    "trig_b": Formula(lambda x: (1 - tan(x) ** 2) / (1 + tan(x) ** 2)),
    "ancestry_neg": Formula(lambda g, h: 2 * cos(2 * pi / 3 + acos(-g / h) / 3)),
    "law_of_cosines": Formula(
        lambda l1, l2, p1, p2: acos(sin(p1) * sin(p2) + cos(p1) * cos(p2) * cos(l1 - l2))
    ),
    "bearing": Formula(
        lambda l1, l2, p1, p2: atan2(
            sin(l1 - l2) * cos(p2), cos(p1) * sin(p2) - sin(p1) * cos(p2) * cos(l1 - l2)
        )
    ),
}

NUMERICS = {
    "diff_squares": Formula(lambda a, b: a * a - b * b),
    "heron": Formula(
        lambda a, b, c: heron(a, b, c),
        *[(TINY, BIG)] * 3,
        where=lambda a, b, c: (a < b + c) & (b < a + c) & (c < a + b),
    ),
    "compound": Formula(lambda i, n: 100 * ((1 + i / n) ** n - 1) / (i / n)),
    "x_over_x2p1": Formula(lambda x: x / (x * x + 1)),
    "cdiv_re": Formula(lambda a, b, c, d: (a * c + b * d) / (c * c + d * d)),
    "arccos": Formula(lambda x: 2 * atan(sqrt((1 - x) / (1 + x))), (-1, 1)),
    "nmse61a": Formula(
        lambda x, eps: (
            ((1 + 1 / eps) * exp(-(1 - eps) * x) - (1 / eps - 1) * exp(-(1 + eps) * x)) / 2
        )
    ),
    "nmse61b": Formula(lambda a, b: pi / 2 / (b * b - a * a) * (1 / a - 1 / b)),
    "radioactive": Formula(lambda x, y: x**4 - y**4),
    "kahan_exp": Formula(lambda x: (exp(x) - 1) / x),
}

FPBENCH = {
    "logexp": Formula(lambda x: log(1 + exp(x)), (-8, 8)),
    "doppler1": Formula(
        lambda u, v, t: (
            -(Rational("331.4") + Rational("0.6") * t)
            * v
            / (Rational("331.4") + Rational("0.6") * t + u) ** 2
        ),
        (-100, 100),
        (20, 20000.0),
        (-30, 50),
    ),
    "turbine1": Formula(
        lambda v, w, r: 3 + 2 / r**2 - (3 - 2 * v) / 8 * w * w * r * r / (1 - v) - Rational(9, 2),
        (-4.5, -0.3),
        (0.4, 0.9),
        (3.8, 7.8),
    ),
    "rigidBody2": Formula(
        lambda x, y, z: 2 * x * y * z + 3 * z * z - y * x * y * z + 3 * z * z - y, *[(-15, 15)] * 3
    ),
    "jetEngine": Formula(jet, (-5, 5), (-20, 5)),
    "kepler1": Formula(
        lambda a, b, c, d: (
            a * d * (-a + b + c - d)
            + b * (a - b + c + d)
            + c * (a + b - c + d)
            - b * c * d
            - a * c
            - a * b
            - d
        ),
        *[(4, 6.36)] * 4,
    ),
    "azimuth": Formula(
        lambda a, b, p, q: atan(
            cos(b) * sin(q - p) / (cos(a) * sin(b) - sin(a) * cos(b) * cos(q - p))
        ),
        (0, 0.4),
        (0.5, 1),
        (0, 3.14159265),
        (-3.14159265, -0.5),
    ),
}

PUBLISHED = HAMMING | MATHEMATICS | NUMERICS | FPBENCH
