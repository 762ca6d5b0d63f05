"""The laws of affine and quadratic statistics of a Gaussian."""

import sympy as sp

from eefsym.algebra import build
from eefsym.algebra.claim import read_expression
from eefsym.algebra.derivatives import differentiate
from eefsym.algebra.shapes import describe, shape_of
from eefsym.algebra.tidy import product, shaped_like, zero_like
from eefsym.budget import deadline
from eefsym.errors import InputError, UndefinedError, UnsupportedError
from eefsym.probability import definiteness
from eefsym.probability.definiteness import Givens
from eefsym.probability.expectation import check_variable, in_terms_of
from eefsym.probability.families import ChiSquared, Gamma
from eefsym.probability.gaussian import Gaussian, Given, closed_form


def law_of(
    statistic: sp.Basic, x: sp.Basic, law: Gaussian, given: Given = (), timeout: float | None = None
) -> Gaussian | ChiSquared | Gamma:
    """The law of a statistic of x: Gaussian if it is affine, or chi-squared by Cochran's theorem.

    A positive multiple of a central chi-squared statistic has a `Gamma` law.

    >>> n = sp.Symbol("n", integer=True, positive=True)
    >>> x = sp.MatrixSymbol("x", n, 1)
    >>> law_of(x.T * x / 4, x, Gaussian(0, 4 * sp.Identity(n)))
    ChiSquared(dof=n, noncentrality=0)
    """
    if not (isinstance(law, Gaussian) and isinstance(x, sp.Symbol | sp.MatrixSymbol)):
        raise InputError("law_of takes a statistic, a symbol in it, and that symbol's Gaussian law")
    check_variable(x, law)
    with deadline(timeout):
        stated = read_expression(statistic)
        body, givens = in_terms_of(stated, x, law, given)
        if not body.has(x):
            raise InputError(f"{describe(stated)} does not depend on {x}, so it is not random")
        givens = (*givens, *definiteness.symmetric(law.cov, law.circular))
        body = build.as_scalar(body) if shape_of(body) == (1, 1) else body
        if found := _affine(body, x, law, givens):
            return found
        if shape_of(body):
            raise UnsupportedError(f"{describe(stated)} is not affine in {x}")
        return _quadratic(body, x, law, givens)


def _affine(body: sp.Basic, x: sp.Basic, law: Gaussian, given: Givens) -> Gaussian | None:
    if (shape_of(body) or (1, 1))[1] != 1:
        return None
    slope = closed_form(differentiate(body, x), given, True)
    if slope.has(x):
        return None
    matrix = build.transpose(slope) if x.is_Matrix and not shape_of(body) else slope
    offset = build.substitute(body, {x: zero_like(x)})
    image = product(matrix, x)
    if not _is_equal(
        body, build.add(image if shape_of(body) else build.as_scalar(image), offset), given
    ):
        return None
    found = law.affine(matrix, shaped_like(image, offset), given)
    return found if shape_of(body) else found.map(build.as_scalar).simplify(given)


def _quadratic(
    body: sp.Basic, x: sp.Basic, law: Gaussian, given: Givens
) -> Gaussian | ChiSquared | Gamma:
    """With z = x - mean, the statistic is z'A z + b'z + z'b + c."""

    def tidy(formula: sp.Basic) -> sp.Basic:
        return closed_form(formula, given, True, symmetric=[law])

    slope = differentiate(body, x.conjugate()) if law.circular else differentiate(body, x) / 2
    A, C, z = tidy(differentiate(slope, x)), law.cov, law.deviation(x)
    other = UnsupportedError(f"{describe(body)} is neither affine nor a quadratic form in {x}")
    if A.has(x):
        raise other
    centre = {x: shaped_like(x, law.mean)}
    try:
        b, c = (tidy(build.substitute(part, centre)) for part in (slope, body))
    except UndefinedError:  # A polynomial has a value and a slope everywhere.
        raise other from None

    def form(left: sp.Basic, *rest: sp.Basic) -> sp.Basic:
        return build.trace(product(law.dagger(left), *rest))

    if not _is_equal(body, build.add(form(z, A, z), form(b, z), form(z, b), c), given):
        raise other
    if law.circular and zero_like(A) == A and _is_equal(c, sp.conjugate(c), given):
        return Gaussian(c, tidy(2 * form(b, C, b)))  # the real part of an affine statistic
    # A chi-squared statistic times `scale` has A C A C = scale A C, where C does not hide it.
    trace = tidy(build.trace(product(A, C)))
    if trace != 0:
        scale = tidy(build.mul(build.trace(product(A, C, A, C)), build.inv(trace)))
    needs = trace != 0 and (
        (product(C, A, C, A, C), product(scale, C, A, C)),
        (product(C, A, C, b), product(scale, C, b)),
        (form(b, C, b), build.mul(scale, c)),
    )
    if not (needs and all(_is_equal(*pair, given) for pair in needs)):
        raise UnsupportedError(
            f"{describe(body)} was not shown to be chi-squared: its matrix {describe(A)} times the "
            "covariance must be idempotent, and it must be a complete square"
        )
    # A complex coordinate is two real ones, each with half of its variance.
    parts = 2 if law.circular else 1
    dof, unit = tidy(build.mul(parts, trace, build.inv(scale))), tidy(scale / parts)
    if unit == 1:
        return ChiSquared(dof, c)
    if c == 0 and definiteness.is_proved(sp.Gt(unit, 0, evaluate=False), given):
        return Gamma(tidy(dof / 2), tidy(1 / (2 * unit)))
    raise UnsupportedError(f"{describe(body)} is not chi-squared; divide it by {unit}")


def _is_equal(left: sp.Basic, right: sp.Basic, given: Givens) -> bool:
    return left == right or definiteness.is_proved(sp.Eq(left, right, evaluate=False), given)
