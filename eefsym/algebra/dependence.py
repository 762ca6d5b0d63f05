"""Which symbols depend on a variable, through the definitions among a claim's givens."""

from collections.abc import Iterable

import sympy as sp

from eefsym.algebra.build import substitute
from eefsym.algebra.claim import Claim


def written_out(claim: Claim, variable: sp.Basic, value: sp.Basic) -> dict[sp.Basic, sp.Basic]:
    """The variable, then each symbol defined through it, as they are when it has this value."""
    values = {variable: value}
    for symbol, body in claim.definitions.items():
        if symbol != variable and body.has(*values):
            values[symbol] = substitute(body, values)
    return values


def constraints_on(claim: Claim, moving: Iterable[sp.Basic]) -> list[sp.Basic]:
    """The givens that speak of the keys of `written_out`, other than their definitions."""
    variable, *defined = moving
    pairs = {(symbol, claim.definitions[symbol]) for symbol in defined}
    return [
        given
        for given in claim.given
        if given.has(variable, *defined)
        and not (isinstance(given, sp.Eq) and pairs & {given.args, given.args[::-1]})
    ]
