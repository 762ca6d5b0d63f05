"""Look for an exact instance at which a goal fails."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum
from itertools import cycle, islice
from math import inf
from typing import Any

import sympy as sp

from eefsym import terms as t
from eefsym.algebra.claim import Claim
from eefsym.algebra.shapes import shape_of
from eefsym.budget import OutOfSteps, allowance, share
from eefsym.errors import UnsupportedError
from eefsym.exact.numbers import DEFAULT_PRECISION, ZERO
from eefsym.proof.instances.decaying import special_cases, with_formulas
from eefsym.proof.instances.evaluation.evaluator import Evaluator, Missing
from eefsym.proof.instances.evaluation.examiner import (
    Examination,
    Examiner,
    Finding,
    Instance,
    point_of,
)
from eefsym.proof.instances.sampling.draws import DrawStyle
from eefsym.proof.instances.sampling.problem import Constraint, name_order
from eefsym.proof.instances.sampling.sampler import Sampler, Sizes, instance_of
from eefsym.proof.instances.sampling.sizes import any_sizes, generic_sizes
from eefsym.proof.instances.shrink import shrink
from eefsym.proof.instances.witness import Witness
from eefsym.proof.instances.writing import as_sympy, function_values, name_of

_HIGH_PRECISION = 16_384  # bits, to tell apart sides that differ by very little
_TYPICAL_NODES = 200  # a longer goal gets proportionally fewer instances
_PATIENCE = 40  # attempts, where none can be evaluated in full
_STEEP = (
    t.DERIVATIVE,
    t.LIMIT,
    t.KRON,
    t.COUNT,
    t.GAUSSIAN,
    t.MOMENTS,
    t.VEC,
    t.COMMUTATION,
)  # their cost climbs steeply with size
_STYLES = (*DrawStyle, DrawStyle.MIXED, DrawStyle.SPARSE, DrawStyle.MIXED, DrawStyle.LOW_RANK)
_SPECIAL_STYLES = (DrawStyle.GENERIC, DrawStyle.GENERIC, DrawStyle.SMALL, DrawStyle.FRACTIONS)


class Effort(Enum):
    """How many instances to try; proportionally fewer for a very long goal."""

    QUICK = 40
    THOROUGH = 2000


@dataclass(frozen=True)
class CounterexampleSearch:
    """A counterexample or None, and how many instances agreed. `shown` writes it for people."""

    counterexample: Instance | None
    agreed: int
    at: Evaluator | None = field(default=None, repr=False, compare=False)
    sides: tuple[Any, ...] = field(default=(), repr=False, compare=False)


def find_counterexample(
    goal: t.Goal, effort: Effort = Effort.QUICK, start: Witness | None = None
) -> CounterexampleSearch:
    """Search until the effort or the budget is spent, and shrink what is found.

    A witness at which the goal fails, passed as `start`, is shrunk with no search.

    >>> A = t.symbol("A", t.size("n"), t.size("n"), "real")
    >>> goal = t.Goal(t.EQ(t.DET(A), 1), (t.has_property(A, "orthogonal"),))
    >>> find_counterexample(goal).counterexample
    {n: 1, A: -1}
    """
    if start is not None and start.written and not start.agrees:
        with allowance(inf):
            unshrunk = _examined(Examiner(goal, False), start.written)
        return _in_a_special_case(goal) or unshrunk or CounterexampleSearch(None, 0)
    if start is None and effort is Effort.QUICK and (found := _in_a_special_case(goal)):
        return found
    sampler = Sampler(goal, seed=effort.value, is_lenient=False)
    if start is not None and not start.agrees:
        sampler.problem.usages |= {
            f: start.outcome.values.point[f].usage for f in sampler.problem.usages
        }
        return _reported(sampler, start.outcome, DEFAULT_PRECISION, agreed=0)
    agreed = vague = 0
    try:
        for sizes, style, targets, precision in _attempts(sampler, effort):
            outcome = sampler.sample(sizes, style, targets, precision)
            if outcome.finding is Finding.FAILS:
                found = _reported(sampler, outcome, precision, agreed)
                if found.counterexample is not None:
                    return found
            agreed += outcome.finding is Finding.HOLDS
            vague += outcome.finding is Finding.UNKNOWN
            if vague > _PATIENCE and not agreed:
                break
    except OutOfSteps:
        pass
    return CounterexampleSearch(None, agreed)


def _in_a_special_case(goal: t.Goal) -> CounterexampleSearch | None:
    for case, formulas in special_cases(goal):
        with suppress(OutOfSteps, UnsupportedError, Missing), share(0.3):
            sampler = Sampler(case, seed=1, is_lenient=False)
            choices = cycle(dict.fromkeys(sampler.problem.sizes, size) for size in (1, 2))
            samples = map(sampler.sample, choices, _SPECIAL_STYLES * 4)
            trials = islice((each for each in samples if each.is_valid), len(_SPECIAL_STYLES))
            if failure := next((each for each in trials if each.finding is Finding.FAILS), None):
                least = instance_of(shrink(sampler, failure, DEFAULT_PRECISION))
                with allowance(inf):
                    return _examined(Examiner(goal, False), with_formulas(least, formulas))
    return None


def _examined(examiner: Examiner, instance: Instance) -> CounterexampleSearch | None:
    outcome = examiner.examine(point_of(instance))
    sides = tuple(map(outcome.values.known.get, examiner.goal.statement.args))
    fails = outcome.finding is Finding.FAILS
    return CounterexampleSearch(instance, 0, outcome.values, sides) if fails else None


def shown(
    claim: Claim, found: CounterexampleSearch
) -> tuple[dict[sp.Basic, sp.Basic], tuple[Any, Any]]:
    """A counterexample to the goal of a claim as SymPy, and the two sides of the claim there.

    The sides of a property are its matrix and 0. Those of any other statement are False and True.
    """
    assert found.counterexample is not None
    assert found.at is not None
    at, statement, values = found.at, claim.goal.statement, dict[sp.Basic, sp.Basic]()
    defined = [symbol for symbol in at.definitions if symbol.op is t.SYMBOL and symbol in at.known]
    symbols = [*found.counterexample, *defined]
    for symbol in sorted(symbols, key=lambda x: (x not in claim.goal.sizes, name_order(x))):
        if symbol.op is t.FUNCTION:
            values |= function_values(symbol, found.counterexample[symbol])
        else:
            name = name_of(symbol)
            values[name] = as_sympy(at(symbol), name.is_Matrix)
    if statement.op not in (t.EQ, t.NE, t.GE, t.GT, t.PROPERTY):
        return values, (sp.false, sp.true)
    sides = [*found.sides, ZERO][:2]
    is_matrix = [not statement.args[0].is_scalar, False]
    if claim.relation != "holds":
        is_matrix = [bool(shape_of(side)) for side in (claim.lhs, claim.rhs)]
    lhs, rhs = map(as_sympy, sides, is_matrix)
    return values, (lhs, rhs)


def _attempts(
    sampler: Sampler, effort: Effort
) -> Iterator[tuple[Sizes, DrawStyle, list[Constraint], int]]:
    """Mostly small and peculiar instances, with now and then a large generic one."""
    problem, random = sampler.problem, sampler.draws.random
    generic = generic_sizes(problem, random)
    is_steep = problem.goal.uses(*_STEEP) or len(problem.nodes) > _TYPICAL_NODES
    count = effort.value * _TYPICAL_NODES // max(len(problem.nodes), _TYPICAL_NODES)
    for attempt in range(max(count, 4)):
        if attempt % 10 == 0:
            is_fine = effort is Effort.THOROUGH and attempt % 50 == 0
            precision = _HIGH_PRECISION if is_fine else DEFAULT_PRECISION
            yield next(generic), DrawStyle.GENERIC, [], precision
        elif attempt % 20 == 12 and (not is_steep or attempt % 400 == 52):
            size = 5 if is_steep else 5 + attempt // 20 % 5
            large = {s: size - random.choice((0, 0, 1, 3)) for s in problem.sizes}
            style = DrawStyle.GENERIC if attempt < 200 else random.choice(_STYLES)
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


def _reported(
    sampler: Sampler, outcome: Examination, precision: int, agreed: int
) -> CounterexampleSearch:
    """The sampler's own functions are not trusted, so their lambdas are examined afresh."""
    outcome, examiner = shrink(sampler, outcome, precision), sampler.examiner
    # This evaluation is known to end, and must not be lost for want of steps.
    with allowance(inf), suppress(UnsupportedError, Missing):
        instance, finding = instance_of(outcome), outcome.finding
        if sampler.problem.usages:
            outcome = examiner.examine(point_of(instance), precision)
        if outcome.finding is finding:
            sides = tuple(map(outcome.values.known.get, examiner.goal.statement.args))
            return CounterexampleSearch(instance, agreed, outcome.values, sides)
    return CounterexampleSearch(None, agreed)
