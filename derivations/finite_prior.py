"""Beyond the paper: the EEF of the linear model when the prior's scale k stays finite."""

from linear_model import eef, g, l, objective
from sympy import (
    Eq,
    Identity,
    Interval,
    Inverse,
    MatrixSymbol,
    Max,
    Min,
    Q,
    Symbol,
    Trace as tr,
    log,
    symbols,
)

import eefsym as ee

d = ee.Derivation("A prior of finite scale")

N, p = symbols("N p", integer=True, positive=True)
sigma, k = symbols("sigma k", positive=True)
eta = Symbol("eta", real=True)
H, I = MatrixSymbol("H", N, p), Identity(N)
c = k / (k + 1)

d.assume(Q.fullrank(H), p <= N, eta >= 0, eta <= 1)
P = d.let("P_H", H * Inverse(H.T * H) * H.T)
model = d.given

p0 = noise = ee.Gaussian(0, sigma**2 * I)
p1 = H * ee.Gaussian(0, k * sigma**2 * Inverse(H.T * H)) + noise
p_eta = ee.embed(p1, p0, eta, given=model)
scale = ee.simplify(tr(p_eta.cov - p0.cov) / (p * sigma**2), given=model)
g_eta = d.let("g_eta", scale)
line = d.chain(
    "finite-k-cov",
    d.let(r"C(\eta)", p_eta.cov),
    text="Give theta the prior $N(0, k σ^2 (H'H)^{-1})$. The embedded density is again that of "
    "section V, with another scale g.",
    using=ee.GAUSSIAN_INTEGRAL,
)
line.equals(sigma**2 * (I + g_eta * P))
line.equals(sigma**2 * (I + eta * k / (1 + k - eta * k) * P))

ratio = objective.subs(g, scale)
d.step(
    "finite-k-ratio",
    d.let("L_eta", ratio),
    eta * c * l / 2 + p / 2 * log(1 - eta * c),
    text="The log-likelihood ratio is that of the vague prior, with $η k / (k + 1)$ for eta.",
)

best = ee.maximize(ratio, eta, Interval(0, 1))
d.step(
    "finite-k-argmax",
    d.let("eta_hat", best.argmax),
    Min(1, Max(0, (1 - p / l) / c)),
    given=[l > 0],
    text="Its maximum now has three branches, as eta can reach 1.",
    using=best.rules,
)

EEF_k, EEF = d.let("EEF_k", best.value), d.let("EEF", eef.expr)
d.step(
    "finite-k-gap",
    EEF - EEF_k,
    eef.expr.subs(l, l / (k + 1)),
    text="The gap to the paper's EEF is itself an EEF, of $l / (k + 1)$.",
    using=best.rules,
)
d.step(
    "finite-k-exact",
    EEF_k,
    EEF,
    given=[l <= p * (k + 1)],
    text="So the limit in k is reached, exactly, as soon as k + 1 passes l / p.",
    using=best.rules,
)

y = MatrixSymbol("y", N, 1)
KLD = d.let("KLD", ee.divergence(p1, p0, y))
divergence = p / 2 * (k - log(1 + k))
d.step("finite-k-kl", KLD, divergence)
d.inequality(
    "finite-k-excess",
    EEF_k,
    ">",
    divergence,
    given=[l > p * (k + 1)],
    text="For a smaller k the estimate stops at $η = 1$. The maximum of the likelihood ratio "
    "then exceeds the divergence of the fitted density, and the two definitions of the EEF "
    "part.",
    using=best.rules,
)

finite_eef = d.kernel(
    "finite_eef",
    [l, p, k],
    best.value,
    doc="The EEF under a prior of finite scale k. It is eef(l, p) where l <= p (k + 1).",
)
d.plot(
    "A prior of finite scale changes the EEF only beyond l = p (k + 1), here with p = 2",
    {f"k = {at}": finite_eef.expr.subs({p: 2, k: at}) for at in (1, 4)}
    | {"the paper's limit": eef.expr.subs(p, 2)},
    over=(l, 0, 30),
    ylabel="nats",
)

y = MatrixSymbol("y", N, 1)
fitted = ee.embed(p1, p0, eta, simplified=False)
d.montecarlo(
    "finite-k-gap",
    finite_eef,
    mean_of=ee.log_density(y, fitted) - ee.log_density(y, p0),
    over={y: ee.Gaussian(0, sigma**2 * (I + (l / p - 1) * P))},
    given=[Eq(eta, best.argmax)],
    at=[{N: 2, p: 1, sigma: 1, k: 20, l: 9}, {N: 3, p: 2, sigma: 2, k: 3, l: 40}],
    text="The log-likelihood ratio at the estimate, over records whose statistic averages l.",
)
