import pytest

from eefsym.errors import InputError
from eefsym.reading import read_document


@pytest.mark.parametrize(
    ("comment", "formula"),
    [
        ("A: matrix n x n, symmetric", "A = A^T"),
        ("A: symmetric", "A = A^T"),
        (r"A: Matrix n \times n, Orthogonal", "A^T = A^{-1}"),
        ("A: matrix nxn, idempotent", "A^3 = A"),
        ("A: matrix n x n, positive semi-definite", "A = A^T"),
        ("given A + B is symmetric", "A - A^T = B^T - B"),
        (r"given A \succ 0", "A = A^T"),
        ("given 0 < a < 1", "|a - 1| + |a| = 1"),
        ("given a > 0 and b > 0", "|ab| = ab"),
        (r"given \|x\| = 1", "(xx^T)^2 = xx^T"),
        ("given Hx = 0", "H(x + y) = Hy"),
        ("a: nonnegative", r"\sqrt{a^2} = a"),
        (r"x \sim N(y, P)", r"E[x] = y"),
    ],
)
def test_a_comment_is_in_force_from_its_line_on(comment, formula, statuses):
    before, after = statuses(f"$$ {formula} $$\n% eefsym: {comment}\n$$ {formula} $$").split()
    assert before in ("refuted", "assumed", "unread")
    assert after == "proved"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("% eefsym: given\n$$ x = Ay $$ $$ 2x = 2Ay $$", "definition proved"),
        ("$$ x = Ay $$ % eefsym: skip\n$$ 2x = 2Ay $$", "cited assumed"),
        ("\\begin{gather} % eefsym: skip\na = b \\\\\nb = c\\end{gather}", "cited cited"),
        ("\\begin{gather}\na = b \\\\ % eefsym: given\nb = c\\end{gather}", "definition assumed"),
        ("\\begin{gather}\na = b \\\\\n% eefsym: skip\nb = c\\end{gather}", "assumed cited"),
        ("\\[\na = b\n + c % eefsym: skip\n= a\\]", "cited refuted"),
        ("% eefsym: given d > 0\n$$ d = a - b $$ $$ |d| = a - b $$", "definition proved"),
        ("% eefsym: given a = b\n% eefsym: a: real\n$$ a = b $$", "assumed"),
        ("$$ d = a $$\n% eefsym: forget d\n$$ d = b $$", "definition definition"),
        ("$$ u = 2x $$\n% eefsym: x: vector m\n$$ u = 3x $$", "definition definition"),
        ("$$ t + t = 2t $$\n% eefsym: t: real", "proved"),
        ("% eefsym: \\pi: real\n$$ |\\pi| = \\pi $$", "refuted"),
        ("\\def\\nx{n}\n% eefsym: C: matrix \\nx x m\n$$ (CH)^T = H^TC^T $$", "proved"),
    ],
)
def test_marks_and_scope(body, expected, statuses):
    assert statuses(body) == expected


def test_what_is_declared_complex_is_complex_and_the_rest_is_real(statuses):
    body = r"""% eefsym: u: complex vector n; w: complex
    $$ u^H u = u^T u, \quad x^H u = x^T u, \quad \|u\|^2 = u^T u, \quad w^2 = |w|^2 $$
    $$ w \bar{w} = |w|^2, \quad w + w^* = 2 \operatorname{Re} w $$"""
    assert statuses(body) == "refuted proved refuted refuted proved proved"


@pytest.mark.parametrize(
    ("comment", "cause"),
    [
        ("C: matrx n x n", "cannot declare C.*did you mean `matrix m x n`"),
        ("C: nice", "the kinds are size, .*row of X, .*idempotent, .*zero mean"),
        ("C: matrix n", "write the sizes"),
        ("C: matrix n x n, nice", "not a property"),
        ("C: matrix m x n, symmetric", "square"),
        ("C matrix n x n", "write `names: kind`"),
        ("a + b: real", "not a name"),
        ("t: positive, negative", "cannot be"),
        ("given x = z", r"x \(n x 1\) and z \(m x 1\)"),
        ("given a", "not an equation"),
    ],
)
def test_a_bad_comment_is_an_error_at_its_line(comment, cause, document):
    with pytest.raises(InputError, match=rf"paper\.tex:2: .*{cause}"):
        read_document(document(f"% eefsym: {comment}\n$$ a = a $$"))
