"""Compare generated kernels with Monte Carlo estimates of what they stand for.

Each case is estimated in mpmath by plain sampling, by scrambled Sobol points and, where the
integrand is a polynomial, by an exact cubature. The exit status is 1 if any estimate disagrees.

examples:
  eefsym montecarlo                          the bundled paper and its further results
  eefsym montecarlo mine.py --seed 7 --json
  eefsym montecarlo --points 65536 --jobs 8  smaller error bars
"""

import argparse
import json
from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from eefsym.cli.options import add_files, add_jobs, positive_int
from eefsym.errors import InputError

if TYPE_CHECKING:
    from eefsym.oracle import Comparison


def configure(parser: argparse.ArgumentParser) -> None:
    add_files(parser)
    parser.add_argument(
        "--digits", type=positive_int, default=50, help="precision of mpmath (default: 50)"
    )
    parser.add_argument("--seed", type=int, default=0, help="fixes every result (default: 0)")
    parser.add_argument(
        "--points",
        type=positive_int,
        default=4096,
        help="Sobol points in a case, a power of two; plain sampling takes a quarter as many "
        "(default: 4096)",
    )
    parser.add_argument("--json", action="store_true", help="print the results as JSON")
    add_jobs(parser)


def run(args: argparse.Namespace) -> int:
    from eefsym.cli.loading import load_files
    from eefsym.cli.running import progress_bar, workers
    from eefsym.oracle import FALSE_ALARM, montecarlo

    documents = load_files(args.files)
    with workers(args.jobs) as executor, progress_bar("Sampling") as update:
        rows = montecarlo(documents, args.digits, args.seed, executor, update, args.points)
    if not rows:
        raise InputError(
            "no Monte Carlo check is declared; add one with Derivation.montecarlo",
            ", ".join(map(str, args.files)),
        )
    wrong = sum(not row.agrees for row in rows)
    if args.json:
        settings = {"digits": args.digits, "seed": args.seed, "false_alarm": FALSE_ALARM}
        print(json.dumps({"checks": [row.to_json() for row in rows], **settings}, indent=2))
    else:
        _print_rows(rows)
        print(
            f"{len(rows) - wrong} of {len(rows)} estimates agree, at {args.digits} digits with "
            f"seed {args.seed}.\nA correct kernel fails a sampled estimate with probability "
            f"below {FALSE_ALARM:g}."
        )
    return 1 if wrong else 0


def _print_rows(rows: Sequence["Comparison"]) -> None:
    for entry, group in groupby(rows, key=lambda row: row.entry):
        checks = list(group)
        print(f"{entry.place}: {entry.id} {checks[0].name}".rstrip())
        for (case, double), estimates in groupby(checks, key=lambda row: (row.case, row.double)):
            print(f"  {case or 'no parameters'}: kernel {float(double):.12g}")
            for row in estimates:
                print(
                    f"    {row.method:<9}{float(row.estimate):>18.12g} +- {row.error:<9.1e}"
                    f"{_verdict(row)}"
                )
        print()


def _verdict(row: "Comparison") -> str:
    if row.agrees:
        return "agrees"
    if not row.error and row.method != "cubature":
        return "DISAGREES: every point gave the same value; a rare event needs more --points"
    gap = abs(row.kernel - row.estimate)
    if gap.is_finite() and gap <= row.tolerance:
        return f"DISAGREES: in double precision, off by {abs(row.double - row.estimate):.1e}"
    return f"DISAGREES: off by {gap:.1e}, where {row.tolerance:.1e} is allowed"
