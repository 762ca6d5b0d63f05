"""Zhu & Kay, section II: KLD = SNR - MI for any densities, then for a white Gaussian signal."""

import sympy as sp
from sympy import Determinant as det, Integral, Inverse, Q, Trace as tr, log, oo, sqrt

import eefsym as ee

d = ee.Derivation("II. KLD, SNR and mutual information")

# Any signal in any noise.

x, t = sp.symbols("x t", real=True)
p0 = ee.Density("p_0", x)
prior = ee.Density("pi", t)
conditional = ee.Density("p_1", x, given=t)
joint = prior.times(conditional, "p_1")
p1 = joint.marginal(x, "p_1")
d.assume(p0, p1)

d.define(
    "hypotheses",
    "Under $H_0$, $x = w$. Under $H_1$, $x = t + w$, with the signal t independent of w.",
)

information = log(joint(x, t) / (p1(x) * prior(t)))
KLD = d.let("KLD", p1.kl(p0))
SNR = d.let("SNR", prior.mean(conditional.kl(p0)))
MI = d.let("MI", joint.mean(information))

d.step("eq1", KLD, SNR - MI, text="It holds wherever the three terms are finite.")

line = d.chain("log-split", log(p1(x) / p0(x)))
line.equals(log(conditional(x, t) / p0(x)) - log(conditional(x, t) / p1(x)))
line.equals(log(conditional(x, t) / p0(x)) - information)

d.step(
    "eq2",
    joint.mean(log(p1(x) / p0(x))),
    prior.mean(conditional.mean(log(conditional(x, t) / p0(x)))) - joint.mean(information),
    text="The mean of the split under the joint density.",
)

line = d.chain("eq3", p1(x), text="The paper writes p(t) for the prior here and in (4).")
line.equals(Integral(joint(x, t), (t, -oo, oo)))
line.equals(Integral(conditional(x, t) * prior(t), (t, -oo, oo)))

both = (x, -oo, oo), (t, -oo, oo)
line = d.chain("eq4", MI, text="Mutual information is an averaged divergence too.")
line.equals(Integral(joint(x, t) * information, *both))
line.equals(Integral(prior(t) * conditional(x, t) * log(conditional(x, t) / p1(x)), *both))
line.equals(prior.mean(conditional.kl(p1)))

d.define("eq5", "The names of the three terms of (1).", KLD, SNR - MI)

# A white Gaussian signal in white Gaussian noise.

N = sp.Symbol("N", integer=True, positive=True)
sigma = sp.Symbol("sigma", positive=True)
sigma_t = sp.Symbol("sigma_t", nonnegative=True)
I = sp.Identity(N)
x, t = sp.MatrixSymbol("x", N, 1), sp.MatrixSymbol("t", N, 1)

signal = ee.Gaussian(0, sigma_t**2 * I)
p0 = noise = ee.Gaussian(0, sigma**2 * I)
p1 = signal + noise
ratio = sigma_t**2 / sigma**2

C1 = d.let("C_1", p1.cov, text="The covariance of x under $H_1$.")
d.step(
    "white-laws",
    C1,
    (sigma**2 + sigma_t**2) * I,
    text="x is Gaussian with zero mean under both hypotheses.",
    using=ee.LINEAR_MAPS,
)

white_kld = ee.kl(p1, p0)
KLD = d.let(
    "KLD_w", ee.divergence(p1, p0, x), text="$D(p_1 ‖ p_0)$ for a white signal in white noise."
)
line = d.chain("eq6", KLD)
line.equals(
    log(det(sigma**2 * I) / det((sigma**2 + sigma_t**2) * I)) / 2
    + tr((sigma**2 + sigma_t**2) * Inverse(sigma**2 * I) - I) / 2
)
line.equals(N / 2 * ratio - N / 2 * log(1 + ratio))

known_signal = ee.divergence(t + noise, p0, x)
D = d.let("D", known_signal, text="The divergence from $p_0$ when the signal is known.")
d.step("white-cond", D, tr(t.T * t) / (2 * sigma**2))

white_snr = ee.expect(ee.kl(t + noise, p0), t, signal)
SNR = d.let("SNR_w", ee.expectation(known_signal, t, signal), text="The mean of D over the signal.")
d.step("white-snr", SNR, N / 2 * ratio)

white_mi = ee.mutual_information(I, signal, noise)
averaged = ee.expectation(ee.divergence(t + noise, p1, x), t, signal)
MI = d.let("MI_w", averaged, text="The mutual information of x and t.")
d.step("white-mi", MI, N / 2 * log(1 + ratio))

d.step("white-split", KLD, SNR - MI, text="(5), each term computed by itself.")

# Kernels.

n = sp.Symbol("n", integer=True, positive=True)
signal_var = sp.Symbol("signal_var", nonnegative=True)
noise_var = sp.Symbol("noise_var", positive=True)
kl_white = d.kernel(
    "kl_white",
    [n, signal_var, noise_var],
    ee.simplify(white_kld.subs({N: n, sigma_t: sqrt(signal_var), sigma: sqrt(noise_var)})),
    doc="Divergence of a white signal in white noise from the noise alone, in nats: (6).",
)

mean1, mean0 = sp.MatrixSymbol("mean1", n, 1), sp.MatrixSymbol("mean0", n, 1)
cov1, cov0 = sp.MatrixSymbol("cov1", n, n), sp.MatrixSymbol("cov0", n, n)
definite = [Q.positive_definite(cov1), Q.positive_definite(cov0)]
kl_gaussian = d.kernel(
    "kl_gaussian",
    [mean1, cov1, mean0, cov0],
    ee.kl(ee.Gaussian(mean1, cov1), ee.Gaussian(mean0, cov0), given=definite, simplified=False),
    given=definite,
    doc="Kullback-Leibler divergence of N(mean1, cov1) from N(mean0, cov0), in nats.",
)
