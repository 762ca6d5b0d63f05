"""All that a document has said so far: in declarations, in its prose and in its displays."""

from contextlib import suppress
from dataclasses import replace as changed

from eefsym.errors import InputError, ShapeError, UnsupportedError
from eefsym.reading.claims import completion, exposure
from eefsym.reading.claims.context import Context
from eefsym.reading.claims.drafts import Draft, chosen, pose
from eefsym.reading.claims.facts import Facts, Rule, Standing, TextFact, rules_of
from eefsym.reading.claims.relations import SIGNS
from eefsym.reading.claims.rulings import APPROXIMATE
from eefsym.reading.meaning import forms
from eefsym.reading.meaning.declarations import Declaration
from eefsym.reading.meaning.forms import ONE, ZERO
from eefsym.reading.meaning.notation import Notation
from eefsym.reading.meaning.spelling import spelled
from eefsym.reading.meaning.symbols import kind_of
from eefsym.reading.meaning.text import Text
from eefsym.reading.prose.outline import Link, Passage, Setting
from eefsym.reading.syntax.parser import opener_of
from eefsym.reading.tree import Node, replace
from eefsym.tex.faults import contained
from eefsym.tex.layout import vocabulary as words


class Account:
    """`givens` are the facts that the author marked as given, and that define no name."""

    def __init__(self, text: Text, effort: int) -> None:
        self._text, self._effort = text, effort
        self.facts = Facts()
        self.givens: list[TextFact] = []
        self._forgotten: dict[str, tuple[int, int]] = {}
        self._declared: set[str] = set()

    def context(self, passage: Passage, ahead: Facts | None = None) -> Context:
        view = self._text.view(passage.position, passage.setting)
        return Context(
            self.facts, passage, view, ahead or Facts(), self._forgotten, effort=self._effort
        )

    def declare(self, position: int, declaration: Declaration) -> None:
        notation = Notation(self._text.usage.at(position))
        passage = Passage((), (), position, Setting(), "declaration")
        try:
            subjects = [notation.read(subject) for subject in declaration.subjects]
            parts = [notation.read(part) for part in declaration.parts]
        except InputError as error:
            raise type(error)(error.cause, str(declaration.place)) from None

        def given(left: Node, sign: str, right: Node) -> None:
            self.add(
                TextFact(left, SIGNS.get(sign, sign), right, "given", passage, declaration.place)
            )

        for subject in subjects:
            if declaration.kind == "given":
                for at, sign in enumerate(subject.text.split()):
                    self._check_fit(
                        Draft(subject.args[at], "=", subject.args[at + 1]), passage, declaration
                    )
                    given(subject.args[at], sign, subject.args[at + 1])
            elif not declaration.kind and subject.op != "name":
                for word in sorted(declaration.properties):
                    given(Node("property", (subject,), word), "is", ZERO)
            elif declaration.kind.endswith(" of"):
                whole = parts[0] if declaration.kind == "column of" else forms.transpose(parts[0])
                given(subject, "=", forms.mul(whole, Node("unit", subject.args[-1:])))
            elif declaration.kind == "density":
                point = forms.name("?x")
                given(subject, "=", Node("normal", tuple(parts)))
                call = forms.name(subject.text + "(#)", *subject.args, point)
                given(call, "=", Node("gaussian", (point, *parts)))
            elif declaration.kind == "forget" or (
                declaration.kind and declaration.kind != "law" and subject.text in self._declared
            ):
                calls = [
                    fact.left.text
                    for fact in self.facts.all
                    if fact.left.text.startswith(subject.text + "(")
                ]
                self._forgotten.update(
                    dict.fromkeys([subject.text, *calls], (position, declaration.place.line))
                )
        if declaration.kind not in ("", "given", "forget"):
            self._declared.update(subject.text for subject in subjects if not subject.args)

    def _check_fit(self, given: Draft, passage: Passage, declaration: Declaration) -> None:
        view = self.context(passage).view
        names = [name for side in given.formulas for name in forms.free_names(side)]
        try:
            with suppress(UnsupportedError):
                pose(given, view)
        except ShapeError as error:
            if all(map(view.is_declared, names)):
                raise ShapeError(error.cause, str(declaration.place)) from None

    def note(self, passage: Passage) -> None:
        """What the prose states in passing is not checked, but later steps may use it."""
        sides = self._text.sides[passage]
        self.facts.notice(sides, passage)
        for link in passage.links:
            left, right = sides[link.left], sides[link.right]
            if link.sign == "\\sim":
                self.note_law(passage, link, "assumed")
            for low, sign, high in self._interval(passage, link):
                self.add(TextFact(low, sign, high, "assumed", passage, link.place))
            if link.sign not in words.STATEMENTS | words.LOOSE_RELATIONS and "fault" not in (
                left.op,
                right.op,
            ):
                rules = [rule for _, rule in self.context(passage).meanings(left)]
                is_elsewhere = all(
                    rule.fact.passage.setting.topic != passage.setting.topic for rule in rules[:1]
                )
                is_defining = (
                    not rules
                    or self._is_introduced(passage, link)
                    or (is_elsewhere and "consequence" not in passage.cues and "(" in left.text)
                )
                for first in dict.fromkeys(
                    [left, sides[0] if passage.links[0].sign == link.sign else left]
                ):
                    standing: Standing = (
                        "definition" if is_defining and left.op == "name" else "assumed"
                    )
                    self.add(
                        TextFact(
                            first,
                            SIGNS.get(link.sign, link.sign),
                            right,
                            standing,
                            passage,
                            link.place,
                        )
                    )

    def _interval(self, passage: Passage, link: Link) -> list[tuple[Node, str, Node]]:
        r"""The two inequalities of `t \in [0, 1)`."""
        name, written = self._text.sides[passage][link.left], passage.sides[link.right]
        opener, closer = opener_of(written), written.text.split()[-1:]
        is_interval = opener in ("(", "[") and [each.op for each in written.args] == ["number"] * 2
        if link.sign != "\\in" or name.op != "name" or not is_interval:
            return []
        low, high = map(Notation(self._text.usage.at(passage.position)).read, written.args)
        below, above = ("\\leq" if each else "<" for each in (opener == "[", closer == ["]"]))
        return [(low, below, name), (name, above, high)]

    def note_law(self, passage: Passage, link: Link, standing: Standing) -> None:
        sides = self._text.sides[passage]
        for subject in dict.fromkeys((sides[link.left], sides[0])):
            law = TextFact(subject, link.sign, sides[link.right], standing, passage, link.place)
            self.facts.laws.append(law)

    def _is_introduced(self, passage: Passage, link: Link) -> bool:
        return link.sign == ":=" or passage.cues[-1:] in (("hypothesis",), ("definition",))

    def add(self, fact: TextFact, has_rules: bool = True) -> None:
        """A constant that an equation leaves unsaid gets a name of its own."""
        constant = forms.name(f"const_{{{fact.place.line}}}")
        if fact.sign in APPROXIMATE and forms.free_names(fact.right):
            fact = changed(fact, sign="=", standing="open", is_derived=False, is_approximate=True)
            fact = fact.needing(fact.left, fact.right)
        if fact.sign == "\\propto":
            fact = changed(fact, sign="=", right=forms.mul(constant, fact.right))
        if forms.has(fact.right, "constant") and not forms.has(fact.left, "constant"):
            has_constant = fact
            fact = changed(has_constant, right=replace(fact.right, {forms.CONSTANT: constant}))
        is_read = "fault" not in (fact.left.op, fact.right.op)
        fact = changed(fact, is_special=self._is_special(fact))
        context = self.context(fact.passage)
        rules: list[Rule] = []
        with suppress(InputError), contained():
            fact = changed(
                fact,
                left=completion.completed(context, chosen(fact.left)),
                right=completion.completed(context, fact.right),
            )
            fixed = frozenset(
                arg
                for arg in fact.left.args
                if fact.standing not in ("definition", "given")
                and arg.op == "name"
                and "(" in fact.left.text
                and context.meanings(arg)
            )
            arguments = (
                [arg for arg in fact.left.args if arg.op == "name" and arg not in fixed]
                if fact.left.op == "name"
                else []
            )
            exposed = changed(
                fact, right=exposure.exposed(context, fact.right, arguments, arguments)
            )
            for rule in rules_of(exposed, fixed) if has_rules and is_read else ():
                earlier = [value for value, _ in context.meanings(rule.target)]
                is_circular = fact.is_derived or (
                    fact.standing == "follows"
                    and (rule.target == fact.right or bool(fact.passage.implied))
                    and any(
                        rule.target in forms.free_names(value)
                        for name in forms.free_names(rule.value)
                        for value, _ in context.meanings(name)
                    )
                )
                if is_circular and rule.target.op == "name" and not earlier:
                    continue  # It would lead in a circle, back to the names that this one defines.
                if (
                    fact.standing == "definition"
                    and earlier
                    and rule.value not in earlier
                    and (rule.parameters or not rule.target.args)
                    and forms.free_names(rule.value)
                ):
                    self._forgotten[rule.target.text] = fact.passage.position, 0
                rules.append(
                    changed(
                        rule,
                        fact=fact,
                        value=exposure.exposed(
                            context, rule.value, rule.parameters, rule.parameters
                        ),
                    )
                )
                if (
                    fact.standing in ("definition", "given")
                    and rule.target.op == "name"
                    and fact.passage.role != "inline"
                ):
                    self._learn(rule, context)
        for left, right in _entries(fact) if has_rules else ():
            self.add(changed(fact, left=left, right=right))
        self.facts.add(fact if is_read else changed(fact, sign="unread"), rules)
        if fact.standing == "given" and not (rules and rules[0].target.op == "name"):
            self.givens.append(fact)

    def _is_special(self, fact: TextFact) -> bool:
        name, value = (fact.left, fact.right) if fact.left.op == "name" else (fact.right, fact.left)
        is_number = (
            fact.sign == "="
            and not forms.free_names(value)
            and not forms.has(value, "matrix", "identity")
        )
        position = fact.passage.position
        first = self.facts.mentions.get((name, fact.passage.setting.section), position)
        is_in_use = first < position and any(name in each.names for each in self.facts.about(name))
        return is_number and is_in_use and not fact.is_derived and fact.standing != "given"

    def _learn(self, rule: Rule, context: Context) -> None:
        """A defined name has the kind of its definition."""
        key = rule.target.text if rule.parameters else spelled(rule.target)
        self._text.learned.pop(key, None)
        probe = forms.name("?defined")
        with suppress(InputError):
            posed = pose(Draft(probe, "=", rule.value), context.view, is_strict=True)
            rows, cols = posed.shaped.shapes[probe]
            is_guess = any(
                not context.view.describe(name).kind
                for name in posed.shaped.shapes
                if name != probe
            )
            # A column of numbers may be one example of a matrix, and shows nothing of the others.
            is_guess |= forms.is_capital(rule.target.text) and _is_thin_literal(rule.value)
            if rule.value != ZERO and not (
                is_guess or (forms.is_bold(rule.target.text) and rows == cols == ONE)
            ):
                self._text.learned[key] = kind_of((rows, cols))


def _entries(fact: TextFact) -> list[tuple[Node, Node]]:
    """An equation between two arrays that are written out, for each name that is an entry."""
    sides = [each.args[0] if each.op == "T" else each for each in (fact.left, fact.right)]
    is_alike = fact.sign == "=" and fact.left.op == fact.right.op and not fact.is_derived
    if not is_alike or any(each.op != "matrix" for each in sides):
        return []
    layouts = {tuple(len(row.args) for row in each.args) for each in sides}
    cells = [[cell for row in each.args for cell in row.args] for each in sides]
    pairs = zip(*cells, strict=True) if len(layouts) == 1 else ()
    return [(left, right) for left, right in pairs if left.op == "name" and left != right]


def _is_thin_literal(value: Node) -> bool:
    is_literal = value.op == "matrix" and not forms.free_names(value)
    return is_literal and 1 in (len(value.args), len(value.args[0].args))
