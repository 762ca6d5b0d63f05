r"""A sum read by its typical term: the sum of f(x_i) over N terms as N f(x), for an arbitrary x.

That is exact for a step that is linear in such sums. If the step holds for every x, its average
over the x_i is the step as written; and an x that breaks it is a family of equal members that does.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import sympy as sp

from eefsym.algebra import build
from eefsym.algebra.claim import subexpressions
from eefsym.algebra.shapes import Shape, shape_of
from eefsym.errors import UnsupportedError
from eefsym.tex.formula.scope import Scope, symbols_in

if TYPE_CHECKING:
    from eefsym.tex.formula.reader import Formula

LINEARITY = "linearity of sums"
_LINEAR = (sp.Trace, sp.Transpose, sp.Adjoint, sp.Derivative)


class Count(sp.Dummy):
    """The number of terms of one sum. Each has its own, so that two sums never cancel by chance."""


def member(formula: Formula, owner: sp.Basic, shape: Shape | None, axis: int = 0) -> sp.Basic:
    """The typical member of a family, or the typical entry, row or column of a matrix."""
    scope = formula.scope
    if (owner, shape, axis) not in scope.typical:
        name = scope.unique_name(f"{owner.name}^{{(*)}}")
        is_whole = shape_of(owner) == shape
        if shape:
            symbol = sp.MatrixSymbol(name, *shape)
        else:
            symbol = sp.Symbol(name, **(owner.assumptions0 if is_whole else {"real": True}))
        if owner in scope.complex or (scope.has_adjoints and not is_whole and not shape):
            raise UnsupportedError(f"this sum over {owner}, which may be complex, is not supported")
        scope.typical[owner, shape, axis], scope.families[symbol] = symbol, owner
        for given in scope.givens_for(owner):
            others = set(symbols_in(given)) - {owner, *scope.sizes}
            if is_whole and not others:
                scope.assume(build.substitute(given, {owner: symbol}))
            else:
                scope.doubts[symbol] = f"what is known of {owner} is not carried under this sum"
    return scope.typical[owner, shape, axis]


def summed(formula: Formula, term: sp.Basic, first: sp.Expr, last: sp.Expr | None) -> sp.Basic:
    if last is None:
        formula.doubts.append("the range of a sum is not stated")
    count = Count("N", integer=True)
    formula.scope.counts[count] = (first, last)
    formula.using.append(LINEARITY)
    return build.mul(count, term)


def counted(scope: Scope, sides: Sequence[sp.Basic], given: Sequence[sp.Basic]) -> list[sp.Basic]:
    """The sides and then the givens with the number of terms put in, if they are linear."""
    exprs = [*sides, *given]
    counts = [node for node in subexpressions(*exprs) if isinstance(node, Count)]
    if not counts:
        return exprs
    degrees = dict.fromkeys(counts, 1)
    used = set(symbols_in(*exprs))
    for symbol, body in scope.definitions.items():
        if symbol in used:
            degrees[symbol] = _degree(body, degrees)
    stated = [
        g for g in given if not (isinstance(g, sp.Eq) and scope.definitions.get(g.lhs) == g.rhs)
    ]
    is_linear = all(_degree(side, degrees) <= 1 for side in sides)
    (first, last), *others = {scope.counts[count] for count in counts}
    if others or not is_linear or any(_degree(g, degrees) for g in stated):
        raise UnsupportedError("these sums are read only in a linear step, and over one range")
    number = (
        sp.Dummy("N", integer=True, positive=True) if last is None else sp.expand(last - first + 1)
    )
    return [build.substitute(expr, dict.fromkeys(counts, number)) for expr in exprs]


def _degree(expr: sp.Basic, known: Mapping[sp.Basic, int]) -> int:
    """The degree of `expr` in the sums; 2 stands for anything that is not linear."""
    if isinstance(expr, sp.Symbol | sp.MatrixSymbol):
        return known.get(expr, 0)
    degrees = [_degree(arg, known) for arg in expr.args]
    if isinstance(expr, sp.Mul):
        return sum(degrees)
    if isinstance(expr, (sp.Add, *_LINEAR)):
        return max(degrees)
    return 2 * any(degrees)
