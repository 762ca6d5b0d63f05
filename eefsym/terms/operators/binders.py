"""Operators that bind a variable, and the domains that it ranges over.

Sums, integrals and expectations are one operator, `TOTAL`, over different domains. All that the
index calculus knows of them is that they are linear.
"""

from collections.abc import Iterator
from typing import Any

from eefsym.errors import ShapeError, UndefinedError, UnsupportedError
from eefsym.terms import shapes
from eefsym.terms.operators.arithmetic import (
    ADD,
    INFINITY,
    MUL,
    is_zero,
    real_if_operands_are,
)
from eefsym.terms.operators.statements import AND, at_least, has_property, lt
from eefsym.terms.operators.symbols import LAMBDA, bind, index, substitute, temporary
from eefsym.terms.term import ONE, SCALAR, ZERO, Operand, Operator, Shape, Term, as_term, node


def is_infinite(bound: Term) -> bool:
    return bound is INFINITY or (bound.op is MUL and INFINITY in bound.args)


def _count_needs(term: Term) -> Iterator[Term]:
    """Conventions differ on a range that runs backwards, so it has no meaning."""
    if not is_infinite(term.args[0]):
        yield from at_least(term.args[0], 0)


def _law_shape(args: tuple[Term, ...], data: Any) -> Shape:
    mean, cov = args
    if mean.cols is not ONE or cov.shape != (mean.rows, mean.rows):
        raise ShapeError(f"{shapes.describe(cov)} is no covariance for {shapes.describe(mean)}")
    return mean.shape


def _law_needs(term: Term) -> list[Term]:
    return [has_property(term.args[1], "semidefinite")]


# The integers from 0 up to a count, which is left out and may be infinite.
COUNT = Operator(
    "count",
    shapes.scalars,
    lambda args, data: _counted(*args),
    _count_needs,
    real_if_operands_are,
    is_structural=True,
)
# The real numbers from one end to the other. Either may be infinite.
INTERVAL = Operator("interval", shapes.scalars, qualities=real_if_operands_are, is_structural=True)
# Every value of the variable's shape and traits; under an integral, with Lebesgue's measure.
SPACE = Operator("space", shapes.scalars, qualities=real_if_operands_are, is_structural=True)
# An unknown measure, which may depend on the operands as a conditional law does on its condition.
# The data is its name, and whether its mass is 1.
MEASURE = Operator(
    "measure", lambda args, data: SCALAR, qualities=lambda term: ["real"], is_structural=True
)
# The laws with a mean and a covariance. The data says whether a Gaussian is circular. Under either,
# the members of a family are independent draws.
GAUSSIAN = Operator(
    "gaussian", _law_shape, needs=_law_needs, qualities=real_if_operands_are, is_structural=True
)
MOMENTS = Operator(
    "moments", _law_shape, needs=_law_needs, qualities=real_if_operands_are, is_structural=True
)


def _counted(count: Term) -> Term:
    return node(COUNT, (INFINITY if is_infinite(count) else shapes.expanded(count),))


def is_finite_count(domain: Term) -> bool:
    return domain.op is COUNT and domain.args[0] is not INFINITY


def mass(domain: Term) -> Term | None:
    """The total of the constant 1, where that is known and finite."""
    if domain.op is INTERVAL and not any(map(is_infinite, domain.args)):
        return domain.args[1] - domain.args[0]
    if is_finite_count(domain):
        return domain.args[0]
    is_law = domain.op in (GAUSSIAN, MOMENTS) or (domain.op is MEASURE and domain.data[1])
    return ONE if is_law else None


def membership(domain: Term, variable: Term) -> list[Term]:
    """What is known of a variable from its domain, beyond its traits."""
    if is_finite_count(domain):
        return [lt(variable, domain.args[0])]
    if domain.op is INTERVAL:
        low, high = domain.args
        bounds = [(low, lt(low, variable)), (high, lt(variable, high))]
        # Between ends that may be in either order, nothing is known.
        is_ordered = low is -INFINITY or high is INFINITY or (high - low).surely("nonnegative")
        return [bound for end, bound in bounds if is_ordered and not is_infinite(end)]
    return []


def _over_domain(args: tuple[Term, ...], data: Any) -> Shape:
    domain, lam = args
    if lam.op is not LAMBDA or (domain.op not in (SPACE, MEASURE) and lam.args[:2] != domain.shape):
        raise ShapeError("the variable of a total does not have the shape of its domain")
    if domain.op is COUNT and lam.data != ("symbol", ("integer", "nonnegative", "real")):
        raise ShapeError("an index is a nonnegative integer")
    return lam.shape


def _total_qualities(term: Term) -> Iterator[str]:
    domain, lam = term.args
    if is_finite_count(domain):
        yield from (q for q in ("real", "integer", "nonnegative", "nonpositive") if lam.surely(q))
        if lam.surely("positive") and domain.args[0].surely("positive"):
            yield "positive"
    elif domain.op is MEASURE:  # which is not zero
        yield from (q for q in ("real", "nonnegative", "positive") if lam.surely(q))
    elif lam.surely("real") and domain.surely("real"):
        yield "real"


TOTAL = Operator(
    "total", _over_domain, qualities=_total_qualities, slope=lambda term, d: d.of_total(term)
)


def _product_shape(args: tuple[Term, ...], data: Any) -> Shape:
    _over_domain(args, data)
    return shapes.square("product")(args[1:], data)


def _product_qualities(term: Term) -> Iterator[str]:
    domain, lam = term.args
    kept = ("real", "integer", "nonnegative", "nonzero") if is_finite_count(domain) else ("real",)
    return (quality for quality in kept if lam.surely(quality))


# The factors stand from left to right as the index rises.
PRODUCT = Operator(
    "product",
    _product_shape,
    qualities=_product_qualities,
    slope=lambda term, d: d.of_product(term),
)
FOR_ALL = Operator("for_all", _over_domain, is_structural=True)


def _derivative_shape(args: tuple[Term, ...], data: Any) -> Shape:
    """A gradient has the shape of its variable; a Jacobian has one row for each output."""
    lam, point = args
    if lam.op is not LAMBDA or lam.args[:2] != point.shape:
        raise ShapeError(f"a derivative cannot be taken at {shapes.describe(point)}")
    if point.is_scalar or lam.is_scalar:
        return lam.shape if point.is_scalar else point.shape
    if lam.cols is not ONE or point.cols is not ONE:
        raise ShapeError(
            f"the derivative of a {lam.rows} x {lam.cols} matrix by {shapes.describe(point)} "
            "is not a matrix"
        )
    return lam.rows, point.rows


def _is_real_at_a_point(term: Term) -> list[str]:
    return real_if_operands_are(term) if "real" in term.args[0].data[1] else []


# The derivative of a lambda at a point. By a complex variable it is Wirtinger's, and the data says
# whether it is the one by the conjugate.
DERIVATIVE = Operator("derivative", _derivative_shape, qualities=_is_real_at_a_point)


def _limit_shape(args: tuple[Term, ...], data: Any) -> Shape:
    lam, point = args
    if lam.op is not LAMBDA or lam.args[:2] != SCALAR or not point.is_scalar:
        raise ShapeError("a limit needs a scalar variable that tends to a scalar")
    return lam.shape


# The data is the side from which the variable comes: "+", "-" or "+-".
LIMIT = Operator("limit", _limit_shape)


def _over_range(operator: Operator, body: Operand, variable: Term, first: Term, last: Term) -> Term:
    """Every range is shifted to start at 0."""
    if is_infinite(first) or (is_infinite(last) and not last.surely("positive")):
        raise UndefinedError(f"a range cannot run from {first} to {last}")
    position = index()
    shifted = substitute(as_term(body), {variable: position + first})
    count = INFINITY if is_infinite(last) else last - first + 1
    return operator(COUNT(count), bind(position, shifted))


def _in_any_order(
    operator: Operator, body: Term, variable: Term, first: Term, last: Term
) -> list[Term]:
    """A range that comes from minus infinity is run through backwards, in one part or in two."""
    if not (is_infinite(first) and first.surely("negative")):
        return [_over_range(operator, body, variable, first, last)]
    mirrored = substitute(body, {variable: -variable})
    ranges = [(body, ZERO, last), (mirrored, ONE, last)]
    ranges = ranges if is_infinite(last) else [(mirrored, -last, INFINITY)]
    return [_over_range(operator, part, variable, *ends) for part, *ends in ranges]


def summation(body: Operand, variable: Term, first: Operand, last: Operand) -> Term:
    """The sum as an integer symbol runs from `first` to `last`, of which either may be infinite."""
    return ADD(*_in_any_order(TOTAL, as_term(body), variable, as_term(first), as_term(last)))


def product(body: Operand, variable: Term, first: Operand, last: Operand) -> Term:
    if is_infinite(as_term(first)):
        raise UnsupportedError("a product must have a first factor")
    return _over_range(PRODUCT, body, variable, as_term(first), as_term(last))


def for_all(statement: Term, variable: Term, *ends: Operand) -> Term:
    """For each integer from a first to a last; with no ends, for every value of the symbol."""
    if not ends:
        return FOR_ALL(SPACE(), bind(variable, statement))
    parts = _in_any_order(FOR_ALL, statement, variable, *map(as_term, ends))
    return AND(*parts) if parts[1:] else parts[0]


def total(body: Operand, variable: Term, domain: Term) -> Term:
    """The integral or the mean of `body`, as a symbol or a family ranges over a domain."""
    body = as_term(body)
    return body if is_zero(body) else TOTAL(domain, bind(variable, body))


def integral(body: Operand, variable: Term, *ends: Operand) -> Term:
    """The integral between two ends; with no ends, over every value of the symbol."""
    if not ends:
        return total(body, variable, SPACE())
    inner = temporary(1, 1, "real")
    return total(substitute(as_term(body), {variable: inner}), inner, INTERVAL(*ends))


def limit(body: Operand, variable: Term, point: Operand, side: str = "+-") -> Term:
    return LIMIT(bind(variable, body), point, data=side)
