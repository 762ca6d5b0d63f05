"""Special cases of a goal, in which unknown functions under improper integrals are bells.

The sampler makes a function a polynomial, with which such an integral diverges. With a bell it has
a closed form. A Gaussian density also meets the usual givens, such as that its integral is 1.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import reduce

from eefsym import terms as t
from eefsym.proof.instances.evaluation.examiner import Examiner, Instance
from eefsym.terms import Goal, Term

_POSITIVE = frozenset(("real", "positive", "nonnegative", "nonzero"))
# The precision of each function's bell in turn, and whether the bells are densities. Where a
# precision is 0 the function does not decay, as one that divides another must not.
_CASES = (((1, 2, 3), True), ((3, 1, 2), False), ((0, 1), False), ((1, 0), False))


def special_cases(goal: Goal) -> Iterator[tuple[Goal, Instance]]:
    """The goal with further givens that define some functions, and the lambda of each."""
    uses: dict[Term, list[tuple[Term, frozenset[int]]]] = {}
    for term in goal.terms if goal.uses(t.SPACE, t.INTERVAL) and goal.uses(t.APPLY) else ():
        _collect(term, frozenset(), uses)
    defined = Examiner(goal).definitions if uses else {}
    functions = [f for f in t.in_order(goal.symbols) if f not in defined and _suits(f, uses)]
    for precisions, is_density in _CASES[: 2 * len(functions)]:
        formulas, givens = {}, []
        for serial, function in enumerate(functions):
            calls, places = zip(*uses[function], strict=True)
            columns = zip(*(call.args[1:] for call in calls), strict=True)
            variables = [_variable(*column) for column in columns]
            precision = precisions[serial % len(precisions)]
            body = _bell(variables, frozenset().union(*places), serial, precision, is_density)
            body = body if function.is_scalar else body * t.ONES(*function.shape)
            formulas[function] = reduce(lambda inner, v: t.bind(v, inner), variables[::-1], body)
            equation = t.EQ(t.APPLY(function, *variables), body)
            givens.append(reduce(t.for_all, variables, equation))
        yield goal.assuming(*givens), formulas


def with_formulas(instance: Instance, formulas: Instance) -> Instance:
    """An instance of a special case as one of the goal itself."""
    sizes = {symbol: value for symbol, value in instance.items() if symbol.op is t.SYMBOL}
    return instance | {function: t.substitute(lam, sizes) for function, lam in formulas.items()}


def _collect(term: Term, far: frozenset[Term], uses: dict[Term, list]) -> None:
    """Each call of a function, with the places of the operands that run out to infinity."""
    if not term.uses(t.APPLY):
        return
    if term.op is t.APPLY:
        places = frozenset(k for k, arg in enumerate(term.args[1:]) if arg.symbols & far)
        uses.setdefault(term.args[0], []).append((term, places))
    for arg in term.args:
        if arg.op is t.LAMBDA:
            variable, body = t.unbound(arg)
            _collect(body, far | {variable} if _is_improper(term) else far, uses)
        else:
            _collect(arg, far, uses)


def _is_improper(term: Term) -> bool:
    domain = term.args[0]
    return term.op is t.TOTAL and domain.op in (t.SPACE, t.INTERVAL) and t.mass(domain) is None


def _suits(function: Term, uses: dict[Term, list[tuple[Term, frozenset[int]]]]) -> bool:
    own = uses.get(function, [])
    operands = [call.args[1:] for call, _ in own]
    is_real = all(arg.surely("real") for args in operands for arg in args)
    return (
        any(places for _, places in own)
        and {*t.traits(function)} <= (_POSITIVE | {"holomorphic"} if is_real else _POSITIVE)
        and len({tuple(arg.shape for arg in args) for args in operands}) == 1
        and not any(arg.op.is_structural for args in operands for arg in args)
    )


def _variable(*operands: Term) -> Term:
    is_real = all(operand.surely("real") for operand in operands)
    return t.temporary(*operands[0].shape, *["real"] * is_real)


def _bell(
    variables: list[Term], places: frozenset[int], serial: int, precision: int, is_density: bool
) -> Term:
    """A bell in the variables at some places. Each has a centre that moves with those before it."""
    real = [v if v.surely("real") else t.RE(v) for v in variables]
    centre, exponent, dimension = t.as_term(serial + 1), t.ZERO, t.ZERO
    for place in sorted(range(len(real)), key=places.__contains__):
        x = real[place]
        if place in places:
            gap = x - (centre if x.is_scalar else centre * t.ONES(*x.shape))
            square = gap**2 if x.is_scalar else t.TRACE(gap.T * gap)
            exponent = t.plus(exponent, t.times(Fraction(-precision, 2), square))
            dimension = t.plus(dimension, t.times(x.rows, x.cols))
        total = x if x.is_scalar else t.ONES(1, x.rows) * x * t.ONES(x.cols, 1)
        centre += total * Fraction(1, place + 2)
    if is_density:
        return (2 * t.PI / precision) ** t.expanded(-dimension / 2) * t.EXP(exponent)
    return t.EXP(exponent + centre)
