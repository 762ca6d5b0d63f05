"""An inequality about a function, such as its convexity, at the points that a step has.

The part that it bounds gives way to the bound and a gap. The gap is a square, so the step follows
if it then holds for every gap.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations

from eefsym.reading.claims.context import Context, selective
from eefsym.reading.claims.drafts import chosen
from eefsym.reading.claims.facts import TextFact
from eefsym.reading.claims.rulings import ORDERS
from eefsym.reading.claims.sketch import is_zero
from eefsym.reading.meaning import forms
from eefsym.reading.meaning.affine import is_array
from eefsym.reading.meaning.forms import HALF, ONE, TWO
from eefsym.reading.meaning.spelling import spelled
from eefsym.reading.tree import Node, replace, walk

_SPOKEN_OF = 40  # formulas within which a word such as "convex" is taken to describe a function
# The most points at which one function is taken, and the most recent facts that are applied.
_MOST_POINTS = 4
_HERE, _THERE, _SHARE = map(forms.name, ("\\xi", "\\zeta", "\\lambda"))
_POINT = forms.name("?point")
# The usual letters for the greatest and the least curvature of a function.
_GREATEST, _LEAST = ("L", "\\beta", "M"), ("\\mu", "m", "\\alpha", "\\sigma", "\\lambda")


@dataclass(frozen=True)
class PointBound:
    """The `part` of a step is the `bound` plus a gap, or less one if that `is_upper`."""

    part: Node
    bound: Node
    is_upper: bool
    needs: tuple[str, ...]
    facts: tuple[TextFact, ...] = ()

    def value(self, label: int) -> Node:
        gap = forms.power(forms.name(f"\\mathrm{{gap{label}}}"), TWO)
        return forms.add(self.bound, forms.neg(gap) if self.is_upper else gap)


def point_bounds_in(whole: Node, context: Context) -> list[PointBound]:
    """What the document has stated of the functions of a step, and what its words imply."""
    found = list(_of_stated(whole, context))
    for head, points in _points(whole).items():
        called = [each for each in points if _call(head, each) in walk(whole)]
        found[:0] = _of_chords(head, called, context)
        found += _of_tangents(head, called, whole, context)
    return found


def _call(head: Node, point: Node) -> Node:
    return Node("name", (*head.args, point), head.text + "(#)")


def _head_of(call: Node) -> Node | None:
    is_call = call.op == "name" and call.text.endswith("(#)") and not forms.is_density(call)
    return Node("name", call.args[:-1], call.text[:-3]) if is_call else None


def _gradient(node: Node) -> tuple[Node, Node] | None:
    """The function and the point of a gradient."""
    slope = node.args[0] if node.op == "at" else node
    head = _head_of(slope.args[0]) if slope.op == "deriv" else None
    is_own = head and slope.args[0].args[-1] == slope.args[1]
    return (head, node.args[-1]) if head and is_own else None


def _points(node: Node) -> dict[Node, list[Node]]:
    """The points at which each function or its gradient is taken."""
    head = _head_of(node)
    if own := _gradient(node) or (head and (head, node.args[-1])):
        return {own[0]: [own[1]]}
    found: dict[Node, list[Node]] = {}
    for arg in node.args if node.op != "name" else ():
        for head, points in _points(arg).items():
            found[head] = list(dict.fromkeys((*found.get(head, ()), *points)))[:_MOST_POINTS]
    return found


def _slope(head: Node, point: Node) -> Node:
    return Node("at", (Node("deriv", (_call(head, _POINT), _POINT)), _POINT, point))


def _alike(node: Node) -> Node:
    """A formula with one spelling for each gradient, to compare it with another."""
    if own := _gradient(node):
        return _slope(*own)
    return node if node.op == "name" else node.having(*map(_alike, node.args))


@selective
def _stated_bounds(context: Context) -> list[TextFact]:
    return [
        fact
        for fact in context.facts.all[-200:]
        if fact.sign in ORDERS and fact.passage is not context.passage and context.is_usable(fact)
        if fact.standing != "identity" and _variables(fact)
    ][-_MOST_POINTS:]


def _variables(fact: TextFact) -> list[Node]:
    """The points of an inequality, if it is about one function and all of them are general.

    One that only compares two values of the function is about those two points.
    """
    found = list(_points(fact.relation).items())
    head, points = found[0] if len(found) == 1 else (ONE, [])
    is_general = all(forms.is_plain(n) and n.text == forms.stem_of(n.text) for n in points)
    is_general &= all(forms.unbold(n.text) == forms.letter_of(n.text) for n in points)
    rest = replace(fact.relation, {_call(head, each): ONE for each in points})
    is_comparison = len(points) == 2 and not forms.mentions(rest, points)
    return points if is_general and len(points) <= 2 and not is_comparison else []


def at_points(fact: TextFact, whole: Node) -> Iterator[Node]:
    """An inequality about a function at the points of a step, with its gradients as written."""
    if not (variables := _variables(fact)):
        return
    [head], general = _points(fact.relation), _alike(chosen(fact.relation))
    slopes = {_alike(each): each for each in walk(whole) if _gradient(each)}
    for values in permutations(_points(whole).get(head, ()), len(variables)):
        yield replace(forms.substitute(general, dict(zip(variables, values, strict=True))), slopes)


def _of_stated(whole: Node, context: Context) -> Iterator[PointBound]:
    parts, points = {_alike(each): each for each in walk(whole)}, _points(whole)
    for fact in reversed(_stated_bounds(context)):
        sides = [_alike(chosen(side)) for side in (fact.left, fact.right)]
        lesser, greater = sides if fact.sign in ("<", "\\leq") else sides[::-1]
        [head], variables = _points(fact.relation), _variables(fact)
        for values in permutations(points.get(head, ()), len(variables)):
            table = dict(zip(variables, values, strict=True))
            low, high = (forms.terms_of(forms.substitute(n, table)) for n in (lesser, greater))
            terms = [*high, *map(forms.neg, low)]
            slopes = (n for n in walk(*terms) if n.op == "at")
            if all(each in parts for each in slopes) and (found := _solved(terms, parts)):
                need = (
                    f"given {spelled(fact.relation)} for every {', '.join(map(spelled, variables))}"
                )
                yield PointBound(*found, (need,), (fact,))


def _solved(terms: Sequence[Node], parts: dict[Node, Node]) -> tuple[Node, Node, bool] | None:
    """Terms whose sum is not negative, as a bound on the last of them that the step has."""
    for at, term in reversed(list(enumerate(terms))):
        is_upper = term.op == "neg"
        part, rest = term.args[0] if is_upper else term, forms.add(*terms[:at], *terms[at + 1 :])
        if part in parts and _points(part):
            return parts[part], rest if is_upper else forms.neg(rest), is_upper
    return None


def _is_spoken_of(topic: str, context: Context) -> bool:
    return context.view.usage.near("spoken of", topic, _SPOKEN_OF)


def _curvatures(context: Context) -> list[bool]:
    """Whether a function may be convex, and whether it may be concave."""
    return [word == "convex" for word in ("convex", "concave") if _is_spoken_of(word, context)]


def _is_said(head: Node, is_convex: bool, context: Context) -> bool:
    """Whether this very function is called convex, or concave, and not just some other."""
    return ("convex" if is_convex else "concave") in context.view.describe(head).properties


def _of_chords(head: Node, points: Sequence[Node], context: Context) -> Iterator[PointBound]:
    """A convex function lies below its chords."""

    def between(share: Node, first: Node, second: Node) -> Node:
        return forms.add(forms.mul(share, first), forms.mul(forms.sub(ONE, share), second))

    def chord(share: Node, *ends: Node) -> tuple[Node, Node]:
        heights = (_call(head, each) for each in ends)
        return _call(head, between(share, *ends)), between(share, *heights)

    for middle, *ends in permutations(points, 3):
        value = next((value for value, _ in context.defining(middle)), middle)
        scalars = (n for n in forms.free_names(value) if not is_array(n, context.view))
        shares = (n for n in (*scalars, HALF) if not forms.mentions(forms.add(*ends), [n]))
        for share in (n for n in shares if is_zero(forms.sub(value, between(n, *ends)))):
            inner, outer = chord(share, *ends)
            part = _call(head, middle)
            bound = outer if part == inner else forms.add(part, forms.neg(inner), outer)
            for is_convex in _curvatures(context):
                needs: tuple[str, ...] = (_need(*chord(_SHARE, _HERE, _THERE), is_convex),)
                if _is_said(head, is_convex, context):
                    ends_of_range = (f"{spelled(share)} \\{sign}" for sign in ("geq 0", "leq 1"))
                    needs = tuple(f"given {each}" for each in ends_of_range if share != HALF)
                yield PointBound(part, bound, is_convex, needs)
            return


def _of_tangents(
    head: Node, points: Sequence[Node], whole: Node, context: Context
) -> Iterator[PointBound]:
    """A convex function lies above its tangents, and a smooth one below a parabola on each."""
    names = {name.text: name for name in forms.free_names(whole)}
    kinds = [(forms.ZERO, not is_convex) for is_convex in _curvatures(context)]
    if _is_spoken_of("strong", context):
        kinds += [(names[text], False) for text in _LEAST if text in names][:1]
    if _is_spoken_of("smooth", context):
        kinds.append((next((names[t] for t in _GREATEST if t in names), forms.name("L")), True))

    def tangent(slope: Node, start: Node, end: Node, curvature: Node) -> Node:
        step = forms.sub(end, start)
        bend = forms.mul(HALF, curvature, forms.power(Node("norm", (step,)), TWO))
        rise = forms.mul(forms.transpose(slope), step)
        return forms.add(_call(head, start), rise, *[bend] * (curvature != forms.ZERO))

    slopes = {own[1]: node for node in walk(whole) if (own := _gradient(node)) and own[0] == head}
    for start, end in permutations(points, 2):
        for curvature, is_upper in kinds[::-1] if start in slopes else ():
            general = tangent(
                forms.name(f"\\nabla {spelled(_call(head, _HERE))}"), _HERE, _THERE, curvature
            )
            need = _need(_call(head, _THERE), general, is_upper)
            bound = tangent(slopes[start], start, end, curvature)
            is_said = curvature == forms.ZERO and _is_said(head, not is_upper, context)
            yield PointBound(_call(head, end), bound, is_upper, () if is_said else (need,))


def _need(part: Node, bound: Node, is_upper: bool) -> str:
    sign = "\\leq" if is_upper else "\\geq"
    return f"given {spelled(part)} {sign} {spelled(bound)}"


def with_values(formula: Node, values: dict[Node, Node]) -> Node:
    """The formula with values put for its parts, but not within a gradient."""
    kept = {node: node for node in walk(formula) if _gradient(node)}
    return replace(formula, kept | values)
