"""Traces without the product that they are traces of, and their cancellation with log-determinants.

For positive definite A and B, gap(A, B) = tr(B^-1 A) - n - log det(B^-1 A) is never negative, and
is tiny where A is near B. The runtime's `divergence` computes it from A - B with no cancellation.
"""

import math
from dataclasses import dataclass, field, replace

import sympy as sp

from eefsym.codegen.ir import node, select
from eefsym.codegen.plan.factorise import SINGULAR, Factoriser, status
from eefsym.codegen.plan.terms import Chain, Factor, Role, Sum, adjoint, halves
from eefsym.codegen.stabilise.polynomials import collected

Definite = tuple[Sum, Factor]
"""A positive definite sum and its Cholesky factor."""


@dataclass
class Traces:
    """`relative` maps each tr(B^-1 X) to X and to log det B, which is 0 for B = I."""

    factoriser: Factoriser
    relative: dict[sp.Expr, tuple[Sum, sp.Expr]] = field(default_factory=dict)

    def trace(self, total: Sum) -> sp.Expr:
        return sp.Add(*(c * self._chain(chain, total.rows) for chain, c in total.terms.items()))

    def _chain(self, chain: Chain, size: sp.Expr) -> sp.Expr:
        space = self.factoriser.space
        if not chain:
            return size
        if len(chain) == 1 and chain[0].role is Role.COMPLEMENT:
            return size - self._rank(chain[0])
        turns = [chain[i:] + chain[:i] for i in range(len(chain))]
        for turn in turns[1:]:
            scale, shorter = space.shortened(turn)
            if shorter != turn and len(shorter) <= len(turn):
                return scale * self._chain(shorter, turn[0].rows) if scale != 0 else scale
        symbol = self._computed(turns)
        if len(chain) == 1:
            self.relative[symbol] = Sum.of(*chain), sp.S.Zero
        for base, (_, lower) in self.factoriser.definite.items():
            solve = replace(lower, role=Role.SOLVE_LOWER)
            for turn in turns:
                if turn[:2] == (solve.adjoint, solve):
                    rest = Sum({turn[2:]: sp.S.One}, lower.rows, lower.rows)
                    self.relative[symbol] = rest, base
        return symbol

    def _rank(self, complement: Factor) -> sp.Expr:
        space = self.factoriser.space
        return space.symbol(node("columns", complement.node), "rank", positive=True, integer=True)

    def _computed(self, turns: list[Chain]) -> sp.Expr:
        space = self.factoriser.space
        products = space.products
        squares = [found for turn in turns if (found := halves(turn))]
        if roots := [half for middle, half in squares if not middle]:
            root = min(
                [*roots, *map(adjoint, roots)], key=lambda w: (products.cost(w), w[0].rows == 1)
            )
            value = node("sum_squares", products.value(root))
            return space.symbol(value, "squares", nonnegative=True)
        if len(turns) == 1:
            value = node("trace", products.value(turns[0]), kind=space.number)
        else:
            cuts = [(turn[:i], turn[i:]) for turn in turns for i in range(1, len(turn))]
            left, right = min(cuts, key=lambda cut: sum(map(products.cost, cut)))
            operands = products.value(adjoint(left)), products.value(right)
            value = node("inner", *operands, kind=space.number)
        if value.kind == "complex" and adjoint(turns[0]) in turns:
            value = node("real", value)
        return space.symbol(value, "trace", **({"nonnegative": True} if squares else {}))

    def with_gaps(self, expr: sp.Expr, is_result: bool = False) -> sp.Expr:
        """Write traces and log-determinants as gaps, wherever all of them then cancel.

        If the expression `is_result` and grows with a gap, a singular matrix makes it infinite.
        """
        definite = self.factoriser.definite
        unknowns = [symbol for symbol in [*definite, *self.relative] if expr.has(symbol)]
        if len(unknowns) < 2:
            return expr
        terms = collected(expr, unknowns)
        if terms is None or not set(terms) <= {sp.S.One, *unknowns}:
            args = [self.with_gaps(arg) if arg.args else arg for arg in expr.args]
            return expr if tuple(args) == expr.args else expr.func(*args)
        for base in [*definite, sp.S.Zero]:
            if (found := self._about(base, terms, is_result)) is not None:
                return found
        return self._mutual(expr, terms, is_result)

    def _about(self, base: sp.Expr, terms: dict, is_result: bool) -> sp.Expr | None:
        """Put log det A = log det B + tr(B^-1 A) - n - gap(A, B) for each A, and gather traces."""
        definite = self.factoriser.definite
        logs = [symbol for symbol in terms if symbol in definite and symbol != base]
        size = definite[base if base != 0 else logs[0]][0].rows if logs else None
        logs = [symbol for symbol in logs if definite[symbol][0].rows == size]
        if not logs or (base != 0 and sp.expand(sum(terms.get(s, 0) for s in [base, *logs])) != 0):
            return None
        reference = definite[base] if base != 0 else self._identity(size)
        traces = [s for s in terms if s in self.relative and self.relative[s][1] == base]
        traces = [s for s in traces if self.relative[s][0].rows == size]
        known = {c for total, _ in [reference, *(definite[s] for s in logs)] for c in total.terms}
        traces = [s for s in traces if known.issuperset(self.relative[s][0].terms)]
        gathered = Sum({}, size, size)
        for symbol in [*logs, *traces]:
            gathered += (definite.get(symbol) or self.relative[symbol])[0].times(terms[symbol])
        chain, coefficient = next(iter(reference[0].terms.items()))
        multiple = sp.cancel(gathered.terms.get(chain, sp.S.Zero) / coefficient)
        if any(
            sp.expand(c) != 0 for c in (gathered + reference[0].times(-multiple)).terms.values()
        ):
            return None
        kept = [c * m for m, c in terms.items() if m not in (base, *logs, *traces)]
        gaps = [
            -terms[s] * self._gap(definite[s], reference, is_result and terms[s].is_negative)
            for s in logs
        ]
        return sp.Add(*kept, size * (multiple - sum(terms[s] for s in logs)), *gaps)

    def _mutual(self, expr: sp.Expr, terms: dict, is_result: bool) -> sp.Expr:
        """tr(B^-1 A) + tr(A^-1 B) = 2 n + gap(A, B) + gap(B, A)."""
        definite = self.factoriser.definite
        logs = {total.key: symbol for symbol, (total, _) in definite.items()}
        pairs = {
            (logs.get(operand.key), base): symbol
            for symbol, (operand, base) in self.relative.items()
            if symbol in terms
        }
        gaps = {
            symbol: definite[a][0].rows
            + self._gap(definite[a], definite[b], is_result and terms[symbol].is_positive)
            for (a, b), symbol in pairs.items()
            if (b, a) in pairs and terms[symbol] == terms[pairs[b, a]]
        }
        return (
            sp.Add(*(sp.expand(c * m.xreplace(gaps)) for m, c in terms.items())) if gaps else expr
        )

    def _identity(self, size: sp.Expr) -> Definite:
        value = self.factoriser.space.identity(size)
        return Sum.identity(size), Factor(Role.LOWER, value, size, size)

    def _gap(self, first: Definite, second: Definite, may_be_infinite: bool) -> sp.Expr:
        space = self.factoriser.space
        (a, a_lower), (b, b_lower) = first, second
        difference = a + b.times(sp.S.NegativeOne)
        if len(a.terms) > 1 or len(b.terms) > 1:
            # What the two sums share is cancelled exactly, and a common factor is applied last.
            common = next(iter(difference.terms.values()), sp.S.One)
            unit = difference.having(
                (c, sp.cancel(x / common)) for c, x in difference.terms.items()
            )
            a, b = space.stored(unit).times(common), difference.having([])
        value = node("divergence", a_lower.node, b_lower.node, space.value(a), space.value(b))
        if may_be_infinite:
            one, other = (status(lower.node).equals(SINGULAR) for lower in (a_lower, b_lower))
            for test in (one, other):
                space.checks.pop(test, None)
            space.refuse(
                one & other, "both matrices are singular, so their divergence is undefined"
            )
            value = select((one | other) & value.equals(value), math.inf, value)
        return space.symbol(value, "divergence", nonnegative=True)
