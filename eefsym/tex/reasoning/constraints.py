"""Whether an equation that is false in general looks like a constraint, or like a slip."""

from functools import cache

import sympy as sp

from eefsym.algebra.claim import subexpressions
from eefsym.algebra.shapes import shape_of
from eefsym.tex.formula.scope import Scope, is_symbol, symbols_in


def is_constraint(scope: Scope, left: sp.Basic, right: sp.Basic, starts_chain: bool) -> bool:
    """Whether the equation may say something of its free symbols, as A x = b and x'x = 1 do."""
    if _fixes_a_value(scope, left, right):
        return True
    if not (
        starts_chain or is_symbol(left)
    ):  # then it is a claim, unless it seems to put one scalar for another
        scalars = {symbol for symbol in lone_symbols(scope, left, right) if not symbol.is_Matrix}
        return all(scalars.intersection(scope.free(side)) for side in (left, right))
    if left in scope.definitions:  # then it is a claim, unless the name is used for something new
        return not set(scope.free(left)) & set(scope.free(right))
    free = scope.free(left, right)
    if left in free and (shape_of(left) or free[1:]):
        return True
    if (free == [right] and shape_of(right)) or _fixes_a_value(scope, right, left):
        return True
    lone = lone_symbols(scope, left, right)
    return bool(lone & set(scope.free(right)) if left.has(sp.Derivative) else lone)


def lone_symbols(scope: Scope, *sides: sp.Basic) -> set[sp.Basic]:
    """The free symbols that occur just once, with the definitions written out.

    Such a symbol cannot cancel, so no slip of sign, factor or order would explain the equation.
    The parameters of a law, and symbols that a given equation ties to others, do not count.
    """

    @cache
    def uses(node: sp.Basic, symbol: sp.Basic) -> int:
        if node in scope.definitions:
            return uses(scope.definitions[node], symbol)
        return int(node == symbol) if is_symbol(node) else sum(uses(a, symbol) for a in node.args)

    equations = [given for given in scope.stated(*sides, supposed=False) if given.is_Equality]
    known = scope.free(*equations, *(law.cov for law in scope.laws.values()))
    free = set(scope.free(*sides)) - set(known)
    return {symbol for symbol in free if sum(uses(side, symbol) for side in sides) == 1}


def _fixes_a_value(scope: Scope, side: sp.Basic, value: sp.Basic) -> bool:
    """Whether a side that could hardly cancel is set equal to a number, to 0 or to I.

    In H'(x - H t) = 0 it could, if t is defined from H and x by an inverse.
    """
    is_constant = value.is_number or isinstance(value, sp.ZeroMatrix | sp.Identity)
    if not is_constant or not scope.free(side):
        return False
    defined = [symbol for symbol in symbols_in(side) if symbol in scope.definitions]
    bodies = [scope.definitions[s] for s in scope.reach(*defined) if s in scope.definitions]
    powers = (node for node in subexpressions(*bodies) if isinstance(node, sp.Pow | sp.MatPow))
    has_inverse = any(power.exp.is_negative and not power.base.is_number for power in powers)
    return not has_inverse or bool(set(scope.free(side)) - set(scope.free(*defined)))
