"""Which files of a repository are derivations. Nothing is run to find out."""

import re
from pathlib import Path

_CREATES_DERIVATION = re.compile(rb"^[^\s#][^\n#]*\bDerivation\(", re.MULTILINE)
_STARTS_DOCUMENT = re.compile(rb"^[^%\n]*\\documentclass", re.MULTILINE)
_DECLARES = re.compile(rb"%\s*eefsym\s*:", re.IGNORECASE)
_INCLUDES = re.compile(rb"^[^%\n]*\\(?:input|include)\s*\{?([^{}\n]+)", re.MULTILINE)


def is_derivation(path: Path, root: Path, is_named: bool) -> bool:
    """A script that makes a `Derivation` at its top level, or a LaTeX file that stands alone.

    Any LaTeX file that `is_named` on the command line counts.
    """
    match path.suffix.lower():
        case ".py":
            return bool(_CREATES_DERIVATION.search(path.read_bytes()))
        case ".tex":
            source = path.read_bytes()
            if is_named or _STARTS_DOCUMENT.search(source):
                return True
            return bool(_DECLARES.search(source)) and not _is_included(path, root)
    return False


def _is_included(path: Path, root: Path) -> bool:
    """Whether a file in this folder or one above inputs this one, and so checks its steps."""
    folders = (folder for folder in path.parents if folder.is_relative_to(root))
    sources = (other.read_bytes() for folder in folders for other in folder.glob("*.tex"))
    names = (name for source in sources for name in _INCLUDES.findall(source))
    return any(
        Path(name.decode(errors="replace").strip()).name in (path.stem, path.name) for name in names
    )
