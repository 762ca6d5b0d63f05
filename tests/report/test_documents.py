"""`eefsym latex` and `eefsym report`, as TeX and Chromium see their output."""

import html
import json
import os
import random
import re
import subprocess

import numpy as np
import pytest
import sympy as sp

from eefsym.cli import main
from eefsym.derivation import Mark, Place, Plot, load, run
from eefsym.errors import LimitError
from eefsym.report import plots
from eefsym.report.compose import compose
from eefsym.report.escape import escape
from eefsym.report.excerpts import source_lines
from eefsym.report.latex import to_latex
from eefsym.report.page import Block, Page, Section
from eefsym.report.pdf import typeset
from eefsym.report.prose import pieces
from tests.examples import CHAIN, CITED, FALSE, MISPRINT, NUMERIC, PAPER, TRUE, write, write_paper

MARKUP = r"<script>document.title='ran'</script> \input{private} 50% $x_1$ & #1"
ODD_NAMES = f"""\
d.title = {MARKUP!r}
odd = [sp.Symbol(name, real=True) for name in [r"\\input{{x}}", "a^b^c", "x_", "}}", "é", "<b>"]]
d.step({MARKUP!r}, sp.Add(*odd) ** 2, sp.expand(sp.Add(*odd) ** 2), text={MARKUP!r})
d.plot({MARKUP!r}, {{"$_{{$": odd[0]}}, over=(odd[0], 0, 1), ylabel={MARKUP!r})
"""
EVERYTHING = (TRUE, FALSE, CHAIN, CITED, MISPRINT, NUMERIC, ODD_NAMES)

MEASURE = """
<iframe width="1000" srcdoc="{page}" onload="
  const page = this.contentDocument, all = selector => [...page.querySelectorAll(selector)];
  const box = element => element.getBoundingClientRect();
  document.body.textContent = JSON.stringify({{
    title: page.title,
    text: page.body.innerText,
    raised: all('msup').map(e => box(e.children[1]).bottom < box(e.children[0]).bottom),
    clipped: all('.display').filter(e => e.scrollWidth > e.clientWidth).length,
    images: all('img').map(e => e.naturalWidth > 0),
    bars: all('td svg').length,
    outside: all('script, link, [src]:not([src^=data]), [href]:not([href^=\\'#\\'])').length,
  }})"></iframe>
"""


@pytest.fixture
def text_of(program):
    def extract(pdf):
        text = subprocess.check_output([program("pdftotext"), pdf, "-"], encoding="utf-8")
        return " ".join(text.split())

    program("pdflatex")
    return extract


def measure_in_chromium(chromium, report):
    frame = report.with_name("frame.html")
    page = html.escape(report.read_text("utf-8"))
    frame.write_text('<meta charset="utf-8">' + MEASURE.format(page=page), "utf-8")
    flags = (
        "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
        "--disable-component-update --disable-sync --dump-dom"
    ).split()
    flags += [f"--user-data-dir={report.parent / 'profile'}"]
    flags += ["--no-sandbox"] * (os.geteuid() == 0)
    dom = subprocess.check_output([chromium, *flags, frame.as_uri()], encoding="utf-8", timeout=120)
    return json.loads(html.unescape(re.search("<body>(.*)</body>", dom, re.DOTALL)[1]))


def test_chromium_typesets_the_report_from_the_file_alone(program, tmp_path):
    report = tmp_path / "report.html"
    assert main(["report", str(write(tmp_path, *EVERYTHING)), "-o", str(report)]) == 1
    page = measure_in_chromium(program("chromium"), report)
    assert page["title"] == MARKUP
    for words in ("Counterexample", "as transcribed", "corrected", "Given", "3 of 3 Monte Carlo"):
        assert words in page["text"]
    assert set(page["raised"]) == {True}
    assert page["images"] == [True, True]
    assert (page["bars"], page["outside"], page["clipped"]) == (3, 0, 0)


def test_the_pdf_prints_markup_as_text(text_of, tmp_path):
    report = tmp_path / "report.pdf"
    assert main(["report", str(write(tmp_path, *EVERYTHING)), "-o", str(report)]) == 1
    text = text_of(report)
    for words in (r"\input{private} 50% x", "Counterexample", "Growth", "cubature", "agrees"):
        assert words in text


def test_tex_never_sees_the_source_of_a_document(text_of, tmp_path):
    (tmp_path / "private.txt").write_text("classified")
    line = rf"\[ A = \verbatiminput{{{tmp_path}/private.txt}} \]"
    paper = write_paper(tmp_path, PAPER.replace(r"\end{document}", line + "\n\\end{document}"))
    main(["report", str(paper), "-o", str(tmp_path / "report.pdf")])
    text = text_of(tmp_path / "report.pdf")
    assert "1 unread" in text
    assert "classified" not in text


def test_the_bundled_derivations_compile_within_the_margins(verifications, text_of, tmp_path):
    source = tmp_path / "paper.tex"
    source.write_text(to_latex(compose(verifications, brief=True)), "ascii")
    text = text_of(typeset(source))
    assert all(name in text for name in ("eq8.1", "eq13", "E1", "lecture-aic"))
    assert "Overfull \\hbox" not in source.with_suffix(".log").read_text("latin-1")


def test_tex_can_print_whatever_prose_holds(text_of, tmp_path):
    codes = [*range(0x500), *range(0x2000, 0x2300), 0x4E2D, 0x1F600]
    blocks = tuple(Block("", " ".join(map(chr, codes[i::9])), "") for i in range(9))
    source = tmp_path / "prose.tex"
    source.write_text(to_latex(Page("Prose", "", (Section("", "", "", (), blocks),))), "ascii")
    assert "[U+4E2D]" in text_of(typeset(source))


def test_accents_survive_however_they_were_typed():
    assert escape("Re\u0301nyi") == escape("R\u00e9nyi") == r"R\'enyi"


def test_latex_prints_a_whole_chain_with_its_conditions(tmp_path, capsys):
    assert main(["latex", str(write(tmp_path, CHAIN))]) == 0
    text = capsys.readouterr().out
    assert text.count("&=") == 2
    assert r"\remark{Given throughout}{$\mathbf{A} \mathbf{B} = \mathbf{B} \mathbf{A}$}" in text


def test_latex_marks_a_false_step(tmp_path, capsys):
    assert main(["latex", str(write(tmp_path, FALSE))]) == 1
    assert r"\textbf{refuted}" in capsys.readouterr().out


def test_a_fragment_compiles_inside_a_paper_that_cites_its_labels(text_of, tmp_path):
    model = write(tmp_path, TRUE, CHAIN)
    assert main(["latex", str(model), "--fragment", "-o", str(tmp_path / "part.tex")]) == 0
    fragment = (tmp_path / "part.tex").read_text("utf-8")
    assert len(re.findall(r"\\label\{eq:", fragment)) == 3
    paper = tmp_path / "paper.tex"
    preamble = r"\documentclass{article}\usepackage{amsmath,amssymb}"
    paper.write_text(preamble + r"\begin{document}\input{part}\end{document}")
    assert "(3)" in text_of(typeset(paper))


@pytest.mark.parametrize("side", ["ee.diff(sp.Trace(A * B), A)", "slope"])
def test_a_derived_side_is_shown_once_with_its_model(side, tmp_path, capsys):
    step = f'slope = ee.diff(sp.Trace(A * B), A)\nd.step("slope", {side}, B.T)\n'
    assert main(["latex", str(write(tmp_path, step))]) == 0
    text = capsys.readouterr().out
    assert "ee.diff(sp.Trace(A * B), A)" in text
    assert (r"\partial" in text) == ("&=" in text) == (side != "slope")


def test_every_formula_that_is_found_in_a_note_compiles(text_of, tmp_path):
    tokens = [*"xη2^^__{{}}'(+", r"\frac", r"\hat", r"\sqrt", r"\log", r"\mathbf", r"\input"]
    choose = random.Random(0).choices
    notes = {f"${' '.join(choose(tokens, k=1 + k % 8))}$" for k in range(8000)}
    found = sorted(note for note in notes if next(pieces(note))[1])
    assert any("frac" in note and "^" in note for note in found)
    assert not any("input" in note for note in found)
    blocks = tuple(Block("", note, "") for note in found)
    source = tmp_path / "notes.tex"
    source.write_text(to_latex(Page("Notes", "", (Section("", "", "", (), blocks),))), "ascii")
    assert "$" not in text_of(typeset(source))


def test_an_input_is_never_overwritten(tmp_path, capsys):
    paper = write_paper(tmp_path)
    assert main(["latex", str(paper), "-o", str(paper)]) == 2
    assert "this is an input file" in capsys.readouterr().err
    assert paper.read_text() == PAPER


def test_a_wrong_estimate_fails_the_report(tmp_path):
    model = write(tmp_path, TRUE, NUMERIC.replace("n * s,", "n * s + 1,"))
    assert main(["report", str(model), "-o", str(tmp_path / "report.html")]) == 1
    assert ">disagrees<" in (tmp_path / "report.html").read_text("utf-8")


def test_a_tex_that_never_ends_is_stopped(tmp_path, monkeypatch, program):
    program("pdflatex")
    monkeypatch.setattr("eefsym.report.pdf.MAX_SECONDS", 0.05)
    source = tmp_path / "loop.tex"
    source.write_text(r"\def\again{\again}\again")
    with pytest.raises(LimitError, match="pdflatex took over"):
        typeset(source)


def test_without_tex_a_pdf_is_refused_and_the_old_one_kept(tmp_path, monkeypatch, capsys):
    report = tmp_path / "report.pdf"
    report.write_text("old")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert main(["report", str(write(tmp_path, TRUE)), "-o", str(report)]) == 2
    assert "pdflatex is not on the PATH" in capsys.readouterr().err
    assert report.read_text() == "old"


def test_without_matplotlib_the_report_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(plots, "find_spec", lambda name: None)
    report = tmp_path / "report.html"
    main(["report", str(write(tmp_path, TRUE, NUMERIC)), "--no-montecarlo", "-o", str(report)])
    assert "needs Matplotlib" in report.read_text("utf-8")


def test_a_curve_has_a_gap_where_it_is_undefined():
    t = sp.Symbol("t", positive=True)
    plot = Plot(place=Place("model.py", 1), variable=t, start=-1, stop=4, curves=())
    values = plots.values(plot, sp.sqrt(t), np.array([-1.0, 4.0]))
    np.testing.assert_array_equal(values, [np.nan, 2])


@pytest.mark.parametrize(
    ("sides", "is_derived"),
    [
        ("2 * B.T - B.T, ee.diff(sp.Trace(A * B), A)", True),
        ("slope(sp.Trace(A * B), A), 2 * B.T - B.T", True),
        ("ee.pinv(A.T), ee.pinv(A).T", False),
    ],
)
def test_a_tool_is_named_on_either_side_and_however_it_was_imported(sides, is_derived, tmp_path):
    step = f'from eefsym import diff as slope\nd.step("s", {sides})\n'
    page = compose(run([load(write(tmp_path, step))]))
    assert ("Derived as" in to_latex(page)) == is_derived


def test_the_names_in_a_derived_side_are_spelt_out(tmp_path, capsys):
    step = 'cost = 2 * sp.Trace(A * B)\nd.step("slope", ee.diff(cost, A, given=d.given), 2 * B.T)\n'
    assert main(["latex", str(write(tmp_path, step))]) == 0
    assert escape("where cost = 2 * sp.Trace(A * B)") + "}" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("sides", "shown"),
    [
        ("ee.diff(t**2, t), 2 * t", r"{\partial t}\left(t^{2}\right) &= 2 t"),
        ("ee.diff(abs(t), t, given=[t > 0]), 1", r"\texttt{ee.diff(abs(t), t, given="),
        ("ee.limit(cost, t, 0), 1", r"\texttt{ee.limit(cost, t, 0)} \notag \\" + "\n   &= 1"),
        ("ee.limit(cost, t, 0), 1", r"\texttt{cost = sp.sin(t) / t}"),
    ],
)
def test_a_fragment_says_what_a_derived_formula_is(sides, shown, tmp_path, capsys):
    step = f't = sp.Symbol("t", real=True)\ncost = sp.sin(t) / t\nd.step("s", {sides})\n'
    assert main(["latex", str(write(tmp_path, step)), "--fragment"]) == 0
    assert shown in capsys.readouterr().out


def test_a_kernel_is_shown_with_its_named_scalars(tmp_path, capsys):
    kernel = 'w = d.let("w", sp.Trace(A) + 1)\nd.kernel("f", [A], w + w**2)\n'
    assert main(["latex", str(write(tmp_path, kernel))]) == 0
    (line,) = (line for line in capsys.readouterr().out.splitlines() if r"\mathtt{f}" in line)
    assert "w^{2}" in line
    assert "tr" not in line


def test_a_mark_covers_the_symbol_after_a_font(tmp_path):
    paper = write_paper(tmp_path, r"\[ 2 \bm\mu = \bm\mu . \]")
    (line,) = source_lines(Place(str(paper), 1, marks=(Mark(1, 3, 14),)))
    assert line.marked == r"2 \bm\mu = \bm\mu"
