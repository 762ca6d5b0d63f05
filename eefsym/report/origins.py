"""How a side was computed, in the words of the Python file that states the step."""

import ast
import linecache
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

import eefsym
from eefsym.algebra import constructors
from eefsym.derivation import Place

# The public names that compute a formula or a law. The others only write down what they are given.
_TOOLS = frozenset(dir(eefsym)) - {*vars(constructors), "Derivation", "MatrixFunction"}
_STATING = ("step", "let")
_LONGEST_MODEL = 200  # characters of the formula behind one name


def derived_as(place: Place) -> str:
    """The first side of a step or a `let` that a tool computes, such as `ee.kl(p1, p0)`, or "".

    `best.argmax` says nothing of the model, so `best` is replaced by the call that made it. The
    names in that call are then spelt out, as in `ee.diff(cost, x), where cost = x.T * x`.
    """
    source = _source_at(place)
    for typed in source.sides(place.line):
        name, dot, attribute = typed.partition(".")
        is_result = source.values.get(name, "").startswith(source.tools)
        side = source.values[name] + dot + attribute if is_result else typed
        if side.startswith(source.tools):
            return side + _models_in(side, source.values)
    return ""


def as_typed(place: Place) -> str:
    """The left side of a step as its file spells it, or "" if that is not known."""
    return next(_source_at(place).sides(place.line), "")


def differentiates(place: Place) -> bool:
    """Whether the left side of a step is itself a call of `diff`."""
    side = as_typed(place)
    if not side.startswith(_source_at(place).tools):
        return False
    call = ast.parse(side, mode="eval").body
    return isinstance(call, ast.Call) and ast.unparse(call.func).rpartition(".")[2] == "diff"


class _PythonSource:
    """`tools` are the ways in which a call of a tool starts in this file, such as `ee.diff(`.

    `values` are the names that stand for one formula, or for one result of a tool.
    """

    def __init__(self, text: str) -> None:
        nodes = list(ast.walk(ast.parse(text)))
        calls = (node for node in nodes if isinstance(node, ast.Call))
        self.steps = [call for call in calls if getattr(call.func, "attr", "") in _STATING]
        self.tools = tuple(f"{name}(" for name in _names_of_tools(nodes))
        stores = Counter(
            n.id for n in nodes if isinstance(n, ast.Name) and type(n.ctx) is ast.Store
        )
        stores.update(node.arg for node in nodes if isinstance(node, ast.arg))
        self.values = {}
        for node in (node for node in nodes if isinstance(node, ast.Assign)):
            name, value = ast.unparse(node.targets[0]), ast.unparse(node.value)
            is_formula = isinstance(node.value, ast.BinOp) and len(value) <= _LONGEST_MODEL
            is_result = isinstance(node.value, ast.Call) and value.startswith(self.tools)
            if stores[name] == 1 and (is_formula or is_result):
                self.values[name] = value

    def sides(self, line: int) -> Iterator[str]:
        here = (call for call in self.steps if call.lineno <= line <= (call.end_lineno or 0))
        return map(ast.unparse, next((call.args[1:3] for call in here), []))


def _source_at(place: Place) -> _PythonSource:
    return _parsed("".join(linecache.getlines(place.file)) if place.file.endswith(".py") else "")


_parsed = lru_cache(maxsize=1)(_PythonSource)


def _names_of_tools(nodes: list[ast.AST]) -> Iterator[str]:
    packages = {"ee", "eefsym"}  # A notebook has its imports in another cell.
    for node in nodes:
        if isinstance(node, ast.Import):
            packages |= {
                each.asname for each in node.names if each.name == "eefsym" and each.asname
            }
        elif isinstance(node, ast.ImportFrom) and node.module == "eefsym":
            yield from (each.asname or each.name for each in node.names if each.name in _TOOLS)
    yield from (f"{package}.{tool}" for package in packages for tool in _TOOLS)


def _models_in(side: str, values: dict[str, str]) -> str:
    names = (node.id for node in ast.walk(ast.parse(side)) if isinstance(node, ast.Name))
    models = [f"{name} = {values[name]}" for name in dict.fromkeys(names) if name in values]
    return f", where {'; '.join(models)}" if models else ""
