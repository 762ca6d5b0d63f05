"""Densities on two points, at which a claim about all densities becomes one about numbers.

Read as functions of a real variable, they are constant on [0, 1) and on [1, 2).
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from random import Random

import sympy as sp
from sympy.core.function import AppliedUndef

from eefsym.algebra.build import rebuild
from eefsym.algebra.claim import Claim
from eefsym.probability.densities.density import Density

Point = Mapping[sp.Basic, sp.Basic]
_POSITIVE = sp.Dummy(positive=True).assumptions0


def instance(claim: Claim, densities: Sequence[Density], seed: int) -> tuple[Claim, Point] | None:
    """The claim at seeded densities, and their values. None if it looks at a variable itself."""
    variables = {v for density in densities for v in density.variables + density.given}
    for node in claim.nodes:
        if isinstance(node, AppliedUndef):
            if not set(node.args) <= variables or not _admits_positive_values(node):
                return None
        elif variables & set(node.args) and not isinstance(node, sp.Tuple):
            return None
    if variables & {claim.lhs, claim.rhs}:
        return None
    random = Random(seed)
    table: dict[sp.Basic, sp.Basic] = {}
    for density in densities:
        _tabulate(density, table, random)

    def value(node: sp.Basic, point: Point) -> sp.Basic:
        if isinstance(node, sp.Integral):
            cells = _points(node.variables)
            return sp.Add(*(value(node.function, {**point, **cell}) for cell in cells))
        if isinstance(node, AppliedUndef):
            return table.setdefault(node.xreplace(point), sp.Integer(random.randint(1, 4)))
        if not node.has(AppliedUndef, sp.Integral):
            return node
        return rebuild(node, [value(arg, point) for arg in node.args])

    parts = (claim.lhs, claim.rhs, *claim.given)
    free = {v: sp.S.Zero for part in parts for v in part.free_symbols & variables}
    lhs, rhs, *given = (value(part, free) for part in parts)
    return replace(claim, lhs=lhs, rhs=rhs, given=tuple(given)), free | table


def _tabulate(density: Density, table: dict[sp.Basic, sp.Basic], random: Random) -> None:
    for condition in _points(density.given):
        points = [{**condition, **point} for point in _points(density.variables)]
        if density.factors:
            masses = [sp.Mul(*(table[f.pdf.xreplace(p)] for f in density.factors)) for p in points]
        elif joint := density.joint:
            dropped = [v for v in joint.variables if v not in density.variables]
            masses = [
                sum(table[joint.pdf.xreplace({**point, **rest})] for rest in _points(dropped))
                for point in points
            ]
        else:
            masses = [sp.Integer(random.randint(1, 5)) for _ in points]
        for point, mass in zip(points, masses, strict=True):
            table[density.pdf.xreplace(point)] = mass / sum(masses)


def _points(variables: Sequence[sp.Symbol]) -> Iterator[Point]:
    for cells in product((sp.S.Zero, sp.S.One), repeat=len(variables)):
        yield dict(zip(variables, cells, strict=True))


def _admits_positive_values(value: AppliedUndef) -> bool:
    """Whether all that is assumed of the function is true of any positive number."""
    return value.func.default_assumptions.items() <= _POSITIVE.items()
