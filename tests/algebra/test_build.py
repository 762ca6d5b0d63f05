import pytest
import sympy as sp

from eefsym.algebra import build
from eefsym.algebra.claim import make_claim
from eefsym.algebra.domain import requirements
from eefsym.algebra.shapes import shape_of
from eefsym.errors import ShapeError

n, p = sp.symbols("n p", integer=True, positive=True)
a = sp.Symbol("a", real=True)
A, B, C = (sp.MatrixSymbol(name, n, n) for name in "ABC")
H, x = sp.MatrixSymbol("H", n, p), sp.MatrixSymbol("x", n, 1)


def test_a_product_keeps_what_must_exist():
    assert requirements(build.mul(A, build.inv(A))) == (sp.Q.invertible(A),)
    assert requirements(build.mul(a, build.inv(a))) == (sp.Ne(a, 0),)


def test_a_one_by_one_product_acts_as_a_scalar():
    assert shape_of(build.mul(x.T, x, H)) == (n, p)
    assert shape_of(build.mul(H, x.T, x)) == (n, p)
    assert build.add(1, x.T * x) == 1 + sp.Trace(x.T * x)


def test_a_scalar_is_not_added_to_a_matrix():
    with pytest.raises(ShapeError, match=r"cannot add A \(n x n\) and 1 \(a scalar\)"):
        build.add(A, 1)


def test_an_error_can_name_an_operand_that_sympy_cannot_print():
    gradient = sp.Derivative(sp.Trace(x.T * A * x), x)
    with pytest.raises(ShapeError, match="cannot add"):
        build.add(A, build.neg(build.mul(A, gradient)))


def test_a_gradient_has_the_shape_of_its_variable():
    assert shape_of(sp.Derivative(sp.Trace(H.T * H), H)) == (n, p)


def test_definitions_come_in_order_and_are_never_circular():
    given = [sp.Eq(C, B * B), sp.Eq(A + A.T, B), sp.Eq(A, C)]
    assert list(make_claim(A, A, given).definitions) == [C, A]
