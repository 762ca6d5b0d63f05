"""Where words alone give a name another value, as in "after clipping $x$"."""

import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile, takewhile

from eefsym.reading.prose import vocabulary as words
from eefsym.reading.prose.sayings import Sentence, is_name
from eefsym.reading.tree import Node

_STEMS = (
    "clipp?|clamp|cap|capp|truncat|round|quanti[sz]|discreti[sz]|binari[sz]|threshold|rectif[yi]"
    "|saturat|censor|trimm?|prun|mask|(re)?normali[sz]|standardi[sz]|whiten|(re)?cent(er|r)|rescal"
    "|sort|shuffl|permut|swapp?|reorder|negat|flipp?|perturb|corrupt|modif[yi]|alter|overwrit"
    "|discard|reject|resampl|filter|smooth"
)
_CHANGES = re.compile(f"({_STEMS})(?P<ending>e?s?|ed|ten|ing)")
# What is done to a formula or to one's knowledge, and leaves each name as it was.
_HARMLESS = re.compile(
    r"(substitut|replac|insert|plugg|putt|sett|lett|us|appl[yi]|tak|writ|rewrit|defin|introduc"
    r"|eliminat|isolat|solv|cancell?|factor(i[sz])?|expand|simplify|rearrang|collect|group|comput"
    r"|calculat|evaluat|find|obtain|gett|determin|estimat|identify|express|add|subtract|mov|pull"
    r"|(pre-?|post-?)?multiply|divid|squar|summ|averag|integrat|differentiat|marginali[sz]|invert"
    r"|transpos|m(in|ax)imi[sz]|optimi[sz]|observ|see|receiv|measur|not|notic|choos|fix|know)ing"
)
_DETERMINERS = frozenset("the a an this its their each every all some any one two both".split())
_AGENTS = frozenset("we you then now and first next also to".split())
_ADVERBS = frozenset("then now first next also been being".split())
_REACH = 5  # words from a verb to its object


def changed_names(sentence: Sentence) -> Iterator[tuple[int, Node]]:
    """Each name that the sentence changes, with its place there."""
    for at, token in enumerate(sentence):
        if isinstance(token, Node) and is_name(token):
            lead = _words(sentence[:at][::-1])[::-1]
            if _is_object(lead) or _is_subject(_words(sentence[at + 1 :])):
                yield at, token


def _words(tokens: Sentence) -> list[str]:
    """The words up to the next formula or the end of the clause."""
    own = takewhile(lambda each: isinstance(each, str) and each not in (";", ",", ":"), tokens)
    return list(map(str, own))


def _is_object(lead: Sequence[str]) -> bool:
    """In "the clipping level $c$" and "in round $t$" the word is no verb."""
    for at in range(max(len(lead) - _REACH, 0), len(lead)):
        before, verb, between = "".join(lead[:at][-1:]), lead[at], lead[at + 1 :]
        is_direct = not between or between[0] in _DETERMINERS or between[-1] == "of"
        if not is_direct or not (words.PREPOSITIONS - {"of"} | {"with", "at"}).isdisjoint(between):
            continue
        if before == "by" and "".join(lead[:at][-2:-1]).endswith(("ed", "given")):
            continue  # What is "obtained by clipping $x$" is another quantity.
        found = _CHANGES.fullmatch(verb)
        if verb.endswith("ing") and before not in _DETERMINERS | words.NEGATIONS | {"without"}:
            if found or (before == "after" and not _HARMLESS.fullmatch(verb)):
                return True
        elif found and before in _AGENTS and found["ending"] != "ed":
            return True
    return False


def _is_subject(rest: Sequence[str]) -> bool:
    """Whether a name is followed by words such as "is then rounded"."""
    if not rest or rest[0] not in ("is", "are", "gets", "get", "was", "were", "has", "have"):
        return False
    found = _CHANGES.fullmatch(next(dropwhile(_ADVERBS.__contains__, rest[1:]), ""))
    is_a_state = len(rest) == 2 or rest[2:3] in (["and"], ["at"], ["around"])  # "x is centred"
    is_described = is_a_state and bool(words.descriptions_of(rest[1])) if rest[1:] else False
    return bool(found and found["ending"] in ("ed", "ten")) and not is_described
