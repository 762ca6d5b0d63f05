"""Whether an edit that mends a step is reason enough to call the step a slip."""

import re
from collections.abc import Iterator, Sequence

from eefsym.reading.claims import unfolding
from eefsym.reading.claims.attempts import Attempt, ambiguities_in
from eefsym.reading.claims.context import Context
from eefsym.reading.claims.drafts import Draft, chosen
from eefsym.reading.claims.echoes import support
from eefsym.reading.claims.facts import TextFact
from eefsym.reading.claims.novelty import Novelty
from eefsym.reading.claims.optima import is_sought
from eefsym.reading.claims.rulings import Relation
from eefsym.reading.claims.scope import is_withdrawn
from eefsym.reading.claims.slips import Slip
from eefsym.reading.claims.trial import holds_somewhere
from eefsym.reading.claims.validity import is_in_force, rivals_in, still_holds
from eefsym.reading.meaning import forms
from eefsym.reading.meaning.customs import hat_map, may_be_operators
from eefsym.reading.meaning.spelling import spelled
from eefsym.reading.tree import Node, walk

_ASIDE = 10  # formulas within which a remark on notation is taken to hold
_FURTHEST = 2.2  # the price of a route; on a dearer one, some fact is likely to be out of place
_LASTING = 2  # displays
_WORD = 4  # letters, in a name that is rather a word than a symbol
_TINY = 8  # symbols
_COPIED = 24  # symbols, in a formula so long that one like it was meant as a copy
_RESTORED = 6  # symbols, in a part that hardly stands nearby by chance
_RING = re.compile(r"(?<!\^\{)\\circ")  # which may be a composition, or a product of quaternions
_COVARIANCES = ("\\Sigma", "\\Lambda", "\\Omega")
_OF_PROPERTIES = ("T", "H", "conj", "pow", "fn")  # by which a property of a name shows
_UNREAD = frozenset({"special", "patterned"})  # properties that no claim is given
_OFTEN, _AROUND = 3, 60  # a name that is transposed so often within so many formulas


class Evidence:
    """What speaks for and against a slip in one relation, which stands as `written`."""

    def __init__(self, relation: Relation, written: Draft, context: Context) -> None:
        self._relation, self._written, self._context = relation, written, context
        self._view, self._passage = context.view, context.passage
        self._novelty = Novelty(relation, context)

    def is_unclear(self, is_misfit: bool = False) -> bool:
        """Whether the text nearby gives a notation of the step a meaning that was not read."""
        usage, parts = (
            self._view.usage,
            list(walk(*unfolding.written_out(self._context, self._written).formulas)),
        )
        has_log = any(part.op == "fn" and part.text == "log" for part in parts)
        has_chance = any(part.op == "E" or forms.is_density(part) for part in parts)
        # A logarithm of numbers, as in a worked example, may be to any base.
        is_of_numbers = not any(forms.is_plain(part) for part in parts)
        return (
            (has_log and is_of_numbers and "\\ln" not in self._relation.link.source)
            or (has_log and usage.ever("spoken of", "base of logarithms"))
            or (has_log and usage.near("spoken of", "bits", _ASIDE))
            or (has_log and usage.near("spoken of", "entropy", _ASIDE))
            or (is_misfit and usage.near("spoken of", "entrywise", _ASIDE))
            or (is_misfit and any(hat_map(part, self._view) for part in parts))
            or (has_chance and usage.near("spoken of", "skew", _ASIDE))
            or bool(_RING.search(self._relation.link.source))
        )

    def is_far_fetched(self, granted: Attempt) -> bool:
        """Nobody keeps transposing a matrix that is symmetric, or leaves a zero mean unsaid."""
        kept = {node.args[0] for node in walk(self._written.right) if node.op == "T"}
        return any(
            word == "zero mean"
            or (
                word == "symmetric"
                and (
                    name in kept or self._view.usage.count("mirrored", name.text, _AROUND) >= _OFTEN
                )
                and forms.letter_of(name.text) not in _COVARIANCES
            )
            for name, word in granted.draft.grants
            if word not in self._view.describe(name).plausible
        )

    def is_convincing(self, slip: Slip) -> bool:
        return not any(self.objections(slip))

    def objections(self, slip: Slip) -> Iterator[str]:
        """Each way in which the step may be right as it stands, though an edit mends it."""
        facts = tuple(dict.fromkeys((*slip.attempt.draft.facts, *slip.mended.draft.facts)))
        yield from self._to_the_facts(slip, facts)
        yield from self._to_the_reading(slip, facts)
        if facts:
            yield from self._to_a_claim(slip, facts)
        if slip.edit and slip.attempt.posed and holds_somewhere(slip.attempt.posed.goal):
            yield "it holds at some points"

    def _to_the_facts(self, slip: Slip, facts: Sequence[TextFact]) -> Iterator[str]:
        """The earlier lines that the mended step uses may not belong with it."""
        edit, is_telling = slip.edit, self._is_telling(slip)
        if slip.lead and slip.lead.route.cost > _FURTHEST:
            yield "the route is long"
        left = self._written.left
        if any(
            fact.passage.conditions
            and fact.left.text == left.text
            and fact.left.args != left.args
            and fact.left.op == "name"
            for fact in facts
        ):
            yield "a rule for a range of indices may not reach this one"
        if rivals_in(facts):
            yield "a name has two values"
        if any(fact.is_approximate for fact in facts) and (
            self._relation.is_first or not is_telling
        ):
            yield "a fact is approximate"
        if any(fact.needs and fact.passage.position > self._passage.position for fact in facts):
            yield "the slip may as well be in the later line"
        topics = {fact.passage.setting.topic for fact in facts if fact.left.args}
        if (
            edit
            and not (edit.keeps_the_names or is_telling)
            and topics - {self._passage.setting.topic}
        ):
            yield "a function of another section may have other parameters here"
        if not is_telling and any(map(self._is_out_of_place, facts)):
            yield "a fact may have lapsed"
        is_plain = edit and (
            edit.is_of_a_coefficient
            or (forms.is_density(edit.old) and {*edit.old.args} == {*edit.new.args})
            or (edit.keeps_the_names and (is_sought(self._passage) or self._is_next_line(facts)))
        )
        if not (is_plain or is_telling) and any(
            fact.needs
            and fact is not slip.culprit
            and fact.left != self._written.left
            and fact not in self._context.recent(2)
            for fact in facts
        ):
            yield "a fact is unchecked"

    def _to_the_reading(self, slip: Slip, facts: Sequence[TextFact]) -> Iterator[str]:
        """The notation may mean something that was not read."""
        formulas, posed, edit = self._written.formulas, slip.attempt.posed, slip.edit
        names = forms.free_names(forms.add(*slip.attempt.draft.formulas))
        # No property of a name changes how its terms add up.
        is_sum = not (facts or self._relation.is_first or forms.any_has(formulas, _OF_PROPERTIES))
        if self._is_being_solved() and not slip.attempt.draft.facts:
            yield "it may be an equation to solve"
        is_of_order = edit and (edit.is_of_a_sign or edit.is_of_a_product)
        is_of_order = is_of_order and not forms.any_has(formulas, ("lim",))
        if self._relation.is_first and forms.ZERO in formulas[:2] and not (facts or is_of_order):
            yield "it may be a condition, which an edit has only made empty"
        if edit and any(map(_may_be_one, {*walk(edit.new)} - {*walk(edit.old)})):
            yield "the factor that it lacks may be 1, or no factor"
        is_restored = edit and not edit.is_of_a_coefficient and edit.new.size > edit.old.size
        if edit and is_restored and not facts and _bare(edit.result) == _bare(formulas[0]):
            yield "the step may do no more than leave out a factor that is 1"
        if edit and edit.is_of_a_sign and self._may_be_antisymmetric(slip, facts):
            yield "what was taken for symmetric may be antisymmetric"
        if edit and not edit.is_of_a_coefficient and edit.result == self._relation.head:
            yield "the edit only leads back to where the chain began"
        is_turned = edit and edit.transposes_the_side
        if is_turned and all(forms.has(each, "deriv") for each in formulas[:2]):
            yield "its derivatives may have the other layout"
        if self._relation.is_first and self._is_anticommuting():
            yield "it may say that two things anticommute"
        if edit and is_turned and edit.old.op == "mul" and posed and not posed.departure:
            yield "the product may be symmetric"
        if facts and any(name.text.startswith("const_") for name in names):
            yield "a constant may take up the difference"
        is_misfit = (not posed or posed.departure) and slip.mended.draft.facts
        if is_misfit and any(fact.left.op == "deriv" for fact in facts):
            yield "a derivative may be a row in one line, and a column in the next"
        if may_be_operators((*formulas, *slip.mended.draft.formulas)) and not (
            edit and edit.is_of_a_sign
        ):
            yield "a product may be an operator"
        if any(hat_map(name, self._view) for name in names) and not self._is_borne_out(slip):
            yield "a hat may make a vector a skew-symmetric matrix"
        if self._may_be_a_law(slip) and not (self._passage.implied and self._is_next_line(facts)):
            yield "it may be a law of its functions"
        if forms.any_has(formulas, ("E",)) and self._view.usage.near("spoken of", "skew", 2):
            yield "a law may be symmetric"
        if "weighted norm" in ambiguities_in(self._written, None):
            yield "the norm may be another"
        if not is_sum and any(_UNREAD & self._view.describe(each).properties for each in names):
            yield "a name has a property that was not read"
        if any(node.op == "fn" and node.text in ("max", "min") for node in walk(*formulas)):
            yield "an edit of the losing argument goes unseen at a few points"
        if forms.any_has(formulas, ("opt",)) and not (edit and edit.is_of_a_sign):
            yield "other objectives have the same optimum"

    def _to_a_claim(self, slip: Slip, facts: Sequence[TextFact]) -> Iterator[str]:
        """The line may lay down something new, and not be drawn from the facts at all."""
        relation, passage, edit = self._relation, self._passage, slip.edit
        is_drawn = "consequence" in passage.cues
        is_value = not forms.free_names(relation.right) and relation.right.size < _COPIED
        if is_value and relation.left.op in ("name", "matrix", "T") and not is_drawn:
            yield "it may set a value"
        if not relation.is_first or (passage.implied and self._is_next_line(facts)):
            return
        earlier = [each for each in facts if self._age(each)]
        is_copy = edit and any(
            (fact.needs or fact.standing == "assumed") and edit.result in (fact.left, fact.right)
            for fact in earlier
        )
        if is_copy and relation.right.size < _COPIED:
            yield "of two short lines that cannot be checked, each may be right in its place"
        is_long_copy = self._is_long_and_close(slip) and self._age(facts[0]) <= _LASTING
        if self._is_variant_of(facts[0], slip) and not is_long_copy:
            yield "it may be a variant"
        if self._novelty.target(relation.left) is None:
            return
        # Nobody gives a quantity a second meaning by changing the variables of one density.
        is_reworded = edit and not (
            edit.keeps_the_names or all(map(forms.is_density, (edit.old, edit.new)))
        )
        if is_reworded and not is_drawn and any(f.left == self._written.left for f in earlier):
            yield "it may give the name a new meaning"
        if passage.cues[-1:] in (("setting",), ("hypothesis",)) and not (
            self.solves(slip) or (is_drawn and passage.cues[-1] == "setting")
        ):
            yield "the words introduce a case"
        is_elsewhere = facts[0].passage.setting.topic != passage.setting.topic
        is_near = (is_drawn and self._context.is_near(facts[0])) or self._age(facts[0]) <= 1
        if is_elsewhere and not (is_near or is_long_copy):
            yield "the name may be used anew"

    def solves(self, slip: Slip) -> bool:
        """Whether the mended step solves the equation just above for a name, as `w = A^{-1} b`
        does `Aw = b`. A new case would have other names, or another sign or number."""
        facts, name = slip.mended.draft.facts, self._novelty.target(self._relation.left)
        own = set(forms.free_names(forms.add(self._written.left, self._written.right)))
        return bool(slip.edit and slip.edit.is_of_a_product and name and own - {name}) and all(
            self._age(fact) <= 1 and name not in (fact.left, fact.right) and own == {*fact.names}
            for fact in facts
        )

    def _age(self, fact: TextFact) -> int:
        """How many displays before the step a fact stands."""
        return self._passage.setting.display - fact.passage.setting.display

    def _is_next_line(self, facts: Sequence[TextFact]) -> bool:
        """Whether the step is said to follow, and an equation that it uses stands just above."""
        is_drawn = self._passage.implied or self._passage.cues[-1:] == ("consequence",)
        return bool(is_drawn) and any(self._age(each) <= 1 and not each.is_custom for each in facts)

    def _is_telling(self, slip: Slip) -> bool:
        return self._is_long_and_close(slip) or self._is_borne_out(slip)

    def _is_borne_out(self, slip: Slip) -> bool:
        """Whether the edit restores a part that other formulas have, and spoils none."""
        if not slip.edit:
            return False
        side = slip.culprit.right if slip.culprit else getattr(self._relation, slip.side)
        votes = support(self._context, chosen(side), slip.edit.result)
        return min(votes) >= 0 and max(votes) >= _RESTORED

    def _is_long_and_close(self, slip: Slip) -> bool:
        """A long formula, or a link of a chain, is hardly one edit from the truth by chance."""
        relation = self._relation
        is_sure = not any(fact.needs and not fact.is_custom for fact in slip.mended.draft.facts)
        is_link = not relation.is_first and (
            is_sure or bool(slip.edit and slip.edit.is_of_a_coefficient)
        )
        is_long = relation.right.size >= _COPIED or is_link
        is_small = slip.edit is not None and slip.edit.keeps_the_names
        return is_long and is_small and not forms.has(relation.right, "constant")

    def _may_be_a_law(self, slip: Slip) -> bool:
        """Whether the edit is one that an unread property or a new model would explain as well.

        One sum of bare calls may equal another by a symmetry of the function. And a name that
        only this equation has may be meant to change the model.
        """
        edit, facts = slip.edit, slip.attempt.draft.facts
        if edit is None or edit.is_of_a_coefficient:
            return False
        terms = (term for side in self._written.formulas[:2] for term in forms.terms_of(side))
        calls = [term.args[0] if term.op == "neg" else term for term in terms]
        if all(each.op == "name" and "(" in each.text for each in calls):
            return not edit.is_of_a_sign
        known = {name for fact in facts for name in fact.names}
        edited = forms.free_names(edit.old)
        is_of_a_new_name = facts and edited and known.isdisjoint(edited)
        return bool(self._relation.is_first and edit.rank >= 5 and is_of_a_new_name)

    def _may_be_antisymmetric(self, slip: Slip, facts: Sequence[TextFact]) -> bool:
        """Whether the mended step takes `F_{21}` for `F_{12}`, or a left side `A^T` for A."""
        turned = (fact.left for fact in facts if fact.is_custom and fact.right.op == "T")
        if any(self._view.describe(each).kind == "scalar" for each in turned):
            return True
        left, grants = self._written.left, slip.mended.draft.grants
        return left.op == "T" and any(word == "symmetric" for _, word in grants)

    def _is_anticommuting(self) -> bool:
        """Whether the step is `ab = -ba`, which says something of a and b."""
        left, right = self._written.left, forms.neg(self._written.right)
        return left.op == right.op == "mul" and left.args == right.args[::-1]

    def _is_out_of_place(self, fact: TextFact) -> bool:
        """Whether an equation that the prose supposed some while ago may have lapsed."""
        if is_withdrawn(fact, self._passage) or (
            fact.basis and not still_holds(fact, self._context)
        ):
            return True
        is_lapsed = self._age(fact) > _LASTING and not is_in_force(fact, self._passage)
        return is_lapsed and (fact.standing != "definition" or fact.is_special)

    def _is_being_solved(self) -> bool:
        """Whether this equation stands under one that holds only at some values, or is like
        `x = 2x`, which nobody takes for an identity."""
        passage, both = self._passage, forms.add(self._written.left, self._written.right)
        is_tiny = both.size <= _TINY and len(forms.free_names(both)) == 1
        is_open = not any(map(self._view.is_declared, forms.free_names(both)))
        if (
            self._relation.is_first
            and is_tiny
            and is_open
            and not forms.has(both, "deriv", "T", "fn")
        ):
            return True
        is_a_rule = self._written.left.op == "deriv" and not forms.has(self._written.right, "deriv")
        return (
            self._relation.is_first
            and not is_a_rule
            and any(
                not self._age(fact)
                and fact.standing in ("assumed", "open", "follows")
                and fact.left.op != "name"
                and len(fact.passage.links) == len(passage.links) == 1
                and set(fact.names) >= set(forms.free_names(forms.add(*self._written.formulas)))
                for fact in self._context.recent(1)
            )
        )

    def _is_variant_of(self, fact: TextFact, slip: Slip) -> bool:
        """Whether this is an earlier equation with a change, and is not drawn from it.

        That is how a second root, another scaling or a rival method is given.
        """
        passage = self._passage
        is_drawn = passage.implied or passage.references or "reminder" in passage.tones
        if is_drawn or "consequence" in passage.cues or not self._age(fact):
            return False
        left = self._written.left
        is_of_numbers = {arg.op for arg in left.args} == {"number"}
        if is_of_numbers and fact.left.text == left.text and fact.left != left:
            return False  # It is one instance of a general rule.
        old, new = fact.right, self._relation.right
        letters = [
            {forms.letter_of(name.text) for name in forms.free_names(each)} for each in (old, new)
        ]
        is_alike = (
            old.op == new.op and abs(old.size - new.size) <= _TINY / 2 and letters[0] == letters[1]
        )
        earlier = [value for value, _ in self._context.equal_to(self._written.left)]
        is_copy = slip.edit is not None and _bare(slip.edit.result) in map(_bare, earlier)
        return (is_alike and fact.standing == "definition" and fact.left == self._written.left) or (
            is_copy and (passage.is_led_to or bool(fact.needs))
        )


def _may_be_one(part: Node) -> bool:
    """Whether a part is an integral, as of a density, or a word that stands in the formula."""
    is_a_word = forms.is_plain(part) and part.text.isalpha() and len(part.text) >= _WORD
    return part.op == "int" or is_a_word


def _bare(formula: Node) -> list[str]:
    """The symbols of a formula in any order, without the factors that an edit has made cancel."""
    return sorted(re.sub(r"\\frac|[{}()12\s]", "", spelled(formula)))
