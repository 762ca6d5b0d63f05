"""Two sides as a step, with the givens that bear on it. A doubtful reading is never refuted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import sympy as sp

from eefsym.algebra import build
from eefsym.algebra.claim import make_claim, subexpressions
from eefsym.algebra.shapes import shape_of
from eefsym.derivation import Step, StepStatus, settle
from eefsym.derivation.model import Sign
from eefsym.errors import UnsupportedError
from eefsym.tex.formula import typical
from eefsym.tex.formula.operators import TRIAL_SECONDS
from eefsym.tex.formula.reader import Formula
from eefsym.tex.formula.relations import comparable
from eefsym.tex.formula.scope import Scope
from eefsym.tex.formula.sizes import open_sizes

MAX_READINGS = 27


class DoubtError(UnsupportedError):
    """A step that is not proved in its likeliest reading."""


@dataclass(frozen=True)
class Link:
    """Two sides and all that is known of them."""

    left: sp.Basic
    sign: Sign
    right: sp.Basic
    assuming: tuple[sp.Basic, ...]
    doubts: tuple[str, ...]


def make_step(formula: Formula, link: Link, **fields: object) -> Step:
    """The step that a link states, or an error that says why it states none for certain."""
    left, right = comparable(formula, link.left, link.right)
    link = replace(link, left=left, right=right)
    if open_sizes(left, right):
        return _with_sizes_settled(formula, link, fields)
    step = _step(formula.scope, link, fields)
    doubts = (*link.doubts, *_inherited_doubts(formula.scope, step))
    if doubts and not is_proved(step):
        raise DoubtError(doubts[0])
    return step


def is_proved(step: Step) -> bool:
    return settle(step, timeout=TRIAL_SECONDS).status is StepStatus.PROVED


def _step(scope: Scope, link: Link, fields: dict) -> Step:
    given = [*scope.givens_for(link.left, link.right, *link.assuming), *link.assuming]
    given += _fields_of_entries(scope, [link.left, link.right, *given])
    if link.sign == "!=" and any(e.has(typical.Count) for e in (link.left, link.right, *given)):
        raise UnsupportedError("\\neq between these sums is not supported")
    left, right, *given = typical.counted(scope, [link.left, link.right], given)
    if link.sign in ("<", "<="):
        claim = make_claim(right, left, given, ">" if link.sign == "<" else ">=")
    else:
        claim = make_claim(left, right, given, "==" if link.sign == "->" else link.sign)
    return Step(claim=claim, sign=link.sign, **fields)


def _fields_of_entries(scope: Scope, exprs: Sequence[sp.Basic]) -> list[sp.Basic]:
    """Once a document declares something complex, its other matrices are real."""
    if not scope.complex:
        return []
    matrices = [node for node in subexpressions(*exprs) if isinstance(node, sp.MatrixSymbol)]
    return [
        (sp.Q.complex_elements if matrix in scope.complex else sp.Q.real_elements)(matrix)
        for matrix in matrices
        if matrix not in scope.definitions
    ]


def _inherited_doubts(scope: Scope, step: Step) -> Iterator[str]:
    nodes = step.claim.nodes
    yield from (why for symbol, why in scope.doubts.items() if symbol in nodes)
    families = {family: owner for family, owner in scope.families.items() if family in nodes}
    free = nodes - families.keys() - scope.definitions.keys() if families else set()
    for family, owner in families.items():
        if owner in nodes or list(families.values()).count(owner) > 1:
            yield f"{owner} is used both under a sum over its index and in another way"
        for other in free:
            if isinstance(other, sp.MatrixSymbol) and _may_hold(scope, other, family):
                yield f"if {owner} belongs to {other}, declare it as `row of` or `column of` that"


def _may_hold(scope: Scope, matrix: sp.MatrixSymbol, family: sp.Basic) -> bool:
    """Whether the members of a family could be the entries, rows or columns of a matrix."""
    rows, columns = shape_of(family) or (1, 1)
    counts = [columns]
    if family in scope.typical.values():
        counts = [
            last - first + 1 for first, last in set(scope.counts.values()) if last is not None
        ]
    return any(set(matrix.shape) == {rows, count} for count in counts)


def _with_sizes_settled(formula: Formula, link: Link, fields: dict) -> Step:
    """Size an identity that touches no other matrix, as in det(s I).

    It takes the only size there is, or else the only size with which the step is true.
    """
    scope, unsettled = formula.scope, open_sizes(link.left, link.right)
    choices = scope.sizes if len(scope.sizes) == 1 else _sizes_in_use(scope, link)
    readings = []
    if 0 < len(choices) ** len(unsettled) <= MAX_READINGS:
        for sizes in product(choices, repeat=len(unsettled)):
            chosen = dict(zip(unsettled, sizes, strict=True))
            left, right = (build.substitute(side, chosen) for side in (link.left, link.right))
            readings.append((chosen, replace(link, left=left, right=right)))
    if len(readings) > 1:
        steps = [_step(scope, reading, fields) for _, reading in readings]
        outcomes = [settle(step, timeout=TRIAL_SECONDS).status for step in steps]
        if StepStatus.PROVED in outcomes or set(outcomes) == {StepStatus.REFUTED}:
            index = outcomes.index(StepStatus.PROVED) if StepStatus.PROVED in outcomes else 0
            if outcomes.count(StepStatus.PROVED) != 1:  # the verdict is certain; the size is not
                return make_step(formula, readings[index][1], **fields)
            readings = [readings[index]]
    if len(readings) != 1:
        raise UnsupportedError("nothing settles the size of I or 0 here; write it as a subscript")
    for size, value in readings[0][0].items():
        formula.sizes.unify(size, value)
    return make_step(formula, readings[0][1], **fields)


def _sizes_in_use(scope: Scope, link: Link) -> list[sp.Basic]:
    """The sizes of the step's matrices and, if it has any, those that it uses as numbers."""
    symbols = scope.reach(link.left, link.right)
    nodes = subexpressions(link.left, link.right, *symbols)
    sizes = [size for node in nodes if node.is_Matrix for size in shape_of(node) or ()]
    known = [size for size in sizes if size != 1 and not open_sizes(size)]
    return list(dict.fromkeys(known + [s for s in symbols if known and s in scope.sizes]))
