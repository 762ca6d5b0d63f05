"""Generate `eefsym.kernels` from the bundled derivations: `python -m eefsym.codegen.shipped`."""

from collections.abc import Sequence
from pathlib import Path

from eefsym import derivation
from eefsym.codegen.declared import generate_declared
from eefsym.files import write_files

_FOLDER = Path(__file__).parent.parent / "kernels"
_TARGETS = {"__init__.py": "numpy", "compiled.py": "numba"}


def shipped_files(documents: Sequence[derivation.Document]) -> dict[Path, str]:
    contents = {}
    for name, target in _TARGETS.items():
        files, skipped = generate_declared(documents, target)
        if skipped:
            raise skipped[0]
        contents[_FOLDER / name] = files["kernels.py"]
    return contents


if __name__ == "__main__":
    write_files(shipped_files(derivation.bundled()))
