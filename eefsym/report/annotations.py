"""Findings as GitHub's workflow commands, which show beside the lines of a pull request."""

from eefsym.derivation import MisprintOutcome, Note, Outcome, Place
from eefsym.report.terminal import details_of, heading_of, relative_path

_IN_MESSAGE = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_IN_PROPERTY = _IN_MESSAGE | {":": "%3A", ",": "%2C"}


def annotation(outcome: Outcome | MisprintOutcome) -> str:
    """An error for a slip, and a warning for a step that is left open."""
    place, status, label = heading_of(outcome)
    message = "\n".join(f"{name}: {text}" for name, text in details_of(outcome)) or status
    level = "error" if outcome.is_slip else "warning"
    return _command(level, place, status + (label and f": {label}"), message)


def omission_annotation(note: Note) -> str:
    """A warning that something was passed over, such as a missing chapter."""
    return _command("warning", note.place, "not read", note.text)


def _command(level: str, place: Place, title: str, message: str) -> str:
    fields = {
        "file": relative_path(place.file).as_posix(),
        "line": str(place.line),
        "title": f"eefsym: {title}",
    }
    properties = ",".join(f"{name}={_escaped(text, _IN_PROPERTY)}" for name, text in fields.items())
    return f"::{level} {properties}::{_escaped(message, _IN_MESSAGE)}"


def _escaped(text: str, table: dict[str, str]) -> str:
    return "".join(table.get(c, c if c.isprintable() else " ") for c in text)
