"""Lloyd's k-means on arrays.

SciPy's ``vq`` makes the assignments. Its ``kmeans2`` is not used: it runs a fixed
number of iterations from one initialization, and can return empty clusters.
"""

import numpy as np
from scipy import linalg, sparse
lazy from scipy.cluster.vq import vq

from specgraph._runtime import checkpoint
from specgraph._types import Floats, Ints

_MAX_ITERATIONS = 300
# In the embedding of a mesh or a road map, cluster boundaries drift for many iterations
# before they reach weak edges. Each update repeats this fraction of the previous one.
_MOMENTUM = 0.7


def cluster_points(
    points: Floats,
    k: int,
    rng: np.random.Generator,
    *,
    restart_count: int = 10,
    tolerance: float = 1e-4,
) -> tuple[Ints, Floats]:
    """Return labels with exactly `k` non-empty clusters, and their centroids.

    The restarts run on a sample, and only the best one on all points. That stops when
    an iteration improves the objective by less than the fraction `tolerance`.
    """
    # Neither the sum nor the squared distances may overflow or underflow.
    center = np.full(len(points), 1 / len(points), points.dtype) @ points
    points = np.subtract(points, center, order="C")
    scale = np.abs(points).max() or 1
    points /= scale
    sample, weights = _sample_points(points, 1000 + 70 * k, rng)
    restart_count = int(np.clip(2e7 // (sample.size * k), 1, restart_count))
    objectives: list[float] = []
    for _ in range(restart_count):
        initial = _initialize_centroids(sample, weights, k, rng)
        _, candidate, objective = _run_lloyd(sample, weights, initial, 1e-3)
        if not objectives or objective < min(objectives):
            centroids = candidate
        objectives.append(objective)
        # A minimum that three restarts reach is rarely improved by more of them.
        near_count = sum(each <= 1.02 * min(objectives) for each in objectives)
        if tolerance and near_count >= 3:
            break
    if len(points) > 30 * len(sample):  # Most iterations need only a sample.
        sample, weights = _sample_points(points, len(points) // 10, rng)
        centroids = _run_lloyd(sample, weights, centroids, tolerance / 4)[1]
    ones = np.ones(len(points), points.dtype)
    labels, centroids, _ = _run_lloyd(points, ones, centroids, tolerance)
    return labels, centroids * scale + center


def cluster_directions(points: Floats) -> Ints:
    """Assign each point to the nearest of as many axes as there are columns.

    A pivoted QR selects nearly orthogonal points, and the axes are rotated
    towards those (Damle, Minden and Ying). No cluster is empty.
    """
    k = points.shape[1]
    pivots = linalg.qr(points.T, mode="r", pivoting=True, check_finite=False)[1][:k]
    rotation, _ = linalg.polar(points[pivots])
    labels: Ints = (points @ rotation.T).argmax(axis=1)
    labels[pivots] = np.arange(k)
    return labels


def _sample_points(
    points: Floats, size: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Return a weighted sample that favors outliers, which may be small clusters."""
    if len(points) <= 2 * size:
        return points, np.ones(len(points), points.dtype)
    squared_norms = np.vecdot(points, points).astype(np.float64)
    probabilities = np.minimum(
        size / 2 * (1 / len(points) + squared_norms / (squared_norms.sum() or 1)), 1
    )
    selected = rng.random(len(points)) < probabilities
    return points[selected], (1 / probabilities[selected]).astype(points.dtype)


def _initialize_centroids(
    points: Floats, weights: Floats, k: int, rng: np.random.Generator
) -> Floats:
    """Return initial centroids by greedy k-means++: the best of a few draws each."""
    norms = np.vecdot(points, points)
    nearest = np.full(len(points), 4 * norms.max() + 1)
    selected: list[int] = []
    for draws in rng.random((k, 2 + int(np.log(k)))):
        cumulative_weights = np.cumsum(weights * nearest, dtype=np.float64)
        candidates = np.searchsorted(cumulative_weights, draws * cumulative_weights[-1])
        distances = points[candidates] @ points.T * -2 + norms + norms[candidates, None]
        distances = np.minimum(np.maximum(distances, 0), nearest)
        best = np.argmin(distances @ weights) if selected else 0
        nearest = distances[best]
        selected.append(candidates[best])
    return points[selected]


def _run_lloyd(
    points: Floats, weights: Floats, centroids: Floats, tolerance: float
) -> tuple[Ints, Floats, float]:
    n, k = len(points), len(centroids)
    membership = sparse.csc_array(
        (weights, np.zeros(n, np.int32), np.arange(n + 1, dtype=np.int32)), (k, n)
    )
    previous_objective, extrapolated, momentum = np.inf, centroids, _MOMENTUM
    for iteration in range(_MAX_ITERATIONS):
        checkpoint()
        labels, distances = _assign_points(points, extrapolated)
        membership.indices[:] = labels
        sums, previous_centroids = membership @ points, centroids
        centroids = sums / np.bincount(labels, weights, k)[:, None].astype(sums.dtype)
        objective = float(weights @ distances**2)
        if objective >= previous_objective * (1 - tolerance):
            # Plain iterations correct an overshoot, and only they reach a fixed point.
            if not momentum or (tolerance and objective <= previous_objective):
                break
            momentum = 0
        previous_objective = objective
        extrapolated = centroids + (momentum if iteration > 1 else 0) * (
            centroids - previous_centroids
        )
    return labels, centroids, objective


def _assign_points(points: Floats, centroids: Floats) -> tuple[Ints, Floats]:
    """Return each point's nearest centroid. An unused centroid takes a far point."""
    labels, distances = vq(points, centroids, check_finite=False)
    sizes = np.bincount(labels, minlength=len(centroids))
    unused = np.flatnonzero(sizes == 0).tolist()
    for point in np.argsort(-distances, kind="stable") if unused else ():
        if sizes[labels[point]] > 1:
            sizes[labels[point]] -= 1
            labels[point], distances[point] = unused.pop(), 0
            if not unused:
                break
    return labels, distances


def normalize_rows(points: Floats) -> Floats:
    """Scale each row to length 1, unless it is zero."""
    lengths = np.sqrt(np.vecdot(points, points))
    scaled: Floats = points / np.where(lengths > 0, lengths, 1)[:, None]
    return scaled
