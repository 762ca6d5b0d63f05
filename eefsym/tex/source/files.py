r"""The files of a document, read as one run of tokens. Only its own folder is ever opened."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from eefsym.errors import InputError, LimitError
from eefsym.tex.source.tokens import Cursor, Place, Token, tokenize

MAX_CHARACTERS = 10_000_000
MAX_FILES = 2_000

_SKIPPED = re.compile(r"%\s*eefsym\s*:\s*skip\b")


@dataclass(frozen=True)
class _OpenFile:
    path: Path
    lines: list[str]
    tokens: Iterator[Token]
    resume: list[Token]


class Sources(Cursor):
    r"""A cursor that moves into a file on `\input` and back out at its end."""

    def __init__(self, main: Path) -> None:
        super().__init__()
        self.characters = 0
        self._folder = main.parent
        self._opened = 0
        self._files: list[_OpenFile] = []
        self._open(main, None)

    def next(self) -> Token | None:
        while not self._pending and self._files:
            if token := next(self._files[-1].tokens, None):
                return token
            self.leave()
        return super().next()

    def missing(self, closer: str, found: list[Token]) -> None:
        place = str(found[0].place) if found else None
        raise InputError(f"the file ends before the {closer} that should close this", place)

    def leave(self) -> None:
        """Stop reading the current file."""
        if self._files:
            self._pending = self._files.pop().resume

    def enter(self, name: str, place: Place) -> None:
        """Continue in the file that the document names at `place`."""
        if self._files and _SKIPPED.search("".join(self._line(place))):
            while (token := self.next()) and token.text[0] != "%":
                pass
            return
        way_out = "; to go on without it, end this line with `% eefsym: skip`"
        if not self._is_inside(name):
            raise InputError(f"{name} is outside the document's folder{way_out}", str(place))
        path = self.find(name + ".tex") or self.find(name)
        if path is None:
            raise InputError(f"cannot find {name} in the document's folder{way_out}", str(place))
        if any(path.samefile(file.path) for file in self._files):
            raise LimitError(f"{name} includes itself, directly or in a loop", str(place))
        self._open(path, place)

    def find(self, name: str) -> Path | None:
        """The file of that name, if the document's folder holds one."""
        path = self._folder / name
        return path if self._is_inside(name) and path.is_file() else None

    def read(self, path: Path, place: Place | None) -> str:
        where = str(place or path)
        try:
            # Prose may be in any 8-bit encoding; the mathematics is read all the same.
            with path.open(encoding="utf-8-sig", errors="replace") as file:
                source = file.read(MAX_CHARACTERS + 1)
        except OSError as error:
            raise InputError(f"cannot read the file: {error.strerror}", where) from None
        self.characters += len(source)
        self._opened += 1
        if self.characters > MAX_CHARACTERS or self._opened > MAX_FILES:
            limit = f"{MAX_CHARACTERS:,} characters and {MAX_FILES:,} included files"
            raise LimitError(f"the document is past the limit of {limit}", where)
        if "\0" in source:
            raise InputError(f"{path.name} is not UTF-8 text; save it as UTF-8", where)
        return source

    def _open(self, path: Path, place: Place | None) -> None:
        source = self.read(path, place)
        tokens = tokenize(source, str(path))
        self._files.append(_OpenFile(path, source.split("\n"), tokens, self._pending))
        self._pending = []

    def _line(self, place: Place) -> list[str]:
        return self._files[-1].lines[place.line - 1 : place.line]

    def _is_inside(self, name: str) -> bool:
        if len(name) > 250:
            return False
        return (self._folder / name).resolve().is_relative_to(self._folder.resolve())
