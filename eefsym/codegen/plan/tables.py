"""Matrices whose entries are a formula of their indices, and sums and products of such formulas."""

from dataclasses import dataclass

import sympy as sp
from sympy.matrices.expressions.applyfunc import ElementwiseApplyFunction
from sympy.matrices.expressions.matexpr import MatrixElement

from eefsym.algebra import nodes
from eefsym.algebra.claim import subexpressions
from eefsym.algebra.shapes import shape_of
from eefsym.codegen.ir import Op, variable
from eefsym.codegen.linalg import entrywise as each
from eefsym.codegen.linalg.entrywise import Entrywise, Joined, Summed, at, flipped
from eefsym.codegen.linalg.values import matrix, real
from eefsym.codegen.plan.functions import Functions
from eefsym.codegen.plan.logsums import without_overflow
from eefsym.codegen.plan.operands import OperandReader
from eefsym.codegen.plan.terms import Factor, Role, Sum
from eefsym.codegen.plan.totals import Largest, PlainProduct, PlainSum
from eefsym.codegen.plan.workspace import formula
from eefsym.errors import UnsupportedError

ELEMENTWISE = (ElementwiseApplyFunction, sp.HadamardPower, sp.FunctionMatrix)
_JOINS: dict[type, Joined] = {
    sp.Sum: "sum",
    PlainSum: "sum",
    sp.Product: "product",
    PlainProduct: "product",
    Largest: "largest",
}
TOTALS = tuple(_JOINS)
_SPECTRA = (nodes.Eigenvalue, nodes.SingularValue)
_TABLES = (MatrixElement, *TOTALS, *_SPECTRA)


@dataclass(frozen=True)
class Axis:
    index: sp.Symbol
    first: sp.Expr
    length: sp.Expr

    @classmethod
    def of(cls, length: sp.Expr) -> "Axis":
        return cls(sp.Dummy("i", integer=True), sp.S.Zero, sp.S(length))

    def is_in(self, expr: sp.Basic) -> bool:
        return self.index in expr.free_symbols


class Tables:
    def __init__(self, reader: OperandReader, functions: Functions) -> None:
        self.reader, self.space, self.products = reader, reader.space, reader.products
        self.functions = functions

    def matrix(self, expr: sp.Basic) -> Sum:
        """An elementwise function of matrices, or of the indices."""
        rows, cols = map(Axis.of, map(sp.expand, expr.shape))
        places = (sp.S.Zero if axis.length == 1 else axis.index for axis in (rows, cols))
        return self.table(_entry(expr, *places), rows, cols)

    def total(self, expr: sp.Expr) -> sp.Expr:
        body, axis, joined = _peeled(expr)
        if isinstance(body, type(expr)):
            inner, other, _ = _peeled(body)
            is_rectangle = not axis.is_in(sp.Tuple(other.first, other.length))
            if is_rectangle and axis.is_in(inner) and other.is_in(inner):
                return self._number(self._run(inner, [axis, other], "ij", joined))
        if not axis.is_in(body):
            self.space.size(axis.length)  # This checks that the range does not run backwards.
            return _repeated(self.reader.scalar(body), axis, joined)
        return self._number(self._run(body, [axis], "ij", joined))

    def _number(self, value: Op) -> sp.Symbol:
        return self.space.symbol(value, "total")

    def table(self, body: sp.Basic, rows: Axis, cols: Axis) -> Sum:
        """The matrix of the body's values. It is repeated along an axis that it does not use."""
        reader = self.reader
        used = [axis for axis in (rows, cols) if axis.is_in(body)]
        if len(used) == 2:
            return self._values(body, used)
        core = self._values(body, used) if used else Sum.identity(sp.S.One, reader.scalar(body))
        core = self._transposed(core) if used == [cols] else core
        left = [] if rows in used else [reader.ones(rows.length)]
        right = [] if cols in used else [reader.ones(cols.length).adjoint]
        return reader.chains.product(*left, core, *right)

    def _values(self, body: sp.Basic, axes: list[Axis]) -> Sum:
        """A column or a matrix, for a body that uses each of these one or two axes."""
        if isinstance(body, MatrixElement) and not any(axis.is_in(body.parent) for axis in axes):
            return self._element(body, axes)
        if isinstance(body, _SPECTRA) and not axes[1:]:
            if not axes[0].is_in(body.args[0]):
                spectrum = self.functions.spectrum(body)
                span = self._span(body.args[1], axes)[0]
                return self.reader.block(spectrum, span, (sp.S.Zero, sp.S.One), "the spectrum")
        elif isinstance(body, TOTALS):
            return self._reduced(body, axes)
        elif not isinstance(body, _TABLES):
            return self._dense(self._run(body, axes), axes)
        raise _unsupported(body)

    def _dense(self, value: Op, axes: list[Axis]) -> Sum:
        rows, cols, *_ = *(axis.length for axis in axes), sp.S.One
        return Sum.of(Factor(Role.DENSE, value, rows, cols))

    def _transposed(self, total: Sum) -> Sum:
        if self.space.number == "real":
            return total.adjoint
        value = flipped(each.conjugate(self.products.value(total)))
        return Sum.of(Factor(Role.DENSE, value, total.cols, total.rows))

    def _span(
        self, place: sp.Expr, axes: list[Axis]
    ) -> tuple[tuple[sp.Expr, sp.Expr], Axis | None]:
        """The range that a place runs through, and the axis that it runs with."""
        axis = next((axis for axis in axes if axis.is_in(place)), None)
        if axis is None:
            return (place, place + 1), None
        offset = sp.expand(place - axis.index)
        if any(other.is_in(offset) for other in axes):
            raise UnsupportedError(f"an index must be a summed one plus a constant, not {place}")
        return (axis.first + offset, sp.expand(axis.first + offset + axis.length)), axis

    def _element(self, element: MatrixElement, axes: list[Axis]) -> Sum:
        (rows, down), (cols, across) = (self._span(place, axes) for place in element.args[1:])
        parent = element.parent
        block = self.reader.block(self.reader.sum(parent), rows, cols, parent)
        if down == across:
            return self._dense(self.products.diagonal(block), axes)
        return block if down == axes[0] else self._transposed(block)

    def _reduced(self, expr: sp.Expr, axes: list[Axis]) -> Sum:
        """A sum within an entry. If its factors part into two matrices, it is their product."""
        body, inner, joined = _peeled(expr)
        if any(axis.is_in(sp.Tuple(inner.first, inner.length)) for axis in axes):
            raise UnsupportedError(f"the range of {inner.index} may not depend on another index")
        rows, cols, *_ = *axes, Axis.of(sp.S.One)
        left = sp.Mul(*(factor for factor in sp.Mul.make_args(body) if rows.is_in(factor)))
        right = sp.Mul(*(factor for factor in sp.Mul.make_args(body) if not rows.is_in(factor)))
        if joined == "sum" and not cols.is_in(left) and (axes[1:] or right != 1):
            return self.reader.chains.product(
                self.table(left, rows, inner), self.table(right, inner, cols)
            )
        if not inner.is_in(body):
            return self._values(_repeated(body, inner, joined), axes)
        column = self._run(body, [*axes, inner], "j", joined)
        if axes[1:]:
            column = matrix("reshape", column, *(self.space.size(axis.length) for axis in axes))
        return self._dense(column, axes)

    def _run(
        self, body: sp.Basic, axes: list[Axis], summed: Summed = "", joined: Joined = "sum"
    ) -> Op:
        """Evaluate the body for each (i, j). With three axes, i runs over the first two."""
        space = self.space
        params: dict[Op, Op] = {}
        bindings: dict[sp.Symbol, Op] = {}
        entries: dict[sp.Basic, sp.Symbol] = {}

        def param(value: Op) -> Op:
            name = value.data if value.op == "input" else f"operand{len(params)}"
            return params.setdefault(value, variable(name, value.kind))

        def visit(part: sp.Basic) -> sp.Basic:
            part = without_overflow(part) if space.number == "real" else part
            used = [axis for axis in axes if axis.is_in(part)]
            if not used and not isinstance(part, sp.Tuple):
                return self.reader.scalar(part)
            if isinstance(part, sp.KroneckerDelta):
                return sp.Piecewise((1, sp.Eq(*map(visit, part.args[:2]))), (0, True))
            if not isinstance(part, (sp.Symbol, *_TABLES)):
                if isinstance(part, sp.Expr) and shape_of(part):
                    raise _unsupported(part)
                return part.func(*map(visit, part.args))
            return entry_for(part, used)

        def entry_for(part: sp.Basic, used: list[Axis]) -> sp.Expr:
            if part not in entries:
                value, letters = self._operand(part, used, axes)
                is_real = space.number == "real" or isinstance(part, (sp.Symbol, *_SPECTRA))
                signs = {"nonnegative": True} if part.is_Symbol or part.is_nonnegative else {}
                entries[part] = sp.Symbol(f"_entry{len(entries)}", real=is_real or None, **signs)
                entry = at(param(value), letters)
                bindings[entries[part]] = real(entry) if is_real else entry
            return entries[part] + (self.reader.scalar(used[0].first) if part.is_Symbol else 0)

        expr = visit(body)
        for symbol in sorted((s for s in subexpressions(expr) if s.is_Symbol), key=str):
            if symbol not in bindings:
                bindings[symbol] = param(space.formula(symbol))
        # An entry that SymPy has simplified away, as in sign(1 + x**2), still gives the range.
        key = formula(expr, bindings, entries.values()), tuple(params.values()), summed, joined
        if key not in space.routines:
            name = f"{self.reader.problem.name}_entries{len(space.routines) + 1}"
            doc = f"{joined.title() + ' of' if summed else 'Each entry is'} {_text(body)}."
            space.routines[key] = Entrywise(name, doc, key[1], key[0], summed=summed, joined=joined)
        return space.costing(space.routines[key](*params), 20, *(axis.length for axis in axes))

    def _operand(self, part: sp.Basic, used: list[Axis], axes: list[Axis]) -> tuple[Op, str]:
        """The matrix of a part's values, and the letters by which to read it."""
        space = self.space
        if len(used) > 2:
            raise _unsupported(part)
        if part.is_Symbol:
            value = each.row_numbers(space.filled(used[0].length, sp.S.One, sp.S.One))
        else:
            value = self.products.value(self._values(part, used))
        if used == axes[-1:] and axes[1:]:
            return value, "j"
        if len(axes) == 3:
            ones = [space.filled(axis.length, sp.S.One, sp.S.One) for axis in axes[:2]]
            if used == axes[:2]:
                value = matrix("vec", flipped(each.conjugate(value)))
            else:
                pair = (value, ones[1]) if axes[0] in used else (ones[0], value)
                value = matrix("kron", *pair)
        return value, "ij" if axes[1:] and axes[-1] in used else "i"


def is_normalised(product: sp.Mul) -> bool:
    """Whether it is like the softmax, whose entries would overflow before they were divided."""
    if not (product.has(sp.Sum) and product.has(*ELEMENTWISE)):
        return False
    entry = _entry(product, sp.Dummy(integer=True), sp.Dummy(integer=True))
    return without_overflow(entry) is not entry


def _peeled(expr: sp.Expr) -> tuple[sp.Basic, Axis, Joined]:
    """The body and the axis of the outermost index."""
    *inner, (index, first, last) = expr.limits
    if not (first.is_finite is not False and last.is_finite is not False):
        raise UnsupportedError(f"a kernel cannot run through the endless range of {index}")
    body = expr.func(expr.function, *inner) if inner else expr.function
    return body, Axis(index, first, sp.expand(last - first + 1)), _JOINS[type(expr)]


def _repeated(value: sp.Expr, axis: Axis, joined: Joined) -> sp.Expr:
    return {"sum": value * axis.length, "product": value**axis.length}.get(joined, value)


def _entry(expr: sp.Basic, row: sp.Expr, col: sp.Expr) -> sp.Basic:
    """One entry. Nested functions become one formula, so that it can be stabilised as a whole."""
    if not shape_of(expr):
        return expr
    match expr:
        case ElementwiseApplyFunction():
            return expr.function(_entry(expr.expr, row, col))
        case sp.HadamardPower():
            return _entry(expr.base, row, col) ** _entry(expr.exp, row, col)
        case sp.FunctionMatrix():
            return expr.lamda(row, col)
        case sp.HadamardProduct():
            return sp.Mul(*(_entry(arg, row, col) for arg in expr.args))
        case sp.OneMatrix():
            return sp.S.One
        case sp.Add() if expr.has(sp.OneMatrix, *ELEMENTWISE):
            return sp.Add(*(_entry(arg, row, col) for arg in expr.args))
        case sp.Mul() if sum(bool(shape_of(arg)) for arg in expr.args) == 1:
            return sp.Mul(*(_entry(arg, row, col) for arg in expr.args))
    return MatrixElement(expr, row, col)


def _text(body: sp.Basic) -> str:
    text = " ".join(str(body).split())
    return text if len(text) <= 200 else "a long formula"


def _unsupported(part: sp.Basic) -> UnsupportedError:
    return UnsupportedError(f"cannot compute {str(part)[:60]} for each index at once")
