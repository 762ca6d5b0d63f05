"""How a side was computed, in the words of the Python file that states the step."""

import ast
import linecache
from functools import lru_cache

from eefsym.derivation import Place


def left_side_as_typed(place: Place) -> str:
    """The `lhs` of the call to `step` at a place, such as `ee.kl(p1, p0)`; or "" if none is."""
    if not place.file.endswith(".py"):
        return ""
    for call in _calls_to_step("".join(linecache.getlines(place.file))):
        if call.lineno <= place.line <= (call.end_lineno or 0) and len(call.args) > 1:
            return ast.unparse(call.args[1])
    return ""


@lru_cache(maxsize=1)
def _calls_to_step(source: str) -> list[ast.Call]:
    calls = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call))
    return [call for call in calls if getattr(call.func, "attr", "") == "step"]
