"""Inequalities and the Loewner order."""

import pytest
import sympy as sp

import eefsym as ee
from eefsym import terms as t
from eefsym.proof.certificate import Rejected
from eefsym.proof.checker.monotony import mean_value
from tests.proof.cases_order import CLAIMS, OPEN

x, a, b = (t.symbol(name, 1, 1, "real") for name in "xab")
ORDERED = t.Goal(t.GE(b, a))


@pytest.mark.parametrize("name", [name for name in CLAIMS if name not in OPEN])
def test_a_textbook_inequality_is_settled(name):
    statement, given, is_true = CLAIMS[name]
    verdict = ee.prove(statement, given, timeout=None)
    assert verdict.status == ("proved" if is_true else "refuted")


def test_a_proof_by_the_mean_value_theorem_replays_from_text():
    c = sp.Symbol("c", positive=True)
    saved = ee.prove(sp.sin(c) <= c).certificate.to_json()
    assert "mean value theorem" in ee.replay(ee.Certificate.from_json(saved)).rules


@pytest.mark.parametrize(
    "body", [t.call("floor", x), t.SIGN(x), t.piecewise((x, t.GT(x, 0)), (x + 5, t.TRUE))], ids=str
)
def test_the_mean_value_theorem_refuses_a_function_that_may_jump(body):
    with pytest.raises(Rejected):
        mean_value(ORDERED, t.bind(x, body), a, b, "v")


def test_the_mean_value_theorem_asks_for_order_definedness_and_slope():
    v = t.symbol("v", 1, 1, "real")
    *premises, larger = mean_value(ORDERED, t.bind(x, -1 / x), a, b, "v")
    asked = {premise.statement: premise for premise in premises}
    assert t.le(a, b) in asked
    assert t.le(a, v) in asked[t.NE(v, 0)].given  # so the pole cannot lie between the ends
    assert t.lt(a, v) in premises[-1].given
    assert larger.given == (t.GE(-1 / b, -1 / a),)


def test_the_mean_value_theorem_refuses_a_variable_with_a_sign():
    positive = t.symbol("x", 1, 1, "positive")
    with pytest.raises(Rejected):
        mean_value(ORDERED, t.bind(positive, positive), a, b, "v")
