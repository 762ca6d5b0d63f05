"""Named functions and norms, and how far a function without brackets reaches."""

from __future__ import annotations

from typing import TYPE_CHECKING

import sympy as sp
from lark import Tree

from eefsym.algebra import build
from eefsym.algebra.shapes import describe, shape_of
from eefsym.errors import UnsupportedError
from eefsym.tex.formula import gaussians
from eefsym.tex.formula.grammar import Operator, payload
from eefsym.tex.formula.sizes import is_scalar
from eefsym.tex.layout.atoms import Atoms, spell

if TYPE_CHECKING:
    from eefsym.tex.formula.reader import Formula

_OF_SCALARS = {name: getattr(sp, name) for name in "log exp sin cos tan sinh cosh tanh".split()} | {
    "Re": sp.re,
    "Im": sp.im,
}


def apply(formula: Formula, function: Operator, operand: Tree) -> sp.Basic:
    """A function takes one factor with its exponent, or a bracket without what follows it."""
    outer = list(function.sups)
    if outer and spell(outer[0]).startswith("-"):
        raise UnsupportedError(f"{function.name}^{{{spell(outer[0])}}} is not supported")
    bracket = operand
    sups: list[Atoms] = []
    while bracket.data == "superscript":
        sups.insert(0, payload(bracket, 1))
        bracket = bracket.children[0]
    if bracket.data == "group" and sups and _exponent_is_outside(formula, function, bracket, sups):
        operand, outer = bracket, outer + sups
    parts = operand.children if operand.data == "group" else [operand]
    value = _call(formula, function, [formula.visit(part) for part in parts])
    for sup in outer:
        value = formula.raised(value, sup)
    return value


def with_reach_settled(formula: Formula, factors: list[Tree]) -> list[Tree]:
    r"""The author of `\log (2\pi)^n |C|` may want the determinant under the logarithm."""
    doubt = "the bars after a logarithm may or may not be under it"
    settled = factors[:1]
    for factor in factors[1:]:
        last, base = settled[-1], factor
        while base.data == "superscript":
            base = base.children[0]
        follows_log = last.data == "function" and payload(last).name == "log"
        if follows_log and base.data == "bars" and formula.takes_other("log bars", doubt):
            log, operand = last.children
            settled[-1] = Tree("function", [log, Tree("product", [operand, factor])])
        else:
            settled.append(factor)
    return settled


def _exponent_is_outside(
    formula: Formula, function: Operator, bracket: Tree, sups: list[Atoms]
) -> bool:
    """Settle `f(x)^k`. People mean (tr A)^2, but the trace of an inverse and the log of a power."""
    exponent = spell(sups[0], fonts=False)
    if function.name not in ("tr", "log", "logdet"):
        return True
    if function.name == "tr":
        is_sum = len(bracket.children[0].children) > 1
        if exponent == "-1" or (is_sum and exponent not in ("T", "H", "\\top", "*")):
            doubt = f"in tr(...)^{{{exponent}}} the exponent may be inside or outside"
            return (exponent == "-1") == formula.takes_other("trace power", doubt)
        return True
    doubt = "log(...)^2 may be the square of a log or the log of a square"
    return exponent == "2" and not formula.takes_other("log squared", doubt)


def _call(formula: Formula, function: Operator, arguments: list[sp.Basic]) -> sp.Basic:
    name = function.name
    if name in ("E", "Cov"):
        return gaussians.moment(formula, function, arguments)
    if function.sub and name != "log":
        raise UnsupportedError(f"{name}_{{{spell(function.sub)}}} is not supported")
    if name in ("max", "min") and arguments[1:]:
        extreme = sp.Max if name == "max" else sp.Min
        return extreme(*map(build.as_scalar, arguments), evaluate=False)
    if name == "diag":
        return _diagonal(formula, arguments)
    if arguments[1:] or name in ("max", "min"):
        raise UnsupportedError(f"{name} of {len(arguments)} arguments is not supported")
    [argument] = arguments
    if name == "tr":
        return build.trace(formula.sizes.square(argument))
    if name in ("det", "logdet"):
        value = build.det(formula.sizes.square(argument))
        return value if name == "det" else sp.log(value, evaluate=False)
    if not is_scalar(argument):
        if name in ("Re", "Im"):
            mirror = build.transpose(build.adjoint(argument))
            total = build.add(argument, mirror) if name == "Re" else build.sub(mirror, argument)
            return build.mul(sp.S.Half if name == "Re" else sp.I / 2, total)
        raise UnsupportedError(f"{name} of {describe(argument)} is not supported")
    value = _OF_SCALARS[name](build.as_scalar(argument), evaluate=False)
    if function.sub:
        return build.mul(value, build.inv(sp.log(formula.scalar(function.sub))))
    return value


def _diagonal(formula: Formula, blocks: list[sp.Basic]) -> sp.Basic:
    """A block-diagonal matrix, or the diagonal matrix of a vector."""
    if blocks[1:]:
        places = range(len(blocks))
        rows = [[blocks[i] if i == j else sp.S.Zero for j in places] for i in places]
        return formula.sizes.block(rows)
    if (shape_of(blocks[0]) or (0, 0))[1] != 1:
        raise UnsupportedError(f"diag of {describe(blocks[0])} is not supported")
    return formula.scope.diagonal(formula.settled(blocks[0]))


def squared_norm(formula: Formula, operand: sp.Basic, sub: Atoms) -> sp.Basic:
    """The square of the Euclidean, Frobenius or weighted norm."""
    kind = spell(sub, fonts=False)
    is_vector = 1 in (shape_of(operand) or (1,))
    factors = [formula.dual(operand), operand]
    if kind in ("", "2") and not is_vector:
        which = "the spectral norm" if kind else f"the norm of {describe(operand)}, without _F,"
        raise UnsupportedError(f"{which} is not supported")
    if kind not in ("", "2", "F", "Fro", "fro", "\\ell_{2}"):
        weight = formula.read(sub)
        if not shape_of(weight):
            raise UnsupportedError(f"the {kind}-norm is not supported")
        formula.doubts.append(f"the norm with subscript {kind} was taken to have that weight")
        factors.insert(1, weight)
    return build.trace(formula.sizes.mul(factors))
