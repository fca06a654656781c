"""Split a search among clustered points into smaller independent searches."""

from typing import NamedTuple

import numpy as np
lazy from scipy.spatial.distance import cdist

from specgraph._arrays.kmeans import cluster_points
from specgraph._types import Floats, Ints

# More than most data has well separated clusters, and few enough to cost little.
_CELL_COUNT = 32


class Cell(NamedTuple):
    """Some `queries`, and a sorted superset of them that holds their neighbors."""

    queries: Ints
    candidates: Ints


def split_into_cells(points: Floats, count: int) -> list[Cell]:
    """Return cells whose queries partition the points, for `count` neighbors each."""
    rng = np.random.default_rng(0)
    sample = points[:: len(points) // (50 * _CELL_COUNT)]
    _, centers = cluster_points(
        sample, _CELL_COUNT, rng, restart_count=1, tolerance=0.05
    )
    distances = cdist(centers, points)
    labels = distances.argmin(axis=0)
    cells = []
    for label in np.unique(labels):
        queries, radii = np.flatnonzero(labels == label), distances[label]
        # By the triangle inequality, through the center and its own nearest points.
        reach = 2 * radii[queries].max() + np.partition(radii, count)[count]
        cells.append(Cell(queries, np.flatnonzero(radii <= reach * (1 + 1e-9))))
    return cells
