"""A document's items, reduced to its mathematics, its titles and its eefsym comments."""

from collections import deque
from dataclasses import dataclass, replace

from eefsym.tex.source import items
from eefsym.tex.source.items import Directive as Directive
from eefsym.tex.source.tokens import Place, Token

_LEAD = 12  # words
_DEEPEST_SECTION = 4


@dataclass(frozen=True)
class Title:
    """The title of the document or, if `is_section`, of a part of it."""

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


def read_displays(source: items.Source) -> list[Found]:
    found: list[Found] = []
    prose: deque[str] = deque(maxlen=_LEAD)
    last = 0
    for item in source.items:
        match item:
            case items.Word(text) | items.Stop(text) if text:
                prose.append(text)
            case items.Reference():
                prose.append("[ref]")
            case items.Begin(role) | items.End(role) if role not in ("other", "subequations"):
                prose.append(".")
            case Directive():
                found.append(item)
            case items.Heading(text, place, level) if level <= _DEEPEST_SECTION:
                found.append(Title(text, place, level > 0))
                prose.append(".")
            case items.Inline(tokens):
                found.append(Display(tokens, "inline", {}, lead=" ".join(prose)))
                prose.clear()
            case items.Display():
                display = Display(_tokens(item), item.kind, item.marks, item.mark, " ".join(prose))
                prose.clear()
                if item.resumes and isinstance(start := found[last], Display):
                    tokens = (*start.tokens, Token("\\\\", item.place), *display.tokens)
                    display = replace(start, tokens=tokens, marks=start.marks | item.marks)
                    found[last:] = [each for each in found[last:] if isinstance(each, Directive)]
                last = len(found)
                found.append(display)
    return found


def _tokens(display: items.Display) -> tuple[Token, ...]:
    """A display with a fault becomes an equation that cannot be read, at its first `=`."""
    if not display.fault:
        return display.tokens
    first = next(
        (token for token in display.tokens if token.text == "="), Token("=", display.place)
    )
    return tuple(first.spelt("\\?", "=", "\\?"))
