"""Recognise the covariances of a Gaussian divergence that was stated with no givens."""

from dataclasses import replace

import sympy as sp

from eefsym.algebra.claim import subexpressions
from eefsym.codegen.ir import walk
from eefsym.codegen.lower import Problem
from eefsym.codegen.plan import plan
from eefsym.errors import InputError


def with_covariances(problem: Problem) -> Problem:
    """Take matrices to be positive definite, if their traces then cancel their log-determinants.

    Through LU such a divergence loses every digit near 0, and is negative for indefinite matrices.
    The assumption is checked on each call, as a given one is.
    """
    nodes = list(subexpressions(*problem.exprs, *problem.definitions.values()))
    determinants = sp.Tuple(*(node for node in nodes if isinstance(node, sp.Determinant)))
    flipped = {node.args[0] for node in nodes if isinstance(node, sp.Transpose | sp.Adjoint)}
    stated = (sp.Q.positive_definite, sp.Q.invertible, sp.Q.orthogonal, sp.Q.unitary)
    matrices = [
        arg
        for arg in problem.args
        if arg.is_Matrix and arg.is_square and determinants.has(arg) and arg not in flipped
        if not problem.says(arg, *stated)
    ]
    while matrices:
        definite = map(sp.Q.positive_definite, matrices)
        trial = replace(problem, predicates=(*problem.predicates, *definite))
        try:
            gaps = [part for part in walk(*plan(trial).values) if part.op == "divergence"]
        except InputError:
            break
        used = {part.data for part in walk(*gaps) if part.op == "input"}
        if all(matrix.name in used for matrix in matrices):
            return trial
        matrices = [matrix for matrix in matrices if matrix.name in used]
    return problem
