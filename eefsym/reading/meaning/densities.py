"""What the notation of probability means, written out where a step turns on it."""

import re
from collections.abc import Iterator, Sequence

from eefsym.reading.meaning import forms
from eefsym.reading.meaning.spelling import spelled
from eefsym.reading.tree import Node, rewrite, walk

Item = tuple[str, tuple[Node, ...]]  # an argument's text, such as "#" or "#=#", and its parts


def with_ratios(formulas: Sequence[Node]) -> list[Node]:
    r"""The formulas with `p(x \mid y)` as `p(x, y) / p(y)`, and then the marginals that they use.

    Parameters after a semicolon are left out if they are the same throughout.
    """
    densities = [node for node in walk(*formulas) if forms.is_density(node)]
    parameters = {tuple(_parts(node)[3]) for node in densities} - {()}
    ignored: set[Node] = set(*parameters) if len(parameters) == 1 else set()

    def change(node: Node) -> Node:
        if not forms.is_density(node):
            return node
        head, variables, given, fixed = _parts(node)
        variables, given, fixed = (
            [each for each in part if each not in ignored] for part in (variables, given, fixed)
        )
        top = _joint(head, variables + given, fixed)
        return Node("div", (top, _joint(head, given, fixed))) if given else top

    found = [rewrite(rewrite(formula, _marginalised), change) for formula in formulas]
    return [*found, *dict.fromkeys(_marginals(found))]


def with_means(formulas: Sequence[Node]) -> list[Node]:
    """The formulas with each integral against a density as the expectation that it is."""
    measures = [node.args[-1] for node in walk(*formulas) if node.op == "E"]

    def change(node: Node) -> Node:
        if (
            node.op != "int"
            or node.text
            or not all(forms.has(end, "infinity") for end in node.args[2:])
        ):
            return node
        body, variable = node.args[:2]
        factors = list(body.args if body.op == "mul" else [body])
        for at, factor in enumerate(factors):
            start = forms.call_start(factor.text)
            if factor.op != "name" or factor.args[factor.text[:start].count("#") :][:1] != (
                variable,
            ):
                continue
            rest = forms.mul(*factors[:at], *factors[at + 1 :])
            head = forms.unbold(factor.text[:start]).partition("#")[0]
            is_density = forms.is_density(factor) or (forms.letter_of(head) == "f" and head != "f")
            for measure in measures:
                is_named = re.search(rf"(_\{{|\\sim ?){re.escape(head)}(?![_^])", measure.text)
                if is_named or (
                    is_density
                    and "(" not in measure.text
                    and len(measures) == len(set(measures)) == 1
                    and ("|" in factor.text) == ("#" in measure.text)
                    and forms.letter_of(head) != "q"
                ):
                    return Node("E", (rest, measure))
            if is_density and not forms.mentions(rest, [variable]):
                return rest
        return node

    return [rewrite(formula, change) for formula in formulas]


def _parts(density: Node) -> tuple[Node, list[Item], list[Item], list[Item]]:
    """The letter of a density with its indices, its variables, its conditions and its
    parameters."""
    start, args = forms.call_start(density.text), iter(density.args)
    head = Node(
        "name",
        tuple(next(args) for _ in range(density.text[:start].count("#"))),
        density.text[:start],
    )
    groups: dict[str, list[Item]] = {"": [], "|": [], ";": []}
    place = ""
    for mark, piece in re.findall(
        r"(^|[,;|])((?:,\\dots,?|[^,;|])+)", density.text[start + 1 : -1]
    ):
        place = mark if mark in groups and place != ";" else place
        groups[place].append((piece, tuple(next(args) for _ in range(piece.count("#")))))
    return head, groups[""], groups["|"], groups[";"]


def _joint(head: Node, variables: list[Item], fixed: list[Item]) -> Node:
    ordered = [
        sorted(
            part,
            key=lambda item: (
                [forms.stem_of(spelled(each)) for each in item[1]] + list(map(spelled, item[1]))
            ),
        )
        for part in (variables, fixed)
    ]
    text = ";".join(",".join(piece for piece, _ in part) for part in ordered if part)
    args = (arg for part in ordered for _, own in part for arg in own)
    return Node("name", (*head.args, *args), f"{head.text}({text})") if variables else forms.ONE


def _marginalised(node: Node) -> Node:
    """A sum or an integral over a variable that only a density has, as the marginal density."""
    if (
        node.op not in ("sum", "int")
        or node.text
        or (node.op == "int" and not all(forms.has(end, "infinity") for end in node.args[2:]))
    ):
        return node
    variable, inner = node.args[1], [node.args[0]]
    while inner[-1].op in ("sum", "int"):
        inner.append(inner[-1].args[0])
    factors = list(inner[-1].args if inner[-1].op == "mul" else inner[-1:])
    moving = [factor for factor in factors if variable in forms.free_names(factor)]
    if (
        len(moving) != 1
        or not forms.is_density(moving[0])
        or any(forms.mentions(arg, [variable]) for each in inner[:-1] for arg in each.args[1:])
    ):
        return node
    head, variables, given, fixed = _parts(moving[0])
    over = [
        item
        for item in variables
        if item[0] == "#"
        and item[1][0].op == "name"
        and variable in forms.free_names(item[1][0])
        and (node.op == "int" or "<#>" in item[1][0].text)
    ]
    others = [item for item in variables if item not in over]
    if len(over) != 1 or any(
        forms.mentions(arg, [variable]) for _, own in (*others, *given, *fixed) for arg in own
    ):
        return node
    marginal = _joint(head, others + given, fixed)
    factors[factors.index(moving[0])] = (
        Node("div", (marginal, _joint(head, given, fixed))) if given else marginal
    )
    body = forms.mul(*factors)
    for total in reversed(inner[:-1]):
        body = total.having(body, *total.args[1:])
    return body


def _marginals(formulas: Sequence[Node]) -> Iterator[Node]:
    """A joint density, integrated over one of its variables, is that of the others."""
    for node in walk(*formulas):
        if (
            node.op == "int"
            and not node.text
            and all(forms.has(end, "infinity") for end in node.args[2:])
        ):
            joints = [
                each
                for each in walk(node.args[0])
                if forms.is_density(each) and node.args[1] in each.args
            ]
            for joint in sorted(joints, key=lambda each: -len(each.args))[:1]:
                head, variables, _, fixed = _parts(joint)
                others = [item for item in variables if item[1] != node.args[1:2]]
                if len(others) < len(variables):
                    yield Node(
                        "relation",
                        (node.having(joint, *node.args[1:]), _joint(head, others, fixed)),
                        "=",
                    )
