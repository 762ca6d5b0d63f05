"""The Slepian-Bangs formula, and the bound on the frequency of a tone in white noise."""

from sympy import FunctionMatrix, I, Identity, Lambda, Q, exp, symbols

import eefsym as ee

N = symbols("N", integer=True, positive=True)
theta, other, omega, phi, n, column = symbols("theta theta_0 omega phi n column", real=True)
A, v = symbols("A v", positive=True)
mean, cov = ee.MatrixFunction("mu", N, 1), ee.MatrixFunction("C", N, N)

d = ee.Derivation("Cramér-Rao bounds")
d.assume(Q.positive_definite(cov(theta)))
information = d.let("J", ee.fisher(ee.Gaussian(mean(theta), cov(theta)), theta, d.given))
gap = ee.kl(*(ee.Gaussian(mean(at), cov(at)) for at in (other, theta)), simplified=False)
curvature = ee.diff(gap, theta, 2).subs(other, theta)
d.step("slepian-bangs", information, curvature, text="It is the curvature of the divergence.")

tone = FunctionMatrix(N, 1, Lambda((n, column), A * exp(I * (omega * n + phi))))
model = ee.Gaussian(tone, v * Identity(N), circular=True)
bound = ee.fisher(model, [omega, phi]).inv()[0, 0].factor()
d.let("CRB", bound, text="The bound on the frequency, when the phase is unknown too.")
d.inequality("phase-costs", bound, ">", 1 / ee.fisher(model, omega), given=[N > 1])
d.kernel("frequency_bound", [A, v, N], bound)
