"""Exact and interval arithmetic on numbers, power series, polynomials and matrices of them."""
