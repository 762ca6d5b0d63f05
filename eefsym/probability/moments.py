"""The mean of a polynomial in a Gaussian vector x = m + z, by Isserlis' theorem.

The polynomial is multiplied out into words. Each word is cut, on the side where z has size 1, into
strands; pairing two z's joins their strands through the covariance, or closes one into a trace.

A word is a tuple of letters, a letter is a number, and its negative is its transpose.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import reduce

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from eefsym.algebra import build
from eefsym.algebra.shapes import describe, same_shape, shape_of
from eefsym.algebra.tidy import product, selector, transpose, zero_like
from eefsym.errors import LimitError, UnsupportedError
from eefsym.probability.gaussian import Gaussian

MAX_DEGREE = 12
MAX_TERMS = 20_000

Word = tuple[int, ...]
Words = tuple[Word, ...]
Monomial = tuple[Words, Word]  # a product of traces, times a matrix word unless that is empty
Polynomial = dict[Monomial, sp.Basic]

# Columns with a special meaning. A matrix W is treated as the scalar ROW' W COLUMN.
Z, Z_CONJUGATE, ROW, COLUMN = 1, 2, 3, 4
_RANDOM = (Z, Z_CONJUGATE)


def polynomial_mean(expr: sp.Basic, x: sp.Basic, law: Gaussian) -> sp.Basic:
    """The mean of a scalar or matrix polynomial in x, as a sum that is not yet simplified."""
    moments = _Moments(x, law)
    shape = shape_of(expr)
    if shape:
        top, bottom = (moments.letter(sp.Identity(size)) for size in shape)
    terms = []
    for (traces, word), scale in moments.expand(expr).items():
        outer = _cut((-ROW, top, *word, bottom, COLUMN)) if shape else []
        strands = [*outer, *[strand for loop in traces for strand in _cut(_opened(loop))]]
        for paired, count in moments.pairings(_in_order(strands)).items():
            terms.append(product(count * scale, *moments.factors(paired)))
    return build.add(*terms) if terms else zero_like(expr)


class _Moments:
    def __init__(self, x: sp.Basic, law: Gaussian) -> None:
        self.x, self.law = x, law
        self._matrices: list[sp.Basic] = [sp.nan] * (COLUMN + 1)
        self._pairings: dict[Words, Counter[Words]] = {}

    def letter(self, matrix: sp.Basic) -> int:
        if isinstance(matrix, sp.Transpose):
            return -self.letter(matrix.arg)
        if matrix not in self._matrices:
            self._matrices.append(matrix)
        return self._matrices.index(matrix)

    def matrix(self, word: Word) -> sp.Basic:
        letters = [(self._matrices[abs(letter)], letter < 0) for letter in word]
        return product(*[transpose(value) if flipped else value for value, flipped in letters])

    def expand(self, node: sp.Basic) -> Polynomial:
        if not node.has(self.x):
            return self._constant(node)
        match node:
            case _ if node == self.x:
                z: Polynomial = {((), (Z,)): sp.S.One}
                parts = [self._as(node, z), self._as(node, self._summands(self.law.mean))]
                return _sum(parts)
            case sp.Add():
                parts = [self.expand(a) if a.has(self.x) else self._summands(a) for a in node.args]
                return _sum(self._as(node, part) for part in parts)
            case sp.Mul():
                return reduce(_times, map(self.expand, node.args))
            case sp.Pow() | sp.MatPow() if node.exp.is_Integer and node.exp > 0:
                return self._power(node.base, int(node.exp))
            case sp.Transpose():
                return _transposed(self.expand(node.arg))
            case sp.Adjoint():
                return _transposed(self._conjugate(self.expand(node.arg)))
            case sp.conjugate():
                return self._conjugate(self.expand(node.args[0]))
            case sp.re() | sp.im():
                whole = self.expand(node.args[0])
                half = sp.S.Half if isinstance(node, sp.re) else -sp.I / 2
                part = _times({((), ()): half}, whole)
                return _sum([part, self._conjugate(part)])
            case sp.Trace() | sp.Determinant() if type(node) is sp.Trace or _is_unit(node.arg):
                return self._as(node, self.expand(node.arg))
            case sp.BlockMatrix():
                return self._grid(node.blocks.tolist())
            case sp.MatrixBase():
                return self._grid(node.tolist())
            case MatrixElement() if all(i.is_Integer for i in (*node.parent.shape, *node.args[1:])):
                row, col = (
                    sp.ImmutableMatrix.eye(size)[:, index]
                    for size, index in zip(node.parent.shape, node.args[1:], strict=True)
                )
                return self.expand(build.trace(build.mul(row.T, node.parent, col)))
        raise UnsupportedError(
            f"cannot take the mean of {describe(node)}: it is no polynomial in {self.x}"
        )

    def pairings(self, strands: Words) -> Counter[Words]:
        """What is left once every z is paired, and in how many ways."""
        if strands not in self._pairings:
            ends = sum(abs(letter) in _RANDOM for strand in strands for letter in strand)
            if ends > MAX_DEGREE:
                raise self._too_high()
            found = Counter([] if ends else [strands])
            for joined in self._first_pairs(strands) if ends and ends % 2 == 0 else ():
                found.update(self.pairings(_in_order(joined)))
            if len(found) > MAX_TERMS:
                raise LimitError(f"the mean has more than {MAX_TERMS} terms")
            self._pairings[strands] = found
        return self._pairings[strands]

    def factors(self, strands: Words) -> Iterator[sp.Basic]:
        """The traces, then the matrix, that paired strands stand for."""
        left: Word = ()
        right: Word = ()
        for strand in strands:
            strand = _flipped(strand) if ROW in strand or -COLUMN in strand else strand
            if -ROW in strand:
                left = strand
            elif COLUMN in strand:
                right = strand
            else:
                yield build.trace(self.matrix(strand))
        if left:
            yield self.matrix((left + right)[1:-1])

    def _first_pairs(self, strands: Words) -> Iterator[list[Word]]:
        """The strands after one chosen z is paired with each of the others."""
        ways = ((i, way) for i, strand in enumerate(strands) for way in (strand, _flipped(strand)))
        index, first = next((i, way) for i, way in ways if way[-1] in _RANDOM)
        rest = [*strands[:index], *strands[index + 1 :]]
        if link := self._link(first[-1], first[0]):
            yield [*rest, (*first[1:-1], link)]
        for i, strand in enumerate(rest):
            for second in (strand, _flipped(strand)):
                if link := self._link(first[-1], second[0]):
                    yield [*rest[:i], *rest[i + 1 :], (*first[:-1], link, *second[1:])]

    def _link(self, column: int, row: int) -> int:
        """The letter for the mean of column * row, or 0 if that is zero or `row` is no z."""
        if -row not in _RANDOM or (self.law.circular and column == -row):
            return 0
        return self.letter(self.law.cov) * (1 if column == Z else -1)

    def _constant(self, node: sp.Basic) -> Polynomial:
        factors = node.args if isinstance(node, sp.MatMul) else [node]
        if any(factor is sp.S.Zero or isinstance(factor, sp.ZeroMatrix) for factor in factors):
            return {}
        word = tuple(self.letter(factor) for factor in factors if shape_of(factor))
        return {((), word): build.mul(*[factor for factor in factors if not shape_of(factor)])}

    def _summands(self, node: sp.Basic) -> Polynomial:
        """A constant term by term, so that the mean in x - m cancels."""
        if isinstance(node, sp.MatAdd):
            return _sum(map(self._summands, node.args))
        if isinstance(node, sp.MatMul) and sum(bool(shape_of(arg)) for arg in node.args) == 1:
            return reduce(_times, map(self._summands, node.args))
        return self._constant(node)

    def _as(self, node: sp.Basic, polynomial: Polynomial) -> Polynomial:
        """Traces where the node is a scalar, and matrix words where it is a matrix."""
        if shape_of(node):
            one = (self.letter(sp.Identity(1)),)
            return _sum({(t, word or one): c} for (t, word), c in polynomial.items())
        return _sum(self._traced(*monomial, c) for monomial, c in polynomial.items())

    def _traced(self, traces: Words, word: Word, scale: sp.Basic) -> Polynomial:
        if any(abs(letter) in _RANDOM for letter in word):
            return {(tuple(sorted([*traces, word])), ()): scale}
        return {(traces, ()): build.mul(scale, build.trace(self.matrix(word)))}

    def _power(self, base: sp.Basic, count: int) -> Polynomial:
        if count > MAX_DEGREE:
            raise self._too_high()
        if isinstance(base, sp.Abs) and count % 2 == 0:
            inner = self.expand(build.as_scalar(base.args[0]))
            return reduce(_times, [inner, self._conjugate(inner)] * (count // 2))
        return reduce(_times, [self.expand(base)] * count)

    def _conjugate(self, polynomial: Polynomial) -> Polynomial:
        def letter(old: int) -> int:
            if abs(old) in _RANDOM:
                new = Z + Z_CONJUGATE - abs(old) if self.law.circular else Z
            else:
                new = self.letter(transpose(build.adjoint(self._matrices[abs(old)])))
            return new if old > 0 else -new

        def word(old: Word) -> Word:
            return tuple(map(letter, old))

        return {
            (tuple(sorted(map(word, traces))), word(outer)): sp.conjugate(scale)
            for (traces, outer), scale in polynomial.items()
        }

    def _grid(self, rows: list[list[sp.Basic]]) -> Polynomial:
        rows = [[c if shape_of(c) else product(c, sp.Identity(1)) for c in row] for row in rows]
        heights, widths = [row[0].shape[0] for row in rows], [cell.shape[1] for cell in rows[0]]
        return _sum(
            self.expand(build.mul(selector(heights, i), cell, transpose(selector(widths, j))))
            for i, row in enumerate(rows)
            for j, cell in enumerate(row)
        )

    def _too_high(self) -> LimitError:
        return LimitError(f"cannot take a mean of degree more than {MAX_DEGREE} in {self.x}")


def _sum(parts: Iterable[Polynomial]) -> Polynomial:
    scales: dict[Monomial, list[sp.Basic]] = {}
    for part in parts:
        for monomial, scale in part.items():
            scales.setdefault(monomial, []).append(scale)
    sums = {monomial: build.add(*terms) for monomial, terms in scales.items()}
    return {monomial: scale for monomial, scale in sums.items() if scale != 0}


def _times(first: Polynomial, second: Polynomial) -> Polynomial:
    if len(first) * len(second) > MAX_TERMS:
        raise LimitError(f"the polynomial has more than {MAX_TERMS} terms")
    return _sum(
        {(tuple(sorted(traces + more)), word + after): build.mul(scale, factor)}
        for (traces, word), scale in first.items()
        for (more, after), factor in second.items()
    )


def _transposed(polynomial: Polynomial) -> Polynomial:
    return {(traces, _flipped(word)): scale for (traces, word), scale in polynomial.items()}


def _flipped(word: Word) -> Word:
    return tuple(-letter for letter in reversed(word))


def _is_unit(matrix: sp.Basic) -> bool:
    return same_shape(shape_of(matrix), None)


def _opened(loop: Word) -> Word:
    """A rotation of a traced word that is 1 x 1."""
    index = next(i for i, letter in enumerate(loop) if abs(letter) in _RANDOM)
    index += loop[index] > 0
    return loop[index:] + loop[:index]


def _cut(word: Word) -> list[Word]:
    """Cut a 1 x 1 word after each column z, and before each row z'."""
    cuts = [i + (letter > 0) for i, letter in enumerate(word) if abs(letter) in _RANDOM]
    spans = zip([0, *cuts], [*cuts, len(word)], strict=True)
    return [word[start:stop] for start, stop in spans if start < stop]


def _in_order(strands: list[Word]) -> Words:
    return tuple(sorted(max(strand, _flipped(strand)) for strand in strands))
