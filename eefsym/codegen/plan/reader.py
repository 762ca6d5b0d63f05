"""Read SymPy's matrix expressions as structured sums, and its scalars as formulas."""

from functools import reduce

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from eefsym.algebra.shapes import same_shape, shape_of
from eefsym.codegen.ir import Node, node, variable
from eefsym.codegen.lower import Problem
from eefsym.codegen.plan.factorise import Factorised, Factoriser
from eefsym.codegen.plan.products import flipped, folded, matrix
from eefsym.codegen.plan.terms import Factor, Role, Sum
from eefsym.codegen.plan.traces import Traces
from eefsym.codegen.plan.workspace import Workspace
from eefsym.codegen.stabilise.evaluator import unsupported
from eefsym.codegen.stabilise.polynomials import exponentials_joined
from eefsym.codegen.stabilise.tails import is_root

MAX_NAME = 40
_ASYMMETRY = 1e-8
_REAL_VALUED = (sp.Abs, sp.re, sp.im, sp.arg)


class Reader:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.space = Workspace(problem)
        self.factoriser = Factoriser(self.space)
        self.traces = Traces(self.factoriser)
        self._scalars: dict[sp.Basic, sp.Basic] = {}
        self._sums: dict[sp.Basic, Sum] = {}

    def scalar(self, expr: sp.Basic) -> sp.Basic:
        """The formula or condition, with a symbol for each number that comes from matrices."""
        if expr not in self._scalars:
            self._scalars[expr] = self._scalar(expr)
        return self._scalars[expr]

    def _scalar(self, expr: sp.Basic) -> sp.Basic:
        if isinstance(expr, sp.Expr) and shape_of(expr):
            return self.traces.trace(self.sum(expr))
        if expr in self.problem.definitions:
            return self.scalar(self.problem.definitions[expr])
        match expr:
            case sp.Trace():
                return self._trace(expr.args[0])
            case sp.Determinant():
                return self._determinant(expr.args[0])
            case MatrixElement():
                rows, cols = ((index, index + 1) for index in expr.args[1:])
                return self.traces.trace(self._block(expr.parent, rows, cols))
        args = [self.scalar(arg) for arg in expr.args]
        if isinstance(expr, _REAL_VALUED) and self.space.is_complex(args[0]):
            op = {"Abs": "abs", "re": "real", "im": "imag", "arg": "angle"}[type(expr).__name__]
            signs = {"nonnegative": True} if op == "abs" else {}
            return self.space.symbol(node(op, self.space.formula(args[0])), "part", **signs)
        if expr.has(sp.Determinant):
            if isinstance(expr, sp.log):
                logarithm, rest = _size_and_sign(args[0])
                self._refuse_negative(rest, expr.args[0])
                return logarithm + sp.log(rest)
            if is_root(expr) and expr.base.has(sp.Determinant):
                logarithm, rest = _size_and_sign(args[0])
                if args[1].is_Rational:
                    self._refuse_negative(rest, expr.base)
                return sp.exp(args[1] * logarithm) * rest ** args[1]
            if expr.is_Mul:
                factors = sp.Mul.make_args(sp.Mul(*args))
                return exponentials_joined(sp.Mul(*map(_as_exponential, factors)))
        return expr.func(*args) if args else expr

    def _refuse_negative(self, value: sp.Expr, written: sp.Basic) -> None:
        # A check runs on every call, so it would speak for a branch that is ruled out.
        has_branches = any(expr.has(sp.Piecewise) for expr in self.problem.exprs)
        if not (has_branches or self.space.is_complex(value) or value.is_nonnegative):
            failure = self.space.formula(sp.Lt(value, 0, evaluate=False))
            self.space.refuse(failure, f"{_name(written)} is negative: not positive definite")

    def _trace(self, expr: sp.Basic) -> sp.Expr:
        if _is_square_kronecker(expr):
            return sp.Mul(*map(self._trace, expr.args))
        return self.traces.trace(self.sum(expr))

    def _determinant(self, expr: sp.Basic) -> sp.Expr:
        if same_shape(shape_of(expr), None):
            return self.scalar(expr)
        if _is_square_kronecker(expr):
            return sp.Mul(*(self._determinant(a) ** (expr.rows / a.rows) for a in expr.args))
        found = self._factorised(expr)
        return found.scale * sp.exp(found.logarithm)

    def _factorised(self, expr: sp.Basic) -> Factorised:
        is_definite = self.problem.says(expr, sp.Q.positive_definite)
        return self.factoriser.factorise(self.sum(expr), _name(expr), is_definite)

    def sum(self, expr: sp.Basic) -> Sum:
        if expr not in self._sums:
            total = self._sum(expr)
            if (total.rows, total.cols) == (1, 1):
                total = Sum.identity(sp.S.One, self.traces.trace(total))
            self._sums[expr] = total
        return self._sums[expr]

    def value(self, expr: sp.Basic) -> Node:
        return self.space.value(self.sum(expr))

    def _sum(self, expr: sp.Basic) -> Sum:
        space, shape = self.space, shape_of(expr)
        if shape is None:
            return Sum.identity(sp.S.One, self.scalar(expr))
        rows, cols = map(sp.expand, shape)
        if expr in self.problem.definitions:
            return self.sum(self.problem.definitions[expr])
        match expr:
            case sp.MatrixSymbol():
                return self._argument(expr, rows, cols)
            case sp.Identity():
                return Sum.identity(rows)
            case sp.ZeroMatrix():
                return Sum({}, rows, cols)
            case sp.OneMatrix():
                left, right = (self._ones(size) for size in (rows, cols))
                return space.product(left, right.adjoint)
            case sp.Add():
                total = reduce(Sum.__add__, map(self.sum, expr.args))
                return self.factoriser.with_projectors(total)
            case sp.Mul():
                sums = [self.sum(arg) for arg in expr.args if shape_of(arg)]
                scale = sp.Mul(*(self.scalar(arg) for arg in expr.args if not shape_of(arg)))
                return (space.product(*sums) if sums[1:] else sums[0]).times(scale)
            case sp.MatPow() | sp.Pow():
                return self._power(expr.args[0], self.scalar(expr.exp), rows)
            case sp.Adjoint() | sp.adjoint():
                return self.sum(expr.args[0]).adjoint
            case sp.Transpose() | sp.transpose() if not self.problem.is_complex:
                return self.sum(expr.args[0]).adjoint
            case sp.conjugate() if not self.problem.is_complex:
                return self.sum(expr.args[0])
            case sp.MatrixSlice() if expr.rowslice[2] == expr.colslice[2] == 1:
                return self._block(expr.parent, expr.rowslice[:2], expr.colslice[:2])
        return Sum.of(Factor(Role.DENSE, self._dense(expr, rows, cols), rows, cols))

    def _dense(self, expr: sp.Basic, rows: sp.Expr, cols: sp.Expr) -> Node:
        """An operation with no structure to keep."""
        match expr:
            case sp.Transpose() | sp.transpose():
                return flipped(matrix("conjugate", self.value(expr.args[0])))
            case sp.conjugate():
                return matrix("conjugate", self.value(expr.args[0]))
            case sp.KroneckerProduct():
                return folded("kron", map(self.value, expr.args))
            case sp.HadamardProduct():
                return folded("hadamard", map(self.value, expr.args))
            case sp.HadamardPower() if expr.exp.is_Integer and 0 < expr.exp < MAX_NAME:
                return folded("hadamard", [self.value(expr.base)] * expr.exp)
            case sp.BlockMatrix() | sp.MatrixBase():
                grid = (expr.blocks if isinstance(expr, sp.BlockMatrix) else expr).tolist()
                return folded("above", (folded("beside", map(self.value, row)) for row in grid))
            case sp.DiagMatrix():
                vector = expr.args[0]
                return matrix("diag", self.value(vector if vector.cols == 1 else vector.T))
            case sp.DiagonalOf() if expr.args[0].is_square:
                return matrix("diagonal", self.value(expr.args[0]))
            case sp.DiagonalMatrix() if expr.is_square:
                return matrix("diag", matrix("diagonal", self.value(expr.args[0])))
            case sp.Piecewise():
                return self._chosen(expr, rows, cols)
        raise unsupported(expr)

    def _chosen(self, expr: sp.Piecewise, rows: sp.Expr, cols: sp.Expr) -> Node:
        value = self.space.filled(rows, cols, sp.nan)
        for piece, condition in reversed(expr.args):
            if condition == sp.true:
                value = self.value(piece)
            else:
                test = self.space.formula(self.scalar(condition))
                value = matrix("either", test, self.value(piece), value)
        return value

    def _argument(self, symbol: sp.MatrixSymbol, rows: sp.Expr, cols: sp.Expr) -> Sum:
        problem, value = self.problem, variable(symbol.name, "matrix")
        self.factoriser.names[value] = symbol.name
        role = Role.DENSE
        if problem.says(symbol, sp.Q.positive_definite):
            role = Role.DEFINITE
        elif problem.says(symbol, sp.Q.hermitian if problem.is_complex else sp.Q.symmetric):
            role = Role.HERMITIAN
        if role is not Role.DENSE:
            quality = "Hermitian" if problem.is_complex else "symmetric"
            failure = node("asymmetry", value) > _ASYMMETRY
            self.space.refuse(failure, f"{symbol.name} is not {quality}")
        total = Sum.of(Factor(role, value, rows, cols))
        if role is Role.DEFINITE and rows == 1:
            self.factoriser.cholesky(total, symbol.name)
        return total

    def _ones(self, size: sp.Expr) -> Sum:
        if size == 1:
            return Sum.identity(size)
        return Sum.of(
            Factor(Role.ONES, self.space.filled(size, sp.S.One, sp.S.One), size, sp.S.One)
        )

    def _power(self, base: sp.Basic, exponent: sp.Expr, size: sp.Expr) -> Sum:
        if size == 1:
            return Sum.identity(size, self.scalar(base) ** exponent)
        if not exponent.is_Integer:
            raise unsupported(sp.MatPow(base, exponent))
        total = self._inverse(base) if exponent < 0 else self.sum(base)
        count, result = abs(int(exponent)), Sum.identity(size)
        while count:
            if count % 2:
                result = self.space.product(result, total)
            if count := count // 2:
                total = self.space.product(total, total)
                total = self.space.stored(total) if count > 1 else total
        return result

    def _inverse(self, expr: sp.Basic) -> Sum:
        if _is_square_kronecker(expr):
            return self.sum(sp.KroneckerProduct(*map(sp.Inverse, expr.args)))
        found = self._factorised(expr)
        for test in found.singular:
            self.space.refuse(test, f"{_name(expr)} is singular")
        return found.inverse

    def _block(self, parent: sp.Basic, rows: tuple, cols: tuple) -> Sum:
        space, total = self.space, self.sum(parent)
        bounds = []
        for (start, stop), size in zip((rows, cols), (total.rows, total.cols), strict=True):
            start, stop = (start + size, stop + size) if start.is_negative else (start, stop)
            if (is_outside := sp.Or(start < 0, stop > size, stop <= start)) != sp.false:
                space.refuse(space.formula(is_outside), f"an index is outside {_name(parent)}")
            bounds += [start, stop]
        value = matrix("block", space.value(total), *map(space.formula, bounds))
        return Sum.of(Factor(Role.DENSE, value, bounds[1] - bounds[0], bounds[3] - bounds[2]))


def _is_square_kronecker(expr: sp.Basic) -> bool:
    return isinstance(expr, sp.KroneckerProduct) and all(arg.is_square for arg in expr.args)


def _size_and_sign(product: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    """(a, b) with product = exp(a) b, factor by factor, so that no determinant is ever formed."""
    logs, rest = [], sp.S.One
    for factor in sp.Mul.make_args(product):
        base, exponent = factor.as_base_exp()
        if base is sp.E:
            logs.append(exponent)
        elif base.is_positive:
            logs.append(exponent * sp.log(base))
        elif (base.is_Mul or base.is_Pow) and exponent.is_Rational and not exponent.is_integer:
            logarithm, sign = _size_and_sign(base)
            logs.append(exponent * logarithm)
            rest *= sign**exponent
        elif base.is_real and not exponent.is_number:
            logs.append(exponent * sp.log(sp.Abs(base)))
            rest *= sp.sign(base) ** exponent
        else:
            rest *= factor
    return sp.Add(*logs), rest


def _as_exponential(factor: sp.Expr) -> sp.Expr:
    """A power such as (2 pi)**n overflows as a determinant does, so the two share one exp."""
    base, exponent = factor.as_base_exp()
    is_growing = factor.is_Pow and base.is_positive and not exponent.is_number
    return sp.exp(exponent * sp.log(base)) if is_growing else factor


def _name(expr: sp.Basic) -> str:
    text = " ".join(str(expr).split())
    return text if len(text) <= MAX_NAME else f"{text[: MAX_NAME - 3]}..."
