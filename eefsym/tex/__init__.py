"""Reading and writing LaTeX.

A document is read in stages, each feeding the next: `tokens`, `macros`, `displays`, `atoms` and
`chains` find the equations; `terminals`, `grammar` and `formulas` give each side its meaning; and
`document` turns them into claims. The names load on first use, so printing needs no parser.
"""

from importlib import import_module
from typing import Any

_HOME = {
    "latex": "printer",
    "parse_latex": "parse",
    "read_document": "document",
    "Document": "document",
    "suggest": "hints",
}
__all__ = list(_HOME)


def __getattr__(name: str) -> Any:
    if name not in _HOME:
        raise AttributeError(f"module 'eefsym.tex' has no attribute {name!r}")
    return getattr(import_module(f"eefsym.tex.{_HOME[name]}"), name)
