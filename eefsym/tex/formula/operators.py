"""Derivatives, limits and evaluation at a point."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import sympy as sp
from lark import Tree

from eefsym.algebra import build
from eefsym.algebra.claim import subexpressions
from eefsym.algebra.derivatives import differentiate
from eefsym.algebra.shapes import describe, same_shape, shape_of
from eefsym.errors import ShapeError, UnsupportedError
from eefsym.proof import Status, check
from eefsym.tex.formula.dependence import check_fixed, letters
from eefsym.tex.formula.grammar import Operator, payload
from eefsym.tex.formula.names import Name
from eefsym.tex.formula.scope import Function, write_out
from eefsym.tex.formula.sizes import is_scalar
from eefsym.tex.layout.atoms import Atoms, spell, split, texts_of

if TYPE_CHECKING:
    from eefsym.tex.formula.reader import Formula

MAX_ORDER = 8


def derivative(formula: Formula, operator: Operator, operand: Tree) -> sp.Basic:
    """A gradient has the shape of its variable. The gradient of f(a) is that of f, at a."""
    function, point = _called_function(formula, operand)
    variables = _variables(formula, operator, function)
    explicit = bool(operator.sub or operator.arguments)
    reached = formula.scope.reach(*point.values())
    at_point = function is not None and all(
        v in point and not (explicit and v in reached and point[v] != v) for v in variables
    )
    value, *rest = (
        [function.symbol] if function and at_point else _operand(formula, operand, variables)
    )
    for variable in variables:
        value = _derivative(formula, value, variable, first_order=len(variables) == 1)
    return substitute(formula, value, point) if at_point else formula.sizes.mul([value, *rest])


def primed(formula: Formula, tree: Tree) -> sp.Basic | None:
    """The derivative that f'(x) or f''(x) stands for, if f is a scalar function of a scalar."""
    order = 0
    while tree.data == "superscript" and set(texts_of(payload(tree, 1))) == {"\\prime"}:
        order, tree = order + len(payload(tree, 1)), tree.children[0]
    function, point = _called_function(formula, tree) if tree.data == "name" else (None, {})
    if not function or len(point) != 1 or any(map(shape_of, (function.symbol, *point))):
        return None
    value = sp.Derivative(function.symbol, (*point, order), evaluate=False)
    return substitute(formula, value, point)


def _called_function(
    formula: Formula, operand: Tree
) -> tuple[Function | None, dict[sp.Basic, sp.Basic]]:
    while operand.data in ("sum", "product", "group") and len(operand.children) == 1:
        operand = operand.children[0]
    if operand.data != "name":
        return None, {}
    name: Name = payload(operand)
    function = formula.scope.get(name.key) or formula.scope.get(name.signature)
    if not isinstance(function, Function):
        return None, {}
    values = map(formula.read, name.arguments) if name.call else function.parameters
    return function, dict(zip(function.parameters, values, strict=True))


def _operand(formula: Formula, operand: Tree, variables: list[sp.Basic]) -> list[sp.Basic]:
    """What is differentiated, and then any factors that the derivative does not reach."""
    if operand.data != "product" or len(operand.children) == 1:
        return [formula.visit(operand)]
    first, *rest = factors = formula.visit_children(operand)
    if operand.children[0].data == "group" and is_scalar(first):
        rest_varies = set(formula.scope.reach(*variables)) & set(formula.scope.reach(*rest))
        doubt = "the derivative may be of the bracket or of the whole product"
        if rest_varies and formula.takes_other("derivative", doubt):
            return factors
    elif any(isinstance(factor, sp.Derivative) for factor in rest):
        formula.doubts.append("the reach of a derivative that stands before another is unclear")
    return [formula.sizes.mul(factors)]


def _variables(formula: Formula, operator: Operator, function: Function | None) -> list[sp.Basic]:
    order = spell(operator.sups[0]) if operator.sups else "1"
    if order in ("T", "\\top") and operator.sub:
        return [build.transpose(formula.read(operator.sub))]
    if len(order) != 1 or not "1" <= order <= str(MAX_ORDER):
        raise UnsupportedError(f"a derivative of order {order} is not supported")
    if operator.arguments:
        *written, last = operator.arguments
        repeats = int(order) - len(written)
        is_power = repeats > 1 and last[-1].text == "^" and spell(last[-1].args[0]) == str(repeats)
        written += [last[:-1]] * repeats if is_power else [last]  # d^2/dx^2
        variables = [formula.read(atoms) for atoms in written]
    elif operator.sub:
        first, second = (
            operator.sub[: len(operator.sub) // 2],
            operator.sub[len(operator.sub) // 2 :],
        )
        is_doubled = order == "2" and spell(first) == spell(second)
        variables = [formula.read(first if is_doubled else operator.sub)] * int(order)
    elif function and len(function.parameters) == 1 and operator.name == "nabla":
        variables = [function.parameters[0]] * int(order)
    else:
        raise UnsupportedError(f"\\{operator.name} does not say with respect to what")
    if len(variables) != int(order):
        raise UnsupportedError("the order of a derivative does not match its variables")
    if len(variables) == 2 and isinstance(variables[0], sp.Transpose):
        variables.reverse()
    return variables


def _derivative(
    formula: Formula, value: sp.Basic, variable: sp.Basic, first_order: bool
) -> sp.Basic:
    value = formula.settled(build.as_scalar(value) if is_scalar(value) else value)
    if isinstance(variable, sp.Transpose):
        result = _derivative(formula, value, variable.arg, first_order=False)
        return result if shape_of(value) else build.transpose(result)
    if (shape_of(value) or (0,))[0] == 1 and shape_of(variable):  # a row, by a column
        return build.transpose(_derivative(formula, build.transpose(value), variable, False))
    if isinstance(variable, sp.Inverse) and not shape_of(value):
        flipped = build.transpose(variable.arg)
        return build.mul(-1, flipped, _derivative(formula, value, variable.arg, False), flipped)
    if isinstance(variable, sp.Pow | sp.log) and isinstance(inner := variable.args[0], sp.Symbol):
        slope = differentiate(variable, inner)  # the chain rule, as for sigma^2
        return build.mul(build.inv(slope), _derivative(formula, value, inner, first_order))
    if not isinstance(variable, sp.Symbol | sp.MatrixSymbol):
        raise UnsupportedError(f"a derivative by {describe(variable)} is not supported")
    scope = formula.scope
    check_fixed(scope, value, [variable])
    if variable not in scope.reach(value):
        if len(free := scope.free(value)) == 1:  # whoever writes dK/dt takes K to vary with t
            scope.arguments.setdefault(free[0], set()).update(letters(variable.name)[:1])
        if free:
            raise UnsupportedError(f"nothing says how {describe(value)} depends on {variable}")
    result = sp.Derivative(value, variable, evaluate=False)
    if shape_of(result) and first_order and shape_of(value) and shape_of(variable):
        return _laid_out(formula, result)
    return result


def _laid_out(formula: Formula, jacobian: sp.Basic) -> sp.Basic:
    """Authors lay out a Jacobian in two ways, which agree only if it is symmetric."""
    mirror = build.transpose(jacobian)
    if same_shape(shape_of(jacobian), shape_of(mirror)):
        given = formula.scope.givens_for(jacobian)
        if check(jacobian, mirror, given, timeout=None).status is Status.PROVED:
            return jacobian
    doubt = "a Jacobian is laid out in two ways; write the variable as x^T"
    return mirror if formula.takes_other("jacobian", doubt) else jacobian


def limit(formula: Formula, label: Atoms, value: sp.Basic) -> sp.Basic:
    r"""The limit of `value` that a label such as `k \to \infty` describes."""
    parts = split(label, "\\to", "\\downarrow", "\\uparrow", "\\searrow", "\\nearrow")
    if len(parts) != 2 or not parts[1]:
        raise UnsupportedError("a limit needs a variable, an arrow and a point")
    variable, point, arrow = formula.read(parts[0]), parts[1], label[len(parts[0])].text
    side = {"\\to": "+-", "\\downarrow": "+", "\\searrow": "+"}.get(arrow, "-")
    if point[-1].text == "^" and texts_of(point[-1].args[0]) in (["+"], ["-"]):
        side, point = point[-1].args[0][0].text, point[:-1]
    elif point[1:] and point[-1].text in ("+", "-"):
        side, point = point[-1].text, point[:-1]
    to = formula.scalar(point)
    if isinstance(variable, sp.Pow) and variable.exp == 2 and to in (0, sp.oo):
        variable = variable.base if variable.base.is_positive else variable
    if not isinstance(variable, sp.Symbol):
        raise UnsupportedError(f"a limit in {describe(variable)} is not supported")
    check_fixed(formula.scope, value, [variable])
    if formula.scope.free(value) and variable not in formula.scope.reach(value):
        raise UnsupportedError(f"nothing says how {describe(value)} depends on {variable}")
    if side == "+-" and not to.is_infinite:
        side = _side_within_range(formula, variable, to)
    value = formula.settled(build.as_scalar(value) if is_scalar(value) else value)
    return sp.Limit(value, variable, to, side)


def _side_within_range(formula: Formula, variable: sp.Symbol, to: sp.Basic) -> str:
    """A variable can reach the end of its declared range from one side only."""
    if to == 0 and variable.is_nonnegative:
        return "+"
    for given in formula.scope.givens_for(variable):
        ends = (getattr(given, "lts", None), getattr(given, "gts", None))
        if ends in ((variable, to), (to, variable)):
            return "-" if ends[0] == variable else "+"
    return "+-"


def check_reach(formula: Formula, trees: Sequence[Tree], terms: Sequence[sp.Basic]) -> None:
    """Doubt a limit that ends at a plus sign, if its variable goes on after it."""
    for index, tree in enumerate(trees[:-1]):
        while tree.data in ("signed", "product", "times"):
            tree = tree.children[-1]
        if tree.data == "operator" and payload(tree).name == "lim":
            variables = {limit.args[1] for limit in terms[index].atoms(sp.Limit)}
            later = [other for other in terms[index + 1 :] if not other.has(sp.Limit)]
            if variables.intersection(formula.scope.reach(*later)):
                formula.doubts.append("the limit may be of one term or of the whole sum")


def evaluated_at(formula: Formula, value: sp.Basic, label: Atoms) -> sp.Basic:
    point = {}
    for equation in split(label, ","):
        sides = [formula.read(side) for side in split(equation, "=")]
        if len(sides) != 2 or not isinstance(sides[0], sp.Symbol | sp.MatrixSymbol):
            raise UnsupportedError(f"cannot evaluate at {spell(equation)}")
        point[sides[0]] = sides[1]
    return substitute(formula, value, point)


def substitute(formula: Formula, expr: sp.Basic, point: Mapping[sp.Basic, sp.Basic]) -> sp.Basic:
    """Give symbols other values, inside definitions too, and after taking derivatives."""
    values = {s: _fitted(formula, s, value) for s, value in point.items() if value != s}
    if not values:
        return expr
    check_fixed(formula.scope, expr, values)
    formula.is_at_solution |= any(
        value in formula.scope.definitions or not isinstance(value, sp.Symbol | sp.MatrixSymbol)
        for value in values.values()
    )
    doubted = formula.scope.doubts
    formula.doubts += [doubted[s] for s in formula.scope.reach(expr) if s in doubted]
    expr = formula.scope.expand(formula.settled(expr), values)
    while derivatives := [n for n in subexpressions(expr) if isinstance(n, sp.Derivative)]:
        node = derivatives[-1]
        result = node.expr
        for variable, count in node.variable_count:
            for _ in range(count):
                result = differentiate(formula.scope.expand(result, [variable]), variable)
        expr = build.substitute(expr, {node: result})
    bound = {node.args[1] for node in subexpressions(expr) if isinstance(node, sp.Limit)}
    if bound & set(formula.scope.reach(*values, *values.values())):
        raise UnsupportedError("cannot put a value into the variable of a limit")
    return write_out(expr, values)


def _fitted(formula: Formula, symbol: sp.Basic, value: sp.Basic) -> sp.Basic:
    shape = shape_of(symbol)
    if shape is None:
        return formula.settled(build.as_scalar(value))
    value = sp.ZeroMatrix(*shape) if value == 0 else formula.sizes.align([symbol, value])[1]
    if not same_shape(shape, shape_of(value)):
        raise ShapeError(f"cannot put {describe(value)} in place of {describe(symbol)}")
    return formula.settled(value)
