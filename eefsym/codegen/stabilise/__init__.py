"""Stage three: turn each scalar formula into operations that keep their digits.

A sum that may cancel is rewritten into equal forms (`forms`), with the leading terms of its
functions cancelled exactly. If one form can never cancel, it is the code. Otherwise the first pass
carries an error bound (`double`), and hands the points where that is too large, or where a double
would overflow, to a second pass in wide numbers (`second`).
"""

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

import sympy as sp

from eefsym.codegen.ir import Op, Routine, any_of, is_nan, named, node, select, variable, walk
from eefsym.codegen.printers import TargetPrinter
from eefsym.codegen.program import IN_DOUBT, Program
from eefsym.codegen.stabilise import prepare, wide
from eefsym.codegen.stabilise.bounded import Double
from eefsym.codegen.stabilise.cancellation import as_one_formula, has_lost_digits
from eefsym.codegen.stabilise.domains import where_undefined
from eefsym.codegen.stabilise.double import DoubleEvaluator
from eefsym.codegen.stabilise.elementary import MathLibrary
from eefsym.codegen.stabilise.evaluator import Vantage
from eefsym.codegen.stabilise.functions import SPECIAL
from eefsym.codegen.stabilise.gradients import differentiable
from eefsym.codegen.stabilise.inert import Stepwise
from eefsym.codegen.stabilise.literal import literal
from eefsym.codegen.stabilise.poles import at_poles
from eefsym.codegen.stabilise.removable import with_series_at_gaps
from eefsym.codegen.stabilise.second import WideEvaluator
from eefsym.codegen.stabilise.signs import is_complex

# The error that the first pass may leave, in units of 2**-53: 15 digits, or over 12.
_TOLERANCE, _LOOSE_TOLERANCE = 16, 4096
# However high a formula's degree, arguments within a factor 2**this of 1 stay in the first pass.
_NARROWEST_WINDOW = 8


@dataclass(frozen=True, eq=False)
class SecondPass(Routine):
    """`is_unsure` holds where the body has too few digits for `expr` of `symbols`.

    For a real formula the body is in wide numbers. For a complex one it is the first pass again.
    """

    is_unsure: Op
    expr: sp.Expr
    symbols: tuple[sp.Symbol, ...]


def stabilise(
    program: Program, conditions: tuple[sp.Basic, ...], second_pass: bool, printer: TargetPrinter
) -> Program:
    """Replace every formula by operations on doubles. The conditions hold on each call."""
    library = MathLibrary(printer.has, printer.is_compiled, printer.is_traced)
    at = Vantage()
    for condition in conditions:
        at = at.assuming(condition)
    # A check must not assume what it is there to test.
    checked = replace(program, values=()).rewritten(lambda f: _single_pass(f, Vantage(), library))
    values, seconds, names = [], [], dict[Op, str]()
    for index, value in enumerate(program.values):
        second = None
        if second_pass and program.is_elementwise and _is_real_formula(value):
            name = f"{program.name}_wide{index + 1 if program.is_tuple else ''}"
            params = tuple(variable(param.name) for param in program.params)
            first, doubt, found = _first_pass(value, at, library, program.labels)
            names |= found
            if doubt is not None:
                second = _second_pass(value, at, library, name, params)
                first = select(named("in_doubt", doubt), IN_DOUBT, first)
            value = first
        values.append(value)
        seconds.append(second)
    rest = replace(program, checks=(), values=(*values, *(value for value, _ in program.labels)))
    done = rest.rewritten(lambda each: _single_pass(each, at, library)).values
    is_scalar = not (program.sizes or any(param.shape for param in program.params))
    if second_pass and is_scalar and not (program.is_elementwise or library.is_traced):
        seconds = [_complex_pass(old, done[i], program, library) for i, old in enumerate(values)]
    names |= dict(zip(done[len(values) :], (name for _, name in program.labels), strict=True))
    program = replace(program, checks=checked.checks, values=done[: len(values)], labels=())
    return replace(_with_names(program, names), second_pass=tuple(seconds))


def _with_names(program: Program, names: dict[Op, str]) -> Program:
    done: dict[Op, Op] = {}
    for old in walk(*program.roots) if names else ():
        new = node(old.op, *map(done.__getitem__, old.args), kind=old.kind, data=old.data)
        if old in names and old.args:
            new = named(names[old], new.args[0] if new.op == "let" else new)
        done[old] = new
    return program.mapped(done) if names else program


def keep_exact(program: Program) -> Program:
    """Replace every formula by its own operations, for a target that can raise its precision."""

    def rule(formula: Op) -> Op:
        if formula.op != "formula":
            return formula
        return passing_nan(_as_written(formula, exact=True), formula.args)

    return replace(program.rewritten(rule), is_elementwise=False)


def _as_written(formula: Op, exact: bool = False) -> Op:
    expr, bindings = _opened(formula)
    value = literal(expr, bindings, exact)
    for is_pole, there in _poles(formula, exact):
        value = select(is_pole, literal(there, bindings, exact), value)
    return value


def _opened(formula: Op) -> tuple[sp.Basic, dict[sp.Symbol, Op]]:
    expr, symbols = formula.data
    return prepare.standard(expr), dict(zip(symbols, formula.args, strict=True))


def _poles(formula: Op, exact: bool = False) -> list[tuple[Op, sp.Expr]]:
    expr, symbols = formula.data
    if formula.kind != "real" or _is_complex(formula):
        return []
    return list(at_poles(expr, dict(zip(symbols, formula.args, strict=True)), exact))


def _is_complex(formula: Op) -> bool:
    return formula.data[0].has(sp.I) or any(x.kind == "complex" for x in (formula, *formula.args))


def _is_real_formula(formula: Op) -> bool:
    is_complex = any(part.kind == "complex" for part in walk(formula))
    return formula.op == "formula" and not is_complex and not formula.data[0].has(sp.I)


def _prepared(expr: sp.Basic, library: MathLibrary | None = None) -> sp.Expr:
    """Give the `library` for a pass that may be differentiated."""
    if library and library.is_traced:
        expr = with_series_at_gaps(expr)
    return prepare.branches_outermost(prepare.within_range(expr))


def _tolerance(expr: sp.Expr, library: MathLibrary) -> int:
    """Libraries give special functions to 13 digits, so asking for more would only cost time."""
    is_special = any(not part.is_number for part in expr.atoms(*SPECIAL))
    return _LOOSE_TOLERANCE if is_special or library.is_traced else _TOLERANCE


def _single_pass(formula: Op, at: Vantage, library: MathLibrary) -> Op:
    if formula.op != "formula":
        return formula
    if isinstance(formula.data[0], Stepwise):
        return _finished(_as_written(formula), formula, library)
    expr, bindings = _opened(formula)
    evaluator = DoubleEvaluator(bindings, library)
    if _is_complex(formula):
        parts = {
            part: evaluator.value(_prepared(part, library), at).value for part in _real_parts(expr)
        }
        return _finished(literal(expr, bindings | parts), formula, library)
    if formula.kind == "bool":
        return evaluator.condition(expr, at)
    value = evaluator.value(_prepared(expr, library), at).value
    return _finished(_with_poles(value, formula, at, library), formula, library)


def _real_parts(expr: sp.Basic) -> list[sp.Expr]:
    """The largest parts of a complex formula that have only real numbers in them."""
    if isinstance(expr, sp.Expr) and not is_complex(expr):
        return [expr] if expr.args and not expr.is_number else []
    return [part for arg in expr.args for part in _real_parts(arg)]


def _with_poles(value: Op, formula: Op, at: Vantage, library: MathLibrary) -> Op:
    evaluator = DoubleEvaluator(_opened(formula)[1], library)
    for is_pole, there in _poles(formula):
        value = select(is_pole, evaluator.value(_prepared(there, library), at).value, value)
    return value


def _first_pass(
    formula: Op, at: Vantage, library: MathLibrary, labels: Sequence[tuple[Op, str]]
) -> tuple[Op, Op | None, dict[Op, str]]:
    """The value in doubles, where it is in doubt if it ever is, and the names of its steps."""
    written, bindings = _opened(formula)
    expr = _prepared(written, library)
    tolerance = _tolerance(expr, library)
    evaluator = DoubleEvaluator(bindings, library, tolerance)
    first = evaluator.value(expr, at).after(*evaluator.tests)
    value = _finished(_with_poles(first.value, formula, at, library), formula, library)
    names = _named_steps(evaluator, labels, at, library)
    if expr.func in SPECIAL and all(arg.is_Atom for arg in expr.args):
        return value, None, names  # One call is as good as its library.
    is_sure = first.is_within(tolerance)
    if first.reach.overflows and first.reach.degree == math.inf:
        is_sure |= first.size.equals(math.inf)
    doubts = [*first.doubts, *[~is_sure] * first.varies]
    if doubts:
        # A value that is certainly NaN needs no closer look.
        undefined = list(where_undefined(expr, lambda part: evaluator.value(part, at)))
        undefined += [is_nan(reduce(operator.add, formula.args))] * first.varies
        doubts = [reduce(operator.and_, (~each for each in undefined), any_of(doubts))]
    doubts += _outside_window(first, [evaluator.value(x, at).size for x in bindings])
    if not doubts:
        return value, None, names
    regular = (~is_pole for is_pole, _ in _poles(formula))
    return value, reduce(operator.and_, regular, any_of(doubts)), names


def _named_steps(
    evaluator: DoubleEvaluator, labels: Sequence[tuple[Op, str]], at: Vantage, library: MathLibrary
) -> dict[Op, str]:
    """The user's names for the parts that an evaluator has computed as they stand."""
    found = (
        (evaluator.computed(_prepared(_opened(label)[0], library), at), name)
        for label, name in labels
        if _is_real_formula(label)
    )
    return {step.value: name for step, name in found if step is not None}


def _outside_window(x: Double, sizes: list[Op]) -> list[Op]:
    if x.window == math.inf:
        return []
    limit = 10.0 ** int(min(max(x.window, _NARROWEST_WINDOW), 1000) * math.log10(2))
    # This is true of a size that is not 0 and lies outside 1/limit to limit.
    return [node("is_extreme", size, limit, kind="bool") for size in sizes]


def _second_pass(
    formula: Op, at: Vantage, library: MathLibrary, name: str, params: tuple[Op, ...]
) -> SecondPass:
    written, bindings = _opened(formula)
    expr = _prepared(written)
    result = WideEvaluator(bindings, library).value(expr, at)
    hi, _, e, noise = wide.fields(result, "value")
    value = wide.scale(hi, e)
    # Wide numbers have no infinities. Where one arises, the formula as written says what it gives.
    is_infinite = is_nan(hi)
    if expr.has(sp.exp) and formula.args:
        # An exponential would turn an infinite argument into a finite wide number.
        is_infinite |= any_of(abs(arg).equals(math.inf) for arg in formula.args)
    value = passing_nan(select(is_infinite, literal(written, bindings), value), formula.args)
    allowed = 52 + math.log2(_tolerance(expr, library))
    is_unsure = (noise.equals(math.inf) | (noise - e > allowed)) & (noise > 106 - 1080)
    is_unsure = (is_unsure | is_nan(hi)) & ~any_of(map(is_nan, formula.args))
    by_param = {bound: symbol for symbol, bound in bindings.items()}
    symbols = tuple(by_param.get(param, sp.Dummy()) for param in params)
    doc = "The second pass, in wide numbers, for where doubles are not enough."
    return SecondPass(name, doc, params, value, is_unsure, prepare.within_range(written), symbols)


def _complex_pass(
    formula: Op, value: Op, program: Program, library: MathLibrary
) -> SecondPass | None:
    params = tuple(variable(p.name, "complex" if p.is_complex else "real") for p in program.params)
    symbols = {x: sp.Symbol(x.data, **{x.kind: True}) for x in params}
    expr = as_one_formula(formula, symbols)
    if expr is None or not is_complex(expr):
        return None
    is_unsure = has_lost_digits(value, _LOOSE_TOLERANCE, library.is_compiled)
    return SecondPass("typed", "", params, value, is_unsure, expr, tuple(symbols.values()))


def _finished(value: Op, formula: Op, library: MathLibrary) -> Op:
    if library.is_traced and value.kind != "bool":
        value = differentiable(value, formula.args)
    return passing_nan(value, formula.args)


def passing_nan(value: Op, operands: Sequence[Op]) -> Op:
    """Make the value NaN if an operand of the formula is, even one that a branch passes over."""
    if value.kind == "bool":
        return value
    passed: dict[Op, set[Op]] = {}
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
    lost = [is_nan(operand) for operand in operands if operand not in passed[value]]
    return select(any_of(lost), math.nan, value) if lost else value
