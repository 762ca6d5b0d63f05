"""Beyond the paper: the linear model with p complex parameters, in circular white noise."""

from linear_model import eef, l, objective
from sympy import (
    Adjoint,
    Eq,
    I,
    Identity,
    Interval,
    Inverse,
    MatrixSymbol,
    Q,
    Symbol,
    Trace as tr,
    log,
    oo,
    symbols,
)

import eefsym as ee

d = ee.Derivation("Complex data")

N, p = symbols("N p", integer=True, positive=True)
s, g = Symbol("noise_var", positive=True), Symbol("g", nonnegative=True)
H, x = MatrixSymbol("H", N, p), MatrixSymbol("x", N, 1)
gram = Adjoint(H) * H

d.assume(Q.fullrank(H), p <= N)
P = d.let("P_H", H * Inverse(gram) * Adjoint(H))
q = d.let(Symbol("q", nonnegative=True), tr(Adjoint(x) * P * x) / s)

p0 = noise = ee.Gaussian(0, s * Identity(N), circular=True)
prior = ee.Gaussian(0, g * s * Inverse(gram), circular=True)
p_g = H * prior + noise

ratio = p_g.logpdf(x, simplified=False) - p0.logpdf(x, simplified=False)
doubled = {l: 2 * q, p: 2 * p}
as_real = objective.subs(doubled, simultaneous=True)
d.step(
    "complex-ratio",
    d.let("L_g", ratio),
    as_real,
    text="The log-likelihood ratio is that of section V, with 2q for l and 2p for p.",
    using=ee.LINEAR_MAPS,
)

best = ee.maximize(as_real, g, Interval(0, oo))
EEF = d.let("EEF", best.value)
d.step("complex-eef", EEF, q - p - p * log(q / p), given=[q > p], using=best.rules)
d.step(
    "complex-as-real",
    EEF,
    eef.expr.subs(doubled, simultaneous=True),
    text="It is (12) for the 2p real parameters, on both branches.",
    using=best.rules,
)

complex_eef = d.kernel(
    "complex_eef",
    [H, x, s],
    EEF,
    doc="The EEF of the complex model x = H theta + w, where w is circular and white.",
)

y = MatrixSymbol("y", N, 1)
d.montecarlo(
    "complex-eef",
    complex_eef,
    mean_of=ee.log_density(y, p_g) - ee.log_density(y, p0),
    over={y: p_g},
    given=[Eq(g, best.argmax)],
    at={N: 2, p: 1, s: 2, H: [1, I], x: [3 + I, -2 + 4 * I]},
    text="The divergence from p0 of the density that is fitted to the data x.",
)
