"""Whether a relation, a matrix predicate or a SymPy assumption holds at a point."""

from collections.abc import Callable

import sympy as sp
from flint import fmpq
from sympy import Q
from sympy.core.relational import Relational
from sympy.logic.boolalg import BooleanAtom

from eefsym.errors import UnsupportedError
from eefsym.proof.instances.exact import matrices, numbers
from eefsym.proof.instances.exact.algebra import diagonal_part
from eefsym.proof.instances.exact.evaluator import Evaluator, Rule
from eefsym.proof.instances.exact.matrices import Matrix, Value
from eefsym.proof.instances.exact.numbers import Scalar, Undefined, Unsettled

_SIGNS = {">": (1,), ">=": (0, 1), "<": (-1,), "<=": (-1, 0)}
_ASSUMED_SIGNS = {"positive": 1, "zero": 0, "negative": -1}
_IMPLIED_BY_VALUE = ("commutative", "complex", "finite", "infinite", "hermitian", "antihermitian")


def gap(at: Evaluator, relation: Relational) -> Value:
    """The left side less the right."""
    return matrices.subtract(at(relation.args[0]), at(relation.args[1]))


def ordered(x: Scalar, operator: str, y: Scalar) -> bool:
    """Compare two scalars, both of which must be real."""
    if not (numbers.is_real(x) and numbers.is_real(y)):
        raise Undefined
    return numbers.sign(numbers.difference(x, y)) in _SIGNS[operator]


def is_invertible(m: Matrix) -> bool:
    return not numbers.is_zero(matrices.determinant(m))


def _off_identity(m: Matrix) -> Matrix:
    return matrices.subtract(m, matrices.identity(m.nrows()))


def _unreal(m: Matrix) -> Matrix:
    return matrices.subtract(m, matrices.conjugate(m))


def _unhermitian(m: Matrix) -> Matrix:
    return matrices.subtract(m, matrices.adjoint(m))


def _ununitary(m: Matrix) -> Matrix:
    return _off_identity(matrices.multiply(matrices.adjoint(m), m))


def _has_full_rank(m: Matrix) -> bool:
    tall = m if m.nrows() >= m.ncols() else m.transpose()
    return is_invertible(matrices.multiply(matrices.adjoint(tall), tall))


def _has_positive_spectrum(m: Matrix) -> bool:
    return all(numbers.sign(total) > 0 for total in matrices.minor_sums(m))


# A predicate is an equation, given by the matrix that must vanish, and an open condition.
DEFECTS: dict[sp.Predicate, Callable[[Matrix], Matrix]] = {
    Q.symmetric: lambda m: matrices.subtract(m, m.transpose()),
    Q.hermitian: _unhermitian,
    Q.positive_definite: _unhermitian,
    Q.diagonal: lambda m: matrices.subtract(m, diagonal_part(m)),
    Q.orthogonal: lambda m: matrices.blocks([[_ununitary(m), _unreal(m)]]),
    Q.unitary: _ununitary,
    Q.real: _unreal,
}
OPEN_CONDITIONS: dict[sp.Predicate, Callable[[Matrix], bool]] = {
    Q.positive_definite: _has_positive_spectrum,
    Q.invertible: is_invertible,
    Q.fullrank: _has_full_rank,
    Q.complex_elements: lambda m: True,
}


def satisfies(m: Matrix, predicate: sp.Predicate) -> bool:
    defect, condition = DEFECTS.get(predicate), OPEN_CONDITIONS.get(predicate)
    if not (defect or condition):
        raise UnsupportedError(f"cannot evaluate {predicate} at an instance")
    return (not defect or matrices.is_zero(defect(m))) and (not condition or condition(m))


def _relation(at: Evaluator, node: Relational) -> bool:
    if node.rel_op in _SIGNS:
        return ordered(at.scalar(node.lhs), node.rel_op, at.scalar(node.rhs))
    return matrices.is_zero(gap(at, node)) == (node.rel_op == "==")


def _piecewise(at: Evaluator, node: sp.Piecewise) -> Value:
    for value, condition in node.args:
        if at(condition):
            return at(value)
    raise Undefined


def assumptions(symbol: sp.Basic) -> dict[str, bool]:
    """What a scalar symbol, or an unknown function, assumes of its value."""
    facts = symbol.assumptions0 or getattr(symbol, "default_assumptions", {})
    return {
        fact.removeprefix("extended_"): truth  # the values are finite
        for fact, truth in facts.items()
        if truth is not None and fact not in _IMPLIED_BY_VALUE
    }


def meets(value: Scalar, facts: dict[str, bool]) -> bool:
    """Whether a value has every one of these SymPy assumptions."""
    if type(value) is numbers.Infinite:
        return False
    if not facts:
        return True
    side = numbers.sign(value) if numbers.is_real(value) else None
    known = {
        **{fact: side == wanted for fact, wanted in _ASSUMED_SIGNS.items()},
        "real": side is not None,
        "nonnegative": side in (0, 1),
        "nonpositive": side in (-1, 0),
        "nonzero": side in (-1, 1),
    }
    if side is not None:
        known["imaginary"] = False
    if type(value) is fmpq:
        known |= {"integer": value.q == 1, "noninteger": value.q != 1}
        known |= {"rational": True, "algebraic": True, "irrational": False, "transcendental": False}
    for fact, truth in facts.items():
        actual = known[fact] if fact in known else getattr(numbers.to_sympy(value), f"is_{fact}")
        if actual is None:
            raise Unsettled
        if actual != truth:
            return False
    return True


RULES: dict[type, Rule] = {
    Relational: _relation,
    sp.AppliedPredicate: lambda at, node: satisfies(at.matrix(node.args[1]), node.function),
    BooleanAtom: lambda at, node: bool(node),
    sp.And: lambda at, node: False not in [at(arg) for arg in node.args],
    sp.Or: lambda at, node: True in [at(arg) for arg in node.args],
    sp.Not: lambda at, node: not at(node.args[0]),
    sp.ITE: lambda at, node: at(node.args[1] if at(node.args[0]) else node.args[2]),
    sp.Piecewise: _piecewise,
}
