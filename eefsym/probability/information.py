"""Entropies and divergences, in nats, and the family that joins two laws.

The laws are Gaussians, or are of one exponential family. A Gaussian's formulas follow from the
Gaussian integral and E (x - m)(x - m)' = C.
"""

from typing import Any

import sympy as sp

from eefsym.algebra import build
from eefsym.algebra.claim import read_expression, read_givens
from eefsym.algebra.shapes import describe
from eefsym.algebra.tidy import product
from eefsym.budget import deadline
from eefsym.errors import InputError, UndefinedError, UnsupportedError
from eefsym.probability.definiteness import Givens, is_singular, refuse_indefinite
from eefsym.probability.expectation import expectation
from eefsym.probability.exponential import short
from eefsym.probability.families import of_one_family
from eefsym.probability.gaussian import Gaussian, Given, check_alike, closed_form, scaled_sum, total


def entropy(
    p: Any, given: Given = (), simplified: bool = True, timeout: float | None = None
) -> sp.Basic:
    """The differential entropy; -oo for a singular covariance.

    >>> sp.simplify(entropy(Gaussian(0, 4)) - entropy(Gaussian(0, 1)))
    log(2)
    """
    with deadline(timeout):
        if laws := of_one_family(p):
            return short(laws[0].cross_entropy_formula(*laws), laws, given, simplified)
        check_alike(p)
        givens = read_givens(given)
        if simplified and is_singular(p.cov, givens):
            return -sp.oo
        return closed_form(scaled_sum(p.weight, p.log_volume(), p.size), givens, simplified, [p])


def cross_entropy(
    p1: Any,
    p0: Any,
    given: Given = (),
    simplified: bool = True,
    timeout: float | None = None,
) -> sp.Basic:
    """The mean of -log p0 under p1, which may be singular."""
    with deadline(timeout):
        if laws := of_one_family(p1, p0):
            return short(laws[0].cross_entropy_formula(laws[1]), laws, given, simplified)
        check_alike(p1, p0)
        givens = read_givens(given)
        _require_densities([p0] * simplified, givens)
        formula = scaled_sum(p0.weight, p0.log_volume(), *_mean_distance(p1, p0))
        return closed_form(formula, givens, simplified, definite=[p0], symmetric=[p1])


def kl(
    p1: Any,
    p0: Any,
    given: Given = (),
    simplified: bool = True,
    timeout: float | None = None,
) -> sp.Basic:
    """D(p1 || p0), the mean of log(p1/p0) under p1; oo if just one covariance is singular.

    >>> kl(Gaussian(3, 1), Gaussian(0, 1))
    9/2
    """
    with deadline(timeout):
        if laws := of_one_family(p1, p0):
            return short(laws[0].kl_formula(laws[1]), laws, given, simplified)
        check_alike(p1, p0)
        givens = read_givens(given)
        if simplified:
            if p1 == p0:
                refuse_indefinite(p1.cov, givens)
                return sp.S.Zero
            singular = [is_singular(law.cov, givens) for law in (p1, p0)]
            if all(singular):
                raise UnsupportedError(
                    "both covariances are singular; map the laws to their common range with .affine"
                )
            if any(singular):
                return sp.oo
        terms = *_mean_distance(p1, p0), -p0.size, p0.log_det(), build.neg(p1.log_det())
        return closed_form(scaled_sum(p0.weight, *terms), givens, simplified, [p1, p0])


def divergence(p1: Gaussian, p0: Gaussian, x: sp.Basic) -> sp.Basic:
    """`kl` unevaluated: the mean of log(p1/p0) as x has the law p1. Neither law may hold x."""
    if p0.mean.has(x) or p0.cov.has(x):
        raise InputError(f"a law of {x} cannot depend on {x}")
    ratio = build.sub(*(law.logpdf(x, simplified=False) for law in (p1, p0)))
    return expectation(ratio, x, p1)


def mutual_information(
    matrix: sp.Basic,
    prior: Gaussian,
    noise: Gaussian,
    given: Given = (),
    simplified: bool = True,
    timeout: float | None = None,
) -> sp.Basic:
    """I(x; theta) for x = matrix * theta + w. The prior may be singular.

    >>> mutual_information(1, Gaussian(0, 3), Gaussian(0, 1))
    log(2)
    """
    with deadline(timeout):
        check_alike(prior)
        check_alike(noise)
        givens = read_givens(given)
        _require_densities([noise] * simplified, givens)
        data = prior.affine(matrix, simplified=False) + noise
        formula = scaled_sum(noise.weight, data.log_det(), build.neg(noise.log_det()))
        return closed_form(formula, givens, simplified, definite=[noise, data], symmetric=[prior])


def embed(
    p1: Any,
    p0: Any,
    eta: sp.Basic,
    given: Given = (),
    simplified: bool = True,
    timeout: float | None = None,
) -> Any:
    """The law proportional to p1**eta * p0**(1 - eta), for 0 <= eta <= 1.

    >>> embed(Gaussian(4, 1), Gaussian(0, 1), sp.Rational(1, 4)).mean
    1
    """
    with deadline(timeout):
        eta, givens = _path(p1, p0, eta, given, simplified)
        if eta in (0, 1):
            return p1 if eta else p0
        if laws := of_one_family(p1, p0):
            blend = laws[0].from_natural(*laws[0].blend(laws[1], eta))
            return blend.with_parameters(
                short(each, laws, givens, simplified) for each in blend.parameters
            )
        precision = product(eta, build.inv(p1.cov))
        cov = build.inv(build.add(precision, product(1 - eta, build.inv(p0.cov))))
        cov = closed_form(p0.cov if p1.cov == p0.cov else cov, givens, simplified, [p1, p0])
        shift = Gaussian(p0.deviation(p1.mean), cov, p0.circular)
        mean = total(p0.mean, (product(cov, precision) * shift).mean)
        return Gaussian(closed_form(mean, givens, simplified, [p1, p0]), cov, p0.circular)


def log_normalizer(
    p1: Any,
    p0: Any,
    eta: sp.Basic,
    given: Given = (),
    simplified: bool = True,
    timeout: float | None = None,
) -> sp.Basic:
    """The log of the integral of p1**eta * p0**(1 - eta), for 0 <= eta <= 1.

    >>> log_normalizer(Gaussian(2, 1), Gaussian(0, 1), sp.Rational(1, 2))
    -1/2
    """
    with deadline(timeout):
        eta, givens = _path(p1, p0, eta, given, simplified)
        if laws := of_one_family(p1, p0):
            return short(laws[0].log_normalizer_formula(laws[1], eta), laws, givens, simplified)
        cov = build.add(product(eta, p0.cov), product(1 - eta, p1.cov))
        blend = Gaussian(p0.mean, cov, p0.circular)
        formula = scaled_sum(
            -p0.weight,
            build.mul(eta, 1 - eta, blend.distance(p1.mean)),
            blend.log_det(),
            build.mul(-eta, p0.log_det()),
            build.mul(eta - 1, p1.log_det()),
        )
        return closed_form(formula, givens, simplified, [p1, p0])


def renyi(
    p1: Any,
    p0: Any,
    order: sp.Basic,
    given: Given = (),
    simplified: bool = True,
    timeout: float | None = None,
) -> sp.Basic:
    """The Renyi divergence of an order from 0 to 1. At 1 it is `kl`."""
    with deadline(timeout):
        order = read_expression(order)
        if order == 1:
            return kl(p1, p0, given, simplified)
        return log_normalizer(p1, p0, order, given, simplified) / (order - 1)


def _mean_distance(p1: Gaussian, p0: Gaussian) -> tuple[sp.Basic, sp.Basic]:
    """The two terms of the mean, under p1, of p0's squared Mahalanobis distance."""
    return build.trace(product(build.inv(p0.cov), p1.cov)), p0.distance(p1.mean)


def _path(p1: Any, p0: Any, eta: object, given: Given, simplified: bool) -> tuple[sp.Basic, Givens]:
    """The parameter, and the givens with its range added."""
    weight, givens = build.as_scalar(read_expression(eta)), read_givens(given)
    if not of_one_family(p1, p0):
        check_alike(p1, p0)
        _require_densities([p1, p0] * simplified, givens)
    if weight.is_nonnegative is False or (1 - weight).is_nonnegative is False:
        raise InputError(f"the embedding parameter must lie between 0 and 1, and {weight} does not")
    bounds = sp.Ge(weight, 0, evaluate=False), sp.Le(weight, 1, evaluate=False)
    return weight, givens if weight.is_number else (*givens, *bounds)


def _require_densities(laws: list[Gaussian], given: Givens) -> None:
    for law in laws:
        if is_singular(law.cov, given):
            raise UndefinedError(f"the covariance {describe(law.cov)} is singular: no density")
