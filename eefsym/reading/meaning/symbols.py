"""What is known of each name at a place: from declarations, from the prose, from fonts and use."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from eefsym.errors import InputError
from eefsym.reading.meaning import forms, names
from eefsym.reading.meaning.notation import Notation
from eefsym.reading.meaning.notation.templates import syntax_of
from eefsym.reading.meaning.spelling import spelled
from eefsym.reading.meaning.usage import NEAR, Usage
from eefsym.reading.prose.outline import Setting
from eefsym.reading.tree import Node

Shape = tuple[Node, Node]
KINDS = ("matrix", "row", "vector", "scalar")
SYMMETRIC = frozenset({"symmetric", "positive definite", "positive semidefinite"})
SQUARE = frozenset({
    "square", "symmetric", "hermitian", "positive definite", "positive semidefinite", "invertible",
    "orthogonal", "unitary", "diagonal", "idempotent", "skew-symmetric",
})  # fmt: skip


_SIGNS = frozenset({"positive", "nonnegative", "negative"})
_LOCAL = frozenset({"example", "exercise", "theorem", "proof"})
_OF_A_CASE = SQUARE - {"square"} | _SIGNS | {"orthonormal columns", "convex", "concave"}
_CASE_LENGTH = 3  # displays; an assumption that has lasted longer is rather part of the model
_CHANGE = re.compile(r"(?:d|\\[Dd]elta )(\\[a-zA-Z].*|[a-zA-Z]([_^].*)?)")
_OWN_SCALARS = (
    "const",
    "norm",
    "inner",
    "region",
    "member",
)  # how the names start that the reader makes
_CUSTOMARY_SCALARS = ("\\mathcal{L}", "\\delta(#)", "\\delta[#]")  # a loss, and the impulse
_GREEK_MATRICES = ("\\Lambda", "\\Sigma")
_FRESH = 6  # formulas within which what the prose says outweighs how a name is used


@dataclass(frozen=True)
class Statement:
    """One thing that was said of a name. `kind` is "scalar", "vector", "row", "matrix" or "".

    A `setting` of None marks a declaration, which holds until the name is declared again.
    """

    subject: Node
    position: int
    setting: Setting | None
    kind: str = ""
    shape: Shape | None = None
    properties: frozenset[str] = frozenset()
    mean: Node | None = None
    covariance: Node | None = None
    force: str = "stated"  # as in a `Saying`
    denied: frozenset[str] = frozenset()
    law: Node | None = None
    is_equation: bool = False  # which may be a claim, and so serves only what comes after it


@dataclass(frozen=True)
class Description:
    """All that is known of a name. `source` says where its kind comes from.

    That is "declared", "stated", "used", "font", or "" if nothing shows it. What is `plausible`
    was said elsewhere, or only supposed: it proves nothing, but it stands against a refutation.
    What is `denied` goes against the text, and may not be assumed.
    """

    kind: str = ""
    source: str = ""
    shape: Shape | None = None
    properties: frozenset[str] = frozenset()
    plausible: frozenset[str] = frozenset()
    denied: frozenset[str] = frozenset()
    mean: Node | None = None
    covariance: Node | None = None
    law: Node | None = None
    is_array_elsewhere: bool = False  # though nothing nearby shows its kind

    @property
    def is_array(self) -> bool:
        return self.kind in ("vector", "row", "matrix")


def kind_of(shape: Shape) -> str:
    return KINDS[(shape[0] == forms.ONE) + 2 * (shape[1] == forms.ONE)]


def index_statements(statements: Iterable[Statement]) -> dict[str, list[Statement]]:
    """The statements about each name or family, in order."""
    found = defaultdict(list)
    for statement in sorted(statements, key=lambda each: each.position):
        subject = statement.subject
        is_general = all(
            arg.op == "name" or (statement.setting and arg.op != "number") for arg in subject.args
        )
        for key in dict.fromkeys([spelled(subject), *[subject.text] * is_general]):
            found[key].append(statement)
    return dict(found)


@dataclass(frozen=True)
class View:
    """The names as they are seen from one passage. `learned` has the kinds of defined names."""

    statements: dict[str, list[Statement]]
    usage: Usage
    setting: Setting
    learned: dict[str, str] = field(default_factory=dict)
    terms: dict[object, object] = field(default_factory=dict)  # what was emitted, for later drafts
    _described: dict[Node, Description] = field(default_factory=dict)
    _read: dict[str, Node | None] = field(default_factory=dict)

    def describe(self, node: Node) -> Description:
        if node not in self._described:
            plain = Node("name", node.args, forms.original(node.text))
            self._described[node] = self._describe(plain)
        return self._described[node]

    def read(self, latex: str) -> Node | None:
        """What a piece of LaTeX means here, such as the subscript of a mean; None if nothing.

        Under `--watch` a ruling depends on this result, and not on the distances that led to it.
        """
        if latex not in self._read:
            self._read[latex] = None
            with suppress(InputError):
                self._read[latex] = Notation(self.usage).read(syntax_of(latex))
        return self._read[latex]

    def last_laws(self, name: Node) -> list[Statement]:
        """The last few statements before this place that give a name a mean."""
        stated = self.statements.get(spelled(name)) or self.statements.get(name.text, [])
        return [each for each in stated if each.mean and each.position <= self.usage.position][-3:]

    def is_declared(self, node: Node) -> bool:
        """Whether this very name is declared, and not just another member of its family."""
        return any(
            each.kind and not each.setting for each in self.statements.get(spelled(node), ())
        )

    def is_complex(self, node: Node) -> bool:
        """Whether a name is complex, in a formula where that makes a difference."""
        said = self.describe(node)
        if said.properties & {"complex", "hermitian", "unitary"}:
            return True
        is_real = said.properties & {
            "real",
            "positive",
            "nonnegative",
            "negative",
            "integer",
            "size",
            "scalar",
            "nonzero",
        }
        if is_real or not self._speaks_of_complex_numbers:
            return False
        if said.source == "declared":
            return not self.usage.ever("declares a complex array")
        return (
            said.is_array or node.text in self.learned or self.usage.near("conjugated", node.text)
        )

    @cached_property
    def _speaks_of_complex_numbers(self) -> bool:
        return names.is_complex(self.usage)

    def _describe(self, node: Node) -> Description:
        text = node.text
        own = self._said(spelled(node)) or self._said(text)
        said = own or self._said(text[: forms.call_start(text)] if _is_like_its_head(node) else "")
        said = [each for each in said if own or each.kind != "scalar"]
        found = Description()
        distance = float("inf")
        for statement in said:
            found = self._updated(found, statement, node)
            distance = self.usage.position - statement.position if statement.kind else distance
        if "0 or 1" in found.properties:
            found = replace(found, denied=found.denied | ({"positive"} - found.properties))
        if found.properties & _SIGNS and not found.mean:
            found = replace(found, denied=found.denied | {"zero mean"})
        if found.properties & {"negative", "gaussian", "-1 or 1"}:
            found = replace(found, denied=found.denied | (_SIGNS - found.properties))
        if found.source == "declared":
            return found
        if "idempotent" in found.properties:  # Most projections are orthogonal ones.
            found = replace(found, plausible=found.plausible | ({"symmetric"} - found.denied))
        if self.usage.near("spoken of", "correlated", 4) and "independent" not in found.properties:
            found = replace(found, denied=found.denied | {"independent"})
        if self.usage.since("spoken of", "scalar") == self.usage.since("spoken of", "case") <= 1:
            return replace(found, kind="scalar", source="used", shape=None)
        for form, sizes in (("wide", found.shape), ("tall", found.shape and found.shape[::-1])):
            if sizes and self.usage.near("less", " ".join(map(spelled, sizes)), 30):
                found = replace(found, properties=found.properties | {form})
        if self.usage.near("covariance", text) and forms.is_capital(text):
            found = replace(found, properties=found.properties | {"positive definite"})
        used = {kind: self.usage.distance(kind, text) for kind in ("array", "scalar")}
        if found.kind:
            other = used["scalar" if found.is_array else "array"]
            is_stale = (
                other < abs(distance) > _FRESH
                and other < used["array" if found.is_array else "scalar"]
            )
            if not is_stale or (found.is_array and forms.is_bold(text)):
                return found
            found = Description()
        kind, source = self._guess(node, used)
        is_random = "random" in found.properties or self.usage.near("in moments", text, 10)
        if not kind and (is_random or found.properties & _SIGNS) and not self.usage.near("arrays"):
            kind, source = "scalar", "used"
        is_array = not kind and (
            used["array"] < used["scalar"]
            or any(each.kind not in ("", "scalar") for each in self.statements.get(text, ()))
        )
        return replace(found, kind=kind, source=source, is_array_elsewhere=is_array)

    def _guess(self, node: Node, used: dict[str, float]) -> tuple[str, str]:
        text, usage = node.text, self.usage
        array = "matrix" if forms.is_capital(text) else "vector"
        if forms.is_density(node) or text.startswith(("|", "?", *_OWN_SCALARS)):
            return "scalar", "used"
        if "\\|" in text or (text in _CUSTOMARY_SCALARS and used["array"] > NEAR):
            return "scalar", "used"
        if spelled(node) in self.learned or text in self.learned:
            return self.learned.get(spelled(node)) or self.learned[text], "used"
        change = _CHANGE.fullmatch(text) if min(used.values()) > 0 else None
        if change and (kind := self.describe(Node("name", node.args, change[1])).kind):
            return kind, "used"
        if forms.is_bold(text) and (used["scalar"] > 3 or used["array"] <= NEAR):
            return array, "font"
        is_introduced = usage.near("spoken of", "matrices", 3) and not usage.near("arrays", "", 3)
        if is_introduced and "(" not in text and used["scalar"] > 3 and _may_be_operator(text):
            return "matrix", "used"
        is_entry = text.endswith("_{#}") and usage.near("seen", f"\\mathbf{{{text[:-4]}}}", 3)
        if is_entry and used["array"] > 1 and not usage.near("mirrored", text):
            return "scalar", "font"
        if min(used.values()) <= NEAR:
            is_mirrored = usage.distance("mirrored", text) <= used["scalar"]
            return array if is_mirrored or used["array"] < used["scalar"] else "scalar", "used"
        # Many who set their vectors in bold type leave the Greek ones plain.
        is_told = array == "matrix" or not forms.letter_of(text).startswith("\\")
        is_told = (is_told or bool(node.args)) and forms.letter_of(text) not in _GREEK_MATRICES
        bold, plain = (usage.near(f"{font} {array}", "", 2 * NEAR) for font in ("bold", "plain"))
        if is_told and bold and not plain:
            return "scalar", "font"
        if text.count("#", 0, forms.call_start(text)) == 2 and "|" not in text:
            return "scalar", "font"
        relative = re.sub(r"^\\[a-z]+\{(.*?)\}(?=$|[_^(\[])|\^\{[^{}#]*\}", r"\1", text)
        if relative != text and relative.count("#") == len(node.args):
            inherited = self.describe(Node("name", node.args, relative))
            if inherited.kind:
                return inherited.kind, "used"
        head = text[: forms.call_start(text)]
        for twin in (head, head + "(#)") if "[" not in text and "_" not in text else ():
            if usage.distance("array", twin) < min(usage.distance("scalar", twin), NEAR):
                return array, "used"  # x(t) is what x is.
        if min(used.values()) <= 4 * NEAR:
            return array if used["array"] < used["scalar"] else "scalar", "used"
        return "", ""

    def _said(self, key: str) -> Sequence[Statement]:
        """The statements in force. A name's first declaration also serves the uses above it."""
        everything = self.statements.get(key, [])
        stop = bisect_right(everything, self.usage.position, key=lambda each: each.position)
        declared = [each for each in everything[:stop] if not each.setting]
        declared = declared or [each for each in everything if not each.setting and each.kind][:1]
        after = [
            each
            for each in everything[stop : stop + 3]
            if each.setting
            and not (each.is_equation or "changed" in each.properties)
            and each.setting.paragraph == self.setting.paragraph
            and each.position <= self.usage.position + 25
            and not (
                each.properties & _SIGNS
                and any(own.properties & _SIGNS for own in everything[max(stop - 3, 0) : stop])
            )
        ]
        before = [
            each
            for each in everything[max(stop - 12, 0) : stop]
            if each.setting and each.setting.chapter == self.setting.chapter
        ]
        if any(each.kind for each in declared):
            last = max((each.position for each in declared[1:] if each.kind), default=0)
            return [
                *declared,
                *(replace(each, kind="") for each in (*before, *after) if each.position >= last),
            ]
        return [*before, *after, *declared]

    def _updated(self, found: Description, statement: Statement, node: Node) -> Description:
        setting = statement.setting
        if "changed" in statement.properties:
            is_declared = found.source == "declared" or self.usage.ever("declared law", node.text)
            return found if is_declared or self._lapse(statement) else _after_a_change(found)
        is_new = statement.kind and (
            not setting
            or statement.kind != found.kind
            or (None not in (statement.shape, found.shape) and statement.shape != found.shape)
        )
        if is_new and found.kind and (setting or statement.mean is None):
            found = Description()
        if statement.kind and not (found.source == "declared" and statement.mean):
            source = "stated" if setting else "declared"
            found = replace(
                found, kind=statement.kind, source=source, shape=statement.shape or found.shape
            )
        elif statement.shape and not found.shape and kind_of(statement.shape) == found.kind:
            found = replace(found, shape=statement.shape)  # A declaration has left the sizes out.
        lapse = self._lapse(statement)
        withdrawn = statement.denied | (
            found.properties & SQUARE if self._is_general(statement) else set()
        )
        if withdrawn and lapse != "gone" and statement.force != "hedged":
            kept = found.properties if found.source == "declared" else found.properties - withdrawn
            found = replace(found, properties=kept, denied=(found.denied | statement.denied) - kept)
            found = replace(found, plausible=found.plausible - statement.denied)
        if lapse:
            # Sizes belong to one example, where a name's kind is a habit of the whole text.
            shape = None if lapse == "gone" and statement.shape else found.shape
            found = replace(found, plausible=found.plausible | statement.properties, shape=shape)
            if lapse != "doubted":
                return found
            statement = replace(statement, properties=statement.properties - _OF_A_CASE)
        indices = {
            old: new
            for old, new in zip(statement.subject.args, node.args, strict=False)
            if old.op == "name"
        }
        mean, covariance, law = (
            part and forms.substitute(part, indices)
            for part in (statement.mean, statement.covariance, statement.law)
        )
        if "random" in found.properties - statement.properties and found.law:
            law = None  # A conditional law, such as a posterior, does not take the prior's place.
        return replace(
            found,
            properties=found.properties
            - (
                _SIGNS
                if statement.properties & _SIGNS and setting and found.source != "declared"
                else set()
            )
            | statement.properties,
            mean=mean or found.mean,
            covariance=covariance or found.covariance,
            law=law or found.law,
            denied=found.denied - statement.properties,
        )

    def _is_general(self, statement: Statement) -> bool:
        """Whether "any square matrix" or "a general Q" has taken back what was said before."""
        is_past = statement.setting and statement.setting.display < self.setting.display
        is_plain = not statement.properties & SQUARE - {"square"}
        return bool(is_past) and is_plain and "general" in statement.properties

    def _lapse(self, statement: Statement) -> str:
        """Why a statement no longer holds here: it is "gone" with its section, "ended" with its
        sentence or case, or "doubted", as an assumption is once a general case has come up."""
        there, here = statement.setting, self.setting
        if not there:
            return ""
        is_local = (
            statement.force == "supposed" or there.chapter or _LOCAL.intersection(there.roles)
        )
        if (is_local and there.section != here.section) or (
            "theorem" in there.roles and there.theorem != here.theorem
        ):
            return "gone"
        is_later = there.case != here.case
        if statement.force == "antecedent":
            return "" if here.is_in_a_theorem and not is_later else "ended"
        if statement.force == "supposed":
            is_own = (there.sentence, there.topic) == (here.sentence, here.topic)
            return "" if is_own and not is_later else "ended"
        if statement.force == "assumed" and "proof" in there.roles and "proof" not in here.roles:
            return "ended"
        if statement.force == "assumed" and is_later:
            return "ended" if here.display - there.display <= _CASE_LENGTH else "doubted"
        return "ended" if statement.force == "hedged" else ""


def _after_a_change(found: Description) -> Description:
    """A name that is clipped or permuted keeps its shape, but perhaps not its law or its sign."""
    lost = found.properties & (_OF_A_CASE | {"gaussian", "zero mean", "0 or 1", "-1 or 1"})
    kept = found.properties - lost | ({"square"} if lost & SQUARE else set())
    plausible = found.plausible | (lost & _OF_A_CASE)
    return replace(
        found, properties=kept, plausible=plausible, mean=None, covariance=None, law=None
    )


def _may_be_operator(text: str) -> bool:
    return forms.is_capital(text) or (forms.letter_of(text) == "\\sigma" and "_" in text)


def _is_like_its_head(node: Node) -> bool:
    """`C(t)` is a matrix if `C` is one, but `x[n]` may be an entry of `x`."""
    return bool(node.args) and ("(" in node.text or forms.is_bold(node.text))
