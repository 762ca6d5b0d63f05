"""Integrals: of polynomials and bells exactly, and of other scalars between finite ends by Arb."""

from contextlib import suppress
from math import prod
from typing import Any

from flint import acb, arb, ctx

from eefsym import terms as t
from eefsym.budget import charge
from eefsym.exact import integrals, matrices, numbers
from eefsym.exact.matrices import Value
from eefsym.exact.numbers import ZERO, Infinite, Irrational, Scalar, Undefined, Unsettled
from eefsym.exact.polynomials import indeterminate
from eefsym.exact.special import MEROMORPHIC
from eefsym.proof.instances.evaluation.evaluator import Evaluator, unbound
from eefsym.terms import Term

_BITS, _MAX_CALLS = 64, 2000  # an integral that needs more is left unsettled
_MAX_AXES = 4  # entries of a variable that ranges over a whole space
_WIDEST = 1e-6  # of a result that is worth having


def integral(at: Evaluator, domain: Term, lam: Term) -> Value:
    low, high = map(at, domain.args)
    if not (numbers.is_real(low) and numbers.is_real(high)):
        raise Undefined
    if Infinite in (type(low), type(high)):
        return _improper(at, lam, low, high)
    with suppress(Unsettled):
        body = at.body(lam, low + (high - low) * indeterminate(at.rank, 0))
        areas = matrices.mapped(lambda x: integrals.over_unit_interval(x, at.rank), body)
        return _as_real(lam, matrices.multiply(high - low, areas))
    variable, body = unbound(lam)

    def on_balls(term: Term, x: Any, analytic: bool) -> Any:
        """Arb sets `analytic` where it needs a ball that is not finite on a branch cut."""
        if not term.is_scalar:
            raise Unsettled
        if term is variable or variable not in term.symbols:
            return x if term is variable else _ball(at(term))
        if term.op.name not in ("add", "mul", "power", "log", "abs", "exp", *MEROMORPHIC):
            raise Unsettled
        charge(0.2)
        first, *rest = (on_balls(arg, x, analytic) for arg in term.args)
        if term.op in (t.ADD, t.MUL):
            return (sum if term.op is t.ADD else prod)(rest, start=first)
        if term.op is t.ABS and term.args[0].surely("real"):
            return first.real_abs(analytic=analytic)
        if term.op not in (t.POWER, t.LOG, t.ABS):
            return getattr(first, term.op.name)()
        if term.op is t.POWER and rest[0].is_exact() and rest[0].contains_integer():
            return first ** rest[0]
        if not term.args[0].surely("real"):
            raise Unsettled
        if x.imag.is_zero() and first.real < 0:
            raise Undefined if term.op is t.LOG or t.is_root(term) else Unsettled
        return first.pow(*rest, analytic=analytic) if rest else first.log(analytic=analytic)

    failures: list[BaseException] = []

    def integrand(x: Any, analytic: bool) -> Any:
        """No exception may pass through Arb, so the first is kept until it has returned."""
        try:
            return acb(arb.nan()) if failures else on_balls(body, x, analytic)
        except BaseException as failure:
            failures.append(failure)
            return acb(arb.nan())

    with numbers.PRECISION_LOCK, ctx.workprec(_BITS):
        on_balls(body, (_ball(low) + _ball(high)) / 2, False)
        ball = acb.integral(integrand, _ball(low), _ball(high), eval_limit=_MAX_CALLS)
    if failures:
        raise failures[0]
    if not ball.rad() < _WIDEST * (1 + ball.abs_lower()):
        raise Unsettled
    real, imag = Irrational(lambda: ball.real, None), Irrational(lambda: ball.imag, None)
    return real if body.surely("real") else numbers.Complex(real, imag)


def over_space(at: Evaluator, domain: Term, lam: Term) -> Value:
    variable = unbound(lam)[0]
    rows, cols = at.shape(variable)
    if variable.op is not t.SYMBOL or t.traits(variable) != ("real",) or rows * cols > _MAX_AXES:
        raise Unsettled
    point = matrices.tabulate(rows, cols, lambda i, j: indeterminate(at.rank, i * cols + j))
    try:
        body = at.body(lam, point)
    except Unsettled:
        if rows * cols > 1 or not lam.uses(t.ABS, t.SIGN, t.PIECEWISE):
            raise
        return matrices.add(_outwards(at, lam, ZERO, 1), _outwards(at, lam, ZERO, -1))
    areas = matrices.mapped(lambda x: integrals.over_space(x, at.rank, rows * cols), body)
    return _as_real(lam, areas)


def _improper(at: Evaluator, lam: Term, low: Scalar, high: Scalar) -> Value:
    if type(low) is not Infinite and high.direction > 0:
        return _outwards(at, lam, low, 1)
    if type(high) is not Infinite and low.direction < 0:
        return _outwards(at, lam, high, -1)
    if type(low) is type(high) and low.direction < high.direction:
        return over_space(at, t.SPACE(), lam)
    raise Unsettled


def _outwards(at: Evaluator, lam: Term, end: Scalar, side: int) -> Value:
    """The integral over the half line on one side of a point."""
    body = at.body(lam, end + side * indeterminate(at.rank, 0, is_positive=True))
    return _as_real(lam, matrices.mapped(lambda x: integrals.over_half_line(x, at.rank), body))


def _as_real(lam: Term, total: Value) -> Value:
    """A real wave is a sum of complex ones, whose imaginary parts no ball shows to cancel."""
    is_complex = numbers.Complex in map(type, matrices.entries(total))
    return matrices.part(0, total) if is_complex and lam.surely("real") else total


def _ball(x: Scalar) -> Any:
    return acb(*map(numbers.rough, numbers.parts(x)))
