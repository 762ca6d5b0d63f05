"""An elementwise kernel in NumPy, which takes long arrays in blocks."""

from dataclasses import replace

from eefsym.codegen.ir import Node
from eefsym.codegen.printers.base import all_names
from eefsym.codegen.printers.elementwise import part_name, passes
from eefsym.codegen.printers.python import PythonPrinter, returned
from eefsym.codegen.program import Program

_QUIET = '@np.errstate(all="ignore")'


def numpy_kernel(printer: PythonPrinter, program: Program) -> tuple[list[str], list[Node]]:
    lines = [*printer.arguments(program), printer.batch(program)]
    checks, _ = printer.computation(replace(program, values=()), all_names(program))
    args = ", ".join(param.name for param in program.params)
    values = [
        f"_blockwise(_{part_name(program, i, 'first')}, {second and f'_{second.name}'}, "
        f"batch, {args})"
        for i, second in enumerate(program.second_pass)
    ]
    lines += [*checks, returned(program, values)]
    return [printer.public(program, lines, _QUIET)], passes(program, screened=False)
