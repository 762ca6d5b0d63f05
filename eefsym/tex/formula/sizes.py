"""Arithmetic on matrices whose sizes are still open. Each I and 0 takes its size from its use."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import sympy as sp

from eefsym.algebra import build
from eefsym.algebra.claim import subexpressions
from eefsym.algebra.shapes import SCALAR, same_shape, shape_of
from eefsym.errors import ShapeError


class OpenSize(sp.Dummy):
    """A size that no use has settled yet."""


def open_sizes(*exprs: sp.Basic) -> list[sp.Basic]:
    return [node for node in subexpressions(*exprs) if isinstance(node, OpenSize)]


def is_scalar(expr: sp.Basic) -> bool:
    """Whether this is a scalar or a 1 x 1 matrix."""
    return same_shape(shape_of(expr), None)


class Sizes:
    """Solves for open sizes as operands meet. What still does not fit is left to `build`."""

    def __init__(self, definitions: Mapping[sp.Basic, sp.Basic]) -> None:
        self._definitions = definitions
        # Values that only the truth of a step speaks for, each with a declaration that states it.
        self.guessed: dict[sp.Basic, tuple[sp.Basic, str]] = {}
        self._solved: dict[sp.Basic, sp.Basic] = {}

    def fresh(self) -> sp.Symbol:
        return OpenSize("size", integer=True, positive=True)

    def resolve(self, expr: sp.Basic) -> sp.Basic:
        return build.substitute(expr, self._solved) if self._solved else expr

    def unify(self, first: sp.Expr, second: sp.Expr) -> None:
        if first == second or not (first.has(OpenSize) or second.has(OpenSize)):
            return
        first, second = first.xreplace(self._solved), second.xreplace(self._solved)
        unknowns = first.atoms(OpenSize) | second.atoms(OpenSize)
        for size in sorted(unknowns, key=lambda unknown: -unknown.dummy_index):
            value = _solution(size, first, second)
            if not value.has(size) and value.is_integer and value.is_positive:
                self._solved = {k: v.xreplace({size: value}) for k, v in self._solved.items()}
                self._solved[size] = value
                return

    def align(self, exprs: Sequence[sp.Basic]) -> list[sp.Basic]:
        """Give one shape to operands that are added or compared."""
        for first, second in pairwise(expr for expr in exprs if shape_of(expr)):
            for axis in (0, 1):
                self._join(first, axis, second, axis)
        if any(not shape_of(expr) and expr != 0 for expr in exprs):
            for zero in (expr for expr in exprs if isinstance(expr, sp.ZeroMatrix)):
                self.unify(zero.rows, sp.S.One)
                self.unify(zero.cols, sp.S.One)
        return self._refresh(exprs)

    def add(self, terms: Sequence[sp.Basic]) -> sp.Basic:
        return build.add(*self.align(terms)) if terms[1:] else terms[0]

    def mul(self, factors: Sequence[sp.Basic]) -> sp.Basic:
        if len(factors) == 1:
            return factors[0]
        factors = [build.as_scalar(f) if is_scalar(f) else f for f in self._refresh(factors)]
        for first, second in pairwise(factor for factor in factors if shape_of(factor)):
            # In x'x I the identity follows a scalar; it is not 1 x 1.
            inner = (_size(first, 1), _size(second, 0))
            if 1 not in inner or not (
                _is_identity(first, inner[0]) or _is_identity(second, inner[1])
            ):
                self._join(first, 1, second, 0)
        return build.mul(*self._refresh(factors))

    def square(self, expr: sp.Basic) -> sp.Basic:
        if shape_of(expr):
            self._join(expr, 0, expr, 1)
        return self._refresh([expr])[0]

    def block(self, rows: list[list[sp.Basic]]) -> sp.Basic:
        if len({len(row) for row in rows}) > 1:
            raise ShapeError("the rows of a matrix have different numbers of entries")
        if all(is_scalar(cell) for row in rows for cell in row):
            return sp.ImmutableMatrix([[build.as_scalar(cell) for cell in row] for row in rows])
        rows = [[self._as_block(cell) for cell in row] for row in rows]
        for axis, lines in enumerate((rows, zip(*rows, strict=True))):
            for line in lines:
                for first, second in pairwise(line):
                    self.unify(_size(first, axis), _size(second, axis))
        rows = [self._refresh(row) for row in rows]
        blocks = sp.ImmutableMatrix(rows, evaluate=False)
        block = sp.Basic.__new__(sp.BlockMatrix, blocks)
        shape_of(block)
        return block

    def _as_block(self, cell: sp.Basic) -> sp.Basic:
        if cell == 0:
            return sp.ZeroMatrix(self.fresh(), self.fresh())
        return cell if shape_of(cell) else build.mul(cell, sp.Identity(1))

    def _join(self, first: sp.Basic, first_axis: int, second: sp.Basic, second_axis: int) -> None:
        sizes = _size(first, first_axis), _size(second, second_axis)
        if not any(size.is_Atom for size in sizes):
            parts = self._parts(first, first_axis), self._parts(second, second_axis)
            if len(parts[0]) == len(parts[1]):
                for pair in zip(*parts, strict=True):
                    self.unify(*pair)
        self.unify(*sizes)

    def _parts(self, expr: sp.Basic, axis: int) -> list[sp.Expr]:
        """The sizes of the blocks, or of the Kronecker factors, along one axis."""
        match expr:
            case sp.MatrixSymbol() if expr in self._definitions:
                return self._parts(self._definitions[expr], axis)
            case sp.BlockMatrix():
                blocks = expr.blocks[:, 0] if axis == 0 else expr.blocks[0, :]
                return [_size(block, axis) for block in blocks]
            case sp.KroneckerProduct():
                return [_size(factor, axis) for factor in expr.args]
            case sp.Transpose() | sp.Adjoint():
                return self._parts(expr.args[0], 1 - axis)
            case sp.MatPow() | sp.MatAdd():
                return self._parts(expr.args[0], axis)
            case sp.MatMul():
                return self._parts(
                    [factor for factor in expr.args if shape_of(factor)][-axis], axis
                )
        return [_size(expr, axis)]

    def _refresh(self, exprs: Sequence[sp.Basic]) -> list[sp.Basic]:
        """Put the solved sizes into the operands whose own shapes show one."""
        if not self._solved:
            return list(exprs)
        stale = [any(s.has(OpenSize) for s in shape_of(expr) or ()) for expr in exprs]
        return [self.resolve(e) if old else e for e, old in zip(exprs, stale, strict=True)]


def _solution(size: sp.Expr, first: sp.Expr, second: sp.Expr) -> sp.Expr:
    """Solve first = second for a size. The answer holds that size if it is not linear there."""
    if size in (first, second):
        return second if size == first else first
    difference = sp.expand(first - second)
    return sp.cancel(size - difference / difference.diff(size)) if difference.has(size) else size


def _is_identity(expr: sp.Basic, size: sp.Expr) -> bool:
    return isinstance(size, OpenSize) and expr.has(sp.Identity(size))


def _size(expr: sp.Basic, axis: int) -> sp.Expr:
    return (shape_of(expr) or SCALAR)[axis]
