r"""Indexed sums as matrix algebra.

Under a sum over i, the entry x_i is e_i' x for the unit vector e_i, and a family of vectors x_i
is X e_i for the matrix that has them as columns. `contraction` then sums the e_i away.
A sum that is not polynomial in the e_i is read by its typical term instead; see `typical`.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import sympy as sp
from lark import Tree

from eefsym.algebra import build
from eefsym.algebra.shapes import describe, shape_of
from eefsym.errors import UnsupportedError
from eefsym.tex.formula import typical
from eefsym.tex.formula.contraction import sum_over_units
from eefsym.tex.formula.dependence import indices as indices_of
from eefsym.tex.formula.grammar import Operator
from eefsym.tex.formula.names import Name
from eefsym.tex.formula.scope import Slice, UndeclaredError, Value, undeclared
from eefsym.tex.formula.sizes import open_sizes
from eefsym.tex.layout.atoms import Atom, Atoms, spell, split, texts_of, walk
from eefsym.tex.layout.vocabulary import INDEX_LETTERS

if TYPE_CHECKING:
    from eefsym.tex.formula.reader import Formula

MAX_UNROLLED = 12


@dataclass(frozen=True)
class Index:
    """A summation index: its `unit` vector, and its `value` where it is used as a number.

    `first` is its first value, if that is written.
    """

    unit: sp.MatrixSymbol
    value: sp.Dummy
    is_typical: bool = False
    first: sp.Expr | None = None


def summation(formula: Formula, operator: Operator, operand: Tree) -> sp.Basic:
    if len(between := split(operator.sub, "\\leq")) == 3:
        letters, start, ends = between[1], between[:1], tuple(between[2:])
    else:
        (letters, *start), ends = split(operator.sub, "="), operator.sups
    names = [atom.text for atom in letters if atom.text != ","]
    simple = all(atom.is_name or atom.text == "," for atom in letters)
    if not names or not simple or start[1:] or (start and not ends):
        raise UnsupportedError(f"the range of the sum over {spell(operator.sub)} is not supported")
    first = formula.scalar(start[0]) if start else sp.S.One
    last = formula.scalar(ends[0]) if ends else None
    if last is not None and not ((last - first + 1).is_integer and (last - first + 1).is_positive):
        raise UnsupportedError(f"a sum from {first} to {last} is not supported")
    is_single = len(names) == 1 and not formula.indices
    if (
        is_single
        and first.is_Integer
        and last is not None
        and last.is_Integer
        and last - first < MAX_UNROLLED
    ):
        with suppress(UndeclaredError):
            return _unrolled(formula, names[0], operand, range(first, last + 1))
    if not (formula.sums_are_typical and is_single):
        known_doubts = len(formula.doubts)
        try:
            return _contracted(formula, names, operand, first, last)
        except UnsupportedError:
            if not is_single:
                raise
            del formula.doubts[known_doubts:]
    with bound(formula, names, sp.S.One, is_typical=True) as [index]:
        term = _term(formula, operand, names)
    if term.has(index.value, index.unit):
        raise UnsupportedError(f"this use of {names[0]} under its sum is not supported")
    return typical.summed(formula, term, first, last)


@contextmanager
def bound(
    formula: Formula,
    names: list[str],
    count: sp.Expr | None,
    is_typical: bool = False,
    first: sp.Expr | None = None,
) -> Iterator[list[Index]]:
    """Read letters as summation indices for a while."""
    outer = formula.indices
    values = [sp.Dummy(name, integer=True) for name in names]
    units = [
        sp.MatrixSymbol(f"e{v.dummy_index}", count or formula.sizes.fresh(), 1) for v in values
    ]
    indices = [Index(*pair, is_typical, first) for pair in zip(units, values, strict=True)]
    formula.indices = outer | dict(zip(names, indices, strict=True))
    try:
        yield indices
    finally:
        formula.indices = outer


def _contracted(
    formula: Formula, names: list[str], operand: Tree, first: sp.Expr, last: sp.Expr | None
) -> sp.Basic:
    count = None if last is None else sp.expand(last - first + 1)
    with bound(formula, names, count, first=None if last is None else first) as indices:
        total = _term(formula, operand, names)
    for index in reversed(indices):
        total = _summed(formula, total, index, first, last)
    return total


def _summed(
    formula: Formula, term: sp.Basic, index: Index, first: sp.Expr, last: sp.Expr | None
) -> sp.Basic:
    term, unit = formula.settled(term), formula.settled(index.unit)
    if open_sizes(unit):
        raise UnsupportedError(f"nothing settles the range of the sum over {index.value.name}")
    if not term.has(index.value):
        if term.has(unit) and first not in (0, 1):
            raise UnsupportedError("a sum over part of a vector is not supported")
        return sum_over_units(term, unit, partial(_diagonal, formula))
    if last is None or term.has(sp.MatrixExpr) or not term.is_polynomial(index.value):
        raise UnsupportedError(f"this use of {index.value.name} as a number is not supported")
    return sp.summation(sp.expand(term), (index.value, first, last))


def _diagonal(formula: Formula, vector: sp.Basic) -> sp.Basic:
    if open_sizes(vector) or any(vector.has(index.unit) for index in formula.indices.values()):
        raise UnsupportedError("this nested sum of three or more indexed factors is not supported")
    return formula.scope.diagonal(vector)


def _unrolled(formula: Formula, name: str, operand: Tree, values: range) -> sp.Basic:
    outer, terms = formula.numbered, []
    try:
        for value in values:
            formula.numbered = outer | {name: value}
            formula.spend(len(list(operand.iter_subtrees())))
            terms.append(formula.visit(operand))
    finally:
        formula.numbered = outer
    return formula.sizes.add(terms)


def numbered(formula: Formula, name: Name) -> Name:
    """A name with the index of a written-out sum replaced by its value, as x_i by x_2."""
    for letter, value in formula.numbered.items():
        name = _renamed(name, letter, str(value))
    return name


def _term(formula: Formula, operand: Tree, names: list[str]) -> sp.Basic:
    """The summand. A definition such as r = y_i - m varies with i, though it does not show it."""
    term = formula.visit(operand)
    for symbol in set(formula.scope.reach(term)) - formula.scope.families.keys():
        for name in names:
            if name in indices_of(symbol):
                raise UnsupportedError(f"the sum over {name} hides {symbol} inside a definition")
    return term


def entry(formula: Formula, matrix: sp.Basic, sub: Atoms) -> sp.Basic:
    """The entry of a vector or matrix at summation indices."""
    letters = [text for text in texts_of(sub) if text != ","]
    shape = shape_of(matrix)
    if not shape or not set(letters) <= formula.indices.keys() or len(letters) != 2 - (1 in shape):
        raise UnsupportedError(f"the subscript {spell(sub)} on {describe(matrix)} is not read")
    units = [formula.indices[letter].unit for letter in letters]
    if formula.indices[letters[0]].is_typical:
        if letters[1:] or not isinstance(matrix, sp.MatrixSymbol):
            raise UnsupportedError(f"this sum over entries of {describe(matrix)} is not supported")
        return typical.member(formula, matrix, None)
    for letter in letters:
        _check_origin(formula, matrix, formula.indices[letter])
    if len(units) == 1 and shape[0] == 1:
        matrix = build.transpose(matrix)
    return build.trace(formula.sizes.mul([build.transpose(units[0]), matrix, *units[1:]]))


def _check_origin(formula: Formula, owner: sp.Basic, index: Index) -> None:
    """A sum from 0 and a sum from 1 cannot both run over all the members of one family."""
    for symbol in formula.scope.free(owner) if index.first is not None else ():
        origin = formula.scope.origins.setdefault(symbol, index.first)
        if origin != index.first:
            raise UnsupportedError(f"{symbol} is summed both from {origin} and from {index.first}")


def indexed_value(formula: Formula, name: Name) -> sp.Basic | None:
    """The value of a name that holds a summation index, or None if it holds none."""
    if name.key in formula.indices:
        return formula.indices[name.key].value
    scripts = name.sub + name.label + name.call
    used = {atom.text for atom in walk(scripts) if atom.text in formula.indices}
    if not used or formula.scope.get(name.signature):
        return None
    if (whole := _whole(formula, name)) is not None:
        return whole
    if len(used) == 1 and (member := _member(formula, name, *used)) is not None:
        return member
    if formula.scope.get(name.key):
        raise UnsupportedError(f"a sum over the index of {name.key} is not supported")
    raise undeclared(name)


def _whole(formula: Formula, name: Name) -> sp.Basic | None:
    """Read x_i, x[i], A_{ij} or a_{ij} as an entry, if the vector or matrix is declared."""
    if name.call:
        sub, owner = name.call[1:-1], name.head
    elif name.sub:
        sub, owner = name.sub, replace(name, sub=())
    else:
        sub, owner = name.label[1:-1], replace(name, label=())
    letters = [text for text in texts_of(sub) if text != ","]
    if not set(letters) <= formula.indices.keys() or len(name.stem) != 1:
        return None
    if name.key.startswith("\\delta_") and len(letters) == 2:
        first, second = (formula.indices[letter].unit for letter in letters)
        return build.trace(formula.sizes.mul([build.transpose(first), second]))
    if len(letters) == 1 and _declared_member(formula, name, letters[0], vectors_only=True):
        return None
    for candidate in wholes(name.stem[0], len(letters)):
        matrix = formula.scope.expr(replace(owner, stem=(candidate,)).key)
        shape = None if matrix is None else shape_of(matrix)
        if shape and len(letters) == 2 - (1 in shape):
            return entry(formula, matrix, sub)
    return None


def wholes(stem: Atom, index_count: int) -> list[Atom]:
    """The names of the vectors or matrices whose entries may be written with this letter."""
    stems = [stem]
    if index_count == 2 and len(stem.text) == 1:
        stems.append(stem._replace(text=stem.text.upper()))
    return [whole for plain in stems for whole in (plain, _bold(plain))]


def _bold(stem: Atom) -> Atom:
    if stem.args:
        return stem._replace(args=(tuple(map(_bold, stem.args[0])),))
    return stem._replace(font="bold")


def _declared_member(
    formula: Formula, name: Name, index: str, vectors_only: bool = False
) -> tuple[Name, str] | None:
    """The name under which a family is known, whichever letter indexes it there."""
    if texts_of(name.sub + name.label + name.call).count(index) != 1:
        return None
    for letter in dict.fromkeys(index + INDEX_LETTERS):
        known = _renamed(name, index, letter)
        meaning = formula.scope.get(known.key)
        is_scalar = isinstance(meaning, Value) and not meaning.source and not shape_of(meaning.expr)
        if meaning and not (vectors_only and is_scalar):
            return known, letter
    return None


def _renamed(name: Name, old: str, new: str) -> Name:
    def renamed(atoms: Atoms) -> Atoms:
        return tuple(atom._replace(text=new) if atom.text == old else atom for atom in atoms)

    return Name(name.stem, renamed(name.sub), renamed(name.label), renamed(name.call))


def _member(formula: Formula, name: Name, letter: str) -> sp.Basic | None:
    """The member of a family that is declared, or defined, with an index."""
    found = _declared_member(formula, name, letter)
    if not found or set(texts_of(name.sub + name.label + name.call)) & {"+", "-"}:
        return None
    (known, own_letter), index, scope = found, formula.indices[letter], formula.scope
    meaning = scope.get(known.key)
    if isinstance(meaning, Slice):
        matrix = build.transpose(meaning.matrix) if meaning.axis == 0 else meaning.matrix
        if index.is_typical:
            return typical.member(formula, meaning.matrix, (matrix.rows, sp.S.One), meaning.axis)
        _check_origin(formula, matrix, index)
        return formula.sizes.mul([matrix, index.unit])
    if not isinstance(meaning, Value):
        return None
    if meaning.source:
        outer, formula.indices = formula.indices, {own_letter: index}
        try:
            return formula.read(meaning.source)
        finally:
            formula.indices = outer
    assert meaning.expr is not None
    if index.is_typical and meaning.expr not in scope.laws:
        return typical.member(formula, meaning.expr, shape_of(meaning.expr))
    rows, columns = shape_of(meaning.expr) or (sp.S.One, sp.S.One)
    count = formula.settled(index.unit).rows
    if columns != 1 or meaning.expr in scope.laws or count.has(sp.Dummy):
        return None
    _check_origin(formula, meaning.expr, index)
    if scope.givens_for(meaning.expr) or (rows == 1 and meaning.expr.is_nonnegative):
        formula.doubts.append(f"what is assumed of {known.key} is not carried under a sum")
    family = sp.MatrixSymbol(_renamed(known, own_letter, f"1:{count}").plain, rows, count)
    scope.families[family] = meaning.expr
    if meaning.expr in scope.complex:
        scope.complex.add(family)
    member = build.mul(family, formula.settled(index.unit))
    return build.trace(member) if rows == 1 else member
