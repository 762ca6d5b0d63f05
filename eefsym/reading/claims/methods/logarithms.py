r"""A log-likelihood with a letter of its own, as `\ell(\theta)` has after `L(\theta)`."""

from collections.abc import Iterator
from itertools import islice

from eefsym.reading.claims.context import Context
from eefsym.reading.claims.drafts import Draft, chosen
from eefsym.reading.claims.methods.recasting import Recasting, in_place_of_the_left
from eefsym.reading.claims.rulings import Relation
from eefsym.reading.meaning import forms
from eefsym.reading.meaning.spelling import spelled
from eefsym.reading.tree import walk

_RECENT = 6  # facts, among which the likelihood stands
_LOSSES = ("L", "NLL")
_LETTERS = ("\\ell", "l", "LL", "\\Lambda", *_LOSSES)


def logarithms(relation: Relation, step: Draft, context: Context) -> Iterator[Recasting]:
    name = step.left
    has_logarithm = any((node.op, node.text) == ("fn", "log") for node in walk(step.right))
    is_named = name.op == "name" and forms.letter_of(name.text) in _LETTERS
    if not (relation.is_first and is_named and has_logarithm):
        return
    likelihoods = (
        fact
        for fact in context.recent(_RECENT)
        if fact.sign == "=" and fact.left.op == "name" and fact.left.text != name.text
        if forms.letter_of(fact.left.text) == "L" or forms.has(fact.right, "prod")
    )
    for fact in islice(likelihoods, 1):
        for is_negated in (False, True)[: 1 + (forms.letter_of(name.text) in _LOSSES)]:
            value = forms.apply("log", chosen(fact.right))
            meaning = "-" * is_negated + f"\\log {spelled(fact.left)}"
            sides = in_place_of_the_left(forms.neg(value) if is_negated else value)
            yield Recasting(sides, (fact,), (f"given {spelled(name)} = {meaning}",))
