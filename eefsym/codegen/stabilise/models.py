"""Library functions of doubles: how large each is, and how it passes on its argument's error."""

import math
from dataclasses import replace

import sympy as sp

from eefsym.codegen.ir import Node, is_nan, maximum, node, select
from eefsym.codegen.stabilise.bounded import SECOND_ORDER, UNBOUNDED, ZERO, Double, Reach, times
from eefsym.codegen.stabilise.elementary import Library

# No double is nearer than 2**-62 to a multiple of pi/2.
_NEAREST_ZERO = 62
# Functions that are about x near 0, and flatter beyond: their own error, and log2 of their size.
_GENTLE = {"atan": (1, 1), "tanh": (3, 0), "erf": (2, 0), "asinh": (2, 10)}
# The own error of a special function, where it is not near a zero.
_SPECIAL_ERROR = 5

AMPLIFYING = (sp.exp, sp.sin, sp.cos, sp.tan, sp.sinh, sp.cosh)
"""Functions that turn the absolute error of a large argument into a relative one."""


def applied(op: str, args: list[Double], library: Library) -> Double:
    x = args[-1]
    if op in _GENTLE:
        result = _gentle(op, x)
    elif op in ("exp", "expm1", "sinh", "cosh", "erfc", "erfcx"):
        result = _growing(op, x, library)
    elif op in ("sin", "cos", "tan"):
        result = _circular(op, x.in_range(below=False))
    elif op in ("asin", "acos", "atanh", "acosh"):
        result = _steep_at_one(op, x.in_range(below=False))
    elif op in ("floor", "ceil"):
        result = Double(
            node(op, x.value), reach=Reach(0, x.reach.high, x.reach.degree, x.reach.offset + 1)
        )
    elif op == "atan2":
        result = _angle(*(arg.in_range() for arg in args))
    elif op == "logaddexp":
        result = _log_sum(args, library)
    else:
        result = _special(op, [arg.in_range() for arg in args], library)
    return result.after(*args)


def _odd(x: Double, high: float, nearest: float = 2) -> Reach:
    """That of a function that is about x near 0."""
    low, offset = min(x.reach.low, -nearest), max(x.reach.offset, nearest)
    reach = Reach(low, high, x.reach.degree, offset, x.reach.may_vanish or nearest > 2).computed()
    return replace(reach, underflows=x.reach.underflows)


def _gentle(op: str, x: Double) -> Double:
    own, high = _GENTLE[op]
    x = x.in_range(below=False, above=op == "asinh")
    value = node(op, x.value)
    absolute = x.absolute if x.absolute is ZERO else x.absolute / (1 + x.size)
    return Double(value, x.fixed + own, x.relative, absolute, _odd(x, high), sign=x.sign).after(x)


def _is_known(x: Double) -> bool:
    return x.lost is not None and x.lost is not ZERO


def _growing(op: str, x: Double, library: Library) -> Double:
    """Functions whose relative error is that of the argument times a steepness."""
    value, span = library.call(op, x.value), 2.0 ** min(x.reach.high, 1000)
    up, down = (span * (x.sign != side) for side in (-1, 1))
    slope: Node | float = 1.0
    if op in ("exp", "expm1"):
        low, high, steepest = -1.45 * down, 1.45 * up, up if op == "expm1" else span
    elif op in ("sinh", "cosh"):
        low, high, steepest, slope = 0, 1.45 * span, span, node("sign", x.value)
    elif op == "erfc":
        low, high, steepest = -math.inf if up else 0, 1, math.inf if up else 0
        slope = -2 * maximum(x.value, 0)
    else:
        low, high, steepest = -1024, math.inf if down else 0, math.inf if down else 0
        slope = -2 * maximum(-x.value, 0)
    reach = Reach(low, high, math.inf, may_vanish=False).computed()
    if op in ("expm1", "sinh"):
        near = _odd(x, high)
        reach = replace(near, degree=math.inf) if high > 128 else near
    reach = replace(reach, underflows=False) if op == "erfcx" else reach
    own = 1 if op in ("exp", "expm1") else 3
    sign = x.sign if op in ("expm1", "sinh") else 1
    result = Double(value, own, reach=reach, sign=sign)
    if x.is_exact:
        return result
    if op == "exp":
        result, errors = result, x.absolute + times(x.relative, x.size)
    else:
        result = replace(result, fixed=own + x.fixed, relative=x.share)
        errors = times(x.amount, abs(slope)) if isinstance(slope, Node) else x.amount
    if steepest <= 2:
        result = replace(result, fixed=result.fixed + steepest * x.fixed)
        return replace(result, absolute=times(errors, abs(value)) if steepest else ZERO)
    if _is_known(x):
        # Beyond these arguments the value is 0 or infinite, and `lost` may be NaN.
        change = (value + 1 if op == "expm1" else value) * (x.lost * slope)  # type: ignore[operator]
        value += select(x.size < (709 if op[:3] != "erf" else 26.5), change, 0)
        result = replace(
            result, value=value, fixed=own + 1 + x.fixed * (op not in ("exp", "expm1"))
        )
    else:
        steep = maximum(x.value, 0) if op == "expm1" else x.size
        errors += x.fixed * (steep * abs(slope) if op[:3] == "erf" else steep)  # type: ignore[arg-type]
    return replace(result, absolute=times(errors, result.size))


def _circular(op: str, x: Double) -> Double:
    value = node(op, x.value)
    high = _NEAREST_ZERO if op == "tan" else 0
    reach = Reach(-_NEAREST_ZERO, 0).computed() if op == "cos" else _odd(x, high, _NEAREST_ZERO)
    if x.is_exact or x.reach.high <= 0:
        return Double(value, 1 + 2 * x.fixed, ZERO, times(x.amount, 4), reach).after(x)
    slope = 1 + value * value if op == "tan" else node("cos" if op == "sin" else "sin", x.value)
    error = x.bound
    if _is_known(x):
        change = x.lost * (-slope if op == "cos" else slope)  # type: ignore[operator]
        # Past 1e15 the change is no longer small, and the error says so.
        value += select(x.size < 1e15, change, 0)
        error = x.amount + SECOND_ORDER * x.size * (1 + x.size)
    return Double(value, 2, ZERO, error * slope if op == "tan" else error, reach).after(x)


def _steep_at_one(op: str, x: Double) -> Double:
    value = node(op, x.value)
    reach = _odd(x, 5) if op in ("asin", "atanh") else Reach(-27, 10).computed()
    gap = abs(1 - x.size) * (1 + x.size)
    absolute = ZERO if x.is_exact else x.bound / (gap if op == "atanh" else node("sqrt", gap))
    sign = x.sign if op in ("asin", "atanh") else 1
    return Double(
        value, 1 if op in ("asin", "acos") else 2, ZERO, absolute, reach, sign=sign
    ).after(x)


def _angle(y: Double, x: Double) -> Double:
    sides = y.reach.raised(1), x.reach.raised(-1)
    degree, offset = sum(r.degree for r in sides), sum(r.offset for r in sides)
    reach = Reach(min(sum(r.low for r in sides), 0), 2, degree, offset).computed()
    larger = maximum(x.size, y.size)
    across = times(y.amount, x.size / larger) + times(x.amount, y.size / larger)
    absolute = across if across is ZERO else across / larger
    value = node("atan2", y.value, x.value)
    return Double(value, x.fixed + y.fixed + 1, ZERO, absolute, reach, sign=y.sign).after(x, y)


def _log_sum(args: list[Double], library: Library) -> Double:
    a, b = args = [arg.in_range(below=False, above=False) for arg in args]
    value = whole = library.call("logaddexp", a.value, b.value)
    is_softplus = ZERO in (a.value, b.value)
    absolute = ZERO
    if not is_softplus:
        # The step above the larger argument is at most log(2), and may cancel against it.
        absolute = (value - maximum(a.value, b.value)) * (2 + abs(a.value - b.value))
    for x in (x for x in args if not x.is_exact):
        weight = node("exp", x.value - whole)
        if _is_known(x):
            value += select(x.size < 1e4, x.lost * weight, 0)  # type: ignore[operator]
        absolute += times(x.amount if _is_known(x) else x.bound, weight)
    fixed = 2 + a.fixed + b.fixed
    overflows = a.reach.overflows or b.reach.overflows
    reach = replace(UNBOUNDED, high=max(a.reach.high, b.reach.high, 1), overflows=overflows)
    return Double(value, fixed, ZERO, absolute, reach, sign=int(is_softplus))


def _special(op: str, args: list[Double], library: Library) -> Double:
    """The error of each argument counts with a generous bound on the function's steepness."""
    x = args[-1]
    value = library.call(op, *(arg.value for arg in args))
    rounding = sum((arg.share + arg.fixed for arg in args), ZERO)
    sizes = sum((arg.size for arg in args), ZERO)
    relative, absolute, reach = times(rounding, 1 + sizes), ZERO, UNBOUNDED
    if op in ("gamma", "loggamma", "polygamma"):
        # At a negative x the function has poles, one at each whole number.
        pole = x.size / abs(x.value - node("floor", x.value + 0.5))
        steep = 1 + (select(x.value < 0, pole, 0) if x.sign <= 0 else ZERO)
        if op == "gamma":
            relative = times(rounding, steep + 5 * x.size)
            if _is_known(x) and x.sign > 0:
                # The slope of loggamma is log(x + 1), to within 1/x.
                change = value * (x.lost * node("log", x.value + 1))
                value += select((x.value > 1) & (x.value < 171), change, 0)
                relative = times(x.share, 1 + 5 * x.size) + 2 * x.fixed
            reach = (
                replace(reach, low=-1, underflows=False, may_vanish=False) if x.sign > 0 else reach
            )
        else:
            order = args[0].size if args[1:] else ZERO
            relative = times(rounding, steep + order)
            has_zero = order is ZERO or x.sign <= 0
            absolute = times(rounding, steep + (ZERO if args[1:] else x.size)) if has_zero else ZERO
            if op == "loggamma" and x.is_exact and not library.is_compiled:
                # Near its zeros at 1 and 2, SciPy's is right to 16 places rather than 16 digits.
                absolute = select(value.equals(0), 0, 2)
            reach = Reach(-60, 1034, 1, 60).computed() if op == "loggamma" else reach
            reach = Reach(-60, 1075, 1, 60).computed() if args[1:] and order is ZERO else reach
    elif op == "log_ndtr":
        positive = maximum(x.value, 0)
        relative = times(rounding, 2 + positive * positive)
    elif op.startswith("scaled_bessel"):
        relative = times(rounding, 1 + args[0].size)
        if args[0].value.op == "const" and 0 <= (order := args[0].value.data) <= 8:
            power = x.reach.raised(max(order, 0.5))
            size = max(-power.low, power.high) + 4 * order + 2
            high = 0 if op == "scaled_besseli" else size
            reach = Reach(-size, high, power.degree, power.offset + 4 * order + 2).computed()
    elif op == "besselj":
        absolute = times(rounding, x.size * abs(node(op, args[0].value + 1, x.value)))
    elif op in ("erfinv", "erfcinv", "lower_beta") and rounding is not ZERO:
        relative /= (2 if op == "erfcinv" else 1) - x.size
    result = Double(value, _SPECIAL_ERROR, relative, absolute, reach).after(*args)
    # SciPy gives NaN for a Bessel function of more than 1e9.
    return result.doubting(is_nan(value)) if op.startswith("scaled_bessel") else result
