"""Give each step of a derivation a verdict that holds for all sizes.

examples:
  eefsym verify                            the bundled paper and lecture
  eefsym verify paper.tex --quiet          only the steps that need attention
  eefsym verify model.py --certificates proofs && eefsym replay proofs
"""

import argparse
import json
import os
import sys
from pathlib import Path

from eefsym.cli.options import add_files, add_jobs, add_root, add_timeout
from eefsym.errors import InputError


def configure(parser: argparse.ArgumentParser) -> None:
    add_files(parser)
    add_root(parser)
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true", help="print the verdicts as JSON")
    output.add_argument(
        "-q", "--quiet", action="store_true", help="print only the steps that need attention"
    )
    output.add_argument(
        "-v", "--verbose", action="store_true", help="print each step's sides, givens and rules"
    )
    parser.add_argument(
        "--certificates", type=Path, metavar="DIR", help="save each proof, for `eefsym replay`"
    )
    add_jobs(parser)
    add_timeout(parser)


def run(args: argparse.Namespace) -> int:
    from eefsym.cli.checking import check_files, conclude
    from eefsym.cli.loading import load_files
    from eefsym.report.certificates import save_certificates
    from eefsym.report.records import to_record
    from eefsym.report.summary import summarize
    from eefsym.report.terminal import describe, describe_declarations

    files = load_files(args.files, args.root)
    verifications = check_files(files, args)
    if not any(verification.outcomes for verification in verifications):
        raise InputError("no steps to verify; add one with d.step", str(files[0].document.file))
    if args.certificates:
        save_certificates(verifications, args.certificates)
    if args.json:
        print(json.dumps(to_record(verifications), indent=2))
    else:
        colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
        for verification in verifications:
            for outcome in verification.steps + verification.misprints:
                if outcome.exit_status or not args.quiet:
                    print(describe(outcome, args.verbose, colour))
        print(summarize(verifications))
    for file in files:
        if file.declarations:
            advice = describe_declarations(file.document.file, file.declarations)
            print(advice, file=sys.stderr if args.json else sys.stdout)
    return conclude(verifications)
