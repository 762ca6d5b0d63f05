"""The sum of an expression over all unit vectors e, by `sum e = 1` and `sum e e' = I`."""

from dataclasses import dataclass
from functools import reduce

import sympy as sp

from eefsym.algebra import build
from eefsym.algebra.shapes import shape_of
from eefsym.errors import LimitError, UnsupportedError

MAX_TERMS = 2_000

Word = tuple[sp.Basic, ...]


@dataclass(frozen=True)
class _Term:
    """A product of scalars free of e, of traces of words, and of one open word."""

    scalars: Word = ()
    traces: tuple[Word, ...] = ()
    word: Word = ()

    def times(self, other: "_Term") -> "_Term":
        return _Term(
            self.scalars + other.scalars, self.traces + other.traces, self.word + other.word
        )


def sum_over_units(expr: sp.Basic, unit: sp.MatrixSymbol) -> sp.Basic:
    """The sum of `expr`, a polynomial of degree at most two in `unit`, over the unit vectors.

    >>> n = sp.Symbol("n", integer=True, positive=True)
    >>> e, x = sp.MatrixSymbol("e", n, 1), sp.MatrixSymbol("x", n, 1)
    >>> sum_over_units(sp.Trace(e.T * x) ** 2, e)
    Trace(x.T*x)
    """
    return build.add(*(_contract(term, unit) for term in _expand(expr, unit)))


def _expand(expr: sp.Basic, unit: sp.Basic) -> list[_Term]:
    if expr == unit or not expr.has(unit):
        return [_Term(word=(expr,)) if shape_of(expr) else _Term(scalars=(expr,))]
    match expr:
        case sp.Add():
            return [term for arg in expr.args for term in _expand(arg, unit)]
        case sp.Mul():
            return reduce(_multiply, (_expand(arg, unit) for arg in expr.args))
        case sp.Pow() | sp.MatPow() if expr.exp == 2:
            return _multiply(*[_expand(expr.base, unit)] * 2)
        case sp.Trace():
            terms = _expand(expr.arg, unit)
            return [_Term(term.scalars, (*term.traces, term.word)) for term in terms]
        case sp.Transpose():
            terms = _expand(expr.arg, unit)
            return [_Term(t.scalars, t.traces, _reversed(t.word)) for t in terms]
        case sp.Adjoint() | sp.conjugate():
            return [_adjoint(term, unit) for term in _expand(expr.args[0], unit)]
    raise UnsupportedError("a sum is read only if its terms are at most quadratic in the entries")


def _multiply(left: list[_Term], right: list[_Term]) -> list[_Term]:
    if len(left) * len(right) > MAX_TERMS:
        raise LimitError(f"a sum expands to more than {MAX_TERMS:,} terms")
    return [first.times(second) for first in left for second in right]


def _transposed(factor: sp.Basic) -> sp.Basic:
    return factor.arg if isinstance(factor, sp.Transpose) else build.transpose(factor)


def _reversed(word: Word) -> Word:
    return tuple(map(_transposed, reversed(word)))


def _adjoint(term: _Term, unit: sp.Basic) -> _Term:
    def word(factors: Word) -> Word:
        return tuple(_transposed(f) if f.has(unit) else build.adjoint(f) for f in factors[::-1])

    scalars = tuple(s if s.is_real else build.adjoint(s) for s in term.scalars)
    return _Term(scalars, tuple(map(word, term.traces)), word(term.word))


def _contract(term: _Term, unit: sp.MatrixSymbol) -> sp.Basic:
    row = build.transpose(unit)
    count = sum(factor in (unit, row) for word in (*term.traces, term.word) for factor in word)
    if count > 2:
        raise UnsupportedError(
            "a sum of products of three or more indexed factors is not supported"
        )
    if count < 2:
        ones = sp.OneMatrix(unit.rows, 1)
        parts = [*(build.trace(build.mul(*word)) for word in term.traces), *term.word]
        product = build.mul(*term.scalars, *parts)
        return build.substitute(product, {unit: ones}) if count else build.mul(unit.rows, product)

    # Cut the words at e and e'. The inner pieces are 1 x 1, so they commute and may be transposed.
    scalars = list(term.scalars)
    inner: list[Word] = []
    for word in term.traces:
        pieces = _cut(word, unit, row)
        inner += [pieces[-1] + pieces[0], *pieces[1:-1]] if pieces[1:] else pieces
    first, *others = _cut(term.word, unit, row)
    last = others.pop() if others else ()
    for piece in inner + others:
        ends = piece[:1] == (row,), piece[-1:] == (unit,)
        if all(ends):
            scalars.append(build.trace(_product(piece[1:-1], unit)))
        elif not any(ends):
            scalars.append(build.trace(build.mul(*piece)))
    loose = [p for p in inner + others if (p[:1] == (row,)) != (p[-1:] == (unit,))]
    columns = [p[1:] if p[0] == row else _reversed(p[:-1]) for p in loose]
    if first[-1:] == (unit,):
        first = first[:-1] + (columns.pop() if columns else ())
        if not loose:
            first, last = (), (_product(first + last[1:], unit),)
    elif last[:1] == (row,):
        last = _reversed(columns.pop()) + last[1:]
    if columns:
        scalars.append(build.trace(build.mul(*_reversed(columns[0]), *columns[1])))
    return build.mul(*scalars, *first, *last)


def _cut(word: Word, unit: sp.Basic, row: sp.Basic) -> list[Word]:
    """Cut after each e and before each e'."""
    pieces: list[Word] = [()]
    for factor in word:
        if factor == row:
            pieces.append(())
        pieces[-1] += (factor,)
        if factor == unit:
            pieces.append(())
    return pieces


def _product(word: Word, unit: sp.MatrixSymbol) -> sp.Basic:
    return build.mul(*word) if word else sp.Identity(unit.rows)
