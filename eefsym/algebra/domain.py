"""What an expression needs in order to be defined, in the form of givens."""

from collections.abc import Iterator

import sympy as sp
from sympy import Q

from eefsym.algebra.claim import subexpressions

_CONTINUOUS = (
    *(sp.Atom, sp.Add, sp.Mul, sp.log, sp.exp, sp.Abs, sp.Max, sp.Min, sp.conjugate, sp.re, sp.im),
    *(sp.sin, sp.cos, sp.sinh, sp.cosh, sp.erf, sp.erfc),
    *(sp.MatrixExpr, sp.Trace, sp.Determinant, sp.Tuple),
)


def requirements(*roots: sp.Basic) -> tuple[sp.Basic, ...]:
    """Conditions that hold wherever all the roots are defined.

    >>> a = sp.Symbol("a", real=True)
    >>> requirements(sp.log(a) / (1 - a))
    (Ne(1 - a, 0), a > 0)
    """
    needs = (need for node in evaluated_parts(*roots) for need in own_requirements(node))
    return tuple(dict.fromkeys(needs))


def evaluated_parts(*roots: sp.Basic) -> Iterator[sp.Basic]:
    """The nodes that have a value whenever the roots do: not those in a branch or a limit."""
    return subexpressions(*roots, shut=(sp.Piecewise, sp.Limit, sp.Sum, sp.Integral, sp.Subs))


def own_requirements(node: sp.Basic) -> Iterator[sp.Basic]:
    """What an inverse, a logarithm or a root needs, once its operands are defined."""
    match node:
        case sp.MatPow() if is_root(node):
            yield Q.positive_definite(node.base)
        case sp.MatPow() if node.exp.is_negative:
            yield Q.invertible(node.base)
        case sp.log():
            yield from positive(node.args[0])
        case sp.Pow() if not is_root(node):
            if node.exp.is_negative:
                yield from nonzero(node.base)
        case sp.Pow() if node.exp.is_negative:
            yield from positive(node.base)
        case sp.Pow() if not node.base.is_nonnegative:
            yield sp.Ge(node.base, 0, evaluate=False)


def is_root(power: sp.Pow | sp.MatPow) -> bool:
    """Only a root asks for a base >= 0. Any other exponent may turn out to be an integer."""
    return bool(power.exp.is_Rational and not power.exp.is_Integer)


def is_understood(node: sp.Basic) -> bool:
    """Whether a node is defined and continuous where its operands are and its requirements hold."""
    if isinstance(node, sp.Pow | sp.MatPow):  # 0**k has a value for some k only
        known_sign = node.exp.is_negative or node.exp.is_nonnegative or node.base.is_positive
        off_the_cut = isinstance(node, sp.Pow) and (is_root(node) or node.base.is_nonnegative)
        return bool(known_sign and (node.exp.is_integer or off_the_cut))
    return isinstance(node, _CONTINUOUS)


def nonzero(expr: sp.Basic) -> Iterator[sp.Basic]:
    """That a scalar, which is known to be defined, is not zero: factor by factor."""
    match expr:
        case sp.Mul():
            for factor in expr.args:
                yield from nonzero(factor)
        case sp.Determinant():
            yield Q.invertible(expr.arg)
        case sp.Pow() if expr.exp.is_nonzero:
            yield from (positive if is_root(expr) else nonzero)(expr.base)
        case sp.Abs():
            yield from nonzero(expr.args[0])
        case _ if not expr.is_nonzero:
            yield sp.Ne(expr, 0, evaluate=False)


def positive(expr: sp.Basic) -> Iterator[sp.Basic]:
    """That a scalar is positive, and so that the matrices in its determinants are invertible."""
    if not expr.is_positive:
        yield sp.Gt(expr, 0, evaluate=False)
        yield from (need for need in nonzero(expr) if isinstance(need, sp.AppliedPredicate))
