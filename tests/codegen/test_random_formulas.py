"""No pass is sure of a wrong value: random formulas of every function, against ball arithmetic."""

import random

import numpy as np
import pytest
import sympy as sp

import eefsym as ee
from eefsym.codegen.stabilise.balls import nearest_doubles
from eefsym.codegen.stabilise.functions import SPECIAL
from eefsym.codegen.stabilise.prepare import standard
from tests.codegen.reference import hard_points

x, y = sp.Symbol("x", positive=True), sp.Symbol("y", real=True)
ELEMENTARY = "exp exp log log sqrt cbrt sin cos tan atan asin acos sinh cosh tanh asinh atanh Abs"
FUNCTIONS = [getattr(sp, name) for name in f"{ELEMENTARY} erf erfc gamma loggamma".split()]


def random_formula(seed):
    """Hypothesis would draw other formulas as the source changes."""
    choice = random.Random(seed).choice

    def grown(depth):
        if not depth:
            return choice([x, x, y, y, sp.S.One, sp.S(2), sp.Rational(1, 3)])
        a, b, f = grown(depth - 1), grown(choice(range(depth))), choice(FUNCTIONS)
        return choice([
            lambda: a + b, lambda: a - b, lambda: a * b, lambda: a / b, lambda: f(a), lambda: f(a),
            lambda: f(a) - f(b), lambda: f(a) - a, lambda: a**2, lambda: (1 + x) ** a,
        ])()  # fmt: skip

    while True:
        expr = grown(choice([2, 3, 3, 4]))
        if expr.free_symbols and not expr.has(
            sp.I, sp.zoo, sp.nan, sp.oo, -sp.oo, sp.re, sp.AccumBounds
        ):
            return expr


def errors(expr, target):
    """The points, and at each the error as a share of what is promised."""
    points = np.vstack([hard_points("+r", 100), hard_points("+e", 50), hard_points("++", 50)])
    exact = nearest_doubles(standard(expr), [x, y], points)
    is_normal = np.isfinite(exact) & (abs(exact) > 1e-300)
    points, exact = points[is_normal], exact[is_normal]
    promised = 4096 if standard(expr).has(*SPECIAL) else 16
    with np.errstate(all="ignore"):
        ulps = abs(ee.lambdify([x, y], expr, target)(*points.T) - exact) / np.spacing(abs(exact))
    return points, np.nan_to_num(ulps, nan=np.inf) / promised


@pytest.mark.parametrize("seed", range(8))
def test_a_random_formula_keeps_its_digits(seed, program):
    program("cc")
    expr = random_formula(seed)
    _, shares = errors(expr, "numpy" if seed % 4 else "c")
    assert shares.max(initial=0) <= 1, expr
