"""From a user's input to the goal that it states. A fault here could make a false `proved`.

Nothing here turns a term back into SymPy. `Claim` adds that, and all else that no proof rests on.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache
from typing import Any, Literal, Self

import sympy as sp
from sympy import Q
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational
from sympy.matrices.expressions.matexpr import MatrixElement

from eefsym import terms as t
from eefsym.algebra import nodes
from eefsym.algebra.from_sympy import Reading
from eefsym.algebra.meaning import reading_for, refuse_norms_of_unwritten_rows
from eefsym.algebra.shapes import describe, same_shape, same_size, shape_of
from eefsym.errors import ContradictionError, InputError, ShapeError
from eefsym.terms.goal import definitions

Relation = Literal["==", ">=", ">", "!=", "invertible", "holds"]

SQUARE_PREDICATES = (
    Q.symmetric,
    Q.hermitian,
    Q.positive_definite,
    Q.orthogonal,
    Q.unitary,
    Q.invertible,
    Q.diagonal,
    Q.lower_triangular,
    Q.upper_triangular,
    nodes.SEMIDEFINITE,
)
OPERATORS = {"==": t.EQ, "!=": t.NE, ">=": t.GE, ">": t.GT}
_SIZED = (
    *(sp.MatrixSymbol, sp.Identity, sp.ZeroMatrix, sp.OneMatrix, sp.FunctionMatrix),
    *(nodes.MatrixFunction, nodes.Unit, nodes.Commutation),
)
_COMPLEX = (sp.Adjoint, sp.adjoint, sp.conjugate, sp.re, sp.im)
_WITH_A_CONJUGATE = (sp.Abs, sp.sign, nodes.Norm, nodes.Pinv, nodes.SingularValue)
_COMPLEX_PREDICATES = (Q.hermitian, Q.unitary, Q.complex_elements)
_SIGNS = {
    Q.positive: sp.Gt,
    Q.nonnegative: sp.Ge,
    Q.negative: sp.Lt,
    Q.nonpositive: sp.Le,
    Q.nonzero: sp.Ne,
    Q.zero: sp.Eq,
}
_MIRRORS = {Q.symmetric: sp.Transpose, Q.hermitian: sp.Adjoint}
_INVERSES = {Q.orthogonal: sp.Transpose, Q.unitary: sp.Adjoint}
_WAYS_IN = {
    "str": "; parse_latex reads a formula from text",
    **dict.fromkeys(("list", "ndarray"), "; wrap numbers in sympy.Matrix"),
}
_RELATIONS = {Q.eq: sp.Eq, Q.ne: sp.Ne, Q.gt: sp.Gt, Q.ge: sp.Ge, Q.lt: sp.Lt, Q.le: sp.Le}


@dataclass(frozen=True)
class Assertion:
    """`lhs relation rhs`, for every size and value at which `given` holds and both are defined.

    Between matrices, `> 0` means positive definite. With "holds", `lhs` is itself a statement.
    Each given is an `Eq`, `Ne`, `Gt`, `Ge`, `Lt` or `Le`, or an applied matrix predicate.
    """

    lhs: sp.Basic
    rhs: sp.Basic
    given: tuple[sp.Basic, ...] = ()
    relation: Relation = "=="
    is_complex: bool = False
    # Set by `claim_of` alone. A changed copy does not inherit it, and is read from its SymPy.
    origin: t.Goal | None = field(default=None, init=False, repr=False, compare=False)

    @classmethod
    def of_sides(
        cls, lhs: object, rhs: object, given: Iterable[object] = (), relation: Relation = "=="
    ) -> Self:
        """From two operands as the user typed them."""
        left, right, givens = read_expression(lhs), read_expression(rhs), read_givens(given)
        if relation == "invertible" and right is not sp.S.Zero:
            raise InputError(f"a claim that {left} is invertible has 0 as its right side")
        if relation == "invertible" or (relation == ">" and right is sp.S.Zero):
            _check_predicate(Q.invertible, left)
        else:
            _check_sides(left, right, ordered=relation in (">", ">="))
        return cls(left, right, givens, relation).over_its_field()

    @classmethod
    def of_statement(cls, statement: Any, given: Iterable[object] = ()) -> Self:
        """The same for an equation, an inequality or a matrix predicate."""
        if statement is sp.false or statement is False:
            raise InputError(
                "SymPy made the statement False. Write Eq(a, b), not a == b; if you did, "
                "build it with evaluate=False"
            )
        if isinstance(statement, sp.Expr):
            raise InputError(f"cannot prove {describe(statement)}: write an equation or inequality")
        if not (parts := read_givens([statement])):  # SymPy made it True
            return cls.of_sides(0, 0, given)
        [statement, *more] = parts
        if isinstance(statement, Relational) and not more:
            ordered = statement.reversed if statement.rel_op in ("<", "<=") else statement
            return cls.of_sides(ordered.lhs, ordered.rhs, given, ordered.rel_op)
        predicate, matrix = getattr(statement, "function", None), statement.args[-1]
        if more:
            raise InputError(f"cannot prove {statement}: give one equation, inequality or property")
        if predicate not in (*_MIRRORS, *_INVERSES, Q.invertible, Q.positive_definite):
            return cls(statement, sp.true, read_givens(given), "holds").over_its_field()
        if predicate in _MIRRORS:
            return cls.of_sides(_mirrored(_MIRRORS[predicate], matrix), matrix, given)
        if predicate in _INVERSES:
            shape, inverse = shape_of(matrix), _mirrored(_INVERSES[predicate], matrix)
            product = (sp.MatMul if shape else sp.Mul)(inverse, matrix, evaluate=False)
            return cls.of_sides(product, sp.Identity(shape[0]) if shape else 1, given)
        return cls.of_sides(matrix, 0, given, "invertible" if predicate == Q.invertible else ">")

    @cached_property
    def goal(self) -> t.Goal:
        """The claim in terms, which is what is proved or refuted."""
        if self.origin is not None:
            return self.origin
        read, given = self._reading
        lhs, rhs = read(self.lhs), read(self.rhs)
        if self.relation == "holds":
            statement = lhs
        elif self.relation == "invertible":
            statement = t.has_property(lhs, "invertible")
        elif self.relation == ">" and not lhs.is_scalar:
            statement = t.has_property(lhs, "positive_definite")
        else:
            statement = OPERATORS[self.relation](lhs, rhs)
        goal = t.Goal(statement).assuming(*given)
        refuse_norms_of_unwritten_rows(goal)
        return goal

    @property
    def read(self) -> Reading:
        """Turns an expression in the claim's symbols into a term."""
        return self._reading[0]

    def over_its_field(self) -> Self:
        """The same claim, about complex matrices if it has conjugates or needs complex entries."""
        is_complex = self.contains(*_COMPLEX) or any(
            getattr(node, "function", None) in _COMPLEX_PREDICATES
            if isinstance(node, sp.AppliedPredicate)
            else (isinstance(node, nodes.DerivativeAt) and node.args[3])
            or (isinstance(node, nodes.Domain) and node.args[1] is sp.true)  # a circular law
            for node in self.nodes
        )
        is_complex = is_complex or self._sets_complex_entries() or self._hides_a_conjugate()
        return replace(self, is_complex=True) if is_complex else self

    def _hides_a_conjugate(self) -> bool:
        """The derivative of |f(z)| or of norm(z x) has a conjugate, and so has a mean of them."""
        if not self.contains(sp.Derivative, nodes.DerivativeAt, nodes.Total):
            return False
        # Of a holomorphic f, a given |f(t)| = 1 would say that f is constant, as exp(i t) is not.
        magnitudes = (node for each in self.given for node in each.atoms(*_WITH_A_CONJUGATE))
        calls = (call for node in magnitudes for call in node.atoms(AppliedUndef))
        if any(not call.is_real and not all(arg.is_real for arg in call.args) for call in calls):
            return True
        return any(
            node.has(AppliedUndef, nodes.Applied, sp.MatrixSymbol)
            and any(map(_is_declared_unreal, node.free_symbols))
            for node in self.nodes
            if isinstance(node, _WITH_A_CONJUGATE)
        )

    def _sets_complex_entries(self) -> bool:
        """Of real matrices, a given such as Z = A + i B would say that B is 0."""
        unreal = set(filter(_is_declared_unreal, self.nodes))
        if not unreal:
            return False
        for name, body in self.definitions.items():
            unreal |= {name} if body.has(*unreal) and not name.is_real else set()
        equations = (part for part in subexpressions(*self.given) if isinstance(part, sp.Eq))
        return any(
            equation.has(*unreal)
            and any(shape_of(side) or isinstance(side, MatrixElement) for side in equation.args)
            for equation in equations
        )

    @cached_property
    def _reading(self) -> tuple[Reading, list[t.Term]]:
        return reading_for(self.nodes, self.given, self.sizes, self.definitions, self.is_complex)

    @cached_property
    def nodes(self) -> frozenset[sp.Basic]:
        """Every distinct subexpression of the sides and the givens."""
        return frozenset(subexpressions(self.lhs, self.rhs, *self.given))

    def contains(self, *kinds: type) -> bool:
        """Whether some subexpression is of one of these types."""
        return any(issubclass(kind, kinds) for kind in set(map(type, self.nodes)))

    @cached_property
    def definitions(self) -> dict[sp.Basic, sp.Basic]:
        """The givens `Eq(symbol, expr)` that are not circular, each after those it uses."""
        return definitions(
            [given.args for given in self.given if isinstance(given, sp.Eq)],
            is_symbol,
            lambda body: filter(is_symbol, subexpressions(body)),
            lambda symbol: symbol not in self.sizes,
        )

    @cached_property
    def extents(self) -> frozenset[sp.Expr]:
        """The numbers of rows and columns that are written, such as n - p. Each is at least 1."""
        shapes = {node.shape for node in self.nodes if isinstance(node, _SIZED)}
        return frozenset(size for shape in shapes for size in shape)

    @cached_property
    def sizes(self) -> frozenset[sp.Symbol]:
        """The symbols that stand in shapes. They are positive integers, whatever they assume."""
        return frozenset(symbol for size in self.extents for symbol in size.free_symbols)


def subexpressions(*roots: sp.Basic, shut: tuple[type, ...] = ()) -> Iterator[sp.Basic]:
    """Each distinct node once, in a fixed order. Nodes of a `shut` type are not entered."""
    seen: set[sp.Basic] = set()
    stack = list(reversed(roots))
    while stack:
        node = stack.pop()
        if node not in seen:
            seen.add(node)
            yield node
            if not isinstance(node, shut):
                stack.extend(reversed(node.args[1:] if is_symbol(node) else node.args))


def read_expression(value: object) -> sp.Basic:
    """A user's operand as exact SymPy. Text is never evaluated, and 0.1 means 1/10."""
    try:
        expr = sp.sympify(value, strict=True)
    except sp.SympifyError:
        expr = None
    if not isinstance(expr, sp.Expr):
        kind = type(value).__name__
        raise InputError(
            f"expected a SymPy expression, not {kind} {str(value)[:60]!r}{_WAYS_IN.get(kind, '')}"
        )
    return _exact(expr)


def read_givens(given: Iterable[object] | sp.Basic | None) -> tuple[sp.Basic, ...]:
    """Flatten and validate the givens, dropping those that SymPy already made `True`."""
    items = [given] if isinstance(given, sp.Basic | bool | str) else given or ()
    return tuple(dict.fromkeys(part for item in items for part in _read_given(item)))


def _read_given(given: object) -> Iterator[sp.Basic]:
    if given is True or given is sp.true:
        return
    if given is False or given is sp.false:
        raise ContradictionError(
            "a given is False. Write Eq(a, b), not a == b. SymPy also decides an equation between "
            "a matrix and a scalar, such as Eq(x.T*x, 1), or one that the symbols' assumptions "
            "rule out, before eefsym sees it; write Eq(Trace(x.T*x), 1), and ZeroMatrix for a zero "
            "matrix"
        )
    if isinstance(given, sp.And | list | tuple):
        yield from read_givens(given.args if isinstance(given, sp.And) else given)
    elif isinstance(given, Relational):
        sides = [_exact(side) for side in given.args]
        _check_sides(sides[0], sides[1], ordered=not isinstance(given, sp.Eq | sp.Ne))
        yield given if tuple(sides) == given.args else given.func(*sides, evaluate=False)
    elif isinstance(given, nodes.ForAll):
        yield from (given.func(part, *given.args[1:]) for part in _read_given(given.args[0]))
    elif isinstance(given, sp.AppliedPredicate):
        yield from _read_predicate(given.function, [_exact(arg) for arg in given.arguments])
    else:
        raise InputError(
            f"cannot use {str(given)[:60]!r} as a given: write an equation, a scalar inequality, "
            "or a predicate such as Q.symmetric(A)"
        )


def _read_predicate(predicate: sp.Predicate, args: list[sp.Basic]) -> Iterator[sp.Basic]:
    if predicate in _SIGNS:
        yield from _read_given(_SIGNS[predicate](args[0], 0, evaluate=False))
    elif predicate in _RELATIONS:
        yield from _read_given(_RELATIONS[predicate](*args, evaluate=False))
    elif predicate == Q.real_elements:
        yield from _read_predicate(Q.real, args)
    elif predicate in (*SQUARE_PREDICATES, Q.fullrank, Q.real, Q.complex_elements):
        _check_predicate(predicate, args[0])
        yield predicate(args[0])
    else:
        known = ", ".join(str(p) for p in (*SQUARE_PREDICATES, Q.fullrank))
        raise InputError(f"cannot use {predicate} as a given; the predicates are {known}")


def _mirrored(kind: type[sp.Basic], operand: sp.Basic) -> sp.Basic:
    """The transpose or the adjoint, unevaluated."""
    if shape_of(operand):
        return sp.Basic.__new__(kind, operand)
    return operand if kind is sp.Transpose else sp.conjugate(operand, evaluate=False)


def _check_predicate(predicate: sp.Predicate, operand: sp.Basic) -> None:
    if isinstance(operand, nodes.MatrixFunction):
        raise InputError(f"{predicate} needs a value of {operand}, such as {operand}(t)")
    shape = shape_of(operand)
    if predicate in SQUARE_PREDICATES and shape and not same_size(*shape):
        raise ShapeError(f"{predicate} needs a square matrix, not {describe(operand)}")


def _check_sides(lhs: sp.Basic, rhs: sp.Basic, ordered: bool) -> None:
    shapes = shape_of(lhs), shape_of(rhs)
    for side, shape in zip((lhs, rhs), shapes, strict=True):
        if ordered and not same_shape(shape, None):
            raise ShapeError(f"an inequality compares scalars, not {describe(side)}")
    if not same_shape(*shapes) and sp.S.Zero not in (lhs, rhs):
        raise ShapeError(f"cannot compare {describe(lhs)} with {describe(rhs)}")


def _exact(expr: sp.Basic) -> sp.Basic:
    """The expression with a rational for each decimal. Nothing in it cancels."""

    @cache
    def visit(node: sp.Basic) -> sp.Basic:
        if isinstance(node, sp.Float):
            return _decimal(node)
        args = tuple(map(visit, node.args))
        return node if args == node.args else _rebuilt(node, args)

    shape_of(expr)
    return visit(expr) if _has_decimal(expr) else expr


@lru_cache(maxsize=8192)
def _has_decimal(expr: sp.Basic) -> bool:
    return expr.is_Float or any(map(_has_decimal, expr.args))


def _rebuilt(node: sp.Basic, args: tuple[sp.Basic, ...]) -> sp.Basic:
    if isinstance(node, sp.MatMul | sp.MatAdd | sp.MatPow | sp.Trace | sp.Determinant):
        return sp.Basic.__new__(type(node), *args)
    if isinstance(node, sp.Add | sp.Mul | sp.Pow):
        tidy = node.func(*args)  # 1.0 x is x
        if all(arg.is_Number or arg == tidy or arg in tidy.args for arg in args):
            return tidy
    is_kept = isinstance(node, sp.Add | sp.Mul | sp.Pow | sp.Function | Relational)
    return node.func(*args, evaluate=False) if is_kept else node.func(*args)


def _decimal(number: sp.Float) -> sp.Rational:
    """The shortest decimal that reads back as this double, or all the digits of a longer float."""
    is_double = sp.Float(float(number)) == number
    return sp.Rational(repr(float(number)) if is_double else str(number))


def _is_declared_unreal(node: sp.Basic) -> bool:
    """A symbol of which nothing was said is complex too, but its user mostly means a real one."""
    is_declared = isinstance(node, sp.Symbol) and node.is_complex and not node.is_real
    return node is sp.I or bool(is_declared)


def is_symbol(node: sp.Basic) -> bool:
    return isinstance(node, (sp.Symbol, sp.MatrixSymbol))
