"""A formula operation by operation, as written: for complex values, and for mpmath."""

import math
import operator
from collections.abc import Mapping
from functools import reduce

import sympy as sp
from sympy.core.relational import Relational

from eefsym.codegen.ir import Op, common_kind, const, named, node, routine, select, whole_power
from eefsym.codegen.stabilise.evaluator import RELATIONS, unsupported
from eefsym.codegen.stabilise.functions import FUNCTIONS
from eefsym.codegen.stabilise.inert import OPERATIONS
from eefsym.codegen.stabilise.signs import is_complex

_CONSTANTS = {sp.pi: "pi", sp.E: "e", sp.EulerGamma: "euler", sp.Catalan: "catalan"}
_ELEMENTARY = {sp.exp: "exp", sp.log: "log", sp.sign: "sign", **FUNCTIONS, **OPERATIONS}
REAL_VALUED = {sp.Abs: "abs", sp.re: "real", sp.im: "imag", sp.arg: "angle"}
_WAVES = (sp.exp, sp.cos, sp.cosh)
_I = node("const_complex", kind="complex", data=1j)
# Below this, a whole power of a complex number is a product, as in NumPy. C's cpow rounds more.
_LONGEST_PRODUCT = 100


def literal(expr: sp.Basic, bindings: Mapping[sp.Basic, Op], exact: bool = False) -> Op:
    """`bindings` has the values of the symbols, and may have those of other parts.

    With `exact`, numbers are left for the target to round at its own precision.
    """
    done: dict[sp.Basic, Op] = dict(bindings)

    def visit(part: sp.Basic) -> Op:
        if part not in done:
            done[part] = build(part)
        return done[part]

    def build(part: sp.Basic) -> Op:
        if part.is_number and (part.is_Atom or not exact):
            return _number(part, exact)
        if isinstance(part, sp.Piecewise):
            value = const(math.nan)
            for piece, condition in reversed(part.args):
                chosen = visit(piece)
                value = chosen if condition == sp.true else select(visit(condition), chosen, value)
            return value
        if part.is_Mul and part.args[0] == -1:
            return -reduce(operator.mul, map(visit, part.args[1:]))
        if part.is_Mul:
            below = [f for f in part.args if f.is_Pow and f.exp == -1]
            above = [visit(factor) for factor in part.args if factor not in below]
            product = reduce(operator.mul, above, const(1))
            return reduce(operator.truediv, [visit(f.base) for f in below], product)
        if isinstance(part, sp.log) and part.args[0].as_coeff_Add()[0] == 1:
            step = visit(part.args[0] - 1)
            if step.kind == "real" or not exact:
                return node("log1p", step) if step.kind == "real" else log1p_z(step)
        if part.is_Add and not exact and (waves := _cancelling_waves(part)):
            rest = visit(sp.Add(part, *(x for wave, w in waves for x in (w, -w * wave))))
            gaps = (visit(weight) * _less_one(wave, visit(wave.args[0])) for wave, weight in waves)
            return reduce(operator.add, gaps) + rest
        if isinstance(part, sp.ITE | sp.Xor | sp.Implies):
            return visit(part.to_nnf())
        if part in (sp.true, sp.false):
            return const(int(part == sp.true)) > 0
        return _operation(part, [visit(arg) for arg in part.args])

    return visit(expr)


def _cancelling_waves(total: sp.Add) -> list[tuple[sp.Expr, sp.Expr]]:
    """Complex functions that are 1 at 0, each with its weight, if they then cancel another term.

    >>> z = sp.Symbol("z")
    >>> _cancelling_waves(3 * sp.exp(z) - 3 + z)
    [(exp(z), 3)]
    """
    factors = ((f, term) for term in total.args for f in sp.Mul.make_args(term))
    waves = [(f, term / f) for f, term in factors if isinstance(f, _WAVES) and is_complex(f)]
    for term in total.args if waves else ():
        found = [(f, w) for f, w in waves if (w / term).is_Rational and w / term < 0]
        if sp.Add(term, *(weight for _, weight in found)) == 0:
            return found
    return []


def _less_one(wave: sp.Expr, z: Op) -> Op:
    if isinstance(wave, sp.exp):
        return expm1_z(z)
    half = node("sin" if isinstance(wave, sp.cos) else "sinh", z / 2, kind="complex")
    return (-2 if isinstance(wave, sp.cos) else 2) * (half * half)


@routine("complex")
def expm1_z(z: Op) -> Op:
    """exp(z) - 1, from real functions where that cancels."""
    x, y = named("x", node("real", z)), named("y", node("imag", z))
    growth, half = named("growth", node("expm1", x)), named("half", node("sin", y / 2))
    near = growth * node("cos", y) - 2 * half * half + (growth + 1) * node("sin", y) * _I
    return select(abs(x) < 1, named("near", near), node("exp", z, kind="complex") - 1)


@routine("complex")
def log1p_z(z: Op) -> Op:
    """log(1 + z), from real functions where 1 + z would round z away."""
    x, y = named("x", node("real", z)), named("y", node("imag", z))
    near = node("log1p", x * (2 + x) + y * y) / 2 + node("atan2", y, 1 + x) * _I
    return select(abs(x) + abs(y) < 0.5, named("near", near), node("log", 1 + z, kind="complex"))


def _operation(expr: sp.Basic, args: list[Op]) -> Op:
    kind = common_kind(*args) if args else "real"
    match expr:
        case sp.Add():
            return reduce(operator.add, args)
        case sp.Pow() if expr.exp == sp.S.Half:
            return node("sqrt", args[0], kind=kind)
        case sp.Pow() if expr.exp in (2, -1):
            return args[0] * args[0] if expr.exp == 2 else 1 / args[0]
        case sp.Pow() if expr.exp.is_Rational and expr.exp.q == 2 and kind == "real":
            return node("pow", node("sqrt", args[0]), expr.exp.p)
        case sp.Pow() if (
            kind == "complex" and expr.exp.is_Integer and abs(expr.exp) < _LONGEST_PRODUCT
        ):
            product = whole_power(args[0], abs(int(expr.exp)), operator.mul)
            return product if expr.exp > 0 else 1 / product
        case sp.Pow():
            return node("pow", *args, kind=kind)
        case sp.conjugate() | sp.adjoint():
            return node("conj", *args, kind=kind) if kind == "complex" else args[0]
        case sp.Max() | sp.Min():
            return reduce(lambda a, b: node(type(expr).__name__.lower(), a, b), map(_real, args))
        case sp.And() | sp.Or():
            return reduce(operator.and_ if isinstance(expr, sp.And) else operator.or_, args)
        case sp.Not():
            return ~args[0]
        case Relational():
            sides = args if isinstance(expr, sp.Eq | sp.Ne) else map(_real, args)
            return node(RELATIONS[expr.rel_op], *sides, kind="bool")
    if type(expr) in REAL_VALUED:
        return node(REAL_VALUED[type(expr)], *args)
    if type(expr) in _ELEMENTARY:
        return node(_ELEMENTARY[type(expr)], *args, kind=kind)
    raise unsupported(expr)


def _real(value: Op) -> Op:
    return node("real", value) if value.kind == "complex" else value


def _number(number: sp.Expr, exact: bool) -> Op:
    if number in (sp.nan, sp.zoo) or number.is_infinite:
        return const(float(number) if number.is_extended_real else math.nan)
    if exact and (number.is_Rational or number in _CONSTANTS):
        return node("exact", data=_CONSTANTS.get(number) or (number.p, number.q))
    if exact and number != sp.I:
        raise unsupported(number)
    value = complex(number.evalf(30))
    return node("const_complex", kind="complex", data=value) if value.imag else const(value.real)
