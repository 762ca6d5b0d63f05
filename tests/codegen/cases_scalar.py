"""Formulas that cancel: name -> (arguments, kinds of argument as in `hard_points`, formula)."""

import sympy as sp
from sympy import Rational, cosh, exp, log, sqrt, tanh

x, y, z = sp.symbols("x y z", positive=True)
a, b = sp.symbols("a b", real=True)
p, q = sp.symbols("p q", positive=True)
m = (p + q) / 2
third = Rational(1, 3)


def entropy(t):
    return -t * log(t) - (1 - t) * log(1 - t)


CASES = {
    "itakura_saito": ((x, y), "++", x / y - log(x / y) - 1),
    "poisson": ((x, y), "++", x * log(x / y) - x + y),
    "poisson_split": ((x, y), "++", x * log(x) - x * log(y) - x + y),
    "bernoulli": ((p, q), "pp", p * log(p / q) + (1 - p) * log((1 - p) / (1 - q))),
    "reverse_white": ((x,), "+", log(1 + x) - x / (1 + x)),
    "bennett": ((x,), "+", (1 + x) * log(1 + x) - x),
    "log_third_order": ((x,), "+", log(1 + x) - x + x**2 / 2),
    "log_ratio_less_one": ((x,), "+", log(1 + x) / x - 1),
    "log_at_infinity": ((x,), "+", x * log(1 + 1 / x) - 1),
    "growth": ((x,), "+", (x + 1) * log(x + 1) - x * log(x)),
    "linex": ((a,), "e", exp(a) - 1 - a),
    "linex_difference": ((a, b), "ee", exp(a - b) - 1 - (a - b)),
    "exp_bregman": ((a, b), "ee", exp(a) - exp(b) - exp(b) * (a - b)),
    "planck": ((a,), "e", 1 / a - 1 / (exp(a) - 1)),
    "softplus": ((a,), "e", log(1 + exp(a))),
    "softplus_excess": ((a,), "e", log(1 + exp(a)) - a),
    "softplus_bregman": (
        (a, b),
        "ee",
        log(1 + exp(a)) - log(1 + exp(b)) - (a - b) * exp(b) / (1 + exp(b)),
    ),
    "log_sum_exp": ((a, b), "ee", log(exp(a) + exp(b))),
    "log_cosh": ((a,), "e", log(cosh(a))),
    "tanh_gap": ((a,), "e", a - tanh(a)),
    "hellinger": ((x, y), "++", (sqrt(x) - sqrt(y)) ** 2),
    "hellinger_expanded": ((x, y), "++", x + y - 2 * sqrt(x * y)),
    "root_gap": ((x,), "+", sqrt(1 + x) - 1 - x / 2),
    "hyperbola": ((a,), "r", sqrt(a**2 + 1) - a),
    "burg_jensen": ((x, y), "++", log((x + y) / 2) - (log(x) + log(y)) / 2),
    "jensen_shannon": ((x, y), "++", x * log(2 * x / (x + y)) + y * log(2 * y / (x + y))),
    "jensen_shannon_split": ((x, y), "++", x * log(x) + y * log(y) - (x + y) * log((x + y) / 2)),
    "jensen_shannon_binary": ((p, q), "pp", entropy(m) - (entropy(p) + entropy(q)) / 2),
    "jeffreys": ((x, y), "++", x / y + y / x - 2),
    "normal_kl": (
        (a, x, b, y),
        "r+r+",
        log(y / x) + (x**2 + (a - b) ** 2) / (2 * y**2) - Rational(1, 2),
    ),
    "normal_kl_variance": ((a, x, b, y), "r+r+", (x / y + (a - b) ** 2 / y - 1 + log(y / x)) / 2),
    "normal_hellinger": (
        (x, y),
        "++",
        1 - sqrt(2 * x * y / (x**2 + y**2)),
    ),
    "laplace_kl": ((x, y, z), "+++", log(y / x) + (x * exp(-z / x) + z) / y - 1),
    "renyi": ((x, p), "+p", (log(p * x + 1 - p) - p * log(x)) / (1 - p)),
    "alpha": ((x, y), "++", x / 3 + 2 * y / 3 - x**third * y ** (2 * third)),
    "alpha_free": ((x, y, p), "++p", p * x + (1 - p) * y - x**p * y ** (1 - p)),
    "beta_three": ((x, y), "++", (x**3 + 2 * y**3 - 3 * x * y**2) / 6),
    "bhattacharyya_binary": ((p, q), "pp", -log(sqrt(p * q) + sqrt((1 - p) * (1 - q)))),
    "bose_einstein": ((x, y), "++", x * log(x / y) - (x + 1) * log((x + 1) / (y + 1))),
    "capacity": ((p,), "p", log(2) - entropy(p / 2)),
    "uniform_cumulant": ((a,), "e", log((exp(a) - 1) / a) - a / 2),
    "versine": ((a,), "e", 1 - sp.cos(a)),
    "three_means": ((x, y, z), "+++", log((x + y + z) / 3) - log(x * y * z) / 3),
    "density_power": ((x, y, p), "++p", x ** (p + 1) + p * y ** (p + 1) - (p + 1) * x * y**p),
    "log_sinc": ((a,), "e", log(sp.sinh(a) / a)),
    "determinant": ((x, y, z), "+++", x * y - z**2),
    "gaussian_tail": ((a, x), "e+", exp(-(a**2) / (2 * x)) / sqrt(2 * sp.pi * x)),
}
