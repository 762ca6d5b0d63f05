r"""Expansion across files: `\input` and its kin, and the author's own packages and classes."""

import os
import re
from collections import deque
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from eefsym.errors import InputError
from eefsym.proof.memory import active_memory, kept_for_a_run
from eefsym.tex.source.files import Folders, GuardedCursor, read_text
from eefsym.tex.source.numbering import NumberingExpander
from eefsym.tex.source.tokens import PARAGRAPH, Cursor, Token, tokenize, untokenize

MAX_INPUT_DEPTH = 30
_INPUTS = r"\input \include \subfile \subfileinclude".split()
_IMPORTS = r"\import \subimport \inputfrom \subinputfrom \includefrom \subincludefrom".split()
_SKIP = re.compile(r"%skip\b")
_REST_OF_LINE = 200  # how many tokens after an input are searched for the comment that skips it


class _ArrivedError(Exception):
    """The root file has come to the chapter that is wanted."""


class FileExpander(NumberingExpander):
    """Names of files are taken from `base`, the folder in which LaTeX would be run."""

    def __init__(self, folders: Folders, base: Path) -> None:
        super().__init__()
        self._folders = folders
        self._bases = [base]
        self._open: list[Path] = []
        self.files: set[Path] = set()  # all that were found
        self._options: list[str] = []
        self._wanted = ""
        self.conditionals.is_math = False
        self._commands |= {
            **dict.fromkeys(_INPUTS + _IMPORTS, self._input),
            **dict.fromkeys(("\\documentclass", "\\LoadClass"), self._use_class),
            **dict.fromkeys(("\\IfFileExists", "\\InputIfFileExists"), self._if_file_exists),
            "\\DeclareOption": self._declare_option,
            "\\endinput": self._end_input,
        }

    def expand_file(self, path: Path, source: str) -> Iterator[Token]:
        self.budget.open(source, str(path))
        self._open.append(path)
        self.files.add(path)
        tokens = (_all_tokens if active_memory() else tokenize)(source, str(path))
        is_skimmed = bool(self._wanted) and not self._nesting
        yield from self.expand(GuardedCursor(tokens, self.budget), is_skimmed)
        self._open.pop()

    def read_up_to(self, chapter: Path, root: Path, source: str) -> bool:
        """Learn what `root` defines before it inputs `chapter`, and say whether it ever does."""
        self._wanted = os.path.realpath(chapter)
        try:
            deque(self.expand_file(root, source), maxlen=0)
        except _ArrivedError:
            return True
        finally:
            self._wanted, self._open = "", []
        return False

    def _find(self, name: str) -> Path:
        return self._folders.find(name, [*self._bases[::-1], *(p.parent for p in self._open[::-1])])

    def _input(self, call: Token, cursor: Cursor) -> Iterator[Token]:
        cursor.take("*")
        folder = self._name(cursor.argument()) if call.text in _IMPORTS else ""
        tokens = cursor.argument() if cursor.peek() == "{" else _bare_name(cursor)
        name = os.path.join(folder, self._name(tokens).replace('"', ""))
        if _is_skipped(call, cursor):
            self.lose_count()
            return
        try:
            path = self._find(name)
            if os.path.realpath(path) in map(os.path.realpath, self._open):
                raise InputError(f"{name} includes itself, directly or in a loop")
            if len(self._open) >= MAX_INPUT_DEPTH:
                raise InputError(f"{name} is past the limit of {MAX_INPUT_DEPTH} nested files")
            self.files.add(path)  # even if it cannot be read, since it may be mended
            source = read_text(path)
        except InputError as error:
            self.budget.open("", str(call.place))  # a search in vain counts as a file
            self.lose_count()
            yield call.fault(error.cause)
            return
        bases = self._bases
        if call.text in _IMPORTS or call.text.startswith("\\subfile"):
            self._bases = [*bases, path.parent]
        if os.path.realpath(path) == self._wanted:
            raise _ArrivedError
        yield from self.expand_file(path, source)
        self._bases = bases

    def _if_file_exists(self, call: Token, cursor: Cursor) -> None:
        name, yes, no = (cursor.argument() for _ in range(3))
        try:
            self._find(self._name(name))
        except InputError:
            cursor.push(no)
        else:
            read = [*call.spelt("\\input", "{"), *name, *call.spelt("}")]
            cursor.push(yes + read if call.text == "\\InputIfFileExists" else yes)

    def _end_input(self, call: Token, cursor: Cursor) -> None:
        deque(iter(cursor.next, None), maxlen=0)

    def _use_class(self, call: Token, cursor: Cursor) -> list[Token]:
        options = untokenize(cursor.option() or []).replace(" ", "").split(",")
        self.use_class(name := self._name(cursor.argument()))
        self._load_file(name + ".cls", options)
        return [call]

    def _load(self, package: str, options: list[str], call: Token) -> None:
        if not self._load_file(package + ".sty", options):
            super()._load(package, options, call)

    def _load_file(self, name: str, options: list[str]) -> bool:
        """Take the definitions of a package or class, if the author's folders hold it."""
        try:
            source = read_text(path := self._find(name))
        except InputError:
            return False
        if path not in self._open and len(self._open) < MAX_INPUT_DEPTH:
            before = self._in_package, self._options
            self._in_package, self._options = True, options
            deque(self.expand_file(path, source), maxlen=0)
            self._in_package, self._options = before
        return True

    def _declare_option(self, call: Token, cursor: Cursor) -> None:
        name = "*" if cursor.take("*") else untokenize(cursor.argument())
        code = cursor.argument()
        if name in self._options:
            cursor.push(code)


@kept_for_a_run
def _all_tokens(source: str, file: str) -> tuple[Token, ...]:
    """Under `--watch`, a save leaves most files as they were."""
    return tuple(tokenize(source, file))


def _bare_name(cursor: Cursor) -> list[Token]:
    name = []
    while (token := cursor.next()) and token.text[0] not in " %}":
        if token.text in (PARAGRAPH, "\\relax"):
            break
        name.append(token)
    cursor.push([token] if token else [])
    return name


def _is_skipped(call: Token, cursor: Cursor) -> bool:
    """Whether the line ends with `% eefsym: skip`. If so, the rest of the line is passed."""
    ahead: list[Token] = []
    for token in islice(iter(cursor.next, None), _REST_OF_LINE):
        ahead.append(token)
        if token.place != call.place:
            break
        if _SKIP.match(token.text):
            return True
    cursor.push(ahead)
    return False
