import sys

import pytest

import eefsym as ee
from eefsym.derivation import Heading, load, load_all

HEAD = """\
from sympy import *
import eefsym as ee
n, p = symbols("n p", integer=True, positive=True)
a, H = Symbol("a"), MatrixSymbol("H", n, p)
d = ee.Derivation("Title")
"""
STEP = 'd.step("eq1", a + a, 2 * a)\n'


def write(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


@pytest.mark.parametrize("name", ["work.py", "my paper (v2).py", "sympy.py", "json.py"])
def test_a_file_loads_whatever_it_is_called(tmp_path, name):
    document = load(write(tmp_path / name, HEAD + STEP))
    assert document.title == "Title"
    assert [str(step.place) for step in document.steps] == [f"{tmp_path / name}:6"]


def test_a_byte_order_mark_and_crlf_change_nothing(tmp_path):
    path = tmp_path / "windows.py"
    path.write_bytes((HEAD + STEP + "# Rényi\n").replace("\n", "\r\n").encode("utf-8-sig"))
    assert [step.place.line for step in load(path).steps] == [6]


@pytest.mark.parametrize("order", [1, -1])
def test_a_neighbour_runs_once_and_keeps_its_own_steps(tmp_path, capsys, order):
    first = write(tmp_path / "first.py", HEAD + STEP + "print('ran')")
    second = write(
        tmp_path / "second.py", "from first import d as other\n" + HEAD + STEP.replace("eq1", "eq2")
    )
    documents = load_all([first, second][::order])[::order]
    assert [[step.id for step in document.steps] for document in documents] == [["eq1"], ["eq2"]]
    assert capsys.readouterr() == ("", "ran\n")


def test_neighbours_of_one_name_in_two_folders_stay_apart(tmp_path):
    paths, search_path = [], list(sys.path)
    for name in ("one", "two"):
        write(tmp_path / name / "notation.py", f"label = {name!r}")
        text = HEAD + "from notation import label\nd.step(label, a, a)"
        paths.append(write(tmp_path / name / "work.py", text))
    assert [document.steps[0].id for document in load_all(paths)] == ["one", "two"]
    assert sys.path == search_path
    assert "notation" not in sys.modules


def test_several_derivations_in_a_file_become_its_sections(tmp_path):
    second = 'e = ee.Derivation("Second")\ne.step("eq2", a, a)'
    document = load(write(tmp_path / "two.py", HEAD + STEP + second))
    assert [heading.text for heading in document.of(Heading)] == ["Title", "Second"]
    assert [step.id for step in document.steps] == ["eq1", "eq2"]


def test_an_earlier_derivation_is_not_lost_when_its_name_is_reused(tmp_path):
    second = 'd = ee.Derivation("Second")\nd.step("eq2", a, a)'
    document = load(write(tmp_path / "two.py", HEAD + STEP + second))
    assert [step.id for step in document.steps] == ["eq1", "eq2"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('d.step("eq1", H, H.T)', "cannot compare H (n x p) with H.T (p x n)"),
        ('d.step("eq1", a, a, given=[False])', "a given is False"),
        ('d.step("eq1", b, a)', "NameError: name 'b' is not defined"),
        ('d.step("eq1", a', "SyntaxError"),
        ('d.chain("eq1", a)', "a chain needs a line"),
        ("raise ValueError('two\\nlines')", "ValueError: two lines"),
        ("import not_installed", "ModuleNotFoundError"),
        ("raise SystemExit(0)", "SystemExit"),
    ],
)
def test_a_fault_becomes_one_line_with_its_place(tmp_path, line, cause):
    path = write(tmp_path / "faulty.py", HEAD + line)
    with pytest.raises(ee.InputError) as caught:
        load(path)
    assert str(caught.value).startswith(f"{path}:6: {cause}")
    assert "\n" not in str(caught.value)


def test_a_fault_in_a_neighbour_is_placed_there(tmp_path):
    neighbour = write(tmp_path / "notation.py", "\n1 / 0")
    with pytest.raises(ee.InputError) as caught:
        load(write(tmp_path / "work.py", "import notation"))
    assert caught.value.place == f"{neighbour}:2"


@pytest.mark.parametrize("text", ["", HEAD, HEAD + 'd.note("Only a remark.")'])
def test_a_file_without_steps_is_an_error(tmp_path, text):
    with pytest.raises(ee.InputError, match="no steps found"):
        load(write(tmp_path / "empty.py", text))


@pytest.mark.parametrize("name", ["missing.py", ""])
def test_what_cannot_be_read_is_named(tmp_path, name):
    with pytest.raises(ee.InputError, match="cannot read the file") as caught:
        load(tmp_path / name)
    assert caught.value.place == str(tmp_path / name)
