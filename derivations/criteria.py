"""The criteria that eefsym.selection scores with: AIC, BIC, MDL and the EEF."""

from linear_model import eef
from sympy import (
    Abs,
    Eq,
    Identity,
    Interval,
    Limit,
    MatrixSymbol,
    Max,
    Min,
    Piecewise,
    Q,
    Rational,
    Symbol,
    Trace,
    floor,
    integrate,
    log,
    oo,
    pi,
    sqrt,
    symbols,
)

import eefsym as ee

d = ee.Derivation("Criteria for model order: AIC, BIC, MDL and the EEF")

l, p = eef.args
n, k = symbols("n k", integer=True, positive=True)
rss0, rss, s = symbols("rss0 rss noise_var", positive=True)
x, mu = MatrixSymbol("x", n, 1), MatrixSymbol("mu", n, 1)
positive = Interval.open(0, oo)


def energy(vector):
    return Trace(vector.T * vector)


def surprise(mean):
    """Minus the log-likelihood of x, for this mean in white noise."""
    return -ee.Gaussian(mean, s * Identity(n)).logpdf(x)


# J, the lecture's minimum negative log-likelihood.

known = n * log(2 * pi * s) / 2 + rss / (2 * s)
d.step(
    "misfit-known",
    surprise(mu),
    known,
    given=[Eq(rss, energy(x - mu))],
    text="A fitted mean enters J, the negative log-likelihood, only through its residual sum.",
)
d.kernel("misfit_known", [n, rss, s], known, doc="J = -max ln p for a known noise variance.")

likeliest = ee.maximize(-known, s, positive)
unknown = -likeliest.value
d.step(
    "variance-hat",
    likeliest.argmax,
    rss / n,
    text="The likeliest noise variance.",
    using=likeliest.rules,
)
d.step(
    "misfit-unknown",
    unknown,
    n * (log(2 * pi * rss / n) + 1) / 2,
    text="J at that variance.",
    using=likeliest.rules,
)

# The EEF compares each model with a reference, whose residual sum is rss0.

glr_known = ee.simplify(2 * (known.subs(rss, rss0) - known))
H = MatrixSymbol("H", n, k)
projector = H * (H.T * H) ** -1 * H.T
d.step(
    "glr-known",
    glr_known,
    Trace(x.T * projector * x) / s,
    given=[Q.fullrank(H), k <= n, Eq(rss0, energy(x)), Eq(rss, energy(x - projector * x))],
    text="With a known variance, twice the log likelihood ratio is the paper's statistic l.",
)
d.kernel("glr_known", [rss0, rss, s], glr_known, doc="The statistic l for a known noise variance.")

glr_unknown = n * log(rss0 / rss)
d.step(
    "glr-unknown",
    2 * (unknown.subs(rss, rss0) - unknown),
    glr_unknown,
    text="With the variance estimated under each model, it depends only on the ratio of the sums.",
)
d.kernel(
    "glr_unknown", [n, rss0, rss], glr_unknown, doc="The statistic l for an unknown noise variance."
)
d.step(
    "glr-limit",
    Limit(glr_unknown.subs({rss0: (n + l) * s, rss: n * s}), n, oo),
    l,
    text="On a long record rss/n settles at the variance, and the two statistics agree.",
)

d.cite(
    "wilks",
    "Under the reference model this statistic is chi-squared with p degrees of freedom only as n "
    "grows (Wilks's theorem), so the EEF built on it, and its split into SNR and MI, are "
    "asymptotic. The variance is common to both models, and p does not count it.",
)
eef_unknown = eef.expr.subs(l, glr_unknown)
d.step(
    "unknown-variance-eef",
    2 * eef_unknown,
    glr_unknown - p * (log(glr_unknown / p) + 1),
    given=[glr_unknown > p],
    text="The EEF for an unknown variance. It is 0 where the statistic is at most p.",
)
d.kernel(
    "eef_unknown", [n, rss0, rss, p], eef_unknown, doc="The EEF for an unknown noise variance."
)

penalty = Piecewise((p * (1 + log(l / p)) / 2, l > p), (l / 2, True))
d.step(
    "eef-penalty",
    l / 2 - eef.expr,
    penalty,
    text="As l/2 is a constant minus J, the largest EEF has the smallest J plus this penalty, "
    "which grows with the signal and not with the number of samples.",
)
d.kernel("eef_penalty", [l, p], penalty, doc="The penalty that the EEF adds to J, in nats.")

# The lecture's three criteria.

misfit = Symbol("misfit", real=True)
parameters, length = symbols("parameters length", nonnegative=True)
samples = Symbol("samples", positive=True)

aic = misfit + parameters
bic = misfit + parameters * log(samples) / 2
mdl = misfit + length
d.define("lecture-aic", "AIC adds the number of parameters to J, the misfit.", Symbol("AIC"), aic)
d.define(
    "lecture-bic", "BIC charges half the log of the sample count for each.", Symbol("BIC"), bic
)
d.define("lecture-mdl", "MDL adds the nats that it takes to state the model.", Symbol("MDL"), mdl)
d.note(
    "These are half the values that statistical software prints. The kernels return the usual "
    "ones, twice the lecture's, which choose the same order."
)
d.kernel("aic", [misfit, parameters], 2 * aic, doc="AIC as usually scaled, from J = -max ln p.")
d.kernel(
    "bic", [misfit, parameters, samples], 2 * bic, doc="BIC as usually scaled, from J = -max ln p."
)
d.kernel("mdl", [misfit, length], 2 * mdl, doc="Twice the length of a two-part code, in nats.")

# The lecture gives no code. Ours rounds the coefficients, in an orthonormal basis B and in units
# of the noise, to a grid, and sends the integers.

B, v = MatrixSymbol("B", n, k), MatrixSymbol("v", k, 1)
d.step(
    "rounding-cost",
    surprise(sqrt(s) * B * v) - surprise(B * B.T * x),
    energy(B.T * x / sqrt(s) - v) / 2,
    given=[Eq(B.T * B, Identity(k))],
    text="Sending v in place of the fitted coordinates u lengthens the data's code by $|u - "
    "v|^2/2$.",
)

delta = Symbol("delta", positive=True)
error = Symbol("epsilon", real=True)
mean_cost = integrate(error**2 / 2, (error, -delta / 2, delta / 2)) / delta
trade = ee.maximize(log(delta) - mean_cost, delta, positive)
step = trade.argmax
d.step(
    "grid-step",
    step,
    sqrt(12),
    text="A grid of step delta saves $ln(δ)$ nats on a coordinate, and a uniform rounding error "
    "costs $δ^2/24$ on average. This step is the best trade.",
    using=trade.rules,
)

m, u = Symbol("m", positive=True), Symbol("u", real=True)
terms = [log(m)]
while len(terms) < 5:  # A sixth term is 0 for every double.
    terms.append(log(Max(1, terms[-1] / log(2))))
integer_length = log(Rational("2.86511")) + sum(terms)
d.cite(
    "integer-code",
    "Rissanen's code sends an integer m >= 1 in log2(c) + log2(m) + log2(log2(m)) + ... bits, "
    "positive terms only. With c = 2.86511 it meets Kraft's inequality.",
)
d.kernel("integer_length", [m], integer_length, doc="The nats that send an integer m >= 1.")

j = floor(Abs(u) / step + Rational(1, 2))
d.define(
    "two-part-code",
    "A model with D parameters is sent as the integer D + 1, and then each coordinate u as its "
    "nearest grid point j. The points j and -j are the integers 2j and 2j + 1, and both are "
    "charged as the longer, so that the sign of a regressor does not matter. The cost of rounding "
    "is added. Unlike BIC's, this length depends on the size of the coefficients.",
)
d.kernel(
    "coefficient_length",
    [u],
    integer_length.subs(m, 2 * j + 1),
    doc="The nats that send a coordinate of u noise deviations, rounded to the grid.",
)
# No point is over half a step from the grid, so the bound changes no value. It matters past 1e15,
# where doubles are further apart than grid points, and the difference is all rounding error.
d.kernel(
    "rounding_cost",
    [u],
    Min((Abs(u) - j * step) ** 2, (step / 2) ** 2) / 2,
    doc="The nats that rounding a coordinate of u noise deviations adds to the data's code.",
)
