"""Calling a compiled C kernel through ctypes."""

import ctypes
from collections.abc import Callable
from typing import Any


def _bind_one(path: str, name: str, arguments: int) -> Any:
    # PyDLL keeps the interpreter's lock, which costs more to release than the call takes.
    function = getattr(ctypes.PyDLL(path), f"{name}_or_nan")
    function.argtypes, function.restype = [ctypes.c_double] * arguments, ctypes.c_double
    return function


def _bind_batch(
    path: str, name: str, sizes: int, results: int, messages: list[str]
) -> Callable[..., None]:
    function = getattr(ctypes.CDLL(path), f"{name}_batch")

    def loop(start: int, stop: int, *operands: Any) -> None:
        args: list[Any] = [ctypes.c_size_t(count) for count in (stop - start, *operands[:sizes])]
        for array in operands[sizes:-results]:
            step = array[0].size if len(array) > 1 else 0
            args += [array[start if step else 0 :].ctypes, ctypes.c_size_t(step)]
        status = function(*args, *(array[start:].ctypes for array in operands[-results:]))
        if status:
            raise ValueError(messages[status - 1]) if status > 0 else MemoryError()

    return loop
