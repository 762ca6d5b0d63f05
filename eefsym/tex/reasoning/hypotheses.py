"""Signs that a relation is a hypothesis, or holds only under a condition, and is no identity."""

from collections.abc import Iterator, Sequence

import sympy as sp

from eefsym.errors import InputError
from eefsym.proof import Status, prove
from eefsym.tex.formula.names import whole_name
from eefsym.tex.formula.reader import Formula
from eefsym.tex.formula.relations import read_relations
from eefsym.tex.formula.scope import Scope
from eefsym.tex.layout import vocabulary as words
from eefsym.tex.layout.atoms import Atom, Atoms, spell, texts_of, walk
from eefsym.tex.layout.chains import Chain

MARK_IT = "mark it `% eefsym: given`"

# Labels on = for "up to a constant", "in distribution" and "almost surely".
_WEAKENING = ("c", "+", "+c", "+C", "const", "d", "D", "L", "\\text{a.s.}")


def conditions_of(chain: Chain, link: int, scope: Scope) -> tuple[list[sp.Basic], list[str]]:
    """The conditions on the row of a link as givens, and doubts for those that cannot be used."""
    assuming, doubts = [], []
    is_plain = not any(each.doubts for each in chain.conditions if link in each.links)
    for condition in chain.conditions:
        atoms = condition.atoms
        is_space = "\\in" in texts_of(atoms) and texts_of(condition.sides[-1][:1]) == ["R"]
        if condition.role == "range" or is_space:
            continue
        if link not in condition.links or not is_plain or not is_condition(condition, scope):
            doubts.append(f"this may hold only under the condition {spell(atoms)}")
            continue
        try:
            assuming += read_relations(Formula(scope), atoms)
        except InputError:
            doubts.append(f"the condition {spell(atoms)} is not read")
    return assuming, doubts


def is_condition(chain: Chain, scope: Scope) -> bool:
    """Whether words make this a condition, or it only bounds free symbols, as 0 < |a| < 1 does."""
    if chain.role != "aside":
        return chain.role == "condition"
    sides = chain.sides[:1] if chain.relations[0].text in words.STATEMENTS else chain.sides
    for side in sides:
        bare = [atom for atom in side if atom.text not in ("|", "\\lvert", "\\rvert")]
        name = whole_name(bare)
        is_free = name and not (name.stem[1:] or name.label or name.call)
        if name and (not is_free or scope.expr(name.key) in scope.definitions):
            return False
        if not name and any(atom.is_name for atom in walk(side)):
            return False
    return True


def doubts_about(chain: Chain, index: int, scope: Scope) -> Iterator[str]:
    """What the form of one relation says against taking it for an identity."""
    relation = chain.relations[index]
    is_labelled = relation.args and not _is_lettered(chain, index)
    if relation.text == "=" and is_labelled and _weakens(relation.args[0], scope):
        yield f"the label {spell(relation.args[0])} may qualify this equation"
    if index == 0 and (name := whole_name(chain.sides[0])) and spell(name.label) == "*":
        yield f"{name.key} may be a conjugate or a new name"


def follows_back(premise: Sequence[sp.Basic], conclusion: sp.Basic, scope: Scope) -> bool:
    """Whether the equation before an arrow follows from the one after it."""
    *conditions, relation = premise
    given = [*scope.givens_for(conclusion, *premise), *conditions, conclusion]
    return prove(relation, given, timeout=None).status is Status.PROVED


def _is_lettered(chain: Chain, index: int) -> bool:
    """Whether a label only counts the steps, as a c does after a b."""
    labels = [spell(r.args[0], fonts=False) for r in chain.relations[: index + 1] if r.args]
    return labels[-2:] in (["b", "c"], ["c", "d"])


def _weakens(label: Atoms, scope: Scope) -> bool:
    """Whether the label on an = may weaken it, as "c" does, or "x = 0" unless that is true."""
    if not words.RELATIONS.intersection(texts_of(label)):
        return spell(label, fonts=False) in _WEAKENING
    try:
        said = read_relations(Formula(scope), label)
        given = scope.givens_for(*said)
        return any(prove(part, given, None).status is not Status.PROVED for part in said)
    except InputError:
        return True


def differentiates(side: Sequence[Atom], value: object) -> bool:
    if {"\\nabla", "\\partial"}.intersection(texts_of(walk(side))):
        return True
    return isinstance(value, sp.Basic) and value.has(sp.Derivative)


def is_zero(side: Sequence[Atom]) -> bool:
    return texts_of(side) in (["0"], ["0", "_"], ["0", "^"])
