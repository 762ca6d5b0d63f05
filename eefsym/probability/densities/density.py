"""A probability density of which nothing is known but that it is one."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeAlias

import sympy as sp

from eefsym.errors import InputError

Variables: TypeAlias = sp.Symbol | Iterable[sp.Symbol]


@dataclass(frozen=True, init=False)
class Density:
    """Any positive density of `variables`, for each value of the variables in `given`.

    A symbol stands for a point of any space, so one `x` serves for a vector too.

    >>> x, t = sp.symbols("x t", real=True)
    >>> prior, likelihood = Density("pi", t), Density("p", x, given=t)
    >>> evidence = prior.times(likelihood, "p").marginal(x, "m")
    >>> likelihood.kl(evidence)
    Integral(log(p(x, t)/m(x))*p(x, t), (x, -oo, oo))
    """

    name: str
    variables: tuple[sp.Symbol, ...]
    given: tuple[sp.Symbol, ...]
    factors: tuple["Density", ...] = field(repr=False)
    joint: "Density | None" = field(repr=False)

    def __init__(self, name: str, variables: Variables, given: Variables = ()) -> None:
        own, others = _symbols(variables), _symbols(given)
        if not own or len(set(own + others)) < len(own + others):
            raise InputError(f"the density {name} needs at least one variable, and none twice")
        vars(self).update(name=name, variables=own, given=others, factors=(), joint=None)

    @property
    def function(self) -> sp.FunctionClass:
        """The unknown function. Its last `conditioned` arguments stand after the bar."""
        arity = len(self.variables + self.given)
        return sp.Function(self.name, positive=True, nargs=arity, conditioned=len(self.given))

    @property
    def pdf(self) -> sp.Expr:
        """The value at its own variables."""
        return self.function(*self.variables, *self.given)

    def __call__(self, *point: sp.Symbol) -> sp.Expr:
        """The same as `pdf`, but written as on paper: `p(x)`, or `p(x, t)` for p(x | t)."""
        if point != self.variables + self.given:
            raise InputError(f"write this density at its own variables, as {self.pdf}")
        return self.pdf

    def times(self, conditional: "Density", name: str) -> "Density":
        """The joint density, by the product rule. `conditional` may depend on these variables."""
        if clash := set(conditional.variables) & {*self.variables, *self.given}:
            raise InputError(f"{self.pdf} already depends on {clash.pop()}: swap the two factors")
        variables = conditional.variables + self.variables
        given = [v for v in dict.fromkeys(self.given + conditional.given) if v not in variables]
        joint = Density(name, variables, given)
        vars(joint)["factors"] = (self, conditional)
        return joint

    def marginal(self, variables: Variables, name: str) -> "Density":
        """The density of some of the variables, with the others integrated out."""
        if not set(kept := _symbols(variables)) < set(self.variables):
            raise InputError(f"a marginal of {self.pdf} keeps some of its variables, but not all")
        marginal = Density(name, kept, self.given)
        vars(marginal)["joint"] = self
        return marginal

    def mean(self, expr: sp.Expr) -> sp.Expr:
        """The expected value of `expr`, as an integral."""
        return sp.Integral(self.pdf * expr, *((v, -sp.oo, sp.oo) for v in self.variables))

    def kl(self, other: "Density") -> sp.Expr:
        """The Kullback-Leibler divergence D(self || other), as an integral."""
        if set(other.variables) != set(self.variables):
            raise InputError(f"{self.pdf} and {other.pdf} are densities of different variables")
        return self.mean(sp.log(self.pdf / other.pdf))


def with_ancestors(densities: Iterable[Density]) -> tuple[Density, ...]:
    """The densities and all that they are built from, each after its own parts."""
    found: dict[sp.FunctionClass, Density] = {}
    for density in densities:
        parts = with_ancestors([*density.factors, *filter(None, [density.joint])])
        for each in (*parts, density):
            if found.setdefault(each.function, each) != each:
                raise InputError(f"two different densities are written like {each.pdf}")
    return tuple(found.values())


def _symbols(variables: Variables) -> tuple[sp.Symbol, ...]:
    items = tuple(variables) if isinstance(variables, list | tuple) else (variables,)
    for item in items:
        if not isinstance(item, sp.Symbol):
            raise InputError(
                f"the variable of a density is a Symbol, even for a vector; not {item}"
            )
    return items
