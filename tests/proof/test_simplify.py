# ruff: noqa: F403, F405

import pytest
import sympy as sp
from sympy import log

import eefsym as ee
from tests.proof.evaluation import evaluate
from tests.proof.notation import *

PH = proj(H)
eta, g = sp.Symbol("eta", real=True), sp.Symbol("g", nonnegative=True)
woodbury = inv(A) - inv(A) * H * inv(inv(D) + K * inv(A) * H) * K * inv(A)
gain_of_v = tr(v.T * inv(R) * v)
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
        ((In - J / n) ** 3, [], In - J / n),
        ((A + B) ** 2, [], (A + B) ** 2),
        (tr((x - PH * x).T * (x - PH * x)), [], tr(x.T * (In - PH) * x)),
        (inv(In + x * y.T), [], In - x * y.T / (1 + tr(y.T * x))),
        (det(A), eq(A, In + g * PH), (1 + g) ** p),
        (inv(A), eq(A, B + C), inv(A)),
        (det(s * A), [], s**n * det(A)),
        (det(A + x * y.T), invertible(A), (1 + tr(y.T * inv(A) * x)) * det(A)),
        (tr(v.T * inv(R + v * v.T) * v), pd(R), gain_of_v / (1 + gain_of_v)),
        (tr(inv(In + c * x * x.T)), [], n - 1 + 1 / (1 + c * tr(x.T * x))),
        (tr(inv(s * In + c * PH)), [], (n - p) / s + p / (c + s)),
        (det(In - eta * c / (c + 1) * PH), [], (1 + c - c * eta) ** p / (c + 1) ** p),
        (logdet(a**2 * In), [], n * log(a**2)),
        (det(s * In + c * P), [*idempotent(P), sp.Eq(tr(P), p)], s ** (n - p) * (c + s) ** p),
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
)
def test_nothing_is_assumed_for_the_sake_of_a_short_form(expr, given):
    assert ee.simplify(raw(expr), given=given).doit() == raw(expr).doit()


def test_the_result_divides_by_nothing_new():
    # The equation gives A = B / a, which is undefined at a = 0.
    assert not ee.simplify(raw(A * A * A), given=eq(a * A * A, A)).has(1 / a, 1 / a**2)


@pytest.mark.parametrize("update", [PH, J], ids=["projector", "ones"])
@pytest.mark.parametrize("operation", [inv, det])
def test_closed_forms_need_only_that_their_divisors_are_nonzero(operation, update):
    alpha, beta = sp.Symbol("alpha", nonzero=operation is inv or None), sp.Symbol("beta")
    expr = raw(operation(alpha * In + beta * update))
    short = ee.simplify(expr, timeout=60)
    assert not any(node.args[0].is_MatAdd for node in short.atoms(sp.Inverse, sp.Determinant))
    assert ee.check(short, expr, timeout=60)


@pytest.mark.parametrize("update", [PH, J], ids=["projector", "ones"])
def test_a_short_form_has_a_value_wherever_the_input_has(update):
    alpha, beta = sp.symbols("alpha beta", real=True)
    short = ee.simplify(raw(inv(alpha * In + beta * update)))
    point = {alpha: 0, beta: 2, n: 1, p: 1, raw(H): sp.ImmutableMatrix([[3]])}
    assert evaluate(short, point) == sp.ImmutableMatrix([[sp.S.Half]])


def test_contradictory_givens_are_an_error():
    with pytest.raises(ee.ContradictionError):
        ee.simplify(a + b, given=[a > 1, a < 0])
