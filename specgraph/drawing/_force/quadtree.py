"""A balanced Barnes-Hut tree over points sorted along a Hilbert curve.

Each leaf holds `LEAF_SIZE` consecutive points, and cell c has the children 4c + 1 to
4c + 4. The tree stays valid while the points move, if its cells are refitted.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from specgraph._runtime import Kernel, jit_inline
from specgraph._types import Floats, Ints

# The points of a leaf share one traversal, and one vectorized list of sources.
LEAF_SIZE = 16
# A list of this length accepts cells at any distance, so dense spots cost no more.
_MAX_EXACT_SOURCES = 512
_MAX_DEPTH = 16
_HILBERT_BITS = 15
# A cell acts as one point on a leaf that is further away than this many cell radii.
_OPENING_RATIO = 0.9

# The columns of Tree.cells.
_X, _Y, _COUNT, _RADIUS = range(4)


class Tree(NamedTuple):
    """The point indices in curve order, their coordinates, and the cells."""

    order: Ints
    x: Floats
    y: Floats
    cells: Floats
    first_leaf: int

    @classmethod
    def allocate(cls, n: int) -> Self:
        """Return a tree for `n` points, to be sorted and refitted."""
        depth = (((n - 1) // LEAF_SIZE).bit_length() + 1) // 2
        first_leaf = (4**depth - 1) // 3
        cells = np.zeros((first_leaf + 4**depth, 4), np.float32)
        x, y = np.empty((2, n), np.float32)
        return cls(np.arange(n, dtype=np.int32), x, y, cells, first_leaf)


class Sources(NamedTuple):
    """One thread's buffers: the points that act on a leaf, and a traversal stack."""

    x: Floats
    y: Floats
    counts: Floats
    stack: Ints

    @classmethod
    def allocate(cls) -> Self:
        """Return buffers that hold the longest list."""
        capacity = _MAX_EXACT_SOURCES + 2 * LEAF_SIZE + 4 * _MAX_DEPTH
        x, y, counts = np.zeros((3, capacity), np.float32)
        return cls(x, y, counts, np.empty(4 * _MAX_DEPTH, np.int32))


def sort_along_curve(points: Floats) -> Ints:
    """Return the indices of the points in the order of a Hilbert curve."""
    x, y = points.T
    side = max(np.ptp(x), np.ptp(y)) or 1
    columns, rows = (
        ((z - z.min()) * ((2**_HILBERT_BITS - 1) / side)).astype(np.int32)
        for z in (x, y)
    )
    keys = np.arange(len(points), dtype=np.int64)
    _add_hilbert_keys(True)(columns, rows, keys)
    keys.sort()
    return keys.astype(np.int32)


@Kernel
def _add_hilbert_keys(columns: Ints, rows: Ints, keys: Ints) -> None:
    """Write each grid point's distance along the curve to its key's high 32 bits."""
    for point in range(len(keys)):
        x, y, distance = np.int64(columns[point]), np.int64(rows[point]), np.int64(0)
        for step in range(_HILBERT_BITS):
            bit = _HILBERT_BITS - 1 - step
            right, upper = (x >> bit) & 1, (y >> bit) & 1
            distance = 4 * distance + ((3 * right) ^ upper)
            # The lower quadrants are transposed, and the lower right is reflected.
            swap = ((x ^ y) & (upper - 1)) ^ (-right & (upper - 1))
            x, y = x ^ swap, y ^ swap
        keys[point] |= distance << 32


@Kernel
def refit_tree(tree: Tree, points: Floats) -> None:
    """Recompute each cell's centroid, point count and radius."""
    order, x, y, cells, first_leaf = tree
    for first in range(0, len(order), LEAF_SIZE):
        last = min(first + LEAF_SIZE, len(order))
        center_x = center_y = squared_radius = 0.0
        for index in range(first, last):
            x[index], y[index] = points[order[index], 0], points[order[index], 1]
            center_x += x[index]
            center_y += y[index]
        center_x, center_y = center_x / (last - first), center_y / (last - first)
        for index in range(first, last):
            square = (x[index] - center_x) ** 2 + (y[index] - center_y) ** 2
            squared_radius = max(squared_radius, square)
        cell = first_leaf + first // LEAF_SIZE
        cells[cell, _X], cells[cell, _Y] = center_x, center_y
        cells[cell, _COUNT] = last - first
        cells[cell, _RADIUS] = math.sqrt(squared_radius)
    for cell in range(first_leaf - 1, -1, -1):
        center_x = center_y = count = radius = 0.0
        for child in range(4 * cell + 1, 4 * cell + 5):
            center_x += cells[child, _COUNT] * cells[child, _X]
            center_y += cells[child, _COUNT] * cells[child, _Y]
            count += cells[child, _COUNT]
        center_x, center_y = center_x / max(count, 1.0), center_y / max(count, 1.0)
        for child in range(4 * cell + 1, 4 * cell + 5):
            if cells[child, _COUNT] > 0:
                dx, dy = cells[child, _X] - center_x, cells[child, _Y] - center_y
                reach = math.sqrt(dx * dx + dy * dy) + cells[child, _RADIUS]
                radius = max(radius, reach)
        cells[cell, _X], cells[cell, _Y] = center_x, center_y
        cells[cell, _COUNT], cells[cell, _RADIUS] = count, radius


@jit_inline
def collect_sources(tree: Tree, leaf: int, resolution: float, sources: Sources) -> int:
    """List the points and cells that act on `leaf`, and return their number.

    Cells with a radius below `resolution` are not opened. The list is padded to a
    multiple of `LEAF_SIZE`, so that a vectorized loop over it has no remainder.
    """
    cells, stack = tree.cells, sources.stack
    target = tree.first_leaf + leaf
    target_x, target_y = cells[target, _X], cells[target, _Y]
    source_count, stack_size, stack[0] = 0, 1, 0
    while stack_size:  # Each cell is pushed at most once.
        stack_size -= 1
        cell = stack[stack_size]
        dx, dy = cells[cell, _X] - target_x, cells[cell, _Y] - target_y
        reach = _OPENING_RATIO * (cells[cell, _RADIUS] + cells[target, _RADIUS])
        if (
            dx * dx + dy * dy > reach * reach
            or cells[cell, _RADIUS] <= resolution
            or source_count >= _MAX_EXACT_SOURCES
        ):
            sources.x[source_count] = cells[cell, _X]
            sources.y[source_count] = cells[cell, _Y]
            sources.counts[source_count] = cells[cell, _COUNT]
            source_count += 1
        elif cell < tree.first_leaf:
            for child in range(4 * cell + 1, 4 * cell + 5):
                stack[stack_size] = child
                stack_size += 1
        else:
            first, count = (
                (cell - tree.first_leaf) * LEAF_SIZE,
                int(cells[cell, _COUNT]),
            )
            for offset in range(count):
                sources.x[source_count + offset] = tree.x[first + offset]
                sources.y[source_count + offset] = tree.y[first + offset]
                sources.counts[source_count + offset] = 1
            source_count += count
    for offset in range(LEAF_SIZE):
        sources.counts[source_count + offset] = 0
    return (source_count + LEAF_SIZE - 1) // LEAF_SIZE * LEAF_SIZE
