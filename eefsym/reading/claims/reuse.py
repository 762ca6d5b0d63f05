"""While a document is being edited, skip the judging of a relation whose surroundings are the same.

A ruling depends on its relation, and on the answers to the questions that the judge puts to the
facts and the names of the document. Those questions are recorded. On the next run they are put
again, and the old ruling stands only if every answer is the same, so that judging again would take
the same course. A ruling that is kept only chooses a claim, or leaves a step open. Whether the
claim is proved or refuted is checked again.

The numbers of lines, sentences and sections may differ between the runs, as long as each comparison
that the judge made between them comes out the same. `counts` sees to that.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence, ValuesView
from contextlib import AbstractContextManager, nullcontext, suppress
from copy import copy
from dataclasses import dataclass, field, fields, is_dataclass, replace
from functools import cache
from typing import Any

from eefsym.proof.memory import active_memory
from eefsym.reading.claims.context import Context
from eefsym.reading.claims.counts import Count, Log, Numbering
from eefsym.reading.claims.facts import TextFact
from eefsym.reading.claims.rulings import Relation, Ruling
from eefsym.reading.meaning.text import Text
from eefsym.reading.meaning.usage import Usage
from eefsym.reading.tree import Node
from eefsym.tex.source.items import SectionTitle
from eefsym.tex.source.tokens import FileLine

_MOST_PRINTS = 200_000  # about a hundred runs over a paper; then all is forgotten
_PLAIN = {Node, str, bool, int, float, range, frozenset, type(None)}
_COLLECTIONS = (tuple, list, ValuesView)
_WATCHED = ("facts", "ahead", "view", "forgotten", "neighbours")
_KEPT_PER_RELATION = 3  # so that an edit can be undone at no cost


@dataclass(frozen=True)
class _Selecting:
    """A call of a `selective` function."""

    select: Callable[..., Any]
    args: tuple
    admits_wrong: bool


class _CountedCall(tuple):
    """The arguments of a call that hold a count, which each run must renew."""


# The way from the context to an answer. Each move is an attribute's name, or a call's arguments.
Question = tuple[str | tuple[tuple, tuple], ...] | _Selecting


@dataclass(frozen=True)
class _Precedent:
    """A ruling, with all that its judge was told and how the counts in that compared."""

    answers: list[tuple[Question, Hashable]]
    comparisons: Log
    ruling: Ruling
    grounds: list[Callable[[], TextFact]]  # each gives this run's fact for one that it rests on


def made_reusable(text: Text) -> Text:
    """The text of a new run, in the form in which its rulings can be kept for the next."""
    archive = _archive()
    return archive.begin(text) if archive else text


def keeping_counts() -> AbstractContextManager[object]:
    """Inside, a number that is worked out from counts is a count too, and so outlives an edit."""
    archive = _archive()
    return archive.numbering.logging({}) if archive else nullcontext()


def ruling_on(
    relation: Relation,
    context: Context,
    givens: Sequence[TextFact],
    judge: Callable[[Relation, Context, Sequence[TextFact]], Ruling],
) -> Ruling:
    """What `judge` rules, or has ruled in an earlier run under the same circumstances."""
    # What was looked up for other relations is dropped, so that this one asks for all it needs.
    context.view.terms.clear()
    context = replace(context, _found={})
    archive = _archive()
    if archive is None:
        return judge(relation, context, givens)
    rest = [getattr(context, each.name) for each in fields(context) if each.name not in _WATCHED]
    earlier = archive.precedents.setdefault(archive.print_of((relation, givens, rest)), [])
    for kept in earlier:
        with suppress(LookupError, ValueError):
            if archive.numbering.agrees_with(kept.comparisons) and all(
                archive.print_of(archive.ask(context, asked)) == old for asked, old in kept.answers
            ):
                return replace(kept.ruling, rests_on=tuple(ground() for ground in kept.grounds))
    record = _Transcript(archive, context)
    watched: dict = {name: _Watched(getattr(context, name), (name,), record) for name in _WATCHED}
    with archive.numbering.logging({}) as comparisons:
        ruling = judge(relation, replace(context, **watched, observer=record.selected), givens)
    if record.is_repeatable and ruling.kind != "ill-formed":
        grounds = list(map(archive.finder, ruling.rests_on))
        bare = replace(ruling, rests_on=())
        earlier.insert(0, _Precedent(record.answers, comparisons, bare, grounds))
        del earlier[_KEPT_PER_RELATION:]
    return ruling


@dataclass
class _Archive:
    """Earlier rulings. A value's print is a token that equal values share, in any run.

    A print has the names of the counts in place of their values, so that a new sentence does not
    change the prints of all that is below it.
    """

    precedents: dict[Hashable, list[_Precedent]] = field(default_factory=dict)
    numbering: Numbering = field(default_factory=Numbering)
    _prints: dict[object, object] = field(default_factory=dict)
    # Of this run: each value with its print, by the value's identity, and each by its print.
    _seen: dict[int, tuple[object, object]] = field(default_factory=dict)
    _printed: dict[object, Any] = field(default_factory=dict)

    def begin(self, text: Text) -> Text:
        self._seen, self._printed = {}, {}
        if len(self._prints) > _MOST_PRINTS:
            self.precedents, self._prints, self.numbering = {}, {}, Numbering()
        return self.numbering.numbered(text)

    def print_of(self, value: Any) -> Hashable:
        kind: Any = type(value)
        if kind in _PLAIN:
            return value
        if kind is Count:
            return value.formula
        if seen := self._seen.get(id(value)):
            self._printed[seen[1]] = value
            return seen[1]
        if isinstance(value, _COLLECTIONS):
            return tuple([each if type(each) in _PLAIN else self.print_of(each) for each in value])
        if isinstance(value, dict):
            return self.print_of(list(value.items()))
        if isinstance(value, str):
            return value
        if not is_dataclass(value):
            return object()  # which equals nothing, so whatever depends on it is judged again
        parts = [getattr(value, name) for name in _compared(kind)]
        found = self._prints.setdefault((kind, self.print_of(parts)), object())
        self._seen[id(value)], self._printed[found] = (value, found), value
        return found

    def finder(self, fact: TextFact) -> Callable[[], TextFact]:
        """How a later run gets the same fact. One that the judge made itself is made again."""
        if seen := self._seen.get(id(fact)):
            token = seen[1]
            return lambda: self._printed[token]
        passage, basis = self.print_of(fact.passage), list(map(self.finder, fact.basis))
        return lambda: replace(
            fact,
            passage=self._printed[passage],
            place=FileLine(fact.place.file, self.numbering.renewed(fact.place.line)),
            basis=tuple(each() for each in basis),
        )

    def ask(self, context: Context, question: Question) -> Any:
        if isinstance(question, _Selecting):
            admitted = context.with_wrong() if question.admits_wrong else context
            return question.select(admitted, *self.numbering.renewed(question.args))
        value: Any = context
        for move in question:
            if type(move) is str:
                value = getattr(value, move)
            else:
                args, options = move if type(move) is tuple else self.numbering.renewed((*move,))
                value = value(*args, **dict(options)) if options else value(*args)
        return value


def _archive() -> _Archive | None:
    memory = active_memory()
    return memory.extras.setdefault(__name__, _Archive()) if memory else None


@cache
def _compared(kind: Any) -> list[str]:
    if kind is SectionTitle:
        return ["text"]  # Its number and its line move, and no judge reads them.
    return [each.name for each in fields(kind) if each.compare]


@dataclass
class _Transcript:
    """The questions in the order of asking, with the prints of their answers."""

    archive: _Archive
    context: Context  # with nothing watched
    answers: list[tuple[Question, Hashable]] = field(default_factory=list)
    is_repeatable: bool = True  # unless a question raised an error, or cannot be put again
    _selections: dict[Hashable, Any] = field(default_factory=dict)

    def called(self, function: Callable[..., Any], *args: Any, **options: Any) -> Any:
        """How an answer is found is not logged, since it will be found afresh."""
        try:
            with self.archive.numbering.logging(None):
                return function(*args, **options)
        except BaseException:
            self.is_repeatable = False
            raise

    def selected(self, select: Callable[..., Any], watched: Context, args: tuple) -> Any:
        key = select, self.archive.print_of(args), watched.admits_wrong
        if key not in self._selections:
            self.is_repeatable &= _is_lasting(args)
            question = _Selecting(select, args, watched.admits_wrong)
            value = self._selections[key] = self.called(self.archive.ask, self.context, question)
            self.answers.append((question, self.archive.print_of(value)))
        return copy(self._selections[key])


class _Watched:
    """Stands in for a part of the context, and records what is read from it."""

    def __init__(self, part: Any, way: tuple, record: _Transcript) -> None:
        self._part, self._way, self._record = part, way, record
        self._asked: dict[Hashable, Any] = {}

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._part, name)
        if name != "terms":  # which is the judge's own workspace
            is_large = callable(value) or isinstance(value, list | dict | set)
            value = self._answer((*self._way, name), value, is_large)
        setattr(self, name, value)
        return value

    def __call__(self, *args: Any, **options: Any) -> Any:
        value = self._record.called(self._part, *args, **options)
        call = args, tuple(options.items())
        is_slice = args and isinstance(args[0], slice)
        key = repr(call) if is_slice else self._record.archive.print_of(call)
        if key not in self._asked:
            self._record.is_repeatable &= _is_lasting(call)
            # Of all the facts about a name, a judge mostly takes the last few.
            is_large = self._way[-1] == "about"
            move = _CountedCall(call) if _holds_a_count(call) else call
            self._asked[key] = self._answer((*self._way, move), value, is_large)
        return self._asked[key] if isinstance(self._asked[key], _Watched) else value

    def _answer(self, question: tuple, value: Any, is_large: bool) -> Any:
        if is_large or isinstance(value, Usage):
            return _Watched(value, question, self._record)
        self._record.answers.append((question, self._record.archive.print_of(value)))
        return value

    def _method(self, name: str) -> "_Watched":
        return vars(self)[name] if name in vars(self) else self.__getattr__(name)

    def __getitem__(self, key: Any) -> Any:
        return self._method("__getitem__")(key)

    def __contains__(self, key: Any) -> bool:
        return self._method("__contains__")(key)

    def __bool__(self) -> bool:
        way = (*self._way, "__len__", ((), ()), "__bool__", ((), ()))
        if way not in self._asked:
            self._asked[way] = self._answer(way, bool(self._part), is_large=False)
        return self._asked[way]

    def __len__(self) -> int:
        return self._method("__len__")()

    def __iter__(self) -> Iterator[Any]:
        return iter(self._answer(self._way, self._part, is_large=False))


def _holds_a_count(argument: Any) -> bool:
    if type(argument) is tuple:
        return any(map(_holds_a_count, argument))
    return type(argument) is Count


def _is_lasting(argument: Any) -> bool:
    """Whether a question about it means the same in a later run. One about a fact would not."""
    if type(argument) is tuple:
        return all(map(_is_lasting, argument))
    return type(argument) in _PLAIN or type(argument) in (Count, slice)
