import json
from decimal import Decimal

import pytest

from eefsym.cli import main

SOURCE = """\
import sympy as sp
import eefsym as ee

n = sp.Symbol("n", integer=True, positive=True)
x = sp.MatrixSymbol("x", n, 1)
white = ee.Gaussian(0, sp.Identity(n))
d = ee.Derivation("Noise")
{}
"""
ENERGY = 'd.montecarlo("energy", {}, mean_of=x.T * x / 3, over={{x: white}}, at={})'
RIGHT, WRONG = ENERGY.format("n / 3", "{n: 2}"), ENERGY.format("n", "{n: 2}")


@pytest.fixture
def run(tmp_path, capsys):
    def run(line, *options):
        path = tmp_path / "noise.py"
        path.write_text(SOURCE.format(line))
        status = main(["montecarlo", str(path), "--points", "256", *options])
        return status, *capsys.readouterr()

    return run


def test_json_has_a_row_for_each_method_with_decimal_strings(run):
    status, out, err = run(RIGHT, "--json", "--digits", "30")
    plain, sobol, cubature = rows = json.loads(out)["checks"]
    assert (status, err) == (0, "")
    assert [row["method"] for row in rows] == ["plain", "sobol", "cubature"]
    assert {(row["id"], row["line"], row["case"]) for row in rows} == {("energy", 8, "n=2")}
    assert cubature["kernel"] == cubature["estimate"] == "0." + "6" * 29 + "7"
    assert plain["kernel"] == repr(2 / 3)
    assert Decimal(plain["error"]) > Decimal(sobol["error"]) > Decimal(cubature["error"]) > 0


def test_the_seed_fixes_the_output_whatever_the_jobs(run):
    first = run(RIGHT, "--json", "--seed", "4")
    assert run(RIGHT, "--json", "--seed", "4", "--jobs", "2") == first
    assert json.loads(run(RIGHT, "--json")[1])["checks"] != json.loads(first[1])["checks"]


def test_a_disagreement_has_status_1_and_a_place(run):
    status, out, _ = run(WRONG)
    assert status == 1
    assert "noise.py:8: energy" in out
    assert out.count("DISAGREES: off by") == 3
    assert "0 of 3 estimates agree" in out


def test_an_event_that_was_never_seen_asks_for_more_points(run):
    event = "sp.Piecewise((1, x[0, 0] > 6), (0, True))"
    tail = "sp.erfc(6 / sp.sqrt(2)) / 2"
    _, _, error = run(
        f'd.montecarlo("tail", {tail}, mean_of={event}, over={{x: white}}, at={{n: 1}})'
    )
    assert "take more points" in error


@pytest.mark.parametrize(
    ("line", "options", "message"),
    [
        (ENERGY.format("n", "{}"), [], "noise.py:8: energy: `at` needs a value for n"),
        ('d.step("sum", n + n, 2 * n)', [], "no Monte Carlo check is declared"),
        (RIGHT, ["--digits", "3"], "digits must be from 15 to 1000"),
        (RIGHT, ["--seed", "-1"], "the seed must be"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(run, line, options, message):
    status, out, err = run(line, *options)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
