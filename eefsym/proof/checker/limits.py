"""The rule that replaces a limit by its value.

The body, with some parts rewritten, is expanded in a series at the point. The premises are that
each rewriting is an identity, the facts about leading coefficients that the expansion asks for,
and the claim with the value in place of the limit. Where a leading coefficient vanishes only for
some values, the rule splits the claim into cases first.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import filterfalse
from typing import Any

import sympy as sp

from eefsym.algebra import build
from eefsym.algebra.claim import Claim, subexpressions
from eefsym.algebra.dependence import constraints_on, mentions, reached, written_out
from eefsym.algebra.derivatives import as_claim
from eefsym.algebra.domain import evaluated_parts, is_understood, requirements
from eefsym.algebra.shapes import same_shape, shape_of
from eefsym.algebra.text import abridged
from eefsym.errors import UnsupportedError
from eefsym.proof.certificate import Rejected
from eefsym.proof.checker.asymptotics import Expansion

MAX_DEPTH = 8

_BINDERS = (sp.Limit, sp.Derivative, sp.Sum, sp.Product, sp.Integral, sp.Subs)
_EQUATIONAL = (sp.Q.symmetric, sp.Q.hermitian, sp.Q.orthogonal, sp.Q.unitary, sp.Q.diagonal)


@dataclass(frozen=True)
class Approach:
    """One side of a limit: `body` as the positive `symbol` tends to 0 or to infinity.

    The givens of `context` are those that do not depend on the limit's variable.
    """

    body: sp.Basic
    symbol: sp.Symbol
    to_infinity: bool
    context: Claim
    defined: frozenset[sp.Basic]

    def expansion(self, depth: int, rate: sp.Basic, holds: Callable[[Claim], bool]) -> Expansion:
        return Expansion(
            self.symbol, self.to_infinity, depth, self.context, holds, self.defined, rate
        )


def limit_rule(claim: Claim, hints: tuple[Any, ...]) -> list[Claim]:
    """The hints hold, for each side of the first limit, (rewritings, rate, depth, answers).

    Each answer says whether the next fact that the expansion asks for is granted, as a premise.
    Or the hints are ("cases", comparison).
    """
    limit = first_limit(claim)
    if limit is None:
        raise Rejected("the claim holds no limit")
    sides = approaches(claim, limit)
    if hints[:1] == ("cases",):
        return _cases(claim, sides[0].context, *hints[1:])
    if len(hints) != len(sides):
        raise Rejected("a limit needs one hint for each side")
    premises: list[Claim] = []
    values = [_value(side, premises, *hint) for side, hint in zip(sides, hints, strict=True)]
    return premises + conclusions(claim, limit, sides, values)


def first_limit(claim: Claim) -> sp.Limit | None:
    """The first limit that is under no other limit and in no branch."""
    if claim.holds(sp.Derivative):
        return None
    parts = evaluated_parts(claim.lhs, claim.rhs, *claim.given)
    return next((node for node in parts if isinstance(node, sp.Limit)), None)


def approaches(claim: Claim, limit: sp.Limit) -> list[Approach]:
    body, variable, point, direction = limit.args
    moving = list(written_out(claim, variable, variable))
    _check_variable(claim, limit, moving)
    symbol = _fresh_symbol(claim, variable, point)

    varies = mentions(symbol, *moving, *[n for n in claim.nodes if isinstance(n, sp.Limit)])
    sides = []
    for path in _paths(variable, point, str(direction), symbol):
        near = build.substitute(body, written_out(claim, variable, path))
        parts = evaluated_parts(claim.lhs, claim.rhs, *claim.given, point, near)
        fixed = list(filterfalse(varies, parts))
        context = replace(claim, given=tuple(filterfalse(varies, claim.given)))
        context = context.assuming(*requirements(*fixed))
        sides.append(Approach(near, symbol, bool(point.is_infinite), context, frozenset(fixed)))
    return sides


def rewritten(expr: sp.Basic, rewritings: Mapping[sp.Basic, sp.Basic]) -> sp.Basic:
    """Replace parts, but not under a limit or a sum, where a symbol may mean something else."""
    shut = {node: node for node in subexpressions(expr) if isinstance(node, _BINDERS)}
    return build.substitute(expr, {**shut, **rewritings})


def conclusions(
    claim: Claim, limit: sp.Limit, sides: list[Approach], values: list[sp.Basic]
) -> list[Claim]:
    """What is left to prove once the limit has these values on its sides."""
    value, context = values[0], sides[0].context
    if any(side.is_infinite for side in values):
        if (
            claim.relation != "=="
            or {claim.lhs, claim.rhs} != {limit, value}
            or values[-1] != value
        ):
            raise Rejected(f"{abridged(limit)} is not finite")
        return []
    lhs, rhs, *given = (rewritten(e, {limit: value}) for e in (claim.lhs, claim.rhs, *claim.given))
    rest = replace(claim, lhs=lhs, rhs=rhs, given=tuple(dict.fromkeys([*given, *context.given])))
    if rest.holds(sp.Limit) and rest.definitions.keys() != claim.definitions.keys():
        raise Rejected("removing the limit would change what the givens define")
    return [context.about(other, value) for other in values[1:]] + [rest]


def _cases(claim: Claim, fixed: Claim, test: sp.Basic) -> list[Claim]:
    """Split on whether a scalar is zero, or on the order of two sizes."""
    is_zero_test = isinstance(test, sp.Eq) and test.rhs == 0 and not shape_of(test.lhs)
    if not (is_zero_test or (isinstance(test, sp.Le) and set(test.args) <= claim.sizes)):
        raise Rejected(f"cannot split a limit on {abridged(test)}")
    cases = [claim.assuming(test), claim.assuming(test.negated)]
    keeps_meaning = all(
        claim.definitions.items() <= case.definitions.items()
        and all(map(claim.has_size, case.extents))
        for case in cases
    )
    if not (keeps_meaning and all(map(is_understood, subexpressions(*test.args)))):
        raise Rejected(f"{abridged(test)} may be undefined, or change a definition")
    return [as_claim(need, fixed) for need in requirements(*test.args)] + cases


def _value(
    side: Approach,
    premises: list[Claim],
    rewritings: tuple[tuple[sp.Basic, sp.Basic], ...],
    rate: sp.Basic,
    depth: int,
    answers: tuple[int, ...],
) -> sp.Basic:
    """The limit on one side. What that rests on is appended to `premises`."""
    if not 1 <= depth <= MAX_DEPTH:
        raise Rejected(f"the depth of a series must be 1 to {MAX_DEPTH}")
    known = side.context.about(side.body, side.body)
    for part, replacement in rewritings:
        if not same_shape(shape_of(part), shape_of(replacement)):
            raise Rejected(f"a rewriting does not have the shape of {abridged(part)}")
        premises.append(side.context.about(part, replacement))
    for new in (rate, *[replacement for _, replacement in rewritings]):
        used = side.context.about(new, new)
        if not (_symbols(used) <= _symbols(known) and all(map(known.has_size, used.extents))):
            raise Rejected(f"{abridged(new)} brings in a new symbol or size")
    pending = iter(answers)

    def holds(fact: Claim) -> bool:
        granted = next(pending, 0) == 1
        premises.extend([fact] * granted)
        return granted

    return side.expansion(depth, rate, holds).limit(rewritten(side.body, dict(rewritings)))


def _symbols(claim: Claim) -> set[sp.Basic]:
    return {node for node in claim.nodes if isinstance(node, sp.Symbol | sp.MatrixSymbol)}


def _check_variable(claim: Claim, limit: sp.Limit, moving: list[sp.Basic]) -> None:
    body, variable, point, _ = limit.args
    if not variable.is_Symbol or shape_of(point) or point.has(*moving):
        raise UnsupportedError(
            f"{abridged(limit)} needs a scalar symbol that tends to a fixed point"
        )
    used = reached(claim, body, variable)
    # An inner limit would capture these once the variable is written as the point plus a step.
    exposed = {*moving, *reached(claim, point)}
    for node in used:
        if isinstance(node, sp.MatrixSymbol) and node.has(*moving) and node not in moving:
            raise UnsupportedError(f"the size of {abridged(node)} changes with {variable}")
        if isinstance(node, _BINDERS) and (type(node) is not sp.Limit or node.args[1] in exposed):
            raise UnsupportedError(f"cannot take a limit in {variable} of {abridged(node)}")
    fixed = {node for node in used if node.is_symbol} - set(moving) - claim.sizes
    for given in constraints_on(claim, moving):
        is_equation = isinstance(given, sp.Eq) or getattr(given, "function", None) in _EQUATIONAL
        if is_equation and given.free_symbols & fixed:
            raise UnsupportedError(
                f"{given} ties other symbols to {variable}; write each as Eq(symbol, expression)"
            )


def _fresh_symbol(claim: Claim, variable: sp.Symbol, point: sp.Basic) -> sp.Symbol:
    names = [symbol.name for symbol in _symbols(claim)]
    name = f"{variable.name}_near"
    while any(other.startswith(name) for other in names):
        name += "er"
    if variable.is_integer or variable in claim.sizes:
        if not point.is_infinite:
            raise UnsupportedError(f"the integer {variable} can tend only to infinity")
        return sp.Symbol(name, positive=True, integer=True)
    return sp.Symbol(name, positive=True)


def _paths(variable: sp.Symbol, point: sp.Expr, direction: str, step: sp.Symbol) -> list[sp.Expr]:
    """The variable in terms of `step`, on each side from which its assumptions let it come."""
    if point.is_infinite:
        paths = {sp.oo: [step], -sp.oo: [-step]}.get(point, [])
    else:
        paths = [point + step if side == "+" else point - step for side in direction]
    paths = [
        path
        for path in paths
        if not (variable.is_nonnegative and (path.is_negative or point.is_negative))
        and not (variable.is_nonpositive and (path.is_positive or point.is_positive))
    ]
    if not paths:
        raise UnsupportedError(f"the assumptions on {variable} do not let it tend to {point}")
    return paths
