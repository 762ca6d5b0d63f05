"""Sums, products, integrals, means and for-alls, with no rule of the index calculus.

Where a variable has infinitely many values, the body is evaluated once, at an indeterminate.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, product
from math import prod
from typing import Any

from flint import fmpq

from eefsym import terms as t
from eefsym.exact import elementary, integrals, matrices, numbers, properties, series
from eefsym.exact.bells import Bells
from eefsym.exact.matrices import Matrix, Value
from eefsym.exact.numbers import HALF, IMAGINARY_UNIT, ZERO, Scalar, Undefined, Unsettled
from eefsym.exact.polynomials import indeterminate, integrated
from eefsym.proof.instances.evaluation.divergence import seems_to_diverge
from eefsym.proof.instances.evaluation.evaluator import Evaluator, Opaque, Rule, unbound
from eefsym.proof.instances.evaluation.quadrature import integral, over_space
from eefsym.proof.instances.evaluation.tails import infinite_sum
from eefsym.terms import Term

_MAX_SUMMANDS = 2000  # that are added one by one
_MAX_COINS = 8  # each doubles the outcomes that a mean runs through


def members(at: Evaluator, binder: Term) -> Iterator[Scalar]:
    """The integers of a finite count. With none, what does not vary must still be defined."""
    domain = binder.args[0]
    length = numbers.whole(at(domain.args[0]))
    if length > _MAX_SUMMANDS:
        raise Unsettled
    if not length and not all(at(need) for need in t.needs(binder) if domain not in need.args):
        raise Undefined
    return map(fmpq, range(length))


def _total(at: Evaluator, term: Term) -> Value:
    domain, lam = term.args
    if t.is_finite_count(domain):
        parts = [at.body(lam, k) for k in members(at, term)]
        return matrices.total(*parts or [matrices.filled(ZERO, at(term.rows), at(term.cols))])
    try:
        if domain.op in _OVER:
            return _OVER[domain.op](at, domain, lam)
    except Unsettled:
        pass
    raise Undefined if seems_to_diverge(at, term) else Opaque


def _product(at: Evaluator, term: Term) -> Value:
    domain, lam = term.args
    if not t.is_finite_count(domain):
        raise Opaque
    factors = [at.body(lam, k) for k in members(at, term)]
    return matrices.product(*factors or [matrices.identity(at.shape(term)[0])])


def _for_all(at: Evaluator, term: Term) -> bool:
    domain, lam = term.args
    if t.is_finite_count(domain):
        return False not in [at.body(lam, k) for k in members(at, term)]
    variable, serials = unbound(lam)[0], count()
    if variable.op is t.FUNCTION:
        raise Opaque

    def anything(*place: int) -> Scalar:
        real = indeterminate(at.rank, next(serials), variable.surely("positive"))
        if variable.surely("real"):
            return real
        return real + IMAGINARY_UNIT * indeterminate(at.rank, next(serials))

    if not at.body(lam, matrices.tabulate(*at.shape(variable), anything)):
        raise Unsettled  # the domain may be empty
    return True


def _mean(at: Evaluator, law: Term, lam: Term) -> Value:
    """Each draw is the mean, plus fixed axes times independent numbers with a mean of 0.

    Under `MOMENTS` such a number takes two values that are not opposite, so the law is skew.
    """
    mean, cov = map(at, law.args)
    variable, axes = unbound(lam)[0], axes_of(matrices.as_matrix(cov))
    if set(t.traits(variable)) - {"real", "holomorphic"}:
        raise Unsettled
    is_circular = law.op is t.GAUSSIAN and law.data
    if is_circular:
        turned = [(matrices.multiply(IMAGINARY_UNIT, axis), var) for axis, var in axes]
        axes = [(axis, var * HALF) for axis, var in axes + turned]
    if variable.surely("real") and (is_circular or not properties.satisfies(mean, "real")):
        raise Undefined
    is_real = variable.surely("real") or not law.data
    if is_real and not properties.satisfies(cov, "real"):
        raise Undefined
    variances: list[Scalar] = []
    places: dict[Any, int] = {}

    def body(number: Callable[[int], Scalar]) -> Value:
        def draw(at: Evaluator, values: list[Value]) -> Value:
            if any(type(x) is not fmpq for x in values):
                raise Unsettled
            if (first := places.setdefault(tuple(values), len(variances))) == len(variances):
                variances.extend(variance for _, variance in axes)
            steps = (matrices.multiply(number(k), axis) for k, (axis, _) in enumerate(axes, first))
            return matrices.total(mean, *steps)

        return at.body(lam, draw if variable.op is t.FUNCTION else draw(at, []))

    def moment(number: int, power: int) -> Scalar:
        if law.op is t.MOMENTS:
            outcomes = _coin(variances[number])
            return sum((p * elementary.integer_power(x, power) for x, p in outcomes), ZERO)
        pairings = 0 if power % 2 else prod(range(1, power, 2))
        return elementary.integer_power(variances[number], power // 2) * pairings

    def mean_of(x: Scalar) -> Scalar:
        if law.op is t.GAUSSIAN and type(x) is Bells and x.rank > at.rank:
            return integrals.gaussian_mean(x, at.rank, variances)
        return integrated(x, at.rank, moment)

    try:
        return matrices.mapped(mean_of, body(partial(indeterminate, at.rank)))
    except Unsettled:
        if law.op is t.GAUSSIAN:
            raise
    body(lambda number: _coin(variances[number])[0][0])  # finds the members that are drawn
    if (coins := len(variances)) > _MAX_COINS:
        raise Unsettled

    def weighted(tosses: tuple[tuple[Scalar, Scalar], ...]) -> Value:
        value = body(lambda number: tosses[number][0] if number < coins else ZERO)
        return matrices.product(*(chance for _, chance in tosses), value)

    result = matrices.total(*map(weighted, product(*map(_coin, variances))))
    if len(variances) > coins:
        raise Unsettled
    return result


def _coin(variance: Scalar) -> list[tuple[Scalar, Scalar]]:
    """Two values with their chances, whose mean is 0."""
    high = variance + 1
    low = variance * numbers.reciprocal(high)
    scale = numbers.reciprocal(high + low)
    return [(high, low * scale), (-low, high * scale)]


def axes_of(cov: Matrix) -> list[tuple[Matrix, Scalar]]:
    """Columns c and positive numbers d such that the covariance is the sum of d c c'."""
    if not all(map(series.is_flat, properties.DEFECTS["hermitian"](cov).entries())):
        raise Undefined
    axes, size = [], cov.nrows()
    for k in range(size):
        column = matrices.multiply(cov, matrices.unit(fmpq(size), fmpq(k)))
        variance = numbers.parts(column[k, 0])[0]
        if numbers.sign(variance) > 0:
            axes.append((axis := matrices.multiply(numbers.reciprocal(variance), column), variance))
            cov = matrices.subtract(cov, matrices.multiply(column, matrices.adjoint(axis)))
        elif not matrices.is_zero(column):
            raise Undefined
    return axes


_OVER: dict[t.Operator, Callable[[Evaluator, Term, Term], Value]] = {
    t.COUNT: infinite_sum,
    t.INTERVAL: integral,
    t.SPACE: over_space,
    t.GAUSSIAN: _mean,
    t.MOMENTS: _mean,
}
RULES: dict[t.Operator, Rule] = {t.TOTAL: _total, t.PRODUCT: _product, t.FOR_ALL: _for_all}
