"""Sums over the entries of matrices, as traces. SymPy makes one of `(x.T * A * x)[0, 0]`."""

from dataclasses import dataclass

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from eefsym.algebra import build
from eefsym.algebra.shapes import same_size

MAX_FACTORS = 12


@dataclass(frozen=True)
class _Link:
    """A matrix with the indices that run over its rows and columns; None where the size is 1."""

    matrix: sp.Basic
    row: sp.Symbol | None
    col: sp.Symbol | None

    def turned(self) -> "_Link":
        return _Link(build.transpose(self.matrix), self.col, self.row)


def as_traces(total: sp.Sum) -> sp.Basic | None:
    """The sum without indices, if each spans a whole dimension and joins at most two entries."""
    sizes = {index: stop + 1 for index, start, stop in total.limits if start == 0}
    if len(sizes) != len(total.limits) or any(size.has(*sizes) for size in sizes.values()):
        return None
    entries = total.function.atoms(MatrixElement, sp.KroneckerDelta, sp.conjugate)
    links = {entry: link for entry in entries if (link := _link(entry, sizes))}
    marks = {entry: sp.Dummy() for entry in sorted(links, key=sp.default_sort_key)}
    body = total.function.xreplace(marks)
    if not marks or body.has(*sizes) or sp.count_ops(body) > 4 * MAX_FACTORS:
        return None
    if any(power.exp.is_Number and power.exp > MAX_FACTORS for power in body.atoms(sp.Pow)):
        return None
    polynomial = body.as_poly(*marks.values(), domain="EX")
    if polynomial is None:
        return None
    terms = []
    for powers, weight in polynomial.terms():
        chain = [links[entry] for entry, k in zip(marks, powers, strict=True) for _ in range(k)]
        if (factors := _contracted(chain, sizes)) is None:
            return None
        terms.append(build.mul(weight, *factors))
    # A size counts as a positive integer only while some matrix in the claim has it.
    return build.add(*terms) if all(_runs_over(i, links) for i in sizes) else None


def _runs_over(index: sp.Symbol, links: dict[sp.Basic, _Link]) -> bool:
    return any(index in (link.row, link.col) for link in links.values())


def _link(entry: sp.Basic, sizes: dict[sp.Symbol, sp.Expr]) -> _Link | None:
    if isinstance(entry, sp.conjugate):
        link = _link(entry.args[0], sizes)
        return link and _Link(build.adjoint(link.matrix), link.col, link.row)
    if isinstance(entry, sp.KroneckerDelta) and entry.args[0] in sizes:
        matrix, indices = sp.Identity(sizes[entry.args[0]]), entry.args[:2]
    elif isinstance(entry, MatrixElement) and not entry.parent.has(*sizes):
        matrix, indices = entry.parent, entry.args[1:]
    else:
        return None
    for index, size in zip(indices, matrix.shape, strict=True):
        if not (same_size(sizes[index], size) if index in sizes else (index, size) == (0, 1)):
            return None
    row, col = (index if index in sizes else None for index in indices)
    return _Link(matrix, row, col)


def _contracted(links: list[_Link], sizes: dict[sp.Symbol, sp.Expr]) -> list[sp.Basic] | None:
    """The scalars whose product is the sum, over all indices, of the product of the entries."""
    factors = []
    for index, size in sizes.items():
        uses = sum((link.row, link.col).count(index) for link in links)
        if uses > 2:
            return None
        links += [_Link(sp.OneMatrix(size, 1), index, None)] * (uses == 1)
        factors += [size] * (uses == 0)
    while links:
        first = next((link for link in links if None in (link.row, link.col)), links[0])
        links.remove(first)
        path = [first.turned() if first.col is None else first]
        while path[-1].col != path[0].row:
            link = next(link for link in links if path[-1].col in (link.row, link.col))
            links.remove(link)
            path.append(link if link.row == path[-1].col else link.turned())
        factors.append(build.trace(build.mul(*(link.matrix for link in path))))
    return factors
