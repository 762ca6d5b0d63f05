"""What is plain of a SymPy expression from its form: its sign, and where it is defined."""

from collections.abc import Iterator

import sympy as sp

from eefsym import terms as t
from eefsym.algebra.claim import Claim, subexpressions

_CONTINUOUS = (
    *(sp.Atom, sp.Add, sp.Mul, sp.log, sp.exp, sp.Abs, sp.Max, sp.Min, sp.conjugate, sp.re, sp.im),
    *(sp.sin, sp.cos, sp.sinh, sp.cosh, sp.erf, sp.erfc),
    *(sp.MatrixSymbol, sp.Identity, sp.ZeroMatrix, sp.OneMatrix, sp.MatrixBase, sp.BlockMatrix),
    *(sp.Transpose, sp.Adjoint, sp.KroneckerProduct, sp.HadamardProduct, sp.DiagMatrix),
    *(sp.DiagonalMatrix, sp.DiagonalOf, sp.Trace, sp.Determinant, sp.Tuple),
)
_LAZY = (sp.Piecewise, sp.Limit, sp.Sum, sp.Product, sp.Integral, sp.Subs, sp.Lambda)


def _holding(*exprs: sp.Basic) -> Claim:
    """A claim that only serves to read these expressions, over the complex numbers if need be."""
    return Claim(sp.Tuple(*exprs), sp.S.Zero).over_its_field()


def surely(expr: sp.Basic, quality: str) -> bool:
    """Whether the symbols' assumptions give a scalar this quality wherever it is defined.

    "nonzero" does not imply "real" here, as it does in SymPy.

    >>> k = sp.Symbol("k", integer=True)
    >>> sp.atan(k).is_zero, surely(sp.atan(k), "nonzero"), surely(sp.exp(k), "nonzero")
    (False, False, True)
    """
    return _holding(expr).read(expr).surely(quality)


def requirements(*roots: sp.Basic) -> tuple[sp.Basic, ...]:
    """Conditions that hold wherever all the roots are defined.

    >>> a = sp.Symbol("a", real=True)
    >>> requirements(sp.log(a) / (1 - a))
    (Ne(1 - a, 0), a > 0)
    """
    claim = _holding(*roots)
    sizes = {t.GE(t.expanded(claim.read(size)), 1) for size in claim.extents}
    needs = t.needs(*map(claim.read, roots))
    return tuple(claim.written(need) for need in needs if need not in sizes)


def positive(expr: sp.Basic) -> Iterator[sp.Basic]:
    """That a scalar is positive, and so that the matrices in its determinants are invertible."""
    claim = _holding(expr)
    return map(claim.written, t.positive(claim.read(expr)))


def evaluated_parts(*roots: sp.Basic) -> Iterator[sp.Basic]:
    """The nodes that have a value whenever the roots do: not those in a branch or a limit."""
    return subexpressions(*roots, shut=_LAZY)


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
