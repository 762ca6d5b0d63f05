"""Verdicts as a compiler would print them: `file:line: status`, then indented details."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import sympy as sp

from eefsym.derivation import (
    Assumed,
    MisprintOutcome,
    Outcome,
    Place,
    Step,
    StepStatus,
    Unread,
    Verification,
)
from eefsym.errors import InputError
from eefsym.proof import Verdict
from eefsym.report.digits import all_digits
from eefsym.report.excerpts import excerpt
from eefsym.report.plain import plain
from eefsym.report.summary import count_of, label_of, misprint_label, written_values

_GREEN, _RED, _YELLOW, _GREY = 32, 31, 33, 2
_COLOURS: dict[str, int] = {
    "misprint": _GREEN,
    "misprint not confirmed": _RED,
    StepStatus.PROVED: _GREEN,
    StepStatus.REFUTED: _RED,
    StepStatus.ILL_FORMED: _RED,
    StepStatus.UNDECIDED: _YELLOW,
    StepStatus.UNREAD: _YELLOW,
    StepStatus.CONDITIONAL: _YELLOW,
    StepStatus.ASSUMED: _YELLOW,
}
# A printed line is cut at this many characters, which is about one screen.
_LONGEST_LINE = 2000
# A pasted declaration holds everywhere. An equation or a law would then prove the slip that it may
# have, a bold name would lose its shape, and a constant variable would have no covariances.
_UNFIT_TO_PASTE = re.compile(
    r"^given |\{\}\(|\\sim|^\\(mathbf|boldsymbol)\{.*: scalar$|^(\\\w+\{)*[d-z].*: constant$"
)
# These keep what is not a slip to about a screen each.
_QUESTIONS = 8
_OPEN_STEPS_SHOWN = 10
# A step that was read and did not follow is the likeliest to hide a slip.
_BY_DOUBT = (StepStatus.UNDECIDED, StepStatus.CONDITIONAL, StepStatus.UNREAD, StepStatus.ASSUMED)


def describe(
    outcome: Outcome | MisprintOutcome, verbose: bool = False, colour: bool = False
) -> str:
    """The lines for one step or misprint. `verbose` gives sides, givens and rules of every step."""
    place, status, label = heading_of(outcome)
    head = f"{_printable(str(relative_path(place.file)))}:{place.line}: {painted(status, colour)}"
    source = map(_printable, excerpt(place)) if outcome.exit_status else ()
    details = details_of(outcome, verbose)
    return _indented("\n".join([head + (label and f": {_printable(label)}"), *source]), details)


def describe_findings(verifications: Sequence[Verification], colour: bool = False) -> Iterator[str]:
    """What needs attention: every slip, after the most doubtful of the open steps."""
    outcomes = [o for each in verifications for o in each.steps + each.misprints if o.exit_status]
    left_open = [outcome for outcome in outcomes if not outcome.is_slip]
    shown = sorted(range(len(left_open)), key=lambda k: _rank(left_open[k]))[:_OPEN_STEPS_SHOWN]
    yield from (describe(left_open[k], colour=colour) for k in sorted(shown))
    if hidden := len(left_open) - len(shown):
        yield f"... and {count_of(hidden, 'more open step')}, which --verbose lists."
    # Slips come last, so that they are on the screen when the run ends.
    yield from (describe(outcome, colour=colour) for outcome in outcomes if outcome.is_slip)


def _rank(outcome: Outcome | MisprintOutcome) -> int:
    return _BY_DOUBT.index(outcome.status) if isinstance(outcome, Outcome) else 0


def heading_of(outcome: Outcome | MisprintOutcome) -> tuple[Place, str, str]:
    """Its place, its status and its author's label."""
    if isinstance(outcome, MisprintOutcome):
        return outcome.misprint.place, misprint_label(outcome), outcome.misprint.id
    return outcome.step.place, outcome.status, label_of(outcome.step)


@all_digits()
def details_of(outcome: Outcome | MisprintOutcome, verbose: bool = False) -> list[tuple[str, str]]:
    if isinstance(outcome, MisprintOutcome):
        return list(_misprint_details(outcome))
    return list(_details(outcome, verbose))


def painted(status: str, colour: bool, width: int = 0) -> str:
    word = f"{status:<{width}}"
    return f"\x1b[{_COLOURS.get(status, _GREY)}m{word}\x1b[0m" if colour else word


def describe_questions(verification: Verification) -> str:
    """The few declarations that the most conditional steps need, ready to paste; or nothing."""
    needs = (each for outcome in verification.steps for each in outcome.assumes)
    counts = Counter(each for each in needs if not _UNFIT_TO_PASTE.search(each))
    file = verification.document.file
    lines = ["", f"Where one of these is true, paste it into {file} to confirm its steps:", ""]
    for declaration, count in counts.most_common(_QUESTIONS):
        if len(declaration) < _LONGEST_LINE - 20:
            lines += [f"% {count} step{'s' * (count > 1)}", f"% eefsym: {declaration}"]
    return "\n".join(map(_printable, lines)) if lines[3:] else ""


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
    details += [("note", result.detail)] * bool(result.detail)
    return _indented(_printable(f"{file}: proved"), details)


def _indented(head: str, details: list[tuple[str, str]]) -> str:
    return "\n".join([head, *(f"    {name + ':':<16}{_printable(text)}" for name, text in details)])


def _details(outcome: Outcome, verbose: bool) -> Iterator[tuple[str, str]]:
    step, verdict = outcome.step, outcome.verdict
    if verbose and step.text:
        yield "says", step.text
    # An author reads an open step best in their own LaTeX, which is printed above.
    is_open_latex = isinstance(step, Step) and bool(step.source) and not outcome.is_slip
    shows_claim = outcome.exit_status and not is_open_latex
    # Of a wrong number, the two values below say more than the same as fractions.
    is_wrong_number = isinstance(step, Step) and step.rounded and written_values(outcome)
    if isinstance(step, Step) and (verbose or (shows_claim and not is_wrong_number)):
        yield "left", plain(step.left)
        if step.rounded or step.sign not in ("==", "->"):
            yield "relation", "rounds to" if step.rounded else step.sign
        yield "right", plain(step.right)
        if verbose and step.claim.given:
            yield "given", ", ".join(map(plain, step.claim.given))
    if isinstance(step, Unread | Assumed) and step.source and verbose:
        yield "source", step.source
    yield from _findings(outcome)
    if verdict and verdict.conditions and (verbose or not is_open_latex):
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
        yield "assumes", "% eefsym: " * (not _UNFIT_TO_PASTE.search(declaration)) + declaration
    for hint in outcome.hints:
        yield "hint", hint


def _with_decimals(value: sp.Basic) -> str:
    """A reader cannot tell at sight that log(16) and 2*log(2) differ."""
    is_opaque = value.is_number and not value.is_Matrix and value.has(sp.Function, sp.Pow)
    return f"{plain(value)} ({value.evalf(6)})" if is_opaque else plain(value)


def relative_path(file: str) -> Path:
    """The path from the current folder, if the file is under it."""
    path = Path(file)
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def _printable(text: str) -> str:
    """One line of bounded length, which cannot send commands to a terminal."""
    line = "".join(c if c.isprintable() else " " for c in text[:_LONGEST_LINE])
    return line + "..." * (len(text) > _LONGEST_LINE)
