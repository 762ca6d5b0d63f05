"""The places where a function changes from one formula to another."""

from dataclasses import replace
from functools import cache

import sympy as sp

from eefsym.algebra import build
from eefsym.algebra.claim import Claim
from eefsym.algebra.dependence import reached
from eefsym.algebra.domain import is_root, surely
from eefsym.errors import UnsupportedError

_KINKS = (sp.Abs, sp.sign, sp.Max, sp.Min, sp.Piecewise)


def kinks_of(function: sp.Basic, variable: sp.Symbol) -> list[sp.Basic]:
    """Each Abs and Piecewise that holds the variable, the inner ones first."""
    found = (node for node in function.atoms(sp.Abs, sp.Piecewise) if node.has(variable))
    return sorted(found, key=_nesting)


def sides_of(kink: sp.Basic) -> tuple[sp.Basic, sp.Basic, sp.Basic]:
    """A switch, and the formulas that hold where it is positive and where it is negative."""
    if isinstance(kink, sp.Abs):
        return kink.args[0], kink.args[0], -kink.args[0]
    (value, test), *rest = kink.args
    if not isinstance(test, sp.Lt | sp.Le | sp.Gt | sp.Ge) or kink.args[-1].cond is not sp.true:
        raise UnsupportedError(
            f"cannot certify an optimum of {kink}: give each branch one inequality, and the last "
            "one True"
        )
    return build.sub(test.gts, test.lts), value, sp.Piecewise(*rest)


def with_flat_branches(claim: Claim) -> Claim:
    """Give a branch of its own to each region on which the chain rule would divide by zero.

    sqrt(max(0, x)) is 0 for every x < 0, and so is its slope, but the root has no slope at 0.
    Written as Piecewise((sqrt(max(0, x)), max(0, x) > 0), (0, True)), it needs none there.
    """

    def may_be_flat(inner: sp.Basic) -> bool:
        return any(
            isinstance(part, _KINKS)
            or (
                part.is_Pow
                and is_root(part)
                and part.base.is_Add
                and not surely(part.base, "positive")
            )
            for part in reached(claim, inner)
        )

    @cache
    def visit(node: sp.Basic) -> sp.Basic:
        args = [visit(arg) for arg in node.args]
        new = node if tuple(args) == node.args else build.rebuild(node, args)
        branches = _steep_points(node, new)
        if branches and may_be_flat(node.args[0]):
            return sp.Piecewise(*branches, evaluate=False)
        return new

    return replace(claim, lhs=visit(claim.lhs), given=tuple(map(visit, claim.given)))


def _steep_points(node: sp.Basic, value: sp.Basic) -> list[tuple[sp.Basic, sp.Basic | bool]]:
    """`value` in branches that set apart the arguments at which the node has no slope."""
    zero, inner = sp.S.Zero, node.args[0] if node.args else node
    if isinstance(node, sp.Pow) and not node.exp.is_integer and surely(node.exp, "positive"):
        if not surely(inner, "positive") and (is_root(node) or surely(inner, "nonnegative")):
            return [(value, sp.Gt(inner, 0, evaluate=False)), (zero, True)]
    elif isinstance(node, sp.Abs) and not surely(inner, "nonzero"):
        return [(value, sp.Gt(node, 0, evaluate=False)), (zero, True)]
    elif isinstance(node, sp.asin | sp.acos):
        ends = (sp.Ge, 1), (sp.Le, -1)
        return [
            *[(node.func(end), past(inner, end, evaluate=False)) for past, end in ends],
            (value, True),
        ]
    return []


def _nesting(kink: sp.Basic) -> tuple[object, ...]:
    return len(kink.atoms(sp.Abs, sp.Piecewise)), sp.default_sort_key(kink)
