"""LaTeX source as tokens that remember their file and line."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pylatexenc.latexwalker import LatexWalker, LatexWalkerEndOfStream
from pylatexenc.macrospec import LatexContextDb

_VERBATIM = re.compile(r"(?i:b?verbatim|lstlisting|minted|comment|filecontents|alltt)\*?")
_DIRECTIVE = re.compile(r"[%\s]*eefsym\s*:(.*)", re.IGNORECASE | re.DOTALL)
_SPELLING = {
    "macro": "\\{}",
    "begin_environment": "\\begin{{{}}}",
    "end_environment": "\\end{{{}}}",
}


class Place(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Token(NamedTuple):
    r"""A character, a `\macro`, a `\begin{name}`, a space, or `%` and an eefsym comment's text.

    `depth` counts the macro expansions that produced it.
    """

    text: str
    place: Place
    depth: int = 0


def tokenize(source: str, file: str, line: int = 1) -> Iterator[Token]:
    r"""The tokens of `source`, without verbatim text or ordinary comments.

    >>> [token.text for token in tokenize(r"\hat x^2 % estimate", "paper.tex")]
    ['\\hat', ' ', 'x', '^', '2', ' ']
    """
    walker = LatexWalker(source, latex_context=LatexContextDb())
    state = walker.make_parsing_state()
    place = Place(file, line)
    position = counted = 0
    while True:
        try:
            token = walker.get_token(position, parsing_state=state)
        except LatexWalkerEndOfStream:
            return
        if newlines := source.count("\n", counted, token.pos):
            place = Place(file, place.line + newlines)
        counted, position = token.pos, token.pos + token.len
        if token.pre_space:
            yield Token(" ", place)
        if token.tok == "comment":
            if directive := _DIRECTIVE.match(token.arg):
                yield Token("%" + directive[1].strip(), place)
        elif token.tok == "begin_environment" and _VERBATIM.fullmatch(token.arg):
            position = _after(source, f"\\end{{{token.arg}}}", position)
        elif token.tok == "macro" and token.arg in ("verb", "lstinline", "url", "href"):
            position += source.startswith("*", position)
            opener = source[position : position + 1]
            position = _after(source, {"{": "}", "[": "]"}.get(opener, opener), position + 1)
        elif token.arg.isspace():
            yield Token("\\ " if token.tok == "macro" else " ", place)
        else:
            yield Token(_SPELLING.get(token.tok, "{}").format(token.arg), place)
            if token.tok == "macro" and token.post_space:
                yield Token(" ", place)


def untokenize(tokens: Iterable[Token]) -> str:
    """The tokens as text again."""
    spaced = (token.text + " " * _is_word_macro(token.text) for token in tokens)
    return " ".join("".join(spaced).split())


def _is_word_macro(text: str) -> bool:
    return text[0] == "\\" and text[1:].isalpha()


def _after(source: str, closer: str, start: int) -> int:
    found = source.find(closer, start)
    return len(source) if found < 0 else found + len(closer)


class Cursor:
    """Reads tokens, and TeX's kinds of argument, from the front of a sequence."""

    def __init__(self, tokens: Iterable[Token] = ()) -> None:
        self._pending = list(tokens)[::-1]

    def next(self) -> Token | None:
        return self._pending.pop() if self._pending else None

    def push(self, tokens: list[Token]) -> None:
        self._pending.extend(reversed(tokens))

    def peek(self) -> str:
        """Skip spaces, and return the next token's text without taking it."""
        while (token := self.next()) and token.text == " ":
            pass
        if token is None:
            return ""
        self.push([token])
        return token.text

    def take(self, text: str) -> bool:
        return self.peek() == text and self.next() is not None

    def argument(self) -> list[Token]:
        """One token, or the contents of a group."""
        if self.take("{"):
            return self.until("}")
        token = self.next()
        return [token] if token else []

    def option(self) -> list[Token] | None:
        """The contents of `[...]`, if that comes next."""
        return self.until("]") if self.take("[") else None

    def until(self, closer: str) -> list[Token]:
        """The tokens before `closer`, which is taken too. Braces hide it."""
        found: list[Token] = []
        depth = 0
        while (token := self.next()) and (depth > 0 or token.text != closer):
            depth += (token.text == "{") - (token.text == "}")
            found.append(token)
        if token is None:
            self.missing(closer, found)
        return found

    def missing(self, closer: str, found: list[Token]) -> None:
        """Called when the tokens end before `closer`."""
