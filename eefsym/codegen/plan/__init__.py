"""Stage two: choose factorisations and an order of operations for the matrices.

No inverse, determinant or projector is formed if it can be avoided. What remains of the kernel is
scalar formulas, over the arguments and over the numbers that matrices give.
"""

import sympy as sp

from eefsym.algebra.shapes import same_shape, shape_of
from eefsym.codegen.ir import Node
from eefsym.codegen.lower import Problem, describe
from eefsym.codegen.plan.reader import Reader
from eefsym.codegen.program import Operand, Program


def plan(problem: Problem) -> Program:
    reader = Reader(problem)
    space = reader.space
    for condition in problem.conditions:
        space.refuse(space.formula(_negated(reader, condition)), _complaint(condition))
    for symbol in problem.definitions:
        reader.sum(symbol)  # In order, so that a long list of definitions is no deep recursion.

    values: list[Node] = []
    results = []
    for index, expr in enumerate(problem.exprs, 1):
        shape = None if same_shape(shape_of(expr), None) else shape_of(expr)
        if shape:
            values.append(reader.value(expr))
        else:
            formula = reader.traces.with_gaps(reader.scalar(expr), is_result=not problem.is_tuple)
            values.append(space.formula(formula))
        is_complex = problem.is_complex if shape else values[-1].kind == "complex"
        results.append(Operand(f"result{index if problem.is_tuple else ''}", shape, is_complex))

    params = tuple(
        Operand(arg.name, shape_of(arg), problem.is_complex if arg.is_Matrix else not arg.is_real)
        for arg in problem.args
    )
    operands = [*params, *results]
    is_plain = not any(operand.shape or operand.is_complex for operand in operands)
    is_scalar = all(arg.op == "input" for value in values for arg in value.args)
    return Program(
        name=problem.name,
        doc=describe(problem),
        params=params,
        sizes=problem.sizes,
        results=tuple(results),
        is_tuple=problem.is_tuple,
        is_complex=problem.is_complex,
        checks=tuple(space.checks.values()),
        values=tuple(values),
        is_elementwise=bool(params) and is_plain and is_scalar and not problem.sizes,
    )


def _negated(reader: Reader, condition: sp.Basic) -> sp.Basic:
    """Kept as written, since the symbols' assumptions would make `x > 0` true by themselves."""
    opposite = {">": "<=", ">=": "<", "<": ">=", "<=": ">", "!=": "=="}[condition.rel_op]
    return sp.Rel(*map(reader.scalar, condition.args), opposite, evaluate=False)


def _complaint(condition: sp.Basic) -> str:
    signs = {">": "be positive", ">=": "not be negative", "<": "be negative", "!=": "not be zero"}
    if condition.rhs == 0 and condition.rel_op in signs:
        return f"{condition.lhs} must {signs[condition.rel_op]}"
    return f"{condition} must hold"
