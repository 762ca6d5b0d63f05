"""Whatever `latex` prints, `parse_latex` reads back to an equal expression."""

import os

import sympy as sp
from hypothesis import HealthCheck, given, settings, strategies as st

import eefsym as ee
from eefsym.algebra import build

N, p, T = sp.symbols("N p T", integer=True, positive=True)
ONE = sp.S.One
POSITIVE = [N, T, *sp.symbols(r"sigma_t e d \sigma^2 SNR_hat", positive=True)]
REAL = list(sp.symbols(r"eta_hat xbar i H lambda a_{k|k-1} \hat{x}^-", real=True))
NAMES = {
    (N, N): ["A", "P_H", "I", "T", "E", r"C(\eta)"],
    (N, p): ["H", "Phi"],
    (p, N): ["K_k"],
    (p, p): ["D", "Sigma_hat"],
    (N, ONE): ["x", "x_1", "e"],
    (p, ONE): ["theta", "t"],
}
SIZES = st.sampled_from([N, p, ONE])


@st.composite
def scalars(draw, depth):
    kind = draw(st.sampled_from(range(14))) if depth else 0
    if kind == 0:
        numbers = [sp.Integer(2), sp.Rational(-3, 4), sp.Float("1.5e-7"), sp.pi, sp.E, sp.I]
        return draw(st.sampled_from(POSITIVE + REAL + numbers))
    if kind <= 2:
        size = draw(SIZES)
        return (build.trace, build.det)[kind - 1](draw(matrices(size, size, depth - 1)))
    first, second = draw(scalars(depth - 1)), draw(scalars(depth - 1))
    real, positive = draw(st.sampled_from(REAL)), draw(st.sampled_from(POSITIVE))
    exponent = draw(st.sampled_from([2, -1, -2, T, sp.Rational(-1, 2), sp.S.Half, real]))
    return [
        lambda: build.add(first, second),
        lambda: build.sub(first, second),
        lambda: build.mul(first, second),
        lambda: build.mul(first, build.inv(positive + 1)),
        lambda: build.power(first if exponent == 2 else positive + 2, exponent),
        lambda: build.mul(sp.log(positive + 1), first),
        lambda: sp.exp(first, evaluate=False),
        lambda: sp.Abs(first, evaluate=False),
        lambda: sp.Piecewise((first, real > positive), (sp.Max(real, positive), True)),
        lambda: sp.Derivative(build.mul(real, positive + real), real),
        lambda: sp.Limit(real / (POSITIVE[2] + 1), POSITIVE[2], draw(st.sampled_from([0, sp.oo]))),
    ][kind - 3]()


@st.composite
def matrices(draw, rows, columns, depth):
    kind = draw(st.sampled_from(range(7))) if depth else 0
    if kind == 0:
        leaves = [sp.MatrixSymbol(name, rows, columns) for name in NAMES.get((rows, columns), [])]
        leaves += [
            sp.MatrixSymbol(name, columns, rows).T for name in NAMES.get((columns, rows), [])
        ]
        leaves += [sp.OneMatrix(rows, columns), sp.ZeroMatrix(rows, columns)]
        return draw(st.sampled_from(leaves + [sp.Identity(rows)] * (rows == columns)))
    if kind == 1:
        inner = draw(SIZES)
        left = draw(matrices(rows, inner, depth - 1))
        return build.mul(left, draw(matrices(inner, columns, depth - 1)))
    if kind == 2:
        mirror = draw(st.sampled_from([build.transpose, build.adjoint]))
        return mirror(draw(matrices(columns, rows, depth - 1)))
    first = draw(matrices(rows, columns, depth - 1))
    if kind == 3 and rows == columns:
        return build.power(build.add(first, sp.Identity(rows)), draw(st.sampled_from([-1, 2, -2])))
    if kind <= 4:
        return build.mul(draw(scalars(depth - 1)), first)
    return (build.add, build.sub)[kind - 5](first, draw(matrices(rows, columns, depth - 1)))


@st.composite
def expressions(draw):
    rows, columns = draw(SIZES), draw(SIZES)
    first, second = draw(matrices(rows, columns, 2)), draw(matrices(rows, N, 1))
    choices = [build.kron(first, second), sp.BlockMatrix([[first, second]])]
    return draw(st.one_of(scalars(3), matrices(rows, columns, 3), st.sampled_from(choices)))


@settings(
    max_examples=int(os.environ.get("EEFSYM_CASES", 120)),
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
@given(expressions())
def test_printed_latex_reads_back_to_an_equal_expression(expr):
    text = ee.latex(expr)
    read = ee.parse_latex(text, [expr])
    if read != expr:
        try:
            verdict = ee.check(read, expr)
        except ee.UndefinedError:
            return  # A drawn expression may have no value, like the inverse of I - I.
        assert verdict.status == "proved", text
