"""The value of a name where it is used."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import sympy as sp

from eefsym.algebra import build
from eefsym.algebra.shapes import shape_of
from eefsym.errors import UnsupportedError
from eefsym.probability import Gaussian
from eefsym.tex.formula import gaussians, operators, sums
from eefsym.tex.formula.names import Name
from eefsym.tex.formula.scope import (
    Constant,
    Function,
    Meaning,
    UndeclaredError,
    Unknown,
    Value,
    undeclared,
)
from eefsym.tex.layout.atoms import Atom, spell, split

if TYPE_CHECKING:
    from eefsym.tex.formula.reader import Formula

_REREADING = 200  # what a definition costs, in symbols, each time that it is read again
_CONSTANTS = {"\\pi": sp.pi, "e": sp.E, "\\mathrm{e}": sp.E, "\\mathrm{i}": sp.I}
_CONSTANTS |= dict.fromkeys(("\\mathrm{j}", "\\imath", "\\jmath"), sp.I)


def value_of(formula: Formula, name: Name) -> sp.Basic:
    scope = formula.scope
    if name.key in formula.numbered:
        return sp.Integer(formula.numbered[name.key])
    name = sums.numbered(formula, name)
    if formula.indices and (indexed := sums.indexed_value(formula, name)) is not None:
        return indexed
    if scope.examples.get(name.key, scope.section) != scope.section:
        formula.doubts.append(f"the value of {name.key} may belong to another example")
    if meaning := scope.get(name.key):
        return _value(formula, meaning, name)
    if name.call and isinstance(function := scope.get(name.signature), Function):
        return operators.substitute(formula, function.symbol, arguments(formula, function, name))
    if name.call and isinstance(law := scope.get(name.signature), Gaussian):
        return gaussians.density(formula, law, name.call[1:-1])
    if name.call and isinstance(unknown := scope.get(name.signature), Unknown):
        raise UnsupportedError(unknown.reason)
    stem = scope.get(spell(name.stem)) or (Constant("zero") if name.stem[0].text == "0" else None)
    if isinstance(stem, Constant) and not (name.label or name.call):
        return _constant(formula, stem, name)
    if name.key in _CONSTANTS:
        return _CONSTANTS[name.key]
    if name.key in ("i", "j") and (scope.complex or scope.has_adjoints):
        formula.doubts.append(f"{name.key} was taken for the imaginary unit")
        return sp.I
    squared = replace(name, label=(Atom("2", name.stem[0].place),))
    square = None if name.label else scope.expr(squared.key)
    if square is not None and not shape_of(square):
        return build.power(square, sp.S.Half)
    if name.stem[0].is_word and name.call:
        raise UnsupportedError(f"the function {name.stem[0].text} is not supported or defined")
    raise undeclared(name)


def arguments(formula: Formula, function: Function, name: Name) -> dict[sp.Basic, sp.Basic]:
    """The value that a call gives to each parameter."""
    values = map(formula.read, name.arguments) if name.call else function.parameters
    return dict(zip(function.parameters, values, strict=True))


def _value(formula: Formula, meaning: Meaning, name: Name) -> sp.Basic:
    match meaning:
        case Value(expr, source):
            if expr is not None:
                return expr
            formula.spend(_REREADING)
            return formula.read(source)
        case Function(symbol):
            return symbol
        case Constant():
            return _constant(formula, meaning, name)
        case Unknown(reason):
            raise UnsupportedError(reason)
        case Gaussian():
            raise UnsupportedError(f"{name.key} is a distribution; write its density {name.key}(x)")
    raise UnsupportedError(f"{name.key} is read only under a sum over its index")


def _constant(formula: Formula, constant: Constant, name: Name) -> sp.Basic:
    """The identity, ones or zero, with the size that its subscript or its declaration gives."""
    shape = constant.shape
    if name.sub and not (shape and formula.scope.get(name.key)):
        try:
            sizes = [formula.scalar(part) for part in split(name.sub, "\\times", ",")]
        except UndeclaredError:
            if not formula.scope.get(name.key):
                raise
        else:
            if len(sizes) > 2 or not all(size.is_integer for size in sizes):
                raise undeclared(name)
            # 0_n may be a vector or a square matrix.
            single = {"identity": sizes[0], "ones": sp.S.One}.get(constant.kind)
            single = sizes[0] if sizes[0] == 1 else single
            shape = (sizes[0], sizes[1] if sizes[1:] else single or formula.sizes.fresh())
    rows, columns = shape or (formula.sizes.fresh(), formula.sizes.fresh())
    if constant.kind == "zero":
        return sp.ZeroMatrix(rows, columns)
    if constant.kind == "ones":
        return sp.OneMatrix(rows, columns if shape else 1)
    if shape and rows != columns:
        raise UnsupportedError(f"{name.key} is not square")
    return sp.Identity(rows)
