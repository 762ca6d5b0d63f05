"""Derivatives, limits and sums, from their definitions and with no rule of matrix calculus.

The variable is moved by a small quantity, the body is evaluated as a series in that quantity,
and the answer is one of its coefficients.
"""

from collections.abc import Callable, Sequence
from math import factorial

import sympy as sp
from flint import fmpq
from sympy.matrices.expressions.matexpr import MatrixElement

from eefsym.algebra.shapes import shape_of
from eefsym.errors import UnsupportedError
from eefsym.proof.instances.exact import matrices, numbers
from eefsym.proof.instances.exact.algebra import position
from eefsym.proof.instances.exact.evaluator import Evaluator, Rule
from eefsym.proof.instances.exact.matrices import Value
from eefsym.proof.instances.exact.numbers import ONE, ZERO, Infinite, Scalar, Undefined, Unsettled
from eefsym.proof.instances.exact.series import Series, Variable

_LIMIT_TERMS = (3, 6, 14)
_MAX_ORDER = 24
_MAX_SUMMANDS = 2000

Orders = Sequence[tuple[sp.Basic, int]]


def _derivative(at: Evaluator, node: sp.Derivative) -> Value:
    orders = [(variable, at.integer(count)) for variable, count in node.variable_count]
    if not all(0 <= count <= _MAX_ORDER for _, count in orders):
        raise Unsettled
    at(node.expr)  # a function has a derivative only where it has a value
    return _differentiated(at, node.expr, orders)


def _differentiated(at: Evaluator, body: sp.Basic, orders: Orders) -> Value:
    if not orders:
        return at(body)
    *earlier, (variable, count) = orders
    if count == 0:
        return _differentiated(at, body, earlier)
    if isinstance(variable, MatrixElement) and isinstance(variable.parent, sp.MatrixSymbol):
        row, col = position(at, variable)
        index = row * at(variable.parent).ncols() + col
        return _partial(at, body, earlier, variable.parent, index, count)
    if isinstance(variable, sp.Symbol):
        return _partial(at, body, earlier, variable, 0, count)
    if not isinstance(variable, sp.MatrixSymbol):
        raise UnsupportedError(f"cannot differentiate by {variable}: it is not a symbol")
    earlier.append((variable, count - 1))
    rows, cols = matrices.shape(at(variable))
    partials = [
        matrices.as_matrix(_partial(at, body, earlier, variable, index, 1))
        for index in range(rows * cols)
    ]
    if matrices.shape(partials[0]) == (1, 1) and not _is_jacobian(body, earlier):
        return matrices.matrix(rows, cols, [partial[0, 0] for partial in partials])
    return matrices.blocks([partials])


def _is_jacobian(body: sp.Basic, earlier: Orders) -> bool:
    """Whether the outputs form a vector, which at this instance may have just one entry."""
    vectors = [v for v, count in earlier if count and v.is_Matrix and v.shape != (1, 1)]
    return bool(vectors) or (shape_of(body) or (1, 1)) != (1, 1)


def _partial(
    at: Evaluator, body: sp.Basic, earlier: Orders, symbol: sp.Basic, index: int, count: int
) -> Value:
    """The derivative of order `count` by one entry of a symbol."""
    value = at(symbol)
    items = matrices.entries(value)
    is_real = symbol.is_real or (not at.setting.is_complex and numbers.is_real(items[index]))
    step = Variable(_rank(at), count + 1, from_above=False, is_real=bool(is_real))
    items[index] = Series(step, {0: items[index], 1: ONE}, count + 1)
    moved = matrices.matrix(*matrices.shape(value), items) if symbol.is_Matrix else items[0]

    def coefficient(x: Scalar) -> Scalar:
        if type(x) is Infinite:
            raise Undefined
        if type(x) is not Series or x.variable is not step:
            return ZERO
        if x.order <= count:
            raise Unsettled
        return x.coefficients.get(count, ZERO) * fmpq(factorial(count))

    inner = at.binding(symbol, moved, through_definitions=True)
    return matrices.mapped(coefficient, _differentiated(inner, body, earlier))


def _limit(at: Evaluator, node: sp.Limit) -> Value:
    body, symbol, target, side = node.args
    if not isinstance(symbol, sp.Symbol):
        raise UnsupportedError(f"cannot take a limit in {symbol}: it is not a scalar symbol")
    goal = at.scalar(target)
    if type(goal) is Infinite:
        return _approach(at, body, symbol, {-1: fmpq(goal.direction)})
    first, *other = (
        _approach(at, body, symbol, {0: goal, 1: ONE if mark == "+" else -ONE})
        for mark in str(side)
    )
    if other and not matrices.is_zero(matrices.subtract(first, other[0])):
        raise Undefined
    return first


def _approach(at: Evaluator, body: sp.Basic, symbol: sp.Basic, path: dict[int, Scalar]) -> Value:
    """The limit along a path in t, with more terms each time that cancellation eats them all."""
    rank = _rank(at)
    for terms in _LIMIT_TERMS:
        log = Series(Variable(rank - 1, terms, from_above=True), {-1: -ONE})
        small = Variable(rank, terms, from_above=True, log=log, exponential=[])
        inner = at.binding(symbol, Series(small, path), through_definitions=True)
        try:
            return matrices.mapped(lambda x: _end(x, rank - 1), inner(body))
        except Unsettled:
            continue
    raise Unsettled


def _end(x: Scalar, lowest_rank: int) -> Scalar:
    while type(x) is Series and x.rank >= lowest_rank:
        if (pole := x.pole()) is not None:
            return Infinite(numbers.sign(pole))
        x = x.coefficients.get(0, ZERO)
    return x


def _rank(at: Evaluator) -> int:
    """Above that of every enclosing variable, with room for a logarithm and an exponential."""
    return 10 + 3 * at.depth


def _accumulated(combine: Callable[[Value, Value], Value], empty: Scalar) -> Rule:
    def over(at: Evaluator, body: sp.Basic, limits: Sequence[sp.Tuple]) -> Value:
        if not limits:
            return at(body)
        index, *bounds = limits[-1]
        if any(bound.is_infinite for bound in bounds):
            raise UnsupportedError("cannot evaluate a sum or product of infinitely many terms")
        first, last = map(at.integer, bounds)
        if not 0 <= last - first + 1 <= _MAX_SUMMANDS:
            raise Unsettled  # conventions differ on a range that runs backwards
        total = None
        for k in range(first, last + 1):
            term = over(at.binding(index, fmpq(k), through_definitions=False), body, limits[:-1])
            total = term if total is None else matrices.bounded(combine(total, term))
        if total is None and shape_of(body):
            raise Unsettled
        return empty if total is None else total

    return lambda at, node: over(at, node.function, node.limits)


RULES: dict[type, Rule] = {
    sp.Derivative: _derivative,
    sp.Limit: _limit,
    sp.Sum: _accumulated(matrices.add, ZERO),
    sp.Product: _accumulated(matrices.multiply, ONE),
}
