"""Expectations, variances and covariances."""

import re
from collections.abc import Sequence

from eefsym.errors import UnsupportedError
from eefsym.reading.meaning import forms, names, vocabulary as words
from eefsym.reading.meaning.notation.reader import Factors, FormulaReader, Reached, either
from eefsym.reading.meaning.notation.scripts import raised
from eefsym.reading.meaning.usage import head_of, is_symbol
from eefsym.reading.syntax.parser import base_of, opener_of, scripts_of, separators_of
from eefsym.reading.tree import Node, walk


def is_expectation(reader: FormulaReader, symbol: Node, following: Node) -> bool:
    head, usage = head_of(symbol), reader.usage
    if base_of(symbol).text not in words.LIKELY_EXPECTATIONS or any(
        s.op == "^" and s.text != "2" for s in scripts_of(symbol)
    ):
        return False
    below = "".join(script.text for script in scripts_of(symbol) if script.op == "_")
    if re.search(r"\\sim|[pq].*\(.*\)", below):
        return True  # Its subscript is a law.
    if separators_of(base_of(following))[:1] == [","]:
        return False  # as in the energy E(v, h)
    if opener := opener_of(base_of(following)):
        habits = ("differentiated", "said function")
        is_energy = opener == "(" and any(usage.near(habit, head) for habit in habits)
        is_energy = is_energy and not usage.near("averaged", "", 60)
        is_matrix = usage.near("transposed", base_of(symbol).text, 20) or usage.near(
            "defined", head, 20
        )
        return not (is_energy or (is_matrix and opener == "("))
    is_bare = (
        base_of(following).text in ("X", "Y", "Z")
        and usage.near("spoken of", "means", 30)
        and not any(usage.near(habit, "E") for habit in ("alone", "transposed", "defined"))
    )
    return (
        is_bare
        or base_of(following).text in ("log", "ln")
        or (
            any(usage.near(habit, head, 20) for habit in ("called", "bracketed"))
            and not usage.near("differentiated", head)
        )
    )


def moment(reader: FormulaReader, op: str, symbol: Node, rest: Factors) -> Reached:
    below = next((script for script in scripts_of(symbol) if script.op == "_"), None)
    above = [script for script in scripts_of(symbol) if script.op == "^"]
    tag, under = "", []
    if below:
        tag = "_{" + below.text.replace("#", "") + "}"
        under = [forms.name(each.text) for each in walk(below) if each.op == "symbol"]
        primed = [
            each
            for each in walk(below)
            if is_symbol(each) and [s.text for s in scripts_of(each)] == ["\\prime"]
        ]
        under += [forms.name(base_of(each).text + "^{\\prime}") for each in primed]
    for label in [script for script in above if not script.text.lstrip("-").isdigit()]:
        if op == "E" and not names.is_mirror(label, reader.usage) and label.text not in "H*":
            above.remove(label)  # as in the mean under the measure Q, or under a policy
            tag = (tag or "_{}") + "^{" + label.text.replace("#", "") + "}"
            under += [forms.name(each.text) for each in walk(label) if each.op == "symbol"]
    group, scripts = base_of(rest[0]), scripts_of(rest[0])

    def of(*bodies: Node, given: str = "", conditions: Sequence[Node] = ()) -> Node:
        measure = Node("measure", (*conditions, *under), given + tag)
        return raised(reader, Node(op, (*bodies, measure)), above)

    if opener_of(group) not in words.BRACKETS:
        body, rest = reader.term(rest) if op == "E" else reader.factor(rest)
        return of(body), rest
    marks = separators_of(group)
    if marks == [";"] and base_of(symbol).text.lower() == "cov":
        marks = [","]
    count = next((i for i, mark in enumerate(marks) if mark in ("|", ";")), len(marks)) + 1
    if count > (1 if op == "E" else 2):
        raise UnsupportedError("a moment of a list is not read")
    bodies = [reader.read(item) for item in group.args[:count]]
    after = Node(
        "group", tuple(map(names.as_stretch, group.args[count:])), " ".join(["(", *marks[count:]])
    )
    given, conditions = names.read_arguments(after, reader.read) if after.args else ("", [])
    outside = raised(reader, of(*bodies, given=given, conditions=conditions), scripts)
    is_open = op == "E" and opener_of(group) == "(" and bodies[0].op == "add" and not given
    if is_open and rest[1:] and opener_of(base_of(rest[1])) == "(":
        whole, left = reader.term(rest)
        return either("reach of E", of(whole), forms.mul(outside, reader.term(rest[1:])[0])), left
    if is_open and scripts:
        return either("power after E", of(raised(reader, bodies[0], scripts)), outside), rest[1:]
    return outside, rest[1:]
