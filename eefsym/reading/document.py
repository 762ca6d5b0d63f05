"""A LaTeX document as a derivation."""

import os
import pickle
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, as_completed
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any
from uuid import UUID, uuid4

from eefsym import derivation
from eefsym.algebra.claim import claim_of
from eefsym.derivation import Assumed, Cited, Definition, Entry, Heading, Note, Step, Unread
from eefsym.derivation.model import AnyStep
from eefsym.derivation.transport import pack
from eefsym.errors import InputError, NoEquationError
from eefsym.reading.claims.argument import (
    count_relations,
    follow,
    follow_chapter,
    separate_chapters,
)
from eefsym.reading.claims.reuse import made_reusable
from eefsym.reading.claims.rulings import Ruling
from eefsym.reading.meaning.text import Text, read_text
from eefsym.reading.places import place_of
from eefsym.reading.prose.outline import Passage, read_outline
from eefsym.tex.faults import contained
from eefsym.tex.source import items
from eefsym.tex.source.reading import Source, read_source

_Found = list[tuple[Passage, AnyStep]]
_claim_of = lru_cache(maxsize=512)(claim_of)  # A watched document has the same goals at each save.


@dataclass(frozen=True)
class PaperAsRead:
    """A document's steps, and notes on what could not be read, such as a missing input."""

    derivation: derivation.Document

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(f"{note.place}: note: {note.text}" for note in self.derivation.omissions)


def read_document(
    path: str | os.PathLike[str],
    root: str | os.PathLike[str] | None = None,
    progress: Callable[[int, int], object] | None = None,
    executor: Executor | None = None,
    allows_empty: bool = False,
) -> PaperAsRead:
    r"""Read a .tex file. Each displayed relation becomes a step, a definition or a hypothesis.

    Inputs may come from the file's own folder, the current one, and the folder `root`.
    `progress(done, total)` hears of each relation. The chapters of a long book are read on the
    `executor`, if there is one, with the same result. A file with no equation is an error, unless
    that is allowed.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = Path(folder, "note.tex")
    ...     _ = path.write_text(r"$$ b = 2a = a + a \approx c^2 $$")
    ...     document = read_document(path)
    >>> [type(step).__name__ for step in document.derivation.steps]
    ['Definition', 'Step', 'Unread']
    """
    key = _Request(Path(path), root)
    try:
        source, title, text = _prepared(key)
        total = count_relations(text)
        found: _Found = []
        for position, entry in _all_entries(key, executor):
            found.append((text.passages[position], entry))
            if progress:
                progress(len(found), total)
    finally:
        _prepared.cache_clear()
    if not (found or allows_empty):
        cause = "; ".join(
            ("found no equation in displayed mathematics", *map(str, source.notes[:1]))
        )
        error = NoEquationError(cause, str(path))
        error.inputs = source.files
        raise error
    entries = tuple(_arranged(found, source.items))
    notes = tuple(
        Note(place=derivation.Place(*note.place), text=note.text) for note in source.notes
    )
    title = title or key.path.name
    return PaperAsRead(derivation.Document(title, key.path, entries, source.files, notes))


@dataclass(frozen=True)
class _Request:
    """A file to read. The `stamp` tells it from a later one, after the file has changed."""

    path: Path
    root: str | os.PathLike[str] | None
    stamp: UUID = field(default_factory=uuid4)


@lru_cache(maxsize=1)
def _prepared(request: _Request) -> tuple[Source, str, Text]:
    """The source with only its headings, which are a small part of it, the title and the text.

    A worker that is forked after this call has its result too; any other makes it once.
    """
    source = read_source(request.path, request.root)
    outline = read_outline(source.items)
    headings = tuple(item for item in source.items if isinstance(item, items.SectionTitle))
    source = replace(source, items=headings)
    return source, outline.title, made_reusable(read_text(outline))


def _all_entries(request: _Request, executor: Executor | None) -> Iterator[tuple[int, AnyStep]]:
    chapters = separate_chapters(_prepared(request)[2])
    if executor and chapters:
        futures = [executor.submit(_packed_entries, request, chapter) for chapter in chapters]
        for future in as_completed(futures):
            yield from pickle.loads(future.result())
    elif chapters:
        yield from (each for chapter in chapters for each in _entries(request, chapter))
    else:
        yield from _entries(request, None)


def _packed_entries(request: _Request, chapter: int) -> bytes:
    return pack(list(_entries(request, chapter)))


def _entries(request: _Request, chapter: int | None) -> Iterator[tuple[int, AnyStep]]:
    """Each entry of a chapter, or of the whole, with the position of its passage."""
    source, _, text = _prepared(request)
    on_line: Counter[object] = Counter()
    for passage, link, ruling in follow(text) if chapter is None else follow_chapter(text, chapter):
        on_line[link.place] += 1
        suffix = f".{on_line[link.place]}" * (on_line[link.place] > 1)
        name = f"{Path(link.place.file).name}:{link.place.line}{suffix}"
        place = place_of(link, source.numbers, ruling.faulty_side, ruling.faulty_part)
        yield passage.position, entry_of(ruling, source=link.source, place=place, id=name)


def entry_of(ruling: Ruling, source: str, **fields: Any) -> AnyStep:
    if ruling.kind == "cited":
        return Cited(text=f"skipped: {source}", **fields)
    if ruling.kind == "definition":
        return Definition(text=ruling.reason, source=source, **fields)
    if ruling.kind == "assumed":
        return Assumed(reason=ruling.reason, source=source, **fields)
    if ruling.goal is None:
        kinds: dict[str, Any] = {
            "ill_formed": ruling.kind == "ill-formed",
            "is_open": ruling.kind == "undecided",
        }
        return Unread(reason=ruling.reason, source=source, **kinds, **fields)
    try:
        with contained():
            claim = _claim_of(ruling.goal)
            stated = _claim_of(ruling.rounded) if ruling.rounded else None
    except InputError as error:
        return Unread(reason=error.cause, source=source, **fields)
    lines = sorted({fact.place.line for fact in ruling.rests_on})
    return Step(
        claim=claim,
        sign=claim.relation if claim.relation in ("!=", ">=", ">") and not stated else "==",  # type: ignore[arg-type]
        text=f"by line{'s' * len(lines[1:2])} {', '.join(map(str, lines))}" if lines else "",
        source=source,
        assumes=ruling.assumes,
        is_tentative=not ruling.may_be_refuted,
        hint=ruling.hint,
        mended=ruling.mended,
        is_seen_to_fail=ruling.is_seen_to_fail,
        rounded=(stated.lhs, stated.rhs) if stated else None,
        **fields,
    )


def _arranged(found: _Found, headings: Iterable[items.Item]) -> Iterator[Entry]:
    """The entries in source order under their headings, with the steps of a chain together."""
    found.sort(key=lambda pair: (pair[0].setting.display, pair[1].place.line))
    unmet = (each for each in headings if isinstance(each, items.SectionTitle))
    for heading, part in groupby(found, lambda pair: pair[0].setting.heading):
        for each in _leading_to(heading, unmet) if heading else ():
            text = f"{each.number} {each.text}".strip()
            yield Heading(place=derivation.Place(*each.place), text=text, level=each.level)
        for chain, run in groupby(part, lambda pair: isinstance(pair[1], Step) and id(pair[0])):
            lines: tuple = tuple(entry for _, entry in run)
            if chain and lines[1:]:
                yield derivation.Chain(place=lines[0].place, lines=lines)
            else:
                yield from lines


def _leading_to(
    heading: items.SectionTitle, unmet: Iterator[items.SectionTitle]
) -> list[items.SectionTitle]:
    """A heading, after those of the enclosing sections that have had no step yet."""
    path: list[items.SectionTitle] = []
    for each in unmet:
        path = [*(outer for outer in path if 0 < outer.level < each.level), each]
        if each is heading:
            return path
    return [heading]
