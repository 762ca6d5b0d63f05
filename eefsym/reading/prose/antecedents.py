"""The "if" of a theorem, which holds throughout its proof and not only in its own sentence."""

from collections.abc import Sequence

from eefsym.reading.prose.sayings import Sentence

_CONDITIONS = frozenset("if when whenever unless iff only equivalent conversely or not".split())


def antecedent_of(sentences: Sequence[Sentence]) -> tuple[int, int] | None:
    """Which sentence of a theorem reads "If ..., then ...", and where its "then" stands.

    A theorem with a second condition has cases or a converse, and its proof may take up either.
    """
    found = [
        (number, at)
        for number, sentence in enumerate(sentences)
        for at, token in enumerate(sentence)
        if token in _CONDITIONS
    ]
    if len(found) != 1:
        return None
    [(number, at)] = found
    sentence = sentences[number]
    is_opened = sentence[at] == "if" and "then" not in sentence[:at] and "then" in sentence
    return (number, list(sentence).index("then")) if is_opened else None
