"""Change the variable of an integral, or the order of two, so that two ways to write it meet.

The new variable is the operand of an unknown function or of a matrix exponential, as the s - u in
f(s - u) is. Only the claim's own integrals are known to converge, so this comes before all else.
"""

from collections.abc import Iterator
from contextlib import suppress

from eefsym import terms as t
from eefsym.budget import OutOfSteps, share
from eefsym.proof.certificate import Proof
from eefsym.proof.checker import logic
from eefsym.proof.search.tactics.attempt import NO_WAY, Addition, ProofAttempt, parts, using
from eefsym.proof.search.tactics.ranges import bodies
from eefsym.proof.search.tactics.rewrites import Rewrite, Script, by_theorem
from eefsym.proof.theorems import integrals
from eefsym.terms import ONE, ZERO, Goal, Term
from eefsym.terms.slopes import Derivatives

_TONELLI = {
    t.SPACE(): integrals.TONELLI,
    t.INTERVAL(-t.INFINITY, t.INFINITY): integrals.TONELLI_ON_THE_LINE,
}
_MAX_CHOICES = 2  # of the new variable, as f(u) f(u + s) has


def with_variables_changed(goal: Goal, attempt: ProofAttempt) -> Proof | None:
    if attempt.level != 1 or attempt.used not in ((), (logic.substitution,)):
        return None
    own = [total for total in parts(goal, t.TOTAL) if total.args[0].op in (t.INTERVAL, t.SPACE)]
    script, inner = Script(goal), attempt.after(with_variables_changed)
    with suppress(OutOfSteps), share(0.6):
        for total in own if own[1:] else ():
            changes = (_changed(total, *line) for line in _operands(total))
            for change in filter(None, changes):
                with suppress(*NO_WAY):
                    script.apply(*change.reasons[0], sides=inner.solve)
        return script.closed(inner.solve(script.goal)) if script.steps else None
    return None


def with_integrals_exchanged(goal: Goal, attempt: ProofAttempt) -> Proof | None:
    """Of two double integrals of nonnegative bodies over whole spaces, turn the first around."""
    own = [total for total in parts(goal, t.TOTAL) if total.args[0] in _TONELLI]
    if attempt.level != 1 or attempt.used not in ((), (logic.substitution,)) or not own[1:]:
        return None
    inner = attempt.after(with_integrals_exchanged)
    for total in own:
        x, body = t.unbound(total.args[1])
        if body.op is t.TOTAL and body.args[0] is total.args[0]:
            y, body = t.unbound(body.args[1])
            p = t.bind(x, t.bind(y, body))
            reason = using(_TONELLI[total.args[0]], p=p, n=x.rows, m=y.rows)
            script = Script(goal)
            with suppress(OutOfSteps), share(0.6):
                is_due = script.apply(*reason, sides=inner.solve)
                return script.closed(inner.solve(script.goal)) if is_due else None
    return None


def with_slopes_integrated(goal: Goal, attempt: ProofAttempt) -> Proof | None:
    """The integral of a derivative, before that is written out and its antiderivative is lost."""
    if not goal.uses(t.DERIVATIVE) or with_slopes_integrated in attempt.used or not attempt.level:
        return None
    inner = attempt.after(with_slopes_integrated)
    with suppress(OutOfSteps), share(0.5):
        return inner.adding(goal, _antiderivatives(goal), sides=inner, fraction=0.6)
    return None


def _antiderivatives(goal: Goal) -> Iterator[Addition]:
    for domain, lam in (total.args for total in parts(goal, t.TOTAL)):
        u, body = t.unbound(lam)
        is_slope = body.op is t.DERIVATIVE and body.args[1] is u and u not in body.args[0].symbols
        if is_slope and domain.op is t.INTERVAL and t.mass(domain) is not None:
            (a, b), f = domain.args, t.bind(u, Derivatives(goal.given)(body))
            yield using(integrals.FUNDAMENTAL_ON_THE_LINE, a=a, b=b, f=f, F=body.args[0])


def _operands(total: Term) -> list[tuple[Term, Term]]:
    """The offset and the slope of each operand of one function, unless it is the variable."""
    u, body = t.unbound(total.args[1])
    places = sorted(_places(body, u), key=lambda place: place[0])
    lines = [(head, line) for head, operand in places if (line := _line(operand, u))]
    own = dict.fromkeys(line for head, line in lines if head == lines[0][0])
    return [line for line in own if line != (ZERO, ONE)][:_MAX_CHOICES]


def _places(body: Term, u: Term) -> Iterator[tuple[tuple[int, ...], Term]]:
    for part in (part for part in t.subterms(body) if u in part.symbols):
        if part.op is t.APPLY:
            yield from (((0, part.args[0].key, k), arg) for k, arg in enumerate(part.args[1:]))
        elif part.op is t.EXPM:
            yield (1,), t.MUL(*t.split_product(part.args[0])[0])


def _line(operand: Term, u: Term) -> tuple[Term, Term] | None:
    if operand.shape != u.shape or not operand.surely("real"):
        return None
    if u.is_scalar:
        return bodies.linear(operand, u)
    for sign in (ONE, -ONE):
        if u not in (offset := t.plus(operand, -sign * u)).symbols:
            return (ZERO if t.is_zero(offset) else offset), sign
    return None


def _changed(total: Term, offset: Term, slope: Term) -> Rewrite | None:
    """The integral over the variable `offset + slope * u`."""
    domain, f = total.args
    c = slope if slope in (ONE, -ONE) else slope.I
    if domain.op is t.SPACE:
        shape = t.variable_of(f).shape
        v = t.ZEROS(*shape) if offset is ZERO else t.times(-1, c, offset)
        return by_theorem(integrals.AFFINE_IN_SPACE, f=f, v=v, c=c) if shape[1] is ONE else None
    (low, high), d = domain.args, t.expanded(-c * offset)
    if (low, high) == (-t.INFINITY, t.INFINITY):
        return by_theorem(integrals.AFFINE_ON_THE_LINE, f=f, d=d, c=c)
    if high is t.INFINITY and not t.is_infinite(low) and slope is not ONE:
        return by_theorem(integrals.AFFINE_UP_TO_INFINITY, f=f, a=low, d=d, c=c)
    if t.is_infinite(low) or t.is_infinite(high):
        return None  # a shift or a reflection of a half line is one of the rewritings
    ends = {"s": t.expanded(offset + slope * low), "e": t.expanded(offset + slope * high)}
    return by_theorem(integrals.AFFINE, f=f, a=low, b=high, d=d, c=c, **ends)
