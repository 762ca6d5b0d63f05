"""What passes from stage to stage: a kernel as stated, and the program that computes it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import sympy as sp

from eefsym.algebra.shapes import Shape
from eefsym.codegen.ir import Node, Routine, rewrite


@dataclass(frozen=True)
class Kernel:
    """A function to generate: `expr`, or a tuple of expressions, of the symbols `args`."""

    name: str
    args: Sequence[sp.Basic]
    expr: Any
    given: Iterable[object] = ()
    doc: str = ""


@dataclass(frozen=True)
class Operand:
    """An argument or a result. `shape` is None for a scalar."""

    name: str
    shape: Shape | None
    is_complex: bool

    @property
    def rank(self) -> int:
        """The number of axes that it has as an array: vectors are 1-D."""
        return 0 if self.shape is None else 1 if self.shape[1] == 1 else 2


@dataclass(frozen=True)
class Check:
    """Refuse the call when `failure` is true. NaN fails no check."""

    failure: Node
    message: str


@dataclass(frozen=True)
class Program:
    """A kernel as operations. The checks run in order, and before the values are computed.

    A value of an elementwise program may come out as NaN because double precision did not suffice.
    Its entry in `second_pass` then computes it again from the same arguments.
    """

    name: str
    doc: str
    params: tuple[Operand, ...]
    sizes: tuple[sp.Symbol, ...]
    results: tuple[Operand, ...]
    is_tuple: bool
    is_complex: bool
    checks: tuple[Check, ...]
    values: tuple[Node, ...]
    is_elementwise: bool
    second_pass: tuple[Routine | None, ...] = ()

    @property
    def roots(self) -> list[Node]:
        return [*(check.failure for check in self.checks), *self.values]

    def rewritten(self, rule: Callable[[Node], Node]) -> "Program":
        new = rewrite(self.roots, rule)
        checks = tuple(Check(new[check.failure], check.message) for check in self.checks)
        return replace(self, checks=checks, values=tuple(new[value] for value in self.values))
