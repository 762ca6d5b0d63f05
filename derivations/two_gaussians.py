"""Beyond the paper: the embedding of any two Gaussians, and its link to Renyi's divergence."""

from sympy import (
    Derivative,
    Determinant as det,
    Eq,
    Inverse,
    MatrixSymbol,
    Q,
    Symbol,
    Trace as tr,
    exp,
    log,
)

import eefsym as ee

d = ee.Derivation("The embedding of any two Gaussians")

n, eta = Symbol("n", integer=True, positive=True), Symbol("eta", real=True)
x, y, m0, m1 = (MatrixSymbol(name, n, 1) for name in ("x", "y", "m_0", "m_1"))
C0, C1 = MatrixSymbol("C_0", n, n), MatrixSymbol("C_1", n, n)
d.assume(Q.positive_definite(C0), Q.positive_definite(C1), eta >= 0, eta <= 1)

p0, p1 = ee.Gaussian(m0, C0), ee.Gaussian(m1, C1)
p_eta = ee.embed(p1, p0, eta, simplified=False)

normalizer = ee.log_normalizer(p1, p0, eta, simplified=False)
K0 = d.let("K_0", normalizer)

d.step(
    "two-gaussians-family",
    eta * p1.logpdf(x, simplified=False) + (1 - eta) * p0.logpdf(x, simplified=False) - K0,
    p_eta.logpdf(x, simplified=False),
    text="The blend $p_1^η p_0^{1 - η}$, divided by $exp(K_0)$, is a Gaussian density. So that "
    "Gaussian is the embedding (7), and $exp(K_0)$ is its normaliser.",
    using=ee.GAUSSIAN_INTEGRAL,
)

C = d.let(r"C(\eta)", p_eta.cov)
d.step(
    "two-gaussians-mean",
    d.let("m_eta", p_eta.mean),
    C * (eta * Inverse(C1) * m1 + (1 - eta) * Inverse(C0) * m0),
)

delta, S = m1 - m0, eta * C0 + (1 - eta) * C1
d.step(
    "two-gaussians-normalizer",
    K0,
    -eta * (1 - eta) * tr(delta.T * Inverse(S) * delta) / 2
    - (log(det(S)) - eta * log(det(C0)) - (1 - eta) * log(det(C1))) / 2,
)

# K0 is the cumulant function of T = ln p1/p0, so its slopes are divergences.

d.define(
    "renyi",
    "Renyi's divergence of order eta is the log of the normaliser, divided by eta - 1.",
    Symbol("R_eta"),
    K0 / (eta - 1),
)
slope = Derivative(K0, eta)
d.step(
    "two-gaussians-kl",
    ee.divergence(p_eta, p0, x),
    eta * slope - K0,
    text="$D(p_η ‖ p_0)$ is the Legendre transform of $K_0$.",
)
d.step(
    "two-gaussians-slope-0",
    slope,
    -ee.divergence(p0, p1, x),
    given=[Eq(eta, 0)],
    text="$K_0$ starts with the slope $-D(p_0 ‖ p_1)$.",
)
d.step(
    "two-gaussians-slope-1",
    slope,
    ee.divergence(p1, p0, x),
    given=[Eq(eta, 1)],
    text="It ends with the slope $D(p_1 ‖ p_0)$, the divergence to which Renyi's tends.",
)

renyi_gaussian = d.kernel(
    "renyi_gaussian",
    [m1, C1, m0, C0, eta],
    ee.renyi(p1, p0, eta, simplified=False),
    given=[eta < 1],
    doc="Renyi divergence of order eta of N(m_1, C_1) from N(m_0, C_0), in nats. Times eta - 1 it "
    "is the log of the normaliser of their embedding.",
)

log_p0, log_p1, log_mixture = (ee.log_density(x, law) for law in (p0, p1, [p0, p1]))
d.montecarlo(
    "two-gaussians-normalizer",
    exp(normalizer),
    mean_of=exp(eta * log_p1 + (1 - eta) * log_p0 - log_mixture),
    over={x: [p0, p1]},
    at={n: 2, eta: 0.7},
    text="The integral of the blend, sampled from the mixture of the two Gaussians.",
)
d.montecarlo(
    "renyi",
    renyi_gaussian,
    mean_of=eta / (1 - eta) * (ee.log_density(x, p_eta) - log_p1)
    + (ee.log_density(y, p_eta) - ee.log_density(y, p0)),
    over={x: p_eta, y: p_eta},
    at={n: 2, eta: 0.4},
    text="Renyi's divergence is eta / (1 - eta) D(p_eta || p1) + D(p_eta || p0).",
)
