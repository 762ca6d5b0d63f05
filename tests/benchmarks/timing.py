"""Timing and memory measurement, shared by the benchmarks."""

import subprocess
import sys
import time
import timeit
import tracemalloc

# A child's peak memory starts from its parent's, so commands are started from a small process.
LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(status, time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def best_time(function, *, seconds=0.5, repeats=5, clock=time.perf_counter):
    """Seconds per call: the best of `repeats` rounds, which together take about `seconds`."""
    timer = timeit.Timer(function, timer=clock)
    timer.timeit(1)  # Compile, and fill caches.
    calls = 1
    while (elapsed := timer.timeit(calls)) < seconds / repeats / 2:
        calls *= 2
    rounds = repeats - 1 if elapsed < seconds else 0
    return min([elapsed, *timer.repeat(rounds, calls)]) / calls


def time_once(function, *, clock=time.perf_counter):
    """(seconds, result) of one call, for work that a cache would flatter."""
    start = clock()
    result = function()
    return clock() - start, result


def peak_memory(function):
    """The most bytes that Python and NumPy hold during one call, beyond what they held before."""
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def time_command(*args, repeats=3, statuses=(0,)):
    """(seconds, peak resident bytes of its largest process) of `eefsym ARGS`, start-up included."""
    line = [sys.executable, "-m", "eefsym", *map(str, args)]
    runs = []
    for _ in range(repeats):
        report = subprocess.check_output([sys.executable, "-S", "-c", LAUNCHER, *line])
        status, seconds, peak = report.split()
        if int(status) not in statuses:
            raise subprocess.CalledProcessError(int(status), line)
        runs.append((float(seconds), int(peak) * (1 if sys.platform == "darwin" else 1024)))
    return min(runs)


def format_time(seconds):
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds / 1e-9:.3g} ns"


def format_bytes(count):
    return f"{count / 1e6:.3g} MB"


def print_table(header, rows):
    """Print a Markdown table, each row as soon as it is measured."""
    for row in (header, ["---"] * len(header)):
        print("|", " | ".join(row), "|")
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)
