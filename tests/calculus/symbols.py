"""Symbols for the tests of calculus and Gaussians, and exact values for them."""

import random

import sympy as sp

from eefsym.algebra.build import det, inv, mul, transpose
from tests.proof.evaluation import evaluate

n, p = sp.symbols("n p", integer=True, positive=True)
a, b, eta = sp.symbols("a b eta", real=True)
c, g, k, l, s = sp.symbols("c g k l s", positive=True)
A, B, C, R, X = (sp.MatrixSymbol(name, n, n) for name in "ABCRX")
D = sp.MatrixSymbol("D", p, p)
H, K = sp.MatrixSymbol("H", n, p), sp.MatrixSymbol("K", p, n)
m, u, x, y = (sp.MatrixSymbol(name, n, 1) for name in "muxy")
theta = sp.MatrixSymbol("theta", p, 1)
In, Ip, ones = sp.Identity(n), sp.Identity(p), sp.OneMatrix(n, 1)
P = mul(H, inv(mul(transpose(H), H)), transpose(H))
tr, pd = sp.Trace, sp.Q.positive_definite


def logdet(matrix):
    return sp.log(det(matrix))


def instance(seed=0, rows=3, cols=2):
    """Rational values for every symbol; C, D and R are positive definite and the rest generic."""
    rng = random.Random(seed)
    values = {n: sp.Integer(rows), p: sp.Integer(cols)}
    for scalar in (a, b, eta, c, g, k, l, s):
        values[scalar] = sp.Rational(rng.randint(1, 96), 97)
    for symbol in (A, B, C, D, H, K, R, X, m, u, x, y, theta):
        shape = [size.subs(values) for size in symbol.shape]
        matrix = sp.ImmutableMatrix(*shape, lambda *_: sp.Rational(rng.randint(-40, 40), 23))
        is_definite = symbol in (C, D, R)
        values[symbol] = matrix * matrix.T + sp.eye(matrix.rows) if is_definite else matrix
    return values


def number(expr, values):
    """The value of an expression, as a matrix of 60-digit numbers."""
    value = evaluate(expr, values)
    return sp.Matrix(value if value.is_Matrix else [value]).evalf(60)


def close(first, second, digits=25):
    first, second = (sp.Matrix(v if hasattr(v, "shape") else [v]) for v in (first, second))
    gaps = (first - second).expand().evalf(60)
    return all(abs(gap) < sp.Rational(1, 10**digits) for gap in gaps)
