"""What a proof takes for granted of indices: that they are fixed, and that two of them differ."""

from collections.abc import Iterator
from itertools import combinations

from eefsym.reading.claims.drafts import Draft, Posed
from eefsym.reading.meaning import chance, forms
from eefsym.reading.meaning.preparation import families_in
from eefsym.reading.meaning.spelling import spelled
from eefsym.reading.meaning.symbols import View
from eefsym.reading.tree import Node, walk


def random_counter(draft: Draft, view: View) -> Node | None:
    """An index or a number of terms that is said to be random, which a mean would hold fixed."""
    means = (node for node in walk(*draft.formulas) if node.op in forms.MOMENTS)
    for mean in means:
        given = forms.free_names(mean.args[-1])
        counters = (each for node in walk(*mean.args[:-1]) for each in chance.counters_of(node))
        for name in (name for each in counters for name in forms.free_names(each)):
            is_free = name in forms.free_names(mean) and name not in given
            said = view.describe(name)
            if is_free and "random" in said.properties and not said.is_array:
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


def tacit_other_members(draft: Draft) -> Iterator[str]:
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
            is_a_start = name.args == (forms.ZERO,)  # which authors set apart from the others
            if (
                pairs
                and not (is_apart or is_a_start)
                and free.issuperset(forms.free_names(gaps[0]))
            ):
                yield f"given {spelled(pairs[0][0])} \\neq {spelled(pairs[0][1])}"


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
