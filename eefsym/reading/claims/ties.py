"""Which names are built from which, so that none is taken for independent of its own parts."""

from collections.abc import Iterator, Sequence

from eefsym.reading.claims import exposure
from eefsym.reading.claims.context import Context, selective
from eefsym.reading.claims.drafts import Draft, Grant, Posed
from eefsym.reading.claims.facts import TextFact
from eefsym.reading.claims.tacit_grants import is_a_coefficient
from eefsym.reading.meaning import chance, forms
from eefsym.reading.meaning.customs.restatement import factors_in
from eefsym.reading.tree import Node, walk

_STATES = (*"epqruvwxyz", "\\theta", "\\phi", "\\varphi", "\\psi")


def tied_names(draft: Draft, posed: Posed, context: Context) -> Iterator[Node]:
    """The names that a mean has apart, though one is made of the other.

    A name with a law of its own is averaged over with all else held, conditions too. And a name
    that is not random is held under every mean.
    """
    for mean in _means(draft):
        (inside, conditions), later = _quantities(mean), chance.later_than_given(mean)
        yield from (
            each
            for each in inside
            if each not in posed.random
            and (
                _is_bound_to_chance(each, context)
                or (not mean.args[-1].text and is_made_of_chance(each, context))
            )
        )
        for name in (each for each in inside if each in posed.random):
            is_alone = name.text in posed.independent
            held = [
                each
                for each in inside
                if each.text != name.text
                and (is_alone or (each not in posed.random and (not conditions or each in later)))
            ]
            given = [each for each in conditions if each != name or not _is_known(name, mean)]
            for other in (*held, *(given if is_alone else ())):
                if _is_made_of(other, name, context, _mixes_members(mean)):
                    yield from (name, other)


def tacit_independence(draft: Draft, posed: Posed, context: Context) -> Iterator[Grant]:
    """The random names that are taken for independent of others, with nothing said of them.

    What an equation makes of other noise is independent of this noise, or else the two are tied.
    """
    for mean in _means(draft):
        inside, conditions = _quantities(mean)
        if any(each.text in posed.independent and each not in conditions for each in inside):
            for name in (*(each for each in inside if each in posed.random), *conditions):
                said = context.view.describe(name)
                is_said = "independent" in said.properties or (
                    "random" not in said.properties and is_a_coefficient(name, context.view)
                )
                is_lone = len(posed.random) == 1 and name in posed.random
                if not (is_said or is_lone or exposure.sources(context, name)):
                    yield name, "independent"


def tacit_constants(draft: Draft, context: Context) -> Iterator[Grant]:
    """The names that a derivative holds fixed, though an equation ties them to its variable."""
    for slope in (node for node in walk(*draft.formulas) if node.op == "deriv"):
        body, variable = slope.args
        yield from ((name, "constant") for name in _frozen(body, variable, context))
        tied = _tied_to(variable, context)
        for name in (each for each in forms.free_names(body) if each.text != variable.text):
            is_tied = variable in exposure.sources(context, name) or name in tied
            if is_tied and variable not in forms.free_names(name):
                yield name, "constant"


def tacit_integrands(draft: Draft, context: Context) -> Iterator[Grant]:
    """The names that an integral holds fixed, though an equation ties them to its variable."""
    for node in walk(*draft.formulas):
        if node.op != "int" or not forms.is_plain(variable := node.args[1]):
            continue
        tied = _tied_to(variable, context)
        # A new variable that is made of one name moves with it.
        values = [forms.free_names(value) for value, _ in context.defining(variable)]
        tied |= {names[0] for names in values if len(names) == 1}
        for name in forms.free_names(node.args[0]):
            if name in tied and name != variable and not name.args:
                yield name, "constant"


def held_arguments(draft: Draft) -> Iterator[Grant]:
    r"""The x of `\frac{d}{dt} f(x, t) = \partial_t f`, where nothing tells the two apart."""
    slopes = [{n for n in walk(side) if n.op == "deriv"} for side in (draft.left, draft.right)]
    shared = {node.args[1] for node in slopes[0]} & {node.args[1] for node in slopes[1]}
    for body, variable in (node.args for node in slopes[0] | slopes[1]):
        if variable in shared and body.op == "name" and variable in body.args:
            yield from ((n, "constant") for n in body.args if forms.is_plain(n) and n != variable)


def tacit_reals(draft: Draft, context: Context) -> Iterator[Grant]:
    r"""The names that a modulus takes for real, in spite of an equation such as `s = a + jb`."""
    for node in walk(*draft.formulas):
        if node.op in ("bars", "conj") or node.text in ("Re", "Im"):
            for name in forms.free_names(node):
                is_complex = any(forms.has(v, "imaginary") for v, _ in context.defining(name))
                if is_complex and not context.view.is_complex(name):
                    yield name, "real"


def _frozen(body: Node, variable: Node, context: Context) -> Iterator[Node]:
    """The names that stand still while others move in time, and that look like variables too."""
    view, names = context.view, forms.free_names(body)
    if variable.text in ("?s", "?t"):  # Each name that moves stands as x + s dx.
        sums = (node for node in walk(body) if node.op == "add" and len(node.args) == 2)
        steps = [node for node in sums if variable in (node.args[1], *node.args[1].args[:1])]
        moving = {name for step in steps for name in forms.free_names(step)} - {variable}
    elif variable.text == "t":
        moving = {name for name in names if view.usage.near("varies", f"{name.text} t", 30)}
    else:
        return
    clock = [forms.name("t"), *moving]
    has_states = any(name.text != "t" for name in moving)
    for name in names if moving else ():
        if name in moving or name.text in ("t", variable.text) or "dot{" in name.text:
            continue
        is_like_a_state = (
            has_states
            and "(" not in name.text
            and (forms.letter_of(name.text) in _STATES or view.usage.near("called", name.text))
        )
        is_driven = any(each in clock for each in exposure.sources(context, name))
        said = view.describe(name).properties
        is_turning = has_states and "orthogonal" in said and "(" not in name.text
        if is_like_a_state or is_driven or is_turning or "dependent" in said:
            yield name


def _tied_to(variable: Node, context: Context) -> set[Node]:
    """After `PV = nRT` any name may move with V. After `y = e^{-at}` only y moves with t."""
    found: set[Node] = set()
    for fact in _laws(context, variable):
        subject = fact.left
        is_solved = subject.op == "name" and subject != variable
        is_explicit = is_solved and subject not in forms.free_names(fact.right)
        is_a_function = is_explicit and (variable in subject.args or variable.text == "t")
        found.update([subject] if is_a_function else fact.names)
    return found


@selective
def _laws(context: Context, variable: Node) -> list[TextFact]:
    return [
        fact
        for fact in context.facts.about(variable)[-10:]
        if fact.sign == "="
        and fact.standing == "assumed"
        and not forms.has(fact.relation, "deriv")
        and fact.passage.setting.topic == context.passage.setting.topic
    ]


def _means(draft: Draft) -> Iterator[Node]:
    return (node for node in walk(*draft.formulas) if node.op in forms.MOMENTS)


def _quantities(mean: Node) -> tuple[Sequence[Node], Sequence[Node]]:
    """The names that a mean is of, and those that it is conditioned on."""
    return chance.quantities_in(*mean.args[:-1]), chance.quantities_in(*chance.conditions_of(mean))


def _is_known(name: Node, mean: Node) -> bool:
    return name in mean.args[-1].args and name not in chance.in_events_given(mean)


@selective
def _constraints(context: Context, name: Node) -> list[TextFact]:
    """The equations that were laid down for a name and others, and that define none of them."""
    return [
        fact
        for fact in context.facts.about(name)[-10:]
        if fact.standing in ("given", "assumed")
        and fact.sign == "="
        and name in fact.names
        and fact.left.op != "name"
        and not forms.has(fact.relation, *forms.MOMENTS)
        and context.is_usable(fact)
    ]


def is_made_of_chance(name: Node, context: Context) -> bool:
    """Whether the equation of a name has in it what is said to be random."""
    describe = context.view.describe
    if "constant" in describe(name).properties:
        return False
    return any("random" in describe(each).properties for each in exposure.sources(context, name))


def _is_bound_to_chance(name: Node, context: Context) -> bool:
    givens = (fact for fact in _constraints(context, name) if fact.standing == "given")
    others = (context.view.describe(each) for fact in givens for each in fact.names)
    is_constant = "constant" in context.view.describe(name).properties
    return not is_constant and any("random" in said.properties for said in others)


def _mixes_members(mean: Node) -> bool:
    """Whether a mean multiplies the terms of a sum by each other, and so compares all indices."""
    totals = [each for each in factors_in(mean.args[0]) if forms.has(each, "sum", "prod")]
    if mean.op == "E" and [each.op for each in totals] == ["sum"]:
        return forms.has(totals[0].args[0], "sum", "prod")
    return forms.has(mean, "sum", "prod")


def _is_made_of(whole: Node, part: Node, context: Context, is_mixed: bool) -> bool:
    sources = [whole, *exposure.sources(context, whole)]
    is_recursive = any(each.text == whole.text for each in sources[1:]) or any(
        len({own for own in sources if own.text == each.text}) > 2 for each in sources
    )
    is_bound = any(part in fact.names for fact in _constraints(context, whole))
    return (
        is_bound
        or context.facts.are_linked(whole, part, context.passage.setting.section)
        or any(
            is_mixed or _may_coincide(each, part, is_recursive)
            for each in sources
            if each.text == part.text
        )
    )


def _may_coincide(source: Node, part: Node, is_recursive: bool) -> bool:
    """Whether two members of a family may be one. A recursion reaches back, but never forward."""
    if len(source.args) != 1:
        return True
    if (gap := forms.gap_between(part.args[0], source.args[0])) is not None:
        return gap == 0 or (gap < 0 and is_recursive)
    # The first of a list such as y_1, ..., y_{n-1} shows nothing that the last does not.
    return bool(forms.free_names(source.args[0])) or not forms.free_names(part.args[0])
