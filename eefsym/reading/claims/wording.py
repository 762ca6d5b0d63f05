"""A draft as a ruling: the claim for the prover, with all that it takes for granted."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace as changed
from itertools import islice

from eefsym.errors import InputError
from eefsym.reading.claims import unfolding
from eefsym.reading.claims.attempts import Attempt, Attempts, ambiguities_in, with_positive_scalars
from eefsym.reading.claims.caveats import differentiates_a_value, inverts_singular, needs_radians
from eefsym.reading.claims.concessions import in_stated_ranges
from eefsym.reading.claims.context import Context
from eefsym.reading.claims.convergence import with_convergence
from eefsym.reading.claims.drafts import Draft, Grant, Posed, chosen, pose, with_names
from eefsym.reading.claims.edits import Edit
from eefsym.reading.claims.evidence import Evidence
from eefsym.reading.claims.facts import Standing, TextFact
from eefsym.reading.claims.rulings import ORDERS, Relation, Ruling
from eefsym.reading.claims.search import Search
from eefsym.reading.claims.slips import Slip, find_slip
from eefsym.reading.claims.stance import Stance
from eefsym.reading.claims.stated_ranges import within_ranges
from eefsym.reading.claims.tacit_grants import tacit_grants
from eefsym.reading.claims.tacit_indices import (
    random_counter,
    tacit_differences,
    tacit_other_members,
)
from eefsym.reading.claims.tacit_laws import doubtful_moments, held_despite_a_prior, tacit_whiteness
from eefsym.reading.claims.ties import (
    held_arguments,
    tacit_constants,
    tacit_independence,
    tacit_integrands,
    tacit_reals,
    tied_names,
)
from eefsym.reading.claims.trial import Look, is_quickly_proved, look_at, vanishes
from eefsym.reading.claims.validity import repeats_what_holds, rivals_in, still_holds
from eefsym.reading.meaning import forms
from eefsym.reading.meaning.forms import ONE
from eefsym.reading.meaning.notation import OF_DENSITIES
from eefsym.reading.meaning.spelling import spelled
from eefsym.reading.meaning.symbols import kind_of
from eefsym.reading.tree import Node, replace, walk
from eefsym.terms import Goal
from eefsym.tex.layout.chains import UNMATCHED
from eefsym.tex.layout.vocabulary import CONVERSES

# The ambiguities that custom settles, so that a step need hold in the likelier reading only.
_CUSTOMARY = frozenset({
    OF_DENSITIES, "reach of a derivative", "reach of E", "power after E", "reach of a sum",
    "reach of a product", "reach of a wave", "reach of tr", "reach of det", "weighted norm",
})  # fmt: skip
_TOTAL = re.compile(r"\\[dt]?frac ?\{(\\math\w+\{)?d")


class Wording:
    """The rulings on one relation, which stands as `written`."""

    def __init__(self, relation: Relation, written: Draft, context: Context) -> None:
        self._relation, self._written, self._context = relation, written, context
        self._view, self._passage = context.view, context.passage
        self._stance, self._evidence = (
            Stance(relation, context),
            Evidence(relation, written, context),
        )

    def accepted(self, found: Attempt, search: Search) -> Ruling:
        assert found.posed
        draft, posed = found.draft, found.posed
        if self._stance.is_set_to_zero() and any(
            fact.passage is self._passage
            and fact.standing == "assumed"
            and not fact.is_custom
            and (fact.left in self._written.formulas or forms.has(self._relation.head, "deriv"))
            for fact in draft.facts
        ):
            return Ruling("assumed", "assumed", "a derivative is set to zero")
        if self._passage.implied in CONVERSES and not self._has_converse(search, draft):
            return Ruling(
                "undecided",
                "open",
                "the relation before the arrow was not found to follow from this one",
            )
        grants = set(draft.grants) | {(name, "scalar") for name in posed.demoted}
        if posed.departure:
            if not self._relation.link.doubt and search.found and (slip := find_slip(search)):
                return self.blamed(slip)
            is_fresh = self._has_fresh_sizes(posed) and all(map(self._context.is_near, draft.facts))
            if is_fresh and not self._evidence.is_unclear(is_misfit=True):
                return Ruling("ill-formed", "wrong", posed.departure.cause)
            grants |= self._reshaped(posed)
        if (bounded := in_stated_ranges(found, search)) and bounded.posed:
            found, draft, posed = bounded, bounded.draft, bounded.posed
        is_ordered = draft.sign in ORDERS and search.is_proved_if_positive(found)
        if look_at(posed.goal, is_signed=True) is Look.FAILS or (
            is_ordered and not is_quickly_proved(posed.goal)
        ):
            signed = self._positive(search, found, is_ordered)
            if signed is None:
                return self.claim(
                    found,
                    "wrong" if self._stance.is_closed(found) else "open",
                    may_be_refuted=self._stance.is_closed(found),
                )
            if is_ordered and search.attempt(changed(signed.draft, sign="=")).holds:
                return Ruling("undecided", "open", "this holds only where its sides are equal")
            found, grants = signed, grants | signed.draft.grants
        readings = list(self._readings(search, found))
        found, bounds = with_convergence(found, search)
        grants |= found.draft.grants
        standing: Standing = "follows" if draft.facts or grants or bounds else "identity"
        ruling = self.claim(
            found,
            standing,
            grants=grants,
            may_be_refuted=self._stance.is_closed(found)
            and not (grants or bounds or readings)
            and not self._stance.may_constrain(found),
        )
        if any(fact.needs or fact.grants for fact in ruling.rests_on) and not grants:
            ruling = self._without_facts(ruling)
        return ruling.needing([*readings, *bounds], ()) if ruling.kind == "claim" else ruling

    def _without_facts(self, ruling: Ruling) -> Ruling:
        """A name under a sum is written out in case it hides the index. If the step holds with
        the name too, it needs nothing of a doubtful equation for it."""
        written = self._written
        if written.sign != "=" or any(fact.is_custom for fact in ruling.rests_on):
            return ruling
        with suppress(InputError):
            posed = pose(written, self._view, is_strict=True)
            is_plain = not (posed.demoted or any(tied_names(written, posed, self._context)))
            is_plain = is_plain and not vanishes(posed.goal)
            if is_plain and look_at(posed.goal) is Look.HOLDS and is_quickly_proved(posed.goal):
                bare = self.claim(Attempt(written, Look.HOLDS, posed), "identity")
                if bare.kind == "claim" and not bare.assumes:
                    return changed(ruling, standing="identity", assumes=(), rests_on=())
        return ruling

    def unseen(self, attempt: Attempt, search: Search) -> Ruling:
        """A draft of which floating point could tell nothing, for the prover to try."""
        kinder, bounds = with_convergence(attempt, search)
        ruling = self.claim(kinder, "open" if kinder is attempt else "follows")
        return ruling.needing(bounds, ()) if ruling.kind == "claim" else ruling

    def _readings(self, search: Search, found: Attempt) -> Iterator[str]:
        """How each ambiguous part, such as `a/2b`, has to be read, unless custom settles that."""
        draft = found.draft
        for kind in ambiguities_in(draft, found.posed):
            if kind in _CUSTOMARY and (kind not in draft.flipped or kind == OF_DENSITIES):
                continue
            other = search.attempt(changed(draft, flipped=draft.flipped ^ {kind}))
            is_rival = other.look is Look.FAILS or (kind in draft.flipped and not other.holds)
            if is_rival and other.posed and not other.posed.departure:
                parts = (node for node in walk(*draft.formulas) if node.op == "either")
                part = next((each for each in parts if each.text == kind), None)
                meant = part and spelled(chosen(part, draft.flipped))
                yield f"given {meant} is meant" if meant else f"given the {kind} that fits"

    def _has_converse(self, search: Search, found: Draft) -> bool:
        before = next(
            (
                fact
                for fact in reversed(self._context.facts.all[-5:])
                if fact.passage is not self._passage
            ),
            None,
        )
        if before is None or not self._relation.is_first:
            return True
        this = Node("relation", (self._written.left, self._written.right), self._written.sign)
        others = (each.relation for each in found.assumed if each.passage.role == "inline")
        others = (each for each in others if each != before.relation)
        converse = Draft(before.left, before.sign, before.right, (this, *others))
        return any(
            search.of(converse).attempt(draft).holds
            for draft in (
                converse,
                unfolding.written_out(self._context, converse, skipped=[before]),
            )
        )

    def _positive(self, search: Search, found: Attempt, asks: bool) -> Attempt | None:
        """The draft with as few scalars positive as make it hold for either sign of the others.

        If it `asks`, the prover has to agree that a scalar can be spared.
        """

        def holding(grants: frozenset[Grant]) -> Attempt | None:
            attempt = search.attempt(changed(found.draft, grants=grants))
            goal = attempt.posed and attempt.posed.goal
            holds = goal is not None and look_at(goal, is_signed=True) is Look.HOLDS
            return attempt if goal and holds and (not asks or is_quickly_proved(goal)) else None

        kept = with_positive_scalars(found, self._context).grants
        added = sorted(kept - found.draft.grants, key=str)
        best = holding(kept) if added else None
        for grant in added if best else ():
            if fewer := holding(kept - {grant}):
                best, kept = fewer, kept - {grant}
        return best

    def claim(
        self,
        attempt: Attempt,
        standing: Standing,
        grants: "set[Grant] | None" = None,
        may_be_refuted: bool = False,
    ) -> Ruling:
        if (link := self._relation.link).doubt == UNMATCHED and not attempt.holds:
            return Ruling("unread", "open", f"{UNMATCHED}; they were read as {link.source}")
        assert attempt.posed
        draft = attempt.draft
        if inverts_singular(draft, self._view):
            return Ruling("undecided", "open", "this inverts a matrix that is said to be singular")
        if differentiates_a_value(self._written, draft):
            return Ruling("undecided", "open", "a value at one point does not give the slope there")
        if needs_radians(draft, self._view):
            return Ruling("undecided", "open", "the angles are said to be in degrees")
        if counter := random_counter(draft, attempt.posed, self._context):
            return Ruling("unread", "open", f"the random index {spelled(counter)} is not read")
        held = set(self._held(attempt))
        tacit = tacit_grants(draft, attempt.posed, self._view) if standing != "wrong" else set()
        tacit |= set(tacit_reals(draft, self._context))
        tacit |= held | set(tacit_independence(draft, attempt.posed, self._context))
        if draft.left == draft.right and draft.left.op == "differential":
            tacit = {each for each in tacit if each[1] != "constant" or each in held}  # None moved.
        for name, word in sorted({*tacit, *(grants or ())}, key=str):
            if word in self._view.describe(name).denied:
                reason = f"this needs {spelled(name)} to be {word}, which the text denies"
                return Ruling("undecided", "open", reason)
        if name_held := held_despite_a_prior(draft, {*tacit, *draft.grants}, self._view):
            reason = f"this needs {spelled(name_held)} to be constant, but the text gives it a law"
            return Ruling("undecided", "open", reason)
        assumes = {
            _declaration(name, word)
            for name, word in (*(grants or ()), *draft.grants, *tacit)
            if word not in self._view.describe(name).properties
        }
        assumes |= {_sized(attempt.posed, unknown, letter) for unknown, letter in draft.sizes}
        overtaken = [first for first, _ in rivals_in(draft.assumed)]
        assumes |= {
            f"given {spelled(fact.left)} {fact.sign} {spelled(fact.right)}"
            for fact in draft.facts
            if fact.standing != "given"
            and (fact in overtaken or not still_holds(fact, self._context, draft.facts))
            and (fact in overtaken or not repeats_what_holds(fact, self._context))
        }
        assumes |= {
            f"{spelled(name)} \\sim N({spelled(said.mean)}, {spelled(said.covariance)})"
            for name in attempt.posed.random
            if (said := self._view.describe(name)).mean
            and said.covariance
            and "gaussian" in said.properties
            and not self._view.usage.ever("declared law", name.text)
            and any(rule.fact.standing == "definition" for _, rule in self._context.meanings(name))
        }
        assumes |= set(tacit_differences(draft, attempt.posed, self._view))
        doubts = {
            *doubtful_moments(attempt.posed, self._view),
            *tacit_other_members(draft, self._context),
        }
        if doubts and standing == "wrong":
            return Ruling("undecided", "open", f"the text leaves this open: {min(doubts)}")
        assumes |= doubts
        assumes |= set(tacit_whiteness(draft, attempt.posed, self._view))
        assumes |= {
            need for fact in draft.facts if not self._is_line_above(fact) for need in fact.needs
        }
        # To use an earlier line is to need what that one does.
        drawn = (fact for fact in draft.facts if fact.standing != "definition")
        assumes |= {
            each
            for fact in drawn
            if fact.passage is self._passage or not self._is_line_above(fact)
            for each in fact.grants
            if fact.passage is self._passage or not each.startswith("given ")
        }
        is_repeated = any(
            (fact.left, fact.right) == self._written.formulas[:2]
            and fact.passage.position < self._passage.position
            for fact in draft.facts
        )
        if f"given {link.source}" in assumes and standing != "wrong" and not is_repeated:
            return Ruling("undecided", "open", "this follows only from what rests on itself")
        if link.doubt == UNMATCHED:
            assumes.add(f"given the brackets match as in {link.source}")
        goal = with_names(draft, attempt.posed, self._view)
        return Ruling(
            "claim",
            standing,
            "",
            goal,
            tuple(sorted(assumes)),
            may_be_refuted and not (held or doubts or self._evidence.is_unclear()),
            rests_on=draft.facts,
            rounded=self._unrounded(draft),
        )

    def _unrounded(self, draft: Draft) -> Goal | None:
        if draft.sign == "rounds to":
            with suppress(InputError):
                return pose(changed(draft, sign="="), self._view).goal
        return None

    def _held(self, attempt: Attempt) -> Iterator[Grant]:
        """The names that the reading holds fixed, where the author may have meant them to vary."""
        draft, source = attempt.draft, self._relation.link.source
        yield from tacit_integrands(draft, self._context)
        if "\\partial" not in source and "\\nabla" not in source:
            yield from tacit_constants(draft, self._context)
        else:
            # A partial derivative holds other names fixed, but not one member of a sequence alone.
            unrolled = {old.text for old, _ in draft.rewrites if old.op == "name" and old.args}
            yield from (
                (name, word)
                for name, word in tacit_constants(draft, self._context)
                if name.text in unrolled
            )
        if "\\partial" in source and _TOTAL.search(source):
            yield from held_arguments(draft)
        calls = (
            node for node in walk(self._relation.head) if node.op == "name" and "(" in node.text
        )
        for call in islice(calls, bool(draft.moving)):
            if not set(call.text) & set("|;"):
                names = forms.free_names(forms.add(draft.left, draft.right))
                others = (name for arg in call.args for name in forms.free_names(arg)[:1])
                yield from (
                    (name, "constant")
                    for name in others
                    if name in names and name.text not in draft.moving
                )

    def _is_line_above(self, fact: TextFact) -> bool:
        """A row that repeats the left side of the row above continues it, as a bare `=` would.

        An author who has just continued a chain by a bare `=` makes a new claim by repeating it.
        """
        is_adjacent = fact.passage.setting.display == self._passage.setting.display
        return (
            is_adjacent
            and not (fact.passage.links[1:] or fact.passage.continues)
            and fact.left == self._written.left
            and fact in self._context.facts.with_side(fact.left)[-1:]
        )

    def _reshaped(self, posed: Posed) -> set[Grant]:
        """The names that have to be of another kind than their font or the text showed."""
        kinds = {name: kind_of(shape) for name, shape in posed.shaped.shapes.items()}
        said = {name: self._view.describe(name) for name in kinds}
        return {
            (name, kind.replace("row", "row vector"))
            for name, kind in kinds.items()
            if said[name].source in ("font", "stated")
            and (
                said[name].kind != kind or said[name].shape not in (None, posed.shaped.shapes[name])
            )
        }

    def _has_fresh_sizes(self, posed: Posed) -> bool:
        """Whether the sizes that do not fit were all stated just before the step."""
        arrays = [name for name, _ in self._reshaped(posed)] or [
            name for name, shape in posed.shaped.shapes.items() if shape != (ONE, ONE)
        ]
        stated = {size for name in arrays for size in self._view.describe(name).shape or ()}
        identities = (each for each in walk(*self._written.formulas) if each.op == "identity")
        sizes = [identity.args[:1] for identity in identities]
        is_sized = bool(sizes) and all(size and size[0] in stated for size in sizes)
        doubtful = ("deriv", "ones", *["identity"] * (not is_sized))
        return (
            bool(arrays)
            and not self._relation.link.doubt
            and all(
                any(
                    each.shape
                    and each.setting
                    and each.setting.topic == self._passage.setting.topic
                    and 0 < self._passage.position - each.position < 6
                    for each in self._view.statements.get(name.text, ())
                )
                for name in arrays
            )
            and not any(forms.has(each, *doubtful) for each in posed.shaped.statements)
        )

    def blamed(self, slip: Slip) -> Ruling:
        ruling, written = self._blamed(slip), self._written
        if not slip.edit or ruling.standing != "wrong":
            return ruling
        if slip.culprit:
            if ruling.kind != "claim":
                return Ruling(
                    "undecided", "open", f"this disagrees with line {slip.culprit.place.line}"
                )
            grounds = (slip.culprit, *ruling.rests_on)
            return changed(ruling, standing="open", rests_on=grounds, blames_earlier=True)
        sides = {"left": written.left, "right": written.right, slip.side: slip.edit.result}
        return changed(ruling, as_meant=(sides["left"], sides["right"]))

    def _blamed(self, slip: Slip) -> Ruling:
        edit = slip.edit and slip.edit.widened()
        hint = _hint(edit, slip.side) if edit else "it holds the other way round"
        attempt = slip.attempt
        misfit = attempt.error if attempt.posed is None else attempt.posed.departure
        if misfit and (
            attempt.posed is None or not (slip.mended.posed and slip.mended.posed.departure)
        ):
            if self._evidence.is_unclear(is_misfit=True):
                return Ruling("unread", "open", misfit.cause)
            return Ruling("ill-formed", "wrong", f"{misfit.cause}; {hint}")
        if attempt.look is Look.UNDEFINED:
            # The prover would take it at the few sizes at which it has a value.
            return Ruling("undecided", "open", f"a side has no value at general sizes; {hint}")
        assert slip.mended.posed
        if any(tacit_constants(attempt.draft, self._context)) and any(self._held(attempt)):
            return Ruling(
                "undecided", "open", "a name may vary with the variable of the derivative"
            )
        if bounded := within_ranges(attempt.draft, self._context):
            inside = Attempts(bounded, self._context, bounded.left, ()).attempt(bounded)
            if inside.holds:
                return Ruling("undecided", "open", "this may hold within the stated ranges")
            attempt = inside if inside.fails else attempt
        return changed(
            self.claim(attempt, "wrong", may_be_refuted=True),
            may_be_refuted=not self._evidence.is_unclear()
            or bool(slip.edit and slip.edit.is_of_a_coefficient),
            hint=hint,
            mended=slip.mended.posed.goal,
            is_seen_to_fail=attempt.look is not Look.DOUBTFUL,
            faulty_side=slip.side,
            faulty_part=spelled(edit.old) if edit else "",
        )


def _hint(edit: Edit, side: str) -> str:
    """An edit of the general term of a list with dots is shown on its last term, as written."""
    parts = list(walk(edit.put(edit.old)))
    ends = {
        each.args[1]: each.args[2 if forms.has(each.args[3], "infinity") else 3]
        for each in parts
        if each.op in ("sum", "prod")
    }
    for table in (each for each in parts if each.op == "table"):
        ends |= {table.args[1]: table.args[2], table.args[3]: table.args[4]}
    made_up = {
        index: end
        for index, end in ends.items()
        if index.text != forms.original(index.text) and forms.mentions(edit.old, [index])
    }
    if not made_up:
        return f"it holds {edit} on the {side}"
    old, new = (forms.substitute(each, made_up) for each in (edit.old, edit.new))
    shown = Edit(edit.rank, old, new, lambda _: edit.result)
    return f"it holds {shown}, and likewise in each term, on the {side}"


def _sized(posed: Posed, unknown: Node, letter: Node) -> str:
    """The declaration that gives an unknown size a letter."""
    for name, shape in posed.shaped.shapes.items():
        if unknown in shape and name.text[0] != "?":
            rows, cols = (spelled(replace(size, {unknown: letter})) for size in shape)
            kind = kind_of(shape)
            sizes = f"{rows} x {cols}" if kind == "matrix" else cols if kind == "row" else rows
            return f"{spelled(name)}: {kind.replace('row', 'row vector')} {sizes}"
    filled = next(
        (
            n
            for n in walk(*posed.shaped.statements)
            if n.op in ("identity", "ones") and unknown in n.args
        ),
        None,
    )
    if filled is None:
        return f"given {spelled(unknown)} = {spelled(letter)}"
    return f"{filled.text}: {filled.op} {spelled(letter)}"


def _declaration(name: Node, word: str) -> str:
    indices = {
        each: forms.name(forms.original(each.text))
        for each in walk(*name.args)
        if forms.is_plain(each)
    }
    return f"{spelled(replace(name, indices))}: {word}"
