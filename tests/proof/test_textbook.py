"""The textbook claims get the right verdicts, and their labels agree with exact instances."""

import pytest

import eefsym as ee
from eefsym.algebra.claim import make_claim
from eefsym.proof.instances import find_counterexample
from tests.proof.cases_textbook import CASES

TRUE = [case for case in CASES if case.true]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_the_verdict_matches_the_label(case):
    verdict = ee.check(case.lhs, case.rhs, case.given, timeout=30)
    assert verdict.status == ("proved" if case.true else "refuted")


@pytest.mark.parametrize("case", TRUE, ids=lambda case: case.name)
def test_a_claim_labelled_true_holds_at_random_instances(case):
    found = find_counterexample(make_claim(case.lhs, case.rhs, case.given).goal)
    assert found.counterexample is None
    assert found.agreed >= 3
