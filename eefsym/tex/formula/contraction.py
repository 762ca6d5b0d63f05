"""The sum of an expression over all unit vectors e, by `sum e = 1` and `sum e e' = I`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

import sympy as sp

from eefsym.algebra import build
from eefsym.algebra.shapes import shape_of
from eefsym.errors import LimitError, UnsupportedError

MAX_TERMS = 2_000

Word = tuple[sp.Basic, ...]
Diagonal = Callable[[sp.Basic], sp.Basic]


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


def sum_over_units(expr: sp.Basic, unit: sp.MatrixSymbol, diagonal: Diagonal) -> sp.Basic:
    """The sum of `expr`, a polynomial in `unit`, over the unit vectors.

    Past the second degree, (e'v) e becomes diag(v) e, with `diagonal(v)` for diag(v).

    >>> n = sp.Symbol("n", integer=True, positive=True)
    >>> e, x = sp.MatrixSymbol("e", n, 1), sp.MatrixSymbol("x", n, 1)
    >>> sum_over_units(sp.Trace(e.T * x) ** 2, e, sp.DiagMatrix)
    Trace(x.T*x)
    """
    terms = (_quadratic(term, unit, diagonal) for term in _expand(expr, unit))
    return build.add(*(_contract(term, unit) for term in terms))


def _expand(expr: sp.Basic, unit: sp.Basic) -> list[_Term]:
    if expr == unit or not expr.has(unit):
        return [_Term(word=(expr,)) if shape_of(expr) else _Term(scalars=(expr,))]
    match expr:
        case sp.Add():
            return [term for arg in expr.args for term in _expand(arg, unit)]
        case sp.Mul():
            return reduce(_multiply, (_expand(arg, unit) for arg in expr.args))
        case sp.Pow() | sp.MatPow() if expr.exp in (2, 3, 4):
            return reduce(_multiply, [_expand(expr.base, unit)] * expr.exp)
        case sp.Trace():
            terms = _expand(expr.arg, unit)
            return [_Term(term.scalars, (*term.traces, term.word)) for term in terms]
        case sp.Transpose():
            terms = _expand(expr.arg, unit)
            return [_Term(t.scalars, t.traces, _reversed(t.word)) for t in terms]
        case sp.Adjoint() | sp.conjugate():
            return [_adjoint(term, unit) for term in _expand(expr.args[0], unit)]
    raise UnsupportedError("a sum is read only if its terms are polynomials in the entries")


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


def _degree(term: _Term, unit: sp.Basic) -> int:
    return sum(factor.has(unit) for word in (*term.traces, term.word) for factor in word)


def _quadratic(term: _Term, unit: sp.MatrixSymbol, diagonal: Diagonal) -> _Term:
    """Move entries e'v into diagonal matrices until e stands twice at most."""
    row = build.transpose(unit)
    while _degree(term, unit) > 2:
        entries = [(word, _reversed(word) if word[-1] == unit else word) for word in term.traces]
        vectors = [(word, e[1:]) for word, e in entries if e[0] == row and _is_free(e[1:], unit)]
        if not vectors:
            raise UnsupportedError("this sum of three or more indexed factors is not supported")
        chosen, vector = min(vectors, key=lambda pair: len(pair[1]))
        matrix = diagonal(build.mul(*vector))
        words = [*term.traces, term.word]
        words.remove(chosen)
        at, cut = next((i, j) for i, w in enumerate(words) for j, f in enumerate(w) if f.has(unit))
        cut += words[at][cut] == row
        words[at] = (*words[at][:cut], matrix, *words[at][cut:])
        term = _Term(term.scalars, tuple(words[:-1]), words[-1])
    return term


def _is_free(word: Word, unit: sp.Basic) -> bool:
    return not any(factor.has(unit) for factor in word)


def _contract(term: _Term, unit: sp.MatrixSymbol) -> sp.Basic:
    row, count = build.transpose(unit), _degree(term, unit)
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
