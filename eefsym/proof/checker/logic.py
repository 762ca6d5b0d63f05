"""The rules that take a goal apart, or add to what it is given.

Each takes a goal and its hints, and returns the goals that together imply it.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from eefsym import terms as t
from eefsym.polynomials.lowering import MAX_EXPLICIT_SIZE
from eefsym.proof.checker.empty_ranges import keep_indices
from eefsym.proof.checker.presumptions import presumptions
from eefsym.proof.checker.proofs import require
from eefsym.proof.theorems import Theorem
from eefsym.terms import Goal, Term
from eefsym.terms.domain import conforming, granted_by, obligations

_RELATIONS = (t.EQ, t.NE, t.GE, t.GT)
_LIMITS = (t.LIMIT, t.DERIVATIVE)


def known(goal: Goal) -> list[Goal]:
    """The statement is given, or follows by linear arithmetic on integers."""
    require(goal.states(goal.statement) or goal.states(t.FALSE))
    return []


def weakening(goal: Goal, *kept: int) -> list[Goal]:
    return [Goal(goal.statement, tuple(goal.given[place] for place in kept))]


def connective(goal: Goal, name: str = "") -> list[Goal]:
    """Each part of an `and`; the last of an `or`, where the others fail; or any one value."""
    statement, context = goal.statement, goal.keeping_needs
    if statement.op is t.AND:
        return [context.about(part) for part in statement.args]
    if statement.op is t.OR:
        return [context.assuming(*map(t.opposite, statement.args[:-1])).about(statement.args[-1])]
    require(statement.op is t.FOR_ALL)
    domain, lam = statement.args
    variable = new_variable(goal, lam, name)
    return [context.assuming(*t.membership(domain, variable)).about(t.opened(lam, variable))]


def lemmas(goal: Goal, *statements: Term) -> list[Goal]:
    """Statements that are defined and true may be added to the givens."""
    return [*side_goals(goal, statements, proved=statements), goal.assuming(*statements)]


def theorem(goal: Goal, law: Theorem, *values: Term) -> list[Goal]:
    """Add an instance of a theorem. The values are those of its `variables`, in order."""
    hypotheses, conclusions = law.instance(values)
    sides = side_goals(goal, (*values, *hypotheses, *conclusions), proved=hypotheses)
    # A goal assumes that its limits and derivatives exist, which a hypothesis must not.
    if t.AND(*law.hypotheses).uses(*_LIMITS):
        require(not any(value.uses(*_LIMITS) for value in values))
        slopes = (part for part in t.all_subterms(*hypotheses) if part.op is t.DERIVATIVE)
        require(not any(map(_may_cross_a_cut, t.all_subterms(*slopes))))
        sides = [
            Goal(side.statement, tuple(given for given in side.given if not given.uses(*_LIMITS)))
            for side in sides
        ]
    return [*sides, goal.assuming(*conclusions)]


def _may_cross_a_cut(part: Term) -> bool:
    """The formula for its slope has a value on a branch cut too, where the function jumps."""
    if not (part.args and part.args[0].loose) or part.args[0].surely("real"):
        return False
    if part.op is t.POWER and not (t.is_root(part) or part.args[1].surely("integer")):
        return t.expanded(part.args[1] - 1).surely("positive")  # any other needs a base > 0
    return part.op.name in ("atan", "atanh", "loggamma", "polygamma")


def instance(goal: Goal, general: Term, value: Term) -> list[Goal]:
    """Add what a given says of one value. It says nothing of single points of an integral."""
    require(general.op is t.FOR_ALL and goal.states(general))
    domain, lam = general.args
    require(domain.op in (t.COUNT, t.SPACE) and value.op is not t.LAMBDA)
    variable, body = t.unbound(lam)
    keep_indices(goal.about(body), {variable: value})
    fits = [*conforming(lam.data[1], value), *t.membership(domain, value)]
    return [*side_goals(goal, [value, *fits], proved=fits), goal.assuming(t.opened(lam, value))]


def substitution(goal: Goal, *pairs: tuple[Term, Term]) -> list[Goal]:
    """Replace one side of a given equation by the other, everywhere else; and so on in turn."""
    for old, new in pairs:
        equations = [
            given for given in goal.given if given.op is t.EQ and {*given.args} == {old, new}
        ]
        require(bool(equations) and _is_finite_value(old) and _is_finite_value(new))
        # A matrix with another name for its size would be another symbol.
        sized = goal.symbols - {old} if old.symbols <= goal.sizes else ()
        require(all(t.substitute(symbol, {old: new}) is symbol for symbol in sized))
        keep_indices(goal, {old: new})
        statement, *given = (
            term if term in equations else t.substitute(term, {old: new}) for term in goal.terms
        )
        goal = Goal(statement).assuming(*given)
    return [goal]


def entries(goal: Goal, name: str, *matrices: Term) -> list[Goal]:
    """A matrix of a fixed size may be replaced by one of new scalars, which are just as free."""
    require(not any(str(symbol.data[0]).startswith(name) for symbol in goal.symbols))
    tables: dict[Term, Term] = {}
    for number, matrix in enumerate(matrices):
        require(matrix.op is t.SYMBOL and {*t.traits(matrix)} <= {"real"})
        rows, cols = (range(int(size.data)) for size in matrix.shape if size.op is t.NUMBER)
        require(len(rows) * len(cols) <= MAX_EXPLICIT_SIZE**2)
        names = [[f"{name}_{number}_{i}_{j}" for j in cols] for i in rows]
        cells = [[t.symbol(each, 1, 1, *t.traits(matrix)) for each in row] for row in names]
        tables |= {
            matrix: t.block(cells),
            **{matrix[i, j]: cells[i][j] for i in rows for j in cols},
        }
    statement, *given = (t.substitute(term, tables) for term in goal.terms)
    return [Goal(statement).assuming(*given)]


def generalisation(goal: Goal, name: str, *parts: Term) -> list[Goal]:
    """What holds for every value of a new symbol holds for that of a part of the goal."""
    require(not any(str(symbol.data[0]).startswith(name) for symbol in goal.symbols))
    names: dict[Term, Term] = {}
    for number, part in enumerate(parts):
        require(_is_finite_value(part) and (bool(part.symbols) or not part.is_scalar))
        require(not (part.loose or part.uses(t.LIMIT)))
        kinds = ("real", *("integer", "nonnegative", "nonzero") * part.is_scalar)
        names[part] = t.symbol(f"{name}_{number}", *part.shape, *filter(part.surely, kinds))
    require(all(t.substitute(symbol, names) is symbol for symbol in goal.symbols))
    statement, *given = (t.substitute(term, names) for term in (*goal.terms, *goal.needs))
    general = Goal(statement).assuming(*given)
    # A symbol is known less well than its part, so a term of it could need, and so assume, more.
    require({*general.needs} <= {*general.given})
    return [general]


def congruence(goal: Goal, name: str = "") -> list[Goal]:
    """One operator gives equal values for equal operands."""
    require(goal.statement.op is t.EQ)
    left, right = goal.statement.args
    require(left.op is right.op and left.data == right.data)
    require(left.op not in (t.SYMBOL, t.FUNCTION))
    return list(_equal_operands(goal.keeping_needs, left, right, name))


def _equal_operands(context: Goal, left: Term, right: Term, name: str) -> Iterator[Goal]:
    require(len(left.args) == len(right.args))
    for first, second in zip(left.args, right.args, strict=True):
        if first is second:
            continue
        if first.op is t.LAMBDA:
            require(first.data == second.data)
            variable = new_variable(context, first, name)
            domain = t.COUNT(left.rows) if left.op is t.TABULATE else left.args[0]
            inside = context.assuming(*t.membership(domain, variable))
            first, second = t.opened(first, variable), t.opened(second, variable)
            if first.op is t.LAMBDA:
                require(left.op is t.TABULATE)
                column = new_variable(inside.about(t.EQ(variable, 0)), first, name + "'")
                inside = inside.assuming(t.lt(column, left.cols))
                first, second = t.opened(first, column), t.opened(second, column)
            yield inside.about(t.EQ(first, second))
            if left.op in _LIMITS:  # a body that is nowhere defined equals any other
                yield from _defined_alike(inside, first, second)
        elif first.op.is_structural or left.op is t.PARTIAL:  # a domain, a slot or a condition
            require((first.op, first.data) == (second.op, second.data))
            require(first.op not in (t.FUNCTION, t.FOR_ALL))
            yield from _equal_operands(context, first, second, name)
        else:
            require(_is_finite_value(first) and _is_finite_value(second))
            require(first.shape == second.shape)
            yield context.about(t.EQ(first, second))


def _defined_alike(context: Goal, *bodies: Term) -> Iterator[Goal]:
    """Each of two terms is defined wherever the other one is."""
    for own, other in (bodies, bodies[::-1]):
        where = context.assuming(*obligations(other))
        yield from (where.about(need) for need in obligations(own) if not where.states(need))


def termwise(goal: Goal, name: str) -> list[Goal]:
    """A sum, an integral or a mean is zero or nonnegative if each of its terms is."""
    statement = goal.statement
    total, *others = statement.args
    is_sign = statement.op is t.GE or (
        statement.op is t.PROPERTY and statement.data == "semidefinite"
    )
    require(
        (is_sign or statement.op is t.EQ) and total.op is t.TOTAL and all(map(t.is_zero, others))
    )
    domain, lam = total.args
    variable, context = new_variable(goal, lam, name), goal.keeping_needs
    own = statement.rebuilt([t.opened(lam, variable), *others])
    is_oriented = is_sign and domain.op is t.INTERVAL and not t.membership(domain, variable)
    is_oriented &= domain.args != (-t.INFINITY, t.INFINITY)
    forwards = [context.about(t.le(*domain.args))] if is_oriented else []
    return [*forwards, context.assuming(*t.membership(domain, variable)).about(own)]


def transitivity(goal: Goal, between: tuple[Term, ...], relations: tuple[str, ...]) -> list[Goal]:
    """Each link of a chain must hold, and what lies between must be defined where the ends are."""
    allowed = {t.EQ: {"==": t.EQ}, t.GE: {"==": t.EQ, ">=": t.GE}}[goal.statement.op]
    first, last = goal.statement.args
    pairs = zip(pairwise([first, *between, last]), relations, strict=True)
    links = [allowed[relation](*pair) for pair, relation in pairs]
    return side_goals(goal, between, proved=links)


def cases(goal: Goal, test: Term) -> list[Goal]:
    """The goal holds if it does where a comparison is true and where it is false."""
    require(test.op in _RELATIONS)
    sides = [] if test in comparisons(goal) else side_goals(goal, [test], proved=())
    opposite = t.opposite(test)
    return [*sides, _supposing(goal, test, opposite), _supposing(goal, opposite, test)]


def comparisons(goal: Goal) -> Iterator[Term]:
    """The comparisons that are evaluated wherever the goal is: those that open an outer choice."""
    for choice in t.evaluated_parts(*goal.terms):
        if choice.op is t.PIECEWISE:
            parts = t.subterms(choice.args[1], shut=_RELATIONS)
            leaves = [part for part in parts if part.op not in (t.AND, t.OR, t.NOT)]
            tests = (test for test in leaves if test.op in _RELATIONS)
            # In "x > 0 and log(x) > 1" the second part may never be evaluated.
            yield from (test for test in tests if len(leaves) == 1 or not obligations(test))


def _supposing(goal: Goal, true: Term, false: Term) -> Goal:
    def truth(condition: Term) -> bool | None:
        if condition in (true, false):
            return condition is true
        if condition.op not in (t.AND, t.OR, t.NOT):
            return None
        values = list(map(truth, condition.args))
        if condition.op is t.NOT:
            return None if values[0] is None else not values[0]
        deciding = condition.op is t.OR
        return deciding if deciding in values else None if None in values else not deciding

    def reduced(condition: Term) -> Term:
        if (value := truth(condition)) is not None:
            return t.TRUE if value else t.FALSE
        if condition.op not in (t.AND, t.OR):
            return condition
        parts = [reduced(part) for part in condition.args if truth(part) is None]
        return parts[0] if len(parts) == 1 else condition.op(*parts)

    def chosen(choice: Term) -> Term | None:
        branches = zip(choice.args[::2], map(reduced, choice.args[1::2]), strict=False)
        left = [branch for branch in branches if branch[1] is not t.FALSE]
        return t.piecewise(*left) if left else None

    terms = goal.terms
    while True:
        choices = (part for part in t.evaluated_parts(*terms) if part.op is t.PIECEWISE)
        values: dict[Term, Term] = {}
        for old in choices:
            if (new := chosen(old)) is None:  # no branch is left, so the goal has no value here
                return Goal(t.TRUE)
            if new is not old:
                values[old] = new
        if not values:
            return Goal(terms[0]).assuming(*terms[1:], true)
        keep_indices(Goal(terms[0], terms[1:]), values)
        terms = tuple(t.substitute(term, values) for term in terms)


def induction(goal: Goal, count: Term, least: int) -> list[Goal]:
    """The goal holds for the least count, and for count + 1 where it does for the count.

    Givens that speak of the count are kept only where they are known to hold for the one before.
    """
    require(count.op is t.SYMBOL and count.surely("integer") and goal.states(t.GE(count, least)))
    require(count not in goal.sizes and not goal.statement.uses(t.LIMIT, t.DERIVATIVE))
    # Its own traits must hold of every integer from the least on.
    require(
        not list(conforming(t.traits(count), t.temporary(1, 1, "integer", "nonnegative") + least))
    )
    require(not any(count in part.symbols for _, part in presumptions(goal.terms)))
    keep_indices(goal, {count: t.as_term(least)})
    defined = granted_by(goal.statement)
    ungranted = [need for need in obligations(goal.statement) if need not in defined]
    varying = [t.AND(*(need for need in goal.given if count in need.symbols), *defined)]
    fixed = Goal(t.TRUE, tuple(g for g in (*goal.given, *goal.needs) if count not in g.symbols))

    def at(value: Term) -> Goal:
        return fixed.assuming(*(t.substitute(given, {count: value}) for given in varying)).about(
            t.substitute(goal.statement, {count: value})
        )

    step = at(count + 1).assuming(t.GE(count, least))
    before = [step.about(given) for given in at(count).given if not step.states(given)]
    before += side_goals(step, at(count).given, proved=ungranted)
    return [at(t.as_term(least)), *before, step.assuming(goal.statement)]


def side_goals(goal: Goal, used: Iterable[Term], proved: Iterable[Term]) -> list[Goal]:
    """That what is `used` is defined, and what is to be `proved` is true, unless that is known."""
    used, context = tuple(used), goal.keeping_needs
    admit(goal, *used)
    needs = dict.fromkeys((*obligations(*used), *proved))
    return [context.about(need) for need in needs if not context.states(need)]


def admit(goal: Goal, *terms: Term) -> None:
    """Refuse terms that would bring an assumption into a goal.

    A new symbol could have traits that nothing has, and a sum could run to a count of 1/2.
    """
    require(all(term.symbols <= goal.symbols and not term.loose for term in terms))
    require(not any(map(t.is_infinite, terms)))
    if presumed := presumptions(terms):
        require(presumed <= presumptions(goal.terms))


def _is_finite_value(term: Term) -> bool:
    return not (term.op.is_structural or t.is_infinite(term))


def new_variable(goal: Goal, lam: Term, name: str) -> Term:
    require(name not in ("", *(symbol.data[0] for symbol in goal.symbols)))
    return t.variable_of(lam, name)
