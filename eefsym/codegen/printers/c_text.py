"""The layout of C source: comments, functions, guards, and what lets it compile as C++."""

import re

from eefsym.codegen.ir import Routine
from eefsym.codegen.printers.base import WIDTH, indented, wrapped

COMPLEX_TOO = "sqrt exp log sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh"
COMPLEX_TYPE = """#ifdef __cplusplus
#include <complex>
typedef std::complex<double> ee_complex;
#elif !defined(EE_HAS_complex)
#define EE_HAS_complex
typedef double _Complex ee_complex;
#endif"""
HEADERS = {"stdint": r"int\d+_t", "stdlib": "calloc|free", "string": "memcpy|memset"}
C_LINKAGE = '#ifdef __cplusplus\nextern "C" {\n#endif', "#ifdef __cplusplus\n}\n#endif"


def documented(routine: Routine, function: str) -> str:
    return f"{comment(routine.doc)}\n{function}" if routine.doc else function


def once(helper: str) -> str:
    """Guard a helper, so that two sources that hold it can share a file."""
    declared = re.search(r"^(?:static.*?(ee_\w+)\(|typedef \w+ (ee_\w+))", helper, re.M)
    assert declared
    guard = f"EE_HAS_{(declared[1] or declared[2])[3:]}"
    return f"#ifndef {guard}\n#define {guard}\n{helper}\n#endif"


def with_complex(code: str) -> str:
    """Around the code, give C++ the names of C's complex functions."""
    called = set(re.findall(r"\b(\w+)\(", code))
    names = {f"c{name}": name for name in f"{COMPLEX_TOO} abs arg imag pow real".split()}
    names = {name: own for name, own in (names | {"conj": "conj"}).items() if name in called}
    opening = [f"#define {name} std::{own}" for name, own in names.items()]
    opening += ["#define EE_I ee_complex(0, 1)", "#else", "#include <complex.h>", "#define EE_I I"]
    closing = [f"#undef {name}" for name in names]
    blocks = ("\n".join(["#ifdef __cplusplus", *lines, "#endif"]) for lines in (opening, closing))
    return f"\n\n{code}\n\n".join(blocks)


def signature(start: str, params: list[str]) -> str:
    line = f"{start}({', '.join(params)})"
    return line if len(line) < WIDTH - 8 else f"{start}(\n    " + ",\n    ".join(params) + ")"


def definition(head: str, lines: list[str]) -> str:
    return "\n".join([head, "{", *indented(lines), "}"])


def comment(text: str) -> str:
    """Nothing in the text can end the comment, open another, or form a trigraph."""
    safe = re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?)(?=\?)", " ", text)
    first, *others = wrapped(safe, WIDTH - 6)
    return "\n".join([f"/* {first}", *(f" * {line}".rstrip() for line in others)]) + " */"
