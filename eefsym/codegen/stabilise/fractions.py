"""Factor rational functions of plain symbols with FLINT. SymPy's own way is slow, and random."""

import sympy as sp
from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx


def in_factors(expr: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    """A number, and a product of powers of irreducible polynomials.

    >>> x, y = sp.symbols("x y")
    >>> in_factors(y / 2 - x**2 / (2 * y))
    (-1/2, (x - y)*(x + y)/y)
    """
    symbols = sorted(expr.free_symbols, key=str)
    (a, top), (b, bottom) = (_factors(side, symbols) for side in _lowest_terms(expr, symbols))
    return a / b, top / bottom


def expanded_over_factors(expr: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    """The numerator multiplied out, and the denominator in factors."""
    symbols = sorted(expr.free_symbols, key=str)
    top, bottom = _lowest_terms(expr, symbols)
    number, product = _factors(bottom, symbols)
    return _written(top, symbols) / number, product


def _lowest_terms(expr: sp.Expr, symbols: list[sp.Symbol]) -> tuple[fmpq_mpoly, fmpq_mpoly]:
    # Over the integers, python-flint 0.9 overflows when it sorts factors with long coefficients.
    ring = fmpq_mpoly_ctx.get(("x", len(symbols)), "lex")
    one = ring.constant(1)

    def visit(node: sp.Expr) -> tuple[fmpq_mpoly, fmpq_mpoly]:
        if node.is_Symbol:
            return ring.gen(symbols.index(node)), one
        if node.is_Rational:
            return ring.constant(node.p), ring.constant(node.q)
        if node.is_Pow:
            (a, b), power = visit(node.base), abs(int(node.exp))
            return (a**power, b**power) if node.exp > 0 else (b**power, a**power)
        (a, b), *others = map(visit, node.args)
        for c, d in others:
            a, b = a * d + c * b if node.is_Add else a * c, b * d
            if not b.is_zero():
                common = a.gcd(b)
                a, b = a / common, b / common
        return a, b

    return visit(expr)


def _factors(polynomial: fmpq_mpoly, symbols: list[sp.Symbol]) -> tuple[sp.Expr, sp.Expr]:
    content, factors = polynomial.factor()
    powers = (_written(factor, symbols) ** int(times) for factor, times in factors)
    return _rational(content), sp.Mul(*powers)


def _written(polynomial: fmpq_mpoly, symbols: list[sp.Symbol]) -> sp.Expr:
    terms = (
        sp.Mul(_rational(number), *(x ** int(n) for x, n in zip(symbols, powers, strict=True) if n))
        for powers, number in polynomial.terms()
    )
    return sp.Add(*terms)


def _rational(number: fmpq) -> sp.Rational:
    return sp.Rational(int(number.p), int(number.q))
