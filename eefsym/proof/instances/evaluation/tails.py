"""Infinite sums and limits of sequences: those that end, and geometric or exponential ones."""

from contextlib import suppress
from itertools import pairwise
from math import comb, factorial, prod
from typing import Any

from flint import fmpq, fmpq_mat, fmpq_poly

from eefsym import terms as t
from eefsym.exact import elementary, matrices, numbers, series
from eefsym.exact.matrices import Value
from eefsym.exact.numbers import ONE, ZERO, NoValue, Undefined, Unsettled
from eefsym.exact.polynomials import indeterminate
from eefsym.proof.instances.evaluation.evaluator import Evaluator, unbound
from eefsym.terms import Term

_HEAD = 6  # a sum that ends must do so after this many terms
# The highest order of a linear recurrence that the terms of a series are fitted to.
_MAX_ORDER = 40
_LINEAR = (t.ADD, t.BLOCK, t.TRACE, t.TRANSPOSE, t.CONJUGATE)
_MULTILINEAR = (t.MUL, t.KRON, t.HADAMARD)


def infinite_sum(at: Evaluator, domain: Term, lam: Term) -> Value:
    """It is undefined where it diverges."""
    later, body = at.inside(lam, _HEAD - 1 + indeterminate(at.rank, 0, is_positive=True))
    if _vanishes(later, body) and all(map(later, t.needs(body))):
        return matrices.total(*(at.body(lam, fmpq(k)) for k in range(_HEAD)))
    if lam.is_scalar and (found := _over_factorials(at, *unbound(lam))) is not None:
        return found
    if _order(at, *unbound(lam)) == 1 and lam.is_scalar:  # its ratio may be any number
        first, second = (at.body(lam, fmpq(k)) for k in range(2))
        if not numbers.is_zero(first):
            ratio = second * numbers.reciprocal(first)
            if numbers.sign(ONE - elementary.modulus(series.centre(ratio))) <= 0:
                raise Undefined
            return first * numbers.reciprocal(ONE - ratio)
    return _abel(at, lam, 0, fmpq_poly([1]))


def _over_factorials(at: Evaluator, k: Term, body: Term) -> Value | None:
    """The sum of p(k) r^k / (k + c)! for a polynomial p, by Newton's series for p about -c."""
    factors = t.split_product(body)[0]
    divisors = [f for f in factors if f.op is t.POWER and f.args[1] is -t.ONE and k in f.symbols]
    if len(divisors) != 1 or (call := divisors[0].args[0]).op.name not in ("factorial", "gamma"):
        return None
    shift = t.expanded(call.args[0] - k - int(call.op.name == "gamma"))
    if shift.op is not t.NUMBER or shift.data not in range(_HEAD):
        return None
    c, rest = int(shift.data), [factor for factor in factors if factor not in divisors]
    geometric = [factor for factor in rest if _order(at, k, factor) == 1]
    polynomial = t.MUL(*(factor for factor in rest if factor not in geometric))
    monomials = t.polynomial(polynomial)
    if any(atom is not k and k in atom.symbols for monomial in monomials for atom in monomial):
        raise Unsettled
    first, second = (at.body(t.bind(k, t.MUL(*geometric)), fmpq(i)) for i in range(2))
    if numbers.is_zero(second):
        raise Unsettled
    ratio, total = second * numbers.reciprocal(first), ZERO
    degree = max((monomial.count(k) for monomial in monomials), default=0)
    values = [at.body(t.bind(k, polynomial), fmpq(i - c)) for i in range(degree + 1)]
    terms = [
        elementary.integer_power(ratio, i) * fmpq(1, factorial(i)) for i in range(degree + c + 1)
    ]
    for j in range(degree + 1):
        head = sum((terms[i] * comb(i, j) for i in range(c)), ZERO)
        total += values[0] * (terms[j] * elementary.exp(ratio) - head)
        values = [later - earlier for earlier, later in pairwise(values)]
    return first * total * elementary.integer_power(ratio, -c)


def sequence_limit(at: Evaluator, lam: Term) -> Value:
    """The sum of the differences, which the generating function times 1 - z has as its terms."""
    return _abel(at, lam, 1, fmpq_poly([1, -1]))


def _vanishes(at: Evaluator, term: Term) -> bool:
    with suppress(Unsettled):
        return matrices.is_zero(at(term))
    if term.op is t.TOTAL and term.args[0].op is t.COUNT:  # as a convolution of two families does
        later = _HEAD - 1 + indeterminate(at.rank, 0, is_positive=True)
        indices = (later, *map(fmpq, range(_HEAD)))
        with suppress(NoValue):  # some of these may lie past the end of the range
            return all(_vanishes(*at.inside(term.args[1], index)) for index in indices)
        return False
    parts = (_vanishes(at, arg) for arg in term.args)
    return all(parts) if term.op in _LINEAR else term.op in _MULTILINEAR and any(parts)


def _abel(at: Evaluator, lam: Term, start: int, factor: Any) -> Value:
    """The value at 1 of the generating function times a factor, if it converges there."""
    first = at.body(lam, fmpq(start))
    order = 2 * _order(at, *unbound(lam))  # twice, for the real and the imaginary parts
    if order > _MAX_ORDER:
        raise Unsettled
    terms = [matrices.real_entries(at.body(lam, fmpq(start + k))) for k in range(2 * order)]
    sums = []
    for sequence in map(list, zip(*terms, strict=True)):
        if any(type(x) is not fmpq for x in sequence):
            raise Unsettled
        hankel = fmpq_mat([sequence[k : k + order + 1] for k in range(order)])
        recurrence = hankel.numer_denom()[0].nullspace()[0]
        bottom = fmpq_poly([recurrence[k, 0] for k in range(order, -1, -1)])
        top = fmpq_poly((bottom * fmpq_poly(sequence)).coeffs()[:order]) * factor
        common = top.gcd(bottom)
        top, bottom = top // common, bottom // common
        with numbers.PRECISION_LOCK:
            poles = [abs(root) for root, _ in bottom.complex_roots()]
        if not all(pole > 1 for pole in poles):
            is_sure = any(pole < 1 for pole in poles) or not bottom(1) * bottom(-1)
            raise Undefined if is_sure else Unsettled
        sums.append(top(ONE) / bottom(ONE))
    items = list(map(numbers.complex_number, sums[::2], sums[1::2]))
    return matrices.matrix(*matrices.shape(first), items)


def _order(at: Evaluator, k: Term, term: Term) -> int:
    """The length of a linear recurrence in k, with constant coefficients, that all entries obey."""
    if term is k or k not in term.symbols:
        return 2 if term is k else 1
    if term.op in _LINEAR + _MULTILINEAR:
        return (sum if term.op in _LINEAR else prod)(_order(at, k, arg) for arg in term.args)
    if term.op in (t.POWER, t.EXP):
        base, exponent = (t.E, *term.args)[-2:]
        if exponent.op is t.NUMBER and exponent.data in range(_MAX_ORDER):
            return _order(at, k, base) ** int(exponent.data)
        slope = t.expanded(t.substitute(exponent, {k: k + 1}) - exponent)
        is_linear = all(x is k or k not in x.symbols for m in t.polynomial(exponent) for x in m)
        if is_linear and k not in base.symbols | slope.symbols:
            return matrices.shape(at(base**slope))[0]
    raise Unsettled
