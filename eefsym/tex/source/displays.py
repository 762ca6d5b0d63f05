"""The displayed mathematics of a document and its eefsym comments, in order."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from eefsym.errors import InputError
from eefsym.tex.source.files import Sources
from eefsym.tex.source.macros import Expander
from eefsym.tex.source.tokens import Cursor, Place, Token, tokenize, untokenize

_DISPLAY = re.compile(
    r"\\begin\{((equation|displaymath|align|flalign|x{0,2}alignat|gather|multline|eqnarray"
    r"|subeqnarray|IEEEeqnarray|dmath|empheq|numcases)\*?)\}"
)
_LEAD = 30
_TAKES_ARGUMENT = ("alignat", "xalignat", "xxalignat", "IEEEeqnarray", "empheq")
_MARK = re.compile(r"%(given|skip)\.?\s*(?:[%(].*)?|%(skip)\b.*", re.IGNORECASE)


@dataclass(frozen=True)
class Directive:
    """The text of a `% eefsym:` comment that declares or assumes something, macros expanded."""

    tokens: tuple[Token, ...]
    place: Place


@dataclass(frozen=True)
class Title:
    """The title of the document or, if `is_section`, of a part of it, as LaTeX."""

    text: str
    place: Place
    is_section: bool


@dataclass(frozen=True)
class Display:
    """One piece of mathematics: its `kind` is its environment, or "inline".

    `marks` holds the bare `given` and `skip` comments by line; `mark` is one for the whole display.
    `lead` is the end of the prose since the mathematics before it.
    """

    tokens: tuple[Token, ...]
    kind: str
    marks: dict[Place, str]
    mark: str = ""
    lead: str = ""


Found = Directive | Display | Title


def read_displays(path: Path) -> list[Found]:
    return _Scanner(path).scan()


class _Scanner:
    def __init__(self, path: Path) -> None:
        self._expander = Expander()
        self._tokens = self._expander.expand(Sources(path))
        self._found: list[Found] = []
        self._comments: list[Token] = []
        self._mark = ""
        self._prose: deque[str] = deque(maxlen=_LEAD)
        self._last_line: Place | None = None

    def scan(self) -> list[Found]:
        inline: list[Token] | None = None
        documents = 0
        for token in self._tokens:
            text = token.text
            if text[0] == "%":
                self._comment(token)
            elif inline is not None and text in ("$", "$$", "\\)"):
                self._found.append(Display(tuple(inline), "inline", {}, lead=self._take_lead()))
                inline = [] if text == "$$" else None  # $a$$b$ is two inline formulas
            elif text in ("$", "\\("):
                inline = []
            elif text in ("$$", "\\["):
                self._display(token, "\\]" if text == "\\[" else text, "equation")
            elif begin := _DISPLAY.fullmatch(text):
                inline = None
                self._display(token, f"\\end{{{begin[1]}}}", begin[2])
            elif text in ("\\title", "\\chapter", "\\section", "\\subsection"):
                self._found.append(Title(self._title(), token.place, text != "\\title"))
                self._prose.append(".")
            elif text == "\\begin{document}":
                documents += 1
            elif text == "\\end{document}" and (documents := documents - 1) <= 0:
                break
            elif inline is not None:
                inline.append(token)
            else:
                self._prose.append(text)
        self._flush()
        return self._found

    def _title(self) -> str:
        """The next group, past any star or option."""
        tokens: list[Token] = []
        depth = 0
        for token in self._tokens:
            depth += (token.text in ("{", "[")) - (token.text in ("}", "]"))
            if token.text[0] == "%":
                self._comment(token)
            elif depth > 0 or token.text == "}":
                tokens.append(token)
            elif token.text == "]":
                tokens.clear()
            if depth <= 0 and token.text not in (" ", "*", "]"):
                break
        return untokenize(tokens)

    def _take_lead(self) -> str:
        lead = "".join(self._prose).strip()
        self._prose.clear()
        return lead

    def _comment(self, token: Token) -> None:
        mark = _mark_of(token)
        if not mark:
            self._comments.append(token)
        elif token.place == self._last_line and isinstance(last := self._found[-1], Display):
            self._found[-1] = replace(last, mark=mark)
        else:
            self._mark = mark

    def _flush(self) -> None:
        """Expand the comments only now: they often stand above the macros that they use."""
        for comment in self._comments:
            tokens = self._expander.expand_text(comment.text[1:], comment.place)
            self._found.append(Directive(tuple(tokens), comment.place))
        self._comments.clear()

    def _display(self, opener: Token, closer: str, kind: str) -> None:
        body: list[Token] = []
        marks: dict[Place, str] = {}
        for token in self._body(opener, closer):
            if token.text[0] != "%":
                body.append(token)
            elif not (mark := _mark_of(token)):
                self._comments.append(token)
            elif token.place == opener.place and all(item.text == " " for item in body):
                self._mark = mark
            else:
                marks[token.place] = mark
        self._flush()
        cursor = Cursor(body)
        if kind in _TAKES_ARGUMENT:
            cursor.option()
            columns = untokenize(cursor.argument())
            if kind == "IEEEeqnarray":
                cursor = Cursor(_without_text_cells(iter(cursor.next, None), columns))
        elif kind == "numcases":
            begin, end = tokenize(r"\begin{cases}\end{cases}", *opener.place)
            cursor = Cursor([*cursor.argument(), begin, *iter(cursor.next, None), end])
        tokens = tuple(iter(cursor.next, None))
        self._found.append(Display(tokens, kind, marks, self._mark, self._take_lead()))
        self._mark = ""

    def _body(self, opener: Token, closer: str) -> Iterator[Token]:
        for token in self._tokens:
            if token.text == closer:
                self._last_line = token.place
                return
            if _DISPLAY.fullmatch(token.text) or token.text == "\\[":
                break
            yield token
        raise InputError(f"{opener.text} is not closed by {closer}", str(opener.place))


def _without_text_cells(tokens: Iterator[Token], columns: str) -> Iterator[Token]:
    """Drop the cells that an IEEEeqnarray's columns s, t and u set as prose."""
    kinds = re.sub(r"\{.*?\}|[^a-zA-Z]", "", columns)
    column = depth = 0
    for token in tokens:
        depth += token.text.startswith(("{", "\\begin")) - token.text.startswith(("}", "\\end"))
        if depth or token.text not in ("&", "\\\\"):
            if kinds[column : column + 1] not in ("s", "t", "u"):
                yield token
            continue
        column = column + 1 if token.text == "&" else 0
        yield token


def _mark_of(comment: Token) -> str:
    mark = _MARK.fullmatch(comment.text)
    if not mark or (mark[1] and re.search(r"[=<>]|\\[lgn]e", comment.text)):
        return ""
    return (mark[1] or mark[2]).lower()
