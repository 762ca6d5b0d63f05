"""What a step may need that the document was not seen to say: a property, a size or a reading."""

from collections.abc import Iterator, Sequence
from dataclasses import replace as changed
from itertools import chain

from eefsym.reading.claims import unfolding
from eefsym.reading.claims.attempts import Attempt, ambiguities_in
from eefsym.reading.claims.context import Context
from eefsym.reading.claims.drafts import Draft, Grant
from eefsym.reading.claims.search import Search
from eefsym.reading.claims.stated_ranges import within_ranges
from eefsym.reading.claims.ties import is_made_of_chance
from eefsym.reading.claims.trial import Look, is_quickly_proved
from eefsym.reading.meaning import chance, forms
from eefsym.reading.meaning.forms import ONE
from eefsym.reading.meaning.roles import outside_moments
from eefsym.reading.meaning.symbols import SYMMETRIC
from eefsym.reading.tree import Node, walk

_NOISE = ("\\epsilon", "\\varepsilon", "\\eta", "\\xi", "\\nu", "e", "n", "u", "v", "w")
_SIZED = (
    "identity",
    "ones",
    "bars",
    "fn",
    "gaussian",
    "sum",
    "prod",
)  # what a size can come out of
_NEVER_GRANTED = frozenset({"random", "complex", "integer"})
_SIZE_LETTERS = frozenset("nNmMdDpPqkKrLT")


def with_grants(search: Search) -> Attempt | None:
    """A draft that holds given ordinary properties, and as few of them as will do."""
    failures = list(map(search.attempt_of, search.near_misses(3)))
    bounded = (
        in_stated_ranges(each, search) for each in (search.as_written, *failures) if each.fails
    )
    return next(filter(None, chain(bounded, (granted(each, search) for each in failures))), None)


def in_stated_ranges(failure: Attempt, search: Search) -> Attempt | None:
    """A step with a kink, as `|a - b| = a - b`, may hold within the ranges that the text gives."""
    draft = failure.draft
    is_rooted = any(n.op == "pow" and n.args[1].op == "div" for n in walk(*draft.formulas))
    has_kink = is_rooted or forms.any_has(draft.formulas, ("bars", "cases", "fn"))
    bounded = within_ranges(draft, search.context) if has_kink or draft.sign != "=" else None
    if not (bounded and failure.posed) or is_quickly_proved(failure.posed.goal):
        return None
    found = search.attempt(bounded)
    goal = found.posed.goal if found.holds and found.posed else None
    return found if goal and is_quickly_proved(goal) else None


def granted(failure: Attempt, search: Search, is_strict: bool = False) -> Attempt | None:
    describe = search.context.view.describe
    for option in _grants(failure, search) if failure.posed else ():
        grants = [(name, word) for name, word in option if word not in describe(name).denied]
        draft = changed(failure.draft, grants=frozenset(grants), moving=())
        if (found := search.attempt(draft, is_strict)).holds:
            is_needless = {word for _, word in grants} == {"independent"} and _is_unseen(failure)
            return (
                changed(failure, look=Look.HOLDS) if is_needless else _fewest(found, grants, search)
            )
    return None


def _is_unseen(failure: Attempt) -> bool:
    """Whether a draft holds, though no point was found at which all its given moments do."""
    posed = failure.posed if failure.look is Look.UNDEFINED else None
    return posed is not None and is_quickly_proved(posed.goal)


def likely_grants(failure: Attempt, search: Search) -> set[Grant]:
    """Symmetry, for square matrices that stand inside products, and are never transposed."""
    view, nodes = search.context.view, list(walk(*failure.draft.formulas))
    transposed = {node.args[0] for node in nodes if node.op in ("T", "H")}
    middles = {each for node in nodes if node.op == "mul" for each in node.args[1:-1]}
    middles |= {each.args[0] for each in middles if each.op == "pow"}
    return {
        (name, "symmetric")
        for name, (rows, cols) in (failure.posed.shaped.shapes if failure.posed else {}).items()
        if rows == cols != ONE
        and name in middles - transposed
        and not view.is_declared(name)
        and "symmetric" not in view.describe(name).denied | view.describe(name).properties
    }


def _fewest(found: Attempt, grants: Sequence[Grant], search: Search) -> Attempt:
    for grant in grants if grants[1:] else ():
        fewer = search.attempt(changed(found.draft, grants=found.draft.grants - {grant}))
        found = fewer if fewer.holds else found
    return found


def with_sizes(search: Search) -> Attempt | None:
    """A draft that holds if a size of which nothing was said is a letter of the step, such as N.

    It may also be the number of entries that the step lists.
    """
    failures = map(search.attempt_of, search.near_misses(2))
    return next(filter(None, (sized(each, search) for each in failures)), None)


def sized(failure: Attempt, search: Search) -> Attempt | None:
    if not failure.posed:
        return None
    shaped = failure.posed.shaped
    counts = _listed_entries(failure.draft) if forms.has(shaped.statements[0], "entry") else []
    if not (counts or any(forms.has(each, *_SIZED) for each in failure.draft.formulas)):
        return None
    sizes = [size for shape in shaped.shapes.values() for size in shape]
    nodes = list(walk(*shaped.statements, *sizes))
    unknown = [node for node in nodes if node.op == "unknown"]
    operands = (arg for node in nodes if node.op != "name" for arg in node.args)
    letters = [
        node
        for node in dict.fromkeys([*operands, *sizes])
        if forms.is_plain(node)
        and shaped.shapes.get(node, (ONE, ONE)) == (ONE, ONE)
        and forms.letter_of(node.text) in _SIZE_LETTERS
    ]
    for letter in (*counts, *letters[:3]):
        for group in [[each] for each in unknown[:3]] + [unknown] * bool(unknown[1:]):
            chosen = tuple((each, letter) for each in group)
            if (found := search.attempt(changed(failure.draft, sizes=chosen, moving=()))).holds:
                return found
    return None


def _listed_entries(draft: Draft) -> list[Node]:
    """How many entries a step writes out, if it has each from the first to the last."""
    members = (each for each in walk(*draft.formulas) if each.op in ("name", "entry"))
    indices = (arg.text for each in members for arg in each.args)
    listed = {int(each) for each in indices if each.isdigit()}
    is_whole = len(listed) > 1 and listed == set(range(1, len(listed) + 1))
    return [forms.number(len(listed))] * is_whole


def with_other_reading(search: Search) -> Attempt | None:
    """A draft that holds if an ambiguous part is read the less likely way."""
    for failure in search.closest(3):
        kinds = ambiguities_in(failure.draft, failure.posed)
        for flipped in [[kind] for kind in kinds[:3]] + [kinds] * bool(kinds[1:]):
            draft = changed(failure.draft, flipped=frozenset(flipped), moving=())
            if search.guess(draft) is not False and (found := search.attempt(draft)).holds:
                return found
    return None


def _is_spelled_out(name: Node, context: Context) -> bool:
    """Whether a name is defined by declared ones, so that its properties follow or are
    false."""
    inside = forms.free_names(unfolding.written_out(context, Draft(name, "=", ONE)).left)
    return name not in inside and all(
        context.view.describe(each).source == "declared" for each in inside
    )


def _grants(failure: Attempt, search: Search) -> Iterator[list[Grant]]:
    assert failure.posed
    view, shapes = search.context.view, failure.posed.shaped.shapes
    names = [
        name for name in shapes if view.describe(name).source != "declared" and name.text[0] != "?"
    ]
    plausible = [
        (name, word)
        for name in names
        for word in sorted(view.describe(name).plausible - _NEVER_GRANTED)
    ]
    square = [
        name
        for name in names
        if not _is_spelled_out(name, search.context) and shapes[name][0] == shapes[name][1] != ONE
    ]
    base = plausible + [
        (name, "symmetric")
        for name in square
        if SYMMETRIC.isdisjoint(view.describe(name).properties)
    ]
    nodes = walk(*failure.draft.formulas)
    conjugated = {node.args[0] for node in nodes if node.op == "conj"}
    base += [
        (name, "real")
        for name in names
        if view.is_complex(name) and shapes[name] == (ONE, ONE) and name not in conjugated
    ]
    if not any(forms.has(each, "H", "conj") for each in search.written.formulas):
        base += [
            (name, "real")
            for name in shapes
            if name not in names
            and view.is_complex(name)
            and view.describe(name).properties.isdisjoint({"complex", "hermitian", "unitary"})
        ]
    if base:
        yield base
    if any(forms.has(each, "pi") for each in failure.draft.formulas):
        counts = [name for name in names if name.text in tuple("klmnN")]
        yield from [[(name, "integer") for name in counts]] * bool(counts)
    guessed = [
        (name, "scalar")
        for name in names
        if not view.describe(name).kind and shapes[name] != (ONE, ONE)
    ]
    if guessed:
        yield guessed
    random = [name for name in failure.posed.random if name not in failure.draft.tied]
    if random:
        outside = {name for each in failure.draft.formulas for name in outside_moments(each)}
        means = [node for node in walk(*failure.draft.formulas) if node.op in forms.MOMENTS]
        written = [node for node in walk(*search.written.formulas) if node.op in forms.MOMENTS]
        # The means of constants would be the same under two laws.
        laws = {each.args[-1] for each in written if chance.names_a_law(each)}
        loose = [
            name
            for name in (random if len(laws) < 2 else ())
            if view.describe(name).properties.isdisjoint({"random", "gaussian", "strict"})
            and not is_made_of_chance(name, search.context)
            and (
                name in outside
                or all(
                    chance.quantities_in(*each.args[:-1]) != (name,) for each in (*means, *written)
                )
            )
        ]
        # Nobody takes the mean of a conditional mean whose conditions make no difference.
        inner = walk(*(body for each in written for body in each.args[:-1]))
        alone = [] if chance.conditioned_on(inner) else [(name, "independent") for name in random]
        steady = [(name, "constant") for name in loose if forms.letter_of(name.text) not in _NOISE]
        options = [
            alone,
            [(name, "constant") for name in loose if name in outside],
            [(name, "constant") for name in loose if forms.is_capital(name.text)],
            steady,
            alone + steady,
        ]
        options += [
            alone
            + steady
            + [(name, "zero mean") for name in random if not view.describe(name).mean]
        ]
        # With every name constant, two means of different powers would agree for no good reason.
        steadied = {(name, "constant") for name in random}
        yield from (
            base + option
            for option in {tuple(option): option for option in options if option}.values()
            if not (means[2:] and steadied <= set(option))
        )
