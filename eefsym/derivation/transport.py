"""Pickle expressions for other processes exactly as they are written.

SymPy unpickles by calling constructors, which would cancel `k / k` and so change a claim.
"""

import pickle
from io import BytesIO
from typing import Any

import sympy as sp
from sympy.core.singleton import Singleton

# SymPy fills these in again: a hash differs from one process to the next.
_DERIVED = {"_args", "_assumptions", "_mhash", "__weakref__"}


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
        kind = type(value)
        if not (isinstance(value, sp.Basic) and value.args) or isinstance(kind, Singleton):
            return NotImplemented
        slots = (name for base in kind.__mro__ for name in vars(base).get("__slots__", ()))
        names = [*slots, *getattr(value, "__dict__", ())]
        state = {n: getattr(value, n) for n in names if n not in _DERIVED and hasattr(value, n)}
        return _restore, (kind, value._args, state)


def _restore(kind: type[sp.Basic], args: tuple[sp.Basic, ...], state: dict[str, Any]) -> sp.Basic:
    node = sp.Basic.__new__(kind, *args)
    for name, value in state.items():
        setattr(node, name, value)
    return node
