"""Whether a side of an equation is a new name, which the equation then defines."""

import re

from eefsym.reading.claims.context import Context
from eefsym.reading.claims.drafts import chosen
from eefsym.reading.claims.facts import oriented
from eefsym.reading.claims.rulings import Relation
from eefsym.reading.meaning import forms, preparation
from eefsym.reading.meaning.forms import ZERO
from eefsym.reading.tree import Node, walk


class Novelty:
    def __init__(self, relation: Relation, context: Context) -> None:
        self._relation, self._context = relation, context
        self._view, self._passage = context.view, context.passage

    def target(self, side: Node) -> Node | None:
        found = oriented(chosen(side), ZERO)
        return found[0] if found and found[0].op == "name" else None

    def is_new(self, side: Node, is_on_right: bool = False) -> bool:
        """Whether a side is a name for which the document has given no equation."""
        name, context = self.target(side), self._context
        other = self._relation.left if is_on_right else self._relation.right
        if name is None or name in forms.free_names(other) or self._view.is_declared(name):
            return False
        is_about_itself = any(each.text == name.text for each in forms.free_names(other))
        if forms.has(context.completed(name), "normal") or (
            is_about_itself
            and self._view.is_declared(Node("name", text=forms.stem_of(name.text)))
            and "(" in name.text
        ):
            return False
        if is_on_right:
            is_unseen = not any(map(context.is_near, context.facts.about(name)[-1:]))
            return (
                is_unseen
                and side == name
                and not context.meanings(name)
                and self.target(other) is None
                and not forms.is_density(name)
            )
        if forms.is_density(name) and any(map(forms.is_density, walk(other))):
            return False
        meanings = [
            rule
            for _, rule in context.meanings(name)
            if rule.fact.passage.position < self._passage.position
        ]
        wrong = [
            rule for _, rule in context.with_wrong().meanings(name) if rule.fact.standing == "wrong"
        ]
        return not (meanings or wrong or self._is_entry(name) or self._was_unread(name))

    def was_mentioned(self, name: Node) -> bool:
        first = self._context.facts.mentions.get((name, self._passage.setting.section))
        return first is not None and first < self._passage.position

    def _is_entry(self, name: Node) -> bool:
        stem = forms.stem_of(name.text)
        wholes = [
            Node("name", text=text)
            for text in (stem, f"\\mathbf{{{stem}}}", f"\\boldsymbol{{{stem}}}")
        ]
        known = [
            whole
            for whole in wholes
            if (name.args and "[" in name.text and self._view.is_declared(whole))
            or (
                name.args
                and any(
                    self._context.is_near(rule.fact) for _, rule in self._context.meanings(whole)
                )
            )
        ]
        return preparation.with_entries([name], self._view, known) != [name]

    def known_relative(self) -> Node | None:
        r"""The defined quantity of which the left side is a part or a function, as
        `\dot{q}` is of q."""
        name, context = self.target(self._relation.left), self._context
        if name is None or self._passage.cues[-1:] in (("where",), ("definition",)):
            return None
        stem, start = forms.stem_of(name.text), forms.call_start(name.text)
        texts = re.findall(r"^\\d?dot\{(.*)\}$|^(.*)\^\{(?:\+|\\dagger|\\prime)\}$", name.text)
        relatives = [Node("name", name.args, "".join(pair)) for pair in texts]
        is_adjoint = name.text.endswith("^{\\dagger}") and self._view.is_declared(relatives[0])
        if (
            is_adjoint
            and not forms.has(self._relation.right, "H")
            and not self._view.usage.ever("adjoints")
        ):
            return relatives[0]
        if re.fullmatch(r".*(_\{#(,#)?\}|\[#\])", name.text):
            wholes = (stem, stem.upper(), f"\\mathbf{{{stem}}}", f"\\boldsymbol{{{stem}}}")
            relatives += [
                whole
                for text in wholes
                if self._view.describe(whole := Node("name", text=text)).is_array
                and not self._view.describe(name).is_array
            ]
        label = re.fullmatch(r"\\(?:mu|Sigma)_\{(\w)\1?\}", forms.unbold(name.text))
        relatives += [Node("name", text=label[1])] if label else []
        if name.text[start:]:
            relatives += [
                arg for arg in name.args if arg.op == "name" and len(stem) > 2 and stem.isalpha()
            ]
            call = context.facts.defined.get(name.text[:start])
            count = name.text[:start].count("#")
            relatives += (
                [call]
                if call
                and call.args[:count] == name.args[:count]
                and not (forms.is_density(name) and set(call.args).isdisjoint(name.args[:1]))
                else []
            )
        return next(
            (
                each
                for each in relatives
                if any(context.is_near(rule.fact) for _, rule in context.meanings(each))
            ),
            None,
        )

    def is_about_a_function(self) -> bool:
        """Whether the left side is no general value of a new function, as `f(x + y)` is not."""
        name, context = self.target(self._relation.left), self._context
        if name is None or not name.args:
            return False
        start, others = forms.call_start(name.text), forms.free_names(self._relation.right)
        linear = [forms.linear_form(arg) for arg in name.args]
        is_compound = any(
            not _is_variable(arg)
            and (form is None or [value for key, value in form.items() if key] not in ([], [1]))
            for arg, form in zip(name.args, linear, strict=True)
        )
        count = name.text[:start].count("#")
        alike = [each for each in others if each.text.split("(")[0] == name.text.split("(")[0]]
        if not name.text[start:].startswith("("):
            return is_compound and bool(alike)
        is_repeated = any(each.args[:count] == name.args[:count] for each in alike)
        is_of_time = all(
            each.text in "ijklmnt" for arg in name.args for each in forms.free_names(arg)
        )
        head = re.sub(r"^\\d?dot\{(.*)\}$|\^\{(-1|\(.*\))\}$", r"\1", name.text[:start])
        is_derived = head != name.text[:start] and head in context.facts.defined
        is_of_known = (
            any(
                (context.meanings(arg) and arg not in others) or arg == forms.INFINITY
                for arg in name.args
            )
            and not forms.mentions(self._relation.right, name.args)
            and not others
        )
        is_drawn = self._passage.cues[-1:] == ("consequence",) and not others
        return (
            is_compound
            or (is_repeated and not is_of_time)
            or is_derived
            or (is_of_known and not forms.is_density(name))
            or is_drawn
        )

    def _was_unread(self, name: Node) -> bool:
        facts = self._context.facts.with_side(name)[-3:]
        return any(
            fact.right.op == "fault"
            and self._context.is_near(fact)
            and self._context.is_usable(fact)
            for fact in facts
        )

    def may_be_solved(self) -> bool:
        """Whether a name with no equation of its own may be what the last equations are
        solved for."""
        name = self.target(self._relation.left)
        if (
            name is None
            or self._relation.link.sign != "="
            or self._passage.cues[-1:] in (("where",), ("definition",))
        ):
            return False
        letter = forms.letter_of(name.text)
        is_marked = (
            "\\hat" in name.text
            or "*" in name.text
            or (not name.args and forms.unbold(name.text) != letter)
        )
        for fact in self._context.recent(5):
            alike = [
                each
                for each in fact.names
                if each == name
                or (
                    is_marked
                    and forms.letter_of(each.text) == letter
                    and self._view.describe(each).source != "declared"
                )
            ]
            if (
                alike
                and fact.sign == "="
                and (
                    fact.standing != "definition"
                    or self._passage.implied
                    or "consequence" in self._passage.cues
                )
            ):
                return True
        return False

    def is_named_anew(self) -> bool:
        """Whether the left side is a name whose last equation belongs to another topic."""
        name = self.target(self._relation.left)
        if (
            name is None
            or not self._relation.is_first
            or self._relation.sign != "="
            or self._view.describe(name).source == "declared"
        ):
            return False
        rules = [rule for _, rule in self._context.meanings(name)]
        is_elsewhere = bool(rules) and not any(self._context.is_near(rule.fact) for rule in rules)
        return (
            is_elsewhere and "consequence" not in self._passage.cues and not self._passage.implied
        )


def _is_variable(argument: Node) -> bool:
    r"""Whether a function may be defined at this argument, as at `x` or at `\sigma^2`."""
    return argument.op in ("name", "normal") or (
        argument.op == "pow" and argument.args[0].op == "name"
    )
