"""The progress bar of a public call, and the points where its threads can stop."""

import logging
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import closing, contextmanager
from contextvars import ContextVar
from typing import Any

from specgraph.errors import InvalidInput
lazy from specgraph._runtime.progress_bar import ProgressBar

_DELAY_SECONDS = 2.0
# Acquired once per process, and never released.
_announcement = threading.Lock()


class _StepCounter:
    """A count of steps that imports tqdm only once there is something to show."""

    def __init__(self, description: str, progress: bool | None) -> None:
        self.is_silenced = progress is False
        self._description = description
        is_requested = _is_interactive() if progress is None else progress
        self._is_enabled = is_requested and sys.stderr is not None
        self._start_time = time.monotonic() + (0 if progress else _DELAY_SECONDS)
        self._step_count = 0
        self._tqdm: Any = None
        self._lock = threading.Lock()

    def advance(self, steps: int) -> None:
        if not self._is_enabled:
            return
        with self._lock:
            self._step_count += steps
            if self._tqdm is not None:
                self._tqdm.update(steps)
            elif time.monotonic() >= self._start_time:
                self._tqdm = ProgressBar(
                    desc=self._description,
                    initial=self._step_count,
                    unit=" steps",
                    leave=False,
                    miniters=1,
                )

    def close(self) -> None:
        with self._lock:
            self._is_enabled = False
            if self._tqdm is not None:
                self._tqdm.close()


_counter: ContextVar[_StepCounter | None] = ContextVar("counter", default=None)
# Set in parallel tasks, since Ctrl-C reaches only one thread.
cancellation: ContextVar[threading.Event | None] = ContextVar("cancel", default=None)


def _is_interactive() -> bool:
    try:
        return "ipykernel" in sys.modules or sys.stderr.isatty()
    except AttributeError, ValueError:  # stderr is a minimal writer, or closed.
        return False


@contextmanager
def report_progress(description: str, progress: bool | None) -> Iterator[None]:
    """Show the checkpoints passed inside this block, as `progress` selects."""
    if progress is not None and not isinstance(progress, bool):
        raise InvalidInput(f"progress must be None, True or False, not {progress!r}.")
    counter = _StepCounter(description, progress)
    with _counter.set(counter), closing(counter):
        counter.advance(0)
        yield


def checkpoint() -> None:
    """Count one step, and end a worker thread whose caller has stopped waiting."""
    cancelled = cancellation.get()
    if cancelled is not None and cancelled.is_set():
        raise CancelledError
    if counter := _counter.get():
        counter.advance(1)


def announce_compilation() -> None:
    """Log the first compilation; logging's default handler prints it on stderr."""
    counter = _counter.get()
    is_silenced = counter is not None and counter.is_silenced
    if not is_silenced and _announcement.acquire(blocking=False):
        logging.getLogger("specgraph").warning(
            "specgraph is compiling its kernels. This happens once per installation."
        )
