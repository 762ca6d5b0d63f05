import re

import pytest
import sympy as sp
from hypothesis import given, settings, strategies as st
from sympy import Q

import eefsym as ee
from eefsym.algebra import build
from eefsym.tex.printer_lines import break_lines, chain_rows, width
from eefsym.tex.printer_names import name_symbols

N, p = sp.symbols("N p", integer=True, positive=True)
a, b, eta, k, sigma = sp.symbols("a b eta k sigma", positive=True)
A, B = sp.MatrixSymbol("A", N, N), sp.MatrixSymbol("B", N, N)
x, ones = sp.MatrixSymbol("x", N, 1), sp.OneMatrix(N, 1)


def short(expr, **options):
    """The LaTeX without the commands that only set sizes and fonts."""
    text = re.sub(r"\\left|\\right", "", ee.latex(expr, **options))
    return re.sub(r"\\math(?:bf|sf)\{(\w)\}", r"\1", text)


@pytest.mark.parametrize(
    ("symbol", "expected"),
    [
        (sp.Symbol("eta_hat"), r"\hat{\eta}"),
        (sp.Symbol("xbar"), r"\bar{x}"),
        (sp.Symbol("σ_t"), r"\sigma_{t}"),
        (sp.Symbol("lambda"), r"\lambda"),
        (sp.Symbol("SNR_hat"), r"\widehat{\mathrm{SNR}}"),
        (sp.MatrixSymbol("theta", p, 1), r"\boldsymbol{\theta}"),
        (sp.MatrixSymbol("C1", N, N), r"\mathbf{C}_{1}"),
        (sp.MatrixSymbol("P_H", N, N), r"\mathbf{P}_{H}"),
        (sp.MatrixSymbol(r"C(\eta)", N, N), r"\mathbf{C}(\eta)"),
        (sp.MatrixSymbol(r"\hat x_{k|k-1}^-", N, 1), r"\hat{\mathbf{x}}_{k|k-1}^{-}"),
    ],
)
def test_names_are_set_as_in_a_paper(symbol, expected):
    assert ee.latex(symbol) == expected


def test_equation_8_shows_its_ones_vector():
    covariance = build.add(sigma**2 * sp.Identity(N), build.mul(eta / (1 - eta) / N, ones, ones.T))
    assert short(covariance) == r"\sigma^{2} I_{N} + \frac{\eta}{N (1 - \eta)} 1_{N} 1_{N}^{T}"


def test_equation_13_keeps_the_projector_as_a_name():
    statistic = sp.Trace(x.T * sp.MatrixSymbol("P_H", N, N) * x) / (p * sigma**2)
    expected = r"\frac{p}{2} \ln(\frac{x^{T} P_{H} x}{p \sigma^{2}})"
    assert short(p / 2 * sp.log(statistic)) == expected


@pytest.mark.parametrize(
    ("expr", "expected"),
    [
        (sp.MatMul(A, -B), "A (-B)"),
        (sp.MatMul(A, A + B), "A (A + B)"),
        (sp.MatAdd(A, sp.MatMul(-1, A + B)), "A - (A + B)"),
        (sp.Transpose(sp.Inverse(A)), "(A^{-1})^{T}"),
        (sp.Trace(x.T * x) * A, "(x^{T} x) A"),
        (sp.Trace(x.T * x) ** 2, "(x^{T} x)^{2}"),
        (sp.log(a) ** 2, r"(\ln(a))^{2}"),
        (sp.Pow(-2, a), "(-2)^{a}"),
        (2 * 3**a, r"2 \cdot 3^{a}"),
        (sp.Limit(a / k, k, sp.oo) + b, r"b + (\lim_{k \to \infty}(\frac{a}{k}))"),
        (
            sp.MatMul(sp.KroneckerProduct(A, B), sp.KroneckerProduct(B, A)),
            r"(A \otimes B) (B \otimes A)",
        ),
    ],
)
def test_brackets_leave_one_reading(expr, expected):
    assert short(expr) == expected


def test_a_scalar_inside_a_quadratic_form_joins_the_fraction():
    assert short(sp.Trace(x.T * x / N) / a) == r"\frac{x^{T} x}{N a}"


def test_nothing_is_cancelled():
    k = sp.Symbol("k", real=True)
    assert short(build.mul(k, build.inv(k), A, build.inv(A))) == r"\frac{k}{k} A A^{-1}"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (A.T, A ** sp.Symbol("T", integer=True)),
        (sp.Adjoint(A), A ** sp.Symbol("H", integer=True)),
        (sp.Identity(N), sp.MatrixSymbol("I_N", N, N)),
        (sp.Identity(N), sp.Identity(p)),
        (ones, sp.OneMatrix(N, N)),
        (sp.I, sp.Symbol("i")),
        (sp.E, sp.Symbol("e")),
        (sp.Symbol("A"), A),
        (sp.Symbol("zbar"), sp.conjugate(sp.Symbol("z"))),
        (sp.Abs(sp.Trace(x.T * A * x)), sp.Determinant(x.T * A * x)),
    ],
)
def test_different_things_print_differently(one, other):
    assert ee.latex(one) != ee.latex(other)


def test_conditions_follow_the_formula():
    given = [Q.positive_definite(A), Q.fullrank(B), eta < 1]
    expected = r"A, \qquad A \succ 0, \quad B \text{ of full rank}, \quad \eta < 1"
    assert short(A, given=given) == expected


def test_text_is_not_evaluated():
    with pytest.raises(ee.InputError, match="parse_latex"):
        ee.latex("1 + 1")


def test_a_formula_that_doubles_at_each_level_is_refused():
    expr = a
    for _ in range(25):
        expr = sp.Function("f")(expr, expr)
    with pytest.raises(ee.LimitError, match="name its parts"):
        ee.latex(expr)


PIECES = r"x sigma \sigma 1 2 _ ^ { } ' \hat \mathbf \input \end $ % & # \ é hat".split()
names = st.lists(st.sampled_from([*PIECES, " ", "\n"]), max_size=6).map("".join)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(names, min_size=2, max_size=6, unique=True))
def test_any_names_print_apart_and_hold_no_command_of_the_user(texts):
    printed = [str(name) for name in name_symbols(map(sp.Symbol, texts)).values()]
    assert len(set(printed)) == len(texts)
    for text in printed:
        assert not re.search(r"\\(input|end)|(?<!\\)[$%&#]|\n", text)
        assert is_balanced(text)


def is_balanced(line):
    bare = re.sub(r"\\[{}]", "", line)
    return bare.count("{") == bare.count("}") and bare.count(r"\left") == bare.count(r"\right")


TERMS = sp.Add(*(sp.Symbol(f"c{i}") / (a + i) for i in range(30)))


@pytest.mark.parametrize("expr", [TERMS, b * sp.log(TERMS), sp.MatMul(*[A + B] * 20)])
def test_a_long_formula_breaks_into_lines_that_fit_and_lose_nothing(expr):
    text = ee.latex(expr)
    lines = break_lines(text, room=40)
    assert len(lines) > 1
    assert all(width(line) < 45 and is_balanced(line) for line in lines)
    joined = " ".join(lines).replace(r"\biggl", r"\left").replace(r"\biggr", r"\right")
    assert joined.replace(r"\cdot ", "") == text


def test_a_chain_gives_its_left_side_once():
    assert chain_rows("a", [("=", "b"), (r"\leq", "c")]) == [[("a", "= b")], [("", r"\leq c")]]
