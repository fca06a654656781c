"""How numerical work is run: compilation, threads, progress and cancellation."""

from specgraph._runtime.compilation import Kernel
from specgraph._runtime.inlining import jit_inline
from specgraph._runtime.prefetching import (
    CACHED_NODES,
    PREFETCH_DISTANCE,
    prefetch,
    prefetch_row,
)
from specgraph._runtime.progress import checkpoint, report_progress
from specgraph._runtime.randomness import next_random
from specgraph._runtime.threads import (
    get_thread_count,
    limit_blas_threads,
    parallel_map,
    run_interruptibly,
    split_rows,
)

__all__ = [
    "CACHED_NODES",
    "PREFETCH_DISTANCE",
    "Kernel",
    "checkpoint",
    "get_thread_count",
    "jit_inline",
    "limit_blas_threads",
    "next_random",
    "parallel_map",
    "prefetch",
    "prefetch_row",
    "report_progress",
    "run_interruptibly",
    "split_rows",
]
