"""Grow clusters outwards from seeds, along the shortest paths."""

import numpy as np
from scipy.sparse import csgraph

from specgraph._partitioner.coarsening.contraction import MassGraph
from specgraph._partitioner.coarsening.levels import Level
from specgraph._types import Ints


def draw_random_labels(n: int, k: int, rng: np.random.Generator) -> Ints:
    """Return `n` labels in random order, each of the `k` about equally often."""
    return rng.permutation(n).astype(np.int32) % k


def extend_labels(graph: MassGraph, labels: Ints, fallback: Ints) -> Ints:
    """Replace -1 by the nearest label, or by `fallback`; heavy edges are short."""
    if labels.min() >= 0:
        return labels
    if labels.max() < 0:
        return fallback
    lengths = graph.adjacency().astype(np.float64)
    lengths.data = 1 / lengths.data
    sources = np.flatnonzero(labels >= 0)
    nearest = csgraph.dijkstra(
        lengths, indices=sources, min_only=True, return_predecessors=True
    )[2]
    return np.where(nearest >= 0, labels[np.maximum(nearest, 0)], fallback)


def grow_regions(level: Level, k: int, rng: np.random.Generator) -> Ints:
    """Assign each node to the nearest of the fixed nodes and of random seeds."""
    n = level.graph.n
    fallback = draw_random_labels(n, k, rng)
    fixed_labels = level.fixed_labels
    labels = np.full(n, -1, np.int32) if fixed_labels is None else fixed_labels.copy()
    unseeded = np.flatnonzero(np.bincount(labels + 1, minlength=k + 1)[1:] == 0)
    nodes = np.argsort(rng.exponential(size=n) / (level.major_sizes + 1e-9))
    seeds = nodes[labels[nodes] < 0][: len(unseeded)]
    labels[seeds] = unseeded[: len(seeds)]
    return extend_labels(level.graph, labels, fallback)
