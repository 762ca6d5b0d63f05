r"""The moments of a stationary process, which depend only on the lags between its members."""

import re
from contextlib import suppress

from eefsym.errors import UnsupportedError
from eefsym.reading.meaning import chance, forms
from eefsym.reading.meaning.affine import product
from eefsym.reading.meaning.customs.restatement import Restatement, arguments_of
from eefsym.reading.meaning.forms import ONE, ZERO
from eefsym.reading.meaning.monomials import Monomial, mirrored, monomials
from eefsym.reading.meaning.symbols import View
from eefsym.reading.tree import Node, replace, walk

_AUTO = re.compile(r"(R|r|\\gamma)(?:_\{(\w)\2?\})?[(\[]#[)\]]")
_PLAIN = Node("measure")

_Parted = tuple[Monomial, Node, Monomial]  # the random factors of a term, between the others


def with_autocorrelations(step: Restatement, view: View) -> Restatement:
    r"""`R_x(k)` as the mean of `x_k x_0`, and `\gamma_x(k)` as their covariance."""
    members = {each.text: each for each in _members(step, view)}

    def meaning(call: Node) -> Node | None:
        if not (parts := call.op == "name" and _AUTO.fullmatch(call.text)):
            return None
        own = [n for n in members.values() if parts[2] in (None, forms.letter_of(n.text))]
        if len(own) != 1 or view.describe(own[0]).is_array or view.is_complex(own[0]):
            return None
        pair = own[0].having(*arguments_of(call)), own[0].having(ZERO)
        is_centred = parts[1] == "\\gamma"
        return Node("cov", (*pair, _PLAIN)) if is_centred else Node("E", (forms.mul(*pair), _PLAIN))

    return step.supposing(meaning)


def at_one_origin(step: Restatement, view: View) -> Restatement:
    """Each term of each moment moved in time, so that one of its members has the time 0."""
    families = {each.text for each in _members(step, view)}

    def varies(node: Node) -> bool:
        return node.op not in forms.MOMENTS and (
            (node.op == "name" and node.text in families) or any(map(varies, node.args))
        )

    def parted(term: Monomial) -> _Parted:
        places = [at for at, factor in enumerate(term) if varies(factor)] or [len(term)]
        core = term[places[0] : places[-1] + 1]
        steady = tuple(each for each in core if not varies(each))
        if any(view.describe(name).is_array for name in forms.free_names(forms.mul(*steady))):
            raise UnsupportedError("a matrix stands between two members")
        return term[: places[0]] + steady, forms.mul(*filter(varies, core)), term[places[-1] + 1 :]

    def meaning(node: Node) -> Node | None:
        if node.op not in forms.MOMENTS or node.args[-1] != _PLAIN:
            return None
        with suppress(UnsupportedError):
            sides = [list(map(parted, monomials(arg, varies, view))) for arg in node.args[:-1]]
            return (
                _mean(sides[0], families)
                if node.op == "E"
                else _covariance(sides[0], sides[-1], families, view)
            )
        return None

    return step.supposing(meaning) if families else step


def _mean(terms: list[_Parted], families: set[str]) -> Node:
    means = (ONE if core == ONE else _moved("E", [core], families) for _, core, _ in terms)
    return forms.add(*(product(*a, mean, *b) for (a, _, b), mean in zip(terms, means, strict=True)))


def _covariance(left: list[_Parted], right: list[_Parted], families: set[str], view: View) -> Node:
    pairs = ((a, b) for a in left for b in right if ONE not in (a[1], b[1]))
    terms = (
        (*a[0], *a[2], _moved("cov", [a[1], b[1]], families), *mirrored(b[0] + b[2], view))
        for a, b in pairs
    )
    return forms.add(*(product(*term) for term in terms))


def _moved(op: str, cores: list[Node], families: set[str]) -> Node:
    names = [name for name in forms.free_names(forms.add(*cores)) if name.text in families]
    if forms.has(forms.add(*cores), *forms.BINDERS):
        raise UnsupportedError("these members have no common origin")
    # An index is tidied only if its names are single letters.
    letters = sorted({n for name in names for n in forms.free_names(name.args[0])}, key=str)
    if not set(letters).isdisjoint(names):
        raise UnsupportedError("a member is the index of another")
    plain = dict(zip(letters, map(forms.name, "abcdef"), strict=False))
    own = {new: old for old, new in plain.items()}
    origin = _earliest([replace(name, plain) for name in names], [*own]).args[0]
    lags = (forms.add(replace(name.args[0], plain), forms.neg(origin), ZERO) for name in names)
    times = {
        name: name.having(replace(forms.tidy_index(lag), own))
        for name, lag in zip(names, lags, strict=True)
    }
    return Node(op, (*(replace(core, times) for core in cores), _PLAIN))


def _members(step: Restatement, view: View) -> list[Node]:
    """The names with one index or one time that stand under the means, and are no coefficients."""
    means = [node for node in walk(*step.formulas) if node.op in forms.MOMENTS]
    names = chance.quantities_in(*(body for mean in means for body in mean.args[:-1]))
    random = {name.text for name in chance.random_names(step.formulas, view, frozenset())}
    timed = [name for name in names if len(name.args) == 1 and "\\hat" not in name.text]
    return [name for name in timed if name.text in random or forms.letter_of(name.text) in "xyzXYZ"]


def _earliest(members: list[Node], letters: list[Node]) -> Node:
    """One of the members, by a rule that gives the same one after a shift or an exchange."""

    def rank(member: Node) -> tuple[str, list[int]]:
        form = forms.linear_form(member.args[0])
        return member.text, [form[key] for key in (*letters, None)] if form else []

    return min(members, key=rank)
