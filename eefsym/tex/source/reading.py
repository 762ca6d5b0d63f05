"""The source stage as a whole: a document's file in, its items out."""

import os
import re
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from eefsym.errors import InputError
from eefsym.tex.source import vocabulary as words
from eefsym.tex.source.files import Folders, GuardedCursor, read_text
from eefsym.tex.source.inputs import FileExpander
from eefsym.tex.source.items import (
    Directive,
    Display,
    Inline,
    Label,
    Reference,
    SectionTitle,
    Source,
    Word,
)
from eefsym.tex.source.mathematics import fault_of, tidy, without_column_layout
from eefsym.tex.source.outline import ItemList
from eefsym.tex.source.prose import plain_title
from eefsym.tex.source.roots import expander_for
from eefsym.tex.source.tokens import (
    FAULT,
    LACKS_COLON,
    PARAGRAPH,
    Cursor,
    FileLine,
    Token,
    untokenize,
)

_MARK = re.compile(r"%(given|skip)\.?\s*(?:[%(].*)?|%(skip)\b.*", re.IGNORECASE)
_RESUME = "\\ resume"  # stands after the prose of an \intertext; no source can spell it
_ENDS_MATHEMATICS = {"\\[", "\\end{document}", "\\item", "\\chapter", "\\section", "\\subsection"}
_MAX_UNKNOWN_DISPLAY = 5000  # tokens, within which an unknown environment has to end
_NOT_PLAIN = frozenset("${}%=^&" + FAULT)


def read_source(path: str | os.PathLike[str], root: str | os.PathLike[str] | None = None) -> Source:
    r"""Read a .tex file and its inputs, from its own folder, the current one, or `root`.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = Path(folder, "note.tex")
    ...     _ = path.write_text(r"Let $a$ be real. \[ a + a = 2a \]")
    ...     source = read_source(path)
    >>> [type(item).__name__ for item in source.items]
    ['Word', 'Inline', 'Word', 'Word', 'Stop', 'Display']
    """
    path = Path(path)
    if root is not None and not os.path.isdir(root):
        raise InputError("the root is not a folder", str(root))
    folders = Folders([path.parent, Path(), *([] if root is None else [Path(root)])])
    text = read_text(path)
    expander, notes = expander_for(path, text, folders)
    cursor = GuardedCursor(expander.expand_file(path, text), expander.budget)
    outline = _Scanner(cursor, expander, FileLine(str(path), 1)).scan()
    packages, files = frozenset(expander.packages), tuple(sorted(expander.files | folders.absent))
    return Source(tuple(outline.items), (*notes, *outline.notes), packages, outline.numbers, files)


@dataclass
class _OpenDisplay:
    opener: Token
    kind: str
    mark: str
    resumes: bool = False
    is_numbered: bool = False
    marks: dict[FileLine, str] = field(default_factory=dict)

    def is_closed_by(self, text: str) -> bool:
        r"""LaTeX also lets `\[` and `$$` close each other."""
        if self.opener.text in ("$$", "\\["):
            return text in ("$$", "\\]")
        return text.startswith("\\end") and bool(words.DISPLAY_END.fullmatch(text))


class _Scanner:
    def __init__(self, cursor: Cursor, expander: FileExpander, start: FileLine) -> None:
        self._cursor = cursor
        self._expander = expander
        self._outline = ItemList()
        self._place = start
        self._comments: list[Token] = []
        self._mark = ""
        self._suspended: list[_OpenDisplay] = []
        self._last_display: tuple[FileLine, list[int]] = (start, [])  # its last line, and its parts
        self._documents = self._braces = 0
        self._preamble: int | None = None  # the item at which an unfinished preamble began
        self._footnotes: list[int] = []
        self._signs: dict[bool, Token] = {}  # the last "=", and the last mathematics, in the prose

    def scan(self) -> ItemList:
        characters, following = self._outline.characters, self._cursor.next
        while token := following():
            if len(token.text) == 1 and token.text not in _NOT_PLAIN:
                characters.append(token)
                continue
            self._place = token.place
            if token.text == "\\end{document}":
                self._documents -= 1
                if self._documents <= 0:
                    break
            else:
                self._read(token)
        self._add_directives()
        self._outline.finish(self._place)
        return self._outline

    def _read(self, token: Token) -> None:
        text, outline = token.text, self._outline
        if text in ("{", "}"):
            self._braces += 1 if text == "{" else -1
            if text == "}" and self._footnotes and self._braces <= self._footnotes[-1]:
                self._footnotes.pop()
                outline.end("\\footnote", token.place)
        elif text[0] == "%":
            self._comment(token)
        elif text[0] == FAULT:
            outline.note(text[1:], token.place)
        elif text in words.INLINE_CLOSERS:
            self._inline(token)
        elif text in ("$$", "\\["):
            self._display(_OpenDisplay(token, "equation", self._mark))
        elif begin := words.DISPLAY_BEGIN.fullmatch(text):
            is_numbered = "*" not in text and begin[1] != "displaymath"
            self._display(_OpenDisplay(token, begin[1], self._mark, is_numbered=is_numbered))
        elif text == _RESUME:
            self._display(self._suspended.pop())
        elif text == "=" or text in words.MATHEMATICAL:
            self._stray_mathematics(token)
        elif (closer := words.closer_of_unknown(text)) and self._holds_a_display(token, closer):
            return
        elif text.startswith("\\begin{"):
            self._begin(text[7:-1], token)
        elif text.startswith("\\end{"):
            if text == "\\end{subequations}":
                self._expander.end_subequations()
            outline.end(text[5:-1].rstrip("*"), token.place)
        elif text == "&":
            outline.end_cell(token)
        elif text not in words.ACCENTS:
            if text == "\\\\":
                outline.end_cell(token)
            outline.characters += token.spelt(" ")
            self._command(token)

    def _command(self, token: Token) -> None:
        text, place, cursor, outline = token.text, token.place, self._cursor, self._outline
        if text == PARAGRAPH:
            outline.end_paragraph(place)
        elif text == "\\ensuremath":
            self._add_inline(self._mathematical_argument(), token)
        elif text == "\\centerline":
            self._centred("{", "}")
        elif text in words.HEADINGS:
            number = "" if cursor.take("*") else self._expander.number_heading(text)
            cursor.skip("vo")
            self._heading(words.HEADINGS[text], place, number)
        elif text in words.ITEMS:
            outline.begin_item(words.ITEMS[text], text, place)
            cursor.skip("v")
        elif text == "\\footnote":
            cursor.skip("o")
            outline.begin("footnote", text, place)
            self._footnotes.append(self._braces)
        elif text == "\\label":
            outline.add(Label(untokenize(self._argument()), place))
        elif text in words.REFERENCES:
            cursor.skip("s")
            for name in untokenize(self._argument()).split(","):
                outline.add(Reference(name.strip(), place))
        elif text in words.CITATIONS:
            cursor.skip("soom")
            outline.add(Word("[cite]", place))
        elif text == "\\documentclass":
            outline.flush()
            self._preamble = len(outline.items)
        elif text in words.NOT_PROSE or text in words.WRAPPERS:
            self._skip(words.NOT_PROSE.get(text) or words.WRAPPERS.get(text, ""))

    def _argument(self) -> list[Token]:
        """The next group, if one comes next and holds no display."""
        if self._cursor.peek() != "{":
            return []
        tokens = self._cursor.argument()
        if not any(_opens_display(token.text) or token.text == "$$" for token in tokens):
            for token in tokens:
                if token.text[0] == "%":
                    self._comment(token)
            return tokens
        self._cursor.unread(tokens)
        return []

    def _mathematical_argument(self) -> list[Token]:
        self._expander.conditionals.is_math = True
        tokens = self._cursor.argument()
        self._expander.conditionals.is_math = False
        return tokens

    def _skip(self, arguments: str) -> None:
        for kind in arguments:
            if kind == "m":
                self._argument()
            else:
                self._cursor.skip(kind)

    def _heading(self, level: int, place: FileLine, number: str = "") -> None:
        tokens = self._argument()
        if tokens:
            self._outline.add_heading(SectionTitle(plain_title(tokens), place, level, number))
        for label in () if fault_of(tokens) else tidy(tokens)[1]:
            self._outline.add(label)

    def _begin(self, name: str, token: Token) -> None:
        if name == "document":
            if self._preamble is not None or not self._documents:
                self._outline.drop_preamble(self._preamble or 0)
            if self._preamble is not None and not self._documents:
                self._expander.begin_counting()
            self._documents += 1
            self._preamble, self._last_display = None, (token.place, [])
            return
        self._expander.begin_environment(name)
        title = self._expander.theorems.get(name)
        roles = [role for text in (title or name, name) if (role := words.role_of(text)) != "other"]
        name = name.rstrip("*")
        self._outline.begin(next(iter(roles), "theorem" if title else "other"), name, token.place)
        self._skip(words.ENVIRONMENT_ARGUMENTS.get(name, ""))
        if name == "center":
            self._centred("", "\\end{center}")
        if name == "frame":
            self._heading(words.HEADINGS["\\frametitle"], token.place)

    def _centred(self, opener: str, closer: str) -> None:
        """Inline formulas that are centred with no word beside them count as displays."""
        cursor = self._cursor
        start = [cursor.next()] if opener and cursor.peek() == opener else []
        tokens = cursor.delimited((closer,)) if cursor.peek() == "$" else None
        if tokens:
            cursor.push([*_as_displays(tokens), tokens[-1]._replace(text=closer)])
        cursor.push([token for token in start if token])

    def _holds_a_display(self, opener: Token, closer: str) -> bool:
        """Read an environment whose definition is not at hand, if it holds nothing but formulas."""
        if self._outline.is_drawing:
            return False
        body: list[Token] = []
        for token in islice(iter(self._cursor.next, None), _MAX_UNKNOWN_DISPLAY):
            body.append(token)
            if token.text in (closer, PARAGRAPH, *words.INLINE_CLOSERS, "$$"):
                break
            if _ends_mathematics(token.text):
                break
        texts = [token.text for token in body]
        is_closed = texts[-1:] == [closer] and "=" in texts
        if not is_closed or words.MATHEMATICAL.isdisjoint(texts):
            self._cursor.push(body)
            return False
        self._expander.lose_count()
        self._add_display(_OpenDisplay(opener, "align", self._mark), body[:-1], body[-1].place)
        return True

    def _stray_mathematics(self, token: Token) -> None:
        """List an equation that stands in the prose: a macro that is not at hand displays it."""
        is_equals = token.text == "="
        self._outline.characters += token.spelt("=" if is_equals else " ")
        last, self._signs[is_equals] = self._signs.get(is_equals), token
        other = self._signs.get(not is_equals)
        is_first = last is None or last.place != token.place
        if is_first and other and other.place == token.place and self._preamble is None:
            why = "this equation is in no display that is known; is a file of macros missing?"
            if not self._outline.is_drawing:
                self._expander.lose_count()
                self._outline.add(Display((self._signs[True],), token.place, fault=why))

    def _comment(self, token: Token) -> None:
        mark, (last_line, parts) = _mark_of(token), self._last_display
        if not mark:
            self._comments.append(token)
        elif token.place == last_line and parts:
            for index in parts:
                if isinstance(display := self._outline.items[index], Display):
                    self._outline.items[index] = replace(display, mark=mark)
        else:
            self._mark = mark

    def _add_directives(self) -> None:
        """Expand the comments only now: they often stand above the macros that they use."""
        self._expander.conditionals.is_math = True
        for comment in self._comments:
            if comment.text == LACKS_COLON:
                why = (
                    "this comment is ignored, as it has no colon after eefsym; write % eefsym: ..."
                )
                self._outline.note(why, comment.place)
                continue
            tokens = self._expander.expand_text(comment.text[1:], comment.place)
            self._outline.add(Directive(tidy(tokens)[0], comment.place))
        self._expander.conditionals.is_math = False
        self._comments.clear()

    def _inline(self, opener: Token) -> None:
        closer, depth = words.INLINE_CLOSERS[opener.text], 0
        body: list[Token] = []
        self._expander.conditionals.is_math = True
        while (token := self._cursor.next()) and (depth > 0 or token.text != closer):
            text = token.text
            if text == "$$" and depth <= 0 and closer == "$" and not self._is_display(body):
                self._cursor.push(token.spelt("$"))  # $a$$b$ is two inline formulas
                break
            if text in (PARAGRAPH, "$$", _RESUME) or _opens_display(text):
                self._cursor.push([token])
                token = None
                break
            depth += (text == "{") - (text == "}")
            body.append(token)
        self._expander.conditionals.is_math = False
        if token is None:
            body.append(opener.fault(f"{opener.text} is not closed by {closer}"))
        self._add_inline(body, opener)

    def _is_display(self, inline: list[Token]) -> bool:
        """Whether the `$$` that has come after a `$` opens a display, so that the `$` is stray."""
        ahead = self._cursor.delimited(("$$",)) if inline and inline[-1].text == " " else None
        if ahead is not None:
            self._cursor.push([*ahead, *(ahead or inline)[-1].spelt("$$")])
        return ahead is not None and all(token.text != "$" for token in ahead)

    def _add_inline(self, body: list[Token], opener: Token) -> None:
        if any(token.text in words.LINED for token in body):
            display = _OpenDisplay(opener, "equation", self._mark)
            self._add_display(display, body, body[-1].place)
            return
        for comment in (token for token in body if token.text[0] == "%"):
            self._comment(comment)
        if fault := fault_of(body):
            self._outline.note(fault, opener.place)
        else:
            tokens, _ = tidy([token for token in body if token.text[0] != "%"])
            self._outline.add(Inline(tokens, opener.place))

    def _display(self, display: _OpenDisplay) -> None:
        body: list[Token] = []
        opener, cursor = display.opener, self._cursor
        self._expander.conditionals.is_math = True
        while (token := cursor.next()) and not display.is_closed_by(token.text):
            if token.text in words.INTERTEXT:
                cursor.push([*cursor.argument(), *token.spelt(_RESUME)])
                break
            # Nothing tells the $$ that opens from the one that closes, but a paragraph ends both.
            is_lost = token.text == PARAGRAPH and opener.text == "$$" and _has_content(body)
            if (is_lost and cursor.peek() != "$$") or _ends_mathematics(token.text):
                cursor.push([token])
                token = None
                break
            body.append(token)
        self._expander.conditionals.is_math = False
        if token is None:
            texts = [part.text for part in body]
            end = texts.index(PARAGRAPH) if PARAGRAPH in texts else len(body)
            cursor.unread(body[end:])
            if not _has_content(body := body[:end]):
                return  # it only wraps another display
            body.append(opener.fault(f"{opener.text} is not closed"))
        is_parted = token is not None and token.text in words.INTERTEXT
        self._add_display(display, body, (token or opener).place, is_parted)
        if token and is_parted:
            start = opener._replace(place=token.place)
            self._suspended.append(replace(display, opener=start, resumes=True, marks={}))

    def _add_display(
        self,
        display: _OpenDisplay,
        tokens: list[Token],
        last_line: FileLine,
        is_parted: bool = False,
    ) -> None:
        body, kind, place = (
            self._without_comments(display, tokens),
            display.kind,
            display.opener.place,
        )
        self._add_directives()
        self._mark = ""
        labels: tuple[Label, ...] = ()
        if fault := fault_of(body):
            self._outline.note(fault, place)
            self._expander.lose_count()
            kept = tuple(token for token in body if token.text[0] != FAULT)
        else:
            if kind == "empheq" and "*" in untokenize(body).partition("}")[0]:
                display.is_numbered = False
            if not display.resumes:
                kind, body = without_column_layout(kind, display.opener, body)
            display.kind = kind
            kept, labels = tidy(body)
            self._number(display, body, is_parted)
        marks, mark = display.marks, display.mark
        self._outline.add(Display(kept, place, kind, labels, marks, mark, display.resumes, fault))
        earlier = self._last_display[1] if display.resumes else []
        earlier.append(len(self._outline.items) - 1)
        self._last_display = last_line, earlier

    def _number(self, display: _OpenDisplay, body: list[Token], is_parted: bool) -> None:
        breaks = [index for index, token in enumerate(body) if token.text == "\\\\"]
        if is_parted and breaks and not _has_content(body[breaks[-1] :]):
            body = body[: breaks[-1]]  # A break before \intertext starts no row.
        for row, number in self._expander.number_rows(display.kind, display.is_numbered, body):
            self._outline.numbers.add(row, number)

    def _without_comments(self, display: _OpenDisplay, tokens: list[Token]) -> list[Token]:
        body: list[Token] = []
        for token in tokens:
            if token.text[0] != "%":
                body.append(token)
            elif not (mark := _mark_of(token)):
                self._comments.append(token)
            elif token.place == display.opener.place and all(part.text == " " for part in body):
                display.mark = mark
            else:
                display.marks[token.place] = mark
        return body


def _as_displays(tokens: list[Token]) -> list[Token]:
    r"""With `\[` and `\]` for the dollars, if only layout stands outside them."""
    found, is_inside, depth = [], False, 0
    for token in tokens:
        depth += (token.text == "{") - (token.text == "}")
        if token.text == "$" and not depth:
            is_inside = not is_inside
            token = token._replace(text="\\[" if is_inside else "\\]")
        elif not is_inside and token.text not in (" ", ",", ".", "\\\\") and token.text[0] != "%":
            return tokens
        found.append(token)
    return tokens if is_inside else found


def _opens_display(text: str) -> bool:
    return text[0] == "\\" and (text == "\\[" or bool(words.DISPLAY_BEGIN.fullmatch(text)))


def _ends_mathematics(text: str) -> bool:
    return text in _ENDS_MATHEMATICS or text == _RESUME or _opens_display(text)


def _has_content(tokens: list[Token]) -> bool:
    return any(token.text.isalnum() or token.text == "=" for token in tokens)


def _mark_of(comment: Token) -> str:
    mark = _MARK.fullmatch(comment.text)
    if not mark or (mark[1] and re.search(r"[=<>]|\\[lgn]e", comment.text)):
        return ""
    return (mark[1] or mark[2]).lower()
