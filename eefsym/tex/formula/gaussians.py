"""Gaussian laws in a formula: densities, moments, entropies and divergences."""

from __future__ import annotations

from typing import TYPE_CHECKING

import sympy as sp

from eefsym import probability
from eefsym.algebra import build
from eefsym.algebra.shapes import describe, shape_of
from eefsym.errors import UnsupportedError
from eefsym.probability import Gaussian
from eefsym.tex.formula.dependence import check_constant
from eefsym.tex.formula.grammar import Operator
from eefsym.tex.formula.names import take_call, whole_name
from eefsym.tex.formula.sizes import open_sizes
from eefsym.tex.layout.atoms import Atoms, spell, split, texts_of

if TYPE_CHECKING:
    from eefsym.tex.formula.reader import Formula


def read_law(formula: Formula, atoms: Atoms, like: sp.Basic | None = None) -> Gaussian:
    r"""Read `N(m, C)`, `\mathcal{CN}(m, C)`, or the name of a declared law or random symbol."""
    start = texts_of(atoms).index("(") if "(" in texts_of(atoms) else len(atoms)
    head, call = "".join(texts_of(atoms[:start])), take_call(atoms, start)
    if head in ("N", "CN") and call and start + len(call) == len(atoms):
        return _gaussian(formula, head, split(call[1:-1], ";", "|")[-1], like)
    if name := whole_name(atoms):
        scope = formula.scope
        law = scope.get(name.key) or scope.get(name.head.key)
        if isinstance(law, Gaussian) and (scope.get(name.key) or len(name.arguments) == 1):
            return law
        if (symbol := scope.expr(name.key)) in scope.laws:
            return scope.laws[symbol]
    raise UnsupportedError(f"{spell(atoms)} is not declared as a Gaussian")


def _gaussian(formula: Formula, head: str, inside: Atoms, like: sp.Basic | None) -> Gaussian:
    parts = [formula.read(part) for part in split(inside, ",")]
    if len(parts) != 2:
        raise UnsupportedError(f"{head}({spell(inside)}) needs a mean and a covariance")
    mean, cov = parts
    sizes = formula.sizes
    if like is not None:
        mean = sizes.align([like, mean])[1]
        mean = sp.ZeroMatrix(*like.shape) if mean == 0 and shape_of(like) else mean
    if (mean_shape := shape_of(mean)) and (cov_shape := shape_of(cov)):
        sizes.unify(mean_shape[0], cov_shape[0])
        sizes.unify(mean_shape[1], sp.S.One)
    return Gaussian(formula.settled(mean), formula.settled(cov), circular=head == "CN")


def density(formula: Formula, law: Gaussian, point: Atoms) -> sp.Basic:
    return law.pdf(formula.settled(formula.read(point)), simplified=False)


def value_of(formula: Formula, call: Operator) -> sp.Basic:
    r"""Read `N(x; m, C)`, `D(p \| q)` or `H(p)`."""
    [inside] = call.arguments
    if call.name in ("N", "CN"):
        parts = split(inside, ";", "|")
        if len(parts) != 2:
            raise UnsupportedError(f"{call.name}({spell(inside)}) is a distribution, not a value")
        point = formula.settled(formula.read(parts[0]))
        return _gaussian(formula, call.name, parts[1], point).pdf(point, simplified=False)
    is_divergence = call.name in ("KL", "D")
    parts = [part for part in split(inside, "\\|", "|") if part]
    if len(parts) != 1 + is_divergence or spell(call.sub, fonts=False) not in ("", "KL"):
        raise UnsupportedError(f"{call.name}({spell(inside)}) is not defined")
    laws = [read_law(formula, part) for part in parts]
    formula.sizes.unify(laws[0].size, laws[-1].size)
    laws = [law.map(formula.settled) for law in laws]
    formula.using.append(probability.GAUSSIAN_INTEGRAL)
    if is_divergence:
        return probability.kl(laws[0], laws[1], simplified=False)
    return probability.entropy(laws[0], simplified=False)


def moment(formula: Formula, function: Operator, arguments: list[sp.Basic]) -> sp.Basic:
    """An expectation, or a covariance. Declared random symbols are independent given their laws."""
    laws = _laws(formula, function.sub, arguments)
    if function.name == "E" and len(arguments) == 1:
        return _expect(formula, arguments[0], laws)
    if function.name == "E" or len(arguments) > 2:
        raise UnsupportedError(f"{function.name} of {len(arguments)} arguments is not supported")
    left, right = (build.sub(a, _expect(formula, a, laws)) for a in (arguments * 2)[:2])
    return _expect(formula, formula.sizes.mul([left, formula.dual(right)]), laws)


def _laws(formula: Formula, sub: Atoms, arguments: list[sp.Basic]) -> dict[sp.Basic, Gaussian]:
    scope = formula.scope
    if not sub:
        return scope.laws
    laws = {}
    for part in split(sub, ","):
        variable, *law = split(part, "\\sim")
        symbol = formula.read(variable)
        if not isinstance(symbol, sp.Symbol | sp.MatrixSymbol) or not (law or symbol in scope.laws):
            raise UnsupportedError(f"{spell(variable)} is not declared as a Gaussian")
        laws[symbol] = read_law(formula, law[0], symbol) if law else scope.laws[symbol]
    return {s: laws[s] for s in (*scope.laws, *laws) if s in laws}


def _expect(formula: Formula, expr: sp.Basic, laws: dict[sp.Basic, Gaussian]) -> sp.Basic:
    scope = formula.scope
    expr = formula.settled(expr)
    if not laws.keys() & set(scope.reach(expr)):
        raise UnsupportedError(
            f"nothing in the expectation of {describe(expr)} is declared random, "
            "as in `% eefsym: w \\sim N(0, C)`"
        )
    if open_sizes(expr):
        raise UnsupportedError("nothing settles the size of I or 0 in this expectation")
    check_constant(scope, expr, laws)
    formula.using.append(probability.ISSERLIS)
    for symbol, law in reversed(laws.items()):
        if symbol in scope.reach(expr):
            expr = scope.expand(expr, [symbol])
            given = scope.givens_for(expr, law.mean, law.cov)
            expr = probability.expect(expr, symbol, law, given=given, simplified=False)
    return expr
