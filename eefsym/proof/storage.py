"""Tuples, numbers, text and SymPy trees as JSON.

A tree is a table of nodes, rebuilt from a fixed list of classes without evaluation: no text is
ever parsed as an expression.
"""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import Any, cast

import sympy as sp
from sympy.core.function import AppliedUndef, DefinedFunction
from sympy.core.relational import Relational
from sympy.functions.elementary.piecewise import ExprCondPair
from sympy.matrices.expressions.matexpr import MatrixElement

from eefsym.errors import InputError, LimitError, UnsupportedError
from eefsym.terms import NUMBER, OPERATORS, Term, as_term

FORMAT, VERSION = "eefsym certificate", 1
MAX_BYTES = 200_000_000

_AS_WRITTEN = (
    *(sp.MatAdd, sp.MatMul, sp.MatPow, sp.Inverse, sp.Transpose, sp.Adjoint, sp.Trace),
    *(sp.Determinant, sp.KroneckerProduct, sp.HadamardProduct, sp.BlockMatrix, sp.BlockDiagMatrix),
    *(sp.Identity, sp.ZeroMatrix, sp.OneMatrix, sp.MatrixSlice, sp.DiagMatrix, sp.DiagonalOf),
    *(MatrixElement, sp.Derivative, sp.Limit, sp.Tuple, ExprCondPair),
)
_CONSTRUCTED = (sp.Sum, sp.Product, sp.Indexed, sp.IndexedBase, sp.Idx)
_UNEVALUATED = (
    *(sp.Pow, sp.Max, sp.Min, sp.And, sp.Or, sp.Not, sp.Eq, sp.Ne, sp.Lt, sp.Le, sp.Gt, sp.Ge),
    *(
        kind
        for kind in vars(sp.functions).values()
        if isinstance(kind, type) and issubclass(kind, DefinedFunction)
    ),
)
_CLASSES = {k.__name__: k for k in (sp.Add, sp.Mul, *_AS_WRITTEN, *_CONSTRUCTED, *_UNEVALUATED)}
_CONSTANTS = {
    str(constant): constant
    for constant in (sp.I, sp.pi, sp.E, sp.EulerGamma, sp.oo, -sp.oo, sp.true, sp.false)
}


class AlteredError(InputError):
    """A certificate that is not what was saved, or that does not prove its claim."""


def dumps(parts: dict[str, Any]) -> str:
    numbers: dict[sp.Basic, int] = {}
    nodes: list[list[Any]] = []

    def number(node: sp.Basic) -> int:
        if node not in numbers:
            head, children = _take_apart(node)
            nodes.append([*head, [number(child) for child in children]])
            numbers[node] = len(nodes) - 1
        return numbers[node]

    def plain(value: Any) -> Any:
        if isinstance(value, sp.Basic | Term):
            return {"node": number(value)}
        return [plain(part) for part in value] if isinstance(value, tuple | list) else value

    content = {"format": FORMAT, "version": VERSION}
    content |= {name: plain(value) for name, value in parts.items()} | {"nodes": nodes}
    return _text(content | {"sha256": _digest(content)}) + "\n"


def loads(text: str | bytes) -> dict[str, Any]:
    if len(text) > MAX_BYTES:
        raise LimitError(f"a certificate may have at most {MAX_BYTES:,} bytes")
    content = json.loads(text)
    if content["format"] != FORMAT:
        raise AlteredError("this is not an eefsym certificate")
    if content["version"] != VERSION:
        raise AlteredError(
            f"the certificate has format version {content['version']!r}, and this eefsym reads "
            f"version {VERSION}"
        )
    if content.pop("sha256") != _digest(content):
        raise AlteredError("the certificate was altered after it was saved")
    nodes: list[sp.Basic] = []
    for kind, *details, children in content.pop("nodes"):
        nodes.append(_put_together(kind, details, [nodes[child] for child in children]))

    def restore(value: Any) -> Any:
        if isinstance(value, dict):
            return nodes[value["node"]]
        return tuple(map(restore, value)) if isinstance(value, list) else value

    return {name: restore(value) for name, value in content.items()}


@contextmanager
def reading() -> Iterator[None]:
    """Turn whatever a damaged file provokes into one clear error."""
    try:
        yield
    except InputError:
        raise
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError):
        raise AlteredError("the certificate is damaged, or is not an eefsym certificate") from None


def _take_apart(node: Any) -> tuple[list[Any], Any]:
    match node:
        case Term() if node.op is NUMBER:
            return ["fraction", hex(node.data.numerator), hex(node.data.denominator)], ()
        case Term():
            return ["term", node.op.name, node.data], node.args
        case sp.Rational():
            return ["number", hex(node.p), hex(node.q)], ()
        case sp.Dummy():
            return ["dummy", node.name, _assumptions(node), node.dummy_index], ()
        case sp.Symbol():
            return ["symbol", node.name, _assumptions(node)], ()
        case sp.MatrixSymbol():
            return ["matrix symbol", node.name], node.shape
        case sp.MatrixBase():
            return ["matrix", node.rows, node.cols], list(node)
        case sp.AppliedPredicate():
            return ["predicate", str(node.function.name)], node.arguments
        case AppliedUndef():
            return ["function", node.name, node._kwargs], node.args
        case _ if node.is_Atom and str(node) in _CONSTANTS:
            return ["constant", str(node)], ()
    if _CLASSES.get(type(node).__name__) is type(node):
        return [type(node).__name__], cast(sp.Basic, node).args
    raise UnsupportedError(f"a certificate cannot hold a {type(node).__name__}")


def _put_together(kind: str, details: list[Any], args: list[Any]) -> Any:
    match kind, *details:
        case "number", str(top), str(bottom):
            return sp.Rational(int(top, 16), int(bottom, 16))
        case "fraction", str(top), str(bottom):
            return as_term(Fraction(int(top, 16), int(bottom, 16)))
        case "term", str(name), data:
            return OPERATORS[name](*args, data=_tuples(data))
        case "dummy", str(name), dict(assumptions), int(index):
            return sp.Dummy(name, dummy_index=index, **assumptions)
        case "symbol", str(name), dict(assumptions):
            return sp.Symbol(name, **assumptions)
        case "matrix symbol", str(name):
            return sp.MatrixSymbol(name, *args)
        case "matrix", int(rows), int(cols):
            return sp.ImmutableMatrix(rows, cols, args)
        case "predicate", str(name):
            return sp.AppliedPredicate(getattr(sp.Q, name.removeprefix("_")), *args)
        case "function", str(name), dict(assumptions):
            flags = {key: bool(value) for key, value in assumptions.items() if key.isalpha()}
            return sp.Function(name, **flags)(*args)
        case "constant", str(name):
            return _CONSTANTS[name]
    head: Any = _CLASSES[kind]
    if head in (sp.Add, sp.Mul):
        return head._from_args(args)
    if head in _AS_WRITTEN:
        return sp.Basic.__new__(head, *args)
    if head in _CONSTRUCTED:
        return head(*args)
    return (
        sp.Basic.__new__(head, *args)
        if issubclass(head, Relational)
        else head(*args, evaluate=False)
    )


def _tuples(data: Any) -> Any:
    return tuple(map(_tuples, data)) if isinstance(data, list) else data


def _assumptions(symbol: sp.Symbol) -> dict[str, bool]:
    return dict(sorted(symbol._assumptions_orig.items()))


def _text(content: dict[str, Any]) -> str:
    return json.dumps(content, separators=(",", ":"))


def _digest(content: dict[str, Any]) -> str:
    return hashlib.sha256(_text(dict(sorted(content.items()))).encode()).hexdigest()
