"""Turn FILE arguments into derivations."""

import sys
from collections.abc import Iterator, Sequence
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


def load_files(paths: Sequence[Path], root: Path | None = None) -> list[Loaded]:
    return list(each_file(paths, root))


def each_file(paths: Sequence[Path], root: Path | None = None) -> Iterator[Loaded]:
    """Read each file once, by its suffix. No paths means the bundled derivations."""
    unique = {path.resolve(): path for path in paths or derivation.bundled_paths()}
    for path in unique.values():
        _check(path)
    for suffix, group in groupby(unique.values(), key=lambda path: path.suffix.lower()):
        if suffix == ".py":
            yield from map(Loaded, derivation.load_each(group))
        else:
            yield from (_load_latex(path, root) for path in group)


def load_derivations(paths: Sequence[Path]) -> list[Document]:
    return [file.document for file in load_files(paths)]


def _load_latex(path: Path, root: Path | None) -> Loaded:
    document = tex.read_document(path, root)
    for note in document.notes:
        print(note, file=sys.stderr)
    return Loaded(document.derivation, document.declarations)


def _check(path: Path) -> None:
    if not path.exists():
        raise InputError("no such file", str(path))
    if path.is_dir():
        raise InputError(f"this is a folder; name its files, as in {path / '*.py'}", str(path))
    if path.suffix.lower() not in (".py", ".tex"):
        raise InputError("a derivation is a .py or a .tex file", str(path))
