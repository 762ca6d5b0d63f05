"""Which files may be opened for a document, and the limits on reading them."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from eefsym.errors import InputError, LimitError
from eefsym.tex.source.tokens import Cursor, FileLine, Token

MAX_CHARACTERS = 10_000_000
MAX_FILES = 2_000
# Macros, and searches for a closing brace, may go through this many tokens, and this many more for
# each character of source. Real documents need about one for each character.
_FREE_TOKENS = 1_000_000
_TOKENS_PER_CHARACTER = 30
# However long the source is, no more than this many are allowed. They take about a gigabyte.
MAX_TOKENS = 12_000_000
_SUFFIXES = frozenset(".tex .ltx .latex .sty .cls .clo .def .bbl .tikz .pgf .pdf_tex".split())


class Folders:
    """The folders that inputs may come from. A link counts as the file that it leads to."""

    def __init__(self, folders: Iterable[Path]) -> None:
        self.given = tuple(folders)
        self._real = [Path(os.path.realpath(folder)) for folder in self.given]
        self.absent: set[Path] = set()  # where a source was looked for in vain

    def contains(self, path: Path) -> bool:
        real = Path(os.path.realpath(path))
        return any(real.is_relative_to(folder) for folder in self._real)

    def is_source(self, path: Path) -> bool:
        suffix = Path(os.path.realpath(path)).suffix.lower()
        return self.contains(path) and suffix in _SUFFIXES and os.path.isfile(path)

    def find(self, name: str, first: Sequence[Path]) -> Path:
        """The TeX source of that name, from the folders `first` or else from those given."""
        paths = [folder / (name + end) for folder in (*first, *self.given) for end in (".tex", "")]
        for path in filter(self.is_source, paths):
            short = Path(os.path.normpath(path))
            return short if os.path.realpath(short) == os.path.realpath(path) else path
        self.absent.update(p for p in paths if self.contains(p) and not os.path.exists(p))
        if not (self.contains(paths[0]) and self.contains(paths[1])):
            raise InputError(f"{name} is outside the folders that are read; name one with --root")
        if any(self.contains(path) and os.path.isfile(path) for path in paths):
            raise InputError(f"{name} is not a TeX source, so it is not read")
        raise InputError(f"cannot find {name}, so it is not read")


def read_text(path: Path) -> str:
    """A file's text, cut off just past the limit."""
    try:
        # Prose may be in any 8-bit encoding; the mathematics is read all the same.
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            source = file.read(MAX_CHARACTERS + 1)
    except OSError as error:
        raise InputError(f"cannot read {path.name}: {error.strerror}", str(path)) from None
    if "\0" in source:
        raise InputError(f"{path.name} is not UTF-8 text; save it as UTF-8", str(path))
    return source


class Budget:
    """Counts what one document has cost, and refuses it past the limits."""

    def __init__(self) -> None:
        self.characters = 0
        self._files = 0
        self._tokens = 0

    def open(self, source: str, where: str) -> None:
        self.characters += len(source)
        self._files += 1
        if self.characters > MAX_CHARACTERS or self._files > MAX_FILES:
            limit = f"{MAX_CHARACTERS:,} characters and {MAX_FILES:,} included files"
            raise LimitError(f"the document is past the limit of {limit}", where)

    def spend(self, tokens: int, place: FileLine) -> None:
        self._tokens += tokens
        if self._tokens > min(_FREE_TOKENS + _TOKENS_PER_CHARACTER * self.characters, MAX_TOKENS):
            raise LimitError(
                "macros or unclosed groups take the document past the limit of "
                f"{_TOKENS_PER_CHARACTER} times its length, or of {MAX_TOKENS:,} tokens",
                str(place),
            )


class GuardedCursor(Cursor):
    """A cursor on which a group that is never closed swallows nothing, and leaves a fault."""

    def __init__(self, tokens: Iterable[Token], budget: Budget) -> None:
        super().__init__(tokens)
        self._budget = budget

    def unclosed(self, closer: str, found: list[Token]) -> list[Token]:
        if found:
            self.unread([found[0].fault(f"the {closer} that should close this is missing"), *found])
        return []

    def unread(self, tokens: list[Token]) -> None:
        if tokens:
            self._budget.spend(len(tokens), tokens[0].place)
        self.push(tokens)
