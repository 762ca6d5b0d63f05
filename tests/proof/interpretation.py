"""What the prover's polynomials mean: their values at an exact instance."""

from functools import cache, reduce
from math import prod

import sympy as sp
from flint import arb, fmpq

from eefsym.exact import elementary, matrices, numbers, properties
from eefsym.exact.numbers import ONE, ZERO, Undefined
from eefsym.polynomials import scalars
from eefsym.polynomials.atoms import CONJUGATE, TRANSPOSE
from eefsym.polynomials.facts import Kind

# No rule may lean on the logarithm of 0, so it gets a value that would show if one did.
LOG_OF_ZERO = fmpq(7, 3)


class Interpretation:
    """Gives each atom the value that its documentation promises, from an evaluator's point."""

    def __init__(self, atoms, at):
        self.atoms, self.at = atoms, at
        self.letter, self.variable = cache(self._letter), cache(self._variable)

    def matrix(self, poly):
        zero = matrices.tabulate(*map(self.at.integer, (poly.rows, poly.cols)), lambda i, j: ZERO)
        unit = matrices.identity(zero.nrows())
        terms = (
            reduce(matrices.multiply, [unit, *map(self.letter, word), self.scalar(coefficient)])
            for word, coefficient in poly.terms.items()
        )
        return reduce(matrices.add, terms, zero)

    def scalar(self, value):
        top, bottom = (
            sum(
                prod((elementary.integer_power(self.variable(i), k) for i, k in powers), start=c)
                for powers, c in scalars.terms(part)
            )
            + ZERO
            for part in (scalars.numerator(value), scalars.denominator(value))
        )
        return top * numbers.reciprocal(bottom)

    def holds(self, fact):
        value = self.matrix(fact.poly)
        match fact.kind:
            case Kind.ZERO:
                return not any(map(numbers.evidently_nonzero, value.entries()))
            case Kind.NONNEGATIVE:
                sums = matrices.minor_sums(value)
                return properties.satisfies(value, "hermitian") and all(
                    numbers.sign(total) >= 0 for total in sums
                )
            case Kind.POSITIVE:
                return properties.satisfies(value, "positive_definite")
            case Kind.INVERTIBLE | Kind.FULL_RANK:
                return properties.satisfies(value, "fullrank")

    def _letter(self, char):
        kind, args, rows, cols = self.atoms.letters[char]
        size = self.at.integer
        match kind:
            case "matrix":
                return self.at(args[0])
            case "inverse":
                return matrices.inverse(self.matrix(args[0]))
            case "name":
                return self.matrix(args[0])
            case "ones":
                return matrices.tabulate(size(rows), 1, lambda i, j: ONE)
            case "injection":
                start = sum(map(size, args[0][: args[1]]))
                shape = size(rows), size(cols)
                return matrices.tabulate(*shape, lambda i, j: ONE if i == start + j else ZERO)
            case "lifted":
                left, right = (matrices.identity(size(side)) for side in args[::2])
                return reduce(matrices.kronecker, [left, self.letter(args[1]), right])
            case "image":
                value = self.letter(args[0])
                value = matrices.transpose(value) if args[1] & TRANSPOSE else value
                return matrices.conjugate(value) if args[1] & CONJUGATE else value
        raise NotImplementedError(kind)

    def _variable(self, index):
        kind, args, *_ = self.atoms.variables[index]
        match kind:
            case "symbol":
                return self.at.scalar(args[0])
            case "cycle":
                return matrices.trace(self.matrix(self.atoms.word(args[0])))
            case "det":
                return matrices.determinant(self.matrix(args[0]))
            case "rank":
                return fmpq(_rank(self.matrix(args[0])))
            case "conjugate_of":
                return numbers.conjugate(self.variable(args[0]))
            case "function":  # any will do, if it is real and tells its arguments apart
                parts = [part for arg in args[1] for part in numbers.parts(self._argument(arg))]
                return sum((part * (k + 2) ** 3 for k, part in enumerate(parts)), ONE)
        first, *rest = map(self._argument, args)
        if rest and numbers.is_zero(first):
            return fmpq(numbers.is_zero(rest[0]))
        match kind:
            case "log":
                return LOG_OF_ZERO if numbers.is_zero(first) else _log_magnitude(first)
            case "abs":
                return elementary.modulus(first)
            case "exp":
                return elementary.exp(first)
            case "power" | "principal" if (whole := numbers.to_integer(rest[0])) is not None:
                return elementary.integer_power(first, whole)
            case "principal":
                angle = numbers.Irrational(arb.atan2, sp.atan2, *reversed(numbers.parts(first)))
                return elementary.exp(rest[0] * numbers.Complex(_log_magnitude(first), angle))
            case "root":
                return elementary.real_power(elementary.modulus(first), rest[0])
        raise NotImplementedError(kind)

    def _argument(self, value):
        """No rule may lean on a quotient by 0 either, so its value depends on how it is written."""
        try:
            return self.scalar(value)
        except Undefined:
            return fmpq(len(value.num))


def _log_magnitude(value):
    return elementary.log(elementary.modulus(value))


def _rank(value):
    """The Gram matrix is semidefinite, so as many of its minor sums are positive as its rank."""
    gram = matrices.multiply(matrices.adjoint(value), value)
    return sum(map(numbers.evidently_nonzero, matrices.minor_sums(gram)))
