"""The generalised likelihood ratio test for a signal in a subspace, with its threshold and ROC."""

from sympy import Identity, MatrixSymbol, Piecewise, Q, Rational, symbols

import eefsym as ee

N, p = symbols("N p", integer=True, positive=True)
v, alpha, snr = symbols("v alpha lambda", positive=True)
H, x, theta = MatrixSymbol("H", N, p), MatrixSymbol("x", N, 1), MatrixSymbol("theta", p, 1)

d = ee.Derivation("The GLRT")
d.assume(Q.fullrank(H), p <= N)
noise = ee.Gaussian(0, v * Identity(N))
signal = H * theta + noise

ratio = 2 * (signal.logpdf(x) - noise.logpdf(x))
statistic = ee.maximize(ratio, theta, given=d.given).value
absent, present = (ee.law_of(statistic, x, law, d.given) for law in (noise, signal))
threshold = absent.isf(alpha)

d.let("T", statistic)
d.step("deflection", present.noncentrality, 2 * ee.kl(signal, noise), text="It is twice the KLD.")
d.kernel("detection", [p, alpha, snr], ee.ChiSquared(present.dof, snr).sf(threshold))
d.montecarlo(
    "roc",
    present.sf(threshold),
    mean_of=Piecewise((1, statistic > threshold), (0, True)),
    over={x: signal},
    at={N: 3, p: 2, v: 4, alpha: Rational(1, 10)},
)
