"""Software prefetching for kernels.

A graph that does not fit the cache costs a miss at every edge. The processor overlaps
few of them by itself, since each short row ends in a branch that it cannot predict.
"""

from typing import Any

from specgraph._runtime.inlining import jit_inline
from specgraph._types import Ints

# Per-node arrays shorter than this fit the cache.
CACHED_NODES = 20_000
# The number of entries by which a prefetch precedes the use.
PREFETCH_DISTANCE = 24


def prefetch(array: Any, index: int) -> None:
    """Start loading ``array[index]``. When interpreted, do nothing."""


@jit_inline
def prefetch_row(indptr: Ints, values: Any, rows: Ints, index: int, end: int) -> None:
    """Prefetch the CSR `values` of a row that comes soon after ``rows[index]``."""
    prefetch(indptr, rows[min(index + 16, end - 1)])
    start = indptr[rows[min(index + 8, end - 1)]]
    for entry in range(start, start + 32, 16):  # Two cache lines.
        prefetch(values, entry)
