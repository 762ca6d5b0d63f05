r"""The tree of a formula as it is meant, and the substitution that respects its binders.

A `name` has a `#` in its text for each argument, so `x_{k+1}`, `x[n]` and `p(y \mid x)` are all
unknown functions of what varies in them, and a plain symbol is one of nothing. A binder has its
body first and its variable second. A `measure` holds what an expectation is taken under.
An `average` is a mean under a named density; each variable of it is `drawn` around its body.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import chain

from eefsym.errors import UnsupportedError
from eefsym.reading.tree import CACHED_NODES, Node, replace, rewrite, walk

BINDERS = frozenset({"sum", "prod", "int", "lim", "at", "opt", "table", "drawn"})
MOMENTS = frozenset({"E", "cov"})

ZERO, ONE, TWO = (Node("number", text=text) for text in "012")
MINUS_ONE = Node("neg", (ONE,))
HALF = Node("div", (ONE, TWO))
DOTS, INFINITY, CONSTANT = Node("dots"), Node("infinity"), Node("constant")
IMPLIED = Node("implied")  # the variable of a gradient that names none
IDENTITY = Node("identity")
REST = Node("rest")  # the further terms of a sum that ends in dots, if it shows no pattern

_FONT = re.compile(r"\\(?:mathbf|boldsymbol)\{([^{}]*)\}")
PRESCRIPTS = re.compile(r"\\prescript(?:\{(?:[^{}]|\{[^{}]*\})*\}){2}")
_ACCENT = re.compile(
    rf"(?:\\(?:hat|bar|tilde|dot|ddot|vec|check|breve|underline|math[a-z]+)|{PRESCRIPTS.pattern})\{{"
)


def name(text: str, *args: Node) -> Node:
    return Node("name", tuple(map(tidy_index, args)), text)


def number(value: int) -> Node:
    return Node("number", text=str(value)) if value >= 0 else neg(number(-value))


def neg(node: Node) -> Node:
    return node.args[0] if node.op == "neg" else Node("neg", (node,))


def add(*terms: Node) -> Node:
    return Node("add", terms) if terms[1:] else terms[0] if terms else ZERO


def sub(left: Node, right: Node) -> Node:
    return add(left, neg(right))


def mul(*factors: Node) -> Node:
    return Node("mul", factors) if factors[1:] else factors[0] if factors else ONE


def power(base: Node, exponent: Node) -> Node:
    return Node("pow", (base, exponent))


def apply(function: str, *args: Node) -> Node:
    return Node("fn", args, function)


def operation(sign: str, left: Node, right: Node) -> Node:
    """An unknown function of two operands. Signals do not combine point by point, as in one."""
    if all(any(map(_is_signal, free_names(side))) for side in (left, right)):
        raise UnsupportedError(f"{sign} between two signals is not read here")
    return name(f"apply(#{sign} #)", left, right)


def _is_signal(node: Node) -> bool:
    return node.text.endswith(("(#)", "[#]"))


def is_member(relation: Node) -> Node:
    r"""`x \in S` or `x \notin S` as the sign of an unknown function; any other as it is."""
    if relation.op != "relation" or relation.text not in ("\\in", "\\notin"):
        return relation
    whether = name("member(#,#)", *relation.args)
    return Node("relation", (whether, ZERO), ">" if relation.text == "\\in" else "\\leq")


def transpose(node: Node) -> Node:
    return Node("T", (node,))


def extent_of(index: Node) -> Node:
    """Where a sum that shows no range ends."""
    return Node("unknown", text=f"n_{{{index.text}}}")


def indicator(condition: Node) -> Node:
    return Node("cases", (ONE, condition, ZERO, name("\\text{otherwise}")))


def terms_of(node: Node) -> tuple[Node, ...]:
    return node.args if node.op == "add" else (node,)


def is_plain(node: Node) -> bool:
    return node.op == "name" and not node.args


@lru_cache(maxsize=4096)
def stem_of(text: str) -> str:
    r"""A name without its scripts and arguments: `\hat{\mathbf{x}}` for `\hat{\mathbf{x}}_{#}`."""
    depth = 0
    for index, character in enumerate(text):
        depth += (character == "{") - (character == "}")
        if depth == 0 and index and character in "_^([":
            return text[:index]
    return text


@lru_cache(maxsize=4096)
def letter_of(text: str) -> str:
    r"""The letter of a name, without fonts or accents: `x`, `\theta`, or a word."""
    return _ACCENT.sub("", unbold(stem_of(text))).rstrip("}")


@lru_cache(maxsize=4096)
def unbold(text: str) -> str:
    return _FONT.sub(r"\1", text)


@lru_cache(maxsize=4096)
def is_bold(text: str) -> bool:
    return bool(re.search(r"\\(mathbf|boldsymbol|vec|underline)\{", stem_of(text)))


@lru_cache(maxsize=4096)
def is_capital(text: str) -> bool:
    letter = letter_of(re.sub(r"^\\[Dd]elta |^d(?=\\)", "", text))
    is_word = letter[1:] and letter[0] != "\\"
    return not is_word and letter.removeprefix("\\var").lstrip("\\")[:1].isupper()


@lru_cache(maxsize=4096)
def is_density(node: Node) -> bool:
    """Whether a name is, by its letter and its bar, a probability or a density."""
    if node.op != "name" or not node.text.endswith((")", "]", "\\}")):
        return False
    start = call_start(node.text)
    letter, is_conditional = letter_of(node.text[:start]), "|" in node.text[start:]
    if letter == "P" and "mathbb" not in node.text and _is_time(node):
        return False  # as the covariance P(k | k - 1) of a filter is
    if is_bold(node.text):
        return letter == "P" and is_conditional
    if letter in ("p", "q", "Pr", "P", "Prob") and not node.text.endswith("[#]"):
        return start < len(node.text)
    is_labelled = re.match(r"f_\{[UVWXYZ]", node.text) is not None and start < len(node.text)
    return is_labelled or (is_conditional and letter in ("f", "g", "\\pi", "\\rho"))


@lru_cache(maxsize=4096)
def call_start(text: str) -> int:
    """Where the bracket of a call opens in the text of a name, or its length."""
    depth = 0
    for index, character in enumerate(text):
        if depth == 0 and index and (character in "([" or text[index : index + 2] == "\\{"):
            return index
        depth += (character == "{") - (character == "}")
    return len(text)


def _is_time(node: Node) -> bool:
    found = [linear_form(arg) for arg in node.args[-1 - ("|" in node.text) :]]
    return " #" not in node.text and all(
        form is not None and all(key is None or key.text in "knt" for key in form) for form in found
    )


@lru_cache(maxsize=4096)
def linear_form(node: Node) -> Counter[Node | None] | None:
    """An index such as `2n - k + 1` as its coefficients, with the constant under `None`."""
    if node.op == "number" and node.text.isdigit():
        return Counter({None: int(node.text)})
    if node.op == "name":
        return Counter({node: 1}) if len(original(node.text)) == 1 or node.text == "\\ell" else None
    if node.op not in ("add", "neg", "mul"):
        return None
    parts = [linear_form(arg) for arg in node.args]
    forms = [part for part in parts if part is not None]
    if len(forms) < len(parts):
        return None
    if node.op == "mul":
        if len(forms) != 2 or set(forms[0]) != {None}:
            return None
        return Counter({key: value * forms[0][None] for key, value in forms[1].items()})
    total: Counter[Node | None] = Counter()
    for form in forms:
        (total.update if node.op == "add" else total.subtract)(form)
    return total


def gap_between(index: Node, other: Node) -> int | None:
    """By how much an index exceeds another, if that is a number, as it is for `k + 2` and k."""
    form = linear_form(sub(index, other))
    return None if form is None or any(form[key] for key in form if key) else form[None]


@lru_cache(maxsize=4096)
def tidy_index(node: Node) -> Node:
    """One spelling for an index, so that `x_{(n+1)-1}` is `x_n`."""
    form = linear_form(node) if node.op in ("add", "neg") else None
    if form is None or None not in form:
        return node
    terms = []
    for key in sorted(form, key=lambda key: (key is None, form[key] < 0, key.text if key else "")):
        if size := abs(form[key]):
            term = number(size) if key is None else key if size == 1 else mul(number(size), key)
            terms.append(term if form[key] > 0 else neg(term))
    return add(*terms)


@lru_cache(maxsize=CACHED_NODES)
def free_names(node: Node) -> tuple[Node, ...]:
    """The names that a formula depends on, its indices among them, in the order of reading."""
    found = dict.fromkeys([node] if node.op == "name" else [])
    if not (bound := bound_by(node)):
        return tuple(dict.fromkeys(chain(found, *map(free_names, node.args))))
    for position, arg in enumerate(node.args):
        is_inside = position <= 1 or (node.op == "table" and position == 3)
        found |= {each: None for each in free_names(arg) if not (is_inside and each in bound)}
    return tuple(found)


def bound_by(node: Node) -> tuple[Node, ...]:
    if node.op not in BINDERS:
        return ()
    return node.args[1::2] if node.op == "table" else node.args[1:2]


def is_limit(name: Node, formula: Node) -> bool:
    """Whether a name is where a sum or a product ends, as k is in a sum over j up to k."""
    return any(node.op in ("sum", "prod") and name in walk(node.args[3]) for node in walk(formula))


def mentions(node: Node, names: Iterable[Node]) -> bool:
    return any(map(free_names(node).__contains__, names))


def has(node: Node, *ops: str) -> bool:
    return not node.operators.isdisjoint(ops)


def any_has(formulas: Iterable[Node], ops: Iterable[str]) -> bool:
    """Whether one of the operators stands in one of the formulas."""
    for formula in formulas:  # noqa: SIM110, as a loop takes half the time of `any`
        if not formula.operators.isdisjoint(ops):
            return True
    return False


@lru_cache(maxsize=CACHED_NODES)
def names_in(node: Node) -> tuple[Node, ...]:
    """Every name in a formula, whether it is bound or free."""
    own = [node] if node.op == "name" else []
    return tuple(dict.fromkeys(chain(own, *map(names_in, node.args))))


def fresh(variable: Node, *avoided: Node) -> Node:
    """A name like `variable` that occurs in none of the formulas."""
    taken = {node.text for node in walk(variable, *avoided)}
    text = variable.text
    while text in taken:
        text += "'"
    return Node("name", variable.args, text)


def original(text: str) -> str:
    """The name from which `fresh` made this one."""
    return text.rstrip("'")


def along(body: Node, rates: Mapping[Node, Node]) -> Node:
    """The derivative of a formula as each of some names changes at its rate."""
    step = name("?t")
    moved = substitute(body, {old: add(old, mul(step, rate)) for old, rate in rates.items()})
    return Node("at", (Node("deriv", (moved, step)), step, Node("number", text="0.0")))


def substitute(node: Node, values: Mapping[Node, Node]) -> Node:
    """Put values for names. Under a derivative by such a name, the value is put afterwards."""
    values = {old: new for old, new in values.items() if old != new and old in free_names(node)}
    if not values:
        return node
    if node in values:
        return values[node]
    if node.op == "deriv" and (by := node.args[1]) in values:
        variable = fresh(by, node, *values.values())
        return Node("at", (substitute(replace(node, {by: variable}), values), variable, values[by]))
    bound, args = bound_by(node), list(node.args)
    inner = {old: new for old, new in values.items() if old not in bound}
    for variable in bound:
        if any(variable in free_names(value) for value in inner.values()):
            renamed = fresh(variable, node, *inner.values())
            args[0] = replace(args[0], {variable: renamed})
            args[args.index(variable, 1)] = renamed
    variables = (1, 3)[: len(bound)]
    args = [
        arg if at in variables else substitute(arg, values if at else inner)
        for at, arg in enumerate(args)
    ]
    return node.having(*(map(tidy_index, args) if node.op in ("name", "entry") else args))


def with_calls_varying(formula: Node, function: Node) -> Node:
    """A formula in which each value such as `g(x)` depends on the function g itself."""

    def vary(node: Node) -> Node:
        is_call = node.op == "name" and call_start(node.text) < len(node.text)
        if is_call and stem_of(node.text) == function.text and "{}(#)" not in node.text:
            return Node("name", (*node.args, function), node.text + "{}(#)")
        return node

    return rewrite(formula, vary)


def decimals_in(formula: Node) -> list[Node]:
    return [node for node in walk(formula) if node.op == "number" and "." in node.text]
