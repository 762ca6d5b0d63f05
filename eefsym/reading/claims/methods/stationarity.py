"""An equation that says that the last objective has no slope, or is Lagrange's equation for it."""

from collections.abc import Iterator
from itertools import islice

from eefsym.reading.claims import exposure
from eefsym.reading.claims.context import Context
from eefsym.reading.claims.drafts import Draft, chosen
from eefsym.reading.claims.facts import TextFact
from eefsym.reading.claims.methods.rates import dotted
from eefsym.reading.claims.methods.recasting import Recasting, unchanged
from eefsym.reading.claims.optima import is_marked, objectives_above
from eefsym.reading.claims.rulings import Relation
from eefsym.reading.claims.sketch import sketch
from eefsym.reading.meaning import forms, preparation
from eefsym.reading.meaning.spelling import spelled
from eefsym.reading.tree import Node, replace, walk

_RECENT, _OBJECTIVES = 10, 2  # the facts that are looked at, and the objectives that are tried
_VARIABLES = 6  # of one objective
_NEW_NAMES = 2  # in a condition, such as a multiplier or a force


def stationarity(relation: Relation, step: Draft, context: Context) -> Iterator[Recasting]:
    """An equation that is solved for an estimate is left to `optima.stationary`."""
    passage, both = context.passage, forms.add(step.left, step.right)
    is_said = "zero" in passage.cues or not {"optimum", "differentiation"}.isdisjoint(passage.tones)
    if not relation.is_first or step.left.op == "name" or forms.has(both, "deriv", "opt"):
        return
    has_rates = any("ddot{" in name.text for name in forms.free_names(both))
    if not (is_said or has_rates or forms.ZERO in (step.left, step.right)):
        return
    likely: list[Recasting] = []
    others: list[Recasting] = []
    for objective, facts, variables in islice(_objectives(both, context), _OBJECTIVES):
        for variable in variables[:_VARIABLES]:
            for method in _by(objective, facts, variable, step, context):
                (likely if has_rates or _may_hold(method.recast(step)) else others).append(method)
    yield from likely[:2] or others[: 2 * is_said]


def _may_hold(draft: Draft) -> bool:
    """Both sides get a 1, since a sketch measures their difference by their size."""
    sides = (forms.add(side, forms.ONE) for side in draft.formulas[:2])
    return bool(sketch(draft.having([*sides, *draft.premises])))


def _objectives(
    step: Node, context: Context
) -> Iterator[tuple[Node, tuple[TextFact, ...], list[Node]]]:
    """The last formulas that have the letters of the step, each with its possible variables."""
    stated = (
        (chosen(fact.right), fact)
        for fact in context.recent(_RECENT)
        if fact.sign == "=" and not forms.has(fact.relation, "deriv", "constant", "order")
        if (fact.left.args[0] if fact.left.text == "log" else fact.left).op == "name"
    )
    own = _letters(step)
    for formula, fact in (*((each, None) for each in objectives_above(context)), *stated):
        extrema = [node for node in walk(formula) if node.op == "opt"][:1]
        objective = extrema[0].args[0] if extrema else formula
        if len(own - _letters(objective)) > min(_NEW_NAMES, len(own) // 3):
            continue
        names = [name for name in forms.free_names(objective) if name.text[0] != "?"]
        arguments = forms.free_names(fact.left) if fact else ()
        named = [node.args[1] for node in extrema] or [n for n in names if n in arguments]
        variables = named or [name for name in names if _may_be_chosen(name, objective)]
        yield objective, (fact,) if fact else (), [each for each in variables if each.op == "name"]


def _letters(formula: Node) -> set[str]:
    return {forms.letter_of(name.text) for name in forms.free_names(formula)}


def _may_be_chosen(name: Node, objective: Node) -> bool:
    """A count is no variable of an objective, and neither are the data X and y of a fit."""
    indices = (arg for each in forms.names_in(objective) for arg in each.args)
    is_a_fit = forms.has(objective, "sum", "T", "norm")
    is_data = is_a_fit and forms.letter_of(name.text) in ("X", "Y", "y")
    return not (is_data or forms.is_limit(name, objective) or name in indices)


def _by(
    objective: Node, facts: tuple[TextFact, ...], variable: Node, step: Draft, context: Context
) -> Iterator[Recasting]:
    root, inside = preparation.root_of(variable), forms.free_names(objective)
    own = forms.free_names(forms.add(step.left, step.right))
    body = exposure.exposed(context, objective, [root], [root])
    subject = facts[0].left if facts else objective
    slope, said = Node("deriv", (body, root)), Node("deriv", (subject, root))
    if any("dot{" in name.text for name in inside):
        is_a_lagrangian = forms.letter_of(subject.text or "?") == "L"
        if not is_a_lagrangian or dotted(root) not in inside or dotted(dotted(root)) not in own:
            return
        rates = {name: dotted(name) for name in inside if dotted(name) in inside}
        rates |= {rate: dotted(rate) for rate in rates.values()}
        momentum = Node("deriv", (body, dotted(root)))
        force = step.right if step.right.op == "name" and step.right not in inside else forms.ZERO
        premise = Node("relation", (forms.along(momentum, rates), forms.add(slope, force)), "=")
        need = f"given Lagrange's equation for {spelled(root)}"
        yield Recasting(unchanged, facts, (need,), (premise,))
        return
    solutions = {
        name: solution
        for solution in own
        if is_marked(solution) and solution not in inside
        for name in inside
        if forms.letter_of(name.text) == forms.letter_of(solution.text) and name not in own
    }
    premise = replace(Node("relation", (slope, forms.ZERO), "="), solutions)
    yield Recasting(unchanged, facts, (f"given {spelled(said)} = 0",), (premise,))
