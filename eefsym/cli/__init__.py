"""The command line. Each command is a module with `configure(parser)` and `run(args)`."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from eefsym import __version__
from eefsym.collector import collect_rarely_until_exit
from eefsym.errors import InputError

COMMANDS = {
    "verify": "give each step of a derivation a verdict",
    "latex": "print a derivation as LaTeX",
    "report": "write an HTML or PDF report for a co-author",
    "generate": "write numeric kernels from the derived formulas",
    "montecarlo": "check the kernels against sampled estimates",
    "select": "choose a model order for the data in a CSV file",
    "replay": "check saved certificates again, with no search",
}

EPILOG = """\
examples:
  eefsym verify                        rederive the bundled paper and lecture
  eefsym verify paper.tex              check each displayed step of your own paper
  eefsym report paper.tex -o out.html  the same, typeset
  eefsym generate --target c -o out    the bundled kernels, in C
  eefsym select data.csv --y level --model ar --max-order 12
  eefsym verify --help                 the options of one command

exit status:
  0  all is well                       2  bad input or usage
  1  something is refuted or disagrees 3  nothing refuted, but something is left open
"""

BAD_INPUT = 2
# What a shell reports for a process ended by SIGINT, and by SIGPIPE.
INTERRUPTED = 130
PIPE_CLOSED = 141


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    collect_rarely_until_exit()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        args = _parse(sys.argv[1:] if argv is None else argv)
        status = args.run(args)
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        print("eefsym: interrupted", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:
        # Python flushes standard output again on exit, which would print a second error.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except InputError as error:
        return _refuse(error.place, error.cause)
    except MemoryError:
        return _refuse(None, "out of memory")
    except OSError as error:
        return _refuse(error.filename, error.strerror or str(error))


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    layout = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(
        prog="eefsym",
        description="Verify matrix derivations for all sizes, typeset them, and generate kernels.",
        epilog=EPILOG,
        formatter_class=layout,
    )
    parser.add_argument("--version", action="version", version=f"eefsym {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, formatter_class=layout)
        if name in argv[:1]:
            module = import_module(f"eefsym.cli.{name}")
            command.description = module.__doc__
            command.set_defaults(run=module.run)
            module.configure(command)
    if not argv:
        parser.print_help(sys.stderr)
        parser.exit(BAD_INPUT)
    if argv[0].lower().endswith((".tex", ".py")):
        parser.error(f"a command comes first, as in: eefsym verify {argv[0]}")
    return parser.parse_args(argv)


def _refuse(place: str | None, cause: str) -> int:
    print(f"{place or 'eefsym'}:", *cause.split(), file=sys.stderr)
    return BAD_INPUT
