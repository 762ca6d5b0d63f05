"""Finds what the limit rule needs: how deep to expand, and how to rewrite singular parts."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

import sympy as sp

from eefsym.algebra.build import as_scalar
from eefsym.algebra.claim import Claim, subexpressions
from eefsym.algebra.domain import evaluated_parts
from eefsym.algebra.shapes import same_shape, shape_of
from eefsym.budget import charge
from eefsym.proof.certificate import Proof, Rejected
from eefsym.proof.checker.asymptotics import Stuck, TooShort
from eefsym.proof.checker.limits import (
    MAX_DEPTH,
    Approach,
    approaches,
    first_limit,
    limit_rule,
    rewritten,
)
from eefsym.proof.search.singular import regular_forms

MAX_REWRITINGS = 4

Solve = Callable[[Claim], Proof | None]
Rewritings = dict[sp.Basic, sp.Basic]


@dataclass
class LimitSearch:
    """Evaluates limits. It remembers each fact that it asked `solve` about, and the answer."""

    solve: Solve
    asked: dict[Claim, Proof | None] = field(default_factory=dict)
    obstacle: str = ""

    def proof_of(self, fact: Claim) -> Proof | None:
        charge()
        if fact not in self.asked:
            self.asked[fact] = self.solve(fact)
        return self.asked[fact]

    def holds(self, fact: Claim) -> bool:
        return self.proof_of(fact) is not None

    def value(self, side: Approach) -> tuple[sp.Basic, tuple[Any, ...]] | None:
        """The limit on one side, and the hint with which the rule finds it."""
        inner = self._inner_limits(side)
        return None if inner is None else self._search(side, inner, sp.S.Zero, MAX_REWRITINGS)

    def _search(
        self, side: Approach, rewritings: Rewritings, rate: sp.Basic, spare: int
    ) -> tuple[sp.Basic, tuple[Any, ...]] | None:
        body = rewritten(side.body, rewritings)
        answers: list[int] = []

        def recorded(fact: Claim) -> bool:
            answers.append(int(self.holds(fact)))
            return bool(answers[-1])

        for depth in range(1, MAX_DEPTH + 1):
            answers.clear()
            expansion = side.expansion(depth, rate, recorded)
            try:
                value = expansion.limit(body)
                return value, (tuple(rewritings.items()), rate, depth, tuple(answers))
            except Stuck as stuck:
                self.obstacle = self.obstacle or ("" if type(stuck) is TooShort else str(stuck))
                if expansion.singular or not isinstance(stuck, TooShort):
                    break
        for other in dict.fromkeys(expansion.rates) if rate == 0 else ():
            if found := self._search(side, rewritings, other, spare):
                return found
        for node, form in regular_forms(expansion) if spare else ():
            longer = _composed(side.body, rewritings, node, form)
            if (found := self._search(side, longer, rate, spare - 1)) and all(
                self.holds(side.context.about(*pair)) for pair in longer.items()
            ):
                return found
        return None

    def _inner_limits(self, side: Approach) -> Rewritings | None:
        """An iterated limit starts from the values of the inner ones."""
        values = {}
        for inner in _limits_in(side.body):
            (near, *_) = approaches(side.context.about(inner, inner), inner)
            found = self.value(near)
            if not found or not self.holds(side.context.about(inner, found[0])):
                return None
            values[inner] = found[0]
        return values


def limit_tactic(claim: Claim, solve: Solve) -> Proof | None:
    """Prove a claim by evaluating its first limit."""
    limit = first_limit(claim)
    if limit is None:
        return None
    search = LimitSearch(solve)
    found = [search.value(side) for side in approaches(claim, limit)]
    if all(found):
        return _by_rule(claim, tuple(side[1] for side in found if side), search)
    for test in _doubts(claim, list(search.asked.items())):
        if not {test, test.negated} & set(claim.given):
            return _by_rule(claim, ("cases", test), search)
    return None


def _by_rule(claim: Claim, hints: tuple[Any, ...], search: LimitSearch) -> Proof | None:
    try:
        premises = limit_rule(claim, hints)
    except Rejected:
        return None
    proofs = tuple(filter(None, takewhile(bool, map(search.proof_of, premises))))
    return Proof("limit", hints, proofs) if len(proofs) == len(premises) else None


def _doubts(claim: Claim, asked: list[tuple[Claim, Proof | None]]) -> Iterator[sp.Basic]:
    """Comparisons that may settle a leading coefficient: tall or wide, zero or not."""
    for given in claim.given:
        if getattr(given, "function", None) == sp.Q.fullrank:
            rows, cols = shape_of(given.arguments[0]) or (1, 1)
            if rows != cols and {rows, cols} <= claim.sizes:
                yield sp.Le(cols, rows, evaluate=False)
    for fact, proof in asked:
        is_open = proof is None and fact.relation in ("!=", "invertible")
        if is_open and same_shape(shape_of(fact.lhs), None):
            yield sp.Eq(as_scalar(fact.lhs), 0, evaluate=False)


def _limits_in(body: sp.Basic) -> Iterator[sp.Limit]:
    return (node for node in evaluated_parts(body) if isinstance(node, sp.Limit))


def _composed(body: sp.Basic, rewritings: Rewritings, node: sp.Basic, form: sp.Basic) -> Rewritings:
    """One set of rewritings of `body` that has the effect of these, and then node -> form."""
    wanted = rewritten(rewritten(body, rewritings), {node: form})
    longer = {part: rewritten(earlier, {node: form}) for part, earlier in rewritings.items()}
    if node in subexpressions(body):
        longer.setdefault(node, form)
    return longer if rewritten(body, longer) == wanted else {body: wanted}
