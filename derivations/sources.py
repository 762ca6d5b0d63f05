"""Beyond the paper: the number of sources in the snapshots of an array, from their eigenvalues."""

from sympy import Adjoint, Eq, Identity, Interval, MatrixSymbol, Symbol, Trace, log, oo, pi, symbols

import eefsym as ee

d = ee.Derivation("The number of sources")

m = Symbol("m", integer=True, positive=True)
n, r, eigenvalue, rest = symbols("n r eigenvalue rest", positive=True)
g, s, v = symbols("g noise_var v", positive=True)
x, u = MatrixSymbol("x", m, 1), MatrixSymbol("u", m, 1)
positive = Interval.open(0, oo)

d.cite(
    "principal-directions",
    "Snapshots are independent Gaussians of mean 0, whose covariance is a matrix of rank k plus "
    "white noise. The likeliest signal subspace is that of the k leading eigenvectors of the "
    "sample covariance (Wax and Kailath, 1985). So each further source takes one direction u out "
    "of the m that were noise, and changes the likelihood in those m alone.",
)


def misfit(mirror, circular):
    """Minus the log-likelihood of one snapshot, with a source of power g in the direction u."""
    law = ee.Gaussian(0, s * Identity(m) + g * u * mirror(u), circular=circular)
    along = Trace(mirror(x) * u * mirror(u) * x)
    given = [
        Eq(Trace(mirror(u) * u), 1),
        Eq(v, s + g),
        Eq(r, m - 1),
        Eq(eigenvalue, along),
        Eq(r * rest, Trace(mirror(x) * x) - along),
    ]
    return -law.logpdf(x, simplified=False), given


def by_energies(scale):
    return (r + 1) * log(scale * pi) + log(v) + eigenvalue / v + r * (log(s) + rest / s)


real, given = misfit(lambda vector: vector.T, circular=False)
twice_misfit = by_energies(2)
d.step(
    "source-misfit",
    2 * real,
    twice_misfit,
    given=given,
    text="A snapshot enters only through its energy along u, and its mean energy in the r other "
    "directions. Averaged over snapshots, these are an eigenvalue and the mean of those below it.",
)
circular, given = misfit(Adjoint, circular=True)
d.step(
    "source-misfit-complex",
    circular,
    by_energies(1),
    given=given,
    text="Up to a constant, a complex snapshot counts as two real ones.",
)

along_u = ee.maximize(-twice_misfit, v, positive)
with_source = ee.maximize(along_u.value, s, positive)
without = ee.maximize(-twice_misfit.subs(v, s), s, positive)
rules = (*along_u.rules, *with_source.rules, *without.rules)
d.step(
    "source-power",
    along_u.argmax - with_source.argmax,
    eigenvalue - rest,
    text="The likeliest power g is the eigenvalue's excess over the noise, and so not negative.",
    using=rules,
)

gain = n * ((r + 1) * log((eigenvalue + r * rest) / ((r + 1) * rest)) - log(eigenvalue / rest))
d.step(
    "source-glr",
    n * (with_source.value - without.value),
    gain,
    text="What one more source adds to the statistic l, over n real snapshots. The sum over the "
    "sources is the difference of Wax and Kailath's log ratios of arithmetic to geometric means.",
    using=rules,
)
d.kernel(
    "glr_source",
    [n, eigenvalue, rest, r],
    gain,
    doc="What a source adds to l: its eigenvalue, against r smaller ones whose mean is rest.",
)
d.note(
    "A source adds its power and a direction among r + 1: that is r + 1 real parameters, or 2r + 1 "
    "for complex data. The EEF, AIC and BIC then follow from l as for any other model."
)
