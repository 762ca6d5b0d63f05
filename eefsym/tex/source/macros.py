r"""Macros: reading their definitions, and substituting their bodies. Nothing is executed."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from eefsym.errors import LimitError
from eefsym.tex.source.files import Sources
from eefsym.tex.source.tokens import Cursor, Place, Token, tokenize, untokenize

MAX_MACRO_DEPTH = 100
# Expansion may add this many tokens, and this many more for each character of source.
_FREE_TOKENS = 200_000
_TOKENS_PER_CHARACTER = 30
_PRIMITIVE = -1  # the depth of a token that \let froze before its name was redefined
_CONDITIONALS = re.compile(r"\\if(x|num|dim|odd|case|cat|defined|csname|[hvm]mode|pdf|[a-z]+tex)?")


@dataclass(frozen=True)
class Macro:
    """`delimiters` has one entry per argument: the token that ends it, or "" for a group."""

    body: tuple[Token, ...]
    delimiters: tuple[str, ...] = ()
    default: tuple[Token, ...] | None = None
    opener: tuple[str, ...] = ()
    takes_size: bool = False


class Expander:
    """Expands tokens, learning the definitions that it passes."""

    def __init__(self) -> None:
        self._macros: dict[str, Macro] = {}
        self._switches = {"\\iftrue": True, "\\iffalse": False}
        self._branches: list[bool] = []  # for each open \if, whether its outcome is known
        self._characters = 0
        self._produced = 0

    def expand(self, cursor: Cursor) -> Iterator[Token]:
        while token := cursor.next():
            if token.text[0] != "\\" or token.depth == _PRIMITIVE:
                yield token
            elif token.text in _DEFINERS:
                _DEFINERS[token.text](self._macros, cursor, token)
            elif token.text in self._macros:
                cursor.push(self._substitute(token, cursor))
            elif not (self._branch(token.text, cursor) or self._include(token, cursor)):
                yield token

    def expand_text(self, text: str, place: Place) -> list[Token]:
        self._characters += len(text)
        return list(self.expand(Cursor(tokenize(text, *place))))

    def _substitute(self, call: Token, cursor: Cursor) -> list[Token]:
        macro = self._macros[call.text]
        arguments = _arguments(macro, cursor)
        result: list[Token] = []
        body = iter(macro.body)
        for token in body:
            if token.text == "#" and (token := next(body, token)).text in arguments:
                result.extend(arguments[token.text])
            else:
                depth = token.depth if token.depth == _PRIMITIVE else call.depth + 1
                result.append(Token(token.text, call.place, depth))
        self._produced += len(result) + 1
        characters = self._characters + (cursor.characters if isinstance(cursor, Sources) else 0)
        allowance = _FREE_TOKENS + _TOKENS_PER_CHARACTER * characters
        if call.depth >= MAX_MACRO_DEPTH or self._produced > allowance:
            raise LimitError(
                f"the macro {call.text} is recursive, or expands past the limit "
                f"({MAX_MACRO_DEPTH} levels, or {_TOKENS_PER_CHARACTER} times the source)",
                str(call.place),
            )
        return result

    def _branch(self, text: str, cursor: Cursor) -> bool:
        r"""Follow `\iffalse` and `\newif` switches. Both branches of any other `\if` are read."""
        if text == "\\newif":
            self._switches[untokenize(cursor.argument())] = False
        elif text in self._switches:
            if self._switches[text] or self._skip_branch(cursor, ("\\else", "\\fi")) == "\\else":
                self._branches.append(True)
        elif text in ("\\else", "\\fi") and self._branches:
            if text == "\\fi":
                self._branches.pop()
            elif self._branches[-1]:
                self._skip_branch(cursor, ("\\fi",))
                self._branches.pop()
        elif _CONDITIONALS.fullmatch(text):
            self._branches.append(False)
            return False
        else:
            setter = re.fullmatch(r"\\(\w+)(true|false)", text)
            if not setter or f"\\if{setter[1]}" not in self._switches:
                return False
            self._switches[f"\\if{setter[1]}"] = setter[2] == "true"
        return True

    def _skip_branch(self, cursor: Cursor, closers: tuple[str, ...]) -> str:
        depth = 0
        skipped: list[Token] = []
        while token := cursor.next():
            if depth == 0 and token.text in closers:
                return token.text
            opens = token.text in self._switches or bool(_CONDITIONALS.fullmatch(token.text))
            depth += opens - (token.text == "\\fi")
            skipped.append(token)
        cursor.missing("\\fi", skipped)
        return ""

    def _include(self, token: Token, cursor: Cursor) -> bool:
        if not isinstance(cursor, Sources):
            return False
        if token.text in ("\\input", "\\include", "\\subfile"):
            name = cursor.argument() if cursor.peek() == "{" else _bare_name(cursor)
            cursor.enter(self._file_name(name), token.place)
        elif token.text in ("\\import", "\\subimport"):
            name = cursor.argument() + cursor.argument()
            cursor.enter(self._file_name(name), token.place)
        elif token.text == "\\usepackage":
            cursor.option()
            for package in self._file_name(cursor.argument()).split(","):
                if path := cursor.find(package.strip() + ".sty"):
                    self._harvest(Cursor(tokenize(cursor.read(path, token.place), str(path))))
        elif token.text == "\\endinput":
            cursor.leave()
        else:
            return False
        return True

    def _file_name(self, name: list[Token]) -> str:
        return untokenize(self.expand(Cursor(name))).replace('"', "")

    def _harvest(self, package: Cursor) -> None:
        """Take a local package's definitions, and leave its programming alone."""
        while token := package.next():
            if token.text == "{":
                package.until("}")
            elif token.text in _DEFINERS:
                _DEFINERS[token.text](self._macros, package, token)


def _bare_name(cursor: Cursor) -> list[Token]:
    name = []
    while (token := cursor.next()) and token.text != " " and token.text[0] not in "\\%}":
        name.append(token)
    cursor.push([token] if token else [])
    return name


def _arguments(macro: Macro, cursor: Cursor) -> dict[str, list[Token]]:
    if macro.takes_size:
        cursor.take("*")
        cursor.option()
    for text in macro.opener:
        cursor.take(text)
    arguments: list[list[Token]] = []
    for delimiter in macro.delimiters:
        if macro.default is not None and not arguments:
            option = cursor.option()
            arguments.append(list(macro.default) if option is None else option)
        else:
            arguments.append(cursor.until(delimiter) if delimiter else cursor.argument())
    return {str(number): argument for number, argument in enumerate(arguments, start=1)}


Macros = dict[str, Macro]


def _store(macros: Macros, name: str, macro: Macro) -> None:
    # Definitions in terms of LaTeX's internals set the layout, and are not mathematics.
    texts = [name, *macro.opener, *(token.text for token in macro.body)]
    if name.startswith("\\") and not any(text in ("@", "\\@") for text in texts):
        macros[name] = macro


def _name(cursor: Cursor) -> str:
    cursor.take("*")
    return untokenize(cursor.argument())


def _signature(cursor: Cursor) -> Macro:
    """Read `[count][default]{body}`."""
    count = untokenize(cursor.option() or [])
    default = cursor.option()
    delimiters = ("",) * (int(count) if re.fullmatch("[0-9]", count) else 0)
    return Macro(tuple(cursor.argument()), delimiters, None if default is None else tuple(default))


def _newcommand(macros: Macros, cursor: Cursor, call: Token) -> None:
    name, macro = _name(cursor), _signature(cursor)
    if call.text != "\\providecommand" or name not in macros:
        _store(macros, name, macro)


def _newenvironment(macros: Macros, cursor: Cursor, call: Token) -> None:
    name, begin, end = _name(cursor), _signature(cursor), Macro(tuple(cursor.argument()))
    _store(macros, f"\\begin{{{name}}}", begin)
    _store(macros, f"\\end{{{name}}}", end)


def _document_command(macros: Macros, cursor: Cursor, call: Token) -> None:
    name, spec, body = _name(cursor), untokenize(cursor.argument()), tuple(cursor.argument())
    if shape := re.fullmatch(r"(?:O\{([^{}]*)\})?(m*)", spec.replace(" ", "")):
        default = None if shape[1] is None else tuple(tokenize(shape[1], *call.place))
        count = len(shape[2]) + (default is not None)
        _store(macros, name, Macro(body, ("",) * count, default))


def _def(macros: Macros, cursor: Cursor, call: Token) -> None:
    name = untokenize(cursor.argument())
    opener: list[str] = []
    delimiters: list[str] = []
    while cursor.peek() not in ("{", "") and (token := cursor.next()):
        if token.text == "#":
            cursor.next()
            delimiters.append("")
        elif delimiters:
            delimiters[-1] = token.text
        else:
            opener.append(token.text)
    _store(macros, name, Macro(tuple(cursor.argument()), tuple(delimiters), opener=tuple(opener)))


def _let(macros: Macros, cursor: Cursor, call: Token) -> None:
    name = untokenize(cursor.argument())
    cursor.take("=")
    if cursor.peek() not in ("{", "}", "") and (meaning := cursor.next()):
        if meaning.text in ("\\relax", "\\undefined"):
            macros.pop(name, None)
        else:
            frozen = Macro((meaning._replace(depth=_PRIMITIVE),))
            _store(macros, name, macros.get(meaning.text, frozen))


def _operator(macros: Macros, cursor: Cursor, call: Token) -> None:
    name, text = _name(cursor), cursor.argument()
    head, tail = (tokenize(part, *call.place) for part in ("\\operatorname{", "}"))
    _store(macros, name, Macro((*head, *text, *tail)))


def _paired_delimiter(macros: Macros, cursor: Cursor, call: Token) -> None:
    name, left, right = _name(cursor), untokenize(cursor.argument()), untokenize(cursor.argument())
    body = tuple(tokenize(f"\\left{left}#1\\right{right}", *call.place))
    _store(macros, name, Macro(body, ("",), takes_size=True))


_DEFINERS: dict[str, Callable[[Macros, Cursor, Token], None]] = {
    "\\newcommand": _newcommand,
    "\\renewcommand": _newcommand,
    "\\providecommand": _newcommand,
    "\\DeclareRobustCommand": _newcommand,
    "\\newenvironment": _newenvironment,
    "\\renewenvironment": _newenvironment,
    "\\NewDocumentCommand": _document_command,
    "\\RenewDocumentCommand": _document_command,
    "\\def": _def,
    "\\gdef": _def,
    "\\edef": _def,
    "\\let": _let,
    "\\DeclareMathOperator": _operator,
    "\\DeclarePairedDelimiter": _paired_delimiter,
}
