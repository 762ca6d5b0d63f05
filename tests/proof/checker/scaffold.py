"""All that the checker's tests know of SymPy and of lowering: sizes, and a ready-made problem."""

from functools import cache
from unittest import mock

import sympy as sp

from eefsym.algebra.problem import Problem
from eefsym.proof.checker import script

N, P, FOREIGN = sp.symbols("n p foreign", integer=True, positive=True)
TWO = sp.Integer(2)
SIZES = (N, P, TWO, N + P, N * P)
# None of these is sure to be a positive integer in a problem whose sizes are n and p.
NOT_SIZES = (sp.Integer(0), sp.Integer(-1), N - P, N / 2, 1 / N, FOREIGN)


@cache
def size_value(size, n, p):
    return int(size.subs({N: n, P: p}))


def problem_of(atoms, facts=(), goal=None):
    return Problem(atoms, tuple(facts), goal, frozenset({N, P}), {}, len(atoms.history))


def replay(problem, proof, declarations=(), width=24):
    """Run the checker on a script, with `problem` in place of a lowered claim."""
    with mock.patch.object(script, "lower_claim", return_value=problem):
        return script.replay_algebra(None, (width, 0, declarations, proof))
