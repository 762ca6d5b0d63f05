"""Remove each guard of the checker in turn: `python -m tests.benchmarks.mutate_guards [NAME]`.

A guard is a `require`, one of the conditions that it joins, the kinds that `known` asks for, a
recorded divisor, a `raise`, or the test that makes a sign or a `zip` strict. The function that
holds it is recompiled without it, in this process. Then the tests that name that function are run,
or else those of its file. A guard that no test misses is printed, and makes the exit status 1.
With NAME, only the functions whose file or name contains it are tried.
"""

import ast
import copy
import importlib
import re
import sys
from functools import reduce
from pathlib import Path
from types import CodeType

import pytest
from _pytest.runner import runtestprotocol

ROOT = Path(__file__).parents[2]
CHECKER, TESTS = ROOT / "eefsym/proof/checker", ROOT / "tests/proof/checker"
FILES = {
    **dict.fromkeys(sorted(CHECKER.glob("rules/*.py")), "test_rules"),
    CHECKER / "context.py": "test_rules",
    CHECKER / "hints.py": "test_hints",
    CHECKER / "script.py": "test_script",
}


def weakened(condition):
    """The condition without one of the parts that it joins by `and` or by a chain."""
    match condition:
        case ast.BoolOp(ast.And(), parts):
            for k in range(len(parts)):
                yield ast.BoolOp(ast.And(), [*parts[:k], ast.Constant(True), *parts[k + 1 :]])
        case ast.Compare(first, operators, others) if len(operators) > 1:
            links = zip([first, *others], operators, others, strict=False)
            chain = [ast.Compare(left, [op], [right]) for left, op, right in links]
            yield from weakened(ast.BoolOp(ast.And(), chain))
        case ast.Call(ast.Name("all") as name, [ast.GeneratorExp(each, loops)]):
            for weaker in weakened(each):
                yield ast.Call(name, [ast.GeneratorExp(weaker, loops)], [])


def replacements(node):
    """What stands in place of a node once a guard in it is gone."""
    match node:
        case ast.Call(ast.Name("require") as name, [condition]):
            yield ast.Constant(None)
            yield from (ast.Call(name, [weaker], []) for weaker in weakened(condition))
        case ast.Call(ast.Name("known"), [fact, *_]):
            yield ast.Attribute(fact, "poly", ast.Load())
        case ast.Call(ast.Attribute(attr="divide_by" | "defined"), [value]):
            yield value
        case ast.Call(ast.Name("_natural"), [value]):
            yield value
        case ast.Call(ast.Attribute(ast.Attribute(attr="divisors"), "append")):
            yield ast.Constant(None)
        case ast.Call(ast.Name("zip") as name, args, [_]):
            yield ast.Call(name, args, [])
        case ast.keyword("strict", value) if not isinstance(value, ast.Constant):
            yield ast.keyword("strict", ast.Constant(True))
            yield from (ast.keyword("strict", weaker) for weaker in weakened(value))
        case ast.Raise():
            yield ast.Pass()


def mutants(path):
    """For each guard in a file: its function, the code without the guard, and a description."""
    module = importlib.import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
    for top in ast.parse(path.read_text(encoding="utf-8")).body:
        is_class = isinstance(top, ast.ClassDef)
        for tree in top.body if is_class else [top]:
            if not isinstance(tree, ast.FunctionDef):
                continue
            function = reduce(getattr, [top.name] * is_class + [tree.name], module)
            for node in ast.walk(tree):
                for other in replacements(node):
                    changed = copy.deepcopy(tree, {id(node): other})
                    code = compile(ast.unparse(changed), path, "exec")
                    [body] = [part for part in code.co_consts if isinstance(part, CodeType)]
                    place = f"{path.relative_to(ROOT)}:{node.lineno}"
                    yield function, body, f"{place}: {ast.unparse(node)} -> {ast.unparse(other)}"


def fails(item):
    return any(report.failed for report in runtestprotocol(item, log=False))


class Mutation:
    """A pytest plugin that runs the collected tests once for each guard."""

    def __init__(self, wanted):
        self.wanted, self.tried, self.missed = wanted, 0, []

    def pytest_runtestloop(self, session):
        passing = set()
        for path, test_file in FILES.items():
            items = [item for item in session.items if item.path.stem == test_file]
            for function, code, description in mutants(path):
                if self.wanted not in f"{path.name} {function.__name__}":
                    continue
                names_it = re.compile(rf"\[{function.__name__}\]|test_(an_)?{function.__name__}_")
                tests = [item for item in items if names_it.search(item.name)] or items
                original, function.__code__ = function.__code__, code
                witness = next(filter(fails, tests), None)
                function.__code__ = original
                if witness is None:
                    self.missed.append(description)
                elif witness not in passing:
                    assert not fails(witness), f"{witness.name} fails with every guard in place"
                    passing.add(witness)
                self.tried += 1
        return True


def main():
    mutation = Mutation("".join(sys.argv[1:]))
    status = pytest.main([str(TESTS), "-qq", "--tb=no"], [mutation])
    print(*mutation.missed, sep="\n")
    print(f"{mutation.tried - len(mutation.missed)} of {mutation.tried} removals fail a test")
    return status or int(bool(mutation.missed))


if __name__ == "__main__":
    sys.exit(main())
