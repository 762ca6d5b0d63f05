"""Each named theorem is data, so it is evaluated at exact instances without the prover."""

from contextlib import suppress

import pytest

from eefsym import terms as t
from eefsym.budget import FULL, OutOfSteps, allowance
from eefsym.proof.certificate import Rejected
from eefsym.proof.instances import Witness, find_counterexample, find_witness
from eefsym.proof.theorems import THEOREMS, Theorem

STEPS = 3000  # for one conclusion: exact spectra of complex matrices are slow

n = t.size("n")
A, c = t.symbol("A", n, n, "real"), t.symbol("c", 1, 1, "positive")
SQUARE = Theorem("square", (t.GE(c * t.TRACE(A * A), 0),), (t.has_property(A, "symmetric"),))


def failure_of(theorem):
    """What is wrong with a theorem, as far as exact instances show."""
    for conclusion in theorem.conclusions:
        goal = t.Goal(conclusion, theorem.hypotheses)
        with allowance(FULL):
            if not isinstance(find_witness(goal), Witness):
                return f"no instance meets the hypotheses of {conclusion}"
        # Where a size is written as 1, a matrix is a scalar and some operators fold away.
        for size in [None, *t.in_order(goal.sizes)]:
            with suppress(OutOfSteps), allowance(STEPS if size is None else STEPS / 4):
                found = find_counterexample(goal if size is None else with_unit_size(goal, size))
                if found.counterexample is not None:
                    return f"{conclusion} fails at {found.counterexample}"
    return None


def with_unit_size(goal, size):
    try:
        statement, *given = (t.substitute(term, {size: 1}) for term in goal.terms)
    except ValueError:  # such as a size n - 1, or a Jacobian that becomes a gradient
        return goal
    return t.Goal(statement, tuple(given))


def test_every_theorem_holds_at_exact_instances():
    failures = {name: failure_of(theorem) for name, theorem in THEOREMS.items()}
    assert {name: failure for name, failure in failures.items() if failure} == {}


def test_a_theorem_that_lacks_a_hypothesis_is_caught():
    assert failure_of(SQUARE) is None
    assert "fails at" in failure_of(Theorem("square", SQUARE.conclusions))


def test_a_value_must_have_the_traits_and_the_shape_of_its_variable():
    m, a = t.size("m"), t.symbol("a", 1, 1, "real")
    B = t.symbol("B", m, m)
    hypotheses, _ = SQUARE.instance(SQUARE.values(A=B, c=a))
    assert {t.GT(a, 0), t.has_property(B, "real")} <= set(hypotheses)
    with pytest.raises(Rejected):
        SQUARE.instance((B, a, n))
