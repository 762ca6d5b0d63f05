"""A whole document as it is meant: each side read by the habits around it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from eefsym.errors import InputError
from eefsym.reading.meaning import forms, gaps, statements
from eefsym.reading.meaning.declarations import Declaration, declared_uses, read_declarations
from eefsym.reading.meaning.habits import uses_in
from eefsym.reading.meaning.notation import Notation
from eefsym.reading.meaning.notation.recovery import RecoveringNotation
from eefsym.reading.meaning.omissions import (
    Ranges,
    with_densities,
    with_pairs,
    with_points,
    with_rest,
    with_variables,
    without_unit,
)
from eefsym.reading.meaning.roles import uses_of_names
from eefsym.reading.meaning.spelling import spelled
from eefsym.reading.meaning.symbols import Statement, View, index_statements
from eefsym.reading.meaning.usage import Usage, Use, head_of
from eefsym.reading.prose.outline import Outline, Passage, Setting
from eefsym.reading.syntax.parser import factors_of
from eefsym.reading.tree import Node
from eefsym.tex.faults import contained
from eefsym.tex.layout.vocabulary import EQUALS


@dataclass(frozen=True)
class Text:
    """`sides` has those of each passage as meant; one that could not be read is a `fault`.

    Where only a part of a side could not be read, `gaps` has the reason, side by side.
    """

    passages: list[Passage]
    sides: dict[Passage, tuple[Node, ...]]
    declarations: list[tuple[int, Declaration]]
    statements: dict[str, list[Statement]]
    usage: Usage
    learned: dict[str, str] = field(default_factory=dict)
    gaps: dict[Passage, tuple[str, ...]] = field(default_factory=dict)

    def view(self, position: int, setting: Setting) -> View:
        return View(self.statements, self.usage.at(position), setting, self.learned)


def read_text(outline: Outline, declared: Sequence[tuple[int, Declaration]] = ()) -> Text:
    """`declared` has further declarations, each with its position."""
    declarations = list(declared) + [
        (position, declaration)
        for position, directive in outline.directives
        for declaration in read_declarations(directive.tokens, directive.place)
    ]
    habits = list(_habits(outline, declarations))
    usage = Usage.of(habits)
    sides, ranges = {}, Ranges()
    reasons: dict[Passage, tuple[str, ...]] = {}
    said: list[Statement] = []
    for position, declaration in declarations:
        try:
            said += statements.from_declaration(declaration, position, Notation(usage.at(position)))
        except InputError as error:
            raise type(error)(error.cause, str(declaration.place)) from None
    for position, setting, saying in outline.sayings:
        said += statements.from_saying(saying, position, setting, Notation(usage.at(position)))
    for passage in outline.passages:
        notation = Notation(usage.at(passage.position))
        own: Sequence[Node] = [meant(side, notation) for side in with_densities(passage)]
        if passage.role == "claim" and forms.any_has(own, ("fault",)):
            own, reasons[passage] = zip(*_with_gaps(passage, own, notation.usage), strict=True)
        own = with_variables(with_rest(without_unit(own)))
        sides[passage] = ranges.filled(with_pairs(with_points(own)), passage.setting.section)
        if passage.role == "inline" and "conditional" not in passage.cues:
            habits += ((passage.position, use) for use in _orders(passage, own))
        said += statements.from_passage(passage, notation)
        is_equation = all(link.sign in EQUALS for link in passage.links)
        habits += ((passage.position, use) for use in uses_of_names(sides[passage], is_equation))
    habits += (
        (each.position, ("declared law", each.subject.text))
        for each in said
        if each.covariance and not each.setting
    )
    habits += (
        (each.position, ("changed", each.subject.text))
        for each in said
        if "changed" in each.properties
    )
    indexed = index_statements(said)
    return Text(outline.passages, sides, declarations, indexed, Usage.of(habits), gaps=reasons)


def _orders(passage: Passage, sides: Sequence[Node]) -> Iterator[Use]:
    """`m < n` makes a matrix of m rows and n columns wide, and its transpose tall."""
    for link in passage.links:
        pair = [spelled(sides[at]) for at in (link.left, link.right) if forms.is_plain(sides[at])]
        if link.sign in ("<", "\\ll", ">", "\\gg") and pair[1:]:
            yield "less", " ".join(pair if link.sign in ("<", "\\ll") else pair[::-1])


def _with_gaps(passage: Passage, sides: Sequence[Node], usage: Usage) -> Iterator[tuple[Node, str]]:
    """Each side with gaps for its unread parts, if anything else is left, and the reason for them.

    Where a constant is left open, what a gap hides could be taken for a part of it.
    """
    notation = RecoveringNotation(usage)
    is_loose = any(link.sign == "\\propto" for link in passage.links)
    is_loose = is_loose or forms.any_has(sides, ("constant", "order"))
    for written, side in zip(with_densities(passage), sides, strict=True):
        again = meant(written, notation) if side.op == "fault" else side
        found = gaps.gaps_in(again)
        is_hidden = is_loose or forms.has(again, "constant", "order")
        is_useful = found and again not in found
        is_safe = not (is_hidden and any(map(gaps.hides_names, found)))
        yield (again, side.text) if is_useful and is_safe else (side, "")


def meant(written: Node, notation: Notation) -> Node:
    try:
        with contained():
            return notation.read(written)
    except InputError as error:
        return Node("fault", text=error.cause)


def _habits(
    outline: Outline, declarations: list[tuple[int, Declaration]]
) -> Iterator[tuple[int, Use]]:
    for position, declaration in declarations:
        yield from ((position, use) for use in declared_uses(declaration))
    yield from ((position, ("spoken of", topic)) for position, topic in outline.topics)
    for position, _, saying in outline.sayings:
        if saying.varies_with:
            yield (
                position,
                ("varies", f"{saying.subject.text} {forms.letter_of(saying.varies_with.text)}"),
            )
        if "function" in saying.descriptions:
            yield position, ("said function", head_of(factors_of(saying.subject)[0]))
    for passage in outline.passages:
        if "introduction" in passage.cues and not passage.links:
            yield passage.position, ("introduced", passage.sides[0].text)
        is_equation = bool(passage.links) and passage.links[0].sign in EQUALS
        yield from (
            (passage.position, use)
            for use in uses_in(list(passage.sides), is_equation and passage.role != "range")
        )
