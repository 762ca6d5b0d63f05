"""One instance of the givens. A bound that fails there is not worth a search."""

from contextlib import suppress
from math import nan, prod

from eefsym import terms as t
from eefsym.budget import QUICK, charge, share
from eefsym.errors import UnsupportedError
from eefsym.exact import numbers
from eefsym.proof.instances import try_witness
from eefsym.proof.instances.evaluation.evaluator import Missing
from eefsym.proof.search.tactics.spectral.quantities import Weights
from eefsym.terms import Goal, Term

TOLERANCE = 1e-8  # relative to the largest term: far above the rounding of a double


class Sample:
    def __init__(self, goal: Goal) -> None:
        with share(0.2, at_most=QUICK / 2):
            self._witness = try_witness(goal)
        self._values: dict[Term, float] = {}

    def rules_out(self, weights: Weights, relation: t.Operator) -> bool:
        """Whether a polynomial is plainly negative here, or for an equation plainly not zero."""
        with suppress(ArithmeticError, TypeError):  # 0 to a negative power, or a root of -1
            terms = [
                float(c * prod(self._value(atom) ** power for atom, power in monomial))
                for monomial, c in weights.items()
            ]
            total, slack = sum(terms), TOLERANCE * max((1, *map(abs, terms)))
            return total < -slack or (relation is t.EQ and total > slack)
        return False

    def _value(self, atom: Term) -> float:
        """One that is not real, or cannot be computed, is NaN, which rules nothing out."""
        if atom not in self._values:
            self._values[atom] = nan
            charge(20)
            with suppress(numbers.NoValue, Missing, UnsupportedError):
                if self._witness is not None:
                    self._values[atom] = float(numbers.rough(self._witness.outcome.values(atom)))
        return self._values[atom]
