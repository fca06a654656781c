"""Run one Python function either interpreted or compiled by Numba.

Small inputs must not wait for Numba's import or for a compilation, so a kernel is
interpreted until a caller has enough work to justify them. Both modes return the same
result, provided that a kernel follows these rules:

- It reads and writes arrays one element at a time and allocates none. The interpreter
  gets memoryviews, whose elements are plain Python numbers and several times faster
  than NumPy's scalars; compiled code needs no reference counting.
- No array that it writes to overlaps another of its arguments.
- Its integers stay within 63 bits, no index is negative, and it never divides by zero.
- It does its arithmetic in float64, even on float32 arrays. A kernel that does not
  must always be called with ``compiled=True``.
"""

import os
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import numpy as np

lazy from specgraph._runtime.numba_extensions import create_dispatcher

_setup_lock = threading.Lock()


class Kernel[**P, R]:
    """A decorator for a loop that NumPy cannot vectorize.

    Call it as ``kernel(compiled)(*arguments)``. With ``compiled=False`` it is
    interpreted, unless this process has its machine code already.
    """

    def __init__(
        self, function: Callable[P, R], *, fastmath: set[str] | bool = False
    ) -> None:
        self._function = function
        self._fastmath = fastmath
        self._dispatcher: Callable[P, R] | None = None

    def __call__(self, compiled: bool) -> Callable[P, R]:
        """Return the function to run."""
        if self._dispatcher is None and compiled:
            with _setup_lock:
                self._dispatcher = self._dispatcher or create_dispatcher(
                    self._function, self._fastmath
                )
        return self._dispatcher or self._interpret

    def _interpret(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return self._function(*map(_convert_to_memoryviews, args), **kwargs)


def _convert_to_memoryviews(argument: Any) -> Any:
    if isinstance(argument, np.ndarray):
        return argument.data
    if hasattr(argument, "_make"):  # a named tuple
        return argument._make(map(_convert_to_memoryviews, argument))
    if isinstance(argument, tuple):
        return tuple(map(_convert_to_memoryviews, argument))
    return argument


_fork_locks = ExitStack()


def _wait_for_compilation() -> None:
    """Delay a fork, whose child would inherit locks that no thread can release."""
    _fork_locks.enter_context(_setup_lock)
    if module := sys.modules.get("numba.core.compiler_lock"):
        _fork_locks.enter_context(module.global_compiler_lock)


if sys.platform != "win32":
    os.register_at_fork(
        before=_wait_for_compilation,
        after_in_parent=lambda: _fork_locks.pop_all().close(),
        after_in_child=lambda: _fork_locks.pop_all().close(),
    )
