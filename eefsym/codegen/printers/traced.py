"""JAX and PyTorch: NumPy's array calls, with no branch on a value, so that they can be traced.

A failed check gives NaN. A second pass runs in NumPy, and only at the points that ask for it.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

from eefsym.codegen.ir import Op, Routine, walk
from eefsym.codegen.linalg.primitives import without_branches
from eefsym.codegen.printers.base import (
    CALL,
    Body,
    Syntax,
    all_names,
    attribute,
    call,
    functions,
)
from eefsym.codegen.printers.numpy import ON_HOST, NumpyPrinter
from eefsym.codegen.printers.python import returned
from eefsym.codegen.program import Program
from eefsym.codegen.runtime import Runtime, library
from eefsym.errors import UnsupportedError

_HOST = NumpyPrinter()
_SYNTAX: dict[str, Syntax] = {
    **{
        op: (template.replace("np.", "xp."), level, needs)
        for op, (template, level, needs) in NumpyPrinter.syntax.items()
        if "scipy" not in template
    },
    "select": call("_choose({}, {}, {})"),
    "where": call("_choose({}, {}, {})"),
    "not": attribute("({} ^ True)"),
    "is_extreme": call("_is_outside({}, {})"),
    "conj": attribute("{}.conj()"),
    "count": call("_array({})"),
    "to_complex": call("(_array({}) + 0j)"),
    "lift": call("_array({})[..., None, None]"),
    "sum_of_all": attribute("{}.sum((-2, -1))"),
    "largest_of_rows": attribute("_largest({}, (-1,))[..., None]"),
    "largest_of_all": call("_largest({}, (-2, -1))"),
    "any_of_all": attribute("{}.any((-2, -1))"),
    "row_number": call("_array(xp.arange({}.shape[-2]))[:, None]"),
}
_SHARED_SPECIAL = "erf erfc erfcx erfinv loggamma=gammaln"


class TracedPrinter(NumpyPrinter):
    """`special` is where the library keeps its special functions."""

    is_traced = True
    polynomial_helper = "_horner"
    special: ClassVar[str]

    def prepared(self, program: Program) -> Program:
        """Sizes are known while tracing, so only the plans that depend on data are dropped."""
        kept = tuple(plan for plan in program.alternatives if not plan.gives_way_on_data)
        return without_branches(super().prepared(replace(program, alternatives=kept)))

    @property
    def library(self) -> Runtime:
        """The helpers that only rearrange matrices are NumPy's, in this library's name."""
        own, shared = super().library, library("layout.py").definitions
        moved = {name: text.replace("np.", "xp.") for name, text in shared.items()}
        return Runtime({**moved, **own.definitions}, own.imports)

    def has(self, op: str) -> bool:
        return super().has(op) or op == "scaled_besseli"

    def spelling(self, value: Op) -> Syntax | None:
        if value.op in ("besseli", "scaled_besseli"):
            return self._bessel(value)
        syntax = self.syntax.get(value.op)
        is_function = syntax is None or syntax[0].startswith(("xp.", "jax."))
        constants = [arg.op == "const" and arg.kind == "real" for arg in value.args]
        if not is_function or not any(constants) or value.kind.endswith(("matrix", "factors")):
            return syntax
        # PyTorch's functions take tensors alone.
        slots = [
            f"_array({{{i}}})" if is_constant else f"{{{i}}}"
            for i, is_constant in enumerate(constants)
        ]
        if syntax:
            return syntax[0].format(*slots), *syntax[1:]
        name = f"_{value.data.name}" if value.op == "call" else self.helper(value)
        return call(f"{name}({', '.join(slots)})")

    def _bessel(self, value: Op) -> Syntax:
        order = value.args[0]
        if order.op != "const" or abs(order.data) not in (0, 1):
            raise UnsupportedError(f"{self.title} has besseli of orders 0 and 1 only")
        scaled = "e" * (value.op == "scaled_besseli")
        return call(f"{self.special}.i{abs(order.data):.0f}{scaled}({{1}})")

    def routine(self, routine: Routine) -> str:
        is_wide = any(part.kind in ("wide", "pair") for part in walk(routine.body))
        return _HOST.routine(routine) if is_wide else super().routine(routine)

    def kernel(self, program: Program) -> tuple[list[str], list[Op]]:
        if not program.is_elementwise:
            return self._with_matrices(program)
        seconds = program.second_pass
        # Where a second pass follows, the value is a choice of the mark of doubt.
        parts = [v.args[::2] if s else (v,) for v, s in zip(program.values, seconds, strict=True)]
        roots = [*(check.failure for check in program.checks), *(x for p in parts for x in p)]
        body = Body(self, [*all_names(program), "refused"], roots)
        for index, check in enumerate(program.checks):
            failure = body.text(check.failure)
            body.lines.append(
                f"refused = refused | ({failure})" if index else f"refused = {failure}"
            )
        values, hosted = [], []
        for part, second in zip(parts, seconds, strict=True):
            text = body.text(part[-1])
            if second:
                args = ", ".join(param.name for param in program.params)
                mend = f"_{second.name}_on_host"
                hosted.append(f"{mend} = _on_host(lambda *args: _{second.name}(*args))")
                roots.append(second(*second.params))
                text = f"_mended({text}, {body.text(part[0])}, {mend}, {args})"
            refused = "refused" if program.checks else "False"
            values.append(f"_result({text}, batch, {refused})")
        lines = [
            *self.arguments(program),
            self.batch(program),
            *body.lines,
            returned(program, values),
        ]
        return [self.public(program, lines, "@_in_doubles"), *hosted], roots

    def _with_matrices(self, program: Program) -> tuple[list[str], list[Op]]:
        body = Body(self, [*all_names(program), "refused"], program.roots)

        def finish(plan: Program) -> list[str]:
            values = [
                f"_result({body.text(value)}, batch, refused{f', rank={r.rank}' * bool(r.rank)})"
                for value, r in zip(plan.values, program.results, strict=True)
            ]
            return [returned(program, values)]

        lines = [*self.arguments(program), self.batch(program), "refused = False"]
        lines += body.run(program, lambda failure, _: f"refused = refused | ({failure})", finish)
        return [self.public(program, lines, "@_in_doubles")], program.roots

    def files(self, programs: Sequence[Program]) -> dict[str, str]:
        """The kernels' decorator must be defined before them."""
        ((name, text),) = super().files(programs).items()
        decorator = self.library.definitions["_in_doubles"] + "\n\n\n"
        before, mark, after = text.replace(decorator, "").partition("@_in_doubles\n")
        return {name: before + decorator + mark + after}

    def is_reserved(self, name: str) -> bool:
        return super().is_reserved(name) or name in ("xp", "jax", "functools", "uuid", "refused")


class JaxPrinter(TracedPrinter):
    title = "JAX"
    summary = "Kernels for JAX's jit, vmap and grad. A failed condition gives NaN."
    runtime = ("for_jax.py", "tensors.py", "traced_linalg.py", *ON_HOST)
    special = "jax.scipy.special"
    syntax: ClassVar[dict[str, Syntax]] = {
        **_SYNTAX,
        **functions(f"{special}.", f"{_SHARED_SPECIAL} gamma"),
        "log_ndtr": call(f"{special}.log_ndtr({{}}, series_order=8)"),
        "erfcinv": (f"({special}.ndtri({{}} / 2) / -(2**0.5))", CALL, (CALL,)),
        "expint": call(f"{special}.expn({{}}, {{}})"),
        "upper_gamma": call(f"{special}.gammaincc({{}}, {{}})"),
        "lower_gamma": call(f"{special}.gammainc({{}}, {{}})"),
        "lower_beta": call(f"{special}.betainc({{}}, {{}}, {{}})"),
    }


class TorchPrinter(TracedPrinter):
    title = "PyTorch"
    summary = "Kernels for PyTorch's compile, vmap and grad. A failed condition gives NaN."
    runtime = ("for_torch.py", "tensors.py", "traced_linalg.py", *ON_HOST)
    special = "xp.special"
    syntax: ClassVar[dict[str, Syntax]] = {
        **_SYNTAX,
        **functions(f"{special}.", f"{_SHARED_SPECIAL} log_ndtr"),
        "erfcinv": (f"({special}.ndtri({{}} / 2) / -(2**0.5))", CALL, (CALL,)),
        "upper_gamma": call(f"{special}.gammaincc({{}}, {{}})"),
        "lower_gamma": call(f"{special}.gammainc({{}}, {{}})"),
        "pow": call("xp.pow({}, {})"),
        "imag": attribute("({} + 0j).imag"),
    }
    del syntax["cbrt"]
