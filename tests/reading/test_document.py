"""Whole documents in several styles. A comment `%= proved ...` labels each `=` of its line.

The labels are model-labelled.
"""

import re
from pathlib import Path

import pytest

from eefsym.derivation import Heading, run
from eefsym.reading import read_document
from eefsym.tex import suggest

DOCUMENTS = sorted(Path(__file__).with_name("documents").glob("*.tex"))
KALMAN = Path(__file__).with_name("documents") / "kalman.tex"
EXAMPLE = Path(__file__).parents[2] / "docs" / "examples" / "eef_penalty.tex"


def labels(path):
    lines = enumerate(path.read_text().splitlines(), 1)
    found = ((number, re.search(r"%= (.*)", line)) for number, line in lines)
    return [(number, status) for number, label in found if label for status in label[1].split()]


def verdicts(path):
    [result] = run([read_document(path).derivation])
    return [(outcome.step.place.line, outcome.status) for outcome in result.steps]


@pytest.mark.parametrize("path", DOCUMENTS, ids=lambda path: path.stem)
def test_every_step_gets_its_verdict_at_its_line(path):
    assert verdicts(path) == labels(path)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("Notation", "Kálmán's naïve notation").encode(),
        lambda text: text.replace("Notation", "Kálmán's naïve notation").encode("latin-1"),
        lambda text: text.replace("  ", "\t").replace("\n", " \n").encode(),
    ],
    ids=["crlf", "cr", "bom", "accents", "latin-1", "tabs"],
)
def test_how_a_file_is_saved_changes_nothing(save, tmp_path):
    path = tmp_path / "my papers" / "final draft é.tex"
    path.parent.mkdir()
    path.write_bytes(save(KALMAN.read_text()))
    assert verdicts(path) == labels(KALMAN)


def test_the_papers_chains_hold_but_for_the_misprint_in_13():
    [result] = run([read_document(EXAMPLE).derivation])
    [wrong] = [step for step in result.steps if step.status == "refuted"]
    assert sum(step.status not in ("proved", "definition") for step in result.steps) <= 2
    assert wrong.status == "refuted"
    assert r"\tag{13}" in EXAMPLE.read_text().splitlines()[wrong.step.place.line - 1]
    assert "with 1/p for p in" in suggest(wrong.step.claim)


def test_a_step_is_handed_only_the_givens_that_bear_on_it(document):
    body = r"$$ C = AB, \quad D = CP, \quad u = Hx $$ $$ C^T = B^T A^T $$ $$ D P^{-1} = C $$"
    *_, first, second = read_document(document(body)).derivation.steps
    assert (first.text, second.text) == ("by line 2", "by line 2")
    assert {str(symbol) for symbol in first.claim.goal.symbols} <= {"A", "B", "C", "n"}


def test_steps_on_one_line_have_different_ids(document):
    steps = read_document(document("$$ a = a = a $$")).derivation.steps
    assert [step.id for step in steps] == ["paper.tex:2", "paper.tex:2.2"]


def test_the_title_and_the_sections_that_hold_steps_are_kept(document):
    body = (
        r"\title{On \emph{sums}\thanks{X}} \section{Empty} \section*[s]{The $A$ case} $$ a = a $$"
    )
    derivation = read_document(document(body)).derivation
    assert derivation.title == "On sums"
    assert [heading.text for heading in derivation.of(Heading)] == ["The A case"]
