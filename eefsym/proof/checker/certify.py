"""Check a proof of a goal, rule by rule. Every `proved` rests on `check_proof`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

from eefsym import terms as t
from eefsym.meter import Meter, current, metered
from eefsym.polynomials.atoms import OutOfVariables
from eefsym.polynomials.polynomial import Misfit
from eefsym.polynomials.scalars import TooLarge
from eefsym.proof.checker import logic, rewriting
from eefsym.proof.checker.continuity import by_continuity
from eefsym.proof.checker.convergence import Regularity
from eefsym.proof.checker.limits import limit
from eefsym.proof.checker.monotony import mean_value
from eefsym.proof.checker.powers import defined_powers
from eefsym.proof.checker.proofs import Proof, Rejected, require
from eefsym.proof.checker.script import replay_algebra
from eefsym.proof.theorems import THEOREMS, Theorem
from eefsym.terms import Goal, Term

Reduction = Callable[..., Sequence[Goal]]

# The rules that reduce a goal to others.
_REDUCTIONS: tuple[Reduction, ...] = (
    *(rewriting.derivatives, rewriting.indices, limit, mean_value, by_continuity),
    *(logic.known, logic.weakening, logic.connective, logic.lemmas, logic.theorem, logic.instance),
    *(logic.substitution, logic.entries, logic.congruence, logic.termwise, logic.transitivity),
    *(logic.cases, logic.induction, logic.generalisation, defined_powers),
)
REDUCTIONS = {rule.__name__: rule for rule in _REDUCTIONS}
# It is listed with the theorems, where a total of the claim is only assumed to allow it.
UNDER_THE_SIGN = "differentiation under the integral sign"
MAY_DIVERGE = "it needs a series or an integral that may diverge"
MAY_NOT_COMMUTE = f"it needs {UNDER_THE_SIGN}, which the form of the integrand may not allow"
# A statement with none of these reads each of its functions at finitely many points.
_ANALYSIS = (
    t.LIMIT,
    t.DERIVATIVE,
    t.PARTIAL,
    t.SPACE,
    t.INTERVAL,
    t.MEASURE,
    t.GAUSSIAN,
    t.MOMENTS,
)
MALFORMED = (
    *(Misfit, TooLarge, OutOfVariables),
    *(ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError),
)


def check_proof(claim: Goal, proof: Proof) -> set[str]:
    """Raise `Rejected` unless the claim follows. Return what had to be assumed of its totals."""
    assumed: set[str] = set()
    pending = [(claim, proof, Regularity.of(claim))]
    while pending:
        goal, proof, regularity = pending.pop()
        try:
            if proof.rule == "algebra":
                replay_algebra(goal, proof.hints)
                continue
            reduction = REDUCTIONS[proof.rule]
            require(reduction is not defined_powers or goal is claim)
            if reduction is logic.theorem:
                establish(proof.hints[0])
            premises = zip(reduction(goal, *proof.hints), proof.premises, strict=True)
            assumed |= _converging(goal, proof, regularity)
            if proof.rule != "limit" and _has_limit(proof.hints):
                regularity = replace(regularity, are_limits_own=False)
            # A symbol that was dropped may come back with another value, and so does a count.
            varied = proof.hints[:1] if reduction in (logic.induction, by_continuity) else ()
            for premise, own in premises:
                kept = premise.symbols.difference(varied)
                pending.append((premise, own, regularity.within(premise, kept)))
        except MALFORMED as error:
            raise Rejected(f"a step of the rule {proof.rule!r} is malformed") from error
    return assumed


@cache
def establish(law: Theorem) -> None:
    """Raise `Rejected` unless a theorem is one of the trusted ones, or its proofs are accepted.

    Those may assume more than an instance meets: that a function is smooth, which is harmless at
    finitely many points, and that a matrix under a root is definite, which a scalar need not be.
    """
    if THEOREMS.get(law.name) == law:
        return
    for part in t.all_subterms(*law.conclusions, *law.hypotheses):
        require(part.op not in _ANALYSIS and part is not t.INFINITY)
        require(part.is_scalar or not t.is_root(part))
    with metered(Meter(ends_at=current().ends_at)):  # it is done once, so no search pays for it
        for conclusion, proof in zip(law.conclusions, law.proofs(), strict=True):
            check_proof(Goal(conclusion).assuming(*law.hypotheses), proof)


def _converging(goal: Goal, step: Proof, regularity: Regularity) -> set[str]:
    """Refuse a step that fails where a total or a limit diverges, unless that is ruled out."""
    if step.rule == "termwise" and goal.statement.op is not t.EQ:
        require(regularity.converges(goal.statement.args[0]), MAY_DIVERGE)
    if step.rule == "theorem" and (theorem := step.hints[0]).changes_measure:
        sides = theorem.instance(step.hints[1:])[1][0].args
        totals = (part for part in t.subterms(sides[1]) if part.op is t.TOTAL)
        converges = regularity.converges(sides[0]) or all(map(regularity.converges, totals))
        require(converges, MAY_DIVERGE)
    if step.rule == "derivatives" and not all(map(regularity.is_smooth_by_form, goal.terms)):
        require(all(map(regularity.may_differentiate, goal.terms)), MAY_NOT_COMMUTE)
        return {UNDER_THE_SIGN}
    # A body that is nowhere defined could be rewritten to any other.
    if step.rule == "limit" and any(rewritings for rewritings, *_ in step.hints):
        require(regularity.are_limits_own)
    return set()


def _has_limit(hint: object) -> bool:
    if isinstance(hint, tuple):
        return any(map(_has_limit, hint))
    return isinstance(hint, Term) and hint.uses(t.LIMIT)
