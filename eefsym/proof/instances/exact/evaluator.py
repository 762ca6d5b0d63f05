"""Walk an expression as it is written, and give its exact value at one point."""

from collections.abc import Callable, Mapping
from typing import Any

import sympy as sp

from eefsym.algebra.claim import subexpressions
from eefsym.budget import charge
from eefsym.errors import UnsupportedError
from eefsym.proof.instances.exact import matrices, numbers
from eefsym.proof.instances.exact.matrices import Matrix, Value
from eefsym.proof.instances.exact.numbers import NoValue, Scalar, Undefined

Point = dict[sp.Basic, Value]
Rule = Callable[["Evaluator", Any], Value]


class Missing(Exception):
    """The point has no value for `key`: a symbol, or an unknown function at given arguments."""

    def __init__(self, key: sp.Basic) -> None:
        super().__init__(key)
        self.key = key


class Setting:
    """What every evaluation of one claim shares."""

    def __init__(
        self,
        rules: Mapping[type, Rule],
        definitions: Mapping[sp.Basic, sp.Basic],
        is_complex: bool = False,
    ) -> None:
        self.rules = dict(rules)
        self.definitions, self.is_complex = definitions, is_complex
        self.uses = {
            symbol: [node for node in subexpressions(body) if node in definitions]
            for symbol, body in definitions.items()
        }

    def rule_for(self, kind: type) -> Rule:
        for ancestor in kind.__mro__:
            if ancestor in self.rules:
                return self.rules.setdefault(kind, self.rules[ancestor])
        raise UnsupportedError(f"cannot evaluate {kind.__name__} at an instance")


class Evaluator:
    """The values of expressions at a point. A defined symbol takes the value of its definition."""

    __slots__ = ("bound", "depth", "known", "outer", "point", "setting")

    def __init__(self, setting: Setting, point: Point) -> None:
        self.setting, self.point = setting, point
        self.known: Point = {}
        self.bound: Point = {}
        self.depth = 0
        self.outer: Evaluator | None = None

    def __call__(self, node: sp.Basic) -> Value:
        value = self.known.get(node)
        if value is None:
            setting = self.setting
            charge()
            rule = setting.rules.get(type(node)) or setting.rule_for(type(node))
            try:
                value = self.known[node] = rule(self, node)
            except NoValue as failure:
                failure.node = node if failure.node is None else failure.node
                raise
        return value

    def scalar(self, node: sp.Basic) -> Scalar:
        return matrices.as_scalar(self(node))

    def matrix(self, node: sp.Basic) -> Matrix:
        return matrices.as_matrix(self(node))

    def integer(self, node: sp.Basic) -> int:
        if node.is_Integer:
            return node.p
        value = self.scalar(node)
        if getattr(value, "variable", None):
            raise UnsupportedError(f"cannot vary {node} continuously: it is a size or an index")
        whole = numbers.to_integer(value)
        if whole is None:
            raise Undefined
        return whole

    def shape(self, rows: sp.Basic, cols: sp.Basic) -> tuple[int, int]:
        shape = self.integer(rows), self.integer(cols)
        if min(shape) < 1:
            raise Undefined
        return shape

    def binding(self, symbol: sp.Basic, value: Value, through_definitions: bool) -> "Evaluator":
        """The evaluator for the body of a derivative, limit or sum."""
        inner = Evaluator(self.setting, self.point)
        inner.bound = {**self.bound, symbol: value}
        inner.known = dict(inner.bound)
        inner.depth = self.depth + 1
        inner.outer = None if through_definitions else self
        return inner

    def symbol(self, node: sp.Basic) -> Value:
        if node in self.setting.definitions:
            return self.outer(node) if self.outer else self._defined(node)
        value = self.point.get(node)
        if value is None:
            raise Missing(node)
        if node.is_Matrix != matrices.is_matrix(value):
            raise Undefined
        if node.is_Matrix and matrices.shape(value) != self.shape(*node.shape):
            raise Undefined
        return value

    def _defined(self, symbol: sp.Basic) -> Value:
        """Work through a chain of definitions in a loop, as it may be thousands long."""
        pending = [symbol]
        while pending:
            top = pending[-1]
            if needed := [used for used in self.setting.uses[top] if used not in self.known]:
                pending += needed
            elif pending.pop() not in self.known:
                self.known[top] = self._shaped_like(top, self(self.setting.definitions[top]))
        return self.known[symbol]

    def _shaped_like(self, symbol: sp.Basic, value: Value) -> Value:
        if not symbol.is_Matrix:
            return matrices.as_scalar(value)
        if matrices.is_matrix(value):
            return value
        return matrices.tabulate(*self.shape(*symbol.shape), lambda i, j: value)
