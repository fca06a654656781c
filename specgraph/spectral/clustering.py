"""The published spectral clustering algorithms, and the k-means that they end with."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from specgraph._arrays.cluster_components import count_cluster_components
from specgraph._arrays.cuts import compute_cut_score
from specgraph._arrays.kmeans import cluster_points, normalize_rows
from specgraph._eigen import CLUSTERING_ACCURACY
from specgraph._inputs import (
    check_limit,
    check_store_as,
    read_graph,
    read_integer,
    read_points,
    read_seed,
    store_node_values,
)
from specgraph._runtime import limit_blas_threads, report_progress
from specgraph._types import (
    Floats,
    GraphLike,
    Ints,
    LabelsLike,
    Laplacian,
    Missing,
    Objective,
    Seed,
    Weight,
)
from specgraph.results import Partition
from specgraph.spectral._requests import compute_eigenpairs, read_constraints

# A point this much farther out than the median is a cluster by itself. Beyond that, it
# would leave float32 no digits for the distances between the other points.
_MAX_NORM_RATIO = 1e3
# SciPy stores the distance from each point to each centroid.
_MAX_DISTANCES = 2**28


def spectral_clustering(
    G: GraphLike,
    k: int = 2,
    *,
    laplacian: Laplacian = "random_walk",
    groups: LabelsLike | None = None,
    representation: GraphLike | None = None,
    rank: int | None = None,
    missing: Missing = "error",
    store_as: str | None = None,
    weight: Weight = "weight",
    seed: Seed = 0,
    progress: bool | None = None,
) -> Partition:
    """Run k-means on the first `k` eigenvectors, as published and nothing more.

    The constraints bind the eigenvectors, not the labels, so nothing is guaranteed.
    `spectral_partition` and `fair_partition` give lower cuts and real guarantees.

    Parameters
    ----------
    G, k, store_as, weight, seed, progress
        As in `spectral_partition`.
    laplacian : {"random_walk", "unnormalized", "symmetric"}
        Whose eigenvectors to use. With ``"symmetric"``, rows are scaled to length 1.
    groups, missing
        As in `fair_partition`. This is FairSC (Kleindessner et al.), under
        ``F.T @ H == 0``.
    representation : networkx.Graph or matrix, optional
        This is NRepSC (Gupta and Dukkipati), under ``R @ J @ H == 0``. R may have at
        most 4,000 distinct rows, unless `rank` is at most 500.
    rank : int, optional
        Replace R by its best approximation of this rank.

    Returns
    -------
    Partition
        Its score is the normalized cut, or for ``"unnormalized"`` the ratio cut.

    Raises
    ------
    Infeasible
        If the constraint leaves fewer than `k` dimensions.

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> sg.spectral_clustering(nx.ring_of_cliques(3, 4), 3).communities
    [{0, 1, 2, 3}, {4, 5, 6, 7}, {8, 9, 10, 11}]
    """
    check_store_as(G, store_as, groups)
    rng = read_seed(seed)
    with report_progress("Clustering", progress), limit_blas_threads():
        graph = read_graph(G, weight)
        k = read_integer("k", k, 1, graph.n)
        constraints = read_constraints(G, graph, groups, missing, representation, rank)
        points = compute_eigenpairs(
            graph.adjacency, k, laplacian, CLUSTERING_ACCURACY, rng, constraints
        ).vectors
        if laplacian == "symmetric":
            points = normalize_rows(points)
        labels, _ = cluster_points(_round_embedding(points), k, rng)
        component_counts = count_cluster_components(graph.adjacency, labels, k)
    objective: Objective = "ratio" if laplacian == "unnormalized" else "normalized"
    score = compute_cut_score(graph.adjacency, labels, k, objective)
    result = Partition(
        graph.nodes,
        labels,
        score,
        f"{objective} cut",
        disconnected_count=int(np.count_nonzero(component_counts > 1)),
    )
    store_node_values(G, graph.nodes, store_as, result.labels)
    return result


def _round_embedding(points: Floats) -> Floats:
    """Return `points` in float32, with the norms of extreme outliers capped.

    Rounding also hides the last bits, which depend on the scale of the weights.
    """
    norms = np.sqrt(np.vecdot(points, points))
    max_norm = _MAX_NORM_RATIO * np.median(norms[norms > 0])
    scaled: Floats = points / np.maximum(norms, max_norm)[:, None]
    return scaled.astype(np.float32)


@dataclass(frozen=True, eq=False)
class KMeans:
    """The result of `kmeans`.

    Attributes
    ----------
    labels : numpy.ndarray
        Each point's cluster, in ``0..k-1``. No cluster is empty.
    centroids : numpy.ndarray
        The mean of each cluster, as rows.
    objective : float
        The mean squared distance from a point to its centroid.

    Examples
    --------
    >>> import specgraph as sg
    >>> sg.kmeans([[0, 0], [2, 0]], 1).centroids
    array([[1., 0.]])
    """

    labels: Ints = field(repr=False)
    centroids: Floats
    objective: float


def kmeans(
    points: ArrayLike, k: int, *, seed: Seed = 0, progress: bool | None = None
) -> KMeans:
    """Cluster points by Lloyd's algorithm, from the best of up to ten restarts.

    Parameters
    ----------
    points : array_like
        One point per row.
    k, seed, progress
        As in `spectral_partition`.

    Returns
    -------
    KMeans

    Examples
    --------
    >>> import specgraph as sg
    >>> sg.kmeans([[0, 0], [0, 2], [9, 0], [9, 2]], 2).objective
    1.0
    """
    rows = read_points(points)
    k = read_integer("k", k, 1, len(rows))
    check_limit(
        f"{len(rows):,} points × k={k}", len(rows) * k, _MAX_DISTANCES, "Lower k."
    )
    rng = read_seed(seed)
    with report_progress("Clustering", progress), limit_blas_threads():
        labels, centroids = cluster_points(rows, k, rng, tolerance=0)
    with np.errstate(over="ignore"):  # The objective itself may exceed the float range.
        objective = np.square(rows - centroids[labels]).sum() / len(rows)
    return KMeans(labels.astype(np.int64), centroids, float(objective))
