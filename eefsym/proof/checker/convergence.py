"""Where a proof relies on a series, an integral or a mean to converge.

A total that diverges may be given any value that keeps totals linear, so most rules hold for it
too. Three do not: the sign of a total, a change of measure, and differentiation under the sign.
These are allowed only for a total of the claim itself, or one whose form shows that it converges.

An unknown measure needs no such guard. Only what holds for finite sums is ever used of it, and some
finite measure agrees with it on the claim's own integrals, by Richter's theorem.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

from eefsym import terms as t
from eefsym.terms import Goal, Term

_UNKNOWN_MEASURES = (t.MEASURE, t.MOMENTS)
# None of these grows faster than its operands do.
_KEEPS_GROWTH = frozenset(
    "add transpose conjugate re im trace entry block slice vec diag diagonal abs norm max min "
    "piecewise eq ne ge gt and or not".split()
)
_BOUNDED_IF_REAL = frozenset("sin cos tanh atan erf erfc sign".split())
_ENTIRE = frozenset("exp expm sin cos sinh cosh erf erfc".split())


class Growth(IntEnum):
    """A bound on a term, as some variables x move."""

    BOUNDED = 0
    LINEAR = 1
    EXPONENTIAL = 2  # at most exp(c |x|), which has a mean under every Gaussian
    FINITE = 3  # bounded wherever x is
    UNKNOWN = 4


@dataclass(frozen=True)
class Regularity:
    """What a claim takes for granted, by writing its totals and limits.

    `own` are its parts that hold a total, but for those in a branch that may not be taken. `mild`
    are its unknown functions that no given ties to a formula. They and their derivatives are taken
    to grow no faster than polynomials.
    `are_limits_own` until a proof brings in a limit, which need not exist.
    """

    own: frozenset[Term]
    mild: frozenset[Term]
    are_limits_own: bool = True

    @staticmethod
    def of(claim: Goal) -> "Regularity":
        tied = t.AND(*(given for given in claim.given if given.uses(t.LAMBDA))).symbols
        mild = frozenset(symbol for symbol in claim.symbols - tied if symbol.op is t.FUNCTION)
        return Regularity(frozenset(_own_totals(claim, *claim.terms)), mild)

    def within(self, premise: Goal, symbols: frozenset[Term]) -> "Regularity":
        """What holds of it in a premise, where only these symbols still have the claim's values."""
        own = frozenset(part for part in self.own if part.symbols <= symbols)
        own = own.union(_own_totals(premise, *(part for part in own if part.op is t.PIECEWISE)))
        return Regularity(own, self.mild & symbols, self.are_limits_own)

    def converges(self, total: Term) -> bool:
        """A sum of multiples of convergent totals converges, and so does a series of one term."""
        if total in self.own or self._converges_by_form(total):
            return True
        domain, (variable, body) = total.args[0], t.unbound(total.args[1])
        pieces = body.args if body.op in (t.ADD, t.MUL) else (body,)
        if body.op is not t.ADD:
            if domain.op is t.COUNT and any(_picks_one(piece, variable) for piece in pieces):
                return True
            pieces = (t.MUL(*(p for p in pieces if variable in p.symbols or not p.is_scalar)),)
        totals = [t.TOTAL(domain, t.bind(variable, piece)) for piece in pieces]
        return total not in totals and all(map(self.converges, totals))

    def is_smooth_by_form(self, term: Term, moving: frozenset[Term] = frozenset()) -> bool:
        """Whether the form of each total that is differentiated allows that under its sign."""
        if not (term.uses(t.TOTAL) and (moving or term.uses(t.DERIVATIVE))):
            return True
        if term.op is t.LAMBDA:
            return self.is_smooth_by_form(t.unbound(term)[1], moving)
        if term.op is t.DERIVATIVE:
            variable, body = t.unbound(term.args[0])
            if not self.is_smooth_by_form(body, moving | {variable}):
                return False
        is_moved = term.op is t.TOTAL and not moving.isdisjoint(term.symbols)
        if is_moved and not self._converges_by_form(term):
            return False
        return all(self.is_smooth_by_form(arg, moving) for arg in term.args)

    def may_differentiate(self, term: Term) -> bool:
        """The same, or else the totals that are differentiated are the claim's own, and have the
        variable only as a rate, in a polynomial or inside unknown functions."""
        if self.is_smooth_by_form(term):
            return True
        if not all(self._is_hidden(*t.unbound(lam)) for lam in _differentiated(term)):
            return False
        if term in self.own:
            return True
        if term.op is t.DERIVATIVE:
            parts = (part for part in _parts_with_totals(term) if part.op is not t.DERIVATIVE)
            binders = (part for part in parts if t.LAMBDA in (arg.op for arg in part.args))
            return self.own.issuperset(binders)
        inner = [t.unbound(term)[1]] if term.op is t.LAMBDA else term.args
        return all(map(self.may_differentiate, inner))

    def _is_hidden(self, variable: Term, term: Term, is_inside: bool = False) -> bool:
        """Whether each total of doubtful form has a variable only in those three ways.

        A formula may not allow the step: a^3 exp(-a^2 u) has the slope 0 at a = 0, but its integral
        from 0 to infinity is a.
        """
        if variable not in term.symbols or term.args[0] in self.mild:  # the f of a value f(a)
            return True
        if term is variable:
            return not is_inside
        if term.op is t.DERIVATIVE:
            return self._is_hidden(variable, t.opened(*term.args), is_inside)
        if term.op is t.LAMBDA:
            return self._is_hidden(variable, t.unbound(term)[1], is_inside)
        if term.op is t.TOTAL and not self._converges_by_form(term):
            if not self._is_hidden(variable, term.args[0], is_inside):
                return False
            inner, body = t.unbound(term.args[1])
            # An f(a) that is constant in the total may be a itself, so it hides nothing.
            values = (part for part in t.all_subterms(body) if part.op is t.APPLY)
            fixed = (each for each in values if not (each.loose or inner in each.symbols))
            if not all(_is_harmless(f, inner, body) for f in fixed if variable in f.symbols):
                return False
            others = (part for part in _unknowns_of(body) if is_inside or part is not variable)
            is_hidden = all(self._is_hidden(variable, part, is_inside=True) for part in others)
            # The integral of exp(-b u) is 1 / b, so inside a total it could spell any formula.
            return is_hidden or (not is_inside and _is_a_rate(variable, body))
        return all(self._is_hidden(variable, arg, is_inside) for arg in term.args)

    def _converges_by_form(self, total: Term) -> bool:
        domain, lam = total.args
        if t.is_finite_count(domain) or domain.op in _UNKNOWN_MEASURES:
            return True
        variable, body = t.unbound(lam)
        fastest = Growth.EXPONENTIAL if domain.op is t.GAUSSIAN else Growth.FINITE
        return t.mass(domain) is not None and self._growth(body, frozenset([variable])) <= fastest

    def _growth(self, term: Term, moving: frozenset[Term]) -> Growth:
        if moving.isdisjoint(term.symbols):
            return Growth.BOUNDED
        if term in moving:
            return Growth.LINEAR
        if term.op is t.LAMBDA:
            return self._growth(t.unbound(term)[1], moving)
        name, args = term.op.name, term.args
        each = sorted(self._growth(arg, moving) for arg in args)
        is_steady = all(moving.isdisjoint(arg.symbols) for arg in args[1:])
        polynomial = max(each[-1], Growth.EXPONENTIAL) if each[-1] else Growth.BOUNDED
        if name in _KEEPS_GROWTH or name == "tabulate":
            return each[-1]
        if name in ("mul", "kron", "hadamard"):
            return polynomial if any(each[:-1]) else each[-1]
        if name in ("total", "product") and t.is_finite_count(args[0]):
            return polynomial  # a count that moves has an unknown growth
        if name in ("det", "partial"):
            return polynomial
        if name == "apply" and (args[0] in self.mild or is_steady):
            return each[-1] if is_steady else polynomial
        if name == "apply" and args[0] not in moving:
            return max(each[-1], Growth.FINITE)
        if name == "power" and is_steady and args[1].surely("nonnegative"):
            return polynomial
        if name in _BOUNDED_IF_REAL and args[0].surely("real"):
            return Growth.BOUNDED if each[-1] <= Growth.EXPONENTIAL else each[-1]
        if name in _ENTIRE:
            return polynomial if each[-1] <= Growth.LINEAR else max(each[-1], Growth.FINITE)
        return Growth.UNKNOWN


def _picks_one(factor: Term, index: Term) -> bool:
    """Whether a factor is 0 at all values of an index but one."""
    gap = t.polynomial(factor.args[0] - factor.args[1]) if factor.op is t.DELTA else {}
    return [m for m in gap if any(index in atom.symbols for atom in m)] == [(index,)]


def _unknowns_of(term: Term) -> Iterator[Term]:
    """The parts in which a term is a polynomial."""
    is_power = term.op is t.POWER and term.args[1].op is t.NUMBER and term.args[1].data in range(9)
    if is_power or term.op in (t.ADD, t.MUL, t.TRANSPOSE, t.TRACE):
        yield from (part for arg in term.args for part in _unknowns_of(arg))
    else:
        yield term


def _is_harmless(value: Term, inner: Term, body: Term) -> bool:
    """Whether a body has a value only in factors that are free of `inner`, or as a rate."""
    name = t.temporary(*value.shape, *["positive"] * value.surely("positive"))

    def is_factor(term: Term) -> bool:
        if not {name, inner} <= term.symbols:
            return True
        return term.op in (t.ADD, t.MUL) and all(map(is_factor, term.args))

    named = t.substitute(body, {value: name})
    return is_factor(named) or _is_a_rate(name, named)


def _is_a_rate(variable: Term, body: Term) -> bool:
    """Whether a body is b^p exp(b^q h + c) g, with the positive variable b nowhere else.

    Its total is then a Laplace transform, which is analytic inside the range where it converges.
    """

    def moving(term: Term, op: t.Operator) -> list[Term]:
        if term.op is op:
            return [each for arg in term.args for each in moving(arg, op)]
        return [term] * (variable in term.symbols)

    def is_power(term: Term) -> bool:
        return term is variable or (
            term.op is t.POWER and term.args[0] is variable and term.args[1].op is t.NUMBER
        )

    others = [each for each in moving(body, t.MUL) if not is_power(each)]
    if not (variable.surely("positive") and body.surely("real") and len(others) == 1):
        return False
    terms = moving(others[0].args[0], t.ADD) if others[0].op is t.EXP else []
    return len(terms) == 1 and all(map(is_power, moving(terms[0], t.MUL)))


def _differentiated(term: Term) -> Iterator[Term]:
    """The lambda of each derivative, under binders too."""
    for part in t.subterms(term):
        if part.op is t.DERIVATIVE:
            yield part.args[0]
        elif part.op is t.LAMBDA and part.uses(t.DERIVATIVE):
            yield from _differentiated(t.unbound(part)[1])


def _own_totals(goal: Goal, *roots: Term) -> Iterator[Term]:
    """The parts with totals that have a value where the roots do, under the givens of a goal."""
    for part in _parts_with_totals(*roots, shut=(t.PIECEWISE, t.OR)):
        yield part
        for place in range(0, len(part.args), 2) if part.op is t.PIECEWISE else ():
            value, test = part.args[place : place + 2]
            if _is_given(test, goal):
                yield from _own_totals(goal, value)
            if not _is_given(t.opposite(test), goal):
                break


def _is_given(test: Term, goal: Goal) -> bool:
    if test.op in (t.AND, t.OR):
        return (all if test.op is t.AND else any)(_is_given(part, goal) for part in test.args)
    return goal.states(test)


def _parts_with_totals(*roots: Term, shut: tuple[t.Operator, ...] = ()) -> Iterator[Term]:
    """Those outside every binder. A derivative stands for its body at its point."""
    for part in t.subterms(*(root for root in roots if root.uses(t.TOTAL)), shut=shut):
        if part.uses(t.TOTAL) and part.op is not t.LAMBDA:
            yield part
        if part.op is t.DERIVATIVE:
            yield from _parts_with_totals(t.opened(*part.args), shut=shut)
