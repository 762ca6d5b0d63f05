"""Matrices are equal if their entries are."""

from eefsym import terms as t
from eefsym.proof.theorems.theorem import Theorem

_m, _n = t.size("m"), t.size("n")
_A, _B = t.symbol("A", _m, _n), t.symbol("B", _m, _n)
_i, _j = t.index(), t.index()
_IN_EACH_ROW = t.for_all(t.EQ(_A[_i, _j], _B[_i, _j]), _j, 0, _n - 1)

EQUAL_ENTRIES = Theorem("equal entries", (t.EQ(_A, _B),), (t.for_all(_IN_EACH_ROW, _i, 0, _m - 1),))
