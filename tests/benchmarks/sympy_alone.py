"""SymPy's best effort at a claim: the baseline for the prover."""

import signal
from contextlib import suppress

import sympy as sp
from sympy import Q

LIMIT = 1  # seconds


class _OutOfTime(BaseException):
    pass


def reduces_to_zero(case):
    """Whether any of three pipelines of SymPy's own steps makes the two sides equal in time."""
    signal.signal(signal.SIGALRM, _expire)
    signal.alarm(LIMIT)
    try:
        return _reduces(case)
    except _OutOfTime:
        return False
    finally:
        signal.alarm(0)


def _expire(*_):
    raise _OutOfTime


def _reduces(case):
    for pipeline, finish in _pipelines(case):
        sides = [case.lhs, case.rhs]
        for step in pipeline:
            sides = [_attempt(step, side) for side in sides]
            rest = _attempt(_difference, sides)
            if sides[0] == sides[1] or _is_zero(rest):
                return True
        for step in finish if isinstance(rest, sp.Basic) else ():
            if _is_zero(rest := _attempt(step, rest)):
                return True
    return False


def _pipelines(case):
    equations = [given.args for given in case.given if isinstance(given, sp.Eq)]
    facts = [given for given in case.given if isinstance(given, sp.AppliedPredicate)]
    if not sp.Tuple(case.lhs, case.rhs).has(sp.Adjoint):
        facts += [Q.symmetric(*f.arguments) for f in facts if f.function == Q.positive_definite]
    facts += [Q.positive(g.gts - g.lts) for g in case.given if isinstance(g, sp.Gt | sp.Lt)]

    def refine(expr):
        return sp.refine(expr, sp.And(*facts))

    def substitute(expr):
        return expr.subs(equations)

    tidy = [_doit, substitute, sp.expand, _expand_traces, _doit, refine, _doit, _rotate_traces]
    pipelines = (
        [_doit, _blocks, sp.matrices.expressions.combine_kronecker, *tidy, *tidy, sp.simplify],
        [_doit, sp.simplify, refine, sp.simplify],
        [_blocks, refine, *tidy, sp.simplify],
    )
    return [(steps, (_blocks, sp.expand, _doit, refine, sp.simplify)) for steps in pipelines]


def _doit(expr):
    return expr.doit()


def _blocks(expr):
    return sp.block_collapse(expr) if expr.has(sp.BlockMatrix) else expr


def _expand_traces(expr):
    return expr.replace(sp.Trace, lambda matrix: sp.Trace(matrix.expand()).doit())


def _rotate_traces(expr):
    return expr.replace(sp.Trace, lambda matrix: sp.Trace(matrix)._normalize())


def _difference(sides):
    if sides[0].is_Matrix != sides[1].is_Matrix:
        sides = [sp.Trace(s) if s.is_Matrix and s.shape == (1, 1) else s for s in sides]
    return sides[0] - sides[1]


def _is_zero(expr):
    entries = list(expr) if isinstance(expr, sp.MatrixBase) else [expr]
    return all(entry == 0 or isinstance(entry, sp.ZeroMatrix) for entry in entries)


def _attempt(step, value):
    with suppress(Exception):
        return step(value)
    return value
