"""Zhu & Kay, section IV: a DC level in white Gaussian noise, x = A 1 + w."""

import sympy as sp
from sympy import Determinant as det, Inverse, Q, Trace as tr, exp, log, oo, pi, sqrt

import eefsym as ee

d = ee.Derivation("IV. A DC level in white Gaussian noise")

N = sp.Symbol("N", integer=True, positive=True)
sigma, k = sp.symbols("sigma k", positive=True)
A, eta = sp.symbols("A eta", real=True)
x, ones, I = sp.MatrixSymbol("x", N, 1), sp.OneMatrix(N, 1), sp.Identity(N)
J = ones * ones.T
energy = tr(x.T * J * x)

in_range = [eta >= 0, eta < 1]
d.assume(*in_range)
x_bar = d.let("x_bar", tr(ones.T * x) / N)
l = d.let(sp.Symbol("l", nonnegative=True), N * x_bar**2 / sigma**2)

# The level is deterministic.

objective = eta * l / 2 + log(1 - eta) / 2
d.cite("eef-d", "From reference [8]: EEF_d is the maximum of this over η.", rhs=objective)

best = ee.maximize(objective, eta, sp.Interval.Ropen(0, 1))
eta_d = d.let("eta_hat_d", best.argmax, text="Where that objective is greatest.")
d.step("eef-d-argmax", eta_d, sp.Piecewise((0, l < 1), (1 - 1 / l, True)), using=best.rules)
EEF_d = d.let("EEF_d", best.value, text="Its greatest value.")
d.step("eef-d-max", EEF_d, (l - 1) / 2 - log(l) / 2, given=[l > 1], using=best.rules)

# The level is random, with a prior that grows vague as k grows.

p0 = noise = ee.Gaussian(0, sigma**2 * I)
p1 = ones * ee.Gaussian(0, k * sigma**2 / N) + noise
C0, C1 = d.let("C_0", p0.cov), d.let("C_1", p1.cov)
d.step("dc-laws", C1, sigma**2 * I + k * sigma**2 / N * J, using=ee.LINEAR_MAPS)

S0, S1 = sp.MatrixSymbol("Sigma_0", N, N), sp.MatrixSymbol("Sigma_1", N, N)
definite = [Q.positive_definite(S0), Q.positive_definite(S1)]
q0, q1 = ee.Gaussian(0, S0), ee.Gaussian(0, S1)
q_eta = ee.embed(q1, q0, eta, given=definite + in_range)
d.step(
    "embed-cov",
    Inverse(q_eta.cov),
    eta * Inverse(S1) + (1 - eta) * Inverse(S0),
    given=definite,
    text="Embedding any two zero-mean Gaussians blends their inverse covariances.",
    using=ee.GAUSSIAN_INTEGRAL,
)
d.step(
    "embed-density",
    q_eta.logpdf(x, simplified=False),
    eta * q1.logpdf(x)
    + (1 - eta) * q0.logpdf(x)
    - ee.log_normalizer(q1, q0, eta, given=definite + in_range),
    given=definite,
    text="That Gaussian is the density (7).",
    using=ee.GAUSSIAN_INTEGRAL,
)

finite = ee.embed(p1, p0, eta, given=in_range)
C = d.let(r"C(\eta)", finite.cov, text="The covariance of the embedding of $p_1$ and $p_0$.")
c = k / (k + 1)
d.step("cov-chain-inverse", Inverse(C1), (I - c * J / N) / sigma**2)
d.step("cov-chain", C, sigma**2 * (I + eta * c / (1 - eta * c) * J / N), using=ee.GAUSSIAN_INTEGRAL)

line = d.chain("eq8", C, using=ee.GAUSSIAN_INTEGRAL)
line.equals(Inverse(eta * Inverse(C1) + (1 - eta) * Inverse(C0)))
line.equals(Inverse(eta * Inverse(sigma**2 * I + k * sigma**2 / N * J) + (1 - eta) / sigma**2 * I))
line.equals(Inverse(eta / sigma**2 * (I - c * J / N) + (1 - eta) / sigma**2 * I))
line.equals(Inverse((I - eta * c * J / N) / sigma**2))
line.equals(sigma**2 * (I - (-eta * c) / (-eta * c + 1) * J / N))
line.tends_to(sigma**2 * I + eta / (1 - eta) * sigma**2 / N * J, k, oo)
d.note(
    "(8) is stated as an equation, but holds only in the limit: at $k = 1$ and $η = 1/2$ "
    "the coefficient is 1/3, not 1. It is singular at $η = 1$, which the estimate never "
    "reaches.",
    id="E7",
)

p_eta = finite.map(lambda part: ee.limit(part, k, oo, given=in_range))
C_eta = d.let("C_eta", p_eta.cov, text="Its limit as the prior grows vague.")
level_var = ee.simplify(tr(finite.cov - p0.cov) / N, given=in_range)
d.plot(
    "The variance that the embedding gives the level rises to η / (1 - η), in (8)",
    {f"η = {at}": level_var.subs({eta: at, sigma: 1, N: 1}) for at in (0.25, 0.5, 0.75)},
    over=(k, 0.1, 1000),
    ylabel="variance, in units of sigma² / N",
    logx=True,
)

prior = ee.Gaussian(0, eta / (1 - eta) * sigma**2 / N)
d.step(
    "equiv-prior",
    (ones * prior + noise).cov,
    C_eta,
    text="A proper prior on the level gives x the same law as the vague one does after embedding.",
    using=ee.LINEAR_MAPS,
)

# The likelihood ratio, and its maximum over eta.


def density(cov):
    return exp(-tr(x.T * Inverse(cov) * x) / 2) / sqrt((2 * pi) ** N * det(cov))


ratio = ee.simplify(2 * (p_eta.logpdf(x, in_range) - p0.logpdf(x)), given=in_range)
L = d.let("L_eta", ratio, text="Twice the log-likelihood ratio of that limit to $p_0$.")
line = d.chain("eq9", L)
line.equals(2 * log(density(C_eta) / density(sigma**2 * I)))
line.equals(
    tr(x.T * (Inverse(sigma**2 * I) - Inverse(C_eta)) * x)
    - log(det(sigma**2 * I + eta / (1 - eta) * sigma**2 / N * J) / det(sigma**2 * I))
)
line.equals(eta / (N * sigma**2) * energy - log(det(I + eta / (1 - eta) * J / N)))
line.equals(eta / (N * sigma**2) * energy - log(1 + eta / (1 - eta)))

d.step("eq10", sp.Derivative(L, eta), energy / (N * sigma**2) - 1 / (1 - eta))

best = ee.maximize(ratio, eta, sp.Interval.Ropen(0, 1))
eta_hat = d.let("eta_hat", best.argmax, text="Where L is greatest.")
d.step(
    "eta-hat",
    eta_hat,
    sp.Piecewise((0, energy < N * sigma**2), ((energy - N * sigma**2) / energy, True)),
    using=best.rules,
)
d.note(
    "As transcribed, (10) lacks its '= 0', and the 'third case' is the second of these two.",
    id="E6",
)
in_l = ee.simplify(ratio.subs(x, sqrt(l / N) * sigma * ones))  # Data that give this l.
d.plot(
    "The likelihood ratio (9) peaks at η = 1 - 1/l, or at 0 where l < 1",
    {f"l = {at}": in_l.subs(l, at) for at in (0.5, 2, 5)},
    over=(eta, 0, 0.97),
    ylabel="L",
)

# The EEF at that estimate, which is held fixed while means are taken.

y = sp.MatrixSymbol("y", N, 1)  # a fresh record, over which means are taken
eef_r = ee.kl(p_eta, p0, given=in_range).subs(eta, eta_hat)  # in closed form, to be sampled against
stated = ee.divergence(p_eta, p0, y).subs(eta, eta_hat)
EEF_r = d.let("EEF_r", stated, text="The divergence of the embedding from $p_0$, at the estimate.")
v = d.let("v", prior.cov.subs(eta, eta_hat), text="The variance of the level at the estimate.")


def divergence(variance):
    return (
        tr(variance / sigma**2 * J) / 2
        - log(det(variance * J + sigma**2 * I) / det(sigma**2 * I)) / 2
    )


line = d.chain("eq11", EEF_r, given=[l > 1])
line.equals(divergence(v))
line.equals(energy / (2 * N * sigma**2) - sp.Rational(1, 2) - log(energy / (N * sigma**2)) / 2)
line.equals((N * x_bar**2 / sigma**2 - 1) / 2 - log(N * x_bar**2 / sigma**2) / 2)
d.misprint(
    "E4",
    EEF_r,
    printed=divergence(eta_hat**2 * v),
    corrected=divergence(v),
    given=[l > 1],
    text="The second line of (11), as transcribed, has the square of the estimate of η times a "
    "variance $σ_A^2$ that is never defined. Read as the level's variance v, it needs no "
    "factor.",
)

d.step("r-equals-d", EEF_r, EEF_d, text="A fixed and a random level agree, on both branches.")

# Its penalty is the estimated mutual information.

known_level = A * ones + noise
dc_mi = ee.mutual_information(ones, prior, noise, given=in_range).subs(eta, eta_hat)
MI_hat = d.let("MI_hat", dc_mi, text="The mutual information of x and the level, at the estimate.")
averaged = ee.expectation(ee.divergence(known_level, p_eta, y), A, prior)
line = d.chain("dc-mi", MI_hat, given=[l >= 1])
line.equals(averaged.subs(eta, eta_hat), "The mean over A of D(p(x | A) || p(x)), as in (4).")
line.equals(log(energy / (N * sigma**2)) / 2)
d.step("dc-mi-zero", MI_hat, 0, given=[l <= 1], text="There is no penalty where the estimate is 0.")

snr = ee.expectation(ee.divergence(known_level, p0, y), A, prior)
SNR_hat = d.let("SNR_hat", snr.subs(eta, eta_hat), text="The mean over A of $D(p(x | A) ‖ p_0)$.")
d.step("dc-split", EEF_r, SNR_hat - MI_hat)
