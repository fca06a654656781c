"""Split a graph into components, lay each out, and pack them."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy import sparse

from specgraph._arrays.traversal import label_components, search_breadth_first
from specgraph._runtime import parallel_map
from specgraph._types import Csr, Floats, Ints
from specgraph.drawing._force.dense import solve_dense
from specgraph.drawing._force.packing import pack_boxes, rotate_components
from specgraph.drawing._force.sparse import estimate_work, solve_sparse

# Components up to this size use the dense solver, which needs no compilation.
_MAX_DENSE_SIZE = 300
# Where those have more pairs than this in all, only the smallest ones use it.
_MAX_DENSE_PAIRS = 500_000
_ALWAYS_DENSE_SIZE = 100
# A batch of this many pairs, or of this many nodes, stays in the cache.
_BATCH_PAIRS = 100_000
_BATCH_NODES = 5000
# The space between two components, in the units of `model`.
_GAP = 1.5
# Lighter edges, relative to the heaviest, would underflow in single precision.
_MIN_WEIGHT = 1e-30


def compute_positions(adjacency: Csr, rng: np.random.Generator) -> Floats:
    """Return each node's x and y, in the units of `model`."""
    n = adjacency.shape[0]
    if not n:
        return np.zeros((0, 2))
    order, sizes = _sort_by_component(adjacency)
    adjacency = _permute_and_normalize(adjacency, order)
    pair_counts = sizes[sizes <= _MAX_DENSE_SIZE] ** 2
    is_cheap = pair_counts.sum() <= _MAX_DENSE_PAIRS
    max_dense_size = _MAX_DENSE_SIZE if is_cheap else _ALWAYS_DENSE_SIZE
    total_pairs = int(pair_counts[pair_counts <= max_dense_size**2].sum())

    def solve_batch(
        first: int, last: int, size: int, rng: np.random.Generator
    ) -> Floats:
        if size <= 2:
            return np.column_stack(
                [np.arange(last - first) % size, np.zeros(last - first)]
            )
        block = adjacency if last - first == n else adjacency[first:last, first:last]
        if size <= max_dense_size:
            points = solve_dense(block, size, total_pairs, rng)
        else:
            points = solve_sparse(block, estimate_work(adjacency), rng)[None]
        return rotate_components(points).reshape(-1, 2)

    batches = list(_split_batches(sizes))
    seeds = rng.integers(2**63, size=len(batches))
    jobs = [
        partial(solve_batch, *batch, np.random.default_rng(seed))
        for batch, seed in zip(batches, seeds, strict=True)
    ]
    # The largest component takes all the threads, and the others take one each.
    points = np.concatenate([jobs[0](), *parallel_map(lambda job: job(), jobs[1:])])
    starts = sizes.cumsum() - sizes
    low, high = np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)
    shifts = pack_boxes(high - low + _GAP) - (low + high) / 2
    positions = np.empty((n, 2))
    positions[order] = points + shifts.repeat(sizes, axis=0)
    return positions


def _sort_by_component(adjacency: Csr) -> tuple[Ints, Ints]:
    """Return the nodes by falling size of their component, and those sizes.

    The component of the highest degree is in breadth-first order, for cache locality.
    """
    search = search_breadth_first(adjacency)
    labels = label_components(adjacency, search)
    sizes = np.bincount(labels)
    by_size = np.argsort(-sizes, kind="stable")
    ranks = np.argsort(by_size)[labels[search.order]]
    return search.order[np.argsort(ranks, kind="stable")], sizes[by_size]


def _permute_and_normalize(adjacency: Csr, order: Ints) -> Csr:
    """Return the graph in this node order, with float32 weights of at most 1."""
    rows = adjacency[order]
    ranks = np.empty(len(order), np.int32)
    ranks[order] = np.arange(len(order))
    weights = np.maximum(rows.data / rows.data.max(initial=0), _MIN_WEIGHT)
    arrays = weights.astype(np.float32), ranks[rows.indices], rows.indptr
    return sparse.csr_array(arrays, shape=adjacency.shape)


def _split_batches(sizes: Ints) -> Iterator[tuple[int, int, int]]:
    """Yield the node range and component size of batches of equal-sized components."""
    start = 0
    for negated_size, count in zip(*np.unique_counts(-sizes), strict=True):
        size = -int(negated_size)
        end = start + size * int(count)
        batch_count = min(_BATCH_PAIRS // size**2, _BATCH_NODES // size)
        stride = size * (batch_count if size <= _ALWAYS_DENSE_SIZE else 1)
        for first in range(start, end, stride):
            yield first, min(first + stride, end), size
        start = end
