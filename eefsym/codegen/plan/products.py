"""Compute a chain of factors in its cheapest order, with every inverse as a solve."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import reduce

import sympy as sp

from eefsym.codegen.ir import Node, Operand, node
from eefsym.codegen.plan.terms import Chain, Factor, Role, adjoint, guess


def matrix(op: str, *args: Operand) -> Node:
    return node(op, *args, kind="matrix")


def folded(op: str, values: Iterable[Node]) -> Node:
    return reduce(lambda a, b: matrix(op, a, b), values)


def flipped(value: Node) -> Node:
    """The adjoint."""
    return value.args[0] if value.op == "adjoint" else matrix("adjoint", value)


def lu(value: Node) -> Node:
    return node("lu", value, kind="factors")


@dataclass
class Products:
    """`sizes` holds a typical value of each size, and `identity` makes an identity matrix."""

    sizes: Mapping[sp.Symbol, int]
    identity: Callable[[sp.Expr], Node]
    _best: dict[Chain, tuple[float, int]] = field(default_factory=dict)

    def value(self, chain: Chain) -> Node:
        if len(chain) == 1:
            (factor,) = chain
            if factor.is_operator:
                return _applied(factor, self.identity(factor.cols))
            return flipped(factor.node) if factor.is_adjoint else factor.node
        if chain[0].rows == 1 and chain[-1].cols != 1:
            # As a column, it may be shared with the other side of a quadratic form.
            return flipped(self.value(adjoint(chain)))
        cut = self._order(chain)[1]
        left, right = chain[:cut], chain[cut:]
        if _is_operator(left):
            return _applied(left[0], self.value(right))
        if _is_operator(right):
            return flipped(_applied(right[0].adjoint, self.value(adjoint(left))))
        return matrix("matmul", self.value(left), self.value(right))

    def cost(self, chain: Chain) -> float:
        """Multiplications, at the typical sizes."""
        return self._order(chain)[0]

    def _order(self, chain: Chain) -> tuple[float, int]:
        if chain not in self._best:
            if len(chain) == 1:
                size = guess(chain[0].rows, self.sizes)
                self._best[chain] = (size**3 if chain[0].is_operator else 0), 0
            else:
                cuts = range(1, len(chain))
                self._best[chain] = min((self._cost_at(chain, cut), cut) for cut in cuts)
        return self._best[chain]

    def _cost_at(self, chain: Chain, cut: int) -> float:
        left, right = chain[:cut], chain[cut:]
        sizes = (left[0].rows, right[0].rows, right[-1].cols)
        rows, inner, cols = (guess(size, self.sizes) for size in sizes)
        for operator, other in ((left, right), (right, left)):
            if _is_operator(operator):
                # A complement costs the rank of its basis, which is small, for each entry.
                depth = inner**0.5 if operator[0].role is Role.COMPLEMENT else inner
                return rows * cols * depth + self.cost(other)
        return rows * inner * cols + self.cost(left) + self.cost(right)


def _is_operator(chain: Chain) -> bool:
    return len(chain) == 1 and chain[0].is_operator


def _applied(factor: Factor, operand: Node) -> Node:
    held = factor.node
    if factor.role is Role.COMPLEMENT:
        coordinates = matrix("matmul", flipped(held), operand)
        return matrix("subtract", operand, matrix("matmul", held, coordinates))
    if factor.role is Role.SOLVE_LOWER:
        return matrix("solve_upper" if factor.is_adjoint else "solve_lower", held, operand)
    return matrix("lu_solve", lu(flipped(held) if factor.is_adjoint else held), operand)
