"""Decide what a report says about a LaTeX document, under its own headings and numbers."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import groupby

from eefsym.derivation import AnyStep, Heading, Outcome, Step, Verification
from eefsym.report import formulas
from eefsym.report.excerpts import SourceLine, source_lines
from eefsym.report.page import Aligned, AlignedRow, Block, Part, Remark, Subheading
from eefsym.report.prose import marked_up
from eefsym.report.remarks import findings, grounds, printer_of, shown_status
from eefsym.report.summary import label_of, short_place
from eefsym.report.written import as_written

# A chain has the first of these statuses that any of its steps has.
_RANKS = "refuted ill-formed undecided unread conditional assumed proved definition cited".split()


def paper_parts(verification: Verification, brief: bool, is_alone: bool) -> Iterator[Part]:
    """The headings, and one block for each chain of relations or each run of definitions.

    If the document `is_alone` in its report, the lines of its main file need no file name.
    """
    document = verification.document
    levels = sorted({heading.level for heading in document.of(Heading)})
    for _, entries in groupby(document.entries, lambda entry: isinstance(entry, Heading)):
        part = replace(document, entries=tuple(entries))
        for heading in part.of(Heading):
            text = heading.text.replace("---", "\N{EM DASH}").replace("--", "\N{EN DASH}")
            yield Subheading(text, levels.index(heading.level))
        chains = _chains(verification[step] for step in part.steps)
        for are_definitions, run in groupby(chains, _is_definition):
            for group in [list(run)] if are_definitions else ([chain] for chain in run):
                block = _block(group, brief)
                file, _, line = block.place.rpartition(":")
                is_main = is_alone and file == document.file.name
                yield replace(block, place=f"line {line}") if is_main else block


def _chains(outcomes: Iterable[Outcome]) -> list[list[Outcome]]:
    """The steps in runs, in which each starts from the side at which the one before ends."""
    chains: list[list[Outcome]] = []
    end = None
    for outcome in outcomes:
        sides = _sides(outcome)
        if not (sides and sides[0] == end):
            chains.append([])
        chains[-1].append(outcome)
        end = sides[2] if sides else None
    return chains


def _is_definition(chain: list[Outcome]) -> bool:
    return all(outcome.status == "definition" and _sides(outcome) for outcome in chain)


def _sides(outcome: Outcome) -> tuple[str, str, str] | None:
    return as_written(getattr(outcome.step, "source", ""))


def _block(chains: list[list[Outcome]], brief: bool) -> Block:
    outcomes = [outcome for chain in chains for outcome in chain]
    numbers = list(dict.fromkeys(filter(None, (label_of(each.step) for each in outcomes))))
    # A number that all the steps share stands once, at the head of the block.
    name = _name if numbers[1:] else _line
    tags = {each.step: (name(each), shown_status(each, brief)) for each in outcomes if outcomes[1:]}
    rows = tuple(row for chain in chains for row in _rows(chain, tags))
    parts: list[Aligned | Remark | SourceLine] = [Aligned(rows)] if rows else []
    for outcome in outcomes:
        if outcome.is_slip or not parts:
            parts += source_lines(outcome.step.place)
        for remark in findings(printer_of([outcome]), outcome) if outcome.is_slip else ():
            parts.append(replace(remark, text=marked_up(remark.text)))
    parts += [*_reasons(outcomes), *_assumptions(outcomes)]
    checked = {outcome.step: tuple(_as_checked(outcome)) for outcome in outcomes if not brief}
    slips = [outcome.step for outcome in outcomes if outcome.is_slip]
    worst = min(outcomes, key=lambda outcome: _RANKS.index(outcome.status))
    return Block(
        label=label_of(worst.step)
        if worst.is_slip
        else " to ".join(numbers[:1] + numbers[1:][-1:]),
        text="",
        place=short_place((worst if worst.exit_status else outcomes[0]).step),
        status=shown_status(worst, brief),
        parts=tuple(dict.fromkeys(parts)),
        is_fault=bool(worst.exit_status),
        details=tuple(part for own in checked.values() for part in own),
        slip_details=tuple(part for step in slips for part in checked.get(step, ())),
        hint=marked_up("; ".join(worst.hints) or worst.reason * worst.is_slip),
    )


def _reasons(outcomes: list[Outcome]) -> Iterator[Remark]:
    """Why steps of a block are left open, each reason once with its lines."""
    lines: dict[str, dict[int, None]] = defaultdict(dict)
    for outcome in outcomes:
        if outcome.reason and not outcome.is_slip:
            lines[outcome.reason][outcome.step.place.line] = None
    for reason, own in lines.items():
        where = f", line{'s' * (len(own) > 1)} {', '.join(map(str, own))}"
        yield Remark("Reason" + where * (len(outcomes) > 1), marked_up(reason))


def _assumptions(outcomes: list[Outcome]) -> Iterator[Remark]:
    """What the conditional steps of a block assume, typeset, and each once with its lines."""
    lines: dict[str, dict[int, None]] = defaultdict(dict)
    for outcome in outcomes:
        for declaration in outcome.assumes:
            lines[declaration][outcome.step.place.line] = None
    for own, declarations in groupby(lines, lambda each: list(lines[each])):
        label = "Assumes"
        if outcomes[1:]:
            numbers = ", ".join(map(str, own))
            label = f"Lines {numbers} assume" if own[1:] else f"Line {numbers} assumes"
        properties, equations = [], []
        for declaration in declarations:
            is_given = declaration.startswith("given ")
            if sides := is_given and as_written(declaration.removeprefix("given ")):
                equations.append(" ".join(sides))
            else:
                properties.append(marked_up(declaration))
        yield Remark(label, "; ".join(properties), tuple(equations))


def _rows(chain: list[Outcome], tags: Mapping[AnyStep, tuple[str, str]]) -> Iterator[AlignedRow]:
    """Where a block has several steps, each is tagged with its own place and status."""
    if relations := list(filter(None, map(_sides, chain))):
        own = [tags[outcome.step] for outcome in chain if tags]
        links = [(sign, right) for _, sign, right in relations]
        yield from formulas.aligned(relations[0][0], links, own).rows


def _line(outcome: Outcome) -> str:
    return f"line {outcome.step.place.line}"


def _name(outcome: Outcome) -> str:
    return f"{_line(outcome)} {label_of(outcome.step)}".strip()


def _as_checked(outcome: Outcome) -> Iterator[Aligned | Remark]:
    """The claim that the reader made of a relation."""
    step = outcome.step
    if not isinstance(step, Step):
        return
    printer = printer_of([outcome])
    yield formulas.display(printer, [step], [(_name(outcome), "")])
    if step.text:
        yield Remark("Follows", step.text)
    ranges = formulas.declarations(formulas.symbols_in([step.left, step.right]))
    if given := (*ranges, *map(printer.doprint, step.claim.given)):
        yield Remark("Given", formulas=given)
    yield from grounds(printer, [outcome], brief=False)
