"""What a sentence says of its symbols, as in "where $C$ is an $n \\times n$ covariance matrix"."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import dropwhile, pairwise, takewhile

from eefsym.reading.prose import vocabulary as words
from eefsym.reading.prose.reservations import is_denied
from eefsym.reading.syntax.parser import base_of, factors_of, opener_of, run_of
from eefsym.reading.tree import Node, walk

Sentence = Sequence[str | Node]  # words, and the syntax trees of the inline formulas

_LONGEST_DESCRIPTION = 14  # words and formulas that may describe one name
_OF_REAL_ROOTS = frozenset({"real", "positive", "negative", "nonnegative"})
_OF_A_SLICE = words.COPULAS | set("the - th -th row rows column columns vector vectors".split())
_PHRASE_ENDS = words.BOUNDARIES | words.CONJUNCTIONS | {"with"}
_NOUN_PHRASE = 3  # words
_ARTICLES = frozenset({"a", "an", "the"})
_DEGREES = words.NEGATIONS | {"more", "most", "less", "very", "too"}  # as in "a more complex model"


@dataclass(frozen=True)
class Saying:
    """`descriptions` are stated, and the `denied` ones are said not to hold, or not always.

    `force` is "supposed" after "if", "assumed" after "suppose" or "for", "hedged" after a word
    such as "whether", "antecedent" after the "if" of a theorem, and otherwise "stated".
    """

    subject: Node
    descriptions: frozenset[str]
    sizes: tuple[Node, ...] = ()
    mean: Node | None = None
    covariance: Node | None = None
    force: str = "stated"
    denied: frozenset[str] = frozenset()
    varies_with: Node | None = None


def read_sayings(sentence: Sentence) -> Iterator[tuple[int, Saying]]:
    """Each saying, with the place in the sentence at which its subjects start."""
    sentence = _in_plain_words(_without_weak_senses(sentence))
    index = 0
    while index < len(sentence):
        subjects, stop = _subjects(sentence, index)
        if subjects:
            force = _force(sentence[:index])
            before, after = _before(sentence[:index]), _after(sentence[stop:])
            lead = sentence[: index - len(before)]
            is_arbitrary = (
                bool(before and lead)
                and all(token in words.QUANTIFIERS for token in lead)
                and all(
                    token in (",", ":", "we", "have")
                    for token in takewhile(lambda token: token != ";", sentence[stop:])
                )
            )
            is_object = index > 0 and sentence[index - 1] in words.PREPOSITIONS
            is_plural = not set(words.PLURALS).isdisjoint(
                token for token in sentence[stop : stop + 2] if isinstance(token, str)
            )
            is_plural |= (
                any(
                    str(token).endswith("s") and words.descriptions_of(str(token))
                    for token in after[-2:]
                )
                and "is" not in after
            )
            for place, subject in enumerate(subjects):
                is_last = (is_plural or place == len(subjects) - 1) and not (
                    is_object and (place == 0 or is_plural)
                )
                is_first = place == 0 or any(str(token).endswith("s") for token in before[-1:])
                own = [*(before if is_first else ()), *(after if is_last else ())]
                said = _descriptions(before if is_first else ()) | _descriptions(
                    after if is_last else ()
                )
                said |= {"arbitrary"} if is_arbitrary else set()
                said |= {"noncommuting"} if _are_elements(sentence[stop : stop + 8]) else set()
                varying = _varying_word(sentence[:index], sentence[stop:])
                is_dependent = varying or _says_dependent(sentence[stop : stop + 6])
                said |= {"dependent"} if is_dependent else set()
                said |= _ingredients(sentence[:index], sentence[stop:]) if is_last else set()
                said |= _origins(sentence[:index], sentence[stop:] if is_last else ())
                said -= {"constant"} if "made of all" in said else set()
                sizes = next(filter(None, map(_sizes, own)), ())
                has_law = is_last and (
                    not after
                    or bool(said & {"random", "gaussian", "zero mean", "independent"})
                    or after[0] in ("has", "have")
                )
                mean, covariance = _moments(sentence[stop:]) if has_law else (None, None)
                denied = _denied(said, sentence[:index], sentence[stop:] if is_last else ())
                is_general = any(word in words.GENERALISING for word in (*after[:2], *lead[-1:]))
                said = said - denied | ({"general"} if is_general and not is_object else set())
                causes = varying.split("-") if varying else sentence[stop : stop + 8]
                cause = _cause(causes) if is_dependent else None
                if said or sizes or mean or covariance or denied:
                    yield (
                        index,
                        Saying(subject, said, sizes, mean, covariance, force, denied, cause),
                    )
        yield from ((index, each) for each in _slices(sentence, index))
        index = max(stop, index + 1)


def _slices(sentence: Sentence, index: int) -> Iterator[Saying]:
    """That a name is a row or a column of a matrix, as in "$w_k^T$ is the $k$th row of $W$"."""
    subject, rest = sentence[index], sentence[index + 1 : index + _LONGEST_DESCRIPTION]
    if not (isinstance(subject, Node) and is_name(subject) and rest and rest[0] in words.COPULAS):
        return
    phrase = list(takewhile(lambda token: token not in (",", ";", "and"), rest))
    if "of" not in phrase or not words.NEGATIONS.isdisjoint(phrase):
        return
    head, tail = phrase[: phrase.index("of")], phrase[phrase.index("of") + 1 :]
    ways = {"row", "column"} & {str(token).removesuffix("s") for token in head}
    whole = next((token for token in tail[:4] if isinstance(token, Node)), None)
    if (
        len(ways) == 1
        and whole
        and whole.op == "symbol"
        and set(head) <= _OF_A_SLICE | _nodes(head)
    ):
        said = frozenset({f"{min(ways)} of {whole.text}"})
        yield Saying(subject, said, force=_force(sentence[:index]))


def _nodes(tokens: Sentence) -> set[Node]:
    return {token for token in tokens if isinstance(token, Node)}


def _without_weak_senses(sentence: Sentence) -> Sentence:
    """To be "pairwise independent" or "convex near 0" is less than the adjective alone says."""
    found = list(sentence)
    for at, token in enumerate(sentence):
        before, after = sentence[max(at - 1, 0) : at], sentence[at + 1 : at + 2]
        if token in ("convex", "concave"):
            is_plain = all(
                map(_may_lead_to_convex, before)
            ) and words.AFTER_WEAK_CONVEXITY.isdisjoint(after)
            found[at] = token if is_plain else "curved"
        if token == "independent":
            is_weak = not words.BEFORE_WEAK_INDEPENDENCE.isdisjoint(before)
            found[at] = "distinct" if is_weak or {*after} & {"variable", "increments"} else token
    return found


def _may_lead_to_convex(token: str | Node) -> bool:
    return isinstance(token, Node) or token in words.BEFORE_CONVEXITY


def _in_plain_words(sentence: Sentence) -> Sentence:
    """A term such as "step size" says that its symbol is a positive scalar."""
    found = list(sentence)
    for at, pair in enumerate(pairwise(sentence)):
        if pair in words.POSITIVE_TERMS and "negative" not in sentence:
            found[at : at + 2] = "positive", "scalar"
    return found


def _force(lead: Sentence) -> str:
    """Only the words since the last display count, as a sentence may run on over several."""
    said = [token for token in lead if isinstance(token, str)]
    latest = list(takewhile(lambda word: word != ";", reversed(said)))
    is_alternative = list(lead[-1:]) == ["or"] and any(isinstance(each, Node) for each in lead[-2:])
    if words.HEDGES.intersection(latest) or is_alternative or is_denied(lead):
        return "hedged"
    if words.SUPPOSITIONS.intersection(said):
        return "supposed"
    return "assumed" if any(map(words.ASSUMPTIONS.fullmatch, latest)) else "stated"


def _denied(said: frozenset[str], lead: Sentence, rest: Sentence) -> frozenset[str]:
    """The properties that a name is said to lack, or that do not go with those it has."""
    phrase = list(takewhile(lambda token: isinstance(token, str) and token != ";", rest))
    negated = list(dropwhile(lambda word: word not in words.NEGATIONS, phrase))[:4]
    negated = list(takewhile(lambda word: word != "given", negated))
    is_tied = bool(phrase) and (phrase[0] in words.COPULAS or phrase[0] in (",", "need"))
    found = set(_descriptions(negated) if is_tied else ())
    if ("no", "longer") in pairwise(lead[-5:]):
        found |= said
    found -= {"matrix", "vector", "scalar", "row", "function", "random"}
    epithets = _epithets(lead)
    said |= _descriptions(epithets)
    found |= {"symmetric"} if "asymmetric" in said or "cross-covariance" in phrase[:3] else set()
    found |= {"real"} if "complex" in said else set()
    is_tied_to_others = ("with", "correlation") in pairwise(phrase) or "dependent" in phrase[:2]
    is_tied_to_others |= "endogenous" in (*lead[-3:], *phrase[:4])
    is_tied_to_others |= "dependent" in (*epithets, *_after(rest))
    return frozenset(found | ({"independent"} if is_tied_to_others else set()))


def _epithets(lead: Sentence) -> Sentence:
    """The words before a name in its own noun phrase, as in "the complex impedance $z$".

    The noun may be any word, so they state no property. They only rule out their opposites.
    """
    near = takewhile(lambda each: isinstance(each, str), reversed(lead[-_NOUN_PHRASE:]))
    phrase = list(takewhile(lambda each: each not in _PHRASE_ENDS | _ARTICLES, near))[::-1]
    start = len(lead) - len(phrase)
    is_qualified = not _DEGREES.isdisjoint(lead[max(start - 1, 0) :])
    return () if is_qualified else phrase


def _cause(tokens: Sentence) -> Node | None:
    """What a name is said to depend on."""
    named = (token for token in tokens if isinstance(token, Node) and token.op == "symbol")
    return Node("symbol", text="t") if "time" in tokens else next(named, None)


def _ingredients(lead: Sentence, rest: Sentence) -> set[str]:
    """The letters that "$s$ is the sum of the $x_i$" makes a name of, or "all" if none is named."""
    is_tied = bool(rest) and (rest[0] in words.COPULAS or rest[0] == "the")
    phrase = rest[:_LONGEST_DESCRIPTION] if is_tied else ()
    for verb, link, source in zip(phrase, phrase[1:], phrase[2:], strict=False):
        if verb in words.COMPUTED and link == "from" and isinstance(source, Node):
            return {f"made of {node.text}" for node in walk(source) if node.op == "symbol"}
    phrase = list(takewhile(lambda token: token not in (";", ",", "and", "where"), phrase))
    head = list(takewhile(lambda token: isinstance(token, str), phrase))[:4]
    if any(words.NORMALISER.fullmatch(str(word)) for word in (*head, *lead[-2:])):
        return {"made of all"}
    # The mean of one variable is a parameter of its law, and that of "the $x_i$" is an average.
    is_average = ("mean", "of", "the") in zip(phrase, phrase[1:], phrase[2:], strict=False)
    if not (is_average or any(words.DERIVED.fullmatch(str(word)) for word in head)):
        return set()
    formulas = (token for token in phrase if isinstance(token, Node))
    letters = {node.text for node in walk(*formulas) if node.op == "symbol"}
    return {f"made of {letter}" for letter in letters or ["all"] * ("sum" in head)}


def _origins(lead: Sentence, rest: Sentence) -> set[str]:
    """Whether a name is "selected" by comparing values, is a "root" of some equation, as an
    eigenvalue is, or "has a prior"."""
    near = list(takewhile(lambda each: isinstance(each, str), reversed(lead[-4:])))
    noun = list(takewhile(lambda each: each not in _PHRASE_ENDS, near))
    is_tied = bool(rest) and (rest[0] in words.COPULAS or rest[0] == "the")
    phrase = list(takewhile(lambda each: isinstance(each, str), rest[:10])) if is_tied else []
    phrase = list(takewhile(lambda each: each not in (";", ",", "and", "where"), phrase))
    own = [*map(str, noun), *map(str, phrase)]
    is_real = any(words.descriptions_of(word) & _OF_REAL_ROOTS for word in own[: len(noun) + 3])
    is_root = any(map(words.ROOTS.fullmatch, own[: len(noun) + 4])) and "square" not in own
    has_prior = (near[1:2] == ["prior"] and near[0] in ("on", "over", "for")) or (
        phrase[:1] in (["has"], ["have"]) and "prior" in phrase[:4]
    )
    found = {
        "selected": any(map(words.SELECTING.fullmatch, own))
        or not words.FIRST_TIMES.isdisjoint(pairwise(phrase)),
        "root": is_root and not is_real,
        "has a prior": has_prior,
    }
    return {word for word, holds in found.items() if holds}


def _are_elements(rest: Sentence) -> bool:
    """Whether a sentence goes on as in "be elements of an algebra"."""
    is_member = not {"element", "elements"}.isdisjoint(rest[:3])
    return is_member and not {"algebra", "ring", "group"}.isdisjoint(rest)


def _varying_word(lead: Sentence, rest: Sentence) -> str:
    """The adjective of "the time-varying gain $k$" or of "$k$ is time-varying"."""
    phrases = [reversed(lead[-3:]), rest[1:4] if rest and rest[0] in words.COPULAS else ()]
    for phrase in phrases:
        own = [*takewhile(lambda each: isinstance(each, str) and each not in _PHRASE_ENDS, phrase)]
        found = next(filter(words.VARYING.fullmatch, map(str, own)), "")
        if found and words.NEGATIONS.isdisjoint(own):
            return found
    return ""


def _says_dependent(tokens: Sentence) -> bool:
    first = tokens[0] if tokens else ""
    if first in words.COPULAS and ("function", "of") in pairwise(tokens):
        return True
    if first in words.COPULAS and not words.IN_TIME.isdisjoint(pairwise(tokens)):
        return not ({"constant"} & _descriptions(tokens) or "invariant" in tokens)
    if first in ("of", "and") and words.NEGATIONS.isdisjoint(tokens):
        return not words.DEPENDENCE.isdisjoint(tokens)  # as in "$m$ of the rocket changes"
    return first in words.DEPENDENCE


def _subjects(sentence: Sentence, index: int) -> tuple[list[Node], int]:
    """The names in a list such as "$A$, $B$ and $C$", and where the list ends."""
    found: list[Node] = []
    stop = index
    while index < len(sentence):
        token = sentence[index]
        if isinstance(token, Node) and (named := _names_in(token)):
            found += named
            stop = index + 1
        elif not (found and token in words.CONJUNCTIONS):
            break
        index += 1
    return found, stop


def _names_in(formula: Node) -> list[Node]:
    items = formula.args if formula.op == "group" and not opener_of(formula) else (formula,)
    heads = [item.args[0] if item.op == "relation" else item for item in items]
    return [head for head in heads if is_name(head)]


def is_name(formula: Node) -> bool:
    first, *rest = factors_of(formula)
    return base_of(first).op == "symbol" and [opener_of(each) for each in rest] in (
        [],
        ["("],
        ["["],
    )


def _before(tokens: Sentence) -> Sentence:
    """The describing words that end at a symbol, as in "a symmetric matrix $A$"."""
    start = len(tokens)
    while start and (
        _describes(tokens[start - 1]) or (start < len(tokens) and tokens[start - 1] in (",", "-"))
    ):
        start -= 1
    is_denied = any(token in words.NEGATIONS for token in tokens[max(start - 2, 0) : start])
    said = _descriptions(tokens[start:])
    is_noun = not said.isdisjoint(
        {
            "matrix",
            "vector",
            "scalar",
            "function",
            "random",
            "constant",
            "covariance",
            "integer",
            "operator",
            "noncommuting",
        }
    )
    return tokens[start:] if is_noun and not is_denied else ()


def _after(tokens: Sentence) -> Sentence:
    """The words that a copula ties to a symbol, as in "$A$ is symmetric"."""
    start = 0
    while tokens[start : start + 1] in ([","], ["to"], ["must"], ["also"]):
        start += 1
    if not tokens[start:] or (
        tokens[start] not in words.COPULAS and not (start == 0 and _describes(tokens[0]))
    ):
        return ()
    found: list[str | Node] = []
    for index, token in enumerate(tokens[start : start + _LONGEST_DESCRIPTION], start):
        following = tokens[index + 1] if tokens[index + 1 :] else ""
        if token in words.NEGATIONS:
            return found
        if token == "of" and following in ("size", "dimension", "dimensions", "order", "length"):
            continue
        if token == "be" and not any(map(_describes, found)):
            continue
        if (index > start and token in words.BOUNDARIES) or (
            isinstance(token, Node) and not _sizes(token)
        ):
            is_relative = token in ("to", "of") and found[-1:] in (
                ["orthogonal"],
                ["diagonal"],
                ["function"],
                ["square"],
                ["projection"],
                ["number"],
                ["row"],
                ["column"],
            )
            return found[:-1] if is_relative else found
        if token in ("with", "con", "whose", "having", "containing") or (
            token in words.CONJUNCTIONS and following in ("the", "a", "let")
        ):
            return found
        found.append(token)
    return found


def _describes(token: str | Node) -> bool:
    return bool(_sizes(token) if isinstance(token, Node) else words.descriptions_of(token))


def _descriptions(tokens: Sentence) -> frozenset[str]:
    said = {
        each for token in tokens if isinstance(token, str) for each in words.descriptions_of(token)
    }
    if any(
        word == "negative" and after not in words.CONJUNCTIONS for word, after in pairwise(tokens)
    ):
        said.discard("negative")  # as in "the negative log-likelihood"
    if {"positive", "definite"} <= said:
        said.add("positive definite")
    if {"nonnegative", "definite"} <= said:
        said.add("positive semidefinite")
    if {"zero", "mean"} <= said:
        said.add("zero mean")
    if said & {"definite", "positive semidefinite", "matrix", "vector"}:
        said -= {"positive", "nonnegative"}
    if "zero" in said or "block" in tokens:
        said.discard("diagonal")
    if {"orthogonal", "idempotent"} <= said:  # An orthogonal projection is no orthogonal matrix.
        said = said - {"orthogonal"} | {"symmetric"}
    if not words.PARTS.isdisjoint(tokens):
        said |= {"orthonormal columns"} if {"orthonormal", "columns"} <= {*tokens} else set()
        said -= {"orthogonal", "diagonal", "symmetric", "positive", "nonnegative", "vector"}
    if "given" in tokens or "conditional" in tokens:
        said -= {"independent", "uncorrelated"}
    if "singular" in said and {"value", "values", "vector", "vectors"} & {*tokens}:
        said.discard("singular")
    if "rank" in tokens:
        sides = [side for side in ("row", "column") if (side, "rank") in pairwise(tokens)]
        said -= {"row", "vector"}
        said |= {f"full {side} rank" for side in sides if "full" in tokens}
    if "cross" in said:
        said.discard("covariance")
    if said & {"covariance", "variance", "mean"} and "zero mean" not in said:
        said -= {"random", "gaussian", "independent"}  # as in "the noise covariance"
    return frozenset(said - {"definite", "cross", "zero", "mean"})


def _sizes(token: str | Node) -> tuple[Node, ...]:
    r"""The two sizes in `m \times n`."""
    if not isinstance(token, Node):
        return ()
    factors = factors_of(token.args[0] if opener_of(token) == "(" else token)
    texts = [factor.text for factor in factors]
    if texts.count("\\times") != 1 or "\\times" in (texts[0], texts[-1]):
        return ()
    at = texts.index("\\times")
    return run_of(factors[:at]), run_of(factors[at + 1 :])


def _moments(tokens: Sentence) -> tuple[Node | None, Node | None]:
    r"""The mean and the covariance in "with mean $m$ and covariance matrix $C$"."""
    found: dict[str, Node] = {}
    waiting = ""
    for token in tokens[: 2 * _LONGEST_DESCRIPTION]:
        said = words.descriptions_of(token) if isinstance(token, str) else frozenset()
        if isinstance(token, Node):
            if not waiting and not _sizes(token):
                break
            if waiting and token.op != "group":
                found.setdefault(waiting, token.args[0] if token.op == "relation" else token)
            waiting = ""
        elif (
            "zero mean" in said
            or ("zero" in said and waiting == "mean")
            or ("mean" in said and waiting == "zero")
        ):
            found.setdefault("mean", Node("number", text="0"))
            waiting = ""
        elif said & {"mean", "zero"}:
            waiting = min(said & {"mean", "zero"})
        elif said & {"variance", "covariance"} and token not in ("precision", "autocorrelation"):
            waiting = "covariance"
        elif token in words.BOUNDARIES - {"is", "are", "be", "de"} or (
            token == "the" and not found
        ):
            break
    return found.get("mean"), found.get("covariance")
