"""How numbers, sums, products, powers and the matrix constructors evaluate."""

from collections.abc import Callable
from functools import reduce

import sympy as sp
from flint import arb, fmpq, fmpq_mat
from sympy.core.function import AppliedUndef
from sympy.matrices.expressions import (
    DiagMatrix,
    DiagonalMatrix,
    DiagonalOf,
    DotProduct,
    HadamardPower,
    MatrixSlice,
)
from sympy.matrices.expressions.applyfunc import ElementwiseApplyFunction
from sympy.matrices.expressions.matexpr import MatrixElement

from eefsym.algebra.domain import is_root
from eefsym.budget import charge
from eefsym.errors import UnsupportedError
from eefsym.proof.instances.exact import elementary, matrices, numbers
from eefsym.proof.instances.exact.evaluator import Evaluator, Missing, Rule
from eefsym.proof.instances.exact.matrices import Matrix, Value
from eefsym.proof.instances.exact.numbers import (
    ONE,
    ZERO,
    Infinite,
    Irrational,
    Scalar,
    Undefined,
    Unsettled,
)
from eefsym.proof.instances.exact.series import Series


def _sum(at: Evaluator, node: sp.Basic) -> Value:
    return matrices.bounded(reduce(matrices.add, map(at, node.args)))


def _product(at: Evaluator, node: sp.Basic) -> Value:
    total, *factors = map(at, node.args)
    for count, factor in enumerate(factors, 1):
        total = matrices.multiply(total, factor)
        if count % 4 == 0:
            charge()
            matrices.bounded(total)
    return matrices.bounded(total)


def _power(at: Evaluator, node: sp.Pow) -> Value:
    base, exponent = at(node.base), at.scalar(node.exp)
    if not matrices.is_matrix(base):
        return _scalar_power(base, exponent, node)
    whole = numbers.to_integer(exponent)
    return _matrix_root(base, exponent) if whole is None else matrices.power(base, whole)


def _scalar_power(base: Scalar, exponent: Scalar, node: sp.Pow) -> Scalar:
    if (whole := numbers.to_integer(exponent)) is not None:
        return elementary.integer_power(base, whole)
    if not is_root(node) and (not numbers.is_real(base) or numbers.sign(base) < 0):
        raise Unsettled  # it has a complex value, which few who write a power mean
    return elementary.real_power(base, exponent)


def _matrix_root(base: Matrix, exponent: Scalar) -> Matrix:
    """The principal power of a positive definite matrix, by interpolation at its eigenvalues."""
    if numbers.is_zero(matrices.determinant(base)):
        raise Undefined
    if matrices.shape(base) == (1, 1):
        return matrices.mapped(lambda x: elementary.real_power(x, exponent), base)
    real = matrices.mapped(lambda x: numbers.parts(x)[0], base)
    imag = matrices.mapped(lambda x: numbers.parts(x)[1], base)
    embedded = matrices.blocks([[real, matrices.multiply(-ONE, imag)], [imag, real]])
    if type(embedded) is not fmpq_mat or embedded != embedded.transpose() or base.nrows() > 6:
        raise Unsettled
    eigenvalues = elementary.real_roots(embedded.minpoly())
    unit = matrices.identity(base.nrows())
    terms = []
    for x in eigenvalues:
        term = matrices.multiply(elementary.real_power(x, exponent), unit)
        for other in eigenvalues:
            if other is not x:
                shifted = matrices.add(base, matrices.multiply(-other, unit))
                step = matrices.multiply(numbers.reciprocal(x - other), shifted)
                term = matrices.multiply(term, step)
        terms.append(term)
    return reduce(matrices.add, terms)


def _filled(entry: Scalar) -> Rule:
    return lambda at, node: matrices.tabulate(*at.shape(*node.shape), lambda i, j: entry)


def _unary(function: Callable[[Value], Value]) -> Rule:
    return lambda at, node: function(at(node.args[0]))


def _explicit(at: Evaluator, node: sp.ImmutableMatrix) -> Matrix:
    if 0 in node.shape:
        raise Undefined
    return matrices.matrix(node.rows, node.cols, [at.scalar(entry) for entry in node.flat()])


def _blocks(at: Evaluator, node: sp.BlockMatrix) -> Matrix:
    return matrices.blocks([list(map(at.matrix, row)) for row in node.blocks.tolist()])


def _kronecker(at: Evaluator, node: sp.KroneckerProduct) -> Matrix:
    return matrices.bounded(reduce(matrices.kronecker, map(at.matrix, node.args)))


def _hadamard(at: Evaluator, node: sp.HadamardProduct) -> Matrix:
    def times(x: Matrix, y: Matrix) -> Matrix:
        return matrices.bounded(matrices.mapped(lambda a, b: a * b, x, y))

    return reduce(times, map(at.matrix, node.args))


def _hadamard_power(at: Evaluator, node: HadamardPower) -> Matrix:
    if node.exp.is_Matrix:
        raise UnsupportedError("cannot evaluate an entrywise power whose exponent is a matrix")
    return matrices.mapped(lambda x: _scalar_power(x, at.scalar(node.exp), node), at(node.base))


def _entrywise(at: Evaluator, node: ElementwiseApplyFunction) -> Matrix:
    (variable,), body = node.function.variables, node.function.expr
    return matrices.mapped(lambda x: at.binding(variable, x, False).scalar(body), at(node.expr))


def position(at: Evaluator, node: MatrixElement) -> tuple[int, int]:
    """The row and column that `A[i, j]` reads."""
    rows, cols = matrices.shape(at.matrix(node.parent))
    i, j = at.integer(node.i), at.integer(node.j)
    if not (0 <= i < rows and 0 <= j < cols):
        raise Undefined
    return i, j


def _slice(at: Evaluator, node: MatrixSlice) -> Matrix:
    whole = at.matrix(node.parent)
    rows, cols = (range(*map(at.integer, bounds)) for bounds in (node.rowslice, node.colslice))
    for indices, size in zip((rows, cols), matrices.shape(whole), strict=True):
        if not indices or indices.step < 0 or indices[0] < 0 or indices[-1] >= size:
            raise Undefined
    return matrices.tabulate(len(rows), len(cols), lambda i, j: whole[rows[i], cols[j]])


def diagonal_part(m: Matrix) -> Matrix:
    return matrices.tabulate(*matrices.shape(m), lambda i, j: m[i, j] if i == j else ZERO)


def _diagonal_of(m: Matrix) -> Matrix:
    return matrices.tabulate(min(matrices.shape(m)), 1, lambda i, _: m[i, i])


def _diagonal_from(vector: Matrix) -> Matrix:
    items = vector.entries()
    return matrices.tabulate(len(items), len(items), lambda i, j: items[i] if i == j else ZERO)


def _dot(at: Evaluator, node: DotProduct) -> Scalar:
    first, second = (at.matrix(arg).entries() for arg in node.args)
    return sum((a * b for a, b in zip(first, second, strict=True)), ZERO)


def table_key(at: Evaluator, node: sp.Basic) -> sp.Basic:
    """An unknown function or an indexed symbol at concrete arguments, such as f(2) or x[0]."""
    indexed = isinstance(node, sp.Indexed)
    values = [at.scalar(arg) for arg in node.args[indexed:]]
    if any(type(value) is Series for value in values):
        raise UnsupportedError(f"cannot take a derivative or a limit of the unknown {node}")
    if any(type(part) is not fmpq for value in values for part in numbers.parts(value)):
        raise Unsettled  # two spellings of one irrational would get different values
    return node.func(*node.args[:indexed], *map(numbers.to_sympy, values))


def _tabulated(at: Evaluator, node: sp.Basic) -> Scalar:
    key = table_key(at, node)
    if key not in at.point:
        raise Missing(key)
    return at.point[key]


def _constant(ball: Callable[[], arb]) -> Rule:
    return lambda at, node: Irrational(ball, lambda: node)


RULES: dict[type, Rule] = {
    sp.Symbol: Evaluator.symbol,
    sp.MatrixSymbol: Evaluator.symbol,
    AppliedUndef: _tabulated,
    sp.Indexed: _tabulated,
    sp.Idx: lambda at, node: at(node.label),
    sp.Rational: lambda at, node: fmpq(node.p, node.q),
    type(sp.I): lambda at, node: numbers.IMAGINARY_UNIT,
    type(sp.pi): _constant(arb.pi),
    type(sp.E): _constant(arb.const_e),
    type(sp.EulerGamma): _constant(arb.const_euler),
    type(sp.oo): lambda at, node: Infinite(1),
    type(-sp.oo): lambda at, node: Infinite(-1),
    sp.UnevaluatedExpr: _unary(lambda x: x),
    sp.Add: _sum,
    sp.Mul: _product,
    sp.Pow: _power,
    sp.MatPow: _power,
    sp.Identity: lambda at, node: matrices.identity(at.shape(*node.shape)[0]),
    sp.ZeroMatrix: _filled(ZERO),
    sp.OneMatrix: _filled(ONE),
    sp.MatrixBase: _explicit,
    sp.BlockMatrix: _blocks,
    sp.KroneckerProduct: _kronecker,
    sp.HadamardProduct: _hadamard,
    HadamardPower: _hadamard_power,
    ElementwiseApplyFunction: _entrywise,
    MatrixElement: lambda at, node: at.matrix(node.parent)[position(at, node)],
    MatrixSlice: _slice,
    DiagonalMatrix: _unary(diagonal_part),
    DiagonalOf: _unary(_diagonal_of),
    DiagMatrix: _unary(_diagonal_from),
    DotProduct: _dot,
    sp.Transpose: _unary(matrices.transpose),
    sp.transpose: _unary(matrices.transpose),
    sp.Adjoint: _unary(matrices.adjoint),
    sp.adjoint: _unary(matrices.adjoint),
    sp.conjugate: _unary(matrices.conjugate),
    sp.re: _unary(lambda m: matrices.mapped(lambda x: numbers.parts(x)[0], m)),
    sp.im: _unary(lambda m: matrices.mapped(lambda x: numbers.parts(x)[1], m)),
    sp.Trace: lambda at, node: matrices.trace(at.matrix(node.arg)),
    sp.Determinant: lambda at, node: matrices.determinant(at.matrix(node.arg)),
}
