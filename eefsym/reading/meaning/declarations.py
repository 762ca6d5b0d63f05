"""The `% eefsym:` comments that declare names and state givens, as they are written."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from eefsym.errors import InputError
from eefsym.reading.meaning.usage import Use, head_of, is_symbol
from eefsym.reading.syntax.parser import base_of, factors_of, opener_of, parse, scripts_of
from eefsym.reading.tree import Node
from eefsym.tex.layout.atomizer import atomize
from eefsym.tex.layout.atoms import spell, split
from eefsym.tex.source.tokens import FileLine, Token, tokenize, untokenize

SCALARS = (
    "size",
    "scalar",
    "real",
    "complex",
    "integer",
    "positive",
    "nonnegative",
    "negative",
    "nonzero",
)
OF_MATRICES = (
    "symmetric", "positive definite", "positive semidefinite", "invertible", "orthogonal",
    "full rank", "full column rank", "full row rank", "diagonal", "hermitian", "unitary",
    "idempotent", "square", "orthonormal columns", "skew-symmetric",
)  # fmt: skip
OF_CHANCE = ("random", "constant", "independent", "zero mean")
_PROPERTY = "|".join((*OF_MATRICES, *OF_CHANCE, "real")).replace("-", " ").replace(" ", "[ -]")
_SHAPED = re.compile(
    r"(complex |real )?(row of|column of|row vector|vector|matrix|ones|identity|zeros?)"
    r"\b(?! mean)\s*(.*)",
    re.IGNORECASE,
)
_LAW = re.compile(r"(\\\w+\s*)?\{?\s*(\\\w+\s*)?(C?)N\s*\}?\s*((\\left\s*)?\(.*)")
_KINDS = (
    *SCALARS, "vector n", "row vector n", "matrix m x n", "identity", "ones n", "zeros",
    "row of X", "column of X", "N(m, C)", *OF_MATRICES, *OF_CHANCE,
)  # fmt: skip


@dataclass(frozen=True)
class Declaration:
    """What one part of a comment says of its `subjects`, in syntax trees.

    `kind` is "given", "forget", "law", "density", "scalar", a kind of array such as "vector", or ""
    where only properties are stated. `parts` are its sizes, or its mean and covariance.
    """

    subjects: tuple[Node, ...]
    kind: str
    place: FileLine
    parts: tuple[Node, ...] = ()
    properties: frozenset[str] = frozenset()


def read_declarations(tokens: Sequence[Token], place: FileLine) -> Iterator[Declaration]:
    """The declarations of one comment; semicolons part them."""
    for part in _split(tokens, ";"):
        try:
            if text := untokenize(part).rstrip(". "):
                yield _declaration(part, text, place)
        except InputError as error:
            raise type(error)(error.cause, str(place)) from None


def declared_uses(declaration: Declaration) -> Iterator[Use]:
    """What the reading of notation needs to know of a declaration."""
    if declaration.kind in ("given", "forget", ""):
        return
    for subject in declaration.subjects:
        first, *rest = factors_of(subject)
        stem = base_of(first).text
        if rest and is_symbol(rest[0]):
            yield "word", "".join(base_of(each).text for each in (first, *rest) if is_symbol(each))
            continue
        yield "seen", stem
        yield from (
            ("declared", f"{stem}^{each.text}") for each in scripts_of(first) if each.op == "^"
        )
        if declaration.kind in ("identity", "ones", "zero"):
            yield f"declared {declaration.kind}", stem
            yield "declares an array of constants", ""
        elif rest or declaration.kind == "density":
            yield "declared function", head_of(first)
        elif all(each.op == "_" or each.text == "2" for each in scripts_of(first)):
            yield "declared value", head_of(first)
        if not scripts_of(first):
            yield "declared", stem
            yield "declares", ""
        if declaration.properties & {"hermitian", "unitary"}:
            yield "declares hermitian", ""
        if "complex" in declaration.properties:
            yield "declares complex", ""
            yield from [("declares a complex array", "")] * (declaration.kind != "scalar")
            yield "declared complex", stem


def _declaration(tokens: list[Token], text: str, place: FileLine) -> Declaration:
    if stated := re.match(r"(given|forget)\b[\s:]*(.*)", text, re.IGNORECASE):
        if stated[1].lower() == "forget":
            return Declaration(_names(stated[2], place), "forget", place)
        if said := re.fullmatch(
            rf"(.+?)\s+(?:is |are |has )?({_PROPERTY})\s*", stated[2], re.IGNORECASE
        ):
            return Declaration(
                _formulas(said[1], place), "", place, (), frozenset({_normal(said[2])})
            )
        relations = _formulas(re.sub(r"\sand\s", ",", stated[2]), place)
        if any(relation.op != "relation" for relation in relations):
            raise InputError(f"`{stated[2]}` is not an equation or an inequality")
        return Declaration(relations, "given", place)
    names, *kinds = _split(tokens, ":", "\\sim")
    if len(kinds) != 1:
        raise InputError(f"cannot read `{text}`: write `names: kind`, `given ...` or `skip`")
    subjects, said_of = _names(untokenize(names), place), untokenize(kinds[0]).rstrip(". ")
    if law := _LAW.fullmatch(said_of):
        group = _formulas(law[4], place)[0]
        if opener_of(group) != "(" or len(group.args) != 2:
            raise InputError("write a Gaussian as N(mean, covariance)")
        kind = "law" if tokens[len(names)].text == "\\sim" else "density"
        return Declaration(
            subjects, kind, place, group.args, frozenset({"complex"} if law[3] else ())
        )
    kind, *rest = (untokenize(part) for part in _split(list(tokenize(said_of, *place)), ","))
    properties = [_normal(phrase) for phrase in rest]
    if shaped := _SHAPED.fullmatch(kind):
        return _array(subjects, shaped, properties, place)
    flags = {
        word
        for phrase in (_normal(kind), *properties)
        for word in ([phrase] if phrase in OF_CHANCE else phrase.split())
    }
    if flags <= {*SCALARS, *OF_CHANCE} and not flags <= set(OF_CHANCE):
        if "negative" in flags and flags & {"positive", "nonnegative", "size"}:
            raise InputError(f"`{untokenize(names)}` cannot be {' and '.join(sorted(flags))}")
        return Declaration(subjects, "scalar", place, (), frozenset(flags))
    if re.fullmatch(_PROPERTY, _normal(kind)):
        return Declaration(subjects, "", place, (), _known([_normal(kind), *properties]))
    way_out = _choices(said_of, "kinds", _KINDS)
    raise InputError(f"cannot declare {untokenize(names)} as `{said_of}`; {way_out}")


def _array(
    subjects: tuple[Node, ...], shaped: re.Match[str], properties: list[str], place: FileLine
) -> Declaration:
    kind = shaped[2].lower().replace("zeros", "zero")
    parts = re.split(r"\\times|\N{MULTIPLICATION SIGN}|\s+(?:x|by)\s+", shaped[3])
    if len(parts) == 1 and (joined := re.fullmatch(r"(\w|\d+)x(\w|\d+)", shaped[3])):
        parts = list(joined.groups())
    sizes = tuple(_formulas(part, place)[0] for part in parts if part.strip())
    wanted = {
        "matrix": (0, 2),
        "ones": (0, 1, 2),
        "zero": (0, 1, 2),
        "row of": (1,),
        "column of": (1,),
    }
    if len(sizes) not in wanted.get(kind, (0, 1)):
        raise InputError("write the sizes as in `vector n` or `matrix m x n`")
    known = _known([*properties, *(shaped[1] or "").lower().split()])
    if (
        sizes[1:]
        and sizes[0] != sizes[1]
        and (found := known - {"complex", "real", *OF_CHANCE})
        and not all("rank" in phrase for phrase in found)
    ):
        raise InputError(f"only a square matrix can be {min(found)}")
    return Declaration(subjects, kind, place, sizes, known)


def _known(phrases: list[str]) -> frozenset[str]:
    known = (*OF_MATRICES, *OF_CHANCE, "complex", "real")
    for phrase in phrases:
        if phrase not in known:
            way_out = _choices(phrase, "properties", known)
            raise InputError(f"`{phrase}` is not a property; {way_out}")
    return frozenset(phrases)


def _choices(typed: str, name: str, known: Sequence[str]) -> str:
    """The choice that was likely meant, and then all of them."""
    guesses = get_close_matches(typed.lower(), known, n=1, cutoff=0.7)
    opening = f"did you mean `{guesses[0]}`? The" if guesses else "the"
    return f"{opening} {name} are {', '.join(known)}"


def _normal(phrase: str) -> str:
    phrase = " ".join(phrase.lower().replace("-", " ").split())
    return phrase.replace("non ", "non").replace("semi ", "semi").replace("skew ", "skew-")


def _formulas(text: str, place: FileLine) -> tuple[Node, ...]:
    return tuple(map(parse, split(atomize(tokenize(text, *place)), ",")))


def _names(text: str, place: FileLine) -> tuple[Node, ...]:
    for part in split(atomize(tokenize(text, *place)), ","):
        factors = factors_of(parse(part))
        if not all(
            map(is_symbol, factors[: -1 if opener_of(factors[-1]) and factors[1:] else None])
        ):
            raise InputError(f"`{spell(part)}` is not a name that can be declared")
    return _formulas(text, place)


def _split(tokens: Sequence[Token], *separators: str) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    depth = 0
    for token in tokens:
        depth += (token.text in ("{", "(", "[")) - (token.text in ("}", ")", "]"))
        if depth == 0 and token.text in separators:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts
