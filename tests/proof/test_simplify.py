# ruff: noqa: F403, F405

import pytest
import sympy as sp
from sympy import log

import eefsym as ee
from tests.proof.notation import *

PH = proj(H)
eta, g = sp.Symbol("eta", real=True), sp.Symbol("g", nonnegative=True)
woodbury = inv(A) - inv(A) * H * inv(inv(D) + K * inv(A) * H) * K * inv(A)
gain = P * L.T * inv(L * P * L.T + D)


@pytest.mark.parametrize(
    ("expr", "given", "short"),
    [
        ((H.T * H) ** 2 - H.T * H * H.T * H, [], zero(p, p)),
        (PH * PH * H, [], H),
        (tr(In - PH), [], n - p),
        (det(In + g * PH), [], (1 + g) ** p),
        (det((In - eta * PH) / s), [eta < 1], (1 - eta) ** p / s**n),
        (logdet(s * In + c * J) - logdet(s * In), [], log(c * n / s + 1)),
        (det(kron(A, D)), [], det(A) ** p * det(D) ** n),
        (inv(In + g * P), eq(P, PH), In - g / (1 + g) * P),
        (tr(w.T * H.T * inv(In + g * PH) * H * w), [], tr(w.T * H.T * H * w) / (1 + g)),
        (A * B * C + A * B * X, [], A * B * (C + X)),
        (x.T * A * x - x.T * A * y - y.T * A * x + y.T * A * y, [], (x - y).T * A * (x - y)),
        (woodbury, [], inv(A + H * D * K)),
        (B.T * inv(B * A * B.T) * B, orthogonal(B), inv(A)),
        (kron(A, D) * kron(B, E), [], kron(A * B, D * E)),
        (block([A, H]) * block([x], [w]), [], A * x + H * w),
        (root((a - b) ** 2), [a > b], a - b),
        (sp.Piecewise((tr(PH), c > p), (0, True)), [c > p], p),
        (diff(tr(x.T * A * x), x), sym(A), 2 * A * x),
    ],
    ids=lambda value: str(raw(value))[:40] if not isinstance(value, list) else "",
)
def test_short_form(expr, given, short):
    result = ee.simplify(raw(expr), given=given, timeout=60)
    assert result.doit() == raw(short).doit()


@pytest.mark.parametrize(
    ("expr", "given"),
    [
        (det(A), orthogonal(A)),  # it may be 1 or -1
        (root(a**2) - a, []),
        (log(a * b), []),  # both may be negative
        (inv(A + B), []),
    ],
    ids=str,
)
def test_nothing_is_assumed_for_the_sake_of_a_short_form(expr, given):
    assert ee.simplify(raw(expr), given=given).doit() == raw(expr).doit()


def test_the_result_divides_by_nothing_new():
    # The equation gives A = B / a, which is undefined at a = 0.
    assert not ee.simplify(raw(A * A * A), given=eq(a * A * A, A)).has(1 / a, 1 / a**2)


def test_contradictory_givens_are_an_error():
    with pytest.raises(ee.ContradictionError):
        ee.simplify(a + b, given=[a > 1, a < 0])
