"""Wide numbers: 32 digits and no overflow, for the points where double precision is not enough.

A wide number is (hi, lo, e, noise). Its value is (hi + lo) 2**e, and its absolute error is about
2**(noise - 106). Zero has e = -inf. The rounding error of each sum and product is kept in lo.
"""

import math
from collections.abc import Callable

import sympy as sp

from eefsym.codegen.ir import Node, maximum, named, node, pack, routine, select, unpack
from eefsym.codegen.stabilise.tails import exp_coefficient, log_coefficient

_SERIES_RADIUS = -6
_DIGITS = 60


def constant(number: sp.Expr) -> Node:
    value = sp.Rational(number.evalf(_DIGITS)) if not number.is_Rational else number
    if value == 0:
        return pack("wide", 0, 0, -math.inf, -math.inf)
    e = abs(value.p).bit_length() - value.q.bit_length()
    e += bool(abs(value) >= sp.Integer(2) ** e)
    hi, lo = _halves(value / sp.Integer(2) ** e)
    return pack("wide", hi, lo, e, e if lo else -math.inf)


def _halves(number: sp.Expr) -> tuple[float, float]:
    exact = number if number.is_Rational else sp.Rational(number.evalf(_DIGITS))
    hi = exact.p / exact.q
    rest = exact - sp.Rational(hi)
    return hi, rest.p / rest.q


def _fields(x: Node) -> list[Node]:
    return unpack(x, " ".join(f"{x.data}_{part}" for part in ("hi", "lo", "e", "noise")))


def _scale(x: Node, k: Node) -> Node:
    return node("ldexp", x, k)


def _sum_error(a: Node, b: Node, total: Node) -> Node:
    share = named("share", total - a)
    return a - (total - share) + (b - share)


def _product(xh: Node, xl: Node, yh: Node, yl: Node) -> tuple[Node, Node]:
    hi = named("hi", xh * yh)
    return hi, node("product_error", xh, yh, hi) + (xh * yl + xl * yh)


@routine("real", "real", "real", "real", "real")
def wide_round(hi: Node, lo: Node, e: Node, shift: Node, noise: Node) -> Node:
    """The wide number (hi + lo) 2**(e + shift)."""
    first = named("first", e + shift)
    # An exponent of NaN or infinity must spoil the mantissa, or scaling would turn it into 0.
    total = named("total", select(first < math.inf, hi + lo, math.nan))
    k = named("k", node("exponent", total))
    final = named("final", first + k)
    # Past 2**53 the exponent itself rounds, and the mantissa takes up the difference.
    move = named(
        "move", select(abs(first) < math.inf, first - final + _sum_error(e, shift, first), 0)
    )
    final = named("exponent", select(total.equals(0), -math.inf, final))
    low = _scale(lo - (total - hi), move)
    return pack("wide", _scale(total, move), low, final, maximum(noise, final))


@routine("real")
def widen(x: Node) -> Node:
    """A double as a wide number."""
    k = named("k", node("exponent", x))
    return pack("wide", _scale(x, -k), 0, select(x.equals(0), -math.inf, k), -math.inf)


@routine("wide")
def narrow(x: Node) -> Node:
    """The double nearest to a wide number."""
    hi, _, e, _ = _fields(x)
    return _scale(hi, e)


@routine("wide")
def wide_neg(x: Node) -> Node:
    """-x"""
    hi, lo, e, noise = _fields(x)
    return pack("wide", -hi, -lo, e, noise)


@routine("bool", "wide", "wide")
def wide_select(condition: Node, x: Node, y: Node) -> Node:
    """x where the condition holds, and y elsewhere."""
    pairs = zip(_fields(x), _fields(y), strict=True)
    return pack("wide", *(select(condition, a, b) for a, b in pairs))


@routine("wide", "wide")
def wide_best(x: Node, y: Node) -> Node:
    """Of two values of one expression, that with the smaller error."""
    (xh, _, _, xn), (yh, _, _, yn) = _fields(x), _fields(y)
    better = (yn < xn) & (abs(yh) < math.inf)
    return wide_select(better | ~((abs(xh) < math.inf) & (xn < math.inf)), y, x)


@routine("wide", "wide")
def wide_add(x: Node, y: Node) -> Node:
    """x + y"""
    (xh, xl, xe, xn), (yh, yl, ye, yn) = _fields(x), _fields(y)
    e = named("e", maximum(xe, ye, -1e308))
    xk, yk = named("x_shift", xe - e), named("y_shift", ye - e)
    a, b = named("a", _scale(xh, xk)), named("b", _scale(yh, yk))
    c, d = named("c", _scale(xl, xk)), named("d", _scale(yl, yk))
    hi, lo = named("hi", a + b), named("lo", c + d)
    middle = named("middle", _sum_error(a, b, hi) + lo)
    top = named("top", hi + middle)
    return wide_round(top, middle - (top - hi) + _sum_error(c, d, lo), e, 0, maximum(xn, yn))


@routine("wide", "wide")
def wide_mul(x: Node, y: Node) -> Node:
    """x y"""
    (xh, xl, xe, xn), (yh, yl, ye, yn) = _fields(x), _fields(y)
    noise = maximum(xn + ye, yn + xe, xn + yn - 106)
    return wide_round(*_product(xh, xl, yh, yl), xe, ye, noise)


@routine("wide", "wide")
def wide_div(x: Node, y: Node) -> Node:
    """x / y"""
    (xh, xl, xe, xn), (yh, yl, ye, yn) = _fields(x), _fields(y)
    q = named("q", xh / yh)
    product = named("product", q * yh)
    rest = named("rest", xh - product - node("product_error", q, yh, product) + xl - q * yl)
    noise = select(yn - ye < 104, maximum(xn - ye, yn - ye + xe - ye), math.inf)
    return wide_round(q, rest / yh, xe, -ye, noise)


@routine("wide")
def wide_sqrt(x: Node) -> Node:
    """The square root, by one Newton step from that of the leading double."""
    hi, lo, e, noise = _fields(x)
    half = named("half", select(hi.equals(0), 0, node("floor", e / 2)))
    a = named("a", _scale(hi, e - 2 * half))
    root = named("root", node("sqrt", a))
    square = named("square", root * root)
    rest = a - square - node("product_error", root, root, square) + _scale(lo, e - 2 * half)
    step = named("step", select(hi.equals(0), 0, rest / (2 * root)))
    return wide_round(root, step, half, 0, select(hi.equals(0), noise / 2 + 53, noise - half))


@routine("pair", "pair", "real", "real")
def pair_horner(total: Node, x: Node, c_hi: Node, c_lo: Node) -> Node:
    """total x + c in pairs of doubles, where c is the larger term."""
    hi, lo = _product(*unpack(total, "total_hi total_lo"), *unpack(x, "x_hi x_lo"))
    top = named("top", c_hi + hi)
    low = named("low", hi - (top - c_hi) + (lo + c_lo))
    new = named("new", top + low)
    return pack("pair", new, low - (new - top))


def _series(x: Node, coefficient: Callable[[int], sp.Rational], first: int, radius: float) -> Node:
    """The sum of coefficient(first + n) x**n, as a wide number, for |x| up to the radius."""
    hi, lo, e, _ = _fields(x) if x.op == "input" else unpack(x, "hi lo e noise")
    near = named("near", _scale(hi, e))
    pair = named("point", pack("pair", near, _scale(lo, e)))
    terms = [coefficient(first + n) for n in range(40)]
    sizes = [abs(float(c / terms[0])) * radius**n for n, c in enumerate(terms)]
    long, short = (sum(size > limit for size in sizes) for limit in (2.0**-106, 2.0**-53))
    doubles = node("polynomial", near, data=tuple(map(float, reversed(terms[short:long]))))
    total = pack("pair", doubles, 0)
    for term in reversed(terms[:short]):
        total = named("total", pair_horner(total, pair, *_halves(term)))
    return wide_round(*unpack(total, "sum_hi sum_lo"), 0, 0, -math.inf)


def power(x: Node, exponent: int) -> Node:
    if exponent == 1:
        return x
    half = power(x, exponent // 2)
    return wide_mul(wide_mul(half, half), x) if exponent % 2 else wide_mul(half, half)


@routine("wide")
def wide_exp(x: Node) -> Node:
    """exp(x) = 2**k exp(r), with r = x - k log(2)."""
    _, _, e, noise = _fields(x)
    k = named("k", node("floor", maximum(narrow(x) / math.log(2) + 0.5, -1e307)))
    r = named("r", wide_add(x, wide_mul(widen(-k), constant(sp.log(2)))))
    r = named("r", wide_select(abs(narrow(r)) < 1, r, constant(sp.S.Zero)))
    hi, lo, shift = unpack(_series(r, exp_coefficient, 0, 0.35), "exp_hi exp_lo exp_e")
    return wide_round(hi, lo, k, shift, k + maximum(noise, e, 0))


@routine("wide")
def wide_log(x: Node) -> Node:
    """log(x) to 32 places, by one Newton step from that of the leading double."""
    hi, lo, e, noise = _fields(x)
    guess = named("guess", node("log", hi))
    ratio = wide_mul(wide_round(hi, lo, 0, 0, -math.inf), wide_exp(widen(-guess)))
    step = named("step", wide_add(ratio, constant(sp.S.NegativeOne)))
    whole = named("whole", wide_add(wide_mul(widen(e), constant(sp.log(2))), widen(guess)))
    log_hi, log_lo, log_e = unpack(wide_add(whole, step), "log_hi log_lo log_e")
    return wide_round(
        log_hi, log_lo, log_e, 0, select(noise - e < 104, maximum(noise - e, 0), math.inf)
    )


def _tail(x: Node, whole: Node, coefficient: Callable[[int], sp.Rational], order: int) -> Node:
    series = named("series", _series(x, coefficient, order + 1, 2.0**_SERIES_RADIUS))
    near = named("near_value", wide_mul(power(x, order + 1), series))
    far = whole
    for n in range(order + 1):
        if coefficient(n):
            lead = constant(-coefficient(n))
            far = wide_add(far, wide_mul(lead, power(x, n)) if n else lead)
    return wide_select(_fields(x)[2] <= _SERIES_RADIUS, near, named("far_value", far))


@routine("wide", "wide")
def wide_log_tail(d: Node, u: Node, *, order: int) -> Node:
    """log(u), for u = 1 + d, less its Taylor polynomial of order {order} in d."""
    return _tail(d, wide_log(u), log_coefficient, order)


@routine("wide")
def wide_exp_tail(a: Node, *, order: int) -> Node:
    """exp(a) less its Taylor polynomial of order {order}."""
    return _tail(a, wide_exp(a), exp_coefficient, order)
