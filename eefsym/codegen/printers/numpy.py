"""NumPy: whole arrays at a time, with LAPACK for the factorisations."""

from dataclasses import replace
from typing import ClassVar

from eefsym.codegen.ir import Node
from eefsym.codegen.printers.base import (
    ARITHMETIC,
    Body,
    Syntax,
    all_names,
    call,
    functions,
    part_name,
    passes,
)
from eefsym.codegen.printers.python import SYNTAX, PythonPrinter, returned
from eefsym.codegen.program import Program

NUMPY_FUNCTIONS = {
    **functions("np.", "sqrt exp log log1p expm1 sin cos tan sinh cosh tanh floor ceil sign isnan"),
    **functions("np.arc", "asin=sin acos=cos atan=tan asinh=sinh acosh=cosh atanh=tanh"),
    "atan2": call("np.arctan2({}, {})"),
    "pow": call("np.power({}, {})"),
    "angle": call("np.angle({})"),
}
_QUIET = '@np.errstate(all="ignore")'


class NumpyPrinter(PythonPrinter):
    title = "NumPy"
    summary = "Kernels for NumPy. Scalars broadcast, vectors are 1-D, and batch axes lead."
    runtime = ("vectorised.py", "lapack.py", "arrays.py")
    syntax: ClassVar[dict[str, Syntax]] = {
        **SYNTAX,
        **NUMPY_FUNCTIONS,
        **functions("scipy.special.", "gamma loggamma=gammaln erf erfc erfinv erfcinv"),
        "polygamma": call("scipy.special.polygamma({}, {})"),
        "expint": call("scipy.special.expn({}, {})"),
        "besseli": call("scipy.special.iv({}, {})"),
        "besselj": call("scipy.special.jv({}, {})"),
        "besselk": call("scipy.special.kv({}, {})"),
        "upper_gamma": call("scipy.special.gammaincc({}, {})"),
        "lower_gamma": call("scipy.special.gammainc({}, {})"),
        "lower_beta": call("scipy.special.betainc({}, {}, {})"),
        "select": call("_where({}, {}, {})"),
        "not": call("np.logical_not({})"),
        "max": call("np.maximum({}, {})"),
        "min": call("np.minimum({}, {})"),
        "count": call("np.float64({})"),
        "to_complex": call("np.add({}, 0j)"),
        "plus": ARITHMETIC["add"],
        "subtract": ARITHMETIC["sub"],
    }

    def polynomial(self, body: Body, value: Node, x: str) -> str:
        name = body.scope.fresh("coefficients")
        body.lines += [f"{name} = (", *(f"    {self.number(c)}," for c in value.data), ")"]
        return f"_polynomial({x}, {name})"

    def kernel(self, program: Program) -> tuple[list[str], list[Node]]:
        lines = [*self.arguments(program), self.batch(program)]
        if program.is_elementwise:
            checks, _ = self.computation(replace(program, values=()), all_names(program))
            args = ", ".join(param.name for param in program.params)
            values = [
                f"_blockwise(_{part_name(program, i, 'first')}, {second and f'_{second.name}'}, "
                f"batch, {args})"
                for i, second in enumerate(program.second_pass)
            ]
            lines += [*checks, returned(program, values)]
            return [self.public(program, lines, _QUIET)], passes(program, screened=False)
        steps, texts = self.computation(program, all_names(program))
        values = [
            f"_result({text}, batch{f', rank={result.rank}' * bool(result.rank)})"
            for text, result in zip(texts, program.results, strict=True)
        ]
        lines += [*steps, returned(program, values)]
        return [self.public(program, lines, _QUIET)], program.roots
