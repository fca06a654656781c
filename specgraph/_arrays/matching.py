"""Maximum-weight matching in a sparse bipartite graph with integer weights.

SciPy's solver spends O(columns) on every row, which takes a minute at 150,000 rows.
This shortest augmenting path method touches only the columns that each search reaches.
"""

from typing import NamedTuple

import numpy as np

from specgraph._runtime import Kernel, checkpoint, jit_inline
from specgraph._types import Csr, Ints

# With fewer entries, interpreting the kernel is faster than loading Numba.
_COMPILE_THRESHOLD = 5000
# The number of rows in one kernel call, which Ctrl-C cannot interrupt.
_BATCH_SIZE = 1024
_UNREACHED = 2**62


class _State(NamedTuple):
    """The graph, the matching with its dual solution, and the arrays of one search."""

    indptr: Ints
    columns: Ints
    weights: Ints
    matched_entries: Ints  # By row, or -1.
    owners: Ints  # The row that each column is matched to, or -1.
    prices: Ints
    distances: Ints
    parent_rows: Ints
    parent_entries: Ints
    reached_columns: Ints
    heap: Ints  # Of ``distance * column_count + column``.


def find_maximum_matching(weights: Csr) -> Ints:
    """Return the column matched to each row, or -1, for weights below 2³¹."""
    row_count, column_count = weights.shape
    state = _State(
        weights.indptr.astype(np.int64),
        weights.indices.astype(np.int64),
        weights.data.astype(np.int64),
        matched_entries=np.full(row_count, -1),
        owners=np.full(column_count, -1),
        prices=np.zeros(column_count, np.int64),
        distances=np.full(column_count, _UNREACHED),
        parent_rows=np.empty(column_count, np.int64),
        parent_entries=np.empty(column_count, np.int64),
        reached_columns=np.empty(column_count, np.int64),
        heap=np.empty(weights.nnz, np.int64),
    )
    for start in range(0, row_count, _BATCH_SIZE):
        checkpoint()
        stop = min(start + _BATCH_SIZE, row_count)
        _add_rows(weights.nnz > _COMPILE_THRESHOLD)(state, start, stop)
    return np.append(state.columns, -1)[state.matched_entries]


@Kernel
def _add_rows(state: _State, start: int, stop: int) -> None:
    for root in range(start, stop):
        distance, row, entry, reached_count = _search_path(state, root)
        for index in range(reached_count):
            column = state.reached_columns[index]
            state.prices[column] += max(distance - state.distances[column], 0)
            state.distances[column] = _UNREACHED
        for _ in range(stop):  # Each row of the path passes its column to its parent.
            released_entry = state.matched_entries[row]
            state.matched_entries[row] = entry
            if entry >= 0:
                state.owners[state.columns[entry]] = row
            if row == root:
                break
            column = state.columns[released_entry]
            row, entry = state.parent_rows[column], state.parent_entries[column]


@jit_inline
def _search_path(state: _State, root: int) -> tuple[int, int, int, int]:
    """Run Dijkstra's algorithm to the nearest free column, or row left unmatched.

    Return the path's length, last row and last entry (-1 to leave the row unmatched),
    and the number of columns reached.
    """
    indptr, columns, weights, matched_entries, owners, prices, distances = state[:7]
    row, offset = root, 0  # `offset` is the distance of `row` plus its dual value.
    for entry in range(indptr[root], indptr[root + 1]):
        offset = max(offset, weights[entry])
    best_distance, best_row, best_entry = offset, root, -1
    heap_size = reached_count = 0
    while row >= 0:  # Each iteration settles one row.
        if offset < best_distance:
            best_distance, best_row, best_entry = offset, row, -1
        for entry in range(indptr[row], indptr[row + 1]):
            column = columns[entry]
            distance = offset + prices[column] - weights[entry]
            if distance >= min(best_distance, distances[column]):
                continue
            if owners[column] < 0:
                best_distance, best_row, best_entry = distance, row, entry
                continue
            if distances[column] == _UNREACHED:
                state.reached_columns[reached_count] = column
                reached_count += 1
            distances[column] = distance
            state.parent_rows[column], state.parent_entries[column] = row, entry
            _push_key(state.heap, heap_size, distance * len(owners) + column)
            heap_size += 1
        row = -1
        while row < 0 < heap_size and state.heap[0] // len(owners) < best_distance:
            heap_size -= 1
            distance, column = divmod(_pop_key(state.heap, heap_size), len(owners))
            if distance == distances[column]:
                row = owners[column]
                offset = distance + weights[matched_entries[row]] - prices[column]
    return best_distance, best_row, best_entry, reached_count


@jit_inline
def _push_key(heap: Ints, index: int, key: int) -> None:
    """Add `key` to the binary min-heap ``heap[:index]``."""
    while index and heap[(index - 1) // 2] > key:
        heap[index] = heap[(index - 1) // 2]
        index = (index - 1) // 2
    heap[index] = key


@jit_inline
def _pop_key(heap: Ints, size: int) -> int:
    """Remove and return the least key, leaving a heap of `size` keys."""
    least_key: int = heap[0]
    key, index = heap[size], 0
    while 2 * index + 1 < size:
        child = 2 * index + 1
        if child + 1 < size and heap[child + 1] < heap[child]:
            child += 1
        if heap[child] >= key:
            break
        heap[index], index = heap[child], child
    heap[index] = key
    return least_key
