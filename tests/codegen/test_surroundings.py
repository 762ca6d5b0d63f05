"""Kernels build and run wherever they are put: threads, odd settings, and nowhere to write."""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import mpmath
import numpy as np
import pytest
import sympy as sp

import eefsym as ee

x, y = sp.symbols("x y", positive=True)


def output(code, **settings):
    line = [sys.executable, "-W", "error", "-c", code]
    done = subprocess.run(line, capture_output=True, text=True, env=os.environ | settings)
    assert done.returncode == 0, done.stderr[-2000:]
    return done.stdout


def test_threads_get_the_serial_mpmath_results_and_keep_their_precision():
    f = ee.lambdify([x], x - sp.log(1 + x), "mpmath")
    points, seen = [10.0**-k for k in range(40)], set()

    def watched(point):
        seen.add(mpmath.mp.prec)
        return f(point)

    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(watched, points * 3))
    assert results == [f(point) for point in points] * 3
    assert seen == {mpmath.mp.prec} == {53}
    assert type(results[0]) is mpmath.mpf


@pytest.mark.parametrize("threads", ["2,1", " 2", "many", "0"])
def test_any_openmp_setting_and_an_empty_cc_are_accepted(threads, monkeypatch, program):
    program("cc")
    monkeypatch.delenv("NUMBA_NUM_THREADS", raising=False)
    monkeypatch.setenv("OMP_NUM_THREADS", threads)
    monkeypatch.setenv("CC", "")
    assert (ee.lambdify([x], 2 * x, "c")(np.ones(2_000_001)) == 2).all()


def test_numba_kernels_run_with_the_compiler_turned_off():
    code = """if True:
        import numpy as np, sympy as sp, eefsym as ee
        from eefsym.kernels import compiled
        x = sp.Symbol("x", real=True)
        f = ee.lambdify([x], (1 / x, sp.gamma(x), x / (x * x + 1)), "numba")
        print(*np.ravel(f([0.0, 1e200])), compiled.eef(2.0, 3), compiled.kl_white(2, 1, 1))
        print(compiled.kl_gaussian([0, 0], np.eye(2), [2, 0], np.eye(2)))
    """
    values = list(map(float, output(code, NUMBA_DISABLE_JIT="1").split()))
    expected = [np.inf, 1e-200, np.inf, np.inf, 0, 1e-200, 0, 1 - np.log(2), 2]
    assert values == pytest.approx(expected, rel=1e-15, abs=0)


def test_kernels_build_where_nothing_but_a_temporary_folder_can_be_written(tmp_path, program):
    program("cc")
    # Permissions do not bind root, but nobody can make a folder where a file is.
    blocked = tmp_path / "__pycache__"
    blocked.touch()
    (tmp_path / "made.py").write_text(ee.generate("double", [x], 2 * x, "numba"))
    code = f"""if True:
        import sys, sympy as sp, eefsym as ee
        sys.path.append({str(tmp_path)!r})
        import made
        x = sp.Symbol("x")
        print(made.double(1.0), *(ee.lambdify([x], 3 * x, t)(1.0) for t in ("c", "numba")))
    """
    settings = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked))
    assert output(code, **settings).split() == ["2.0", "3.0", "3.0"]


def test_no_function_of_the_c_headers_can_name_a_kernel(program, tmp_path):
    headers = "complex ctype math signal stdint stdio stdlib string time".split()
    (tmp_path / "all.c").write_text("".join(f"#include <{name}.h>\n" for name in headers))
    line = [program("gcc"), "-std=c11", "-aux-info", "list", "-fsyntax-only", "all.c"]
    subprocess.run(line, cwd=tmp_path, check=True)
    names = set(re.findall(r"[ *]([a-z]\w*) \((?!\*)", (tmp_path / "list").read_text()))
    assert {"logl", "strlen", "printf"} <= names
    for name in names:
        with pytest.raises(ee.InputError, match=f"{name} is taken in C"):
            ee.generate(name, [x], x, "c")
