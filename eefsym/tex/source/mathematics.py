"""The tokens of a formula, without what only labels, colours, boxes or reveals it."""

import re
from collections.abc import Iterator, Sequence

from eefsym.tex.source import vocabulary as words
from eefsym.tex.source.items import Label
from eefsym.tex.source.tokens import FAULT, PARAGRAPH, Cursor, Token, braced, untokenize

MAX_NESTING = 50
_HOLDS_TEXT = words.TEXT | words.BOXES
_STARTS_MATH = {*words.INLINE_CLOSERS, "\\ensuremath"}
_OVERLAYS = ("\\only", "\\alt")
_SCRIPTS = ("^", "_", "'")


def fault_of(tokens: Sequence[Token]) -> str:
    """Why these tokens cannot be taken for the formula that the author meant, if they cannot."""
    depth = 0
    for token in tokens:
        if token.text[0] == FAULT:
            return token.text[1:]
    for token in tokens:
        depth += (token.text == "{") - (token.text == "}")
        if depth < 0:
            return "a } has no { before it"
        if depth > MAX_NESTING:
            return f"groups are nested more than {MAX_NESTING} deep"
    return "a { is not closed" if depth else ""


def tidy(tokens: Sequence[Token]) -> tuple[tuple[Token, ...], tuple[Label, ...]]:
    r"""A formula's own tokens, and its labels. On a slide, that is the formula as last shown.

    >>> from eefsym.tex.source.tokens import tokenize
    >>> untokenize(tidy(list(tokenize(r"\boxed{a} \text{ if $b$} \label{c}", "paper.tex")))[0])
    'a \\text { if }b'
    """
    cursor = Cursor(tokens)
    kept: list[Token] = []
    labels: list[Label] = []
    row = depth = 0
    slide = _last_slide(tokens)
    while token := cursor.next():
        text = token.text
        if text[0] != "\\":
            depth += (text == "{") - (text == "}")
            if text not in ("$", "$$"):
                kept.append(token)
        elif text in ("\\label", "\\tag"):
            cursor.skip("so")
            labels.append(Label(untokenize(cursor.argument()), token.place, row, text == "\\tag"))
        elif text in words.INVISIBLE:
            cursor.skip(words.INVISIBLE[text])
        elif text in words.LENGTHS and cursor.take("="):
            _skip_length(cursor)
        elif text in _OVERLAYS:
            is_shown = _shows(untokenize(cursor.option("<", ">") or []), slide)
            first, second = cursor.argument(), cursor.argument() if text == "\\alt" else []
            cursor.push(first if is_shown else second)
        elif text in words.WRAPPERS or text in _HOLDS_TEXT:
            cursor.skip(words.WRAPPERS.get(text, ""))
            inner = cursor.argument()
            if text in _HOLDS_TEXT and _is_remark(inner) and any(t.text == "=" for t in kept):
                kept += (token, *braced(inner, token))
                continue
            if text != "\\ensuremath" and _has_math(inner, is_text=text in _HOLDS_TEXT):
                inner = list(_lifted(inner, token))
            elif text in _HOLDS_TEXT:
                kept.append(token)
                cursor.push(braced(inner, token))
                continue
            before = next((last.text for last in reversed(kept) if last.text != " "), "")
            is_operand = before in _SCRIPTS[:2] or _next_is_script(cursor)
            is_operand |= (
                text == "\\ensuremath" and before[1:].isalpha()
            )  # as in \hat\ensuremath{x_1}
            cursor.push(braced(inner, token) if is_operand else inner)
        elif text == PARAGRAPH:
            kept += token.spelt(" ")
        else:
            depth += text.startswith("\\begin{") - text.startswith("\\end{")
            row += text == "\\\\" and depth == 0
            kept.append(token._replace(text="\\ref") if _is_other_reference(text) else token)
    return tuple(kept), tuple(labels)


def _is_other_reference(text: str) -> bool:
    return text in words.REFERENCES and text != "\\eqref"


def _skip_length(cursor: Cursor) -> None:
    while re.fullmatch("[-+0-9.]", cursor.peek()):
        cursor.next()
    cursor.skip("m" if cursor.peek().startswith("\\") else "mm")  # a macro, or a unit's two letters


def _is_remark(tokens: list[Token]) -> bool:
    """Whether a text that holds mathematics is an aside, and more than a link such as "for all"."""
    parts = untokenize(tokens).split("$")
    count = len(re.findall(r"(?<![\\\w])[a-zA-Z]+", " ".join(parts[::2])))
    is_aside = parts[0].startswith(("(", "[")) and not re.match(r".\s*(if|for|when)\b", parts[0])
    return len(parts) > 1 and count > (0 if is_aside else 3)


def _next_is_script(cursor: Cursor) -> bool:
    following = cursor.next()
    if following and following.text == " " and cursor.peek() in _SCRIPTS:
        return True
    cursor.push([following] if following else [])
    return following is not None and following.text in _SCRIPTS


def _has_math(tokens: list[Token], is_text: bool) -> bool:
    r"""Whether a box holds text with mathematics in it. `\boxed{a \text{ if $b$}}` does not."""
    depth = 0
    for token in tokens:
        depth += (token.text == "{") - (token.text == "}")
        if is_text and token.text in _STARTS_MATH:
            return True
        if depth == 0 and token.text in words.INLINE_CLOSERS:
            return True
    return False


def _lifted(tokens: list[Token], call: Token) -> Iterator[Token]:
    r"""Turn the contents of `\text{if $x > 0$}` into `\text{if }x > 0`."""
    cursor = Cursor(tokens)
    prose: list[Token] = []
    is_bold = False
    while True:
        token = cursor.next()
        if token is None or token.text in _STARTS_MATH:
            if any(part.text not in (" ", "~") for part in prose):
                yield from (*call.spelt("\\text"), *braced(prose, call))
            if token is None:
                return
            closer = words.INLINE_CLOSERS.get(token.text)
            inner, prose = cursor.until(closer) if closer else cursor.argument(), []
            yield from (*call.spelt("\\boldsymbol"), *braced(inner, call)) if is_bold else inner
        elif token.text == "\\boldmath":
            is_bold = True
        elif token.text in words.REFERENCES:
            prose += (token, *braced(cursor.argument(), token))
        elif token.text in words.WRAPPERS or token.text in words.INVISIBLE:
            cursor.skip(words.WRAPPERS.get(token.text) or words.INVISIBLE.get(token.text, ""))
        elif token.text not in _STYLES:
            prose.append(token)


_STYLES = {"{", "}", "\\rm", "\\bf", "\\it", "\\centering"} | _HOLDS_TEXT | words.SIZES


def _last_slide(tokens: Sequence[Token]) -> int:
    numbers = [1]
    for index, token in enumerate(tokens):
        if token.text in _OVERLAYS:
            overlay = Cursor(tokens[index + 1 : index + 30]).option("<", ">")
            numbers += map(int, re.findall("[0-9]+", untokenize(overlay or [])))
    return max(numbers)


def _shows(overlay: str, slide: int) -> bool:
    """Whether an overlay such as `1,3-` takes in the last slide."""
    ends = [part.rpartition("-")[2].strip() for part in overlay.split(",")]
    return any(not re.fullmatch("[0-9]{1,9}", end) or int(end) >= slide for end in ends)


def without_column_layout(kind: str, opener: Token, tokens: list[Token]) -> tuple[str, list[Token]]:
    """A display's kind and its body, without the arguments that lay it out."""
    cursor = Cursor(tokens)
    if kind in ("dmath", "darray"):
        cursor.option()
    elif kind.endswith("alignat"):
        cursor.argument()
    elif kind == "empheq":
        cursor.option()
        kind = re.split("[*=]", untokenize(cursor.argument()))[0]
    elif kind == "IEEEeqnarray":
        cursor.option()
        columns = untokenize(cursor.argument())
        return kind, list(_without_text_cells(iter(cursor.next, None), columns))
    elif kind.endswith("numcases"):
        begin, end = opener.spelt("\\begin{cases}", "\\end{cases}")
        return kind, [*cursor.argument(), begin, *iter(cursor.next, None), end]
    return kind, list(iter(cursor.next, None))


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
