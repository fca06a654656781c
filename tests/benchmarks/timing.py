"""Time a call in a child process, which can be killed at a cap."""

import multiprocessing
import time
import warnings
from typing import Any, NamedTuple


class Run(NamedTuple):
    seconds: float
    result: Any


def _child(function, connection, budget):
    warnings.simplefilter("ignore")
    began = time.perf_counter()
    for repeat in range(7):
        start = time.perf_counter()
        try:
            result = function()
        except Exception:  # A peer that fails is simply not the best.
            break
        end = time.perf_counter()
        connection.send(Run(end - start, result))
        # A first run pays for copying the pages that it shares with the parent.
        if end - began > (budget if repeat else 10 * budget):
            break
    connection.close()


def time_call(function, cap=60.0, budget=0.4):
    """Return the best of up to seven runs, or None if the first takes over `cap`.

    Runs repeat until they have used `budget` seconds, but one that takes less than ten
    times that is always repeated.
    """
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=_child, args=(function, sender, budget))
    child.start()
    sender.close()
    runs = []
    try:
        while receiver.poll(cap):
            runs.append(receiver.recv())
    except EOFError:
        pass
    child.kill()
    child.join()
    return min(runs, key=lambda run: run.seconds, default=None)
