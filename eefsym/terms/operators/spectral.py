"""Pseudo-inverses, adjugates, ranks, exponentials, norms and spectra."""

from collections.abc import Iterator
from typing import Any

from eefsym.errors import InputError
from eefsym.exact import matrices, numbers, spectra
from eefsym.terms import shapes
from eefsym.terms.operators.arithmetic import CONJUGATE, POWER, real_if_operands_are
from eefsym.terms.operators.functions import ABS, HALF, sqrt
from eefsym.terms.operators.matrices import TRACE, sum_over, within
from eefsym.terms.term import NUMBER, ONE, SCALAR, Operator, Shape, Term

# The Moore-Penrose inverse.
PINV = Operator(
    "pinv", shapes.flipped, qualities=real_if_operands_are, value=matrices.pseudoinverse
)
ADJUGATE = Operator(
    "adjugate", shapes.square("adjugate"), qualities=real_if_operands_are, value=matrices.adjugate
)
EXPM = Operator(
    "expm", shapes.square("exponential"), qualities=real_if_operands_are, value=spectra.exponential
)
RANK = Operator(
    "rank",
    lambda args, data: SCALAR,
    qualities=lambda term: ["integer", "nonnegative"],
    value=lambda matrix: numbers.ONE * matrices.rank(matrix),
)

# The operands are the matrix and a position. Eigenvalues are counted with their multiplicity. Those
# of a Hermitian matrix descend, and those of any other may be in any order.
EIGENVALUE = Operator(
    "eigenvalue",
    shapes.square("eigenvalues", gives_scalar=True),
    needs=lambda term: within(term.args[1], term.args[0].rows),
    value=spectra.eigenvalue,
)


def _singular_needs(term: Term) -> Iterator[Term]:
    matrix, position = term.args
    for size in dict.fromkeys(matrix.shape):
        yield from within(position, size)


# Singular values descend.
SINGULAR_VALUE = Operator(
    "singular_value",
    lambda args, data: shapes.scalars(args[1:]),
    needs=_singular_needs,
    qualities=lambda term: ["nonnegative"],
    value=spectra.singular_value,
)

NORMS = ("fro", "1", "2", "inf", "nuc")


def _norm_shape(args: tuple[Term, ...], order: Any) -> Shape:
    if order not in NORMS:
        raise InputError(f"{order} is not the order of a norm; use 1, 2, oo, 'fro' or 'nuc'")
    return SCALAR


def _norm_definition(term: Term) -> Term | None:
    (matrix,), order = term.args, term.data
    is_vector = ONE in matrix.shape
    if matrix.is_scalar:
        return ABS(matrix)
    if order == "fro" or (is_vector and order in ("2", "nuc")):
        return sqrt(TRACE(matrix * matrix.H if matrix.rows is ONE else matrix.H * matrix))
    if matrix.cols is ONE and order == "1":
        return sum_over(matrix.rows, lambda k: ABS(matrix[k, 0]))
    return SINGULAR_VALUE(matrix, 0) if order == "2" else None


# The data is one of `NORMS`, as in NumPy. That of a single column is the vector norm.
NORM = Operator(
    "norm",
    _norm_shape,
    qualities=lambda term: ["nonnegative"],
    definition=_norm_definition,
    value=spectra.norm,
)


def without_root(power: Term) -> Term | None:
    """An even power of a magnitude, a norm or a square root, as a power of its square."""
    base, exponent = power.args
    if exponent.op is not NUMBER or exponent.data % 2:
        return None
    base = (_norm_definition(base) or base) if base.op is NORM else base
    if base.op is ABS:
        return (base.args[0] * CONJUGATE(*base.args)) ** (exponent.data / 2)
    is_root = base.op is POWER and base.args[1] is HALF
    return base.args[0] ** (exponent.data / 2) if is_root else None
