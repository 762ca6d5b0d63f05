"""Look for an exact instance at which a claim fails."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from math import inf

import sympy as sp

from eefsym.algebra.claim import Claim
from eefsym.budget import OutOfSteps, allowance
from eefsym.errors import UnsupportedError
from eefsym.proof.instances.exact import Instance, matrices
from eefsym.proof.instances.exact.instance import Examiner, Finding, Outcome
from eefsym.proof.instances.exact.numbers import DEFAULT_PRECISION
from eefsym.proof.instances.sampling.draws import Style
from eefsym.proof.instances.sampling.problem import Constraint, name_order
from eefsym.proof.instances.sampling.sampler import Sampler, Sizes
from eefsym.proof.instances.sampling.sizes import any_sizes, generic_sizes
from eefsym.proof.instances.shrink import shrink
from eefsym.proof.instances.witness import Witness

_HIGH_PRECISION = 16_384
_TYPICAL_NODES = 200
_STEEP = (sp.Derivative, sp.Limit, sp.KroneckerProduct)  # their cost climbs steeply with size
_STYLES = (*Style, Style.MIXED, Style.SPARSE, Style.MIXED, Style.LOW_RANK)


class Effort(Enum):
    """How many instances to try; proportionally fewer for a very long claim."""

    QUICK = 40
    THOROUGH = 2000


@dataclass(frozen=True)
class Search:
    """A counterexample with the two sides there, or None; and how many instances agreed."""

    counterexample: Instance | None
    values: tuple[sp.Basic, sp.Basic] | None
    agreed: int


def find_counterexample(
    claim: Claim, effort: Effort = Effort.QUICK, start: Witness | None = None
) -> Search:
    """Search until the effort or the budget is spent, and shrink what is found.

    A witness at which the claim fails, passed as `start`, is shrunk with no search.

    >>> from eefsym.algebra.claim import make_claim
    >>> n = sp.Symbol("n", integer=True, positive=True)
    >>> A = sp.MatrixSymbol("A", n, n)
    >>> claim = make_claim(sp.Determinant(A), 1, [sp.Q.orthogonal(A)])
    >>> find_counterexample(claim).counterexample
    {n: 1, A: Matrix([[-1]])}
    """
    sampler = Sampler(claim, seed=effort.value)
    if start is not None and not start.agrees:
        # This evaluation is known to end, and must not be lost for want of steps.
        with allowance(inf):
            found = Examiner(claim).examine(start.point)
        return _reported(claim, shrink(sampler, found, DEFAULT_PRECISION), agreed=0)
    agreed = 0
    try:
        for sizes, style, targets, precision in _attempts(sampler, effort):
            try:
                outcome = sampler.sample(sizes, style, targets, precision)
            except UnsupportedError:
                if not agreed:
                    raise
                continue
            if outcome.finding is Finding.FAILS:
                return _reported(claim, shrink(sampler, outcome, precision), agreed)
            agreed += outcome.finding is Finding.HOLDS
    except OutOfSteps:
        pass
    return Search(None, None, agreed)


def _attempts(
    sampler: Sampler, effort: Effort
) -> Iterator[tuple[Sizes, Style, list[Constraint], int]]:
    """Mostly small and peculiar instances, with now and then a large generic one."""
    problem, random = sampler.problem, sampler.draws.random
    generic = generic_sizes(problem, random)
    is_steep = problem.claim.holds(*_STEEP) or len(problem.nodes) > _TYPICAL_NODES
    count = effort.value * _TYPICAL_NODES // max(len(problem.nodes), _TYPICAL_NODES)
    for attempt in range(max(count, 4)):
        if attempt % 10 == 0:
            is_fine = effort is Effort.THOROUGH and attempt % 50 == 0
            precision = _HIGH_PRECISION if is_fine else DEFAULT_PRECISION
            yield next(generic), Style.GENERIC, [], precision
        elif attempt % 20 == 12 and (not is_steep or attempt % 400 == 52):
            size = 5 if is_steep else 5 + attempt // 20 % 5
            large = {s: size - random.choice((0, 0, 1, 3)) for s in problem.sizes}
            style = Style.GENERIC if attempt < 200 else random.choice(_STYLES)
            yield large, style, [], DEFAULT_PRECISION
        else:
            sizes = any_sizes(
                problem, random, random.choice((2, 3) if is_steep else (2, 3, 3, 4, 5))
            )
            if sampler.usable_sizes and random.random() < sampler.miss_rate:
                sizes = min(
                    random.choices(sampler.usable_sizes, k=2), key=lambda s: sum(s.values())
                )
            targets = sampler.aims(random.choice((0, 0, 0, 1, 1, 2)))
            yield sizes, random.choice(_STYLES), targets, DEFAULT_PRECISION


def _reported(claim: Claim, outcome: Outcome, agreed: int) -> Search:
    at = outcome.values
    values = at.point | {symbol: at.known[symbol] for symbol in claim.definitions}
    symbols = sorted(values, key=lambda symbol: (symbol not in claim.sizes, name_order(symbol)))
    instance = {symbol: matrices.to_sympy(values[symbol]) for symbol in symbols}
    lhs, rhs = (matrices.to_sympy(at.known[side]) for side in (claim.lhs, claim.rhs))
    return Search(instance, (lhs, rhs), agreed)
