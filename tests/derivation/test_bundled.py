"""The bundled derivations, against a list of what the paper and the lecture state."""

import ast

import pytest
import sympy as sp

import eefsym as ee
from eefsym.derivation import Kernel, Note, Plot, bundled_paths, exit_status

ROWS = {
    "proved": """
        log-split eq1 eq2 eq3 eq4 white-laws eq6 white-cond white-snr white-mi exp-form eef-d-max
        dc-laws embed-cov cov-chain eq8 equiv-prior eq9 eq10 eta-hat eq11 r-equals-d dc-mi
        eef-split linear-law reparam linear-objective xi-hat eq12 chi2-null cond-kl prior-moment
        inverse determinant eq13 dc-special lecture-nonmetric lecture-jensen lecture-gibbs
        lecture-cross-entropy lecture-awgn lecture-ls lecture-nested""",
    "definition": """
        hypotheses eq5 eq7 lecture-fit lecture-kl lecture-mle lecture-aic lecture-bic
        lecture-mdl""",
    "cited": "reduced-form eef-d consistency cited-claims lecture-sample-mean lecture-bias",
}
PRINTED_LINES = {
    "log-split": 2,
    "eq3": 2,
    "eq4": 3,
    "eq6": 2,
    "eq8": 6,
    "eq9": 4,
    "eq11": 3,
    "eq13": 4,
}
KERNELS = {
    "eef": "l p",
    "eta_hat": "l p",
    "snr_hat": "l p",
    "mi_hat": "l p",
    "kl_white": "n signal_var noise_var",
    "kl_gaussian": "mean1 cov1 mean0 cov0",
    "linear_eef": "H x noise_var",
}


@pytest.fixture(scope="module")
def outcomes(verifications):
    return {outcome.step.id: outcome for result in verifications for outcome in result.steps}


@pytest.fixture(scope="module")
def misprints(verifications):
    return {each.misprint.id: each for result in verifications for each in result.misprints}


def test_all_is_well(verifications, outcomes):
    assert [id for id, outcome in outcomes.items() if outcome.exit_status] == []
    assert exit_status(verifications) == 0


def test_no_id_is_used_twice(verifications, outcomes):
    assert len(outcomes) == sum(len(result.steps) for result in verifications)


@pytest.mark.parametrize("status", ROWS)
def test_every_statement_has_its_status(outcomes, status):
    ids = ROWS[status].split()
    assert {id: outcomes[id].status for id in ids} == dict.fromkeys(ids, status)


@pytest.mark.parametrize(("chain", "count"), PRINTED_LINES.items())
def test_every_printed_line_of_a_chain_is_a_step(outcomes, chain, count):
    lines = [id for id in outcomes if id.startswith(f"{chain}.")]
    assert lines == [f"{chain}.{number + 1}" for number in range(count)]


@pytest.mark.parametrize("id", ["eq6", "eq8", "eq9", "eq11", "eq12", "eq13", "determinant"])
def test_the_sizes_stay_symbolic(outcomes, id):
    assert sp.Symbol("N", integer=True, positive=True) in outcomes[id].verdict.claim.nodes


def test_each_misprint_fails_as_transcribed_and_holds_as_corrected(misprints):
    assert {id: each.status for id, each in misprints.items()} == {
        "E1": "refuted",
        "E2": "refuted",
        "E3": "ill-formed",
        "E4": "refuted",
        "E5": "refuted",
    }
    assert {each.correction.status for each in misprints.values()} == {"proved"}


def test_the_misprint_in_13_is_off_by_p_log_p(misprints):
    verdict = misprints["E1"].printed.verdict
    p = next(value for symbol, value in verdict.counterexample.items() if symbol.name == "p")
    true, printed = verdict.values
    assert float(printed - true) == pytest.approx(float(p * sp.log(p)))
    assert p > 1


def test_the_other_slips_are_noted(documents):
    noted = {note.id for document in documents for note in document.of(Note)}
    assert noted >= {"E6", "E7", "E8", "E9", "E10", "E11"}


def test_the_general_decomposition_names_its_rules(outcomes):
    assert {"Fubini's theorem", "laws of logarithms"} <= set(outcomes["eq1"].rules)


def test_the_kernels_have_their_documented_arguments(documents):
    kernels = [kernel for document in documents for kernel in document.of(Kernel)]
    declared = {kernel.name: " ".join(arg.name for arg in kernel.args) for kernel in kernels}
    assert declared.items() >= KERNELS.items()
    assert len(declared) == len(kernels)


def test_every_curve_has_a_real_value_across_its_range(documents):
    plots = [plot for document in documents for plot in document.of(Plot)]
    assert len(plots) >= 3
    for plot in plots:
        for at in (plot.start, (plot.start + plot.stop) / 2, plot.stop):
            assert all(curve.subs(plot.variable, at).evalf().is_real for _, curve in plot.curves)


@pytest.mark.parametrize("path", bundled_paths(), ids=lambda path: path.name)
def test_a_bundled_file_uses_the_public_names_only(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom):
            assert not node.module.startswith("eefsym")
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "ee":
            assert node.attr in ee.__all__
