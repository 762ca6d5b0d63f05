"""The differential of an expression: how it changes, to first order, with one variable X.

It is a sum of terms L dX R, L dX' R and L <R, dX>, where <R, dX> = tr(R' dX). Scalars have only
the last kind. So has everything when X is a scalar, and then R = 1.
"""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from typing import Literal

import sympy as sp
from sympy.core.relational import Relational
from sympy.functions.elementary.piecewise import ExprCondPair

from eefsym.algebra import build
from eefsym.algebra.assumptions import surely
from eefsym.algebra.claim import subexpressions
from eefsym.algebra.dependence import check_length
from eefsym.algebra.domain import is_root, is_understood, nonzero, positive, requirements
from eefsym.algebra.shapes import describe, same_shape, same_size, shape_of
from eefsym.algebra.tidy import inverse, product, rows_of, selector, transpose, zero_like
from eefsym.errors import LimitError, UnsupportedError

MAX_TERMS = 2000
MAX_POWER = 64

# Differentiable wherever they and their textbook derivatives are defined.
_SMOOTH = (
    *(sp.exp, sp.log, sp.sin, sp.cos, sp.tan, sp.sinh, sp.cosh, sp.tanh),
    *(sp.asin, sp.acos, sp.atan, sp.asinh, sp.atanh),
    *(sp.erf, sp.erfc, sp.gamma, sp.loggamma, sp.polygamma),
)
_CONNECTIVES = (sp.And, sp.Or, sp.Not, ExprCondPair)


@dataclass(frozen=True)
class Term:
    form: Literal["L dX R", "L dX' R", "L <R, dX>"]
    left: sp.Basic
    right: sp.Basic

    @property
    def is_inner(self) -> bool:
        return self.form == "L <R, dX>"

    def between(self, before: list[sp.Basic], after: list[sp.Basic]) -> "Term":
        """This term as a factor of a product."""
        if self.is_inner:
            return replace(self, left=product(*before, self.left, *after))
        return Term(self.form, product(*before, self.left), product(self.right, *after))

    def transposed(self) -> "Term":
        if self.is_inner:
            return replace(self, left=transpose(self.left))
        flipped: Literal["L dX R", "L dX' R"] = "L dX' R" if self.form == "L dX R" else "L dX R"
        return Term(flipped, transpose(self.right), transpose(self.left))

    def gradient(self) -> sp.Basic:
        """The G for which the trace of this term is <G, dX>."""
        if self.is_inner:
            return product(build.trace(self.left), self.right)
        rotated = product(self.right, self.left)
        return transpose(rotated) if self.form == "L dX R" else rotated


class Differential:
    """Differentials by one variable. `needs` collects where their formulas hold.

    `stated` are conditions that are likely to be at hand. They only choose between formulas.
    `given` are known to hold, and may say that a symbol is real.
    """

    def __init__(
        self,
        variable: sp.Basic,
        definitions: Mapping[sp.Basic, sp.Basic],
        is_complex: bool = False,
        stated: Collection[sp.Basic] = (),
        given: Collection[sp.Basic] = (),
    ) -> None:
        self.stated, self.given = stated, given
        self.variable = variable
        self.definitions = definitions
        self.is_complex = is_complex
        self.by_scalar = same_shape(shape_of(variable), None)
        self.needs: list[sp.Basic] = []
        self._known: dict[sp.Basic, list[Term]] = {}
        self._varies = {variable: True}

    def varies(self, node: sp.Basic) -> bool:
        if node not in self._varies:
            parts = [self.definitions[node]] if node in self.definitions else node.args
            self._varies[node] = any(map(self.varies, parts))
        return self._varies[node]

    def of(self, node: sp.Basic) -> list[Term]:
        if not self.varies(node):
            return []
        if node not in self._known:
            terms = self._known[node] = self._merged(node, self._terms(node))
            if len(terms) > MAX_TERMS:
                raise LimitError(f"a derivative by {self.variable} has over {MAX_TERMS} terms")
        return self._known[node]

    def _terms(self, node: sp.Basic) -> list[Term]:
        if node == self.variable:
            return [self._seed()]
        if node in self.definitions:
            body = self.definitions[node]
            check_length(node, [part for term in self.of(body) for part in (term.left, term.right)])
            return _reshaped(self.of(body), body, node)
        match node:
            case sp.Add():
                return [term for arg in node.args for term in _reshaped(self.of(arg), arg, node)]
            case sp.Mul():
                return self._product(list(node.args))
            case sp.Transpose() | sp.transpose():
                return [term.transposed() for term in self.of(node.args[0])]
            case sp.Trace():
                return self._trace(node.arg)
            case sp.Determinant():
                return self._determinant(node.arg)
            case sp.MatPow():
                return self._matrix_power(node.base, node.exp)
            case sp.Pow() if not shape_of(node):
                return self._power(node)
            case sp.BlockMatrix():
                return self._blocks(node)
            case sp.MatrixBase():
                return self._entrywise(list(node), lambda new: node.func(*node.shape, new))
            case sp.KroneckerProduct() | sp.HadamardProduct():
                return self._multilinear(node)
            case sp.Adjoint() | sp.conjugate() | sp.re() | sp.im():
                return self._real_linear(node)
            case sp.Abs() | sp.sign() | sp.Max() | sp.Min() | sp.Piecewise():
                return self._kinked(node)
            case _ if isinstance(node, _SMOOTH) and not any(map(self.varies, node.args[:-1])):
                return self._function(node)
        raise self._refusal(node, "there is no rule for it")

    def _seed(self) -> Term:
        shape = shape_of(self.variable)
        if shape and not self.by_scalar:
            return Term("L dX R", sp.Identity(shape[0]), sp.Identity(shape[1]))
        return Term("L <R, dX>", sp.Identity(1) if shape else sp.S.One, sp.S.One)

    def _merged(self, node: sp.Basic, terms: list[Term]) -> list[Term]:
        """One term where one will do, so that shared subexpressions do not multiply."""
        if len(terms) > 1 and self.by_scalar:
            return [replace(terms[0], left=_collected([term.left for term in terms]))]
        if len(terms) > 1 and not shape_of(node):
            return [Term("L <R, dX>", sp.S.One, build.add(*[term.gradient() for term in terms]))]
        return terms

    def _product(self, factors: list[sp.Basic]) -> list[Term]:
        return [
            term.between(factors[:i], factors[i + 1 :])
            for i, factor in enumerate(factors)
            for term in self.of(factor)
        ]

    def _chain(self, slope: sp.Basic, inner: sp.Basic) -> list[Term]:
        """The terms of a scalar function of the scalar `inner`."""
        return [term.between([slope], []) for term in _traced(self.of(inner))]

    def _trace(self, matrix: sp.Basic) -> list[Term]:
        if _is_square_kronecker(matrix):
            return self._product([build.trace(factor) for factor in matrix.args])
        if isinstance(matrix, sp.MatPow) and not self.varies(matrix.exp):
            base, k = matrix.base, matrix.exp
            if k.is_integer and k.is_positive and k != 1:
                slope = base if k == 2 else build.power(base, k - 1)
                return _traced([term.between([k, slope], []) for term in self.of(base)])
        return _traced(self.of(matrix))

    def _determinant(self, matrix: sp.Basic) -> list[Term]:
        if same_shape(shape_of(matrix), None):
            return _traced(self.of(matrix))
        if not self._seems_regular(matrix) and (parts := self._det_factors(matrix)):
            return self._product(parts)
        return [term.between([build.det(matrix)], []) for term in self._log_determinant(matrix)]

    def _det_factors(self, matrix: sp.Basic) -> list[sp.Basic]:
        """Factors of the determinant that spare us the inverse of the matrix, if there are any."""
        if isinstance(matrix, sp.MatMul):
            shapes = [shape_of(factor) for factor in matrix.args]
            if all(shape is None or same_size(*shape) for shape in shapes):
                return [
                    build.det(f) if shape_of(f) else build.power(f, matrix.rows)
                    for f in matrix.args
                ]
        if isinstance(matrix, sp.MatAdd):
            update, *others = filter(self.varies, matrix.args)
            base = build.add(*[term for term in matrix.args if not self.varies(term)])
            if self._seems_regular(base) and not others and _has_rank_one(update):
                # The matrix determinant lemma.
                self.needs.append(sp.Q.invertible(base))
                return [build.det(base), 1 + build.trace(product(inverse(base), update))]
        return []

    def _seems_regular(self, matrix: sp.Basic) -> bool:
        kinds = (sp.Q.invertible, sp.Q.positive_definite)
        facts = [kind(form) for kind in kinds for form in (matrix, transpose(matrix))]
        return isinstance(matrix, sp.Identity) or any(fact in self.stated for fact in facts)

    def _log_determinant(self, matrix: sp.Basic) -> list[Term]:
        """Jacobi's formula. It holds only where the matrix is invertible."""
        self.needs.append(sp.Q.invertible(matrix))
        if _is_square_kronecker(matrix):
            return [
                term.between([matrix.rows / factor.rows], [])
                for factor in matrix.args
                for term in self._log_determinant(factor)
            ]
        return _traced([term.between([build.inv(matrix)], []) for term in self.of(matrix)])

    def _matrix_power(self, base: sp.Basic, exponent: sp.Basic) -> list[Term]:
        if not exponent.is_Integer or abs(exponent) > MAX_POWER:
            reason = f"its exponent must be an integer up to {MAX_POWER}"
            raise self._refusal(build.power(base, exponent), reason)
        if exponent == -1:
            inverted = build.inv(base)
            return [
                term.between([sp.S.NegativeOne, inverted], [inverted]) for term in self.of(base)
            ]
        return self._product([base if exponent > 0 else build.inv(base)] * abs(int(exponent)))

    def _power(self, node: sp.Pow) -> list[Term]:
        base, exponent = node.args
        if self.varies(exponent):
            self.needs += positive(base)
            terms = self._chain(product(node, sp.log(base, evaluate=False)), exponent)
        else:
            terms = []
        if self.varies(base):
            if not exponent.is_integer and not surely(exponent - 1, "positive"):
                self.needs += positive(base)
            elif not surely(exponent, "nonzero"):
                self.needs += nonzero(base)
            slope = base if exponent == 2 else build.power(base, exponent - 1)
            terms += self._chain(product(exponent, slope), base)
        return terms

    def _function(self, node: sp.Function) -> list[Term]:
        *orders, inner = node.args
        if isinstance(node, sp.log) and isinstance(inner, sp.Determinant) and not orders:
            return self._log_determinant(inner.arg)
        if isinstance(node, sp.log) and orders:
            raise self._refusal(node, "write it as a quotient of natural logarithms")
        blank = sp.Dummy()
        formula = node.func(*orders, blank).fdiff(len(node.args))
        slope = build.substitute(formula, {blank: build.as_scalar(inner)})
        if not isinstance(node, sp.log):
            self.needs += requirements(slope)
        return self._chain(slope, inner)

    def _blocks(self, node: sp.BlockMatrix) -> list[Term]:
        if self.by_scalar:
            width = node.blocks.cols
            return self._entrywise(
                list(node.blocks), lambda new: sp.BlockMatrix(rows_of(new, width))
            )
        return [
            term.between([selector(node.rowblocksizes, i)], [selector(node.colblocksizes, j).T])
            for i, row in enumerate(node.blocks.tolist())
            for j, block in enumerate(row)
            for term in self.of(block)
        ]

    def _entrywise(
        self, parts: list[sp.Basic], assemble: Callable[[list[sp.Basic]], sp.Basic]
    ) -> list[Term]:
        """The terms of a node that only lays its parts out."""
        slopes: dict[sp.Basic, list[sp.Basic]] = {}
        for i, part in enumerate(parts):
            for term in self._inner_terms(part):
                row = slopes.setdefault(term.right, [zero_like(other) for other in parts])
                row[i] = term.left if row[i] == zero_like(part) else build.add(row[i], term.left)
        return [Term("L <R, dX>", assemble(row), right) for right, row in slopes.items()]

    def _multilinear(self, node: sp.Basic) -> list[Term]:
        factors = list(node.args)
        return [
            replace(term, left=build.rebuild(node, [*factors[:i], term.left, *factors[i + 1 :]]))
            for i, factor in enumerate(factors)
            for term in self._inner_terms(factor)
        ]

    def _inner_terms(self, part: sp.Basic) -> list[Term]:
        if not all(term.is_inner for term in self.of(part)):
            raise self._refusal(part, "here it can be differentiated only by a scalar")
        return self.of(part)

    def _real_linear(self, node: sp.Basic) -> list[Term]:
        if not self.variable.is_Symbol or not self._is_declared_real(self.variable):
            reason = "a conjugate has a derivative only by a scalar declared real"
            raise self._refusal(node, reason)
        terms = self.of(node.args[0])
        return [replace(term, left=build.rebuild(node, [term.left])) for term in terms]

    def _kinked(self, node: sp.Basic) -> list[Term]:
        """The formulas hold away from the points where the function switches its branch."""
        if isinstance(node, sp.Abs | sp.sign):
            inner = build.as_scalar(node.args[0])
            self.needs += nonzero(inner)
            if self._is_real(inner):
                slope = product(inner, build.inv(node)) if isinstance(node, sp.Abs) else sp.S.Zero
                return self._chain(slope, inner)
            if isinstance(node, sp.sign):
                raise self._refusal(node, "its argument may be complex")
            square = build.mul(inner, sp.conjugate(inner, evaluate=False))
            return self._chain(product(sp.S.Half, build.inv(node)), square)
        if isinstance(node, sp.Max | sp.Min):
            first, rest = node.args[0], node.func(*node.args[1:], evaluate=False)
            wins = (sp.Gt if isinstance(node, sp.Max) else sp.Lt)(first, rest, evaluate=False)
            node = sp.Piecewise((first, wins), (rest, True), evaluate=False)
        values, conditions = zip(*node.args, strict=True)
        self._hold_steady(*conditions)
        return self._entrywise(
            list(values),
            lambda new: sp.Piecewise(*zip(new, conditions, strict=True), evaluate=False),
        )

    def _hold_steady(self, *conditions: sp.Basic) -> None:
        """Ask that no comparison be on its boundary, and that nothing in one jump."""
        for part in filter(self.varies, subexpressions(*conditions)):
            if isinstance(part, Relational):
                self.needs.append(sp.Ne(part.lhs, part.rhs, evaluate=False))
            elif part in self.definitions and part != self.variable:
                self._hold_steady(self.definitions[part])
            elif not (is_understood(part) or isinstance(part, _CONNECTIVES)):
                self.of(part)

    def _is_real(self, scalar: sp.Basic) -> bool:
        if scalar in self.definitions:
            return self._is_real(self.definitions[scalar])
        if surely(scalar, "real"):
            return True
        if isinstance(scalar, sp.MatrixSymbol):
            return not self.is_complex
        if scalar.is_Symbol:
            return self._is_declared_real(scalar)
        if scalar.is_Pow and not (scalar.exp.is_integer or is_root(scalar)):
            return False
        known = sp.Add | sp.Mul | sp.Pow | sp.log | sp.exp | sp.Trace | sp.Determinant
        return isinstance(scalar, known | sp.MatrixExpr) and all(map(self._is_real, scalar.args))

    def _is_declared_real(self, symbol: sp.Symbol) -> bool:
        """By its assumptions, by Q.real, or as one side of an inequality."""
        orders = (fact for fact in self.given if isinstance(fact, sp.Gt | sp.Ge | sp.Lt | sp.Le))
        is_ordered = any(symbol in fact.args for fact in orders)
        return bool(symbol.is_real) or sp.Q.real(symbol) in self.given or is_ordered

    def _refusal(self, node: sp.Basic, reason: str) -> UnsupportedError:
        return UnsupportedError(
            f"cannot differentiate {describe(node)} by {self.variable}: {reason}"
        )


def _collected(parts: list[sp.Basic]) -> sp.Basic:
    """A sum with its repeated terms counted. The 8th derivative of an inverse has 8! of them."""
    return build.add(
        *[product(sp.Integer(n), part) if n > 1 else part for part, n in Counter(parts).items()]
    )


def _traced(terms: list[Term]) -> list[Term]:
    return [
        replace(term, left=build.trace(term.left))
        if term.is_inner
        else Term("L <R, dX>", sp.S.One, term.gradient())
        for term in terms
    ]


def _reshaped(terms: list[Term], source: sp.Basic, target: sp.Basic) -> list[Term]:
    """Pass between a scalar and a 1 x 1 matrix."""
    if bool(shape_of(source)) == bool(shape_of(target)):
        return terms
    if shape_of(source):
        return _traced(terms)
    return [term.between([], [sp.Identity(1)]) for term in terms]


def _is_square_kronecker(matrix: sp.Basic) -> bool:
    return isinstance(matrix, sp.KroneckerProduct) and all(
        same_size(*factor.shape) for factor in matrix.args
    )


def _has_rank_one(matrix: sp.Basic) -> bool:
    """Whether it is a product through a column, so that its rank is at most one."""
    shapes = map(shape_of, matrix.args) if isinstance(matrix, sp.MatMul) else []
    return any(shape and shape[1] == 1 for shape in shapes)
