"""A document followed as an argument: each relation is judged by what was said before it."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace as changed
from itertools import pairwise

from eefsym.errors import InputError
from eefsym.reading.claims import appeals
from eefsym.reading.claims.account import Account
from eefsym.reading.claims.ahead import facts_ahead
from eefsym.reading.claims.chains import ChainSoFar
from eefsym.reading.claims.context import Context
from eefsym.reading.claims.drafts import chosen
from eefsym.reading.claims.echoes import neighbours_of
from eefsym.reading.claims.facts import oriented
from eefsym.reading.claims.hindsight import with_hindsight
from eefsym.reading.claims.optima import set_to_zero
from eefsym.reading.claims.relations import is_bound, relation_at
from eefsym.reading.claims.reuse import keeping_counts, ruling_on
from eefsym.reading.claims.rulings import Relation, Ruled, Ruling
from eefsym.reading.claims.theorems import by_its_proof, is_statement, is_still_proving, moved_to
from eefsym.reading.meaning import forms
from eefsym.reading.meaning.text import Text
from eefsym.reading.prose.outline import Link, Passage
from eefsym.reading.tree import walk
from eefsym.tex.faults import contained
from eefsym.tex.layout import vocabulary as words

_FULL_EFFORT = 1500  # relations; in a longer document each is searched less, so that a book ends


def follow(
    text: Text,
    wanted: Callable[[Passage], bool] = lambda _: True,
    noted: Callable[[Passage], bool] = lambda _: True,
) -> Iterator[Ruled]:
    """A ruling on each displayed relation that is `wanted`, with the prose that is `noted`."""
    return with_hindsight(_in_order(text, wanted, noted))


def _in_order(
    text: Text, wanted: Callable[[Passage], bool], noted: Callable[[Passage], bool]
) -> Iterator[Ruled]:
    argument = _Argument(text)
    waiting = list(reversed(text.declarations))
    stated: list[Ruled] = []  # of the last theorem, which waits for the end of its proof
    for before, passage in pairwise([None, *text.passages, None]):
        if before and stated and not is_still_proving(stated[0][0], before, passage):
            yield from (argument.revisit(each, before) for each in stated)
            stated = []
        if passage is None:
            return
        while waiting and waiting[-1][0] <= passage.position:
            argument.account.declare(*waiting.pop())
        if passage.role == "inline" and noted(passage):
            argument.account.note(passage)
        elif passage.role != "inline" and wanted(passage):
            rulings = ((passage, link, ruling) for link, ruling in argument.judge(passage))
            if is_statement(passage):
                stated += rulings
            else:
                yield from rulings


def count_relations(text: Text) -> int:
    return sum(_by_chapter(text).values())


def _by_chapter(text: Text) -> Counter[int]:
    displayed = (each for each in text.passages if each.role != "inline")
    return Counter(each.setting.chapter for each in displayed for _ in each.links)


def separate_chapters(text: Text) -> list[int]:
    """The chapters of a long book, the longest first; none for a document that is read as one."""
    counts = _by_chapter(text)
    is_book = counts.total() > _FULL_EFFORT and len(counts) > 1
    return [chapter for chapter, _ in counts.most_common()] if is_book else []


def follow_chapter(text: Text, chapter: int) -> Iterator[Ruled]:
    """The rulings on one chapter, which knows of the others only what is declared or given."""

    def is_wanted(passage: Passage) -> bool:
        is_given = any(link.mark == "given" for link in passage.links)
        return passage.setting.chapter == chapter or (
            is_given and passage.setting.chapter < chapter
        )

    rulings = follow(
        changed(text, learned={}), is_wanted, lambda each: each.setting.chapter == chapter
    )
    return (each for each in rulings if each[0].setting.chapter == chapter)


class _Argument:
    def __init__(self, text: Text) -> None:
        effort = max(2, min(10, 10 * _FULL_EFFORT // max(count_relations(text), 1)))
        self._text, self.account = text, Account(text, effort)
        self._chain = ChainSoFar(self.account)
        self._unsettled: set[int] = set()  # the positions of the conditions of doubtful steps

    def judge(self, passage: Passage) -> Iterator[tuple[Link, Ruling]]:
        sides = self._text.sides[passage]
        self.account.facts.notice(sides, passage)
        context = self.account.context(
            passage, facts_ahead(passage, self._text, self.account.facts)
        )
        context = changed(context, neighbours=neighbours_of(passage, self._text))
        if passage.continues:
            self._chain.resume(sides)
        else:
            self._chain = ChainSoFar(self.account)
            if equation := set_to_zero(context):
                self.account.add(equation, has_rules=False)
        for index, link in enumerate(passage.links):
            relation = changed(relation_at(self._text, passage, index), sound=self._chain.sound)
            ruling = self._ruling(relation, context, passage)
            for links, condition in passage.conditions:
                if index in links and ruling.standing in ("wrong", "open"):
                    self._unsettled.add(condition.position)
            yield link, ruling
            if link.sign == "\\sim":
                self.account.note_law(passage, link, ruling.standing)
            if relation.right != forms.DOTS:
                self._chain.enter(relation, ruling, passage)
                context = changed(context, _found={})

    def revisit(self, ruled: Ruled, end: Passage) -> Ruled:
        """A statement that was left open, judged again at the `end` of its proof."""
        passage, link, ruling = ruled
        with keeping_counts():
            moved = moved_to(end, passage, ruling)
        if moved is None:
            return ruled
        relation = relation_at(self._text, passage, passage.links.index(link))
        again = self._ruling(relation, self.account.context(moved), moved)
        return passage, link, by_its_proof(again, passage, link) or ruling

    def _ruling(self, relation: Relation, context: Context, passage: Passage) -> Ruling:
        link = relation.link
        is_read = "fault" not in (relation.left.op, relation.right.op)
        if relation.right == forms.DOTS:
            return Ruling("unread", "identity", "the dots stand for steps that are left out")
        if link.mark == "skip":
            return Ruling("cited", "open")
        if passage.role == "range":
            return Ruling("definition", "definition", "the range of an index")
        if passage.role == "condition":
            is_settled = passage.position not in self._unsettled and not link.doubt
            return (
                Ruling("definition", "definition", "a condition")
                if is_settled
                else Ruling("assumed", "assumed", "this is a condition")
            )
        if link.mark == "given" and is_read:
            return Ruling("definition", "given")
        if link.sign in words.STATEMENTS and (link.sign != "\\sim" or passage.role == "aside"):
            return appeals.unchecked(relation, context)
        if passage.role == "aside" and is_bound(passage, self._text.sides[passage]):
            return Ruling("assumed", "assumed", "this may be a condition")
        is_marked = link.sign == ":=" or (
            link.sign in ("\\equiv", "\\doteq") and not context.meanings(relation.left)
        )
        if is_marked and is_read:
            for name, value in ((relation.left, relation.right), (relation.right, relation.left)):
                if (found := oriented(chosen(name), value)) and found[0] not in walk(value):
                    if (
                        name is relation.left
                        and not relation.is_first
                        and oriented(chosen(value), name)
                    ):
                        continue
                    return Ruling("definition", "definition")
            if link.sign == ":=" and relation.left in walk(relation.right):
                return Ruling("unread", "identity", "an assignment is not an equation")
        try:
            with contained():
                givens = [each for each in self.account.givens if context.is_usable(each)]
                ruling = ruling_on(relation, context, givens, appeals.rule)
        except InputError as error:
            return Ruling("unread", "open", relation.gap or error.cause)
        is_open = ruling.kind in ("undecided", "unread") or ruling.standing == "wrong"
        return Ruling("unread", "open", relation.gap) if relation.gap and is_open else ruling
