"""Solve for an unknown that stands once in an equation, by undoing the operations around it."""

from collections.abc import Callable
from functools import reduce

import sympy as sp

from eefsym.proof.instances.exact import elementary, matrices, numbers
from eefsym.proof.instances.exact.evaluator import Evaluator
from eefsym.proof.instances.exact.matrices import Value
from eefsym.proof.instances.exact.numbers import ONE, Unsettled

_UNDO: dict[type, Callable[[Value], Value]] = {
    sp.Transpose: matrices.transpose,
    sp.Adjoint: matrices.adjoint,
    sp.conjugate: matrices.conjugate,
    sp.log: lambda x: elementary.exp(matrices.as_scalar(x)),
    sp.exp: lambda x: elementary.log(matrices.as_scalar(x)),
    sp.Abs: lambda x: x,
}


def isolate(
    at: Evaluator,
    node: sp.Basic,
    target: Value,
    unknown: sp.Basic,
    holds_unknown: Callable[[sp.Basic], bool],
    sign: int,
) -> Value:
    """A value of the unknown at which `node` equals `target`. Raises `NoValue` if there is none.

    `sign` chooses between the two values that a square or a modulus could have come from.
    """
    while node != unknown:
        if node in at.setting.definitions:
            node = at.setting.definitions[node]
            continue
        places = [k for k, arg in enumerate(node.args) if holds_unknown(arg)]
        if len(places) != 1:
            raise Unsettled
        target = _undo(at, node, places[0], target)
        if isinstance(node, sp.Abs) or (node.is_Pow and node.exp.is_even and places == [0]):
            target = matrices.multiply(ONE * sign, target)
        node = node.args[places[0]]
    return matrices.as_matrix(target) if unknown.is_Matrix else _entry(target)


def _undo(at: Evaluator, node: sp.Basic, place: int, target: Value) -> Value:
    before, after = node.args[:place], node.args[place + 1 :]
    if type(node) in _UNDO and len(node.args) == 1:
        return _UNDO[type(node)](target)
    if isinstance(node, sp.Add):
        rest = reduce(matrices.add, map(at, before + after))
        return matrices.subtract(target, rest)
    if isinstance(node, sp.Mul):
        left, right = (reduce(matrices.multiply, map(at, side), ONE) for side in (before, after))
        if not node.args[place].is_Matrix and node.is_Matrix:
            return _ratio(target, matrices.multiply(left, right))
        return matrices.multiply(matrices.multiply(_inverse(left), target), _inverse(right))
    if isinstance(node, sp.Pow | sp.MatPow):
        if node.exp == -1:
            return _inverse(target)
        if place == 0:
            return elementary.real_power(_entry(target), numbers.reciprocal(at.scalar(node.exp)))
        base = elementary.log(_entry(at(node.base)))
        return elementary.log(_entry(target)) * numbers.reciprocal(base)
    raise Unsettled


def _inverse(x: Value) -> Value:
    return matrices.pseudoinverse(x) if matrices.is_matrix(x) else numbers.reciprocal(x)


def _ratio(multiple: Value, of: Value) -> Value:
    return matrices.entries(multiple)[0] * numbers.reciprocal(matrices.entries(of)[0])


def _entry(x: Value) -> Value:
    first, *rest = matrices.entries(x)
    if rest:
        raise Unsettled
    return first
