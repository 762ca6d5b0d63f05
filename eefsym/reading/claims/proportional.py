"""The parameters of a law, read off a formula to which its density is proportional."""

from eefsym.reading.claims.context import Context
from eefsym.reading.claims.drafts import chosen
from eefsym.reading.claims.facts import TextFact, oriented
from eefsym.reading.claims.gaussians import Derived
from eefsym.reading.claims.stated_laws import NORMAL, StatedLaw
from eefsym.reading.meaning import forms
from eefsym.reading.meaning.affine import is_array
from eefsym.reading.meaning.customs.restatement import factors_in
from eefsym.reading.meaning.densities import DensityCall
from eefsym.reading.meaning.notation.derivatives import derivative
from eefsym.reading.meaning.notation.templates import filled
from eefsym.reading.meaning.spelling import spelled
from eefsym.reading.tree import Node, walk

_RECENT = 12  # facts
# Each parameter by the slope a and the curvature b of the log-density at x. If these do not vary
# with x, the density is of that family.
_PARAMETERS = {
    NORMAL: (r"x - (b)^{-1} \cdot a", r"-(b)^{-1}"),
    "gamma": (r"1 - x^2 \cdot b", r"-a - x \cdot b"),
    "inverse gamma": (r"-1 - 2 \cdot x \cdot a - x^2 \cdot b", r"-x^2 \cdot (a + x \cdot b)"),
    "beta": (r"1 + x^2 \cdot (a - (1 - x) \cdot b)", r"1 - (1 - x)^2 \cdot (a + x \cdot b)"),
}


def proportional_laws(asked: StatedLaw, context: Context) -> list[Derived]:
    """The law of a subject whose density, or its logarithm, has just been written out."""
    subject = asked.subjects[0]
    if asked.subjects[1:] or asked.family not in _PARAMETERS or subject.op != "name":
        return []
    for fact in context.recent(_RECENT):
        if fact.place != asked.fact.place and (log := _logarithm(fact, asked)):
            across = forms.transpose(subject) if is_array(subject, context.view) else subject
            slopes = {"a": derivative(log, [subject]), "b": derivative(log, [subject, across])}
            first, last = (filled(each, x=subject, **slopes) for each in _PARAMETERS[asked.family])
            # A gamma law is given by its rate or by its scale.
            lasts = [last, *[forms.power(last, forms.MINUS_ONE)] * (asked.family == "gamma")]
            need = f"given \\int {spelled(_density_in(fact))} d{spelled(subject)} = 1"
            return [Derived((first, each), (), (fact,), (need,)) for each in lasts]
    return []


def _density_in(fact: TextFact) -> Node:
    return next(filter(forms.is_density, walk(fact.left)))


def _logarithm(fact: TextFact, asked: StatedLaw) -> Node | None:
    """The terms of the log-density in which the subject stands."""
    density, value = oriented(chosen(fact.left), chosen(fact.right)) or (fact.left, fact.right)
    if fact.sign != "=" or not forms.is_density(density):
        return None
    subject, parts = asked.subjects[0], DensityCall.of(density)
    is_prior = asked.given and not (parts.given or parts.fixed)
    if parts.variables != (("#", (subject,)),) or is_prior:
        return None
    moving = [each for each in factors_in(value) if forms.mentions(each, [subject])]
    calls = (node for node in walk(*moving) if node.op == "name" and "(" in node.text)
    if not moving or forms.has(value, "gaussian") or any(subject in each.args for each in calls):
        return None
    return forms.add(*map(_log, moving))


def _log(factor: Node) -> Node:
    if (factor.op, factor.text) == ("fn", "exp"):
        return factor.args[0]
    if factor.op == "pow":
        return forms.mul(factor.args[1], _log(factor.args[0]))
    if factor.op == "prod":
        return Node("sum", (forms.add(*map(_log, factors_in(factor.args[0]))), *factor.args[1:]))
    if factor.op == "div" and factor.args[0] == forms.ONE:
        return forms.neg(_log(factor.args[1]))
    return forms.apply("log", factor)
