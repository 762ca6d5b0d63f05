"""What planning one kernel has made so far: scalars, checks, and the cost of each operation."""

import operator
from collections.abc import Iterable, Mapping
from enum import Enum, auto
from functools import reduce

import sympy as sp

from eefsym.algebra.claim import subexpressions
from eefsym.codegen.ir import Kind, Op, Routine, named, node, select, variable
from eefsym.codegen.linalg.entrywise import diag, either
from eefsym.codegen.linalg.values import as_entry, matrix
from eefsym.codegen.lower import Lowered
from eefsym.codegen.plan.sizes import SizeGuess
from eefsym.codegen.program import Check
from eefsym.codegen.stabilise.inert import Apart, Preferred, Stepwise
from eefsym.codegen.stabilise.signs import Facts, is_complex, learn
from eefsym.errors import InputError

Work = tuple[float, tuple[sp.Expr, ...]]
"""A number of multiplications: a factor, times the product of some sizes."""


class Daring(Enum):
    """How far a plan may rely on its data being well conditioned."""

    SAFE = auto()
    WARY = auto()
    """On all but the design matrix of a least-squares problem, whose condition it never squares."""
    BOLD = auto()


class Workspace:
    """A scalar that comes from matrices is a new symbol, so that formulas stay SymPy's.

    A plan may rely on sizes being ordered as guessed if `may_compare`, and on its data being well
    conditioned as far as its `daring` goes. It then says so in `requires` or by `give_way`.
    All the plans of a kernel share its `routines` for elementwise formulas. While a piece of a
    `Piecewise` is being read, `branch` says where it is chosen.
    """

    def __init__(
        self,
        problem: Lowered,
        sizes: SizeGuess,
        may_compare: bool,
        daring: Daring,
        routines: dict[object, Routine],
    ) -> None:
        self.number: Kind = "complex" if problem.is_complex else "real"
        self.matrices: Kind = "complex_matrix" if problem.is_complex else "matrix"
        self.sizes, self.may_compare, self.daring = sizes, may_compare, daring
        self.may_gamble, self.has_squared = daring is not Daring.SAFE, False
        self.routines = routines
        self.branch: Op | None = None
        self.checks: dict[Op, Check] = {}
        self.requires: dict[tuple[sp.Expr, sp.Expr], None] = {}
        self.work: dict[Op, Work] = {}
        self.facts: Facts = reduce(learn, problem.conditions, ())
        self._bindings: dict[sp.Symbol, Op] = {}
        self._symbols: dict[Op, sp.Symbol] = {}
        for arg in (arg for arg in problem.args if not arg.is_Matrix):
            self._bindings[arg] = variable(arg.name, "real" if arg.is_real else "complex")
        for size in problem.sizes:
            self._bindings[size] = node("count", variable(size.name, "size"))

    def symbol(self, value: Op, name: str, **assumptions: bool) -> sp.Symbol:
        if value not in self._symbols:
            real = {"real": True} if value.kind == "real" else {}
            symbol = sp.Symbol(f"_{name}{len(self._symbols)}", **real, **assumptions)
            self._symbols[value], self._bindings[symbol] = symbol, named(name, value)
        return self._symbols[value]

    def formula(self, expr: sp.Basic) -> Op:
        """A scalar or a condition, left for the next stage to turn into operations."""
        return formula(sp.S(expr), self._bindings)

    def size(self, expr: sp.Expr | int) -> Op:
        """A whole number, in integer arithmetic if it is made of sizes."""
        expr = sp.S(expr)
        symbols = sorted(expr.free_symbols, key=str)
        counts = [self.formula(symbol) for symbol in symbols]
        is_whole = all(part.is_Integer for part in expr.atoms(sp.Number)) and expr.is_polynomial()
        if is_whole and all(count.op == "count" for count in counts):
            return node("size", *(count.args[0] for count in counts), kind="size", data=expr)
        value = self.formula(expr)
        is_count = (value >= 0) & (value < 2.0**31) & value.equals(node("floor", value))
        self.refuse(~is_count, f"{expr} must be a whole number that is not negative")
        return node("to_size", value, kind="size")

    def refuse(self, failure: Op, message: str) -> None:
        self.checks.setdefault(failure, Check(failure, message))

    def refuse_if_used(self, failure: Op, message: str) -> None:
        self.refuse(failure & self.branch if self.branch else failure, message)

    def if_used(self, square: Op, size: sp.Expr) -> Op:
        """A matrix to factorise. It is the identity where the branch is ruled out."""
        return either(self.branch, square, self.identity(size)) if self.branch else square

    def give_way(self, doubt: Op) -> None:
        """Leave the call to a safer plan where this holds."""
        self.refuse(doubt, "")

    def may_assume_less(self, size: sp.Expr, other: sp.Expr) -> bool:
        """Whether the plan may rely on size < other. If that is left to run time, it is noted."""
        if (size < other) in (sp.true, sp.false):
            return bool(size < other)
        if self.may_compare:
            self.requires[size, other] = None
        return self.may_compare

    def costing(self, value: Op, factor: float, *sizes: sp.Expr) -> Op:
        self.work[value] = factor, sizes
        return value

    def entry(self, expr: sp.Expr) -> Op:
        """A scalar of the type that this kernel's matrices hold."""
        return as_entry(self.formula(expr), self.number)

    def identity(self, size: sp.Expr) -> Op:
        return diag(self.filled(size, sp.S.One, sp.S.One))

    def filled(self, rows: sp.Expr, cols: sp.Expr, value: sp.Expr) -> Op:
        return matrix("fill", self.size(rows), self.size(cols), self.entry(value))


def formula(expr: sp.Basic, bindings: Mapping[sp.Symbol, Op], also: Iterable[sp.Symbol] = ()) -> Op:
    """The symbols in `also` are among its operands, even if it does not mention them."""
    parts = [part for part in subexpressions(expr, shut=(Apart,)) if isinstance(part, Apart)]
    names = {part: sp.Symbol(f"_apart{i}", real=True) for i, part in enumerate(parts)}
    own = {name: _apart(part, bindings) for part, name in names.items()}
    return _formula(expr.xreplace(names) if names else expr, {**bindings, **own}, also)


def _apart(part: Apart, bindings: Mapping[sp.Symbol, Op]) -> Op:
    inner, *others = (formula(arg, bindings) for arg in part.args)
    if isinstance(part, Preferred):
        second, *margins = others
        return select(reduce(operator.and_, (margin > 0 for margin in margins)), inner, second)
    if not isinstance(part, Stepwise) or isinstance(part.args[0], sp.Symbol | Apart):
        return inner
    expr, symbols = inner.data
    return node("formula", *inner.args, kind=inner.kind, data=(Stepwise(expr), symbols))


def _formula(expr: sp.Basic, bindings: Mapping[sp.Symbol, Op], also: Iterable[sp.Symbol]) -> Op:
    symbols = tuple(sorted((s for s in subexpressions(expr, *also) if s.is_Symbol), key=str))
    if unknown := [str(symbol) for symbol in symbols if symbol not in bindings]:
        raise InputError(f"{unknown[0]} is used outside its sum, so it must be an argument")
    if symbols == (expr,):
        return bindings[expr]
    kind: Kind = "bool" if not isinstance(expr, sp.Expr) else "real"
    if kind == "real" and is_complex(expr):
        kind = "complex"
    return node("formula", *map(bindings.__getitem__, symbols), kind=kind, data=(expr, symbols))
