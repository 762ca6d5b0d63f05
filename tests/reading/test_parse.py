import pytest
import sympy as sp

import eefsym as ee

n, m, T = sp.symbols("n m T", integer=True, positive=True)
a, b = sp.symbols("a b", real=True)
s = sp.Symbol("s", positive=True)
A, B, C = (sp.MatrixSymbol(name, n, n) for name in "ABC")
H, x, y = sp.MatrixSymbol("H", m, n), sp.MatrixSymbol("x", n, 1), sp.MatrixSymbol("y", n, 1)
I = sp.Identity(n)
SYMBOLS = [a, b, s, A, B, C, H, x, y]
tr, det = sp.Trace, sp.Determinant


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A^{-1}B", A.I * B),
        ("A(B+C)", A * B + A * C),
        ("AB-BA", A * B - B * A),
        ("A^{T}", A.T),
        (r"\mathbf{A}\mathbf{B}", A * B),
        (r"A^\top", A.T),
        (r"A \left(- B\right)", -A * B),
        (r"{\bf A}^{-T} \bm{B}' \boldsymbol C^\mathsf{T}", A.I.T * B.T * C.T),
        (r"\mathbf{xy}^T", x * y.T),
        (r"{A^T}^{-1}", A.I.T),
        (r"x^Ty A", tr(x.T * y) * A),
        (r"x^Tx \mathbf{I} + A", tr(x.T * x) * I + A),
        (r"x (x^Tx)^{-1} x^T", x * x.T / tr(x.T * x)),
        (r"xx^T / x^Tx", x * x.T / tr(x.T * x)),
        (r"\frac12 a + \frac{a}2 + 0.25", a + sp.Rational(1, 4)),
        (r"|A| |a|", det(A) * abs(a)),
        (r"\left| |A| - a \right|", abs(det(A) - a)),
        (r"||x||^2 + \|x\|_2^2 + \lVert H \rVert_F^2", 2 * tr(x.T * x) + tr(H.T * H)),
        (r"\log 2\pi", sp.log(2 * sp.pi)),
        (r"\log s^2 a", a * sp.log(s**2)),
        (r"\log \det A \det B", sp.log(det(A)) * det(B)),
        (r"\det A^{-1} + \det(B)^2", 1 / det(A) + det(B) ** 2),
        (r"\operatorname{tr} A^2 - \mathrm{tr}(A)^2 + tr\{B\}", tr(A**2) - tr(A) ** 2 + tr(B)),
        (r"\ln(1 + s)^n", n * sp.log(1 + s)),
        (r"\ln^2 s", sp.log(s) ** 2),
        (r"e^{-a} \sqrt[3]{s}", sp.exp(-a) * sp.cbrt(s)),
        (r"a / b \cdot s", a * s / b),
        (r"\det(\mathbf{I} + HH^T)", det(I + H.T * H)),
        (r"\mathbf{1}^T x", tr(sp.OneMatrix(1, n) * x)),
        (r"\frac{\partial}{\partial x^T} Hx", H),
        (r"\det \begin{pmatrix} a & 1 \\ b & 2 \end{pmatrix}", 2 * a - b),
        (
            r"\begin{bmatrix} A & x \end{bmatrix} \begin{bmatrix} y \\ a \end{bmatrix}",
            A * y + a * x,
        ),
        (r"\begin{cases} a, & a \ge 0 \\ -a, & \text{otherwise}. \end{cases}", abs(a)),
        (r"x \cdot y", tr(x.T * y)),
        (r"(\lim_{a \to 1} a) + a", 1 + a),
        (r"\det \pmatrix{a & \cr b & 2 \cr}", 2 * a),
        (r"\nabla_x \nabla_x^T x^TAx", A + A.T),
        (r"\frac{\partial}{\partial A^{-1}} \log |A|", -A.T),
        (r"\frac{d}{d \log s} s^2", 2 * s**2),
        (r"\newcommand{\sq}[1]{#1^2} $\sq a$.", a**2),
    ],
)
def test_a_formula_reads_as_its_author_means(text, expected):
    assert ee.check(ee.parse_latex(text, SYMBOLS), expected).status == "proved"


def test_shapes_settle_transpose_or_power():
    assert ee.parse_latex("a^T", [a, T]) == a**T
    assert ee.parse_latex("H^T", [H, T]) == H.T
    assert ee.parse_latex(r"A^\top", [A, T]) == A.T
    with pytest.raises(ee.UnsupportedError, match="may be a power"):
        ee.parse_latex("A^T", [A, T])


def test_nothing_is_cancelled():
    assert ee.parse_latex("AA^{-1}", SYMBOLS).has(sp.Inverse)
    assert ee.check(ee.parse_latex("a/a", SYMBOLS), 1).conditions


def test_names_come_from_declarations_comments_or_a_dict():
    declarations = "n: size; A: matrix n x n"
    assert ee.parse_latex("A^T", declarations) == A.T
    assert ee.parse_latex(f"% eefsym: {declarations}\nA^T") == A.T
    assert ee.parse_latex(r"\hat\Sigma_k^T", {r"\hat{\Sigma}_k": A}) == A.T


def test_a_relation_is_kept_as_one():
    assert ee.parse_latex("AB = BA", SYMBOLS) == sp.Eq(A * B, B * A, evaluate=False)
    assert ee.parse_latex(r"0 < a \le 1", SYMBOLS) == sp.And(sp.Lt(0, a), sp.Le(a, 1))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a / 2b", "ambiguous"),
        (r"\log(s)^2", "ambiguous"),
        (r"\operatorname{tr}(A + B)^{-1}", "ambiguous"),
        (r"\|A\|", "without _F"),
        (r"2\frac12", "ambiguous"),
        (r"\frac{\partial Ax}{\partial x}", "ambiguous"),
        ("{A + B}^{-1}", "add brackets"),
        (r"\underbrace{A + B} x", "brackets"),
        (r"\operatorname{tr} \mathbf{I}", "size of I"),
        (r"\frac{A}{B}", "write its inverse"),
        ("xH", r"x \(n x 1\) by H \(m x n\)"),
        ("A + a", r"A \(n x n\) and a \(a scalar\)"),
        ("|H|", "not square"),
        ("q + a", "q is not declared"),
        (r"A^\dagger", "not declared"),
        (r"\int a", "what it runs over"),
        ("(a + b", "not closed"),
        ("a +", "ends after"),
        ("(" * 60 + "a" + ")" * 60, "nested"),
    ],
)
def test_what_cannot_be_read_for_certain_is_an_error(text, cause):
    with pytest.raises(ee.InputError, match=cause):
        ee.parse_latex(text, SYMBOLS)
