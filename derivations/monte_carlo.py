"""Monte Carlo checks of the paper's results. Each averages a log-density ratio over the model."""

import dc_level
from kld_snr_mi import kl_gaussian, kl_white, sigma_t, white_mi, white_snr
from linear_model import eef, eta_hat, linear_eef, mi_hat, snr_hat
from sympy import (
    Identity,
    Inverse,
    MatrixSymbol,
    Max,
    OneMatrix,
    Q,
    Symbol,
    Trace as tr,
    ZeroMatrix,
    exp,
    symbols,
)

import eefsym as ee

d = ee.Derivation("Monte Carlo checks of the paper")

N, p = symbols("N p", integer=True, positive=True)
sigma, k = symbols("sigma k", positive=True)
eta, l = Symbol("eta", real=True), Symbol("l", nonnegative=True)
x, y, t = (MatrixSymbol(name, N, 1) for name in "xyt")
I = Identity(N)
p0 = noise = ee.Gaussian(0, sigma**2 * I)


def log_ratio(at, first, second):
    return ee.log_density(at, first) - ee.log_density(at, second)


# Section II: a white signal in white noise.

signal = ee.Gaussian(0, sigma_t**2 * I)
p1, known_signal = signal + noise, t + noise
cases = [{N: 2, sigma: 1, sigma_t: 3}, {N: 3, sigma: 2, sigma_t: 1}]

d.montecarlo(
    "eq6",
    kl_white,
    args=[N, sigma_t**2, sigma**2],
    mean_of=log_ratio(y, p1, p0),
    over={y: p1},
    at=[*cases, {N: 6, sigma: 0.1, sigma_t: 2}],
    text="KLD, the mean of ln p1/p0 under p1.",
)
d.montecarlo(
    "white-snr",
    white_snr,
    mean_of=log_ratio(y, known_signal, p0),
    over={t: signal, y: known_signal},
    at=cases,
    text="SNR, the mean of ln p(x | t)/p0 over the signal and the noise.",
)
d.montecarlo(
    "white-mi",
    white_mi,
    mean_of=log_ratio(y, known_signal, p1),
    over={t: signal, y: known_signal},
    at=cases,
    text="MI, the mean of ln p(x | t)/p1 over the signal and the noise.",
)

mean1, mean0 = MatrixSymbol("m_1", N, 1), MatrixSymbol("m_0", N, 1)
cov1, cov0 = MatrixSymbol("C_1", N, N), MatrixSymbol("C_0", N, N)
q1, q0 = ee.Gaussian(mean1, cov1), ee.Gaussian(mean0, cov0)
d.montecarlo(
    "lecture-kl",
    kl_gaussian,
    args=[mean1, cov1, mean0, cov0],
    mean_of=log_ratio(y, q1, q0),
    over={y: q1},
    at={N: 3},
    given=[Q.positive_definite(cov1), Q.positive_definite(cov0)],
    text="The divergence of any two Gaussians.",
)

# Sections III and IV: the normaliser of the embedding, and the DC level.

ones = OneMatrix(N, 1)
p1 = ones * ee.Gaussian(0, k * sigma**2 / N) + noise
mixture = [p0, p1]
d.montecarlo(
    "exp-form",
    exp(ee.log_normalizer(p1, p0, eta)),
    mean_of=exp(eta * log_ratio(y, p1, p0) + log_ratio(y, p0, mixture)),
    over={y: mixture},
    at=[{N: 1, sigma: 1, k: 100, eta: 0.9}, {N: 2, sigma: 2, k: 3, eta: 0.5}],
    text="exp(K0), the mean of exp(eta T) under p0. Sampling p0 would give an infinite variance "
    "once eta k / (k + 1) reaches 1/2. Under the mixture of p0 and p1 no term exceeds 2.",
)

A = Symbol("A", real=True)
prior = ee.Gaussian(0, tr(ones.T * x) ** 2 / N**2 - sigma**2 / N)  # equiv-prior, at eta-hat
p_hat, known_level = ones * prior + noise, A * ones + noise
cases = [{N: 2, sigma: 1, x: [2, 3]}, {N: 4, sigma: 2, x: [3, 1, 4, 1]}]
d.montecarlo(
    "eq11",
    dc_level.d.expand(dc_level.eef_r),
    mean_of=log_ratio(y, p_hat, p0),
    over={y: p_hat},
    at=cases,
    text="EEF_r, the divergence from p0 of the density that is fitted to the data x.",
)
d.montecarlo(
    "dc-mi",
    dc_level.d.expand(dc_level.dc_mi),
    mean_of=log_ratio(y, known_level, p_hat),
    over={A: prior, y: known_level},
    at=cases[0],
    text="Its penalty, the information that a record holds about the level.",
)

# Section V: the linear model, with the scale of the prior at its estimate xi-hat.

H, theta = MatrixSymbol("H", N, p), MatrixSymbol("theta", p, 1)
d.assume(Q.fullrank(H))
prior = ee.Gaussian(0, Max(0, l / p - 1) * sigma**2 * Inverse(H.T * H))
p_hat, known_theta = H * prior + noise, H * theta + noise
cases = [{N: 2, p: 1, sigma: 1, l: 30}, {N: 3, p: 2, sigma: 3, l: 12}]

d.montecarlo(
    "eq12",
    eef,
    mean_of=log_ratio(y, p_hat, p0),
    over={y: p_hat},
    at=[*cases, {N: 5, p: 3, sigma: 0.5, l: 300}],
    text="The EEF, the divergence of the fitted density from p0.",
)
d.montecarlo(
    "eq13",
    mi_hat,
    mean_of=log_ratio(y, known_theta, p_hat),
    over={theta: prior, y: known_theta},
    at=cases,
    text="The estimated mutual information, the mean of ln p(x | theta)/p(x).",
)
d.montecarlo(
    "eef-split",
    snr_hat,
    mean_of=log_ratio(y, known_theta, p0),
    over={theta: prior, y: known_theta},
    at=cases[1],
    text="The estimated SNR, the mean of ln p(x | theta)/p0.",
)
d.montecarlo(
    "eta-hat",
    eta_hat,
    mean_of=2 / p * (log_ratio(y, p_hat, p0) - log_ratio(ZeroMatrix(N, 1), p_hat, p0)),
    over={y: p0},
    at=cases[0],
    text="From its value at 0, the log-likelihood ratio rises by eta p / 2 on average under H0.",
)

l_of_x = tr(x.T * H * Inverse(H.T * H) * H.T * x) / sigma**2
p_hat = p_hat.subs({l: l_of_x})
d.montecarlo(
    "eq12",
    linear_eef,
    args=[H, x, sigma**2],
    mean_of=log_ratio(y, p_hat, p0),
    over={y: p_hat},
    at={N: 3, p: 2, sigma: 0.5, H: [[1, 0], [1, 1], [1, 2]], x: [1, 2, 4]},
    text="The same EEF, from the data x of a straight line in noise.",
)
