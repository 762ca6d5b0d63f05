"""Run the prover's properties on many random cases: `python -m tests.benchmarks.soak 100000`.

Case k is entry k mod 20 of `PROPERTIES` on `random.Random(k)`, so any one
can be run again alone with `1 --first k`. Failures and undecided claims are printed as they come.
"""

import argparse
import sys
import time
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from random import Random

from tests.benchmarks.timing import format_time, print_table
from tests.proof import properties, term_properties

PROPERTIES = properties.PROPERTIES + term_properties.PROPERTIES
FAILED = "FAILED"


def run_case(seed):
    check = PROPERTIES[seed % len(PROPERTIES)]
    start = time.process_time()
    try:
        result, _, detail = check(Random(seed)).partition(": ")
    except Exception:
        result, detail = FAILED, traceback.format_exc(limit=-2)
    return seed, check.__name__, result, detail, time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=int, nargs="?", default=2000)
    parser.add_argument("--first", type=int, default=0, help="the seed of the first case")
    parser.add_argument("--jobs", type=int, default=1)
    args = parser.parse_args()
    counts, seconds = Counter(), Counter()
    seeds = range(args.first, args.first + args.cases)
    with ProcessPoolExecutor(args.jobs) as pool:
        for seed, name, result, detail, elapsed in pool.map(run_case, seeds, chunksize=50):
            counts[name, result] += 1
            seconds[name, result] += elapsed
            if detail:
                print(f"case {seed}, {name}, {result}: {detail}", file=sys.stderr, flush=True)
    rows = [(*key, counts[key], format_time(seconds[key] / counts[key])) for key in sorted(counts)]
    print_table(["Property", "Result", "Cases", "CPU time each"], rows)
    return int(any(result == FAILED for _, result in counts))


if __name__ == "__main__":
    sys.exit(main())
