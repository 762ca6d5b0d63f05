"""What becomes of a draft when it is posed and looked at in floating point."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace as changed

from eefsym import terms as t
from eefsym.errors import InputError
from eefsym.reading.claims import exposure
from eefsym.reading.claims.context import Context, selective
from eefsym.reading.claims.drafts import LAYOUT, Draft, Posed, chosen, pose
from eefsym.reading.claims.facts import TextFact
from eefsym.reading.claims.restating import with_marginals
from eefsym.reading.claims.rulings import ORDERS
from eefsym.reading.claims.sketch import sketch
from eefsym.reading.claims.ties import tacit_independence, tied_names
from eefsym.reading.claims.trial import Look, is_quickly_proved, look_at, vanishes
from eefsym.reading.claims.validity import is_in_force
from eefsym.reading.meaning import forms
from eefsym.reading.meaning.gaps import is_gap
from eefsym.reading.tree import Node, replace, rewrite, walk

# With one of these, more is true of a matrix than of an arbitrary number.
_RIGID = frozenset({"orthogonal", "orthonormal columns", "unitary", "idempotent", "skew-symmetric"})


@dataclass(frozen=True)
class Attempt:
    """What became of one draft. One that could not be posed has an `error`."""

    draft: Draft
    look: Look
    posed: Posed | None = None
    error: InputError | None = None

    @property
    def holds(self) -> bool:
        return self.look is Look.HOLDS

    @property
    def fails(self) -> bool:
        return self.look is Look.FAILS


class Attempts:
    """The drafts of one step, each of which is tried once.

    `head` is the first side of its chain, and `givens` are what the author marked as given.
    """

    def __init__(
        self, written: Draft, context: Context, head: Node, givens: Sequence[TextFact]
    ) -> None:
        self._context, self._head, self._givens = context, head, givens
        self.written = written
        self._tried: dict[object, Attempt] = {}

    def attempt(self, draft: Draft, is_strict: bool = False) -> Attempt:
        key = (draft.key, draft.grants, draft.flipped, draft.sizes, draft.is_formal, is_strict)
        if key not in self._tried:
            self._tried[key] = self._attempt(draft, is_strict)
        return self._tried[key]

    def guess(self, draft: Draft) -> bool | None:
        """Whether an attempt is likely to hold, with None for no guess. This is far quicker."""
        found = sketch(draft, self._variables(draft))
        if found is False:
            names = (name for each in draft.formulas for name in forms.free_names(each))
            said = map(self._context.view.describe, names)
            is_rigid = any(_RIGID & (each.properties | each.plausible) for each in said)
            return None if is_rigid or self._with_givens(draft).facts != draft.facts else False
        return found

    def _attempt(self, draft: Draft, is_strict: bool) -> Attempt:
        try:
            closed = self._with_givens(exposure.closed(self._context, draft, self.written.formulas))
            closed, found = with_marginals(self._with_bounds(closed), self._context), None
            for moving in self._variables(closed):
                variant = closed.but(moving=moving)
                posed = pose(variant, self._context.view, is_strict)
                while tied := {*tied_names(variant, posed, self._context)} - variant.tied:
                    variant = changed(variant, tied=variant.tied | tied)
                    posed = pose(variant, self._context.view, is_strict)
                attempt = Attempt(variant, look_at(posed.goal), posed)
                if attempt.holds and self._is_vacuous(attempt):
                    attempt = Attempt(variant, Look.BLIND, error=InputError("both sides vanish"))
                if attempt.holds:
                    return self._without_laws(attempt, is_strict)
                found = found or attempt
            return found or Attempt(
                draft,
                Look.BLIND,
                error=InputError("nothing says what the constant does not depend on"),
            )
        except InputError as error:
            # Its traceback would keep the whole search alive until a collection.
            return Attempt(draft, Look.BLIND, error=error.with_traceback(None))

    def _without_laws(self, attempt: Attempt, is_strict: bool) -> Attempt:
        """A step that holds under any joint law needs no independence that was left unsaid."""
        assert attempt.posed
        if not any(tacit_independence(attempt.draft, attempt.posed, self._context)):
            return attempt
        general = changed(attempt.draft, tied=frozenset(attempt.posed.random))
        with suppress(InputError):
            posed = pose(general, self._context.view, is_strict)
            look = look_at(posed.goal)  # No point meets two means that are given under one law.
            if look is Look.HOLDS or (look is Look.UNDEFINED and is_quickly_proved(posed.goal)):
                return Attempt(general, Look.HOLDS, posed)
        return attempt

    def _is_vacuous(self, attempt: Attempt) -> bool:
        """Whether the sides are equal only because the reading has made both of them 0."""
        draft = attempt.draft
        if draft.moving:
            twice = (
                forms.add(draft.right, draft.right)
                if draft.sign == "="
                else forms.power(draft.right, forms.TWO)
            )
            return look_at(pose(changed(draft, right=twice), self._context.view).goal) is Look.HOLDS
        sides = self.written.left, self.written.right
        if draft.sign in ORDERS and attempt.posed and all(map(forms.free_names, sides)):
            # A bound such as Cramer and Rao's is empty if the mean was not seen to vary.
            slopes = (each for each in walk(*sides) if each.op == "deriv")
            goal = attempt.posed.goal
            if any(forms.has(each, *forms.MOMENTS) for each in slopes):
                return any(vanishes(goal.about(t.EQ(side, 0))) for side in goal.statement.args)
        is_suspect = (
            attempt.draft.premises
            or attempt.draft.grants
            or any(forms.has(side, "deriv") for side in attempt.draft.formulas)
        )
        if not is_suspect or any(not forms.free_names(side) for side in sides):
            return False
        is_meant = draft.premises and any(
            forms.ZERO in (fact.left, fact.right) or forms.has(fact.left, "deriv")
            for fact in draft.facts
            if fact.standing != "wrong"
        )
        if is_meant or attempt.posed is None:
            return False
        return vanishes(attempt.posed.goal)

    def _with_givens(self, draft: Draft) -> Draft:
        """What the author marked as given holds wherever its names stand."""
        for _ in range(2 if self._givens else 0):
            names = {name.text for formula in draft.formulas for name in forms.free_names(formula)}
            names |= {
                each.text
                for formula in draft.formulas
                for name in forms.free_names(formula)
                for size in self._context.view.describe(name).shape or ()
                for each in forms.free_names(size)
            }
            more = [
                fact
                for fact in self._givens
                if fact not in draft.facts and any(name.text in names for name in fact.names)
            ]
            statements = [_statement(fact) for fact in more]
            for old, new in draft.rewrites if more else ():
                statements = [replace(each, {old: new}) for each in statements]
            draft = draft.having([*draft.formulas, *statements], *more)
        return draft

    def _with_bounds(self, draft: Draft) -> Draft:
        """A series is taken to converge, which it may not do where the text has put its names."""
        if not forms.any_has((draft.left, draft.right), ("infinity",)):
            return draft
        series = (each for each in walk(draft.left, draft.right) if each.op == "sum")
        endless = [each for each in series if forms.has(each, "infinity")]
        names = forms.free_names(forms.add(*endless)) if endless else ()
        more = [fact for fact in _ranges(self._context, names) if fact not in draft.facts]
        return draft.having([*draft.formulas, *map(_statement, more)], *more) if more else draft

    def _variables(self, draft: Draft) -> list[tuple[str, ...]]:
        """The names that `+ const` or a factor may leave out. Each part that is kept has one."""
        sides = [draft.left, draft.right]
        if draft.sign != "\\propto" and not forms.any_has(sides, ("constant",)):
            return [()]
        sides = [chosen(side, draft.flipped) for side in sides]
        kept = sides[1] if forms.free_names(sides[1]) else sides[0]
        kept = rewrite(kept, lambda node: Node("measure") if node.op == "measure" else node)
        parts = [{name.text for name in forms.free_names(part)} for part in _parts(kept)]
        parts = [part for part in parts if part]
        texts = list(
            dict.fromkeys(
                name.text
                for name in forms.free_names(kept)
                if "(" not in name.text and name.text not in "ijklmn"
            )
        )
        head = next(
            (node for node in walk(self._head) if node.op == "name" and "(" in node.text), None
        )
        letters = (
            [
                [forms.letter_of(name.text) for name in forms.free_names(arg)[:1]]
                for arg in head.args
            ]
            if head
            else []
        )
        options = [
            tuple(text for text in texts if [forms.letter_of(text)] in group)
            for group in ([letters[:1], letters[-1:], letters] if head else [])
        ]
        if (
            head
            and head.args
            and head.args[0].op == "name"
            and head.args[0].text in texts
            and head.args[0].args
        ):
            options.insert(0, (head.args[0].text,))
        covering = [
            option
            for option in options + [(text,) for text in texts]
            if all(part.intersection(option) for part in parts)
        ]
        return list(dict.fromkeys(filter(None, covering + options[:1] * (not covering))))[:4]


@selective
def _ranges(context: Context, names: tuple[Node, ...]) -> list[TextFact]:
    """The bounds by numbers that are in force for these names, as `0 < r` and `|r| < 1` are."""
    return [
        fact
        for name in filter(forms.is_plain, names)
        for fact in context.facts.about(name)[-10:]
        if fact.sign in (*ORDERS, "=")
        and fact.names == (name,)
        and fact.standing in ("assumed", "definition")
        and context.is_near(fact)
        and is_in_force(fact, context.passage)
    ][-2:]


def with_positive_scalars(attempt: Attempt, context: Context) -> Draft:
    """The draft with each scalar positive that the author did not declare."""
    scalars = {
        (name, "positive")
        for name, shape in (attempt.posed.shaped.shapes if attempt.posed else {}).items()
        if shape == (forms.ONE, forms.ONE)
        and not is_gap(name)
        and context.view.describe(name).source != "declared"
        and "positive" not in context.view.describe(name).denied
    }
    return changed(attempt.draft, grants=attempt.draft.grants | scalars)


def ambiguities_in(draft: Draft, posed: Posed | None) -> list[str]:
    """The kinds of notation in a draft that can be read in two ways."""
    kinds = [node.text for node in walk(*draft.formulas) if node.op == "either"]
    shaped = walk(*posed.shaped.statements) if posed else ()
    return list(dict.fromkeys(kinds + [LAYOUT for node in shaped if node.text == "either way"]))


def _parts(side: Node) -> Iterator[Node]:
    """The terms of a side once it is multiplied out, or the factors of a product of densities."""
    sums = [arg for arg in side.args if arg.op == "add"]
    if (
        side.op in ("add", "neg")
        or side.text == "exp"
        or (
            side.op == "mul"
            and any(arg.text == "exp" or forms.is_density(arg) for arg in side.args)
        )
    ):
        for arg in side.args:
            yield from _parts(arg)
    elif (
        side.op in ("mul", "div")
        and len(sums) == 1
        and (side.op == "mul" or sums[0] == side.args[0])
    ):
        yield from (replace(side, {sums[0]: part}) for part in _parts(sums[0]))
    elif side.op in ("sum", "prod", "E"):
        yield from _parts(side.args[0])
    else:
        yield side


def _statement(fact: TextFact) -> Node:
    return fact.left if fact.left.op == "property" else fact.relation
