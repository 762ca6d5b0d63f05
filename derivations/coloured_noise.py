"""Beyond the paper: the linear model in noise of any known covariance C."""

from linear_model import eef, objective
from sympy import Eq, Interval, Inverse, MatrixSymbol, Q, Symbol, Trace as tr, log, oo, symbols

import eefsym as ee

d = ee.Derivation("Coloured noise")

N, p = symbols("N p", integer=True, positive=True)
g = Symbol("g", nonnegative=True)
H, C, x = MatrixSymbol("H", N, p), MatrixSymbol("C", N, N), MatrixSymbol("x", N, 1)
W = Inverse(C)

d.assume(Q.positive_definite(C), Q.fullrank(H), p <= N)
l = d.let(Symbol("l", nonnegative=True), tr(x.T * W * H * Inverse(H.T * W * H) * H.T * W * x))
model = d.given

p0 = noise = ee.Gaussian(0, C)
prior = ee.Gaussian(0, g * Inverse(H.T * W * H))
p_g = H * prior + noise

ratio = p_g.logpdf(x, simplified=False) - p0.logpdf(x, simplified=False)
d.step(
    "coloured-ratio",
    d.let("L_g", ratio),
    objective,
    text="With the prior $N(0, g (H' C^{-1} H)^{-1})$, the log-likelihood ratio is that of white"
    " noise, in the weighted statistic l.",
    using=ee.LINEAR_MAPS,
)

best = ee.maximize(objective, g, Interval(0, oo))
EEF = d.let("EEF", best.value)
d.step("coloured-eef", EEF, eef.expr, text="So its maximum is (12).", using=best.rules)
d.step(
    "coloured-mi",
    d.let("MI_hat", ee.mutual_information(H, prior, noise, given=model).subs(g, best.argmax)),
    p / 2 * log(l / p),
    given=[l >= p],
    text="The penalty is still the estimated mutual information.",
    using=[*best.rules, ee.GAUSSIAN_INTEGRAL],
)

coloured_eef = d.kernel(
    "coloured_eef",
    [H, x, C],
    EEF,
    doc="The EEF of the model x = H theta + w, where w has the known covariance C.",
)

y = MatrixSymbol("y", N, 1)
d.montecarlo(
    "coloured-eef",
    coloured_eef,
    mean_of=ee.log_density(y, p_g) - ee.log_density(y, p0),
    over={y: p_g},
    given=[Eq(g, best.argmax)],
    at={N: 3, p: 2, H: [[1, 0], [1, 1], [1, 2]], x: [4, 9, 11]},
    text="The divergence from p0 of the density that is fitted to the data x.",
)
