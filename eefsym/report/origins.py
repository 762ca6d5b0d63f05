"""How a side was computed, in the words of the Python file that states the step."""

import ast
import linecache
from functools import lru_cache

from eefsym.derivation import Place


def as_typed(place: Place) -> str:
    """The side that a call to `step` or `let` computes, such as `ee.kl(p1, p0)`, or else ""."""
    if not place.file.endswith(".py"):
        return ""
    for call in _calls("".join(linecache.getlines(place.file))):
        if call.lineno <= place.line <= (call.end_lineno or 0) and len(call.args) > 1:
            return ast.unparse(call.args[1])
    return ""


@lru_cache(maxsize=1)
def _calls(source: str) -> list[ast.Call]:
    calls = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call))
    return [call for call in calls if getattr(call.func, "attr", "") in ("step", "let")]
