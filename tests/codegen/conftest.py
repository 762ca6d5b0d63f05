import subprocess

import numpy as np
import pytest
from scipy.io import loadmat, savemat


@pytest.fixture(autouse=True)
def cache_in_a_temporary_folder(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))


@pytest.fixture
def octave(program, tmp_path):
    """Run calls in one Octave: `octave(files, [(name, arguments)])`. An error gives its message."""

    def run(files, calls):
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        data, lines = {}, ["load inputs.mat"]
        for i, (name, values) in enumerate(calls):
            given = {f"in{i}_{j}": np.asarray(value) * 1.0 for j, value in enumerate(values)}
            data |= given
            call = f"out{i} = {name}({', '.join(given)});"
            lines.append(f"try, {call} catch failure, out{i} = failure.message; end")
        savemat(tmp_path / "inputs.mat", data)
        script = "\n".join([*lines, "save -v7 outputs.mat out*"])
        line = [program("octave"), "--no-gui", "--norc", "--quiet", "--eval", script]
        done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, timeout=120)
        assert "warning" not in done.stderr
        outputs = loadmat(tmp_path / "outputs.mat", squeeze_me=True)
        return [outputs[f"out{i}"] for i in range(len(calls))]

    return run


@pytest.fixture
def strict_gcc(program, tmp_path):
    """Compile the files with every warning an error, and link any `main.c` among them."""

    def build(files):
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        flags = "-std=c99 -O1 -Wall -Wextra -Wpedantic -Werror".split()
        rest = ["-o", "main", "-lm"] if "main.c" in files else ["-c"]
        line = [program("gcc"), *flags, *(name for name in files if name.endswith(".c")), *rest]
        done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[:2000]
        return tmp_path / "main"

    return build
