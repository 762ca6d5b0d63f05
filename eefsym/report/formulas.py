"""Steps and verdicts as displays and remarks."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import sympy as sp

from eefsym.algebra.claim import Claim, subexpressions
from eefsym.derivation import Step
from eefsym.errors import InputError
from eefsym.proof import Verdict
from eefsym.report.page import Aligned, AlignedRow, Remark
from eefsym.tex.printer import RELATIONS, Printer
from eefsym.tex.printer_lines import chain_rows
from eefsym.tex.printer_names import read_name

# The first that a symbol's assumptions imply says most about it.
_RANGES = (
    (("integer", "positive"), r"\in \{1, 2, \dots\}"),
    (("integer", "nonnegative"), r"\in \{0, 1, \dots\}"),
    (("integer",), r"\in \mathbb{Z}"),
    (("positive",), "> 0"),
    (("nonnegative",), r"\geq 0"),
    (("negative",), "< 0"),
    (("nonpositive",), r"\leq 0"),
    (("nonzero",), r"\neq 0"),
    (("real",), r"\in \mathbb{R}"),
)


class _ReportPrinter(Printer):
    def doprint(self, expr: sp.Basic) -> str:
        try:
            return super().doprint(expr)
        except (InputError, MemoryError):
            raise
        except Exception:  # a fault of SymPy's printer must not cost the other steps
            return r"\text{(cannot be shown)}"


def printer_for(claims: Iterable[Claim], *others: sp.Basic) -> Printer:
    parts = [part for claim in claims for part in (claim.lhs, claim.rhs, *claim.given)]
    return _ReportPrinter([*parts, *others])


def display(
    printer: Printer, steps: Sequence[Step], tags: Sequence[tuple[str, str]] = ()
) -> Aligned:
    """Steps that each continue the one before, with a (label, status) for each."""
    links = [(_sign(printer, step), printer.doprint(step.right)) for step in steps]
    return aligned(printer.doprint(shown_left(steps[0])), links, tags)


def equation(printer: Printer, left: str, right: sp.Basic) -> Aligned:
    return aligned(left, [("=", printer.doprint(right))], ())


def shown_left(step: Step) -> sp.Basic:
    """The left side as it is displayed: a limit is written on the arrow."""
    return step.left.args[0] if step.sign == "->" else step.left


def counterexample(
    printer: Printer, verdict: Verdict | None, values: Sequence[sp.Basic]
) -> Iterator[Remark]:
    """The instance at which a claim fails, and the `values` of its sides there."""
    if verdict is None or verdict.counterexample is None:
        return
    show = printer.doprint
    if verdict.counterexample:
        pairs = verdict.counterexample.items()
        yield Remark("Counterexample", formulas=tuple(f"{show(k)} = {show(v)}" for k, v in pairs))
    if values:
        sides = zip(("left", "right"), values, strict=True)
        texts = (rf"\text{{{side} side}} = {show(value)}" for side, value in sides)
        yield Remark("There", formulas=tuple(texts))


def symbols_in(exprs: Iterable[sp.Basic]) -> list[sp.Basic]:
    nodes = subexpressions(*exprs)
    return [node for node in nodes if isinstance(node, sp.Symbol | sp.MatrixSymbol)]


def declarations(symbols: Iterable[sp.Basic]) -> tuple[str, ...]:
    """Formulas such as `a, b > 0`, which give the range or the shape of each symbol."""
    groups: dict[str, list[str]] = defaultdict(list)
    for symbol in sorted(symbols, key=lambda s: (s.is_Matrix, not s.is_integer, s.name)):
        if kind := _kind(symbol):
            groups[kind].append(str(read_name(symbol.name, symbol.is_Matrix)))
    return tuple(f"{', '.join(dict.fromkeys(names))} {kind}" for kind, names in groups.items())


def _kind(symbol: sp.Basic) -> str:
    if symbol.is_Matrix:
        return r"\text{ of size } " + Printer(symbol.shape).size(symbol.shape)
    facts = symbol.assumptions0
    return next((text for needs, text in _RANGES if all(map(facts.get, needs))), "")


def _sign(printer: Printer, step: Step) -> str:
    if step.sign == "->":
        return rf"\overset{{{printer.approach(step.left)}}}{{\longrightarrow}}"
    return r"\approx" if step.rounded else RELATIONS[step.sign]


def aligned(
    first: str, links: Sequence[tuple[str, str]], tags: Sequence[tuple[str, str]]
) -> Aligned:
    rows: list[AlignedRow] = []
    for index, (*opening, last) in enumerate(chain_rows(first, links)):
        rows += [
            *(AlignedRow(*row) for row in opening),
            AlignedRow(*last, *(tags[index] if tags else ())),
        ]
    return Aligned(tuple(rows))
