"""Read sums over indices as matrix products. SymPy writes `(x.T*A*x)[0, 0]` as such a sum.

Each difference stays whole, or in a kernel a sum of squared residuals would cancel.
"""

from contextlib import suppress
from dataclasses import dataclass
from typing import TypeAlias

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from eefsym.algebra import build
from eefsym.algebra.text import abridged
from eefsym.errors import UnsupportedError

Index: TypeAlias = sp.Symbol | None
Sizes = dict[sp.Symbol, sp.Expr]


@dataclass(frozen=True)
class _Entry:
    """matrix[row, col]. An axis of length 1 has no index."""

    matrix: sp.Basic
    row: Index
    col: Index

    @property
    def flipped(self) -> "_Entry":
        is_flipped = isinstance(self.matrix, sp.Transpose)
        matrix = self.matrix.args[0] if is_flipped else build.transpose(self.matrix)
        return _Entry(matrix, self.col, self.row)

    @property
    def indices(self) -> list[sp.Symbol]:
        return [index for index in (self.row, self.col) if index is not None]


def contracted(total: sp.Sum) -> sp.Basic:
    """The sum without indices. Raise `UnsupportedError` if it is no matrix product.

    >>> n = sp.Symbol("n", integer=True, positive=True)
    >>> A, x = sp.MatrixSymbol("A", n, n), sp.MatrixSymbol("x", n, 1)
    >>> contracted((x.T * A**-1 * x)[0, 0])
    Trace(x.T*A**(-1)*x)
    """
    try:
        return build.as_scalar(_entry(total, {}).matrix)
    except UnsupportedError:
        if not total.function.is_Add:
            raise
    return build.add(*(contracted(sp.Sum(term, *total.limits)) for term in total.function.args))


def as_traces(total: sp.Sum) -> sp.Basic | None:
    """`contracted`, for a claim: None where it would bring in a size, and so assume it positive."""
    lengths = {size for entry in total.atoms(MatrixElement) for size in entry.parent.shape}
    if all(limit[-1] + 1 in lengths for inner in total.atoms(sp.Sum) for limit in inner.limits):
        with suppress(UnsupportedError):
            product = contracted(total)
            return None if product.has(sp.MatrixSlice) else product
    return None


def _entry(expr: sp.Basic, sizes: Sizes) -> _Entry:
    """An expression in at most two of the indices, as an entry of one matrix."""
    indices = [index for index in sizes if index in expr.free_symbols]
    if isinstance(expr, sp.Sum):
        bound = {index: stop + 1 for index, start, stop in expr.limits if start == 0}
        if len(bound) == len(expr.limits):
            return _product(expr.function, sizes | bound, list(bound))
    elif not indices:
        return _Entry(expr, None, None)
    elif expr.is_Mul or (expr.is_Pow and expr.exp == 2):
        return _product(expr, sizes, [])
    elif expr.is_Add and len(indices) <= 2:
        row, col = [*indices, None][:2]
        terms = (_spread(_entry(term, sizes), row, col, sizes) for term in expr.args)
        return _Entry(build.add(*terms), row, col)
    elif isinstance(expr, sp.conjugate):
        inner = _entry(expr.args[0], sizes)
        return _Entry(build.adjoint(inner.matrix), inner.col, inner.row)
    elif isinstance(expr, sp.KroneckerDelta) and set(expr.args[:2]) == set(indices):
        if len(indices) == 2 and sizes[indices[0]] == sizes[indices[1]]:
            return _Entry(sp.Identity(sizes[indices[0]]), *indices)
    elif isinstance(expr, MatrixElement) and not expr.parent.has(*indices):
        return _element(expr, sizes)
    raise _unsupported(expr)


def _element(element: MatrixElement, sizes: Sizes) -> _Entry:
    matrix, spans, indices = element.parent, [], []
    for place, length in zip(element.args[1:], matrix.shape, strict=True):
        is_index = place.has(*sizes)
        if is_index and sizes.get(place) != length:
            raise _unsupported(element)
        spans.append((0, length) if is_index else (place, place + 1))
        indices.append(place if is_index else None)
    is_whole = spans == [(0, length) for length in matrix.shape]
    return _Entry(matrix if is_whole else sp.MatrixSlice(matrix, *spans), *indices)


def _product(expr: sp.Basic, sizes: Sizes, bound: list[sp.Symbol]) -> _Entry:
    """The product, summed over the bound indices."""
    entries = []
    for factor in sp.Mul.make_args(expr):
        is_square = factor.is_Pow and factor.exp == 2
        entries += [_entry(factor.base, sizes)] * 2 if is_square else [_entry(factor, sizes)]
    for index in bound:
        users = [entry for entry in entries if index in entry.indices]
        entries = [entry for entry in entries if index not in entry.indices]
        uses = sum(entry.indices.count(index) for entry in users)
        if uses > 2:
            raise _unsupported(expr)
        users += [_Entry(sp.OneMatrix(sizes[index], 1), index, None)] * (2 - uses)
        entries.append(_contracted(users, index))
    scale = [build.as_scalar(entry.matrix) for entry in entries if not entry.indices]
    match [entry for entry in entries if entry.indices]:
        case []:
            return _Entry(build.mul(*scale), None, None)
        case [only] if only.row != only.col:
            return _Entry(build.mul(*scale, only.matrix), only.row, only.col)
        case [u, v] if len(u.indices) == len(v.indices) == 1 and u.indices != v.indices:
            u, v = u if u.col is None else u.flipped, v if v.row is None else v.flipped
            return _Entry(build.mul(*scale, u.matrix, v.matrix), u.row, v.col)
    raise _unsupported(expr)


def _contracted(users: list[_Entry], index: sp.Symbol) -> _Entry:
    if len(users) == 1:
        return _Entry(build.trace(users[0].matrix), None, None)

    def transposed_matrices(pair: list[_Entry]) -> int:
        flips = (pair[0].col != index, pair[1].row != index)
        return sum(flip * len(entry.indices) for flip, entry in zip(flips, pair, strict=True))

    left, right = min(users, users[::-1], key=transposed_matrices)
    left = left if left.col == index else left.flipped
    right = right if right.row == index else right.flipped
    return _Entry(build.mul(left.matrix, right.matrix), left.row, right.col)


def _spread(entry: _Entry, row: Index, col: Index, sizes: Sizes) -> sp.Basic:
    """The matrix with these indices, repeated along an axis that the entry does not depend on."""
    if entry.row is not None and entry.row == entry.col:
        raise _unsupported(entry.matrix)
    if entry.row not in (row, None) or entry.col not in (col, None):
        entry = entry.flipped
    left = [sp.OneMatrix(sizes[row], 1)] if entry.row != row else []
    right = [sp.OneMatrix(1, sizes[col])] if entry.col != col else []
    return build.mul(*left, entry.matrix, *right)


def _unsupported(expr: sp.Basic) -> UnsupportedError:
    return UnsupportedError(f"this Sum is no matrix product, at {abridged(expr, 60)}")
