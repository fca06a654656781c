"""Threads for kernels that release the GIL. None outlives the call that starts it.

Numba's parallel layer can abort under ``fork`` or when several threads call it, and
ThreadPoolExecutor rejects work once the main thread has ended.
"""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import Context, ContextVar, copy_context
from functools import partial
from itertools import pairwise
from queue import SimpleQueue
from typing import Any

import numpy as np

from specgraph._runtime.progress import cancellation
from specgraph._types import Ints
lazy from specgraph._runtime.blas import use_one_blas_thread

# The least work that repays waking a thread, and the most between two checks of Ctrl-C.
_MIN_TASK_NANOSECONDS = 250_000
_MAX_TASK_NANOSECONDS = 50_000_000
# A worker that is still busy after this long is inside a call that cannot be cancelled.
_JOIN_TIMEOUT_SECONDS = 0.5


def get_thread_count() -> int:
    """Return the number of cores that the process and ``OMP_NUM_THREADS`` allow."""
    core_count = os.process_cpu_count() or 1
    limit = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return max(1, min(core_count, int(limit))) if limit.isdecimal() else core_count


class _ThreadPool:
    """The worker threads of one call, which start on demand."""

    def __init__(self) -> None:
        self._threads: list[threading.Thread] = []
        self._tasks: SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None]
        self._tasks = SimpleQueue()

    def submit[R](self, functions: Sequence[Callable[[], R]]) -> list[Future[R]]:
        """Run each function in a worker thread."""
        futures: list[Future[R]] = [Future() for _ in functions]
        for task in zip(futures, functions, strict=True):
            self._tasks.put(task)
        for _ in range(len(functions) - len(self._threads)):
            thread = threading.Thread(target=self._run_tasks, name="specgraph")
            self._threads.append(thread)
            thread.start()
        return futures

    def _run_tasks(self) -> None:
        with use_one_blas_thread():
            while task := self._tasks.get():
                _run_task(*task)
                del task  # Frees its arrays while this thread is idle.

    def close(self, timeout: float | None) -> None:
        """Stop the threads after their current tasks."""
        for _ in self._threads:
            self._tasks.put(None)
        for thread in filter(threading.Thread.is_alive, self._threads):
            thread.join(timeout)


def _run_task[R](future: Future[R], function: Callable[[], R]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(function())
        except BaseException as error:
            future.set_exception(error)


_current_pool: ContextVar[_ThreadPool | None] = ContextVar("pool", default=None)


@contextmanager
def limit_blas_threads() -> Iterator[None]:
    """Make BLAS serial inside the block, and reuse worker threads until it ends."""
    with use_one_blas_thread(), _open_pool():
        yield


@contextmanager
def _open_pool() -> Iterator[_ThreadPool]:
    """Yield the pool of the enclosing block, or else a new one."""
    if pool := _current_pool.get():
        yield pool
        return
    pool = _ThreadPool()
    timeout: float | None = _JOIN_TIMEOUT_SECONDS
    try:
        with _current_pool.set(pool):
            yield pool
        timeout = None
    finally:
        pool.close(timeout)


def parallel_map[T, R](function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """Apply `function` to `items` on the allowed cores, and keep their order.

    The calling thread works too, so a short job need not wait for a thread to wake.
    A nested call is serial, since the other cores are busy.
    """
    is_serial = len(items) < 2 or cancellation.get() is not None
    thread_count = 1 if is_serial else min(get_thread_count(), len(items))
    if thread_count < 2:
        return [function(item) for item in items]
    pending: SimpleQueue[int | None] = SimpleQueue()
    for index in (*range(len(items)), *[None] * thread_count):
        pending.put(index)
    results: dict[int, R] = {}

    def process_items() -> None:
        cancelled = cancellation.get()
        while not (cancelled and cancelled.is_set()):
            if (index := pending.get()) is None:
                return
            results[index] = function(items[index])

    with _open_pool() as pool, _cancel_on_exit() as context:
        futures = pool.submit(
            [partial(context.copy().run, process_items) for _ in range(1, thread_count)]
        )
        context.run(process_items)
        for future in futures:
            if not future.cancel():
                future.result()
    return [results[index] for index in range(len(items))]


def run_interruptibly[R](function: Callable[[], R]) -> R:
    """Run a long library call in a worker, so that Ctrl-C need not wait for it.

    After Ctrl-C the call runs to its end in the background, and the worker then exits.
    """
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or cancellation.get() is not None:
        return function()
    with _open_pool() as pool, _cancel_on_exit() as context:
        return pool.submit([partial(context.run, function)])[0].result()


@contextmanager
def _cancel_on_exit() -> Iterator[Context]:
    """Yield a context whose tasks stop at their next checkpoint once the block ends."""
    cancelled, context = threading.Event(), copy_context()
    context.run(cancellation.set, cancelled)
    try:
        yield context
    finally:
        cancelled.set()


def split_rows(indptr: Ints, cost: int) -> list[tuple[int, int]]:
    """Split CSR rows into ranges of equal work, at about `cost` ns for each entry.

    There are enough ranges for the threads, if that pays, and for prompt Ctrl-C.
    """
    work, row_count = int(indptr[-1]) * cost, len(indptr) - 1
    if work < 2 * _MIN_TASK_NANOSECONDS:
        return [(0, row_count)]
    count = min(get_thread_count(), work // _MIN_TASK_NANOSECONDS)
    count = max(count, 1 + work // _MAX_TASK_NANOSECONDS)
    offsets = np.arange(count, dtype=indptr.dtype) * (indptr[-1] // count)
    return list(pairwise([*np.searchsorted(indptr, offsets).tolist(), row_count]))
