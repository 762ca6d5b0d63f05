"""The rule that splits a claim on one comparison of a Piecewise."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import sympy as sp
from sympy.core.relational import Relational

from eefsym.algebra.build import rebuild
from eefsym.algebra.claim import Claim, subexpressions
from eefsym.proof.checker.context import require

_BINDERS = (sp.Derivative, sp.Limit, sp.Sum, sp.Product, sp.Integral, sp.Subs, sp.Lambda)


def comparisons(claim: Claim) -> Iterator[Relational]:
    """The comparisons that are evaluated wherever the claim is: those of a first, outer branch."""
    outer = subexpressions(claim.lhs, claim.rhs, *claim.given, shut=(sp.Piecewise, *_BINDERS))
    for choice in (node for node in outer if isinstance(node, sp.Piecewise)):
        parts = list(_comparisons_in(choice.args[0].cond))
        # In And(x > 0, log(x) > 1) the second part may never be evaluated.
        yield from (part for part in parts if len(parts) == 1 or _is_total(part))


def branch_rule(claim: Claim, hints: Sequence[Any]) -> list[Claim]:
    """The claim holds if it does where the comparison is true and where it is false."""
    (comparison,) = hints
    require(comparison in comparisons(claim))
    opposite = comparison.negated
    return [_assume(claim, comparison, opposite), _assume(claim, opposite, comparison)]


def _assume(claim: Claim, true: Relational, false: Relational) -> Claim:
    values = {true: sp.true, true.reversed: sp.true, false: sp.false, false.reversed: sp.false}
    done: dict[sp.Basic, sp.Basic] = {}

    def settle(node: sp.Basic) -> sp.Basic:
        if node.is_Atom or isinstance(node, _BINDERS):
            return node
        if node not in done:
            if isinstance(node, sp.Piecewise):
                done[node] = choose(node)
            else:
                args = [settle(arg) for arg in node.args]
                done[node] = node if tuple(args) == node.args else rebuild(node, args)
        return done[node]

    def choose(choice: sp.Piecewise) -> sp.Basic:
        pairs = [(value, condition.xreplace(values)) for value, condition in choice.args]
        pairs = [(value, condition) for value, condition in pairs if condition is not sp.false]
        require(bool(pairs))
        if pairs[0][1] is sp.true:
            return settle(pairs[0][0])
        return sp.Piecewise(*pairs, evaluate=False)

    given = (*map(settle, claim.given), true)
    return replace(claim, lhs=settle(claim.lhs), rhs=settle(claim.rhs), given=given)


def _comparisons_in(condition: sp.Basic) -> Iterator[Relational]:
    if isinstance(condition, Relational):
        yield condition
    elif isinstance(condition, sp.And | sp.Or | sp.Not):
        for part in condition.args:
            yield from _comparisons_in(part)


def _is_total(comparison: Relational) -> bool:
    return not any(
        isinstance(node, sp.Function)
        or (isinstance(node, sp.Pow | sp.MatPow) and not _power_is_total(node))
        for node in subexpressions(comparison)
    )


def _power_is_total(power: sp.Basic) -> bool:
    return bool(power.base.is_positive or (power.exp.is_integer and power.exp.is_nonnegative))
