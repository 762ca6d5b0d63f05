"""Balan's lecture, second part: least squares, and three nested models Y = A (X - z) + noise."""

import sympy as sp
from sympy import Determinant as det, Inverse, Q, Trace as tr, exp, oo, pi, sqrt

import eefsym as ee

d = ee.Derivation("Lecture: least squares and nested models")

dim, n = sp.symbols("d n", integer=True, positive=True)
sigma, a = sp.symbols("sigma a", positive=True)
X, Y = sp.MatrixSymbol("X", dim, n), sp.MatrixSymbol("Y", dim, n)
A, z = sp.MatrixSymbol("A", dim, dim), sp.MatrixSymbol("z", dim, 1)
I, ones = sp.Identity(dim), sp.OneMatrix(n, 1)


def norm2(matrix):
    """The squared Frobenius norm."""
    return tr(sp.MatMul(sp.Transpose(matrix), matrix))


# Least squares is maximum likelihood.

RSS = d.let("RSS", norm2(Y - A * (X - z * ones.T)))

nu, other = sp.MatrixSymbol("nu", dim * n, 1), sp.MatrixSymbol("mu", dim * n, 1)
noise = ee.Gaussian(0, sigma**2 * sp.Identity(dim * n))
d.step(
    "lecture-awgn",
    noise.pdf(nu),
    exp(-norm2(Y - A * X + A * z * ones.T) / (2 * sigma**2)) / (sqrt(2 * pi) * sigma) ** (dim * n),
    given=[sp.Eq(norm2(nu), RSS)],
    text="The density of Y, given X. The vector nu stacks the columns of the residual.",
)
d.inequality(
    "lecture-ls",
    noise.logpdf(nu),
    ">",
    noise.logpdf(other),
    given=[norm2(nu) < norm2(other)],
    text="The smaller residual has the larger likelihood, so least squares maximises it.",
)

# In every model the best offset leaves a fit of the centred data.

x_bar, y_bar = d.let("x_bar", X * ones / n), d.let("y_bar", Y * ones / n)
Xc, Yc = sp.MatrixSymbol("X_c", dim, n), sp.MatrixSymbol("Y_c", dim, n)


def rss(A):
    return norm2(Yc - A * Xc)


offset = y_bar - A * (x_bar - z)
d.step(
    "models-centring",
    RSS,
    rss(A) + n * norm2(offset),
    given=[sp.Eq(Xc, X - x_bar * ones.T), sp.Eq(Yc, Y - y_bar * ones.T)],
)
d.step(
    "models-offset",
    offset,
    sp.ZeroMatrix(dim, 1),
    given=[sp.Eq(z, x_bar - Inverse(A) * y_bar)],
    text="If A is singular, only the product A z can be identified.",
)

V = d.let(sp.Symbol("V", positive=True), norm2(Xc))
R = d.let("R", Yc * Xc.T)

# M1: a scale. M2: a scale and a rotation.

rotation = sp.MatrixSymbol("Q", dim, dim)
d.assume(Q.orthogonal(rotation))
fit = d.let("f", tr(rotation.T * R), text="How well Q aligns the data. In M1, $Q = I$.")
in_scale = norm2(Yc) - 2 * a * fit + a**2 * V
d.step("models-similarity", rss(a * rotation), in_scale)

best = ee.maximize(-in_scale, a, sp.Interval(0, oo))
a_hat = d.let("a_hat", best.argmax, text="The best scale for that rotation.")
d.step("m2-scale", a_hat, fit / V, given=[fit > 0], using=best.rules)
d.step("m2-rss", rss(a_hat * rotation), norm2(Yc) - a_hat**2 * V, using=best.rules)
a_1 = d.let("a_hat_1", best.argmax.subs(fit, tr(R)), text="The best scale in M1.")
d.step("m1-scale", a_1, tr(R) / V, given=[tr(R) > 0], using=best.rules)
d.step(
    "m2-unattained",
    -best.value,
    norm2(Yc),
    given=[fit <= 0],
    text="Here no positive scale is best: the residual falls towards this as a tends to 0.",
    using=best.rules,
)

U, S, W, E = (sp.MatrixSymbol(name, dim, dim) for name in "USWE")
svd = [Q.orthogonal(U), Q.orthogonal(W), Q.diagonal(S), Q.orthogonal(E), Q.diagonal(E)]
Q_hat = d.let(
    "Q_hat",
    U * E * W.T,
    text="$R = U S W'$ is a singular value decomposition, and E = diag(1, ..., 1, det U W').",
)
d.step("m2-orthogonal", Q_hat.T * Q_hat, I, given=svd)
d.step(
    "m2-proper",
    det(Q_hat),
    1,
    given=[*svd, sp.Eq(det(E), det(U * W.T))],
    text="E bars a reflection.",
)
d.step(
    "m2-rotation",
    tr(Q_hat.T * U * S * W.T),
    tr(S * E),
    given=svd,
    text="This is f at that rotation.",
)
d.cite("m2-procrustes", "No rotation has a larger f. This is the orthogonal Procrustes theorem.")

# M3: any invertible matrix.

A_hat = d.let("A_hat", R * Inverse(Xc * Xc.T))
d.step("m3-normal-equations", ee.diff(rss(A), A).subs(A, A_hat), sp.ZeroMatrix(dim, dim))
d.step("m3-minimum", rss(A), rss(A_hat) + norm2((A - A_hat) * Xc))

d.inequality(
    "models-invertible",
    det(a * rotation),
    "!=",
    0,
    text="M2 lies in M3. It holds M1, since I is a rotation.",
)
line = d.chain(
    "lecture-nested", rss(a * rotation), text="No member of M1 or M2 fits better than M3 can."
)
line.equals(rss(A_hat) + norm2((a * rotation - A_hat) * Xc))
line.at_least(rss(A_hat))

# Parameters: those of A, and d for the offset. An estimated variance adds one to each model.

d.let("D_1", 1 + dim, id="m1-parameters", text="One scale, and the offset.")
d.step(
    "m2-parameters",
    d.let("D_2", 1 + (dim**2 - dim * (dim + 1) / 2) + dim),
    1 + dim * (dim - 1) / 2 + dim,
    text="Q has d² entries, less one for each distinct entry of the symmetric equation $Q'Q = I$.",
    using="the regular value theorem",
)
d.let("D_3", dim**2 + dim, id="m3-parameters", text="Every entry of A, and the offset.")

# Why Akaike adds the number of parameters.

d.cite("lecture-bias", "The lecture motivates Akaike's penalty by a bias of D in the estimate.")
theta, sample = sp.symbols("theta x", real=True)
law = ee.Gaussian(theta, 1)
estimate = ee.maximize(law.logpdf(sample), theta, sp.Interval(-oo, oo))
d.step(
    "lecture-bias-estimate",
    d.let("theta_bar", ee.expectation(estimate.argmax, sample, law)),
    theta,
    text="The maximum likelihood estimate of a Gaussian mean has no bias.",
    using=estimate.rules,
)
d.note(
    "As transcribed, it is the estimate that is biased by D, which the step above contradicts. The "
    "bias of D belongs to the maximised log-likelihood.",
    id="E11",
)
