"""Inequalities of magnitudes: by the triangle inequality if complex, and by cases if real."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import permutations

from eefsym import terms as t
from eefsym.budget import OutOfSteps, share
from eefsym.proof.certificate import Proof
from eefsym.proof.checker import logic
from eefsym.proof.search.tactics.algebra import GLANCE, by_algebra
from eefsym.proof.search.tactics.attempt import ProofAttempt, parts, using
from eefsym.proof.search.tactics.rewrites import each_premise
from eefsym.proof.theorems import norms
from eefsym.terms import Goal, Term

_MAX_MAGNITUDES = 6


def by_triangles(goal: Goal, attempt: ProofAttempt) -> Proof | None:
    if goal.statement.op not in (t.GE, t.GT) or attempt.level != 1 or by_triangles in attempt.used:
        return None
    values = [each.args[0] for each in parts(goal, t.ABS) if not each.args[0].surely("real")]
    if len(values) > _MAX_MAGNITUDES or not any(value.op is t.ADD for value in values):
        return None
    laws = [using(norms.TRIANGLE, A=a, B=b) for a, b in dict.fromkeys(_sides(values))]
    with suppress(OutOfSteps), share(0.4):
        plain = ProofAttempt((by_algebra, by_signs_of_magnitudes), 1)
        return plain.adding(goal, laws, attempt.after(by_triangles))
    return None


def _sides(values: list[Term]) -> Iterator[tuple[Term, Term]]:
    """Two values whose sum or difference is a third, or else the terms of a sum one by one."""
    present = {t.expanded(sign * value) for value in values for sign in (1, -1)}
    joined = set()
    for a, b in permutations(values, 2):
        for signed in (b, -b) if a.key < b.key else ():
            if (whole := t.expanded(a + signed)) in present:
                joined |= {whole, t.expanded(-whole)}
                yield a, signed
    for value in (value for value in values if t.expanded(value) not in joined):
        terms = t.summands(value)
        yield from ((terms[k], t.ADD(*terms[k + 1 :])) for k in range(len(terms) - 1))


def by_signs_of_magnitudes(goal: Goal, attempt: ProofAttempt) -> Proof | None:
    """Split on the signs of the one or two real values whose magnitudes are in an inequality."""
    statement = goal.statement
    if statement.op is not t.GE or attempt.level != 1 or statement.uses(t.TOTAL):
        return None
    real = [each.args[0] for each in parts(Goal(statement), t.ABS) if each.args[0].surely("real")]
    with suppress(OutOfSteps), share(0.3, at_most=GLANCE):
        return _by_signs(real, goal) if len(real) in (1, 2) else None
    return None


def _by_signs(values: list[Term], goal: Goal) -> Proof | None:
    if not values:
        return by_algebra(goal, ProofAttempt((), 1))
    return each_premise(logic.cases, goal, partial(_by_signs, values[1:]), t.GE(values[0], 0))
