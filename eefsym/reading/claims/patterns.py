"""Equations such as `A v_i = l_i v_i`, used from left to right wherever their left side stands."""

from collections.abc import Sequence

from eefsym.reading.claims.facts import Fact
from eefsym.reading.meaning import forms
from eefsym.reading.tree import Node, rewrite

Values = dict[Node, Node]


def is_pattern(fact: Fact) -> bool:
    """Whether an equation tells the value of a short product, a sum over an index or a moment."""
    is_short = fact.left.op in ("mul", "sum", "E", "cov", "norm", "pow") and fact.left.size <= 14
    return is_short and fact.sign == "=" and fact.right.size <= fact.left.size + 4


def rewritten(formula: Node, fact: Fact) -> Node:
    """The formula with each instance of the left side replaced.

    Free indices stand for any index.
    """
    pattern, free = fact.left, forms.free_names(fact.left)
    indices = [
        arg
        for name in free
        if "(" not in name.text
        for arg in name.args
        if forms.is_plain(arg) and arg in free
    ]
    if (
        indices[1:]
        and len(set(indices)) > 1
        and not forms.free_names(fact.right) + tuple(fact.right.args)
    ):
        indices = []  # v_i' v_j = 0 is meant of two different indices.

    def change(node: Node) -> Node:
        values: Values = {}
        if _matches(pattern, node, indices, values):
            return forms.substitute(fact.right, values)
        if pattern.op == node.op == "mul":
            factors, count = _flat(node), len(pattern.args)
            for start in range(len(factors) - count + 1):
                values = {}
                if _matches(
                    pattern, pattern.having(*factors[start : start + count]), indices, values
                ):
                    return forms.mul(
                        *factors[:start],
                        forms.substitute(fact.right, values),
                        *factors[start + count :],
                    )
        return node

    return rewrite(formula, change)


def _flat(product: Node) -> list[Node]:
    return [part for arg in product.args for part in (_flat(arg) if arg.op == "mul" else [arg])]


def _matches(pattern: Node, node: Node, indices: Sequence[Node], values: Values) -> bool:
    if pattern in indices:
        return values.setdefault(pattern, node) == node
    if (pattern.op, pattern.text, len(pattern.args)) != (node.op, node.text, len(node.args)):
        return False
    indices = [*indices, *forms.bound_by(pattern)]
    return all(
        _matches(a, b, indices, values) for a, b in zip(pattern.args, node.args, strict=True)
    )
