"""Formulas of The Matrix Cookbook (Petersen and Pedersen, 2012) that are false as printed.

Each has the Cookbook's number as its id, and is stated beside a correction. Indices run from 0.
"""

from sympy import (
    Determinant as det,
    DiagMatrix,
    Eq,
    FunctionMatrix,
    I as imaginary,
    Identity,
    Inverse as inv,
    KroneckerDelta as delta,
    KroneckerProduct,
    Lambda,
    Limit,
    MatrixSymbol,
    Mod,
    Q,
    Rational,
    Trace as tr,
    ZeroMatrix,
    conjugate,
    exp,
    pi,
    symbols,
)
from sympy.matrices.expressions.matexpr import MatrixElement

import eefsym as ee

n, m = symbols("n m", integer=True, positive=True)
i, j, r = symbols("i j r", integer=True, nonnegative=True)
epsilon, y = symbols("epsilon", positive=True), symbols("y")
A, B, C, D, W, X = (MatrixSymbol(name, n, n) for name in "ABCDWX")
a, b, x = (MatrixSymbol(name, n, 1) for name in "abx")
Y, E = MatrixSymbol("Y", n, m), MatrixSymbol("E", m, m)

d = ee.Derivation("The Matrix Cookbook")

F = MatrixSymbol("F", 4, 4)
others = 1 + det(F) + tr(F) - tr(F**2) / 2 + tr(F) ** 3 / 6 - tr(F) * tr(F**2) / 2 + tr(F**3) / 3
d.misprint(
    "27",
    det(Identity(4) + F),
    printed=others + Rational(1, 2) + tr(F) ** 2,
    corrected=others + tr(F) ** 2 / 2,
    text="A stray plus sign follows the factor 1/2.",
)
d.misprint(
    "28",
    Limit(det(Identity(n) + epsilon * A), epsilon, 0),
    printed=1 + det(A),
    corrected=1,
    text="The expansion for small epsilon starts with 1 + det A, where it should start with 1.",
)

residual = y - tr(x.adjoint() * b)
d.misprint(
    "89",
    -2 * conjugate(residual) * b,
    printed=2 * ee.derivative(residual**2, x.conjugate()),
    corrected=2 * ee.derivative(residual * conjugate(residual), x.conjugate()),
    text="The error is squared, where its magnitude should be.",
)

firsts = [X ** (1 - r) * a * b.T * (X**2).T * X**r for r in (0, 1)]
second = sum(((X**r).T * X**2 * a * b.T * (X ** (1 - r)).T for r in (0, 1)), ZeroMatrix(n, n))
d.misprint(
    "92",
    ee.derivative(a.T * (X**2).T * X**2 * b, X),
    printed=firsts[0] + firsts[1] + second,
    corrected=firsts[0].T + firsts[1].T + second,
    text="The first term lacks a transpose. It is shown for the second power.",
)

for number, star, scale, variable in [
    ("95", lambda matrix: matrix.T, 1, x),
    ("252", lambda matrix: matrix.adjoint(), 2, x.conjugate()),
]:
    above, below = tr(star(x) * star(A) * A * x), tr(star(x) * star(B) * B * x)
    rest = 2 * above * star(B) * B * x / below**2
    d.misprint(
        number,
        scale * ee.derivative(above / below, variable),
        printed=2 * star(A) * A * x / tr(star(x) * B * B * x) - rest,
        corrected=2 * star(A) * A * x / below - rest,
        text="The first denominator lacks a transpose, or for complex matrices an adjoint.",
    )

G = inv(E + Y.T * C * Y)
middle = G * Y.T * B * Y * G
d.misprint(
    "127",
    ee.derivative(tr(G * Y.T * B * Y), Y),
    printed=-2 * C * Y * middle + 2 * B * Y * G,
    corrected=-C * Y * (middle + middle.T) + B * Y * (G + G.T),
    given=[Q.symmetric(B), Q.symmetric(C)],
    text="The printed formula needs the constant term E to be symmetric too.",
)

fourier = FunctionMatrix(n, n, Lambda((i, j), exp(-2 * pi * imaginary * i * j / n)))
d.misprint(
    "412",
    inv(fourier) * DiagMatrix(fourier * x) * fourier,
    printed=FunctionMatrix(n, n, Lambda((i, j), x[Mod(j - i, n), 0])),
    corrected=FunctionMatrix(n, n, Lambda((i, j), x[Mod(i - j, n), 0])),
    text="The vector must be the first column of the circulant matrix, not its first row.",
)
d.misprint(
    "414",
    (W * D * inv(W)).adjoint(),
    printed=W * D * inv(W),
    corrected=inv(W.adjoint()) * D * W.adjoint(),
    given=[Q.diagonal(D), Q.real(D)],
    text="Real eigenvalues do not make a matrix Hermitian.",
)
d.misprint(
    "426",
    ee.pinv(A),
    printed=A,
    corrected=ee.pinv(A) * A * A * ee.pinv(A),
    given=[Eq(A * A, A)],
    text="An idempotent matrix is its own pseudo-inverse only if it is also symmetric.",
)

cyclic_shift = FunctionMatrix(n, n, Lambda((j, r), delta(j, r + 1) + delta(j, 0) * delta(r, n - 1)))
d.misprint(
    "483",
    MatrixElement(cyclic_shift * x, i, 0),
    printed=x[i, 0],
    corrected=x[Mod(i - 1, n), 0],
    given=[i < n],
    text="The index is off by one. It is shown for the first power of the shift.",
)
d.misprint(
    "524",
    a.T * Y * E * Y.T * b,
    printed=ee.vec(Y).T * KroneckerProduct(E, b * a.T) * ee.vec(Y),
    corrected=ee.vec(Y).T * KroneckerProduct(E.T, b * a.T) * ee.vec(Y),
    text="The first factor of the Kronecker product lacks a transpose.",
)
