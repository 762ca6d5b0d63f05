"""A folder of certificates, one JSON file for each proved step."""

import re
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

from eefsym.derivation import Outcome, Verification
from eefsym.errors import InputError
from eefsym.files import write_files
from eefsym.proof import Certificate
from eefsym.report.digits import all_digits
from eefsym.report.summary import label_of


@all_digits()
def save_certificates(verifications: Sequence[Verification], folder: Path) -> None:
    """Write `FILE-ID.json` for each proof, and remove that of a step which is no longer proved."""
    if folder.exists() and not folder.is_dir():
        raise InputError("certificates need a folder, and this is a file", str(folder))
    folder.mkdir(parents=True, exist_ok=True)
    certificates = {folder / name: _certificate(outcome) for name, outcome in _named(verifications)}
    write_files({path: proof.to_json() for path, proof in certificates.items() if proof})
    for path, proof in certificates.items():
        if not proof:
            path.unlink(missing_ok=True)


def certificate_files(path: Path) -> list[Path]:
    """The JSON files in a folder, or the one file that is named."""
    if not path.exists():
        raise InputError("no such file or folder", str(path))
    files = sorted(path.rglob("*.json")) if path.is_dir() else [path]
    if not files:
        raise InputError("no certificates here; `verify --certificates` writes them", str(path))
    return files


def _certificate(outcome: Outcome) -> Certificate | None:
    return outcome.verdict.certificate if outcome.verdict else None


def _named(verifications: Sequence[Verification]) -> Iterator[tuple[str, Outcome]]:
    """File names that are safe and distinct, also where letter case is ignored."""
    taken: set[str] = set()
    for each in verifications:
        for outcome in (*each.steps, *(misprint.correction for misprint in each.misprints)):
            step = outcome.step
            label = f"{Path(step.place.file).stem}-{label_of(step) or step.place.line}"
            name = stem = re.sub(r"[^A-Za-z0-9_.-]", "_", label)[:120].lstrip(".")
            numbers = count(2)
            while name.lower() in taken:
                name = f"{stem}-{next(numbers)}"
            taken.add(name.lower())
            yield f"{name}.json", outcome
