"""The likelihood of a Gaussian process, with its gradient by the length scale."""

from sympy import Identity, MatrixSymbol, Q, Symbol, exp, symbols

import eefsym as ee

N = Symbol("N", integer=True, positive=True)
length, v = symbols("ell v", positive=True)
y, D = MatrixSymbol("y", N, 1), MatrixSymbol("D", N, N)

d = ee.Derivation("A Gaussian process")
K = ee.MatrixFunction("K", N, N)(length)
general = ee.Gaussian(0, K)
d.assume(Q.positive_definite(K))
score = d.let("s", ee.diff(general.logpdf(y, d.given), length, given=d.given))
d.step("score-mean", ee.expect(score, y, general, d.given), 0, text="For any kernel.")

# D holds the squared distances between the inputs.
kernel = D.applyfunc(lambda squared: exp(-squared / (2 * length**2))) + v * Identity(N)
likelihood = ee.Gaussian(0, kernel).logpdf(y, simplified=False)
gradient = ee.diff(likelihood, length)
d.kernel("evidence", [D, y, length, v], (likelihood, gradient), given=[Q.symmetric(D)])
