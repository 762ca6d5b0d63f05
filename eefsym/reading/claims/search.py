"""The reading under which a step holds, or else the evidence that it is a slip."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace as changed
from itertools import islice

from eefsym.errors import InputError, ShapeError
from eefsym.reading.claims.context import Context
from eefsym.reading.claims.drafts import LAYOUT, Draft, Grant, Posed, chosen, pose
from eefsym.reading.claims.edits import Edit, edits_of
from eefsym.reading.claims.facts import Fact
from eefsym.reading.claims.patterns import is_pattern, rewritten
from eefsym.reading.claims.trial import Look, look_at, vanishes
from eefsym.reading.meaning import densities, forms
from eefsym.reading.meaning.forms import ONE
from eefsym.reading.tree import Node, replace, rewrite, walk

# A route leads from the step as written to a draft, so that it can be taken with an edited step.
Route = Callable[[Draft], Draft]

_NOISE = ("\\epsilon", "\\varepsilon", "\\eta", "\\xi", "\\nu", "e", "n", "u", "v", "w")
_EDITED_SYMBOLS = 600  # times the effort: small steps get more edits than large ones
_SIZE_LETTERS = frozenset("nNmMdDpPqkKrLT")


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


@dataclass(frozen=True)
class Slip:
    """A false draft, and the edit of one side that makes it true."""

    attempt: Attempt
    edit: Edit
    side: str
    mended: Attempt


class Search:
    """The drafts of one step. Each is tried once."""

    def __init__(
        self, written: Draft, context: Context, head: Node, standing: Sequence[Fact]
    ) -> None:
        self._context, self._head, self._standing = context, head, standing
        self.written = written
        self._route: Route = lambda draft: draft  # the one that `find` took
        self._patterns: list[Fact] | None = None
        self._tried: dict[object, Attempt] = {}
        self.failures: list[tuple[Route, Attempt]] = []

    def attempt(self, draft: Draft, is_strict: bool = False) -> Attempt:
        key = (
            draft.formulas,
            _laws_key(draft),
            draft.sign,
            draft.grants,
            draft.flipped,
            draft.sizes,
            draft.is_formal,
            is_strict,
        )
        if key not in self._tried:
            self._tried[key] = self._attempt(draft, is_strict)
        return self._tried[key]

    def _attempt(self, draft: Draft, is_strict: bool) -> Attempt:
        try:
            closed = self._with_givens(self._context.closed(draft, self.written.formulas))
            found = None
            for moving in self._variables(closed):
                variant = changed(closed, moving=moving)
                posed = pose(variant, self._context.view, is_strict)
                attempt = Attempt(variant, look_at(posed.goal), posed)
                if attempt.holds and self._is_vacuous(attempt):
                    attempt = Attempt(variant, Look.BLIND, error=InputError("both sides vanish"))
                if attempt.holds:
                    return attempt
                found = found or attempt
            return found or Attempt(
                draft,
                Look.BLIND,
                error=InputError("nothing says what the constant does not depend on"),
            )
        except InputError as error:
            return Attempt(draft, Look.BLIND, error=error)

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
        is_suspect = (
            attempt.draft.premises
            or attempt.draft.grants
            or any(forms.has(side, "deriv") for side in attempt.draft.formulas)
        )
        if not is_suspect or any(not forms.free_names(side) for side in sides):
            return False
        is_meant = (
            any(
                forms.ZERO in (fact.left, fact.right) or forms.has(fact.left, "deriv")
                for fact in attempt.draft.facts
            )
            and attempt.draft.premises
        )
        return not is_meant and attempt.posed is not None and vanishes(attempt.posed.goal)

    def _with_givens(self, draft: Draft) -> Draft:
        """What the author marked as given holds wherever its names stand."""
        for _ in range(2 if self._standing else 0):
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
                for fact in self._standing
                if fact not in draft.facts and any(name.text in names for name in fact.names)
            ]
            statements = [_statement(fact) for fact in more]
            for old, new in draft.rewrites if more else ():
                statements = [replace(each, {old: new}) for each in statements]
            draft = draft.having([*draft.formulas, *statements], *more)
        return draft

    def _variables(self, draft: Draft) -> list[tuple[str, ...]]:
        """The names that `+ const` or a factor may leave out. Each part that is kept has one."""
        sides = [chosen(side, draft.flipped) for side in (draft.left, draft.right)]
        if draft.sign != "\\propto" and not any(forms.has(side, "constant") for side in sides):
            return [()]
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

    def routes(self) -> Iterator[Route]:
        """The ways to draft the step, those that take least for granted first."""
        context, written = self._context, self.written
        starts: list[Route] = [lambda draft: draft]
        if written.sign in ("=", "\\propto") or written.left.op == "name":
            starts += [_swapping(0, *pair) for pair in context.equal_to(written.left)[:3]]
        starts += [_swapping(1, *pair) for pair in context.equal_to(written.right)[:1]]
        yield from starts
        is_first = written.left == self._head or context.completed(self._head) == written.left
        earlier = [fact for fact in context.recent(6) if self._bears(fact) and is_first]
        starts = [lambda draft, s=start: self._closed(s(draft)) for start in starts]  # type: ignore[misc]
        for start in starts[:2]:
            for depth, _ in enumerate(context.unfoldings(start(self.written))):
                yield lambda draft, s=start, d=depth: next(
                    islice(context.unfoldings(s(draft)), d, None), s(draft)
                )  # type: ignore[misc]
        for start in starts[:2]:
            yield lambda draft, s=start: context.written_out(s(draft))  # type: ignore[misc]
        yield lambda draft: context.written_out(self._closed(draft), is_original=True)
        for start in starts[:2]:
            if self._by_patterns(start(self.written)).facts != start(self.written).facts:
                yield lambda draft, s=start: self._by_patterns(s(draft))  # type: ignore[misc]
                yield lambda draft, s=start: self._by_patterns(
                    context.written_out(self._by_patterns(s(draft)))
                )  # type: ignore[misc]
        yield lambda draft: self._by_patterns(context.written_out(self._closed(draft)))
        for start in starts[:2]:
            formulas = start(self.written).formulas
            if any(forms.has(each, "int") for each in formulas):
                yield lambda draft, s=start: (own := s(draft)).having(
                    densities.with_means(own.formulas)
                )  # type: ignore[misc]
            if sum(forms.is_density(node) for node in walk(*formulas)) > 1:
                yield lambda draft, s=start: (own := s(draft)).having(
                    densities.with_ratios(own.formulas)
                )  # type: ignore[misc]
        for start in starts[:2]:
            if _in_one_font(start(self.written)) != start(self.written):
                yield lambda draft, s=start: _in_one_font(s(draft))  # type: ignore[misc]
        whole = context.written_out(starts[min(1, len(starts) - 1)](self.written))
        names = {
            name.text
            for formula in (*whole.formulas, *written.formulas)
            for name in forms.free_names(formula)
        }
        constraints = self._constraints(names)
        groups = [
            [fact]
            for fact in (
                *earlier[:1],
                *filter(self._bears, context.cited()),
                *constraints[:2],
                *earlier[1:2],
            )
        ]
        groups += [earlier[:2], constraints[:3]]
        for group in list({tuple(group): group for group in groups if group}.values())[:6]:
            assuming = _assuming(group, written)
            for start in starts[:2] if group[0] in constraints else starts[:1]:
                yield lambda draft, s=start, a=assuming: a(s(draft))  # type: ignore[misc]
            yield lambda draft, a=assuming, g=group: context.written_out(
                self._closed(a(draft)), skipped=_kin(g, context)
            )  # type: ignore[misc]

    def _by_patterns(self, draft: Draft) -> Draft:
        """Use the short equations among the last facts from left to right."""
        if self._patterns is None:
            facts = (*self._context.recent(60), *self._context.ahead.all, *self._standing)
            self._patterns = [
                fact
                for fact in facts
                if is_pattern(fact)
                and not fact.is_derived
                and fact.passage is not self._context.passage
            ]
        for fact in self._patterns * 2:
            formulas = [
                rewritten(each, fact) if forms.has(each, fact.left.op) else each
                for each in draft.formulas
            ]
            draft = draft.having(formulas, fact) if tuple(formulas) != draft.formulas else draft
        return draft

    def _closed(self, draft: Draft) -> Draft:
        try:
            return self._context.closed(draft, self.written.formulas)
        except InputError:
            return draft  # The attempt reports it.

    def _bears(self, fact: Fact) -> bool:
        if (fact.is_derived and fact.sign == "=") or (
            fact.passage is self._context.passage and fact.standing != "assumed"
        ):
            return False
        letters = {
            forms.letter_of(name.text)
            for side in self.written.formulas
            for name in forms.free_names(side)
        }
        own = {forms.letter_of(name.text) for name in fact.names}
        return (
            5 * len(own & letters) >= 3 * len(own) > 0
            and fact.sign in ("=", self.written.sign)
            and not forms.has(fact.relation, "order", "constant")
        )

    def _constraints(self, texts: set[str]) -> list[Fact]:
        """The earlier relations among these names alone that define none of them."""
        context = self._context
        found = {
            fact: None
            for text in sorted(texts)
            for fact in context.facts.about(Node("name", text=text))[-25:]
        }
        found |= dict.fromkeys(context.ahead.all)
        usable = [
            fact
            for fact in found
            if fact.standing in ("assumed", "open", "given", "follows")
            and not (fact.is_derived and fact.sign == "=")
            and fact.passage is not context.passage
            and fact.relation.size < 60
            and (fact.sign == "=" or self.written.sign != "=")
            and all(name.text in texts for name in fact.names)
            and (fact.left.op != "name" or fact.sign != "=" or fact.standing == "assumed")
            and not forms.has(fact.relation, "order", "constant")
            and context.is_usable(fact)
        ]
        return sorted(usable, key=lambda fact: (fact.standing == "follows", -fact.passage.position))

    def find(self, share: float = 1, has_premises: bool = True) -> Attempt | None:
        """The first draft that holds."""
        seen = set()
        for route in islice(self.routes(), int(share * (8 + 3 * self._context.effort))):
            try:
                draft = route(self.written)
            except InputError:
                continue
            if not has_premises and len(draft.premises) > len(self.written.premises):
                break
            if (draft.formulas, _laws_key(draft)) in seen:
                continue
            seen.add((draft.formulas, _laws_key(draft)))
            attempt = self.attempt(draft)
            if attempt.holds:
                self._route = route
                return attempt
            self.failures.append((route, attempt))
        return None

    def closest(self, count: int) -> list[tuple[Route, Attempt]]:
        """The failed drafts whose sides have the most names in common."""
        ranked = sorted(self.failures, key=lambda pair: distance(pair[1].draft))
        return ranked[:count]

    def with_grants(self) -> Attempt | None:
        """A draft that holds given ordinary properties, and as few of them as will do."""
        for _, failure in [
            pair for pair in self.closest(6) if pair[1].posed and distance(pair[1].draft) < 2.5
        ][:2]:
            for grants in self._grants(failure):
                found = self.attempt(changed(failure.draft, grants=frozenset(grants), moving=()))
                if found.holds:
                    return self.fewest(found, grants)
        return None

    def with_sizes(self) -> Attempt | None:
        """A draft that holds if a size of which nothing was said is a letter of the step,
        such as N."""
        for _, failure in [
            pair for pair in self.closest(4) if pair[1].posed and distance(pair[1].draft) < 2.5
        ][:2]:
            assert failure.posed
            shaped = failure.posed.shaped
            sizes = [size for shape in shaped.shapes.values() for size in shape]
            unknown = [node for node in walk(*shaped.statements, *sizes) if node.op == "unknown"]
            letters = [
                node
                for node in walk(*shaped.statements, *sizes)
                if forms.is_plain(node)
                and shaped.shapes.get(node, (ONE, ONE)) == (ONE, ONE)
                and forms.letter_of(node.text) in _SIZE_LETTERS
            ]
            for letter in letters[:3]:
                for group in [[each] for each in unknown[:3]] + [unknown] * bool(unknown[1:]):
                    found = self.attempt(
                        changed(
                            failure.draft, sizes=tuple((each, letter) for each in group), moving=()
                        )
                    )
                    if found.holds:
                        return found
        return None

    def leanest(self, found: Attempt) -> Attempt:
        """The draft with as few facts as will do, which the prover finds easier and a
        reader too."""
        facts = [fact for fact in found.draft.facts if fact not in self._standing]
        if (
            found.draft.premises
            or found.draft.grants
            or found.draft.sizes
            or not facts[1:]
            or len(facts) > 6
        ):
            return found
        skipped: list[Fact] = []
        start = self._closed(self.written)
        for fact in (
            reversed(facts)
            if any(fact.needs for fact in facts)
            or found.draft.left.size + found.draft.right.size > 120
            else ()
        ):
            others = [each for each in self._context.facts.all[-80:] if each not in facts]
            draft = self._context.written_out(start, skipped=[*skipped, fact, *others])
            if (
                len(draft.facts) < len(found.draft.facts)
                and (fewer := self.attempt(draft)).holds
                and fewer.posed
                and not fewer.posed.departure
            ):
                found = fewer
                skipped.append(fact)
        return found

    def fewest(self, found: Attempt, grants: Sequence[Grant]) -> Attempt:
        for grant in grants if grants[1:] else ():
            fewer = self.attempt(changed(found.draft, grants=found.draft.grants - {grant}))
            found = fewer if fewer.holds else found
        return found

    def _is_spelled_out(self, name: Node) -> bool:
        """Whether a name is defined by declared ones, so that its properties follow or are
        false."""
        inside = forms.free_names(self._context.written_out(Draft(name, "=", ONE)).left)
        return name not in inside and all(
            self._context.view.describe(each).source == "declared" for each in inside
        )

    def _grants(self, failure: Attempt) -> Iterator[list[Grant]]:
        assert failure.posed
        view, shapes = self._context.view, failure.posed.shaped.shapes
        names = [
            name
            for name in shapes
            if view.describe(name).source != "declared" and name.text[0] != "?"
        ]
        plausible = [
            (name, word)
            for name in names
            for word in sorted(view.describe(name).plausible - {"random", "complex", "integer"})
        ]
        square = [
            name
            for name in names
            if not self._is_spelled_out(name) and shapes[name][0] == shapes[name][1] != ONE
        ]
        base = plausible + [
            (name, "symmetric")
            for name in square
            if not view.describe(name).properties
            & {"symmetric", "positive definite", "positive semidefinite"}
        ]
        base += [
            (name, "real") for name in names if view.is_complex(name) and shapes[name] == (ONE, ONE)
        ]
        if not any(forms.has(each, "H", "conj") for each in self.written.formulas):
            base += [
                (name, "real")
                for name in shapes
                if name not in names
                and view.is_complex(name)
                and view.describe(name).properties.isdisjoint({"complex", "hermitian", "unitary"})
            ]
        if base:
            yield base
        guessed = [
            (name, "scalar")
            for name in names
            if not view.describe(name).kind and shapes[name] != (ONE, ONE)
        ]
        if guessed:
            yield guessed
        random = list(failure.posed.random)
        if random:
            loose = [name for name in random if "random" not in view.describe(name).properties]
            alone = [(name, "independent") for name in random]
            steady = [
                (name, "constant") for name in loose if forms.letter_of(name.text) not in _NOISE
            ]
            options = [
                alone,
                [(name, "constant") for name in loose if forms.is_capital(name.text)],
                steady,
                alone + steady,
            ]
            options += [
                alone
                + steady
                + [(name, "zero mean") for name in random if not view.describe(name).mean]
            ]
            yield from (
                base + option
                for option in {tuple(option): option for option in options if option}.values()
            )

    def flipped(self) -> Attempt | None:
        """A draft that holds if an ambiguous part is read the less likely way."""
        for _, failure in self.closest(3):
            kinds = ambiguities_in(failure.draft, failure.posed)
            for flipped in [[kind] for kind in kinds[:3]] + [kinds] * bool(kinds[1:]):
                if (
                    found := self.attempt(
                        changed(failure.draft, flipped=frozenset(flipped), moving=())
                    )
                ).holds:
                    return found
        return None

    def slip(self, misfit: Attempt | None = None) -> Slip | None:
        """A small edit that makes the step true, or that makes the shapes of `misfit` fit."""
        view = self._context.view
        candidates = (
            [(self._route, misfit)]
            if misfit
            else [
                pair
                for pair in self.closest(8)
                if distance(pair[1].draft) <= 1.5
                and (
                    pair[1].look in (Look.FAILS, Look.DOUBTFUL, Look.UNDEFINED)
                    or isinstance(pair[1].error, ShapeError)
                )
            ]
        )
        budget = (
            self._context.effort
            * _EDITED_SYMBOLS
            // (20 + self.written.left.size + self.written.right.size)
        )
        is_blind = [
            each.look is Look.BLIND and not isinstance(each.error, ShapeError)
            for _, each in self.failures[:1]
        ]
        if not misfit and (
            any(is_blind) or any(forms.has(side, "opt") for side in self.written.formulas)
        ):
            return None
        for route, failure in candidates[:2]:
            shapes = failure.posed.shaped.shapes if failure.posed else {}

            def is_array(node: Node, shapes: dict = shapes) -> bool:
                if node.op == "name":
                    return (
                        shapes[node] != (ONE, ONE)
                        if node in shapes
                        else view.describe(node).is_array
                    )
                return node.op in ("identity", "matrix", "table", "ones") or (
                    node.op
                    in ("add", "mul", "neg", "pow", "T", "H", "div", "sum", "E", "cov", "either")
                    and any(map(is_array, node.args[: 99 if node.op in ("add", "mul") else 1]))
                )

            written = self.written.having([chosen(formula) for formula in self.written.formulas])
            other = forms.add(
                failure.draft.left,
                *(side for premise in failure.draft.premises for side in premise.args),
            )
            edits = [(edit, "right") for edit in edits_of(written.right, chosen(other), is_array)]
            if failure.draft.left == self.written.left and written.left.op != "name":
                other = forms.add(
                    failure.draft.right,
                    *(side for premise in failure.draft.premises for side in premise.args),
                )
                edits += [
                    (changed(edit, rank=edit.rank + 2), "left")
                    for edit in edits_of(written.left, chosen(other), is_array)
                    if (edit.rank <= 3 and written.left != failure.draft.left)
                    or (edit.rank <= 3 and failure.draft.premises)
                    or edit.rank <= 1
                ]
            if not failure.posed or failure.posed.departure:
                edits = [
                    pair
                    for pair in edits
                    if is_array(pair[0].old)
                    and pair[0].new.op not in ("neg", "div")
                    and pair[0].rank <= 3
                ][:25]
            names = forms.free_names(forms.add(*failure.draft.formulas))
            if not any("complex" in view.describe(name).properties for name in names):
                edits = [pair for pair in edits if pair[0].new.op != "H"]
            edits.sort(key=lambda pair: pair[0].rank)
            for edit, side in edits[:budget]:
                is_open = written.left.op == "name" and not view.is_declared(written.left)
                if is_open and written.left in walk(edit.result):
                    continue
                try:
                    draft = route(changed(written, **{side: edit.result}))  # type: ignore[arg-type]
                except InputError:
                    continue
                mended = self.attempt(draft, is_strict=True)
                if mended.holds and edit.result != (
                    written.left if side == "right" else written.right
                ):
                    return Slip(failure, edit, side, mended)
            budget //= 3
        return None


def _laws_key(draft: Draft) -> object:
    return any(forms.has(each, *forms.MOMENTS) for each in draft.formulas) and frozenset(
        draft.rewrites
    )


def ambiguities_in(draft: Draft, posed: Posed | None) -> list[str]:
    """The kinds of notation in a draft that can be read in two ways."""
    kinds = [node.text for node in walk(*draft.formulas) if node.op == "either"]
    shaped = walk(*posed.shaped.statements) if posed else ()
    return list(dict.fromkeys(kinds + [LAYOUT for node in shaped if node.text == "either way"]))


def distance(draft: Draft) -> float:
    """How many names stand on one side only, or only in the premises. Length breaks ties."""
    left, right = (
        {name.text for name in forms.free_names(side)} for side in (draft.left, draft.right)
    )
    given = {name.text for premise in draft.premises for name in forms.free_names(premise)}
    is_derived = (
        any(forms.has(side, "deriv", "constant", "sum", *forms.MOMENTS) for side in draft.formulas)
        or draft.sign == "\\propto"
    )
    lost, gained = len(left - right - given), len(right - left - given)
    apart = gained + lost * (0.2 if is_derived else 0.5) + 0.5 * len(given - left - right)
    return apart + min(0.4, sum(formula.size for formula in draft.formulas) / 1000)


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


def _in_one_font(draft: Draft) -> Draft:
    """Authors forget the bold type of a name now and then."""
    names = [node for node in walk(*draft.formulas) if node.op == "name"]
    bold = {forms.unbold(node.text): node.text for node in names if forms.is_bold(node.text)}
    table = {
        node: Node("name", node.args, bold[node.text])
        for node in names
        if node.text in bold and not node.args
    }
    return draft.having([replace(formula, table) for formula in draft.formulas])


def _statement(fact: Fact) -> Node:
    return fact.left if fact.left.op == "property" else fact.relation


def _swapping(at: int, value: Node, fact: Fact) -> Route:
    return lambda draft: draft.having(
        [*draft.formulas[:at], value, *draft.formulas[at + 1 :]], fact
    )


def _assuming(facts: Sequence[Fact], written: Draft) -> Route:
    r"""The facts become premises.

    The solution of an equation in x may be called `\hat{x}` or `x^*`.
    """
    premises = [fact.relation for fact in facts]
    solution = written.left.args[0] if written.left.op == "pow" else written.left
    if solution.op == "name" and all(solution not in fact.names for fact in facts):
        stem = forms.unbold(forms.stem_of(solution.text))
        is_marked = (
            (forms.unbold(solution.text) != forms.letter_of(stem) and not solution.args)
            or "\\hat" in stem
            or "*" in solution.text
        )
        unknowns = [
            name
            for name in facts[0].names
            if forms.letter_of(name.text) == forms.letter_of(stem)
            and name.args == solution.args
            and name not in forms.free_names(written.right)
        ]
        if is_marked and len(unknowns) == 1 and not forms.has(premises[0], "deriv"):
            premises = [replace(premise, {unknowns[0]: solution}) for premise in premises]
    return lambda draft: draft.having([*draft.formulas, *premises], *facts)


def _kin(facts: Sequence[Fact], context: Context) -> list[Fact]:
    """A premise is not written out by itself, nor by another link of its own chain."""
    passages = {fact.passage for fact in facts}
    return [fact for fact in context.facts.all[-60:] if fact.passage in passages] + list(facts)
