"""Sums and products over a range."""

from collections.abc import Sequence
from itertools import pairwise

from eefsym.errors import UnsupportedError
from eefsym.reading.meaning import forms, vocabulary as words
from eefsym.reading.meaning.forms import IMPLIED, ONE
from eefsym.reading.meaning.notation.reader import Factors, FormulaReader, Reached, either
from eefsym.reading.meaning.usage import is_symbol
from eefsym.reading.syntax.parser import base_of, factors_of, opener_of, run_of, scripts_of
from eefsym.reading.tree import Node, walk

_NUMERIC = ("number", "minus", "either sign", "sum")  # the syntax of a number with its sign


def ranged(reader: FormulaReader, sign: Node, rest: Factors) -> Reached:
    scripts = {script.op: script for script in scripts_of(sign)}
    if "_" in scripts and not scripts["_"].args:
        raise UnsupportedError(f"the range {scripts['_'].text} is not read")
    items = list(scripts["_"].args[0].args) if "_" in scripts else []
    if "^" in scripts and [len(group.args) for group in scripts["^"].args] != [1]:
        raise UnsupportedError(f"the limit {scripts['^'].text} is not read")
    upper = scripts["^"].args[0].args[0] if "^" in scripts else None
    upper = upper.args[1] if upper and upper.text == "=" else upper  # as in ^{i=n}
    if not upper and (listed := _listed(items)):
        items, upper = [listed[0]], listed[1]
    last = reader.read(upper) if upper else None
    letters = [each.text for each in walk(*items) if each.op == "symbol"]
    body, rest = reader.binding(letters[:1]).term(rest)
    if not last and len(items) == 1 and (members := _over_values(reader, items[0], body)):
        return (forms.add if base_of(sign).text == "\\sum" else forms.mul)(*members), rest
    is_start = [item.op for item in items] in (["number"], ["minus"])
    start = reader.read(items.pop()) if is_start else ONE
    ranges, conditions = _ranges(reader.binding(letters[:1]), items, last)
    if not ranges:
        inside = [each for n in forms.free_names(body) for each in n.args if forms.is_plain(each)]
        index = next(
            (each for each in inside if each.text not in reader.bound and len(each.text) == 1),
            None,
        )
        if index is None:
            raise UnsupportedError("nothing says what the sum runs over")
        ranges = [(index, start, last or Node("extent"))]
    op = words.RANGES[base_of(sign).text]
    outside: list[Node] = []
    while (
        op == "prod"
        and body.op == "mul"
        and body.text == "dot"
        and not forms.mentions(body.args[-1], [each[0] for each in ranges])
    ):
        outside, body = (
            [body.args[-1], *outside],
            Node("mul", body.args[:-1], "dot") if body.args[2:] else body.args[0],
        )
    whole = forms.mul(_bound(op, body, ranges, conditions), *outside)
    factors = body.args if (op, body.op) == ("prod", "mul") else ()
    indices = [each[0] for each in ranges]
    end = max(
        (at for at, each in enumerate(factors, 1) if forms.mentions(each, indices)), default=0
    )
    if not 0 < end < len(factors):
        return whole, rest
    inner = _bound(op, forms.mul(*factors[:end]), ranges, conditions)
    short = forms.mul(inner, *factors[end:], *outside)
    readings = (short, whole) if _is_operand(factors[-1]) else (whole, short)
    return either("reach of a product", *readings), rest


def _is_operand(factor: Node) -> bool:
    """Whether a last factor looks like the x_0 or the (x_0 - a) on which a product acts.

    Nor is a second product, which lacks the index of the first, a part of it.
    """
    first = forms.terms_of(factor)[0]
    is_member = first.op == "name" and bool(first.args) and not forms.is_density(first)
    return is_member or factor.op == "prod"


def _bound(
    op: str, body: Node, ranges: Sequence[tuple[Node, Node, Node]], conditions: Sequence[Node]
) -> Node:
    for condition in conditions:
        if condition.op == "name":  # an unknown weight, which is 1 for the members of a set
            body = forms.mul(condition, body) if op == "sum" else forms.power(body, condition)
            continue
        neutral = forms.ZERO if op == "sum" else ONE
        body = Node("cases", (body, condition, neutral, forms.name("\\text{otherwise}")))
    for variable, first, final in reversed(ranges):
        body = _over(op, body, variable, first, final)
    return body


def _over_values(reader: FormulaReader, item: Node, body: Node) -> list[Node]:
    r"""The body at each value that `s \in \{-1, 1\}` or `s = \pm 1` lists."""
    if item.op != "relation" or item.text not in ("=", "\\in") or not is_symbol(item.args[0]):
        return []
    subject, values = item.args
    listed = values.args if opener_of(values) == "\\{" else (values,)
    if any(part.op not in _NUMERIC for part in walk(*listed)):
        return []
    variable, numbers = reader.read(subject), []
    for value in map(reader.read, listed):
        is_either = value.op == "either sign"
        numbers += [value.args[0], forms.neg(value.args[0])] if is_either else [value]
    # A density is named after its variables. Another member of a family may be the variable too.
    names = forms.names_in(body)
    if len(set(numbers)) < max(len(numbers), 2) or any(
        forms.is_density(name) or (name.text == variable.text and name != variable)
        for name in names
    ):
        return []
    is_hidden = variable not in names or forms.has(body, *forms.MOMENTS)
    return [] if is_hidden else [forms.substitute(body, {variable: each}) for each in numbers]


def _listed(items: Sequence[Node]) -> tuple[Node, Node] | None:
    r"""The start `i = 1` and the end of `i = 1, 2, \dots, n`, `i = 1:n` or `i = 1 \dots n`."""
    if not items or items[0].text != "=" or any(item.op == "relation" for item in items[1:]):
        return None
    values = [items[0].args[1], *items[1:]]
    run = factors_of(values[0])
    if not items[1:] and run[2:] and run[1].text == "\\dots":
        values = [run[0], run_of(run[2:])]
    if not values[1:] or (len(values) == 2 and values[1].text in (*"ijkl", "\\dots")):
        return None
    shown = [value.text for value in values if value.text != "\\dots"]
    shown = shown[:-1] if len(values) > len(shown) or not shown[-1].isdigit() else shown
    counts = [int(text) for text in shown if text.isdigit()]
    is_rising = len(counts) == len(shown) and all(b == a + 1 for a, b in pairwise(counts))
    if shown[1:] and not is_rising:
        raise UnsupportedError("the range of the sum is not read")
    return items[0].having(items[0].args[0], values[0]), values[-1]


def _size_of(members: Node, reader: FormulaReader) -> Node:
    """The number of members of a set, which varies with the indices that stand in it."""
    parts = list(walk(members))
    marks = {"_": "_", "^": "^", "minus": "-"}
    text = "".join(marks.get(part.op, "") + part.text for part in parts).replace("#", "")
    letters = (part.text for part in parts[1:] if part.op == "symbol")
    indices = [forms.name(each) for each in letters if each in (*"ijkt", *reader.bound)]
    return forms.name(f"|{text}|" + "#" * len(indices), *indices)


def _ranges(
    reader: FormulaReader, items: list[Node], last: Node | None
) -> tuple[list[tuple[Node, Node, Node]], list[Node]]:
    """Each variable under a sum with its limits, and the conditions on them."""
    ranges: list[tuple[Node, Node, Node]] = []
    conditions: list[Node] = []
    waiting: list[Node] = []
    for item in items:
        sides = item.args if item.op == "relation" else (item,)
        signs = item.text.split() if item.op == "relation" else []
        if len(signs) == 2 and {*signs} <= {"<", "\\leq"}:
            first, variable, final = map(reader.read, sides)
            first = first if signs[0] != "<" else forms.tidy_index(forms.add(first, ONE))
            final = final if signs[1] != "<" else forms.tidy_index(forms.sub(final, ONE))
            ranges.append((variable, first, final))
            continue
        if signs == ["\\leq"] and opener_of(sides[0]) == "\\lvert" and sides[0].size == 2:
            final = reader.read(sides[1])
            ranges.append((reader.read(sides[0].args[0]), forms.neg(final), final))
            continue
        known = [*waiting, *(each[0] for each in ranges)]
        if signs and not last and _is_about(sides[0], known, reader):
            conditions.append(forms.is_member(reader.read(item)))  # as in `i : y_i = 1`
            continue
        if signs in (["\\sim"], ["\\subset"], ["\\subseteq"]):  # its draws, or its subsets
            sides, signs = (sides[0], item.having(sides[1])), ["\\in"]
        signs = ["\\in"] if signs == ["="] and opener_of(sides[1]) == "\\langle" else signs
        if signs == ["\\leq", "<", "\\leq"]:
            first, earlier, later, final = map(reader.read, sides)
            ranges += [
                (later, first, final),
                (earlier, first, forms.tidy_index(forms.sub(later, ONE))),
            ]
            continue
        lead = sides[0].args if opener_of(sides[0]) == "(" else factors_of(sides[0])
        variables = [reader.read(each) for each in lead] if all(map(is_symbol, lead)) else [IMPLIED]
        if any(variable.op != "name" for variable in variables):
            raise UnsupportedError("the range of the sum is not read")
        new = [each for each in variables if all(each != known[0] for known in ranges)]
        waiting += new
        if not signs:
            continue
        first, final = ONE, last or Node("extent")
        if signs == ["="] and new and (last or sides[1].text in ("0", "1")):
            first = reader.read(sides[1])
        elif signs == ["\\in"] and new[1:] and opener_of(sides[0]) == "(":
            # A set of pairs need not hold every pair of its members.
            size = _size_of(sides[1], reader)
            whether = forms.name(
                f"member_{{{size.text}}}({','.join('#' * len(new))})", *size.args, *new
            )
            conditions.append(whether)
        elif signs == ["\\in"] and new and (ends := _ends(reader, sides[1])):
            first, final = ends
        elif signs == ["\\in"] and new:
            final = _size_of(sides[1], reader)
        elif signs == ["\\geq"] and new and sides[1].op == "number":
            # Beside x_{1:T}, a sum over t from 1 on ends where the sequence does.
            is_finite = reader.usage.near("stretches", "", 3)
            first, final = sides[1], final if last or is_finite else forms.INFINITY
        elif signs == [">"] and new and sides[1].text.isdigit():
            first = forms.number(int(sides[1].text) + 1)
        elif (
            signs in (["<"], ["\\leq"])
            and new
            and not last
            and (sides[1].text in reader.bound or sides[1].text not in "ijkl")
        ):
            final = forms.tidy_index(
                forms.add(reader.read(sides[1]), forms.number(-(signs == ["<"])))
            )
        elif signs[0] in ("\\neq", "<", ">", "\\leq", "\\geq", "\\notin") and not signs[1:]:
            conditions.append(forms.is_member(reader.read(item)))
        else:
            raise UnsupportedError("the range of the sum is not read")
        ranges += [(variable, first, final) for variable in waiting]
        waiting = []
    return ranges + [(variable, ONE, last or Node("extent")) for variable in waiting], conditions


def _is_about(subject: Node, indices: Sequence[Node], reader: FormulaReader) -> bool:
    """Whether a relation is about a formula in the indices, such as `y_i`, and not a range."""
    is_formula = subject.op != "symbol" and opener_of(subject) != "("
    return is_formula and bool(indices) and forms.mentions(reader.read(subject), indices)


def _ends(reader: FormulaReader, numbers: Node) -> tuple[Node, Node] | None:
    r"""The first and the last of `\{1, \dots, n\}`, `\{0, 1\}` or `[n]`."""
    if numbers.text == "[":
        return ONE, reader.read(numbers.args[0])
    texts = [each.text for each in numbers.args] if opener_of(numbers) == "\\{" else []
    is_run = texts[:-1] in (
        ["0", "\\dots"],
        ["1", "\\dots"],
        ["0", "1", "\\dots"],
        ["1", "2", "\\dots"],
    )
    if not is_run and texts != ["0", "1"]:
        return None
    return numbers.args[0], reader.read(numbers.args[-1])


def extended(before: Node, term: Node) -> Node | None:
    """A sum that goes on over the next term, if that term has the index, which is not free.

    A minimum or a maximum takes all the terms after it.
    """
    if before.op == "sum" and before.args[1] in forms.free_names(term):
        body = before.args[0]
        inner = extended(body, term) or forms.add(*forms.terms_of(body), term)
        return before.having(inner, *before.args[1:])
    if before.op == "opt" and not forms.has(term, "opt"):
        return before.having(forms.add(*forms.terms_of(before.args[0]), term), before.args[1])
    if (
        before.op == "neg"
        and not forms.has(before, "opt")
        and (longer := extended(before.args[0], term))
    ):
        return either("reach of a sum", forms.add(before, term), forms.neg(longer))
    if (
        before.op == "mul"
        and before.args[-1].op != "opt"
        and (longer := extended(before.args[-1], term))
    ):
        return before.having(*before.args[:-1], longer)
    return None


def _over(op: str, body: Node, variable: Node, first: Node, last: Node) -> Node:
    """A sum over the values of a quantity, as in a marginal, runs over a list of those values."""
    if (
        variable.args
        and forms.is_plain(variable.args[-1])
        and last.op == "name"
        and last.text[0] == "|"
    ):
        return Node(op, (body, variable.args[-1], first, last))
    is_subscript = any(
        variable in each.args and "(" not in each.text for each in forms.free_names(body)
    )
    is_counted = last.op != "extent" and not (last.op == "name" and last.text[0] == "|")
    if not variable.args and (is_counted or is_subscript or variable.text in "ijklmnt"):
        return Node(op, (body, variable, first, last))
    index = forms.fresh(forms.name("i"), body)
    if (
        is_counted
        and forms.letter_of(variable.text) in "ijklmn"
        and variable.args[0].op == "number"
    ):
        return Node(op, (forms.substitute(body, {variable: index}), index, first, last))
    count = last if last.op != "extent" else forms.name(f"|{variable.text}|", *variable.args)
    member = Node("name", (*variable.args, index), variable.text + "^{<#>}")
    body = forms.with_calls_varying(body, variable)
    return Node(op, (forms.substitute(body, {variable: member}), index, first, count))
