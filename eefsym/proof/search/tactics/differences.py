"""Cut a long relation down to where its sides differ.

An author changes one part of a line and copies the rest. The other tactics would take all of it
apart. Each cut is a guess, which is dropped if it fails at an instance.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from eefsym import terms as t
from eefsym.budget import OutOfSteps, share
from eefsym.proof import corollaries
from eefsym.proof.certificate import Proof
from eefsym.proof.checker import logic, rewriting
from eefsym.proof.search.tactics.algebra import by_algebra
from eefsym.proof.search.tactics.attempt import (
    NO_WAY,
    Final,
    ProofAttempt,
    fails_somewhere,
    new_name,
    using,
)
from eefsym.proof.search.tactics.ranges import term_by_term
from eefsym.proof.search.tactics.rewrites import REWRITTEN, Script, is_justifying
from eefsym.terms import Goal, Term

Pair = tuple[Term, Term]
Cut = Callable[[], Proof | None]  # the search for a proof by way of smaller equations

_BINDERS = (t.TOTAL, t.PRODUCT)
_WHOLES = (t.SYMBOL, t.FUNCTION, t.NUMBER, t.CONSTANT, t.DERIVATIVE, t.LIMIT, t.PARTIAL)
_SHORTEST = 12  # nodes in an equation that is worth cutting


def is_worth_cutting(goal: Goal) -> bool:
    statement = goal.statement
    is_open = statement.op is t.EQ and statement.args[0] is not statement.args[1]
    return is_open and statement.uses(*_BINDERS) and statement.length >= _SHORTEST


def by_differences(goal: Goal, attempt: ProofAttempt) -> Proof | None:
    if attempt.level != 1 or not is_worth_cutting(goal) or is_justifying(attempt):
        return None
    is_inner = by_differences in attempt.used
    if {REWRITTEN, rewriting.indices} & {*attempt.used} or (attempt.used and not is_inner):
        return None
    inner = attempt.after(by_differences)
    for cut in (_by_operands, _without_common_operands, _by_bodies, _with_common_parts_named):
        with suppress(*NO_WAY):
            if (rest := cut(goal, inner)) is None:
                continue
            with suppress(OutOfSteps), share(1 if is_inner else 0.4):
                if proof := rest():
                    return proof
            if is_inner:  # The whole equation is searched next, and no part of it in between.
                raise Final
            break
    return None


def without_common_factors(goal: Goal, attempt: ProofAttempt) -> Proof | None:
    """Cancel the nonnegative factors on both sides of an inequality."""
    statement = goal.statement
    is_late = {REWRITTEN, rewriting.indices, without_common_factors} & {*attempt.used}
    if statement.op is not t.GE or attempt.level != 1 or is_late or is_justifying(attempt):
        return None
    own, others = (list(side.args) if side.op is t.MUL else [side] for side in statement.args)
    signed = [each for each in own if each.is_scalar and each.surely("nonnegative")]
    common = _cancel(t.MUL, signed, others)
    inner, script = attempt.after(without_common_factors), Script(goal)
    if not (any(each.symbols for each in common) and statement.uses(t.TOTAL, t.NORM)):
        return None
    with suppress(OutOfSteps, *NO_WAY), share(0.6):
        _cancel(t.MUL, common[:], own)
        larger, smaller = t.MUL(*own), t.MUL(*others)
        law = using(corollaries.norms.WEIGHTED, y=t.ZERO, r=t.MUL(*common), a=larger, b=smaller)
        if script.apply(*law, sides=inner.solve_if_plausible):
            return script.closed(by_algebra(script.goal, inner))
    return None


def _by_operands(goal: Goal, attempt: ProofAttempt) -> Cut | None:
    """Both sides have the same function, or the same binder over the same range."""
    if not _are_alike(*goal.statement.args) or goal.statement.args[0].op in (t.ADD, t.MUL):
        return None
    name = new_name(goal)
    if any(map(fails_somewhere, logic.congruence(goal, name))):
        return None
    return partial(attempt.by, logic.congruence, goal, name)


def _without_common_operands(goal: Goal, attempt: ProofAttempt) -> Cut | None:
    """Cancel terms or factors, and match those that are left one to one, or else all together."""
    left, right = goal.statement.args
    for op in (op for op in (t.ADD, t.MUL) if op in (left.op, right.op)):
        own, others = (list(side.args) if side.op is op else [side] for side in (left, right))
        common = _cancel(op, own, others)
        for pairs in dict.fromkeys(_matchings(op, own, others, left)):
            equations = [t.EQ(*pair) for pair in pairs if pair[0] is not pair[1]]
            guesses = map(goal.keeping_needs.about, equations)
            if (common or pairs[1:]) and not any(map(fails_somewhere, guesses)):
                return partial(_by_lemmas, goal, equations, [*common, *own, *others], attempt)
    return None


def _by_lemmas(
    goal: Goal, equations: list[Term], operands: list[Term], attempt: ProofAttempt
) -> Proof | None:
    """Once the equations are proved, the goal follows whatever its operands are."""
    script = Script(goal)
    if not script.apply(logic.lemmas, *equations, sides=attempt.solve):
        return None
    given = script.goal.given
    script.apply(logic.weakening, *(k for k, each in enumerate(given) if each in equations))
    named = (each for each in operands if each.args and each.symbols and not each.uses(t.LIMIT))
    with suppress(*NO_WAY):
        script.apply(logic.generalisation, _prefix(goal), *dict.fromkeys(named))
    return script.closed(by_algebra(script.goal, attempt))


def _cancel(op: t.Operator, own: list[Term], others: list[Term]) -> list[Term]:
    """Take out of two lists the operands that they share and that commute with the rest."""
    common = []
    for each in [each for each in own if op is t.ADD or each.is_scalar]:
        if each in others:
            own.remove(each)
            others.remove(each)
            common.append(each)
    return common


def _matchings(
    op: t.Operator, own: list[Term], others: list[Term], like: Term
) -> Iterator[tuple[Pair, ...]]:
    def joined(operands: list[Term]) -> Term:
        return op(*operands) if operands else t.ZEROS(*like.shape) if op is t.ADD else t.ONE

    pairs, rest, spare = [], [], list(others)
    for each in own:
        is_free = each.uses(*_BINDERS) and (op is t.ADD or each.is_scalar)
        alike = (other for other in spare if is_free and _outline(other) == _outline(each))
        if match := max(alike, key=lambda other: _likeness(each, other), default=None):
            spare.remove(match)
            pairs.append((each, match))
        else:
            rest.append(each)
    if joined(rest).shape == joined(spare).shape:
        yield (*pairs, *[(joined(rest), joined(spare))] * bool(rest or spare))
    if joined(own).shape == joined(others).shape:
        yield ((joined(own), joined(others)),)


def _outline(term: Term) -> object:
    """What two operands must share in order to be matched: the way to their first binder."""
    if term.op in _BINDERS:
        return term.op, term.args[0], term.shape
    inner = next(map(_outline, (arg for arg in term.args if arg.uses(*_BINDERS))), None)
    return inner if term.op is t.MUL else (term.op, inner)


def _likeness(first: Term, second: Term) -> float:
    own, others = {*t.all_subterms(first)}, {*t.all_subterms(second)}
    return len(own & others) / len(own | others)


def _are_alike(first: Term, second: Term) -> bool:
    is_same = first.op is second.op and first.data == second.data and first.op not in _WHOLES
    if not is_same or len(first.args) != len(second.args):
        return False
    return first.op not in _BINDERS or first.args[0] is second.args[0]


def _by_bodies(goal: Goal, attempt: ProofAttempt) -> Cut | None:
    """Each side is one total over the same range, and a factor has moved into it or out of it."""
    totals = [
        [factor for factor in (side.args if side.op is t.MUL else [side]) if factor.op is t.TOTAL]
        for side in goal.statement.args
    ]
    if any(len(own) != 1 for own in totals) or totals[0][0].args[0] is not totals[1][0].args[0]:
        return None
    is_bare = all(side.op is t.TOTAL for side in goal.statement.args)
    return None if is_bare else partial(term_by_term, goal, attempt)


def _with_common_parts_named(goal: Goal, attempt: ProofAttempt) -> Cut | None:
    """A new symbol stands for each total, and each scalar made of matrices, on both sides."""
    left, right = goal.statement.args
    if t.is_zero(right) and left.op is t.ADD and len(left.args) == 2:  # as `term_by_term` leaves it
        left, right = left.args
    shared = {*t.all_subterms(right)}
    common = list(dict.fromkeys(_largest_within(left, shared)))
    if not common or _with_common_parts_named in attempt.used:
        return None
    inner, prefix = attempt.after(_with_common_parts_named), _prefix(goal)
    if fails_somewhere(*logic.generalisation(goal, prefix, *common)):
        return None
    return partial(inner.by, logic.generalisation, goal, prefix, *common)


def _largest_within(term: Term, shared: set[Term]) -> Iterator[Term]:
    is_form = term.is_scalar and term.op in (t.MUL, t.TRACE, t.DET, t.NORM)
    is_form = is_form and not all(arg.is_scalar for arg in term.args)
    is_closed = term.symbols and not (term.loose or term.uses(t.LIMIT))
    if (is_form or term.op in _BINDERS) and is_closed and term in shared:
        yield term
    elif term.op not in (t.SYMBOL, t.FUNCTION):
        yield from (part for arg in term.args for part in _largest_within(arg, shared))


def _prefix(goal: Goal) -> str:
    """One that starts the name of no symbol."""
    return "part" + "'" * max((len(str(symbol.data[0])) for symbol in goal.symbols), default=0)
