"""A page as LaTeX. It is built from parsed formulas and escaped prose, never from users' source."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from importlib.resources import files

from eefsym import __version__
from eefsym.derivation import Plot
from eefsym.report import plots
from eefsym.report.escape import escape, typeset_note
from eefsym.report.excerpts import SourceLine
from eefsym.report.page import (
    LEGEND,
    NO_FINDINGS,
    Aligned,
    AlignedRow,
    Block,
    Estimates,
    Page,
    Part,
    Remark,
    Subheading,
)
from eefsym.tex.printer_lines import LINE_WIDTH, break_lines, width

SIGNATURE = "% Written by eefsym."  # The preamble starts with it too.
_COLOURS = {
    "good": ("proved", "agrees"),
    "bad": ("refuted", "ill-formed", "disagrees", "misprint not confirmed"),
    "open": ("undecided", "unread", "conditional", "assumed", "misprint"),
}
# TeX holds a whole align* in memory, twice.
_ROWS_PER_ALIGN = 100
_MAX_LISTED = 60  # on the first page


def to_latex(page: Page, figures: Mapping[Plot, str] | None = None) -> str:
    """A whole document. `figures` names the file that holds each plot."""
    preamble = (files("eefsym.report") / "templates/preamble.tex").read_text("utf-8")
    lines = [
        preamble,
        r"\begin{document}",
        rf"\noindent{{\LARGE {escape(page.title)}\par}}\medskip",
    ]
    if page.summary:
        lines += [rf"\noindent\textbf{{{escape(page.summary)}.}}\par"]
        lines += [rf"\remark{{}}{{{LEGEND} Checked by eefsym {__version__}.}}"]
        for remark in _front_matter(page):
            lines += _remark(remark)
    for section in page.sections:
        if len(page.sections) > 1:
            lines += ["", rf"\section*{{{escape(section.title)}}}"]
        if section.symbols:
            lines += _remark(Remark("Symbols", formulas=section.symbols))
        if section.given:
            lines += _remark(Remark("Given throughout", formulas=section.given))
        for part in section.parts:
            lines += ["", *_part(part, figures or {})]
    return "\n".join([*lines, "", r"\end{document}", ""])


def to_fragment(page: Page) -> str:
    """The displays alone, to go into a paper. They need only amsmath and amssymb.

    The last line of each step is numbered, and labelled `eq:` and the step's id.
    """
    lines, labels = [SIGNATURE], Counter[str]()
    for block in (block for block in page.blocks if not block.status.startswith("misprint")):
        for display in (part for part in block.parts if isinstance(part, Aligned)):
            rows = []
            if display.value_of:  # A fragment has no remarks to say what the formula is.
                call, _, models = display.value_of.partition(", where ")
                rows += [rf"  &\text{{with }}\texttt{{{escape(models)}}}, \notag"] * bool(models)
                rows.append(rf"  &\texttt{{{escape(call)}}} \notag")
                first, *rest = display.rows
                display = Aligned((replace(first, right="= " + first.right), *rest))
            for row in display.rows:
                name = row.label or (block.label if row is display.rows[-1] else "")
                label = re.sub(r"[^A-Za-z0-9.-]+", "-", name).strip("-")
                labels[label] += 1
                is_first = label and labels[label] == 1 and block.label not in ("Let", "Kernel")
                end = rf"\label{{eq:{label}}}" if is_first else r"\notag"
                rows.append(f"  {row.left} &{row.right} {end}")
            lines += [f"% Not proved: {escape(block.status)}"] * block.is_fault
            lines += [r"\begin{align}", " \\\\\n".join(rows), r"\end{align}"]
    return "\n".join([*lines, ""])


def _part(part: Part, figures: Mapping[Plot, str]) -> Iterator[str]:
    match part:
        case Subheading():
            yield rf"\{'sub' * (1 + bool(part.depth))}section*{{{escape(part.text)}}}"
        case Block():
            side = f"{escape(part.place)} {_status(part.status)}" if part.status else ""
            head = rf"\entry{{{escape(part.label)}}}{{{typeset_note(part.text)}}}{{{side}}}"
            yield head if part.needs_head else r"\bareentry"
            for item in part.parts:
                yield from _item(item)
            if part.slip_details:
                yield from _remark(Remark("As it was checked"))
                for item in part.slip_details:
                    yield from _item(item)
        case Plot():
            file = figures.get(part)
            image = (
                rf"\includegraphics[width=.7\linewidth]{{{file}}}"
                if file
                else escape(plots.MISSING)
            )
            yield rf"\plot{{{image}}}{{{escape(part.text)}}}"
        case Estimates():
            yield from _estimates(part)


def _item(item: Aligned | Remark | SourceLine) -> Iterator[str]:
    if isinstance(item, SourceLine):
        before, marked, after = map(_code, (item.before, item.marked, item.after))
        text = rf"{before}\textcolor{{bad}}{{\textbf{{{marked}}}}}{after}"
        yield rf"\remark{{Line {item.number}}}{{\texttt{{{text}}}}}"
    else:
        yield from _display(item) if isinstance(item, Aligned) else _remark(item)


def _code(source: str) -> str:
    """Source text, whose lines may break before any command."""
    words = (escape(word) for word in source.split(" "))
    return " ".join(words).replace(r"\textbackslash", r"\allowbreak\textbackslash")


def _display(display: Aligned) -> Iterator[str]:
    for start in range(0, len(display.rows), _ROWS_PER_ALIGN):
        rows = display.rows[start : start + _ROWS_PER_ALIGN]
        yield r"\begin{align*}"
        yield " \\\\\n".join(map(_row, rows))
        yield r"\end{align*}"


def _row(row: AlignedRow) -> str:
    right = rf"\fit{{{row.right}}}" if width(row.right) > LINE_WIDTH else row.right
    tag = f"{escape(row.label)} {_status(row.status)}".strip()
    return f"  {row.left} &{right}" + (tag and rf" \tag*{{\aside{{{tag}}}}}")


def _front_matter(page: Page) -> Iterator[Remark]:
    """The findings, the open steps by their status, and the contents."""
    findings = [f"{block.name} ({block.status})" for block in page.findings]
    yield Remark("Findings", _listed(findings) or NO_FINDINGS)
    for status in dict.fromkeys(block.status for block in page.left_open):
        names = dict.fromkeys(block.name for block in page.left_open if block.status == status)
        yield Remark(f"Left {status}", _listed(list(names)))
    titles = [section.title for section in page.sections]
    if not titles[1:]:
        titles = [each.text.rstrip(":.") for each in page.sections[0].subheadings]
    if titles:
        yield Remark("Contents", "; ".join(titles))


def _listed(names: list[str]) -> str:
    return ", ".join(names[:_MAX_LISTED]) + ", ..." * bool(names[_MAX_LISTED:])


def _remark(remark: Remark) -> Iterator[str]:
    formulas = (" ".join(f"${line}$" for line in break_lines(f)) for f in remark.formulas)
    source = remark.source and rf"\texttt{{{_code(remark.source)}}}"
    body = " ".join(filter(None, (typeset_note(remark.text), r",\quad ".join(formulas), source)))
    yield rf"\remark{{{escape(remark.label)}}}{{{body}}}"


def _estimates(table: Estimates) -> Iterator[str]:
    yield r"\subsection*{Monte Carlo}"
    yield rf"\remark{{}}{{{escape(table.caption)}}}"
    yield r"\estimate{\emph{Method}}{\emph{Kernel}}{\emph{Estimate}}{\emph{Error bar}}{}"
    for row in table.rows:
        if row.label:
            yield from _remark(Remark(row.label, row.case))
        marks = (row.offset, row.offset - row.spread, 2 * row.spread)
        bar = r"\errorbar" + "".join(f"{{{mark:.3f}}}" for mark in marks)
        cells = (
            row.method,
            row.kernel,
            rf"{row.estimate} $\pm$ {row.error}",
            bar,
            _status(row.status),
        )
        yield r"\estimate" + "".join(f"{{{cell}}}" for cell in cells)


def _status(status: str) -> str:
    colour = next((name for name, members in _COLOURS.items() if status in members), "black")
    return status and rf"\textcolor{{{colour}}}{{\textbf{{{status}}}}}"
