"""Instances in which one unknown is a formula of the others.

An equation with exponentials or logarithms seldom has a rational solution, so no search would find
one, and one with sums is dear to solve. But the goal may itself solve it, as
L(m) = exp(-m) does for L. Under an improper integral, a function is tried as a bell.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from eefsym import terms as t
from eefsym.budget import QUICK, OutOfSteps, share
from eefsym.errors import InputError
from eefsym.proof.instances.decaying import special_cases, with_formulas
from eefsym.proof.instances.evaluation.examiner import Instance, confirm, fails_at
from eefsym.proof.instances.sampling.problem import TRANSCENDENTAL
from eefsym.proof.instances.witness import Witness, try_witness
from eefsym.terms import Goal, Term

_HARD = (*TRANSCENDENTAL, t.TOTAL)


def witness_by_formula(goal: Goal) -> Witness | None:
    """One at which the givens hold and the statement does not fail."""
    for unknown, formula in _solved(goal):
        statement, *given = (t.substitute(term, {unknown: formula}) for term in goal.terms)
        kept = tuple(term for term in given if term.op is not t.EQ or len({*term.args}) > 1)
        with suppress(InputError), share(0.3, at_most=QUICK / 3):
            witness = try_witness(Goal(t.AND(statement, t.EQ(formula, formula)), kept))
            if witness is not None and witness.agrees:
                instance = _completed(witness.instance, unknown, formula, goal)
                if confirm(goal, instance):
                    return replace(witness, written=instance)
    return None


def witness_with_bells(goal: Goal) -> Witness | None:
    """One at which the improper integrals of unknown functions have values. It may not agree."""
    is_integrated = any(given.uses(t.TOTAL) for given in goal.given)
    for case, formulas in islice(special_cases(goal), None if is_integrated else 1):
        with suppress(InputError, OutOfSteps), share(0.2, at_most=QUICK / 10):
            if (witness := try_witness(case)) is not None:
                instance = with_formulas(witness.instance, formulas)
                if confirm(goal, instance) if witness.agrees else fails_at(goal, instance):
                    return replace(witness, written=instance)
    return None


def _solved(goal: Goal) -> Iterator[tuple[Term, Term]]:
    """A value of a function that a given states, or a symbol that the statement does."""
    hard = [given for given in goal.given if given.op is t.EQ and given.uses(*_HARD)]
    hard = [given for given in hard if not goal.definitions.keys() & {*given.args}]
    for given in (given for given in hard if given.uses(*TRANSCENDENTAL)):
        value, formula = given.args
        if value.op is t.APPLY and value.args[0] not in formula.symbols:
            yield value, formula
    if goal.statement.op is t.EQ:
        symbol, formula = goal.statement.args
        is_free = symbol.op is t.SYMBOL and symbol not in formula.symbols | goal.sizes
        if is_free and any(symbol in given.symbols for given in hard):
            yield symbol, formula


def _completed(instance: Instance, unknown: Term, formula: Term, goal: Goal) -> Instance:
    """A function takes the value of the formula everywhere. Its operands may be anything."""
    for name, body in reversed(goal.definitions.items()):
        formula = t.substitute(formula, {name: body})
    value = t.substitute(formula, instance)
    if unknown.op is t.SYMBOL:
        return {**instance, unknown: value}
    function, *operands = unknown.args
    for operand in reversed(operands):
        rows, cols = (t.substitute(size, instance) for size in operand.shape)
        value = t.bind(t.temporary(rows, cols), value)
    spare = {
        symbol: t.ONE for symbol in unknown.symbols if symbol.op is t.SYMBOL and symbol.is_scalar
    }
    return {**spare, **instance, function: value}
