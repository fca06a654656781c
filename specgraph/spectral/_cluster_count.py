"""Estimate the number of clusters by splitting a graph while its eigenvectors agree.

An eigengap alone also appears in a single blob or ring, whose eigenvectors are smooth.
Those of real clusters are nearly constant on each cluster, and their eigenvalues are
nearly the cut itself. Each candidate partition is scored on all three.
"""

import math
from typing import NamedTuple

import numpy as np

from specgraph._arrays.components import mark_major_nodes
from specgraph._arrays.cuts import build_membership_matrix, compute_cut_score
from specgraph._arrays.kmeans import cluster_directions
from specgraph._arrays.traversal import label_components
from specgraph._eigen import CLUSTERING_ACCURACY
from specgraph._types import Csr, Floats, Ints
from specgraph.spectral._denoising import (
    remove_pendant_trees,
    weight_by_overlap,
    widen_kernel,
)
from specgraph.spectral._requests import compute_eigenpairs

# The score is the log-odds that a partition is real. These weights are rounded from a
# logistic regression on generated graphs, mostly those of tests/benchmarks/known_k.py.
_INTERCEPT = -9.0
_MISALIGNMENT_WEIGHT = -3.3
_RELAXATION_WEIGHT = -10.8
_GAP_WEIGHT = 2.4
_CLUSTER_COUNT_WEIGHT = 2.15
_CLUSTER_SIZE_WEIGHT = 1.1
# Random labels have a normalized cut of k - 1. Clusters stay below this fraction of it.
_MAX_RELATIVE_CUT = 0.85

_CANDIDATE_COUNT = 8
# An extended search takes up to five times the eigenvectors, within this many entries.
_MAX_EXTENDED_ENTRIES = 1_000_000
# Beyond this many entries, shapes have enough points for the plain score to find them.
_MAX_OVERLAP_ENTRIES = 20_000
# Twice the ratio of consecutive eigenvalues on a path, the largest without clusters.
_MIN_OVERLAP_GAP = 8


class _Criteria(NamedTuple):
    """What a partition needs. `few_clusters_score` applies to up to six clusters."""

    score: float
    few_clusters_score: float
    min_size: int


# A connected graph is likelier to have clusters than one of its components or clusters
# is, and an extended search has more chances to err.
_GRAPH = _Criteria(0, -1.2, 3)
_COMPONENT = _Criteria(1, 1, 3)
_CLUSTER = _Criteria(1.5, 1.5, 10)
_EXTENDED_SCORE = 2.0


def count_clusters(adjacency: Csr, max_k: int, rng: np.random.Generator) -> int:
    """Return the number of clusters, or a lower bound on it that exceeds `max_k`."""
    labels = label_components(adjacency)
    is_major = mark_major_nodes(labels)
    count = len(np.unique(labels[is_major]))
    if count > max_k:
        return count
    components = _extract_subgraphs(adjacency, np.where(is_major, labels, -1))
    criteria = _GRAPH if count == 1 else _COMPONENT
    pending = [(widen_kernel(component), criteria) for component in components]
    while pending and count <= max_k:  # Each split increases count.
        subgraph, criteria = pending.pop()
        subgraph = remove_pendant_trees(subgraph)
        partition = _find_partition(subgraph, max(max_k, 20), criteria, rng)
        if partition is not None:
            clusters = _extract_subgraphs(subgraph, partition)
            pending += [
                (_extract_largest_component(each), _CLUSTER) for each in clusters
            ]
            count += len(clusters) - 1
    return count


def _extract_subgraphs(adjacency: Csr, labels: Ints) -> list[Csr]:
    """Return the subgraph of each label except -1."""
    if not labels.any():
        return [adjacency]
    masks = (labels == label for label in np.unique(labels[labels >= 0]))
    return [adjacency[mask][:, mask] for mask in masks]


def _extract_largest_component(adjacency: Csr) -> Csr:
    labels = label_components(adjacency)
    is_largest = labels == np.bincount(labels).argmax()
    return _extract_subgraphs(adjacency, np.where(is_largest, 0, -1))[0]


def _find_partition(
    adjacency: Csr, max_k: int, criteria: _Criteria, rng: np.random.Generator
) -> Ints | None:
    """Return the best partition of a connected graph, if one meets the `criteria`."""
    n = adjacency.shape[0]
    if n < 2 * criteria.min_size:
        return None
    labels, score, largest_value = _search_partitions(
        adjacency, max_k + 2, criteria, rng
    )
    if criteria is _GRAPH and score < _COMPONENT.score:
        shapes = _separate_touching_shapes(adjacency, rng)
        labels = labels if shapes is None else shapes
    # Far below the spectrum of a random graph, the eigengap may come later.
    random_value = 1 - 2 / math.sqrt(adjacency.nnz / n + 2)
    pair_count = min(
        5 * max_k + 2, _MAX_EXTENDED_ENTRIES // n, n // criteria.min_size + 1
    )
    if labels is None and largest_value < 0.8 * random_value and pair_count > max_k + 2:
        criteria = _Criteria(_EXTENDED_SCORE, _EXTENDED_SCORE, criteria.min_size)
        labels = _search_partitions(adjacency, pair_count, criteria, rng)[0]
    return labels


def _separate_touching_shapes(adjacency: Csr, rng: np.random.Generator) -> Ints | None:
    """Return two or three shapes, such as arcs, that a neighbor graph has bridged.

    The ends of a thinly sampled shape reach into the next one, by edges whose nodes
    share few neighbors.
    """
    n = adjacency.shape[0]
    if adjacency.nnz > _MAX_OVERLAP_ENTRIES or np.diff(adjacency.indptr).min() < 6:
        return None
    values, vectors, pencil, _ = compute_eigenpairs(
        weight_by_overlap(adjacency), 4, "symmetric", CLUSTERING_ACCURACY, rng
    )
    for k in (3, 2):
        if values[k] > _MIN_OVERLAP_GAP * values[k - 1]:
            labels = cluster_directions(vectors[:, :k] * np.sqrt(pencil.mass)[:, None])
            if np.bincount(labels).min() > n / (2 * k):
                return labels
    return None


def _search_partitions(
    adjacency: Csr, pair_count: int, criteria: _Criteria, rng: np.random.Generator
) -> tuple[Ints | None, float, float]:
    """Return the best labels that qualify, their score, and the largest eigenvalue."""
    n = adjacency.shape[0]
    all_values, vectors, pencil, _ = compute_eigenpairs(
        adjacency, min(pair_count, n), "random_walk", CLUSTERING_ACCURACY, rng
    )
    # In these coordinates the columns are orthonormal, and no entry overflows.
    root_mass = np.sqrt(pencil.mass)
    vectors = vectors * root_mass[:, None]
    # An eigenvector is ignored if a few outliers hold most of its norm.
    outlier_count = max(2, n // 200)
    largest = np.partition(vectors.T**2, -outlier_count)[:, -outlier_count:]
    is_extended = largest.sum(axis=1) < 0.7
    is_extended[0] = True
    values, vectors = all_values[is_extended], vectors[:, is_extended]
    ks = np.arange(2, min(len(values), n // criteria.min_size + 1))
    gaps = np.diff(np.log(_convert_to_rates(values)))[ks - 1]
    best_labels, best_score = None, -math.inf
    # Without clusters, the relative gap after k eigenvalues shrinks as 1 / k.
    for index in np.argsort(-gaps * ks, kind="stable")[:_CANDIDATE_COUNT]:
        k = int(ks[index])
        labels, misalignment = _round_eigenvectors(vectors[:, :k], root_mass)
        if np.bincount(labels, minlength=k).min() < criteria.min_size:
            continue
        cut = compute_cut_score(pencil.adjacency, labels, k, "normalized")
        if cut > _MAX_RELATIVE_CUT * (k - 1):
            continue
        rates = _convert_to_rates(np.array([cut, values[:k].sum()]) / (k - 1))
        # Each term is clipped to the range in which it was fitted.
        score = (
            _INTERCEPT
            + _MISALIGNMENT_WEIGHT * math.log(misalignment + 0.01)
            + _RELAXATION_WEIGHT * np.log(rates[0] / rates[1]).clip(0, 1)
            + _GAP_WEIGHT * min(gaps[index], 2)
            + _CLUSTER_COUNT_WEIGHT * math.log(min(k, 20))
            + _CLUSTER_SIZE_WEIGHT * math.log(min(n / k, 100))
        )
        min_score = criteria.few_clusters_score if k <= 6 else criteria.score
        if score > max(best_score, min_score):
            best_labels, best_score = labels, score
    return best_labels, best_score, float(all_values[-1])


def _convert_to_rates(values: Floats) -> Floats:
    """Return the rates at which a random walk decays, which spread values near 1."""
    rates: Floats = -np.log1p(-values.clip(1e-12, 0.95))
    return rates


def _round_eigenvectors(vectors: Floats, root_mass: Floats) -> tuple[Ints, float]:
    """Return labels, and the squared sine of their largest angle to the `vectors`."""
    k = vectors.shape[1]
    labels = cluster_directions(vectors)
    scaled = vectors * root_mass[:, None]
    for iteration in range(5):  # Lloyd's algorithm, weighted by the degrees.
        membership = build_membership_matrix(labels, k)
        volumes, sums = membership @ root_mass**2, membership @ scaled
        centroids = sums / volumes[:, None]
        offsets = np.outer(root_mass, np.vecdot(centroids, centroids) / 2)
        updated = (offsets - vectors @ centroids.T).argmin(axis=1)
        is_valid = np.bincount(updated, minlength=k).all()
        if iteration == 4 or not is_valid or np.array_equal(updated, labels):
            break
        labels = updated
    cosines = np.linalg.svdvals(sums / np.sqrt(volumes)[:, None])
    return labels, max(1 - cosines[-1] ** 2, 0)
