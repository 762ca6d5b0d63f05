"""Inverses that exist only at special sizes, such as that of x x' for a vector x."""

from collections.abc import Iterator
from functools import cache
from itertools import islice, permutations

import sympy as sp
from sympy.core.relational import Relational

from eefsym.algebra.claim import Claim, subexpressions
from eefsym.algebra.shapes import describe, shape_of
from eefsym.errors import UnsupportedError

MAX_ORDERS = 120  # every order of five sizes


def check_sizes_are_free(claim: Claim) -> None:
    """Refuse a claim whose inverses force two sizes to be equal, or one to be small.

    A claim is about the points where its sides are defined, so there it could hold by accident.
    The sizes are tried far apart, in each order that the givens allow.
    """
    needs = {m: _rank(m, claim) >= shape_of(m)[0] for m in _inverted(claim)}  # type: ignore[index]
    needs = {matrix: need for matrix, need in needs.items() if need is not sp.true}
    if not needs:
        return
    sizes = sorted(claim.sizes, key=str)
    stated = [g for g in claim.given if isinstance(g, Relational) and _is_on_sizes(g, claim)]
    stated += [extent > 0 for extent in claim.extents]
    values = [sp.Integer(100**power) for power in range(1, len(sizes) + 1)]
    points = [dict(zip(sizes, o, strict=True)) for o in islice(permutations(values), MAX_ORDERS)]
    points = [point for point in points if all(fact.subs(point) for fact in stated)]
    for matrix, need in needs.items():
        if points and not (points := [point for point in points if need.subs(point)]):
            raise UnsupportedError(f"{describe(matrix)} is singular, except at special sizes")


def _is_on_sizes(given: sp.Basic, claim: Claim) -> bool:
    return given.free_symbols <= claim.sizes and not given.has(sp.MatrixExpr)


def _inverted(claim: Claim) -> Iterator[sp.Basic]:
    """The matrices that are inverted, or whose determinant is a divisor or under a logarithm."""
    for node in subexpressions(claim.lhs, claim.rhs, *claim.given):
        is_inverse = isinstance(node, sp.MatPow | sp.Pow) and node.exp.is_negative
        if is_inverse and shape_of(node):
            yield node.base
        elif is_inverse or isinstance(node, sp.log):
            for factor in sp.Mul.make_args(node.args[0]):
                if isinstance(factor, sp.Determinant) and shape_of(factor.arg):
                    yield factor.arg


def _rank(matrix: sp.Basic, claim: Claim) -> sp.Expr:
    """An upper bound on the rank, from the shapes alone."""

    @cache
    def bound(expr: sp.Basic) -> sp.Expr:
        if expr in claim.definitions and shape_of(claim.definitions[expr]):
            return bound(claim.definitions[expr])
        if isinstance(expr, sp.MatAdd | sp.MatMul | sp.Transpose | sp.Adjoint):
            parts = [bound(arg) for arg in expr.args if shape_of(arg)] or [sp.S.One]
            return sp.Add(*parts) if expr.is_MatAdd else sp.Min(*parts, evaluate=False)
        return sp.S.One if isinstance(expr, sp.OneMatrix) else sp.Min(*shape_of(expr) or (1,))

    return bound(matrix)
