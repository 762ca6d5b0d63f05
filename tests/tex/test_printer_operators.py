import re

import pytest
import sympy as sp
from sympy.core.symbol import Str

import eefsym as ee
from eefsym.algebra import nodes
from eefsym.report.mathml import mathml
from eefsym.report.plain import plain

n, m = sp.symbols("n m", integer=True, positive=True)
i, j = sp.symbols("i j", integer=True)
t, z = sp.Symbol("t", real=True), sp.Symbol("z")
A, B, A1 = (sp.MatrixSymbol(name, n, n) for name in ("A", "B", "A1"))
x, mu = sp.MatrixSymbol("x", n, 1), sp.MatrixSymbol("mu", n, 1)
C, f, every = ee.MatrixFunction("C", n, n), sp.Function("f"), (i, 0, n - 1)


def domain(kind, data, *operands):
    return nodes.Domain(Str(kind), data, *operands)


FORMS = [
    (A[i, j] ** 2, "A_{i, j}^{2}", "A[i, j]**2"),
    (x[i, 0], "x_{i}", "x[i, 0]"),
    (A1[i, j], "[A_{1}]_{i, j}", "A1[i, j]"),
    (A[:, j : j + 1], "A_{:, j}", "A[:, j:j + 1]"),
    (x[1:m, :], "x_{1:m - 1}", "x[1:m, :]"),
    (sp.IndexedBase("w")[i], "w_{i}", "w[i]"),
    (sp.KroneckerDelta(i, j), r"\delta_{i, j}", "KroneckerDelta(i, j)"),
    (sp.DiagMatrix(x), r"\operatorname{Diag}(x)", "Diag(x)"),
    (sp.DiagonalOf(A), r"\operatorname{diag}(A)", "diag(A)"),
    (A.applyfunc(sp.exp), r"[\exp(A_{i, j})]_{i, j}", "A.applyfunc(Lambda(_d, exp(_d)))"),
    (sp.FunctionMatrix(n, n, sp.Lambda((i, j), i * j)), "[i j]_{i, j}", None),
    (ee.vec(A).T, r"\operatorname{vec}(A)^{T}", "vec(A).T"),
    (ee.commutation(m, n), "K_{m, n}", "commutation(m, n)"),
    (ee.unit(n, i).T, "e_{i}^{T}", "unit(n, i).T"),
    (ee.pinv(A + B).T, "((A + B)^{+})^{T}", "pinv(A + B).T"),
    (ee.adjugate(A), r"\operatorname{adj}(A)", "adjugate(A)"),
    (ee.expm(A), r"\exp(A)", "expm(A)"),
    (ee.rank(A), r"\operatorname{rank}(A)", "rank(A)"),
    (ee.norm(x) ** 2, r"\|x\|^{2}", "norm(x)**2"),
    (ee.norm(A), r"\|A\|_{\mathrm{F}}", "norm(A)"),
    (ee.norm(A, sp.oo), r"\|A\|_{\infty}", "norm(A, inf)"),
    (ee.norm(A, "nuc"), r"\|A\|_{*}", "norm(A, nuc)"),
    (ee.eigenvalue(A, i), r"\lambda_{i}(A)", "eigenvalue(A, i)"),
    (ee.singular_value(A, 0), r"\sigma_{0}(A)", "singular_value(A, 0)"),
    (C(t).I, "C(t)^{-1}", "C(t)**(-1)"),
    (ee.semidefinite(A + B), r"A + B \succeq 0", "A + B semidefinite"),
    (sp.polygamma(0, t), r"\psi(t)", None),
    (sp.polygamma(1, t), r"\psi'(t)", None),
    (sp.loggamma(t), r"\ln \Gamma(t)", None),
    (ee.sum(x[i, 0] + 1, every), r"\sum_{i=0}^{n - 1} (1 + x_{i})", None),
    (ee.sum(C(i), every) * A, r"(\sum_{i=0}^{n - 1} C(i)) A", "sum(C(i), (i, 0, n - 1))*A"),
    (ee.product(C(i), every), r"\prod_{i=0}^{n - 1} C(i)", "product(C(i), (i, 0, n - 1))"),
    (
        ee.for_all(f(i) > 0, every),
        r"f(i) > 0 \quad \text{for all } i = 0, \dots, n - 1",
        "f(i) > 0 for all i = 0, ..., n - 1",
    ),
    (ee.derivative(C(t), t) * A, r"(\frac{\partial}{\partial t}(C(t))) A", None),
    (
        ee.derivative(f(z), z.conjugate()),
        r"\frac{\partial}{\partial \overline{z}}(f(z))",
        "derivative(f(z), conjugate(z))",
    ),
    (nodes.ScalarPartial(f(2 * t), sp.Tuple(0, False, 0, 0)), "f'(2 t)", None),
    (nodes.ScalarPartial(f(t, x), sp.Tuple(1, False, i, 0)), r"\partial_{1; i, 0} f(t, x)", None),
    (
        nodes.MatrixTotal(x, x, domain("gaussian", False, mu, A)),
        r"\mathbb{E}_{x \sim \mathcal{N}(\boldsymbol{\mu}, A)}[x]",
        "E[x; x ~ gaussian(mu, A)]",
    ),
    (
        nodes.MatrixTotal(C(t), t, domain("interval", sp.Tuple(), 0, 1)),
        r"\int_{0}^{1} C(t) \, \mathrm{d}t",
        "integral(C(t), t, interval(0, 1))",
    ),
    (
        nodes.ScalarTotal(f(t), t, domain("measure", sp.Tuple(Str("mu"), False))),
        r"\int f(t) \, \mathrm{d}\mu(t)",
        None,
    ),
    (ee.Density("p", t, given=z).pdf, r"p(t \mid z)", "p(t | z)"),
    (ee.Density("p", (t, z)).pdf, "p(t, z)", "p(t, z)"),
]


@pytest.mark.parametrize(("expr", "typeset", "text"), FORMS, ids=[form[1] for form in FORMS])
def test_an_operator_is_written_as_on_paper(expr, typeset, text):
    full = ee.latex(expr)
    assert re.sub(r"\\left|\\right|\\math(?:bf|sf)\{(\w)\}", r"\1", full) == typeset
    assert "\\" not in re.sub("<annotation.*", "", mathml(full))
    assert text is None or plain(expr) == text


def test_an_integer_of_any_length_is_printed():
    long = sp.Integer(10) ** 5000
    assert ee.latex(long) == plain(long) == "1" + "0" * 5000
