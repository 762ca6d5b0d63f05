"""Turn FILE arguments into derivations."""

import re
import sys
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from eefsym import derivation, reading
from eefsym.cli.running import progress_bar, workers
from eefsym.derivation import Document
from eefsym.errors import InputError
from eefsym.tex.source.files import read_text

_OWN_CLASS = re.compile(r"^[^%\n]*\\documentclass\s*(\[[^]]*\])?\s*\{(?!subfiles)", re.MULTILINE)


def load_files(
    paths: Sequence[Path], root: Path | None = None, jobs: int | None = 1
) -> list[Document]:
    return list(each_file(paths, root, jobs=jobs))


def each_file(
    paths: Sequence[Path],
    root: Path | None = None,
    allows_empty: bool = False,
    jobs: int | None = 1,
) -> Iterator[Document]:
    """Read each file once, by its suffix. No paths means the bundled derivations.

    A LaTeX file with no equation is an error, unless that is allowed. A chapter that is named
    beside the document which inputs it is read as part of that document alone.
    """
    unique = {path.resolve(): path for path in paths or derivation.bundled_paths()}
    for path in unique.values():
        _check(path)
    for suffix, group in groupby(unique.values(), key=lambda path: path.suffix.lower()):
        if suffix == ".py":
            yield from derivation.load_each(group)
            continue
        covered: set[Path] = set()
        for path in sorted(group, key=lambda path: not _OWN_CLASS.search(read_text(path))):
            if path.resolve() not in covered:
                document = _load_latex(path, root, allows_empty, jobs)
                files = {step.place.file for step in document.steps}
                covered |= {Path(file).resolve() for file in files}
                yield document


def _load_latex(path: Path, root: Path | None, allows_empty: bool, jobs: int | None) -> Document:
    with workers(jobs) as executor, progress_bar("Reading") as update:
        document = reading.read_document(path, root, update, executor, allows_empty)
    for note in document.notes:
        print(note, file=sys.stderr)
    return document.derivation


def _check(path: Path) -> None:
    if not path.exists():
        meant = [other for end in (".tex", ".py") if (other := Path(f"{path}{end}")).is_file()]
        raise InputError(
            f"no such file; did you mean {meant[0]}?" if meant else "no such file", str(path)
        )
    if path.is_dir():
        files = path / ("*.tex" if any(path.glob("*.tex")) else "*.py")
        raise InputError(f"this is a folder; name its files, as in {files}", str(path))
    if path.suffix.lower() not in (".py", ".tex"):
        raise InputError("a derivation is a .py or a .tex file", str(path))
