"""Choose between a k-d tree and matrix products, for points from `rescale_points`."""

import numpy as np
lazy from scipy.spatial import KDTree
lazy from scipy.spatial.distance import cdist

from specgraph._arrays.neighbors.brute_force import (
    ProductRangeSearch,
    find_nearest_by_products,
)
from specgraph._arrays.neighbors.cells import Cell, split_into_cells
from specgraph._arrays.neighbors.points import Points
from specgraph._runtime import checkpoint, parallel_map
from specgraph._types import Floats, Ints

# A tree is always the faster up to the first dimension, and never past the second.
_TREE_DIMENSIONS = (3, 40)
# A tree visits about the points within twice the search radius. Visiting one of their
# coordinates costs as much as this many entries of a matrix product.
_VISIT_COST = 4
_PROBE_COUNT = 16
# From this many points, cells add at most this fraction of a search of all pairs.
_MIN_CELL_POINTS = 10_000
_CELL_OVERHEAD = 0.15
# Queries in one task, so that Ctrl-C is handled within a second.
_TASK_SIZE = 4096


def _estimate_tree_cost(points: Floats, count: int = 0, radius: float = 0) -> float:
    """Return the cost of finding `count` neighbors or those within `radius`.

    The unit is the cost of comparing all pairs by matrix products.
    """
    n, dimension = points.shape
    if not _TREE_DIMENSIONS[0] < dimension <= _TREE_DIMENSIONS[1]:
        return 0 if dimension <= _TREE_DIMENSIONS[0] else np.inf
    distances = cdist(points[:: n // _PROBE_COUNT + 1], points)
    radii = np.partition(distances, count, axis=1)[:, [count]] + radius
    return float(np.mean(distances <= 2 * radii) * dimension * _VISIT_COST)


def find_nearest(points: Points, count: int) -> Ints:
    """Return each point's `count` nearest others, the nearest first."""
    n = points.shape[0]
    if isinstance(points, np.ndarray):
        tree_cost = _estimate_tree_cost(points, count)
        if n >= _MIN_CELL_POINTS and tree_cost > _CELL_OVERHEAD:
            cells = split_into_cells(points, count)
            pair_count = sum(len(cell.queries) * len(cell.candidates) for cell in cells)
            if pair_count / n**2 + _CELL_OVERHEAD < min(tree_cost, 1):
                return _find_nearest_by_cells(points, count, cells)
        if tree_cost < 1:
            return _find_nearest_by_tree(points, count)
    return find_nearest_by_products(points, count, np.arange(n))


def _find_nearest_by_cells(points: Floats, count: int, cells: list[Cell]) -> Ints:
    nearest = np.empty((len(points), count), np.intp)

    def search_cell(cell: Cell) -> None:
        rows = np.searchsorted(cell.candidates, cell.queries)
        neighbors = find_nearest_by_products(points[cell.candidates], count, rows)
        nearest[cell.queries] = cell.candidates[neighbors]

    parallel_map(search_cell, cells)
    return nearest


def _find_nearest_by_tree(points: Floats, count: int) -> Ints:
    n = len(points)
    tree = KDTree(points, balanced_tree=False)
    nearest = np.empty((n, count), np.intp)

    def search_batch(start: int) -> None:
        checkpoint()
        # In the tree's order, consecutive queries read the same leaves.
        queries = tree.indices[start : start + _TASK_SIZE]
        neighbors = tree.query(points[queries], count + 1)[1]
        # A point at a distance that underflows may precede the query itself.
        is_query = neighbors == queries[:, None]
        is_query[~is_query.any(axis=1), -1] = True
        nearest[queries] = neighbors[~is_query].reshape(-1, count)

    parallel_map(search_batch, range(0, n, _TASK_SIZE))
    return nearest


class TreeRangeSearch:
    """Has the interface of `ProductRangeSearch`."""

    def __init__(self, points: Floats, radius: float) -> None:
        self._tree = KDTree(points, balanced_tree=False)
        self._radius = radius

    def count_neighbors(self, queries: Ints) -> int:
        """Return the total number of points near `queries`, themselves included."""
        checkpoint()
        counts = self._tree.query_ball_point(
            self._tree.data[queries], self._radius * (1 - 1e-12), return_length=True
        )
        return int(np.sum(counts))

    def find_pairs(self) -> Ints:
        """Return the pairs as rows, each with the smaller index first."""
        # The tree compares squares, which round differently from the distances.
        return self._tree.query_pairs(self._radius * (1 + 1e-12), output_type="ndarray")


def create_range_search(
    points: Floats, radius: float
) -> TreeRangeSearch | ProductRangeSearch:
    """Return the faster search for the pairs of points within `radius`."""
    if _estimate_tree_cost(points, radius=radius) > 1:
        search = ProductRangeSearch(points, radius)
        if search.is_accurate:
            return search
    return TreeRangeSearch(points, radius)
