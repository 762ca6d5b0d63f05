"""A short notation for claims, in which every expression stays exactly as it is written."""

from typing import NamedTuple

import sympy as sp
from sympy import Q


class Case(NamedTuple):
    name: str
    topic: str
    lhs: sp.Basic
    rhs: sp.Basic
    given: list
    true: bool


class Mat:
    """Builds matrix nodes as written; SymPy's own operators would cancel and reorder them."""

    def __init__(self, expr):
        self.expr = expr

    def __add__(self, other):
        return _join(sp.MatAdd, self, other)

    def __sub__(self, other):
        return self + -other

    def __neg__(self):
        return -1 * self

    def __mul__(self, other):
        return _join(sp.MatMul, self, other)

    def __rmul__(self, scalar):
        return self * scalar

    def __truediv__(self, scalar):
        return self * (1 / raw(scalar))

    def __pow__(self, exponent):
        return Mat(sp.MatPow(self.expr, exponent))

    T = property(lambda self: Mat(sp.Transpose(self.expr)))
    H = property(lambda self: Mat(sp.Adjoint(self.expr)))


def _join(kind, *operands):
    args = [t for e in map(raw, operands) for t in (e.args if isinstance(e, kind) else [e])]
    scale = sp.Mul(*[t for t in args if not t.is_Matrix])
    args = [scale] * (scale != 1) + [t for t in args if t.is_Matrix]
    return Mat(kind(*args) if len(args) > 1 else args[0])


def raw(expr):
    return expr.expr if isinstance(expr, Mat) else sp.sympify(expr)


def mats(names, rows, cols):
    return [Mat(sp.MatrixSymbol(name, rows, cols)) for name in names.split()]


def eye(size):
    return Mat(sp.Identity(size))


def zero(rows, cols):
    return Mat(sp.ZeroMatrix(rows, cols))


def ones(rows, cols):
    return Mat(sp.OneMatrix(rows, cols))


def inv(M):
    return Mat(sp.Inverse(raw(M)))


def tr(M):
    return sp.Trace(raw(M))


def det(M):
    return sp.Determinant(raw(M))


def logdet(M):
    return sp.log(det(M))


def block(*rows):
    return Mat(sp.BlockMatrix([[raw(M) for M in row] for row in rows]))


def kron(M, N):
    return Mat(sp.KroneckerProduct(raw(M), raw(N)))


def diff(f, *variables):
    return sp.Derivative(raw(f), *map(raw, variables))


def limit(f, variable, to):
    return sp.Limit(raw(f), variable, to)


def root(expr):
    return sp.Pow(expr, sp.S.Half, evaluate=False)


def proj(M):
    return M * inv(M.T * M) * M.T


def quad(d, cov):
    return tr(d.T * inv(cov) * d)


def eq(lhs, rhs):
    """Givens are lists, so that they join with +."""
    return [sp.Eq(raw(lhs), raw(rhs), evaluate=False)]


def penrose(M, N):
    return eq(M * N * M, M) + eq(N * M * N, N) + eq((M * N).T, M * N) + eq((N * M).T, N * M)


def idempotent(*matrices):
    return [given for M in matrices for given in eq(M * M, M)]


def _each(predicate):
    return lambda *matrices: [predicate(raw(M)) for M in matrices]


def recorders(cases, topic):
    """Two functions, which add a true and a false claim to `cases`."""

    def recorder(true):
        def record(name, lhs, rhs, given=()):
            cases.append(Case(name, topic, raw(lhs), raw(rhs), list(given), true))

        return record

    return recorder(True), recorder(False)


sym, pd, diagonal = _each(Q.symmetric), _each(Q.positive_definite), _each(Q.diagonal)
orthogonal, unitary, hermitian = _each(Q.orthogonal), _each(Q.unitary), _each(Q.hermitian)
invertible, fullrank = _each(Q.invertible), _each(Q.fullrank)

n, p, m = sp.symbols("n p m", integer=True, positive=True)
a, b = sp.symbols("a b", real=True)
c, s = sp.symbols("c s", positive=True)
A, B, C, P, R, X = mats("A B C P R X", n, n)
D, E = mats("D E", p, p)
G, H = mats("G H", n, p)
K, L = mats("K L", p, n)
[F], [T] = mats("F", n, m), mats("T", p, m)
u, v, x, y = mats("u v x y", n, 1)
w, z = mats("w z", p, 1)
In, Ip, Im = eye(n), eye(p), eye(m)
one, J = ones(n, 1), ones(n, n)
TINY = sp.Rational(1, 10**30)
