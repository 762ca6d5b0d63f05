"""Sums and products of powers and factorials, whose parts may overflow though the whole does not.

Each part is written as exp(g) s, with s of moderate size. Logarithms cost digits, so that form is
taken only where the formula as typed could leave the range of doubles.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import reduce
from itertools import islice

import sympy as sp

from eefsym.algebra.shapes import shape_of
from eefsym.codegen.plan.totals import HUGE, Largest, PlainProduct, PlainSum
from eefsym.codegen.stabilise.inert import (
    Apart,
    Larger,
    Magnitude,
    Preferred,
    Signum,
    Smaller,
    Stepwise,
)

# The formula runs as typed while no part can pass exp(this). The rest of the range is for weights.
_WIDEST = 600
# A fixed power up to this, or a number up to exp(this), is an ordinary weight.
_MILD = 16
# A definition with more nodes than this is not looked into.
MAX_DEFINED_NODES = 300
_GAMMAS = (sp.gamma, sp.factorial, sp.binomial, sp.RisingFactorial, sp.FallingFactorial, sp.beta)


@dataclass(frozen=True)
class Scaled:
    """`typed` = exp(`exponent`) `rest`. No step of it scales by more than exp(`extent`).

    `growths` counts the factors that can leave the range. `has_total` says that one is within a sum
    or product over a range, and `has_series` that one in a sum is no plain exponential.
    """

    typed: sp.Expr
    exponent: sp.Expr
    rest: sp.Expr
    extent: sp.Expr = sp.S.Zero
    growths: int = 0
    has_total: bool = False
    has_series: bool = False

    @property
    def height(self) -> sp.Expr:
        """The exponent as a finite shift. A term that is 0 gets the least, and so has no say."""
        return Larger(Smaller(self.exponent, HUGE * (2 * self._is_there - 1)), -HUGE)

    @property
    def _is_there(self) -> sp.Expr:
        return Magnitude(Signum(self.rest))

    def below(self, shift: sp.Expr) -> sp.Expr:
        """The value over exp(shift). A term that is 0 stays so, and an infinite one does too."""
        cap = 2 * _WIDEST * self._is_there
        return self.rest * sp.exp(Smaller(Stepwise(self.exponent) - shift, cap))


def within_range(expr: sp.Basic, only_series: bool) -> sp.Basic:
    """The same real number with no overflow on the way, or `expr` itself if it is in no danger."""
    is_logarithm = isinstance(expr, sp.log)
    inner = expr.args[0] if is_logarithm else expr
    if not (is_logarithm or isinstance(expr, sp.Mul | sp.Pow | sp.Sum | sp.Product)):
        return expr
    if not inner.has(sp.Sum, sp.Product) or shape_of(inner):
        return expr
    x = _scaled(inner)
    # A lone factor that is out of range takes the result with it, unless a root brings it back.
    may_return = is_logarithm or x.growths > 1 or (inner.is_Pow and not inner.exp.is_integer)
    if not (x.has_total and may_return) or (only_series and not x.has_series):
        return expr
    if is_logarithm:
        wide, typed = x.exponent + sp.log(x.rest, evaluate=False), sp.log(x.typed, evaluate=False)
    else:
        wide, typed = x.rest * sp.exp(x.height, evaluate=False), x.typed
    # Poles that cancel, as in binomial(-2, k), make the rest NaN, and are left to the typed form.
    margins = x.extent - _WIDEST, HUGE - Magnitude(x.rest)
    return Preferred(Stepwise(wide), typed, *map(Stepwise, margins))


def growing_definitions(definitions: Mapping[sp.Basic, sp.Basic]) -> dict[sp.Basic, sp.Basic]:
    """The named scalars that may be out of range, written out so that their growth can cancel."""
    found: dict[sp.Basic, sp.Basic] = {}
    for symbol, body in definitions.items():
        if not (symbol.is_Matrix or shape_of(body)):
            body = body.xreplace(found)
            excess = islice(sp.preorder_traversal(body), MAX_DEFINED_NODES, None)
            if next(excess, None) is None and _scaled(body).growths:
                found[symbol] = body
    return found


def _scaled(expr: sp.Expr) -> Scaled:
    found = None
    if shape_of(expr):
        pass
    elif expr.is_Mul or expr.is_Add:
        parts = [_scaled(arg) for arg in expr.args]
        found = _product(parts) if expr.is_Mul else _added(parts)
    elif isinstance(expr, sp.Sum):
        found = _summed(expr)
    elif expr.is_Pow and expr.exp.is_number and (base := _scaled(expr.base)).growths:
        found = _raised(base, expr.exp)
    elif isinstance(expr, sp.Piecewise):
        found = _by_cases(expr)
    elif not expr.has(sp.Determinant):  # A determinant has a logarithm of its own.
        found = _multiplied(expr) if isinstance(expr, sp.Product) else _factor(expr)
    if found and found.growths:
        return found
    return Scaled(expr, sp.S.Zero, expr if expr.is_Atom else Apart(expr))


def _factor(expr: sp.Expr) -> Scaled | None:
    if isinstance(expr, sp.exp):
        return _growing(expr, Apart(expr.args[0]), sp.S.One)
    if expr.is_number:
        is_far = expr.is_real and expr.is_nonzero and abs(sp.log(abs(expr.evalf()))) > _MILD**2
        return _growing(expr, sp.log(abs(expr).evalf(30)), sp.sign(expr)) if is_far else None
    if expr.is_Pow and not (expr.exp.is_number and abs(expr.exp) <= _MILD):
        if expr.base in (1, -1):
            return None
        base = _scaled(expr.base)
        logarithm, sign = base.exponent + _log_size(base.rest), _sign(base.rest)
        power = _growing(base.typed**expr.exp, expr.exp * logarithm, sign**expr.exp)
        return replace(_joined([base, power], power), extent=base.extent + power.extent)
    if isinstance(expr, sp.gamma):
        (x,) = expr.args
        if x.is_positive:
            return _growing(expr, sp.loggamma(x), sp.S.One)
        return _growing(expr, sp.loggamma(Larger(x, 1)), sp.gamma(Smaller(x, 1)))
    if isinstance(expr, _GAMMAS):
        parts = [_raised(_scaled(sp.gamma(x)), sp.S(power)) for x, power in _gammas_of(expr)]
        return replace(_product(parts), typed=expr)
    return None


def _gammas_of(expr: sp.Expr) -> list[tuple[sp.Expr, int]]:
    """The argument and the power of each gamma function in a factorial or one of its kin."""
    a, b = expr.args[0], expr.args[-1]
    return {
        sp.factorial: [(a + 1, 1)],
        sp.binomial: [(a + 1, 1), (b + 1, -1), (a - b + 1, -1)],
        sp.RisingFactorial: [(a + b, 1), (a, -1)],
        sp.FallingFactorial: [(a + 1, 1), (a - b + 1, -1)],
        sp.beta: [(a, 1), (b, 1), (a + b, -1)],
    }[expr.func]


def _growing(typed: sp.Expr, exponent: sp.Expr, rest: sp.Expr) -> Scaled:
    return Scaled(typed, exponent, rest, Magnitude(exponent), 1)


def _joined(parts: list[Scaled], whole: Scaled) -> Scaled:
    """The whole, with what is known of the growth of its parts."""
    return replace(
        whole,
        growths=sum(part.growths for part in parts),
        has_total=any(part.has_total for part in parts),
        has_series=any(part.has_series for part in parts),
    )


def _product(parts: list[Scaled]) -> Scaled:
    typed, rest = sp.Mul(*(x.typed for x in parts)), sp.Mul(*(x.rest for x in parts))
    exponent, extent = sp.Add(*(x.exponent for x in parts)), sp.Add(*(x.extent for x in parts))
    return _joined(parts, Scaled(typed, exponent, rest, extent))


def _raised(x: Scaled, power: sp.Expr) -> Scaled:
    exponent, extent = power * x.exponent, sp.Max(abs(power), 1) * x.extent
    return replace(x, typed=x.typed**power, exponent=exponent, rest=x.rest**power, extent=extent)


def _added(parts: list[Scaled]) -> Scaled | None:
    if not any(x.growths for x in parts):
        return None
    shift = reduce(Larger, (x.height for x in parts))
    typed, rest = sp.Add(*(x.typed for x in parts)), sp.Add(*(x.below(shift) for x in parts))
    return _joined(parts, Scaled(typed, shift, rest, sp.Add(*(x.extent for x in parts))))


def _by_cases(expr: sp.Piecewise) -> Scaled:
    parts, tests = [_scaled(piece) for piece, _ in expr.args], [test for _, test in expr.args]
    fields = zip(*((x.typed, x.exponent, x.rest, x.extent) for x in parts), strict=True)
    typed, exponent, rest, extent = (sp.Piecewise(*zip(f, tests, strict=True)) for f in fields)
    return _joined(parts, Scaled(typed, exponent, rest, extent))


def _summed(total: sp.Sum) -> Scaled | None:
    x, limits = _scaled(total.function), total.limits
    if not x.growths or total.has(Largest):  # Such a sum is shifted already.
        return None
    shift = Largest(Stepwise(x.height), *limits)
    return Scaled(
        PlainSum(x.typed, *limits),
        shift,
        PlainSum(Stepwise(x.below(shift)), *limits),
        Larger(Largest(Stepwise(x.extent), *limits), 0),  # The range may be empty.
        x.growths,
        has_total=True,
        has_series=x.has_series or x.growths > len(total.function.atoms(sp.exp)),
    )


def _multiplied(total: sp.Product) -> Scaled | None:
    """It counts as two growths, since its first factors may overflow and its last ones undo it."""
    if isinstance(total.function, sp.sign):
        return None
    x, limits = _scaled(total.function), total.limits
    logarithm = _log_size(x.rest)
    return Scaled(
        PlainProduct(x.typed, *limits),
        PlainSum(Stepwise(x.exponent + logarithm), *limits),
        PlainProduct(Stepwise(_sign(x.rest)), *limits),
        PlainSum(Stepwise(x.extent + Magnitude(logarithm)), *limits),
        2,
        has_total=True,
    )


def _sign(x: sp.Expr) -> sp.Expr:
    return sp.S.One if x.is_positive else Signum(x)


def _log_size(x: sp.Expr) -> sp.Expr:
    """log |x|, but 0 at 0. The sign carries that case, so that 0**0 stays 1."""
    if x.is_positive:
        return sp.log(x)
    return sp.log(Larger(Magnitude(x), 1 - Magnitude(Signum(x))))
