"""Relations between sides: as givens, and as the conditions of `cases`."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import sympy as sp

from eefsym.algebra import build
from eefsym.algebra.shapes import describe, same_shape, shape_of
from eefsym.errors import ShapeError, UnsupportedError
from eefsym.tex.formula.sizes import is_scalar, open_sizes
from eefsym.tex.layout import vocabulary as words
from eefsym.tex.layout.atoms import PROSE, Atom, Atoms, spell, split, with_depth

if TYPE_CHECKING:
    from eefsym.tex.formula.reader import Formula

_KINDS = {"<": sp.Lt, ">": sp.Gt, "\\leq": sp.Le, "\\geq": sp.Ge, "\\neq": sp.Ne}
_KINDS |= dict.fromkeys(words.EQUALS, sp.Eq)


def comparable(formula: Formula, left: sp.Basic, right: sp.Basic) -> tuple[sp.Basic, sp.Basic]:
    """Two sides in one shape: a 1 x 1 product as a scalar, and 0 beside a matrix as a matrix."""
    sides = [formula.settled(side) for side in formula.sizes.align([left, right])]
    left, right = (build.as_scalar(side) if is_scalar(side) else side for side in sides)
    if shape := shape_of(left) or shape_of(right):
        left, right = (sp.ZeroMatrix(*shape) if side == 0 else side for side in (left, right))
    if not same_shape(shape_of(left), shape_of(right)):
        raise ShapeError(f"cannot compare {describe(left)} with {describe(right)}")
    return left, right


def relate(formula: Formula, left: sp.Basic, sign: str, right: sp.Basic) -> sp.Basic:
    left, right = comparable(formula, left, right)
    if open_sizes(left, right):
        raise UnsupportedError("nothing settles the size of I or 0 here; write it as a subscript")
    if sign in ("\\succ", "\\prec") or (sign in ("<", ">") and shape_of(left)):
        small, large = (left, right) if sign in ("\\prec", "<") else (right, left)
        is_zero = isinstance(small, sp.ZeroMatrix)
        if sign in _KINDS and not (is_zero and 1 not in small.shape):
            raise UnsupportedError(f"{sign} between matrices is not supported")
        return sp.Q.positive_definite(large if is_zero else build.sub(large, small))
    if sign not in _KINDS or (shape_of(left) and _KINDS[sign] not in (sp.Eq, sp.Ne)):
        raise UnsupportedError(f"the relation {sign} is not supported here")
    if isinstance(left, sp.Pow) and left.exp == sp.S.Half and right.is_positive:
        left, right = left.base, right**2  # as in |x| = 1
    return _KINDS[sign](left, right, evaluate=False)


def read_relations(formula: Formula, atoms: Sequence[Atom]) -> list[sp.Basic]:
    """Each link of `0 < a < 1, b = 2`."""
    found = []
    for part in split(atoms, ",", PROSE):
        signs = [a.text for a, depth in with_depth(part) if not depth and a.text in words.RELATIONS]
        if part and not signs:
            raise UnsupportedError(f"{spell(part)} is not an equation or an inequality")
        sides = [formula.read(side) for side in split(part, *words.RELATIONS) if part]
        for sign, (left, right) in zip(signs, pairwise(sides), strict=True):
            found.append(relate(formula, left, sign, right))
    return found


def piecewise(formula: Formula, rows: Atoms) -> sp.Basic:
    if not rows:
        raise UnsupportedError("there are no cases")
    values, conditions = [], []
    for row in rows:
        value, *rest = row.args
        values.append(formula.read(_trimmed(value)))
        conditions.append(_condition(formula, _trimmed(sum(rest, ()))))
    values = [build.as_scalar(v) if is_scalar(v) else v for v in formula.sizes.align(values)]
    if shape := next(filter(None, map(shape_of, values)), None):
        values = [sp.ZeroMatrix(*shape) if value == 0 else value for value in values]
    pairs = zip(map(formula.settled, values), conditions, strict=True)
    return sp.Piecewise(*pairs, evaluate=False)


def _condition(formula: Formula, atoms: Atoms) -> sp.Basic:
    said = [atom.note.lower().strip(".,; ") for atom in atoms if atom.text == PROSE]
    if len(atoms) == 1 and said in (["otherwise"], ["else"], ["o.w"], ["elsewhere"]):
        return sp.true
    if not atoms or set(said) - {"if", "for", "when", "and"}:
        raise UnsupportedError(f"cannot read the condition `{spell(atoms)}` of a case")
    return sp.And(*read_relations(formula, atoms))


def _trimmed(atoms: Atoms) -> Atoms:
    kept = [atom for atom in atoms if atom.text != "\\quad"]
    while kept and kept[-1].text in ",.;":
        kept.pop()
    return tuple(kept)
