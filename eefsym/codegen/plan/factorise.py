"""Inverses and determinants, each by the factorisation that the matrix's structure allows."""

from dataclasses import dataclass, field, replace

import sympy as sp

from eefsym.codegen.ir import Node, named, node, unpack
from eefsym.codegen.plan.lemmas import low_rank_reduces
from eefsym.codegen.plan.products import folded, lu, matrix
from eefsym.codegen.plan.terms import Chain, Factor, Role, Sum, adjoint, guess, halves, narrowest
from eefsym.codegen.plan.workspace import Workspace

# A Cholesky factorisation that fails returns the identity, with one of these in its corner.
SINGULAR, INDEFINITE = -1, -2


@dataclass(frozen=True)
class Factorised:
    """A square matrix's inverse, and its determinant as `scale` times exp(`logarithm`).

    The inverse exists only if none of `singular` holds; a determinant may be 0.
    """

    inverse: Sum
    scale: sp.Expr = sp.S.One
    logarithm: sp.Expr = sp.S.Zero
    singular: tuple[Node, ...] = ()


@dataclass
class Factoriser:
    """`definite` maps the log-determinant of each Cholesky factorisation to its sum and factor."""

    space: Workspace
    names: dict[Node, str] = field(default_factory=dict)
    definite: dict[sp.Symbol, tuple[Sum, Factor]] = field(default_factory=dict)

    def factorise(self, total: Sum, name: str, is_definite: bool = False) -> Factorised:
        total = self.with_projectors(total)
        if len(total.terms) > 1 and (reduced := self._low_rank(total, name)):
            return reduced
        return self._full_rank(total, name, is_definite)

    def with_projectors(self, total: Sum) -> Sum:
        """Write a I + b Q Q' as a (I - Q Q') + (a + b) Q Q', in which nothing cancels."""
        others = [chain for chain in total.terms if chain]
        if () not in total.terms or len(others) != 1 or others[0] != adjoint(others[0]):
            return total
        (chain,), size = others, total.rows
        a, b = total.terms[()], total.terms[chain]
        basis = chain[0]
        if len(chain) != 2 or basis.is_adjoint or basis.role not in (Role.BASIS, Role.ONES):
            return total
        if basis.role is Role.ONES:
            unit = self.space.filled(size, sp.S.One, 1 / sp.sqrt(size))
            basis, b = replace(basis, role=Role.BASIS, node=unit), b * size
        return total.having([((_complement(basis),), a), ((basis, basis.adjoint), a + b)])

    def _low_rank(self, total: Sum, name: str) -> Factorised | None:
        """a I + U ... V' acts as a outside the span of U and V, and as a small matrix inside."""
        space, a, ends = self.space, sp.S.Zero, []
        for chain, coefficient in total.terms.items():
            if not chain:
                a += coefficient
            elif len(chain) == 1 and chain[0].role is Role.COMPLEMENT:
                a += coefficient
                ends += [c[:1] for c in total.terms if c and c[0].node is chain[0].node and c[1:]]
                if not ends:
                    return None
            elif pair := narrowest(chain, space.sizes):
                ends += pair
            else:
                return None
        if a == 0 or not low_rank_reduces():
            return None
        basis = self._span(list(dict.fromkeys(ends)), total.rows)
        outer = Sum.of(basis)
        small = Sum({}, basis.cols, basis.cols)
        for chain, coefficient in total.terms.items():
            term = total.having([(chain, coefficient)])
            small += space.product(outer.adjoint, term, outer)
        inner = self._full_rank(small, name, is_small=True)
        spare = total.rows - basis.cols
        weight = space.symbol(
            space.formula(sp.Piecewise((1 / a, spare > 0), (0, True))),
            "weight",
            **({"nonnegative": True} if a.is_positive else {}),
        )
        is_zero = () if a.is_nonzero else (space.formula(sp.Eq(a, 0) & (spare > 0)),)
        outside = Sum.of(_complement(basis), times=weight)
        inside = space.product(outer, inner.inverse, outer.adjoint)
        scale = a**spare * inner.scale
        return Factorised(outside + inside, scale, inner.logarithm, is_zero + inner.singular)

    def _span(self, chains: list[Chain], rows: sp.Expr) -> Factor:
        """Orthonormal columns whose span holds those of the chains, whatever their rank."""
        space, (first, *others) = self.space, chains
        if not others and [(f.role, f.is_adjoint) for f in first] == [(Role.BASIS, False)]:
            return first[0]
        cols = sp.Add(*(chain[-1].cols for chain in chains))
        rank = sp.S.One
        if cols != 1:
            least = space.formula(sp.Min(rows, cols))
            rank = space.symbol(least, "rank", positive=True, integer=True)
            space.sizes[rank] = int(min(guess(size, space.sizes) for size in (rows, cols)))
        joined = folded("beside", map(space.products.value, chains))
        q, lower = unpack(node("qr", joined, kind="factors"), "Q Rt", "matrix")
        basis = Factor(Role.BASIS, q, rows, rank)
        if not others:
            space.splits[first] = (basis, Factor(Role.DENSE, lower, cols, rank).adjoint)
        return basis

    def _full_rank(
        self, total: Sum, name: str, is_definite: bool = False, is_small: bool = False
    ) -> Factorised:
        size = total.rows
        if len(total.terms) == 1:
            ((chain, c),) = total.terms.items()
            found = self._chain(chain, size, name, is_definite)
            is_zero = () if c.is_nonzero else (self.space.formula(sp.Eq(c, 0, evaluate=False)),)
            inverse, scale = found.inverse.times(1 / c), c**size * found.scale
            return Factorised(inverse, scale, found.logarithm, is_zero + found.singular)
        is_semidefinite = total.is_semidefinite(self.space.facts)
        if is_small and is_semidefinite:
            # The QR factorisation of the stacked roots does not square the condition number.
            terms = sorted(total.terms.items(), key=lambda term: not term[0])
            roots = [self._root(chain, size).times(sp.sqrt(c)) for chain, c in terms]
            stack = folded("above", map(self.space.value, roots))
            rows = sp.Add(*(root.rows for root in roots))
            return self._gram((Factor(Role.DENSE, stack, rows, size),), f"{name} is singular")
        if is_definite or is_semidefinite:
            return self._definite(total, name)
        return self._general(Factor(Role.DENSE, self.space.value(total), size, size))

    def _chain(self, chain: Chain, size: sp.Expr, name: str, is_definite: bool) -> Factorised:
        if all(f.rows == f.cols and f.role is not Role.COMPLEMENT for f in chain):
            if not is_definite or len(chain) != 1:
                parts = [self._factor(factor, name) for factor in reversed(chain)]
                return Factorised(
                    self.space.product(Sum.identity(size), *(part.inverse for part in parts)),
                    sp.Mul(*(part.scale for part in parts)),
                    sp.Add(*(part.logarithm for part in parts)),
                    tuple(test for part in parts for test in part.singular),
                )
        elif halves(chain):
            (root,) = self._root(chain, size).terms
            subject = self.names.get(root[-1].node)
            rank = "row" if root[-1].is_adjoint else "column"
            cause = f": {subject} must have full {rank} rank" if subject and not root[1:] else ""
            return self._gram(root, f"{name} is singular, being rank-deficient{cause}")
        if is_definite:
            return self._definite(Sum.of(*chain), name)
        return self._general(Factor(Role.DENSE, self.space.products.value(chain), size, size))

    def _root(self, chain: Chain, size: sp.Expr) -> Sum:
        """W, for a chain that is W' W."""
        middle, half = halves(chain) or ((), ())
        root = (*(self.cholesky(Sum.of(f), "a matrix").adjoint for f in middle), *half)
        return Sum.of(*root) if root else Sum.identity(size)

    def _gram(self, root: Chain, complaint: str) -> Factorised:
        """W' W = R' R, from W = Q R."""
        space, rows, cols = self.space, root[0].rows, root[-1].cols
        if (is_wide := rows < cols) != sp.false:
            space.refuse(space.formula(is_wide), complaint)
        q, lower = unpack(node("qr", space.products.value(root), kind="factors"), "Q Rt", "matrix")
        space.refuse(node("is_deficient", lower, space.formula(rows), kind="bool"), complaint)
        factor = Factor(Role.LOWER, lower, cols, cols)
        space.splits[root] = (Factor(Role.BASIS, q, rows, cols), factor.adjoint)
        return self._from_root(factor)

    def cholesky(self, total: Sum, name: str) -> Factor:
        space, value = self.space, self.space.value(total)
        name = self.names.get(value, name)
        lower = named(f"L_{name}" if value.op == "input" else "L", matrix("cholesky", value))
        space.refuse(status(lower).equals(INDEFINITE), f"{name} is not positive definite")
        space.refuse(status(lower).equals(SINGULAR), f"{name} is singular, not positive definite")
        factor = Factor(Role.LOWER, lower, total.rows, total.rows)
        space.splits[(Factor(Role.DEFINITE, value, total.rows, total.rows),)] = (
            factor,
            factor.adjoint,
        )
        self.definite[self._log_det(factor)] = total, factor
        return factor

    def _definite(self, total: Sum, name: str) -> Factorised:
        return self._from_root(self.cholesky(total, name))

    def _from_root(self, lower: Factor) -> Factorised:
        solve = replace(lower, role=Role.SOLVE_LOWER)
        return Factorised(Sum.of(solve.adjoint, solve), logarithm=self._log_det(lower))

    def _log_det(self, lower: Factor) -> sp.Symbol:
        """log det(L L')."""
        return self.space.symbol(2 * node("log_diagonal", lower.node), "log_det")

    def _factor(self, factor: Factor, name: str) -> Factorised:
        if factor.role is Role.DEFINITE:
            return self._definite(Sum.of(factor), name)
        if factor.role is Role.SOLVE_LOWER:
            # These come in adjoint pairs, so the phases of their diagonals cancel.
            inverse = Sum.of(replace(factor, role=Role.LOWER))
            return Factorised(inverse, logarithm=-self._log_det(factor) / 2)
        if factor.role is Role.SOLVE:
            direct = replace(factor, role=Role.DENSE)
            found = self._general(direct)
            return Factorised(Sum.of(direct), 1 / found.scale, -found.logarithm)
        return self._general(factor)

    def _general(self, factor: Factor) -> Factorised:
        space, factors = self.space, lu(factor.node)
        phase = node("lu_sign", factors, kind=space.number)
        scale = space.symbol(phase, "sign")
        return Factorised(
            Sum.of(replace(factor, role=Role.SOLVE)),
            sp.conjugate(scale) if factor.is_adjoint else scale,
            space.symbol(node("lu_log", factors), "log_det"),
            (space.formula(scale).equals(0),),
        )


def status(lower: Node) -> Node:
    return named("status", node("corner", lower))


def _complement(basis: Factor) -> Factor:
    return Factor(Role.COMPLEMENT, basis.node, basis.rows, basis.rows)
