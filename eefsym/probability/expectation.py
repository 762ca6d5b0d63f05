"""Means under a Gaussian: of polynomials, and of those times the exponential of a quadratic."""

import sympy as sp
from sympy.core.relational import Relational

from eefsym.algebra import build
from eefsym.algebra.claim import Claim, make_claim, read_expression, subexpressions
from eefsym.algebra.dependence import constraints_on, reached, tied_to, written_out
from eefsym.algebra.derivatives import differentiate, has_derivatives, with_formulas
from eefsym.algebra.shapes import describe, shape_of
from eefsym.algebra.tidy import product, shaped_like, transpose, zero_like
from eefsym.budget import FULL, bounded, deadline
from eefsym.errors import InputError, UnsupportedError
from eefsym.probability.covariance import Givens, is_definite, is_proved
from eefsym.probability.gaussian import Gaussian, Given, check_alike, closed_form, total
from eefsym.probability.moments import polynomial_mean


def expect(
    expr: sp.Basic,
    x: sp.Basic,
    law: Gaussian,
    given: Given = (),
    simplified: bool = True,
    timeout: float | None = None,
) -> sp.Basic:
    """The mean of a scalar, vector or matrix over the symbol x, which has the given law.

    >>> n = sp.Symbol("n", integer=True, positive=True)
    >>> x = sp.MatrixSymbol("x", n, 1)
    >>> sp.expand(expect(sp.Trace(x.T * x) ** 2, x, Gaussian(0, sp.Identity(n))))
    n**2 + 2*n
    """
    check_alike(law)
    if not isinstance(x, sp.Symbol | sp.MatrixSymbol):
        raise InputError(f"a mean is taken over a symbol, not over {str(x)[:60]}")
    law.outcome(x)
    if law.mean.has(x) or law.cov.has(x):
        raise InputError(f"the law of {x} cannot depend on {x}")
    with deadline(timeout):
        with bounded("the mean", 4 * FULL):
            body, givens = _in_terms_of(read_expression(expr), x, law, given)
            formula = _mean(body, x, law, givens)
        return closed_form(formula, givens, simplified, symmetric=[law])


def _in_terms_of(
    expr: sp.Basic, x: sp.Basic, law: Gaussian, given: Given
) -> tuple[sp.Basic, Givens]:
    """The expression with x written out everywhere, and the givens that do not speak of x."""
    claim = make_claim(expr, expr, given)
    if has_derivatives(claim):
        claim = with_formulas(claim)[0]
    values = written_out(claim, x, x)
    _check_givens(claim, values, law)
    body = build.substitute(claim.lhs, values)
    logs = [node for node in subexpressions(body) if isinstance(node, sp.log) and node.has(x)]
    exponents = {node: _exponent(node.args[0], x) for node in logs}
    body = build.substitute(body, {node: e for node, e in exponents.items() if e is not None})
    return body, tuple(fact for fact in claim.given if not fact.has(*values))


def _check_givens(claim: Claim, moving: dict[sp.Basic, sp.Basic], law: Gaussian) -> None:
    """Refuse a given that makes another symbol of the expression random, or that restricts x.

    The model x = s + w may stand beside the law N(s, I), as long as the expression has no w.
    """
    x = next(iter(moving))
    fixed = reached(claim, sp.Tuple(law.mean, law.cov)) | claim.sizes
    if x in fixed:
        raise InputError(f"the law of {x} cannot depend on {x}")
    tied = tied_to(claim, x, fixed)
    if random := tied & reached(claim, claim.lhs, x):
        other = min(map(str, random))
        raise UnsupportedError(
            f"cannot take the mean over {x}: an equation in `given` ties {other} to it; define "
            f"{other} through {x}"
        )
    for fact in constraints_on(claim, moving):
        is_model = isinstance(fact, sp.Eq) and fact.has(*tied)
        restricts = isinstance(fact, Relational) and not isinstance(fact, sp.Ne) and not is_model
        if restricts and not _always_holds(fact, claim, moving):
            raise UnsupportedError(f"cannot take the mean over {x}: the given {fact} restricts it")


def _always_holds(fact: sp.Basic, claim: Claim, moving: dict[sp.Basic, sp.Basic]) -> bool:
    """Whether the givens about other symbols imply this one, but for its boundary."""
    others = [one for one in claim.given if not one.has(*moving)]
    sides = [build.substitute(side, moving) for side in fact.args]
    closed = sp.Rel(*sides, {">": ">=", "<": "<="}.get(fact.rel_op, fact.rel_op), evaluate=False)
    return is_proved(closed, tuple(others))


def _mean(expr: sp.Basic, x: sp.Basic, law: Gaussian, given: Givens) -> sp.Basic:
    if not expr.has(x):
        return expr
    if not any(node.has(x) for node in expr.atoms(sp.exp)):
        return polynomial_mean(expr, x, law)
    if isinstance(expr, sp.Add):
        return build.add(*[_mean(term, x, law, given) for term in expr.args])
    if isinstance(expr, sp.Pow) and expr.base.is_Add and expr.exp == 2:
        return _mean(expr.expand(deep=False), x, law, given)
    factors = list(expr.args) if isinstance(expr, sp.Mul) else [expr]
    for i, factor in enumerate(factors):
        if isinstance(factor, sp.Add) and any(node.has(x) for node in factor.atoms(sp.exp)):
            terms = [build.mul(*factors[:i], term, *factors[i + 1 :]) for term in factor.args]
            return build.add(*[_mean(term, x, law, given) for term in terms])
    exponents = [_exponent(factor, x) if factor.has(x) else None for factor in factors]
    rest = build.mul(*[f for f, e in zip(factors, exponents, strict=True) if e is None])
    exponent = build.add(*[e for e in exponents if e is not None])
    if law.circular or rest.has(sp.Adjoint, sp.conjugate, sp.re, sp.im, sp.Abs):
        raise UnsupportedError(f"cannot take the mean of {describe(expr)} with complex variables")
    scale, tilted = _tilt(law, exponent, x, given)
    return build.mul(scale, polynomial_mean(rest, x, tilted))


def _exponent(node: sp.Basic, x: sp.Basic) -> sp.Basic | None:
    """The log of a scalar that holds x only inside exponentials, such as a density ratio."""
    if shape_of(node):
        return None
    if not node.has(x):
        return sp.log(node) if node.is_nonpositive is not True else None
    if isinstance(node, sp.exp):
        return node.exp
    if isinstance(node, sp.Pow) and not node.exp.has(x):
        inner = _exponent(node.base, x)
        return None if inner is None else build.mul(node.exp, inner)
    parts = [_exponent(factor, x) for factor in node.args] if node.is_Mul else [None]
    return None if None in parts else build.add(*parts)


def _tilt(
    law: Gaussian, exponent: sp.Basic, x: sp.Basic, given: Givens
) -> tuple[sp.Basic, Gaussian]:
    """(Z, q) with exp(exponent) * law = Z * q, by completing the square."""
    gradient = differentiate(exponent, x)
    hessian = differentiate(gradient, x)
    if hessian.has(x):
        raise UnsupportedError(f"the exponent {describe(exponent)} is not quadratic in {x}")
    at_mean = {x: shaped_like(x, law.mean)}
    height, slope = (
        closed_form(build.substitute(part, at_mean), given, True, symmetric=[law])
        for part in (exponent, gradient)
    )
    cov, spread = law.cov, sp.S.One
    if hessian != zero_like(hessian):
        precision = closed_form(build.sub(build.inv(cov), hessian), given, True, [law])
        if not is_definite(precision, given):
            raise UnsupportedError(
                f"the mean is finite only if {describe(precision)} is positive definite; put "
                "that, or a range that implies it, in `given`"
            )
        cov = build.inv(precision)
        volumes = [closed_form(build.det(M), given, True, [law]) for M in (law.cov, precision)]
        spread = build.power(closed_form(build.mul(*volumes), given, True, [law]), -sp.S.Half)
    step = zero_like(slope) if slope == zero_like(slope) else product(cov, slope)
    gain = sp.S.Zero if step == zero_like(step) else build.trace(product(transpose(slope), step))
    scale = build.mul(spread, sp.exp(build.add(height, gain / 2)))
    return scale, Gaussian(total(law.mean, step), cov)
