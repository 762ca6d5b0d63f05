"""The fast path: goals as polynomials in matrices that do not commute."""
