"""Go past each limit that the manual states: `python -m tests.benchmarks.try_limits [WORD ...]`.

Each case runs in a process of its own, under a cap on its memory and its CPU time. It passes if it
ends with an answer or with one of eefsym's errors. Words choose the cases whose names hold them.
"""

import os
import resource
import sys
import tempfile
from functools import partial, reduce
from pathlib import Path

import numpy as np
import sympy as sp

import eefsym as ee
from eefsym.derivation import run
from eefsym.reading import read_document
from eefsym.report import pdf

MEMORY, SECONDS = 2 * 2**30, 40

n = sp.Symbol("n", integer=True, positive=True)
i = sp.Symbol("i", integer=True)
x, y = sp.symbols("x y", real=True)
s = sp.Symbol("s", positive=True)
A, B, v = sp.MatrixSymbol("A", n, n), sp.MatrixSymbol("B", n, n), sp.MatrixSymbol("v", n, 1)

# With no clock, a search must end by its own bounds.
check, prove = partial(ee.check, timeout=None), partial(ee.prove, timeout=None)


def reals(count):
    return sp.symbols(f"a:{count}", real=True)


def matrices(count, cols=n):
    return [sp.MatrixSymbol(f"M{k}", n, cols) for k in range(count)]


def nested(function, depth, start=x):
    return reduce(lambda inner, _: function(inner), range(depth), start)


def explicit(size):
    return sp.ImmutableMatrix(size, size, reals(size * size))


def document(text, inputs=None):
    """The statuses of a LaTeX document, and its notes."""
    for name, content in {"paper": text, **(inputs or {})}.items():
        Path(f"{name}.tex").write_text(content)
    [result] = run([read_document(Path("paper.tex")).derivation])
    return [f"{step.status} {step.reason or ''}" for step in result.steps]


def endless_tex():
    """No report makes TeX loop, so this is a file of its own. The limit is cut to fit the cap."""
    pdf.MAX_SECONDS = 3
    Path("loop.tex").write_text(r"\def\again{\again}\again")
    return pdf.typeset(Path("loop.tex").resolve())


def doubling_definitions():
    names = reals(40)
    given = [sp.Eq(new, sp.sin(old) * old) for old, new in zip((x, *names), names, strict=False)]
    return ee.diff(names[-1], x, given=given)


def sampled(size=2, **options):
    d = ee.Derivation("A mean")
    law = ee.Gaussian(0, sp.Identity(n))
    d.montecarlo("mean", n, mean_of=sp.Trace(v.T * v), over={v: law}, at={n: size})
    return ee.montecarlo(d, **options)


def long_kernel(terms, target):
    total = sp.Add(*(x**k * sp.sin(k * y) for k in range(terms)))
    return len(ee.generate("f", [x, y], total, target))


def fixed_product(size, target):
    left, right = (sp.MatrixSymbol(name, size, size) for name in "LR")
    return len(ee.generate("f", [left, right], left * right, target))


def large_certificate():
    return ee.Certificate.from_json(" " * 200_000_001)


STEP = r"\[ (a + b)^2 = a^2 + 2ab + b^2 \]"
LARGE = sp.MatrixSymbol("L", 5000, 5000)

CASES = {
    "claim: nesting": lambda: check(nested(lambda e: sp.sin(e, evaluate=False), 2000), x),
    "claim: order of a derivative": lambda: check(sp.Derivative(sp.tan(x), (x, 10**6)), x),
    "claim: index products": lambda: check(
        sp.Sum(sum(m[i, 0] for m in matrices(12, 1)) ** 12, (i, 0, n - 1)),
        sp.Sum(sum(-m[i, 0] for m in matrices(12, 1)) ** 12, (i, 0, n - 1)),
    ),
    "claim: words": lambda: check((A + B) ** 60 * (A - B), (A + B) ** 60 * A - (A + B) ** 60 * B),
    "claim: letters": lambda: check((A * B) ** 10**6 * A, A * (B * A) ** 10**6),
    "claim: terms": lambda: check(sum(reals(30)) ** 30, (-sum(reals(30))) ** 30),
    "claim: degree": lambda: check((x * x - 1) ** 10**7, (x - 1) ** 10**7 * (x + 1) ** 10**7),
    "claim: scalars": lambda: check(x * sp.Add(*reals(1500)), (x * sp.Add(*reals(1500))).expand()),
    "claim: case splits": lambda: prove(sum(map(abs, reals(40))) >= sp.Max(*reals(40)[:12])),
    "claim: entries of an instance": lambda: check(LARGE * LARGE.T, LARGE.T * LARGE),
    "claim: bits of an instance": lambda: check(2 ** (2 ** (2 ** (n + 9))), 3**n),
    "claim: matrix root": lambda: check(sp.sqrt(A), A, [sp.Q.positive_definite(A), n > 50]),
    "claim: chain of bounds": lambda: prove(
        ee.norm(sp.Add(*matrices(30)), 2) <= sum(ee.norm(m, "nuc") for m in matrices(30))
    ),
    "claim: functions of matrices": lambda: check(
        sp.MatMul(*(ee.expm(k * A) for k in range(1, 31))), ee.expm(465 * A)
    ),
    "claim: explicit matrix": lambda: check(
        sp.Trace(sp.MatMul(explicit(30), explicit(30).T)), sp.Add(*(a * a for a in reals(900)))
    ),
    "claim: explicit determinant": lambda: check(
        sp.Determinant(explicit(12)), sp.Determinant(explicit(12).T)
    ),
    "claim: timeout": lambda: ee.simplify(sp.Trace(sp.Add(*matrices(9)) ** 9), timeout=0.01),
    "certificate: bytes": large_certificate,
    "calculus: power under a limit": lambda: ee.limit((A + s * B) ** 1000, s, 0),
    "calculus: defined parts": doubling_definitions,
    "calculus: cancelling orders": lambda: ee.limit(
        (sp.exp(s) - sp.exp(s).series(s, 0, 40).removeO()) / s**40, s, 0
    ),
    "calculus: branches": lambda: ee.maximize(
        -sum(abs(x - a) for a in reals(9)), x, sp.Interval(0, 1)
    ),
    "calculus: degree of a mean": lambda: ee.expect(
        sp.Trace(v.T * A * v) ** 50, v, ee.Gaussian(0, B)
    ),
    "calculus: terms of an objective": lambda: ee.maximize(
        -((x + sum(reals(20))) ** 40), x, sp.Interval(0, 1)
    ),
    "latex: characters": lambda: document("word " * 2_100_000 + STEP),
    "latex: long prose": lambda: document("A sentence of seven words ends here.\n" * 50_000 + STEP),
    "latex: files": lambda: document(
        "".join(rf"\input{{p{k}}}" for k in range(2100)), {f"p{k}": "" for k in range(2100)}
    ),
    "latex: nested inputs": lambda: document(
        r"\input{p0}" + STEP, {f"p{k}": rf"\input{{p{k + 1}}}" for k in range(200)}
    ),
    "latex: levels of macros": lambda: document(r"\def\a{(\a)} \[ \a = 1 \]" + STEP),
    "latex: tokens on a line": lambda: document(r"\def\a#1{\a{#1#1}} \[ \a x = 1 \]" + STEP),
    "latex: tokens in all": lambda: document(
        r"\def\a{xxxxxxxxxx}\def\b{\a\a\a\a\a\a\a\a\a\a}\def\c{\b\b\b\b\b\b\b\b\b\b}"
        + "\\c\n" * 1_000_000
    ),
    "latex: groups": lambda: document(rf"\[ {'{' * 10**4}a{'}' * 10**4} = a \]"),
    "latex: brackets": lambda: document(rf"\[ {'(' * 10**4}a{')' * 10**4} = a \]"),
    "latex: symbols of a side": lambda: document(rf"\[ {'a + ' * 30_000} a = b \]"),
    "latex: printed characters": lambda: len(
        ee.latex(nested(lambda e: sp.atan2(e, e + 1, evaluate=False), 40))
    ),
    "report: time of TeX": endless_tex,
    "kernel: nodes of a sum": lambda: long_kernel(100, "numpy"),
    "kernel: subexpressions": lambda: long_kernel(2000, "numpy"),
    "kernel: straight-line C": lambda: fixed_product(300, "c"),
    "kernel: straight-line Numba": lambda: fixed_product(300, "numba"),
    "montecarlo: digits": lambda: sampled(digits=10**9),
    "montecarlo: points": lambda: sampled(points=2**40),
    "montecarlo: size": lambda: sampled(size=10**6),
    "selection: columns": lambda: ee.select(np.ones(10**5), np.broadcast_to(1.0, (10**5, 10**4))),
    "selection: lags": lambda: ee.select_ar(np.ones(10**6), 10**5),
    "selection: degree": lambda: ee.select_polynomial(np.arange(10**6), np.ones(10**6), 10**5),
    "selection: sensors": lambda: ee.select_sources(np.broadcast_to(1.0, (10**5, 10**6))),
}


def attempt(case):
    """Run in a child process. Any error that is not eefsym's own fails the case."""
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))
    status = 0
    try:
        answer = repr(case())
    except Exception as error:
        answer, status = f"{type(error).__name__}: {error}", not isinstance(error, ee.InputError)
    print(f"    {answer[:150]}", flush=True)
    return int(status)


def main(words):
    ee.check(x + y, y + x)  # The children then share the modules that this loads.
    failures = 0
    for name, case in CASES.items():
        if words and not any(word in name for word in words):
            continue
        print(name, flush=True)
        with tempfile.TemporaryDirectory() as folder:
            if not (child := os.fork()):
                os.chdir(folder)
                os._exit(attempt(case))
            _, status, usage = os.wait4(child, 0)
        failures += bool(status)
        cost = f"{usage.ru_utime + usage.ru_stime:.1f} s, {usage.ru_maxrss / 1024:.0f} MB"
        print(f"    {'FAILED' if status else 'passed'} in {cost}", flush=True)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
