"""The assumptions and abbreviations in force at one point of a derivation."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import sympy as sp

from eefsym.algebra.build import substitute
from eefsym.algebra.claim import read_givens, subexpressions
from eefsym.probability.densities import Density

Givens = Iterable[object] | sp.Basic | Density


@dataclass(frozen=True)
class Context:
    """Each abbreviation is a pair (symbol, meaning), and uses only earlier ones."""

    facts: tuple[sp.Basic, ...] = ()
    abbreviations: tuple[tuple[sp.Basic, sp.Basic], ...] = ()
    densities: tuple[Density, ...] = ()

    def assuming(self, given: Givens) -> "Context":
        items = (
            list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
        )
        densities = tuple(item for item in items if isinstance(item, Density))
        facts = read_givens([item for item in items if not isinstance(item, Density)])
        return replace(self, facts=self.facts + facts, densities=self.densities + densities)

    def naming(self, symbol: sp.Basic, meaning: sp.Basic) -> "Context":
        return replace(self, abbreviations=(*self.abbreviations, (symbol, meaning)))

    def bearing_on(self, *exprs: sp.Basic) -> tuple[sp.Basic, ...]:
        """The facts linked to these expressions by shared symbols, and the abbreviations used."""
        equations = {name: sp.Eq(name, body, evaluate=False) for name, body in self.abbreviations}
        known = [*equations.values(), *self.facts]
        # An abbreviation that nothing mentions constrains nothing, so only its name calls for it.
        triggers = {fact: symbols_in(fact) for fact in self.facts}
        triggers |= {equation: {name} for name, equation in equations.items()}
        reached, taken = symbols_in(*exprs), set[sp.Basic]()
        while new := {g for g in known if g not in taken and triggers[g] & reached}:
            taken |= new
            reached |= symbols_in(*new)
        return tuple(given for given in known if given in taken)

    def densities_in(self, *exprs: sp.Basic) -> tuple[Density, ...]:
        """All the general densities, if these expressions mention any of them."""
        used = symbols_in(*exprs, *self.bearing_on(*exprs))
        return self.densities if any(p.function in used for p in self.densities) else ()

    def spelled_out(self, expr: sp.Basic, keep: Iterable[sp.Basic] = ()) -> sp.Basic:
        """Replace every abbreviation, except those in `keep`, by its meaning."""
        kept, meanings = set(keep), dict[sp.Basic, sp.Basic]()
        for name, body in self.abbreviations:
            if name not in kept:
                meanings[name] = substitute(body, meanings)
        return substitute(expr, meanings)


def symbols_in(*exprs: sp.Basic) -> set[object]:
    """The symbols, sizes and unknown functions in these expressions."""
    found: set[object] = set()
    for node in subexpressions(*exprs):
        if isinstance(node, sp.Symbol | sp.MatrixSymbol):
            found.add(node)
        elif isinstance(node, sp.core.function.AppliedUndef):
            found.add(node.func)
    return found
