"""Conditional and assumed steps are left open, and every format says why."""

from dataclasses import replace
from pathlib import Path

import pytest
import sympy as sp

from eefsym.derivation import Assumed, Derivation, Document, Place, exit_status, run
from eefsym.report.compose import compose
from eefsym.report.html import to_html
from eefsym.report.latex import to_latex
from eefsym.report.records import to_record
from eefsym.report.terminal import describe

a = sp.Symbol("a", positive=True)
ASSUMED = Assumed(place=Place("a.tex", 1), id="a.tex:1", reason="it is solved", source="2a = 1")


def verified(entry):
    return run([Document("", Path("a.tex"), (entry,))])


def assuming_a_is_positive(right):
    d = Derivation("")
    d.step("1", sp.sqrt(a**2, evaluate=False), right)
    return replace(d.document.steps[0], assumes=("a: positive",))


@pytest.mark.parametrize(
    ("entry", "status", "words"),
    [
        (assuming_a_is_positive(a), "conditional", "positive"),
        (ASSUMED, "assumed", "it is solved"),
    ],
)
def test_an_open_status_gives_exit_status_3_and_is_explained(entry, status, words):
    verifications = verified(entry)
    page = compose(verifications)
    assert exit_status(verifications) == 3
    assert to_record(verifications)["steps"][0]["status"] == status
    for text in describe(verifications[0][entry]), to_html(page), to_latex(page):
        assert status in text
        assert words in text


def test_only_a_proved_step_lists_what_it_assumes():
    (true,), (false,) = (to_record(verified(assuming_a_is_positive(x)))["steps"] for x in (a, -a))
    assert true["assumes"] == ["a: positive"]
    assert false["status"] == "refuted"
    assert "assumes" not in false
