"""The sample mean and the sample covariance, as the maximum of a Gaussian likelihood."""

import sympy as sp
from sympy import Q

import eefsym as ee

d = ee.Derivation("The sample covariance")

n, m = sp.symbols("n m", integer=True, positive=True)
i = sp.Symbol("i", integer=True)
x = ee.MatrixFunction("x", n, 1)
mu, Sigma = sp.MatrixSymbol("mu", n, 1), sp.MatrixSymbol("Sigma", n, n)

likelihood = ee.sum(ee.Gaussian(mu, Sigma).logpdf(x(i)), (i, 1, m))
mean = ee.maximize(likelihood, mu, given=[Q.positive_definite(Sigma)]).argmax
mu_hat = d.let("mu_hat", mean, text="The best mean is the same for every covariance.")
d.step("centred", ee.sum(x(i) - mu_hat, (i, 1, m)), sp.ZeroMatrix(n, 1))

best = ee.maximize(likelihood, Sigma, subject_to=[Q.positive_definite(Sigma)])
Sigma_hat = d.let("Sigma_hat", best.argmax, text="The best covariance about any mean.")
d.step("sample-covariance", Sigma_hat, ee.sum((x(i) - mu) * (x(i) - mu).T, (i, 1, m)) / m)
