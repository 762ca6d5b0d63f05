import pickle
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import pytest
import sympy as sp

import eefsym as ee
from eefsym.algebra import build
from eefsym.derivation import Document, Place, Unread, exit_status, run
from eefsym.derivation.transport import pack

n = sp.Symbol("n", integer=True, positive=True)
a = sp.Symbol("a", real=True)
A, B = sp.MatrixSymbol("A", n, n), sp.MatrixSymbol("B", n, n)
TRUE = sp.Trace(A * B), sp.Trace(B * A)
FALSE = A * B, B * A


@pytest.fixture
def d():
    return ee.Derivation()


def statuses(verification):
    return [outcome.status for outcome in verification.steps]


def test_proofs_definitions_and_citations_are_all_well(d):
    d.step("true", *TRUE)
    d.define("name", "A choice.")
    d.cite("known", "From elsewhere.")
    (result,) = run([d.document])
    assert statuses(result) == ["proved", "definition", "cited"]
    assert exit_status([result]) == 0


def test_one_wrong_line_does_not_spoil_the_next(d):
    d.chain("eq", A * B).equals(B * A).equals((A.T * B.T).T)
    (result,) = run([d.document])
    assert statuses(result) == ["refuted", "proved", "refuted"]
    assert exit_status([result]) == 1


def test_an_open_step_gives_status_3_unless_another_is_refuted(d):
    unread = Unread(id="eq", place=Place("paper.tex", 7), reason="unknown macro")
    open_only = Document("Open", Path("paper.tex"), (unread,))
    d.step("false", *FALSE)
    assert exit_status(run([open_only])) == 3
    assert exit_status(run([open_only, d.document])) == 1


def test_a_step_that_runs_out_of_time_is_undecided(d):
    d.step("true", *TRUE)
    (result,) = run([d.document], timeout=1e-9)
    assert statuses(result) == ["undecided"]
    assert exit_status([result]) == 3


def test_contradictory_givens_are_an_error_with_a_place_and_the_run_goes_on(d):
    d.step("vacuous", a, a + 1, given=[a > 1, a < 0])
    d.step("true", *TRUE)
    (result,) = run([d.document])
    assert statuses(result) == ["ill-formed", "proved"]
    assert [error.place for error in result.errors] == [str(d.document.steps[0].place)]
    assert exit_status([result]) == 2


@pytest.mark.parametrize(
    ("printed", "corrected", "status", "expected"),
    [
        (A.T * B.T, B.T * A.T, "refuted", 0),
        (sp.Trace(A), B.T * A.T, "ill-formed", 0),
        (B.T * A.T, B.T * A.T, "proved", 1),
        (A.T * B.T, B * A, "refuted", 1),
    ],
)
def test_a_misprint_is_well_only_if_it_fails_and_its_correction_holds(
    d, printed, corrected, status, expected
):
    d.misprint("E1", sp.Transpose(A * B), printed=printed, corrected=corrected)
    (result,) = run([d.document])
    assert result.misprints[0].status == status
    assert exit_status([result]) == expected


def test_an_authors_words_are_kept_apart_from_the_checked_rules(d):
    d.step("true", *TRUE, using="Riemann hypothesis")
    (outcome,) = run([d.document])[0].steps
    assert outcome.using == ("Riemann hypothesis",)
    assert outcome.rules == outcome.verdict.rules


@pytest.mark.parametrize("pool", [ThreadPoolExecutor, ProcessPoolExecutor])
def test_an_executor_gives_the_same_outcomes_in_source_order(d, pool):
    p, q = ee.Density("p", a), ee.Density("q", a)
    d.step("false", *FALSE)
    d.step("true", *TRUE)
    d.inequality("gibbs", p.kl(q), ">=", 0, given=[p, q])
    document, seen = d.document, []
    with pool(2) as executor:
        (result,) = run(
            [document],
            executor=executor,
            progress=lambda o, *count: seen.append((o.step.id, *count)),
        )
    assert statuses(result) == ["refuted", "proved", "proved"]
    assert seen == [("false", 1, 3), ("true", 2, 3), ("gibbs", 3, 3)]
    assert ee.replay(result[document.steps[1]].verdict.certificate).status == "proved"


@pytest.mark.parametrize(
    "expr",
    [
        build.mul(a, build.inv(a)),
        build.mul(A, build.inv(A)),
        build.inv(build.inv(A)),
        sp.exp(sp.log(a), evaluate=False),
        sp.Eq(build.trace(A), build.trace(A), evaluate=False),
        sp.Piecewise((build.mul(a, build.inv(a)), a > 1), (0, True)),
    ],
)
def test_an_expression_reaches_another_process_as_it_was_written(expr):
    assert pickle.loads(pack(expr)) == expr


def test_a_gradient_inside_a_kronecker_product_survives_transport():
    x = sp.MatrixSymbol("x", n, 1)
    product = build.kron(sp.Derivative(sp.Trace(x.T * x), x, evaluate=False), x)
    assert pickle.loads(pack(product)) == product


def test_a_fault_in_one_step_costs_only_that_step(d, monkeypatch):
    def decide(claim, *args, **kwargs):
        if claim.lhs == FALSE[0]:
            raise ZeroDivisionError
        return real(claim, *args, **kwargs)

    real = ee.proof.decide
    monkeypatch.setattr(ee.proof, "decide", decide)
    d.step("faulty", *FALSE)
    d.step("sound", *TRUE)
    [verification] = run([d.document])
    assert [outcome.status for outcome in verification.steps] == ["undecided", "proved"]
