"""Start-up, printing and reports.

Commands run in a fresh process, start-up included, on a LaTeX document of true steps that all
differ. `ee.latex` and `sympy.latex` print the same sum of matrix products in this process.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import sympy as sp

import eefsym as ee
from tests.benchmarks.timing import best_time, format_bytes, format_time, print_table, time_command


def document(steps):
    lines = ["% eefsym: n: size", "% eefsym: A, B: matrix n x n"]
    lines += [rf"\[ (A + {k} B)^T A = A^T A + {k} B^T A \]" for k in range(2, steps + 2)]
    return "\n".join(lines)


def commands(folder):
    yield "eefsym --help", "", *measured("--help", repeats=5)
    for steps in (20, 200):
        paper = folder / f"{steps}.tex"
        paper.write_text(document(steps))
        yield "eefsym verify", steps, *measured("verify", paper)
        yield "eefsym latex", steps, *measured("latex", paper)
        for suffix in ("html", "pdf"):
            output = folder / f"report.{suffix}"
            yield f"eefsym report, {suffix}", steps, *measured("report", paper, "-o", output)


def measured(*words, repeats=1):
    seconds, memory = time_command(*words, repeats=repeats)
    return format_time(seconds), format_bytes(memory)


def printing():
    n = sp.Symbol("n", integer=True, positive=True)
    A, B = sp.MatrixSymbol("A", n, n), sp.MatrixSymbol("B", n, n)
    for terms in (3, 30, 300):
        expr = sp.MatAdd(*(A * (A + k * B) ** -1 * B.T / (n + k) for k in range(1, terms + 1)))
        ours, theirs = (best_time(lambda f=f, e=expr: f(e)) for f in (ee.latex, sp.latex))
        yield terms, format_time(ours), format_time(theirs), f"{theirs / ours:.1f}x"


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        print_table(["Command", "Steps", "Time", "Memory"], commands(Path(name)))
    print()
    print_table(["Terms", "ee.latex", "sympy.latex", "Ratio"], printing())
