"""A symbol with its arguments: a name of the document, or one with a fixed meaning."""

import re
from dataclasses import replace

from eefsym.errors import UnsupportedError
from eefsym.reading.meaning import forms, names, vocabulary as words
from eefsym.reading.meaning.notation.derivatives import slope
from eefsym.reading.meaning.notation.reader import Factors, FormulaReader, Reached, either
from eefsym.reading.meaning.notation.scripts import raised
from eefsym.reading.meaning.usage import NEAR, Usage, head_of
from eefsym.reading.syntax.parser import (
    base_of,
    factors_of,
    opener_of,
    run_of,
    scripts_of,
    separators_of,
)
from eefsym.reading.tree import Node
from eefsym.tex.layout.vocabulary import EQUALS, INEQUALITIES

# For how many formulas a letter keeps a meaning that words gave it. An error e and an index i
# often stand close to an exponential.
_INTRODUCED_FOR = {"\\pi": 30, "e": 4, "i": 4, "j": 4}
_MAY_BE_FIXED = frozenset().union(
    words.ORDERS,
    words.INDICATORS,
    words.GAUSSIANS,
    words.IDENTITIES,
    r"\mathbf{0} \mathbb{0} \pi \delta \imath \jmath \iota \boldsymbol{\iota}".split(),
    (spelling for letter in "eij" for spelling in (letter, rf"\mathrm{{{letter}}}")),
)


def named(reader: FormulaReader, symbol: Node, rest: Factors) -> Reached:
    before = forms.PRESCRIPTS.match(base_of(symbol).text)
    if before and reader.bound.intersection(re.findall(r"\\?[a-zA-Z]+", before[0])):
        raise UnsupportedError("the index of a sum is not read in a script before a name")
    is_called = bool(rest) and names.is_call(symbol, rest[0], reader.usage)
    head = names.read_head(symbol, is_called, reader.usage, reader.read)
    if not is_called:
        value = forms.name(head.text, *head.indices)
        inner = head.text.removeprefix("\\bar{").removesuffix("}")
        usage = reader.usage
        if inner != head.text and (
            usage.ever("declared complex", inner) or usage.near("barred", inner, 20)
        ):
            value = Node("conj", (forms.name(inner),))
        found = raised(reader, value, head.operations)
        if _is_of_the_inverse(symbol, value, usage):
            whole = forms.name(base_of(symbol).text)
            return Node("entry", (forms.power(whole, forms.MINUS_ONE), *value.args)), rest
        if _may_be_of_the_transpose(symbol, found):
            found = either("entry of a transpose", found, value.having(*value.args[::-1]))
        return found, rest
    if head.text == "\\mathbf{P}" and reader.usage.near("conditioned", head.text):
        head = replace(head, text="\\mathbb{P}")
    value = names.read_call(head, base_of(rest[0]), reader.read)
    if head.text == "\\Gamma" and len(value.args) == 1:
        value = forms.apply("gamma", *value.args)
    is_scalar = not forms.is_bold(head.text) and not forms.is_capital(head.text)
    primes = [op for op in head.operations if set(op.text.split("\\")) == {"", "prime"}]
    if primes and value.text.endswith("[#]") and is_scalar:  # A sequence has no derivative.
        label = "".join(prime.text for prime in primes)
        value = Node("name", value.args, f"{value.text[:-3]}^{{{label}}}[#]")
        head = replace(head, operations=tuple(op for op in head.operations if op not in primes))
    elif (
        primes
        and value.op == "name"
        and (is_scalar or not names.is_mirror(primes[0], reader.usage))
    ):
        order = sum(prime.text.count("prime") for prime in primes)
        value = slope(value, order, "prime")
        head = replace(head, operations=tuple(op for op in head.operations if op not in primes))
    return raised(reader, value, (*head.operations, *scripts_of(rest[0]))), rest[1:]


def _is_of_the_inverse(written: Node, member: Node, usage: Usage) -> bool:
    """`A^{-1}_{ij}` is an entry of the inverse, where A itself is in use."""
    stem, marks = base_of(written).text, [each.op + each.text for each in scripts_of(written)]
    is_entry = member.text == stem + "_{#,#}" and all(map(forms.is_plain, member.args))
    is_whole = forms.is_capital(stem) and any(usage.near(h, stem) for h in ("named", "value"))
    is_apart = len(set(member.args)) == 2  # A block on the diagonal may have an inverse too.
    return marks[:1] == ["^-1"] and len(marks) == 2 and is_entry and is_whole and is_apart


def _may_be_of_the_transpose(written: Node, found: Node) -> bool:
    """`x^T_{ij}` may be the entry `x_{ji}`, or a vector of two indices that is transposed."""
    name = found.args[0] if found.op == "T" else found
    is_entry = (
        name != found and name.text.endswith("_{#,#}") and all(map(forms.is_plain, name.args))
    )
    is_small = is_entry and not (forms.is_bold(name.text) or forms.is_capital(name.text))
    return is_small and scripts_of(written)[0].op == "^"


def constant(reader: FormulaReader, symbol: Node, rest: Factors) -> Reached | None:
    """The symbols whose meaning is fixed, unless the document gives them another."""
    text, scripts, usage = base_of(symbol).text, scripts_of(symbol), reader.usage
    is_filled = usage.ever("declares an array of constants")
    if not (
        is_filled
        or text in _MAY_BE_FIXED
        or usage.ever("imaginary", text)
        or words.CONSTANT.match(text)
    ):
        return None
    below = next((script for script in scripts if script.op == "_"), None)
    above = [script for script in scripts if script.op == "^"]
    bracket = base_of(rest[0]) if rest and opener_of(base_of(rest[0])) in words.BRACKETS else None
    event = bracket or (below.args[0] if below and below.args else None)
    if event and not bracket and opener_of(event.args[0]) in words.BRACKETS:
        event = event.args[0]  # as in 1_{\{x > 0\}}
    if words.CONSTANT.match(text):
        return forms.CONSTANT, rest
    if text in words.ORDERS and bracket and not scripts and not bracket.args[1:]:
        bound = raised(reader, reader.read(bracket.args[0]), scripts_of(rest[0]))
        return Node("order", (bound,), "o" * (text == "o")), rest[1:]
    if text in words.INDICATORS and event and [item.op for item in event.args] == ["relation"]:
        condition = reader.read(event.args[0])
        is_compared = set(condition.text.split()) <= EQUALS | INEQUALITIES
        unknown = forms.name(f"\\mathbb{{1}}(#{condition.text} #)", *condition.args[:2])
        value = forms.indicator(condition) if is_compared or condition.args[2:] else unknown
        powers = [*above, *(scripts_of(rest[0]) if bracket else ())]
        return raised(reader, value, powers), rest[1:] if bracket else rest
    if text in words.GAUSSIANS and bracket and bracket.args[1:] and not above:
        marks = separators_of(bracket)
        if marks in (["|", ","], [";", ","], [",", ","], [";", ";"], [","], [";"]):
            parts = tuple(map(reader.read, bracket.args))
            law = Node("gaussian" if marks[1:] else "normal", parts, ";" * (marks == [";"]))
            return raised(reader, law, scripts_of(rest[0])), rest[1:]
    if usage.ever("declared value", head_of(symbol)) or usage.ever(
        "declared function", head_of(symbol)
    ):
        return None
    is_called = (
        bool(rest)
        and usage.near("called", head_of(symbol), 0)
        and names.is_call(symbol, rest[0], usage)
    )
    kind = ""
    if text in words.IDENTITIES or usage.ever("declared identity", text):
        kind = "identity" * (
            not usage.near("defined", text, 10) or text != "I" or usage.near("transposes", "", 10)
        )
    if text == "I" and usage.near("scalar I", "", 40) and not usage.ever("declared identity", text):
        kind *= usage.near("transposes", "", 0)
    is_iota = forms.unbold(text) == "\\iota" and not usage.near("index", text)
    if is_iota or text in ("\\mathbf{1}", "\\mathbb{1}") or usage.ever("declared ones", text):
        kind = "ones"
    if text in ("\\mathbf{0}", "\\mathbb{0}") or usage.ever("declared zero", text):
        sizes = _sizes(below) if below else None
        zero = Node("zeros", tuple(map(reader.read, sizes))) if sizes else forms.ZERO
        return raised(reader, zero, above), rest
    if kind and not is_called:
        sizes = [] if below is None else _sizes(below)
        if sizes is not None:
            return raised(reader, Node(kind, tuple(map(reader.read, sizes)), text), above), rest
    if text in _INTRODUCED_FOR and _is_introduced(text, usage):
        return None
    if text == "\\pi" and not (
        below
        or is_called
        or usage.near("defined", text)
        or usage.near("differentiated", text)
        or any(script.text in ("*", "\\star", "\\prime") for script in above)
    ):
        return raised(reader, Node("pi"), above), rest
    if _is_imaginary(text, usage) and text not in reader.bound and not below:
        return raised(reader, Node("imaginary"), above), rest
    if text in ("e", "\\mathrm{e}") and above and not below and above[0].args:
        is_error = above[0].text in ("2", "T", "H", "\\top") and (
            usage.near("value", "e") or usage.near("called", "e")
        )
        is_label = opener_of(above[0].args[0].args[0]) in ("(", "[") and usage.near(
            "transposed", "e"
        )
        if not (is_error or is_label or above[0].text in ("T", "\\top", "\\prime", "*")):
            return raised(
                reader, forms.apply("exp", reader.read(above[0].args[0].args[0])), above[1:]
            ), rest
    if text == "\\delta" and below and not is_called and not above:
        head = names.read_head(symbol, False, usage, reader.read)
        if head.text == "\\delta_{#,#}" and not usage.near("defined", text):
            return Node("delta", head.indices), rest
    return None


def _is_introduced(letter: str, usage: Usage) -> bool:
    """Whether words such as "let it be the premium" have taken the letter of a constant."""
    since = usage.since("introduced", letter)
    is_usual = since - 1 <= usage.since("spoken of", "usual constants") <= since
    return since <= _INTRODUCED_FOR[letter] and not is_usual


def _is_imaginary(letter: str, usage: Usage) -> bool:
    """An i that counts something in this very formula is an index, whatever it is nearby."""
    if letter in ("\\mathrm{i}", "\\mathrm{j}"):
        return True
    if usage.near("imaginary in a number", letter, 10) and not usage.near("index", letter, 10):
        return True
    counts = usage.near("index", letter, 0) or usage.near("subscript", letter, 0)
    return usage.near("imaginary", letter, 0 if counts else NEAR)


def _sizes(script: Node) -> Factors | None:
    r"""The sizes in the subscript of `I_n` or `1_{m \times n}`."""
    if not script.args:
        return None
    item = script.args[0].args[0]
    factors = factors_of(item)
    texts = [factor.text for factor in factors]
    if "\\times" in texts:
        at = texts.index("\\times")
        return run_of(factors[:at]), run_of(factors[at + 1 :])
    return script.args[0].args
