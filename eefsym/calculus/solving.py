"""`solve`: a proposal from elimination, proved to meet the equations and to be alone in that."""

from collections.abc import Container, Iterable
from itertools import islice
from typing import Any

import sympy as sp

from eefsym import terms as t
from eefsym.budget import deadline
from eefsym.calculus.elimination import Elimination
from eefsym.calculus.problems import OptimumProblem, Values, read_problem
from eefsym.errors import ContradictionError, InputError, UndefinedError, UnsupportedError
from eefsym.proof import Status, Verdict
from eefsym.terms.domain import conforming

MAX_PROPOSALS = 4  # solutions that the prover is asked to confirm


def solve(
    equations: Any, unknowns: Any, given: Iterable[object] = (), timeout: float | None = 60
) -> Any:
    """The only solution of one equation or a list, wherever it is defined; a tuple for a list.

    >>> n = sp.Symbol("n", integer=True, positive=True)
    >>> A, x, b = sp.MatrixSymbol("A", n, n), sp.MatrixSymbol("x", n, 1), sp.MatrixSymbol("b", n, 1)
    >>> solve(sp.Eq(A * x, b), x)
    A**(-1)*b
    """
    listed = list(equations) if isinstance(equations, list | tuple) else [equations]
    for equation in listed or [None]:
        if equation is sp.false or equation is sp.true:
            raise InputError(
                f"SymPy made an equation {equation} before eefsym saw it; write ZeroMatrix for a "
                "zero matrix and Trace(x.T*y) for a scalar, or pass evaluate=False"
            )
        if not isinstance(equation, sp.Eq):
            raise InputError(f"solve needs an Eq or a list of them, not {str(equation)[:60]}")
    with deadline(timeout):
        problem = read_problem(0, unknowns, listed, given)
        return problem.shown(_solution(problem))


def _solution(problem: OptimumProblem) -> Values:
    gaps = [fact.args[0] - fact.args[1] for fact in problem.conditions if fact.op is t.EQ]
    elimination, faults = Elimination(problem), []
    for raw, divisors in islice(elimination.solutions(gaps, problem.unknowns), MAX_PROPOSALS):
        values = {name: problem.short(value) for name, value in raw.items()}
        if not (fault := _fault(problem, values, divisors)):
            return values
        faults.append(fault)
    names = problem.text(*problem.unknowns)
    if faults:
        raise UnsupportedError(f"cannot solve for {names}: {min(faults)[1]}")
    if elimination.obstacles:
        raise UnsupportedError(
            f"cannot solve for {names}: the coefficient {problem.text(elimination.obstacles[0])} "
            "has no left inverse in general, so there are many solutions or none"
        )
    raise UnsupportedError(
        f"cannot solve for {names}: there are too few equations, or none has the form L X R = C "
        "in an unknown or its inverse, or is a scalar equation with a real root in closed form"
    )


def _fault(
    problem: OptimumProblem, values: Values, divisors: list[t.Term]
) -> tuple[int, str] | None:
    """Why the values are not the answer, after a rank that puts the most telling reason first."""
    shown, defined = problem.text(*values.values()), t.needs(*values.values())
    is_logarithm = any(part.op is t.LOG for value in values.values() for part in t.subterms(value))
    if is_logarithm and (loose := _complex_in_exponents(problem, problem.unknowns)):
        others = _complex_in_exponents(problem)
        return 0, f"exp repeats its values where {loose} is complex; declare {others} real"
    meets = (t.substitute(fact, values) for fact in problem.conditions)
    try:
        verdict = problem.verdict(t.AND(*meets, *traits_of(values)), *defined)
        if not verdict:
            verb = "does not meet" if verdict.status is Status.REFUTED else "is not proved to meet"
            return 2, f"{shown} is the only candidate, and it {verb} every condition in general"
        is_alone = t.AND(*(t.EQ(name, value) for name, value in values.items()))
        known = (*problem.conditions, *defined)
        verdict = _by_logarithm(problem, values, known) or problem.verdict(is_alone, *known)
    except (ContradictionError, UndefinedError):
        return 3, f"{shown} is the only candidate, and the givens rule it out"
    # The search for an instance may miss the one point that meets a long system. None is needed
    # here, as the values were just proved to meet it.
    if verdict or (
        verdict.status is Status.UNDECIDED and problem.assuming(*known).proves(is_alone)
    ):
        return None
    hidden = problem.text(*hidden_needs(problem, values, divisors))
    remedy = f"; add {hidden} to `given`" if hidden else "; narrow it down with `given`"
    if verdict.status is Status.REFUTED:
        return 0, f"{shown} is a solution, but not the only one{remedy}"
    return 1, f"{shown} is a solution, but it is not proved to be the only one{remedy}"


def _exponents(problem: OptimumProblem) -> list[t.Term]:
    """The arguments of the exponentials that contain an unknown."""
    parts = (part for fact in problem.conditions for part in t.subterms(fact))
    return list(dict.fromkeys(p.args[0] for p in parts if p.op is t.EXP and problem.varies(p)))


def _by_logarithm(
    problem: OptimumProblem, values: Values, known: tuple[t.Term, ...]
) -> Verdict | None:
    """That no other value is a solution, by way of one exponential or the ratio of two.

    The equation is proved to fix that quantity, and that quantity to fix the unknown.
    """
    exponents = _exponents(problem)
    if len(values) > 1 or len(exponents) not in (1, 2) or _complex_in_exponents(problem):
        return None
    ((name, value),) = values.items()
    power = t.EXP(problem.short(exponents[0] - exponents[1]) if exponents[1:] else exponents[0])
    fixed = t.EQ(power, problem.short(t.substitute(power, values)))
    if not problem.assuming(*known).proves(fixed):
        return None
    others = (fact for fact in known if fact.op is not t.EQ)
    return problem.verdict(t.EQ(name, value), fixed, *others)


def _complex_in_exponents(problem: OptimumProblem, among: Container[t.Term] | None = None) -> str:
    """The symbols in those arguments that are not known to be real."""
    known = problem.assuming(*problem.conditions)
    symbols = t.in_order({symbol for each in _exponents(problem) for symbol in each.symbols})
    asked = (symbol for symbol in symbols if among is None or symbol in among)
    return problem.text(*(s for s in asked if not known.proves(t.EQ(s, t.CONJUGATE(s)))))


def traits_of(values: Values) -> list[t.Term]:
    """That each value has the sign of its unknown, and is real if that is."""
    return [need for name, value in values.items() for need in conforming(t.traits(name), value)]


def hidden_needs(problem: OptimumProblem, values: Values, divisors: list[t.Term]) -> list[t.Term]:
    """What the elimination relied on, though neither the givens nor the answer show it."""
    known = problem.assuming(*t.needs(*values.values()))
    plain = (d for d in divisors if d.op is not t.IDENTITY)
    needs = dict.fromkeys(t.needs(*(divisor.I for divisor in plain)))
    return [need for need in needs if need not in known.given and not known.proves(need)]
