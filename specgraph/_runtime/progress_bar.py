"""A tqdm bar that leaves no global state. Importing this module imports tqdm."""

from typing import Any

from tqdm import auto, std


class ProgressBar(auto.tqdm):  # type: ignore[type-arg]
    """By default tqdm starts a monitor thread, and creates a multiprocessing lock.

    The thread would outlive the call, and the lock would fix the start method.
    """

    monitor_interval = 0
    _lock: Any = vars(std)["TqdmDefaultWriteLock"].th_lock
