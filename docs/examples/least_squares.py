"""Generalised least squares and the Gauss-Markov theorem, from the model y = H theta + w."""

import sympy as sp
from sympy import Eq, Q, Trace as tr

import eefsym as ee

d = ee.Derivation("Generalised least squares")

N, p = sp.symbols("N p", integer=True, positive=True)
H, C, K = sp.MatrixSymbol("H", N, p), sp.MatrixSymbol("C", N, N), sp.MatrixSymbol("K", p, N)
y, theta = sp.MatrixSymbol("y", N, 1), sp.MatrixSymbol("theta", p, 1)
d.assume(Q.positive_definite(C), Q.fullrank(H), p <= N)

law = ee.Gaussian(H * theta, C)
estimate = ee.maximize(law.logpdf(y), theta, given=d.given).argmax
theta_hat = d.let("theta_hat", estimate, text="The maximum-likelihood estimate.")
d.step("unbiased", ee.expect(estimate, y, law, given=d.given), theta)

unbiased = Eq(K * H, sp.Identity(p))
best = ee.minimize(tr(law.affine(K).cov), K, subject_to=[unbiased], given=d.given)
d.step("blue", best.argmin * y, theta_hat, text="No linear unbiased estimate has less variance.")

a = sp.MatrixSymbol("a", p, 1)
least = ee.simplify(law.affine(best.argmin).cov, given=d.given)
d.inequality(
    "gauss-markov",
    tr(a.T * law.affine(K).cov * a),
    ">=",
    tr(a.T * least * a),
    given=[unbiased],
    text="The same holds along every direction.",
)
d.kernel("gls", (H, C, y), estimate)
