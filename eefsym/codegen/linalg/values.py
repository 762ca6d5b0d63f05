"""Nodes that hold matrices, and the names that they get in generated code."""

from collections.abc import Iterable
from functools import reduce

from eefsym.codegen.ir import Kind, Node, Operand, Routine, const, node

MATRICES = ("matrix", "complex_matrix")
EPSILON = node("epsilon")
"""The distance from 1 to the next number, at the target's precision."""

_LONGEST_NAME = 16
_NAMES = {
    "adjoint": "{}t",
    "transpose": "{}t",
    "matmul": "{}{}",
    "matvec": "{}{}",
    "lower_times": "{}{}",
    "upper_times": "{}t{}",
    "basis_times": "{}{}",
    "coordinates": "{}t{}",
    "solve_lower": "{}i{}",
    "solve_upper": "{}ti{}",
    "lu_solve": "{}i{}",
    "plus": "{}_plus_{}",
    "subtract": "{}_minus_{}",
    "lu": "{}_lu",
    "hermitian": "{}",
    "mirror": "{}",
    "view": "{}",
}


def is_complex(*values: Node) -> bool:
    return any(value.kind.startswith("complex") for value in values)


def matrix_kind(*values: Node) -> Kind:
    """In a complex kernel every matrix is complex, so that no routine has to mix the two."""
    return "complex_matrix" if is_complex(*values) else "matrix"


def entry_kind(*values: Node) -> Kind:
    return "complex" if is_complex(*values) else "real"


def matrix(op: str, *args: Operand) -> Node:
    return node(op, *args, kind=matrix_kind(*map(const, args)))


def factors(op: str, *args: Node) -> Node:
    return node(op, *args, kind="complex_factors" if is_complex(*args) else "factors")


def folded(op: str, values: Iterable[Node]) -> Node:
    return reduce(lambda a, b: matrix(op, a, b), values)


def conj(value: Node) -> Node:
    return node("conj", value, kind="complex") if value.kind == "complex" else value


def real(value: Node) -> Node:
    return node("real", value) if value.kind == "complex" else value


def squared(value: Node) -> Node:
    """The square of the absolute value."""
    return real(conj(value) * value)


def as_entry(value: Operand, kind: Kind) -> Node:
    value = const(value)
    return value if value.kind == kind else node("to_complex", value, kind=kind)


def operation(value: Node) -> str:
    """What a node does, whether it is a primitive or a call of a routine."""
    return value.data.name.removesuffix("_z") if isinstance(value.data, Routine) else value.op


def name_for(value: Node, depth: int = _LONGEST_NAME) -> str | None:
    """A name that spells a matrix's formula, if that is short: `HP`, or `z_minus_Hx`.

    The letter t marks a transpose, and i an inverse.
    """
    if value.op in ("input", "let"):
        return value.data
    template = _NAMES.get(operation(value))
    if template is None or not depth:
        return None
    parts = [name_for(arg, depth - 1) for arg in value.args]
    if None in parts:
        return None
    if operation(value) == "lu_solve":
        parts[0] = str(parts[0]).removesuffix("_lu")
    if template[2:3] != "_" and parts[1:] and max(len(str(part)) for part in parts) > 2:
        template = "_{}".join(template.rsplit("{}", 1))
    name = template.format(*parts)
    return name if len(name) <= _LONGEST_NAME else None
