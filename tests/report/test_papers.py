"""What is said of a LaTeX document follows the author's own numbers and notation."""

import random
import re
from dataclasses import replace
from itertools import cycle

import pytest

from eefsym.derivation import Outcome, StepStatus, Verification, run
from eefsym.reading import read_document
from eefsym.report import written
from eefsym.report.compose import compose
from eefsym.report.excerpts import source_lines
from eefsym.report.formulas import aligned
from eefsym.report.latex import to_latex
from eefsym.report.mathml import mathml
from eefsym.report.page import Aligned, Block, Page, Section
from eefsym.report.pdf import typeset
from eefsym.report.terminal import describe_findings

PAPER = r"""\documentclass{article} \newcommand{\m}[1]{\mathbf{#1}} \begin{document}
\section{Squares} \subsection{Of matrices} Soit, voilà.
% eefsym: \m A, \m B: matrix n x n
\begin{align} (a + b)^2 &= a^2 + \frac{4ab}{2} + b^2 \\ &= a^2 + 3ab + b^2 \end{align}
\begin{equation} (\m A + \m B)^T = \m A^T + \m{B} \end{equation} % à revoir
\[ \unknown{q} \approx \left( c +
   d \right) \]
\end{document}
"""


@pytest.fixture(scope="module")
def verification(tmp_path_factory):
    path = tmp_path_factory.mktemp("paper") / "paper.tex"
    path.write_text(PAPER, "latin-1")
    return run([read_document(path).derivation])[0]


def test_the_part_that_the_hint_changes_is_marked_and_else_the_relation(verification):
    marked = [[line.marked for line in source_lines(o.step.place)] for o in verification.steps]
    assert marked[1:] == [["3"], [r"\m{B}"], [r"\unknown{q} \approx \left( c +", r"d \right)"]]


def test_a_prime_does_not_move_the_mark_to_the_start_of_the_line(tmp_path):
    (tmp_path / "paper.tex").write_text(r"Here \[ f'(x) \approx 1 \]")
    (step,) = read_document(tmp_path / "paper.tex").derivation.steps
    assert [line.marked for line in source_lines(step.place)] == [r"f'(x) \approx 1"]


def test_a_report_has_the_headings_and_the_numbers_of_the_paper(verification):
    page = compose([verification])
    headings = [(each.text, each.depth) for each in page.sections[0].subheadings]
    assert headings == [("1 Squares", 0), ("1.1 Of matrices", 1)]
    assert [block.name for block in page.findings] == ["(2) line 4", "(3) line 5"]
    assert r"\frac{4 a b}{2}" in to_latex(page)


def test_whatever_an_author_writes_is_printed_in_latex_that_compiles(program, tmp_path):
    program("pdflatex")
    common = [*"xA1^^__{{}}()[]'&", r"\frac", r"\sum", r"\sqrt", r"\hat", r"\{", r"\}", r"\\"]
    common += [r"\mathbb", r"\bm", r"\text{é_#}", r"\input", r"\begin{matrix}", r"\end{matrix}"]
    choose = random.Random(0).choices
    sides = [*sorted(written._COMMANDS), *(" ".join(choose(common, k=9)) for _ in range(300))]
    relations = [written.as_written(f"y = {side}") for side in sides]
    displays = tuple(aligned(left, [(sign, right)], ()) for left, sign, right in relations)
    assert all(mathml(row.right) for display in displays for row in display.rows)
    text = to_latex(Page("", "", (Section("", "", "", (), (Block("", "", "", "", displays),)),)))
    assert not re.search(r"\\input\b", text)
    (tmp_path / "all.tex").write_text(text, "ascii")
    typeset(tmp_path / "all.tex")


def test_what_several_lines_assume_is_typeset_once(verification):
    assumes = (r"\mathbf{v}: matrix", r"given \mu_{x} = E[x]")
    steps = [replace(step, assumes=assumes) for step in verification.document.steps[:2]]
    outcomes = {step: Outcome(step, StepStatus.CONDITIONAL) for step in steps}
    document = replace(verification.document, entries=tuple(steps))
    text = to_latex(compose([Verification(document, outcomes)]))
    assert text.count("Line 4 assumes") == 1
    assert r"$\mu_{x} = E [ x ]$" in text


def test_a_law_is_set_with_the_spacing_of_a_relation():
    assert "<mo>\N{TILDE OPERATOR}</mo>" in mathml(r"x \sim N")


def test_a_member_of_a_family_is_typeset_with_its_index(tmp_path):
    (tmp_path / "paper.tex").write_text(
        r"\[ \sum_{k=1}^n (\theta_k + 1) = \sum_{k=1}^n \theta_k + 1 = 1 + \sum_{k=1}^n \theta_k \]"
    )
    text = to_latex(compose(run([read_document(tmp_path / "paper.tex").derivation])))
    checked = text.partition("As it was checked")[2]
    assert r"{\theta_{1 + k}}" in checked
    assert "backslash" not in checked
    assert "\n\\bareentry\n" in text  # Each row has its own line and status.


def with_statuses(verification, statuses, reason):
    """The steps of the paper over and over, with outcomes of these statuses."""
    own = cycle(verification.document.steps[:2])
    steps = [replace(next(own), id=f"s{k}") for k in range(len(statuses))]
    outcomes = {s: Outcome(s, each, reason=reason) for s, each in zip(steps, statuses, strict=True)}
    return Verification(replace(verification.document, entries=tuple(steps)), outcomes)


def test_the_open_steps_that_are_shown_are_the_most_doubtful(verification):
    statuses = [StepStatus.ASSUMED] * 3 + [StepStatus.UNREAD] * 9 + [StepStatus.UNDECIDED]
    *shown, rest = describe_findings([with_statuses(verification, statuses, "")])
    assert [text.split(": ")[1] for text in shown] == ["unread"] * 9 + ["undecided"]
    assert rest.startswith("... and 3 more")


def test_a_reason_that_two_steps_share_is_given_once(verification):
    page = compose([with_statuses(verification, [StepStatus.UNDECIDED] * 2, "no idea")])
    assert to_latex(page).count("no idea") == 1


def test_an_ill_formed_step_is_listed_with_its_reason(verification):
    page = compose([with_statuses(verification, [StepStatus.ILL_FORMED], "no fit")])
    assert [block.hint for block in page.findings] == ["no fit"]


def test_a_pdf_shows_how_a_slip_was_checked_and_not_its_neighbours(verification):
    chain = compose([verification]).findings[0]
    displays = [part for part in chain.slip_details if isinstance(part, Aligned)]
    assert [display.rows[-1].label for display in displays] == ["line 4 (2)"]
