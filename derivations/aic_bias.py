"""Beyond the lecture: AIC's penalty is exactly the optimism of the fit, in the linear model."""

from sympy import Identity, Inverse, MatrixSymbol, Q, Symbol, Trace as tr, symbols

import eefsym as ee

d = ee.Derivation("The bias that AIC corrects")

N, D = symbols("N D", integer=True, positive=True)
sigma = Symbol("sigma", positive=True)
H = MatrixSymbol("H", N, D)
x, y, mu = (MatrixSymbol(name, N, 1) for name in ("x", "y", "mu"))

d.assume(Q.fullrank(H), D <= N)
P = d.let("P_H", H * Inverse(H.T * H) * H.T)

# The record x is fitted, and y is a fresh one. Their mean mu need not lie in the model.
noise = ee.Gaussian(0, sigma**2 * Identity(N))
truth, fitted = mu + noise, P * x + noise


def square(vector):
    return tr(vector.T * vector)


def mean(expr):
    return ee.expectation(ee.expectation(expr, y, truth), x, truth)


d.step(
    "aic-seen",
    mean(square(x - P * x)),
    square(mu - P * mu) + sigma**2 * (N - D),
    text="The mean of $|x - P x|^2$, the error of the fit on its own record.",
)
d.step(
    "aic-fresh",
    mean(square(y - P * x)),
    square(mu - P * mu) + sigma**2 * (N + D),
    text="The mean of $|y - P x|^2$, its error on a fresh record.",
)

seen, fresh = (mean(-fitted.logpdf(record, simplified=False)) for record in (x, y))
d.step(
    "aic-bias",
    d.let("J_fresh", fresh),
    d.let("J_seen", seen) + D,
    text="On average $J = -ln p(x)$ at the fit falls short of $-ln p(y)$ by D, for any N and any"
    " mu. So J + D is an unbiased estimate of how well the fit predicts.",
)

d.montecarlo(
    "aic-bias",
    D,
    mean_of=ee.log_density(x, fitted) - ee.log_density(y, fitted),
    over={x: truth, y: truth},
    at={N: 3, D: 2, sigma: 2},
    text="The gain in log-likelihood of the fitted record over a fresh one.",
)
