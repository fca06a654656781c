"""Which problems are solved densely, and which are too large to attempt."""

import numpy as np

from specgraph._eigen.accuracy import Accuracy
from specgraph._eigen.pencil import DENSE_NODES, Pencil
from specgraph._inputs import check_limit

# Bounds nodes × k × bytes per entry. LOBPCG holds about ten such blocks.
_MAX_BLOCK_BYTES = 2**29
# LAPACK holds three or four n × n matrices.
_MAX_DENSE_NODES = 10_000


def is_dense_problem(node_count: int, dimension: int, pair_count: int) -> bool:
    """Return whether the graph is small, or `dimension` too low for a block solver."""
    # LAPACK is the faster from about a twentieth of the spectrum, but from a tenth it
    # also needs less than twice the memory.
    ratio = 10 if node_count <= _MAX_DENSE_NODES else 8
    return node_count <= DENSE_NODES or dimension <= ratio * pair_count + 32


def check_problem_size(
    pencil: Pencil, k: int, accuracy: Accuracy, constraint_count: int
) -> None:
    """Raise `InvalidInput` if `k` eigenpairs of `pencil` exceed a memory limit."""
    n = pencil.n
    limit = _MAX_BLOCK_BYTES // np.dtype(accuracy.dtype).itemsize
    # A dense problem's memory depends on n alone.
    if n > _MAX_DENSE_NODES:
        check_limit(f"{n:,} nodes × {k:,} eigenvectors", n * k, limit, "Ask for fewer.")
    null_count = max(int(pencil.components.max()) + 1 - constraint_count, 1)
    dimension = n - constraint_count - null_count
    if k > null_count and is_dense_problem(n, dimension, k - null_count):
        constraints = f" under {constraint_count:,} constraints" * bool(
            constraint_count
        )
        check_limit(
            f"{k:,} eigenvectors{constraints} need a dense solver, and the node count",
            n,
            _MAX_DENSE_NODES,
            f"Ask for at most {max(dimension - 33, 0) // 8 + null_count:,}.",
        )
