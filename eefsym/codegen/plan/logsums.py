"""Logarithms, roots and quotients of sums and products over samples that cannot overflow."""

import sympy as sp

from eefsym.algebra.shapes import shape_of
from eefsym.codegen.plan.scaled import within_range
from eefsym.codegen.plan.totals import HUGE, Largest


def without_overflow(expr: sp.Basic) -> sp.Basic:
    """A real formula in a form that stays in range, or `expr` itself if it needs none.

    Exponentials and products lose nothing in logarithms, so they need no second form as typed.
    """
    found = within_range(expr, only_series=True)
    found = _in_logarithms(expr) if found is expr else found
    return within_range(expr, only_series=False) if found is expr else found


def _in_logarithms(expr: sp.Basic) -> sp.Basic:
    """For reals, a product is a sum of logarithms, and Sum(exp(g)) is taken about the largest g.

    That is done where the result brings the total back into range: under a logarithm, under a root,
    or in a quotient such as the softmax.
    """
    is_logarithm = isinstance(expr, sp.log)
    if not (is_logarithm or expr.is_Mul or expr.is_Pow) or shape_of(expr):
        return expr
    logarithms, rest = [], sp.S.One
    has_total = is_divided = is_root = False
    for factor in sp.Mul.make_args(expr.args[0] if is_logarithm else expr):
        base, power = factor.as_base_exp()
        parts = None
        if isinstance(base, sp.Sum) and power.is_nonzero:
            parts = _parted_sum(base)
            is_divided |= bool(parts and power.is_negative)
        elif isinstance(base, sp.Product) and power.is_nonzero:
            parts = _parted_product(base) if is_logarithm or not power.is_integer else None
            is_root |= bool(parts)
        if parts:
            logarithms.append(power * parts[0])
            rest, has_total = rest * parts[1] ** power, True
        elif base is sp.E:
            logarithms.append(power)
        else:
            rest *= factor
    if is_logarithm:
        return sp.Add(*logarithms) + sp.log(rest) if has_total else expr
    if is_root or (is_divided and logarithms[1:]):
        return rest * sp.exp(sp.Add(*logarithms), evaluate=False)
    return expr


def _parted_product(total: sp.Product) -> tuple[sp.Expr, sp.Expr] | None:
    """(g, s) with total = exp(g) s. Factors that may overflow alone get logarithms of their own."""
    body, limits = total.function, total.limits
    if isinstance(body, sp.sign):
        return None
    terms, rest, signs = [], sp.S.One, sp.S.One
    for factor in sp.Mul.make_args(body):
        base, power = factor.as_base_exp()
        if isinstance(base, sp.gamma | sp.factorial):
            terms.append(power * sp.loggamma(base.args[0] + int(isinstance(base, sp.factorial))))
            signs *= sp.sign(base, evaluate=False) ** power
        elif base.is_positive and not power.is_number:
            terms.append(power * sp.log(base))
        else:
            rest *= factor
    terms.append(sp.log(rest if rest.is_positive else sp.Abs(rest, evaluate=False)))
    logarithm = sp.Sum(sp.Add(*terms), *limits)
    if body.is_positive or (signs * rest).is_positive:
        return logarithm, sp.S.One
    return logarithm, sp.Product(sp.sign(signs * rest, evaluate=False), *limits)


def _parted_sum(total: sp.Sum) -> tuple[sp.Expr, sp.Expr] | None:
    """(g, s) with total = exp(g) s, where g is the largest exponent of a term."""
    body, limits = total.function, total.limits
    powers = [factor for factor in sp.Mul.make_args(body) if isinstance(factor, sp.exp)]
    if not powers or total.has(Largest):
        return None
    exponent = sp.Add(*(power.args[0] for power in powers))
    # The shift stays finite, or it would give inf - inf. A term of weight 0 has no say in it, as it
    # could make all the others underflow. SymPy would lift a Piecewise out of the range here.
    weight = body / sp.Mul(*powers)
    cap = HUGE if weight.is_nonzero else HUGE * (2 * sp.sign(sp.Abs(weight)) - 1)
    finite = sp.Max(sp.Min(exponent, cap, evaluate=False), -HUGE, evaluate=False)
    shift = Largest(finite, *limits)
    shifted = sp.exp(sp.Add(exponent, -shift, evaluate=False), evaluate=False)
    term = sp.Piecewise((0, sp.Eq(weight, 0)), (weight * shifted, True))
    return shift, sp.Sum(term, *limits)
