"""Whether a relation is a definition, a hypothesis or a step, and if a step, what it claims."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace as changed
from functools import partial

from eefsym.errors import ShapeError
from eefsym.reading.claims import completion
from eefsym.reading.claims.concessions import with_grants, with_other_reading, with_sizes
from eefsym.reading.claims.context import Context, selective
from eefsym.reading.claims.drafts import Draft, chosen
from eefsym.reading.claims.echoes import restoring_edits
from eefsym.reading.claims.edits import Edit
from eefsym.reading.claims.evidence import Evidence
from eefsym.reading.claims.facts import Standing, TextFact
from eefsym.reading.claims.hindsight import earlier_slip
from eefsym.reading.claims.novelty import KNOWN, Novelty
from eefsym.reading.claims.optima import is_sought, stationary
from eefsym.reading.claims.restating import customary_names
from eefsym.reading.claims.routes import distance
from eefsym.reading.claims.rulings import APPROXIMATE, ORDERS, Relation, Ruling
from eefsym.reading.claims.search import Search
from eefsym.reading.claims.slips import Slip, find_slip, nearer_slip, restored_slip, reversed_sign
from eefsym.reading.claims.stance import DEMANDED, Stance
from eefsym.reading.claims.symmetry import asymmetry
from eefsym.reading.claims.trial import Look
from eefsym.reading.claims.wording import Wording
from eefsym.reading.meaning import forms
from eefsym.reading.meaning.customs.information import is_of_laws
from eefsym.reading.meaning.spelling import spelled
from eefsym.reading.tree import Node, walk

SlipFinder = Callable[[Search, Callable[[Slip], bool]], Slip | None]

_SMALL = 80  # symbols, in a step that is worth the prover's time though no number could be had
_HURRIED = 2  # the effort in a book, where such a step is not worth it
_SAME_NAMES = 0.45  # the distance of a draft that has the same names on both sides
_EQUATIONS = ("=", "\\propto", "rounds to")
_CHECKED = (*_EQUATIONS, *ORDERS, "\\neq", "\\succeq", "\\succ")
# By the other reading of one of these, a step may hold though it has lost a transpose or a square.
_MAY_HIDE_A_SLIP = frozenset({"reach of tr", "reach of det", "reach of E", "power after E"})
_DEFINITION = Ruling("definition", "definition")


class Judge:
    """The judge of one relation. `givens` are the facts that the author marked as given."""

    def __init__(self, relation: Relation, context: Context, givens: Sequence[TextFact]) -> None:
        self._relation, self._context, self._passage = relation, context, context.passage
        self._written = written = _as_written(relation, context)
        self._search = Search(written, context, relation.head, givens)
        self._novelty, self._stance = Novelty(relation, context), Stance(relation, context)
        self._evidence = Evidence(relation, written, context)
        self._wording = Wording(relation, written, context)
        self._is_approximate = relation.link.sign in APPROXIMATE

    def rule(self) -> Ruling:
        relation, novelty = self._relation, self._novelty
        if ruling := self._without_search():
            return ruling
        is_equation = relation.sign == "=" and relation.link.sign not in ("!=", *APPROXIMATE)
        is_new_left = is_equation and relation.is_first and novelty.is_new(relation.left)
        is_new = is_new_left or (is_equation and novelty.is_new(relation.right, is_on_right=True))
        is_unsure = is_new and not is_new_left and self._is_familiar(relation.right)
        may_be_solved = is_new and novelty.may_be_solved()
        is_customary = is_new_left and self._is_customary()
        if is_new and not (is_unsure or may_be_solved or is_customary):
            return self._asymmetric() or self._defining()
        if found := self._search.find():
            if self._search.is_far_fetched() and (slip := self._slip(nearer_slip)):
                return self._wording.blamed(slip)
            ruling = self._wording.accepted(found, self._search)
            # Whatever else it needs, the first equation for a name tells later steps what it is.
            is_first = is_new_left and ruling.standing == "follows"
            return changed(ruling, standing="definition") if is_first and ruling.assumes else ruling
        if (is_unsure or is_customary) and not may_be_solved:
            is_a_law = is_customary and any(map(forms.is_density, walk(self._written.left)))
            if is_a_law and (ruling := self._conceded_or_blamed()):
                return ruling
            sign = "=:" if is_unsure else ":="
            reason = f"this may be a claim; write {sign} if it is a definition"
            return Ruling("assumed", "definition", reason)
        ruling = self._inherited() or self._conceded_or_blamed()
        return ruling or self._asymmetric() or self._without_proof(is_new)

    def _without_search(self) -> Ruling | None:
        relation, link = self._relation, self._relation.link
        is_name = relation.is_first and relation.left.op != "fault"
        if faults := [side.text for side in (relation.left, relation.right) if side.op == "fault"]:
            is_new = is_name and relation.sign == "=" and self._novelty.is_new(relation.left)
            return self._defining() if is_new else Ruling("unread", "open", faults[0])
        if relation.sign not in _CHECKED:
            return Ruling("unread", "open", f"the relation {relation.sign} is not checked")
        is_labelled = link.doubt.startswith("an equation with a label") and relation.is_first
        if is_labelled and relation.left.op == "name" and not self._novelty.is_new(relation.left):
            return Ruling("assumed", "open", link.doubt)
        if link.sign == "!=" and not self._passage.implied:
            return Ruling("assumed", "assumed", DEMANDED)
        return None

    def _is_familiar(self, name: Node) -> bool:
        return self._novelty.was_mentioned(name) or is_of_laws(name)

    def _is_customary(self) -> bool:
        """Whether a new name on the left, such as `I(X;Y)`, has a meaning in the field."""
        left = self._novelty.target(self._written.left) or self._written.left
        return (
            "(" in left.text
            and "definition" not in self._passage.cues
            and not self._context.view.usage.ever("declares")
            and left in customary_names(self._written, self._context)
        )

    def _defining(self) -> Ruling:
        """A new name, unless the equation may as well say something of a known one."""
        if self._relation.is_first and (subject := self._novelty.subject()):
            reason = f"this may be a claim about {subject}; write := if it is a definition"
            return Ruling("assumed", "open" if subject == KNOWN else "definition", reason)
        return _DEFINITION

    def _asymmetric(self) -> Ruling | None:
        if self._is_doubtful() or not (slip := asymmetry(self._search)) or not slip.edit:
            return None
        left = spelled(self._written.left)
        hint = f"{left} is symmetric, and the right side is so only {slip.edit.widened()}"
        return changed(self._wording.blamed(slip), hint=hint)

    def _is_doubtful(self) -> bool:
        """Whether the relation is of a kind in which a small edit shows no slip."""
        relation = self._relation
        return bool(relation.link.doubt or relation.skips or relation.gap or self._is_approximate)

    def _inherited(self) -> Ruling | None:
        """A step that only carries on from a slip is no second finding."""
        relation, context = self._relation, self._context
        if relation.sound is not None:
            found = self._search.of(changed(self._written, left=relation.sound)).find(0.25)
            if found and not self._stance.is_closed(found):
                reason = "this side is right again, after the slip just before it"
                return Ruling(
                    "undecided", "open", reason, as_meant=(relation.sound, relation.right)
                )
        names = forms.free_names(relation.left) + forms.free_names(relation.right)
        is_next, is_named = _slips_before(context, names)
        is_next = is_next and relation.is_first
        if not (is_next or is_named):
            return None
        found = self._search.of(self._written, context.with_wrong()).find(0.3, has_premises=is_next)
        wrong = [fact for fact in (found.draft.facts if found else ()) if fact.standing == "wrong"]
        if not wrong:
            return None
        if wrong[0].passage.position < context.passage.position - 1 and (
            slip := self._slip(partial(find_slip, leads=self._search.leads(1)))
        ):
            # A wrong equation and a right one together imply anything.
            grounds = slip.attempt.draft.facts
            if all(fact.place.line > wrong[0].place.line for fact in grounds):
                return self._wording.blamed(slip)
        reason = f"this follows from line {wrong[0].place.line}, which seems to be wrong"
        return Ruling("undecided", "wrong", reason)

    def _conceded_or_blamed(self) -> Ruling | None:
        """The step under another reading or an ordinary property, or else as a slip."""
        search = self._search
        if flipped := with_other_reading(search):
            is_only = not any(each.posed and not each.posed.departure for each in search.closest())
            if is_only or not (kinds := sorted(flipped.draft.flipped & _MAY_HIDE_A_SLIP)):
                return self._wording.accepted(flipped, search)
            reason = f"this holds only by the less likely {' and the '.join(kinds)}; add brackets"
            return Ruling("unread", "open", reason)
        granted = with_grants(search) or with_sizes(search)
        is_excused = bool(granted and not self._evidence.is_far_fetched(granted))
        if slip := self._slip(partial(self._anywhere, is_plain=is_excused), is_excused):
            return self._wording.blamed(slip)
        return self._wording.accepted(granted, search) if granted else None

    def _anywhere(
        self, search: Search, is_convincing: Callable[[Slip], bool], is_plain: bool
    ) -> Slip | None:
        """A slip in the step, or in an unchecked line that it is drawn from."""
        own = find_slip(search, is_convincing, is_plain)
        if not (own or is_plain):
            own = restored_slip(search, self._variants(), is_convincing)
        return own and (earlier_slip(own, search, self._relation, is_convincing) or own)

    def _variants(self) -> Iterator[tuple[Edit, str, Draft]]:
        relation, context = self._relation, self._context
        for edit in restoring_edits(context, chosen(relation.right)):
            yield edit, "right", _as_written(changed(relation, right=edit.result), context)
        for edit in restoring_edits(context, chosen(relation.left)) if relation.is_first else ():
            yield edit, "left", _as_written(changed(relation, left=edit.result), context)

    def _slip(self, find: SlipFinder, is_excused: bool = True) -> Slip | None:
        relation, search = self._relation, self._search
        is_supposed = relation.is_first and bool(self._stance.reason_to_assume())
        is_continued = relation.implies and bool(self._context.equal_to(relation.left))
        # Among definitions, a line such as f'(x) = ... defines nothing if f is known.
        is_listed = self._passage.cues[-1:] == ("definition",) and forms.has(relation.left, "deriv")
        is_free = is_supposed and not (is_continued or is_listed)
        is_asked = relation.is_first and "question" in self._passage.tones
        if self._is_doubtful() or self._stance.is_set_to_zero() or is_asked:
            return None
        if relation.sign not in _EQUATIONS:
            if is_supposed or is_excused:
                return None
            return reversed_sign(search) or restored_slip(
                search, self._variants(), self._is_bound_by
            )
        # After "if", an equation is a condition on its names, however like an identity it is.
        is_like_an_identity = (
            distance(self._written) <= _SAME_NAMES and "conditional" not in self._passage.cues
        )
        if is_free and not (is_like_an_identity or self._novelty.may_be_solved()):
            return None

        def is_convincing(slip: Slip) -> bool:
            has_facts = slip.mended.draft.facts
            is_claim = not is_free or (
                self._evidence.solves(slip) if has_facts else is_like_an_identity
            )
            return is_claim and self._evidence.is_convincing(slip)

        return find(search, is_convincing)

    def _is_bound_by(self, slip: Slip) -> bool:
        """A false inequality may hold at a few points, so the mended one has to be proved."""
        is_proved = slip.attempt.fails and self._search.is_proved_if_positive(slip.mended)
        return is_proved and self._evidence.is_convincing(slip)

    def _without_proof(self, is_new: bool) -> Ruling:
        stance, novelty, tried = self._stance, self._novelty, self._search.refused
        closed = [
            attempt
            for attempt in self._search.closest()
            if attempt.look is not Look.UNDEFINED
            and stance.is_closed(attempt)
            and not stance.has_unused_facts(attempt, tried)
        ]
        if closed and not self._is_approximate:
            if closed[0].fails and stance.may_constrain(closed[0]):
                reason = "this is false in general, so it was taken for a hypothesis"
                return Ruling("assumed", "open", reason)
            if not (is_new or novelty.is_named_anew()):
                standing = "wrong" if closed[0].fails else "open"
                return self._wording.claim(closed[0], standing, may_be_refuted=True)  # type: ignore[arg-type]
        if is_new and novelty.was_free():
            # With no word to lay it down, it may as well be a wrong solution.
            is_laid_down = self._passage.cues[-1:] not in ((), ("consequence",))
            kept: Standing = "open" if novelty.is_solved_for() and not is_laid_down else "assumed"
            return Ruling("assumed", kept, "this fixes a name that was free until here")
        if is_new and (is_sought(self._passage) or stationary(self._relation.left, self._context)):
            return Ruling("assumed", "definition", "this was not found to be where the slope is 0")
        if is_new or novelty.is_named_anew():
            return self._defining()
        if self._is_approximate:
            return Ruling("unread", "open", "an approximation is not checked")
        if reason := stance.weak_reason_to_assume():
            return Ruling("assumed", "assumed", reason)
        return self._left_open()

    def _left_open(self) -> Ruling:
        attempts = self._search.closest()
        unseen = [
            each
            for each in attempts
            if each.posed
            and each.look in (Look.BLIND, Look.DOUBTFUL)
            and distance(each.draft) < 1.5
            and all(map(self._context.is_near, each.draft.facts))
            and len(each.draft.premises) <= len(self._written.premises)
            and each.draft.left.size + each.draft.right.size < _SMALL
        ]
        if unseen and self._context.effort > _HURRIED:
            return self._wording.unseen(unseen[0], self._search)
        first = self._search.as_written
        if all(each.look is Look.UNDEFINED for each in attempts):
            return Ruling("unread", "open", "a side has no value at general sizes and values")
        if not any(each.posed for each in attempts) and first.error:
            is_declared = all(
                self._context.view.describe(name).source == "declared"
                for formula in self._written.formulas
                for name in forms.free_names(formula)
            )
            is_clear = not (self._relation.link.doubt or self._evidence.is_unclear(is_misfit=True))
            if isinstance(first.error, ShapeError) and is_declared and is_clear:
                return Ruling("ill-formed", "wrong", first.error.cause)
            return Ruling("unread", "open", first.error.cause)
        reason = (
            self._relation.link.doubt
            or "this does not follow from what was read; if it is a hypothesis, "
            "end its line with `% eefsym: given`"
        )
        return Ruling("undecided", "open", reason)


def _as_written(relation: Relation, context: Context) -> Draft:
    """An entry is tied to its array, unless it has an equation of its own."""
    left, right = (completion.completed(context, side) for side in (relation.left, relation.right))
    written = Draft(left, relation.sign, right, relation.conditions)
    linked = written.having(completion.with_entries(context, written.formulas))
    has_own = any(
        context.meanings(name)
        for side in written.formulas
        for name in forms.free_names(side)
        if name.args and name not in walk(*linked.formulas)
    )
    return written if has_own else linked


@selective
def _slips_before(context: Context, names: tuple[Node, ...]) -> tuple[bool, bool]:
    """Whether a slip stands just before, and whether a recent one is about one of the names."""
    wrong = [fact for fact in context.facts.all[-40:] if fact.standing == "wrong"]
    is_next = any(fact.passage.position >= context.passage.position - 3 for fact in wrong)
    return is_next, any(name in fact.names[:1] for fact in wrong for name in names)
