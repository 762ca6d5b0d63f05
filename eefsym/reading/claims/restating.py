"""Notation gives way to what it means. A meaning that is only customary becomes a condition."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from eefsym.reading.claims.context import Context, selective
from eefsym.reading.claims.drafts import Draft
from eefsym.reading.claims.facts import TextFact
from eefsym.reading.claims.models import Modelled, modelled
from eefsym.reading.claims.probability import by_the_rules, densities_nearby
from eefsym.reading.claims.stated_moments import by_stated_moments, has_stated_moments
from eefsym.reading.claims.twins import twins_of
from eefsym.reading.meaning import forms
from eefsym.reading.meaning.customs import Restatement, Way, restated, restatements
from eefsym.reading.meaning.customs.information import is_certain, is_of_laws
from eefsym.reading.meaning.customs.laws import with_gaussian_marginals
from eefsym.reading.meaning.customs.restatement import head_of_call
from eefsym.reading.meaning.customs.tails import MARKOV, is_a_bound
from eefsym.reading.meaning.spelling import spelled
from eefsym.reading.tree import Node, replace

_TIME = re.compile(r"_\{#\}|\(#\)|\[#\]")


def restating(
    draft: Draft, written: Draft, context: Context
) -> Iterator[tuple[Callable[[Draft], Draft], bool]]:
    """Each move that restates the draft, and whether it takes a custom for granted.

    A name to which the document has given a meaning of its own gets no other.
    """
    if context.is_probabilistic:
        if not draft.is_factored:
            rules = partial(by_the_rules, written=written, context=context)
            yield partial(rules, is_termwise=False), False
            if any(forms.has(each, "E", "sum", "prod") for each in draft.formulas):
                yield partial(rules, is_termwise=True), False
        return
    nearby = densities_nearby(draft.formulas, context)
    for way, found in restatements(draft.formulas, draft.sign, context.view, nearby):
        # To say what a name depends on, as y = y(u) or p(y | x) = p(y | x, z) do, is no meaning.
        meant = (
            old
            for old, new in found.customs
            if not (new.text.startswith(old.text + "(") or forms.is_density(new))
        )
        is_denied = any(_is_other_slice(*pair, context) for pair in found.customs)
        if not (is_denied or any(map(context.meanings, meant))):

            def move(own: Draft, way: Way = way, found: Restatement = found) -> Draft:
                if own.formulas != draft.formulas:  # as when a step is tried with an edit
                    found = restated(own.formulas, way, context.view, nearby)
                return own.having(found.formulas, *_as_facts(found, context))

            yield move, bool(found.customs)
    if has_stated_moments(draft, context):
        yield partial(by_stated_moments, context=context), False
    if models := modelled(draft.formulas, context):
        yield _by_model(models, context), True
    if steady := _without_times(draft, written):
        yield _supposing(steady, context), True
    if not draft.rewrites and (twins := twins_of(written.formulas, context)):
        yield _renaming(twins, context), True


def _is_other_slice(name: Node, value: Node, context: Context) -> bool:
    """Whether a name is taken for a row of a matrix of which it is a column, or the reverse."""
    if name.op != "name" or value.op != "mul" or value.args[1:] != (Node("unit", name.args),):
        return False
    is_row = value.args[0].op == "T"
    whole = value.args[0].args[0] if is_row else value.args[0]
    said = context.view.describe(name).properties
    row, column = (f"{way} of {whole.text}" in said for way in ("row", "column"))
    return (column and not row) if is_row else (row and not column)


def with_marginals(draft: Draft, context: Context) -> Draft:
    """An integral of two Gaussians over a vector holds at any point, but has no proof as it is."""
    if not any(forms.has(each, "gaussian") and forms.has(each, "int") for each in draft.formulas):
        return draft
    found = with_gaussian_marginals(Restatement(draft.formulas), context.view)
    is_of_arrays = any(context.view.describe(old.args[1]).is_array for old, _ in found.customs)
    return draft.having(found.formulas, *_as_facts(found, context)) if is_of_arrays else draft


def customary_names(draft: Draft, context: Context) -> set[Node]:
    found = restatements(draft.formulas, draft.sign, context.view)
    notations = (notation for _, each in found for notation, _ in each.customs)
    names = (name for each in draft.formulas for name in forms.names_in(each))
    return {*notations, *filter(is_of_laws, names), *modelled(draft.formulas, context)}


def _by_model(models: dict[Node, Modelled], context: Context) -> Callable[[Draft], Draft]:
    """What such a move takes for granted is that the stated laws have independent noises."""
    values = {node: value for node, (value, _) in models.items()}
    facts = [fact for _, law in models.values() for fact in law.equations]
    facts += (
        _custom(node, value, context, *(each.declaration for each in law.laws))
        for node, (value, law) in models.items()
    )
    return lambda draft: draft.having([replace(each, values) for each in draft.formulas], *facts)


def _supposing(values: dict[Node, Node], context: Context) -> Callable[[Draft], Draft]:
    def move(draft: Draft) -> Draft:
        found = Restatement(draft.formulas).supposing(values.get)
        return draft.having(found.formulas, *_as_facts(found, context))

    return move


def _renaming(twins: dict[Node, Node], context: Context) -> Callable[[Draft], Draft]:
    """The new names are also put in any premise that the draft takes on later."""
    pairs = tuple(twins.items())
    facts = list(_as_facts(Restatement((), pairs), context))

    def move(draft: Draft) -> Draft:
        formulas = [forms.substitute(each, twins) for each in draft.formulas]
        return draft.having(formulas, *facts, rewrites=pairs)

    return move


def _without_times(draft: Draft, written: Draft) -> dict[Node, Node]:
    """The members such as `P_{k+1}` in earlier equations, where the step has a steady `P`."""
    own = forms.free_names(forms.add(written.left, written.right))
    found = {}
    for name in forms.free_names(forms.add(*draft.formulas)) if draft.facts else ():
        bare = forms.name(_TIME.sub("", name.text))
        is_timed = {each.text for arg in name.args for each in forms.free_names(arg)} <= {*"knt"}
        if name.args and is_timed and bare in own and all(each.text != name.text for each in own):
            found[name] = bare
    return found


def _as_facts(found: Restatement, context: Context) -> Iterator[TextFact]:
    for notation, value in found.customs:
        if is_certain(notation, value, context.view) and not _is_defined(context, notation):
            yield _custom(notation, value, context)
            continue
        if is_a_bound(value):
            yield _custom(notation, value, context, MARKOV)
            continue
        equation = Node("relation", (notation, value), "=")
        stand_ins = (name for name in forms.names_in(equation) if name.text[0] == "?")
        need = "given " + spelled(replace(equation, dict.fromkeys(stand_ins, forms.name("\\xi"))))
        yield _custom(notation, value, context, need)


@selective
def _is_defined(context: Context, call: Node) -> bool:
    """Whether the document has given a function, at any arguments, a meaning of its own."""
    own = context.facts.defined.get(head_of_call(call).text)
    return own is not None and any(
        rule.fact.standing in ("definition", "given", "assumed")
        for rule in context.facts.rules(own)
    )


def _custom(notation: Node, value: Node, context: Context, *needs: str) -> TextFact:
    passage, place = context.passage, context.passage.links[0].place
    return TextFact(notation, "=", value, "assumed", passage, place, needs, is_custom=True)
