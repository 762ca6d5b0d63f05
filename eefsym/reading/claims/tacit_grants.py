"""The properties that a proof gives to names without the document having stated them."""

from collections.abc import Iterator
from itertools import pairwise

from eefsym.reading.claims.drafts import REAL, Draft, Grant, Posed, outside_moduli
from eefsym.reading.meaning import chance, forms
from eefsym.reading.meaning.preparation import root_of
from eefsym.reading.meaning.shapes import doubtful_scalars
from eefsym.reading.meaning.symbols import SQUARE, SYMMETRIC, View
from eefsym.reading.tree import Node, walk

_TRANSFORMS = "CFGHKLPSTUWXY"  # the usual letters for a function of the complex s or z
_RUNNING = ("deriv", "int", "sum", "prod", "lim")  # Each has a body, and then its variable.
_REAL_SPECTRA = ("real spectra", "hermitian")
_DELTA = forms.name("\\delta")
_COEFFICIENTS, _VARIABLES = "abc", frozenset("desuvwxyz")


def tacit_grants(draft: Draft, posed: Posed, view: View) -> set[Grant]:
    nodes = list(walk(*draft.formulas))
    found = {*_constants(nodes, posed, view), *_squares(nodes, view), *_reals(draft, posed, view)}
    found |= {(name, "scalar") for name in doubtful_scalars(draft.formulas[:2], posed.shaped, view)}
    found |= {*_commuted(nodes, view), *_covariances(posed, view), *_lost_signs(draft)}
    found |= {*_variations(nodes), *_branches(draft, view), *_roots(draft, view)}
    return {
        (name, word)
        for name, word in found
        if view.describe(name).source != "declared"
        or (word == "constant" and _is_said_to_vary(name, view))
    }


def _is_said_to_vary(name: Node, view: View) -> bool:
    is_function = view.usage.near("said function", name.text, 20)
    return is_function or "dependent" in view.describe(name).properties


def is_a_coefficient(name: Node, view: View) -> bool:
    """By custom, a matrix, a Greek letter and a, b, c or t are not random, unless estimated."""
    letter = forms.letter_of(name.text)
    is_customary = (
        view.describe(name).kind == "matrix" or letter in _COEFFICIENTS or letter[0] == "\\"
    )
    return (is_customary or name.text == "t") and "\\hat" not in name.text


def _constants(nodes: list[Node], posed: Posed, view: View) -> Iterator[Grant]:
    """Names that are pulled out of a mean, a limit or a derivative."""
    random = {name.text for name in posed.random}
    yield from ((name, "constant") for name in _random_parameters(nodes, posed, view))
    for node in nodes:
        if node.op in forms.MOMENTS and not node.args[-1].args:
            for name in chance.quantities_in(*node.args[:-1]):
                if name.text not in random and not is_a_coefficient(name, view):
                    yield name, "constant"
        elif node.op in forms.MOMENTS:
            yield from ((name, "constant") for name in _not_given(node, random, view))
        elif node.op == "lim":
            yield from (
                (name, "constant")
                for name in forms.free_names(node.args[0])
                if "\\hat" in name.text and not name.args
            )
        elif node.op == "differential":
            moving = {each.args[0].text for each in nodes if each.op == "differential"}
            moving |= {each.text[1:] for each in nodes if each.text.startswith("d")}
            for name in forms.free_names(node.args[0]):
                is_steady = is_a_coefficient(name, view) and not _is_said_to_vary(name, view)
                if not (name.text in moving or is_steady):
                    yield name, "constant"
        if node.op in _RUNNING and not node.args[1].text.startswith("?"):
            yield from ((name, "constant") for name in _held_still(node, view))


def _held_still(node: Node, view: View) -> Iterator[Node]:
    """The names that stand still under a derivative, an integral, a sum or a limit, though the
    text lets them vary, or works them out from its variable."""
    body, variable = node.args[:2]
    letter = forms.letter_of(root_of(variable).text or "?")
    for name in forms.free_names(body):
        if name in forms.free_names(variable) or forms.mentions(name, [variable]):
            continue
        said = view.describe(name).properties
        if node.op == "deriv":
            is_made = name.text != variable.text and said & {"made of all", f"made of {letter}"}
            is_average = variable.args and name.text == f"\\bar{{{forms.stem_of(variable.text)}}}"
            if is_made or is_average or (not name.args and _is_said_to_vary(name, view)):
                yield name
        elif not name.args and (
            view.usage.near("varies", f"{name.text} {letter}", 30)
            or ((node.op in ("int", "lim") or letter == "t") and "dependent" in said)
        ):
            yield name


def _random_parameters(nodes: list[Node], posed: Posed, view: View) -> Iterator[Node]:
    """The parameters of a stated law that are random themselves, and that no mean runs over."""
    means = (node for node in nodes if node.op in forms.MOMENTS)
    given = (name for mean in means for name in chance.quantities_in(*chance.conditions_of(mean)))
    covered = {name.text for name in (*posed.random, *given)}
    for said in map(view.describe, posed.random):
        for name in forms.free_names(forms.add(*filter(None, (said.mean, said.covariance)))):
            if name.text not in covered and view.describe(name).law:
                yield name


def _not_given(mean: Node, random: set[str], view: View) -> Iterator[Node]:
    """The plain variables that a conditional mean holds fixed, though it is not given them.

    A condition with a capital, such as a history or a data set, may well include them, but
    not those of a later date.
    """
    conditions = chance.quantities_in(*chance.conditions_of(mean))
    given = {forms.letter_of(name.text) for name in conditions}
    is_listed, later = not any(map(forms.is_capital, given)), chance.later_than_given(mean)
    for name in chance.quantities_in(*mean.args[:-1]) if given else ():
        letter = forms.letter_of(name.text)
        is_plain = forms.unbold(forms.stem_of(name.text)) == letter and "|" not in name.text
        is_left_out = is_listed and letter in _VARIABLES and letter not in given
        is_to_come = name in later and "^" not in name.text and not is_a_coefficient(name, view)
        if is_plain and (is_left_out or is_to_come) and name.text not in random:
            yield name


def _squares(nodes: list[Node], view: View) -> Iterator[Grant]:
    """A matrix X that is inverted by itself, where X'X is too, was hardly meant to be square."""
    inverted = [
        node.args[0]
        for node in nodes
        if (node.op == "pow" and node.args[1] == forms.MINUS_ONE)
        or (node.op, node.text) == ("fn", "det")
    ]
    for name in (each for each in inverted if each.op == "name"):
        said, mirror = view.describe(name), forms.transpose(name)
        if not (said.shape or said.properties & SQUARE) and any(
            each.op == "mul" and set(each.args) == {name, mirror} for each in inverted
        ):
            yield name, "square"


def _commuted(nodes: list[Node], view: View) -> Iterator[Grant]:
    """Capital functions of no known kind that change places, as in `G(s)K(s) = K(s)G(s)`."""
    pairs = {pair for node in nodes if node.op == "mul" for pair in pairwise(node.args)}
    for pair in pairs:
        if (
            pair[0] != pair[1]
            and pair[::-1] in pairs
            and all(
                each.op == "name"
                and "(" in each.text
                and forms.is_capital(each.text)
                and not view.describe(each).kind
                for each in pair
            )
        ):
            yield pair[0], "scalar"


def _variations(nodes: list[Node]) -> Iterator[Grant]:
    r"""A `\delta` that stands before several names is as likely to vary them as to scale them."""
    pairs = {pair for node in nodes if node.op == "mul" for pair in pairwise(node.args)}
    varied = [part for sign, part in pairs if sign == _DELTA and part.op in ("name", "mul")]
    if varied[1:]:
        yield _DELTA, "scalar"


def _covariances(posed: Posed, view: View) -> Iterator[Grant]:
    """A capital that is called a covariance, but which this step can only take as a scalar."""
    for name, shape in posed.shaped.shapes.items():
        if name.op == "name" and shape == (forms.ONE, forms.ONE):
            said = view.describe(name)
            if "positive semidefinite" in said.properties and said.source != "stated":
                yield name, "scalar"


def _reals(draft: Draft, posed: Posed, view: View) -> Iterator[Grant]:
    """Scalars that lose their bars, in a text of complex things or of transfer functions."""
    sides = [
        {node for node in walk(side) if node.op in ("bars", "conj") or node.text in ("Re", "Im")}
        for side in (draft.left, draft.right)
    ]
    if all(sides):
        return
    is_spoken_of = view.usage.near("spoken of", "complex", 20)
    for bars in sides[0] | sides[1]:
        for name in forms.free_names(bars):
            is_scalar = posed.shaped.shapes.get(name) == (forms.ONE, forms.ONE)
            is_open = not (view.is_complex(name) or view.describe(name).properties & REAL)
            is_a_frequency = name.text in ("s", "z") and any(
                view.usage.near("called on", f"{function} {name.text}", 20)
                for letter in _TRANSFORMS
                for function in (letter, letter + "_")
            )
            if is_scalar and is_open and (is_spoken_of or is_a_frequency):
                yield name, "real"


def _roots(draft: Draft, view: View) -> Iterator[Grant]:
    r"""The eigenvalue of `\lambda^2 \geq 0`, which nothing has shown to be real."""
    compared = forms.free_names(forms.add(*draft.premises)) if draft.premises else ()
    is_spoken_of = any(view.usage.near("spoken of", each, 6) for each in _REAL_SPECTRA)
    for side in (draft.left, draft.right) if draft.sign != "=" else ():
        for name in (each for each in outside_moduli(side) if each not in compared):
            said = view.describe(name).properties
            owners = [forms.name(each[8:]) for each in said if each.startswith("made of ")]
            told = [view.describe(each) for each in owners]
            is_real = any(each.properties & (SYMMETRIC | {"hermitian"}) for each in told)
            is_real |= is_spoken_of and not any("symmetric" in each.denied for each in told)
            if "root" in said and not (is_real or said & REAL):
                yield name, "real"


def _branches(draft: Draft, view: View) -> Iterator[Grant]:
    r"""The complex z of `\log e^z = z`, which holds only on one branch of the logarithm."""
    left, right = ({*walk(side)} for side in (draft.left, draft.right))
    for node in left ^ right:
        if (node.op, node.text) == ("fn", "log") and node.args[0].text == "exp":
            names = (
                forms.free_names(node) if not forms.has(node, "bars", "norm", "H", "conj") else ()
            )
            yield from ((n, "real") for n in names if "complex" in view.describe(n).properties)


def _lost_signs(draft: Draft) -> Iterator[Grant]:
    r"""The x of `\log x^2 = 2 \log x`, which may be negative on one side only."""
    left, right = (set(_under_logs(side)) for side in (draft.left, draft.right))
    for one, other in ((left, right), (right, left)):
        for name, is_even in one:
            is_lost = is_even and (name, False) in other - one
            if is_lost and forms.letter_of(name.text) != "\\sigma":
                yield name, "positive"


def _under_logs(node: Node, is_even: bool | None = None) -> Iterator[tuple[Node, bool]]:
    """Each name that is a factor under a logarithm, and whether its sign is lost there."""
    if node.op == "name":
        yield from [(node, is_even)] if is_even is not None else []
        return
    if (node.op, node.text) == ("fn", "log"):
        is_even = False
    elif is_even is not None and node.op in ("pow", "bars"):
        is_even = is_even or node.op == "bars" or node.args[1].text in ("2", "4")
    elif node.op not in ("mul", "div"):
        is_even = None
    for arg in node.args[: 1 if node.op in ("pow", "either") and is_even is not None else None]:
        yield from _under_logs(arg, is_even)
