"""Sums, products and the factors that stand side by side in them."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from eefsym.errors import UnsupportedError
from eefsym.reading.meaning import ellipses, forms, names, vocabulary as words
from eefsym.reading.meaning.forms import DOTS, ONE
from eefsym.reading.meaning.notation.brackets import (
    norm,
    of_functions,
    primary,
    stretch,
    without_ditto,
)
from eefsym.reading.meaning.notation.derivatives import (
    as_fraction,
    derivative,
    differentiated,
    distributed,
    gradient,
    operator_in,
    over_a_sum,
    variables_of,
    with_arguments,
    with_partial_marks,
)
from eefsym.reading.meaning.notation.functions import function_of
from eefsym.reading.meaning.notation.integrals import integral, with_whole_integrands
from eefsym.reading.meaning.notation.lettering import joined
from eefsym.reading.meaning.notation.moments import moment
from eefsym.reading.meaning.notation.ranges import extended, ranged
from eefsym.reading.meaning.notation.reader import Factors, Reached, either
from eefsym.reading.meaning.notation.scripts import evaluated, raised
from eefsym.reading.meaning.notation.symbols import constant, named
from eefsym.reading.meaning.usage import Usage, is_lone
from eefsym.reading.syntax.parser import base_of, factors_of, opener_of, run_of, scripts_of
from eefsym.reading.tree import Node, walk

_NO_LIMITS = ("2", "-1", "\\top", "\\times")  # as scripts on a square bracket


@dataclass(frozen=True)
class Notation:
    """Reads syntax trees by the habits of the text around them. `bound` holds the open indices."""

    usage: Usage
    bound: frozenset[str] = frozenset()
    _known: dict[tuple[Node, frozenset[str]], Node] = field(default_factory=dict, compare=False)

    def binding(self, indices: Iterable[str]) -> "Notation":
        return replace(self, bound=self.bound.union(indices))

    def read(self, node: Node) -> Node:
        """The sides of a chain share most parts, and an operator reads its reach several ways."""
        if node.op == "number":
            return node
        key = node, self.bound
        return self._known.get(key) or self._known.setdefault(key, self._read(node))

    def _read(self, node: Node) -> Node:
        match node.op:
            case "sum":
                return self._sum(node.args)
            case "minus":
                return forms.neg(self.read(node.args[0]))
            case "either sign":
                return node.having(self.read(node.args[0]))
            case "fault":
                raise UnsupportedError(node.text)
            case "relation":
                return Node("relation", tuple(map(self.read, node.args)), node.text)
        return self.product(joined(self, without_ditto(factors_of(node))))

    def _sum(self, written: Factors) -> Node:
        if readings := over_a_sum(self, written):
            return readings
        terms: list[Node] = []
        written = [part for term in written for part in _apart_from_dots(term)]
        for term in map(self.read, with_whole_integrands(written)):
            term = DOTS if term == forms.neg(DOTS) else term
            if not (terms and (longer := extended(terms[-1], term))):
                terms.append(term)
            else:
                terms[-1] = longer
        return forms.add(*ellipses.filled("sum", terms))

    def product(self, factors: Factors) -> Node:
        """A run, with its signs of multiplication and division."""
        if slashed := as_fraction(factors):
            return self.product(slashed)
        runs, factors = self._side_by_side(_with_dots_apart(factors))
        parts, mark = [forms.mul(*runs)], ""
        while factors:
            sign, factors = factors[0], factors[1:]
            if base_of(sign).text == "\\at":
                parts = [evaluated(self, forms.mul(*parts), sign)]
                runs, factors = (
                    self._side_by_side(factors)
                    if factors and factors[0].text not in words.INFIX
                    else ([], factors)
                )
                parts += runs
                continue
            runs, factors = self._side_by_side(factors)
            if sign.text in ("/", "\\div"):
                parts[-1] = _quotient(parts[-1], runs)
            elif sign.text == "*" and self._are_signals(parts[-1], forms.mul(*runs)):
                parts[-1] = Node("convolution", (parts[-1], forms.mul(*runs)))
            elif sign.text == "\\circ" and self._are_composed(parts[-1], runs[0]):
                outer = forms.name(parts[-1].text + "(#)", *parts[-1].args, runs[0])
                parts[-1] = forms.mul(outer, *runs[1:])
            elif sign.text == "\\circ" and any(
                each.text[:1] in ("f", "g") for each in (parts[-1], runs[0])
            ):
                raise UnsupportedError("a composition of functions is not read")
            elif sign.text == "\\times" and self._are_crossed(parts[-1], forms.mul(*runs)):
                parts[-1] = Node("cross", (parts[-1], forms.mul(*runs)), "said")
            elif sign.text == "\\times" and self._are_vectors(parts[-1], forms.mul(*runs)):
                parts[-1] = Node("cross", (parts[-1], forms.mul(*runs)))
            elif sign.text in words.OPAQUE:
                parts[-1] = forms.operation(sign.text, parts[-1], forms.mul(*runs))
            elif sign.text in words.PRODUCTS:
                parts[-1] = Node(words.PRODUCTS[sign.text], (parts[-1], forms.mul(*runs)))
            else:
                parts.append(forms.mul(*runs))
                mark = {"\\cdot": "dot", "*": mark or "star"}.get(sign.text, mark)
        if len(parts) == 1:
            return parts[0]
        if DOTS in parts:
            parts = [each for part in parts for each in (part.args if part.op == "mul" else [part])]
        flat = ellipses.filled("prod", parts)
        return Node("mul", tuple(flat), mark) if flat[1:] else flat[0]

    def _are_signals(self, *operands: Node) -> bool:
        """Whether a star is a convolution: the text says so, or it stands between signals."""
        texts = (name.text for each in operands for name in forms.free_names(each))
        has_impulse = any(text in ("\\delta(#)", "\\delta[#]") for text in texts)
        are_timed = all(
            any(_is_in_time(name) for name in forms.free_names(each)) for each in operands
        )
        is_likely = are_timed and not self.usage.near("star multiplies")
        return has_impulse or is_likely or self.usage.near("spoken of", "convolution")

    def _are_composed(self, outer: Node, inner: Node) -> bool:
        r"""Whether this is `f \circ g(x)`, where the f is called nearby."""
        if outer.op != "name" or "(" in outer.text or not inner.text.endswith("(#)"):
            return False
        head = forms.stem_of(outer.text) + "_" * ("_" in outer.text)
        return self.usage.near("called", head, 20) and not forms.is_bold(outer.text)

    def _are_crossed(self, *operands: Node) -> bool:
        """Whether the text has just spoken of a cross product, and these may be its factors."""
        return self.usage.near("spoken of", "vector products", 6) and all(
            forms.free_names(each) and not forms.has(each, "T", "H", "sum", *forms.MOMENTS)
            for each in operands
        )

    def _are_vectors(self, *operands: Node) -> bool:
        """Whether each has a small letter that is bold or is transposed nearby."""
        is_usual = self.usage.near("spoken of", "cross products", 10)
        return not any(forms.has(each, "T", "H", *forms.MOMENTS) for each in operands) and all(
            any(
                not forms.is_capital(name.text)
                and (
                    is_usual or forms.is_bold(name.text) or self.usage.near("transposed", name.text)
                )
                for name in forms.free_names(each)
            )
            for each in operands
        )

    def _side_by_side(self, factors: Factors) -> tuple[list[Node], Factors]:
        found = []
        while factors and factors[0].text not in words.INFIX and base_of(factors[0]).text != "\\at":
            factor, factors = self.factor(factors)
            if [each.text for each in factors[:2]] == ["!", "!"]:
                raise UnsupportedError("a double factorial is not read")
            if factors and factors[0].text == "!":
                factor, factors = forms.apply("factorial", factor), factors[1:]
            found.append(factor)
        if len(found) == 3 and found[0].op == "number" and found[1] == DOTS:
            raise UnsupportedError("a range is not a formula")
        if not found:
            raise UnsupportedError("a factor is missing")
        return ellipses.filled("prod", found) if found[1:] else found, factors

    def factor(self, factors: Factors) -> Reached:
        first, rest = factors[0], factors[1:]
        base = base_of(first)
        if base.op == "sign":
            return self._operator(first, rest)
        if first.text == "1" and rest and opener_of(rest[0]) and rest[0].args[0].op == "relation":
            first = base = Node("symbol", text="\\mathbb{1}")
        if base.text == "1" and any(node.op == "relation" for node in walk(first)):
            base = Node("symbol", text="\\mathbb{1}")
            first = first.having(base, *scripts_of(first))
        is_lowered = first != base and first.args[1].op == "_"
        if is_lowered and (
            base.text == "1" or (base.text == "0" and "times" not in first.args[1].text)
        ):
            base = Node("symbol", text=_filled_with(base.text, first.args[1].text))
            first = first.having(base, *scripts_of(first))
        if base.op == "symbol":
            return (
                function_of(self, first, rest)
                or constant(self, first, rest)
                or named(self, first, rest)
            )
        if base.op == "frac":
            base = with_partial_marks(base, self.usage)
        if base.op == "frac" and (variables := variables_of(self, base)):
            body = factors_of(base.args[0])[1:]
            if body and (called := with_arguments(self, joined(self, body), variables, rest)):
                return called
            if body:
                found = derivative(self.product(joined(self, body)), variables)
                return raised(self, found, scripts_of(first)), rest
            if rest[1:] and base_of(rest[0]).text == "\\at":
                slope, later = differentiated(self, variables, rest[1:])
                return evaluated(self, slope, rest[0]), later
            return differentiated(self, variables, rest)
        if (
            base.op == "number"
            and rest
            and rest[0].op == "frac"
            and all(part.op == "number" for part in rest[0].args)
        ):
            parts = base, self.read(rest[0])
            return either("mixed number", forms.mul(*parts), forms.add(*parts)), rest[1:]
        if opener_of(base) == "\\lVert" or (
            opener_of(base) == "\\lvert" == opener_of(base.args[0])
        ):
            return norm(self, first), rest
        if rest and (operator := operator_in(first)):
            return self.factor([operator, *rest])
        if operated := distributed(self, first, rest):
            return self.read(operated), ()
        if combined := of_functions(self, first, rest):
            return combined, rest[1:]
        below = [script for script in scripts_of(first) if script.op == "_"]
        if base.text == "\\langle" and below:  # a mean, with its law below
            above = [script for script in scripts_of(first) if script.op == "^"]
            mean, _ = moment(self, "E", first.having(base, *below), [Node("group", base.args, "[")])
            return raised(self, mean, above), rest
        if members := stretch(self, first):
            return members, rest
        value = primary(self, base)
        point = rest[0].args[0] if rest and rest[0].text in ("(", "[") else None
        if first.op == "accent" and value.op == "name" and point and is_lone(point):
            return forms.name(value.text + "(#)", *value.args, self.read(point)), rest[1:]
        kinds = [script.op for script in scripts_of(first) if script.text not in _NO_LIMITS]
        marks = {script.op + script.text for script in scripts_of(first)}
        is_a_part = "^T" in marks and not marks.isdisjoint(("_i", "_j", "_k"))
        if (
            opener_of(base) == "["
            and not is_a_part
            and sorted(kinds) == ["^", "_"]
            and not forms.has(value, "T", "matrix")
        ):
            return evaluated(self, value, first), rest
        is_multiplied = bool(rest) and base_of(rest[0]).op in ("matrix", "group", "symbol")
        is_tuple = value.text == "list" and opener_of(base) == "(" and not scripts_of(first)
        if is_tuple and not is_multiplied:
            value = forms.transpose(value)  # A tuple is a point, and so a column.
        return raised(self, value, scripts_of(first)), rest

    def term(self, factors: Factors) -> Reached:
        r"""The rest of the term, which an operator such as `\sum` takes."""
        for index, factor in enumerate(factors):
            after = base_of(factors[index + 1]).text if factors[index + 1 :] else ""
            if index and (
                base_of(factor).text == "\\at" or (factor.text == "/" and after in words.RANGES)
            ):
                return self.product(factors[:index]), factors[index:]
        if not factors:
            raise UnsupportedError("an operator has nothing to act on")
        return self.product(factors), ()

    def _operator(self, sign: Node, rest: Factors) -> Reached:
        text = base_of(sign).text
        if text in ("\\dots", "\\infty"):
            return (DOTS if text == "\\dots" else forms.INFINITY), rest
        if text in words.RANGES:
            return ranged(self, sign, rest)
        if text in words.INTEGRALS:
            return integral(self, sign, rest)
        if text == "\\nabla" or (text == "\\partial" and scripts_of(sign)):
            return gradient(self, sign, rest)
        if text == "\\partial" and (change := function_of(self, sign, rest)):
            return change
        if text == "\\angle" and rest:
            angle, rest = self.factor(rest)
            if forms.has(angle, "pi") and not forms.free_names(
                angle
            ):  # as in the phasor 2 \angle 30^\circ
                return forms.apply("exp", forms.mul(Node("imaginary"), angle)), rest
            return forms.name("\\arg(#)", angle), rest
        if text == "\\%":
            return Node("div", (ONE, forms.number(100))), rest
        raise names.refuse_unknown(text)


def _filled_with(digit: str, below: str) -> str:
    """A digit with a size below it is an array. `1_A` is some function, that of the set A."""
    is_a_size = below in tuple("dkmnpKMNT") or below.isdigit() or "\\times" in below
    return f"\\mathbf{{{digit}}}" if is_a_size or digit == "0" else "\\mathrm{1}"


def _is_in_time(name: Node) -> bool:
    is_called = name.text.endswith(("(#)", "[#]")) and not forms.is_density(name)
    return is_called and any(each.text in ("t", "n", "k") for each in walk(name.args[-1]))


def _apart_from_dots(term: Node) -> Factors:
    r"""In `a_1 + \dots a_n` and `a_1 + a_2 \dots + a_n`, a plus is left out."""
    factors = factors_of(term)
    if factors[1:] and [each.text for each in factors].count("\\dots") == 1:
        if factors[0].text == "\\dots" and factors[1].text not in words.INFIX:
            return factors[0], run_of(factors[1:])
        if factors[-1].text == "\\dots" and factors[-2].text not in words.INFIX:
            return run_of(factors[:-1]), factors[-1]
    return (term,)


def _with_dots_apart(factors: Factors) -> Factors:
    r"""In `1 \cdot 2 \cdots n` the dots stand for signs too."""
    texts = [factor.text for factor in factors]
    if texts.count("\\dots") != 1 or not (signs := [f for f in factors if f.text in words.TIMES]):
        return factors
    at = texts.index("\\dots")
    before, after = (
        signs[:1] if 0 <= each < len(texts) and texts[each] not in words.TIMES else []
        for each in (at - 1, at + 1)
    )
    is_among_numbers = any(factor.op == "number" for factor in factors[max(at - 1, 0) : at + 2])
    apart = [*factors[:at], *before, factors[at], *after, *factors[at + 1 :]]
    return apart if is_among_numbers else factors


def _quotient(top: Node, bottom: list[Node]) -> Node:
    whole = Node("div", (top, forms.mul(*bottom)))
    if not bottom[1:]:
        return whole
    short = forms.mul(Node("div", (top, bottom[0])), *bottom[1:])
    is_coefficient = top.op == bottom[0].op == "number" and bottom[1].op in (
        "T",
        "add",
        "fn",
        "sum",
        "either",
        "pow",
        "norm",
    )
    is_short = is_coefficient and (bottom[1].op != "pow" or bottom[1].args[0].op != "name")
    return either(
        "reach of /",
        *((short, whole) if is_short or bottom[1].op in ("sum", "fn") else (whole, short)),
    )
