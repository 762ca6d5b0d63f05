"""A mean taken term by term, with all the moments that the document has stated."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace as changed

from eefsym.errors import UnsupportedError
from eefsym.reading.claims.context import Context, selective
from eefsym.reading.claims.drafts import Draft, Grant, chosen
from eefsym.reading.claims.exposure import sources
from eefsym.reading.claims.facts import Rule, TextFact
from eefsym.reading.claims.tacit_grants import is_a_coefficient
from eefsym.reading.claims.ties import is_made_of_chance
from eefsym.reading.meaning import chance, forms
from eefsym.reading.meaning.affine import product, total
from eefsym.reading.meaning.chance import Conditions, conditions_in
from eefsym.reading.meaning.customs.conditioning import is_finer
from eefsym.reading.meaning.monomials import Monomial, is_number, mirrored, monomials
from eefsym.reading.meaning.symbols import View
from eefsym.reading.tree import Node, rewrite, walk

_RECALLED = 25  # facts about one name
_MAX_MOMENTS = 12  # for one step


def has_stated_moments(draft: Draft, context: Context) -> bool:
    return bool(_facts_for(draft, context))


def by_stated_moments(draft: Draft, context: Context) -> Draft:
    """The draft with each term of a mean replaced whose random factors have a stated moment."""
    sides = [chosen(side, draft.flipped) for side in (draft.left, draft.right)]
    random = chance.random_names(sides, context.view, frozenset())
    texts = {name.text for name in random}
    random += (
        each
        for each in _quantities(sides)
        if is_made_of_chance(each, context) or any(n.text in texts for n in sources(context, each))
    )
    if any(map(context.view.is_complex, random)):
        return draft
    means = _Means(_facts_for(draft, context), random, context)
    with suppress(UnsupportedError):
        sides = [rewrite(side, means.evaluated) for side in sides]
        if means.used:
            found = draft.having([*sides, *draft.premises], *means.used)
            return changed(found, grants=draft.grants | means.grants)
    return draft


def _quantities(sides: Sequence[Node]) -> tuple[Node, ...]:
    nodes = walk(*(side for side in sides if forms.has(side, *forms.MOMENTS)))
    means = (node for node in nodes if node.op in forms.MOMENTS)
    return chance.quantities_in(*(body for mean in means for body in mean.args[:-1]))


def _facts_for(draft: Draft, context: Context) -> list[TextFact]:
    names = _quantities((draft.left, draft.right))
    return _stated(context, names) if names else []


@selective
def _stated(context: Context, names: tuple[Node, ...]) -> list[TextFact]:
    """The equations that give a moment of these quantities and no others, the latest first."""
    texts = {name.text for name in names}
    earlier = {fact: None for name in names for fact in context.facts.about(name)[-_RECALLED:]}
    found = [
        fact
        for fact in (*earlier, *context.ahead.all)
        if fact.sign == "="
        and fact.left.op in forms.MOMENTS
        and fact.standing not in ("identity", "open")
        and conditions_in(fact.left.args[-1]) is not None
        and not forms.has(fact.right, "order", "constant", *forms.MOMENTS)
        and texts.issuperset(name.text for name in chance.quantities_in(*fact.left.args[:-1]))
        and fact.passage is not context.passage
        and context.is_usable(fact)
    ]
    return sorted(found, key=lambda fact: (bool(fact.needs), -fact.passage.position))[:_MAX_MOMENTS]


class _Means:
    """`used` has the facts that were needed, and `grants` the names that left a mean."""

    def __init__(self, facts: Sequence[TextFact], random: Sequence[Node], context: Context) -> None:
        self._facts, self._context, self._view = facts, context, context.view
        self._random = {name.text for name in random if not _is_an_optimum(name, context.view)}
        self.used: list[TextFact] = []
        self.grants: set[Grant] = set()

    def evaluated(self, node: Node) -> Node:
        if node.op not in forms.MOMENTS or conditions_in(measure := node.args[-1]) is None:
            return node
        count, first, second = len(self.used), node.args[0], node.args[-2]
        if node.op == "E":
            found = self._mean(first, measure)
        else:
            whole = self._mean(forms.mul(first, self._mirror(second)), measure)
            means = self._mean(first, measure), self._mirror(self._mean(second, measure))
            found = total((whole, product(forms.MINUS_ONE, *means)))
        return found if self.used[count:] else node

    def _mirror(self, node: Node) -> Node:
        return forms.mul(*mirrored((node,), self._view))

    def _open(self, node: Node, known: Sequence[Node]) -> bool:
        """Whether a formula has a random name that is not known."""
        if node.op in forms.MOMENTS and conditions_in(node.args[-1]) is not None:
            return any(self._open(each, known) for each in chance.conditions_of(node))
        if node.op == "name" and (node in known or node.text in self._random):
            return not _is_among(node, known)
        return any(self._open(arg, known) for arg in node.args)

    def _mean(self, body: Node, measure: Node) -> Node:
        known, rest, found = _known(conditions_in(measure)), [], []
        for term in monomials(body, lambda part: self._open(part, known), self._view):
            value = self._summed(term, measure) or self._by_a_fact(term, measure)
            if value is None or self._open(value, known):
                rest.append(value or forms.mul(*term))
            else:
                found.append(value)
        return total((*found, *([Node("E", (forms.add(*rest), measure))] if rest else ())))

    def _summed(self, term: Monomial, measure: Node) -> Node | None:
        """The mean of a sum is the sum of the means."""
        known, count = _known(conditions_in(measure)), len(self.used)
        places = [at for at, each in enumerate(term) if self._open(each, known)]
        if len(places) != 1 or (whole := term[at := places[0]]).op != "sum":
            return None
        before, after, ends = term[:at], term[at + 1 :], forms.add(*whole.args[2:])
        if any("random" in self._view.describe(n).properties for n in forms.free_names(ends)):
            return None
        if forms.mentions(forms.mul(measure, *before, *after), whole.args[1:2]):
            return None
        inside = self._mean(forms.mul(*before, whole.args[0], *after), measure)
        return whole.having(inside, *whole.args[1:]) if self.used[count:] else None

    def _by_a_fact(self, term: Monomial, measure: Node) -> Node | None:
        """After `E[e | x] = m`, a term such as `g(x) e` has the mean of `g(x) m`."""
        own = conditions_in(measure) or frozenset()
        for fact, moment, value in self._instances(term):
            given = conditions_in(moment.args[-1]) or frozenset()
            is_history = any(forms.is_capital(each.text) for each in _known(given))
            known = [*_known(given), *(forms.free_names(value) if is_history else ())]
            places = [at for at, each in enumerate(term) if self._open(each, known)]
            if not places or not is_finer(given, own):
                continue
            before, after = term[: places[0]], term[places[-1] + 1 :]
            outer = [each for each in _known(given) if each not in _known(own)]
            behind = (n for each in forms.free_names(value) for n in sources(self._context, each))
            if not set(outer).isdisjoint(behind):
                continue  # The value hides a condition that this mean runs over.
            if found := self._of_core(term[places[0] : places[-1] + 1], moment, value, known):
                self.used.append(fact)
                found = product(*before, found, *after)
                others = [each for each in term if not self._open(each, known)]
                self._hold(others, known if found == forms.ZERO else _known(own), measure)
                self.grants |= {
                    (name, "constant")
                    for name in (chance.quantities_in(value) if given != own else ())
                    if name in outer or name.args or not is_a_coefficient(name, self._view)
                    if not (_is_among(name, _known(own)) or name.text in self._random)
                }
                return found
        return None

    def _hold(self, factors: Sequence[Node], known: Sequence[Node], measure: Node) -> None:
        """What leaves a mean has to be constant, unless it is known or is a coefficient.

        A history may well include whatever has no later date.
        """
        mean = Node("E", (forms.mul(*factors), measure))
        is_history = any(forms.is_capital(each.text) for each in _known(conditions_in(measure)))
        self.grants |= {
            (name, "constant")
            for name in (
                chance.later_than_given(mean) if is_history else chance.quantities_in(*factors)
            )
            if not (_is_among(name, known) or is_a_coefficient(name, self._view))
            and name.text not in self._random
        }

    def _of_core(
        self, core: Monomial, moment: Node, value: Node, known: Sequence[Node]
    ) -> Node | None:
        """The mean of the factors from the first random one to the last, if a moment gives it."""
        view, steady = self._view, [each for each in core if not self._open(each, known)]
        numbers = [each for each in steady if is_number(each, view)]
        random = tuple(each for each in core if each not in steady)
        middle = [each for each in steady if each not in numbers]
        table = self._forms_of(moment, value, known, random)
        if not middle and random in table:
            return product(*numbers, table[random])
        is_form = [each.op for each in random] == ["T", "name"] and random[::-1] in table
        if is_form and all(view.describe(_bare(each)).kind == "vector" for each in random):
            inside = product(*middle, table[random[::-1]])
            return product(*numbers, inside if inside == forms.ZERO else forms.apply("tr", inside))
        return None

    def _forms_of(
        self, moment: Node, value: Node, known: Sequence[Node], wanted: Monomial
    ) -> dict[Monomial, Node]:
        """The products whose means a moment gives, each with its mean."""
        view, first, second = self._view, moment.args[0], moment.args[-2]
        body = first if moment.op == "E" else forms.mul(first, self._mirror(second))
        [term, *others] = monomials(body, lambda part: self._open(part, known), view)
        if others or sorted(map(_bare, term), key=id) != sorted(map(_bare, wanted), key=id):
            return {}
        if moment.op == "cov":
            means = [self._mean(each, moment.args[-1]) for each in (first, second)]
            value = total((value, product(means[0], self._mirror(means[1]))))
        found = {mirrored(term, view): self._mirror(value), term: value}
        if len(term) == 2 and any(is_number(each, view) for each in term):
            found = {key[::-1]: each for key, each in found.items()} | found
        return found

    def _instances(self, term: Monomial) -> Iterator[tuple[TextFact, Node, Node]]:
        """Each stated moment and its value, at each index at which the term has its quantities."""
        names = chance.quantities_in(*term)
        for fact in self._facts:
            relation, own = chosen(fact.relation), chance.quantities_in(*fact.left.args[:-1])
            counters = (arg for each in own for arg in chance.counters_of(each))
            indices = tuple({name for arg in counters for name in forms.free_names(arg)})
            is_general = len(indices) == 1 and not forms.has(relation, *forms.BINDERS)
            is_general = is_general and not forms.is_capital(indices[0].text)
            rules = [
                Rule(each, relation, indices, fact) for each in own if each.args and is_general
            ]
            moved = (r.at(name) for r in rules[:1] for name in names if name.text == r.target.text)
            for each in dict.fromkeys(filter(None, (relation, *moved))):
                if set(chance.quantities_in(*each.args[0].args[:-1])) <= set(names):
                    yield fact, each.args[0], each.args[1]


def _is_an_optimum(name: Node, view: View) -> bool:
    return (
        name.text.endswith(("^{*}", "^{\\star}")) and "random" not in view.describe(name).properties
    )


def _bare(factor: Node) -> Node:
    return factor.args[0] if factor.op == "T" else factor


def _known(conditions: Conditions | None) -> list[Node]:
    return [args[0] for piece, args in conditions or () if piece in ("#", "#= #")]


def _is_among(name: Node, known: Sequence[Node]) -> bool:
    """The rows `x_i` are known with the whole of X."""
    wholes = (each.text for each in known if forms.is_plain(each))
    stem = forms.unbold(forms.stem_of(name.text)).upper()
    return name in known or (bool(name.args) and stem in map(forms.unbold, wholes))
