"""The slips that people make in a formula, each with the edit that undoes it."""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product, takewhile
from operator import eq

from eefsym.reading.claims.sketch import is_zero
from eefsym.reading.meaning import forms
from eefsym.reading.meaning.customs.restatement import factors_in
from eefsym.reading.meaning.forms import HALF, MINUS_ONE, ONE, TWO
from eefsym.reading.meaning.spelling import spelled
from eefsym.reading.tree import Node, parts_of, replace, walk

_CONFUSED = {"sin": "cos", "cos": "sin", "tr": "det", "det": "tr"}
_FONTS = re.compile(r"\\(?:math[a-z]+|boldsymbol)\{([^{}]*)\}")
_NUMBERS = ("pi", "imaginary")
_DIGITS = range(2, 10)
_COUNTS = ("n", "N", "m", "M", "T")  # which are often off by one
_ORTHOGONAL = ("Q", "U", "V")  # which often are, without a word
_AROUND_A_TERM = ("neg", "sum", "prod", "int", "E", "pow", "T", "norm", "bars")
_FACTOR, _LOST = 9, 4  # the most symbols in a factor that was left out, and the most such factors
_LONG = 24  # symbols, in a step that hardly holds with another number by chance
Change = tuple[int, Node]  # a lower rank is a commoner slip


@dataclass(frozen=True)
class Edit:
    """`new` stands in one place where `old` stood, and `put` makes the whole side of it."""

    rank: int
    old: Node
    new: Node
    put: Callable[[Node], Node]

    @cached_property
    def result(self) -> Node:
        return self.put(self.new)

    @property
    def is_of_a_sign(self) -> bool:
        """Whether it changes the sign of a term, in a formula or in an index."""
        old, new = forms.terms_of(self.old), forms.terms_of(self.new)
        is_of_a_term = len(old) == len(new) and any(map(eq, old, map(forms.neg, new)))
        return is_of_a_term or self.new == forms.neg(self.old)

    @property
    def is_of_a_coefficient(self) -> bool:
        scaled = forms.mul(TWO, self.old), forms.mul(HALF, self.old)
        return self.new in scaled or self.is_of_a_sign

    @property
    def is_of_a_product(self) -> bool:
        """Whether it only inverts, transposes or reorders factors."""
        old, new = (
            {part for part in walk(each) if part.op in ("name", "add", "number")} - {ONE}
            for each in (self.old, self.new)
        )
        return bool(old) and old == new and not self.is_of_a_coefficient

    @property
    def transposes_the_side(self) -> bool:
        return self.result == self.new == forms.transpose(self.old)

    @property
    def keeps_the_names(self) -> bool:
        return set(forms.free_names(self.old)) == set(forms.free_names(self.new))

    def widened(self) -> "Edit":
        """The same edit, of the smallest part that stands only once in the side."""
        side = self.put(self.old)
        if occurrences(side, self.old) <= 1:
            return self
        whole, *smaller = differences(side, self.result)
        *_, (old, new) = whole, *takewhile(lambda pair: occurrences(side, pair[0]) <= 1, smaller)
        return Edit(self.rank, old, new, lambda part: replace(side, {old: part}))

    def __str__(self) -> str:
        for factor, words in ((TWO, "2"), (HALF, "1/2")):
            if self.result == self.new == forms.mul(factor, self.old):
                return f"with a factor of {words}"
        if self.new == forms.neg(self.old):
            term = self.new if self.old.op == "neg" else self.old
            return f"with the sign of {spelled(term)} changed"
        return f"with {spelled(self.new)} for {spelled(self.old)}"


def occurrences(formula: Node, part: Node) -> int:
    if formula == part or part not in parts_of(formula):
        return formula == part
    return sum(occurrences(arg, part) for arg in formula.args)


def differences(old: Node, new: Node) -> Iterator[tuple[Node, Node]]:
    """Two formulas, and then ever smaller parts of them that hold all their difference."""
    yield old, new
    if (at := _only_change(old, new)) is not None:
        yield from differences(old.args[at], new.args[at])


def _only_change(old: Node, new: Node) -> int | None:
    """Which argument two formulas differ in, if they are otherwise the same."""
    if (old.op, old.text, len(old.args)) != (new.op, new.text, len(new.args)):
        return None
    changes = [at for at, arg in enumerate(old.args) if arg != new.args[at]]
    return changes[0] if len(changes) == 1 else None


def edit_between(written: Node, meant: Node) -> Edit | None:
    """The edit that makes one formula of another, if they differ by one small thing."""
    at, args = _only_change(written, meant), written.args
    if at is not None and (inner := edit_between(args[at], meant.args[at])):

        def put(new: Node) -> Node:
            return written.having(*args[:at], inner.put(new), *args[at + 1 :])

        return Edit(0, inner.old, inner.new, put)
    is_small = _lacks(written, meant) or _lacks(meant, written) or _is_mixed_up(written, meant)
    return Edit(0, written, meant, _itself) if is_small else None


def _lacks(short: Node, long: Node) -> bool:
    """Whether one part is another less a sign, a transpose, an exponent, a factor or a 1."""
    if long.op in ("neg", "T", "H", "conj", "pow", "div"):
        return long.args[0] == short
    if long.op == "add":
        return long.args in ((short, ONE), (short, MINUS_ONE))
    args = long.args if long.op == "mul" else ()
    return any(forms.mul(*args[:at], *args[at + 1 :]) == short for at in range(len(args)))


def _is_mixed_up(first: Node, second: Node) -> bool:
    """Whether two parts have their pieces in another order, or one has a wrong symbol."""
    if first.op != second.op or first.op == "add":
        return False
    if first.text != second.text:
        return first.args == second.args and _FONTS.sub(r"\1", first.text) != _FONTS.sub(
            r"\1", second.text
        )
    pieces = (
        Counter(each.args[0] if each.op == "T" else each for each in part.args)
        for part in (first, second)
    )
    return eq(*pieces)


def edits_of(
    side: Node, other: Node, is_array: Callable[[Node], bool], lost: Sequence[Node] = ()
) -> list[Edit]:
    """Single edits of a side, the likeliest first.

    What the other side has as well is left alone. A factor that was `lost` is put back anywhere.
    """
    editor = _Editor(side, other, is_array)
    found = [Edit(rank, side, new, _itself) for rank, new in editor.scalings(side)]
    found += [Edit(4, side, forms.power(side, MINUS_ONE), _itself)] * (side.op == "mul")
    found += editor.within(side, _itself, is_shared=False)
    found += (edit for factor in lost for edit in _with_factor(factor, side, _itself, is_array))
    found = [
        edit
        for edit in found
        if edit.new != edit.old and forms.INFINITY not in (edit.old, edit.new)
    ]
    if forms.has(side, "int"):
        found = [edit for edit in found if edit.old.op != "neg" or not _has_no_range(edit.result)]
    return sorted(found, key=lambda edit: edit.rank)


def factors_lost(formulas: Sequence[Node], kept: Container[Node]) -> list[Node]:
    """The short factors in some formulas that have a name which is not among those `kept`."""
    products = (node for node in walk(*formulas) if node.op in ("mul", "row"))
    factors = dict.fromkeys(each for node in products for each in node.args if each.size <= _FACTOR)
    return [each for each in factors if not all(name in kept for name in forms.names_in(each))][
        :_LOST
    ]


def _with_factor(
    factor: Node, node: Node, put: Callable[[Node], Node], is_array: Callable[[Node], bool]
) -> Iterator[Edit]:
    """A further factor in each term of a formula, and at each place of a product of arrays."""
    args = node.args if node.op == "mul" else (node,)
    for at in range(len(args) + 1 if is_array(factor) else 1) if node.op != "neg" else ():
        yield Edit(3, node, forms.mul(*args[:at], factor, *args[at:]), put)
    yield from _with_factor_inside(factor, node, put, is_array)


def _with_factor_inside(
    factor: Node, node: Node, put: Callable[[Node], Node], is_array: Callable[[Node], bool]
) -> Iterator[Edit]:
    count = len(node.args) if node.op in ("add", "mul", "div", "fn") else node.op in _AROUND_A_TERM
    for at, arg in enumerate(node.args[:count]):

        def put_inside(new: Node, at: int = at) -> Node:
            return put(node.having(*node.args[:at], new, *node.args[at + 1 :]))

        is_a_factor = node.op == "mul" or (node.op == "div" and not at)
        further = _with_factor_inside if is_a_factor else _with_factor
        yield from further(factor, arg, put_inside, is_array)


def _has_no_range(side: Node) -> bool:
    """An integral from a to a is 0, which makes any such step true and shows no slip."""
    return any(each.op == "int" and each.args[2:3] == each.args[3:4] != () for each in walk(side))


def with_a_sign_changed(side: Node) -> Iterator[Node]:
    """The side with each of its terms negated in turn, but for means, which may well be 0."""
    terms = forms.terms_of(side)
    for at, term in enumerate(terms):
        if not (forms.has(term, "deriv", *forms.MOMENTS) or is_zero(term)) and forms.free_names(
            term
        ):
            yield forms.add(*terms[:at], forms.neg(term), *terms[at + 1 :])
    linear = {"add": len(side.args), "mul": len(side.args), "neg": 1, "div": 1, "T": 1, "sum": 1}
    for at, arg in enumerate(side.args[: linear.get(side.op, 0)]):
        for new in with_a_sign_changed(arg) if forms.has(arg, "add") else ():
            if new != forms.neg(arg):
                yield side.having(*side.args[:at], new, *side.args[at + 1 :])


def _across_the_bar(fraction: Node) -> Iterator[Change]:
    """A factor is on the wrong side of a fraction's bar, or two have changed sides."""
    top, bottom = (each.args if each.op == "mul" else (each,) for each in fraction.args)
    for up, down in product((None, *range(len(bottom))), (None, *range(len(top)))):
        above = [each for at, each in enumerate(top) if at != down]
        below = [each for at, each in enumerate(bottom) if at != up]
        above += [] if up is None else [bottom[up]]
        below += [] if down is None else [top[down]]
        if (up, down) != (None, None) and len(top) + len(bottom) > 2:
            yield 4, Node("div", (forms.mul(*above or [ONE]), forms.mul(*below or [ONE])))


def _itself(node: Node) -> Node:
    return node


class _Editor:
    def __init__(self, side: Node, other: Node, is_array: Callable[[Node], bool]) -> None:
        self._is_array = is_array
        self._lone_number = side if side.op == "number" else None
        self._shared = set(walk(other))
        self._names = [node for node in walk(other) if node.op == "name"]
        own = set(walk(side))
        self._factors = [
            factor
            for node in walk(other, side)
            if node.op in ("mul", "div")
            for factor in node.args
            if factor.op in _NUMBERS
            or (factor.size <= 5 and forms.free_names(factor) and not forms.has(factor, "constant"))
        ]
        self._factors = list(
            dict.fromkeys([*self._factors, *(name for name in self._names if name.size <= 2)])
        )
        self._powers = [node for node in walk(other) if node.op == "pow" and node not in own]
        self._is_long = side.size + other.size >= _LONG
        self._missing = [
            node
            for node in walk(other)
            if 1 < node.size <= 5 and (node.op == "add" or (node.op == "div" and node not in own))
        ]
        counters = (
            arg
            for node in walk(side, other)
            if node.op in ("name", "entry", "sum", "prod")
            for arg in node.args[node.op != "name" :]
        )
        self._indices = list(
            dict.fromkeys(arg for arg in counters if forms.is_plain(arg) and len(arg.text) == 1)
        )

    def within(
        self, node: Node, put: Callable[[Node], Node], is_shared: bool, is_transposed: bool = False
    ) -> Iterator[Edit]:
        penalty = 6 * is_shared
        for rank, new in self._changes(node):
            # What is transposed may be orthogonal and need no inverse, and a star may transpose.
            if not (is_transposed and new in (forms.transpose(node), forms.power(node, MINUS_ONE))):
                yield Edit(rank + penalty, node, new, put)
        for at, arg in enumerate(node.args if node.op not in ("measure", "order") else ()):

            def put_inside(new: Node, at: int = at) -> Node:
                args = (*node.args[:at], new, *node.args[at + 1 :])
                return put(
                    forms.name(node.text, *args) if node.op == "name" else node.having(*args)
                )

            is_counter = (node.op == "name" and forms.linear_form(arg) is not None) or (
                at and node.op in ("entry", "sum", "prod")
            )
            if (at == 1 and node.op in forms.BINDERS | {"deriv"}) or (
                node.op == "name"
                and arg.op == "name"
                and not is_counter
                and not forms.is_density(node)
            ):
                continue
            if is_counter:
                changes = self._counts(arg)
            else:
                changes = (
                    self.scalings(arg)
                    if (node.op in ("add", "fn", "row", "gaussian") and arg.op != "constant")
                    or (node.op == "pow" and at and arg.op != "number")
                    or (node.op == "pow" and arg.op in ("mul", "div") and not at)
                    or (node.op in ("sum", "int") and not at and arg.op in ("mul", "deriv"))
                    else iter(())
                )
                yield from self.within(
                    arg, put_inside, is_shared or node in self._shared, node.op in ("T", "conj")
                )
            for rank, new in changes:
                yield Edit(rank + penalty + 6 * (node in self._shared), arg, new, put_inside)

    def scalings(self, term: Node) -> Iterator[Change]:
        yield 0, forms.neg(term)
        yield 2, forms.mul(TWO, term)
        yield 2, forms.mul(HALF, term)
        for factor in self._factors if term is not self._lone_number else ():
            if not self._is_array(factor):
                yield 5 + ("(" in factor.text), forms.mul(factor, term)
                if factor not in factors_in(term):
                    yield 6, Node("div", (term, factor))
            elif term.op != "mul" and term.op != "add" and self._is_array(term):
                yield from ((6, forms.mul(*pair)) for pair in ((factor, term), (term, factor)))

    def _counts(self, index: Node) -> Iterator[Change]:
        if index.op not in ("extent", "infinity"):
            yield from ((2, forms.tidy_index(forms.add(index, step))) for step in (ONE, MINUS_ONE))
            yield from ((3, other) for other in self._indices if index.op == "name")
            terms = forms.terms_of(index)
            for at, term in enumerate(terms if terms[1:] else ()):
                yield 1, forms.add(*terms[:at], forms.neg(term), *terms[at + 1 :])
                yield 3, forms.add(*terms[:at], *terms[at + 1 :])

    def _changes(self, node: Node) -> Iterator[Change]:
        args, is_array = node.args, self._is_array(node)
        if node.op == "number" and node.text.isdigit():
            value = int(node.text)
            yield from (
                (1, forms.number(new))
                for new in dict.fromkeys((value + 1, value - 1, 2 * value, value // 2, 1))
                if new
            )
            yield from ((6, forms.number(new)) for new in _DIGITS if self._is_long and value > 1)
        if node.op in ("T", "H", "conj", "neg"):
            yield 1, args[0]
        elif is_array and node.op in ("name", "add", "mul", "pow"):
            yield 1 if node.op == "name" else 3, forms.transpose(node)
        if node.op == "T":
            yield 3, Node("H", args)
        if node.op == "T" and args[0].op != "name":
            yield 4, forms.power(args[0], MINUS_ONE)
        if node.op == "pow":
            yield 1, args[0]
            yield 2, forms.power(args[0], forms.neg(args[1]))
            if forms.linear_form(args[1]) and args[1].op != "number":
                exponents = (forms.tidy_index(forms.add(args[1], by)) for by in (ONE, MINUS_ONE))
                yield from ((3, forms.power(args[0], exponent)) for exponent in exponents)
        elif (
            node.op in ("name", "add", "norm", "bars")
            or (node.op in ("mul", "sum", "cov", "E") and is_array)
        ) and forms.free_names(node):
            yield 2 if is_array else 4, forms.power(node, MINUS_ONE)
            if node.op != "add" or not any("(" in name.text for name in forms.free_names(node)):
                yield 4 if is_array else 2, forms.power(node, TWO)
                yield 5, forms.power(node, HALF)
        yield from ((2, power) for power in self._powers if power.args[0] == node)
        if node.op == "E" and not is_array:
            yield 2, forms.power(node, TWO)
        if Node("conj", (node,)) in self._shared and not is_array:
            yield 1, Node("conj", (node,))
        if forms.is_plain(node) and node.text in _COUNTS and not is_array:
            yield from ((3, forms.add(node, step)) for step in (MINUS_ONE, ONE))
        if node.op == "fn" and node.text in _CONFUSED:
            yield 2, Node("fn", args, _CONFUSED[node.text])
        if node.op == "fn" and node.text == "log":
            yield 3, args[0]
        if node.op == "add":
            yield from self._of_sum(node)
        if node.op == "div" and forms.is_plain(args[1]) and args[1] in self._indices:
            yield from (
                (3, node.having(args[0], forms.add(args[1], step))) for step in (ONE, MINUS_ONE)
            )
        if node.op == "div":
            yield 3, Node("div", args[::-1])
            yield 4, args[0]
            yield from _across_the_bar(node)
        if node.op == "mul":
            yield from self._of_product(node)
        if node.op in ("name", "entry") and len(args) - (node.op == "entry") == 2:
            yield 1, node.having(*args[:-2], args[-1], args[-2])
        if forms.is_density(node):
            yield 3, forms.apply("log", node)
        if node.op == "name":
            letter = forms.letter_of(node.text)
            yield from (
                (3 if forms.letter_of(other.text) == letter else 4, other)
                for other in self._names
                if self._is_array(other) == is_array
                and other not in self._indices
                and (node in self._shared or forms.letter_of(other.text) == letter)
            )
        if node.op == "name" and node in self._shared:
            yield from (
                (4, part)
                for part in self._missing
                if node in part.args or forms.neg(node) in part.args
            )

    def _of_sum(self, node: Node) -> Iterator[Change]:
        """`n - 1` for `n`, `1 - p` for `p`, and a count such as `n - k` that is off by one."""
        first, second, *more = node.args
        if not more and second in (ONE, MINUS_ONE) and forms.is_plain(first):
            yield 1, first
        if not more and first == ONE and second.op == "neg":
            yield 3, second.args[0]
        is_count = any(forms.is_plain(each) and each.text in _COUNTS for each in node.args)
        if is_count and forms.linear_form(node) is not None:
            yield from ((3, forms.tidy_index(forms.add(node, by))) for by in (ONE, MINUS_ONE))

    def _of_product(self, node: Node) -> Iterator[Change]:
        args = node.args
        if args[0].op == "number" and args[0].text.isdigit():
            yield from ((6, node.having(forms.number(new), *args[1:])) for new in _DIGITS)
        for first, second in combinations(range(len(args)), 2):
            pair = args[first], args[second]
            is_mirrored = any(a.op in ("T", "H") and a.args[0] == b for a, b in (pair, pair[::-1]))
            if is_mirrored and second - first > 1:  # as in A' P A for A P A'
                turned = list(args)
                turned[second], turned[first] = pair
                yield 1, node.having(*turned)
        for factor in filter(self._is_array, self._factors) if self._is_array(node) else ():
            for at in range(len(args) + 1):
                yield 6, node.having(*args[:at], factor, *args[at:])
        start = next((at for at, factor in enumerate(args) if self._is_array(factor)), len(args))
        pairs = [
            at
            for at in range(len(args) - 1)
            if args[at].args == (args[at + 1],)
            and args[at].op == "T"
            and forms.letter_of(args[at + 1].text) not in _ORTHOGONAL
        ]
        for first, stop in {(start, len(args)): None, **{(at, at + 2): None for at in pairs}}:
            if 1 < stop - first < len(args):
                inverse = forms.power(forms.mul(*args[first:stop]), MINUS_ONE)
                yield 3, node.having(*args[:first], inverse, *args[stop:])
        for at, factor in enumerate(args):
            if self._shared.issuperset(forms.free_names(factor)):
                yield 4 + self._is_array(factor), forms.mul(*args[:at], *args[at + 1 :])
            elif not self._is_array(factor) and factor in self._factors:
                yield 6, forms.mul(*args[:at], *args[at + 1 :])
            if at and self._is_array(factor) and self._is_array(before := args[at - 1]):
                yield 1, node.having(*args[: at - 1], factor, before, *args[at + 1 :])
                if (before.op == "T") != (factor.op == "T"):
                    swapped = [
                        each.args[0] if each.op == "T" else forms.transpose(each)
                        for each in (factor, before)
                    ]
                    yield 2, node.having(*args[: at - 1], *swapped, *args[at + 1 :])
                    yield 2, node.having(*args[: at - 1], *swapped[::-1], *args[at + 1 :])
