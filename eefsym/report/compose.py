"""Decide what a report says about each entry of a checked derivation."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import sympy as sp

from eefsym.algebra.build import substitute
from eefsym.derivation import (
    AnyStep,
    Assumed,
    Chain,
    Cited,
    Definition,
    Entry,
    Heading,
    Kernel,
    Misprint,
    MisprintOutcome,
    Note,
    Outcome,
    Plot,
    Step,
    Unread,
    Verification,
)
from eefsym.report import formulas
from eefsym.report.digits import all_digits
from eefsym.report.origins import as_typed, derived_as, differentiates
from eefsym.report.page import Aligned, AlignedRow, Block, Page, Part, Remark, Section, Subheading
from eefsym.report.paper import paper_parts
from eefsym.report.remarks import findings, grounds, printer_of, shown_status
from eefsym.report.summary import label_of, misprint_label, short_place, summarize
from eefsym.tex.printer import Printer, bracket
from eefsym.tex.printer_lines import break_lines
from eefsym.tex.printer_names import spell


@all_digits()
def compose(verifications: Sequence[Verification], title: str = "", brief: bool = False) -> Page:
    """The page for some files. A `brief` one has the results, and verdicts only where they fail."""
    sections = tuple(
        _Composer(each, brief).section(len(verifications) == 1) for each in verifications
    )
    if brief:  # A file of Monte Carlo checks has no results of its own.
        sections = tuple(section for section in sections if section.parts)
    title = title or (sections[0].title if len(sections) == 1 else "Derivations")
    return Page(title, "" if brief else summarize(verifications), sections)


@dataclass(frozen=True)
class _Composer:
    verification: Verification
    brief: bool

    def section(self, is_alone: bool) -> Section:
        document = self.verification.document
        summary = summarize([self.verification])
        if document.file.suffix.lower() == ".tex":
            parts = tuple(paper_parts(self.verification, self.brief, is_alone))
            return Section(document.title, document.file.name, summary, (), parts)
        parts = tuple(part for entry in document.entries if (part := self._part(entry)))
        introduced = self._namesakes | {name for name, _ in self._definitions}
        symbols = formulas.declarations(s for s in self._symbols if s not in introduced)
        given = tuple(map(Printer(self._standing).doprint, self._standing))
        return Section(document.title, document.file.name, summary, symbols, parts, given)

    @cached_property
    def _standing(self) -> list[sp.Basic]:
        """The givens of several steps that every step with their symbols has. They stand once."""
        claims = [step.claim for step in self.verification.outcomes if isinstance(step, Step)]
        uses = Counter(fact for claim in claims for fact in claim.given if not self._is_shown(fact))
        return [
            fact
            for fact, count in uses.items()
            if count > 1
            and (own := set(formulas.symbols_in([fact]))).isdisjoint(self._namesakes)
            and all(fact in claim.given for claim in claims if own <= claim.nodes)
        ]

    def _is_shown(self, fact: sp.Basic) -> bool:
        return bool(fact.is_Equality and fact.args in self._definitions)

    @cached_property
    def _symbols(self) -> list[sp.Basic]:
        claims = [step.claim for step in self.verification.outcomes if isinstance(step, Step)]
        return formulas.symbols_in(x for c in claims for x in (c.lhs, c.rhs, *c.given))

    @cached_property
    def _namesakes(self) -> set[sp.Basic]:
        """Symbols whose name means something else elsewhere, which each step must introduce."""
        uses = Counter((symbol.name, symbol.is_Matrix) for symbol in self._symbols)
        return {symbol for symbol in self._symbols if uses[symbol.name, symbol.is_Matrix] > 1}

    @cached_property
    def _definitions(self) -> set[tuple[sp.Basic | None, ...]]:
        """These are displayed where they are made, and not again under each step."""
        entries = self.verification.document.of(Definition)
        return {(e.lhs, e.rhs) for e in entries if isinstance(e.lhs, sp.Symbol | sp.MatrixSymbol)}

    def _part(self, entry: Entry) -> Part | None:
        match entry:
            case Heading():
                return Subheading(entry.text)
            case Plot() if not self.brief:
                return entry
            case Note():
                return _block(entry)
            case Definition() if not entry.id:
                return replace(_block(entry, "", _statement(entry)), label="Let")
            case Definition() | Cited():
                return _block(entry, self.verification[entry].status, _statement(entry))
            case Kernel():
                parts = _kernel(entry, self._standing)
                return replace(_block(entry, "", parts), label="Kernel", text=entry.doc)
            case Step() | Unread() | Assumed():
                return self._steps(entry, [entry], None)
            case Chain():
                return self._steps(entry, entry.lines, entry.whole)
            case Misprint():
                return self._misprint(entry)
        return None

    def _steps(self, entry: Entry, steps: Sequence[AnyStep], whole: Step | None) -> Block:
        lines = [self.verification[step] for step in steps]
        outcomes = lines + ([self.verification[whole]] if whole else [])
        printer = printer_of(outcomes)
        is_chain = len(outcomes) > 1
        parts = list(self._lines(printer, lines, tagged=is_chain))
        if isinstance(entry, Step):
            parts = _with_origin(printer, entry, parts)
        for outcome in outcomes:
            name = outcome.step.id if label_of(outcome.step) else f"Line {outcome.step.place.line}"
            if outcome.step is not entry and outcome.step.text:
                parts.append(Remark(name, outcome.step.text))
            if is_chain and outcome.exit_status:
                which = ", from end to end," if outcome.step is whole else ""
                parts.append(Remark(f"{name}{which} is {outcome.status}"))
            parts += findings(printer, outcome)
        parts += self._conditions(printer, outcomes)
        worst = min(outcomes, key=lambda outcome: outcome.exit_status or 4)
        block = replace(
            _block(entry, shown_status(worst, self.brief), parts), hint="; ".join(worst.hints)
        )
        return (
            replace(block, place=short_place(worst.step), is_fault=True)
            if worst.exit_status
            else block
        )

    def _misprint(self, misprint: Misprint) -> Block:
        printed, correction = (
            self.verification[s] for s in (misprint.printed, misprint.correction)
        )
        outcome = MisprintOutcome(misprint, printed, correction)
        printer = printer_of([printed, correction])
        parts: list[Aligned | Remark] = []
        for name, half in (("as transcribed", printed), ("corrected", correction)):
            if isinstance(half.step, Step):
                parts.append(formulas.display(printer, [half.step], [(name, half.status)]))
            else:
                parts.append(Remark(f"As transcribed it is {half.status}"))
            parts += findings(printer, half)
        parts += self._conditions(printer, [correction])
        block = _block(misprint, misprint_label(outcome), parts)
        return replace(block, is_fault=bool(outcome.exit_status))

    def _lines(
        self, printer: Printer, lines: list[Outcome], tagged: bool
    ) -> Iterator[Aligned | Remark]:
        """One display for each run of steps that continue each other."""
        steps: list[Step] = []
        tags: list[tuple[str, str]] = []
        for outcome in lines:
            step = outcome.step
            if steps and not (
                isinstance(step, Step) and formulas.shown_left(step) == steps[-1].right
            ):
                yield formulas.display(printer, steps, tags)
                steps, tags = [], []
            if isinstance(step, Step):
                steps.append(step)
                name = label_of(step) or f"line {step.place.line}"
                tags.append((name, shown_status(outcome, self.brief)) if tagged else ("", ""))
        if steps:
            yield formulas.display(printer, steps, tags)

    def _conditions(self, printer: Printer, outcomes: list[Outcome]) -> Iterator[Remark]:
        claims = [outcome.step.claim for outcome in outcomes if isinstance(outcome.step, Step)]
        given = dict.fromkeys(fact for claim in claims for fact in claim.given)
        stated = [fact for fact in given if not (self._is_shown(fact) or fact in self._standing)]
        own = formulas.declarations({s for c in claims for s in c.nodes & self._namesakes})
        if stated or own:
            yield Remark("Given", formulas=(*map(printer.doprint, stated), *own))
        yield from grounds(printer, outcomes, self.brief)


def _block(entry: Entry, status: str = "", parts: Iterable[Aligned | Remark] = ()) -> Block:
    return Block(label_of(entry), entry.text, short_place(entry), status, tuple(parts))


def _with_origin(
    printer: Printer, step: Step, display: list[Aligned | Remark]
) -> list[Aligned | Remark]:
    """A step with the call that derived a side.

    Two sides that are the same are shown once, as the value of their derivative if they are one.
    """
    origin = derived_as(step.place)
    if step.sign == "==" and step.left == step.right and (origin := origin or as_typed(step.place)):
        if step.asked is not None and differentiates(step.place):
            printer = formulas.printer_for([step.claim], step.asked)
            display = [formulas.equation(printer, printer.doprint(step.asked), step.right)]
        else:
            lines = break_lines(printer.doprint(step.right))
            rows = tuple(AlignedRow("", line) for line in lines)
            display = [Aligned(rows, value_of=origin)]
    return [*display, Remark("Derived as", source=origin)] if origin else display


def _statement(entry: Definition | Cited) -> Iterator[Aligned | Remark]:
    sides = [side for side in (entry.lhs, entry.rhs) if side is not None]
    printer = Printer(sides)
    if len(sides) == 2:
        yield formulas.equation(printer, printer.doprint(entry.lhs), entry.rhs)
    elif sides:
        yield Aligned(
            tuple(AlignedRow("", line) for line in break_lines(printer.doprint(sides[0])))
        )
    if origin := derived_as(entry.place):
        yield Remark("Derived as", source=origin)


def _kernel(kernel: Kernel, standing: Sequence[sp.Basic]) -> Iterator[Aligned | Remark]:
    """Each result in the user's names. One that is itself a name is followed by its formula."""
    names = {meaning: name for name, meaning in kernel.names}
    written = substitute(kernel.expr if kernel.written is None else kernel.written, names)
    formulas_of = {
        name: substitute(meaning, {part: own for part, own in names.items() if part != meaning})
        for name, meaning in kernel.names
    }
    printer = Printer([*kernel.args, written, *formulas_of.values(), *kernel.given])
    name = r"\mathtt{" + spell(kernel.name) + "}"
    call = name + bracket(", ".join(map(printer.doprint, kernel.args)))
    is_tuple = isinstance(written, sp.Tuple)
    for number, result in enumerate(written.args if is_tuple else [written], 1):
        left = f"{call}_{{{number}}}" if is_tuple else call
        if result in formulas_of:
            left, result = f"{left} = {printer.doprint(result)}", formulas_of[result]
        yield formulas.equation(printer, left, result)
    if stated := [fact for fact in kernel.given if fact not in standing]:
        yield Remark("Given", formulas=tuple(map(printer.doprint, stated)))
