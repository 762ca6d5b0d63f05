"""The exact evaluator, for tests that are written in SymPy."""

import sympy as sp

from eefsym.algebra.claim import make_claim, read_expression
from eefsym.algebra.shapes import shape_of
from eefsym.exact import matrices
from eefsym.proof import instances


def in_terms(claim, values):
    return {claim.read(name): claim.read(read_expression(value)) for name, value in values.items()}


def evaluate(expr, values):
    is_complex = any(sp.sympify(value).has(sp.I) for value in values.values())
    claim = make_claim(expr, expr, [sp.Q.complex_elements(sp.Identity(1))] * is_complex)
    value = instances.evaluate(claim.read(claim.lhs), in_terms(claim, values))
    return sp.ImmutableMatrix([value]) if shape_of(claim.lhs) and not value.is_Matrix else value


def confirm(claim, values):
    return instances.confirm(claim.goal, in_terms(claim, values))


class InSympy:
    """The evaluator at an instance of a claim, asked about SymPy expressions."""

    def __init__(self, claim, at):
        self.read, self.at = claim.read, at

    def __call__(self, expr):
        return self.matrix(expr) if shape_of(expr) else self.scalar(expr)

    def scalar(self, expr):
        return matrices.as_scalar(self.at(self.read(sp.sympify(expr))))

    def matrix(self, expr):
        return matrices.as_matrix(self.at(self.read(expr)))

    def integer(self, expr):
        return int(self.scalar(expr))

    def shape(self, rows, cols):
        return self.integer(rows), self.integer(cols)


class InTerms:
    """The evaluator at an instance, with the methods that `Interpretation` calls."""

    def __init__(self, at):
        self.at = at

    def __call__(self, term):
        return matrices.as_matrix(self.at(term))

    def scalar(self, term):
        return matrices.as_scalar(self.at(term))

    def integer(self, term):
        return int(self.scalar(term))
