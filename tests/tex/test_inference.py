import re
from pathlib import Path

from eefsym.derivation import run
from eefsym.tex import read_document

KALMAN = Path(__file__).with_name("documents") / "kalman.tex"


def proposed(document, body, header=""):
    return read_document(document(body, header)).declarations.replace("% eefsym: ", "").split("\n")


def test_pasting_the_proposal_makes_every_step_readable(document):
    bare = re.sub(r"% eefsym.*", "", KALMAN.read_text())
    proposal = read_document(document(bare, "")).declarations
    declared = read_document(document(bare, proposal))
    assert not declared.declarations
    assert "unread" not in {outcome.status for outcome in run([declared.derivation])[0].steps}
    assert len(proposal.splitlines()[0].split(",")) == 2  # only the sizes of state and measurement


def test_use_settles_the_shapes_of_plain_letters(document):
    assert proposed(document, r"$$ w = (X^T X + \lambda I)^{-1} X^T y $$") == [
        "n, m: size",
        "X: matrix n x m",
        r"\lambda: real",
        "I: identity",
        "y: vector n",
    ]


def test_shapes_in_the_prose_are_taken(document):
    body = r"Let $\mathbf{H} \in \mathbb{R}^{N \times p}$. $$ \mathbf{r} = \mathbf{H}\bm\theta $$"
    assert proposed(document, body) == [
        "N, p: size",
        r"\mathbf{H}: matrix N x p",
        r"\boldsymbol{\theta}: vector p",
    ]


def test_only_what_is_missing_is_proposed(document):
    header = "% eefsym: k: size; A: matrix k x k"
    assert proposed(document, r"$$ A \mathbf{v} = \mathbf{v} $$", header) == [
        r"\mathbf{v}: vector k"
    ]


def test_a_name_that_is_defined_just_below_is_not_proposed(document):
    assert proposed(document, r"$$ a = 2b, \quad \text{where } b = c^2 $$") == ["c: real"]
