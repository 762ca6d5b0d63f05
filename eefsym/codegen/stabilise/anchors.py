"""Find where the terms of a sum cancel, and expand its logarithms and exponentials there.

The search is numerical, but it only proposes. Every expansion is an exact identity wherever it is
defined, so a poor proposal can cost accuracy and never changes the function.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import combinations, product

import mpmath
import sympy as sp

from eefsym.codegen.stabilise.polynomials import collected, factored
from eefsym.codegen.stabilise.tails import (
    ExpTail,
    LogTail,
    exp_coefficient,
    is_transcendental,
    log_coefficient,
    outermost,
)

MAX_ORDER = 5
MAX_VARIABLES = 5
_PROBE_DIGITS = 250
_PROBE_STEPS = (12, 24)

Anchor = Mapping[sp.Symbol, sp.Expr]
"""Where some variables are: at a number, at infinity, or at another variable."""


def find_anchors(total: sp.Expr) -> Iterator[tuple[Anchor, int]]:
    """The places where the sum is far smaller than its terms, each with the order to expand to."""
    variables = sorted(total.free_symbols, key=str)
    if len(variables) > MAX_VARIABLES:
        return
    places = [sp.S.Zero, sp.S.One, sp.oo]
    moves = [*combinations(variables, 2), *((x, place) for x in variables for place in places)]
    moves = list(dict.fromkeys([*moves, *_meeting_points(total, variables)]))
    found = False
    for move in moves:
        if (order := _cancelling_order(total, dict([move]))) is not None:
            found = True
            yield dict([move]), order
            if any(_is_removable(part.args[0], dict([move])) for part in outermost(total)):
                yield dict([move]), order + 1
    for first, second in () if found else combinations(moves, 2):
        is_disjoint = not (sp.Tuple(*second).has(first[0]) or sp.Tuple(*first).has(second[0]))
        if is_disjoint and (order := _cancelling_order(total, dict([first, second]))) is not None:
            yield dict([first, second]), order


def _meeting_points(
    total: sp.Expr, variables: list[sp.Symbol]
) -> Iterator[tuple[sp.Symbol, sp.Expr]]:
    """Where what is under a logarithm or root equals 1, what is under another, or an exp."""
    inners = [part.args[0] for part in outermost(total) if not isinstance(part, sp.exp)]
    growths = [part for part in outermost(total) if isinstance(part, sp.exp)]
    for first, second in [*combinations([*inners, sp.S.One], 2), *product(inners, growths)]:
        for factor in sp.Mul.make_args(sp.numer(factored(first - second))):
            for x in variables:
                is_plain = all(isinstance(part, sp.exp) for part in outermost(factor))
                line = collected(factor, [x]) if is_plain and factor.is_polynomial(x) else None
                if line and set(line) == {1, x}:
                    yield x, factored(-line[sp.S.One] / line[x])
                    break


def _cancelling_order(total: sp.Expr, anchor: Anchor) -> int | None:
    variables = sorted(total.free_symbols, key=str)
    # Multiplied out, so that a pole such as that in (exp(x) - 1)/x counts towards the order.
    spread = collected(total, outermost(total)) or {}
    written = [c * m for m, c in spread.items()] if len(spread) > len(total.args) else total.args
    sizes = []
    with mpmath.workdps(_PROBE_DIGITS):
        for digits in _PROBE_STEPS:
            try:
                point = _near(anchor, variables, digits)
                terms = [_value(term, point) for term in written]
            except (ArithmeticError, ValueError):
                return None
            if not sum(terms) or not mpmath.isfinite(sum(terms)):
                return None
            sizes.append([mpmath.log10(abs(x)) for x in (sum(terms), max(terms, key=abs))])
    span = _PROBE_STEPS[1] - _PROBE_STEPS[0]
    vanishing, largest = ((near - nearer) / span for near, nearer in zip(*sizes, strict=True))
    if not 0.5 < vanishing - largest < 2 * MAX_ORDER:
        return None
    order = int(mpmath.nint(vanishing - min(largest, 0))) - 1
    return min(max(order, 0), MAX_ORDER)


def _near(anchor: Anchor, variables: list[sp.Symbol], digits: int) -> dict[sp.Symbol, mpmath.mpf]:
    """A point within 10**-digits of the anchor, with nothing else special about it."""
    point = {x: mpmath.mpf(2 * i + 5) / (5 * i + 17) for i, x in enumerate(variables)}
    for index, (x, place) in enumerate(anchor.items(), 1):
        step = index * mpmath.mpf(10) ** -digits
        point[x] = (
            1 / step if place is sp.oo else step if place == 0 else _value(place, point) - step
        )
    return point


def _is_removable(expr: sp.Expr, anchor: Anchor) -> bool:
    """Whether the expression is 0/0 at the anchor but tends to 1, as (exp(x) - 1)/x does."""
    if sp.oo in anchor.values() or not expr.xreplace(anchor).has(sp.nan):
        return False
    variables = sorted(sp.Tuple(expr, *anchor, *anchor.values()).free_symbols, key=str)
    with mpmath.workdps(_PROBE_DIGITS):
        try:
            return abs(_value(expr, _near(anchor, variables, _PROBE_STEPS[1])) - 1) < 1e-9
        except (ArithmeticError, ValueError):
            return False


def _value(expr: sp.Expr, point: Mapping[sp.Symbol, mpmath.mpf]) -> mpmath.mpf:
    if expr.is_Symbol:
        return point[expr]
    if expr.is_number:
        return mpmath.mpmathify(expr.evalf(_PROBE_DIGITS))
    operations = {sp.Add: mpmath.fsum, sp.Mul: mpmath.fprod}
    functions = {sp.Pow: mpmath.power, sp.log: mpmath.log, sp.exp: mpmath.exp, sp.Abs: abs}
    if expr.func not in operations | functions:
        raise ValueError(expr)
    args = [_value(arg, point) for arg in expr.args]
    if expr.func in (sp.exp, sp.Pow) and abs(args[-1]) > 1e100:
        raise OverflowError(expr)
    return operations[expr.func](args) if expr.func in operations else functions[expr.func](*args)


@dataclass
class Expansion:
    """Writes each transcendental part as its Taylor polynomial plus a tail.

    Without an anchor, the `chosen` logarithms and powers are expanded about 1 and exponentials
    about 0. With one, every part that moves is expanded about its value there. A logarithm in
    `inverted` is read as -log(1/u), which has another polynomial.
    """

    order: int
    anchor: Anchor = field(default_factory=dict)
    chosen: Collection[sp.Basic] = ()
    inverted: Collection[sp.Basic] = ()
    tails: dict[sp.Expr, sp.Symbol] = field(default_factory=dict)

    def apply(self, total: sp.Expr) -> sp.Expr | None:
        """The sum with its leading terms cancelled exactly, or None if that cannot be done."""
        expanded = self._expand(total)
        terms = collected(expanded, set(self.tails.values())) if self.tails else None
        if terms is None:
            return None
        back = {symbol: tail for tail, symbol in self.tails.items()}
        return sp.Add(*(factored(c) * monomial.xreplace(back) for monomial, c in terms.items()))

    def _expand(self, expr: sp.Expr) -> sp.Expr:
        if not is_transcendental(expr):
            is_rational = expr.is_Add or expr.is_Mul or expr.is_Pow
            return expr.func(*map(self._expand, expr.args)) if is_rational else expr
        if not (expr.has(*self.anchor) if self.anchor else expr in self.chosen):
            return expr
        inner = expr.args[0]
        if isinstance(expr, sp.exp):
            centre = self._centre(inner, sp.S.Zero)
            if centre is None or centre.has(*self.anchor):
                centre = sp.S.Zero if self._vanishes(centre) else None
            return expr if centre is None else sp.exp(centre) * self._exp(inner - centre)
        centre = self._centre(inner, sp.S.One)
        if centre is None:
            return expr
        change = self._log(factored(inner / centre), expr in self.inverted)
        if isinstance(expr, sp.log):
            return sp.expand_log(sp.log(centre)) + change
        return self._power(expr, centre, change)

    def _power(self, power: sp.Pow, centre: sp.Expr, change: sp.Expr) -> sp.Expr:
        base, exponent = power.args
        if self.anchor and exponent.has(*self.anchor):
            settled = self._centre(exponent, sp.S.Zero)
            if settled is None or settled.has(*self.anchor):
                settled = sp.S.Zero
            drift = (exponent - settled) * sp.log(centre)
            exact = exponent * sp.log(factored(base / centre)) + drift
            return centre**settled * self._exp(exact, exponent * change + drift)
        exact = exponent * sp.log(factored(base / centre))
        return centre**exponent * self._exp(exact, exponent * change)

    def _log(self, ratio: sp.Expr, invert: bool) -> sp.Expr:
        if ratio == 1:
            return sp.S.Zero
        if invert:
            return -self._log(factored(1 / ratio), False)
        step = self._expand(ratio - 1) if self.order else sp.S.Zero
        tail = LogTail(ratio, self.order) if self.order else sp.log(ratio)
        head = sp.Add(*(log_coefficient(n) * step**n for n in range(1, self.order + 1)))
        return head + self._name(tail)

    def _exp(self, exact: sp.Expr, expanded: sp.Expr | None = None) -> sp.Expr:
        exact = factored(exact)
        if exact == 0:
            return sp.S.One
        if expanded is None:
            expanded = self._expand(exact) if self.order else sp.S.Zero
        head = sp.Add(*(exp_coefficient(n) * expanded**n for n in range(1, self.order + 1)))
        return 1 + head + self._name(ExpTail(exact, self.order))

    def _name(self, tail: sp.Expr) -> sp.Symbol:
        return self.tails.setdefault(tail, sp.Symbol(f"_tail{len(self.tails)}"))

    def _centre(self, expr: sp.Expr, natural: sp.Expr) -> sp.Expr | None:
        """The value at the anchor, or the leading term where that value is 0 or infinite."""
        if not self.anchor:
            return natural
        for x, place in self.anchor.items():
            value = factored(expr.xreplace({x: place})) if place is not sp.oo else sp.nan
            if not value.has(sp.nan, sp.zoo, sp.oo, -sp.oo) and (value != 0 or natural == 0):
                expr = value
            elif place in (sp.S.Zero, sp.oo) and expr.is_rational_function(x):
                pick = -1 if place == 0 else 0
                top, bottom = (sp.Poly(p, x).terms()[pick] for p in sp.fraction(sp.together(expr)))
                expr = factored(top[1] / bottom[1]) * x ** (top[0][0] - bottom[0][0])
            else:
                return sp.S.One if _is_removable(expr, self.anchor) else None
        return expr

    def _vanishes(self, leading: sp.Expr | None) -> bool:
        return leading is not None and leading.xreplace(self.anchor) == 0
