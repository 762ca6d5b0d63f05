r"""A step that gives a quantity a law, as `y \sim N(Hm, S)` or `p(x | y) = N(x; m, P)` does.

The law is worked out from those that were stated. What is left for the prover is that its
parameters are those of the step, so such a step is at best conditional on the stated laws.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace as changed

from eefsym.reading.claims.conjugates import conjugate_laws
from eefsym.reading.claims.context import Context
from eefsym.reading.claims.drafts import chosen
from eefsym.reading.claims.facts import TextFact, oriented
from eefsym.reading.claims.gaussians import Derived, gaussian_laws
from eefsym.reading.claims.judging import Judge
from eefsym.reading.claims.proportional import proportional_laws
from eefsym.reading.claims.rulings import Relation, Ruling
from eefsym.reading.claims.squares import chi_square_laws
from eefsym.reading.claims.stated_laws import CHI_SQUARE, NORMAL, StatedLaw, law_of, laws_in_force
from eefsym.reading.meaning import forms
from eefsym.reading.meaning.affine import transposed
from eefsym.reading.meaning.spelling import spelled
from eefsym.reading.tree import Node, replace, walk

_EXPLAINED = 3  # displays after a law, within which its parameters may be given
_NOT_VARIANCES = ("\\sigma", "\\tau", "\\lambda", "\\beta", "\\Lambda", "s")


class LawJudge:
    def __init__(self, relation: Relation, context: Context, givens: Sequence[TextFact]) -> None:
        self._relation, self._context, self._givens = relation, context, givens
        self._passage = context.passage

    def of_a_law(self) -> Ruling | None:
        relation = self._relation
        subject = relation.left if relation.sign == "\\sim" else relation.head
        place = relation.link.place
        fact = TextFact(subject, relation.sign, relation.right, "open", self._passage, place)
        if not (law := law_of(fact)) or relation.link.tendency:
            return None
        shown = forms.add(*law.parameters)
        claims = []
        for derived in self._derived(law, shown):
            own = (*law.parameters, *[forms.ZERO] * len(derived.parameters))
            pairs = list(zip(derived.parameters, own, strict=False))
            pairs = [pair for pair in pairs if pair[0] != pair[1]] or pairs[-1:]
            left, right = (self._side_by_side(each) for each in zip(*pairs, strict=True))
            claims.append((derived, left, right))
        return self._best(law, claims)

    def of_a_parameter(self) -> Ruling | None:
        """The first equation for a name that has just stood as a parameter of a derived law."""
        relation, context = self._relation, self._context
        left, right = chosen(relation.left), chosen(relation.right)
        inverted = left.args[1] if left.op == "div" else left
        found = oriented(inverted, right)
        if not (found and relation.is_first) or relation.sign != "=" or right.op == "fault":
            return None
        if not (law := self._law_with(found[0])):
            return None
        claims = []
        for derived in self._derived(law, right):
            values = dict(zip(law.parameters, derived.parameters, strict=False))
            for name, value in filter(None, (oriented(*pair) for pair in list(values.items()))):
                values.setdefault(name, value)
            unknown = {
                old: new
                for old, new in values.items()
                if (pair := oriented(old, new)) and not context.meanings(pair[0])
            }
            if (value := replace(left, values)) != left:
                claims.append((derived, value, replace(right, unknown)))
        ruling = self._best(law, claims)
        is_sound = ruling and ruling.standing != "wrong"
        return changed(ruling, standing="definition") if ruling and is_sound else ruling

    def _law_with(self, name: Node) -> StatedLaw | None:
        for law in reversed(laws_in_force(self._context)):
            age = self._passage.setting.display - law.fact.passage.setting.display
            solved = (oriented(each, forms.ZERO) for each in law.parameters)
            if age <= _EXPLAINED and any(each and each[0] == name for each in solved):
                return law if self._context.is_near(law.fact) else None
        return None

    def _derived(self, law: StatedLaw, shown: Node) -> list[Derived]:
        return [*proportional_laws(law, self._context), *self._by_stated_laws(law, shown)]

    def _by_stated_laws(self, law: StatedLaw, shown: Node) -> list[Derived]:
        context = self._context
        if law.family == CHI_SQUARE:
            return chi_square_laws(law, context)
        if law.family != NORMAL:
            return conjugate_laws(law, context, shown)
        found = gaussian_laws(law.subjects, law.given, context, shown, is_anew=True)
        is_named = law.subjects[0].op == "name"
        return [each for each in found if each.equations or not (is_named and each.is_stated)]

    def _side_by_side(self, parameters: Sequence[Node]) -> Node:
        """A mean and a covariance have as many rows, so they make one matrix."""
        blocks = [each.args[0] if each.op == "T" else each for each in parameters]
        if not blocks[1:]:
            return parameters[0]
        if any(each.op != "matrix" for each in blocks) or blocks[0] == blocks[1]:
            return Node("matrix", (Node("row", tuple(parameters)),))
        rows = blocks[0].args
        if blocks[0] != parameters[0]:
            view = self._context.view
            is_list = blocks[0].text == "list"
            cells = (cell if is_list else transposed(cell, view) for cell in rows[0].args)
            rows = tuple(Node("row", (cell,)) for cell in cells)
        pairs = zip(rows, blocks[1].args, strict=False)
        return Node("matrix", tuple(Node("row", (*a.args, *b.args)) for a, b in pairs))

    def _best(self, law: StatedLaw, claims: Sequence[tuple[Derived, Node, Node]]) -> Ruling | None:
        """The first form of the law in which the step holds, or else one that shows a slip."""
        slip = None
        for derived, left, right in sorted(claims, key=lambda each: _unlikeness(*each[1:])):
            ruling = self._compared(derived, left, right)
            if ruling.holds:
                return changed(ruling, standing="follows", may_be_refuted=False)
            is_blamed = ruling.standing == "wrong" and ruling.kind != "undecided"
            if is_blamed and not slip and not any(self._doubts(law, derived, left, right)):
                slip = ruling
                if ruling.faulty_side == "left":
                    hint = f"the stated laws give {spelled(left)}"
                    slip = changed(ruling, hint=hint, mended=None, faulty_side="right")
                    slip = changed(slip, faulty_part="")
        return slip

    def _compared(self, derived: Derived, left: Node, right: Node) -> Ruling:
        link = changed(self._relation.link, sign="=", left=1)
        relation = Relation(link, disguised(left), "=", right, forms.ZERO, is_first=False)
        needs = [*derived.needs, *(law.declaration for law in derived.laws)]
        needs += (need for fact in derived.equations for need in fact.needs)
        return Judge(relation, self._context, self._givens).rule().needing(needs, derived.equations)

    def _doubts(self, law: StatedLaw, derived: Derived, left: Node, right: Node) -> Iterator[bool]:
        """Each reason why a law that differs from the derived one may still be meant."""
        context, cues = self._context, law.fact.passage.cues
        yield cues[-1:] in (("hypothesis",), ("setting",)) or "approximation" in cues
        yield "question" in self._passage.tones or context.view.usage.near(
            "spoken of", "correlated", 6
        )
        facts = (*derived.equations, *(each.fact for each in derived.laws))
        yield any(not context.is_near(fact) or fact.is_approximate for fact in facts)
        # The second parameter of a normal law may be a standard deviation or a precision.
        near = (each for each in laws_in_force(context) if context.is_near(each.fact))
        laws = (law, *derived.laws, *(() if derived.laws else near))
        spreads = [each.parameters[-1] for each in laws if each.family == NORMAL]
        yield any(map(_may_be_no_variance, spreads))
        # An estimate may stand where the model has the quantity itself.
        ours, theirs = ({name.text for name in forms.free_names(each)} for each in (left, right))
        letters = ({*map(forms.letter_of, each)} for each in (ours - theirs, theirs - ours))
        yield bool(set.intersection(*letters))


def disguised(side: Node) -> Node:
    """The same value in another form, for a side that the reader has worked out itself.

    An edit that makes the sides of a step alike shows no slip, but one that restores this does.
    """
    return Node("neg", (Node("neg", (side,)),))


def _may_be_no_variance(spread: Node) -> bool:
    roots = (n for n in walk(spread) if n.op == "pow" and n.args[1] == forms.HALF)
    lone = spread.args[0] if spread.op == "div" and any(roots) else spread
    return lone.op == "name" and forms.letter_of(lone.text) in _NOT_VARIANCES


def _unlikeness(left: Node, right: Node) -> int:
    """How much two formulas differ in which names they invert."""
    inverted = (
        {n.args[0] for n in walk(side) if n.op == "pow" and n.args[1] == forms.MINUS_ONE}
        for side in (left, right)
    )
    return len(set.symmetric_difference(*inverted))
