"""The first pass of a NumPy kernel from `lambdify`, arranged for long arrays.

It takes the steps of the generated source, and so gives the same bits. But each step writes into
one of a few rows of scratch memory, which stay in the cache, and the steps for a side of a choice
are skipped if no point of the block takes that side.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cache, reduce
from typing import Any

import numpy as np
import scipy

from eefsym.codegen.ir import Op, Routine, node, rewrite, variable, walk
from eefsym.codegen.printers.base import Body, indented
from eefsym.codegen.printers.elementwise.numpy import block_pass
from eefsym.codegen.printers.numpy import NumpyPrinter
from eefsym.codegen.program import Program

# Shorter arrays stay in the cache anyway.
_LONG = 4096
# A few rows of this many doubles fit the second-level cache.
_BLOCK = 32000
_IN_ROWS = ("real", "bool")
_OPERATORS = {
    **{"add": "add", "sub": "subtract", "mul": "multiply", "truediv": "divide"},
    **{"lt": "less", "le": "less_equal", "gt": "greater", "ge": "greater_equal"},
    **{"eq": "equal", "ne": "not_equal", "and": "logical_and", "or": "logical_or"},
    **{"neg": "negative", "abs": "absolute"},
}

Region = tuple[tuple[Op, bool], ...]
"""Steps that are needed only if each of these conditions has its truth value at some point."""


def run_in_place(program: Program, names: dict[str, Any]) -> None:
    """Give a loaded module of one elementwise kernel a quicker `_blockwise`."""
    if not (plain := names.get("_blockwise")):
        return
    routines = (block_pass(program, index) for index in range(len(program.values)))
    firsts = {names[f"_{first.name}"]: first for first in routines}

    @cache
    def version(first: Routine, *are_arrays: bool) -> Callable[..., Any]:
        arrays = {x for x, is_array in zip(first.params, are_arrays, strict=True) if is_array}
        scope = names | {"_rows": _rows}
        exec(compile(_Steps(first, arrays).source(), "<eefsym kernel>", "exec"), scope)
        return scope["run"]

    def blockwise(compute: Any, *args: Any, mend: Any = None) -> Any:
        shapes = {x.shape for x in args if x.ndim}
        is_shared = len(shapes) == 1
        shape = shapes.pop() if is_shared else shapes and _common_shape(program, args)
        if not shape:
            value, in_doubt = compute(*args) if mend else (compute(*args), False)
            return plain(mend, *args) if in_doubt else np.float64(value)
        if is_shared and len(shape) == 1 and 0 < shape[0] < _LONG:
            # Cutting a short array into blocks would take as long as a dozen operations on it.
            values = np.empty(shape)
            values[:], in_doubt = compute(*args) if mend else (compute(*args), False)
            if in_doubt is False or not np.count_nonzero(in_doubt):
                return values
        if (size := math.prod(shape)) < _LONG or compute not in firsts:
            return plain(compute, *args, mend=mend)
        flat = [np.broadcast_to(x, shape).ravel() if x.ndim else x for x in args]
        # Blocks are of one length, so the last may overlap the one before it by a few points.
        length = min(size, math.ceil(size / math.ceil(size / _BLOCK) / 8) * 8)
        values, starts = np.empty(size), [*range(0, size - length, length), size - length]
        run = version(firsts[compute], *(x.ndim > 0 for x in args))
        if doubted := run(values, starts, length, *flat):
            at = np.concatenate(doubted)
            values[at] = plain(mend, *(x[at] if x.ndim else x for x in flat))
        return values.reshape(shape)

    names["_blockwise"] = blockwise


def _common_shape(program: Program, args: tuple[Any, ...]) -> tuple[int, ...]:
    """NumPy's own error would number the arguments, where this one names them."""
    try:
        return np.broadcast_shapes(*{x.shape for x in args})
    except ValueError:
        named = zip(program.params, args, strict=True)
        listed = ", ".join(f"{param.name} {x.shape}" for param, x in named if x.ndim)
        raise ValueError(f"the shapes do not broadcast: {listed}") from None


def _rows(count: int, length: int, dtype: type) -> np.ndarray:
    """Each starts on a line of the cache. NumPy's own arrays need not, which slows every store."""
    width = -(-length * np.dtype(dtype).itemsize // 64) * 64
    memory = np.empty(count * width + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + count * width].reshape(count, width).view(dtype)[:, :length]


def _in_single_steps(value: Op) -> Op:
    if value.op == "polynomial":
        (x,), (top, *middle, last) = value.args, value.data
        total = reduce(lambda t, c: node("mul", node("add", t, c), x), middle, node("mul", top, x))
        return node("add", total, last)
    return value.args[0] if value.op == "let" else value


class _Steps:
    """The source of a function that fills `values` block by block, and lists the points in doubt.

    Of the routine's parameters, `arrays` are as long as the values, and the others are numbers.
    """

    def __init__(self, first: Routine, arrays: set[Op]) -> None:
        self._body = rewrite([first.body], _in_single_steps)[first.body]
        self._names = {param: variable(f"x{index}") for index, param in enumerate(first.params)}
        self._params = {self._text(x): x in arrays for x in first.params}
        order = list(walk(self._body))
        self._uses = Counter(arg for value in order for arg in value.args)
        self._varying = set(arrays)
        for value in order:
            if not self._varying.isdisjoint(value.args):
                self._varying.add(value)
        self._regions = _regions(order, self._varying)
        self._value, *self._doubts = self._body.args if self._body.op == "pack" else [self._body]
        self._once: list[str] = []
        self._rows: dict[str, list[str]] = defaultdict(list)
        self._free: dict[str, list[str]] = defaultdict(list)

    def source(self) -> str:
        arrays = [x for x, is_array in self._params.items() if is_array]
        steps = [f"{x} = all_{x}[start : start + length]" for x in ["values", *arrays]]
        steps += [line for x in [*self._doubts, self._value] for line in self._lines(x, ())]
        if (value := self._text(self._value)) != "values":
            steps.append(f"values[...] = {value}")
        for doubt in self._doubts:
            text = self._text(doubt)
            at = f"{text}.nonzero()[0]" if doubt in self._varying else "np.arange(length)"
            steps.append(f"if np.count_nonzero({text}): doubted.append(start + {at})")
        rows = [
            f"{', '.join(names)}, = _rows({len(names)}, length, {kind.replace('real', 'float')})"
            for kind, names in self._rows.items()
        ]
        loop = ["doubted = []", "for start in starts:", *indented(steps), "return doubted"]
        params = ", ".join(f"all_{x}" if x in arrays else x for x in self._params)
        head = f"def run(all_values, starts, length, {params}):"
        return "\n".join([head, *indented([*rows, *self._once, *loop])])

    def _text(self, value: Op) -> str:
        return Body(NumpyPrinter(), [], []).text(self._names.get(value, value))

    def _lines(self, root: Op, region: Region) -> Iterator[str]:
        """The steps of this region that lead to a value. Each brings the regions that it opens."""
        for value in walk(root, below=lambda part: () if part in self._names else part.args):
            if value in self._names or value.op in ("const", "table"):
                continue
            if self._regions[value] != region:
                continue
            for side, wanted in _sides(value, self._varying):
                inner = (*region, (value, wanted))
                if self._regions[side] == inner:
                    test = "np.count_nonzero({})" + ("" if wanted else " < length")
                    yield f"if {test.format(self._text(value.args[0]))}:"
                    yield from indented([*self._lines(side, inner)] or ["pass"])
            yield from self._step(value)

    def _step(self, value: Op) -> list[str]:
        args = [self._names.get(arg, arg) for arg in value.args]
        step = node(value.op, *args, kind=value.kind, data=value.data)
        body = Body(NumpyPrinter(), [], [step])
        text = body.text(step)
        if value.op in _OPERATORS:
            text = f"np.{_OPERATORS[value.op]}({', '.join(map(self._text, value.args))})"
        if value not in self._varying or value.kind not in _IN_ROWS:
            # A tuple may hold the rows of its operands, so those are never used again.
            self._names[value] = variable(name := f"v{len(self._names)}")
            lines = [*body.lines, f"{name} = {text}"]
            self._once += [] if value in self._varying else lines
            return lines if value in self._varying else []
        for arg in value.args:
            self._uses[arg] -= 1
            if not self._uses[arg] and (name := self._text(arg)) in self._rows.get(arg.kind, ()):
                self._free[arg.kind].append(name)
        name = "values" if value is self._value else self._row(value.kind)
        self._names[value] = variable(name)
        store = f"{text[:-1]}, out={name})" if _is_ufunc(text) else f"{name}[...] = {text}"
        return [*body.lines, store]

    def _row(self, kind: str) -> str:
        if self._free[kind]:
            return self._free[kind].pop()
        self._rows[kind].append(f"{kind}{len(self._rows[kind])}")
        return self._rows[kind][-1]


def _sides(value: Op, varying: set[Op]) -> list[tuple[Op, bool]]:
    """The operands that count only where the first has a truth value. A stale row does no harm."""
    truths = {"select": (True, False), "and": (True,)}.get(value.op, ())
    return [
        (side, truth)
        for side, truth in zip(value.args[1:], truths, strict=False)
        if side in varying and value.args[0] in varying and side.kind in _IN_ROWS
    ]


def _regions(order: list[Op], varying: set[Op]) -> dict[Op, Region]:
    """For each value, the innermost region that holds all its uses."""
    regions: dict[Op, Region] = {order[-1]: ()}
    for value in reversed(order):
        sides = _sides(value, varying)
        uses = [(side, (*regions[value], (value, truth))) for side, truth in sides]
        others = [arg for i, arg in enumerate(value.args) if not i or arg not in dict(sides)]
        for arg, region in [*uses, *((arg, regions[value]) for arg in others)]:
            known = regions.get(arg, region)
            shared = next((i for i, step in enumerate(known) if region[i : i + 1] != (step,)), None)
            regions[arg] = known[:shared] if arg in varying else ()
    return regions


def _is_ufunc(text: str) -> bool:
    """Whether this is one call of a function that takes `out`."""
    if not (call := re.fullmatch(r"(np|scipy\.special)\.(\w+)\([^()]*\)", text)):
        return False
    return isinstance(getattr(np if call[1] == "np" else scipy.special, call[2]), np.ufunc)
