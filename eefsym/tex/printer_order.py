"""The order in which a paper writes terms and factors, which SymPy does not keep."""

from collections.abc import Sequence

import sympy as sp
from sympy.core.function import AppliedUndef

from eefsym.algebra.build import mul, trace
from eefsym.algebra.shapes import shape_of


def scalar_order(term: str) -> tuple[bool, ...]:
    """A key for printed terms: write 1 + x and x - 1, and logarithms last."""
    is_negative, is_whole = term[0] == "-", term.lstrip("-").isdigit()
    return is_negative, r"\ln" in term, is_whole == is_negative


def identity_first(total: sp.Add) -> Sequence[sp.Basic]:
    """The terms as written; but where SymPy has sorted them, write s I + g P as papers do."""
    is_identity = [
        isinstance(t.args[-1] if isinstance(t, sp.MatMul) else t, sp.Identity) for t in total.args
    ]
    if True not in is_identity[1:] or list(total.args) != sorted(
        total.args, key=sp.default_sort_key
    ):
        return total.args
    terms = list(total.args)
    return [terms.pop(is_identity.index(True)), *terms]


def sort_factors(expr: sp.Basic) -> tuple[bool, list[sp.Basic], list[sp.Basic], list[sp.Basic]]:
    """Whether a product is negated; its scalars above and below the bar; and its matrices."""
    negative = False
    above: list[sp.Basic] = []
    below: list[sp.Basic] = []
    matrices: list[sp.Basic] = []
    pending = list(reversed(expr.args)) if isinstance(expr, sp.Mul) else [expr]
    while pending:
        factor = pending.pop()
        if shape_of(factor):
            matrices.append(factor)
        elif isinstance(factor, sp.Mul):
            pending.extend(reversed(factor.args))
        elif is_inner_product(factor) and (scalars := _coefficients(factor.arg)):
            pending += [trace(mul(*filter(shape_of, factor.arg.args))), *scalars]
        elif factor.is_Number:
            negative ^= bool(factor.is_extended_negative)
            top, bottom = abs(factor).as_numer_denom()
            above[:0] = [top] * (top is not sp.S.One)
            below[:0] = [bottom] * (bottom is not sp.S.One)
        elif is_reciprocal(factor):
            base, exponent = factor.base, -factor.exp
            below.append(base if exponent == 1 else sp.Pow(base, exponent, evaluate=False))
        else:
            above.append(factor)
    return negative, sorted(above, key=_rank), sorted(below, key=_rank), matrices


def _coefficients(product: sp.MatMul) -> list[sp.Basic]:
    return [factor for factor in product.args if not shape_of(factor)]


def _rank(factor: sp.Basic) -> tuple[int, str]:
    """Write 2 pi N s^2 (1 + k) x'x in that order, and symbols by the alphabet."""
    base = factor.base if isinstance(factor, sp.Pow) else factor
    if base.is_Symbol:
        return 2 if factor.is_Symbol else 3, base.name
    if base.is_Atom:
        return int(not factor.is_Number), ""
    if isinstance(base, sp.Add | AppliedUndef):
        return 4, ""
    return 5 if is_inner_product(base) else 6, ""


def is_reciprocal(expr: sp.Basic) -> bool:
    is_scalar_power = isinstance(expr, sp.Pow) and not shape_of(expr)
    return is_scalar_power and expr.exp.is_Rational and expr.exp.is_negative


def is_inner_product(expr: sp.Basic) -> bool:
    """Whether this is the trace of a 1 x 1 product, which papers write with no trace."""
    return (
        isinstance(expr, sp.Trace)
        and isinstance(expr.arg, sp.MatMul)
        and shape_of(expr.arg) == (1, 1)
    )
