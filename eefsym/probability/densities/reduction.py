"""Reduce a claim about integrals of densities to a claim about one point. This is trusted code.

Both sides are written as single integrals over the same variables. A term that lacks a variable
is multiplied by a weight whose integral over it is 1. If the integrands are then equal, or
ordered, so are the sides; that pointwise claim is left to the checker.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import permutations, product

import sympy as sp
from sympy.core.function import AppliedUndef

from eefsym.algebra.claim import Claim, make_claim, subexpressions
from eefsym.probability.densities.density import Density

RULES = {
    "linearity of the integral": "Finite integrals add, and constant factors move through them.",
    "monotonicity of the integral": "If f >= g everywhere, so are their integrals; likewise for >.",
    "Fubini's theorem": "An absolutely convergent multiple integral may be taken in any order.",
    "normalisation": "A density integrates to 1, and so does a positive f divided by its integral.",
    "marginalisation": "Integrating p(x, t) over t gives p(x).",
    "product rule": "p(x, t) = p(t) p(x | t).",
}
LINEARITY, MONOTONICITY, FUBINI, NORMALISATION, MARGINALISATION, PRODUCT_RULE = RULES

Over = frozenset[sp.Symbol]


@dataclass(frozen=True)
class Term:
    """The integral of `integrand` over some variables, or just `integrand` if there are none."""

    integrand: sp.Expr
    over: Over = frozenset()


@dataclass(frozen=True)
class Weight:
    """A positive function whose integral over the variables `over` is 1, by these rules."""

    value: sp.Expr
    over: Over = frozenset()
    rules: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Reduction:
    """A pointwise claim that implies the original one, by the named rules."""

    claim: Claim
    rules: tuple[str, ...]


def reductions(
    claim: Claim, densities: tuple[Density, ...], holds: Callable[[Claim], bool]
) -> Iterator[Reduction]:
    """Pointwise claims, any one of which is enough. `holds` proves two integrands equal.

    The givens of `claim` must not mention the densities or their variables.
    """
    reader = _Reader(claim, densities, holds)
    free = frozenset(claim.lhs.free_symbols | claim.rhs.free_symbols)
    left, right = reader.terms(claim.lhs, free), reader.terms(claim.rhs, free)
    over: Over = frozenset().union(*(term.over for term in left + right))
    if over and claim.relation == "!=":
        return
    in_scope = [w for w in reader.weights if w.value.free_symbols <= free | over | reader.constants]
    rules = {LINEARITY} if over else set()
    rules |= {FUBINI} if len(over) > 1 else set()
    rules |= {MONOTONICITY} if over and claim.relation != "==" else set()
    rules |= reader.rules

    choices = [_weights_over(over - term.over, in_scope) for term in left + right]
    for zero, more_rules in _zeros(over, in_scope):
        for weights in product(*choices):
            lifted = [w.value * t.integrand for w, t in zip(weights, left + right, strict=True)]
            lhs, rhs = sp.Add(*lifted[: len(left)], zero), sp.Add(*lifted[len(left) :])
            pointwise = reader.pointwise(lhs, rhs, claim)
            used = rules.union(more_rules, *(weight.rules for weight in weights))
            used |= {PRODUCT_RULE} if len(pointwise.given) > len(claim.given) else set()
            yield Reduction(pointwise, tuple(rule for rule in RULES if rule in used))


def _weights_over(over: Over, basic: list[Weight]) -> list[Weight]:
    """Products of basic weights that integrate to 1 over these variables, innermost first."""
    if not over:
        return [Weight(sp.S.One)]
    found = {
        inner.value * outer.value: inner.rules | outer.rules
        for inner in basic
        if inner.over <= over
        for outer in _weights_over(over - inner.over, basic)
        if not outer.value.free_symbols & inner.over
    }
    return [Weight(value, over, rules) for value, rules in found.items()]


def _zeros(over: Over, basic: list[Weight]) -> Iterator[tuple[sp.Expr, frozenset[str]]]:
    """Integrands of zero to add. With q - p, Gibbs' inequality holds at every point."""
    yield sp.S.Zero, frozenset()
    if over:
        for first, second in permutations(_weights_over(over, basic), 2):
            yield first.value - second.value, first.rules | second.rules


class _Reader:
    """Splits a side into terms. An integral that cannot be opened becomes an unknown value."""

    def __init__(
        self, claim: Claim, densities: tuple[Density, ...], holds: Callable[[Claim], bool]
    ) -> None:
        self.claim, self.densities, self.holds = claim, densities, holds
        self.variables = {v for p in densities for v in p.variables + p.given}
        self.constants = frozenset(n for n in claim.nodes if n.is_Symbol) - self.variables
        self.weights = [weight for density in densities for weight in _weights_of(density)]
        self.closed: dict[Term, sp.Expr] = {}
        self.rules: set[str] = set()

    def terms(self, expr: sp.Expr, taken: Over) -> list[Term]:
        """`expr` as a sum of integrals, none of them over a variable that is already `taken`."""
        if isinstance(expr, sp.Integral) and not taken & (over := frozenset(expr.variables)):
            return [
                Term(t.integrand, t.over | over) for t in self.terms(expr.function, taken | over)
            ]
        if expr.is_Add and expr.has(sp.Integral):
            return [term for part in expr.args for term in self.terms(part, taken)]
        linear = [
            f for f in expr.args if f.has(sp.Integral) and (f.is_Add or isinstance(f, sp.Integral))
        ]
        if expr.is_Mul and len(linear) == 1:
            factor = self.close(sp.Mul(*(f for f in expr.args if f is not linear[0])))
            return [Term(factor * t.integrand, t.over) for t in self.terms(linear[0], taken)]
        return [Term(self.close(expr))]

    def close(self, expr: sp.Expr) -> sp.Expr:
        """Replace each integral, innermost first, by its value or by a name for it."""
        return expr.replace(lambda node: isinstance(node, sp.Integral), self._value)

    def pointwise(self, lhs: sp.Expr, rhs: sp.Expr, like: Claim) -> Claim:
        """A claim in which the value of each unknown function is a plain symbol."""
        products: list[sp.Basic] = []
        for density in reversed(self.densities):
            if density.factors and any(e.has(density.pdf) for e in (lhs, rhs, *products)):
                factors = sp.Mul(*(factor.pdf for factor in density.factors))
                products.append(sp.Eq(density.pdf, factors, evaluate=False))
        values = [n for n in subexpressions(lhs, rhs, *products) if isinstance(n, AppliedUndef)]
        names = {symbol.name for symbol in self.constants | self.variables}
        symbols = {value: _symbol_for(value, names) for value in values}
        given = [*like.given, *(equation.xreplace(symbols) for equation in products)]
        return make_claim(lhs.xreplace(symbols), rhs.xreplace(symbols), given, like.relation)

    def _value(self, integral: sp.Integral) -> sp.Expr:
        term = Term(integral.function, frozenset(integral.variables))
        if term not in self.closed:
            self.closed[term] = self._known(term) or self._unknown(term, integral.free_symbols)
        return self.closed[term]

    def _known(self, term: Term) -> sp.Expr | None:
        known = [(other, value, LINEARITY) for other, value in self.closed.items()]
        for density in self.densities:
            known.append((Term(density.pdf, frozenset(density.variables)), sp.S.One, NORMALISATION))
            if joint := density.joint:
                dropped = frozenset(joint.variables) - set(density.variables)
                known.append((Term(joint.pdf, dropped), density.pdf, MARGINALISATION))
        equality = self.claim.about(sp.S.Zero, sp.S.Zero)
        for other, value, rule in known:
            if other.over == term.over:
                same = self.pointwise(term.integrand, other.integrand, equality)
                if self.holds(same):
                    self.rules |= {rule, PRODUCT_RULE} if same.given != equality.given else {rule}
                    return value
        return None

    def _unknown(self, term: Term, free: set[sp.Symbol]) -> sp.Expr:
        # The marker keeps it apart from a user's function of the same name.
        function = sp.Function(
            f"Z_{len(self.closed) + 1}", is_integral=True, **_kind(term.integrand)
        )
        value = function(*sorted(free & self.variables, key=str))
        if term.integrand.is_positive:
            self.weights.append(
                Weight(term.integrand / value, term.over, frozenset([NORMALISATION]))
            )
        return value


def _weights_of(density: Density) -> Iterator[Weight]:
    if joint := density.joint:
        dropped = frozenset(joint.variables) - set(density.variables)
        yield Weight(joint.pdf / density.pdf, dropped, frozenset([MARGINALISATION]))
    yield Weight(density.pdf, frozenset(density.variables), frozenset([NORMALISATION]))


def _symbol_for(value: AppliedUndef, names: set[str]) -> sp.Symbol:
    """A symbol that reads like the value, such as p(x|t), under a name that is not yet in use."""
    args = [str(arg) for arg in value.args]
    bar = len(args) - getattr(value.func, "conditioned", 0)
    inside = "|".join(filter(None, [",".join(args[:bar]), ",".join(args[bar:])]))
    name = f"{value.name}({inside})" if inside else value.name
    while name in names:
        name += "'"
    names.add(name)
    return sp.Symbol(name, **_kind(value))


def _kind(value: sp.Expr) -> dict[str, bool]:
    """What is known of a value that its integral shares."""
    return {
        kind: True for kind in ("real", "nonnegative", "positive") if getattr(value, f"is_{kind}")
    }
