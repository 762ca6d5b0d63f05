r"""Where a name ends. In `P_k^-` both scripts belong to it; in `P_k^{-1}` only one does."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from eefsym.errors import UnsupportedError
from eefsym.reading.meaning import forms
from eefsym.reading.meaning.usage import (
    Usage,
    head_of,
    is_lone,
    is_size_label,
    is_symbol,
    numbered_index,
)
from eefsym.reading.syntax.parser import base_of, factors_of, opener_of, scripts_of, separators_of
from eefsym.reading.tree import Node, walk

Read = Callable[[Node], Node]

_INDICES = frozenset("ijklmnt") | {"\\ell"}
_FUNCTIONS = frozenset("fghpq") | {"\\phi", "\\varphi", "\\psi", "\\ell", "\\Gamma", "\\Phi"}
_TRANSFORMS = ("\\mathcal{L}", "\\mathcal{Z}", "\\mathcal{F}")
_INVERTIBLE = ("F", "Q", "\\Phi", *_TRANSFORMS)  # whose -1 marks the inverse function
_OF_SPECTRA = ("\\lambda", "\\rho", "\\kappa", "\\sigma")
_LABELS = re.compile(r"([-+*]|\\(star|circ|perp|sharp|flat|bullet|ominus|oplus|prime|#))+")
_MARKS = (
    "*",
    "\\star",
    "\\times",
    "\\odot",
    "\\otimes",
    "\\circ",
)  # as in `f^{*s}` or `\mu^{\times n}`
_CLOSERS = {"(": ")", "[": "]", "\\{": "\\}"}


@dataclass(frozen=True)
class Head:
    """The text and the indices of a name, and the superscripts that operate on it."""

    text: str
    indices: tuple[Node, ...]
    operations: tuple[Node, ...]


def is_complex(usage: Usage) -> bool:
    units = ("i", "j", "\\mathrm{i}", "\\mathrm{j}", "\\jmath", "\\imath")
    habits = [(habit, "") for habit in ("adjoints", "daggers", "complex spaces")]
    habits += [("imaginary", unit) for unit in units]
    return (
        usage.ever("declares complex")
        or usage.ever("declares hermitian")
        or any(usage.near(*habit, 300) for habit in habits)
        or usage.since("spoken of", "conjugates") <= 300
        or usage.near("spoken of", "conjugates")
        or (usage.near("any dagger") and usage.near("spoken of", "hermitian"))
        or is_adjoint_starred(usage)
    )


def is_adjoint_starred(usage: Usage) -> bool:
    """Whether a star is the adjoint, as in `x^* A x`, where nothing else transposes."""
    is_said = any(usage.near("spoken of", topic) for topic in ("hermitian", "matrices"))
    is_shown = usage.near("star transposes") or (is_said and usage.near("star on a square"))
    return is_shown and not (usage.near("transposes") or usage.ever("adjoints"))


def is_mirror(script: Node, usage: Usage) -> bool:
    """Whether a superscript transposes."""
    if script.text == "\\prime":
        if usage.near("prime on a square", "", 0):
            return True
        # Where a T does nearly all the transposing, a prime only tells x' from x.
        return (
            usage.ever("prime transposes")
            and usage.distance("prime transposes") <= 3 * usage.distance("transposes")
            and usage.count("transposes") <= 4 * max(usage.count("prime transposes"), 1)
        )
    if script.text == "t":
        is_a_time = usage.near("subscript", "t", 0)
        return usage.near("t transposes") and not (usage.ever("transposes") or is_a_time)
    return script.text in ("T", "\\top") or (script.text == "tr" and usage.near("tr transposes"))


def is_index(node: Node, usage: Usage) -> bool:
    """Whether a formula is made of integers and of the letters that count things."""
    nodes = list(walk(node))
    letters = [each.text for each in nodes if each.op == "symbol"]
    if any(each.op not in ("symbol", "number", "sum", "minus", "run") for each in nodes):
        return False
    return all(text in _INDICES or usage.near("index", text, 40) for text in letters)


def is_call(symbol: Node, bracket: Node, usage: Usage) -> bool:
    """Whether a bracket after a symbol holds its arguments, and is no factor."""
    group, head = base_of(bracket), head_of(symbol)
    stem = base_of(symbol).text
    is_word = (stem[0].isalpha() and bool(stem[1:])) or stem.startswith("\\text")
    if opener_of(group) not in _CLOSERS:
        return False
    first = group.args[0]
    if first.op == "relation" and not group.args[1:]:
        return True
    if group.args[1:]:
        is_row = opener_of(group) == "[" and (bracket != group or "\\;" in separators_of(group))
        is_matrix = forms.is_bold(stem) and forms.is_capital(stem)
        is_row |= opener_of(group) == "[" and is_matrix and forms.is_bold(base_of(first).text)
        return not is_row or (is_index(first, usage) and "\\;" not in separators_of(group))
    if usage.ever("declared function", head):
        return True
    if _is_of_a_spectrum(symbol, bracket, usage):
        return True
    if _is_factor(symbol, bracket, usage):
        return False
    if symbol.text == "\\sigma" and bracket.text == "(" and _is_a_score(first):
        return not usage.ever("declared value", head)
    if usage.ever("declared value", head):
        is_entry = opener_of(group) == "[" and is_index(first, usage)
        return (
            is_entry
            or (is_lone(first) and bracket == group)
            or (stem in ("f", "g", "\\delta") and first.op != "minus")
        )
    if opener_of(group) == "\\{" and f"\\mathcal{{{stem}}}" in _TRANSFORMS:
        return True
    if opener_of(group) == "\\{" or (opener_of(group) == "[" and stem in _TRANSFORMS):
        return is_word or "mathcal" in stem or "mathbb" in stem
    called, value = usage.distance("called", head), usage.distance("value", head)
    if (
        bracket != group
        and forms.is_capital(base_of(first).text or "a")
        and usage.near("defined", stem)
    ):
        return False
    if first.op == "number" and usage.near("integrated", head, 0):
        return False  # A variable of integration is no function.
    if called == 0 and is_lone(first):
        return True
    if stem in _TRANSFORMS and factors_of(first)[0].text == stem:
        return True
    if stem in {each.text for each in factors_of(first)} | {each.text for each in first.args}:
        return False  # as in n(n + 1)
    if opener_of(group) == "[" and usage.near("sequence", head, 20) and _is_a_date(first):
        return True
    if opener_of(group) == "[":
        return (is_index(first, usage) and (called <= value or value > 10)) or (
            is_word and value > 10
        )
    if usage.near("called", head) or usage.near("said function", head):
        return called <= value or value > 5 or (first.op != "sum" and value > 0)
    if first.op == "run" and bracket == group and stem in ("f", "g"):
        return True  # Nobody brackets a product in order to multiply by it.
    if usage.near("value", head, 40):
        return False
    is_bracketed = first.op in ("sum", "minus") or bracket != group
    is_known = is_word or (forms.letter_of(stem) in _FUNCTIONS and not forms.is_bold(stem))
    is_unseen = not (
        forms.is_bold(stem)
        or forms.is_capital(stem)
        or usage.near("value", head)
        or bracket != group
        or scripts_of(symbol)
        or stem in ("\\pi", "j", "i", "d", "n")
    )
    return (
        is_known
        or is_unseen
        or not is_bracketed
        or (is_index(first, usage) and not is_index(symbol, usage))
    )


def _is_a_date(inside: Node) -> bool:
    """Whether a formula is like `n - N` or `k + N/2`: an index, moved by counts."""
    parts = list(walk(inside))
    is_plain = all(each.op not in ("scripted", "group", "matrix", "relation") for each in parts)
    letters = {each.text for each in parts if each.op == "symbol"}
    return is_plain and bool(letters & _INDICES) and letters <= _INDICES | set("DKLMNPTdpqr")


def _is_of_a_spectrum(symbol: Node, bracket: Node, usage: Usage) -> bool:
    r"""Whether this is like `\lambda(A)` or `\rho(A)`. No factor has brackets round one matrix."""
    inside = base_of(bracket).args[0]
    is_matrix = is_symbol(inside) and forms.is_capital(base_of(inside).text)
    is_extreme = any(script.text in ("max", "min") for script in scripts_of(symbol))
    return (
        base_of(symbol).text in _OF_SPECTRA
        and opener_of(base_of(bracket)) == "("
        and (is_extreme or (is_matrix and not usage.ever("declared value", head_of(symbol))))
    )


def _is_a_score(inside: Node) -> bool:
    """Whether a formula starts like `w^T x`, of which a sigmoid is taken."""
    term = inside.args[0] if inside.op == "sum" else inside
    first, *rest = factors_of(term.args[0] if term.op == "minus" else term)
    is_small = is_symbol(first) and not forms.is_capital(base_of(first).text)
    return is_small and bool(rest) and _is_transposed(first)


def _is_transposed(factor: Node) -> bool:
    return any(script.text in ("T", "\\top") for script in scripts_of(factor))


def _is_factor(symbol: Node, bracket: Node, usage: Usage) -> bool:
    """Whether a bracket is plainly multiplied by, even if the symbol is called somewhere."""
    if any(script.text == "\\times" for script in scripts_of(bracket)):
        return True
    head, inside = head_of(symbol), base_of(bracket).args[0]
    marks = [each.text for each in walk(inside) if each.op == "^"]
    is_gram = inside.op == "run" and not {"T", "\\top", "\\prime"}.isdisjoint(marks)
    if is_gram and [script.text for script in scripts_of(bracket)] == ["-1"] and scripts_of(symbol):
        return True  # as in the variance of least squares, s^2 (X'X)^{-1}
    if inside.op != "sum" or is_index(inside, usage) or not forms.is_capital(base_of(symbol).text):
        return False
    if usage.near("within a form", head, 0):
        return True
    is_inverted = any(script.text in ("+", "\\dagger") for script in scripts_of(symbol))
    is_matrix = forms.is_bold(head) or _is_transposed(symbol) or is_inverted
    arguments = (head_of(term) for term in inside.args)
    return is_matrix and not any(usage.near("called on", f"{head} {each}") for each in arguments)


def read_head(symbol: Node, is_called: bool, usage: Usage, read: Read) -> Head:
    stem = base_of(symbol).text
    below = above = ""
    operations: list[Node] = []
    lower: list[Node] = []
    upper: list[Node] = []
    is_transposed = _is_transposed(symbol)
    for script in scripts_of(symbol):
        if is_size_label(script) and _has_one_size(stem, script, usage):
            continue
        if script.op == "_":
            text, indices = _subscript(script, usage, read)
            below, lower = below + text, lower + indices
        elif not operations and script.text == "\\prime" and is_transposed:
            above += script.text
        elif not operations and (label := _label(stem, script, is_called, usage, read)):
            above, upper = above + label[0], upper + label[1]
        elif (
            not operations
            and script.text[:1] == "-"
            and usage.near("defined", f"{stem}^-")
            and script.text[1:] in ("T", "\\top")
        ):
            above += "-"
            operations.append(Node("^", text="\\top"))
        else:
            operations.append(script)
    text = stem + (below and f"_{{{below}}}") + (above and f"^{{{above}}}")
    return Head(text, (*lower, *upper), tuple(operations))


def _has_one_size(stem: str, script: Node, usage: Usage) -> bool:
    """A size under a name is only a reminder, unless it tells the name from another."""
    return usage.count("sized", stem) == usage.count("sized", f"{stem} {script.text}")


def read_arguments(group: Node, read: Read) -> tuple[str, list[Node]]:
    """The text of a call with a `#` for each argument, and those arguments."""
    text = ""
    args: list[Node] = []
    for mark, item in zip(["", *separators_of(group)], group.args, strict=True):
        text += mark.replace("\\;", ",")
        for position, part in enumerate(_listed(item)):
            text += "," * bool(position)
            if part.op == "sign":
                text += part.text
            elif event := _event(part):
                text += event[0]
                args += map(read, event[1:])
            elif part.op == "relation":
                text += "#" + "".join(f"{sign} #" for sign in part.text.split())
                args += map(read, part.args)
            else:
                text += "#"
                args.append(read(part))
    return text, args


def read_call(head: Head, group: Node, read: Read) -> Node:
    if forms.letter_of(head.text) in ("p", "q", "P", "Pr", "H", "I"):
        group = group.having(*map(as_stretch, group.args))
    text, args = read_arguments(group, read)
    opener = opener_of(group)
    if opener == "\\{" and f"\\mathcal{{{head.text}}}" in _TRANSFORMS:
        return forms.name(f"\\mathcal{{{head.text}}}({text})", *args)
    is_dated = all(map(forms.linear_form, args)) or all(map(_is_a_date, group.args))
    if opener != "(" and not (opener == "[" and is_dated):
        opener = "("
    return forms.name(head.text + opener + text + _CLOSERS[opener], *head.indices, *args)


def as_stretch(item: Node) -> Node:
    """In a density, `y_1^t` is `y_{1:t}`."""
    ends = {script.op: script for script in scripts_of(item) if script.args}
    if len(ends) != 2 or not is_symbol(item) or ends["_"].text not in ("0", "1"):
        return item
    if not re.fullmatch(r"[tnkTN]([+-]1)?", ends["^"].text):
        return item
    span = Node("group", (ends["_"].args[0].args[0], ends["^"].args[0].args[0]), " :")
    return item.having(base_of(item), Node("_", (span,), f"{ends['_'].text}:{ends['^'].text}"))


def _event(item: Node) -> tuple[str, *tuple[Node, ...]] | None:
    """A union or a negation, as its text and its events."""
    factors = factors_of(item)
    if len(factors) == 3 and factors[1].text == "\\cup":
        return "#\\cup #", factors[0], factors[2]
    return ("\\neg #", factors[1]) if len(factors) == 2 and factors[0].text == "\\neg" else None


def _listed(item: Node) -> tuple[Node, ...]:
    r"""An argument such as `\dots y_n` lacks a comma."""
    factors = factors_of(item)
    if len(factors) % 2 and {factor.text for factor in factors[1::2]} == {"\\cap"}:
        return factors[::2]
    return factors if any(factor.text == "\\dots" for factor in factors) else (item,)


def _subscript(script: Node, usage: Usage, read: Read) -> tuple[str, list[Node]]:
    """The text of a subscript with a `#` for each index, and those indices."""
    if not script.args:
        return _inner_indices(script.text, usage)
    group = script.args[0]
    text = ""
    indices: list[Node] = []
    for mark, item in zip(["", *separators_of(group)], group.args, strict=True):
        parts = [item]
        if item.op == "number" and len(item.text) == 2 and "0" not in item.text:
            parts = [Node("number", text=digit) for digit in item.text]
        elif item.op == "run" and all(part.op in ("symbol", "number") for part in item.args):
            is_even = item.args[0].text == "2" and usage.near("odd members", "", 10)
            parts = [item] if is_even else list(item.args)
        if all(usage.near("index", numbered_index(each), 5) for each in factors_of(item)):
            text += mark + ",".join("#" * len(factors_of(item)))
            indices += map(read, factors_of(item))
            continue
        if _has_primed_index(item, usage):
            text += mark + ",".join("#" * len(factors_of(item)))
            indices += map(_primed_index, factors_of(item))
            continue
        is_counted = all(usage.near("index", part.text, 5) for part in parts if part.op == "symbol")
        is_arithmetic = item.op == "sum" and all(
            n.op != "sign" or n.text == "\\prime" for n in walk(item)
        )
        is_end = mark == ":" and item.op == "symbol"
        if is_arithmetic or is_end or (is_index(item, usage) and (len(parts) < 3 or is_counted)):
            text += mark + ",".join("#" * len(parts))
            indices += map(read, parts)
        elif all(part.op in ("symbol", "number") for part in parts):
            marked = [is_counted_part(part, parts, usage) for part in parts]
            spelled = (
                "#" if mark else forms.unbold(part.text)
                for part, mark in zip(parts, marked, strict=True)
            )
            text += mark + re.sub(
                r"(\\[a-zA-Z]+ (?=[a-zA-Z]))| ", r"\1", " ".join(map(_bare, spelled))
            )
            indices += [read(part) for part, mark in zip(parts, marked, strict=True) if mark]
        else:
            return _inner_indices(script.text, usage)
    return text, indices


def _has_primed_index(item: Node, usage: Usage) -> bool:
    """Whether a subscript is made of indices, of which one has a prime, as `ijk'` is."""
    parts = factors_of(item)
    marks = {script.text for part in parts for script in scripts_of(part)}
    return marks == {"\\prime"} and all(is_index(base_of(part), usage) for part in parts)


def _primed_index(written: Node) -> Node:
    base, primes = base_of(written), "\\prime" * len(scripts_of(written))
    return forms.name(base.text + (primes and f"^{{{primes}}}")) if is_symbol(base) else base


def is_counted_part(part: Node, parts: list[Node], usage: Usage) -> bool:
    r"""In `\sigma_{xi}` the i is an index if a sum beside it runs over i."""
    is_short = len(parts) == 2 or (part == parts[-1] and all(p.text in "xyzuv" for p in parts[:-1]))
    return (
        is_short and bool(parts[1:]) and part.op == "symbol" and usage.near("index", part.text, 0)
    )


def _bare(text: str) -> str:
    return re.sub(r"^\\math[a-z]+\{(.*)\}$", r"\1", text)


def _inner_indices(text: str, usage: Usage) -> tuple[str, list[Node]]:
    r"""A label such as `x_i` or `\setminus i` varies with the index that stands in it."""
    indices: list[Node] = []

    def marked(found: re.Match[str]) -> str:
        is_counted = any(usage.near("index", each, 0) for each in found[0])
        if is_counted and len(found[0]) in (2, 3) and _INDICES.issuperset(found[0]):
            indices.extend(map(forms.name, found[0]))
            return "#" * len(found[0])
        if found[0] not in _INDICES and not usage.near("index", found[0], 5):
            return found[0]
        indices.append(forms.name(found[0]))
        return "#"

    return re.sub(r"\\text\{[^}]*\}|\\?[a-zA-Z]+", marked, text.replace("#", "")), indices


def _label(
    stem: str, script: Node, is_called: bool, usage: Usage, read: Read
) -> tuple[str, list[Node]] | None:
    """The text and the indices of a superscript that is a part of the name."""
    text = script.text
    is_law = stem == "\\pi" or (stem in ("p", "q") and usage.near("spoken of", "chance", 30))
    if text == "\\prime" and usage.near("primed index", stem, 0):
        return text, []
    if is_mirror(script, usage) or (not text.replace("\\prime", "") and is_called and not is_law):
        return None
    if text in ("*", "\\dagger", "\\dag", "+", "H"):
        is_named = usage.near("defined", f"{stem}^{text}") or usage.ever(
            "declared", f"{stem}^{text}"
        )
        if text == "H" or (is_complex(usage) and text != "+" and not is_named):
            return None
        if text == "*" and is_complex(usage) and usage.near("defined", stem, 10):
            return None
        return None if text != "*" and not is_named and _is_inverted(stem, usage) else (text, [])
    if _LABELS.fullmatch(text) or (text == "I" and not usage.near("index", text)):
        return text, []
    if not script.args:
        if text.lstrip("-") in ("T", "\\top", "H", "\\top/2", "\\prime\\prime"):
            return None
        return _inner_indices(text, usage)
    item = script.args[0].args[0]
    if (
        opener_of(item) in ("(", "[")
        and not script.args[0].args[1:]
        and all(
            each.op in ("symbol", "number") or is_index(base_of(each), usage) for each in item.args
        )
    ):
        inside, indices = read_arguments(item, read)
        return opener_of(item) + inside + _CLOSERS[opener_of(item)], indices
    ends = factors_of(item)[0], factors_of(item)[-1]
    is_no_formula = item.op == "run" and any(each.text in _MARKS for each in ends)
    if script.args[0].args[1:] or is_no_formula:
        return _inner_indices(text, usage)
    is_policy = is_called and forms.is_capital(stem) and base_of(item).text == "\\pi"
    is_bold = item.op == "symbol" and forms.is_bold(item.text) and not is_index(item, usage)
    if is_policy or (is_bold and stem != "e") or usage.near("labelled", f"{stem}^{text}"):
        return _inner_indices(text, usage)
    is_small = not forms.is_capital(stem)
    if text == "-1":
        inverts = is_called and not forms.is_bold(stem) and (is_small or stem in _INVERTIBLE)
        return (text, []) if inverts else None
    is_vector = is_small and (forms.is_bold(stem) or usage.near("transposed", stem, 20))
    is_counted = (
        is_vector or usage.near("counted above", stem) or (is_called and item.op != "number")
    )
    is_counted = is_counted and (
        forms.is_bold(stem)
        or usage.near("counted above", stem)
        or is_called
        or not usage.near("seen below", stem, 0)
    )
    is_power = (
        item.op == "number"
        and not usage.near("defined", f"{stem}^1")
        and (text == "2" or not (forms.is_bold(stem) or usage.near("counted above", stem)))
    )
    if is_counted and is_index(item, usage) and not is_power:
        return "#", [read(item)]
    if text == "0" and not usage.near("defined", stem) and usage.near("defined", f"{stem}^0"):
        return "#", [read(item)]
    letters = factors_of(item)
    if all(each.op == "symbol" for each in letters) and stem != "e":
        is_word = any(
            (each.text[0].isalpha() and each.text[1:]) or "\\text" in each.text for each in letters
        )
        is_ever_bare = any(usage.near("called with no superscript", stem + s) for s in ("", "_"))
        if (
            is_word
            or (is_called and not is_ever_bare)
            or (is_vector and is_counted)
            or letters[2:]
            or not all(_is_quantity(each.text, usage) for each in letters)
        ):
            is_counted = text != "min" and all(is_index(each, usage) for each in letters)
            return _inner_indices(text, usage) if is_counted else (text, [])
    return None


def _is_inverted(stem: str, usage: Usage) -> bool:
    """Whether `A^+` is a pseudoinverse, and not the next value after `A^-`."""
    is_shown = usage.near("spoken of", "pseudoinverse", 40) or usage.near("cancelled", stem, 10)
    return is_shown and forms.is_capital(stem) and not usage.near("defined", f"{stem}^-")


def _is_quantity(letter: str, usage: Usage) -> bool:
    """A letter that other formulas show only in subscripts, as in `m_r`, is a label."""
    if letter in "fgh" and usage.near("called", letter) and not usage.near("value", letter):
        return False
    return (
        letter in _INDICES | set("NpdKM")
        or usage.near("seen", letter, 0)
        or any(usage.near(habit, letter) for habit in ("on the line", "alone", "index", "named"))
        or usage.ever("declared", letter)
    )


def refuse_unknown(sign: str) -> UnsupportedError:
    if re.fullmatch(r"\\[a-zA-Z]+", sign):
        return UnsupportedError(
            f"{sign} is not read here; if it is a macro, its definition is missing, "
            "or lies outside the folder that --root names"
        )
    return UnsupportedError(f"did not expect {sign} here")
