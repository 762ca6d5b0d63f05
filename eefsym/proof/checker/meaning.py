"""What every reduction must leave alone, so that a premise reads as its claim does.

Derivatives and limits see through definitions, so their values change when a given is added,
dropped or rewritten. And a power assumes a base >= 0 once its exponent is a plain fraction.
"""

import sympy as sp

from eefsym.algebra.assumptions import surely
from eefsym.algebra.claim import Claim
from eefsym.algebra.dependence import seen_through
from eefsym.algebra.domain import is_root
from eefsym.proof.certificate import Rejected

_REPLACED = (sp.Piecewise, sp.Limit, sp.Derivative)


def require_same_meaning(claim: Claim, premise: Claim, is_expansion: bool) -> None:
    """An expansion of derivatives may rewrite a definition, as its formulas hold at any point."""
    for node in premise.nodes:
        for variable in _variables(node):
            old, new = (seen_through(each, node.args[0], variable) for each in (claim, premise))
            if old != new and not (is_expansion and old.keys() <= premise.definitions.keys()):
                raise Rejected(f"a step changes the definitions that {node} sees through")
    has_open_exponent = any(power.exp.has(*_REPLACED) for power in _signed_powers(claim))
    if has_open_exponent and _root_bases(premise) - _root_bases(claim):
        raise Rejected("a step turns a power into a root, whose base may be negative")


def _variables(node: sp.Basic) -> set[sp.Basic]:
    if isinstance(node, sp.Derivative):
        return {variable for variable, _ in node.variable_count}
    return {node.args[1]} if isinstance(node, sp.Limit) else set()


def _signed_powers(claim: Claim) -> list[sp.Basic]:
    """The powers whose base may be negative."""
    powers = (node for node in claim.nodes if isinstance(node, sp.Pow | sp.MatPow))
    return [power for power in powers if not surely(power.base, "nonnegative")]


def _root_bases(claim: Claim) -> set[sp.Basic]:
    return {power.base for power in _signed_powers(claim) if is_root(power)}
