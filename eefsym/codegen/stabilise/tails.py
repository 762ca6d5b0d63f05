"""What is left of a logarithm or an exponential once its leading terms are taken off.

A tail can be computed to full relative accuracy. So once the leading terms of a sum have been
cancelled exactly, what remains no longer loses digits.
"""

import sympy as sp


class LogTail(sp.Function):
    """log(u) less its Taylor polynomial of order n about u = 1."""

    nargs = 2


class ExpTail(sp.Function):
    """exp(a) less its Taylor polynomial of order n about a = 0."""

    nargs = 2


class AsWritten(sp.Function):
    """A sum that must not be rewritten, as the conjugate of a conjugate would be."""

    nargs = 1


def log_coefficient(power: int) -> sp.Rational:
    """The coefficient of d**power in log(1 + d)."""
    return sp.Rational((-1) ** (power + 1), power) if power else sp.S.Zero


def exp_coefficient(power: int) -> sp.Rational:
    return 1 / sp.factorial(power)


def is_root(expr: sp.Basic) -> bool:
    """Whether this is a power with an exponent that is not a whole number."""
    return expr.is_Pow and not expr.exp.is_Integer


def is_transcendental(expr: sp.Basic) -> bool:
    """Whether this is a logarithm, exponential or root of something that varies."""
    return (isinstance(expr, sp.log | sp.exp) or is_root(expr)) and not expr.is_number


def outermost(expr: sp.Basic) -> list[sp.Basic]:
    """The transcendental parts that sums, products and whole powers alone lead to."""
    if is_transcendental(expr):
        return [expr]
    if expr.is_Add or expr.is_Mul or expr.is_Pow:
        return list(dict.fromkeys(part for arg in expr.args for part in outermost(arg)))
    return []
