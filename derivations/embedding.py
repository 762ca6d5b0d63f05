"""Zhu & Kay, section III: the exponentially embedded family of two densities."""

from sympy import Integral, Symbol, exp, log, oo, symbols

import eefsym as ee

d = ee.Derivation("III. The exponentially embedded family")

x, eta = symbols("x eta", real=True)
p0, p1 = ee.Density("p_0", x), ee.Density("p_1", x)
d.assume(p0, p1, eta >= 0, eta <= 1)

blend = p1(x) ** eta * p0(x) ** (1 - eta)
p_eta = d.let(
    Symbol("p_eta", positive=True),
    blend / Integral(blend, (x, -oo, oo)),
    id="eq7",
    text="The embedded density of x, which runs from $p_0$ at $η = 0$ to $p_1$ at $η = 1$.",
)
d.step("eq7-normalised", Integral(p_eta, (x, -oo, oo)), 1)

T = d.let("T", log(p1(x) / p0(x)))
K0 = d.let("K_0", log(p0.mean(exp(eta * T))))
d.step(
    "exp-form",
    p_eta,
    exp(eta * T - K0 + log(p0(x))),
    text="It is an exponential family, with the log-likelihood ratio T as its statistic.",
)
d.step(
    "exp-form-kl",
    Integral(p_eta * log(p_eta / p0(x)), (x, -oo, oo)),
    eta * Integral(p_eta * T, (x, -oo, oo)) - K0,
    text="Its divergence from $p_0$ is the mean of $η T - K_0$, the quantity that the EEF "
    "maximises.",
)

d.cite(
    "reduced-form",
    "When $p_1$ has unknown parameters, the EEF is the maximum over η of $-η ln p(T') - "
    "K_0$, where T' is the log of the generalised likelihood ratio and p is its density "
    "under $H_0$. The paper takes this from its reference [8].",
)
d.note(
    "Read literally, the reduced form as transcribed does not give (12). Under $H_0$, $T' ="
    " l/2$ has a Gamma(p/2) law, so $-ln p(T') = T' - (p/2 - 1) ln T' + ln Γ(p/2)$, which "
    "is T' only at $p = 2$. Keeping the leading term T' does give (12): see the step "
    "reduced-form-leading in section V.",
    id="E8",
)
