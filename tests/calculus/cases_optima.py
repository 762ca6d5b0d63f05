"""Textbook problems, each with the answer that the book gives. Model-labelled."""

# ruff: noqa: F403, F405

import sympy as sp
from sympy import log, sqrt

import eefsym as ee
from tests.proof.notation import *

PROBLEMS = {}
i = sp.Symbol("i", integer=True)
sample = Mat(ee.MatrixFunction("sample", n, 1)(i))
[Y], [Z] = mats("Y", n, m), mats("Z", p, m)


def problem(name, task, objective, unknown, answer, subject_to=(), given=()):
    many = isinstance(unknown, list)
    unknown, answer = ([*map(raw, part)] if many else raw(part) for part in (unknown, answer))
    PROBLEMS[name] = task, objective, unknown, answer, list(subject_to), list(given)


def outcome(name):
    """What eefsym finds, what the book has, and the givens."""
    task, objective, unknown, answer, subject_to, given = PROBLEMS[name]
    if task is ee.solve:
        return task(objective, unknown, given=given), answer, given
    return task(raw(objective), unknown, subject_to=subject_to, given=given).point, answer, given


def sq(matrix):
    return tr(matrix.T * matrix)


def total(body):
    return ee.sum(raw(body), (i, 1, m))


gain = P * K.T * inv(K * P * K.T + D)
joseph = (In - G * K) * P * (In - G * K).T + G * D * G.T
blue = inv(H.T * inv(C) * H) * H.T * inv(C)
mean = Mat(total(sample)) / m

problem("gain equation", ee.solve, eq(G * (K * P * K.T + D), P * K.T), G, gain, given=pd(P, D))
problem(
    "precisions", ee.solve, eq(inv(X), inv(A) + inv(B)), X, inv(inv(A) + inv(B)), given=pd(A, B)
)
problem(
    "saddle point system",
    ee.solve,
    eq(A * x + H * w, y) + eq(H.T * x, zero(p, 1)),
    [x, w],
    [
        inv(A) * (y - H * inv(H.T * inv(A) * H) * H.T * inv(A) * y),
        inv(H.T * inv(A) * H) * H.T * inv(A) * y,
    ],
    given=pd(A),
)
problem("generalised least squares", ee.minimize, quad(y - H * w, C), w, blue * y, given=pd(C))
problem("ridge", ee.minimize, sq(y - H * w) + c * sq(w), w, inv(H.T * H + c * Ip) * H.T * y)
problem("Gauss-Markov", ee.minimize, tr(K * C * K.T), K, blue, eq(K * H, Ip), pd(C))
problem("Kalman gain", ee.minimize, tr(joseph), G, gain, given=pd(P, D))
problem(
    "MVDR",
    ee.minimize,
    tr(x.H * R * x),
    x,
    inv(R) * y / tr(y.H * inv(R) * y),
    eq(tr(x.H * y), 1),
    pd(R),
)
problem("covariance", ee.maximize, -m * logdet(C) - tr(inv(C) * A), C, A / m, pd(C), pd(A))
problem(
    "ellipsoid",
    ee.maximize,
    tr(y.T * x),
    x,
    inv(A) * y / sqrt(quad(y, A)),
    [tr(x.T * A * x) <= 1],
    pd(A),
)
problem(
    "mean and variance",
    ee.maximize,
    -n * log(s) / 2 - sq(y - H * w) / (2 * s),
    [w, s],
    [inv(H.T * H) * H.T * y, sq(y - proj(H) * y) / n],
)
problem("sample mean", ee.minimize, total(sq(sample - x)), x, mean)

# The second set.

[W] = mats("W", n, p)
feature = Mat(ee.MatrixFunction("feature", p, 1)(i))
label = sp.IndexedBase("label", real=True)[i]
scatter = Mat(total((sample - x) * (sample - x).T))
lam, mu = sp.symbols("lambda mu", real=True)
normal = inv(H.T * H)

problem("least norm", ee.minimize, sq(x), x, K.T * inv(K * K.T) * w, eq(K * x, w))
problem(
    "restricted least squares",
    ee.minimize,
    sq(y - H * w),
    w,
    normal * H.T * y - normal * T * inv(T.T * normal * T) * T.T * normal * H.T * y,
    eq(T.T * w, zero(m, 1)),
)
problem(
    "posterior mode",
    ee.minimize,
    quad(y - H * w, C) + quad(w - z, D),
    w,
    z + D * H.T * inv(H * D * H.T + C) * (y - H * z),
    given=pd(C, D),
)
problem(
    "multivariate regression",
    ee.minimize,
    tr(inv(C) * (Y - W * Z) * (Y - W * Z).T),
    W,
    Y * Z.T * inv(Z * Z.T),
    given=pd(C),
)
problem(
    "Wiener filter",
    ee.minimize,
    s - tr(x.H * y) - tr(y.H * x) + tr(x.H * R * x),
    x,
    inv(R) * y,
    given=pd(R),
)
problem(
    "LCMV",
    ee.minimize,
    tr(x.H * R * x),
    x,
    inv(R) * H * inv(H.H * inv(R) * H) * w,
    eq(H.H * x, w),
    pd(R),
)
problem(
    "least variance portfolio",
    ee.minimize,
    tr(x.T * C * x),
    x,
    inv(C) * one / quad(one, C),
    eq(tr(one.T * x), 1),
    pd(C),
)
problem(
    "projection on a ball",
    ee.minimize,
    sq(x - y),
    x,
    c * y / sqrt(sq(y)),
    [sq(x) <= c**2],
    [sq(y) > c**2],
)
problem("precision", ee.maximize, logdet(X) - tr(A * X), X, inv(A), pd(X), pd(A))
problem(
    "Gaussian sample",
    ee.maximize,
    -m * logdet(C) / 2 - total(quad(sample - x, C)) / 2,
    C,
    scatter / m,
    pd(C),
)
problem(
    "regression on samples",
    ee.minimize,
    total((label - tr(feature.T * w)) ** 2),
    w,
    inv(Mat(total(feature * feature.T))) * Mat(total(label * feature)),
)
problem(
    "straight line",
    ee.minimize,
    sq(y - lam * x - mu * one),
    [lam, mu],
    [
        (n * tr(x.T * y) - tr(one.T * x) * tr(one.T * y)) / (n * sq(x) - tr(one.T * x) ** 2),
        (sq(x) * tr(one.T * y) - tr(one.T * x) * tr(x.T * y)) / (n * sq(x) - tr(one.T * x) ** 2),
    ],
)

# The third set.

theta = sp.Symbol("theta", positive=True)
amplitude = sp.Symbol("alpha", complex=True)
count = sp.IndexedBase("count", positive=True)[i]

problem("two sides", ee.solve, eq(A * X * B + C, P), X, inv(A) * (P - C) * inv(B))
problem("fixed point", ee.solve, eq(x, A * x + y), x, inv(In - A) * y)
problem("inverse of a sum", ee.solve, eq(inv(X + A), B), X, inv(B) - A)
problem("distance", ee.minimize, ee.norm(raw(y - H * w)), w, normal * H.T * y)
problem(
    "hyperplane", ee.minimize, sq(x - y), x, y - (tr(u.T * y) - a) / sq(u) * u, eq(tr(u.T * x), a)
)
problem(
    "LQR step",
    ee.minimize,
    tr(w.T * D * w) + tr((A * x + H * w).T * P * (A * x + H * w)),
    w,
    -inv(D + H.T * P * H) * H.T * P * A * x,
    given=pd(D, P),
)
problem(
    "complex amplitude",
    ee.minimize,
    tr((y - amplitude * x).H * (y - amplitude * x)),
    amplitude,
    tr(x.H * y) / tr(x.H * x),
)
problem("exponential rate", ee.maximize, total(log(theta) - theta * count), theta, m / total(count))
problem(
    "fusion",
    ee.minimize,
    tr(X * A * X.T + (In - X) * B * (In - X).T),
    X,
    B * inv(A + B),
    given=pd(A, B),
)
problem("Broyden update", ee.minimize, sq(X - A), X, A + (y - A * x) * x.T / sq(x), eq(X * x, y))
problem(
    "complex matched filter",
    ee.maximize,
    sp.re(tr(y.H * x)),
    x,
    y / sqrt(tr(y.H * y)),
    eq(tr(x.H * x), 1),
)
problem(
    "variational Gaussian",
    ee.minimize,
    tr(inv(C) * X) + quad(x - y, C) - logdet(X),
    [x, X],
    [y, C],
    pd(X),
    pd(C),
)
