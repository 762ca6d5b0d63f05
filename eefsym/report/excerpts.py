"""The line of a source file that a step stands on, with the part at fault marked."""

import ast
import linecache
from contextlib import suppress

from eefsym.derivation import Place

_WIDTH = 100  # characters of a long line that are shown

# Which positional argument of a call holds the side that is claimed.
_CLAIMED = {"step": 2, "inequality": 3, "equals": 0, "at_most": 0, "at_least": 0, "tends_to": 0}


def excerpt(place: Place) -> list[str]:
    """The numbered line, and under it a row of marks if the part at fault is known."""
    linecache.checkcache(place.file)
    place = _claimed_side(place) if place.file.lower().endswith(".py") else place
    text = linecache.getline(place.file, place.line).rstrip().replace("\t", " ")
    if not text.strip():
        return []
    indent = len(text) - len(text.lstrip())
    start = max(indent, min(place.column - _WIDTH // 3, len(text) - _WIDTH))
    before, after = "..." * (start > indent), "..." * (start + _WIDTH < len(text))
    lines = [f"{place.line:>5} | {before}{text[start : start + _WIDTH]}{after}"]
    length = min(place.length, min(len(text), start + _WIDTH) - place.column)
    if length > 0 and place.column >= start:
        lines.append(f"{'':>5} | {' ' * (len(before) + place.column - start)}{'^' * length}")
    return lines


def _claimed_side(place: Place) -> Place:
    """In a Python file, the argument of the call on this line that holds the claimed side."""
    lines = linecache.getlines(place.file)
    with suppress(SyntaxError, ValueError):
        for call in ast.walk(ast.parse("".join(lines))):
            if not (isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute)):
                continue
            position = _CLAIMED.get(call.func.attr, len(call.args))
            if call.func.end_lineno == place.line and position < len(call.args):
                side = call.args[position]
                line = lines[side.lineno - 1].encode()  # the parser counts bytes
                end = side.end_col_offset if side.end_lineno == side.lineno else len(line)
                column, stop = (len(line[:offset].decode()) for offset in (side.col_offset, end))
                return Place(place.file, side.lineno, column, stop - column)
    return place
