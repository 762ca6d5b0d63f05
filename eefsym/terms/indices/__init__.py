"""The index calculus: entries, sums, traces, Hadamard and Kronecker products, integrals and means.

`networks` multiplies a term out, `deltas` and `contraction` put it together again as matrix
products, and `normal_form` runs them.
"""

from eefsym.terms.indices.normal_form import NormalForm

__all__ = ["NormalForm"]
