"""Macros, included files and broken input, from the file to the verdict."""

import pytest

from eefsym.errors import InputError
from eefsym.reading import read_document


@pytest.mark.parametrize(
    ("definition", "use"),
    [
        (r"\newcommand*\twice[1]{#1 + #1}", r"\twice a"),
        (r"\newcommand{\scaled}[2][2]{#1 #2}", r"\scaled{a}"),
        (r"\newcommand{\scaled}[2][5]{#1 #2}", r"\scaled[2]{a}"),
        (r"\def\two{3} \def\two{2} \providecommand{\two}{4}", r"\two a"),
        (r"\def\pair(#1,#2){#1 #2}", r"\pair(2,a)"),
        (r"\def\make#1{\def\made##1{#1 ##1}} \make{2}", r"\made{a}"),
        (r"\let\old\frac \renewcommand{\frac}[2]{\old{#2}{#1}}", r"\frac{1}{2a}"),
        (r"\NewDocumentCommand{\scaled}{O{2} m}{#1 #2}", r"\scaled{a}"),
        (r"\DeclareMathOperator{\spur}{tr}", r"\spur(2a)"),
        (r"\makeatletter \def\section{\@startsection\section} \makeatother \section{A}", "2a"),
        (r"\newif\iflong \iflong \def\k{3} \else \def\k{2} \fi", r"\k a"),
        (r"\verb|$$| \url{a.org/%20} 5\% \$", "2a"),
        ("", "2\N{MULTIPLICATION SIGN}a \N{MINUS SIGN} 0\N{GREEK SMALL LETTER PI}"),
    ],
)
def test_a_macro_means_what_tex_makes_of_it(definition, use, statuses):
    assert statuses(f"{definition} $$ {use} = 2a $$") == "proved"


def test_an_equals_sign_from_a_macro_is_on_the_line_of_its_use(outcomes):
    [outcome] = outcomes("\\def\\same{=}\n\n$$ a\n\\same a $$")
    assert outcome.step.place.line == 5


def test_steps_of_an_included_file_are_placed_there(tmp_path, outcomes):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts" / "one two.tex").write_text(
        "\n\n$$ \\k a = a + a $$ \\endinput $$ a = b $$"
    )
    (tmp_path / "mine.sty").write_text(r"\ProvidesPackage{mine} \newcommand{\k}{2}")
    inner, outer = outcomes(r"\usepackage{amsmath,mine} \include{parts/one two} $$ b = b $$")
    assert (inner.step.id, inner.status) == ("one two.tex:3", "proved")
    assert outer.step.id == "paper.tex:2"


def test_nothing_in_a_document_is_executed(tmp_path, statuses):
    target = tmp_path / "made"
    body = rf"\write18{{touch {target}}} $$ a = \text{{open('{target}', 'w')}} $$"
    assert statuses(body) == "undecided"
    assert not target.exists()


@pytest.mark.parametrize(("body", "cause"), [("Only prose.", "no equation"), ("\0", "not UTF-8")])
def test_a_file_without_mathematics_gets_its_cause(body, cause, document):
    with pytest.raises(InputError, match=cause):
        read_document(document(body))


def test_a_broken_display_is_unread_and_the_next_is_checked(statuses):
    assert statuses("\\begin{align} a = b\n\n$$ a = a $$") == "unread proved"


def test_an_equation_in_a_box_within_a_display_is_checked(statuses):
    assert statuses(r"\[ \mbox{\small $(a+b)^2 = a^2+b^2$} \]") == "refuted"


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("(" * 60 + "a" + ")" * 60, "nested more than 50"),
        (r"\left^ a \right_", "not followed by a bracket"),
        (r"\left\frac12 a", "not followed by a bracket"),
        (r"\begin{cases}\end{cases}", "no cases"),
        (r"\hat{}", "stands on nothing"),
        (r"\row a", "did not expect"),
    ],
    ids=lambda text: text[:20],
)
def test_a_monstrous_or_mangled_side_costs_only_its_step(formula, cause, outcomes):
    bad, good = outcomes(f"$$ a = {formula} $$ $$ a = a $$")
    assert (bad.status, good.status) == ("unread", "proved")
    assert cause in bad.reason


@pytest.mark.parametrize(
    ("first", "next_one"),
    [
        ("C_0 = aI", "C_{NEW} = C_{OLD} C_{OLD}"),
        ("f_0(a) = a^2 + a", "f_{NEW}(a) = f_{OLD}(f_{OLD}(a))"),
    ],
)
def test_definitions_that_double_at_each_line_are_cut_short(first, next_one, outcomes):
    lines = (next_one.replace("NEW", str(i + 1)).replace("OLD", str(i)) for i in range(30))
    body = "".join(f"$$ {line} $$" for line in (first, *lines))
    last = first.partition(" =")[0].replace("0", "{30}")
    *definitions, claim = outcomes(f"{body} $$ 2 {last} = 3 {last} + 7 $$")
    assert {outcome.status for outcome in definitions} == {"definition"}
    assert claim.status != "proved"
