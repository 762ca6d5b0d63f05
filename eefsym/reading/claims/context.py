"""The facts that one step may use, and what they say its names stand for."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field, replace as changed
from functools import wraps
from itertools import chain, islice
from typing import Any, TypeVar, cast

from eefsym.reading.claims.facts import Facts, Rule, TextFact
from eefsym.reading.claims.scope import is_being_proved, is_in_scope
from eefsym.reading.meaning import forms
from eefsym.reading.meaning.marks import without_a_mark
from eefsym.reading.meaning.symbols import View
from eefsym.reading.prose.outline import Passage
from eefsym.reading.tree import Node

_DEEPEST = 5  # definitions through which a name is seen to depend on another
_MAX_RULES = 6  # the equations for one name that are looked at, from the latest back

Selection = TypeVar("Selection", bound=Callable[..., Any])


def once_per_context(function: Selection) -> Selection:
    """Keep the results of a function of a context. The drafts of a step all ask much the same.

    Its other arguments must be hashable, and no caller may change a result.
    """

    @wraps(function)
    def recalled(context: "Context", *args: Hashable) -> Any:
        key = function, args
        if (found := context.results.get(key)) is None:
            found = context.results[key] = function(context, *args)
        return found

    return cast(Selection, recalled)


def selective(select: Selection) -> Selection:
    """Mark a function of a context that looks through many facts, and keeps few.

    Under `--watch` a ruling then depends on its result alone, so fewer edits call for a new one.
    Its other arguments must be nodes or plain values, and it must not ask for `meanings`.
    """
    recalled = once_per_context(select)

    @wraps(select)
    def observed(context: "Context", *args: Any) -> Any:
        if context.observer:
            return context.observer(recalled, context, args)
        return copy(recalled(context, *args))

    return cast(Selection, observed)


@dataclass(frozen=True)
class Context:
    """`ahead` holds what "where ..." says just below. `forgotten` has, by name,
    the position and the line from which a name means something new."""

    facts: Facts
    passage: Passage
    view: View
    ahead: Facts
    forgotten: dict[str, tuple[int, int]]
    neighbours: Sequence[Node] = ()  # the sides of this passage and of those around it, in order
    effort: int = 10  # how hard a step is searched, from 1 to 10
    admits_wrong: bool = False
    is_probabilistic: bool = False  # whether densities go to their normal form, and no other
    observer: Callable[..., Any] | None = None  # which calls each `selective` function
    _found: dict[Node, list[tuple[Node, Rule]]] = field(default_factory=dict)
    results: dict[Hashable, Any] = field(default_factory=dict, init=False)  # `once_per_context`

    def is_usable(self, fact: TextFact) -> bool:
        if (fact.standing == "wrong" and not self.admits_wrong) or any(
            self.forgotten.get(name.text, (-1, 0)) > (fact.passage.position, fact.place.line)
            for name in fact.names
            if self.forgotten
        ):
            return False
        return fact.standing == "given" or is_in_scope(fact, self.passage)

    def is_near(self, fact: TextFact) -> bool:
        return fact.passage.setting.section == self.passage.setting.section

    def meanings(self, node: Node) -> list[tuple[Node, Rule]]:
        """What a name or an opaque part may stand for, the latest equation first."""
        if node not in self._found:
            self._found[node] = []
            found: list[tuple[Node, Rule]] = []
            for rule in (*reversed(self.facts.rules(node)), *self.ahead.rules(node)):
                if (
                    len(found) < _MAX_RULES
                    and (value := rule.at(node))
                    and self.is_usable(rule.fact)
                ):
                    is_given_start = (
                        node != rule.target
                        and "(" not in node.text[-4:-2]
                        and self.view.is_declared(node)
                        and not self.view.is_declared(rule.target)
                    )
                    found += [(value, rule)] * (not is_given_start)
            if (
                early := [pair for pair in found if pair[1] in self.ahead.rules(node)]
            ) and not self.is_near(found[0][1].fact):
                found = early + found
            starts = [
                at
                for at, (_, rule) in enumerate(found)
                if rule.fact.standing == "definition" and rule.fact.passage.role != "inline"
            ]
            self._found[node] = (
                found[: starts[0] + 1] if starts else found or self._through_signature(node)
            )
        return self._found[node]

    def remote_meanings(self, name: Node) -> list[tuple[Node, Rule]]:
        """What a name with no meaning may stand for, if an equation is given.

        That is one for the name in another font, one in the theorem that is being proved, or one
        for the name without a mark: after `e = x - m`, `e^-` may stand for `x - m^-`.
        """
        return [] if name.op != "name" or self.meanings(name) else self._first_remote(name)

    @once_per_context
    def _first_remote(self, name: Node) -> list[tuple[Node, Rule]]:
        return list(islice(chain(self._remote_rules(name), self._marked_rules(name)), 1))

    def _remote_rules(self, name: Node) -> Iterator[tuple[Node, Rule]]:
        for rule in reversed(self.facts.look_alikes(name)):
            fact, alike = rule.fact, Node("name", name.args, rule.target.text)
            if not (value := rule.at(alike)) or name in forms.free_names(value):
                continue
            if alike != name and self.is_usable(fact) and not self.view.is_declared(name):
                yield value, changed(rule, fact=fact.needing(name, alike))
            elif (
                is_being_proved(fact, self.passage)
                and fact.standing != "wrong"
                and fact.passage.sides[0] not in self.passage.sides
            ):
                yield value, changed(rule, fact=fact.needing(fact.left, fact.right))

    def _marked_rules(self, name: Node) -> Iterator[tuple[Node, Rule]]:
        is_open = not (self.view.is_declared(name) or forms.is_density(name))
        for plain, mark in without_a_mark(name) if is_open else ():
            for value, rule in self.defining(plain):
                marked = {each: mark(each) for each in forms.free_names(value)}
                known = {old: new for old, new in marked.items() if new.text in self.facts.texts}
                if known and name not in known.values():
                    instance = forms.substitute(value, known)
                    fact = changed(rule.fact.needing(name, instance), left=name, right=instance)
                    yield instance, Rule(name, instance, (), changed(fact, is_custom=True))

    def _through_signature(self, node: Node) -> list[tuple[Node, Rule]]:
        """`J` stands for `J(w)` once that is defined, and `J(w)` for `J`."""
        if node.op != "name":
            return []
        start = forms.call_start(node.text)
        if node.text.startswith(("\\dot{", "\\ddot{")):
            stem = forms.stem_of(node.text)
            slower = "\\" + stem[2:] if stem.startswith("\\ddot") else stem[5:-1]
            whole = Node("name", node.args, slower + node.text[len(stem) :])
            return [
                (self._rate(value), rule)
                for value, rule in self.defining(whole)
                if not forms.has(value, "opt", "lim", "table")
                and "instant" not in rule.fact.passage.tones  # It then holds at one time only.
                and not self._is_off_the_clock(whole, value)
            ]
        if (
            (call := self.facts.defined.get(node.text[:start]))
            and node.text[start:]
            and len(call.args) > len(node.args)
            and ";" in call.text
        ):
            longer = Node("name", (*node.args, *call.args[len(node.args) :]), call.text)
            if call.text.startswith(node.text[:-1] + ";"):
                return self.meanings(longer)
        if (call := self.facts.defined.get(node.text)) and all(map(forms.is_plain, call.args)):
            return [pair for pair in self.meanings(call) if self.is_near(pair[1].fact)]
        if node.text[start:].startswith("(") and not forms.is_density(node):
            count = node.text[:start].count("#")
            bare = (
                self.meanings(Node("name", node.args[:count], node.text[:start]))
                if not count
                else []
            )
            return [
                (value, rule)
                for value, rule in bare
                if rule.target.args == () and set(node.args) <= self._names_behind(value)
            ]
        return []

    def _names_behind(self, formula: Node) -> set[Node]:
        """The names in a formula, in the definitions of those names, and so on."""

        def inside(names: list[Node]) -> Iterator[Node]:
            values = (value for name in names for value, _ in self.defining(name))
            return chain.from_iterable(map(forms.free_names, values))

        return set(reached(forms.free_names(formula), inside, _DEEPEST))

    def _rate_of(self, name: Node) -> Node | None:
        """The name with one more dot, if it varies in time."""
        stem = forms.stem_of(name.text)
        is_a_rate = stem.startswith(("\\dot{", "\\ddot{"))
        dotted = "\\d" + stem[1:] if is_a_rate else f"\\dot{{{stem}}}"
        rate = Node("name", name.args, dotted + name.text[len(stem) :])
        is_seen = not self.facts.texts.isdisjoint((rate.text, "\\d" + rate.text[1:]))
        is_varying = is_a_rate or is_seen or self.view.usage.near("varies", f"{name.text} t")
        is_moving = name.text == "t" or (is_varying and "(" not in name.text.removesuffix("(#)"))
        return rate if is_moving else None

    def _is_off_the_clock(self, name: Node, value: Node) -> bool:
        """Whether a name is one value, as `x(0)` and `x_0` are, or runs at a pace of its own, as
        `x(2t)` does. The rate of its formula is then not that of x."""
        if "(" in name.text and name.args:
            time, last = forms.name("t"), name.args[-1]
            if time in forms.free_names(last) and last.op != "name":
                return time not in forms.terms_of(last)
            return not any(map(self._rate_of, forms.free_names(forms.add(*name.args))))
        return forms.ZERO in name.args and not any(map(self._rate_of, forms.free_names(value)))

    def _rate(self, value: Node) -> Node:
        """The derivative in time, of a formula in which whatever has a dot nearby varies."""
        step, moved = forms.name("?s"), {}
        for name in forms.free_names(value):
            if name.text == "t" and any(name in each.args for each in forms.free_names(value)):
                continue  # x(t) has a rate of its own.
            if rate := self._rate_of(name):
                moved[name] = forms.add(name, step if name.text == "t" else forms.mul(step, rate))
        return Node(
            "at",
            (
                Node("deriv", (forms.substitute(value, moved), step)),
                step,
                Node("number", text="0.0"),
            ),
        )

    def defining_first(self, node: Node) -> list[tuple[Node, Rule]]:
        """An equation that follows from a name's definition says no more than that does."""
        found = self.meanings(node)
        return self._by_derivation(node) if found[1:] else found

    @once_per_context
    def _by_derivation(self, node: Node) -> list[tuple[Node, Rule]]:
        return sorted(self.meanings(node), key=lambda pair: pair[1].fact.is_derived)

    def defining(self, node: Node) -> list[tuple[Node, Rule]]:
        """The latest equation for a name, unless that is from another part of the document."""
        if not self.meanings(node):
            return []
        value, rule = self.defining_first(node)[0]
        is_lasting = rule.fact.standing in ("definition", "given")
        return [(value, rule)] if is_lasting or self.is_near(rule.fact) else []

    def equal_to(self, side: Node) -> list[tuple[Node, TextFact]]:
        """What a whole side was last said to equal."""
        found = [(value, rule.fact) for value, rule in self.meanings(side) if side.op == "name"]
        for fact in reversed(self.facts.with_side(side)[-8:]):
            if (
                fact.sign == "="
                and self.is_usable(fact)
                and fact.standing != "identity"
                and forms.free_names(side)
            ) and (
                side.op != "name"
                or fact.passage.position
                >= min((own.passage.position for _, own in found), default=0)
            ):
                found.append((fact.right if fact.left == side else fact.left, fact))
        found.sort(key=lambda pair: -pair[1].passage.position)
        return list(_unique(found))

    @selective
    def may_have_a_value(self, name: Node) -> bool:
        """Whether an equation nearby sets the name, or one like it, to a number."""
        return any(
            self.is_near(fact)
            and not (forms.free_names(fact.right) and forms.free_names(fact.left))
            for fact in self.facts.about(name)[-30:]
            if fact.sign == "=" and fact.relation.size < 12
        )

    @selective
    def recent(self, count: int) -> list[TextFact]:
        """The last facts of this section that say more than an identity does, the latest first."""
        return self._all_recent()[:count]

    @once_per_context
    def _all_recent(self) -> list[TextFact]:
        return [
            fact
            for fact in reversed(self.facts.all[-40:])
            if self.is_near(fact) and fact.standing != "identity" and self.is_usable(fact)
        ]

    @selective
    def cited(self) -> list[TextFact]:
        wanted = set(self.passage.references)
        found = (
            [fact for fact in self.facts.all if not wanted.isdisjoint(fact.passage.labels)]
            if wanted
            else []
        )
        return [fact for fact in found if fact.standing != "identity" and self.is_usable(fact)][-4:]

    def with_wrong(self) -> "Context":
        return changed(self, admits_wrong=True, _found={})


def reached(
    names: Iterable[Node], inside: Callable[[list[Node]], Iterable[Node]], depth: int
) -> list[Node]:
    """Some names, those that are `inside` them, and so on to a depth, the nearest first."""
    found = dict.fromkeys(names)
    fresh = list(found)
    for _ in range(depth):
        fresh = [each for each in dict.fromkeys(inside(fresh)) if each not in found]
        found |= dict.fromkeys(fresh)
    return list(found)


def _unique(pairs: Iterable[tuple[Node, TextFact]]) -> Iterator[tuple[Node, TextFact]]:
    seen = set()
    for value, fact in pairs:
        if value not in seen:
            seen.add(value)
            yield value, fact
