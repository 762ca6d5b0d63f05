import pytest
import sympy as sp
from sympy import Eq, Limit, Q, exp, log, oo, sqrt

import eefsym as ee
from eefsym import terms as t
from eefsym.algebra.build import det, inv, kron, mul
from eefsym.algebra.claim import make_claim
from eefsym.errors import UnsupportedError
from eefsym.proof.certificate import Rejected
from eefsym.proof.checker import limits
from eefsym.proof.checker.limits import approaches
from eefsym.proof.deciding import is_provable
from tests.calculus.symbols import (
    A,
    B,
    C,
    D,
    H,
    In,
    Ip,
    K,
    P,
    R,
    a,
    b,
    c,
    eta,
    k,
    l,
    logdet,
    n,
    p,
    pd,
    s,
    tr,
    u,
    x,
)

ZERO = sp.ZeroMatrix(n, n)
J = sp.OneMatrix(n, n)
PENROSE = [
    Eq(H * K * H, H),
    Eq(K * H * K, K),
    Eq(sp.Transpose(H * K), H * K),
    Eq(sp.Transpose(K * H), K * H),
]
RIDGE = inv(H.T * H + c * Ip) * H.T
GLS = mul(inv(H.T * inv(R) * H), H.T, inv(R))

TRUE = {
    "least squares": (Limit(RIDGE, c, 0), mul(inv(H.T * H), H.T), []),
    "minimum norm": (Limit(RIDGE, c, 0), mul(H.T, inv(H * H.T)), []),
    "dual ridge": (Limit(H.T * inv(H * H.T + c * In), c, 0), mul(inv(H.T * H), H.T), []),
    "pseudoinverse": (Limit(RIDGE, c, 0), K, PENROSE),
    "heavy ridge": (Limit(c * RIDGE, c, oo), H.T, []),
    "degrees of freedom": (Limit(tr(H * RIDGE), c, 0), p, [Q.invertible(H.T * H)]),
    "heavy loading": (Limit(c * inv(A + c * In), c, oo), In, []),
    "second order": (Limit(c**2 * inv(A + c * In) - c * In, c, oo), -A, []),
    "interference": (Limit(inv(In + c * H * H.T), c, oo), In - P, []),
    "coloured interference": (
        Limit(inv(R + c * H * D * H.T), c, oo),
        inv(R) - mul(inv(R), H, GLS),
        [pd(R), pd(D)],
    ),
    "one jammer": (
        Limit(inv(R + c * u * u.T), c, oo),
        inv(R) - mul(inv(R), u, u.T, inv(R)) / tr(u.T * inv(R) * u),
        [pd(R)],
    ),
    "common offset": (Limit(inv(In + c * J), c, oo), In - J / n, []),
    "projector": (Limit(inv(In + c * A), c, oo), In - A, [Eq(A * A, A)]),
    "complement": (Limit(inv(In + c * (In - P)), c, oo), P, []),
    "diffuse prior": (Limit(c * D * H.T * inv(c * H * D * H.T + R), c, oo), GLS, [pd(R), pd(D)]),
    "exact sensor": (
        Limit(C * H * inv(H.T * C * H + c * D), c, 0),
        mul(C, H, inv(H.T * C * H)),
        [],
    ),
    "low SNR slope": (Limit(logdet(In + c * R) / c, c, 0), tr(R), [pd(R)]),
    "low SNR curvature": (
        Limit((logdet(In + c * A) - c * tr(A)) / c**2, c, 0),
        -tr(A**2) / 2,
        [],
    ),
    "determinant slope": (Limit((det(In + c * A) - 1) / c, c, 0), tr(A), []),
    "singular determinant": (Limit(det(A + c * B), c, 0), det(A), []),
    "leading coefficient": (Limit(det(A + c * In) / c**n, c, oo), 1, []),
    "high SNR offset": (Limit(logdet(In + c * R) - n * log(c), c, oo), logdet(R), [pd(R)]),
    "low-rank offset": (Limit(logdet(In + c * H * H.T) - p * log(c), c, oo), logdet(H.T * H), []),
    "multiplexing gain": (
        Limit(logdet(In + c * H * H.T) / log(c), c, oo),
        p,
        [Q.invertible(H.T * H)],
    ),
    "difference quotient": (
        Limit((inv(A + a * B) - inv(A)) / a, a, 0, "+-"),
        -inv(A) * B * inv(A),
        [],
    ),
    "blocks": (
        Limit(inv(sp.BlockMatrix([[R, H], [H.T, -c * Ip]])), c, 0),
        inv(sp.BlockMatrix([[R, H], [H.T, sp.ZeroMatrix(p, p)]])),
        [],
    ),
    "block that grows": (
        Limit(inv(sp.BlockMatrix([[A, H], [K, c * D]])), c, oo),
        sp.BlockMatrix([[inv(A), sp.ZeroMatrix(n, p)], [sp.ZeroMatrix(p, n), sp.ZeroMatrix(p, p)]]),
        [Q.invertible(D)],
    ),
    "kronecker": (Limit(kron(c * A + B, D / c), c, oo), kron(A, D), []),
    "complex": (
        Limit(inv(sp.Adjoint(H) * H + c * Ip), c, 0),
        inv(sp.Adjoint(H) * H),
        [],
    ),
    "embedding": (
        Limit(s * (In + eta * k / (1 + k - eta * k) * P), k, oo),
        s * (In + eta / (1 - eta) * P),
        [eta >= 0, eta < 1],
    ),
    "through a definition": (Limit(inv(In + b * A), k, oo), inv(In + A), [Eq(b, k / (k + 1))]),
    "compound interest": (Limit((1 + a / n) ** n, n, oo), exp(a), []),
    "wideband capacity": (Limit(c * log(1 + s / c), c, oo), s, []),
    "roots": (Limit(sqrt(c**2 + a * c) - c, c, oo), a / 2, []),
    "entropy term": (Limit(c * log(c), c, 0), 0, []),
    "box-cox": (Limit((s**a - 1) / a, a, 0, "+-"), log(s), []),
    "decay": (Limit(c**2 * exp(-s * c), c, oo), 0, []),
    "geometric series": (Limit((1 - c**n) / (1 - c), n, oo), 1 / (1 - c), [c < 1]),
    "from above": (Limit(sp.Abs(a) / a, a, 0, "+"), 1, []),
    "from below": (Limit(sp.Abs(a) / a, a, 0, "-"), -1, []),
    "divergent": (Limit(log(1 + c * s), c, oo), oo, []),
    "iterated": (Limit(Limit(c / (c + s), c, 0), s, 0), 0, []),
    "of a derivative": (Limit(sp.Derivative(logdet(In + c * R), c), c, 0), tr(R), [pd(R)]),
    "branches": (
        Limit(sp.Piecewise((0, l <= p), (l - p, l <= p * (k + 1)), (k, True)), k, oo),
        sp.Piecewise((0, l <= p), (l - p, True)),
        [],
    ),
    "signal that may vanish": (Limit(inv(In + c * u * u.T) * u, c, oo), sp.ZeroMatrix(n, 1), []),
    "tall or wide": (Limit(inv(In + c * H * H.T) * H, c, oo), sp.ZeroMatrix(n, p), [Q.fullrank(H)]),
    "logistic": (Limit(exp(s * c) / (1 + exp(s * c)), c, oo), 1, []),
    "softplus": (Limit(log(1 + exp(c)) - c, c, oo), 0, []),
    "cold softmax": (Limit(c * log(1 + exp(s / c)), c, 0), s, []),
    "saturation": (Limit(sp.tanh(a * c), c, oo), -1, [a < 0]),
    "unstable pole": (Limit((c**n + n) / (c**n - 1), n, oo), 1, [c > 1]),
}

FALSE = {
    "interference vanishes": (Limit(inv(In + c * H * H.T), c, oo), ZERO, [Q.fullrank(H)]),
    "slope is a determinant": (Limit(logdet(In + c * R) / c, c, 0), det(R), [pd(R)]),
    "matrix may be singular": (Limit(c * inv(A + c * In), c, 0), ZERO, []),
    "scalar may vanish": (Limit(1 / (1 + a * c), c, oo), 0, []),
    "vector may vanish": (Limit(1 / (1 + c * tr(x.T * x)), c, oo), 0, []),
    "jump": (Limit(sp.Abs(a) / a, a, 0, "+-"), 1, []),
    "growth": (Limit(exp(a * c), c, oo), 0, []),
    "logistic of any slope": (Limit(1 / (1 + exp(a * c)), c, oo), 0, []),
    "oscillation": (Limit((-1) ** n, n, oo), 1, []),
    "order of limits": (Limit(Limit(c / (c + s), s, 0), c, 0), 0, []),
    "given on the bound variable": (Limit(c / (a**2 + c), c, 0), 0, [a**2 + c > 0]),
    "hidden dependence": (Limit(b, k, oo), b, [Eq(b, 1 / k)]),
    "implicit dependence": (Limit(b, k, oo), b, [Eq(b * k, 1)]),
    "wrong infinity": (Limit(a * c, c, oo), oo, []),
    "slow divergence": (Limit(log(log(c)), c, oo), 0, []),
}


@pytest.mark.parametrize("name", TRUE)
def test_true_limit_is_proved(name):
    assert ee.check(*TRUE[name]).status == "proved"


@pytest.mark.parametrize("name", FALSE)
def test_false_limit_has_no_proof(name):
    assert not is_provable(make_claim(*FALSE[name]), levels=(1,))


def test_certificate_of_a_limit_replays_from_json():
    text = ee.check(*TRUE["interference"]).certificate.to_json()
    assert ee.replay(ee.Certificate.from_json(text)).status == "proved"


def test_every_granted_fact_and_rewriting_becomes_a_premise():
    claim = make_claim(Limit(inv(A + c * In), c, 0), B, [Q.symmetric(B)])
    (side,) = approaches(claim.goal, claim.read(claim.lhs))
    matrix = claim.read(B)
    other = (matrix + side.symbol * claim.read(In)).I
    premises = limits.limit(claim.goal, (((side.body, other),), t.ZERO, 1, (0, 1)))
    assert [premise.statement for premise in premises] == [
        t.EQ(side.body, other),
        t.has_property(matrix, "invertible"),
        t.EQ(matrix.I, matrix),
    ]


def test_a_rewriting_cannot_bring_an_inverse_for_free():
    claim = make_claim(Limit(c * A, c, 0), ZERO)
    (side,) = approaches(claim.goal, claim.read(claim.lhs))
    padded = side.body * claim.read(A) * claim.read(A).I
    with pytest.raises(Rejected, match="undefined"):
        limits.limit(claim.goal, (((side.body, padded),), t.ZERO, 1, ()))


@pytest.mark.parametrize(
    "node", [Limit(tr(A), n, oo), Limit(1 / p, p, 2), Limit(c, c, -1), Limit(c, c, 0, "-")], ids=str
)
def test_a_variable_that_cannot_approach_the_point_is_refused(node):
    claim = make_claim(node, 0)
    with pytest.raises(UnsupportedError):
        approaches(claim.goal, claim.read(node))
