"""Write the kernels that derivations declare as standalone source.

C gets kernels.c and kernels.h, Octave gets one .m file for each kernel, and the other targets get
kernels.py. A kernel that needs a function which the target lacks is named and left out.

examples:
  eefsym generate --target c -o build
  eefsym generate my_model.py --target numba -o .
"""

import argparse
import sys
from pathlib import Path

from eefsym.cli.options import add_files
from eefsym.errors import InputError


def configure(parser: argparse.ArgumentParser) -> None:
    add_files(parser)
    parser.add_argument(
        "--target",
        choices=["numpy", "numba", "c", "octave", "mpmath", "jax", "torch"],
        default="numpy",
        help="the language to write (default: numpy)",
    )
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="DIR", help="the folder to write in"
    )


def run(args: argparse.Namespace) -> int:
    from eefsym.cli.loading import load_files
    from eefsym.codegen import generate_declared
    from eefsym.files import write_files

    files, skipped = generate_declared(load_files(args.files), args.target)
    sources = {path.resolve() for path in args.files}
    contents = {args.output / name: text for name, text in files.items()}
    for path in contents:
        if path.resolve() in sources:
            raise InputError("this is a derivation; write to another folder", str(path))
    write_files(contents)
    for path in contents:
        print(path)
    for error in skipped:
        print(error, file=sys.stderr)
    return 3 if skipped else 0
