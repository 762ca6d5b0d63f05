"""One exact instance, and random polynomials and true facts about it.

A caller asks for what a rule needs, such as a projector or a fact that a polynomial is zero. Now
and then it gets a near miss instead: another kind of matrix, another shape, a weaker fact, or the
right kind of fact about something else. Every fact is true at the instance, so a sound rule can
only reject it or conclude something true.
"""

from functools import reduce
from itertools import pairwise

from flint import fmpq

from eefsym.exact import matrices, numbers
from eefsym.exact.numbers import ONE, ZERO
from eefsym.polynomials.atoms import ADJOINT, CONJUGATE, TRANSPOSE, Atoms
from eefsym.polynomials.facts import Fact, Kind
from eefsym.polynomials.polynomial import UNIT, Poly, identity, scalar
from tests.proof.checker import scaffold
from tests.proof.checker.scaffold import TWO, N, P
from tests.proof.interpretation import Interpretation

SLIP = 0.12  # the chance of a near miss: rare enough that most draws hold one at most
NUMBERS = [fmpq(text) for text in "0 0 1 1 -1 2 -2 1/2 -1/3 3/2".split()]
SORTS = "any any zero singular definite semidefinite negative projector nilpotent".split()
SORTS_OF = {
    Kind.ZERO: ["zero"],
    Kind.NONNEGATIVE: ["semidefinite", "zero"],
    Kind.POSITIVE: ["definite"],
    Kind.INVERTIBLE: ["any", "negative"],
    Kind.FULL_RANK: ["any"],
}


class Point(dict):
    """The values of the symbols, in the form that an `Interpretation` asks for."""

    scalar = __call__ = dict.__getitem__

    def integer(self, size):
        return scaffold.size_value(size, int(self[N]), int(self[P]))

    def shape(self, rows, cols):
        return self.integer(rows), self.integer(cols)


class World:
    def __init__(self, random):
        self.random, self.atoms, self.point = random, Atoms(96), Point()
        self.meaning = Interpretation(self.atoms, self.point)
        for size in (N, P):
            self.point[size] = fmpq(random.choice((1, 2, 2, 3)))
            self.atoms.symbol(size, is_real=True, is_integer=True)
        self.is_complex = random.random() < 0.25
        self.atoms.all_real = not self.is_complex

    def pick(self, *options):
        return self.random.choice(options)

    def slips(self):
        return self.random.random() < SLIP

    # Sizes and scalars.

    def size(self):
        return self.pick(N, N, P, P, TWO, UNIT)

    def sizes(self, count):
        return tuple(self.size() for _ in range(count))

    def number(self):
        real = self.pick(*NUMBERS)
        return numbers.complex_number(real, self.pick(ZERO, ONE, -ONE)) if self.is_complex else real

    def symbol(self, value, is_integer=False):
        name = f"s{len(self.point)}"
        self.point[name] = value
        return self.atoms.symbol(name, type(value) is fmpq, is_integer)

    def scalar(self, value=None):
        """A constant, a symbol or a small formula, with this value or a random one."""
        value = self.number() if value is None else value
        other = self.pick(*filter(None, NUMBERS))
        match self.pick("constant", "symbol", "symbol", "multiple", "sum", "product", "quotient"):
            case "constant" if type(value) is fmpq:
                return value
            case "multiple":
                return self.symbol(value * (1 / other)) * other
            case "sum":
                return self.symbol(value + other) - self.symbol(other)
            case "product":
                return self.symbol(value * (1 / other)) * self.symbol(other)
            case "quotient":
                return self.symbol(value * other) / self.symbol(other)
        return self.symbol(value)

    def integer(self):
        """A polynomial in integer variables."""
        if self.slips():
            return self.scalar()
        k, n = self.symbol(fmpq(self.random.randint(-2, 2)), is_integer=True), self.atoms.size(N)
        return self.pick(ZERO, ONE, -ONE, k, k, k + 1, k * k, n, n - 1, 2 * n + 1, -n, n * k - 2)

    # Matrices.

    def matrix(self, rows, cols, sort=None):
        """A polynomial whose value is of this sort, as far as the shape allows."""
        if self.slips():
            rows, cols = self.pick((cols, rows), (UNIT, UNIT), self.sizes(2))
        if sort is None or self.slips():
            sort = self.pick(*SORTS)
        return self._written(self._value(*self.point.shape(rows, cols), sort), rows, cols)

    def square(self, sort=None):
        size = self.size()
        return self.matrix(size, size, sort)

    def any_matrix(self):
        return self.matrix(*self.sizes(2))

    def word(self, rows, cols):
        if self.slips():
            rows, cols = self.sizes(2)
        if rows == cols and self.pick(True, False):
            return ""
        ends = [rows, *self.sizes(self.pick(0, 0, 1)), cols]
        letters = (self._letter(self._entries(*self.point.shape(*s)), *s) for s in pairwise(ends))
        return "".join(char for letter in letters for char in letter.terms)

    # Facts.

    def some(self, *kinds, rows=None, cols=None):
        """A true fact, mostly of one of these kinds. It is square unless `cols` is given."""
        rows = rows or self.size()
        kind = self.pick(*(kinds if kinds and self.random.random() > 2 * SLIP else Kind))
        for _ in range(5):
            poly = self.matrix(rows, cols or rows, self.pick(*SORTS_OF[kind]))
            if self.holds(Fact(kind, poly)):
                return Fact(kind, poly)
        return Fact(Kind.ZERO, Poly(rows, cols or rows, {}))

    def about(self, poly, *kinds):
        """A true fact of one of these kinds about `poly`. Failing that, one that comes close."""
        poly = poly if isinstance(poly, Poly) else scalar(poly)
        true = [kind for kind in Kind if self.holds(Fact(kind, poly))]
        wanted = [kind for kind in true if kind in kinds]
        if wanted and not self.slips():
            return Fact(self.pick(*wanted), poly)
        if true and self.pick(True, False):
            return Fact(self.pick(*true), poly)
        return self.some(*kinds, rows=poly.rows, cols=poly.cols)

    def zero(self, like):
        """A fact that says that something with the shape of `like` is zero."""
        return self.some(Kind.ZERO, rows=like.rows, cols=like.cols)

    def holds(self, fact):
        is_square = fact.poly.is_square or fact.kind in (Kind.ZERO, Kind.FULL_RANK)
        return is_square and self.meaning.holds(fact)

    def is_nonzero(self, value):
        return numbers.evidently_nonzero(self.meaning.scalar(value))

    def _entries(self, rows, cols):
        return matrices.tabulate(rows, cols, lambda i, j: self.number())

    def _value(self, rows, cols, sort):
        def product(*factors):
            return reduce(matrices.multiply, factors)

        if sort == "zero":
            return matrices.tabulate(rows, cols, lambda i, j: ZERO)
        if sort == "singular":
            return product(self._entries(rows, 1), self._entries(1, cols))
        if sort == "any" or rows != cols:
            return self._entries(rows, cols)
        unit = matrices.identity(rows)
        upper = matrices.tabulate(rows, rows, lambda i, j: self.number() if i < j else ZERO)
        basis = matrices.add(unit, matrices.transpose(upper))
        kept = matrices.tabulate(rows, rows, lambda i, j: fmpq(i == j and self.pick(0, 1)))
        if sort in ("projector", "nilpotent"):
            return product(basis, kept if sort == "projector" else upper, matrices.inverse(basis))
        middle = {"semidefinite": kept, "definite": self.pick(ONE, fmpq(1, 3), fmpq(2))}
        return product(basis, middle.get(sort, -ONE), matrices.adjoint(basis))

    def _letter(self, value, rows, cols):
        name = f"M{len(self.point)}"
        self.point[name] = value
        return self.atoms.matrix(name, rows, cols, set() if self.is_complex else {CONJUGATE})

    def _written(self, value, rows, cols):
        """One of the polynomials with this value."""
        form = self.pick("letter", "letter", "plain", "plain", "multiple", "sum", "image")
        if form == "plain" and matrices.is_zero(value):
            return Poly(rows, cols, {})
        if rows is cols is UNIT and self.pick(True, True, True, False):
            return scalar(self.scalar(value[0, 0]))
        if form == "multiple":
            halved = self._letter(matrices.multiply(numbers.HALF, value), rows, cols)
            return halved.scaled(self.scalar(fmpq(2)))
        if form == "sum" and rows == cols:
            shifted = matrices.add(value, matrices.identity(value.nrows()))
            return self._letter(shifted, rows, cols) - identity(rows)
        if form == "image":
            involution, flip = self.pick(
                (TRANSPOSE, matrices.transpose), (ADJOINT, matrices.adjoint)
            )
            return self.atoms.apply(self._letter(flip(value), cols, rows), involution)
        return self._letter(value, rows, cols)
