"""Products with symbolic ranges."""

from eefsym import terms as t
from eefsym.proof.theorems.theorem import Theorem
from eefsym.terms import Term

rows = t.size("rows")
n, m = (t.symbol(name, 1, 1, "integer", "nonnegative") for name in "nm")
a, whole = t.symbol("a"), t.symbol("whole", 1, 1, "integer")
A, B, x = t.symbol("A", rows, rows), t.symbol("B", rows, rows), t.symbol("x", rows, 1)


def f(position: Term) -> Term:
    return t.APPLY(t.function("f"), position)


def F(position: Term) -> Term:
    return t.APPLY(t.function("F", rows, rows), position)


SCALARS, MATRICES = t.product_over(n, f), t.product_over(n, F)
ARE_POSITIVE = t.for_each(n, lambda k: t.GT(f(k), 0))

CONSTANT = Theorem("product of equal factors", (t.EQ(t.product_over(n, lambda k: A), A**n),))
FACTORS = Theorem(
    "product of products",
    (t.EQ(t.product_over(n, lambda k: f(k) * F(k)), SCALARS * MATRICES),),
)
EXPONENTIALS = Theorem(
    "product of exponentials",
    (t.EQ(t.product_over(n, lambda k: t.EXP(f(k))), t.EXP(t.sum_over(n, f))),),
)
LOGARITHM = Theorem(
    "logarithm of a product",
    (t.GT(SCALARS, 0), t.EQ(t.LOG(SCALARS), t.sum_over(n, lambda k: t.LOG(f(k))))),
    (ARE_POSITIVE,),
)
POSITIVE = Theorem("product of positive factors", (t.GT(SCALARS, 0),), (ARE_POSITIVE,))
NONZERO = Theorem(
    "product of nonzero factors", (t.NE(SCALARS, 0),), (t.for_each(n, lambda k: t.NE(f(k), 0)),)
)
WHOLE_POWER = Theorem(
    "integer power of a product",
    (t.EQ(t.product_over(n, lambda k: f(k) ** whole), SCALARS**whole),),
)
POWER = Theorem(
    "power of a product",
    (t.EQ(t.product_over(n, lambda k: f(k) ** a), SCALARS**a),),
    (ARE_POSITIVE,),
)
POWERS = Theorem(
    "product of powers",
    (t.EQ(t.product_over(n, lambda k: a ** f(k)), a ** t.sum_over(n, f)),),
    (t.NE(a, 0),),
)
SPLIT = Theorem(
    "split of a product",
    (t.EQ(t.product_over(m + n, F), t.product_over(m, F) * t.product_over(n, lambda k: F(m + k))),),
)
TRANSPOSE = Theorem(
    "transpose of a product", (t.EQ(MATRICES.T, t.product_over(n, lambda k: F(n - 1 - k).T)),)
)
CONJUGATE = Theorem(
    "conjugate of a product",
    (t.EQ(t.CONJUGATE(MATRICES), t.product_over(n, lambda k: t.CONJUGATE(F(k)))),),
)
INVERSE = Theorem(
    "inverse of a product",
    (t.EQ(MATRICES * t.product_over(n, lambda k: F(n - 1 - k).I), t.IDENTITY(rows)),),
)
DETERMINANT = Theorem(
    "determinant of a product of any length",
    (t.EQ(t.DET(MATRICES), t.product_over(n, lambda k: t.DET(F(k)))),),
)
DIAGONAL = Theorem(
    "determinant of a diagonal matrix",
    (t.EQ(t.DET(t.DIAG(x)), t.product_over(rows, lambda k: x[k, 0])),),
)
RIGHT_INVERSE = Theorem(
    "a right inverse is the inverse", (t.EQ(A.I, B),), (t.EQ(A * B, t.IDENTITY(rows)),)
)
