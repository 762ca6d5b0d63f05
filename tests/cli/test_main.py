import os
import re
import signal
import subprocess
import sys
import time

import pytest

from eefsym.cli import COMMANDS, main
from tests.examples import TRUE, write


def test_help_has_examples_and_loads_nothing_heavy():
    script = f"""
import contextlib, sys
from eefsym.cli import main
import eefsym.pytest_plugin
for words in [[], *([name] for name in {list(COMMANDS)})]:
    with contextlib.suppress(SystemExit):
        main([*words, "--help"])
assert not {{"sympy", "numpy", "rich", "pytest"}} & set(sys.modules)
"""
    text = subprocess.check_output([sys.executable, "-c", script], text=True)
    pages = text.split("usage: ")[1:]
    assert len(pages) == len(COMMANDS) + 1
    assert all("example" in page for page in pages)


@pytest.mark.parametrize(
    "words",
    [[], ["prove"], ["report"], ["verify", "--jobs", "0"], ["verify", "--timeout", "nan"]],
)
def test_wrong_usage_has_status_2(words, capsys):
    with pytest.raises(SystemExit) as stop:
        main(words)
    assert stop.value.code == 2
    assert "usage: eefsym" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("gone.py", "no such file"),
        ("paper", "no such file; did you mean"),
        ("folder", "this is a folder"),
        ("notes.md", "a derivation is"),
    ],
)
def test_a_wrong_file_is_one_line_and_status_2(name, cause, tmp_path, capsys):
    (tmp_path / "folder").mkdir()
    (tmp_path / "notes.md").touch()
    (tmp_path / "paper.tex").touch()
    assert main(["verify", str(tmp_path / name)]) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert err.startswith(f"{tmp_path / name}: {cause}")


def test_a_closed_pipe_ends_the_command_quietly(tmp_path):
    line = [sys.executable, "-m", "eefsym", "verify", write(tmp_path, TRUE)]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141


BUSY = """
import os, pathlib, signal, sys, time
from eefsym import cli
from eefsym.cli import running, verify

def work(path):
    pathlib.Path(path, f"{os.getpid()}.pid").touch()
    time.sleep(120)

def run(args):
    with running.workers(2) as pool:
        list(pool.map(work, [sys.argv[1]] * 4))

if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.default_int_handler)
    verify.run = run
    sys.exit(cli.main(["verify"]))
"""


@pytest.mark.parametrize(
    ("stop", "status", "message"),
    [
        (lambda parent, worker: os.killpg(parent, signal.SIGINT), 130, "eefsym: interrupted\n"),
        (lambda parent, worker: os.kill(parent, signal.SIGKILL), -signal.SIGKILL, ""),
        (lambda parent, worker: os.kill(worker, signal.SIGKILL), 2, "eefsym: a worker was .*\n"),
    ],
    ids=["Ctrl-C", "parent killed", "worker killed"],
)
def test_busy_workers_end_with_the_command(stop, status, message, tmp_path):
    script = tmp_path / "busy.py"
    script.write_text(BUSY)
    line = [sys.executable, script, tmp_path]
    process = subprocess.Popen(line, stderr=subprocess.PIPE, text=True, start_new_session=True)
    while len(workers := list(tmp_path.glob("*.pid"))) < 2:
        assert process.poll() is None
        time.sleep(0.02)
    stop(process.pid, int(workers[0].stem))
    # The workers share this pipe, so it closes only when they have all ended.
    assert re.fullmatch(message, process.communicate(timeout=30)[1])
    assert process.returncode == status


def test_a_file_with_no_command_is_shown_the_command(capsys):
    with pytest.raises(SystemExit):
        main(["paper.tex"])
    assert "eefsym verify paper.tex" in capsys.readouterr().err
