"""Sums over samples, kept whole: a likelihood depends on the data through such statistics."""

from eefsym import terms as t
from eefsym.terms import Term


def with_unknown_outside(term: Term, unknown: Term) -> Term:
    """Write each sum of u'Mv, where only M holds the unknown, as tr(MS) with S the sum of vu'."""
    forms = {}
    for total in (part for part in t.subterms(term) if part.op is t.TOTAL and part.is_scalar):
        index, body = t.unbound(total.args[1])
        if unknown in body.symbols and (form := _outside(body, index, total.args[0], unknown)):
            forms[total] = form
    return t.substitute(term, forms)


def _outside(body: Term, index: Term, domain: Term, unknown: Term) -> Term | None:
    if index not in body.symbols and (mass := t.mass(domain)):
        return mass * body
    if unknown not in body.symbols:
        return t.total(body, index, domain)
    if body.op is t.ADD:
        parts = [_outside(part, index, domain, unknown) for part in body.args]
        return t.ADD(*filter(None, parts)) if all(parts) else None
    scalars, chain = t.split_product(body.args[0] if body.op is t.TRACE else body)
    if not chain:
        moving, *others = (part for part in scalars if index in part.symbols)
        is_product = body.op is t.MUL and not others
        inner = _outside(moving, index, domain, unknown) if is_product else None
        return inner and t.MUL(*(part for part in scalars if part is not moving), inner)
    places = [k for k, factor in enumerate(chain) if unknown in factor.symbols]
    if not places or any(index in part.symbols or unknown in part.symbols for part in scalars):
        return None
    middle = t.MUL(*chain[places[0] : places[-1] + 1])
    if index in middle.symbols:
        return None
    outer = t.MUL(*chain[places[-1] + 1 :], *chain[: places[0]])
    return t.MUL(*scalars, t.TRACE(middle * t.total(outer, index, domain)))


def scatters(*terms: Term) -> list[Term]:
    """That each sum of u u* among the terms is semidefinite."""
    facts = []
    for total in (part for part in t.subterms(*terms) if part.op is t.TOTAL):
        body = t.unbound(total.args[1])[1]
        if body.op is t.MUL and len(body.args) == 2 and body.args[0].H is body.args[1]:
            facts.append(t.has_property(total, "semidefinite"))
    return facts
