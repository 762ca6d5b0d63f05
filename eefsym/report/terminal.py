"""Verdicts as a compiler would print them: `file:line: status`, then indented details."""

from collections.abc import Iterator
from pathlib import Path

import sympy as sp

from eefsym.derivation import Assumed, MisprintOutcome, Outcome, Place, Step, StepStatus, Unread
from eefsym.errors import InputError
from eefsym.proof import Verdict
from eefsym.report.digits import all_digits
from eefsym.report.plain import plain
from eefsym.report.summary import label_of, misprint_label, written_values

_GREEN, _RED, _YELLOW, _GREY = 32, 31, 33, 2
_COLOURS = {
    StepStatus.PROVED: _GREEN,
    StepStatus.REFUTED: _RED,
    StepStatus.ILL_FORMED: _RED,
    StepStatus.UNDECIDED: _YELLOW,
    StepStatus.UNREAD: _YELLOW,
    StepStatus.CONDITIONAL: _YELLOW,
    StepStatus.ASSUMED: _YELLOW,
}
_LONGEST_LINE = 2000


@all_digits()
def describe(
    outcome: Outcome | MisprintOutcome, verbose: bool = False, colour: bool = False
) -> str:
    """The lines for one step or misprint. `verbose` gives sides, givens and rules of every step."""
    if isinstance(outcome, MisprintOutcome):
        place, status, label = outcome.misprint.place, misprint_label(outcome), outcome.misprint.id
        details = list(_misprint_details(outcome))
        code = _RED if outcome.exit_status else _GREEN
    else:
        place, status, label = outcome.step.place, outcome.status, label_of(outcome.step)
        details = list(_details(outcome, verbose))
        code = _COLOURS.get(outcome.status, _GREY)
    word = f"\x1b[{code}m{status}\x1b[0m" if colour else status
    head = f"{_printable(_nearby(place))}: {word}" + (label and f": {_printable(label)}")
    return _indented(head, details)


def describe_declarations(file: Path, declarations: str) -> str:
    """The block that a LaTeX document lacks, ready to paste."""
    advice = f"{file} uses undeclared symbols. Paste these lines into it, and check each guess:"
    return "\n".join(map(_printable, ["", advice, "", *declarations.splitlines()]))


def describe_replay(file: Path, result: Verdict | InputError, verbose: bool) -> str:
    """The lines for one certificate: what it proves, or why it is rejected."""
    if isinstance(result, InputError) or not result:
        reason = result.cause if isinstance(result, InputError) else result.detail
        return _printable(f"{file}: rejected: {reason}")
    claim = result.claim
    details = (
        [("left", plain(claim.lhs)), ("relation", claim.relation), ("right", plain(claim.rhs))]
        if verbose
        else []
    )
    details += [("given", plain(fact)) for fact in claim.given if verbose]
    return _indented(_printable(f"{file}: proved"), details)


def _indented(head: str, details: list[tuple[str, str]]) -> str:
    return "\n".join([head, *(f"    {name + ':':<16}{_printable(text)}" for name, text in details)])


def _details(outcome: Outcome, verbose: bool) -> Iterator[tuple[str, str]]:
    step, verdict = outcome.step, outcome.verdict
    if verbose and step.text:
        yield "says", step.text
    if isinstance(step, Step) and (verbose or outcome.exit_status):
        yield "left", plain(step.left)
        if step.sign not in ("==", "->"):
            yield "relation", step.sign
        yield "right", plain(step.right)
        if verbose and step.claim.given:
            yield "given", ", ".join(map(plain, step.claim.given))
    if isinstance(step, Unread | Assumed) and step.source:
        yield "source", step.source
    yield from _findings(outcome)
    if verdict and verdict.conditions:
        yield "defined where", ", ".join(map(plain, verdict.conditions))
    if verbose and outcome.rules:
        yield "rules", "; ".join(outcome.rules)
    if verbose and outcome.using:
        yield "using", "; ".join(outcome.using) + " (not checked)"


def _misprint_details(outcome: MisprintOutcome) -> Iterator[tuple[str, str]]:
    yield "left", plain(outcome.misprint.correction.left)
    for name, half in (("as transcribed", outcome.printed), ("corrected", outcome.correction)):
        side = f"{plain(half.step.right)}  " if isinstance(half.step, Step) else ""
        yield name, f"{side}[{half.status}]"
        yield from _findings(half)


def _findings(outcome: Outcome) -> Iterator[tuple[str, str]]:
    verdict = outcome.verdict
    if verdict is not None and verdict.counterexample:
        pairs = verdict.counterexample.items()
        yield "counterexample", ", ".join(f"{plain(key)} = {plain(value)}" for key, value in pairs)
    if values := written_values(outcome):
        yield "there", f"left = {_with_decimals(values[0])}, right = {_with_decimals(values[1])}"
    if outcome.reason:
        yield "reason", outcome.reason
    for declaration in outcome.assumes:
        yield "assumes", f"% eefsym: {declaration}"
    for hint in outcome.hints:
        yield "hint", hint


def _with_decimals(value: sp.Basic) -> str:
    """A reader cannot tell at sight that log(16) and 2*log(2) differ."""
    is_opaque = value.is_number and not value.is_Matrix and value.has(sp.Function, sp.Pow)
    return f"{plain(value)} ({value.evalf(6)})" if is_opaque else plain(value)


def _nearby(place: Place) -> str:
    path = Path(place.file)
    if path.is_relative_to(Path.cwd()):
        path = path.relative_to(Path.cwd())
    return f"{path}:{place.line}"


def _printable(text: str) -> str:
    """One line of bounded length, which cannot send commands to a terminal."""
    line = "".join(c if c.isprintable() else " " for c in text[:_LONGEST_LINE])
    return line + "..." * (len(text) > _LONGEST_LINE)
