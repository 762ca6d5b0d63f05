"""What an expression needs in order to be defined, in the form of givens."""

from collections.abc import Iterator

import sympy as sp
from sympy import Q

from eefsym.algebra.assumptions import surely
from eefsym.algebra.claim import subexpressions
from eefsym.algebra.shapes import shape_of

_CONTINUOUS = (
    *(sp.Atom, sp.Add, sp.Mul, sp.log, sp.exp, sp.Abs, sp.Max, sp.Min, sp.conjugate, sp.re, sp.im),
    *(sp.sin, sp.cos, sp.sinh, sp.cosh, sp.erf, sp.erfc),
    *(sp.MatrixSymbol, sp.Identity, sp.ZeroMatrix, sp.OneMatrix, sp.MatrixBase, sp.BlockMatrix),
    *(sp.Transpose, sp.Adjoint, sp.KroneckerProduct, sp.HadamardProduct, sp.DiagMatrix),
    *(sp.DiagonalMatrix, sp.DiagonalOf, sp.Trace, sp.Determinant, sp.Tuple),
)
_LAZY = (sp.Piecewise, sp.Limit, sp.Sum, sp.Product, sp.Integral, sp.Subs, sp.Lambda)
_DENOMINATORS = {
    **dict.fromkeys((sp.tan, sp.sec), sp.cos),
    **dict.fromkeys((sp.cot, sp.csc), sp.sin),
    **dict.fromkeys((sp.tanh, sp.sech), sp.cosh),
    **dict.fromkeys((sp.coth, sp.csch), sp.sinh),
}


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
    return subexpressions(*roots, shut=_LAZY)


def own_requirements(node: sp.Basic) -> Iterator[sp.Basic]:
    """What an inverse, a logarithm, a root or a tangent needs, once its operands are defined."""
    match node:
        case sp.MatPow() | sp.Pow() if shape_of(node.base):
            if is_root(node):
                yield Q.positive_definite(node.base)
            elif surely(node.exp, "negative"):
                yield Q.invertible(node.base)
        case sp.log():
            for operand in node.args:
                yield from positive(operand)
            for base in node.args[1:]:
                yield from nonzero(sp.log(base, evaluate=False))
        case _ if type(node) in _DENOMINATORS:
            yield from nonzero(_DENOMINATORS[type(node)](node.args[0], evaluate=False))
        case sp.Pow() if not is_root(node):
            if surely(node.exp, "negative"):
                yield from nonzero(node.base)
        case sp.Pow() if node.exp.is_negative:
            yield from positive(node.base)
        case sp.Pow() if not surely(node.base, "nonnegative"):
            yield sp.Ge(node.base, 0, evaluate=False)


def is_root(power: sp.Pow | sp.MatPow) -> bool:
    """Only a root asks for a base >= 0. Any other exponent may turn out to be an integer."""
    return bool(power.exp.is_Rational and not power.exp.is_Integer)


def is_understood(node: sp.Basic) -> bool:
    """Whether a node is defined and continuous where its operands are and its requirements hold."""
    if isinstance(node, sp.Pow | sp.MatPow):  # 0**k has a value for some k only
        base, exp = node.base, node.exp
        known_sign = surely(exp, "negative") or surely(exp, "nonnegative")
        off_the_cut = isinstance(node, sp.Pow) and (is_root(node) or surely(base, "nonnegative"))
        return (known_sign or surely(base, "positive")) and (surely(exp, "integer") or off_the_cut)
    return isinstance(node, _CONTINUOUS)


def nonzero(expr: sp.Basic) -> Iterator[sp.Basic]:
    """That a scalar, which is known to be defined, is not zero: factor by factor."""
    match expr:
        case sp.Mul() if not shape_of(expr):
            for factor in expr.args:
                yield from nonzero(factor)
        case sp.Determinant():
            yield Q.invertible(expr.arg)
        case sp.Pow() if surely(expr.exp, "nonzero"):
            yield from (positive if is_root(expr) else nonzero)(expr.base)
        case sp.Abs():
            yield from nonzero(expr.args[0])
        case _ if not surely(expr, "nonzero"):
            yield sp.Ne(expr, 0, evaluate=False)


def positive(expr: sp.Basic) -> Iterator[sp.Basic]:
    """That a scalar is positive, and so that the matrices in its determinants are invertible."""
    if not surely(expr, "positive"):
        yield sp.Gt(expr, 0, evaluate=False)
        yield from (need for need in nonzero(expr) if isinstance(need, sp.AppliedPredicate))
