"""The search for a draft under which a step holds, the likeliest first."""

from collections.abc import Sequence
from dataclasses import dataclass, replace as changed
from heapq import heappop, heappush
from itertools import count, islice

from eefsym.reading.claims.attempts import Attempt, Attempts, with_positive_scalars
from eefsym.reading.claims.context import Context
from eefsym.reading.claims.drafts import Draft, chosen
from eefsym.reading.claims.edits import with_a_sign_changed
from eefsym.reading.claims.facts import TextFact
from eefsym.reading.claims.routes import Move, Moves, Route, distance
from eefsym.reading.claims.rulings import ORDERS
from eefsym.reading.claims.trial import is_quickly_proved
from eefsym.reading.claims.validity import is_in_force
from eefsym.reading.meaning import forms
from eefsym.reading.tree import Node

_ROUTES = 1.2  # times the effort: the routes that are taken further
_GUESSED = 0.8  # times the effort: the drafts that are posed because their sketch passes
_UNGUESSED = 0.6  # times the effort: the drafts that are posed though their sketch says nothing
_SIGNS = (3, 12)  # the terms whose sign is changed to test a draft: without a sketch, and with one
_FEW = 3  # sure facts, which can be trusted to belong together
_PATIENCE = 5  # routes, after which a name that is still on one side only will stay there
_ASKED = 3  # further drafts of an inequality that the prover is asked about
_TOO_LONG = 120  # symbols, beyond which a search does not ask the prover about an inequality
_SURER = 2  # drafts that are tried in place of one that rests on an unchecked line
_NEAR = 2.5  # the distance beyond which the sides of a draft are hardly meant to be equal


@dataclass(eq=False)
class Lead:
    """A route with the guess at its draft, and the attempt once that is made."""

    route: Route
    guess: bool | None
    attempt: Attempt | None = None
    is_taken_further: bool = False  # whether the routes that are one move longer were made


def _has_caveats(lead: Lead) -> bool:
    return any(fact.needs or fact.grants for fact in lead.route.draft.facts)


class Search(Attempts):
    """`leads` has each route that was seen, and `found` the one whose draft holds.

    With `recast`, the search starts from the claim that this makes of the step.
    """

    def __init__(
        self,
        written: Draft,
        context: Context,
        head: Node,
        givens: Sequence[TextFact],
        recast: Move | None = None,
    ) -> None:
        super().__init__(written, context, head, givens)
        self.context = context
        self._moves = Moves(recast(written) if recast else written, context, head, givens)
        if recast:
            start = self._moves.start
            self._moves.start = changed(start, moves=(recast, *start.moves))
        self._leads: dict[object, Lead] = {}
        self.found: Lead | None = None
        self._unproved: list[Lead] = []  # inequalities that hold at each point that was tried

    def of(self, written: Draft, context: Context | None = None) -> "Search":
        """A search for another step in the same place."""
        return Search(written, context or self.context, self._head, self._givens)

    def find(self, share: float = 1, has_premises: bool = True) -> Attempt | None:
        """A draft that holds, for a `share` of the usual effort."""
        if not self._first_found(share, has_premises):
            return None
        assert self.found
        if share == 1 and self.written.sign == "=" and _has_caveats(self.found):
            first = self.first_lead
            if not first.is_taken_further:
                self._further(first, has_premises)
            surer = (each for each in self.leads() if each.guess and not _has_caveats(each))
            for lead in islice(surer, _SURER):
                if self._holds(lead):
                    break
        return self.found.attempt

    def _first_found(self, share: float, has_premises: bool) -> Attempt | None:
        effort = share * self.context.effort
        start = self._moves.start
        first = self._leads[start.draft.key] = Lead(start, None)
        if self._holds(first, is_as_written=True):
            return first.attempt
        first.guess = self.guess(start.draft)
        guessed, unguessed = 1 + _GUESSED * effort, 1 + _UNGUESSED * effort
        order = count()
        pending = [(0.0, next(order), first)]
        for taken in range(2 + int(_ROUTES * effort)):
            is_hopeless = taken == _PATIENCE and all(
                each.route.distance >= 1 or (each.route.draft.assumed and not each.guess)
                for each in self._leads.values()
            )
            if not pending or is_hopeless:
                break
            lead = heappop(pending)[-1]
            is_open = not lead.attempt and lead.guess is not False and lead.route.distance < _NEAR
            if is_open and (unguessed := unguessed - 1) >= 0 and self._holds(lead):
                return lead.attempt
            if lead.attempt and lead.attempt.holds and lead not in self._unproved:
                continue
            further = self._further(lead, has_premises)
            # Once a sketch passes, so do those of the drafts that come of it.
            for each in [own for own in further if own.guess and not lead.guess][:2]:
                if (guessed := guessed - 1) >= 0 and self._holds(each):
                    return each.attempt
            for each in further:
                if each in self._unproved or not (each.attempt and each.attempt.holds):
                    heappush(pending, (each.route.rank, next(order), each))
        last = self._moves.written_out(start)
        whole = self._leads.setdefault(last.draft.key, Lead(last, None))
        for lead in (*self.leads(1), whole):
            if self._holds(lead):
                return lead.attempt
        self.found = next(iter(self._unproved), None)
        return self.found.attempt if self.found else None

    def _further(self, lead: Lead, has_premises: bool) -> list[Lead]:
        found, lead.is_taken_further = [], True
        for route in sorted(self._moves.after(lead.route, has_premises), key=lambda own: own.rank):
            if route.draft.key not in self._leads:
                guess = self.guess(route.draft) if route.distance < 2 * _NEAR else False
                found.append(self._leads.setdefault(route.draft.key, Lead(route, guess)))
        return found

    def _holds(self, lead: Lead, is_as_written: bool = False) -> bool:
        if not self.attempt_of(lead).holds:
            return False
        if lead.route.draft.facts and not is_as_written and self._is_blind_to_a_term(lead):
            self._leads.pop(lead.route.draft.key, None)
            return False
        if self.written.sign in ORDERS and self._may_be_luck(lead):
            return False
        self.found = lead
        return True

    def _may_be_luck(self, lead: Lead) -> bool:
        """A false inequality may hold at a few points, so the prover is asked about it."""
        if lead in self._unproved or self._unproved[_ASKED:]:
            return True
        if self.is_proved_if_positive(self.attempt_of(lead)):
            return False
        self._unproved.append(lead)
        return True

    def is_proved_if_positive(self, attempt: Attempt) -> bool:
        if sum(each.size for each in attempt.draft.formulas) > _TOO_LONG:
            return False
        kindest = self.attempt(with_positive_scalars(attempt, self.context)).posed
        return kindest is not None and is_quickly_proved(kindest.goal)

    def _is_blind_to_a_term(self, lead: Lead) -> bool:
        """Whether the draft would hold with the sign of a term changed too.

        Its facts then make that term 0. They are a special case, or do not belong together.
        """
        facts = lead.route.draft.facts
        if len(facts) <= _FEW and all(map(self._is_sure, facts)):
            return False
        if any(fact.right == forms.ZERO and self._is_sure(fact) for fact in facts):
            return False  # The author has just said that a term vanishes.
        written, is_sketched = self.written, self.guess(lead.route.draft)
        if written.sign == "\\propto" or forms.has(
            forms.add(*written.formulas), "constant", "order"
        ):
            return False
        for right in islice(with_a_sign_changed(chosen(written.right)), _SIGNS[bool(is_sketched)]):
            draft = changed(lead.route.retraced(changed(written, right=right)), sign="=")
            is_new = draft.right != lead.route.draft.right
            if is_new and (not is_sketched or self.guess(draft)) and self.attempt(draft).holds:
                return True
        return False

    def _is_sure(self, fact: TextFact) -> bool:
        """Whether a fact holds in general, or was laid down for this very step."""
        passage = self.context.passage
        if fact.standing == "given" or fact.is_derived:
            return True
        if (
            fact.passage.role == "inline"
            and fact.passage.setting.sentence == passage.setting.sentence
        ):
            return is_in_force(fact, passage)
        return fact.standing == "definition" and bool(forms.free_names(fact.right))

    @property
    def opens_a_chain(self) -> bool:
        return self._moves.premises.is_first

    def is_far_fetched(self) -> bool:
        """Whether the draft that was found rests on a custom or on a lapsed value."""
        facts = self.found.route.draft.facts if self.found else ()
        return any(fact.is_custom or not is_in_force(fact, self.context.passage) for fact in facts)

    def attempt_of(self, lead: Lead) -> Attempt:
        lead.attempt = lead.attempt or self.attempt(lead.route.draft)
        return lead.attempt

    @property
    def first_lead(self) -> Lead:
        return next(iter(self._leads.values()))

    @property
    def as_written(self) -> Attempt:
        return self.attempt_of(self.first_lead)

    @property
    def refused(self) -> set[TextFact]:
        """The facts that were tried in a draft that is false."""
        return {
            fact
            for lead in self._leads.values()
            if (lead.attempt.fails if lead.attempt else lead.guess is False)
            for fact in lead.route.draft.facts
        }

    def leads(self, most: int | None = None) -> list[Lead]:
        """The leads whose sides have most in common. The price of a route counts for less here."""
        return sorted(
            self._leads.values(), key=lambda lead: lead.route.rank - 0.4 * lead.route.cost
        )[:most]

    def closest(self, most: int | None = None) -> list[Attempt]:
        """The failed attempts whose sides have the most names in common."""
        made = [lead.attempt for lead in self._leads.values() if lead.attempt]
        return sorted(made, key=lambda each: distance(each.draft))[:most]

    def lead_along(self, route: Route) -> Lead:
        """The lead to which the moves of another search take this step."""
        draft = route.retraced(self.written)
        return self._leads.get(draft.key) or Lead(changed(route, draft=draft), self.guess(draft))

    def near_misses(self, most: int) -> list[Lead]:
        """The leads with a failed attempt that a property or a size might save."""
        leads = [
            lead
            for lead in self.leads()
            if lead.attempt
            and lead.attempt.posed
            and lead.guess is not False
            and lead.route.distance < _NEAR
        ]
        passing = sorted((lead for lead in leads if lead.guess), key=lambda lead: lead.route.cost)
        ranked = [*passing[:2], *(lead for lead in leads if not lead.guess)]
        return ranked[:most]
