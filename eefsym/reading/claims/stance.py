"""How the author puts a relation forward: as a hypothesis, or as a claim that nothing can save."""

from eefsym import terms as t
from eefsym.reading.claims.attempts import Attempt
from eefsym.reading.claims.context import Context, selective
from eefsym.reading.claims.facts import TextFact
from eefsym.reading.claims.rulings import Relation
from eefsym.reading.claims.trial import is_quickly_proved
from eefsym.reading.meaning import chance, forms
from eefsym.reading.meaning.forms import ZERO
from eefsym.reading.meaning.spelling import spelled
from eefsym.reading.tree import Node, walk

DEMANDED = "the sign demands that this hold"
_WORKED = 3  # displays, within which a worked example keeps its numbers
_QUANTIFIED = 8  # formulas, for which "for any matrix A" is still all that is said of A


class Stance:
    """What the words and the equations before a relation show of the part that it plays."""

    def __init__(self, relation: Relation, context: Context) -> None:
        self._relation, self._context = relation, context
        self._view, self._passage = context.view, context.passage

    def is_set_to_zero(self) -> bool:
        relation = self._relation
        if relation.sign != "=" or ZERO not in (relation.left, relation.right):
            return False
        other = relation.left if relation.right == ZERO else relation.right
        is_derived = any(
            forms.has(fact.left, "deriv") for fact in self._context.facts.with_side(other)[-3:]
        )
        return (
            forms.has(other, "deriv")
            or forms.has(relation.head, "deriv")
            or is_derived
            or "zero" in self._passage.cues
        )

    def reason_to_assume(self) -> str:
        relation, cues = self._relation, self._passage.cues
        if self.is_set_to_zero() and not (
            forms.has(relation.left, "at") and relation.left.op == "at"
        ):
            return "a derivative is set to zero"
        if not relation.is_first and not self._passage.continues:
            return ""
        if "question" in self._passage.tones and relation.is_first:
            return "the text does not assert this"
        if relation.implies and not self._passage.implied:
            return "the next equation is drawn from this one"
        if (
            relation.is_first
            and not self._is_asserted()
            and [cue for cue in cues if cue in ("hypothesis", "consequence", "definition", "goal")][
                -1:
            ]
            in (["hypothesis"], ["definition"])
        ):
            return "the text introduces this as a hypothesis"
        return ""

    def _is_asserted(self) -> bool:
        """Whether an arrow or the grammar puts the relation beyond the reach of its cues."""
        return bool(self._passage.implied) or "asserted" in self._passage.tones

    def weak_reason_to_assume(self) -> str:
        """Why a relation that could not be checked is likely to be a hypothesis."""
        relation, cues = self._relation, self._passage.cues
        left = relation.left
        if reason := self.reason_to_assume():
            return reason
        if relation.link.sign == "!=":
            return DEMANDED
        if (
            relation.is_first
            and left.op in forms.MOMENTS
            and left.args[0].op == "name"
            and not self._context.meanings(left.args[0])
            and not self._is_moment_known(left)
            and not forms.has(relation.right, *forms.MOMENTS)
        ):
            return "this gives a moment of a quantity that has no equation"
        is_drawn = "consequence" in cues or self._is_asserted()
        if relation.is_first and "setting" in cues and not is_drawn:
            return "the text introduces this as a model or a case"
        return ""

    def _is_moment_known(self, moment: Node) -> bool:
        """Whether a moment follows from a law that was stated, or from equations."""
        names = chance.quantities_in(*moment.args)
        said = self._view.describe(moment.args[0])
        is_stated = said.mean if moment.op == "E" else said.covariance
        is_linked = self._context.facts.has_a_law(moment.args[0])
        return bool(is_stated or is_linked or any(map(self._context.meanings, names[1:])))

    def is_closed(self, attempt: Attempt) -> bool:
        """Whether the author has declared every name, so that nothing unsaid can save the step."""
        if (
            not attempt.posed
            or attempt.posed.departure
            or attempt.draft.tied
            or self._relation.link.doubt
            or self.reason_to_assume()
            or any(fact.needs or self._is_of_another_case(fact) for fact in attempt.draft.facts)
        ):
            return False
        names = [
            name
            for each in attempt.posed.shaped.statements
            for name in forms.free_names(each)
            if name.text[0] != "?"
        ]
        is_laid_down = all(
            (fact.standing in ("definition", "given") and not fact.passage.implied)
            or fact.is_derived
            for fact in attempt.draft.facts
        )
        if not (names or is_laid_down):
            return False  # Two values for one quantity may belong to two cases.
        nodes = list(walk(*attempt.draft.formulas, *attempt.posed.shaped.statements))
        if any(node.op == "identity" and forms.has(node, "unknown") for node in nodes):
            return False
        indices = {each for node in names for arg in node.args for each in forms.free_names(arg)}
        if not all(self._view.describe(name).covariance for name in attempt.posed.random):
            return False
        is_declared = all(
            self._view.describe(name).source == "declared"
            or (name in indices and len(name.text) == 1)
            or self._is_arbitrary(name)
            or self._view.usage.ever("declared law", name.text)
            for name in names
        )
        return (
            is_declared
            and self._relation.sign in ("=", "rounds to")
            and not any(node.op in ("opt", "constant") or node.text == "unnamed" for node in nodes)
            and not any(node.op == "int" and node.text for node in nodes)
        )

    def _is_of_another_case(self, fact: TextFact) -> bool:
        """Whether the name that gets a value here had other numbers in an earlier paragraph."""
        here, there = self._passage.setting, fact.passage.setting
        is_far = there.paragraph != here.paragraph and here.display - there.display > _WORKED
        is_of_numbers = not forms.free_names(forms.add(fact.right, self._relation.right))
        is_own = self._relation.is_first and fact.left == self._relation.left
        return is_own and is_far and is_of_numbers and fact.standing != "given"

    def _is_arbitrary(self, name: Node) -> bool:
        """Whether the last sentence about a name is no more than "for any matrices A and B"."""
        last = [
            each
            for each in self._view.statements.get(name.text, ())
            if each.position <= self._passage.position and each.setting
        ][-1:]
        return (
            any(
                "arbitrary" in each.properties
                and each.setting
                and each.setting.paragraph == self._passage.setting.paragraph
                and self._passage.position - each.position < _QUANTIFIED
                for each in last
            )
            and not self._passage.cues
        )

    def may_constrain(self, attempt: Attempt) -> bool:
        """Whether a relation that stands alone could be met by the choice of a free name."""
        relation, draft = self._relation, attempt.draft
        if (
            relation.left.op == "name"
            and not self._context.meanings(relation.left)[:1]
            and relation.link.left == 1
            and not self._passage.continues
        ):
            return True
        if (
            not relation.is_first
            or self._passage.implied
            or any(forms.has(side, "deriv", "lim", *forms.MOMENTS) for side in draft.formulas)
        ):
            return False
        left, right = (set(forms.free_names(side)) for side in (draft.left, draft.right))
        is_set = (
            any(not forms.free_names(side) for side in (relation.left, relation.right))
            and left | right
        )
        if (
            relation.left.op == "name"
            and not relation.left.args
            and left.isdisjoint(right)
            and "consequence" not in self._passage.cues
        ):
            return True  # A name gets a new value.
        if (
            right
            and all("size" in self._view.describe(name).properties for name in right)
            and not any(node.text == "rank" for node in walk(draft.left))
        ):
            return False
        sizes = {name for name in left ^ right if "size" in self._view.describe(name).properties}
        is_swapped = (
            sorted(spelled(draft.left)) == sorted(spelled(draft.right))
            and not forms.has(draft.left, "H")
            and all(forms.is_capital(name.text) for name in left)
        )
        if (
            relation.left.op == "name"
            and relation.left.args
            and all(map(forms.is_plain, relation.left.args))
            and any(map(forms.is_plain, right - left))
        ):
            return True  # A function gets a new form, with further parameters.
        is_free = not forms.has(draft.left, "normal") and not any(
            rule.fact.standing == "definition"
            for side in (relation.left, relation.right)
            for name in forms.free_names(side)
            for _, rule in self._context.meanings(name)
        )
        # With a name on the left it may be an update, as `k = k + 1` is.
        if left == right and relation.left.op != "name" and _is_never_met(attempt):
            return False
        return is_free and bool(
            is_set
            or (left ^ right) - sizes
            or "name" in (relation.left.op, relation.right.op)
            or is_swapped
        )

    def has_unused_facts(self, attempt: Attempt, tried: set[TextFact]) -> bool:
        """Whether something was assumed of its names that the draft does not take as given."""
        names = {name for formula in attempt.draft.formulas for name in forms.free_names(formula)}
        unused = {fact for name in names for fact in _unchecked(self._context, name)} - tried
        return any(
            fact.passage is not self._passage
            and fact.sign == "="
            and set(fact.names) <= names | {n for n in fact.names if self._context.meanings(n)}
            for fact in unused
        )


def _is_never_met(attempt: Attempt) -> bool:
    """Whether the sides of an equation differ at every value that its names may take."""
    goal = attempt.posed.goal if attempt.posed and attempt.fails else None
    if goal is None or goal.statement.op is not t.EQ:
        return False
    return is_quickly_proved(goal.about(t.NE(*goal.statement.args)))


@selective
def _unchecked(context: Context, name: Node) -> list[TextFact]:
    """The relations nearby that speak of a name, and that are only assumed or left open."""
    return [
        fact
        for fact in context.facts.about(name)[-20:]
        if fact.standing in ("assumed", "open")
        and not fact.is_rearrangement
        and context.is_near(fact)
        and context.is_usable(fact)
    ]
