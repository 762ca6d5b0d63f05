"""Textbook closed forms that the normal form can miss, as proposals for the checker to confirm."""

from collections.abc import Callable

import sympy as sp

from eefsym.algebra import build
from eefsym.algebra.claim import subexpressions

MAX_UPDATES = 2  # each one triples the length of the inverse


def by_lemmas(expr: sp.Basic, is_invertible: Callable[[sp.Basic], bool]) -> sp.Basic:
    """Write the inverses and determinants of c B and B + u v' in terms of those of B."""
    forms = {}
    for node in subexpressions(expr):
        if isinstance(node, sp.Inverse | sp.Determinant):
            inverse, determinant, core = _peeled(node.args[0])
            form = determinant if isinstance(node, sp.Determinant) else inverse
            if core is not node.args[0] and (not form.has(build.inv(core)) or is_invertible(core)):
                forms[node] = form
    return build.substitute(expr, forms) if forms else expr


def _peeled(matrix: sp.Basic, updates: int = MAX_UPDATES) -> tuple[sp.Basic, sp.Basic, sp.Basic]:
    """The inverse and the determinant, and the matrix whose own they are written with."""
    if updates and (update := _update(matrix)):
        base, column, row = update
        inverse, determinant, core = _peeled(base, updates - 1)
        factor = build.add(sp.S.One, build.trace(build.mul(row, inverse, column)))
        change = build.mul(build.inv(factor), inverse, column, row, inverse)
        return build.sub(inverse, change), build.mul(factor, determinant), core
    scale, factors = matrix.as_coeff_matrices() if matrix.is_MatMul else (1, ())
    if scale == 1:
        return build.inv(matrix), build.det(matrix), matrix
    inverse, determinant, core = _peeled(build.mul(*factors), updates)
    return build.mul(1 / scale, inverse), build.mul(scale**matrix.rows, determinant), core


def _update(matrix: sp.Basic) -> tuple[sp.Basic, sp.Basic, sp.Basic] | None:
    """B, u and v' of a sum B + u v'."""
    terms = matrix.args if isinstance(matrix, sp.MatAdd) and len(matrix.args) > 1 else ()
    for index, term in enumerate(terms):
        if pair := _outer_product(term):
            return build.add(*terms[:index], *terms[index + 1 :]), *pair
    return None


def _outer_product(term: sp.Basic) -> tuple[sp.Basic, sp.Basic] | None:
    factors = []
    for factor in term.args if isinstance(term, sp.MatMul) else [term]:
        is_ones = isinstance(factor, sp.OneMatrix) and 1 not in factor.shape
        factors += (
            [sp.OneMatrix(factor.rows, 1), sp.OneMatrix(1, factor.cols)] if is_ones else [factor]
        )
    for cut, factor in enumerate(factors, start=1):
        if factor.is_Matrix and factor.cols == 1 != term.cols:
            return build.mul(*factors[:cut]), build.mul(*factors[cut:])
    return None
