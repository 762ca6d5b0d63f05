"""What a covariance is known to be: singular, or fit to have a density."""

from collections.abc import Iterator
from functools import lru_cache

import sympy as sp
from sympy import Q

from eefsym import proof
from eefsym.algebra import build
from eefsym.algebra.claim import make_claim
from eefsym.algebra.shapes import describe, same_size, shape_of
from eefsym.budget import QUICK
from eefsym.errors import InputError, UnsupportedError
from eefsym.proof.simplification.simplify import eigenvalues_of

Givens = tuple[sp.Basic, ...]


def check_covariance(cov: sp.Basic) -> None:
    """Refuse what plainly is no covariance."""
    if isinstance(cov, sp.MatrixBase):
        numeric = not cov.free_symbols
        is_wrong = numeric and not (cov.is_hermitian and cov.is_positive_semidefinite)
    else:
        variance = white_variance(cov)
        is_wrong = variance is not None and variance.is_nonnegative is False
    if is_wrong:
        raise InputError(
            f"{describe(cov)} is not a covariance: that must be symmetric, with no negative "
            "eigenvalue"
        )


@lru_cache(maxsize=256)
def definite(cov: sp.Basic, given: Givens) -> Givens:
    """The givens that this covariance is positive definite, unless the others already imply it.

    For a I + b P they include a > 0, which only a square P could do without.
    """
    if is_definite(cov, given):
        return ()
    is_structured = white_variance(cov) is None and not isinstance(cov, sp.MatrixBase)
    values = eigenvalues_of(cov, given) if is_structured else []
    signs = [sp.Gt(value, 0, evaluate=False) for value in values if value.is_positive is None]
    for count, sign in enumerate(signs):
        if _is_proved(sign.negated, (*given, *signs[:count])):
            return (_definiteness(cov),)  # some root is no eigenvalue
    return _definiteness(cov), *signs


def symmetric(cov: sp.Basic, circular: bool) -> Givens:
    if not shape_of(cov):
        return () if cov.is_nonnegative else (sp.Ge(cov, 0, evaluate=False),)
    if circular:
        return (Q.hermitian(cov),)
    return (Q.symmetric(cov),) if cov.atoms(sp.MatrixSymbol) else ()


@lru_cache(maxsize=256)
def is_definite(cov: sp.Basic, given: Givens) -> bool:
    statement = _definiteness(cov)
    return statement in given or bool(cov.is_positive or _is_proved(statement, given))


@lru_cache(maxsize=256)
def is_singular(cov: sp.Basic, given: Givens) -> bool:
    """Whether the covariance is singular for all sizes. Raise if that is up to the sizes."""
    if cov.is_zero or isinstance(cov, sp.ZeroMatrix):
        return True
    if isinstance(cov, sp.MatrixSymbol) and not any(fact.has(cov) for fact in given):
        return False
    if is_definite(cov, given):
        return False
    size = (shape_of(cov) or (sp.S.One,))[0]
    definitions = make_claim(cov, cov, given).definitions
    ranks = [rank for rank in _inner_sizes(cov, definitions) if not same_size(rank, size)]
    context = (*given, Q.real(cov)) if ranks else given  # keeps the sizes in the claim
    if any(_is_proved(sp.Lt(rank, size, evaluate=False), context) for rank in ranks):
        return True
    vanishes = proof.check(build.det(cov), 0, given, timeout=None)
    if vanishes:
        return True
    for rank in ranks:
        if not _is_proved(sp.Ge(rank, size, evaluate=False), context):
            raise UnsupportedError(
                f"the covariance {describe(cov)} is singular if {rank} < {size}; put either that "
                "or Q.positive_definite of it in `given`"
            )
    if vanishes.status is not proof.Status.REFUTED:
        raise UnsupportedError(
            f"cannot tell whether the covariance {describe(cov)} is singular; put "
            "Q.positive_definite of it in `given` if it is not"
        )
    return False


def _is_proved(statement: sp.Basic, given: Givens) -> bool:
    """A side question. False means unknown."""
    return bool(proof.prove(statement, given, timeout=None, steps=2 * QUICK))


def _definiteness(cov: sp.Basic) -> sp.Basic:
    variance = white_variance(cov)
    return Q.positive_definite(cov) if variance is None else sp.Gt(variance, 0, evaluate=False)


def white_variance(cov: sp.Basic) -> sp.Basic | None:
    """The scalar that a covariance is, or by which it multiplies the identity."""
    if isinstance(cov, sp.MatMul) and isinstance(cov.as_coeff_mmul()[1].doit(), sp.Identity):
        return cov.as_coeff_mmul()[0]
    return None if shape_of(cov) else cov


def _inner_sizes(matrix: sp.Basic, definitions: dict[sp.Basic, sp.Basic]) -> Iterator[sp.Expr]:
    """The sizes through which a product passes. Each bounds its rank."""
    if matrix in definitions:
        yield from _inner_sizes(definitions[matrix], definitions)
    elif isinstance(matrix, sp.OneMatrix):
        yield sp.S.One
    elif isinstance(matrix, sp.MatMul):
        for factor in filter(shape_of, matrix.args):
            yield factor.cols
            yield from _inner_sizes(factor, definitions)
