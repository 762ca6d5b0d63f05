"""Turn FILE arguments into derivations."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from eefsym import derivation, tex
from eefsym.derivation import Document
from eefsym.errors import InputError


@dataclass(frozen=True)
class Loaded:
    """A file's derivation and, for LaTeX, the declarations that it still needs."""

    document: Document
    declarations: str = ""


def load_files(paths: Sequence[Path]) -> list[Loaded]:
    """Read each file once, by its suffix. No paths means the bundled derivations."""
    unique = {path.resolve(): path for path in paths or derivation.bundled_paths()}
    for path in unique.values():
        _check(path)
    loaded: list[Loaded] = []
    for suffix, group in groupby(unique.values(), key=lambda path: path.suffix.lower()):
        if suffix == ".py":
            loaded += map(Loaded, derivation.load_all(group))
        else:
            loaded += (Loaded(d.derivation, d.declarations) for d in map(tex.read_document, group))
    return loaded


def load_derivations(paths: Sequence[Path]) -> list[Document]:
    return [file.document for file in load_files(paths)]


def _check(path: Path) -> None:
    if not path.exists():
        raise InputError("no such file", str(path))
    if path.is_dir():
        raise InputError(f"this is a folder; name its files, as in {path / '*.py'}", str(path))
    if path.suffix.lower() not in (".py", ".tex"):
        raise InputError("a derivation is a .py or a .tex file", str(path))
