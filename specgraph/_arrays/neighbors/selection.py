"""The arcs from each point to its nearest others, treating equal points alike."""

import numpy as np

from specgraph._arrays.neighbors.points import Points, label_equal_points
from specgraph._arrays.neighbors.search import find_nearest
from specgraph._types import Ints

# Up to this many more copies of a point than requested neighbors are selected
# together. Larger sets would make the number of arcs quadratic.
MAX_EXTRA_COPIES = 8


def select_neighbors(points: Points, count: int) -> tuple[Ints, Ints]:
    """Return the tails and heads of at least `count` arcs from each point.

    A small set of equal points is selected whole or not at all. The points of a large
    set select each other symmetrically along a ring, and are selected in rotation.
    """
    n = points.shape[0]
    first_indices = label_equal_points(points)
    distinct = np.flatnonzero(first_indices == np.arange(n))
    if len(distinct) == n:
        return np.arange(n).repeat(count), find_nearest(points, count).ravel()
    labels = np.searchsorted(distinct, first_indices)
    sizes = np.bincount(labels)
    members, starts = np.argsort(labels, kind="stable"), sizes.cumsum() - sizes
    is_small = sizes <= count + MAX_EXTRA_COPIES

    # A run is a number of cyclically consecutive members of one set.
    ranks = np.empty(n, np.intp)
    ranks[members] = np.arange(n) - starts.repeat(sizes)
    reach = (count + 1) // 2
    ring_length = np.where(is_small, sizes, 2 * reach + 1)
    runs: list[tuple[Ints, ...]] = [
        (np.arange(n), labels, ranks - reach, ring_length[labels])
    ]
    if sizes.min() <= count:
        nearest = find_nearest(points[distinct], min(count, len(distinct) - 1))
        available = sizes[nearest]
        missing = count + 1 - sizes[:, None] - (available.cumsum(axis=1) - available)
        tails, columns = np.nonzero((missing > 0)[labels])
        targets = nearest[labels[tails], columns]
        lengths = np.where(
            is_small[targets], sizes[targets], missing[labels[tails], columns]
        )
        runs.append((tails, targets, tails * count, lengths))
    tails, targets, offsets, lengths = map(np.concatenate, zip(*runs, strict=True))
    positions = np.arange(lengths.sum()) + (
        offsets - lengths.cumsum() + lengths
    ).repeat(lengths)
    tails, targets = tails.repeat(lengths), targets.repeat(lengths)
    heads = members[starts[targets] + positions % sizes[targets]]
    return tails[tails != heads], heads[tails != heads]
