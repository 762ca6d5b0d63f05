"""A LaTeX document as a derivation."""

import os
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path

from eefsym import derivation
from eefsym.derivation import Entry, Step
from eefsym.errors import InputError
from eefsym.tex.atoms import atomize, texts_of, walk
from eefsym.tex.chains import Chain, read_chains
from eefsym.tex.declarations import Declaration, declare, read_declarations
from eefsym.tex.displays import Directive, Display, read_displays
from eefsym.tex.inference import propose_declarations
from eefsym.tex.names import Name
from eefsym.tex.scope import Scope
from eefsym.tex.steps import ChainReader, Context

# How many equations ahead a definition may stand, as in "..., where S = ...".
_LOOKAHEAD = 6


@dataclass(frozen=True)
class Document:
    """A document's steps, and declarations to paste for the names that it leaves undeclared."""

    derivation: derivation.Document
    declarations: str


def read_document(path: str | os.PathLike[str]) -> Document:
    r"""Read a .tex file. Each displayed `=` becomes a step, a definition or an unread step.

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
    found = read_displays(path)
    reader = _Reader(found)
    entries = tuple(reader.entries())
    if not entries:
        raise InputError("found no equation in displayed mathematics", str(path))
    proposal = ""
    if reader.context.has_undeclared:
        inline = [item for item in found if isinstance(item, Display) and item.kind == "inline"]
        proposal = propose_declarations(reader.chains, inline, reader.context.scope)
    return Document(derivation.Document(path.name, path, entries), proposal)


class _Reader:
    def __init__(self, found: Sequence[Directive | Display]) -> None:
        self.context = Context(Scope(), self._define_early)
        self.chains: list[Chain] = []
        self._items: list[Declaration | ChainReader] = []
        self._position = 0
        self._defining: set[ChainReader] = set()
        self._declared: set[tuple[int, str]] = set()
        for item in found:
            if isinstance(item, Directive):
                self._items += read_declarations(item.tokens, item.place)
            elif item.kind != "inline":
                self._add(item)
        self._announce_declarations()

    def entries(self) -> Iterator[Entry]:
        for self._position, item in enumerate(self._items):
            if isinstance(item, Declaration):
                self._declare(self._position, item)
                continue
            self._defining = {item}
            for is_step, run in groupby(item.entries(), lambda entry: isinstance(entry, Step)):
                lines: tuple = tuple(run)
                if is_step and lines[1:]:
                    yield derivation.Chain(place=lines[0].place, lines=lines)
                else:
                    yield from lines

    def _add(self, display: Display) -> None:
        atoms = atomize(display.tokens)
        chains = read_chains(atoms, display.kind)
        self.context.scope.has_adjoints |= any(
            atom.text == "^" and texts_of(atom.args[0]) in (["H"], ["-", "H"])
            for atom in walk(atoms)
        )
        marks = _marks(display, chains)
        for index, chain in enumerate(chains):
            implies = any(following.implied for following in chains[index + 1 : index + 2])
            own = [marks.get(id(relation), display.mark) for relation in chain.relations]
            self._items.append(ChainReader(chain, own, implies, self.context))
        self.chains += chains

    def _announce_declarations(self) -> None:
        """A name's first declaration also serves the uses above it."""
        scope = self.context.scope
        for position, item in enumerate(self._items):
            if isinstance(item, Declaration):
                for name in item.names:
                    scope.later.setdefault(name.key, partial(self._declare, position, item, name))
                    scope.longest_stem = max(scope.longest_stem, len(name.stem))

    def _declare(self, position: int, item: Declaration, only: Name | None = None) -> None:
        wanted = [only] if only else item.names
        names = tuple(name for name in wanted if (position, name.key) not in self._declared)
        self._declared.update((position, name.key) for name in names)
        if names or not item.names:
            declare(self.context.scope, Declaration(names, item.text, item.place))

    def _define_early(self, name: Name) -> bool:
        for item in self._items[self._position + 1 :][:_LOOKAHEAD]:
            if isinstance(item, ChainReader) and item not in self._defining:
                if (defined := item.defines()) and defined.key == name.key:
                    self._defining.add(item)
                    return item.define_early()
        return False


def _marks(display: Display, chains: list[Chain]) -> dict[int, str]:
    """Which relations each `given` or `skip` comment inside a display is about.

    It is about those on its line; else the step that its line continues; else the next line's.
    """
    relations = sorted((r for chain in chains for r in chain.relations), key=lambda r: r.place)
    places = [relation.place for relation in relations]
    written = {token.place for token in display.tokens if token.text != " "}
    marks = {}
    for place, mark in display.marks.items():
        at = bisect_left(places, place)
        if place not in places and places:
            continues = at and (place in written or at == len(places))
            place = places[at - 1 if continues else at]
        for relation in relations[bisect_left(places, place) : bisect_right(places, place)]:
            marks[id(relation)] = mark
    return marks
