"""Change a sign, a factor or an exponent in every bundled equality: no false one is proved."""

from collections import Counter
from dataclasses import replace
from random import Random

import pytest
import sympy as sp

from eefsym.algebra import build
from eefsym.algebra.shapes import shape_of
from eefsym.budget import QUICK, allowance
from eefsym.derivation import Misprint, Step, settle
from eefsym.proof.deciding import is_provable
from eefsym.proof.instances import Effort, find_counterexample

CHANGES = {
    "sign": build.neg,
    "factor": lambda part: build.mul(2, part),
    "exponent": lambda part: build.power(part, 2),
}


def parts(expr, path=()):
    """Each term, factor and argument, with the path to it."""
    yield path, expr
    if isinstance(expr, sp.Add | sp.Mul | sp.log | sp.exp | sp.Trace | sp.Determinant):
        for index, arg in enumerate(expr.args):
            yield from parts(arg, (*path, index))
    elif isinstance(expr, sp.Integral | sp.Pow | sp.MatPow):
        yield from parts(expr.args[0], (*path, 0))


def changed(expr, path, change):
    if not path:
        return change(expr)
    args = list(expr.args)
    args[path[0]] = changed(args[path[0]], path[1:], change)
    return build.rebuild(expr, args)


def can_change(part, kind):
    if part.is_zero or isinstance(part, sp.ZeroMatrix):
        return False
    shape = shape_of(part)
    is_square = not shape or shape[0] == shape[1]
    return kind != "exponent" or (is_square and part != 1 and not isinstance(part, sp.Identity))


def mutant(step, kind):
    """The step with one part changed: of its right side, or if that is 0, of its left."""
    for side in ("rhs", "lhs"):
        expr = getattr(step.claim, side)
        if paths := [path for path, part in parts(expr) if can_change(part, kind)]:
            path = Random(step.id + kind).choice(paths)
            claim = replace(step.claim, **{side: changed(expr, path, CHANGES[kind])})
            return replace(step, claim=claim)
    return None


@pytest.fixture(scope="module")
def equalities(documents):
    steps = [step for document in documents for step in document.steps]
    steps += [misprint.correction for document in documents for misprint in document.of(Misprint)]
    return [step for step in steps if isinstance(step, Step) and step.claim.relation == "=="]


@pytest.fixture(scope="module")
def outcomes(equalities):
    mutants = {(step, kind): mutant(step, kind) for step in equalities for kind in CHANGES}
    return {key: settle(step, None, QUICK) for key, step in mutants.items() if step}


def test_every_equality_is_mutated_and_most_mutants_are_refuted(equalities, outcomes):
    assert {step for step, _ in outcomes} == set(equalities)
    statuses = Counter(outcome.status for outcome in outcomes.values())
    assert statuses["refuted"] > 0.8 * len(outcomes), statuses


def test_a_mutant_that_is_proved_has_no_counterexample(outcomes):
    """Some changes are harmless: a projector is its own square."""
    for (step, kind), outcome in outcomes.items():
        if outcome.status == "proved":
            claim = outcome.verdict.certificate.claim
            with allowance(20_000):
                search = find_counterexample(claim.goal, Effort.QUICK)
            assert search.counterexample is None, (step.id, kind)


def test_the_checker_accepts_no_proof_of_a_refuted_mutant(equalities, outcomes):
    """A counterexample ends the search early, so here the prover runs with none to stop it."""
    for step in equalities:
        own = [outcomes[step, kind] for kind in CHANGES if (step, kind) in outcomes]
        refuted = [outcome.step for outcome in own if outcome.status == "refuted"]
        if refuted and not step.densities:
            claim = Random(step.id).choice(refuted).claim
            with allowance(10_000):
                assert not is_provable(claim, levels=(1,)), step.id


def test_no_refuted_density_mutant_is_proved_as_it_is_stated_for_the_checker(outcomes, monkeypatch):
    monkeypatch.setattr("eefsym.probability.densities.settling._INSTANCES", 0)
    refuted = [o.step for o in outcomes.values() if o.status == "refuted" and o.step.densities]
    assert len(refuted) > 30
    assert [step.id for step in refuted if settle(step, None, 10_000).status == "proved"] == []
