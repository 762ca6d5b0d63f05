"""What a term needs in order to have a value."""

from collections.abc import Iterator

from eefsym.terms.operators.binders import (
    COUNT,
    DERIVATIVE,
    FOR_ALL,
    LIMIT,
    PRODUCT,
    TOTAL,
    membership,
)
from eefsym.terms.operators.functions import PIECEWISE
from eefsym.terms.operators.matrices import MAP, TABULATE
from eefsym.terms.operators.statements import OR
from eefsym.terms.operators.symbols import bind, opened, unbound
from eefsym.terms.term import Term, subterms


def evaluated_parts(*roots: Term) -> Iterator[Term]:
    """The subterms that have a value whenever the roots do: none in a branch or a lambda."""
    return subterms(*roots, shut=(PIECEWISE, OR))


def needs(*roots: Term) -> tuple[Term, ...]:
    """Statements that hold wherever all the roots are defined.

    Under a binder, a part that does not depend on the variable must be defined even where the
    range is empty. What a branch needs is left out.

    >>> from eefsym.terms import LOG, symbol
    >>> a = symbol("a", 1, 1, "real")
    >>> needs(LOG(a) / (1 - a))
    (a > 0, 1 - 1*a != 0)
    """
    return tuple(dict.fromkeys(need for part in evaluated_parts(*roots) for need in _own(part)))


def _own(term: Term) -> Iterator[Term]:
    op = term.op
    if op.needs:
        yield from op.needs(term)
    if op in (TOTAL, PRODUCT, FOR_ALL):
        yield from _throughout(*term.args)
    elif op is TABULATE:
        variable, inner = unbound(term.args[2])
        yield from _quantified(COUNT(term.rows), variable, _throughout(COUNT(term.cols), inner))
    elif op is MAP:
        assert op.definition is not None
        yield from needs(op.definition(term) or term.args[1])
    elif op is DERIVATIVE:
        yield from needs(opened(*term.args))
    elif op is LIMIT:
        variable, body = unbound(term.args[0])
        yield from (need for need in needs(body) if variable not in need.symbols)


def _throughout(domain: Term, lam: Term) -> Iterator[Term]:
    variable, body = unbound(lam)
    return _quantified(domain, variable, iter(needs(body)))


def _quantified(domain: Term, variable: Term, inner: Iterator[Term]) -> Iterator[Term]:
    known = membership(domain, variable)
    for need in inner:
        if variable not in need.symbols:
            yield need
        elif need not in known:
            yield FOR_ALL(domain, bind(variable, need))
