"""Constructors for computed formulas: like `build`, but they drop what an identity makes idle."""

import sympy as sp

from eefsym.algebra import build
from eefsym.algebra.shapes import shape_of


def product(*factors: sp.Basic) -> sp.Basic:
    """A product as written, less the identity matrices that it can do without."""
    matrices = [factor for factor in factors if shape_of(factor)]
    kept = [factor for factor in matrices if not isinstance(factor, sp.Identity)] or matrices[:1]
    return build.mul(*[factor for factor in factors if not shape_of(factor)], *kept)


def transpose(expr: sp.Basic) -> sp.Basic:
    if isinstance(expr, sp.Identity):
        return expr
    return expr.arg if isinstance(expr, sp.Transpose) else build.transpose(expr)


def inverse(expr: sp.Basic) -> sp.Basic:
    return expr if isinstance(expr, sp.Identity) else build.inv(expr)


def determinant(expr: sp.Basic) -> sp.Basic:
    return sp.S.One if isinstance(expr, sp.Identity) else build.det(expr)


def zero_like(expr: sp.Basic) -> sp.Basic:
    shape = shape_of(expr)
    return sp.ZeroMatrix(*shape) if shape else sp.S.Zero


def one_like(expr: sp.Basic) -> sp.Basic:
    shape = shape_of(expr)
    return sp.Identity(shape[0]) if shape else sp.S.One


def shaped_like(model: sp.Basic, value: sp.Basic) -> sp.Basic:
    """The value as a 1 x 1 matrix if the model is one, and as a scalar if the model is that."""
    if not shape_of(model):
        return build.as_scalar(value)
    return value if shape_of(value) else product(value, sp.Identity(1))


def rows_of(cells: list[sp.Basic], width: int) -> list[list[sp.Basic]]:
    return [cells[i : i + width] for i in range(0, len(cells), width)]


def selector(sizes: list[sp.Expr], index: int) -> sp.Basic:
    """The block column that places a block at position `index`."""
    blocks = [sp.ZeroMatrix(size, sizes[index]) for size in sizes]
    blocks[index] = sp.Identity(sizes[index])
    return sp.BlockMatrix(rows_of(blocks, 1))
