"""Random well-shaped expressions, with rewritings that keep their value and slips that may not."""

import sympy as sp
from sympy import Q

from eefsym.algebra.build import (
    add,
    adjoint,
    det,
    inv,
    kron,
    mul,
    neg,
    power,
    rebuild,
    sub,
    trace,
    transpose,
)
from eefsym.algebra.shapes import shape_of

n, p = sp.symbols("n p", integer=True, positive=True)
a, b = sp.symbols("a b", real=True)
c, s = sp.symbols("c s", positive=True)
k, z = sp.Symbol("k", integer=True), sp.Symbol("z")
UNIT = sp.S.One
EXPONENTS = (2, 2, 3, n, n - p, sp.S.Half, sp.S.Half, -sp.S.Half, a, n / 2, k, n * (n + 1) / 2)
SYMBOLS = {
    shape: [sp.MatrixSymbol(name, *shape) for name in names]
    for shape, names in {
        (n, n): "AB",
        (p, p): "D",
        (n, p): "HG",
        (p, n): "K",
        (n, UNIT): "xy",
        (p, UNIT): "w",
    }.items()
}
(A, B), (D,), (H, G), (K,), (x, y), (w,) = SYMBOLS.values()


_WHOLE = (sp.MatrixSymbol, sp.Identity, sp.OneMatrix, sp.BlockMatrix, sp.Piecewise, sp.Max)


def _equation(lhs, rhs):
    return sp.Eq(lhs, rhs, evaluate=False)


GIVENS = [
    *(predicate(M) for predicate in (Q.symmetric, Q.positive_definite) for M in (A, B, D)),
    *(Q.orthogonal(B), Q.invertible(A), Q.diagonal(A), Q.diagonal(B), Q.fullrank(H)),
    *(a > 0, a >= 0, a > b, a < 1, c > s, c <= 1, sp.Ne(a, b), sp.Eq(a * b, 0)),
    _equation(mul(A, A), A),
    _equation(mul(A, A), sp.ZeroMatrix(n, n)),
    _equation(mul(A, B), mul(B, A)),
    _equation(transpose(B), neg(B)),
    _equation(mul(transpose(H), H), sp.Identity(p)),
    _equation(mul(transpose(H), G), sp.ZeroMatrix(p, p)),
    _equation(mul(H, K, H), H),
    _equation(mul(K, H), sp.Identity(p)),
    _equation(mul(A, x), mul(a, x)),
    _equation(mul(a, A), sp.ZeroMatrix(n, n)),
    _equation(trace(mul(transpose(x), x)), 1),
    _equation(y, mul(H, w)),
]
SIZE_GIVENS = [n > p, n >= p, n <= p, n > 1]
COMPLEX_GIVENS = [Q.hermitian(A), Q.unitary(B), Q.hermitian(D), Q.real(H), Q.real(x)]


class Expressions:
    """Draws expressions over the symbols above from a `random.Random`."""

    def __init__(self, random, matrix_exponents=(2, 2, 2, 3, -2, p, k)):
        self.random, self.matrix_exponents = random, matrix_exponents
        self.is_complex = random.random() < 0.15

    def any(self, depth):
        if self.random.random() < 0.5:
            return self.scalar(depth)
        return self.matrix(*self.random.choice([(n, n), (n, n), (n, p), (n, UNIT)]), depth)

    def givens(self, expr):
        """A few givens, each about something in the expression."""
        used = expr.free_symbols | {n, p}
        pool = GIVENS + COMPLEX_GIVENS * self.is_complex
        relevant = [given for given in pool if given.free_symbols & used - {n, p}]
        count = self.random.choice((0, 0, 1, 1, 2))
        return self.random.sample(relevant + SIZE_GIVENS, count)

    def matrix(self, rows, cols, depth):
        if depth <= 0:
            return self._leaf(rows, cols)
        inner = self.random.choice((n, n, p, UNIT))

        def part(rows=rows, cols=cols):
            return self.matrix(rows, cols, depth - self.random.choice((1, 1, 2)))

        forms = [
            lambda: add(part(), part()),
            lambda: sub(part(), part()),
            lambda: mul(part(rows, inner), part(inner, cols)),
            lambda: mul(part(rows, rows), part()),
            lambda: mul(self.scalar(depth - 2), part()),
            lambda: (adjoint if self.is_complex else transpose)(part(cols, rows)),
            lambda: transpose(part(cols, rows)),
        ]
        if rows == cols:
            forms += [
                lambda: inv(part()),
                lambda: inv(add(mul(self.scalar(0), sp.Identity(rows)), part())),
                lambda: power(part(), self.random.choice(self.matrix_exponents)),
            ]
        return self.random.choice(forms)()

    def scalar(self, depth):
        if depth <= 0:
            usual = (a, a, b, c, c, s, n, p, 1, 2, -1, sp.S.Half)
            return sp.sympify(self.random.choice(usual * 2 + (k, z) + (z, sp.I) * self.is_complex))

        def part():
            return self.scalar(depth - self.random.choice((1, 1, 2)))

        def real():
            return sp.re(part(), evaluate=False) if self.is_complex else part()

        forms = [
            lambda: trace(self._square(depth)),
            lambda: trace(self._square(depth)),
            lambda: det(self._square(depth)),
            lambda: sp.log(det(self._square(depth - 1)), evaluate=False),
            lambda: add(part(), part()),
            lambda: sub(part(), part()),
            lambda: mul(part(), part()),
            lambda: mul(part(), inv(part())),
            lambda: power(part(), self.random.choice(EXPONENTS)),
            lambda: self.random.choice((sp.log, sp.log, sp.exp, sp.Abs))(real(), evaluate=False),
        ]
        if self.random.random() < 0.04:
            first, second = self.random.sample((a, b, c, 1, n, trace(A)), 2)
            test = self.random.choice((sp.Gt, sp.Ge, sp.Eq))(first, second)
            branches = (part(), test), (part(), True)
            return self.random.choice((sp.Max(first, second), sp.Piecewise(*branches)))
        return self.random.choice(forms)()

    def _square(self, depth):
        kind = self.random.random()
        if kind < 0.08:
            return kron(self.matrix(n, n, depth - 2), self.matrix(p, p, depth - 2))
        if kind < 0.16:
            return sp.BlockMatrix([[self.matrix(i, j, depth - 3) for j in (n, p)] for i in (n, p)])
        size = self.random.choice((n, n, n, p, UNIT))
        return self.matrix(size, size, depth - 1)

    def _leaf(self, rows, cols):
        if rows == cols == UNIT:
            return mul(self._leaf(UNIT, n), self._leaf(n, UNIT))
        if rows == UNIT:
            return transpose(self._leaf(cols, rows))
        kind = self.random.random()
        if kind < 0.1:
            return sp.OneMatrix(rows, cols)
        if kind < 0.25 and rows == cols:
            return sp.Identity(rows)
        return self.random.choice(SYMBOLS[rows, cols])


def rewritten(expr, random, steps):
    """An expression with the same value wherever both are defined."""
    for _ in range(steps):
        expr = _changed(expr, random, _equal_forms)
    return expr


def slipped(expr, random):
    """The expression with one plausible mistake, which now and then is no mistake."""
    return _changed(expr, random, _wrong_forms)


def _changed(expr, random, forms):
    """Replace one subexpression, chosen at random among those that have another form."""
    places = list(_places(expr))
    random.shuffle(places)
    for path, node in places:
        if options := list(forms(node)):
            return _replaced(expr, path, random.choice(options))
    return expr


def _places(node, path=()):
    yield path, node
    if isinstance(node, sp.Pow | sp.MatPow):
        yield from _places(node.base, (*path, 0))
    elif not isinstance(node, _WHOLE):
        for index, arg in enumerate(node.args):
            yield from _places(arg, (*path, index))


def _replaced(node, path, new):
    if not path:
        return new
    args = list(node.args)
    args[path[0]] = _replaced(args[path[0]], path[1:], new)
    return sp.re(*args, evaluate=False) if isinstance(node, sp.re) else rebuild(node, args)


def _is_square(node):
    shape = shape_of(node)
    return bool(shape) and shape[0] == shape[1]


def _halves(node, kind):
    """A sum or product as two parts; None if it is something else."""
    if not isinstance(node, kind):
        return None
    join = add if kind is sp.Add else mul
    return join(*node.args[:-1]), node.args[-1]


def _equal_forms(node):
    operand = node.args[0] if node.args else None
    factors, terms = _halves(operand, sp.Mul), _halves(operand, sp.Add)
    chain = factors and all(map(shape_of, factors))
    match node:
        case sp.Transpose() | sp.Adjoint():
            flip = transpose if isinstance(node, sp.Transpose) else adjoint
            if factors:
                yield mul(*map(flip, reversed(factors)))
            if terms:
                yield add(*map(flip, terms))
            if isinstance(operand, sp.MatPow):
                yield power(flip(operand.base), operand.exp)
        case sp.Inverse():
            yield from _inverse_forms(operand, factors, terms)
        case sp.MatPow() | sp.Pow() if node.exp.is_Integer and node.exp > 1:
            yield mul(node.base, power(node.base, node.exp - 1))
        case sp.Mul() if sums := _halves(node.args[-1], sp.Add):
            yield add(*(mul(*node.args[:-1], term) for term in sums))
        case sp.Trace():
            yield trace(transpose(operand))
            if chain:
                yield trace(mul(*reversed(factors)))
            if terms:
                yield add(*map(trace, terms))
            if isinstance(operand, sp.KroneckerProduct):
                yield mul(*map(trace, operand.args))
        case sp.Determinant():
            yield from _determinant_forms(operand, factors, terms)
        case sp.log() if factors:
            yield add(*(sp.log(factor, evaluate=False) for factor in factors))
        case sp.exp() if terms:
            yield mul(*(sp.exp(term, evaluate=False) for term in terms))
        case sp.Abs() if factors:
            yield mul(*(sp.Abs(factor, evaluate=False) for factor in factors))
        case sp.MatrixSymbol() if node.rows == n:
            yield mul(inv(add(sp.Identity(n), mul(c, A))), add(node, mul(c, A, node)))


def _inverse_forms(operand, factors, terms):
    if factors and all(_is_square(factor) or not shape_of(factor) for factor in factors):
        yield mul(*map(inv, reversed(factors)))
    if terms:
        first, second = terms
        yield sub(inv(first), mul(inv(first), second, inv(operand)))
        yield mul(inv(first), inv(add(inv(first), inv(second))), inv(second))
        if (pair := _halves(second, sp.Mul)) and all(map(shape_of, pair)):
            left, right = pair
            core = add(sp.Identity(right.rows), mul(right, inv(first), left))
            yield sub(inv(first), mul(inv(first), left, inv(core), right, inv(first)))


def _determinant_forms(operand, factors, terms):
    yield det(transpose(operand))
    if factors and all(map(_is_square, factors)):
        yield mul(*map(det, factors))
    if factors and not shape_of(factors[0]):
        yield mul(power(factors[0], operand.rows), det(factors[1]))
    if isinstance(operand, sp.MatPow):
        yield power(det(operand.base), operand.exp)
    if terms and (pair := _halves(terms[1], sp.Mul)) and all(map(shape_of, pair)):
        core = add(sp.Identity(pair[1].rows), mul(pair[1], inv(terms[0]), pair[0]))
        yield mul(det(terms[0]), det(core))
    if isinstance(operand, sp.BlockMatrix):
        top, right, left, bottom = operand.blocks
        yield mul(det(top), det(sub(bottom, mul(left, inv(top), right))))


def _wrong_forms(node):
    operand = node.args[0] if node.args else None
    factors = _halves(operand, sp.Mul)
    if (own := _halves(node, sp.Mul)) and all(map(_is_square, own)):
        yield mul(*reversed(own))
    match node:
        case sp.Symbol():
            yield {n: p, p: n, a: b, b: sp.Abs(b), c: s, s: sp.Max(s, 1)}.get(node, sp.Abs(node))
        case sp.Piecewise():
            yield from (value for value, _ in node.args)
        case sp.Max():
            yield from node.args
        case sp.MatrixSymbol() if _is_square(node):
            yield from (transpose(node), mul(node, node), inv(transpose(node)))
        case sp.MatrixSymbol() if node.rows == n:
            yield from (mul(H, K, node), mul(H, inv(mul(transpose(H), H)), transpose(H), node))
        case sp.Identity() if node.rows == n:
            yield from (mul(H, K), mul(H, transpose(H)), mul(transpose(B), B))
        case sp.Transpose() | sp.Adjoint():
            yield (adjoint if isinstance(node, sp.Transpose) else transpose)(operand)
            yield from [operand] * _is_square(node)
        case sp.Determinant():
            yield from (sp.Abs(node, evaluate=False), det(neg(operand)), sp.S.Zero)
            if factors and all(map(shape_of, factors)):
                yield det(mul(*reversed(factors)))
        case sp.Trace():
            yield from (sp.Abs(node, evaluate=False), det(operand))
        case sp.Abs():
            yield operand
        case sp.Pow() if isinstance(operand, sp.Pow):
            yield power(operand.base, operand.exp * node.exp)
        case sp.Pow():
            yield power(power(operand, 2), node.exp / 2)
            yield power(sp.Abs(operand, evaluate=False), node.exp)
