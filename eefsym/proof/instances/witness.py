"""Find an instance at which the givens hold and both sides are defined.

Without one, a proof could be vacuous: contradictory givens prove anything.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import Literal

import sympy as sp

from eefsym.algebra.claim import Claim
from eefsym.proof.budget import Budget
from eefsym.proof.instances.exact import Instance, matrices
from eefsym.proof.instances.exact.evaluator import Point
from eefsym.proof.instances.exact.instance import Finding, Outcome
from eefsym.proof.instances.sampling.draws import Style
from eefsym.proof.instances.sampling.sampler import Sampler, Sizes
from eefsym.proof.instances.sampling.sizes import any_sizes, generic_sizes

_GENERIC_ATTEMPTS = 60
_OTHER_ATTEMPTS = 240
_SURVEY_ATTEMPTS = 40
_STYLES = (Style.GENERIC, Style.MIXED, Style.SMALL, Style.MIXED, Style.SCALED, Style.DIAGONAL)


@dataclass(frozen=True)
class Witness:
    """`agrees` is False if the claim fails here. `forced` holds at every size that was usable."""

    point: Point = field(repr=False)
    agrees: bool
    forced: tuple[sp.Basic, ...] = ()

    @cached_property
    def instance(self) -> Instance:
        """The values of the sizes and free symbols, from which those of defined ones follow."""
        return {symbol: matrices.to_sympy(value) for symbol, value in self.point.items()}


@dataclass(frozen=True)
class NoWitness:
    """Why the search failed, and the given or subexpression most often at fault."""

    reason: Literal["givens", "undefined", "unsettled"]
    culprit: sp.Basic | None
    tried: int


def find_witness(claim: Claim, budget: Budget) -> Witness | NoWitness:
    """Look for an instance, at distinct sizes above 1 if there is one.

    >>> from eefsym.algebra.claim import make_claim
    >>> n, p = sp.symbols("n p", integer=True, positive=True)
    >>> H = sp.MatrixSymbol("H", n, p)
    >>> both = sp.Trace((H.T * H).inv()), sp.Trace((H * H.T).inv())
    >>> find_witness(make_claim(*both), Budget(10))
    Witness(agrees=True, forced=(Eq(n, p),))
    """
    sampler = Sampler(claim, budget, seed=1)
    misses: list[Outcome] = []
    for sizes, style in _attempts(sampler):
        outcome = sampler.sample(sizes, style)
        if outcome.is_valid:
            is_generic = len(misses) < _GENERIC_ATTEMPTS
            return _witness(outcome) if is_generic else _surveyed(sampler, outcome)
        misses.append(outcome)
    diverging = next((miss for miss in misses if miss.finding is Finding.DIVERGES), None)
    return _witness(diverging) if diverging else _explained(misses)


def _attempts(sampler: Sampler) -> Iterator[tuple[Sizes, Style]]:
    problem, random = sampler.problem, sampler.draws.random
    for attempt, sizes in zip(
        range(_GENERIC_ATTEMPTS), generic_sizes(problem, random), strict=False
    ):
        yield sizes, Style.GENERIC if attempt < 4 else _STYLES[attempt % len(_STYLES)]
    for attempt in range(_OTHER_ATTEMPTS):
        yield any_sizes(problem, random, 4), _STYLES[attempt % len(_STYLES)]


def _witness(outcome: Outcome, forced: tuple[sp.Basic, ...] = ()) -> Witness:
    return Witness(outcome.values.point, outcome.finding is Finding.HOLDS, forced)


def _surveyed(sampler: Sampler, first: Outcome) -> Witness:
    """Generic sizes failed. Try others, to learn what the usable ones have in common."""
    problem, random = sampler.problem, sampler.draws.random
    trials = (
        sampler.sample(any_sizes(problem, random, 4), _STYLES[attempt % len(_STYLES)])
        for attempt in range(_SURVEY_ATTEMPTS)
    )
    usable = [first, *(outcome for outcome in trials if outcome.is_valid)]
    points = [outcome.values.point for outcome in usable]
    units = [size for size in problem.sizes if all(point[size] == 1 for point in points)]
    pairs = combinations([size for size in problem.sizes if size not in units], 2)
    forced = [(size, 1) for size in units]
    forced += [(a, b) for a, b in pairs if all(point[a] == point[b] for point in points)]

    def merit(outcome: Outcome) -> tuple[bool, int]:
        distinct = {int(outcome.values.point[size]) for size in problem.sizes} - {1}
        return outcome.finding is Finding.FAILS, len(distinct)

    return _witness(max(usable, key=merit), tuple(sp.Eq(*pair, evaluate=False) for pair in forced))


def _explained(misses: list[Outcome]) -> NoWitness:
    """Report the furthest that any attempt got."""
    found = Counter(miss.finding for miss in misses)
    reason: Literal["givens", "undefined", "unsettled"] = "givens"
    if found[Finding.UNSETTLED] > found[Finding.UNDEFINED] // 4:
        reason = "unsettled"
    elif found[Finding.UNDEFINED]:
        reason = "undefined"
    culprits = Counter(miss.culprit for miss in misses if miss.finding is Finding(reason))
    return NoWitness(reason, max(culprits, key=culprits.__getitem__, default=None), len(misses))
