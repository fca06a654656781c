"""Scale, compare and deduplicate points, which are the rows of a matrix."""

import math
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from specgraph._types import Csr, Floats, Ints

type Points = Floats | Csr

# With coordinates up to this power of two, no sum of squares overflows, and
# differences down to 1e-298 of the largest do not underflow.
MAX_EXPONENT = 480
# Pairs are subtracted in batches of this many coordinates, which fit the L2 cache.
_BATCH_ENTRIES = 2**15


def rescale_points(points: Points) -> tuple[Points, int]:
    """Return ``points * 2**exponent``, whose distances are safe to square, and it."""
    values = points if isinstance(points, np.ndarray) else points.data
    if isinstance(points, np.ndarray):
        # A constant coordinate adds to no distance, and must not set the scale.
        is_varying = (points != points[:1]).any(axis=0)
        values = values if is_varying.all() else np.where(is_varying, points, 0)
    largest = max(values.max(initial=0), -values.min(initial=0))
    exponent = MAX_EXPONENT - math.frexp(largest)[1]
    # The factor itself may overflow, and np.ldexp is several times slower.
    values = values * 2.0 ** (exponent // 2)
    values *= 2.0 ** (exponent - exponent // 2)
    if isinstance(points, np.ndarray):
        return values, exponent
    arrays = (values, points.indices, points.indptr)
    return sparse.csr_array(arrays, shape=points.shape), exponent


def compute_squared_norms(points: Any) -> Floats:
    """Return the squared length of each row."""
    is_dense = isinstance(points, np.ndarray)
    norms: Floats = np.vecdot(points, points) if is_dense else points.power(2).sum(1)
    return norms


def project_to_sphere(points: Any) -> tuple[Points, Ints]:
    """Return the nonzero rows scaled to length 1, and their indices."""
    largest = abs(points).max(axis=1)
    largest = largest if isinstance(largest, np.ndarray) else largest.toarray()
    indices = np.flatnonzero(largest)
    points = _divide_rows(points[indices], largest[indices])
    return _divide_rows(points, np.sqrt(compute_squared_norms(points))), indices


def _divide_rows(points: Points, divisors: Floats) -> Points:
    if isinstance(points, np.ndarray):
        return points / divisors[:, None]
    values = points.data / divisors.repeat(np.diff(points.indptr))
    return sparse.csr_array((values, points.indices, points.indptr), points.shape)


def compute_squared_distances(points: Any, tails: Ints, heads: Ints) -> Floats:
    """Return the squared distance of each pair of rows, without cancellation."""
    is_dense = isinstance(points, np.ndarray)
    row_size = max(points.size // max(points.shape[0], 1), 1)
    # Sparse indexing has a higher cost per call.
    batch_size = max(_BATCH_ENTRIES * (1 if is_dense else 32) // row_size, 1)
    squares = np.empty(len(tails))
    for start in range(0, len(tails), batch_size):
        batch = slice(start, start + batch_size)
        squares[batch] = compute_squared_norms(
            points[tails[batch]] - points[heads[batch]]
        )
    return squares


def label_equal_points(points: Points) -> Ints:
    """Return for each point the index of the first point that equals it."""
    n = points.shape[0]
    if isinstance(points, np.ndarray):
        if np.diff(np.sort(points[:, 0])).all():
            return np.arange(n)
        # Adding 0 replaces -0.0, which has other bytes than 0.0.
        rows = np.add(points, 0.0, order="C")
        keys = rows.view(f"V{rows.strides[0]}").ravel().tolist()
    else:
        keys = [
            points.indices[start:stop].tobytes() + points.data[start:stop].tobytes()
            for start, stop in pairwise(points.indptr.tolist())
        ]
    first_indices: dict[bytes, int] = {}
    return np.fromiter(
        map(first_indices.setdefault, keys, range(n), strict=True), np.intp, n
    )
