"""Derivatives by scalars, vectors and matrices. Trusted: the checker relies on this file.

The entries of the variable are independent. A gradient has the shape of the variable, and a
Jacobian has one row per output.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import sympy as sp

from eefsym.algebra import build
from eefsym.algebra.claim import Claim, subexpressions
from eefsym.algebra.dependence import reached, tied_to
from eefsym.algebra.differentials import Differential, Term
from eefsym.algebra.domain import requirements
from eefsym.algebra.shapes import describe, same_shape, shape_of
from eefsym.algebra.tidy import product, transpose, zero_like
from eefsym.errors import LimitError, ShapeError, UnsupportedError

MAX_ORDER = 12


def differentiate(
    expr: sp.Basic, variable: sp.Basic, definitions: Mapping[sp.Basic, sp.Basic] | None = None
) -> sp.Basic:
    """The derivative as the rules give it, valid where it is defined and `expr` has no kink.

    >>> X = sp.MatrixSymbol("X", 3, 3)
    >>> differentiate(sp.log(sp.Determinant(X)), X)
    (X**(-1)).T
    """
    return _derivative(expr, Differential(variable, definitions or {}))


def expand_derivatives(claim: Claim) -> list[Claim]:
    """Claims without derivatives that together imply this one.

    The first is the claim itself, given what its sides needed in order to be defined. The rest
    are what the formulas need beyond that: the gradient of det X holds an inverse, det X does not.
    """
    refuse_tied_variables(claim)
    expansion = _Expansion(claim)
    sides = expansion.of(claim.lhs), expansion.of(claim.rhs)
    given = tuple(map(expansion.of, claim.given))
    expanded = replace(claim, lhs=sides[0], rhs=sides[1], given=given)
    if claim.holds(sp.Limit) and expanded.definitions.keys() != claim.definitions.keys():
        raise UnsupportedError("cannot take a limit under an equation between derivatives")
    stated = tuple(map(expansion.of, requirements(claim.lhs, claim.rhs, *claim.given)))
    still_written = requirements(*sides, *given)
    expanded = expanded.assuming(*[need for need in stated if need not in still_written])
    # A side condition may lean on what the claim states, never on the formulas that need it.
    untouched = [old for old, new in zip(claim.given, given, strict=True) if old == new]
    plain = [need for need in requirements(*untouched, claim.lhs, claim.rhs) if _is_plain(need)]
    context = replace(claim, given=tuple(untouched)).assuming(*plain)
    needs = [need for need in dict.fromkeys(expansion.needs) if need not in context.given]
    return [expanded, *[as_claim(need, context) for need in needs]]


def refuse_tied_variables(claim: Claim) -> None:
    """A derivative holds the other symbols fixed, which an equation such as y = 2 x may forbid.

    An equation in several other symbols, such as x = m + s e, does not say which of them follows
    x. So if x is written in the function, that equation only picks the point of evaluation.
    """
    nodes = subexpressions(claim.lhs, claim.rhs, *claim.given) if claim.holds(sp.Derivative) else ()
    for node in (node for node in nodes if isinstance(node, sp.Derivative)):
        for variable, _ in node.variable_count:
            tied, used = tied_to(claim, variable), reached(claim, node.expr, variable)
            if tied & used and (len(tied) == 1 or variable not in used):
                other = min(map(str, tied & used))
                raise UnsupportedError(
                    f"cannot differentiate by {variable}: an equation in `given` ties it to "
                    f"{other}. Define {other} through {variable}; or, to hold {other} fixed, "
                    "differentiate first and use the equation afterwards"
                )


def as_claim(condition: sp.Basic, context: Claim) -> Claim:
    """A condition of the kind that `requirements` lists, as a claim under `context`'s givens."""
    if isinstance(condition, sp.AppliedPredicate):
        return context.about(condition.arguments[0], sp.S.Zero, "invertible")
    return context.about(condition.lhs, condition.rhs, condition.rel_op)


class _Expansion(Mapping[sp.Basic, sp.Basic]):
    """Removes derivatives, innermost first. As a mapping, it is the definitions so expanded."""

    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self.stated = {*claim.given, *requirements(claim.lhs, claim.rhs)}
        self.needs: list[sp.Basic] = []
        self._done: dict[sp.Basic, sp.Basic] = {}

    def __getitem__(self, symbol: sp.Basic) -> sp.Basic:
        return self.of(self.claim.definitions[symbol])

    def __iter__(self) -> Iterator[sp.Basic]:
        return iter(self.claim.definitions)

    def __len__(self) -> int:
        return len(self.claim.definitions)

    def of(self, node: sp.Basic) -> sp.Basic:
        if node not in self._done:
            self._done[node] = self._expanded(node)
        return self._done[node]

    def _expanded(self, node: sp.Basic) -> sp.Basic:
        if isinstance(node, sp.Derivative):
            return self._derivative(node)
        if isinstance(node, sp.Limit | sp.Sum | sp.Integral | sp.Subs) and not _is_plain(node):
            return self._under_binder(node)
        args = [self.of(arg) for arg in node.args]
        return node if args == list(node.args) else build.rebuild(node, args)

    def _derivative(self, node: sp.Derivative) -> sp.Basic:
        expr = self.of(node.expr)
        counts = [count for _, count in node.variable_count]
        if not all(count.is_Integer for count in counts) or sum(counts) > MAX_ORDER:
            raise LimitError(f"the order of a derivative must be a number up to {MAX_ORDER}")
        for variable in node.variables:
            differential = Differential(
                variable, self, self.claim.is_complex, self.stated, self.claim.given
            )
            own = requirements(expr)
            expr = _derivative(expr, differential)
            self.needs += [need for need in differential.needs if need not in own]
        return expr

    def _under_binder(self, node: sp.Basic) -> sp.Basic:
        """Side conditions cannot speak of a bound variable, so there must be none."""
        inner = _Expansion(self.claim)
        body = inner.of(node.args[0])
        redefined = isinstance(node, sp.Limit) and node.args[1] in self.claim.definitions
        if inner.needs or redefined or not isinstance(node, sp.Limit):
            raise UnsupportedError(f"take the derivative inside {describe(node)} first, with diff")
        return build.rebuild(node, [body, *map(self.of, node.args[1:])])


def _derivative(expr: sp.Basic, differential: Differential) -> sp.Basic:
    variable = differential.variable
    if not isinstance(variable, sp.Symbol | sp.MatrixSymbol):
        raise UnsupportedError(f"cannot differentiate by {describe(variable)}: it is not a symbol")
    terms = differential.of(expr)
    shape, own = shape_of(expr), shape_of(variable)
    if own is None or differential.by_scalar:
        result = terms[0].left if terms else zero_like(expr)
        return product(result, sp.Identity(1)) if own and not shape else result
    if shape is None or same_shape(shape, None):
        return build.add(*[term.gradient() for term in terms]) if terms else zero_like(variable)
    if shape[1] != 1 or own[1] != 1:
        raise ShapeError(
            f"the derivative of {describe(expr)} by {describe(variable)} is not a matrix"
        )
    return build.add(*map(_jacobian, terms)) if terms else sp.ZeroMatrix(shape[0], own[0])


def _jacobian(term: Term) -> sp.Basic:
    """The J for which a term of a column, by a column, is J dx."""
    if term.form == "L dX R":
        scale = [] if isinstance(term.right, sp.Identity) else [build.trace(term.right)]
        return product(*scale, term.left)
    return product(term.left, transpose(term.right))


def _is_plain(expr: sp.Basic) -> bool:
    return not any(isinstance(node, sp.Derivative) for node in subexpressions(expr))
