"""Keep a fault, ours or SymPy's, to the one formula on which it happens."""

from collections.abc import Iterator
from contextlib import contextmanager

from eefsym.errors import InputError, LimitError, UnsupportedError


@contextmanager
def contained() -> Iterator[None]:
    """Turn any failure into an InputError, so that the rest of the document is still checked."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except RecursionError:
        raise LimitError("a formula is nested too deeply; name its parts") from None
    except Exception as error:
        raise UnsupportedError(f"an internal error stopped this formula: {error!r}") from error
