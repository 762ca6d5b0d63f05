"""One chain of equations as definitions, steps and unread steps."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import sympy as sp

from eefsym import derivation
from eefsym.algebra.claim import read_givens
from eefsym.algebra.shapes import shape_of
from eefsym.derivation import Assumed, Cited, Definition, Step, Unread
from eefsym.derivation.model import AnyStep, Sign
from eefsym.errors import InputError, ShapeError, UnsupportedError
from eefsym.tex.faults import contained
from eefsym.tex.formula import operators
from eefsym.tex.formula.names import Name, whole_name
from eefsym.tex.formula.reader import Formula
from eefsym.tex.formula.relations import comparable, relate
from eefsym.tex.formula.scope import Scope, Supposition, UndeclaredError, Unknown
from eefsym.tex.layout import vocabulary as words
from eefsym.tex.layout.atoms import Atom, spell, texts_of, walk
from eefsym.tex.reasoning import constraints, definitions, hypotheses, statements
from eefsym.tex.reasoning.claims import DoubtError, HypothesisError, Link, is_proved, make_step
from eefsym.tex.reasoning.definitions import Target
from eefsym.tex.reasoning.passages import Passage
from eefsym.tex.source.tokens import Place

_SIGNS: dict[str, Sign] = {"<": "<", ">": ">", "\\leq": "<=", "\\geq": ">=", "\\neq": "!="}


@dataclass(frozen=True)
class Side:
    """A side that has been read, or the error that kept it from being read."""

    atoms: Sequence[Atom]
    value: sp.Basic | InputError
    doubts: tuple[str, ...] = ()
    using: tuple[str, ...] = ()
    could_reach: bool = False

    @property
    def expr(self) -> sp.Basic:
        if isinstance(self.value, InputError):
            raise self.value
        return self.value


@dataclass
class Context:
    """What one chain leaves for the next, and what the rest of the document offers it."""

    scope: Scope
    define_early: Callable[[Name], bool]
    last_side: Callable[[], Side] | None = None
    premise: tuple[sp.Basic, ...] | None = None
    gradients: set[str] = field(default_factory=set)
    ids: dict[Place, int] = field(default_factory=dict)
    lines: dict[derivation.Place, list[AnyStep]] = field(default_factory=lambda: defaultdict(list))
    has_undeclared: bool = False
    homes: dict[sp.Basic, object] = field(default_factory=dict)  # where each symbol was defined
    by_cases: set[sp.Basic] = field(default_factory=set)  # those defined under a condition


class ChainReader:
    """Reads each side once, so that two neighbouring steps agree on what it means."""

    def __init__(self, passage: Passage, context: Context) -> None:
        self.passage, self._context = passage, context
        self._chain, self._marks, self._implies = passage.chain, passage.marks, passage.implies
        self._scope = context.scope
        self._formula = Formula(self._scope, self._scope.may_be_complex)
        self._differentiates = False
        self._sides: dict[int, Side] = {}
        self._early: tuple[sp.Basic, ...] | None = None
        self._undefined: Target | None = None

    def defines(self) -> Name | None:
        """The name that the first relation would define now."""
        target = self._target(0)
        return target.name if target and self._marks[0] != "skip" else None

    def define_early(self) -> bool:
        """Make the definition ahead of its turn, for a "where" that follows its use."""
        try:
            if target := self._target(0):
                self._early = self._define(target, 1)
        except InputError:
            return False
        return self._early is not None

    def entries(self) -> Iterator[AnyStep]:
        chain, context = self._chain, self._context
        if not chain.sides[0] and chain.relations and chain.role != "remark" and context.last_side:
            self._sides[0] = context.last_side()
        premise = context.premise if chain.implied else None
        if chain.role == "claim":
            context.premise = None
        for index in range(len(chain.relations)):
            entry = self._entry(index, premise)
            if chain.role == "claim":
                context.lines[entry.place].append(entry)
            yield entry
        if chain.is_last:
            context.last_side = self.last_side

    def last_side(self) -> Side:
        side = self._side(len(self._chain.relations))
        if isinstance(side.value, InputError):
            return side
        return replace(side, value=self._formula.settled(side.value))

    def _entry(self, index: int, premise: tuple[sp.Basic, ...] | None) -> AnyStep:
        chain, relation = self._chain, self._chain.relations[index]
        start = chain.left_of(index)
        left = self._sides[start].atoms if start in self._sides else chain.sides[start]
        sign = "=" if relation.text == "!=" else relation.text
        source = f"{spell(left)} {sign} {spell(chain.sides[index + 1])}".strip()
        fields: dict = {"place": derivation.Place(*relation.place), "id": self._id(relation.place)}
        if self._marks[index] == "skip":
            return Cited(text=f"skipped: {source}", **fields)
        fields["source"] = source
        if chain.role == "range":
            return self._qualifier("the range of an index", fields)
        try:
            with contained():
                if chain.role == "remark":
                    raise UnsupportedError("a relation in brackets or under a brace is not checked")
                if relation.text in words.STATEMENTS and not self._is_condition():
                    is_given = self._marks[index] == "given"
                    return statements.entry(self._scope, chain, index, is_given, fields)
                return self._definition(index, fields) or self._claim(index, premise, fields)
        except HypothesisError as error:
            return Assumed(reason=error.cause, **fields)
        except InputError as error:
            if isinstance(error, UndeclaredError):
                self._context.has_undeclared = True
            elif index == 0 and relation.text in words.EQUALS and not isinstance(error, DoubtError):
                statements.note_unread(self._scope, chain.sides[0], chain.sides[1])
            if self._implies:
                self._context.premise = self._context.premise or ()
            return Unread(reason=error.cause + self._define_late(index), **fields)

    def _qualifier(self, text: str, fields: dict) -> Definition | Assumed:
        """A condition or a range is part of the equation on its line, and as open as that is."""
        line = self._context.lines[fields["place"]]
        if all(
            is_proved(e) if isinstance(e, Step) else isinstance(e, Definition | Cited) for e in line
        ):
            return Definition(text=text, **fields)
        return Assumed(reason=f"this is {text}", **fields)

    def _is_condition(self) -> bool:
        return hypotheses.is_condition(self._chain, self._scope)

    def _suppose(self, index: int, source: str) -> None:
        """Let later steps rest on a hypothesis. A defined name that gets a new value is lost."""
        line = self._chain.relations[index].place.line
        name = whole_name(self._chain.sides[0]) if index == 0 else None
        with suppress(InputError), contained():
            relation = self._relation(index)
            is_renewed = relation.is_Equality and relation.lhs in self._scope.definitions
            if name and is_renewed and not hypotheses.is_zero(self._chain.sides[1]):
                reason = f"line {line} gives {name.key} another value; to redefine it, write :="
                definitions.give_up(self._scope, name, reason)
            else:
                self._scope.suppose(Supposition(relation, source, line))

    def _id(self, place: Place) -> str:
        count = self._context.ids[place] = self._context.ids.get(place, 0) + 1
        return f"{Path(place.file).name}:{place.line}" + (f".{count}" if count > 1 else "")

    def _side(self, index: int) -> Side:
        if index not in self._sides:
            atoms, formula = self._chain.sides[index], self._formula
            value: sp.Basic | InputError
            try:
                value = self._attempt(lambda: formula.read(atoms))
            except InputError as error:
                value = error
            layout = [self._chain.doubts[index]] if index in self._chain.doubts else []
            doubts = (*layout, *formula.doubts)
            self._sides[index] = Side(
                atoms, value, doubts, (*formula.using,), bool(formula.could_reach)
            )
        return self._sides[index]

    def _attempt(self, read: Callable[[], sp.Basic]) -> sp.Basic:
        """Read, and read again whenever a missing name turns out to be defined just below."""
        while True:
            self._formula.begin()
            try:
                with contained():
                    return read()
            except UndeclaredError as error:
                if not (error.name and self._context.define_early(error.name)):
                    raise

    def _may_be_real(self) -> bool:
        """Whether nothing in the chain shows that the matrices of undeclared field are complex."""
        atoms = walk(atom for side in self._chain.sides for atom in side)
        marks = {atom.args[0][-1].text for atom in atoms if atom.text == "^" and atom.args[0]}
        return bool(self._scope.complex) or not marks & {"H", "*"}

    # Definitions and givens.

    def _target(self, index: int) -> Target | None:
        chain = self._chain
        signs = set(texts_of(chain.relations[:1]))
        if index or chain.role != "claim" or not signs & words.EQUALS - {"!="}:
            return None
        target = definitions.target_of(chain.sides[0], self._scope)
        name = whole_name(chain.sides[0])
        is_lost = name and isinstance(self._scope.meanings.get(name.key), Unknown)
        return Target(name) if name and is_lost and self.is_marked(0) else target

    def is_marked(self, index: int) -> bool:
        return self._marks[index] == "given" or self._chain.relations[index].text == ":="

    def _definition(self, index: int, fields: dict) -> Definition | Assumed | None:
        chain, sign = self._chain, self._chain.relations[index].text
        defined: tuple[sp.Basic, ...] | None = self._early if index == 0 else None
        if defined is None and (target := self._target(index)):
            self._undefined = target
            reason = f"the definition of {target.name.key} on line {fields['place'].line} is unread"
            definitions.give_up(self._scope, target.name, reason)
            defined = self._define(target, index + 1)
            self._undefined = None
        elif defined is None and sign in (":=", "\\equiv", "\\doteq"):
            if target := definitions.target_of(chain.sides[index + 1], self._scope):
                defined = self._define(target, index)
            elif sign == ":=" and index == 0 and (target := self._redefined()):
                defined = self._define(target, 1)
        if defined is not None:
            return Definition(**dict(zip(("lhs", "rhs"), defined, strict=False)), **fields)
        if self._marks[index] == "given" or (sign == ":=" and self._names_free_symbol(index)):
            self._assume(index)
            return Definition(text="taken as given", **fields)
        if self._is_condition():
            if chain.doubts:
                raise UnsupportedError(next(iter(chain.doubts.values())))
            if chain.role == "aside":
                return Assumed(
                    reason="this was taken for a condition; to say so, write `for`", **fields
                )
            return self._qualifier("a condition on the equation before it", fields)
        name = whole_name(chain.sides[chain.left_of(index)]) if index in chain.qualified else None
        if name and definitions.symbol_of(name, self._scope) in self._context.by_cases:
            reason = f"{name.key} is defined case by case; write it with `cases`"
            definitions.give_up(self._scope, name, reason)
            raise UnsupportedError(reason)
        return None

    def _define(self, target: Target, side: int) -> tuple[sp.Basic, ...]:
        atoms = self._sides[side].atoms if side in self._sides else self._chain.sides[side]
        is_marked = self.is_marked(max(side - 1, 0)) or self.passage.is_inline
        defined = self._attempt(lambda: definitions.define(self._formula, target, atoms, is_marked))
        if defined:
            self._context.homes[defined[0]] = (
                "prose" if self.passage.is_inline else self.passage.section
            )
            if 0 in self._chain.qualified:
                self._context.by_cases.add(defined[0])
            doubts = self._chain.doubts
            if doubt := doubts.get(side) or doubts.get(0) or self._condition_doubt():
                self._scope.doubts[defined[0]] = f"in the definition of {target.name.key}, {doubt}"
        return defined

    def _condition_doubt(self) -> str:
        return "a condition is attached" if self._chain.qualified else ""

    def _define_late(self, index: int) -> str:
        """Define a name by the first side that can be read, as in x = argmin ... = A^{-1} b."""
        if not (index and self._undefined):
            return ""
        target, self._undefined = self._undefined, None
        try:
            if self._chain.relations[index].text in words.EQUALS and not self._chain.qualified:
                self._define(target, index + 1)
                return f"; {target.name.key} is defined by the right side of this step"
        except InputError:
            self._undefined = target
        return ""

    def _redefined(self) -> Target | None:
        name = whole_name(self._chain.sides[0])
        is_defined = name and self._scope.expr(name.key) in self._scope.definitions
        return Target(name) if name and is_defined else None

    def _names_free_symbol(self, index: int) -> bool:
        """Whether `:=` gives a value to a declared symbol, without using that symbol."""
        left, right = self._side(index).expr, self._side(index + 1).expr
        if not isinstance(left, sp.Symbol | sp.MatrixSymbol):
            return False
        if left in self._scope.reach(right):
            self._scope.doubts[left] = f"{left} is assigned a new value with :="
            raise UnsupportedError(f"an assignment to {left} is not an equation")
        return left not in self._scope.definitions

    def _assume(self, index: int) -> None:
        sides = self._side(index), self._side(index + 1)
        line = self._chain.relations[index].place.line
        try:
            if doubts := sides[0].doubts + sides[1].doubts:
                raise UnsupportedError(doubts[0])
            for given in read_givens([self._relation(index)]):
                self._scope.assume(given)
        except InputError:
            for atom in walk((*sides[0].atoms, *sides[1].atoms)):
                for key, meaning in self._scope.meanings.items():
                    if atom.is_name and key.startswith(spell([atom])):
                        symbol = getattr(meaning, "expr", None)
                        if symbol is not None and symbol not in self._scope.sizes:
                            self._scope.doubts[symbol] = f"the given on line {line} is unread"
            raise

    def _relation(self, index: int) -> sp.Basic:
        left, right = self._side(self._chain.left_of(index)).expr, self._side(index + 1).expr
        return relate(self._formula, left, self._chain.relations[index].text, right)

    # Claims.

    def _claim(self, index: int, premise: tuple[sp.Basic, ...] | None, fields: dict) -> Step:
        """The step as the rules read it, unless that fails and another reading is proved."""
        sides = self._side(index), self._side(index + 1)
        could_reach = any(side.could_reach for side in sides)
        other = partial(self._reread, index, premise, fields)
        try:
            step = self._step(index, premise, fields)
        except (ShapeError, UnsupportedError) as error:
            if isinstance(error, ShapeError):  # the shapes rule out tr(A) B, so it is tr(AB)
                found = could_reach and other(functions_reach_far=True)
            else:  # two sums that were read in different ways may still agree term by term
                has_sum = any("\\sum" in texts_of(walk(side.atoms)) for side in sides)
                found = has_sum and other(sums_are_typical=True)
            if not found:
                raise
            return found
        if could_reach and (far := other(functions_reach_far=True)):
            _check_reach(step, far)
        return step

    def _reread(
        self, index: int, premise: tuple[sp.Basic, ...] | None, fields: dict, **manner: Any
    ) -> Step | None:
        again = ChainReader(self.passage, self._context)
        again._formula = Formula(self._scope, self._formula.is_complex, **manner)
        try:
            return again._step(index, premise, fields)
        except InputError:
            return None

    def _step(self, index: int, premise: tuple[sp.Basic, ...] | None, fields: dict) -> Step:
        relation = self._chain.relations[index]
        first, second = self._side(self._chain.left_of(index)), self._side(index + 1)
        self._differentiates |= hypotheses.differentiates(first.atoms, first.value)
        is_limit = relation.text == "\\to" and any(relation.args)
        if relation.text in words.LOOSE_RELATIONS and not is_limit:
            raise UnsupportedError(f"{relation.text} is not checked")
        left, right = first.expr, second.expr
        sign = _SIGNS.get(relation.text, "->" if is_limit else "==")
        if is_limit:
            left = operators.limit(self._formula, relation.args[0], left)
        assuming, doubts = hypotheses.conditions_of(self._chain, index, self._scope)
        doubts += [*first.doubts, *second.doubts]
        doubts += hypotheses.doubts_about(self._chain, index, self._scope)
        if self._chain.left_of(index) != index:
            doubts.append("this row may be another case, or go on from the row above")
        may_be_hypothesis = self._may_be_hypothesis(index, first, second)
        if premise is not None and index == 0:
            assuming += premise
            may_be_hypothesis = False
            doubts.append("this does not follow, as it stands, from the equation before the arrow")
            is_converse = premise and self._chain.implied in words.CONVERSES
            if is_converse and not hypotheses.follows_back(
                premise, self._relation(index), self._scope
            ):
                raise UnsupportedError("the arrow is not proved from right to left")
        if relation.text in words.INEQUALITIES and not may_be_hypothesis:
            doubts.append(
                f"this inequality is not proved; if it is a hypothesis, {hypotheses.MARK_IT}"
            )
        link = Link(
            left,
            sign,
            right,
            tuple(assuming),
            tuple(doubts),
            may_be_hypothesis,
            self._may_be_real(),
        )
        using = tuple(dict.fromkeys(first.using + second.using))
        try:
            return make_step(self._formula, link, using=using, **fields)
        except DoubtError:
            if may_be_hypothesis:
                self._suppose(index, fields["source"])
            if self._implies and index == len(self._chain.relations) - 1:
                self._context.premise = (*assuming, self._relation(index))
            raise
        finally:
            if premise and self._implies and not self._context.premise:
                self._context.premise = premise

    def _may_be_hypothesis(self, index: int, first: Side, second: Side) -> bool:
        """Whether a link that is false in general could be meant as a condition on its symbols."""
        chain, scope, gradients = self._chain, self._scope, self._context.gradients
        sign, sides = chain.relations[index].text, [first.atoms, second.atoms]
        if self._differentiates or hypotheses.differentiates(second.atoms, second.value):
            gradients.update(spell(side) for side in sides if not hypotheses.is_zero(side))
        if gradients.intersection(map(spell, sides)) and any(map(hypotheses.is_zero, sides)):
            return not self._formula.is_at_solution
        if chain.role != "claim":
            return False
        is_alone = len(chain.relations) == 1
        if sign == "!=" or (is_alone and (self._implies or sign in words.INEQUALITIES)):
            return True
        left, right = comparable(self._formula, first.expr, second.expr)
        starts_chain = index == 0 and bool(chain.sides[0])
        if starts_chain and left in scope.definitions:
            home = self._context.homes.get(left, self.passage.section)
            is_elsewhere = home != self.passage.section
            is_function = (name := whole_name(first.atoms)) and name.call
            if is_function and set(scope.free(left)) != set(scope.free(right)):
                return True  # as k(t) is, for one kernel after another
            if home == "prose" or (is_elsewhere and constraints.lone_symbols(scope, left, right)):
                return True
        if starts_chain and self.passage.is_stipulated and scope.reach(left, right):
            return True
        is_computed = self._formula.is_at_solution or sign == "\\to" or left.has(sp.Limit)
        return not is_computed and constraints.is_constraint(scope, left, right, starts_chain)


def _check_reach(near: Step, far: Step) -> None:
    """Whoever writes tr AB may mean tr(AB), so its verdict is not that of tr(A) B."""
    holds = is_proved(near)
    if not holds and is_proved(far):
        raise UnsupportedError("this holds if each function takes its whole product; add brackets")
    if holds and shape_of(near.claim.lhs) and not shape_of(far.claim.lhs) and not is_proved(far):
        raise UnsupportedError("this holds only if each function takes one factor; add brackets")
