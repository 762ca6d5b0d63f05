"""SymPy in, polynomial out, together with the facts that hold because it is defined.

Whatever is not understood becomes an opaque atom, about which nothing is assumed.
"""

from collections.abc import Iterable
from functools import reduce
from operator import add

import sympy as sp
from flint import fmpq
from sympy.core.function import AppliedUndef
from sympy.functions.elementary.hyperbolic import HyperbolicFunction
from sympy.functions.elementary.trigonometric import TrigonometricFunction
from sympy.matrices.expressions.matexpr import MatrixElement

from eefsym.algebra import build, scalars
from eefsym.algebra.assumptions import surely
from eefsym.algebra.atoms import ADJOINT, CONJUGATE, TRANSPOSE, Atoms
from eefsym.algebra.domain import is_root
from eefsym.algebra.facts import Fact, Kind
from eefsym.algebra.polynomial import MAX_LENGTH, UNIT, Poly, as_size, identity, scalar
from eefsym.algebra.scalars import ONE, ZERO, Scalar, TooLarge
from eefsym.algebra.shapes import shape_of
from eefsym.algebra.text import abridged
from eefsym.budget import charge
from eefsym.errors import UndefinedError, UnsupportedError

MAX_EXPLICIT_SIZE = 12

_INVOLUTIONS = {
    sp.Transpose: TRANSPOSE,
    sp.transpose: TRANSPOSE,
    sp.Adjoint: ADJOINT,
    sp.adjoint: ADJOINT,
    sp.conjugate: CONJUGATE,
}
# Functions whose value at each argument is one fixed number, or undefined.
_POINTWISE = (AppliedUndef, sp.core.function.DefinedFunction)


class Lowering:
    """Lowers the expressions of one claim into one table of atoms.

    `fixed_by` lists the involutions that leave a matrix symbol unchanged. With `name_sums`, each
    sum of matrices gets a letter, so that products of sums are not multiplied out.
    """

    def __init__(
        self,
        atoms: Atoms,
        sizes: Iterable[sp.Symbol],
        fixed_by: dict[sp.Basic, set[int]],
        is_complex: bool,
        name_sums: bool,
    ) -> None:
        self.atoms, self.fixed_by, self.name_sums = atoms, fixed_by, name_sums
        self.real = set() if is_complex else {CONJUGATE}
        self.facts: list[Fact] = []
        self.done: dict[sp.Basic, Poly] = {}
        self._noted: set[tuple[Kind, Poly]] = set()
        for size in sorted(sizes, key=sp.Symbol.sort_key):
            self.done[size] = scalar(atoms.symbol(size, is_real=True, is_integer=True))
            self.note(Kind.POSITIVE, self.done[size])

    def __call__(self, node: sp.Basic) -> Poly:
        poly = self.done.get(node)
        if poly is None:
            charge()
            poly = self.done[node] = self.atoms.gather(self._lower(node))
        return poly

    def value(self, node: sp.Basic) -> Scalar:
        return self(node).value

    def note(self, kind: Kind, poly: Poly) -> None:
        if (kind, poly) not in self._noted:
            self._noted.add((kind, poly))
            self.facts.append(Fact(kind, poly))

    def _lower(self, node: sp.Basic) -> Poly:
        atoms = self.atoms
        match node:
            case sp.Rational():
                return scalar(fmpq(node.p, node.q))
            case sp.Add():
                return reduce(add, map(self, node.args))
            case sp.Mul():
                return reduce(self._times, map(self._operand, node.args))
            case sp.MatPow() | sp.Pow():
                return self._power(node)
            case sp.Identity():
                return identity(as_size(node.rows))
            case sp.ZeroMatrix():
                return Poly(as_size(node.rows), as_size(node.cols), {})
            case sp.OneMatrix():
                column, row = (atoms.ones(as_size(size)) for size in node.shape)
                return column * atoms.apply(row, TRANSPOSE)
            case _ if type(node) in _INVOLUTIONS:
                return atoms.apply(self._operand(node.args[0]), _INVOLUTIONS[type(node)])
            case sp.re() | sp.im():
                whole = self(node.args[0])
                mirror = atoms.apply(whole, CONJUGATE)
                twice = whole + mirror if type(node) is sp.re else (mirror - whole) * self(sp.I)
                return twice.scaled(fmpq(1, 2))
            case sp.Trace():
                return scalar(atoms.trace(self(node.args[0])))
            case sp.Determinant():
                matrix = self(node.args[0])
                if matrix.is_scalar or matrix == identity(matrix.rows):
                    return scalar(matrix.terms.get("", ZERO))
                return scalar(atoms.det(matrix))
            case sp.KroneckerProduct():
                return reduce(atoms.kron, map(self, node.args))
            case sp.BlockMatrix():
                return self._grid(node.blocks.tolist())
            case sp.MatrixBase() if 0 < min(node.shape) <= max(node.shape) <= MAX_EXPLICIT_SIZE:
                return self._grid(node.tolist())
            case MatrixElement() if _is_small_entry(node):
                row, col = (
                    atoms.injection((UNIT,) * int(size), int(index))
                    for size, index in zip(node.parent.shape, node.args[1:], strict=True)
                )
                return atoms.apply(row, TRANSPOSE) * self(node.parent) * col
        shape = shape_of(node)
        if shape is None:
            return scalar(self._scalar(node))
        # An opaque matrix may hold complex scalars, so only a symbol is known to be real.
        fixed_by = self.fixed_by.get(node, set()) | (self.real if node.is_symbol else set())
        return atoms.matrix(node, as_size(shape[0]), as_size(shape[1]), fixed_by)

    def _operand(self, node: sp.Basic) -> Poly:
        poly = self(node)
        return self.atoms.name(poly) if self.name_sums and len(poly.terms) > 1 else poly

    def _times(self, left: Poly, right: Poly) -> Poly:
        charge()
        return left * right

    def _grid(self, rows: list[list[sp.Basic]]) -> Poly:
        return self.atoms.block(tuple(tuple(map(self, row)) for row in rows))

    def _scalar(self, node: sp.Basic) -> Scalar:
        atoms = self.atoms
        match node:
            case sp.log() if len(node.args) > 1:
                natural, unit = (sp.log(arg, evaluate=False) for arg in node.args)
                return self.value(natural) * self.value(build.inv(unit))
            case sp.log():
                self.note(Kind.POSITIVE, self(node.args[0]))
                return atoms.log(self.value(node.args[0]))
            case sp.exp():
                return atoms.exp(self.value(node.exp))
            case sp.S.Exp1:
                return atoms.exp(ONE)
            case sp.Abs():
                return atoms.abs(self.value(node.args[0]))
            case sp.sign():
                value, sign = self.value(node.args[0]), atoms.symbol(node, surely(node, "real"))
                self.note(Kind.ZERO, scalar(sign * atoms.abs(value) - value))
                return sign
            case sp.Max() | sp.Min():
                side = 1 if isinstance(node, sp.Max) else -1
                values = map(self.value, node.args)
                return reduce(lambda a, b: (a + b + side * atoms.abs(a - b)) / 2, values)
            case TrigonometricFunction() | HyperbolicFunction():
                mark = sp.Dummy()
                form = node.func(mark).rewrite(sp.exp)
                self.done[mark] = self(node.args[0])
                return self.value(form)
        if not node.is_commutative and node.is_Symbol:
            raise UnsupportedError(f"{node} does not commute; use a MatrixSymbol")
        if node.is_Float or (node.is_Atom and not (node.is_Symbol or node.is_finite)):
            raise UnsupportedError(f"{node} is not a finite exact number")
        if isinstance(node, _POINTWISE) and _takes_scalars(node):
            is_real = bool(isinstance(node, AppliedUndef) and node.is_real)
            head = atoms.symbol(node.func, is_real)
            value = atoms.function(min(head.variables), tuple(map(self.value, node.args)))
        elif node.is_Atom:
            value = atoms.symbol(node, bool(node.is_real), bool(node.is_integer))
        else:
            # The real entries of a real matrix; any other opaque scalar may be complex.
            entry = isinstance(node, MatrixElement) and node.parent.is_symbol
            return atoms.symbol(node, entry and bool(self.real))
        self._note_assumptions(node, value)
        return value

    def _note_assumptions(self, node: sp.Expr, value: Scalar) -> None:
        if node is sp.I:
            self.note(Kind.ZERO, scalar(value * value + 1))
        elif node is sp.pi:
            self.note(Kind.POSITIVE, scalar(value - fmpq(314159, 100000)))
            self.note(Kind.POSITIVE, scalar(fmpq(314160, 100000) - value))
        for quality, kind, sign in (
            ("zero", Kind.ZERO, 1),
            ("positive", Kind.POSITIVE, 1),
            ("negative", Kind.POSITIVE, -1),
            ("nonnegative", Kind.NONNEGATIVE, 1),
            ("nonpositive", Kind.NONNEGATIVE, -1),
            ("nonzero", Kind.INVERTIBLE, 1),
        ):
            if surely(node, quality):
                return self.note(kind, scalar(value * sign))

    def _power(self, node: sp.Basic) -> Poly:
        exponent = self.value(node.exp)
        base = self(node.base) if exponent == -1 else self._operand(node.base)
        if isinstance(exponent, fmpq) and exponent.q == 1:
            base = self._inverse(base, node.base) if exponent < 0 else base
            count = abs(int(exponent.p))
            if base.is_scalar:
                return scalar(scalars.power(base.value, count))
            if count > MAX_LENGTH:
                raise TooLarge
            return reduce(self._times, [base] * count, identity(base.rows))
        if not base.is_scalar:
            return self._matrix_power(node, base)
        is_negative = surely(node.exp, "negative")
        if is_negative:
            self.note(Kind.INVERTIBLE, base)
        if self.atoms.is_integer(exponent):
            return scalar(self.atoms.power(base.value, exponent))
        if is_root(node) or surely(node.base, "nonnegative"):
            self.note(Kind.POSITIVE if is_negative else Kind.NONNEGATIVE, base)
            return scalar(self.atoms.root(base.value, exponent))
        return scalar(self.atoms.principal(base.value, exponent))

    def _matrix_power(self, node: sp.Basic, base: Poly) -> Poly:
        """A^k with k >= 0 is A^j times a few factors A, for the least j >= 0 of the same form."""
        if is_root(node):
            return self._matrix_root(node, base)
        is_whole = node.exp.is_integer and node.exp.is_nonnegative
        if is_whole and (node.exp - 1).is_nonnegative and node.exp.as_coeff_Add()[0] < 50:
            return self(sp.MatPow(node.base, node.exp - 1)) * base
        is_real = is_whole and self.atoms.apply(base, CONJUGATE) == base
        power = self.atoms.matrix(node, base.rows, base.cols, {CONJUGATE} if is_real else set())
        if is_whole:
            self.note(Kind.ZERO, base * power - power * base)
        return power

    def _matrix_root(self, node: sp.Basic, base: Poly) -> Poly:
        """A power of the definite root of a definite matrix."""
        written = sp.MatPow(node.base, sp.Rational(1, node.exp.q))
        if node.exp.p != 1:
            return self(sp.MatPow(written, node.exp.p))
        is_real = self.atoms.apply(base, CONJUGATE) == base
        fixed_by = {ADJOINT, CONJUGATE} if is_real else {ADJOINT}
        root = self.done[written] = self.atoms.matrix(written, base.rows, base.cols, fixed_by)
        self.note(Kind.ZERO, self(sp.MatPow(written, node.exp.q)) - base)
        self.note(Kind.POSITIVE, root)
        return root

    def _inverse(self, matrix: Poly, node: sp.Basic) -> Poly:
        if not matrix:
            raise UndefinedError(f"{abridged(node)} is zero, so it has no inverse")
        if len(matrix.terms) > 1:
            self.note(Kind.INVERTIBLE, matrix)
            return self.atoms.inverse(matrix)
        [(word, coefficient)] = matrix.terms.items()
        if not isinstance(coefficient, fmpq):
            self.note(Kind.INVERTIBLE, scalar(coefficient))
        if not word:
            return identity(matrix.rows, ONE / coefficient)
        self.note(Kind.INVERTIBLE, matrix.like({word: ONE}))
        return self.atoms.inverse(matrix.like({word: ONE})).scaled(ONE / coefficient)


def _is_small_entry(node: MatrixElement) -> bool:
    return all(
        size.is_Integer and index.is_Integer and 0 <= index < size <= MAX_EXPLICIT_SIZE
        for size, index in zip(node.parent.shape, node.args[1:], strict=True)
    )


def _takes_scalars(node: sp.Basic) -> bool:
    return all(
        isinstance(arg, sp.Expr) and shape_of(arg) is None and not arg.is_infinite
        for arg in node.args
    )
