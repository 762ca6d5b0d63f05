"""The paper's results beyond Gaussians: a Gamma family, in which the signal sets the rate."""

from sympy import Interval, Symbol, oo, symbols

import eefsym as ee

a, b, k, x, t, rate = symbols("a b k x t beta", positive=True)
eta = Symbol("eta", real=True)

d = ee.Derivation("The EEF of a Gamma family")

# The rate t has a Gamma prior. Bayes' rule at any t gives the marginal density of x.
p0, prior, given_t = ee.Gamma(k, 1), ee.Gamma(a, b), ee.Gamma(k, t)
posterior = ee.Gamma(a + k, b + x)
marginal = ee.simplify(given_t.logpdf(x) + prior.logpdf(t) - posterior.logpdf(t))
d.step("conjugate", ee.diff(marginal, t), 0, text="It is free of $t$, so that is the posterior.")

snr = ee.expect(given_t.logpdf(x) - p0.logpdf(x), t, posterior)
mi = ee.kl(posterior, prior)
d.step("split", marginal - p0.logpdf(x), snr - mi, text="Its mean over $x$ is KLD = SNR - MI.")

blend = ee.embed(ee.Gamma(k, rate), p0, eta)
best = ee.maximize(ee.Gamma(k, t).logpdf(x) - p0.logpdf(x), t, Interval.open(0, oo))
d.let("p_eta", blend.rate, text="The embedding stays in the family, with this rate.")
d.step("eef", best.value, ee.kl(ee.Gamma(k, best.argmax), p0), text="The EEF is a divergence.")
eef = d.kernel("gamma_eef", [x, k], best.value)
fitted = ee.Gamma(k, k / b)
d.montecarlo(
    "eef-mean",
    eef,
    args=[b, k],
    mean_of=ee.log_density(x, fitted) - ee.log_density(x, p0),
    over={x: fitted},
    at={k: 3, b: 5},
)
