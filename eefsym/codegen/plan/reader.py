"""Read SymPy's matrix expressions as structured sums, and its scalars as formulas."""

from collections.abc import Callable
from functools import reduce
from itertools import product
from typing import TypeVar

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from eefsym.algebra import nodes
from eefsym.algebra.claim import subexpressions
from eefsym.algebra.shapes import same_shape, shape_of
from eefsym.codegen.docstring import one_line
from eefsym.codegen.ir import Op, node, variable
from eefsym.codegen.linalg import entrywise as each
from eefsym.codegen.linalg.entrywise import flipped
from eefsym.codegen.linalg.values import folded, matrix
from eefsym.codegen.lower import Lowered
from eefsym.codegen.plan.chains import ChainAlgebra
from eefsym.codegen.plan.factorise import Factorised, Factoriser
from eefsym.codegen.plan.functions import Functions
from eefsym.codegen.plan.gains import gain_parts
from eefsym.codegen.plan.logsums import without_overflow
from eefsym.codegen.plan.products import Products
from eefsym.codegen.plan.scaled import growing_definitions
from eefsym.codegen.plan.symmetry import is_proved_hermitian
from eefsym.codegen.plan.tables import ELEMENTWISE, TOTALS, Tables, is_normalised
from eefsym.codegen.plan.terms import Factor, Role, Sum, is_bare
from eefsym.codegen.plan.traces import Traces
from eefsym.codegen.plan.workspace import Daring, Workspace
from eefsym.codegen.stabilise.evaluator import unsupported
from eefsym.codegen.stabilise.literal import REAL_VALUED
from eefsym.codegen.stabilise.polynomials import exponentials_joined
from eefsym.codegen.stabilise.signs import is_complex
from eefsym.codegen.stabilise.tails import is_root

# An expression in an error message is cut to this many characters.
MAX_NAME = 40
# A longer product with a name becomes one factor, or a recursion would build ever longer ones.
_LONGEST_NAMED = 8
T = TypeVar("T")


class MatrixReader:
    """`inverted` holds the expressions whose inverses are used, and so are checked to exist."""

    def __init__(self, problem: Lowered, space: Workspace) -> None:
        self.problem, self.space = problem, space
        self.products = Products(space)
        self.chains = ChainAlgebra(self.products)
        self.factoriser = Factoriser(self.chains)
        self.traces = Traces(self.factoriser)
        self.functions = Functions(self)
        self.tables = Tables(self, self.functions)
        self.inverted: set[sp.Basic] = set()
        self._scalars: dict[sp.Basic, sp.Basic] = {}
        self._sums: dict[sp.Basic, Sum] = {}
        parts = subexpressions(*problem.exprs, *problem.definitions.values())
        has_total = any(isinstance(part, TOTALS) for part in parts)
        self._growing = growing_definitions(problem.definitions) if has_total else {}

    def scalar(self, expr: sp.Basic) -> sp.Basic:
        """The formula or condition, with a symbol for each number that comes from matrices."""
        if expr not in self._scalars:
            self._scalars[expr] = self._scalar(expr)
        return self._scalars[expr]

    def labels(self) -> tuple[tuple[Op, str], ...]:
        """The scalars that the user has named, among those that were read."""
        names = {symbol: symbol.name for symbol in self.problem.definitions} | self.problem.labels
        read = {
            e: t.terms.get((), sp.S.Zero) for e, t in self._sums.items() if t.rows == t.cols == 1
        }
        read |= self._scalars
        return tuple((self.space.formula(read[e]), name) for e, name in names.items() if e in read)

    def _scalar(self, expr: sp.Basic) -> sp.Basic:
        if isinstance(expr, sp.Expr) and shape_of(expr):
            return self.traces.trace(self.sum(expr))
        if expr in self.problem.definitions:
            return self.scalar(self.problem.definitions[expr])
        match expr:
            case sp.Trace():
                return self._trace(expr.args[0])
            case sp.Determinant():
                return self._determinant(expr.args[0])
            case MatrixElement():
                rows, cols = ((index, index + 1) for index in expr.args[1:])
                return self.traces.trace(self._slice(expr.parent, rows, cols))
            case _ if (safe := self._without_overflow(expr)) is not None:
                return self.scalar(safe)
            case sp.Piecewise():
                return sp.Piecewise(*self._branches(expr, self.scalar))
            case _ if isinstance(expr, TOTALS):
                return self.tables.total(expr)
            case sp.KroneckerDelta():
                return sp.Piecewise((1, sp.Eq(*map(self.scalar, expr.args[:2]))), (0, True))
            case sp.Pow(base=nodes.Norm() as norm) if expr.exp == 2 and norm.args[1].name == "fro":
                return self.functions.squared_norm(self.sum(norm.args[0]))
            case nodes.ScalarNode():
                return self.functions.scalar(expr)
        args = [self.scalar(arg) for arg in expr.args]
        if type(expr) in REAL_VALUED and is_complex(args[0]):
            op = REAL_VALUED[type(expr)]
            signs = {"nonnegative": True} if op == "abs" else {}
            return self.space.symbol(node(op, self.space.formula(args[0])), "part", **signs)
        if expr.has(sp.Determinant):
            if isinstance(expr, sp.log):
                logarithm, rest = _size_and_sign(args[0])
                self._refuse_negative(rest, expr.args[0])
                # A sign that is not refused is 1, or 0 where the logarithm is infinite already.
                bases = {factor.as_base_exp()[0] for factor in sp.Mul.make_args(rest)}
                is_sign = bases <= self.factoriser.signs and not is_complex(rest)
                return logarithm if is_sign else logarithm + sp.log(rest)
            if is_root(expr) and expr.base.has(sp.Determinant):
                logarithm, rest = _size_and_sign(args[0])
                if args[1].is_Rational:
                    self._refuse_negative(rest, expr.base)
                return sp.exp(args[1] * logarithm) * rest ** args[1]
            if expr.is_Mul:
                factors = sp.Mul.make_args(sp.Mul(*args))
                return exponentials_joined(sp.Mul(*map(_as_exponential, factors)))
        return expr.func(*args) if args else expr

    def _without_overflow(self, expr: sp.Basic) -> sp.Basic | None:
        if self.problem.is_complex:
            return None
        written = expr.xreplace(self._growing) if self._growing else expr
        safe = without_overflow(written)
        return None if safe is written else safe

    def _branches(
        self, expr: sp.Piecewise, read: Callable[[sp.Basic], T]
    ) -> list[tuple[T, sp.Basic]]:
        """Each piece and its condition. What a piece needs is checked only where it is chosen."""
        found = []
        earlier: list[sp.Basic] = []
        for piece, written in expr.args:
            condition = self._within(sp.And(*earlier), self.scalar, written)
            found.append((self._within(sp.And(condition, *earlier), read, piece), condition))
            earlier.append(sp.Not(condition))
        return found

    def _within(self, condition: sp.Basic, read: Callable[[sp.Basic], T], part: sp.Basic) -> T:
        if condition == sp.true or not part.has(
            sp.MatrixSymbol, sp.MatrixBase, *self.problem.definitions
        ):
            return read(part)
        space = self.space
        outer, scalars, sums = space.branch, dict(self._scalars), dict(self._sums)
        space.branch = outer & space.formula(condition) if outer else space.formula(condition)
        found = read(part)
        space.branch, self._scalars, self._sums = outer, scalars, sums
        return found

    def _refuse_negative(self, value: sp.Expr, written: sp.Basic) -> None:
        if not (is_complex(value) or value.is_nonnegative):
            failure = self.space.formula(sp.Lt(value, 0, evaluate=False))
            self.space.refuse_if_used(
                failure, f"{short_name(written)} is negative: not positive definite"
            )

    def _trace(self, expr: sp.Basic) -> sp.Expr:
        if _is_square_kronecker(expr):
            return sp.Mul(*map(self._trace, expr.args))
        return self.traces.trace(self.sum(expr))

    def _determinant(self, expr: sp.Basic) -> sp.Expr:
        if same_shape(shape_of(expr), None):
            return self.scalar(expr)
        if _is_square_kronecker(expr):
            return sp.Mul(*(self._determinant(a) ** (expr.rows / a.rows) for a in expr.args))
        found = self._factorised(expr)
        return found.scale * sp.exp(found.logarithm)

    def _factorised(self, expr: sp.Basic) -> Factorised:
        is_definite = self.problem.says(expr, sp.Q.positive_definite)
        return self.factoriser.factorise(self.sum(expr), short_name(expr), is_definite)

    def sum(self, expr: sp.Basic) -> Sum:
        if expr not in self._sums:
            total = self._sum(expr)
            if (total.rows, total.cols) == (1, 1):
                total = Sum.identity(sp.S.One, self.traces.trace(total))
            if expr in self.problem.labels:
                self.products.name(total, self.problem.labels[expr])
            self._sums[expr] = total
        return self._sums[expr]

    def value(self, expr: sp.Basic) -> Op:
        return self.products.value(self.sum(expr))

    def entries(self, expr: sp.Basic) -> Op:
        """The value, which for an argument is as it was passed, whatever is stated of it."""
        is_argument = expr in self.problem.args
        return variable(expr.name, self.space.matrices) if is_argument else self.value(expr)

    def is_hermitian(self, expr: sp.Basic) -> bool:
        total = self.sum(expr)
        if total.rows != total.cols:
            return False
        if total.is_hermitian or self.chains.multiplied_out(total).is_hermitian:
            return True
        return is_proved_hermitian(expr, self.problem)

    def _sum(self, expr: sp.Basic) -> Sum:
        shape = shape_of(expr)
        if shape is None:
            return Sum.identity(sp.S.One, self.scalar(expr))
        rows, cols = map(sp.expand, shape)
        if expr in self.problem.definitions:
            total = self.sum(self.problem.definitions[expr])
            self.products.name(total, expr.name)
            is_long = any(len(chain) > _LONGEST_NAMED for chain in total.terms)
            return self.products.stored(total) if is_long or _is_scaled_column(total) else total
        match expr:
            case sp.MatrixSymbol():
                return self._argument(expr, rows, cols)
            case sp.Identity():
                return Sum.identity(rows)
            case sp.ZeroMatrix():
                return Sum({}, rows, cols)
            case sp.OneMatrix():
                left, right = (self.ones(size) for size in (rows, cols))
                return self.chains.product(left, right.adjoint)
            case sp.Add():
                return self._added(expr.args)
            case sp.Mul() if not self.problem.is_complex and is_normalised(expr):
                return self.tables.matrix(expr)
            case sp.Mul():
                sums = self._factors([arg for arg in expr.args if shape_of(arg)])
                scale = sp.Mul(*(self.scalar(arg) for arg in expr.args if not shape_of(arg)))
                total = self.chains.product(*sums) if sums[1:] else sums[0]
                if scale not in (1, -1) and self._may_cancel(total):
                    total = self.products.stored(total)
                return total.times(scale)
            case sp.MatPow() | sp.Pow():
                return self._power(expr.args[0], self.scalar(expr.exp), rows)
            case sp.Adjoint() | sp.adjoint():
                return self.sum(expr.args[0]).adjoint
            case sp.Transpose() | sp.transpose() if not self.problem.is_complex:
                return self.sum(expr.args[0]).adjoint
            case sp.conjugate() if not self.problem.is_complex:
                return self.sum(expr.args[0])
            case sp.MatrixSlice() if expr.rowslice[2] == expr.colslice[2] == 1:
                return self._slice(expr.parent, expr.rowslice[:2], expr.colslice[:2])
            case sp.MatrixBase() if (known := self._like(expr)) is not None:
                return known
            case nodes.MatrixNode():
                return self.functions.matrix(expr)
            case sp.HadamardProduct() if expr.has(*ELEMENTWISE):
                return self._with_role(expr, self.tables.matrix(expr))
            case _ if isinstance(expr, ELEMENTWISE):
                return self._with_role(expr, self.tables.matrix(expr))
            case sp.DiagMatrix():
                vector = expr.args[0]
                return self._diagonal(expr, self.value(vector if vector.cols == 1 else vector.T))
            case sp.DiagonalMatrix() if expr.is_square:
                return self._diagonal(expr, self.products.diagonal(self.sum(expr.args[0])))
        return Sum.of(Factor(self._role(expr), self._dense(expr, rows, cols), rows, cols))

    def _factors(self, factors: list[sp.Basic]) -> list[Sum]:
        """A Kronecker product is not formed to multiply a column: (A x B) vec(X) = vec(B X A.T)."""
        for i in range(len(factors)):
            if gain := self._gain(factors[i:]):
                return [*self._factors(factors[:i]), *gain, *self._factors(factors[i + 3 :])]
        sums: list[Sum] = []
        for factor in reversed(factors):
            is_inverse = isinstance(factor, sp.Inverse) and _is_square_kronecker(factor.args[0])
            pair = factor.args[0] if is_inverse else factor
            is_pair = isinstance(pair, sp.KroneckerProduct) and len(pair.args) == 2
            if not (is_pair and sums and sums[-1].cols == 1) or self.problem.is_complex:
                sums.insert(0, self.sum(factor))
                continue
            a, b = map(self._inverse if is_inverse else self.sum, pair.args)
            column = self.products.value(self.chains.product(*sums))
            folded_up = flipped(matrix("reshape", column, *map(self.space.size, (a.cols, b.cols))))
            x = Sum.of(Factor(Role.DENSE, folded_up, b.cols, a.cols))
            value = matrix("vec", self.products.value(self.chains.product(b, x, a.adjoint)))
            sums = [Sum.of(Factor(Role.DENSE, value, sp.expand(a.rows * b.rows), sp.S.One))]
        return sums

    def _gain(self, factors: list[sp.Basic]) -> list[Sum]:
        """Cheaper factors for the first three, if those are a gain with few measurements."""
        space = self.space
        if space.daring is not Daring.BOLD or space.branch:
            return []
        if not (parts := gain_parts(factors, self.problem)):
            return []
        cov, back, spread = map(self.sum, parts)
        sizes = back.cols, back.rows
        if not (spread.is_definite(space.facts) and space.sizes.is_thin(*sizes)):
            return []
        if not space.may_assume_less(*sizes):
            return []
        return [cov, back, self.factoriser.boldly(spread).inverse]

    def _like(self, explicit: sp.MatrixBase) -> Sum | None:
        """SymPy writes out the transpose or negative of an explicit matrix. Find the original."""
        mirrored = explicit.adjoint() if self.problem.is_complex else explicit.T
        for other, sign in product((explicit, mirrored), (1, -1)):
            if total := self._sums.get(sign * other):
                return (total if other is explicit else total.adjoint).times(sign)
        return None

    def _with_role(self, expr: sp.Basic, total: Sum) -> Sum:
        role = self._role(expr)
        if role is Role.DENSE:
            return total
        return Sum.of(Factor(role, self.products.value(total), total.rows, total.cols))

    def _added(self, terms: tuple[sp.Basic, ...]) -> Sum:
        """A bracket or a name keeps its terms together, unless the whole has a structure to use."""
        parts = [self.sum(term) for term in terms]
        total = reduce(Sum.__add__, parts)
        if not total.is_semidefinite(self.space.facts):
            for index, part in enumerate(parts):
                is_named = part.key in self.products.names and any(
                    c and is_bare(c) for c in part.terms
                )
                if self._may_cancel(part) or (is_named and not part.is_split):
                    parts[index] = self.chains.single(part)
            total = reduce(Sum.__add__, parts)
        return self.factoriser.with_projectors(total)

    def _may_cancel(self, total: Sum) -> bool:
        """Whether a sum holds a difference such as A - B, which is exact only if it comes first."""
        return sum(map(is_bare, total.terms)) > 1 and not total.is_semidefinite(self.space.facts)

    def _diagonal(self, expr: sp.Basic, column: Op) -> Sum:
        size, is_positive = sp.expand(expr.rows), self.problem.says(expr, sp.Q.positive_definite)
        return Sum.of(Factor(Role.DIAGONAL, column, size, size, is_positive=is_positive))

    def _role(self, expr: sp.Basic) -> Role:
        """What is stated of a matrix, or plain from its parts."""
        problem = self.problem
        if problem.says(expr, sp.Q.positive_definite):
            return Role.DEFINITE
        if problem.says(expr, *problem.hermitian_predicates):
            return Role.HERMITIAN
        if isinstance(expr, sp.MatrixBase) and expr.is_square and not is_complex(sp.Tuple(*expr)):
            if expr.is_diagonal() and all(entry.is_positive for entry in expr.diagonal()):
                return Role.DEFINITE
            return Role.HERMITIAN if expr == expr.T else Role.DENSE
        if isinstance(expr, sp.BlockMatrix) and expr.rowblocksizes == expr.colblocksizes:
            grid = [list(map(self.sum, row)) for row in expr.blocks.tolist()]
            pairs = ((a, grid[j][i]) for i, row in enumerate(grid) for j, a in enumerate(row))
            return Role.HERMITIAN if all(a.key == b.adjoint.key for a, b in pairs) else Role.DENSE
        if isinstance(expr, sp.KroneckerProduct | sp.HadamardProduct) and expr.is_square:
            parts = [self.sum(arg) for arg in expr.args]
            return Role.HERMITIAN if all(part.is_hermitian for part in parts) else Role.DENSE
        if isinstance(expr, ELEMENTWISE[:2]) and not problem.is_complex:
            parts = [self.sum(arg) for arg in expr.args if isinstance(arg, sp.MatrixExpr)]
            return Role.HERMITIAN if all(part.is_hermitian for part in parts) else Role.DENSE
        return Role.DENSE

    def _dense(self, expr: sp.Basic, rows: sp.Expr, cols: sp.Expr) -> Op:
        """An operation with no structure to keep."""
        match expr:
            case sp.Transpose() | sp.transpose():
                return flipped(each.conjugate(self.value(expr.args[0])))
            case sp.conjugate():
                return each.conjugate(self.value(expr.args[0]))
            case sp.KroneckerProduct():
                return folded("kron", map(self.value, expr.args))
            case sp.HadamardProduct():
                return reduce(each.hadamard, map(self.value, expr.args))
            case sp.BlockMatrix():
                grid = expr.blocks.tolist()
                return folded("above", (folded("beside", map(self.value, row)) for row in grid))
            case sp.MatrixBase():
                column = matrix("stacked", *(self.space.entry(self.scalar(x)) for x in expr))
                shape = map(self.space.size, (rows, cols))
                return column if cols == 1 else matrix("reshape", column, *shape)
            case sp.DiagonalOf() if expr.args[0].is_square:
                return self.products.diagonal(self.sum(expr.args[0]))
            case sp.Piecewise():
                return self._chosen(expr, rows, cols)
        raise unsupported(expr)

    def _chosen(self, expr: sp.Piecewise, rows: sp.Expr, cols: sp.Expr) -> Op:
        value = self.space.filled(rows, cols, sp.nan)
        for piece, condition in reversed(self._branches(expr, self.value)):
            is_last = condition == sp.true
            value = piece if is_last else each.either(self.space.formula(condition), piece, value)
        return value

    def _argument(self, symbol: sp.MatrixSymbol, rows: sp.Expr, cols: sp.Expr) -> Sum:
        problem, value = self.problem, self.entries(symbol)
        if problem.says(symbol, sp.Q.diagonal):
            return self._diagonal(symbol, each.diagonal(value))
        if rows == cols and problem.says(symbol, sp.Q.lower_triangular):
            return Sum.of(Factor(Role.LOWER, value, rows, cols))
        if rows == cols and problem.says(symbol, sp.Q.upper_triangular):
            return Sum.of(Factor(Role.LOWER, flipped(value), rows, cols)).adjoint
        return Sum.of(Factor(self._role(symbol), value, rows, cols))

    def ones(self, size: sp.Expr) -> Sum:
        if size == 1:
            return Sum.identity(size)
        return Sum.of(
            Factor(Role.ONES, self.space.filled(size, sp.S.One, sp.S.One), size, sp.S.One)
        )

    def _power(self, base: sp.Basic, exponent: sp.Expr, size: sp.Expr) -> Sum:
        if size == 1:
            return Sum.identity(size, self.scalar(base) ** exponent)
        if not exponent.is_Integer:
            return self._variable_power(base, exponent, size)
        total = self._inverse(base) if exponent < 0 else self.sum(base)
        count, result = abs(int(exponent)), Sum.identity(size)
        while count:
            if count % 2:
                result = self.chains.product(result, total)
            if count := count // 2:
                total = self.chains.product(total, total)
                total = self.products.stored(total) if count > 1 else total
        return result

    def _variable_power(self, base: sp.Basic, exponent: sp.Expr, size: sp.Expr) -> Sum:
        if exponent.is_number:
            raise unsupported(sp.MatPow(base, exponent))
        is_inverse = exponent.could_extract_minus_sign() and not exponent.is_nonnegative
        total = self._inverse(base) if is_inverse else self.sum(base)
        count = self.space.size(-exponent if is_inverse else exponent)
        value = matrix("matrix_power", self.products.value(total), count)
        return Sum.of(
            Factor(Role.HERMITIAN if total.is_hermitian else Role.DENSE, value, size, size)
        )

    def _inverse(self, expr: sp.Basic) -> Sum:
        if _is_square_kronecker(expr):
            return self.sum(sp.KroneckerProduct(*map(sp.Inverse, expr.args)))
        found = self._factorised(expr)
        self.inverted |= set() if self.space.branch else {expr}
        for test, cause in found.singular:
            self.space.refuse_if_used(test, f"{short_name(expr)} is singular{cause}")
        return found.inverse

    def _slice(self, parent: sp.Basic, rows: tuple, cols: tuple) -> Sum:
        """A negative number counts from the end."""
        total = self.sum(parent)
        rows, cols = (
            (start + size, stop + size) if start.is_negative else (start, stop)
            for (start, stop), size in ((rows, total.rows), (cols, total.cols))
        )
        return self.block(total, rows, cols, parent)

    def block(self, total: Sum, rows: tuple, cols: tuple, subject: object) -> Sum:
        space, bounds = self.space, []
        for span, size in zip((rows, cols), (total.rows, total.cols), strict=True):
            start, stop = map(self.scalar, map(sp.S, span))
            if (is_outside := sp.Or(start < 0, stop > size, stop < start)) != sp.false:
                space.refuse(
                    space.formula(is_outside), f"an index is outside {short_name(subject)}"
                )
            bounds.append((start, sp.expand(stop - start)))
        (top, height), (left, width) = bounds
        if (top, left, height, width) == (0, 0, total.rows, total.cols):
            return total
        where = map(space.size, (top, left, height, width))
        value = matrix("block", self.products.value(total), *where)
        return Sum.of(Factor(Role.DENSE, value, height, width))


def _is_scaled_column(total: Sum) -> bool:
    """Whether it is like P h / s, the gain of one measurement, whose scalar would be moved away."""
    return (
        total.cols == 1 != total.rows
        and len(total.terms) == 1
        and all(
            len(chain) > 1 and all(factor.is_stored for factor in chain) and not c.is_number
            for chain, c in total.terms.items()
        )
    )


def _is_square_kronecker(expr: sp.Basic) -> bool:
    return isinstance(expr, sp.KroneckerProduct) and all(arg.is_square for arg in expr.args)


def _size_and_sign(whole: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    """(a, b) with whole = exp(a) b, factor by factor, so that no determinant is ever formed."""
    logs, rest = [], sp.S.One
    for factor in sp.Mul.make_args(whole):
        base, exponent = factor.as_base_exp()
        if base is sp.E:
            logs.append(exponent)
        elif base.is_positive:
            logs.append(exponent * sp.log(base))
        elif (base.is_Mul or base.is_Pow) and exponent.is_Rational and not exponent.is_integer:
            logarithm, sign = _size_and_sign(base)
            logs.append(exponent * logarithm)
            rest *= sign**exponent
        elif base.is_real and not exponent.is_number:
            logs.append(exponent * sp.log(sp.Abs(base)))
            rest *= sp.sign(base) ** exponent
        else:
            rest *= factor
    return sp.Add(*logs), rest


def _as_exponential(factor: sp.Expr) -> sp.Expr:
    """A power such as (2 pi)**n overflows as a determinant does, so the two share one exp."""
    base, exponent = factor.as_base_exp()
    is_growing = factor.is_Pow and base.is_positive and not exponent.is_number
    return sp.exp(exponent * sp.log(base)) if is_growing else factor


def short_name(expr: object) -> str:
    text = one_line(expr)
    return text if len(text) <= MAX_NAME else f"{text[: MAX_NAME - 3]}..."
