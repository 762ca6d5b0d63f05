"""LaTeX source as tokens that remember their file, line and column."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import count, repeat
from typing import NamedTuple

PARAGRAPH = "\\par"
# A token that starts with this stands where something could not be read, and says why.
FAULT = "\0"
# An option or a delimited argument that runs on for longer has lost its closing mark.
_LONGEST_DELIMITED = 5_000

_VERBATIM = re.compile(
    r"(?i:[bl]?verbatim|semiverbatim|lstlisting|minted|comment|filecontents|alltt|s(in|out)put)\*?"
)
# A bare `given` or `skip` can mean nothing else, so it counts even if the colon is forgotten.
_DIRECTIVE = re.compile(
    r"[%\s]*eefsym(?:\s*:|\s+(?=(?:given|skip)\s*$))(.*)", re.IGNORECASE | re.DOTALL
)
# What looks like a declaration but for that colon. A sentence about eefsym does not.
_WITHOUT_COLON = re.compile(
    r"""[%\s]*(?i:eefsym)[\s;,.-]+
    ( (?:\\[a-zA-Z]++|[a-zA-Z]{1,2}(?![a-zA-Z])|[^a-zA-Z:])+?(?::|\\sim)
    | given\s.*(?:[=<>\\]|\sis\s)
    | forget\s )""",
    re.VERBOSE,
)
# This comment token stands for such a comment, which declares nothing.
LACKS_COLON = "% "
_TOKEN = re.compile(
    r"""(?P<plain>[^\\%$\s]+)
    | (?P<space>\s+)
    | %(?P<comment>.*)(?:\n[ \t]*(?![ \t]*\n))?
    | \\(?P<side>begin|end)\s*\{(?P<environment>[^{}\\\#%\n]{1,100})\}
    | (?P<code>\\(?:verb\*?|lstinline(?:\[[^]\n]{0,200}\])?)
          (?P<fence>[^\w\s{}\\\[]).{0,999}?(?P=fence)
        | \\(?:url|href|nolinkurl|lstinline)\{[^{}\n]{0,999}\})
    | (?P<other>\\(?:[a-zA-Z@]+|\S)|\$\$?)
    | (?P<blank>\\[^\S\n]?)""",
    re.VERBOSE,
)


class FileLine(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Token(NamedTuple):
    r"""A character, a `\macro`, a `\begin{name}`, a space, or `%` and an eefsym comment's text.

    `depth` counts the macro expansions that produced it. Columns count from 0, and the body of a
    macro has the place and column of its call.
    """

    text: str
    place: FileLine
    depth: int = 0
    column: int = 0

    def spelt(self, *texts: str) -> "list[Token]":
        """Other tokens that stand where this one does."""
        return [Token(text, self.place, self.depth, self.column) for text in texts]

    def fault(self, why: str) -> "Token":
        return self._replace(text=FAULT + why)


# A token from the tuple of its fields, with no call of Python. Most tokens are plain characters.
_token_of = partial(tuple.__new__, Token)


def tokenize(source: str, file: str, line: int = 1) -> Iterator[Token]:
    r"""The tokens of `source`, without verbatim text or ordinary comments.

    >>> [token.text for token in tokenize(r"\hat x^2 % estimate", "paper.tex")]
    ['\\hat', ' ', 'x', '^', '2', ' ']
    """
    place = FileLine(file, line)
    position = margin = 0
    unclosed: set[str] = set()
    while match := _TOKEN.match(source, position):
        start, position = match.span()
        kind, column = match.lastgroup, start - margin
        if kind == "plain":
            yield from map(_token_of, zip(match[0], repeat(place), repeat(0), count(column)))
            continue
        text = match[0]
        if kind == "space":
            text = PARAGRAPH if text.count("\n") > 1 else " "
        elif kind == "comment":
            directive = _DIRECTIVE.match(match[kind])
            text = "%" + directive[1].strip() if directive else ""
            if not directive and _WITHOUT_COLON.match(match[kind]):
                text = LACKS_COLON
        elif kind == "environment":
            name = match[kind].strip()
            text = f"\\{match['side']}{{{name}}}"
            if match["side"] == "begin" and name not in unclosed and _VERBATIM.fullmatch(name):
                if (end := source.find(closer := f"\\end{{{name}}}", position)) < 0:
                    unclosed.add(name)
                else:
                    text, position = " ", end + len(closer)
        elif kind != "other":
            text = " " if kind == "code" else "\\ "
        if text:
            yield Token(text, place, 0, column)
        if newlines := source.count("\n", start, position):
            place = FileLine(file, place.line + newlines)
            margin = source.rindex("\n", start, position) + 1


def untokenize(tokens: Iterable[Token]) -> str:
    """The tokens as text again."""
    spaced = (token.text + " " * _is_word_macro(token.text) for token in tokens)
    return " ".join("".join(spaced).split())


def _is_word_macro(text: str) -> bool:
    return text[0] == "\\" and text[1:].isalpha()


def braced(tokens: Iterable[Token], at: Token) -> list[Token]:
    return [*at.spelt("{"), *tokens, *at.spelt("}")]


class Cursor:
    """Reads tokens, and TeX's kinds of argument, from the front of a sequence."""

    def __init__(self, tokens: Iterable[Token] = ()) -> None:
        self._rest = iter(tokens)
        self._pending: list[Token] = []

    def next(self) -> Token | None:
        return self._pending.pop() if self._pending else next(self._rest, None)

    def push(self, tokens: list[Token]) -> None:
        self._pending.extend(reversed(tokens))

    def skip_to(self, starts: str) -> None:
        """Pass the tokens before the first that starts with one of these characters."""
        while self._pending and self._pending[-1].text[0] not in starts:
            self._pending.pop()
        for token in () if self._pending else self._rest:
            if token.text[0] in starts:
                self._pending.append(token)
                return

    def peek(self) -> str:
        """Skip spaces, and return the next token's text without taking it."""
        while (token := self.next()) and token.text == " ":
            pass
        if token is None:
            return ""
        self._pending.append(token)
        return token.text

    def take(self, text: str) -> bool:
        return self.peek() == text and self.next() is not None

    def argument(self) -> list[Token]:
        """One token, or the contents of a group."""
        if self.take("{"):
            return self.until("}")
        token = self.next()
        return [token] if token else []

    def option(self, opener: str = "[", closer: str = "]") -> list[Token] | None:
        """The contents of `[...]`, if that comes next and is closed."""
        if self.peek() != opener or not (first := self.next()):
            return None
        found = self.delimited((closer,), nests=opener)
        if found is None:
            self.push([first])
        return found

    def delimited(self, closers: tuple[str, ...], nests: str = "") -> list[Token] | None:
        """The tokens before the run `closers`; nothing is taken if the paragraph has none."""
        found: list[Token] = []
        braces = level = 0
        while braces >= 0 and len(found) < _LONGEST_DELIMITED and (token := self.next()):
            found.append(token)
            if braces == 0 and token.text == closers[-1]:
                if not level and tuple(last.text for last in found[-len(closers) :]) == closers:
                    return found[: -len(closers)]
                level = max(level - 1, 0)
            elif braces == 0 and token.text == PARAGRAPH:
                break
            elif braces == 0 and token.text == nests:
                level += 1
            braces += (token.text == "{") - (token.text == "}")
        self.unread(found)
        return None

    def until(self, closer: str) -> list[Token]:
        """The tokens before `closer`, which is taken too. Braces hide it."""
        found: list[Token] = []
        depth = 0
        while (token := self.next()) and (depth > 0 or token.text != closer):
            depth += (token.text == "{") - (token.text == "}")
            found.append(token)
        return found if token else self.unclosed(closer, found)

    def unclosed(self, closer: str, found: list[Token]) -> list[Token]:
        """What `until` gives when the tokens end before `closer`."""
        return found

    def unread(self, tokens: list[Token]) -> None:
        """Put back tokens that were searched in vain."""
        self.push(tokens)

    def skip(self, arguments: str) -> None:
        """Pass arguments: `m` is a group, `o` an option, `s` a star, `v` a slide's `<overlay>`."""
        for kind in arguments:
            if kind == "m":
                self.argument()
            elif kind == "s":
                self.take("*")
            else:
                self.option(*("[]" if kind == "o" else "<>"))
