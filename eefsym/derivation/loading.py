"""Run a Python file to collect its derivation, and find the files that ship with eefsym."""

import inspect
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import replace
from itertools import groupby
from os import PathLike
from os.path import dirname
from pathlib import Path
from types import ModuleType

from eefsym.derivation.builder import Derivation, on_creation
from eefsym.derivation.model import Document, Entry, Heading, Kernel, Misprint, MonteCarlo, Place
from eefsym.errors import InputError

_PACKAGE = Path(__file__).resolve().parent.parent
_KEPT = "__derivations__"


def load(path: str | PathLike[str]) -> Document:
    """Run a Python file, and return the derivation that it states. Nothing is checked yet.

    The file may import its neighbours. Any failure is an `InputError` with the file and line.
    """
    return load_all([path])[0]


def load_all(paths: Iterable[str | PathLike[str]]) -> list[Document]:
    """Load several files. Neighbours that import each other are run once."""
    return list(load_each(paths))


def load_each(paths: Iterable[str | PathLike[str]]) -> Iterator[Document]:
    """The same, one at a time, so that the first can be checked while the next is run."""
    for folder, files in groupby(map(Path, paths), key=lambda path: path.resolve().parent):
        # Standard output is kept for results: a stray print must not corrupt `--json`.
        with _importing_from(folder), redirect_stdout(sys.stderr):
            yield from map(_load, files)


def bundled_paths() -> list[Path]:
    """The files that ship with eefsym: in the order of `contents.txt`, then any others."""
    installed = _PACKAGE / "derivations"
    folder = installed if installed.is_dir() else _PACKAGE.parent / "derivations"
    listed = [folder / name for name in (folder / "contents.txt").read_text("utf-8").split()]
    return listed + sorted(set(folder.glob("[!_]*.py")) - set(listed))


def bundled() -> list[Document]:
    """The derivations of the paper, the lecture and the further results, in reading order."""
    return load_all(bundled_paths())


def _load(path: Path) -> Document:
    try:
        source = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read the file: {error.strerror}", str(path)) from None
    try:
        document = _collect(_execute(path, source), path)
    except (Exception, SystemExit) as error:
        raise _located(error, path) from error
    if not (document.steps or any(map(document.of, (Misprint, Kernel, MonteCarlo)))):
        raise InputError(
            "no steps found; write d = ee.Derivation(title), then d.step(id, lhs, rhs)",
            str(path),
        )
    folder = str(path.resolve().parent)
    modules = list(sys.modules.values())
    imported = (getattr(module, "__dict__", {}).get("__file__") or "" for module in modules)
    inputs = (
        Path(file) for file in imported if file.startswith(folder) and dirname(file) == folder
    )
    return replace(document, inputs=tuple(inputs))


def _execute(path: Path, source: bytes) -> ModuleType:
    module = sys.modules.get(path.stem)
    if module is None or _file_of(module) != path.resolve() or _KEPT not in vars(module):
        module = ModuleType(path.stem)
        module.__file__ = str(path.resolve())
        sys.modules.setdefault(path.stem, module)
        exec(compile(source, str(path), "exec"), vars(module))
    return module


def _keep(derivation: Derivation) -> None:
    """Record a derivation in the module whose top level is running."""
    frame = inspect.currentframe()
    while frame and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    if frame:
        frame.f_globals.setdefault(_KEPT, []).append(derivation)


def _collect(module: ModuleType, path: Path) -> Document:
    """The file's own derivations, leaving out those that it imported, as one document."""
    own = [derivation.document for derivation in vars(module).get(_KEPT, [])]
    if len(own) == 1:
        return Document(own[0].title, path, own[0].entries)
    entries: list[Entry] = []
    for part in own:
        if part.entries:
            start = Place(str(path), part.entries[0].place.line)
            entries += [Heading(place=start, text=part.title), *part.entries]
    return Document(path.stem, path, tuple(entries))


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """Let files import their neighbours, and forget them after: another folder has its own."""
    before = set(sys.modules)
    sys.path.insert(0, str(folder))
    sys.path_importer_cache.pop(str(folder), None)
    token = on_creation.set(_keep)
    try:
        yield
    finally:
        on_creation.reset(token)
        sys.path.remove(str(folder))
        for name in set(sys.modules) - before:
            if _file_of(sys.modules[name]) == folder / f"{name}.py":
                del sys.modules[name]


def _file_of(module: ModuleType) -> Path | None:
    file = getattr(module, "__dict__", {}).get("__file__")
    return Path(file) if file else None


def _located(error: BaseException, path: Path) -> InputError:
    """The error in one line, placed at the innermost line that the user wrote."""
    if isinstance(error, InputError) and error.place:
        return error
    if isinstance(error, SyntaxError):
        return InputError(
            f"SyntaxError: {error.msg}", f"{error.filename or path}:{error.lineno or 1}"
        )
    folder = path.resolve().parent
    frames = traceback.extract_tb(error.__traceback__)
    own = [
        frame
        for frame in frames
        if Path(frame.filename).resolve().parent == folder and frame.filename[0] != "<"
    ]
    place = f"{own[-1].filename}:{own[-1].lineno}" if own else str(path)
    cause = " ".join(str(error).split())
    if isinstance(error, InputError):
        return type(error)(cause, place)
    return InputError(f"{type(error).__name__}: {cause}".removesuffix(": "), place)
