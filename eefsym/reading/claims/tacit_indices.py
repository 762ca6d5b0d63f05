"""What a proof takes for granted of indices: that they are fixed, and that two of them differ."""

from collections.abc import Iterator
from itertools import combinations

from eefsym.reading.claims.context import Context
from eefsym.reading.claims.drafts import Draft, Posed
from eefsym.reading.claims.ties import is_made_of_chance
from eefsym.reading.meaning import chance, forms
from eefsym.reading.meaning.preparation import families_in
from eefsym.reading.meaning.spelling import spelled
from eefsym.reading.meaning.symbols import View
from eefsym.reading.tree import Node, walk


def random_counter(draft: Draft, posed: Posed, context: Context) -> Node | None:
    """An index or a number of terms that depends on chance, which a mean would hold fixed.

    It may be called random, be defined from what is, or be picked as "the index of the largest".
    """
    means = (node for node in walk(*draft.formulas) if node.op in forms.MOMENTS)
    for mean in means:
        free = set(forms.free_names(mean)) - set(forms.free_names(mean.args[-1]))
        for node in walk(*mean.args[:-1]):
            names = (name for each in chance.counters_of(node) for name in forms.free_names(each))
            for name in (each for each in names if each in free):
                said = context.view.describe(name)
                is_picked = "selected" in said.properties and (
                    node in posed.random or any(each in posed.random for each in walk(node))
                )
                is_random = "random" in said.properties or is_made_of_chance(name, context)
                if (is_random or is_picked) and not (
                    said.is_array or "constant" in said.properties
                ):
                    return name
    return None


def tacit_differences(draft: Draft, posed: Posed, view: View) -> Iterator[str]:
    """Two members of white noise are independent only if their indices differ."""
    free = {name for side in (draft.left, draft.right) for name in forms.free_names(side)}
    members = [
        name
        for name in posed.random
        if len(name.args) == 1
        and free.issuperset(forms.free_names(name.args[0]))
        and "independent" in view.describe(name).properties
    ]
    for first, second in combinations(members, 2):
        gap = forms.tidy_index(forms.sub(first.args[0], second.args[0]))
        is_open = first.text == second.text and forms.free_names(gap)
        if is_open and not any(_excludes_zero(each, gap) for each in draft.premises):
            yield f"given {spelled(first.args[0])} \\neq {spelled(second.args[0])}"


def tacit_other_members(draft: Draft, context: Context) -> Iterator[str]:
    """A derivative by `x_j` holds `x_i` fixed, which is right only if their indices differ."""
    free = {name for side in (draft.left, draft.right) for name in forms.free_names(side)}
    slopes = [node for node in walk(draft.left, draft.right) if node.op == "deriv"]
    families = families_in(draft.formulas, ()) if slopes else ()
    for body, by in (node.args for node in slopes):
        if by.op != "name" or "(" in by.text or by.text in families:
            continue
        for name in (each for each in forms.free_names(body) if each.text == by.text):
            pairs = [pair for pair in zip(name.args, by.args, strict=True) if pair[0] != pair[1]]
            gaps = [forms.tidy_index(forms.sub(*pair)) for pair in pairs]
            is_apart = any(forms.gap_between(*pair) for pair in pairs) or any(
                _excludes_zero(premise, gap) for premise in draft.premises for gap in gaps
            )
            if (
                pairs
                and not (is_apart or _are_kept_apart(name, by, draft, context))
                and free.issuperset(forms.free_names(gaps[0]))
            ):
                yield f"given {spelled(pairs[0][0])} \\neq {spelled(pairs[0][1])}"


def _are_kept_apart(member: Node, general: Node, draft: Draft, context: Context) -> bool:
    """Whether two members are variables of one density, as in `q(x_t | x_0)`, or one of them
    comes before the start of each sum over their family."""
    earlier = (fact.relation for fact in context.facts.about(general)[-10:])
    parts = list(walk(*draft.formulas, *earlier))
    if any(forms.is_density(each) and {member, general} <= {*each.args} for each in parts):
        return True
    gaps = [
        forms.gap_between(total.args[2], own)
        for total in parts
        if total.op in ("sum", "prod")
        for name in forms.names_in(total.args[0])
        if name.text == general.text
        for own, index in zip(member.args, name.args, strict=True)
        if index == total.args[1]
    ]
    return bool(gaps) and all(gap is not None and gap > 0 for gap in gaps)


def _excludes_zero(premise: Node, gap: Node) -> bool:
    """Whether a premise such as `i < j` or `k >= 1` shows that a gap between indices is not 0."""
    if premise.op != "relation" or premise.text not in ("\\neq", "<", ">", "\\leq", "\\geq"):
        return False
    low, high = premise.args[:: -1 if premise.text in (">", "\\geq") else 1]
    if high.op == "bars" and low.op == "number" and premise.text != "\\neq":
        return _is_the_gap(high.args[0], gap) and (low != forms.ZERO or premise.text in "<>")
    for multiple in (gap, forms.neg(gap)):
        # Where the gap is 0, `high - low` is this number.
        if (at_zero := forms.gap_between(forms.sub(high, low), multiple)) is not None:
            is_weak = premise.text in ("\\leq", "\\geq")
            return at_zero == 0 if premise.text == "\\neq" else at_zero + is_weak <= 0
    return False


def _is_the_gap(index: Node, gap: Node) -> bool:
    return 0 in (forms.gap_between(index, gap), forms.gap_between(index, forms.neg(gap)))
