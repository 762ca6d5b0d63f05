"""NumPy: whole arrays at a time, with LAPACK for the factorisations."""

from typing import ClassVar

from eefsym.codegen.ir import Node
from eefsym.codegen.printers.base import (
    ARITHMETIC,
    WIDTH,
    Body,
    Syntax,
    all_names,
    call,
    wrapped,
)
from eefsym.codegen.printers.elementwise.numpy import numpy_kernel
from eefsym.codegen.printers.python import SYNTAX, PythonPrinter, returned
from eefsym.codegen.printers.scalar_syntax import NUMPY_FUNCTIONS
from eefsym.codegen.program import Program

_QUIET = '@np.errstate(all="ignore")'


class NumpyPrinter(PythonPrinter):
    title = "NumPy"
    summary = "Kernels for NumPy. Scalars broadcast, vectors are 1-D, and batch axes lead."
    runtime = ("vectorised.py", "lapack.py", "arrays.py")
    syntax: ClassVar[dict[str, Syntax]] = {
        **SYNTAX,
        **NUMPY_FUNCTIONS,
        "count": call("np.float64({})"),
        "to_complex": call("np.add({}, 0j)"),
        "plus": ARITHMETIC["add"],
        "subtract": ARITHMETIC["sub"],
    }

    def polynomial(self, body: Body, value: Node, x: str) -> str:
        name = body.scope.fresh("coefficients")
        rows = wrapped(f"{name} = ({', '.join(map(self.number, value.data))},)", WIDTH - 18)
        body.lines += [*rows[:-1], f"{rows[-1]}  # fmt: skip"]
        return f"_polynomial({x}, {name})"

    def kernel(self, program: Program) -> tuple[list[str], list[Node]]:
        if program.is_elementwise:
            return numpy_kernel(self, program)
        lines = [*self.arguments(program), self.batch(program)]
        steps, texts = self.computation(program, all_names(program))
        values = [
            f"_result({text}, batch{f', rank={result.rank}' * bool(result.rank)})"
            for text, result in zip(texts, program.results, strict=True)
        ]
        lines += [*steps, returned(program, values)]
        return [self.public(program, lines, _QUIET)], program.roots
