"""What planning one kernel has made so far: scalars, checks, stored sums and factorisations."""

from collections.abc import Hashable
from functools import reduce

import sympy as sp

from eefsym.algebra.claim import subexpressions
from eefsym.codegen.ir import Kind, Node, const, named, node, variable
from eefsym.codegen.lower import Problem
from eefsym.codegen.plan.products import Products, matrix
from eefsym.codegen.plan.terms import Chain, Factor, Role, Sum, adjoint, cancelled, narrowest
from eefsym.codegen.program import Check
from eefsym.codegen.stabilise.signs import Facts, learn

MAX_DISTRIBUTED_TERMS = 16
MAX_CHAIN = 24
_TALL, _SQUARE, _NARROW = 1000, 100, 10


class Workspace:
    """A scalar that comes from matrices is a new symbol, so that formulas stay SymPy's."""

    def __init__(self, problem: Problem) -> None:
        self.number: Kind = "complex" if problem.is_complex else "real"
        self.checks: dict[Node, Check] = {}
        self.facts: Facts = reduce(learn, problem.conditions, ())
        self.sizes = _typical_sizes(problem)
        self.products = Products(self.sizes, self.identity)
        self.splits: dict[Chain, Chain] = {}
        self._bindings: dict[sp.Symbol, Node] = {}
        self._symbols: dict[Node, sp.Symbol] = {}
        self._stored: dict[Hashable, Factor] = {}
        for arg in (arg for arg in problem.args if not arg.is_Matrix):
            self._bindings[arg] = variable(arg.name, "real" if arg.is_real else "complex")
        for size in problem.sizes:
            self._bindings[size] = node("count", variable(size.name, "size"))

    def symbol(self, value: Node, name: str, **assumptions: bool) -> sp.Symbol:
        if value not in self._symbols:
            real = {"real": True} if value.kind == "real" else {}
            symbol = sp.Symbol(f"_{name}{len(self._symbols)}", **real, **assumptions)
            self._symbols[value], self._bindings[symbol] = symbol, named(name, value)
        return self._symbols[value]

    def formula(self, expr: sp.Basic) -> Node:
        """A scalar or a condition, left for the next stage to turn into operations."""
        expr = sp.S(expr)
        if expr.is_Symbol:
            return self._bindings[expr]
        symbols = tuple(sorted((s for s in subexpressions(expr) if s.is_Symbol), key=str))
        operands = [self._bindings[symbol] for symbol in symbols]
        kind: Kind = "bool" if not isinstance(expr, sp.Expr) else "real"
        if kind == "real" and self.is_complex(expr):
            kind = "complex"
        return node("formula", *operands, kind=kind, data=(expr, symbols))

    def is_complex(self, expr: sp.Basic) -> bool:
        return any(s is sp.I or (s.is_Symbol and not s.is_real) for s in subexpressions(expr))

    def refuse(self, failure: Node, message: str) -> None:
        self.checks.setdefault(failure, Check(failure, message))

    def entry(self, expr: sp.Expr) -> Node:
        """A scalar of the type that this kernel's matrices hold."""
        value = self.formula(expr)
        return value if value.kind == self.number else node("to_complex", value, kind="complex")

    def identity(self, size: sp.Expr) -> Node:
        return matrix("diag", self.filled(size, sp.S.One, sp.S.One))

    def filled(self, rows: sp.Expr, cols: sp.Expr, value: sp.Expr) -> Node:
        return matrix("fill", self.formula(rows), self.formula(cols), self.entry(value))

    def value(self, total: Sum) -> Node:
        """Compute a sum."""
        if not total.terms:
            return self.filled(total.rows, total.cols, sp.S.Zero)
        result = None
        ordered = sorted(total.terms.items(), key=lambda term: term[1].could_extract_minus_sign())
        for chain, coefficient in ordered:
            subtract = result is not None and coefficient.could_extract_minus_sign()
            scale = -coefficient if subtract else coefficient
            if not chain:
                part = matrix("diag", self.filled(total.rows, sp.S.One, scale))
            else:
                part = self.products.value(chain)
                part = part if scale == 1 else matrix("scale", self.formula(scale), part)
            op = "subtract" if subtract else "plus"
            result = part if result is None else matrix(op, result, part)
        return result or const(0)

    def stored(self, total: Sum) -> Sum:
        """A sum as one factor. Its adjoint and its negative reuse it, so W' W is seen as such."""
        for sign in (1, -1):
            if (key := total.times(sp.S(sign)).key) in self._stored:
                return Sum.of(self._stored[key], times=sp.S(sign))
        if total.rows == 1 and total.cols != 1:
            return self.stored(total.adjoint).adjoint
        role = Role.HERMITIAN if total.key == total.adjoint.key else Role.DENSE
        role = Role.DEFINITE if total.is_definite else role
        factor = Factor(role, self.value(total), total.rows, total.cols)
        self._stored[total.adjoint.key], self._stored[total.key] = factor.adjoint, factor
        return Sum.of(factor)

    def single(self, total: Sum) -> Sum:
        return total if len(total.terms) <= 1 else self.stored(total)

    def product(self, *sums: Sum) -> Sum:
        """Multiply, distributing only over sums that would be costly to store."""
        parts = [part if self._is_operator(part) else self.single(part) for part in sums]
        return reduce(self._times, parts)

    def _times(self, left: Sum, right: Sum) -> Sum:
        if len(left.terms) * len(right.terms) > MAX_DISTRIBUTED_TERMS:
            left = self.single(left)
        longest = [max(map(len, side.terms), default=0) for side in (left, right)]
        if sum(longest) > MAX_CHAIN:
            left, right = self.stored(left), self.stored(right)
        terms = []
        for first, a in left.terms.items():
            for second, b in right.terms.items():
                scale, chain = self.shortened(first + second)
                terms.append((chain, scale * a * b))
        return Sum({}, left.rows, right.cols).having(terms)

    def _is_operator(self, total: Sum) -> bool:
        """Whether a sum is a multiple of the identity plus terms of low rank."""
        if total.rows != total.cols or total.rows == 1:
            return False
        flat = [chain for chain in total.terms if not narrowest(chain, self.sizes)]
        if any(factor.role is not Role.COMPLEMENT for chain in flat for factor in chain):
            return False
        return bool(flat) or total.is_semidefinite(self.facts)

    def shortened(self, chain: Chain) -> tuple[sp.Expr, Chain]:
        """Cancel neighbours, writing a part as its factorisation where that lets more cancel."""
        scale, chain = cancelled(chain)
        for whole, parts in self.splits.items():
            for old, new in ((whole, parts), (adjoint(whole), adjoint(parts))):
                for start in range(len(chain) - len(old) + 1):
                    if chain[start : start + len(old)] == old:
                        trial = chain[:start] + new + chain[start + len(old) :]
                        if len(cancelled(trial)[1]) < len(trial):
                            more, trial = self.shortened(trial)
                            return scale * more, trial
        return scale, chain


def _typical_sizes(problem: Problem) -> dict[sp.Symbol, int]:
    """Rectangular arguments are taken to be tall, as design matrices and low-rank factors are."""
    sizes = dict.fromkeys(problem.sizes, _SQUARE)
    shapes = [arg.shape for arg in problem.args if arg.is_Matrix]
    for axis, typical in ((1, _NARROW), (0, _TALL)):
        for shape in shapes:
            if shape[0] != shape[1] and shape[1] != 1 and shape[axis] in sizes:
                is_both = axis == 0 and sizes[shape[axis]] in (_NARROW, _SQUARE + 1)
                sizes[shape[axis]] = _SQUARE + 1 if is_both else typical
    return sizes
