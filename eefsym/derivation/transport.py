"""Pickle expressions for other processes exactly as they are written.

SymPy unpickles by calling constructors, which would cancel `k / k` and so change a claim.
"""

import pickle
from io import BytesIO
from typing import Any

import sympy as sp
from sympy.core.relational import Relational

_MATRIX = (
    *(sp.MatAdd, sp.MatMul, sp.MatPow, sp.Transpose, sp.Adjoint, sp.Trace, sp.Determinant),
    *(sp.BlockMatrix, sp.KroneckerProduct, sp.HadamardProduct),
)
_SCALAR = (sp.Add, sp.Mul, sp.Pow, Relational, sp.log, sp.exp, sp.Abs, sp.conjugate, sp.Piecewise)


def pack(value: object) -> bytes:
    """Bytes that `pickle.loads` turns back into an equal value.

    >>> k = sp.Symbol("k")
    >>> pickle.loads(pack(sp.Mul(k, 1 / k, evaluate=False)))
    k/k
    """
    buffer = BytesIO()
    _Pickler(buffer).dump(value)
    return buffer.getvalue()


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, _MATRIX + _SCALAR):
            return _restore, (type(value), value.args)
        return NotImplemented


def _restore(kind: type[sp.Basic], args: tuple[sp.Basic, ...]) -> sp.Basic:
    if issubclass(kind, _MATRIX):
        return sp.Basic.__new__(kind, *args)
    return kind(*args, evaluate=False)
