"""Solve for an unknown that stands once in an equation, by undoing the operations around it."""

from collections.abc import Callable

from eefsym import terms as t
from eefsym.exact import elementary, matrices, numbers
from eefsym.exact.matrices import Value
from eefsym.exact.numbers import ONE, Unsettled
from eefsym.proof.instances.evaluation.evaluator import Evaluator
from eefsym.terms import Term

_UNDO: dict[t.Operator, Callable[[Value], Value]] = {
    t.TRANSPOSE: matrices.transpose,
    t.CONJUGATE: matrices.conjugate,
    t.PINV: matrices.pseudoinverse,
    t.LOG: lambda x: elementary.exp(_entry(x)),
    t.EXP: lambda x: elementary.log(_entry(x)),
    t.ABS: lambda x: x,
}


def isolate(
    at: Evaluator,
    term: Term,
    target: Value,
    unknown: Term,
    holds_unknown: Callable[[Term], bool],
    sign: int,
) -> Value:
    """A value of the unknown at which `term` equals `target`. Raises `NoValue` if there is none.

    `sign` chooses between the two values that a square or a modulus could have come from.
    """
    while term is not unknown:
        if term in at.definitions:
            term = at.definitions[term]
            continue
        places = [k for k, arg in enumerate(term.args) if holds_unknown(arg)]
        if len(places) != 1:
            raise Unsettled
        if term.op is not t.APPLY or places != [0]:
            target = _undo(at, term, places[0], target)
        is_even = term.op is t.POWER and term.args[1].data in range(-98, 99, 2)
        if term.op is t.ABS or is_even:
            target = matrices.multiply(ONE * sign, target)
        term = term.args[places[0]]
    return _entry(target) if unknown.is_scalar else matrices.as_matrix(target)


def _undo(at: Evaluator, term: Term, place: int, target: Value) -> Value:
    before, after = term.args[:place], term.args[place + 1 :]
    if term.op in _UNDO:
        return _UNDO[term.op](target)
    if term.op is t.ADD:
        return matrices.subtract(target, matrices.total(*map(at, before + after)))
    if term.op is t.MUL:
        left, right = (matrices.product(ONE, *map(at, side)) for side in (before, after))
        if term.args[place].is_scalar:
            return _ratio(target, matrices.multiply(left, right))
        return matrices.product(_inverse(left), target, _inverse(right))
    if term.op is t.POWER:
        base, exponent = term.args
        if exponent is t.as_term(-1):
            return _inverse(target)
        if place == 0:
            return elementary.real_power(_entry(target), numbers.reciprocal(at(exponent)))
        return elementary.log(_entry(target)) * numbers.reciprocal(elementary.log(_entry(at(base))))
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
