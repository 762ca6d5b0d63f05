"""`python -m eefsym`."""

import sys

from eefsym.cli import main

if __name__ == "__main__":
    sys.exit(main())
