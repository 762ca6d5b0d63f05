"""Examine a claim at one instance: do the givens hold, are the sides defined, do they agree?"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum

import sympy as sp
from flint import fmpq_mat

from eefsym.algebra.claim import Claim, read_expression
from eefsym.errors import InputError, UndefinedError, UnsupportedError
from eefsym.proof.instances.exact import (
    algebra,
    binders,
    conditions,
    functions,
    matrices,
    numbers,
)
from eefsym.proof.instances.exact.evaluator import Evaluator, Missing, Point, Setting
from eefsym.proof.instances.exact.matrices import Value
from eefsym.proof.instances.exact.numbers import NoValue, Undefined, Unsettled

Instance = dict[sp.Basic, sp.Basic]

_RULES = algebra.RULES | functions.RULES | binders.RULES | conditions.RULES


class Finding(Enum):
    HOLDS = "holds"  # exactly, or as far as intervals can tell
    FAILS = "fails"
    DIVERGES = "diverges"  # it fails, in that a limit is infinite
    GIVENS = "givens"
    UNDEFINED = "undefined"
    UNSETTLED = "unsettled"
    MISSED = "missed"  # the sampler gave up before the point was complete


@dataclass(frozen=True)
class Outcome:
    """What was found, and the given or subexpression at fault if the instance is not valid."""

    finding: Finding
    values: Evaluator
    culprit: sp.Basic | None = None

    @property
    def is_valid(self) -> bool:
        return self.finding in (Finding.HOLDS, Finding.FAILS)


class Examiner:
    """Examines one claim at many points."""

    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        definitions = claim.definitions
        self.setting = Setting(_RULES, definitions, claim.is_complex)
        defining = {*definitions.items(), *((body, name) for name, body in definitions.items())}
        self.conditions = [
            given
            for given in claim.given
            if not (isinstance(given, sp.Eq) and given.args in defining)
        ]
        self._facts: dict[sp.Basic, dict[str, bool]] = {}

    def examine(self, point: Point, precision: int = numbers.DEFAULT_PRECISION) -> Outcome:
        """Raises `Missing` if the point lacks a value that is needed."""
        at = Evaluator(self.setting, point)
        try:
            culprit = self._unmet(at)
        except NoValue as failure:
            finding = Finding.UNSETTLED if isinstance(failure, Unsettled) else Finding.GIVENS
            return Outcome(finding, at, failure.node)
        if culprit is not None:
            return Outcome(Finding.GIVENS, at, culprit)
        try:
            return Outcome(self._compare(at, precision), at)
        except NoValue as failure:
            finding = Finding.UNSETTLED if isinstance(failure, Unsettled) else Finding.UNDEFINED
            return Outcome(finding, at, failure.node)

    def admits(self, symbol: sp.Basic, value: Value) -> bool:
        """Whether a symbol may take a value, going by its assumptions alone."""
        if symbol.is_Matrix:
            return type(value) is fmpq_mat or all(
                type(x) is not numbers.Infinite and (self.claim.is_complex or numbers.is_real(x))
                for x in matrices.entries(value)
            )
        if symbol in self.claim.sizes and (numbers.to_integer(value) or 0) < 1:
            return False
        if symbol not in self._facts:
            self._facts[symbol] = conditions.assumptions(symbol)
        return not matrices.is_matrix(value) and conditions.meets(value, self._facts[symbol])

    def _unmet(self, at: Evaluator) -> sp.Basic | None:
        """The first symbol whose assumptions fail, or the first given that does."""
        for symbol, value in at.point.items():
            if not self.admits(symbol, value):
                return symbol
        for symbol in self.claim.definitions:
            if not self.admits(symbol, at(symbol)):
                return symbol
        return next((given for given in self.conditions if not at(given)), None)

    def _compare(self, at: Evaluator, precision: int) -> Finding:
        claim = self.claim
        lhs, rhs = at(claim.lhs), at(claim.rhs)
        if not _fails(lhs, claim.relation, rhs, precision):
            return Finding.HOLDS
        items = matrices.entries(lhs) + matrices.entries(rhs)
        written = claim.lhs.is_infinite or claim.rhs.is_infinite
        diverges = any(type(x) is numbers.Infinite for x in items) and not written
        return Finding.DIVERGES if diverges else Finding.FAILS


def confirm(claim: Claim, instance: Mapping[sp.Basic, sp.Basic]) -> bool:
    """Whether the givens hold at an instance, both sides are defined, and they do not disagree.

    >>> from eefsym.algebra.claim import make_claim
    >>> a = sp.Symbol("a", real=True)
    >>> claim = make_claim(sp.log(a**2), 2 * sp.log(a), [a < 1])
    >>> [confirm(claim, {a: value}) for value in (sp.S.Half, sp.Integer(2), sp.Integer(-1))]
    [True, False, False]
    """
    examiner = Examiner(claim)
    try:
        point = read_point(instance)
        outcome = examiner.examine(point)
        stated = [symbol for symbol in claim.definitions if symbol in point]
        return outcome.finding is Finding.HOLDS and all(
            matrices.is_zero(matrices.subtract(outcome.values(s), point[s])) for s in stated
        )
    except (Missing, NoValue, ValueError) as failure:
        if isinstance(failure, InputError):
            raise
        return False  # a value is absent, undefined or of the wrong shape


def evaluate(expr: sp.Basic, instance: Mapping[sp.Basic, sp.Basic]) -> sp.Basic:
    """The exact value of an expression at an instance.

    >>> x = sp.Symbol("x", positive=True)
    >>> evaluate(sp.Derivative(x * sp.log(x), x), {x: 2})
    log(2) + 1
    """
    try:
        at = Evaluator(Setting(_RULES, {}), read_point(instance))
        return matrices.to_sympy(at(read_expression(expr)))
    except Missing as missing:
        raise InputError(f"the instance has no value for {missing.key}") from None
    except Undefined as failure:
        raise UndefinedError(f"{failure.node} is undefined at this instance") from None
    except Unsettled as failure:
        raise UnsupportedError(f"cannot settle the value of {failure.node} exactly") from None


def read_point(instance: Mapping[sp.Basic, sp.Basic]) -> Point:
    """SymPy's exact numbers and matrices as the evaluator's own."""
    constants = Evaluator(Setting(_RULES, {}), {})
    return {symbol: constants(read_expression(value)) for symbol, value in instance.items()}


def _fails(lhs: Value, relation: str, rhs: Value, precision: int) -> bool:
    """True only if the relation certainly fails."""
    gap = matrices.subtract(lhs, rhs)
    is_apart = any(numbers.evidently_nonzero(x, precision) for x in matrices.entries(gap))
    if relation == "==" or (relation == ">=" and not is_apart):
        return is_apart
    try:
        if relation == "invertible":
            return not conditions.is_invertible(matrices.as_matrix(lhs))
        if relation == "!=":
            return matrices.is_zero(gap)
        if len(matrices.entries(gap)) > 1:
            return not conditions.satisfies(gap, sp.Q.positive_definite)
        return not conditions.ordered(matrices.as_scalar(lhs), relation, matrices.as_scalar(rhs))
    except Unsettled:
        return False
