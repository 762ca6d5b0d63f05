"""Balan's lecture, first part: the Kullback-Leibler divergence, and maximum likelihood."""

from sympy import Function, Integral, Ne, Symbol, log, oo, symbols

import eefsym as ee

d = ee.Derivation("Lecture: divergence and likelihood")

x, theta = symbols("x theta", real=True)
p, q = ee.Density("p", x), ee.Density("q", x)
model = ee.Density("f", x, given=theta)
d.assume(p, q, model)

d.define("lecture-fit", "The estimate of θ minimises the divergence $D(p ‖ f)$ from the truth p.")
D = d.let("D", p.kl(q), id="lecture-kl", text="The divergence $D(p ‖ q)$, on the line or in space.")

# It is no metric.

left, middle, right = (ee.Gaussian(mean, 1) for mean in (0, 1, 2))
d.inequality(
    "lecture-nonmetric",
    ee.divergence(left, right, x),
    ">",
    ee.divergence(left, middle, x) + ee.divergence(middle, right, x),
    text="N(0, 1) is further from N(2, 1) directly than by way of N(1, 1).",
)
wide = ee.Gaussian(0, 2)
d.inequality(
    "lecture-asymmetric",
    ee.divergence(left, wide, x),
    "<",
    ee.divergence(wide, left, x),
    text="Between N(0, 1) and N(0, 2), the two directions differ.",
)

# It is never negative.

r1, r2 = symbols("r_1 r_2", positive=True)
t = Symbol("t", real=True)
mean = t * r1 + (1 - t) * r2
line = d.chain("lecture-concave", t * log(r1) + (1 - t) * log(r2), given=[t >= 0, t <= 1])
line.equals(log(mean) + t * log(r1 / mean) + (1 - t) * log(r2 / mean))
line.at_most(log(mean) + t * (r1 / mean - 1) + (1 - t) * log(r2 / mean))
line.at_most(log(mean) + t * (r1 / mean - 1) + (1 - t) * (r2 / mean - 1))
line.equals(log(mean))

r = Function("r", positive=True)
d.inequality("lecture-jensen", p.mean(log(r(x))), "<=", log(p.mean(r(x))))

line = d.chain("lecture-gibbs", -D)
line.equals(p.mean(log(q(x) / p(x))))
line.at_most(log(p.mean(q(x) / p(x))))
line.equals(0)
d.note(
    "The proposition itself is lost in the transcript, so these steps follow its proof. Densities "
    "are positive here. If p can vanish where q does not, the last integral is at most 1 rather "
    "than 1: for p uniform on (0, 1) and q uniform on (0, 2) it is 1/2. The conclusion stands.",
    id="E9",
)


def gap(ratio):
    return ratio - 1 - log(ratio)


d.step("lecture-gibbs-gap", D, p.mean(gap(q(x) / p(x))))
d.inequality(
    "lecture-gibbs-strict",
    gap(r1),
    ">",
    0,
    given=[Ne(r1, 1)],
    text="So D = 0 only if q = p almost everywhere.",
)

# Minimising it is maximising the likelihood.

d.step(
    "lecture-cross-entropy",
    p.kl(model),
    Integral(p(x) * log(p(x)), (x, -oo, oo)) - p.mean(log(model(x, theta))),
    text="The first term does not depend on θ.",
)
d.step(
    "lecture-argmax",
    p.kl(q) - p.kl(model),
    p.mean(log(model(x, theta))) - p.mean(log(q(x))),
    text="So of any two models, the nearer to p has the higher mean log-likelihood.",
)
d.note(
    "As transcribed, the integral that is equated to the estimate lacks its argmax. Later, "
    "that a larger model fits 'better' means no worse: at $d = 1$ the first two models are "
    "the same.",
    id="E10",
)
d.cite(
    "lecture-sample-mean",
    "By the law of large numbers, the mean of ln f over independent samples tends to its "
    "expectation, if that is finite.",
)
d.define(
    "lecture-mle", "The maximum likelihood estimate maximises the sum of ln f over the samples."
)
