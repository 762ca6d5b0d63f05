"""Two sides as a step, with the givens that bear on it. A doubtful reading refutes nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import sympy as sp

from eefsym.algebra import build
from eefsym.algebra.claim import make_claim, subexpressions
from eefsym.algebra.shapes import shape_of
from eefsym.derivation import Step, StepStatus, settle
from eefsym.derivation.model import Sign
from eefsym.errors import UnsupportedError
from eefsym.tex.formula import typical
from eefsym.tex.formula.reader import Formula
from eefsym.tex.formula.relations import comparable
from eefsym.tex.formula.scope import Scope
from eefsym.tex.formula.sizes import open_sizes
from eefsym.tex.reasoning.identities import choose_sizes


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
        link = _with_sizes_settled(formula, link, fields)
    formula.scope.note_identities(link.left, link.right)
    step = _step(formula.scope, link, fields)
    doubts = (*link.doubts, *_inherited_doubts(formula.scope, step))
    if doubts and not is_proved(step):
        raise DoubtError(doubts[0])
    return step


def is_proved(step: Step) -> bool:
    return settle(step, timeout=None).status is StepStatus.PROVED


def is_refuted(step: Step) -> bool:
    return settle(step, timeout=None).status is StepStatus.REFUTED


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


def _with_sizes_settled(formula: Formula, link: Link, fields: dict) -> Link:
    def sized(sizes: dict[sp.Basic, sp.Basic]) -> Link:
        left, right = (build.substitute(side, sizes) for side in (link.left, link.right))
        return replace(link, left=left, right=right)

    def status(sizes: dict[sp.Basic, sp.Basic]) -> StepStatus:
        return settle(_step(formula.scope, sized(sizes), fields), timeout=None).status

    sizes, is_certain = choose_sizes(formula.scope, (link.left, link.right), status)
    if is_certain:  # then the next step, which shares a side, inherits them
        for size, value in sizes.items():
            formula.sizes.unify(size, value)
    return sized(sizes)
