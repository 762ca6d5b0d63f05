"""Sums over entries as matrix products. SymPy writes `(x.T*A*x)[0, 0]` as such a sum."""

import sympy as sp

from eefsym import terms as t
from eefsym.algebra.claim import make_claim
from eefsym.algebra.text import abridged
from eefsym.errors import UnsupportedError
from eefsym.terms.indices import NormalForm


def contracted(total: sp.Sum) -> sp.Basic:
    """The sum without indices. Each difference stays whole, or in a kernel it would cancel.

    >>> n = sp.Symbol("n", integer=True, positive=True)
    >>> A, x = sp.MatrixSymbol("A", n, n), sp.MatrixSymbol("x", n, 1)
    >>> contracted((x.T * A**-1 * x)[0, 0])
    Trace(x.T*A**(-1)*x)
    """
    claim = make_claim(total, 0)
    product = NormalForm()(claim.read(total))
    if product.uses(t.TOTAL, t.TABULATE):
        raise UnsupportedError(f"the Sum {abridged(total, 60)} is no matrix product")
    return claim.written(product)
