"""Verify matrix derivations for symbolic sizes, typeset them, and generate kernels.

Public names load on first use, so that `eefsym.kernels` and `eefsym --help` never import SymPy.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "errors": "InputError ShapeError ContradictionError UndefinedError UnsupportedError LimitError",
    "proof": "check prove simplify replay Verdict Status Certificate",
    "calculus": "diff limit maximize Maximum",
    "probability": "Gaussian kl entropy embed expect mutual_information cross_entropy "
    "log_normalizer renyi Density GAUSSIAN_INTEGRAL ISSERLIS LINEAR_MAPS",
    "derivation": "Derivation log_density",
    "tex": "latex parse_latex",
    "codegen": "generate lambdify",
    "oracle": "montecarlo",
    "report": "notebook_view",
    "selection": "select select_polynomial select_ar select_transform Selection",
}
_HOME = {name: home for home, names in _HOMES.items() for name in names.split()}
__all__ = list(_HOME)


def __getattr__(name: str) -> Any:
    if name not in _HOME:
        raise AttributeError(f"module 'eefsym' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"eefsym.{_HOME[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted(__all__)
