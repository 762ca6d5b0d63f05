"""Reading on past what cannot be read. The smallest part that surely stands by itself is a gap."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

from eefsym.errors import UnsupportedError
from eefsym.reading.meaning import forms, gaps, vocabulary as words
from eefsym.reading.meaning.notation.lettering import joined
from eefsym.reading.meaning.notation.reader import Factors, Reached
from eefsym.reading.meaning.notation.runs import Notation
from eefsym.reading.meaning.spelling import spelled
from eefsym.reading.meaning.usage import DIFFERENTIALS, is_symbol
from eefsym.reading.syntax.parser import base_of, factors_of, opener_of, run_of, scripts_of
from eefsym.reading.syntax.writing import written_out
from eefsym.reading.tree import Node, replace, walk
from eefsym.tex.layout.vocabulary import SIGNS, UNREAD_SIGNS

_READ_SIGNS = (SIGNS - UNREAD_SIGNS).union(words.INFIX, ("\\at", "\\%", "!"))
_POINT = forms.name("?v")
_OPERATORS = frozenset({*words.FUNCTIONS, *words.EXTREMA, *words.COVARIANCES, "lim"})


@dataclass(frozen=True)
class RecoveringNotation(Notation):
    """A notation that leaves a gap where the plain one would give up."""

    def _read(self, node: Node) -> Node:
        if node.op == "fault":
            return super()._read(node)
        if not _has_loose_sign(node):
            with suppress(UnsupportedError):
                return super()._read(node)
        return self._gap(node)

    def factor(self, factors: Factors) -> Reached:
        """A gap takes the rest of its term, unless it is closed and no bracket follows it."""
        try:
            return super().factor(factors)
        except UnsupportedError:
            first, rest = base_of(factors[0]), factors[1:]
            if _is_unknown(first) or first.text in words.INFIX:
                raise  # It may act on what stands before it, too.
            if first.text == "\\int" and rest and not any(map(_is_of_an_integral, walk(*rest))):
                return self._integral(factors[0], self.product(rest)), ()
            is_closed = first.op in ("group", "matrix") and not any(map(_is_unknown, walk(first)))
            if is_closed and not (rest and opener_of(base_of(rest[0]))):
                return self._gap(factors[0]), rest
            return self._gap(run_of(factors)), ()

    def _integral(self, sign: Node, body: Node) -> Node:
        """An integral that names no variable is still linear. Each name in it may vary."""
        weight = self._gap(sign)
        weight = gaps.gap(written_out(sign), (*weight.args, _POINT), gaps.hides_names(weight))
        names = forms.free_names(body)
        varying = {name: gaps.gap(spelled(name), (name, _POINT), False) for name in names}
        return Node("int", (forms.mul(weight, replace(body, varying)), _POINT), "unnamed")

    def _gap(self, node: Node) -> Node:
        is_closed = any(
            (_is_unknown(part) and part.text not in UNREAD_SIGNS)
            or (part.op in ("_", "^") and not part.args and any(map(str.isalpha, part.text)))
            for part in walk(node)
        )
        return gaps.gap(
            written_out(node), _names(Notation(self.usage, self.bound), node), is_closed
        )


def _is_unknown(node: Node) -> bool:
    return node.op == "sign" and node.text not in _READ_SIGNS


def _is_of_an_integral(node: Node) -> bool:
    return node.text in (*words.INTEGRALS, *DIFFERENTIALS[:3])


def _has_loose_sign(node: Node) -> bool:
    r"""Whether a sum or a relation has a sign such as `\wedge`, which may bind less tightly."""
    if node.op in ("sum", "relation", "minus", "either sign"):
        return any(map(_has_loose_sign, node.args))
    factors = [base_of(factor) for factor in factors_of(node)]
    return any(
        _is_unknown(sign) and (sign.text in UNREAD_SIGNS or opener_of(after) != "\\{")
        for sign, after in pairwise(factors[1:])
    )


def _names(plain: Notation, node: Node) -> Iterator[Node]:
    """The names in a formula, as they would be read outside it, and the letters in its scripts."""
    factors = joined(plain, factors_of(node))
    for at, factor in enumerate(factors):
        base = base_of(factor)
        if is_symbol(factor) and base.text not in _OPERATORS:
            brackets = [each for each in factors[at + 1 : at + 2] if opener_of(base_of(each))]
            try:
                yield from forms.free_names(plain.factor([factor, *brackets])[0])
            except UnsupportedError:
                yield forms.name(base.text)
        for part in (*base.args, *scripts_of(factor)):
            yield from _names(plain, part)
