"""Inequalities from textbooks, in sets of about 30. The labels are model-labelled."""

# ruff: noqa: F403, F405

import sympy as sp
from sympy import Abs, Q, Rational, exp, log, sqrt

import eefsym as ee
from tests.proof.notation import *

CLAIMS = {}
OPEN = {"leverage"}  # true, and not yet proved
i = sp.Symbol("i", integer=True)
t, r = sp.symbols("t r", real=True)
d, e = sp.symbols("d e", positive=True)
f, g, h = (sp.IndexedBase(name, real=True) for name in "fgh")
weight = sp.IndexedBase("weight", positive=True)


def true(name, statement, given=()):
    CLAIMS[name] = statement, list(given), True


def false(name, statement, given=()):
    CLAIMS[name] = statement, list(given), False


def ge(larger, smaller):
    return sp.Ge(raw(larger), raw(smaller), evaluate=False)


def psd(*matrices):
    return [ee.semidefinite(raw(matrix)) for matrix in matrices]


def above(larger, smaller=None):
    return ee.semidefinite(raw(larger if smaller is None else larger - smaller))


def dot(left, right):
    return tr(left.T * right)


def sq(matrix):
    return dot(matrix, matrix)


def norm(matrix):
    return ee.norm(raw(matrix))


def total(body):
    return sp.Sum(body, (i, 1, n))


fraction = [t >= 0, t <= 1]

# The first set.

true("Cauchy-Schwarz", ge(sq(x) * sq(y), dot(x, y) ** 2))
true("Cauchy-Schwarz for traces", ge(sq(G) * sq(H), dot(G, H) ** 2))
true("complex Cauchy-Schwarz", ge(tr(x.H * x) * tr(y.H * y), Abs(tr(x.H * y)) ** 2))
true("Cauchy-Schwarz with an inverse", ge(dot(x, A * x) * quad(y, A), dot(x, y) ** 2), pd(A))
true("Cauchy-Schwarz for sums", ge(total(f[i] ** 2) * total(g[i] ** 2), total(f[i] * g[i]) ** 2))
true("a projection shortens", ge(sq(x), dot(x, proj(H) * x)))
true("Bessel", ge(sq(x), sq(H.T * x)), eq(H.T * H, Ip))
true("least squares", ge(sq(y - H * w), sq(y - proj(H) * y)))
true("least norm", ge(sq(x), sq(K.T * inv(K * K.T) * w)), eq(K * x, w))
true("Gauss-Markov", above(K * C * K.T, inv(H.T * inv(C) * H)), pd(C) + eq(K * H, Ip))
true("Kalman covariance", above(P - P * K.T * inv(K * P * K.T + D) * K * P), pd(P, D))
true("monotone inverse", above(inv(B), inv(A)), pd(B) + psd(A - B))
true("monotone trace", ge(tr(A * C), tr(B * C)), psd(A - B, C))
true("monotone determinant", ge(det(A), det(B)), psd(A - B, B))
true("log det and trace", ge(tr(X) - n, logdet(X)), pd(X))
true(
    "Gaussian divergence",
    ge(tr(inv(B) * A) + quad(x - y, B) - n + logdet(B) - logdet(A), 0),
    pd(A, B),
)
true("block from Schur", above(block([A, H], [H.T, D])), pd(A) + psd(D - H.T * inv(A) * H))
true("Cramer-Rao", above(C, inv(B)), pd(B) + psd(block([C, In], [In, B])))
true("triangle", ge(norm(x) + norm(y), norm(x + y)))
true("Frobenius product", ge(norm(A) * norm(H), norm(A * H)))
true("exp beyond its parabola", ge(exp(c), 1 + c + c**2 / 2))
true("sine below its argument", ge(c, sp.sin(c)))
true("quarter turn", sp.Eq(sp.cos(sp.pi / 2, evaluate=False), 0, evaluate=False))
true("Student kernel", ge(1, (1 + quad(x, C) / c) ** (-(c + n) / 2)), pd(C))
false("squares are not monotone", above(A * A, B * B), psd(A - B, B))
false("inverse the wrong way", above(inv(A), inv(B)), pd(B) + psd(A - B))
false("oblique projection", ge(sq(x), sq(P * x)), idempotent(P))
false("Gauss-Markov with bias", above(K * C * K.T, inv(H.T * inv(C) * H)), pd(C))
false("exp and its parabola", ge(exp(t), 1 + t + t**2 / 2))
false("determinant without sign", ge(det(A), det(B)), psd(A - B) + sym(B))
false("indefinite Cauchy-Schwarz", ge(dot(x, A * x) * dot(y, A * y), dot(x, A * y) ** 2), sym(A))

# The second set.

ridge = inv(H.T * H + c * Ip) * H.T * y
gls = inv(H.T * inv(C) * H) * H.T * inv(C) * y
gain = P * K.T * inv(K * P * K.T + D)


def joseph(G):
    return (In - G * K) * P * (In - G * K).T + G * D * G.T


true("ridge", ge(sq(y - H * w) + c * sq(w), sq(y - H * ridge) + c * sq(ridge)))
true("generalised least squares", ge(quad(y - H * w, C), quad(y - H * gls, C)), pd(C))
true("the Kalman gain is best", above(joseph(G), joseph(gain)), pd(P, D))
true(
    "ordinary against generalised",
    above(inv(H.T * H) * H.T * C * H * inv(H.T * H), inv(H.T * inv(C) * H)),
    pd(C),
)
true("information adds", above(P, inv(inv(P) + H * inv(D) * H.T)), pd(P, D))
true(
    "convex inverse",
    above(t * inv(A) + (1 - t) * inv(B), inv(t * A + (1 - t) * B)),
    pd(A, B) + fraction,
)
true("concave log det", ge(logdet((A + B) / 2), (logdet(A) + logdet(B)) / 2), pd(A, B))
true("a matrix and its inverse", above(A + inv(A), 2 * In), pd(A))
true("trace and trace of the inverse", ge(tr(A) * tr(inv(A)), n**2), pd(A))
true("trace of a product", ge(tr(A) * tr(B), tr(A * B)), psd(A, B))
true("determinant and mean eigenvalue", ge((tr(A) / n) ** n, det(A)), pd(A))
true("MVDR bound", ge(tr(x.H * R * x), 1 / tr(y.H * inv(R) * y)), pd(R) + eq(tr(x.H * y), 1))
true("outer product", above(sq(x) * In, x * x.T))
true("Young for matrices", above(c * G.T * G + H.T * H / c, G.T * H + H.T * G))
true("reverse triangle", ge(norm(x - y), Abs(norm(x) - norm(y))))
true("complex triangle", ge(sqrt(tr(G.H * G)) + sqrt(tr(H.H * H)), sqrt(tr((G + H).H * (G + H)))))
true("mean square", ge(n * total(f[i] ** 2), total(f[i]) ** 2))
true("harmonic mean", ge(total(weight[i]) * total(1 / weight[i]), n**2))
true("convex exp", ge(t * exp(a) + (1 - t) * exp(b), exp(t * a + (1 - t) * b)), fraction)
true("Bernoulli", ge((1 + c) ** r, 1 + r * c), [r >= 1])
true("log above its parabola", ge(log(1 + c), c - c**2 / 2))
true("Nesbitt", ge(c / (d + e) + d / (c + e) + e / (c + d), Rational(3, 2)))
true("log sum", ge(c * log(c / d) + s * log(s / e), (c + s) * log((c + s) / (d + e))))
true("sixth of a turn", sp.Eq(sp.cos(sp.pi / 3, evaluate=False), Rational(1, 2), evaluate=False))
false("convex log det", ge((logdet(A) + logdet(B)) / 2, logdet((A + B) / 2)), pd(A, B))
false("product of definite matrices", above(A * B + B * A), pd(A, B))
false("Bernoulli below one", ge((1 + c) ** s, 1 + s * c))
false("subadditive determinant", ge(det(A) + det(B), det(A + B)), pd(A, B))
false("trace of a symmetric product", ge(tr(A) * tr(B), tr(A * B)), sym(A, B))
false("mean square without n", ge(total(f[i] ** 2), total(f[i]) ** 2))
false("blocks alone", above(block([A, H], [H.T, D])), pd(A, D))

# The third set.

[Y], [Z] = mats("Y", n, m), mats("Z", p, m)
fit = inv(H.T * H) * H.T * Y
posterior = inv(H.T * inv(C) * H + inv(D))
mode = posterior * (H.T * inv(C) * y + inv(D) * z)

true("matrix least squares", above((Y - H * Z).T * (Y - H * Z), (Y - H * fit).T * (Y - H * fit)))
true("Frobenius least squares", ge(sq(Y - H * Z), sq(Y - H * fit)))
true(
    "posterior mode",
    ge(quad(y - H * w, C) + quad(w - z, D), quad(y - H * mode, C) + quad(mode - z, D)),
    pd(C, D),
)
true("complex Gauss-Markov", above(K * K.H, inv(H.H * H)), eq(K * H, Ip))
true(
    "nuisance raises the bound",
    above(inv(A - H * inv(D) * H.T), inv(A)),
    pd(block([A, H], [H.T, D])) + pd(A, D),
)
true("congruence keeps the order", above(H.T * A * H, H.T * B * H), psd(A - B))
true("the order is transitive", above(A, C), psd(A - B, B - C))
true("harmonic and arithmetic mean", above((A + B) / 2, 2 * inv(inv(A) + inv(B))), pd(A, B))
true("inverse of a compression", above(H.T * inv(A) * H, inv(H.T * A * H)), pd(A) + eq(H.T * H, Ip))
true("trace of the inverse falls", ge(tr(inv(A)), tr(inv(A + B))), pd(A) + psd(B))
true("log det rises", ge(logdet(A + B), logdet(A)), pd(A) + psd(B))
true("capacity below power", ge(tr(H * H.T), logdet(In + H * H.T)))
true("Fenchel", ge(dot(x, A * x) / 2 + quad(y, A) / 2, dot(x, y)), pd(A))
true("Rayleigh", ge(c, dot(x, A * x)), psd(c * In - A) + eq(sq(x), 1))
true("trace against Frobenius", ge(sqrt(n) * norm(A), Abs(tr(A))))
true("centred energy", ge(sq(x), dot(one, x) ** 2 / n))
true("leverage", ge(1, quad(x, A + x * x.T)), pd(A))
true(
    "definite blocks",
    Q.positive_definite(raw(block([A, H], [H.T, D]))),
    pd(A, D - H.T * inv(A) * H),
)
true(
    "weighted sums",
    ge(total(weight[i]) * total(weight[i] * f[i] ** 2), total(weight[i] * f[i]) ** 2),
)
true("Young", ge(t * c + (1 - t) * d, c**t * d ** (1 - t)), fraction)
true("cosine above its parabola", ge(sp.cos(t), 1 - t**2 / 2))
true("tanh below its argument", ge(c, sp.tanh(c)))
true("subadditive root", ge(sqrt(c) + sqrt(d), sqrt(c + d)))
true("binary entropy", ge(log(2), -t * log(t) - (1 - t) * log(1 - t)))
false("Rayleigh without a unit vector", ge(c, dot(x, A * x)), psd(c * In - A))
false(
    "compression the wrong way", above(inv(H.T * A * H), H.T * inv(A) * H), pd(A) + eq(H.T * H, Ip)
)
false("trace against Frobenius alone", ge(norm(A), Abs(tr(A))))
false("Young outside the segment", ge(t * c + (1 - t) * d, c**t * d ** (1 - t)))
false("sine below a negative argument", ge(t, sp.sin(t)))
false("a complex square", ge(sp.re(tr(x.T * x)), 0))
false("traces do not order matrices", above(A, B), [*pd(A, B), tr(A) >= tr(B)])
