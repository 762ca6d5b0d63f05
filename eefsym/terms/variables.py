"""What a derivative may be taken by: a symbol, a member of a family, or an entry of either."""

from eefsym.errors import UnsupportedError
from eefsym.terms.operators.arithmetic import MUL
from eefsym.terms.operators.binders import DERIVATIVE
from eefsym.terms.operators.matrices import DELTA, ENTRY, UNIT
from eefsym.terms.operators.symbols import APPLY, SYMBOL, bind, substitute, temporary, traits
from eefsym.terms.shapes import describe
from eefsym.terms.term import Operand, Term, as_term


def moved_by(place: Term) -> Term:
    """The symbol or the family that changes when a derivative is taken by `place`."""
    whole = place.args[0] if place.op is ENTRY else place
    if whole.op is APPLY:
        return whole.args[0]
    if whole.op is not SYMBOL:
        raise UnsupportedError(
            f"cannot differentiate by {describe(place)}: use a symbol, an entry of a matrix, or a "
            "member of a family"
        )
    return whole


def derivative(body: Operand, place: Term, by_conjugate: bool = False) -> Term:
    """The derivative by `place`, with all else held fixed, other entries and members too."""
    moved = moved_by(place)
    kinds = [kind for kind in traits(moved) if kind in ("real", "positive", "negative")]
    variable = temporary(*place.shape, *kinds)
    value = variable
    if place.op is ENTRY:
        whole, row, col = place.args
        value = whole + (variable - place) * UNIT(whole.rows, row) * UNIT(whole.cols, col).T
        place_in_family = whole
    else:
        place_in_family = place
    if place_in_family.op is APPLY:
        value = _family_with(place_in_family, value)
    changed = substitute(as_term(body), {moved: value})
    return DERIVATIVE(bind(variable, changed), place, data=by_conjugate)


def _family_with(member: Term, value: Term) -> Term:
    """The lambda for a family that has one member replaced."""
    family, *positions = member.args
    names = [temporary(1, 1, "integer") for _ in positions]
    is_it = MUL(*map(DELTA, names, positions))
    lam = APPLY(family, *names) + is_it * (value - member)
    for name in reversed(names):
        lam = bind(name, lam)
    return lam
