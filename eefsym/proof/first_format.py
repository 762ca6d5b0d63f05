"""Read the claim in a certificate of format 1. Its proof is for a checker that no longer exists.

The claim is a table of SymPy nodes, rebuilt from a fixed list of classes without evaluation.
"""

from dataclasses import replace
from typing import Any

import sympy as sp
from sympy.core.function import DefinedFunction
from sympy.core.relational import Relational
from sympy.functions.elementary.piecewise import ExprCondPair
from sympy.matrices.expressions.matexpr import MatrixElement

from eefsym.algebra.claim import Claim, make_claim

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


def claim_in(content: dict[str, Any]) -> Claim:
    nodes: list[sp.Basic] = []
    for kind, *details, children in content["nodes"]:
        nodes.append(_put_together(kind, details, [nodes[child] for child in children]))
    lhs, relation, rhs, given, is_complex = content["claim"]
    left, right, *facts = (nodes[each["node"]] for each in (lhs, rhs, *given))
    claim = make_claim(left, right, facts, relation)
    return replace(claim, is_complex=claim.is_complex or bool(is_complex))


def _put_together(kind: str, details: list[Any], args: list[sp.Basic]) -> sp.Basic:
    match kind, *details:
        case "number", str(top), str(bottom):
            return sp.Rational(int(top, 16), int(bottom, 16))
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
