"""One step of expectation-maximisation for the model x = W z + e, with z standard normal."""

import sympy as sp
from sympy import Q, Trace as tr

import eefsym as ee

d = ee.Derivation("EM for factor analysis")

n, k, m = sp.symbols("n k m", integer=True, positive=True)
W, W_new = sp.MatrixSymbol("W", n, k), sp.MatrixSymbol("W_new", n, k)
Psi, Psi_new = sp.MatrixSymbol("Psi", n, n), sp.MatrixSymbol("Psi_new", n, n)
x, z = sp.MatrixSymbol("x", n, 1), sp.MatrixSymbol("z", k, 1)
d.assume(Q.positive_definite(Psi))

# The E step. The posterior is Gaussian, so its mean is its mode and its precision its curvature.
joint = ee.Gaussian(W * z, Psi).logpdf(x) + ee.Gaussian(0, sp.Identity(k)).logpdf(z)
mode = ee.maximize(joint, z, given=d.given).argmax
V = d.let("V", ee.simplify((-ee.diff(joint, z, 2, given=d.given)).I, given=d.given))
B = d.let("B", ee.diff(mode, x, given=d.given), text="The posterior of z is N(B x, V).")
d.step("e-step", B, W.T * (W * W.T + Psi).I)

# The M step, for data with the second moment S. Only the first term of the joint law has W_new.
S, gain, spread = sp.MatrixSymbol("S", n, n), sp.MatrixSymbol("B", k, n), sp.MatrixSymbol("V", k, k)
moments = [Q.positive_definite(S), Q.positive_definite(spread)]
fit = ee.Gaussian(W_new * z, Psi_new).logpdf(x)
given_x = ee.expect(fit, z, ee.Gaussian(gain * x, spread), given=moments)
expected = ee.expect(given_x, x, ee.Gaussian(0, S), given=moments)
best = ee.maximize(expected, W_new, given=[*moments, Q.positive_definite(Psi_new)])
d.assume(Q.positive_definite(S))
loadings = d.let("W_next", best.argmax, text="The new loadings, whatever the new noise is.")
d.step("m-step", loadings * (V + B * S * B.T), S * B.T)

psi = sp.Symbol("psi", positive=True)
isotropic = ee.simplify(expected.subs(Psi_new, psi * sp.Identity(n)), given=moments)
_, noise = ee.maximize(isotropic, [W_new, psi], given=moments).argmax
psi_next = d.let("psi_next", noise, text="The new noise, if it is isotropic.")
d.step("noise-step", psi_next, tr(S - loadings * B * S) / n)
