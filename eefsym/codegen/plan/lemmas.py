"""The matrix identities that the planner relies on, each used only once the prover confirms it."""

from functools import cache

import sympy as sp

from eefsym.algebra.build import det, inv
from eefsym.proof import Status, check


@cache
def low_rank_reduces() -> bool:
    """Whether a I + Q S Q', with Q'Q = I, has its inverse and determinant from those of a I + S."""
    n, k = sp.symbols("n k", integer=True, positive=True)
    a = sp.Symbol("a", nonzero=True)
    basis, core = sp.MatrixSymbol("Q", n, k), sp.MatrixSymbol("S", k, k)
    whole = a * sp.Identity(n) + basis * core * basis.T
    small = a * sp.Identity(k) + core
    inverse = (sp.Identity(n) - basis * basis.T) / a + basis * inv(small) * basis.T
    given = [sp.Eq(basis.T * basis, sp.Identity(k))]
    claims = [(whole * inverse, sp.Identity(n)), (det(whole), a ** (n - k) * det(small))]
    verdicts = [check(lhs, rhs, given=given, timeout=None) for lhs, rhs in claims]
    return all(verdict.status == Status.PROVED for verdict in verdicts)
