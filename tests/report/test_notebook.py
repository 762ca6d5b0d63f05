from pathlib import Path

import nbformat
import sympy as sp
from nbclient import NotebookClient

import eefsym as ee

TUTORIAL = Path(__file__).parents[2] / "docs" / "tutorial.ipynb"

n = sp.Symbol("n", integer=True, positive=True)
A, B = sp.MatrixSymbol("A", n, n), sp.MatrixSymbol("B", n, n)


def test_a_refuted_verdict_shows_its_counterexample():
    text = ee.check(A * B, B * A)._repr_latex_()
    assert r"\textbf{refuted}" in text
    assert r"\mathbf{A} \mathbf{B} = \mathbf{B} \mathbf{A}" in text
    assert r"\mathbf{A} = \begin{bmatrix}" in text


def test_a_proved_verdict_shows_its_conditions():
    text = ee.check(sp.MatMul(A, A**-1), sp.Identity(n))._repr_latex_()
    assert r"\mathbf{A} \text{ invertible}" in text


def test_a_gaussian_shows_its_mean_and_covariance():
    law = ee.Gaussian(sp.MatrixSymbol("mu", n, 1), A)
    assert r"\mathcal{N}\left(\boldsymbol{\mu}, \mathbf{A}\right)" in law._repr_latex_()


def test_a_derivation_shows_typeset_steps_with_their_verdicts():
    d = ee.Derivation("<b>Traces</b>")
    d.step("cyclic", sp.Trace(A * B), sp.Trace(B * A))
    view = d._repr_html_()
    assert all(part in view for part in ("<math", ">proved<", "&lt;b&gt;Traces"))


def test_the_tutorial_runs_and_every_result_is_typeset(tmp_path):
    notebook = nbformat.read(TUTORIAL, as_version=4)
    NotebookClient(notebook, timeout=120).execute(cwd=tmp_path)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    results = [output.data for output in outputs if output.output_type == "execute_result"]
    assert len(results) >= 6
    assert all({"text/latex", "text/html"} & set(data) for data in results)
    assert not [output for output in outputs if output.get("name") == "stderr"]


def test_a_maximum_shows_what_it_assumes():
    t, low, high = sp.symbols("t a b", real=True)
    assert "a < b" in ee.notebook_view(ee.maximize(-(t**2), t, sp.Interval(low, high)))
