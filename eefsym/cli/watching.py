"""Check again whenever a file is saved."""

import gc
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from eefsym.errors import InputError, NoEquationError
from eefsym.proof.memory import Memory

_PAUSE = 0.03  # seconds between looks at the files
_CLEAR_SCREEN = "\x1b[2J\x1b[H"


def watch(paths: Iterable[Path], check: Callable[[], Iterable[Path]]) -> None:
    """Call `check`, which returns the files that it looked for, at each change, until Ctrl-C."""
    memory, watched = Memory(), set(paths)
    while True:
        # Taken before the check, so that a save during the check is not missed.
        seen = _stamps(watched)
        print(_CLEAR_SCREEN * sys.stdout.isatty(), end="")
        try:
            with memory.run():
                read = set(check())
        except (InputError, OSError) as error:
            print(error, file=sys.stderr)
            read = set(error.inputs if isinstance(error, NoEquationError) else ())
        seen = _stamps(read - watched) | seen
        watched |= read
        print(f"Watching for changes since {time.strftime('%X')}. Ctrl-C stops.", flush=True)
        # Collect garbage now, while the author types, and leave what is kept out of later rounds.
        gc.unfreeze()
        gc.collect()
        gc.freeze()
        # The old proofs are replayed now too, as far as the next save leaves time.
        for _ in memory.checking_ahead():
            if _stamps(watched) != seen:
                break
        while _stamps(watched) == seen:
            time.sleep(_PAUSE)
        time.sleep(_PAUSE)  # an editor may save in two steps


def _stamps(paths: Iterable[Path]) -> dict[Path, tuple[int, int] | None]:
    def stamp(path: Path) -> tuple[int, int] | None:
        try:
            status = path.stat()
        except OSError:
            return None
        return status.st_mtime_ns, status.st_size

    return {path: stamp(path) for path in paths}
