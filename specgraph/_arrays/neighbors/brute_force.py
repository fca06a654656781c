"""Neighbor search by matrix products, for sparse or high-dimensional points.

``|x|² + |y|² - 2 x·y`` is fast but loses digits, so it only selects candidates. Their
distances are recomputed, and a query is repeated at higher precision unless the bound
on the rounding errors proves that no other point is nearer.
"""

import math
from itertools import batched
from typing import Any

import numpy as np
from scipy import sparse

from specgraph._arrays.neighbors.points import (
    MAX_EXPONENT,
    Points,
    compute_squared_distances,
    compute_squared_norms,
)
from specgraph._runtime import checkpoint, parallel_map
from specgraph._types import Bools, Floats, Ints

# Queries in one product: enough for BLAS to run at full speed, within 2**25 entries.
_BLOCK_ROWS = 128
_MAX_BLOCK_ENTRIES = 2**25
# One task reuses its buffer for this many blocks, which avoids page faults.
_BLOCKS_PER_TASK = 4
# Extra candidates, which leave a gap wider than the rounding errors.
_SPARE_COUNT = 3
# Squared distances that differ by less than this fraction count as tied.
_TIE_TOLERANCE = 1e-9


class _DistanceBounds:
    """Computes lower bounds on squared distances, in one floating-point type."""

    def __init__(self, points: Points, dtype: type[np.floating]) -> None:
        self.dtype = dtype
        # Bounds are in units of 2**exponent, which keeps them within the type's range.
        self.exponent = 2 * (MAX_EXPONENT - 40) if dtype is np.float32 else 0
        self._points: Any = points * 2.0 ** (-self.exponent // 2)
        if isinstance(points, np.ndarray):
            sample: Any = self._points[:: len(points) // 64 + 1]
            self._points -= np.quantile(sample, 0.5, axis=0, method="lower")
        term_count = points.size / points.shape[0]
        limits = np.finfo(dtype)
        norms = compute_squared_norms(self._points)
        self.errors = (8 + 2 * math.sqrt(term_count)) * limits.eps * norms
        self.errors += limits.tiny * term_count
        if _has_exact_products(self._points, float(norms.max()), limits.nmant):
            self.errors[:] = 0
        self._norms = (norms - self.errors).astype(dtype)
        self._points = self._points.astype(dtype)
        self._transposed: Any = -2 * self._points.T
        if isinstance(points, np.ndarray):
            # With the norms as one more coordinate, one product gives the bounds.
            self._points = np.c_[self._points, np.ones(len(points), dtype)]
            self._transposed = np.vstack([self._transposed, self._norms])
        else:
            self._transposed = sparse.csr_array(self._transposed)

    def compute_scores(self, queries: Ints, out: Floats) -> Floats:
        """Write to `out` the bounds minus each query's offset; return the offsets."""
        checkpoint()
        if isinstance(self._points, np.ndarray):
            np.matmul(self._points[queries], self._transposed, out=out)
        else:
            products = self._points[queries] @ self._transposed
            np.add(products.toarray(), self._norms, out=out)
        offsets: Floats = self._norms[queries].astype(np.float64)
        return offsets


def _has_exact_products(points: Points, max_norm: float, mantissa_bits: int) -> bool:
    """Return whether the coordinates are small integers, times a power of two."""
    values = points.ravel() if isinstance(points, np.ndarray) else points.data
    scale = 2.0 ** ((mantissa_bits - 2 - math.frexp(max_norm)[1]) // 2)
    # The short prefix rejects most inputs without a pass over them.
    return all(
        np.array_equal(part * scale, np.rint(part * scale))
        for part in (values[:1000], values)
    )


def _split_queries(queries: Ints, point_count: int) -> list[Ints]:
    """Return blocks of `queries` that do not depend on the number of threads."""
    size = int(np.clip(_MAX_BLOCK_ENTRIES // point_count, 1, _BLOCK_ROWS))
    return [queries[start : start + size] for start in range(0, len(queries), size)]


def find_nearest_by_products(points: Points, count: int, queries: Ints) -> Ints:
    """Return the `count` nearest other points of each query, the nearest first."""
    n = points.shape[0]
    nearest = np.empty((n, count), np.intp)
    pending = queries
    for dtype in (np.float32, np.float64):
        if len(pending):
            pending = _search_rows(
                points, _DistanceBounds(points, dtype), pending, nearest
            )

    def search_exactly(query: int) -> None:
        checkpoint()
        squares = compute_squared_distances(points, np.full(n, query), np.arange(n))
        squares[query] = np.inf
        candidates = np.argpartition(squares, count - 1)[:count]
        nearest[query] = candidates[np.argsort(squares[candidates], kind="stable")]

    parallel_map(search_exactly, pending.tolist())
    return nearest[queries]


def _search_rows(
    points: Points, bounds: _DistanceBounds, queries: Ints, nearest: Ints
) -> Ints:
    """Fill in those rows of `nearest`, and return the queries that remain unproven."""
    n, count = nearest.shape
    candidate_count = min(count + _SPARE_COUNT, n - 1)
    # This balances the two partial sorts of `_select_smallest`.
    group_size = max(math.isqrt(n // (2 * candidate_count)), 1)
    padded_count = group_size * math.ceil(n / group_size)

    def search_blocks(blocks: tuple[Ints, ...]) -> Bools:
        buffer = np.empty((len(blocks[0]), padded_count), bounds.dtype)
        buffer[:, n:] = np.inf
        is_proven: list[Bools] = []
        for block in blocks:
            scores, rows = buffer[: len(block)], np.arange(len(block))
            offsets = bounds.compute_scores(block, scores[:, :n])
            scores[rows, block] = np.inf
            candidates = _select_smallest(scores, candidate_count, group_size)
            squares = compute_squared_distances(
                points, block.repeat(candidate_count), candidates.ravel()
            ).reshape(candidates.shape)
            order = np.argsort(squares, axis=1, kind="stable")[:, :count]
            nearest[block] = candidates[rows[:, None], order]
            farthest = np.ldexp(squares[rows, order[:, -1]], -bounds.exponent)
            excluded = scores[rows[:, None], candidates].max(axis=1) + offsets
            is_exhaustive = candidate_count == n - 1
            is_proven.append(
                is_exhaustive | (farthest <= excluded * (1 + _TIE_TOLERANCE))
            )
        return np.concatenate(is_proven)

    if bounds.dtype is np.float32:
        # Where distances are tied, as on a lattice, float32 proves nothing.
        probes = _split_queries(queries[:: len(queries) // 32 + 1], n)
        if search_blocks(tuple(probes)).mean() < 0.5:
            return queries
    tasks = list(batched(_split_queries(queries, n), _BLOCKS_PER_TASK, strict=False))
    return queries[~np.concatenate(parallel_map(search_blocks, tasks))]


def _select_smallest(scores: Floats, count: int, group_size: int) -> Ints:
    """Return the columns of the `count` smallest scores of each row, unordered.

    They lie in the `count` groups of columns with the smallest minima, so most scores
    are read by one vectorized pass only.
    """
    row_count = len(scores)
    minima = scores.reshape(row_count, group_size, -1).min(axis=1)
    groups = np.argpartition(minima, count - 1, axis=1)[:, :count]
    columns = groups[:, :, None] + minima.shape[1] * np.arange(group_size)
    columns = columns.reshape(row_count, -1)
    gathered = scores.take(columns + scores.shape[1] * np.arange(row_count)[:, None])
    smallest = np.argpartition(gathered, count - 1, axis=1)
    selected: Ints = np.take_along_axis(columns, smallest[:, :count], 1)
    return selected


class ProductRangeSearch:
    """Finds a superset of the pairs of points within `radius`."""

    def __init__(self, points: Floats, radius: float) -> None:
        self._bounds = _DistanceBounds(points, np.float64)
        self._point_count = len(points)
        self._squared_radius = radius**2

    @property
    def is_accurate(self) -> bool:
        """Whether the rounding errors are negligible beside the radius."""
        return bool(self._bounds.errors.max() < 1e-6 * self._squared_radius)

    def _mark_neighbors(self, block: Ints) -> Bools:
        scores = np.empty((len(block), self._point_count))
        offsets = self._bounds.compute_scores(block, scores)
        return scores < self._squared_radius - offsets[:, None]

    def count_neighbors(self, queries: Ints) -> int:
        """Return the total number of points near `queries`, themselves included."""
        blocks = _split_queries(queries, self._point_count)
        masks = map(self._mark_neighbors, blocks)
        return int(sum(map(np.count_nonzero, masks)))

    def find_pairs(self) -> Ints:
        """Return the pairs as rows, each with the smaller index first."""

        def search_block(block: Ints) -> Ints:
            entries = np.flatnonzero(self._mark_neighbors(block))
            rows, heads = np.divmod(entries, self._point_count)
            pairs: Ints = np.c_[block[rows], heads][block[rows] < heads]
            return pairs

        blocks = _split_queries(np.arange(self._point_count), self._point_count)
        return np.concatenate(parallel_map(search_block, blocks))
