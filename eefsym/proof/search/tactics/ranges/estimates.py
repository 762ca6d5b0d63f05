"""Compare finite sums: term by term, with one term, by telescoping, or by convexity."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, permutations
from typing import Any

from eefsym import terms as t
from eefsym.budget import OutOfSteps, share
from eefsym.proof import corollaries
from eefsym.proof.certificate import Proof
from eefsym.proof.checker import logic, rewriting
from eefsym.proof.search.tactics.algebra import GLANCE, by_algebra
from eefsym.proof.search.tactics.attempt import (
    NO_WAY,
    Addition,
    ProofAttempt,
    fails_somewhere,
    new_name,
    parts,
    using,
)
from eefsym.proof.search.tactics.binders import in_normal_form, values_of_index
from eefsym.proof.search.tactics.ranges import bodies
from eefsym.proof.search.tactics.ranges.pairs import as_double_sum
from eefsym.proof.search.tactics.rewrites import (
    REWRITTEN,
    Script,
    afresh,
    each_premise,
    is_justifying,
)
from eefsym.proof.theorems import order
from eefsym.terms import Goal, Term
from eefsym.terms.indices import NormalForm
from eefsym.terms.slopes import Derivatives

MAX_NESTING = 2  # an estimate of a sum may need one more for its terms
MAX_SUMS = 4  # among which the three of the Cauchy-Schwarz inequality are looked for

# Facts to add, and then the totals whose terms are to be shown nonnegative, or zero.
Plan = tuple[list[Addition], list[Term]]


def by_estimates_of_sums(goal: Goal, attempt: ProofAttempt) -> Proof | None:
    """This goes before the normal form, which would turn some sums into matrix products."""
    is_order = goal.statement.op in (t.GE, t.GT)
    is_due = (
        attempt.level in (1, 2) if is_order else goal.statement.op is t.EQ and attempt.level == 2
    )
    if not (
        is_due and (goal.uses(t.TOTAL, t.PRODUCT) or _has_entrywise_order(goal))
    ) or is_justifying(attempt):
        return None
    if attempt.used.count(by_estimates_of_sums) >= MAX_NESTING:
        return None
    methods = [_termwise, _by_one_term, _by_jensen, _by_cauchy_schwarz, _telescoped, _by_a_part]
    methods = [_by_mean_squares, *methods, _by_spread, _by_factors, _by_pairs]
    if rewriting.indices in attempt.used:  # which may have written a norm as a sum
        methods = [_termwise, _by_cauchy_schwarz, _by_pairs] * is_order
    elif not is_order:
        methods = [_telescoped]
    inner = afresh(attempt).after(by_estimates_of_sums)
    plans = ((m, plan) for m in methods if m not in attempt.used for plan in m(goal))
    if goal.statement.uses(t.TOTAL, t.PRODUCT):
        return _by_first_plan(goal, plans, inner)
    with suppress(OutOfSteps), share(0.3):  # sums in the givens alone may be beside the point
        return _by_first_plan(goal, plans, inner)
    return None


def by_norms_of_terms(goal: Goal, attempt: ProofAttempt) -> Proof | None:
    """Bound the norm of a sum by the sum of the norms, which can be compared term by term."""
    statement = goal.statement
    if statement.op is not t.GE or attempt.level != 1 or not statement.args[0].uses(t.TOTAL):
        return None
    norm = statement.args[1]
    is_norm = norm.op is t.NORM or (norm.op is t.ABS and not norm.args[0].surely("real"))
    if not is_norm or norm.args[0].op is not t.TOTAL or not _is_finite(norm.args[0]):
        return None
    domain, lam = norm.args[0].args
    k, term = t.unbound(lam)
    bound, script = t.total(norm.rebuilt([term]), k, domain), Script(goal)
    law = using(corollaries.norms.LONG_TRIANGLE, f=lam, k=domain.args[0])
    with suppress(OutOfSteps), share(0.5):
        above = (logic.lemmas, t.GE(statement.args[0], bound))
        if all(script.apply(*each, sides=attempt.solve_if_plausible) for each in (above, law)):
            last = by_algebra if norm.op is t.NORM else in_normal_form
            return script.closed(last(script.goal, attempt))
    return None


def _has_entrywise_order(goal: Goal) -> bool:
    """Then a product of matrices is better seen as a sum."""
    bounds = (given for given in goal.given if given.op is t.FOR_ALL and given.uses(t.GE, t.GT))
    return goal.statement.op is not t.EQ and any(given.uses(t.ENTRY) for given in bounds)


def _by_first_plan(
    goal: Goal, plans: Iterator[tuple[Any, Plan]], attempt: ProofAttempt
) -> Proof | None:
    for method, plan in plans:
        with suppress(OutOfSteps, *NO_WAY), share(0.3):
            if proof := _carried_out(goal, plan, attempt.after(method)):
                return proof
    return None


def _carried_out(goal: Goal, plan: Plan, attempt: ProofAttempt) -> Proof | None:
    (additions, totals), script = plan, Script(goal)
    last = attempt.after(*[by_estimates_of_sums] * MAX_NESTING)

    def by_terms(own: Goal) -> Proof | None:
        return each_premise(logic.termwise, own, attempt.solve, new_name(own))

    relation = t.EQ if goal.statement.op is t.EQ else t.GE
    claims = [relation(total, t.ZEROS(*total.shape)) for total in totals]
    if claims and fails_somewhere(logic.termwise(goal.about(claims[0]), new_name(goal))[-1]):
        return None
    if not all(script.apply(*each, sides=last.solve_if_plausible) for each in additions):
        return None
    if not all(script.lemma(claim, by_terms, last.solve) for claim in claims):
        return None
    for tactics in ((by_algebra,), (in_normal_form, by_algebra)):
        with suppress(OutOfSteps), share(0.3, at_most=2 * GLANCE):
            if proof := ProofAttempt(tactics, 1).solve(script.goal):
                return script.closed(proof)
    is_split = _by_a_part in attempt.used  # rewriting would join the parts again
    return script.closed((last.after(REWRITTEN) if is_split else last).solve(script.goal))


def _sums(goal: Goal) -> list[Term]:
    return [total for total in parts(goal, t.TOTAL) if total.is_scalar and _is_finite(total)]


def _is_finite(total: Term) -> bool:
    return t.is_finite_count(total.args[0])


def _gap(goal: Goal) -> Term:
    return goal.statement.args[0] - goal.statement.args[1]


def _termwise(goal: Goal) -> Iterator[Plan]:
    """The gap as one total. A magnitude on the smaller side is left to the squares."""
    own = [total for total in parts(Goal(goal.statement), t.TOTAL) if total.is_scalar]
    for domain, lam in {total.args[0]: total.args[1] for total in own}.items():
        k = t.variable_of(lam)
        if (body := bodies.spread(_gap(goal), domain, k)) is not None and k in body.symbols:
            yield [], [t.TOTAL(domain, t.bind(k, body))]


def _by_pairs(goal: Goal) -> Iterator[Plan]:
    """The gap as a double sum, in which the terms (i, j) and (j, i) are taken together."""
    i, j = t.index(), t.index()
    for count, term in as_double_sum(_gap(goal), goal, i, j):
        pair = term + t.substitute(term, {i: j, j: i})
        yield [], [t.total(t.total(pair, j, t.COUNT(count)), i, t.COUNT(count))]


def _means(goal: Goal) -> list[Term]:
    """The scalar means in the statement, under any law."""
    own = parts(Goal(goal.statement), t.TOTAL)
    return [mean for mean in own if mean.is_scalar and _is_a_law(mean.args[0])]


def _is_a_law(domain: Term) -> bool:
    return domain.op in (t.MOMENTS, t.GAUSSIAN) or (domain.op is t.MEASURE and domain.data[1])


def _by_spread(goal: Goal) -> Iterator[Plan]:
    """A convex function of u lies above its tangent at the mean of u, and so does a square."""
    for mean in _means(goal):
        law, (x, body) = mean.args[0], t.unbound(mean.args[1])

        def mean_of(value: Term, x: Term = x, law: Term = law) -> Term:
            return t.total(value, x, law)

        if body.op in (t.EXP, t.LOG, t.POWER, t.ABS) and x in body.args[0].symbols:
            inner, point = body.args[0], t.temporary(1, 1, "real")
            curve = body.rebuilt([point, *body.args[1:]])
            slope = t.SIGN(point) if body.op is t.ABS else Derivatives()(t.derivative(curve, point))
            gap = body - t.substitute(curve + slope * (inner - point), {point: mean_of(inner)})
            is_added = any(c > 0 for m, c in t.polynomial(_gap(goal)).items() if mean in m)
            yield [], [mean_of(gap if is_added else -gap)]
        for value in filter(None, (body, _root(body))):
            yield [], [mean_of(_square(value) - 2 * mean_of(value) * value + mean_of(value) ** 2)]


def _by_mean_squares(goal: Goal) -> Iterator[Plan]:
    """Cauchy-Schwarz for means. The second square is for the case that g has the mean square 0."""
    for mean, other in permutations(_means(goal), 2):
        law, (x, body) = mean.args[0], t.unbound(mean.args[1])
        if other.args[0] is law and mean.key < other.key:
            f, g = _root(body), _root(t.opened(other.args[1], x))
            if f and g:
                cross = t.total(f * g, x, law)
                squares = (other * f - cross * g, cross * f - (mean + 1) * g, f, g)
                yield [], [t.total(square**2, x, law) for square in squares]


def _root(square: Term) -> Term | None:
    is_even = (
        square.op is t.POWER and square.args[1].op is t.NUMBER and square.args[1].data % 2 == 0
    )
    return square.args[0] ** (square.args[1].data / 2) if is_even else None


def _by_factors(goal: Goal) -> Iterator[Plan]:
    """Compare a product with another or with a power, factor by factor; or multiply it out."""
    own = Goal(goal.statement)
    products = [each for each in parts(own, t.PRODUCT) if each.is_scalar and _is_finite(each)]
    for product in products:
        (n,), f, k = product.args[0].args, product.args[1], t.index()
        rivals = [each.args[1] for each in products if each.args[0] is product.args[0]]
        bases = [power.args[0] for power in parts(own, t.POWER) if power.args[1] is n]
        for g in (*rivals, *(t.bind(k, base) for base in bases), t.bind(k, 1)):
            for larger, smaller in ((f, g), (g, f)) if g is not f else ():
                yield [using(corollaries.order.LARGER_FACTORS, count=n, u=larger, v=smaller)], []
        for law in corollaries.order.FIRST_ORDER.values() if _sums(own) else ():
            yield [using(law, count=n, u=t.bind(k, t.expanded(t.opened(f, k) - 1)))], []


def _by_one_term(goal: Goal) -> Iterator[Plan]:
    """A sum of nonnegative terms is at least each term that the statement speaks of."""
    present = parts(Goal(goal.statement), t.APPLY, t.ENTRY)
    additions: dict[Addition, None] = {}
    for total in (total for total in _sums(goal) if total.args[1].surely("nonnegative")):
        (count,), (k, body) = total.args[0].args, t.unbound(total.args[1])
        places = [*values_of_index(body, k, present), *[t.ZERO] * (goal.statement.op is t.GT)]
        for i in (i for i in places if goal.states(t.AND(t.GE(i, 0), t.lt(i, count)))):
            additions[using(corollaries.spectra.TERM, f=total.args[1], k=count, i=i)] = None
    yield from (([addition], []) for addition in additions)


def _by_jensen(goal: Goal) -> Iterator[Plan]:
    """Bound a sum of w f(u) by the value of f at the weighted mean of u."""
    polynomial = t.polynomial(_gap(goal))
    for total in _sums(Goal(goal.statement)):
        (n,), (k, body) = total.args[0].args, t.unbound(total.args[1])
        scalars, chain = t.split_product(body)
        is_added = any(c > 0 for monomial, c in polynomial.items() if total in monomial)
        if any(scalar.surely("negative") for scalar in scalars):
            is_added, scalars = not is_added, t.split_product(-body)[0]
        curved = [part for part in scalars if part.op in (t.LOG, t.EXP, t.POWER)]
        for part in (part for part in curved if k in part.args[0].symbols and not chain):
            rest = list(scalars)
            rest.remove(part)
            w, inner, more = t.bind(k, t.MUL(*rest)), part.args[0], {}
            if part.op is t.LOG:
                theorem, inner = corollaries.convexity.OF_LOGARITHMS, inner.I if is_added else inner
            elif part.op is t.EXP:
                theorem = corollaries.convexity.OF_EXPONENTIALS
            elif k in part.args[1].symbols or part.args[1] is t.as_term(2):
                continue
            else:
                theorem = (
                    corollaries.convexity.OF_CONVEX_POWERS
                    if is_added
                    else corollaries.convexity.OF_CONCAVE_POWERS
                )
                more = {"p": part.args[1]}
            weight = t.TOTAL(t.COUNT(n), w) if k in t.MUL(*rest).symbols else n * t.MUL(*rest)
            yield [using(theorem, n=n, w=w, u=t.bind(k, inner), a=weight, **more)], []


def _by_cauchy_schwarz(goal: Goal) -> Iterator[Plan]:
    return (([addition], []) for addition in cauchy_schwarz(goal))


def cauchy_schwarz(goal: Goal) -> Iterator[Addition]:
    """Its instances for three sums over one range. A count or a length may be one of them."""
    own, k = Goal(goal.statement), t.index()
    vectors = [part.args[-1] for part in parts(own, t.NORM, t.MUL) if _is_length(part)]
    for domain in dict.fromkeys(total.args[0] for total in _sums(own)):
        (count,) = domain.args
        terms = [total.args[1] for total in _sums(goal) if total.args[0] is domain]
        forms = (part for part in parts(goal, t.MUL) if _is_inner_product(part, count))
        terms += [t.bind(k, form.args[0][0, k] * form.args[1][k, 0]) for form in forms]
        terms += [t.bind(k, x[k, 0] ** 2) for x in vectors if x.shape == (count, t.ONE)]
        terms = [*sorted(terms, key=lambda lam: -lam.depth)[:MAX_SUMS], t.bind(k, 1)]
        triples = [(u, v, h) for u, v in combinations(terms, 2) for h in terms if h not in (u, v)]
        exact = [each for each in triples if _is_tight(*(t.opened(lam, k) for lam in each))]
        for u, v, h in exact or triples:
            yield using(order.SUMMED_CAUCHY_SCHWARZ, u=u, v=v, h=h, count=count)


def _is_tight(u: Term, v: Term, h: Term) -> bool:
    """Whether u v is plainly the square of h."""
    gap = t.times(u, v) - _square(h)
    return not t.polynomial(gap) or t.is_zero(NormalForm((), is_thorough=True)(gap))


def _square(value: Term) -> Term:
    """With no root or magnitude left among its factors."""
    squares = (factor**2 for factor in t.split_product(value)[0])
    return t.MUL(*((each.op is t.POWER and t.without_root(each)) or each for each in squares))


def _is_inner_product(part: Term, count: Term) -> bool:
    shapes = [factor.shape for factor in part.args]
    return shapes == [(t.ONE, count), (count, t.ONE)] and not (
        part.uses(t.UNIT) or _is_length(part)
    )


def _is_length(part: Term) -> bool:
    return part.data == "fro" or part.args == (part.args[-1].T, part.args[-1])


def _telescoped(goal: Goal) -> Iterator[Plan]:
    """Compare the terms of one sum with the steps of the rest of the gap, as an end moves."""
    own = [total for total in parts(Goal(goal.statement), t.TOTAL) if _is_finite(total)]
    if len(own) != 1:
        return
    (domain, lam), terms = own[0].args, _terms(_gap(goal))
    (count,), k = domain.args, t.variable_of(lam)
    body = bodies.spread(t.ADD(*(part for part in terms if part.uses(t.TOTAL))), domain, k)
    rest = t.ADD(t.ZEROS(*terms[0].shape), *(part for part in terms if not part.uses(t.TOTAL)))
    for end in t.in_order(count.symbols - goal.sizes):
        line = bodies.linear(count, end)
        if body is not None and line and line[1] in (t.ONE, -t.ONE):
            moved = k - line[0] if line[1] is t.ONE else end + k
            level = t.bind(k, line[1] * t.substitute(rest, {end: moved}))
            step = t.opened(level, k + 1) - t.opened(level, k)
            reason = using(corollaries.sums.TELESCOPING, n=count, f=t.bind(k, step), F=level)
            yield [reason], [t.TOTAL(domain, t.bind(k, step + body))]


def _terms(value: Term) -> list[Term]:
    """The terms of a sum, with each difference inside it opened."""
    if value.op is t.MUL and len(value.args) == 2 and value.args[0].op is t.NUMBER:
        return [value.args[0] * part for part in _terms(value.args[1])]
    return [part for arg in value.args for part in _terms(arg)] if value.op is t.ADD else [value]


def _by_a_part(goal: Goal) -> Iterator[Plan]:
    """Of two sums with the same terms, the longer is the shorter and some more terms."""
    for long, short in permutations(_sums(goal), 2):
        (n,), (m,), f = long.args[0].args, short.args[0].args, long.args[1]
        if f is short.args[1] and goal.states(t.GE(n, m)):
            more = t.expanded(n - m)
            rest = t.sum_over(more, lambda k, f=f, m=m: t.opened(f, m + k))  # type: ignore[misc]
            yield [using(corollaries.sums.SPLIT, m=m, n=more, f=f)], [rest]
