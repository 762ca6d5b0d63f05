"""NumPy: whole arrays at a time, with LAPACK for the factorisations."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
import scipy

from eefsym.codegen.ir import Kind, Op, Routine
from eefsym.codegen.linalg.primitives import as_arrays
from eefsym.codegen.linalg.values import operation
from eefsym.codegen.printers.base import (
    ARITHMETIC,
    NAME,
    OR,
    PRODUCT,
    WIDTH,
    Body,
    Syntax,
    all_names,
    attribute,
    call,
    infix,
    wrapped,
)
from eefsym.codegen.printers.elementwise.numpy import bare_function, numpy_kernel
from eefsym.codegen.printers.python import SYNTAX, PythonPrinter, returned
from eefsym.codegen.printers.scalar_syntax import NUMPY_FUNCTIONS, numpy_spelling
from eefsym.codegen.program import Program

_QUIET = '@np.errstate(all="ignore")'
_NEW_ARRAYS = frozenset(
    "add sub mul truediv neg plus subtract matmul matvec solve_lower solve_upper lu_solve mirror "
    "scale add_diagonal".split()
)
ON_HOST = ("vectorised.py", "decimals.py", "arrays.py")
"""The runtime that a scalar kernel needs, and so a second pass of JAX or PyTorch too."""


class NumpyPrinter(PythonPrinter):
    title = "NumPy"
    summary = "Kernels for NumPy. Scalars broadcast, vectors are 1-D, and batch axes lead."
    runtime: ClassVar[tuple[str, ...]] = (*ON_HOST, "lapack.py", "layout.py")
    has_batches = True
    polynomial_helper: ClassVar[str] = "_polynomial"
    syntax: ClassVar[dict[str, Syntax]] = {
        **SYNTAX,
        **NUMPY_FUNCTIONS,
        "count": call("np.float64({})"),
        "to_complex": call("np.add({}, 0j)"),
        "plus": ARITHMETIC["add"],
        "subtract": ARITHMETIC["sub"],
        "hadamard": ARITHMETIC["mul"],
        "matmul": infix("@", PRODUCT),
        "transpose": attribute("{}.mT"),
        "at_ij": ("{}", NAME, (NAME,)),
        "at_i": ("{}", NAME, (NAME,)),
        "at_ji": attribute("{}.mT"),
        "at_j": attribute("{}.mT"),
        "at_ii": attribute("{}.diagonal(0, -2, -1)[..., None]"),
        "at_jj": attribute("{}.diagonal(0, -2, -1)[..., None, :]"),
        "row_number": call("np.arange(float({}.shape[-2]))[:, None]"),
        "lift": call("np.asarray({})[..., None, None]"),
        "where": call("np.where({}, {}, {})"),
        "sum_of_rows": attribute("{}.sum(-1)[..., None]"),
        "product_of_rows": attribute("{}.prod(-1)[..., None]"),
        "product_of_all": attribute("{}.prod(-1).prod(-1)"),
        "largest_of_rows": call("np.amax({}, -1, initial=-np.inf)[..., None]"),
        "largest_of_all": call("np.amax({}, (-2, -1), initial=-np.inf)"),
        "matrix_power": call("np.linalg.matrix_power({}, {})"),
        "to_size": call("_whole({})"),
        "ever": call("np.count_nonzero({})"),
        "never": ("not np.count_nonzero({})", OR, ()),
    }

    def prepared(self, program: Program) -> Program:
        return as_arrays(program, self.has)

    def declaration(self, name: str, kind: Kind, text: str) -> str:
        """It may start as one value, and become an array."""
        return f"{name}: Any = {text}"

    def spelling(self, value: Op) -> Syntax | None:
        return numpy_spelling(value) or super().spelling(value)

    def polynomial(self, body: Body, value: Op, x: str) -> str:
        name = body.scope.fresh("coefficients")
        body.lines += wrapped(f"{name} = ({', '.join(map(self.number, value.data))},)", WIDTH - 8)
        return f"{self.polynomial_helper}({x}, {name})"

    def function(self, routine: Routine) -> Callable[..., Any]:
        """A scalar routine, ready to call on arrays."""
        code = "\n".join(map(self.routine, self.routines_for(routine(*routine.params))))
        namespace = {"np": np, "scipy": scipy, "Any": Any}
        exec("\n".join([*self.library.needed_by(code), code]), namespace)
        return np.errstate(all="ignore")(namespace[f"_{routine.name}"])

    def pasteable(self, program: Program) -> str:
        bare = None if self.is_traced else bare_function(self, program)
        return bare or self.source(program)

    def kernel(self, program: Program) -> tuple[list[str], list[Op]]:
        if program.is_elementwise:
            return numpy_kernel(self, program)
        body = Body(self, all_names(program), program.roots)

        def finish(plan: Program) -> list[str]:
            values = []
            for index, (value, result) in enumerate(zip(plan.values, program.results, strict=True)):
                text = body.text(value)
                if not _is_new(value) or _unnamed(value) in map(_unnamed, plan.values[:index]):
                    text = f"np.array({text})"
                values.append(
                    f"_result({text}, batch{f', rank={result.rank}' * bool(result.rank)})"
                )
            return [returned(program, values)]

        lines = [*self.arguments(program), self.batch(program)]
        lines += body.run(program, self.refusal, finish)
        return [self.public(program, lines, _QUIET)], program.roots


def _unnamed(value: Op) -> Op:
    return _unnamed(value.args[0]) if value.op == "let" else value


def _is_new(value: Op) -> bool:
    """Whether the value is an array of its own, and so needs no copy to be a result."""
    return operation(_unnamed(value)) in _NEW_ARRAYS
