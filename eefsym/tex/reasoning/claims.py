"""Two sides as a step, with the givens that bear on it. A doubtful reading refutes nothing."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations

import sympy as sp

from eefsym.algebra import build
from eefsym.algebra.claim import make_claim, subexpressions
from eefsym.algebra.shapes import shape_of
from eefsym.budget import FULL, QUICK
from eefsym.derivation import Step, StepStatus, settle
from eefsym.derivation.model import Sign
from eefsym.errors import UnsupportedError
from eefsym.tex.formula import typical
from eefsym.tex.formula.dependence import is_entry
from eefsym.tex.formula.reader import Formula
from eefsym.tex.formula.relations import comparable
from eefsym.tex.formula.scope import Constant, Scope, Supposition
from eefsym.tex.formula.sizes import open_sizes
from eefsym.tex.reasoning.hypotheses import MARK_IT
from eefsym.tex.reasoning.identities import UNSETTLED, choose_sizes
from eefsym.tex.reasoning.ranks import check_sizes_are_free

# How many of the latest suppositions a step is tried with. A longer list is seldom consistent.
MAX_SUPPOSED = 6


class DoubtError(UnsupportedError):
    """A step that is not proved in its likeliest reading."""


class HypothesisError(DoubtError):
    """A relation that is false in general, and that may be meant as a hypothesis."""


@dataclass(frozen=True)
class Link:
    """Two sides and all that is known of them.

    `assumes` holds the declarations that it takes for granted. If it `may_be_real`, the matrices of
    a complex document may still be meant as real here.
    """

    left: sp.Basic
    sign: Sign
    right: sp.Basic
    assuming: tuple[sp.Basic, ...]
    doubts: tuple[str, ...]
    may_be_hypothesis: bool = False
    may_be_real: bool = False
    assumes: tuple[str, ...] = ()


def make_step(formula: Formula, link: Link, **fields: object) -> Step:
    """The step that a link states, or an error that says why it states none for certain."""
    scope = formula.scope
    left, right = comparable(formula, link.left, link.right)
    link = replace(link, left=left, right=right)
    if open_sizes(left, right):
        link = _with_sizes_settled(formula, link, fields)
    if not link.assumes:
        scope.note_identities(link.left, link.right)
    step = _step(scope, link, fields)
    check_sizes_are_free(step.claim)
    if link.may_be_real and (matrices := _of_open_field(scope, step)) and not is_proved(step):
        link = replace(
            link,
            assuming=(*link.assuming, *map(sp.Q.real_elements, matrices)),
            assumes=(*link.assumes, *(f"given {key} is real" for key in matrices.values())),
        )
        step = _step(scope, link, fields)
    doubts = (*link.doubts, *_inherited_doubts(scope, step))
    supposed = _bearing_on(scope, step)
    if not (doubts or supposed or link.may_be_hypothesis):
        return step
    status = _trial(step)
    if status is StepStatus.PROVED:
        scope.forks.note_proved(step.id, doubts)
        return step
    for chosen in dict.fromkeys((supposed[-1:], supposed)) if supposed else ():
        under = _step(scope, _supposing(link, chosen), fields)
        if (found := _trial(under, QUICK)) is StepStatus.PROVED and not _repeats(step, chosen):
            return under
    if doubts:
        raise DoubtError(doubts[0])
    if status is not StepStatus.REFUTED:
        return step
    if link.may_be_hypothesis:
        raise HypothesisError(f"this is false in general; if it is a hypothesis, {MARK_IT}")
    if found is not StepStatus.REFUTED:
        raise DoubtError(f"this may rest on line {supposed[-1].line}; if it does, {MARK_IT}")
    return replace(under, assumes=())


def _bearing_on(scope: Scope, step: Step) -> tuple[Supposition, ...]:
    """The suppositions from which a step could follow.

    One with a symbol that occurs nowhere else only fixes that symbol, and so is left out.
    """
    own = set(scope.free(*step.claim.nodes))
    symbols = {each: set(scope.free(each.relation)) for each in scope.supposed}
    while True:
        uses = Counter(symbol for used in symbols.values() for symbol in used)
        kept = {
            each: used
            for each, used in symbols.items()
            if all(symbol in own or uses[symbol] > 1 for symbol in used)
        }
        if len(kept) == len(symbols):
            break
        symbols = kept
    for _ in kept:
        own.update(*(used for used in kept.values() if used & own))
    return tuple(
        each for each, used in kept.items() if used & own or _is_on_sizes(scope, each, step)
    )[-MAX_SUPPOSED:]


def _is_on_sizes(scope: Scope, supposition: Supposition, step: Step) -> bool:
    symbols = set(scope.reach(supposition.relation))
    return bool(symbols) and symbols <= step.claim.nodes.intersection(scope.sizes)


def _supposing(link: Link, supposed: Sequence[Supposition]) -> Link:
    return replace(
        link,
        assuming=(*link.assuming, *(each.relation for each in supposed)),
        assumes=(*link.assumes, *(f"given {each.source}" for each in supposed)),
    )


def _repeats(step: Step, supposed: Sequence[Supposition]) -> bool:
    """Whether a step only says again what was supposed."""
    return any({step.left, step.right} == set(each.relation.args) for each in supposed)


def _trial(step: Step, steps: float = FULL) -> StepStatus:
    """The status of a step, with what it assumes taken as said."""
    return settle(replace(step, assumes=()), timeout=None, steps=steps).status


def is_proved(step: Step) -> bool:
    return _trial(step) is StepStatus.PROVED


def is_refuted(step: Step) -> bool:
    return _trial(step) is StepStatus.REFUTED


def _step(scope: Scope, link: Link, fields: dict) -> Step:
    given = [*scope.givens_for(link.left, link.right, *link.assuming), *link.assuming]
    given += _fields_of_entries(scope, [link.left, link.right, *given])
    if link.sign == "!=" and any(e.has(typical.Count) for e in (link.left, link.right, *given)):
        raise UnsupportedError("\\neq between these sums is not supported")
    left, right, *given = typical.counted(scope, [link.left, link.right], given)
    if link.sign in ("<", "<="):
        claim = make_claim(right, left, given, ">" if link.sign == "<" else ">=")
    else:
        claim = make_claim(left, right, given, "==" if link.sign == "->" else link.sign)
    return Step(claim=claim, sign=link.sign, assumes=link.assumes, **fields)


def _fields_of_entries(scope: Scope, exprs: Sequence[sp.Basic]) -> list[sp.Basic]:
    """In a document with complex numbers, say of each matrix whether it is real."""
    defined = (s for s in scope.reach(*exprs) if s.is_Matrix and s in scope.definitions)
    imaginary = [matrix for matrix in defined if scope.definitions[matrix].has(sp.I)]
    if not (scope.complex or scope.may_be_complex or imaginary):
        return []
    return [*map(sp.Q.complex_elements, imaginary)] + [
        (sp.Q.complex_elements if _may_be_complex(scope, matrix) else sp.Q.real_elements)(matrix)
        for matrix in subexpressions(*exprs)
        if isinstance(matrix, sp.MatrixSymbol) and matrix not in scope.definitions
        if sp.Q.real_elements(matrix) not in exprs
    ]


def _may_be_complex(scope: Scope, matrix: sp.Basic) -> bool:
    if matrix in scope.complex:
        return True
    owner = scope.families.get(matrix, matrix)
    is_real = owner in scope.real or owner in scope.laws or not owner.is_Matrix
    return scope.may_be_complex and not is_real


def _of_open_field(scope: Scope, step: Step) -> dict[sp.Basic, str]:
    """The declared matrices of a step that may be real or complex, with their names."""
    named = ((scope.expr(key), key) for key in list(scope.meanings))
    free = set(scope.free(*step.claim.nodes)) - scope.complex
    return {m: key for m, key in named if m in free and _may_be_complex(scope, m)}


def _inherited_doubts(scope: Scope, step: Step) -> Iterator[str]:
    nodes = step.claim.nodes
    yield from (why for symbol, why in scope.doubts.items() if symbol in nodes)
    for part, whole in permutations(sorted(scope.free(*nodes), key=str), 2):
        if is_entry(part, whole) and part not in scope.families:
            yield f"{part} may be an entry of {whole}"
    families = {family: owner for family, owner in scope.families.items() if family in nodes}
    free = nodes - families.keys() - scope.definitions.keys() if families else set()
    for family, owner in families.items():
        if owner in scope.doubts or any(
            each.relation.has(owner) for each in scope.supposed if each.relation.is_Equality
        ):
            yield f"what is said of {owner} is not carried under a sum"
        if owner in nodes or list(families.values()).count(owner) > 1:
            yield f"{owner} is used both under a sum over its index and in another way"
        for other in free:
            if isinstance(other, sp.MatrixSymbol) and _may_hold(scope, other, family):
                yield f"if {owner} belongs to {other}, declare it as `row of` or `column of` that"


def _may_hold(scope: Scope, matrix: sp.MatrixSymbol, family: sp.Basic) -> bool:
    """Whether the members of a family could be the entries, rows or columns of a matrix."""
    rows, columns = shape_of(family) or (1, 1)
    counts = [columns]
    if family in scope.typical.values():
        counts = [
            last - first + 1 for first, last in set(scope.counts.values()) if last is not None
        ]
    return any(set(matrix.shape) == {rows, count} for count in counts)


def _with_sizes_settled(formula: Formula, link: Link, fields: dict) -> Link:
    def sized(sizes: dict[sp.Basic, sp.Basic]) -> Link:
        left, right = (build.substitute(side, sizes) for side in (link.left, link.right))
        return replace(link, left=left, right=right)

    def status(sizes: dict[sp.Basic, sp.Basic]) -> StepStatus:
        return _trial(_step(formula.scope, sized(sizes), fields))

    guessed = formula.sizes.guessed
    unsettled = open_sizes(link.left, link.right)
    if set(unsettled) <= guessed.keys():
        assumes = tuple(dict.fromkeys(guessed[size][1] for size in unsettled))
        return replace(sized({size: guessed[size][0] for size in unsettled}), assumes=assumes)
    # The next step shares a side with this one, and so inherits what is found here.
    sizes, trust = choose_sizes(formula.scope, (link.left, link.right), status)
    if trust == "guessed":
        declaration = _identity_declared(formula.scope, sized(sizes))
        guessed.update({size: (value, declaration) for size, value in sizes.items()})
        return replace(sized(sizes), assumes=(declaration,))
    for size, value in sizes.items() if trust == "certain" else ():
        formula.sizes.unify(size, value)
    return sized(sizes)


def _identity_declared(scope: Scope, link: Link) -> str:
    """The declaration that gives every identity in a link the size that it has there."""
    keys = [key for key, meaning in scope.meanings.items() if meaning == Constant("identity")]
    sizes = {n.rows for n in subexpressions(link.left, link.right) if isinstance(n, sp.Identity)}
    if len(keys) != 1 or len(sizes) != 1 or not (size := sizes.pop()).is_Atom:
        raise UnsupportedError(UNSETTLED)
    return f"{keys[0]}: identity {size}"
