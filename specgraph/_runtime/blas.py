"""Limit BLAS to one thread during a call.

Its idle threads spin on the cores that the kernels need, and its rounding depends on
their number. MKL and OpenMP builds have a limit for each thread. The others have one
limit for the process, which concurrent calls and the caller's own code share.
"""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import filterfalse
from typing import Any

import scipy.linalg  # noqa: F401  # Loads SciPy's BLAS, so that the controller finds it.
from threadpoolctl import OpenBLASController, ThreadpoolController


class _ProcessLimit:
    """The process-wide limit, which the first call sets and the last one restores.

    Meanwhile threadpoolctl reads and writes the value to restore. Otherwise another
    thread's ``threadpool_limits`` would save our 1 as the original, and restore that.
    """

    def __init__(self, libraries: list[Any]) -> None:
        self._libraries = libraries
        self._lock = threading.RLock()
        self._thread_by_token: dict[object, int] = {}
        self._saved_counts: dict[str, int] = {}
        for controller_type in set(map(type, libraries)):
            self._intercept(controller_type)

    def _intercept(self, controller_type: Any) -> None:
        getter, setter = (
            controller_type.get_num_threads,
            controller_type.set_num_threads,
        )

        def get_num_threads(library: Any) -> Any:
            with self._lock:
                return self._saved_counts.get(library.filepath) or getter(library)

        def set_num_threads(library: Any, num_threads: int) -> None:
            with self._lock:
                if library.filepath in self._saved_counts:
                    self._saved_counts[library.filepath] = num_threads
                else:
                    setter(library, num_threads)

        controller_type.get_num_threads = get_num_threads
        controller_type.set_num_threads = set_num_threads

    def acquire(self, token: object) -> None:
        with self._lock:
            self._thread_by_token[token] = threading.get_ident()
            for library in self._libraries:
                if library.filepath not in self._saved_counts:
                    count = library.get_num_threads()
                    _set_thread_count(library, 1)
                    self._saved_counts[library.filepath] = count

    def release(self, token: object) -> None:
        with self._lock:
            self._thread_by_token.pop(token, None)
            for library in () if self._thread_by_token else self._libraries:
                if library.filepath in self._saved_counts:
                    _set_thread_count(library, self._saved_counts.pop(library.filepath))

    def release_other_threads(self) -> None:
        """Release the calls that do not continue in the child of a fork."""
        self._lock = threading.RLock()
        for token, thread in self._thread_by_token.copy().items():
            if thread != threading.get_ident():
                self.release(token)


def _set_thread_count(library: Any, count: int) -> None:
    # threadpoolctl ignores every thread but the first that has set a limit.
    OpenBLASController.clear_controlling_thread(force=True)
    library.set_num_threads(count)
    OpenBLASController.clear_controlling_thread()


def _has_thread_local_limit(library: Any) -> bool:
    layer = getattr(library, "threading_layer", None)
    return library.internal_api == "mkl" or layer == "openmp"


_LIBRARIES = ThreadpoolController().select(user_api="blas").lib_controllers
_THREAD_LOCAL_LIBRARIES = list(filter(_has_thread_local_limit, _LIBRARIES))
_process_limit = _ProcessLimit(list(filterfalse(_has_thread_local_limit, _LIBRARIES)))
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_process_limit.release_other_threads)


@contextmanager
def use_one_blas_thread() -> Iterator[None]:
    """Make this thread's BLAS calls serial inside the block."""
    libraries, token = _THREAD_LOCAL_LIBRARIES, object()
    counts = [library.get_num_threads() for library in libraries]
    try:
        _process_limit.acquire(token)
        for library in libraries:
            library.set_num_threads(1)
        yield
    finally:
        _process_limit.release(token)
        for library, count in zip(libraries, counts, strict=True):
            library.set_num_threads(count)
