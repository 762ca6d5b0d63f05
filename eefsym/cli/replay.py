"""Check saved certificates again. Only the checker runs: no search, and no derivation file.

The exit status is 0 if every certificate proves its claim, and 1 if one is rejected.

example:
  eefsym verify --certificates proofs && eefsym replay proofs
"""

import argparse
from pathlib import Path

from eefsym.errors import InputError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="+", type=Path, metavar="DIR", help="a folder of certificates, or one file"
    )
    parser.add_argument("-v", "--verbose", action="store_true", help="print each claim too")


def run(args: argparse.Namespace) -> int:
    from eefsym.proof import Certificate, replay
    from eefsym.report.certificates import certificate_files
    from eefsym.report.summary import count_of
    from eefsym.report.terminal import describe_replay

    files = [file for path in args.paths for file in certificate_files(path)]
    rejected = 0
    for file in files:
        try:
            verdict = replay(Certificate.from_json(file.read_text("utf-8", "replace")))
        except InputError as error:
            rejected += 1
            print(describe_replay(file, error, args.verbose))
        else:
            rejected += not verdict
            print(describe_replay(file, verdict, args.verbose))
    total = len(files)
    print(f"{count_of(total, 'certificate')}: {total - rejected} proved, {rejected} rejected")
    return int(rejected > 0)
