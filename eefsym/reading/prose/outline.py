"""A document as passages: each chain of relations, parsed, with the text that it stands in."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import pairwise

from eefsym.errors import InputError
from eefsym.proof.memory import kept_for_a_run
from eefsym.reading.prose import clauses, vocabulary
from eefsym.reading.prose.antecedents import antecedent_of
from eefsym.reading.prose.changes import changed_names
from eefsym.reading.prose.laws_in_words import subject_of_law
from eefsym.reading.prose.reservations import is_denied, is_reserved
from eefsym.reading.prose.sayings import Saying, is_name, read_sayings
from eefsym.reading.syntax.parser import factors_of, opener_of, parse, separators_of
from eefsym.reading.tree import Node, parts_of
from eefsym.tex.layout import vocabulary as words
from eefsym.tex.layout.atomizer import atomize
from eefsym.tex.layout.atoms import (
    PROSE,
    UNREADABLE,
    Atom,
    Atoms,
    in_plain_latex,
    spell,
    split,
    texts_of,
    walk,
)
from eefsym.tex.layout.braces import labelled_parts
from eefsym.tex.layout.chains import TypesetChain, read_chains
from eefsym.tex.layout.pieces import needs_more
from eefsym.tex.source import items as source
from eefsym.tex.source.tokens import FileLine

_LAYOUT = {"&", "\\\\", "\\quad", "\\indent"}
_CHAPTER, _SECTION, _SLIDE = 2, 3, 8  # the levels of these headings
_DENIALS = [["not", word] for word in ("stationary", "convex", "concave", "smooth")]
_CLAUSE_ENDS = frozenset({",", "we", "then", "one"})
_FRESH_STARTS = ("example", "exercise")


@dataclass(frozen=True)
class Setting:
    """Where a formula stands. Each count rises at the start of such a part of the document.

    A `topic` starts at any heading, example, exercise or item of a list, and a `section` at a
    heading of that rank or above, an example or an exercise. A `case` ends at a word such as
    "otherwise" or "general".
    """

    chapter: int = 0
    section: int = 0
    topic: int = 0
    paragraph: int = 0
    display: int = 0
    sentence: int = 0
    theorem: int = 0
    case: int = 0
    roles: tuple[str, ...] = ()
    heading: source.SectionTitle | None = None

    @property
    def is_in_a_theorem(self) -> bool:
        """Whether this is in the statement of one, or in a proof."""
        return not {"theorem", "proof"}.isdisjoint(self.roles)


@dataclass(frozen=True)
class Link:
    """One relation, from the side `left` to the side `right`. `mark` is "given", "skip" or ""."""

    sign: str
    left: int
    right: int
    place: FileLine
    source: str = ""
    mark: str = ""
    doubt: str = ""
    tendency: Node | None = None  # what tends to what, where the sign is an arrow
    written: tuple[Atoms, Atoms] = field(default=((), ()), compare=False)  # its two sides


@dataclass(frozen=True, eq=False)
class Passage:
    """A chain of relations. A side that could not be parsed is a `fault` with the reason.

    `position` counts the formulas before it. `role` is "inline" or one of a layout's chains.
    `cues` are those of the words that lead to it, in order, and `conditions` the passages that
    qualify some of its links. One that `continues` another starts with that one's two ends.
    """

    sides: tuple[Node, ...]
    links: tuple[Link, ...]
    position: int
    setting: Setting
    role: str = "claim"
    implied: str = ""
    continues: bool = False
    cues: tuple[str, ...] = ()
    conditions: tuple[tuple[range, "Passage"], ...] = ()
    labels: tuple[str, ...] = ()
    references: tuple[str, ...] = ()
    tones: frozenset[str] = frozenset()  # of the words that lead to it, such as "question"
    is_led_to: bool = False  # whether any words lead to it

    @property
    def is_unasserted(self) -> bool:
        """Whether the prose only aims at a relation, doubts it or waits for it."""
        is_aim = self.cues[-1:] == ("goal",)
        return self.role == "inline" and (
            is_aim or not self.tones.isdisjoint(("question", "awaited"))
        )


@dataclass
class Outline:
    """The passages in order, and the sayings and the comments, each with its position."""

    title: str = ""
    passages: list[Passage] = field(default_factory=list)
    sayings: list[tuple[int, Setting, Saying]] = field(default_factory=list)
    topics: list[tuple[int, str]] = field(default_factory=list)
    directives: list[tuple[int, source.Directive]] = field(default_factory=list)


def read_outline(items: Sequence[source.Item]) -> Outline:
    reader = _Outliner()
    for item in _joined(_without_idle_breaks(items)):
        reader.take(item)
    reader.end_sentence()
    return reader.outline


_atomized, _chains_of = kept_for_a_run(atomize), kept_for_a_run(read_chains)


def parsed(atoms: Sequence[Atom]) -> Node:
    return _parsed(tuple(atoms))


@kept_for_a_run
def _parsed(atoms: Atoms) -> Node:
    try:
        return parse(atoms)
    except InputError as error:
        return Node("fault", text=error.cause)


@dataclass(frozen=True)
class _Said:
    """A sentence of a theorem. By their places in it, `made` has the positions of the passages of
    its formulas, and `sayings` the numbers of its sayings in the outline."""

    sentence: Sequence[str | Node]
    made: dict[int, range]
    sayings: list[tuple[int, int]]


class _Outliner:
    def __init__(self) -> None:
        self.outline = Outline()
        self._setting = Setting()
        self._sentence: list[str | Node] = []
        self._settings: dict[int, Setting] = {}  # of each formula in the sentence, by its place
        self._made: dict[int, range] = {}  # the positions of the passages of each, likewise
        self._theorem: list[_Said] = []
        self._lead: list[str] = []
        self._clauses: list[str] = []  # the lead, with its formulas and references in their places
        self._references: list[str] = []
        self._open: Passage | None = None  # the passage that a display may continue

    @property
    def _position(self) -> int:
        return len(self.outline.passages)

    def take(self, item: source.Item) -> None:
        match item:
            case source.Word(text):
                self._sentence.append(text.lower())
                self._lead_with(text.lower())
                self._clauses.append(text.lower())
                if self._lead[-1] in vocabulary.WITHDRAWALS:
                    self._advance("case")
                denial = "non" * (self._sentence[-2:] in _DENIALS)
                if topic := vocabulary.TOPICS.get(denial + text.lower().removesuffix("s")):
                    self.outline.topics.append((self._position, topic))
                self._open = (
                    self._open
                    if self._open and self._open.role != "inline"
                    else self._last_display()
                )
            case source.Reference(name):
                self._references.append(name)
                self._clauses.append(clauses.REFERENCE)
            case source.Stop(text):
                self.end_sentence()
                if not text:
                    self._advance("paragraph")
            case source.Inline():
                self._inline(item)
            case source.Display():
                self._display(item)
            case source.Directive():
                self.outline.directives.append((self._position, item))
            case source.SectionTitle():
                self._heading(item)
            case source.Begin(role):
                self._setting = replace(self._setting, roles=(*self._setting.roles, role))
                if role in _FRESH_STARTS:
                    self._advance("section", "topic", "paragraph")
                elif role == "theorem":
                    self._advance("theorem")
                elif role == "item" and "frame" not in self._setting.roles:
                    self._advance("topic", "paragraph")
            case source.End():
                if self._setting.roles[-1:] == ("theorem",):
                    self._lay_down_antecedent()
                self._setting = replace(self._setting, roles=self._setting.roles[:-1])

    def end_sentence(self) -> None:
        start = self._position - sum(isinstance(token, Node) for token in self._sentence)
        said = [token for token in self._sentence if isinstance(token, str)]
        pairs = set(pairwise(said))
        if (
            "base" in said
            and any(word.startswith("logarithm") for word in said)
            and not {"natural", "any", "regardless"} & {*said}
        ):
            self.outline.topics.append((self._position, "base of logarithms"))
        if pairs & {("hat", "map"), ("skew", "symmetric")} or "skew-symmetric" in said:
            self.outline.topics.append((self._position, "cross products"))
        topics = filter(None, map(vocabulary.PAIRED_TOPICS.get, pairwise(said)))
        self.outline.topics += ((self._position, topic) for topic in topics)
        self._qualify_laws(said)
        for at, name in changed_names(self._sentence):
            change = Saying(name, frozenset({"changed"}))
            self.outline.sayings.append((self._made[at].start, self._settings[at], change))
        own = _Said(self._sentence, self._made, [])
        if "theorem" in self._setting.roles and "proof" not in self._setting.roles:
            self._theorem.append(own)
        self._reserve()
        for at, saying in read_sayings(self._sentence):
            own.sayings.append((at, len(self.outline.sayings)))
            self.outline.sayings.append((max(start, 0), self._settings[at], saying))
        self._sentence, self._lead, self._clauses = [], [], []
        self._advance("sentence")

    def _lay_down_antecedent(self) -> None:
        """What stands between the "if" and the "then" of a theorem is assumed in its proof."""
        if self._sentence:
            self.end_sentence()
        theorem, self._theorem = self._theorem, []
        if not (found := antecedent_of([each.sentence for each in theorem])):
            return
        said, stop = theorem[found[0]], found[1]
        passages, sayings = self.outline.passages, self.outline.sayings
        for position in (each for at, made in said.made.items() if at < stop for each in made):
            tones = passages[position].tones | {"antecedent"}
            passages[position] = replace(passages[position], cues=("hypothesis",), tones=tones)
        for number in (number for at, number in said.sayings if at < stop):
            position, setting, saying = sayings[number]
            if saying.force == "supposed":
                sayings[number] = position, setting, replace(saying, force="antecedent")

    def _reserve(self) -> None:
        """Mark the passages of the sentence that hold in one case at most."""
        for at, positions in self._made.items():
            for position in positions if is_reserved(self._sentence, at) else ():
                passage = self.outline.passages[position]
                self.outline.passages[position] = replace(
                    passage, tones=passage.tones | {"reserved"}
                )
        self._made = {}

    def _mark_remarks(self) -> None:
        """Before a display, mark each "when $n = 1$" whose paragraph has ended without one."""
        for passage in reversed(self.outline.passages):
            if passage.role != "inline":
                return
            if "occasion" in passage.tones and passage.setting.paragraph != self._setting.paragraph:
                marked = replace(passage, tones=passage.tones | {"remark"})
                self.outline.passages[passage.position] = marked

    def _qualify_laws(self, said: Sequence[str]) -> None:
        """Note at each law of the sentence which of its words may change that law."""
        for passage in reversed(self.outline.passages):
            if passage.setting.sentence != self._setting.sentence:
                return
            if any(link.sign == "\\sim" for link in passage.links):
                if any(
                    vocabulary.QUALIFYING.fullmatch(w)
                    for w, on in pairwise([*said, ""])
                    if on != "by"
                ):
                    self.outline.topics.append((passage.position, "qualified law"))
                if vocabulary.WHOLE_NUMBERS.intersection(said):
                    self.outline.topics.append((passage.position, "whole numbers"))

    def _lead_with(self, word: str) -> None:
        if (*self._lead[-1:], word) == ("with", "respect"):
            self._lead.pop()  # This "with" explains nothing.
        phrase = vocabulary.PHRASES.get((*self._lead[-1:], word.removesuffix("s")))
        self._lead.append(phrase or word)

    def _last_display(self) -> Passage | None:
        recent = reversed(self.outline.passages[-30:])
        return next((each for each in recent if each.role == "claim"), None)

    def _advance(self, *parts: str) -> None:
        counts = {part: getattr(self._setting, part) + 1 for part in parts}
        self._setting = replace(self._setting, **counts)

    def _heading(self, heading: source.SectionTitle) -> None:
        self.end_sentence()
        if heading.level == 0:
            self.outline.title = self.outline.title or heading.text
            return
        ranks = (("chapter", _CHAPTER), ("section", _SECTION), ("topic", _SLIDE - 1))
        self._advance("paragraph", *(part for part, level in ranks if heading.level <= level))
        if heading.level < _SLIDE:
            self._setting = replace(self._setting, heading=heading)

    def _cues(self, said: Iterable[str]) -> tuple[str, ...]:
        return tuple(cue for word in said for cue in sorted(vocabulary.cues_of(word)))

    def _tones(self, said: Iterable[str]) -> frozenset[str]:
        return frozenset().union(*map(vocabulary.tones_of, said))

    def _inline(self, inline: source.Inline) -> None:
        try:
            atoms = _atomized(inline.tokens)
        except InputError:
            return
        if spell(atoms) == "0" and self._lead:
            self._lead_with("0")
        parts = split(atoms, *words.IMPLICATIONS)
        if parts[1:] and all(words.EQUALS.intersection(texts_of(part)) for part in parts):
            for part in parts:
                self._formula(parsed(part), inline.place, ("conditional",))
        else:
            self._formula(parsed(atoms), inline.place)

    def _formula(self, formula: Node, place: FileLine, own_cues: tuple[str, ...] = ()) -> None:
        subject = subject_of_law(formula, self._sentence)
        self._settings[len(self._sentence)] = self._setting
        is_stated, first = not is_denied(self._sentence), self._position
        self._sentence.append(formula)
        self._clauses.append(clauses.stand_in(formula))
        formula = Node("relation", (subject, formula), "\\sim") if subject else formula
        is_list = formula.op == "group" and not opener_of(formula)
        items = formula.args if is_list else (formula,)
        if is_list and "|" in separators_of(formula):
            return  # A conditional law is the law of neither of its names.
        is_range = any(item.text == "\\dots" or item.op == "number" for item in items[1:])
        # "Assuming" lays down a formula of its own clause. A display after it is the consequence.
        lead = [
            "assume" if word == "assuming" and _CLAUSE_ENDS.isdisjoint(self._lead[at:]) else word
            for at, word in enumerate(self._lead)
        ]
        cues = own_cues + self._cues(lead)
        if all(map(is_name, items)) and _introduces(self._sentence[:-1]):
            cues = ("introduction", *cues)
        for position, item in enumerate(items):
            relation = next((each for each in items[position:] if each.op == "relation"), item)
            sides: tuple[Node, ...] = (item,)
            signs: list[str] = []
            if item.op == "relation" and not (is_range and item.text == "="):
                sides, signs = (
                    item.args,
                    [_sign(each, *item.args[:2]) for each in item.text.split()],
                )
            elif relation.text in ("\\in", "\\sim", ">", "\\succ") and is_name(item):
                sides, signs = (item, relation.args[1]), [relation.text]
            links = tuple(
                Link(sign, at, at + 1, place) for at, sign in enumerate(signs) if is_stated
            )
            self._open = Passage(
                sides,
                links,
                self._position,
                self._setting,
                "inline",
                cues=cues,
                tones=self._tones(lead),
            )
            self.outline.passages.append(self._open)
        self._made[len(self._sentence) - 1] = range(first, self._position)
        if is_list and items[1:] and "\\to" in items[1].text and is_name(items[0]):
            saying = Saying(items[0], frozenset({"function"}))
            self.outline.sayings.append((self._position, self._setting, saying))

    def _display(self, display: source.Display) -> None:
        if not display.resumes:
            self._mark_remarks()
            self._advance("display")
        try:
            atoms = _atomized(display.tokens)
            chains = list(_chains_of(atoms, display.kind))
        except InputError as error:
            chains, display = [], replace(display, fault=error.cause)
        if display.fault:
            fault = Node("fault", text=display.fault)
            link = Link("=", 0, 1, display.place, mark=display.mark)
            self.outline.passages.append(
                Passage((fault, fault), (link,), self._position, self._setting)
            )
            return
        self._labels(display)
        marks = _marks(display, chains)
        start, before = self._position, self._open
        chains += _within(atoms, display, chains)
        made: dict[int, Passage] = {}
        for offset, chain in enumerate(chains):
            made[id(chain)] = self._passage(chain, display, marks, start + offset)
        for chain in chains:
            conditions = tuple(
                (each.links, made[id(each)]) for each in chain.conditions if id(each) in made
            )
            passage = replace(made[id(chain)], conditions=conditions)
            if clauses.is_asserted(self._clauses, passage.position - start):
                passage = replace(passage, tones=passage.tones | {"asserted"})
            if chain is chains[0] and not chain.sides[0] and before:
                passage = _continuing(passage, before)
            self.outline.passages.append(passage)
            self._open = passage if chain.is_last else self._open
        ending = [
            token.text
            for token in display.tokens[-8:]
            if token.text not in (" ", "\\\\", "}", "\\,")
        ]
        self._sentence.append(";")
        self._lead, self._clauses, self._references = [], [], []
        if ending[-1:] == ["."]:
            self.end_sentence()

    def _labels(self, display: source.Display) -> None:
        r"""`\underbrace{X}_{=Y}` says in passing that X is Y, or names it so."""
        with suppress(InputError):
            for part, sign, label in labelled_parts(display.tokens):
                sides: tuple[Node, ...] = parsed(part), parsed(label)
                if sides[1].op == "relation":  # The label is an equation of its own.
                    sides, sign = sides[1].args, sides[1].text
                is_value = sides[1].op != "number" or sides[1].text == "0" or bool(sign)
                is_size = any(atom.text == "\\times" for atom in label)
                if (not sign or sign in words.EQUALS) and is_value and not is_size:
                    sides = sides[::-1] if is_name(sides[1]) else sides
                    link = Link("=", 0, 1, display.place)
                    self.outline.passages.append(
                        Passage(sides, (link,), self._position, self._setting, "inline")
                    )

    def _passage(
        self, chain: TypesetChain, display: source.Display, marks: dict[int, str], position: int
    ) -> Passage:
        links, sides = [], tuple(map(parsed, chain.sides))
        for index, sign in enumerate(chain.relations):
            left = chain.left_of(index)
            shown = "=" if sign.text == "!=" else sign.text
            text = in_plain_latex(
                f"{spell(chain.sides[left])} {shown} {spell(chain.sides[index + 1])}"
            )
            doubt = chain.doubts.get(left) or chain.doubts.get(index + 1, "")
            if any(
                atom.text in words.RELATIONS or atom.text == "c"
                for label in sign.args
                for atom in label
            ):
                doubt = doubt or "the label on the sign may state a condition"
            tendency = parsed(sign.args[0]) if sign.text == "\\to" and sign.args else None
            mark = marks.get(id(sign), display.mark)
            meant = _sign(sign.text, sides[left], sides[index + 1])
            link = Link(meant, left, index + 1, sign.place, text.strip(), mark, doubt, tendency)
            written = tuple(chain.sides[left]), tuple(chain.sides[index + 1])
            links.append(replace(link, written=written))
        notes = [
            atom.note
            for atom in walk(a for sign in chain.relations for label in sign.args for a in label)
            if atom.text == PROSE
        ]
        return Passage(
            sides,
            tuple(links),
            position,
            self._setting,
            chain.role,
            chain.implied,
            cues=self._cues(self._lead),
            labels=tuple(label.name for label in display.labels),
            references=(*self._references, *(note.strip("()") for note in notes)),
            tones=self._tones(self._lead),
            is_led_to=bool(self._lead),
        )


def _sign(typed: str, left: Node, right: Node) -> str:
    """An update that gives its result a name of its own defines that name."""
    is_update = typed in ("\\leftarrow", "\\gets") and right.op == "sum" and is_name(left)
    is_apart = is_update and not set(factors_of(left)) <= set(parts_of(right))
    return ":=" if is_apart and left.op != "symbol" else typed


def _within(
    atoms: Atoms, display: source.Display, chains: list[TypesetChain]
) -> list[TypesetChain]:
    """A relation under a brace, or in brackets around the whole display, is listed though
    unread."""
    tokens = [token for token in display.tokens if token.text not in (" ", "\\,", ":")]
    signs = [token for token in tokens if token.text == "="]
    if not any("brace" in token.text for token in tokens):
        is_enclosed = (
            atoms[:1]
            and atoms[0].text in words.OPENERS
            and not any(chain.relations for chain in chains)
        )
        signs = signs[:1] if is_enclosed else []
    else:
        signs = [
            sign
            for script, brace, sign in zip(tokens, tokens[1:], tokens[2:], strict=False)
            if script.text + brace.text + sign.text in ("_{=", "^{=")
        ]
    signs += [sign for opener, sign in pairwise(tokens) if opener.text + sign.text == "(="]
    why = "a relation in brackets or under a brace is not read"
    return [
        TypesetChain(
            [[Atom(UNREADABLE, sign.place, note=why)]] * 2, [Atom("=", sign.place)], "remark"
        )
        for sign in signs
    ]


def _continuing(passage: Passage, before: Passage) -> Passage:
    is_equal = all(link.sign in words.EQUALS for link in before.links)
    head = before.sides[0] if is_equal else before.sides[-1]
    links = tuple(replace(link, left=link.left + 1, right=link.right + 1) for link in passage.links)
    return replace(
        passage, sides=(head, before.sides[-1], *passage.sides[1:]), links=links, continues=True
    )


def _without_idle_breaks(items: Sequence[source.Item]) -> list[source.Item]:
    """Many authors set a display off by blank lines, though its sentence runs on."""

    def is_idle(before: source.Item, item: source.Item, after: source.Item) -> bool:
        if not isinstance(item, source.Stop) or item.text:
            return False
        if isinstance(after, source.Display):
            return isinstance(before, source.Word | source.Inline)
        is_resumed = isinstance(after, source.Word) and after.text.islower()
        return is_resumed and isinstance(before, source.Display)

    inner = zip(items, items[1:], items[2:], strict=False)
    kept = [item for before, item, after in inner if not is_idle(before, item, after)]
    return [*items[:1], *kept, *items[1:][-1:]]


def _joined(items: Sequence[source.Item]) -> list[source.Item]:
    """The items, with a side that is broken between two displays put together."""
    found: list[source.Item] = []
    for item in items:
        before = found[-1] if found else None
        if (
            isinstance(item, source.Display)
            and isinstance(before, source.Display)
            and _goes_on(before, item)
        ):
            row = item.tokens[0]._replace(text="\\\\")
            found[-1] = replace(
                before,
                tokens=(*before.tokens, row, *item.tokens),
                marks=before.marks | item.marks,
                labels=before.labels + item.labels,
            )
        else:
            found.append(item)
    return found


def _goes_on(first: source.Display, second: source.Display) -> bool:
    def content(display: source.Display) -> Atoms:
        return tuple(atom for atom in _atomized(display.tokens) if atom.text not in _LAYOUT)

    try:
        ending, texts = list(content(first)), [atom.text for atom in content(second)]
    except InputError:
        return False
    if first.fault or second.fault or not ending or not texts:
        return False
    if texts[0] == "-":
        return needs_more(ending) or not words.RELATIONS.intersection(texts)
    return needs_more(ending) or texts[0] in words.OPERATORS


def _marks(display: source.Display, chains: list[TypesetChain]) -> dict[int, str]:
    """Which relations each `given` or `skip` comment inside a display is about.

    It is about those on its line; else the step that its line continues; else the next line's.
    """
    relations = sorted((r for chain in chains for r in chain.relations), key=lambda r: r.place)
    places = [relation.place for relation in relations]
    written = {token.place for token in display.tokens if token.text != " "}
    marks = {}
    for place, mark in display.marks.items():
        at = bisect_left(places, place)
        if place not in places and places:
            continues = at and (place in written or at == len(places))
            place = places[at - 1 if continues else at]
        for relation in relations[bisect_left(places, place) : bisect_right(places, place)]:
            marks[id(relation)] = mark
    return marks


def _introduces(before: list[str | Node]) -> bool:
    """Whether words such as "let" or "a general loss" give the next name a fresh meaning."""
    is_general = any(word in ("general", "arbitrary") for word in before[-2:])
    return is_general or before[-1:] in (["let"], ["sea"], ["soit"])
