"""What `verify`, `latex` and `report` do alike."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from eefsym.cli.loading import Loaded
from eefsym.cli.running import progress_bar, workers
from eefsym.derivation import Verification, exit_status, run
from eefsym.errors import InputError
from eefsym.report.hints import with_hints


def check_files(files: Sequence[Loaded], args: argparse.Namespace) -> list[Verification]:
    """Settle every step, under `--jobs` and `--timeout`."""
    with workers(args.jobs) as executor, progress_bar("Checking") as update:
        verifications = run(
            [file.document for file in files],
            timeout=args.timeout,
            executor=executor,
            progress=lambda _, done, total: update(done, total),
        )
        return with_hints(verifications, executor)


def conclude(verifications: Sequence[Verification]) -> int:
    """Print a line for each ill-formed step, and return the exit status."""
    for verification in verifications:
        for error in verification.errors:
            print(error, file=sys.stderr)
    return exit_status(verifications)


def protect_sources(output: Path, files: Sequence[Loaded]) -> None:
    """Refuse to write over a file that the derivations were read from."""
    documents = [file.document for file in files]
    sources = {Path(entry.place.file) for document in documents for entry in document.entries}
    sources |= {document.file for document in documents}
    if output.exists() and any(path.exists() and output.samefile(path) for path in sources):
        raise InputError("this is an input file; give the output another name", str(output))
