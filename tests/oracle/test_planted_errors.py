"""Errors planted in the paper's kernels are caught, each by the method that is meant to."""

from dataclasses import replace

import pytest
import sympy as sp

from eefsym.derivation import MonteCarlo
from eefsym.oracle import montecarlo
from eefsym.oracle.cases import make_case
from eefsym.oracle.estimators import integrand
from eefsym.oracle.points import sobol_normals


def find(documents, id):
    return next((d, entry) for d in documents for entry in d.of(MonteCarlo) if entry.id == id)


def verdicts(document, entry, points=256, **changes):
    """Run the last case of a bundled check, with some of its fields changed."""
    check = replace(entry.check, **{"cases": entry.check.cases[-1:]} | changes)
    rows = montecarlo(replace(document, entries=(replace(entry, check=check),)), points=points)
    return {str(row.method): row.agrees for row in rows}


def test_plain_sampling_catches_the_misprint_in_13(documents):
    document, entry = find(documents, "eq13")
    l, p = entry.check.parameters
    assert verdicts(document, entry)["plain"]
    assert not verdicts(document, entry, expr=p / 2 * sp.log(l * p))["plain"]


@pytest.mark.parametrize("id", ["eq6", "eq12"])
def test_sobol_points_catch_one_per_cent_where_plain_sampling_does_not(documents, id):
    document, entry = find(documents, id)
    planted = entry.check.expr * sp.Rational(101, 100)
    result = verdicts(document, entry, points=4096, expr=planted)
    assert result == {"plain": True, "sobol": False, "cubature": False}


@pytest.mark.parametrize("id", ["eq6", "white-snr", "white-mi", "eq11", "eq12", "eq13"])
def test_only_cubature_catches_1e_minus_40(documents, id):
    document, entry = find(documents, id)
    planted = entry.check.expr + sp.Rational(1, 10**40)
    result = verdicts(document, entry, expr=planted)
    assert result == {"plain": True, "sobol": True, "cubature": False}


def test_sampling_catches_a_wrong_normaliser(documents):
    document, entry = find(documents, "exp-form")
    result = verdicts(document, entry, points=1024, expr=entry.check.expr**2)
    assert result == {"plain": False, "sobol": False}


@pytest.mark.parametrize("id", ["eq12", "eq13"])
def test_a_missing_clamp_is_caught_below_l_equal_p(documents, id):
    document, entry = find(documents, id)
    l, p = entry.check.parameters
    cases = (tuple((dict(entry.check.cases[-1]) | {l: sp.Rational(1, 4)}).items()),)
    unclamped = {"eq12": (l - p) / 2 - p / 2 * sp.log(l / p), "eq13": p / 2 * sp.log(l / p)}[id]
    assert all(verdicts(document, entry, cases=cases).values())
    assert not any(verdicts(document, entry, cases=cases, expr=unclamped).values())


def test_the_normalisers_terms_stay_bounded_far_in_the_tails(documents):
    _, entry = find(documents, "exp-form")
    case = make_case(entry.check, entry.check.cases[0], 0, entry.id)
    terms = integrand(case, 10 * sobol_normals(64, 1, seed=0), case.evaluator(50).mp)
    assert 0 < terms.min() <= terms.max() <= 2


def test_every_bundled_check_agrees_and_every_kernel_of_the_paper_has_one(documents):
    rows = montecarlo(documents, points=512)
    assert [(row.id, row.case, row.method) for row in rows if not row.agrees] == []
    exact = {row.name for row in rows if row.method == "cubature"}
    paper = {"eef", "eta_hat", "snr_hat", "mi_hat", "kl_white", "kl_gaussian", "linear_eef"}
    assert exact >= paper | {"finite_eef", "renyi_gaussian", "coloured_eef", "complex_eef"}
