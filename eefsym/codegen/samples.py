"""Turn sums of sample vectors, and of their products, into products of matrices.

A vector that depends on the index i stands for the matrix that has it as column i. So the sum of
(x(i) - m) (x(i) - m)' becomes one product of the centred data with themselves.
"""

from dataclasses import dataclass

import sympy as sp
from sympy.matrices.expressions.applyfunc import ElementwiseApplyFunction
from sympy.matrices.expressions.matexpr import MatrixElement

from eefsym.algebra import build, nodes
from eefsym.algebra.claim import subexpressions
from eefsym.algebra.shapes import SCALAR, Shape, shape_of
from eefsym.errors import UnsupportedError

# A sum or product of matrices that is of no other kind is written out, up to this many terms.
_MOST_TERMS = 64

Range = tuple[sp.Symbol, sp.Expr, sp.Expr]


def ranges_of(expr: sp.Basic) -> list[Range]:
    """Each index that this very node binds, with its first and last values, innermost first."""
    if isinstance(expr, sp.Sum | sp.Product):
        return [tuple(limit) for limit in expr.limits]
    is_ranged = isinstance(expr, nodes.MatrixSum | nodes.ForAll) and len(expr.args) == 4
    return [expr.args[1:]] if is_ranged else []


def without_samples(expr: sp.Basic) -> sp.Basic:
    """With no matrix left that depends on the index of a sum."""
    done: dict[sp.Basic, sp.Basic] = {}
    for part in _innermost_first(expr):
        args = [done.get(arg, arg) for arg in part.args]
        new = build.rebuild(part, args) if tuple(args) != part.args else part
        ranges = ranges_of(new)
        if ranges and shape_of(new.args[0]):
            body = new.args[0]
            is_product = isinstance(new, sp.Product | nodes.MatrixProduct)
            for limit in ranges:
                body = _of_matrices(body, limit, is_product)
            new = body
        elif ranges:
            body = new.args[0]
            for limit in ranges:
                body = _Samples(*limit).scalar(body)
            new = new.func(body, *new.args[1:]) if body != new.args[0] else new
        done[part] = new
    return done.get(expr, expr)


def _shape(matrix: sp.Basic) -> Shape:
    return shape_of(matrix) or SCALAR


def _joint(factors: list[sp.Basic], place: int) -> sp.Expr:
    """The size at which a product is cut before this factor."""
    return _shape(factors[place])[0] if place < len(factors) else _shape(factors[-1])[1]


def _innermost_first(expr: sp.Basic) -> list[sp.Basic]:
    if not any(map(ranges_of, subexpressions(expr))):
        return []
    return list(dict.fromkeys(sp.postorder_traversal(expr)))


def _of_matrices(body: sp.Basic, limit: Range, is_product: bool) -> sp.Basic:
    index, first, last = limit
    try:
        if is_product:
            raise UnsupportedError("a product of matrices must have a fixed number of factors")
        return _Samples(*limit).total(body)
    except UnsupportedError:
        if not ((last - first).is_Integer and 0 <= last - first < _MOST_TERMS):
            raise
    terms = [build.substitute(body, {index: first + step}) for step in range(last - first + 1)]
    return build.mul(*terms) if is_product else build.add(*terms)


@dataclass(frozen=True)
class _Samples:
    index: sp.Symbol
    first: sp.Expr
    last: sp.Expr

    @property
    def count(self) -> sp.Expr:
        return self.last - self.first + 1

    def varies(self, expr: sp.Basic) -> bool:
        return self.index in expr.free_symbols

    def total(self, body: sp.Basic) -> sp.Basic:
        """The sum of a matrix over the index."""
        if not self.varies(body):
            return build.mul(self.count, body)
        ones = sp.OneMatrix(self.count, 1)
        if 1 in _shape(body):
            column = build.mul(self.columns(body), ones)
            return column if _shape(body)[1] == 1 else build.transpose(column)
        if isinstance(body, sp.Add):
            return build.add(*map(self.total, body.args))
        weights, factors = self._split(body)
        if not any(map(self.varies, factors)):
            weight = sp.Sum(self.scalar(sp.Mul(*weights)), (self.index, self.first, self.last))
            return build.mul(weight, *factors)
        cuts = [i for i in range(1, len(factors)) if _shape(factors[i])[0] == 1]
        if cuts:
            left, right = (build.mul(*side) for side in (factors[: cuts[0]], factors[cuts[0] :]))
            middle = self._weighed(weights)
            return build.mul(self.columns(left), *middle, build.transpose(self.columns(right)))
        moving = [i for i, factor in enumerate(factors) if self.varies(factor)]
        if len(moving) > 1 or not isinstance(factors[moving[0]], sp.Add):
            raise self._unsupported(body)
        (i,) = moving
        inner = build.add(*(build.mul(*weights, term) for term in factors[i].args))
        return build.mul(*factors[:i], self.total(inner), *factors[i + 1 :])

    def columns(self, vector: sp.Basic) -> sp.Basic:
        """The matrix with the entries of this row or column as its column for each index."""
        is_row = _shape(vector)[1] != 1
        if not self.varies(vector):
            column = build.transpose(vector) if is_row else vector
            return build.mul(column, sp.OneMatrix(1, self.count))
        match vector:
            case sp.Transpose():
                return self.columns(vector.args[0])
            case sp.Adjoint():
                return build.transpose(build.adjoint(self.columns(vector.args[0])))
            case sp.Add():
                return build.add(*map(self.columns, vector.args))
            case sp.HadamardProduct():
                return sp.HadamardProduct(*map(self.columns, vector.args))
            case ElementwiseApplyFunction() if not self.varies(vector.function):
                return self.columns(vector.expr).applyfunc(vector.function)
            case sp.MatrixSlice() if not self.varies(vector.parent):
                return self._sliced(vector)
            case sp.Mul():
                weights, factors = self._split(vector)
                if is_row:
                    factors = [build.transpose(factor) for factor in reversed(factors)]
                if not any(map(self.varies, factors[:-1])):
                    last = self.columns(factors[-1])
                    return build.mul(*factors[:-1], last, *self._weighed(weights))
        raise self._unsupported(vector)

    def scalar(self, expr: sp.Basic) -> sp.Basic:
        """With each number that comes from vectors of samples as an entry of a fixed matrix."""
        if not self.varies(expr) or not expr.args:
            return expr
        place = self.index - self.first
        match expr:
            case MatrixElement() if self.varies(expr.parent):
                parent, row, col = expr.args
                if shape_of(parent) == (1, 1):
                    return self.scalar(parent)
                if 1 not in _shape(parent):
                    raise self._unsupported(parent)
                return MatrixElement(self.columns(parent), row + col, place)
            case MatrixElement() | nodes.Eigenvalue() | nodes.SingularValue():
                return expr
            case nodes.Norm() if expr.args[1].name in ("fro", "2") and 1 in _shape(expr.args[0]):
                vectors, k = self.columns(expr.args[0]), sp.Dummy("k", integer=True)
                square = sp.Abs(MatrixElement(vectors, k, place), evaluate=False) ** 2
                return sp.sqrt(sp.Sum(square, (k, 0, _shape(vectors)[0] - 1)))
            case sp.Trace():
                return self.scalar(expr.args[0])
            case sp.Add() if shape_of(expr):
                return sp.Add(*map(self.scalar, expr.args))
            case sp.Mul() if shape_of(expr):
                weights, factors = self._split(expr)
                return sp.Mul(*map(self.scalar, weights), self._trace(factors))
        if shape_of(expr) == (1, 1):
            return MatrixElement(self.columns(expr), 0, place)
        if shape_of(expr):
            raise self._unsupported(expr)
        return expr.func(*map(self.scalar, expr.args))

    def _trace(self, factors: list[sp.Basic]) -> sp.Basic:
        """The trace of a product that, taken round, starts with a row."""
        if not any(map(self.varies, factors)):
            return build.trace(build.mul(*factors))
        starts = [i for i, factor in enumerate(factors) if _shape(factor)[0] == 1]
        if not starts:
            raise self._unsupported(build.mul(*factors))
        row, *rest = factors[starts[0] :] + factors[: starts[0]]
        if not rest:
            return self.scalar(row)
        return self._inner(build.transpose(self.columns(row)), self.columns(build.mul(*rest)))

    def _inner(self, rows: sp.Basic, columns: sp.Basic) -> sp.Basic:
        products = build.mul(rows, columns)
        return MatrixElement(products, *[self.index - self.first] * 2)

    def _split(self, product: sp.Basic) -> tuple[list[sp.Basic], list[sp.Basic]]:
        """The scalars and the matrices of a product. A row times a column within it is a scalar."""
        weights: list[sp.Basic] = []
        factors: list[sp.Basic] = []
        for factor in product.args if isinstance(product, sp.Mul) else [product]:
            if isinstance(factor, sp.Mul) and shape_of(factor):
                more, inner = self._split(factor)
                weights, factors = weights + more, factors + inner
            else:
                (factors if shape_of(factor) else weights).append(factor)
        ones = [i for i in range(len(factors) + 1) if _joint(factors, i) == 1]
        if len(ones) > 1 and (ones[0], ones[-1]) != (0, len(factors)):
            weights.append(build.trace(build.mul(*factors[ones[0] : ones[-1]])))
            factors[ones[0] : ones[-1]] = []
        return weights, factors

    def _weighed(self, weights: list[sp.Basic]) -> list[sp.Basic]:
        """Factors that scale the column of each index by these weights."""
        fixed = [weight for weight in weights if not self.varies(weight)]
        moving = self.scalar(sp.Mul(*(weight for weight in weights if weight not in fixed)))
        if moving == 1:
            return fixed
        row, col = sp.Dummy("i", integer=True), sp.Dummy("j", integer=True)
        entry = sp.Lambda((row, col), build.substitute(moving, {self.index: row + self.first}))
        return [*fixed, sp.DiagMatrix(sp.FunctionMatrix(self.count, 1, entry))]

    def _sliced(self, line: sp.MatrixSlice) -> sp.Basic:
        spans = [line.rowslice, line.colslice]
        axis = int(self.varies(spans[1]))
        start = spans[axis][0] - self.index
        if self.varies(start) or self.varies(spans[1 - axis]) or line.shape[axis] != 1:
            raise self._unsupported(line)
        spans[axis] = (start + self.first, start + self.last + 1, 1)
        is_whole = [tuple(span) for span in spans] == [(0, n, 1) for n in _shape(line.parent)]
        block = line.parent if is_whole else sp.MatrixSlice(line.parent, *map(tuple, spans))
        return block if axis else build.transpose(block)

    def _unsupported(self, expr: sp.Basic) -> UnsupportedError:
        return UnsupportedError(
            f"cannot sum {str(expr)[:60]} over {self.index}: only numbers and vectors may vary"
        )
