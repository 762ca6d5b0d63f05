"""SymPy nodes for what SymPy has no node for, or none with a shape. They never evaluate."""

from typing import Any, ClassVar

import sympy as sp
from sympy.core.symbol import Str
from sympy.logic.boolalg import Boolean
from sympy.matrices.expressions.matexpr import MatrixElement

from eefsym import terms as t
from eefsym.algebra.shapes import SCALAR, Shape, shape_of
from eefsym.errors import InputError


class Unevaluated:
    """The operands are those of `operator`, unless a subclass says otherwise."""

    operator: ClassVar[t.Operator]
    latex_name: ClassVar[str] = ""  # if it is written as a name before its arguments
    args: tuple[Any, ...]

    def __new__(cls, *args: object) -> Any:
        return sp.Basic.__new__(cls, *[sp.sympify(arg, strict=True) for arg in args])

    def doit(self, **hints: object) -> Any:
        return self

    def _sympystr(self, printer: Any) -> str:
        return f"{self.operator.name}({', '.join(map(printer._print, self.args))})"


class ScalarNode(Unevaluated, sp.Expr):
    is_commutative = True


class MatrixNode(Unevaluated, sp.MatrixExpr):
    @property
    def shape(self) -> Shape:
        return _shape(self.args[0])

    def _entry(self, i: sp.Expr, j: sp.Expr, **options: object) -> sp.Expr:
        return MatrixElement(self, i, j)


class Vec(MatrixNode):
    operator = t.VEC
    latex_name = r"\operatorname{vec}"
    shape = property(lambda self: (sp.Mul(*_shape(self.args[0])), sp.S.One))


class Commutation(MatrixNode):
    operator = t.COMMUTATION
    shape = property(lambda self: (sp.Mul(*self.args),) * 2)


class Unit(MatrixNode):
    operator = t.UNIT
    shape = property(lambda self: (self.args[0], sp.S.One))


class Pinv(MatrixNode):
    operator = t.PINV
    shape = property(lambda self: _shape(self.args[0])[::-1])


class Adjugate(MatrixNode):
    operator = t.ADJUGATE
    latex_name = r"\operatorname{adj}"


class Expm(MatrixNode):
    operator = t.EXPM
    latex_name = r"\exp"


class Rank(ScalarNode):
    operator = t.RANK
    latex_name = r"\operatorname{rank}"
    is_integer = is_nonnegative = True


class Eigenvalue(ScalarNode):
    operator = t.EIGENVALUE


class SingularValue(ScalarNode):
    operator = t.SINGULAR_VALUE
    is_nonnegative = True


class Norm(ScalarNode):
    """Its operands are the matrix and the name of the order."""

    operator = t.NORM
    is_nonnegative = True


class MatrixFunction(sp.Basic):
    """An unknown smooth function whose values are matrices. Of integers, it is a family.

    >>> n, s = sp.symbols("n s")
    >>> MatrixFunction("C", n, n)(s).shape
    (n, n)
    """

    def __new__(cls, name: object, rows: object, cols: object, holomorphic: object = False) -> Any:
        label = name if isinstance(name, Str) else Str(str(name))
        sizes = sp.MatrixSymbol(label, rows, cols).shape
        return super().__new__(cls, label, *sizes, sp.true if holomorphic else sp.false)

    name = property(lambda self: self.args[0].name)
    shape = property(lambda self: self.args[1:3])

    def __call__(self, *arguments: object) -> "Applied":
        if not arguments:
            raise InputError(f"{self.name} needs an argument; a constant matrix is a MatrixSymbol")
        return Applied(self, *arguments)

    def _sympystr(self, printer: Any) -> str:
        return str(self.name)


class Applied(MatrixNode):
    """The value of a `MatrixFunction`."""

    operator = t.APPLY
    shape = property(lambda self: self.args[0].shape)

    def _sympystr(self, printer: Any) -> str:
        return f"{self.args[0].name}({', '.join(map(printer._print, self.args[1:]))})"


class Partial(Unevaluated):
    """A derivative of an unknown function by entries of its arguments, at the arguments it has.

    The operands are its value, then (argument, is along the imaginary axis, row, column) for each.
    """

    operator = t.PARTIAL


class Binder(Unevaluated):
    """Its first operand is a body, in which its second operand is a bound variable."""

    @property
    def free_symbols(self) -> set[sp.Basic]:
        body, variable, *others = self.args
        return (body.free_symbols - {variable}).union(*(other.free_symbols for other in others))

    def _eval_subs(self, old: sp.Basic, new: sp.Basic) -> Any:
        body, variable, *others = self.args
        if old == variable:
            return type(self)(body, variable, *(other.subs(old, new) for other in others))
        return None


class MatrixSum(Binder, MatrixNode):
    """The operands are the body, the index, and its first and last values."""

    operator = t.TOTAL

    def _sympystr(self, printer: Any) -> str:
        name = "sum" if self.operator is t.TOTAL else "product"
        return f"{name}({printer._print(self.args[0])}, {printer._print(self.args[1:])})"


class MatrixProduct(MatrixSum):
    operator = t.PRODUCT


class ForAll(Binder, Boolean):
    """The operands are a statement, a variable, and the first and last values of an integer one."""

    operator = t.FOR_ALL


class Total(Binder):
    """An integral or a mean. The operands are the body, the variable and a `Domain`."""

    operator = t.TOTAL


class Domain(Unevaluated, sp.Basic):
    """The operands are the name of a domain's operator, its data, and its own operands."""

    def _sympystr(self, printer: Any) -> str:
        kind, data, *operands = self.args
        name = " ".join(str(data[0] if kind.name == "measure" else kind).split())
        return f"{name}({', '.join(map(printer._print, operands))})" if operands else name


class DerivativeAt(Binder):
    """The operands are the body, the variable, the point, and whether it is by the conjugate."""

    operator = t.DERIVATIVE

    def _sympystr(self, printer: Any) -> str:
        body, variable, point = map(printer._print, self.args[:3])
        by = f"conjugate({variable})" if self.args[3] else variable
        return f"derivative({body}, {by}" + (")" if point == variable else f", at={point})")


class ScalarPartial(Partial, ScalarNode):
    pass


class MatrixPartial(Partial, MatrixNode):
    pass


class ScalarTotal(Total, ScalarNode):
    pass


class MatrixTotal(Total, MatrixNode):
    pass


class ScalarDerivative(DerivativeAt, ScalarNode):
    pass


class MatrixDerivative(DerivativeAt, MatrixNode):
    @property
    def shape(self) -> Shape:
        return _shape(sp.Basic.__new__(sp.Derivative, self.args[0], sp.Tuple(self.args[1], 1)))


# The nodes that have just the operands of their operators.
PLAIN_NODES: tuple[Any, ...] = tuple(
    kind
    for kind in (*MatrixNode.__subclasses__(), *ScalarNode.__subclasses__())
    if len(kind.__bases__) == 1 and kind not in (Applied, Norm)
)


class SemidefinitePredicate(sp.Predicate):
    name = "semidefinite"


SEMIDEFINITE = SemidefinitePredicate()


def _shape(operand: sp.Basic) -> Shape:
    return shape_of(operand) or SCALAR
