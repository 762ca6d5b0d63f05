"""A last look at a ruling, which holds it back where the words around it speak against it."""

import re
from dataclasses import replace

from eefsym.reading.claims.context import Context
from eefsym.reading.claims.drafts import chosen
from eefsym.reading.claims.novelty import Novelty
from eefsym.reading.claims.rulings import Relation, Ruling
from eefsym.reading.meaning import forms
from eefsym.reading.tree import Node, walk

# A dot, a star or a word that makes a name say something of the quantity without it.
_MARK = re.compile(
    r"^\\d?dot\{(.*)\}$|^(.*?)(?:\^\{(?:\*|\\ast|\\star)\}|_\{[^#]*(?:min|max).*\})$"
)
_ASIDE = 10  # formulas within which a remark on notation is taken to hold


def restrained(ruling: Ruling, relation: Relation, context: Context) -> Ruling:
    """The ruling, or a weaker one. Later steps may use the relation as they could before."""
    if ruling.kind == "definition":
        if ruling.standing == "definition" and (subject := _subject(relation, context)):
            return replace(ruling, kind="assumed", reason=f"this may be a claim about {subject}")
        return ruling
    sides, view = (relation.left, relation.right), context.view
    parts = list(walk(*sides))
    inverted = (
        part.args[0] for part in parts if part.op == "pow" and part.args[1] == forms.MINUS_ONE
    )
    if ruling.kind == "claim" and any(
        name.op == "name" and "singular" in view.describe(name).properties for name in inverted
    ):
        return Ruling("undecided", "open", "this inverts a matrix that is said to be singular")
    if not (ruling.may_be_refuted or ruling.kind == "ill-formed"):
        return ruling
    has_log = any(part.op == "fn" and part.text == "log" for part in parts)
    is_unclear = (
        (has_log and view.usage.ever("spoken of", "base of logarithms"))
        or (has_log and view.usage.near("spoken of", "bits", _ASIDE))
        or (ruling.kind == "ill-formed" and view.usage.near("spoken of", "entrywise", _ASIDE))
        or (any(part.op == "E" for part in parts) and view.usage.near("spoken of", "skew", _ASIDE))
    )
    if not is_unclear:
        return ruling
    if ruling.kind == "ill-formed":
        return Ruling("unread", "open", ruling.reason)
    return replace(ruling, may_be_refuted=False)


def _subject(relation: Relation, context: Context) -> str:
    """What a new name on the left is a property of, as `kurt(x)` is of x. Otherwise ""."""
    name = Novelty(relation, context).target(relation.left)
    if name is None or not relation.is_first or "definition" in context.passage.cues:
        return ""
    if name.text.startswith(("|", "norm")) or (
        chosen(relation.left).op == "fn" and not forms.free_names(relation.right)
    ):
        return "a known function"
    others = forms.free_names(relation.right)

    letters = {forms.letter_of(each.text) for each in others}

    def is_particular(each: Node) -> bool:
        said = context.view.describe(each)
        is_known = (
            said.is_array
            or forms.is_capital(each.text)
            or "random" in said.properties
            or context.meanings(each)
        )
        return forms.letter_of(each.text) not in letters and bool(is_known)

    is_call = "(" in name.text
    # A long right side, or one with defined names, may well depend on the argument.
    is_plain = len(set(others)) <= 2 and not any(map(context.meanings, others))
    if is_call and is_plain and not forms.is_density(name):
        for argument in (each for arg in name.args for each in forms.free_names(arg)):
            if is_particular(argument):
                return argument.text
    mark, stem = _MARK.match(name.text), forms.stem_of(name.text)
    label = re.fullmatch(r".*_\{([A-Z])\}\(.*", name.text)
    if label and not forms.is_density(name) and is_particular(forms.name(label[1])):
        return label[1]
    # As in x(infinity), or in S_{2n} after S_n.
    is_special_place = "\\infty" in name.text or [arg.op for arg in name.args] == ["number", "name"]
    is_entry = bool(re.fullmatch(r".*_\{(\d\d|#,#)\}", name.text)) and not others
    if mark or is_entry:
        whole = (mark[1] or mark[2]) if mark else stem
        # The least cost may be defined as the cost at an estimate.
        is_a_value = forms.letter_of(whole) in letters or any("\\hat" in n.text for n in others)
        bare = forms.name(whole)
        is_known = (
            whole in context.facts.defined
            or context.meanings(bare)
            or (is_entry and is_particular(bare))
        )
        return whole if is_known and not is_a_value else ""
    earlier = (each for fact in context.recent(5) for each in fact.names)
    is_familiar = any(forms.stem_of(each.text) == stem and len(each.args) == 1 for each in earlier)
    return stem if is_special_place and is_familiar else ""
