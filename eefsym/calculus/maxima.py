"""The global maximum of a function of one variable on an interval, for all its parameters.

The interval is cut into pieces on which the function is monotone, and the local maxima are
compared. Whenever a sign depends on the parameters, both it and its negation are explored, so the
branches cover every value.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise

import sympy as sp

import eefsym
from eefsym import proof
from eefsym.algebra import build
from eefsym.algebra.claim import read_expression
from eefsym.algebra.domain import requirements
from eefsym.budget import deadline
from eefsym.calculus.cases import Case, Facts, Split
from eefsym.calculus.objective import Objective, read_objective
from eefsym.calculus.signs import Chart, Piece, Point, merged
from eefsym.errors import ContradictionError, LimitError, UnsupportedError
from eefsym.proof import Verdict

MAX_SPLITS = 6
RULES = ("mean value theorem", "intermediate value theorem")


@dataclass(frozen=True)
class Branch:
    """The maximum where `condition` holds, and the verdicts that certify it."""

    condition: sp.Basic
    argmax: sp.Basic
    value: sp.Basic
    verdicts: tuple[Verdict, ...]


@dataclass(frozen=True)
class Maximum:
    """`argmax` and `value` have one Piecewise branch for each of the exclusive `branches`.

    They hold under the givens and `conditions`, outside which the problem is degenerate.
    """

    argmax: sp.Basic
    value: sp.Basic
    branches: tuple[Branch, ...]
    conditions: Facts = ()

    @property
    def verdicts(self) -> tuple[Verdict, ...]:
        distinct = {id(verdict): verdict for branch in self.branches for verdict in branch.verdicts}
        return tuple(distinct.values())

    @property
    def rules(self) -> tuple[str, ...]:
        """The theorems used without proof."""
        used = [rule for verdict in self.verdicts for rule in verdict.rules]
        return tuple(dict.fromkeys([*RULES, *used]))

    def __repr__(self) -> str:
        where = f", conditions={self.conditions}" if self.conditions else ""
        return f"Maximum(argmax={self.argmax}, value={self.value}{where})"

    def _repr_latex_(self) -> str:
        return eefsym.notebook_view(self)


@dataclass(frozen=True)
class _Leaf:
    """A case in which one point is best. `tests` single it out from the leaves after it."""

    case: Case
    argmax: sp.Basic
    height: sp.Basic
    tests: tuple[sp.Basic, ...] = ()


class _NotAttained(Exception):
    """In one case of the parameters, the supremum is approached at a point that is not feasible."""

    def __init__(self, case: Case, point: sp.Basic) -> None:
        self.case, self.point = case, point


def maximize(
    function: sp.Basic,
    variable: sp.Symbol,
    interval: sp.Interval = sp.S.Reals,
    given: Iterable[object] = (),
    timeout: float | None = 60,
) -> Maximum:
    """The certified global maximum. Raise if there is none, or none that can be certified.

    >>> t, a = sp.symbols("t a", real=True)
    >>> maximize(-((t - a) ** 2), t, sp.Interval(0, 1)).argmax
    Piecewise((0, a <= 0), (1, a >= 1), (a, True))
    """
    try:
        with deadline(timeout):
            return _maximum(*read_objective(read_expression(function), variable, interval, given))
    except _NotAttained as failure:
        chosen = failure.case.chosen
        where = f" where {sp.And(*chosen)}" if chosen else ""
        remedy = "; rule that out in `given`" if chosen else ""
        raise UnsupportedError(
            f"the supremum is not attained{where}: it is approached as {variable} tends "
            f"to {failure.point}{remedy}"
        ) from None


def _maximum(objective: Objective, case: Case) -> Maximum:
    try:
        leaves = _explore(objective, case)
    except _NotAttained as failure:
        for test in failure.case.chosen:
            with suppress(_NotAttained):
                if best := _apart_from(test, objective, case):
                    return best
        raise
    branches = tuple(_branch(leaf) for leaf in leaves)
    tests = [sp.And(*leaf.tests) for leaf in leaves]
    argmax = _piecewise([branch.argmax for branch in branches], tests)
    value = _piecewise([branch.value for branch in branches], tests)
    return Maximum(argmax, value, branches, objective.conditions)


def _apart_from(test: sp.Basic, objective: Objective, case: Case) -> Maximum | None:
    """The maximum where `test` fails, if no reader would apply it where `test` holds.

    That is so if `test` is degenerate, as x'x <= 0 is, or leaves the value undefined.
    """
    best = _maximum(
        replace(objective, conditions=(*objective.conditions, test.negated)),
        replace(case, given=(*case.given, test.negated), proved=dict(case.proved)),
    )
    needs = (requirements(branch.value) for branch in best.branches)
    is_degenerate = case.proves(sp.Eq(*test.args, evaluate=False), (test,))
    return best if is_degenerate or all(case.proves(test.negated, on) for on in needs) else None


def _piecewise(values: list[sp.Basic], tests: list[sp.Basic]) -> sp.Basic:
    if len(set(values)) == 1:
        return values[0]
    return sp.Piecewise(*zip(values, tests, strict=True), evaluate=False)


def _explore(objective: Objective, case: Case) -> list[_Leaf]:
    try:
        point = _best_point(objective, case)
        return [_Leaf(case, point, Chart(objective.variable, case).at(objective.function, point))]
    except Split as split:
        test = split.comparison
    except (ContradictionError, _NotAttained):
        if case.chosen and case.is_empty():
            return []
        raise
    if test in case.chosen or test.negated in case.chosen or not test.free_symbols:
        raise UnsupportedError(f"cannot certify a maximum: could not make use of {test}")
    if len(case.chosen) >= MAX_SPLITS:
        raise LimitError(
            f"the maximum depends on over {MAX_SPLITS} comparisons; settle some in `given`"
        )
    holds, fails = (_explore(objective, case.where(side)) for side in (test, test.negated))
    leaves = [*holds, *fails]
    if not (holds and fails):
        return leaves
    if len({(leaf.argmax, leaf.height) for leaf in leaves}) == 1:
        for leaf in leaves:
            for (statement, on), verdict in leaf.case.proved.items():
                case.proved[statement, (*leaf.case.chosen, *on)] = verdict
        return [_Leaf(case, leaves[0].argmax, leaves[0].height)]
    return [_guarded(leaf, test, case) for leaf in holds] + fails


def _guarded(leaf: _Leaf, test: sp.Basic, case: Case) -> _Leaf:
    """The leaf with one more test, unless those that it has imply it."""
    is_implied = bool(leaf.tests) and case.proves(test, leaf.tests)
    return leaf if is_implied else replace(leaf, tests=(test, *leaf.tests))


def _best_point(objective: Objective, case: Case) -> sp.Basic:
    chart = Chart(objective.variable, case)
    pieces = chart.slopes(objective.function, objective.interval)
    if not any(piece.sign for piece in pieces):
        return _some_point(objective.interval)
    peaks = _peaks(merged(_without_flats(pieces)))
    best, *others = sorted(peaks, key=lambda peak: not peak.is_feasible)
    for other in others:
        heights = [_height(objective, chart, peak) for peak in (best, other)]
        if sp.oo in heights:
            best = best if heights[0] is sp.oo else other
        elif case.sign(build.sub(*heights), tie=1) < 0:
            best = other
    if not best.is_feasible:
        raise _NotAttained(case, best.value)
    return best.value


def _without_flats(pieces: list[Piece]) -> list[Piece]:
    """A flat piece counts as rising, or as falling once no rise follows it."""
    return [
        Piece(piece.start, piece.end, piece.sign or (1 if any(p.sign for p in pieces[i:]) else -1))
        for i, piece in enumerate(pieces)
    ]


def _peaks(pieces: list[Piece]) -> list[Point]:
    """The local maxima, ends included."""
    first = [pieces[0].start] if pieces[0].sign < 0 else []
    last = [pieces[-1].end] if pieces[-1].sign > 0 else []
    return [
        *first,
        *[left.end for left, right in pairwise(pieces) if left.sign > right.sign],
        *last,
    ]


def _height(objective: Objective, chart: Chart, point: Point) -> sp.Basic:
    if point.is_feasible:
        return chart.at(objective.function, point.value)
    side = "+" if point == objective.interval.start else "-"
    return chart.value_at(objective.function, point.value, side)


def _some_point(interval: Piece) -> sp.Basic:
    start, end = interval.start.value, interval.end.value
    if interval.start.is_feasible or interval.end.is_feasible:
        return start if interval.start.is_feasible else end
    if start.is_infinite:
        return sp.S.Zero if end.is_infinite else end - 1
    return start + 1 if end.is_infinite else (start + end) / 2


def _branch(leaf: _Leaf) -> Branch:
    case, height = leaf.case, leaf.height
    value = proof.simplify(height, case.facts, timeout=None)
    case.require(sp.Eq(height, value, evaluate=False))
    verdicts = {id(verdict): verdict for verdict in case.proved.values()}
    return Branch(sp.And(*case.chosen), leaf.argmax, value, tuple(verdicts.values()))
