"""A displayed chain of equations or inequalities, stated line by line."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Self

import sympy as sp

from eefsym.algebra.claim import read_expression
from eefsym.derivation import model
from eefsym.derivation.context import Assumptions, Using, caller
from eefsym.derivation.model import Sign, Step
from eefsym.errors import InputError
from eefsym.proof.deciding import Via


class ChainBuilder:
    """Adds lines to a chain. Each method returns the chain, so that calls can follow each other."""

    def __init__(
        self, head: dict[str, Any], now: Callable[[], Assumptions], start: object, using: Using
    ) -> None:
        self._head, self._now, self._using = head, now, using
        self._context = now()
        self._first = self._last = read_expression(start)
        self._lines: list[Step] = []

    def equals(self, expr: object, text: str = "") -> Self:
        """The line before equals `expr`."""
        return self._add("==", expr, text)

    def at_most(self, expr: object, text: str = "") -> Self:
        """The line before is no greater than `expr`."""
        return self._add("<=", expr, text)

    def at_least(self, expr: object, text: str = "") -> Self:
        """The line before is no less than `expr`."""
        return self._add(">=", expr, text)

    def tends_to(self, expr: object, variable: sp.Symbol, to: object, text: str = "") -> Self:
        """The line before tends to `expr` as `variable` goes to `to`."""
        self._first, self._last = (sp.Limit(e, variable, to) for e in (self._first, self._last))
        return self._add("->", expr, text)

    def freeze(self) -> model.Chain:
        """The chain as data."""
        if not self._lines:
            raise InputError("a chain needs a line: add .equals(...)", str(self._head["place"]))
        signs = {line.sign for line in self._lines}
        order: tuple[Sign, ...] = ("<=", ">=", "->", "==")
        sign = next(sign for sign in order if sign in signs)
        whole = self._context.step(self._head, self._first, sign, self._last, self._using)
        via = self._via(whole) if len(self._lines) > 1 and "->" not in signs else None
        whole = replace(whole, text="", via=via)
        return model.Chain(**self._head, lines=tuple(self._lines), whole=whole)

    def _via(self, whole: Step) -> Via:
        """The lines from `whole.claim.lhs` to its `rhs`, in the symbols that the claim knows."""
        known = whole.claim.definitions
        between = [self._context.spelled_out(line.right, keep=known) for line in self._lines[:-1]]
        relations = [line.claim.relation for line in self._lines]
        direction = -1 if whole.sign == "<=" else 1
        return tuple(between[::direction]), tuple(relations[::direction])

    def _add(self, sign: Sign, expr: object, text: str) -> Self:
        if {"<=", ">="} <= {sign, *(line.sign for line in self._lines)}:
            raise InputError("a chain cannot run both up and down; start another")
        head = {
            "id": f"{self._head['id']}.{len(self._lines) + 1}",
            "place": caller(),
            "text": text,
        }
        using = () if self._lines else self._using
        self._context = self._now()  # A line may use a name that is newer than the chain.
        self._lines.append(self._context.step(head, self._last, sign, expr, using))
        self._last = self._lines[-1].right
        return self
