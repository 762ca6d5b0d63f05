"""Stage three: turn each scalar formula into operations that keep their digits.

A sum that may cancel is rewritten into equal forms (`forms`), with the leading terms of its
logarithms and exponentials cancelled exactly. If one form can never cancel, it is the code.
Otherwise the first pass carries an error bound (`double`), and hands the points where that is too
large, or where a double would overflow, to a second pass in wide numbers (`second`).
"""

import math
from dataclasses import replace

import sympy as sp

from eefsym.codegen.ir import Node, Routine, any_of, is_nan, named, node, select, variable, walk
from eefsym.codegen.program import Program
from eefsym.codegen.stabilise import prepare, wide
from eefsym.codegen.stabilise.double import TOLERANCE, DoubleEvaluator
from eefsym.codegen.stabilise.evaluator import Context
from eefsym.codegen.stabilise.literal import literal
from eefsym.codegen.stabilise.second import WideEvaluator

_NARROWEST_WINDOW = 8


def stabilise(program: Program, conditions: tuple[sp.Basic, ...], second_pass: bool) -> Program:
    """Replace every formula by operations on doubles. The conditions hold on each call."""
    at = Context()
    for condition in conditions:
        at = at.assuming(condition)
    # A check must not assume what it is there to test.
    checked = replace(program, values=()).rewritten(lambda each: _single_pass(each, Context()))
    values, seconds = [], []
    for index, value in enumerate(program.values):
        second = None
        if second_pass and program.is_elementwise and _has_wide_arithmetic(value):
            value, careful = _two_passes(value, at)
            if careful is not None:
                name = f"{program.name}_wide{index + 1 if program.is_tuple else ''}"
                doc = f"{program.name} in wide numbers, for where double precision is not enough."
                params = tuple(variable(param.name) for param in program.params)
                second = Routine(name, doc, params, careful)
        values.append(value)
        seconds.append(second)
    rest = replace(program, checks=(), values=tuple(values))
    rest = rest.rewritten(lambda each: _single_pass(each, at))
    return replace(rest, checks=checked.checks, second_pass=tuple(seconds))


def keep_exact(program: Program) -> Program:
    """Replace every formula by its own operations, for a target that can raise its precision."""

    def rule(formula: Node) -> Node:
        if formula.op != "formula":
            return formula
        expr, bindings = _opened(formula)
        return _passing_nan(literal(expr, bindings, exact=True), formula)

    return replace(program.rewritten(rule), is_elementwise=False)


def _opened(formula: Node) -> tuple[sp.Basic, dict[sp.Symbol, Node]]:
    expr, symbols = formula.data
    return prepare.standard(expr), dict(zip(symbols, formula.args, strict=True))


def _has_wide_arithmetic(formula: Node) -> bool:
    if formula.op != "formula" or any(n.kind == "complex" for n in walk(formula)):
        return False
    others = [kind for kind in prepare.FUNCTIONS if kind not in prepare.HYPERBOLIC]
    return all(part.is_number for part in _opened(formula)[0].atoms(*others))


def _single_pass(formula: Node, at: Context) -> Node:
    if formula.op != "formula":
        return formula
    expr, bindings = _opened(formula)
    if expr.has(sp.I) or any(value.kind == "complex" for value in (formula, *formula.args)):
        return _passing_nan(literal(expr, bindings), formula)
    evaluator = DoubleEvaluator(bindings, is_final=True)
    if formula.kind == "bool":
        return evaluator.condition(expr, at)
    return _passing_nan(evaluator.value(prepare.branches_outermost(expr), at).value, formula)


def _two_passes(formula: Node, at: Context) -> tuple[Node, Node | None]:
    """The first pass, which gives NaN where it is in doubt, and the second if one is needed."""
    written, bindings = _opened(formula)
    expr = prepare.branches_outermost(prepare.with_exponentials(written))
    evaluator = DoubleEvaluator(bindings, is_final=False)
    first = evaluator.value(expr, at)
    doubts = list(evaluator.doubts)
    if first.error.op != "const":
        doubts.append(~(named("error", first.error) <= TOLERANCE))
    if evaluator.window is not None:
        limit = 10.0 ** int(max(evaluator.window, _NARROWEST_WINDOW) * math.log10(2))
        doubts += [node("is_extreme", x, limit, kind="bool") for x in formula.args]
    value = _passing_nan(first.value, formula)
    if not (doubts or evaluator.may_fail):
        return value, None
    second = named("value", wide.narrow(WideEvaluator(bindings).value(expr, at)))
    # Wide numbers have no infinities. Where one arises, the formula as written says what it gives.
    second = select(is_nan(second), literal(written, bindings), second)
    if doubts:
        value = select(named("in_doubt", any_of(doubts)), math.nan, value)
    return value, _passing_nan(second, formula)


def _passing_nan(value: Node, formula: Node) -> Node:
    """Make the value NaN if an operand of the formula is, even one that a branch passes over."""
    if value.kind == "bool":
        return value
    operands = set(formula.args)
    passed: dict[Node, set[Node]] = {}
    for part in walk(value):
        inner = [passed[arg] for arg in part.args]
        if part in operands:
            passed[part] = {part}
        elif part.op == "select":
            # `inner[0]` are the operands whose NaN makes the condition false.
            passed[part] = (inner[0] | inner[1]) & inner[2]
        elif part.kind == "wide" or part.op in ("pow", "ne", "or", "not", "isnan", "is_extreme"):
            passed[part] = set()
        else:
            passed[part] = set().union(*inner)
    lost = [is_nan(operand) for operand in formula.args if operand not in passed[value]]
    return select(any_of(lost), math.nan, value) if lost else value
