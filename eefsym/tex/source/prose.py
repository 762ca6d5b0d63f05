"""Running text as words and the ends of sentences."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from eefsym.tex.source import vocabulary
from eefsym.tex.source.items import Stop, Word
from eefsym.tex.source.tokens import FAULT, Cursor, Token

_PIECE = re.compile(
    r"""(?:[^\W\d_]\.){2,} | (?i:eqs?|eqns?|figs?|secs?|cf|resp|vs|al|approx|thm|prop|ch|def)\.
    | \d+(?:\.\d+)+ | [^\W_]+(?:['-][^\W_]+)* | (?P<stop>[.?!])[.?!]* | [,;:()=]""",
    re.VERBOSE,
)


def read_words(characters: Sequence[Token]) -> Iterator[Word | Stop]:
    """The words in a run of tokens of one character each. An abbreviation ends no sentence."""
    for piece in _PIECE.finditer("".join(token.text for token in characters)):
        place = characters[piece.start()].place
        yield Stop(piece["stop"], place) if piece["stop"] else Word(_unaccented(piece[0]), place)


def _unaccented(word: str) -> str:
    if word.isascii():
        return word
    return "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))


def plain_title(tokens: list[Token]) -> str:
    """A title's words: footnotes and labels go, and other macros leave their arguments."""
    cursor, texts = Cursor(tokens), []
    while token := cursor.next():
        text = token.text
        if text in ("\\footnote", "\\label"):
            cursor.argument()
        elif text in vocabulary.NOT_PROSE or text in vocabulary.WRAPPERS:
            cursor.skip(vocabulary.NOT_PROSE.get(text) or vocabulary.WRAPPERS.get(text, ""))
            texts.append(" ")
        elif text in ("\\&", "\\%", "\\_", "\\#"):
            texts.append(text[1])
        elif text not in vocabulary.ACCENTS and text[0] not in "{}$%" + FAULT:
            texts.append(" " if text[0] in "\\~" else text)
    return " ".join("".join(texts).split())
