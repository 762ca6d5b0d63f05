"""From a certificate to a verdict. Nothing else makes one that says "proved"."""

from collections.abc import Callable, Sequence

from eefsym import terms as t
from eefsym.algebra.claim import Claim
from eefsym.polynomials.atoms import OutOfVariables
from eefsym.polynomials.polynomial import Misfit
from eefsym.polynomials.scalars import TooLarge
from eefsym.proof.certificate import Certificate, Proof, Rejected
from eefsym.proof.checker import logic, rewriting
from eefsym.proof.checker.limits import limit
from eefsym.proof.checker.monotony import mean_value
from eefsym.proof.checker.script import replay_algebra
from eefsym.proof.instances.evaluation.examiner import confirm
from eefsym.proof.verdict import Status, Verdict
from eefsym.terms import Goal, Term

Reduction = Callable[..., Sequence[Goal]]

# Each rule that reduces a goal to others, with the name under which a verdict lists it, if any.
_LISTED_AS: dict[Reduction, str] = {
    rewriting.derivatives: "rules of differentiation",
    rewriting.indices: "index calculus",
    limit: "series expansion of a limit",
    mean_value: "mean value theorem",
    logic.induction: "induction",
    logic.cases: "case split on a branch",
    logic.transitivity: "transitivity",
    logic.termwise: "monotonicity of sums and integrals",
    **dict.fromkeys((logic.known, logic.weakening, logic.connective, logic.lemmas), ""),
    logic.entries: "",
    **dict.fromkeys((logic.theorem, logic.instance, logic.substitution, logic.congruence), ""),
}
REDUCTIONS = {rule.__name__: (name, rule) for rule, name in _LISTED_AS.items()}
MALFORMED = (
    *(Misfit, TooLarge, OutOfVariables),
    *(ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError),
)


def certify(certificate: Certificate, claim: Claim) -> Verdict:
    """Replay a certificate, with no search. Raise `Rejected` unless it proves the claim."""
    goal = claim.goal
    if certificate.goal != goal:
        raise Rejected("the certificate is about another claim")
    theorems = check_proof(goal, certificate.proof)
    if not confirm(goal, certificate.witness):
        raise Rejected("the witness does not meet the givens, or a side is not defined there")
    for need, proof in certificate.implied:
        check_proof(goal.about(need), proof)
    implied = {need for need, _ in certificate.implied}
    conditions = tuple(claim.written(need) for need in conditions_of(goal) if need not in implied)
    rules = tuple(sorted(theorems))
    return Verdict(Status.PROVED, claim, conditions, certificate=certificate, rules=rules)


def conditions_of(goal: Goal) -> list[Term]:
    """What the statement needs in order to be defined, beyond its sizes and what is given."""
    given = goal.about(t.TRUE)
    needs = t.needs(goal.statement)
    sizes = {t.GE(size, 1) for part in t.subterms(goal.statement) for size in part.shape}
    # A positive determinant says "invertible" too.
    positive = (need.args[0] for need in needs if need.op is t.GT)
    said = {t.has_property(side.args[0], "invertible") for side in positive if side.op is t.DET}
    settled = {*goal.given, *sizes, *said}
    return [need for need in needs if need not in settled and not given.bounds.shows(need)]


def check_proof(goal: Goal, proof: Proof) -> set[str]:
    """Return the theorems that a proof uses, or raise `Rejected`."""
    used, pending = set(), [(goal, proof)]
    while pending:
        goal, proof = pending.pop()
        try:
            if proof.rule == "algebra":
                used |= replay_algebra(goal, proof.hints)
                continue
            name, reduction = REDUCTIONS[proof.rule]
            pending += zip(reduction(goal, *proof.hints), proof.premises, strict=True)
        except MALFORMED as error:
            raise Rejected(f"a step of the rule {proof.rule!r} is malformed") from error
        used.add(proof.hints[0] if reduction is logic.theorem else name)
    return used - {""}
