"""Matrices that are not yet computed: sums of products of factors whose structure is known."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto

import sympy as sp

from eefsym.codegen.ir import Node
from eefsym.codegen.stabilise.signs import Facts, sign


class Role(Enum):
    """What a factor is, given the matrix M that its node holds."""

    DENSE = auto()
    HERMITIAN = auto()
    DEFINITE = auto()
    ONES = auto()
    LOWER = auto()
    """M is lower triangular."""
    BASIS = auto()
    """M has orthonormal columns."""
    COMPLEMENT = auto()
    """I - M M', for a basis M."""
    SOLVE_LOWER = auto()
    """The inverse of a lower triangular M."""
    SOLVE = auto()
    """The inverse of M."""


_SELF_ADJOINT = (Role.HERMITIAN, Role.DEFINITE, Role.COMPLEMENT)
_INVERSE_PAIRS = [{Role.LOWER, Role.SOLVE_LOWER}, {Role.DENSE, Role.SOLVE}]


@dataclass(frozen=True)
class Factor:
    role: Role
    node: Node
    rows: sp.Expr
    cols: sp.Expr
    is_adjoint: bool = False

    @property
    def adjoint(self) -> "Factor":
        if self.role in _SELF_ADJOINT:
            return self
        return replace(self, rows=self.cols, cols=self.rows, is_adjoint=not self.is_adjoint)

    @property
    def is_operator(self) -> bool:
        """Whether it is applied to a neighbour, and not stored."""
        return self.role in (Role.COMPLEMENT, Role.SOLVE_LOWER, Role.SOLVE)


Chain = tuple[Factor, ...]
"""A product. The empty chain is the identity."""


def adjoint(chain: Chain) -> Chain:
    return tuple(factor.adjoint for factor in reversed(chain))


@dataclass(frozen=True, eq=False)
class Sum:
    """A linear combination of chains."""

    terms: Mapping[Chain, sp.Expr]
    rows: sp.Expr
    cols: sp.Expr

    @classmethod
    def of(cls, *chain: Factor, times: sp.Expr = sp.S.One) -> "Sum":
        return cls({chain: times}, chain[0].rows, chain[-1].cols)

    @classmethod
    def identity(cls, size: sp.Expr, times: sp.Expr = sp.S.One) -> "Sum":
        return cls({(): times} if times != 0 else {}, size, size)

    def having(self, terms: Iterable[tuple[Chain, sp.Expr]]) -> "Sum":
        """A sum of the same shape, with like terms gathered."""
        gathered: dict[Chain, sp.Expr] = {}
        for chain, coefficient in terms:
            gathered[chain] = gathered.get(chain, sp.S.Zero) + coefficient
        return Sum({chain: c for chain, c in gathered.items() if c != 0}, self.rows, self.cols)

    def __add__(self, other: "Sum") -> "Sum":
        return self.having([*self.terms.items(), *other.terms.items()])

    def times(self, scalar: sp.Expr) -> "Sum":
        return self.having((chain, scalar * c) for chain, c in self.terms.items())

    @property
    def adjoint(self) -> "Sum":
        terms = {adjoint(chain): _conjugate(c) for chain, c in self.terms.items()}
        return Sum(terms, self.cols, self.rows)

    @property
    def key(self) -> object:
        """Equal for equal sums, in whatever order their terms were met."""
        return frozenset(self.terms.items()), self.rows, self.cols

    def is_semidefinite(self, facts: Facts = ()) -> bool:
        """Whether every term is c W' W or c W' C W, with c >= 0 and C positive definite."""
        return all(sign(c, facts) > 0 and halves(chain) for chain, c in self.terms.items())

    @property
    def is_definite(self) -> bool:
        invertible = (Role.DEFINITE, Role.SOLVE_LOWER, Role.SOLVE)
        return self.is_semidefinite() and any(
            c.is_positive and all(factor.role in invertible for factor in chain)
            for chain, c in self.terms.items()
        )


def _conjugate(scalar: sp.Expr) -> sp.Expr:
    is_real = not scalar.has(sp.I) and all(symbol.is_real for symbol in scalar.free_symbols)
    return scalar if is_real else sp.conjugate(scalar)


def halves(chain: Chain) -> tuple[Chain, Chain] | None:
    """(M, W) if the chain is W' M W, where M is nothing or one positive definite factor."""
    if chain != adjoint(chain):
        return None
    middle, half = chain[len(chain) // 2 : (len(chain) + 1) // 2], chain[(len(chain) + 1) // 2 :]
    if middle and middle[0].role is Role.COMPLEMENT:
        return (), middle + half
    return (middle, half) if not middle or middle[0].role is Role.DEFINITE else None


def cancelled(chain: Chain) -> tuple[sp.Expr, Chain]:
    """A multiple of a chain without the neighbours that cancel, such as Q' Q."""
    scale = sp.S.One
    kept: list[Factor] = []
    for factor in chain:
        if not kept or kept[-1].node is not factor.node:
            kept.append(factor)
            continue
        last = kept[-1]
        roles = {last.role, factor.role}
        is_gram = last.is_adjoint and not factor.is_adjoint
        if roles in _INVERSE_PAIRS and last.is_adjoint == factor.is_adjoint:
            kept.pop()
        elif is_gram and roles in ({Role.BASIS}, {Role.ONES}):
            scale *= factor.rows if factor.role is Role.ONES else 1
            kept.pop()
        elif roles == {Role.BASIS, Role.COMPLEMENT} and (last.is_adjoint, factor.is_adjoint) == (
            last.role is Role.BASIS,
            False,
        ):
            return sp.S.Zero, ()
        elif roles != {Role.COMPLEMENT}:
            kept.append(factor)
    return scale, tuple(kept)


def narrowest(chain: Chain, sizes: Mapping[sp.Symbol, int]) -> tuple[Chain, Chain] | None:
    """(U, V) if the square chain is U ... V' and passes through a dimension of another size."""
    inner = [i for i in range(1, len(chain)) if chain[i].rows != chain[0].rows]
    if not inner:
        return None
    least = min(guess(chain[i].rows, sizes) for i in inner)
    cuts = [i for i in inner if guess(chain[i].rows, sizes) == least]
    return chain[: cuts[0]], adjoint(chain[cuts[-1] :])


def guess(size: sp.Expr, sizes: Mapping[sp.Symbol, int]) -> float:
    """A typical value of a size, for comparing costs."""
    return float(sp.S(size).xreplace(sizes))
