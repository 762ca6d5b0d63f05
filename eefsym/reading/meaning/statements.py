r"""Declarations, sayings and formulas such as `x \in \mathbb{R}^n`, as statements about names."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from eefsym.errors import InputError
from eefsym.reading.meaning import forms
from eefsym.reading.meaning.declarations import Declaration
from eefsym.reading.meaning.forms import ONE, ZERO
from eefsym.reading.meaning.named_laws import ON_A_SCALE, family_named, law_named
from eefsym.reading.meaning.notation import Notation
from eefsym.reading.meaning.notation.templates import filled
from eefsym.reading.meaning.symbols import KINDS, SQUARE, SYMMETRIC, Statement, kind_of
from eefsym.reading.prose.outline import Link, Passage, Setting
from eefsym.reading.prose.sayings import Saying
from eefsym.reading.syntax.parser import (
    base_of,
    factors_of,
    opener_of,
    run_of,
    scripts_of,
    separators_of,
)
from eefsym.reading.tree import Node, walk

_SPACES = {"R": "real", "C": "complex", "N": "integer", "Z": "integer", "S": "symmetric"}
_SIGNS = {
    ">": "positive",
    "\\geq": "nonnegative",
    "\\succ": "positive definite",
    "\\succeq": "positive semidefinite",
}
_PAIRS = {frozenset({"0", "1"}): "0 or 1", frozenset({"minus(1)", "1"}): "-1 or 1"}
_NOISES = {"wn(#,#)": {"independent", "white"}, "iid(#,#)": {"independent", "strict"}}
_SPECTRAL = re.compile(r"[UVQPEW] (\\(Sigma|Lambda|Delta)|[DS]) [UVQPEW]")
_OF_FUNCTIONS = frozenset({"patterned", "convex", "concave"})
_MIRRORED = {"<": ">", "\\leq": "\\geq"}
_DECLARED_KINDS = {"row vector": "row", "vector": "vector", "matrix": "matrix", "scalar": "scalar"}


def subject_of(written: Node, notation: Notation, may_be_turned: bool = False) -> Node | None:
    r"""The name that a formula is. What is said of `\sigma^2` is said of `\sigma`."""
    with suppress(InputError):
        found = notation.read(written)
        found = found.args[0] if may_be_turned and found.op == "T" else found
        found = found.args[0] if found.op == "pow" and found.args[1] == forms.TWO else found
        found = (
            forms.name("d" + found.args[0].text, *found.args[0].args)
            if found.op == "differential"
            else found
        )
        return found if found.op == "name" else None
    return None


def from_declaration(
    declaration: Declaration, position: int, notation: Notation
) -> Iterator[Statement]:
    kind, properties = _DECLARED_KINDS.get(declaration.kind, ""), declaration.properties
    parts = tuple(map(notation.read, declaration.parts))
    if declaration.kind in ("identity", "ones") and parts:
        for written in declaration.subjects:
            yield Statement(
                forms.name(base_of(written).text), position, None, "matrix", (parts[0], parts[0])
            )
    for subject in filter(None, (subject_of(each, notation) for each in declaration.subjects)):
        if declaration.kind == "law":
            said = properties | {"random", "independent", "gaussian"}
            yield Statement(subject, position, None, "", None, said, parts[0], parts[1])
        elif kind or not declaration.kind:
            shape = (*parts, ONE)[:2] if parts else None
            shape = shape[::-1] if shape and kind == "row" else shape
            mean = ZERO if "zero mean" in properties else None
            yield Statement(subject, position, None, kind, shape, properties, mean)  # type: ignore[arg-type]


def from_saying(
    saying: Saying, position: int, setting: Setting, notation: Notation
) -> Iterator[Statement]:
    is_a_row = any(each.startswith("row of ") for each in saying.descriptions)
    subject = subject_of(saying.subject, notation, may_be_turned=is_a_row)
    if subject is None:
        return
    said = set(saying.descriptions) - {"function", "asymmetric"}
    said |= {"matrix"} if "orthonormal columns" in said else set()
    is_capital = forms.is_capital(subject.text)
    with suppress(InputError):
        read = [notation.read(size) for size in saying.sizes]
        sizes = (read[0], read[1]) if read else None
        mean, covariance = (
            part and notation.read(part) for part in (saying.mean, saying.covariance)
        )
        if "covariance" in said and is_capital:
            said.add("positive semidefinite")
        if "variance" in said and not is_capital:
            said.add("positive")
        if "symmetric" in saying.denied and said & SYMMETRIC:  # A definite matrix is read as one.
            said = said - SYMMETRIC | {"square"}
        kind = _kind_said(subject, said, notation)
        if not is_capital and kind != "matrix":
            said -= SQUARE
        kind = (
            kind_of(sizes)
            if sizes
            else kind
            or "matrix"
            * bool(said & SQUARE and said & SQUARE != {"symmetric"} and "covariance" not in said)
        )
        if "function" in saying.descriptions and not sizes:
            if own := frozenset(said & _OF_FUNCTIONS):
                yield Statement(subject, position, setting, properties=own, force=saying.force)
            return
        if mean or covariance or "zero mean" in said:
            said.add("random")
        is_centred = "zero mean" in said or (
            "white" in said and not notation.usage.near("spoken of", "offset", 8)
        )
        mean = mean or (ZERO if is_centred else None)
        properties = frozenset(said - {*KINDS, "covariance", "variance"})
        yield Statement(
            subject,
            position,
            setting,
            kind,
            sizes,
            properties,
            mean,
            covariance,
            saying.force,
            denied=saying.denied,
        )


def _kind_said(subject: Node, said: set[str], notation: Notation) -> str:
    """A noun may be about another name, as in "the $n$ vector" or "the matrix of $q$"."""
    kinds = [kind for kind in KINDS if kind in said]
    is_small = not forms.is_capital(subject.text)
    if is_small and ("vector" in kinds or re.fullmatch("[a-z]", forms.letter_of(subject.text))):
        kinds = [kind for kind in kinds if kind != "matrix" or said & SQUARE]
    if notation.usage.near("seen", f"\\mathbf{{{forms.stem_of(subject.text)}}}", 30) and is_small:
        kinds = [kind for kind in kinds if kind == "scalar"]  # The bold letter is the array.
    if subject.text in tuple("dmnpKMN") and notation.usage.near("index", subject.text, 30):
        kinds = [kind for kind in kinds if kind == "scalar"]
    return kinds[0] if kinds else ""


def from_passage(passage: Passage, notation: Notation) -> Iterator[Statement]:
    """The memberships, laws, signs and moments that a chain states of its names."""
    is_supposed = passage.role == "condition" or "conditional" in passage.cues
    is_assumed = passage.role == "inline" and "supposition" in passage.tones
    for link in passage.links:
        left, right = passage.sides[link.left], passage.sides[link.right]
        # A bound such as `x > 1` may only name a case, unless words lay it down.
        signed = None if ZERO in (left, right) else _against_zero(passage, link)
        is_hedged = signed and passage.cues[-1:] not in (("hypothesis",), ("where",))
        is_hedged = is_hedged or "reserved" in passage.tones
        is_hedged = is_hedged or (
            link.sign in (*_MIRRORED, *_MIRRORED.values()) and passage.is_unasserted
        )
        left, sign, right = signed or (left, link.sign, right)
        is_bound = passage.role == "aside" and link.sign not in ("\\sim", "\\in")
        force = "hedged" if is_hedged else "assumed" if is_assumed else "stated"
        force = "antecedent" if "antecedent" in passage.tones and not is_hedged else force
        with suppress(InputError):
            if link.sign == "=":
                yield from _of_factors(right, passage, notation)
            for subject, fields in _stated(left, sign, right, passage, notation):
                is_equation = link.sign == "=" and passage.role != "inline"
                position = passage.position + is_equation
                yield Statement(
                    subject,
                    position,
                    passage.setting,
                    force="supposed" if is_supposed or is_bound else force,
                    is_equation=is_equation,
                    **fields,
                )


def _against_zero(passage: Passage, link: Link) -> tuple[Node, str, Node] | None:
    """The sign that a chain such as `a > b > 0` or `1 < c` gives to one side of a link."""
    signs = {each.sign for each in passage.links}
    if passage.role != "inline" or not (
        signs <= _MIRRORED.keys() or signs <= {*_MIRRORED.values()}
    ):
        return None
    order = 1 if link.sign in _MIRRORED else -1
    sides, at = passage.sides[::order], link.left if order == 1 else len(passage.links) - link.right
    is_strict = [each.sign in "<>" for each in passage.links[::order]]
    if sides[0].op == "number":
        is_positive = float(sides[0].text) > 0 or any(is_strict[: at + 1])
        subject, sign = sides[at + 1], ">" if is_positive else "\\geq"
    elif sides[-1] == ZERO and any(is_strict[at:]):
        subject, sign = sides[at], "<"
    else:
        return None
    return (
        None if any(script.op == "^" for script in scripts_of(subject)) else (subject, sign, ZERO)
    )


def _of_factors(written: Node, passage: Passage, notation: Notation) -> Iterator[Statement]:
    r"""What the letters of `U \Sigma V^T`, `Q \Lambda Q^T` and `QR` say of these matrices.

    That is only plausible, since the letters may be used in other ways.
    """
    if written.op != "run" or len(written.args) > 3:
        return
    factors = notation.read(written).args
    names = [each.args[0] if each.op in ("T", "H") else each for each in factors]
    letters = " ".join(forms.letter_of(each.text) if each.op == "name" else "?" for each in names)
    is_said = notation.usage.near("spoken of", "decomposition", 3)
    is_usual = is_said or ("\\" in letters and letters[0] in "UVQ")
    if _SPECTRAL.fullmatch(letters) and is_usual and factors[2].op in ("T", "H"):
        frames, middles = names[::2], [names[1]] * (names[0] == names[2])
    elif letters == "Q R" and is_said and list(factors) == names:
        frames, middles = names[:1], []
        yield _triangular(names[1], passage)
    else:
        is_a_root = len(names) == 2 and names[0] == names[1] and names[0].op == "name"
        if is_a_root and notation.usage.near("spoken of", "cholesky", 3):
            yield _triangular(names[0], passage)
        return
    is_complex = factors[-1].op == "H"
    of_frames = {"unitary"} if is_complex else {"orthogonal", "orthonormal columns"}
    of_frames -= {"orthogonal", "unitary"} if notation.usage.near("spoken of", "thin", 3) else set()
    for name in dict.fromkeys((*frames, *middles)):
        said = frozenset(of_frames if name in frames else {"diagonal"})
        yield Statement(name, passage.position, passage.setting, properties=said, force="hedged")


def _triangular(name: Node, passage: Passage) -> Statement:
    return Statement(name, passage.position, passage.setting, denied=frozenset({"symmetric"}))


def _stated(
    left: Node, sign: str, right: Node, passage: Passage, notation: Notation
) -> Iterator[tuple[Node, dict]]:
    if (
        sign == "<"
        and right.text == "0"
        and passage.role == "inline"
        and (subject := subject_of(left, notation))
        and not forms.is_capital(subject.text)
    ):
        yield subject, {"properties": frozenset({"negative"})}
    if sign in _MIRRORED:
        left, sign, right = right, _MIRRORED[sign], left
    if sign == "\\in" and (
        subject := subject_of(left, notation) or subject_of(passage.sides[0], notation)
    ):
        fields = _membership(right, notation)
        is_an_example = left.op == "matrix" and not any(
            map(forms.free_names, fields.get("shape", ()))
        )
        if fields and not is_an_example:  # The sizes of a matrix of numbers go with that value.
            yield subject, fields
    elif sign == "\\sim" and (subject := subject_of(left, notation)):
        yield subject, (fields := _law(right, notation))
        law = fields.get("law")
        if law and family_named(law.text.partition("(")[0], len(law.args)) in ON_A_SCALE:
            positive = {"properties": frozenset({"positive"})}
            yield from ((each, positive) for each in law.args if forms.is_plain(each))
    elif sign == "\\sim" and left.op == "group" and separators_of(left)[:1] == ["|"]:
        # The moments of a conditional law are not those of the name itself.
        if subject := subject_of(left.args[0], notation):
            yield subject, {"law": _law(right, notation).get("law")}
    elif sign in _SIGNS and (subject := subject_of(left, notation)) and passage.role == "inline":
        is_entrywise = "succ" not in sign and notation.usage.near("spoken of", "entrywise", 2)
        if notation.read(right) == ZERO and not is_entrywise:
            is_array = forms.is_bold(subject.text) or notation.usage.near(
                "transposed", forms.stem_of(subject.text)
            )
            word = _SIGNS[
                {">": "\\succ", "\\geq": "\\succeq"}.get(sign, sign)
                if is_array and forms.is_capital(subject.text)
                else sign
            ]
            yield subject, {"properties": frozenset({word}), "kind": "matrix" * (" " in word)}
    elif sign == "=" and len(passage.links) == 1:
        yield from _moment(notation.read(left), notation.read(right))


def _membership(space: Node, notation: Notation) -> dict:
    if opener_of(space) in ("(", "[") and len(space.args) == 2 and space.args[0].text == "0":
        return {
            "kind": "scalar",
            "properties": frozenset({"positive" if opener_of(space) == "(" else "nonnegative"}),
        }
    if opener_of(space) == "\\{" and (word := _PAIRS.get(frozenset(map(repr, space.args)))):
        return {"properties": frozenset({word})}
    text = base_of(space).text
    word = _SPACES.get(
        forms.letter_of(text) if text[:1] == "\\" else {"Re": "R", "R": "R"}.get(text, "")
    )
    if not word or "mathcal" in text:
        return {}
    properties, sizes = {word}, []
    for script in scripts_of(space):
        if script.text in ("+", "++"):
            signs = (
                ("positive semidefinite", "positive definite")
                if word == "symmetric"
                else ("nonnegative", "positive")
            )
            properties.add(signs[len(script.text) - 1])
        elif script.op == "^" and script.args:
            factors = _around_times(script.args[0].args[0])
            texts = [factor.text for factor in factors]
            if "\\times" not in texts and "x" in texts[1:-1]:  # as in nxn
                texts[texts.index("x", 1)] = "\\times"
            at = texts.index("\\times") if "\\times" in texts else len(texts)
            sizes = [
                notation.read(run_of(part)) for part in (factors[:at], factors[at + 1 :]) if part
            ]
    if not sizes:
        return {"kind": "scalar", "properties": frozenset(properties)}
    shape = (sizes[0], sizes[-1] if sizes[1:] or word == "symmetric" else ONE)
    return {
        "kind": kind_of(shape),
        "shape": shape,
        "properties": frozenset(properties - {"positive", "nonnegative", "integer"}),
    }


def _law(written: Node, notation: Notation) -> dict:
    fields: dict = {"properties": frozenset({"random"})}
    with suppress(InputError):
        law = notation.read(written)
        if law.op == "mul" and law.args[0].text == "W" and law.args[-1].op == "normal":
            law = forms.name("WN(#,#)", *law.args[-1].args)
        if law.op == "mul" and forms.letter_of(law.args[0].text) == "C" and not law.args[2:]:
            law = law.args[1]
        if law.op in ("normal", "name"):
            fields["law"] = law
        named = law_named(law.text.partition("(")[0], len(law.args))
        # Unif{a, b}, with its braces, is over whole numbers.
        is_listed = law.text.endswith(("(#)", "(#,#)"))
        if named and named.moments and is_listed and opener_of(factors_of(written)[-1]) != "\\{":
            values = dict(zip("ab", law.args, strict=False))
            fields["mean"], fields["covariance"] = (filled(m, **values) for m in named.moments)
        if noise := _NOISES.get(law.text.lower()):
            fields["properties"] |= noise
            fields["mean"], fields["covariance"] = law.args
        if law.op in ("normal", "gaussian"):
            fields |= {
                "properties": fields["properties"] | {"gaussian"},
                "mean": law.args[-2],
                "covariance": law.args[-1],
            }
            if law.args[-1].op == "name" and forms.stem_of(law.args[-1].text) == "\\sigma":
                del fields["covariance"]  # Some write the variance there, and some its root.
    head = (each for factor in factors_of(written)[:-1] for each in walk(factor))
    letters = "".join(forms.letter_of(each.text) for each in head if each.op == "symbol")
    if letters in ("CN", "NC", "Nc"):  # It is circular, and has not the density of a real Gaussian.
        properties = fields["properties"] | {"complex"}
        fields |= {"properties": properties, "denied": frozenset({"real"}), "law": None}
    return fields


def _moment(left: Node, right: Node) -> Iterator[tuple[Node, dict]]:
    """`E[w] = 0` and `Cov(w) = Q` tell the law of w."""
    if left.op not in forms.MOMENTS or len(left.args) != 2:
        return
    subject, measure = left.args
    if measure != Node("measure"):
        is_given = "#" in measure.text and subject not in forms.free_names(right)
        if is_given and subject.op == "name" and "(" not in subject.text:
            # Said of this member alone, it would hide what was said of the whole family.
            indices = (forms.fresh(arg) if arg.op == "name" else arg for arg in subject.args)
            yield subject.having(*indices), {"properties": frozenset({"random"})}
        return
    is_simple = (
        right.size <= 6
        and not forms.has(right, *forms.MOMENTS)
        and subject not in forms.free_names(right)
    )
    if subject.op == "name" and is_simple:
        yield (
            subject,
            {
                "properties": frozenset({"random"}),
                "mean" if left.op == "E" else "covariance": right,
            },
        )


def _around_times(sizes: Node) -> Sequence[Node]:
    r"""The factors of a size, where in `n \times n - 1` the sign binds less than the minus."""
    terms = sizes.args if sizes.op == "sum" else ()
    for at, term in enumerate(terms):
        factors = factors_of(term.args[0] if term.op == "minus" else term)
        if "\\times" in (texts := [factor.text for factor in factors])[1:-1]:
            cut = texts.index("\\times")
            last = run_of(factors[:cut])
            before = (*terms[:at], term.having(last) if term.op == "minus" else last)
            after = (run_of(factors[cut + 1 :]), *terms[at + 1 :])
            rows, cols = (Node("sum", each) if each[1:] else each[0] for each in (before, after))
            return rows, factors[cut], cols
    return factors_of(sizes)
