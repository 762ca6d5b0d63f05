import json
import re

import pytest
import sympy as sp

from eefsym.cli import main, watching
from eefsym.proof import deciding, memory
from eefsym.report.overview import overview
from tests.examples import CHAIN, CITED, FALSE, MISPRINT, NUMERIC, TRUE, write, write_paper


@pytest.fixture
def eefsym(tmp_path, monkeypatch, capsys):
    """Run a command in the test's folder, and return its status and output."""
    monkeypatch.chdir(tmp_path)
    return lambda *words: (main(list(map(str, words))), *capsys.readouterr())


def test_steps_that_are_well_are_listed_only_on_request(eefsym, tmp_path):
    assert eefsym("verify", write(tmp_path, TRUE, CITED))[:2] == (0, "2 steps: 1 proved, 1 cited\n")
    _, out, _ = eefsym("verify", "--verbose", write(tmp_path, TRUE, CITED))
    assert [line for line in out.splitlines() if line[0] != " "] == [
        "model.py:6: proved: cyclic",
        "model.py:7: cited: lore",
        "2 steps: 1 proved, 1 cited",
    ]


def test_a_refuted_step_shows_its_sides_a_counterexample_and_a_hint(eefsym, tmp_path):
    status, out, _ = eefsym("verify", "--quiet", write(tmp_path, TRUE, FALSE))
    head, source, marks, *details, _ = out.splitlines()
    assert "".join(c for c, mark in zip(source, marks, strict=False) if mark == "^") == "A.T * B.T"
    fields = dict(map(str.strip, line.split(":", 1)) for line in details)
    assert (status, head) == (1, "model.py:7: refuted: swap")
    assert (fields["left"], fields["right"]) == ("B.T*A.T", "A.T*B.T")
    assert "n = 2" in fields["counterexample"]
    assert "swapped" in fields["hint"]


def test_the_json_counterexample_breaks_the_misprint(eefsym, tmp_path):
    status, out, _ = eefsym("verify", "--json", write(tmp_path, CHAIN, MISPRINT))
    record = json.loads(out)
    steps = [(step["id"], step["line"], step["status"]) for step in record["steps"]]
    assert steps == [("square.1", 7, "proved"), ("square.2", 8, "proved"), ("square", 6, "proved")]
    (misprint,) = record["misprints"]
    assert (status, misprint["id"], misprint["status"]) == (0, "E1", "refuted")
    assert misprint["correction"]["status"] == "proved"
    A, B = (sp.Matrix(misprint["counterexample"][name]) for name in "AB")
    assert (A * B).T != A.T * B.T


def test_a_misprint_that_is_true_is_not_confirmed(eefsym, tmp_path):
    no_misprint = MISPRINT.replace("printed=A.T * B.T", "printed=B.T * A.T")
    status, out, _ = eefsym("verify", write(tmp_path, no_misprint))
    assert (status, out.splitlines()[0]) == (1, "model.py:6: misprint not confirmed: E1")


def test_a_proof_states_what_its_sides_need(eefsym, tmp_path):
    inverse = 'd.step("inverse", sp.MatMul(A, A**-1), sp.Identity(n))\n'
    assert re.search(
        "defined where: +A invertible", eefsym("verify", "-v", write(tmp_path, inverse))[1]
    )


def test_contradictory_givens_are_one_line_and_status_2(eefsym, tmp_path):
    step = 'a = sp.Symbol("a", real=True); d.step("none", a, a + 1, given=[a > 1, a < 0])\n'
    status, _, err = eefsym("verify", write(tmp_path, step).name)
    assert (status, err.count("\n")) == (2, 1)
    assert err.startswith("model.py:6: ")


def test_a_file_with_no_step_is_not_reported_as_well(eefsym, tmp_path):
    status, out, err = eefsym("verify", write(tmp_path, NUMERIC).name)
    assert (status, out) == (2, "")
    assert err.startswith("model.py: no steps to verify")


def test_a_step_that_runs_out_of_time_gives_status_3(eefsym, tmp_path):
    status, out, _ = eefsym("verify", write(tmp_path, CHAIN), "--timeout", "1e-9")
    assert (status, out.splitlines()[-1]) == (3, "3 steps: 3 undecided")


def test_workers_change_no_result(command, eefsym, tmp_path):
    files = write(tmp_path, CHAIN, FALSE, MISPRINT), write_paper(tmp_path)
    status, out, _ = eefsym("verify", "--json", *files)
    pooled = command("verify", "--json", "--jobs", 2, *files)
    assert (pooled.returncode, pooled.stdout) == (status, out)


def test_a_wrong_line_of_latex_spoils_no_other(eefsym, tmp_path):
    status, out, _ = eefsym("verify", "-v", write_paper(tmp_path))
    heads = [line for line in out.splitlines() if line.startswith("paper.tex")]
    assert status == 1
    assert heads == [
        "paper.tex:6: proved: (1)",
        "paper.tex:7: refuted: (2)",
        "paper.tex:8: proved: (3)",
    ]


def test_what_conditional_steps_need_can_be_pasted(eefsym, tmp_path):
    bare = "$$ x^T A y = y^T A x $$"
    status, out, _ = eefsym("verify", write_paper(tmp_path, bare))
    block = "".join(re.findall("^% eefsym.*\n", out, re.MULTILINE))
    assert (status, block) == (3, "% eefsym: A: symmetric\n")
    assert eefsym("verify", write_paper(tmp_path, block + bare))[0] == 0


def test_a_variable_is_not_offered_as_a_constant(eefsym, tmp_path):
    out = eefsym("verify", write_paper(tmp_path, r"$$ E[v + u \mid z] = v + E[u \mid z] $$"))[1]
    assert "v: constant" in out
    assert "paste it into" not in out


def test_an_id_sends_no_command_to_the_terminal_and_names_no_other_folder(eefsym, tmp_path):
    path = write(tmp_path, TRUE.replace("cyclic", r"../up\x1b[2J"))
    assert "\x1b" not in eefsym("verify", path, "--certificates", "proofs")[1]
    assert [file.parent.name for file in tmp_path.rglob("*.json")] == ["proofs"]


def test_certificates_replay_in_a_fresh_process(command, eefsym, tmp_path):
    eefsym("verify", write(tmp_path, CHAIN, FALSE, MISPRINT), "--certificates", "proofs")
    result = command("replay", "proofs")
    assert result.returncode == 0
    assert result.stdout.splitlines()[-1] == "4 certificates: 4 proved, 0 rejected"


@pytest.mark.parametrize(
    "alter",
    [
        lambda text: text[: len(text) // 2],
        lambda text: text.replace("trace", "det", 1),
        lambda text: "[]",
    ],
    ids=["cut short", "another claim", "not a certificate"],
)
def test_an_altered_certificate_is_rejected(alter, eefsym, tmp_path):
    linear = 'd.step("sum", sp.Trace(A + B), sp.Trace(A) + sp.Trace(B))\n'
    eefsym("verify", write(tmp_path, linear, TRUE), "--certificates", "proofs")
    file = tmp_path / "proofs" / "model-sum.json"
    file.write_text(alter(file.read_text()))
    status, out, _ = eefsym("replay", "proofs")
    assert status == 1
    assert "model-sum.json: rejected" in out
    assert "model-cyclic.json: proved" in out


def test_a_step_that_became_false_loses_its_certificate(eefsym, tmp_path):
    eefsym("verify", write(tmp_path, TRUE), "--certificates", "proofs")
    eefsym("verify", write(tmp_path, FALSE.replace("swap", "cyclic")), "--certificates", "proofs")
    status, _, err = eefsym("replay", "proofs")
    assert (status, err.startswith("proofs: no certificates here")) == (2, True)


def test_only_the_first_few_open_steps_are_shown(eefsym, tmp_path):
    unknown = "".join(TRUE.replace("cyclic", f"s{k}") for k in range(12))
    status, out, _ = eefsym("verify", write(tmp_path, unknown), "--timeout", "1e-9")
    assert (status, out.count(": undecided")) == (3, 10)
    assert "2 more open steps" in out


def test_a_repository_can_fail_on_slips_alone(eefsym, tmp_path):
    slips = ("--fail-on", "slips")
    assert eefsym("verify", write(tmp_path, CHAIN), "--timeout", "1e-9", *slips)[0] == 0
    assert eefsym("verify", write(tmp_path, FALSE), *slips)[0] == 1


def test_a_finding_is_one_line_that_github_annotates(eefsym, tmp_path):
    path = write(tmp_path, TRUE, FALSE.replace("swap", r"a,b::c\n::stop%"))
    first, _ = eefsym("verify", "--github", path)[1].splitlines()
    title = "eefsym%3A refuted%3A a%2Cb%3A%3Ac%0A%3A%3Astop%25"
    assert first.startswith(f"::error file=model.py,line=7,title={title}::left: B.T*A.T%0Aright:")


def test_a_save_is_checked_again_and_old_proofs_are_replayed(eefsym, tmp_path, monkeypatch):
    path, searched, replayed = write(tmp_path, TRUE), [], []
    search, certify = deciding._settled, memory.certify
    monkeypatch.setattr(deciding, "_settled", lambda *a: searched.append(a) or search(*a))
    monkeypatch.setattr(memory, "certify", lambda *a: replayed.append(a) or certify(*a))

    def edit_then_stop(_):
        if replayed[1:]:
            raise KeyboardInterrupt
        if "swap" not in path.read_text():
            write(tmp_path, TRUE, FALSE)

    monkeypatch.setattr(watching.time, "sleep", edit_then_stop)
    status, out, _ = eefsym("verify", "--watch", path)
    totals = [line for line in out.splitlines() if " step" in line[:8]]
    assert (status, totals) == (130, ["1 step: 1 proved", "2 steps: 1 proved, 1 refuted"])
    assert [claim.lhs.is_Matrix for claim, *_ in searched].count(False) == 1
    assert replayed[0][0] == replayed[1][0]


def test_watching_follows_a_macro_file_and_agrees_with_a_cold_run(eefsym, tmp_path, monkeypatch):
    macros, paper = tmp_path / "macros.tex", tmp_path / "paper.tex"
    macros.write_text(r"\def\two{2}")
    paper.write_text(r"\input{macros} \[ (a + b)^2 = a^2 + \two ab + b^2 \] \[ 2c = c + c \]")
    pauses = iter([lambda: macros.write_text(r"\def\two{3} "), lambda: None])

    def pause(_):
        if (action := next(pauses, None)) is None:
            raise KeyboardInterrupt
        action()

    monkeypatch.setattr(watching.time, "sleep", pause)
    first, second, _ = re.split("Watching.*\n", eefsym("verify", "--watch", "--json", paper)[1])
    assert ("refuted" in first, "refuted" in second) == (False, True)
    assert second == eefsym("verify", "--json", paper)[1]


@pytest.mark.parametrize("rest", ["", r"\[ 2a = a + a \]"])
def test_watching_notices_a_missing_input_that_is_created(rest, eefsym, tmp_path, monkeypatch):
    (tmp_path / "paper.tex").write_text(r"\input{part} " + rest)
    pauses = iter([lambda: (tmp_path / "part.tex").write_text(r"\[ 2 + 2 = 5 \]"), lambda: None])

    def pause(_):
        if (action := next(pauses, None)) is None:
            raise KeyboardInterrupt
        action()

    monkeypatch.setattr(watching.time, "sleep", pause)
    assert "1 refuted" in eefsym("verify", "--watch", "paper.tex")[1]


@pytest.mark.parametrize("rest", ["", r"\[ 2a = a + a \]"])
def test_github_is_warned_of_a_missing_chapter(rest, eefsym, tmp_path):
    (tmp_path / "paper.tex").write_text(rest + "\n\\input{part}")
    status, out, _ = eefsym("verify", "--github", "--fail-on", "slips", "paper.tex")
    assert status == 0
    assert out.startswith("::warning file=paper.tex,line=2,title=eefsym%3A not read::cannot find")


def test_a_wrong_decimal_is_shown_beside_the_right_value(eefsym, tmp_path):
    (tmp_path / "paper.tex").write_text(r"\[ 1.05^2 = 1.2025 \]")
    status, out, _ = eefsym("verify", "paper.tex")
    assert status == 1
    assert "left = 1.1025, right = 1.2025" in out
    assert not re.search("hint|Abs", out)


def test_the_overview_fits_one_screen(verifications):
    plan = verifications[0].document.file.with_name("overview.toml")
    lines = overview(verifications, plan).splitlines()
    assert len(lines) <= 60
    assert max(map(len, lines)) <= 100
    assert sum("as printed" in line for line in lines) == sum(
        len(each.misprints) for each in verifications
    )


def test_a_chapter_that_is_named_beside_its_document_is_checked_once(eefsym, tmp_path):
    (tmp_path / "a.tex").write_text(r"Let $\mu > 0$. \[ (1 + \mu)^2 = 1 + \mu^2 + 3 \mu \]")
    document = r"\documentclass{article}\begin{document}\input{a}\end{document}"
    (tmp_path / "b.tex").write_text(document)
    assert eefsym("verify", "a.tex", "b.tex")[1].endswith("\n1 step: 1 refuted\n")


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("latex model.py -o paper.tex", "paper.tex"),
        ("latex model.py --fragment -o paper.tex", "paper.tex"),
        ("generate model.py --target c -o .", "kernels.h"),
    ],
)
def test_only_eefsyms_own_output_is_written_over(eefsym, tmp_path, words, name):
    write(tmp_path, TRUE, 'd.kernel("product", [A, B], A * B)\n')
    assert eefsym(*words.split())[0] == eefsym(*words.split())[0] == 0
    (tmp_path / name).write_text("A year of work")
    assert eefsym(*words.split())[0] == 2
    assert (tmp_path / name).read_text() == "A year of work"
