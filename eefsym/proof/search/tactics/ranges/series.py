"""Take the first terms off a series, so that the rest meets another one or keeps to one branch.

Only the claim's own series are known to converge, so this comes before they are rewritten.
"""

from collections.abc import Iterator
from contextlib import suppress

from eefsym import terms as t
from eefsym.budget import OutOfSteps, share
from eefsym.proof.certificate import Proof
from eefsym.proof.checker import logic, rewriting
from eefsym.proof.search.tactics.attempt import NO_WAY, ProofAttempt, new_name, parts
from eefsym.proof.search.tactics.ranges import bodies
from eefsym.proof.search.tactics.ranges.closed_forms import ratios_of
from eefsym.proof.search.tactics.ranges.reindexing import anchors_of
from eefsym.proof.search.tactics.rewrites import (
    REWRITTEN,
    Rewrite,
    Script,
    Surroundings,
    by_theorem,
    in_form,
    is_justifying,
    rewritten,
    sparing,
)
from eefsym.proof.theorems import series
from eefsym.terms import ONE, ZERO, Goal, Term

_ENDLESS = t.COUNT(t.INFINITY)
_MAX_CASES = 3  # splits on the sign of a shift


def _series_in(goal: Goal) -> list[Term]:
    return [total for total in parts(goal, t.TOTAL) if total.args[0] is _ENDLESS]


def with_first_terms(goal: Goal, attempt: ProofAttempt) -> Proof | None:
    is_late = {with_first_terms, rewriting.indices, REWRITTEN} & {*attempt.used}
    if is_late or attempt.level not in (1, 2) or not (own := _series_in(goal)):
        return None
    with suppress(OutOfSteps, *NO_WAY), share(0.7):
        if attempt.level == 1:
            return _by_cuts(goal, {total: _cuts(total, own) for total in own}, attempt)
        # Level 1 has had its turn: it would show that a ratio is small, and not assume it.
        script, inner = Script(goal), attempt.after(with_first_terms, REWRITTEN)
        for total in own:
            _add_recursion(script, total, inner)
        return script.closed(inner.solve(script.goal)) if script.steps else None
    return None


def _add_recursion(script: Script, total: Term, attempt: ProofAttempt) -> None:
    """A geometric series S of the terms L^k Q R^k equals Q + L S R."""

    def termwise(goal: Goal) -> Proof | None:
        return attempt.by(logic.congruence, goal, new_name(goal))

    k, body = t.unbound(total.args[1])
    scalars, chain = t.split_product(body)
    varying = [*(_from_one(factor, k) for factor in scalars if k in factor.symbols), *chain]
    for left, right in ratios_of(varying, k):
        found = by_theorem(series.FIRST_TERMS, m=ONE, f=total.args[1])
        tail, moved = found.new.args[-1], t.total(t.MUL(left, body, right), k, _ENDLESS)
        if script.apply(*found.reasons[0], sides=attempt.solve):
            script.lemma(t.EQ(tail, moved), sparing(termwise), attempt.solve)


def _from_one(factor: Term, k: Term) -> Term:
    """A scalar power without the constant part of its exponent, which leaves its ratio as it is."""
    if factor.op not in (t.EXP, t.POWER) or k not in factor.args[-1].symbols:
        return factor
    return factor.rebuilt([*factor.args[:-1], bodies.parted(factor.args[-1], k)[1]])


def _cuts(total: Term, own: list[Term]) -> list[Term]:
    """The indices from which a series has passed a branch or a delta, or is level with another."""
    if cuts := list(_boundaries(total)):
        return cuts
    anchors = anchors_of(total)
    if len(anchors) != 1 or anchors[0].slope not in (ONE, -ONE):
        return []
    ((head, offset, slope),) = anchors
    others = [anchors_of(other) for other in own if other is not total]
    alike = (each[0] for each in others if len(each) == 1 and each[0][::2] == (head, slope))
    gaps = (t.expanded(slope * (other.offset - offset)) for other in alike)
    return [gap for gap in gaps if gap.surely("integer")]


def _boundaries(total: Term) -> Iterator[Term]:
    k, body = t.unbound(total.args[1])
    for test in t.subterms(body) if body.uses(t.PIECEWISE, t.DELTA) else ():
        if test.op in (t.GE, t.GT, t.EQ, t.NE, t.DELTA):
            line = bodies.linear(test.args[0] - test.args[1], k)
            if line and line[1] in (ONE, -ONE) and line[0].surely("integer"):
                holds_from_root = (test.op, line[1]) in ((t.GE, ONE), (t.GT, -ONE))
                yield t.expanded(int(not holds_from_root) - line[0] * line[1])


def _by_cuts(goal: Goal, cuts: dict[Term, list[Term]], attempt: ProofAttempt) -> Proof | None:
    """Cut each series at its last index. Where that may be before its start, take both cases."""
    script, inner, shows = Script(goal), attempt.after(with_first_terms), goal.bounds.shows
    for total, own in cuts.items():
        last = next((cut for cut in own if all(shows(t.GE(cut, other)) for other in own)), ZERO)
        if shows(t.le(last, 0)):
            continue
        if not shows(t.GE(last, 0)):
            if attempt.used.count(_by_cuts) >= _MAX_CASES:
                return None
            return attempt.after(_by_cuts).by(logic.cases, goal, t.GT(last, 0))
        found = by_theorem(series.FIRST_TERMS, m=last, f=total.args[1])
        if script.apply(*found.reasons[0], sides=inner.solve):
            script.apply(logic.substitution, (total, found.new))
            script.forget(t.EQ(total, found.new))
    return script.closed(inner.solve(script.goal)) if script.steps else None


def with_exponentials_outside(goal: Goal, attempt: ProofAttempt) -> Proof | None:
    """Sum the series of a matrix exponential, and take a constant one out of an integral.

    This comes before the laws of the exponential are added, so that they speak of these too.
    """
    if with_exponentials_outside in attempt.used or is_justifying(attempt):
        return None
    if not any(map(_has_exponential, parts(goal, t.TOTAL))):
        return None
    inner = attempt.after(with_exponentials_outside)
    with suppress(OutOfSteps), share(0.7):
        script = rewritten(goal, inner, {t.TOTAL: (of_matrix_exponential, _separated)})
        return script.closed(inner.solve(script.goal)) if script.steps else None
    return None


def _has_exponential(total: Term) -> bool:
    if total.args[0] is _ENDLESS:
        return not total.is_scalar and total.uses(t.SPECIAL["factorial"], t.SPECIAL["gamma"])
    return total.args[0].op is t.INTERVAL and total.uses(t.EXPM)


def _separated(total: Term, place: Surroundings) -> Rewrite | None:
    return bodies.separated(total, place) if _has_exponential(total) else None


def of_matrix_exponential(total: Term, place: Surroundings) -> Rewrite | None:
    """The series of z^k A^k / k!, from any term on."""
    if total.args[0] is not _ENDLESS or total.is_scalar:
        return None
    k, body = t.unbound(total.args[1])
    scalars, (power, *others) = t.split_product(body)
    if others or power.op is not t.POWER or k in power.args[0].symbols:
        return None
    first, j = t.expanded(power.args[1] - k), t.index()
    if first.op is not t.NUMBER or not first.surely("nonnegative"):
        return None
    moved = [t.substitute(factor, {k: j - first}) for factor in scalars]
    weights = [factor for factor in moved if _is_inverse_factorial(factor, j)]
    z = bodies.ratio((factor for factor in moved if factor not in weights), j)
    if len(weights) != 1 or z is None:
        return None
    return in_form(series.MATRIX_EXPONENTIAL, z=z, A=power.args[0], m=first)


def _is_inverse_factorial(factor: Term, j: Term) -> bool:
    if factor.op is not t.POWER or factor.args[1] is not -ONE:
        return False
    offset = {"factorial": ZERO, "gamma": ONE}.get(factor.args[0].op.name)
    return offset is not None and t.expanded(factor.args[0].args[0] - j) is offset
