"""The inequalities that a step may draw on: earlier ones at its own indices, and standard ones."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace as changed

from eefsym.reading.claims.context import Context, selective
from eefsym.reading.claims.convexity import at_points
from eefsym.reading.claims.facts import TextFact, shifted
from eefsym.reading.claims.patterns import matches
from eefsym.reading.claims.rulings import ORDERS
from eefsym.reading.meaning import forms
from eefsym.reading.meaning.forms import ONE, TWO, ZERO
from eefsym.reading.meaning.spelling import spelled
from eefsym.reading.tree import Node, replace, walk
from eefsym.tex.layout.vocabulary import INDEX_LETTERS

UPPER = ("<", "\\leq")
_REMEMBERED = 150  # facts, among which the earlier inequalities are looked for
_LONGEST = 90  # symbols, in one of those
_SHORTEST = 3  # symbols; a side with no more would fit nearly any part of a step
_NEW_NAMES = 2  # in an earlier inequality that a step uses
_MOST = 4  # inequalities of each sort, for one step
_POINTS = "suvwxyz"  # the letters for any argument of a function
_ANY, _COUNT = forms.name("\\xi"), forms.name("n")
_PROJECTION = re.compile(r"(\\Pi|\\mathcal\{P\}|[Pp]ro[jx]|P(?=_))(_\{.*\})?(\(#\))?")
_EIGENVALUES = {"\\lambda_{max}(#)": "\\leq", "\\lambda_{min}(#)": "\\geq"}


def stated_bounds(formulas: Sequence[Node], context: Context) -> list[TextFact]:
    """Those that bring in the fewest new names, and among them the latest.

    One that is taken at another index is then needed for every index, so that is assumed.
    """
    whole = forms.add(*formulas)
    names = set(forms.free_names(whole))
    found, facts = [], _inequalities(context)
    for fact in facts:
        others = (*_at_indices(fact.relation, whole), *at_points(fact, whole))
        others += (*_matched(fact.relation, whole), *_totals(fact.relation, whole))
        is_general = "particular" not in fact.passage.tones
        for relation in dict.fromkeys((fact.relation, *others * is_general)):
            sides = [set(_quantities(side)) for side in relation.args]
            new = len(set().union(*sides) - names)
            is_drawn = context.passage.implied and fact is facts[0]
            if is_drawn or (new <= _NEW_NAMES and any(side and side <= names for side in sides)):
                own = fact if relation == fact.relation else _as(relation, fact)
                found.append((new, _squared(own, whole)))
    found.sort(key=lambda pair: pair[0])
    return list({fact.relation: fact for _, fact in found[:_MOST]}.values())


@selective
def _inequalities(context: Context) -> list[TextFact]:
    facts = (*context.cited(), *context.ahead.all, *reversed(context.facts.all[-_REMEMBERED:]))
    return [
        fact
        for fact in dict.fromkeys(facts)
        if fact.sign in ORDERS and fact.standing != "identity" and fact.relation.size < _LONGEST
        if fact.passage is not context.passage and context.is_usable(fact)
        if not (forms.has(fact.relation, "order", "constant") or _is_a_sign(fact))
    ]


def _is_a_sign(fact: TextFact) -> bool:
    """The sign of a name is a property of that name already, and of a matrix its definiteness."""
    sides = fact.left, fact.right
    return (
        fact.passage.role == "inline"
        and ZERO in sides
        and any(n.op in ("name", "T") for n in sides)
    )


def last_bounds_on(context: Context, side: Node, is_upper: bool) -> list[TextFact]:
    """The latest inequality that bounds this very side from above, or from below, if any does."""
    return [
        fact
        for fact in _inequalities(context)
        if forms.free_names(side)
        and side == (fact.left if (fact.sign in UPPER) == is_upper else fact.right)
    ][:1]


def _as(relation: Node, fact: TextFact) -> TextFact:
    """An earlier inequality at other values of its letters, for all of which it has to hold."""
    gone = set(fact.names) - set(forms.free_names(relation))
    moved = [each for each in fact.names if each in gone and forms.is_plain(each)]
    left, right = relation.args
    return changed(for_every(fact, moved), left=left, right=right)


def for_every(fact: TextFact, letters: Sequence[Node]) -> TextFact:
    letters = letters or list(dict.fromkeys(letter for _, _, letter, _ in members(fact.relation)))
    scope = f"for every {', '.join(map(spelled, letters))}" if letters else "at every point"
    need = f"given {spelled(fact.relation)} {scope}"
    return fact if fact.standing == "given" else changed(fact, needs=(*fact.needs, need))


def _squared(fact: TextFact, whole: Node) -> TextFact:
    """A bound on a length bounds its square, if that is what the step has."""
    lesser = fact.left if fact.sign in UPPER else fact.right
    if lesser.op not in ("norm", "bars") or forms.power(lesser, TWO) not in walk(whole):
        return fact
    if lesser.op == "bars" and any(forms.is_capital(each.text) for each in _quantities(lesser)):
        return fact  # A determinant may be negative.
    return changed(fact, left=forms.power(fact.left, TWO), right=forms.power(fact.right, TWO))


def _quantities(formula: Node) -> list[Node]:
    """The names of a formula that are no indices of others."""
    names = forms.free_names(formula)
    inner = {each for name in names for arg in name.args for each in forms.free_names(arg)}
    return [name for name in names if name not in inner]


def members(formula: Node) -> Iterator[tuple[Node, int, Node, int]]:
    """Each general member of a family, with the place, the letter and the shift of its index."""
    free = forms.free_names(formula)
    for name in free:
        for at, (letter, shift) in enumerate(map(shifted, name.args)):
            general = INDEX_LETTERS + _POINTS * ("(" in name.text)
            is_letter = forms.is_plain(letter) and forms.unbold(letter.text) in tuple(general)
            if is_letter and letter in free:
                yield name, at, letter, shift


def _at_indices(relation: Node, whole: Node) -> Iterator[Node]:
    """The relation at each value of an index that puts one of its members in the step."""
    for member, at, letter, shift in members(relation):
        for name in forms.free_names(whole):
            if name.text == member.text:
                index = forms.tidy_index(forms.add(name.args[at], forms.number(-shift)))
                yield forms.substitute(relation, {letter: index if shift else name.args[at]})


def _matched(relation: Node, whole: Node) -> Iterator[Node]:
    """A lemma in letters that the step lacks, with them so chosen that a side is a part of it."""
    absent = set(forms.free_names(relation)) - set(forms.free_names(whole))
    letters = [each for each in absent if re.fullmatch("[a-zA-Z]", forms.unbold(each.text))]
    for side in (each for each in relation.args if letters and each.size > _SHORTEST):
        for part in walk(whole):
            values: dict[Node, Node] = {}
            if matches(side, part, letters, values) and len(values) == len(letters):
                yield forms.substitute(relation, values)


def _totals(relation: Node, whole: Node) -> Iterator[Node]:
    """The relation summed over a range of the step, or with the step's mean taken of its sides."""
    letters = {letter for _, _, letter, _ in members(relation)}
    for total in walk(whole) if relation.text in ("\\leq", "\\geq") else ():
        is_mean = total.op == "E" and not forms.has(relation, *forms.MOMENTS)
        if is_mean or (total.op == "sum" and total.args[1] in letters):
            yield relation.having(*(total.having(side, *total.args[1:]) for side in relation.args))


@dataclass(frozen=True)
class _Bound:
    """An inequality about a part. It is shown with the `general` letters, and its `conditions`."""

    left: Node
    sign: str
    right: Node
    general: Mapping[Node, Node] = field(default_factory=dict)
    conditions: tuple[str, ...] = ()


def standard_bounds(formulas: Sequence[Node], context: Context) -> list[TextFact]:
    """What is known of the parts of a step, and the signs that its author takes for granted."""
    parts = list(walk(*formulas))
    free = set(forms.free_names(forms.add(*formulas)))
    passage, place = context.passage, context.passage.links[0].place
    found = {}
    for part in (each for each in parts if free.issuperset(forms.free_names(each))):
        for each in (own for source in _SOURCES for own in source(part, parts)):
            fact = TextFact(each.left, each.sign, each.right, "assumed", passage, place)
            need = f"given {spelled(replace(fact.relation, each.general))}"
            found[fact.relation] = changed(fact, needs=(need, *each.conditions), is_custom=True)
    return list(found.values())[:_MOST]


def _of_signs(part: Node, parts: Sequence[Node]) -> Iterator[_Bound]:
    """A divisor is positive, and a factor such as `1 - p` is not negative."""
    divisor = part.args[1] if part.op == "div" else ONE
    if (divisor.op == "add" or divisor.text == "log") and forms.free_names(divisor):
        yield _Bound(divisor, ">", ZERO)
    for each in part.args if part.op == "mul" else ():
        if each.op == "add" and each.args[0] == ONE and each.args[-1].op == "neg":
            yield _Bound(each, "\\geq", ZERO)


def _of_powers(part: Node, parts: Sequence[Node]) -> Iterator[_Bound]:
    """A power lies below an exponential, and by Bernoulli's inequality above its tangent at 1."""
    if (
        part.op != "pow"
        or part.args[0].op != "add"
        or part.args[1].op not in ("name", "add", "mul")
    ):
        return
    base, count = part.args
    rise, general = forms.mul(count, forms.sub(base, ONE)), {base: _ANY, count: _COUNT}
    is_signed = f"given {spelled(base)} \\geq 0"
    yield _Bound(base, "\\geq", ZERO)
    if any(each.op == "fn" and each.text == "exp" for each in parts):
        yield _Bound(part, "\\leq", forms.apply("exp", rise), general, (is_signed,))
    else:
        conditions = is_signed, f"given {spelled(count)} \\geq 1"
        yield _Bound(part, "\\geq", forms.add(ONE, rise), general, conditions)


def _of_roundings(part: Node, parts: Sequence[Node]) -> Iterator[_Bound]:
    if part.text in ("ceil(#)", "floor(#)"):
        [exact] = part.args
        low, high = (exact, part) if part.text == "ceil(#)" else (part, exact)
        yield _Bound(low, "\\leq", high, {exact: _ANY})
        yield _Bound(high, "<", forms.add(low, ONE), {exact: _ANY})


def _of_vectors(part: Node, parts: Sequence[Node]) -> Iterator[_Bound]:
    """The inequalities of Cauchy and Schwarz and of Rayleigh, and that projecting never parts."""
    if factors := _of_a_form(part, parts):
        form = part if part.op == "inner" else forms.mul(forms.transpose(factors[0]), *factors[1:])
        lengths = forms.mul(*(Node("norm", (each,)) for each in factors))
        yield _Bound(Node("bars", (form,)), "\\leq", lengths)
    elif part.op == "norm" and part.args[0].op == "add":
        for call in filter(_is_projected, part.args[0].args):
            point = call.args[-1]
            before = forms.power(replace(part, {call: point}), TWO)
            yield _Bound(forms.power(part, TWO), "\\leq", before, {point: _ANY})
    elif sign := _EIGENVALUES.get(part.text):
        [matrix] = part.args
        for vector in (each.args[0] for each in parts if each.op == "T"):
            form = forms.mul(forms.transpose(vector), matrix, vector)
            scaled = forms.mul(part, forms.power(Node("norm", (vector,)), TWO))
            yield _Bound(form, sign, scaled, {vector: _ANY}, (f"{spelled(matrix)}: symmetric",))


def _of_extrema(part: Node, parts: Sequence[Node]) -> Iterator[_Bound]:
    """A minimum is at most the value at any point that it runs over."""
    if part.op != "opt" or part.text.startswith("arg"):
        return
    body, variable = part.args
    sign = "\\leq" if part.text.startswith(("min", "inf")) else "\\geq"
    span = part.text.partition("_")[2][1:-1]
    points = dict.fromkeys(arg for each in parts if each.op == "name" for arg in each.args)
    for point in (each for each in points if each != variable and each.op == "name"):
        value = forms.substitute(body, {variable: point})
        if value != body and set(forms.free_names(value)) <= set(parts):
            is_inside = f"given {spelled(point)} is in the range {span}"
            is_whole = span == forms.unbold(spelled(variable))
            yield _Bound(part, sign, value, {point: _ANY}, () if is_whole else (is_inside,))


_SOURCES = _of_powers, _of_vectors, _of_roundings, _of_extrema, _of_signs


def _is_projected(term: Node) -> bool:
    """A projection or a proximal map may have been read as a function or as a factor."""
    head = term.args[0] if term.op == "mul" and len(term.args) == 2 else term
    return (head != term) != ("(" in head.text) and bool(_PROJECTION.fullmatch(head.text))


def _of_a_form(part: Node, parts: Sequence[Node]) -> Sequence[Node]:
    """The vectors of an inner product, with any matrix between them, if the step has a norm."""
    measured = {each.args[0] for each in parts if each.op == "norm"}
    if part.op == "inner":
        return part.args if measured else ()
    rows = [at for at, each in enumerate(part.args[:-1]) if each.op == "T" and part.op == "mul"]
    if not (rows and measured):
        return ()
    row, *rest = part.args[rows[0] :]
    if not rest[1:] or forms.mul(*rest) in measured:
        return row.args[0], forms.mul(*rest)
    return (
        (row.args[0], forms.mul(*rest[:-1]), rest[-1]) if forms.mul(*rest[:-1]) in measured else ()
    )
