"""Octave and MATLAB: one file to a kernel, with its helpers as local functions."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

from eefsym.codegen.ir import Op, Routine
from eefsym.codegen.linalg.primitives import as_arrays
from eefsym.codegen.printers.base import (
    AND,
    ARITHMETIC,
    CALL,
    COMPARISON,
    NAME,
    OR,
    PRODUCT,
    SUM,
    UNARY,
    WIDTH,
    Body,
    Syntax,
    TargetPrinter,
    all_names,
    attribute,
    call,
    data_params,
    functions,
    indented,
    infix,
    wrapped,
)
from eefsym.codegen.printers.elementwise import part_name, passes
from eefsym.codegen.printers.scalar_syntax import OCTAVE_FUNCTIONS, octave_spelling
from eefsym.codegen.program import Program

# What helpers index or call with a shorter name is one of their own variables.
_CALLED = re.compile(r"\b(\w\w+)\(")
_RESERVED = frozenset(
    "break case catch classdef continue do else elseif end endclassdef endenumeration endevents "
    "endfor endfunction endif endmethods endparfor endproperties endspmd endswitch endwhile "
    "endarguments end_try_catch end_unwind_protect enumeration events for function global if "
    "methods otherwise parfor persistent properties return spmd switch try until unwind_protect "
    "unwind_protect_cleanup while arguments varargin varargout nargin nargout ans Inf NaN size "
    "ones kron complex trace diag result eps repmat reshape logical eye triu true false sum any "
    "prod max mpower "
    "nthroot "
    f"{' '.join(OCTAVE_FUNCTIONS)}".split()
)


class OctavePrinter(TargetPrinter):
    title = "Octave"
    runtime = ("scalars.m", "helpers.m")
    helper_prefix = "ee_"
    infinity = "Inf"
    not_a_number = "NaN"
    truths = ("false", "true")
    conditional = ("if {}", "end")
    indent = "  "
    syntax: ClassVar[dict[str, Syntax]] = {
        **ARITHMETIC,
        **OCTAVE_FUNCTIONS,
        **functions("", "trace diag conjugate=conj diagonal=diag"),
        "mul": infix(".*", PRODUCT),
        "truediv": infix("./", PRODUCT),
        "ne": ("{} ~= {}", COMPARISON, (SUM, SUM)),
        "and": ("{} & {}", AND, (AND, COMPARISON)),
        "or": ("{} | {}", OR, (COMPARISON, COMPARISON)),
        "not": ("~{}", UNARY, (CALL,)),
        "count": attribute("{}"),
        "to_complex": attribute("{}"),
        "to_size": attribute("{}"),
        "epsilon": call("eps"),
        "never": ("~{}", UNARY, (CALL,)),
        "fill": call("repmat({2}, {0}, {1})"),
        "reshape": call("reshape({0}, {2}, {1}).'"),
        "vec": call("reshape({}, [], 1)"),
        "adjoint": attribute("{}'"),
        "transpose": attribute("{}'"),
        "plus": ARITHMETIC["add"],
        "subtract": ARITHMETIC["sub"],
        "scale": ARITHMETIC["mul"],
        "matmul": ARITHMETIC["mul"],
        "hadamard": infix(".*", PRODUCT),
        "kron": call("kron({}, {})"),
        "beside": call("[({}), ({})]"),
        "above": call("[({}); ({})]"),
        **dict.fromkeys(["at_ij", "at_i", "lift"], ("{}", NAME, (NAME,))),
        "at_ji": attribute("{}.'"),
        "at_j": attribute("{}.'"),
        "at_ii": call("diag({})"),
        "at_jj": call("diag({}).'"),
        "on_diagonal": call("logical(eye(size({}, 1)))"),
        "above_diagonal": call("triu(true(size({}, 1)), 1)"),
        "row_number": call("(0:size({}, 1) - 1)'"),
        "where": call("ee_select({}, {}, {})"),
        "sum_of_rows": call("sum({}, 2)"),
        "sum_of_all": call("sum(sum({}))"),
        "product_of_rows": call("prod({}, 2)"),
        "product_of_all": call("prod(prod({}))"),
        "any_of_all": call("any(any({}))"),
        "matrix_power": call("mpower({}, {})"),
    }

    def is_reserved(self, name: str) -> bool:
        return name in _RESERVED or name.startswith(("ee_", "result"))

    def is_reserved_function(self, name: str) -> bool:
        """A file named like a function that a helper calls would take its place."""
        code = re.sub("%.*", "", "\n".join(self.library.definitions.values()))
        return self.is_reserved(name) or name in _CALLED.findall(code)

    def prepared(self, program: Program) -> Program:
        return as_arrays(program, self.has)

    def spelling(self, value: Op) -> Syntax | None:
        return octave_spelling(value) or super().spelling(value)

    def assignment(self, name: str, value: Op, text: str, is_new: bool = True) -> str:
        return f"{name} = {text};"

    def tuple_of(self, value: Op, parts: list[str]) -> str:
        # Inside braces, a space would separate elements.
        return "{" + ", ".join(f"({part})" if " " in part else part for part in parts) + "}"

    def part_of(self, whole: str, index: int) -> str:
        return f"{whole}{{{index + 1}}}"

    def unpacking(self, names: list[str | None], whole: str) -> str:
        return f"[{', '.join(name or '~' for name in names)}] = {whole}{{:}};"

    def table_loop(self, entry: str, table: Sequence[float], statement: str) -> list[str]:
        rows = wrapped(f"for {entry} = [{', '.join(map(repr, table))}]", WIDTH - 8)
        if isinstance(table, range):
            rows = [f"for {entry} = {table.start}:{table.step}:{table[-1]}"]
        return [" ...\n".join(rows), f"  {statement}", "end"]

    def files(self, programs: Sequence[Program]) -> dict[str, str]:
        return {f"{program.name}.m": self._file(program) for program in programs}

    def _file(self, program: Program) -> str:
        lines = self._arguments(program)
        work = replace(program, values=()) if program.is_elementwise else program
        body = Body(self, all_names(program), work.roots)
        args = ", ".join(param.name for param in program.params)

        def finish(plan: Program) -> list[str]:
            stores = []
            for index, result in enumerate(program.results):
                if program.is_elementwise:
                    second = program.second_pass[index]
                    handles = f"@ee_{part_name(program, index, 'first')}, "
                    handles += f"@ee_{second.name}" if second else "[]"
                    text = f"ee_elementwise({handles}, {args})"
                else:
                    text = body.text(plan.values[index])
                stores.append(f"{result.name} = {text};")
            return stores + ["return"] * (plan is not work)

        body.run(work, _refusal, finish)
        outputs = ", ".join(result.name for result in program.results)
        head = f"{f'[{outputs}]' if program.is_tuple else outputs} = {program.name}({args})"
        doc = f"{program.doc}\n\nGenerated by eefsym. Change the derivation, not this file."
        roots = passes(program, screened=False) if program.is_elementwise else program.roots
        parts = [
            _function(head, doc, lines + body.lines),
            *map(self._routine, self.routines_for(*roots)),
        ]
        return "\n\n".join([*parts, *self.library.needed_by("\n".join(parts))]) + "\n"

    def _arguments(self, program: Program) -> list[str]:
        lines, params = [], data_params(program)
        known = {param.name for param in program.params if param not in params}
        for param in program.params:
            value = f"ee_numbers({param.name}, '{param.name}', {int(param.is_complex)})"
            lines.append(f"{param.name} = {f'ee_column({value})' if param.rank == 1 else value};")
            for axis, size in enumerate(param.shape or (), 1):
                if size.is_Symbol and size.name not in known:
                    known.add(size.name)
                    lines.append(f"{size} = size({param.name}, {axis});")
        for param in () if program.is_elementwise else program.params:
            rows, cols = map(self.size_text, param.shape) if param.shape else "11"
            lines.append(
                f"ee_expect({param.name}, '{param.name}', '{rows} by {cols}', {rows}, {cols});"
            )
        return lines

    def _routine(self, routine: Routine) -> str:
        names = [param.data for param in routine.params]
        body = Body(self, names, [routine.body])
        text = body.text(routine.body)
        head = f"result = ee_{routine.name}({', '.join(names)})"
        return _function(head, routine.doc, [*body.lines, f"result = {text};"])


def _refusal(failure: str, message: str) -> str:
    quoted = message.replace("'", "''")
    return f"ee_refuse({failure}, '{quoted}');"


def _function(head: str, doc: str, lines: list[str]) -> str:
    # A line that holds only "%{" would open a block comment; the space prevents it.
    comment = [f"% {line}".rstrip() for line in wrapped(doc, WIDTH - 4)]
    return "\n".join([f"function {head}", *indented([*comment, *lines], "  "), "end"])
