"""The habits that a formula shows as it is written, such as that `f` is called."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from eefsym.reading.meaning.forms import is_bold, is_capital, letter_of, unbold
from eefsym.reading.meaning.usage import (
    DIFFERENTIALS,
    Use,
    head_of,
    is_lone,
    is_operator,
    is_size_label,
    is_symbol,
    numbered_index,
)
from eefsym.reading.syntax.parser import base_of, factors_of, opener_of, scripts_of
from eefsym.reading.tree import CACHED_NODES, Node, walk
from eefsym.tex.layout.vocabulary import GREEK

_RATES = ("\\sigma", "\\gamma", "\\rho", "\\lambda", "\\alpha", "\\beta", "\\delta", "\\phi")
_I = Node("symbol", text="I")  # a current or an inertia, where it divides
_NO_SIZE = re.compile(r"[01jt]|i[jkt]*")  # as the subscript of an I
_FREQUENCIES = {(unit, letter) for unit in "ij" for letter in ("\\omega", "\\Omega")}
_OTHER_MARKS = ("\\delta", "D")  # which some type in a derivative
_COMPLEX_PARTS = [
    [*"ab"],
    [*"cd"],
    [*"xy"],
    [*"uv"],
    [*"RX"],
    ["\\sigma", "\\omega"],
    ["\\alpha", "\\beta"],
]
_RANGES = ("\\sum", "\\prod")


def uses_in(sides: list[Node], is_equation: bool) -> Iterator[Use]:
    """The habits that the sides of one chain of relations show."""
    if is_equation:
        yield from _left_side(sides[0], sides[1:])
    for side in sides:
        if is_symbol(side) and sides[1:]:
            yield "value", head_of(side)
        yield from _seen(side)
        if is_symbol(side) and not sides[1:]:
            yield "named", side.text
        if opener_of(side) == "\\lVert" and side.args[0].text == "\\cdot":
            yield "own norm", ""
    nodes = list(walk(*sides))
    for name in _conjugated(nodes):
        yield from (("spoken of", "conjugates"), ("barred", name))
    if _has_differentials(sides, nodes):
        yield "differential", ""
    if any(node.text == "\\dots" for node in nodes):
        below = {(base_of(n).text, s.text) for n in nodes for s in scripts_of(n) if s.op == "_"}
        calls = (pair for node in nodes if node.op == "run" for pair in pairwise(node.args))
        below |= {
            (base_of(head).text, each.text)
            for head, bracket in calls
            if bracket.text == "["
            for each in walk(bracket)
        }
        yield from (
            ("index", end[-1])
            for base, end in below
            if re.fullmatch(r"\d?[a-zA-Z]", end) and {(base, "1"), (base, "0")} & below
        )
    found = {use for node in nodes for use in _in_part(node)}
    # In the sum over i of exp(i x), the i is no sign of complex numbers.
    yield from (use for use in found if use[0] != "imaginary" or ("index", use[1]) not in found)


@lru_cache(maxsize=CACHED_NODES)
def _in_part(node: Node) -> tuple[Use, ...]:
    if node.op == "run":
        units = (a.text for a, b in pairwise(node.args) if (a.text, b.text) in _FREQUENCIES)
        return (*_in_run(node.args), *(("imaginary", unit) for unit in units))
    if node.op == "scripted":
        return tuple(_in_scripts(node))
    return tuple(_in_arithmetic(node)) if node.op in ("sum", "minus", "frac", "sqrt") else ()


def _in_arithmetic(node: Node) -> Iterator[Use]:
    if node.op == "sum" and (unit := _unit_in_number(node)):
        yield "imaginary in a number", unit
    if node.op == "frac" and node.args[0].text == factors_of(node.args[1])[0].text in _OTHER_MARKS:
        yield "differentiates", node.args[0].text
    if node.op == "frac" and _varies_a_call(*map(factors_of, node.args)):
        yield "differentiates", "\\delta"
    if node.op == "frac" and _I in _terms_and_factors(node.args[1]):
        yield "scalar I", ""
    for part in () if is_operator(node) else filter(is_symbol, node.args):
        yield "value", head_of(part)
        yield "alone", base_of(part).text


def _varies_a_call(top: tuple[Node, ...], bottom: tuple[Node, ...]) -> bool:
    r"""Whether a fraction is like `\frac{\delta f(x)}{\delta x}`."""
    is_marked = top[0].text == bottom[0].text == "\\delta" and len(bottom) == 2 < len(top)
    return is_marked and bool(opener_of(top[-1])) and bottom[1] in walk(top[-1])


def _conjugated(nodes: list[Node]) -> Iterator[str]:
    r"""The z of a chain that has `z \bar{z}` and also `|z|`, so that the bar is no mean."""
    for name in (node.args[0].text for node in nodes if node.text == "\\lvert"):
        pairs = (pair for node in nodes if node.op == "run" for pair in pairwise(node.args))
        if any({a.text, b.text} == {name, f"\\bar{{{name}}}"} for a, b in pairs):
            yield name


def _has_differentials(sides: list[Node], nodes: list[Node]) -> bool:
    r"""Whether a chain is like `d(pv) = p\,dv`, where d leads a bracket and also a name in it."""
    first = factors_of(sides[0])
    if len(first) != 2 or first[0].text != "d" or opener_of(first[1]) not in ("(", "["):
        return False
    inside = set(filter(is_symbol, walk(first[1])))
    pairs = (pair for node in nodes if node.op == "run" for pair in pairwise(node.args))
    return any(mark.text == "d" and base_of(name) in inside for mark, name in pairs)


def _unit_in_number(total: Node) -> str:
    """The j of `3 + 4j`, `3 - j4` or `a + jb`."""
    last = total.args[-1].args[0] if total.args[-1].op == "minus" else total.args[-1]
    texts = [each.text for each in (total.args[0], *factors_of(last))]
    if len(total.args) == 2 and texts[1:2] in (["i"], ["j"]) and texts[::2] in _COMPLEX_PARTS:
        return texts[1]
    parts = sorted(factors_of(last), key=lambda part: part.op)
    is_number = [part.op for part in (total.args[0], *parts)] == ["number", "number", "symbol"]
    return (
        parts[1].text if is_number and len(total.args) == 2 and parts[1].text in ("i", "j") else ""
    )


def _terms_and_factors(node: Node) -> Iterator[Node]:
    yield node
    for arg in node.args if node.op in ("sum", "minus", "run") else ():
        yield from _terms_and_factors(arg)


def _seen(node: Node, is_below: bool = False) -> Iterator[Use]:
    """The symbols that stand anywhere but in a superscript."""
    if node.op == "symbol":
        yield "seen", node.text
        if not is_below:
            yield "on the line", node.text
    elif node.op != "^":
        for arg in node.args:
            yield from _seen(arg, is_below or node.op == "_")


def _left_side(left: Node, others: list[Node]) -> Iterator[Use]:
    head, *rest = factors_of(left)
    if opener_of(left) == "\\langle" and others and _is_weighted(left, others[0]):
        yield "own inner product", ""
    is_called = bool(rest) and opener_of(rest[-1]) in ("(", "[")
    letters = [head, *rest[: len(rest) - is_called]]
    word = "".join(base_of(letter).text for letter in letters)
    if (
        letters[2:]
        and all(script.text not in ("-1", "T", "\\top") for script in scripts_of(letters[-1]))
        and len(word) == len(letters)
        and word.isalpha()
        and sum(node.text in word for node in walk(*others) if node.op == "symbol") <= 1
    ):
        yield "word", word
    if not is_symbol(head) or letters[1:]:
        return
    stem = base_of(head).text
    if stem == "E" and is_called and others and _is_of_its_arguments(rest[-1], others[0]):
        yield "said function", head_of(head)
    if not is_called and not scripts_of(head):
        yield "defined", stem
    for script in scripts_of(head):
        if script.op == "^":
            yield "defined", f"{stem}^{script.text}"
            is_marked = is_called or len(scripts_of(head)) > 1
            is_used = ("seen", script.text) in (use for other in others for use in _seen(other))
            if is_marked and script.text in tuple("abcefgsuv") and not is_used:
                yield "labelled", f"{stem}^{script.text}"
            if (
                re.fullmatch(r"[a-z][+-]1|[iklt]", script.text)
                and (not is_capital(stem) or _is_on_a_grid(stem, others))
                and stem != "e"
            ):
                yield "counted above", stem


def _is_on_a_grid(stem: str, sides: list[Node]) -> bool:
    """Whether a name has a shifted subscript and a superscript, as in a difference scheme."""
    return any(
        base_of(node).text == stem
        and len(scripts_of(node)) == 2
        and any(s.op == "_" and re.fullmatch(r"[a-z][+-]1", s.text) for s in scripts_of(node))
        for node in walk(*sides)
    )


def _is_of_its_arguments(call: Node, value: Node) -> bool:
    """Whether a formula varies with what a bracket holds, as an error does and a mean cannot."""
    parts = list(walk(value))
    ranges = [each for each in parts if base_of(each).text in _RANGES]
    is_averaged = any(letter_of(each.text or "?") in ("E", "\\int") for each in parts)
    free = set(parts).difference(walk(*(s for each in ranges for s in scripts_of(each))))
    is_small = all(is_symbol(arg) and not is_capital(base_of(arg).text) for arg in call.args)
    is_free = is_small and free.issuperset(call.args) and value.size > 4
    return opener_of(call) == "(" and is_free and not (is_averaged or _has_chance(parts))


def _has_chance(parts: list[Node]) -> bool:
    return any(each.text in ("p", "P", "f", "Pr") for each in parts)


def _is_weighted(brackets: Node, value: Node) -> bool:
    """Whether an inner product of two names is defined by an integral, a mean or a matrix."""
    factors = [base_of(factor).text for factor in factors_of(value)]
    names = [name.text for name in brackets.args]
    is_form = len(factors) == 3 and factors[::2] == names and is_capital(factors[1] or "x")
    is_total = factors[0] in ("\\int", "E", "\\mathbb{E}")
    return len(names) == 2 and all(map(is_lone, brackets.args)) and (is_form or is_total)


def _in_run(factors: tuple[Node, ...]) -> Iterator[Use]:
    for before, factor, after in zip((None, *factors), factors, (*factors[1:], None), strict=False):
        if factor.text == "*" and any(each and each.op == "number" for each in (before, after)):
            yield "star multiplies", ""
        if factor.text == "exp" and after:
            yield from _imaginary_in(after)
        marks = {script.text for script in scripts_of(factor)}
        if before and "\\prime" in marks and not is_symbol(factor) and base_of(factor) == before:
            yield "prime transposes", ""
        if after and "\\prime" in marks and marks.isdisjoint(("T", "\\top")):
            is_array = not is_symbol(factor) or is_bold(base_of(factor).text)
            is_alike = base_of(after) == base_of(factor) or is_capital(base_of(factor).text or "x")
            if is_array or (is_alike and is_symbol(after)):
                yield "prime transposes", ""
        if after and marks == {"\\prime"} and base_of(factor) == after and is_bold(after.text):
            yield "prime on a square", ""
        is_capital_name = is_symbol(factor) and is_capital(base_of(factor).text)
        if "\\prime" in marks and is_capital_name and before and base_of(factor) in factors:
            yield "prime transposes", ""  # as in A C A'
        if after and "\\dagger" in marks and _has_no_inverse(base_of(factor), base_of(after)):
            yield "daggers", ""
        if "+" in marks and is_capital_name and base_of(factor) in (before, after):
            yield "cancelled", base_of(factor).text
        is_array = is_capital_name or is_bold(base_of(factor).text)
        is_gram = is_array and base_of(factor) in (before, after)
        is_form = is_symbol(factor) and _opens_a_form(factor, factors)
        is_square = is_gram and base_of(factor) == after
        if _has_t_above(factor) and (is_form or is_square or (after and not is_symbol(factor))):
            yield "t transposes", ""
        if marks == {"*"} and (is_form or is_gram):
            is_sure = is_form or is_bold(base_of(factor).text)
            yield "star transposes" if is_sure else "star on a square", ""
            yield "starred", base_of(factor).text
        if before and before.text in DIFFERENTIALS[:3] and base_of(factors[0]).text == "\\int":
            yield "integrated", head_of(factor)
        if not is_symbol(factor):
            continue
        bracket = base_of(after) if after else factor
        if before and base_of(before).text in (*DIFFERENTIALS, "\\nabla"):
            yield "differentiated", head_of(factor)
        if before and scripts_of(before) and base_of(before) == after:
            yield "within a form", head_of(factor)  # as Q is in (x - m)^T Q (x - m)
        if opener_of(bracket) in ("(", "["):
            if opener_of(bracket) == "[":
                yield "bracketed", head_of(factor)
                if [each.text for each in bracket.args] in (["k"], ["m"], ["n"], ["t"]):
                    yield "sequence", head_of(factor)
                yield from (("subscript", n.text) for n in bracket.args if n.text in ("i", "j"))
            is_wrapped = after != bracket and any(s.op == "^" for s in scripts_of(bracket.args[0]))
            is_wrapped |= any(script.text == "\\times" for script in scripts_of(after or factor))
            if bracket.args[1:] or (is_lone(bracket.args[0]) and not is_wrapped):
                yield "called", head_of(factor)
                if all(script.op == "_" for script in scripts_of(factor)):
                    yield "called with no superscript", head_of(factor)
                yield from (("called on", f"{head_of(factor)} {head_of(a)}") for a in bracket.args)
            if letter_of(base_of(factor).text) == "E" and _is_averaged(bracket):
                yield "averaged", ""
            if "|" in bracket.text and any(each.op == "scripted" for each in bracket.args):
                yield "conditioned", head_of(factor)
        elif not before or base_of(before).text not in (*DIFFERENTIALS, "\\nabla"):
            yield "value", head_of(factor)
            if not after or base_of(after).op == "sign":
                yield "alone", base_of(factor).text


def _opens_a_form(factor: Node, factors: tuple[Node, ...]) -> bool:
    """Whether a symbol with a superscript is the first x of `x^* A x`."""
    later = factors[factors.index(factor) + 1 :][:2]
    is_middle = len(later) == 2 and is_symbol(later[0]) and is_capital(base_of(later[0]).text)
    return is_middle and factor != base_of(factor) == later[1]


def _is_averaged(bracket: Node) -> bool:
    """Whether a bracket holds what nobody takes an error of: a condition, a power, a product."""
    inside = bracket.args[0]
    is_power = any(script.text == "2" for script in scripts_of(inside))
    is_product = inside.op == "run" and all(each.op != "number" for each in inside.args)
    return "|" in bracket.text or opener_of(bracket) == "[" or is_power or is_product


def _has_no_inverse(base: Node, after: Node) -> bool:
    """A dagger is no pseudoinverse on a vector before another factor, or on a unitary U."""
    is_vector = base.op == "symbol" and not is_capital(base.text) and after.op != "sign"
    return is_vector or unbold(base.text) == "U"


def _has_t_above(node: Node) -> bool:
    return any(script.op + script.text == "^t" for script in scripts_of(node))


def _in_scripts(node: Node) -> Iterator[Use]:
    base = base_of(node)
    if _has_t_above(node) and (base.op == "matrix" or base.text[:2] in ("( ", "[ ")):
        yield "t transposes", ""
    for script in scripts_of(node):
        inside = [each.text for each in walk(script) if each.op == "symbol"]
        if is_size_label(script):
            yield from (("sized", text) for text in (base.text, f"{base.text} {script.text}"))
        if base.text in _RANGES:
            first = script.args[0].args[0] if script.args else script
            named = first.args[:1] if first.op == "relation" else (script,)
            bound = [each.text for each in walk(*named) if each.op == "symbol"]
            lowered = (each.text for each in walk(*script.args) if each.op == "_")
            labels = "".join(text for text in lowered if text.isalpha() and text[2:])
            letters = (text for text in bound + inside if len(text) == 1 or text == "\\ell")
            yield from (("index", text) for text in letters if text not in labels)
            yield from (("index", text) for text in bound[:1] if _may_count(text))
            if first.op == "relation" and (numbered := numbered_index(first.args[0])):
                yield "index", numbered
            if first.op == "relation" and [s.text for s in scripts_of(named[0])] == ["\\prime"]:
                yield "primed index", base_of(named[0]).text
            if script.op == "^":
                yield from ((habit, text) for text in inside for habit in ("alone", "seen"))
        elif script.op == "_":
            yield "seen below", base.text
            if base == _I and _NO_SIZE.fullmatch(script.text):
                yield "scalar I", ""
            if re.fullmatch(r"2[a-z][+-]1", script.text):
                yield "odd members", ""
            if re.fullmatch(r"[01]:[A-Za-z]", script.text):
                yield "stretches", ""
            yield from (("gradient by", text) for text in inside if base.text == "\\nabla")
            yield from (("subscript", text) for text in inside if text in ("i", "j", "t"))
            if re.fullmatch(r"\\?[a-zA-Z]+[+-]\d", script.text):
                yield from (("index", text) for text in inside)
        elif script.text in ("T", "\\top", "-T", "-\\top"):
            yield "transposes", ""
            if base.op == "symbol":
                yield "transposed", base.text
        elif script.text == "tr" and base.op in ("group", "matrix"):
            yield "tr transposes", ""
        elif script.text in ("H", "-H"):
            yield "adjoints", ""
        elif script.text == "\\prime":
            yield "primed", base.text
        elif script.text == "\\dagger":
            yield "any dagger", ""
        elif base.text in _RATES and script.text in ("2", "t", "k", "t-1"):
            yield "raised", base.text
        elif letter_of(base.text) == "e":
            yield from _imaginary_in(script)
        elif base.text == "\\mathbb{C}":
            yield "complex spaces", ""
        if base.text == "\\mathbb{R}":
            yield from (("alone", text) for text in inside)
    if base.text == "\\Delta" and any(s.text in ("-1", "T", "\\top") for s in scripts_of(node)):
        yield "alone", base.text
    if base.op == "symbol" and unbold(base.text) == "d":
        yield from (("alone", "d") for script in scripts_of(node) if script.op == "_")


def _may_count(letter: str) -> bool:
    return (letter in GREEK and letter.islower()) or letter_of(letter) in tuple("ijklmn")


def _imaginary_in(exponent: Node) -> Iterator[Use]:
    nodes = list(walk(exponent))
    indices = {each for node in nodes if node.op == "_" for each in walk(node)}
    for run in (node for node in nodes if node.op == "run"):
        for factor in run.args:
            is_unit = factor.op == "symbol" and letter_of(factor.text) in (
                "i",
                "j",
                "\\jmath",
                "\\imath",
            )
            if is_unit and factor not in indices and not is_bold(factor.text):
                yield "imaginary", factor.text
