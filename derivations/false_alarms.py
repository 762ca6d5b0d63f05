"""Beyond the paper: how often, and by how much, the EEF prefers a model that is not there."""

from linear_model import eef, l
from sympy import (
    Derivative,
    Identity,
    Integral,
    Inverse,
    MatrixSymbol,
    Piecewise,
    Q,
    Symbol,
    Trace as tr,
    betainc_regularized,
    exp,
    gamma,
    log,
    oo,
    symbols,
    uppergamma,
)

import eefsym as ee

d = ee.Derivation("The EEF under the null hypothesis")

N, p = symbols("N p", integer=True, positive=True)
sigma, t, rss, rss0 = symbols("sigma t RSS RSS_0", positive=True)
H, x = MatrixSymbol("H", N, p), MatrixSymbol("x", N, 1)
a = p / 2

d.assume(Q.fullrank(H), p <= N)
P = d.let("P_H", H * Inverse(H.T * H) * H.T)
p0 = ee.Gaussian(0, sigma**2 * Identity(N))

# Known variance. Under H0, t = l / 2 has the Gamma(a) law: see chi2-null.

d.inequality(
    "null-event",
    eef.expr,
    ">",
    0,
    given=[l > p],
    text="The EEF is 0 where l <= p, so a false alarm is exactly the event $l > p$.",
)

false_alarm = uppergamma(a, a) / gamma(a)
d.cite(
    "null-false-alarm",
    "Its probability is the tail of the chi-squared law, an incomplete gamma function: "
    "0.3173 at $p = 1$, and close to 1/2 for a large p. It does not fall as N grows, so the"
    " EEF is not consistent when $H_0$ is true.",
    Symbol("P_FA"),
    false_alarm,
)

# The mean of the EEF is an integral over t > a. By parts, its polynomial terms come to a^a e^-a.

power = t ** (a - 1) * exp(-t)
d.step(
    "null-mean-parts",
    eef.expr.subs(l, 2 * t) * power,
    Derivative(-t * power, t) - a * log(t / a) * power,
    given=[t > a],
    text="The mean of the EEF is the integral of this over $t > p/2$, divided by Gamma(p/2).",
)
mean_eef = ((t * power).subs(t, a) - a * Integral(log(t / a) * power, (t, a, oo))) / gamma(a)
d.cite(
    "null-mean",
    "Integrating gives the mean, which does not depend on N either. At $p = 2$ it is "
    "exp(-1) - E1(1), and numerically it is close to 1/4 for a large p.",
    Symbol("EEF_bar"),
    mean_eef,
)

# Unknown variance: l = N ln(RSS_0 / RSS), where RSS_0 = x'x.

threshold = exp(-p / N)
d.step(
    "null-event-unknown",
    N * log(rss0 / rss) - p,
    N * log(threshold / (rss / rss0)),
    text="With an estimated variance, $l > p$ is the event that RSS / RSS_0 is below $exp(-p/N)$.",
)
false_alarm_unknown = betainc_regularized((N - p) / 2, a, 0, threshold)
d.cite(
    "null-false-alarm-unknown",
    "Under $H_0$ that ratio has the Beta((N - p)/2, p/2) law, by Cochran's theorem, for $N > p$.",
    Symbol("P_FA"),
    false_alarm_unknown,
)

known = 2 * (ee.log_density(x, P * x + p0) - ee.log_density(x, p0))
unknown = N * log(tr(x.T * x) / (tr(x.T * x) - tr(x.T * P * x)))
cases = [{N: 2, p: 1, sigma: 1}, {N: 3, p: 2, sigma: 2}]
d.montecarlo(
    "null-false-alarm",
    false_alarm,
    mean_of=Piecewise((1, known > p), (0, True)),
    over={x: p0},
    at=cases,
    text="The share of pure noise records on which the EEF is positive.",
)
d.montecarlo(
    "null-mean",
    mean_eef,
    mean_of=eef.expr.subs(l, known),
    over={x: p0},
    at={N: 3, p: 3, sigma: 1},
    text="The mean of the EEF on pure noise.",
)
d.montecarlo(
    "null-false-alarm-unknown",
    false_alarm_unknown,
    mean_of=Piecewise((1, unknown > p), (0, True)),
    over={x: p0},
    at=[{N: 3, p: 1, sigma: 1}, {N: 4, p: 2, sigma: 3}],
    text="The same share when the variance is estimated from each record.",
)
