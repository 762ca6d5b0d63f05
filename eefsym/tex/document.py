"""A LaTeX document as a derivation."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby, islice
from pathlib import Path

from eefsym import derivation
from eefsym.derivation import Definition, Entry, Heading, Step, Unread
from eefsym.derivation.model import AnyStep
from eefsym.errors import InputError
from eefsym.tex.formula.forks import Forks
from eefsym.tex.formula.names import Name, whole_name
from eefsym.tex.formula.scope import Scope, UndeclaredError
from eefsym.tex.reasoning.claims import is_proved, is_refuted
from eefsym.tex.reasoning.declarations import Declaration, declare
from eefsym.tex.reasoning.inference import propose_declarations
from eefsym.tex.reasoning.passages import (
    Item,
    Passage,
    Remark,
    differentiated,
    habits,
    mentions_complex,
    read_passages,
)
from eefsym.tex.reasoning.statements import note_properties, note_remark
from eefsym.tex.reasoning.steps import ChainReader, Context
from eefsym.tex.source.displays import Display, Title, read_displays
from eefsym.tex.source.reading import read_source

# How many equations ahead a definition may stand, as in "..., where S = ...".
_LOOKAHEAD = 6
_MARKUP = str.maketrans("", "", "{}$\\")

_Found = list[tuple[Passage, AnyStep]]


@dataclass(frozen=True)
class Document:
    """A document's steps, and declarations to paste for the names that it leaves undeclared."""

    derivation: derivation.Document
    declarations: str
    notes: tuple[str, ...] = ()  # on what could not be read, such as a missing input


def read_document(
    path: str | os.PathLike[str], root: str | os.PathLike[str] | None = None
) -> Document:
    r"""Read a .tex file. Each displayed `=` becomes a step, a definition or an unread step.

    Inputs may come from the file's own folder, the current one, and the folder `root`.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = Path(folder, "note.tex")
    ...     _ = path.write_text("% eefsym: a: real\n$$ b = 2a = a + a = c $$")
    ...     document = read_document(path)
    >>> [type(step).__name__ for step in document.derivation.steps]
    ['Definition', 'Step', 'Unread']
    >>> print(document.declarations)
    % eefsym: c: real
    """
    path = Path(path)
    source = read_source(path, root)
    found, notes = read_displays(source), tuple(map(str, source.notes))
    items = list(read_passages(found))
    reader = _Reader(items, Forks())
    entries = tuple(_arranged(_in_every_reading(reader.read(), items, reader.context.scope.forks)))
    if not entries:
        cause = "; ".join(("found no equation in displayed mathematics", *notes[:1]))
        raise InputError(cause, str(path))
    proposal = ""
    if reader.context.has_undeclared:
        inline = [item for item in found if isinstance(item, Display) and item.kind == "inline"]
        chains = [item.chain for item in items if isinstance(item, Passage) and not item.is_inline]
        proposal = propose_declarations(chains, inline, reader.context.scope)
    titles = [_plain(item) for item in found if isinstance(item, Title) and not item.is_section]
    return Document(
        derivation.Document(next(filter(None, titles), path.name), path, entries), proposal, notes
    )


def _in_every_reading(found: _Found, items: list[Item], forks: Forks) -> _Found:
    """A step with several readings is proved, or refuted, only if it is so in all of them."""
    unread = [entry for _, entry in found if isinstance(entry, Unread)]
    false = {entry.id for entry in unread if forks.explain(entry.reason)}
    true = set(forks.proved)
    likely: dict[str, Step] = {}
    for reading in forks.alternatives():
        if not (false or true):
            break
        try:
            steps = [step for _, step in _Reader(items, reading).read() if isinstance(step, Step)]
        except InputError:
            steps = []
        refuted = {step.id: step for step in steps if step.id in false and is_refuted(step)}
        false, likely = set(refuted), likely or refuted
        if reading.is_customary:
            true = {step.id for step in steps if step.id in true and is_proved(step)}

    def judged(entry: AnyStep) -> AnyStep:
        if isinstance(entry, Step) and entry.id in forks.proved.keys() - true:
            reason = f"this holds in one reading only: {forks.proved[entry.id]}"
            return Unread(place=entry.place, id=entry.id, source=entry.source, reason=reason)
        return likely[entry.id] if entry.id in false else entry

    return [(passage, judged(entry)) for passage, entry in found]


class _Reader:
    """Takes the declarations and chains in order, and looks around when a name is missing."""

    def __init__(self, items: list[Item], forks: Forks) -> None:
        self.context = Context(Scope(forks), self._define_early)
        scope = self.context.scope
        scope.has_adjoints, scope.plain_t_transposes = habits(items)
        scope.is_document, scope.differentiated = True, set(differentiated(items))
        scope.may_be_complex = scope.has_adjoints or mentions_complex(items)
        self._items = [
            ChainReader(item, self.context) if isinstance(item, Passage) else item for item in items
        ]
        self._position = 0
        self._defining: set[ChainReader] = set()
        self._declared: set[tuple[int, str]] = set()
        self._waiting: list[tuple[Declaration, UndeclaredError]] = []
        self._in_prose: dict[str, ChainReader] = {}
        self._just_mentioned: dict[str, ChainReader] = {}  # equations since the last display
        for position, item in enumerate(items):
            for name in item.names if isinstance(item, Declaration) else ():
                # A name's first declaration also serves the uses above it.
                scope.later.setdefault(name.key, partial(self._declare, position, name))
                scope.longest_stem = max(scope.longest_stem, len(name.stem))

    def read(self) -> _Found:
        found: _Found = []
        scope = self.context.scope
        for position, item in enumerate(self._items):
            self._position = position
            if isinstance(item, Declaration):
                self._declare(position)
            elif isinstance(item, Remark):
                note_remark(scope, item.atoms)
                note_properties(scope, item.atoms, item.properties)
            elif item.passage.is_inline:
                self._note_in_prose(item)
            else:
                found += ((item.passage, entry) for entry in self._read(item))
                if item.passage.chain.is_last:
                    self._just_mentioned.clear()
                    scope.supposed = [each for each in scope.supposed if each.lasting]
        if self._waiting:
            raise self._waiting[0][1]
        return found

    def _read(self, reader: ChainReader) -> Iterator[AnyStep]:
        self._defining = {reader}
        self.context.scope.section = reader.passage.section
        if reader.passage.chain.relations and (name := whole_name(reader.passage.chain.sides[0])):
            self._hold_to_prose(reader, name)
        for entry in reader.entries():
            if isinstance(entry, Definition):
                waiting, self._waiting = self._waiting, []
                for declaration, _ in waiting:
                    self._apply(declaration)
            yield entry

    def _declare(self, position: int, only: Name | None = None) -> None:
        item = self._items[position]
        assert isinstance(item, Declaration)
        wanted = [only] if only else item.names
        names = tuple(name for name in wanted if (position, name.key) not in self._declared)
        self._declared.update((position, name.key) for name in names)
        if names or not item.names:
            self._apply(replace(item, names=names))

    def _apply(self, declaration: Declaration) -> None:
        """A comment about a name that is defined further down waits for that definition."""
        try:
            declare(self.context.scope, declaration)
        except UndeclaredError as error:
            self._waiting.append((declaration, error))

    def _note_in_prose(self, reader: ChainReader) -> None:
        chain = reader.passage.chain
        if not chain.relations:
            self.context.last_side = reader.last_side
        elif not reader.passage.is_stipulated:
            if name := reader.defines():
                self._just_mentioned[name.key] = reader
        elif (name := whole_name(chain.sides[0])) and self._in_prose.get(name.key) is not reader:
            self._drop_prose_definition(name.key)
            if reader.defines():
                self._in_prose[name.key] = reader

    def _hold_to_prose(self, reader: ChainReader, name: Name) -> None:
        """A displayed equation for a name that the prose has defined is a claim about it."""
        in_prose = self._in_prose.get(name.key) or self._just_mentioned.get(name.key)
        if not in_prose or reader.is_marked(0):
            self._drop_prose_definition(name.key)
            return
        self._in_prose.pop(name.key, None)
        if name.key not in self.context.scope.meanings:
            self._defining.add(in_prose)
            in_prose.define_early()

    def _drop_prose_definition(self, key: str) -> None:
        if self._in_prose.pop(key, None):
            self.context.scope.meanings.pop(key, None)

    def _define_early(self, name: Name) -> bool:
        """Define a missing name from "let $r = ...$" above, or "where S = ..." just below."""
        later = islice(self._items, self._position + 1, None)
        ahead = islice((item for item in later if _may_define(item)), _LOOKAHEAD)
        for item in (self._in_prose.get(name.key), *ahead):
            if not isinstance(item, ChainReader) or item in self._defining:
                continue
            if (defined := item.defines()) and defined.key == name.key:
                self._defining.add(item)
                if item.passage.is_inline:
                    self._in_prose[name.key] = item
                return item.define_early()
        return False


def _may_define(item: object) -> bool:
    return isinstance(item, ChainReader) and (
        item.passage.is_stipulated or not item.passage.is_inline
    )


def _arranged(found: _Found) -> Iterator[Entry]:
    """The entries in source order under their headings, with the steps of a chain together."""
    found.sort(key=lambda pair: (pair[0].display, pair[1].place.line))
    for title, part in groupby(found, lambda pair: pair[0].section):
        if title:
            yield Heading(place=derivation.Place(*title.place), text=_plain(title))
        for chain, run in groupby(part, lambda pair: isinstance(pair[1], Step) and id(pair[0])):
            lines: tuple = tuple(entry for _, entry in run)
            if chain and lines[1:]:
                yield derivation.Chain(place=lines[0].place, lines=lines)
            else:
                yield from lines


def _plain(title: Title) -> str:
    """A title's words: footnotes and labels go, and other macros leave their arguments."""
    text = re.sub(r"\\(thanks|footnote|label) ?\{[^{}]*\}", "", title.text)
    return " ".join(re.sub(r"\\[a-zA-Z]+|\\\\|~", " ", text).translate(_MARKUP).split())
