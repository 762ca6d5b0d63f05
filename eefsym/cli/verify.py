"""Give each step of a derivation a verdict that holds for all sizes.

examples:
  eefsym verify                            the bundled paper and lecture, on one screen
  eefsym verify paper.tex                  the steps that need attention
  eefsym verify paper.tex --watch          the same, again at each save
  eefsym verify paper.tex --github --fail-on slips
  eefsym verify model.py --certificates proofs && eefsym replay proofs
"""

import argparse
import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from eefsym.cli.options import add_files, add_jobs, add_root, add_timeout
from eefsym.errors import InputError

if TYPE_CHECKING:
    from eefsym.derivation import Verification


def configure(parser: argparse.ArgumentParser) -> None:
    add_files(parser)
    add_root(parser)
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true", help="print the verdicts as JSON")
    output.add_argument("--github", action="store_true", help="print GitHub annotations")
    output.add_argument(
        "-q", "--quiet", action="store_true", help="leave out the overview of the bundled paper"
    )
    output.add_argument(
        "-v", "--verbose", action="store_true", help="list every step, with its givens and rules"
    )
    parser.add_argument("--watch", action="store_true", help="check again whenever a file is saved")
    parser.add_argument(
        "--fail-on",
        choices=("open", "slips"),
        default="open",
        help="with slips, exit with 0 unless a step is refuted or ill-formed (default: open)",
    )
    parser.add_argument(
        "--certificates", type=Path, metavar="DIR", help="save each proof, for `eefsym replay`"
    )
    add_jobs(parser)
    add_timeout(parser)


def run(args: argparse.Namespace) -> int:
    from eefsym.cli.checking import conclude
    from eefsym.cli.watching import watch
    from eefsym.derivation.outcome import OPEN

    if args.watch:
        if not args.files:
            raise InputError("--watch needs the file to watch")
        args.jobs = 1  # the verdicts that are kept for the next run live in this process
        watch(args.files, lambda: _files_of(_verify(args)))
    status = conclude(_verify(args))
    return 0 if status == OPEN and args.fail_on == "slips" else status


def _verify(args: argparse.Namespace) -> list["Verification"]:
    from eefsym.cli.checking import check_files
    from eefsym.cli.loading import each_file
    from eefsym.report.certificates import save_certificates
    from eefsym.report.terminal import describe_questions

    allows_empty = args.fail_on == "slips"
    files = each_file(args.files, args.root, allows_empty, args.jobs)
    shows_proofs = bool(args.verbose or args.json or args.certificates)
    verifications = check_files(files, args, trims=shows_proofs)
    if not allows_empty and not any(verification.outcomes for verification in verifications):
        raise InputError(
            "no steps to verify; add one with d.step", str(verifications[0].document.file)
        )
    if args.certificates:
        save_certificates(verifications, args.certificates)
    print(*_lines(verifications, args), sep="\n")
    for verification in verifications:
        if advice := describe_questions(verification):
            print(advice, file=sys.stderr if args.json or args.github else sys.stdout)
    return verifications


def _lines(verifications: list["Verification"], args: argparse.Namespace) -> Iterator[str]:
    from eefsym.report.annotations import annotation, omission_annotation
    from eefsym.report.overview import overview
    from eefsym.report.records import to_record
    from eefsym.report.summary import summarize
    from eefsym.report.terminal import describe, describe_findings

    if args.json:
        yield json.dumps(to_record(verifications), indent=2)
        return
    colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    outcomes = [outcome for each in verifications for outcome in each.steps + each.misprints]
    if args.github:
        # GitHub shows only the first few of each level. So omissions lead, and then the slips.
        notes = (note for each in verifications for note in each.document.omissions)
        yield from map(omission_annotation, notes)
        findings = [outcome for outcome in outcomes if outcome.exit_status]
        shown = [outcome for outcome in findings if outcome.is_slip or args.fail_on == "open"]
        yield from map(annotation, sorted(shown, key=lambda outcome: not outcome.is_slip))
    elif args.verbose:
        yield from (describe(outcome, verbose=True, colour=colour) for outcome in outcomes)
    else:
        yield from describe_findings(verifications, colour)
    if args.files or args.quiet or args.verbose or args.github:
        yield summarize(verifications)
    else:
        plan = verifications[0].document.file.with_name("overview.toml")
        yield overview(verifications, plan, colour)


def _files_of(verifications: list["Verification"]) -> set[Path]:
    return {file for each in verifications for file in each.document.inputs}
