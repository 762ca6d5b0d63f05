"""Whether a side of an equation is a new name, which the equation then defines."""

import re

from eefsym.reading.claims import completion
from eefsym.reading.claims.context import Context
from eefsym.reading.claims.drafts import chosen
from eefsym.reading.claims.facts import is_variable, oriented
from eefsym.reading.claims.optima import is_marked, stationary
from eefsym.reading.claims.rulings import Relation
from eefsym.reading.meaning import forms, preparation
from eefsym.reading.meaning.forms import ZERO
from eefsym.reading.meaning.gaps import is_gap
from eefsym.reading.meaning.spelling import spelled
from eefsym.reading.tree import Node, walk

KNOWN = "a known function"
_SOLVED = 12  # facts, among which an equation that is solved stands
_EVENT = re.compile(r"#(=|<|>|\\leq|\\geq) #")
_MOMENT = re.compile(r"(?:\\(?:mu|[sS]igma|rho)|[CKPRm])_\{([a-zA-Z],?[a-zA-Z]?)\}")
# A dot, a star or a word that makes a name say something of the quantity without it.
_MARK = re.compile(
    r"^\\d?dot\{(.*)\}$|^(.*?)(?:\^\{(?:\*|\\ast|\\star)\}|_\{[^#]*(?:min|max).*\})$"
)


class Novelty:
    """What the document has said so far of the names that stand alone on a side."""

    def __init__(self, relation: Relation, context: Context) -> None:
        self._relation, self._context = relation, context
        self._view, self._passage = context.view, context.passage

    def target(self, side: Node) -> Node | None:
        found = oriented(chosen(side), ZERO)
        return found[0] if found and found[0].op == "name" and not is_gap(found[0]) else None

    def is_new(self, side: Node, is_on_right: bool = False) -> bool:
        """Whether a side is a name for which the document has given no equation."""
        name, context = self.target(side), self._context
        other = self._relation.left if is_on_right else self._relation.right
        if name is None or name in forms.free_names(other) or self._view.is_declared(name):
            return False
        is_about_itself = any(each.text == name.text for each in forms.free_names(other))
        if forms.has(completion.completed(context, name), "normal") or (
            is_about_itself
            and self._view.is_declared(Node("name", text=forms.stem_of(name.text)))
            and "(" in name.text
        ):
            return False
        if is_on_right:
            is_unseen = not any(map(context.is_near, context.facts.about(name)[-1:]))
            return (
                is_unseen
                and not is_about_itself
                and side == name
                and all(is_variable(arg) or "\\delta" not in name.text for arg in name.args)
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

    def subject(self) -> str:
        """The known thing that an equation for a new name may be a claim about, or else ""."""
        if known := self._known_relative():
            return spelled(known)
        if self._is_about_a_function() or self._is_about_information():
            return "a function"
        name, cues = self.target(self._relation.left), self._passage.cues
        is_inferred = not self._view.usage.ever("declares")
        if (
            is_inferred
            and "attribute" in self._passage.tones
            and not {"definition", "where"} & set(cues)
        ):
            return "what was just spoken of"
        if is_inferred and name and (variant := self._variant_of(name)):
            return spelled(variant)
        if name and "consequence" in cues[-1:] and (owner := self._owner_of_moment(name)):
            return owner
        if name and forms.is_density(name) and _EVENT.search(name.text.partition("|")[0]):
            return "a law" if any(map(self._context.facts.has_a_law, name.args)) else ""
        return "" if name is None or "definition" in self._passage.cues else self._owner(name)

    def _variant_of(self, name: Node) -> Node | None:
        """A name just given an equation, of which this may be a rate, a mean or a misspelling.

        After a word such as "thus", any name with the same letter is enough, in either case.
        """
        cue = self._passage.cues[-1:]
        if {"definition", "where", "hypothesis"} & set(cue):
            return None
        is_drawn = self._passage.implied or cue == ("consequence",)
        likeness = _letter if is_drawn else _skeleton
        earlier = (self.target(fact.left) for fact in self._context.recent(3))
        alike = (each for each in earlier if each and likeness(each) == likeness(name))
        return next((each for each in alike if each.text != name.text), None)

    def _owner_of_moment(self, name: Node) -> str:
        r"""The random quantity of which a name such as `\sigma_X` or `\Sigma_{xy}` is a moment."""
        label = _MOMENT.fullmatch(forms.unbold(spelled(name)))
        letters = (forms.name(each) for each in (label[1] if label else "") if each != ",")
        said = ((each.text, self._view.describe(each).properties) for each in letters)
        return next((text for text, properties in said if "random" in properties), "")

    def _owner(self, name: Node) -> str:
        """What a new name is a property of, as `kurt(x)` is of x."""
        if name.text.startswith(("|", "norm")) or (
            chosen(self._relation.left).op == "fn" and not forms.free_names(self._relation.right)
        ):
            return KNOWN
        others = forms.free_names(self._relation.right)

        letters = {forms.letter_of(each.text) for each in others}

        def is_particular(each: Node) -> bool:
            said = self._context.view.describe(each)
            is_known = (
                said.is_array
                or forms.is_capital(each.text)
                or "random" in said.properties
                or self._context.meanings(each)
            )
            return forms.letter_of(each.text) not in letters and bool(is_known)

        is_call = "(" in name.text
        # A long right side, or one with defined names, may well depend on the argument.
        is_plain = len(set(others)) <= 2 and not any(map(self._context.meanings, others))
        if is_call and is_plain and not forms.is_density(name):
            for argument in (each for arg in name.args for each in forms.free_names(arg)):
                if is_particular(argument):
                    return argument.text
        mark, stem = _MARK.match(name.text), forms.stem_of(name.text)
        label = re.fullmatch(r".*_\{([A-Z])\}\(.*", name.text)
        if label and not forms.is_density(name) and is_particular(forms.name(label[1])):
            return label[1]
        # As in x(infinity), or in S_{2n} after S_n.
        is_special_place = "\\infty" in name.text or [arg.op for arg in name.args] == [
            "number",
            "name",
        ]
        is_entry = bool(re.fullmatch(r".*_\{(\d\d|#,#)\}", name.text)) and not others
        if mark or is_entry:
            whole = (mark[1] or mark[2]) if mark else stem
            # The least cost may be defined as the cost at an estimate.
            is_a_value = forms.letter_of(whole) in letters or any("\\hat" in n.text for n in others)
            bare = forms.name(whole)
            is_known = (
                whole in self._context.facts.defined
                or self._context.meanings(bare)
                or (is_entry and is_particular(bare))
            )
            return whole if is_known and not is_a_value else ""
        earlier = (each for fact in self._context.recent(5) for each in fact.names)
        is_familiar = any(
            forms.stem_of(each.text) == stem and len(each.args) == 1 for each in earlier
        )
        return stem if is_special_place and is_familiar else ""

    def was_free(self) -> bool:
        """Whether the name on the left stood in the equations of the last displays."""
        return any(
            self.target(self._relation.left) in fact.names
            and fact.passage.setting.display < self._passage.setting.display
            for fact in self._context.recent(5)
        )

    def _known_relative(self) -> Node | None:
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
        label = re.fullmatch(r"\\(?:mu|[sS]igma)_\{(\w)\1?\}", forms.unbold(name.text))
        relatives += [Node("name", text=label[1])] if label else []
        relatives += self._differentiated(name)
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

    def _is_about_information(self) -> bool:
        """Whether mutual information is set against entropies, with no word of a definition."""
        has_entropy = any(
            name.text.startswith("H(") for name in forms.free_names(self._relation.right)
        )
        return (
            has_entropy
            and self._relation.left.text.startswith("I(#;")
            and "definition" not in self._passage.cues
        )

    def _differentiated(self, name: Node) -> list[Node]:
        """The function of which a subscript may mean a derivative, as in `f_w`, `u_{xx}`, `H_f`."""
        if not (parts := re.fullmatch(r"([^_]+)_\{([^{}]+)\}", spelled(name).replace(",", ""))):
            return []
        defined, letters = self._context.facts.defined, re.findall(r"\\[a-zA-Z]+|\w", parts[2])
        whole = defined.get(parts[1]) or forms.name(parts[1])
        inside = {
            each.text
            for value, _ in self._context.meanings(whole)[:1]
            for each in forms.free_names(value)
        }
        is_open = whole.args or not self._view.usage.ever("declares")
        found = [whole] if is_open and inside >= set(letters) else []
        return found + ([defined[parts[2]]] if parts[2] in defined else [])

    def _is_about_a_function(self) -> bool:
        """Whether the left side is no general value of a new function, as `f(x + y)` is not."""
        name, context = self.target(self._relation.left), self._context
        if name is None or not name.args:
            return False
        start, others = forms.call_start(name.text), forms.free_names(self._relation.right)
        linear = [forms.linear_form(arg) for arg in name.args]
        is_compound = any(
            not is_variable(arg)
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
        if self._relation.is_first and stationary(name, self._context):
            return True
        letter = forms.letter_of(name.text)
        is_drawn = self._passage.implied or "consequence" in self._passage.cues
        for fact in (*self._context.recent(_SOLVED if is_drawn else 5), *self._context.cited()):
            alike = [
                each
                for each in fact.names
                if each == name
                or (
                    is_marked(name)
                    and forms.letter_of(each.text) == letter
                    and self._view.describe(each).source != "declared"
                )
            ]
            if alike and fact.sign == "=" and (fact.standing != "definition" or is_drawn):
                return True
        return False

    def is_solved_for(self) -> bool:
        """Whether the name may be solved for, in equations that were not shown from this one."""
        grounds = (each for fact in self._context.recent(_SOLVED) for each in fact.basis)
        is_used = any(each.passage.position >= self._passage.position for each in grounds)
        return self.may_be_solved() and not is_used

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


def _letter(name: Node) -> str:
    return forms.letter_of(name.text).lower().replace("\\var", "\\")


def _skeleton(name: Node) -> str:
    """A name without its font, its dots, its bar or its star, and with one form of each letter."""
    bare = re.sub(
        r"\\(d?dot|bar|overline)\b|\^\{(\*|\\ast)\}|(?<=\\)var|[{}]", "", forms.unbold(name.text)
    )
    return bare.removesuffix("_#") if "\\bar" in name.text or name.args else bare
