"""Maximize modularity by Leiden cycles, recombined through their overlay.

A cycle is one iteration of the Leiden algorithm, with greedy refinement and with local
moving after each projection. Independent cycles end in different local optima, so
the nodes on which they agree are contracted and the small graph is searched again.
"""

import math
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from specgraph._arrays.cluster_components import find_component_roots
from specgraph._partitioner.coarsening.contraction import MassGraph, contract_graph
from specgraph._partitioner.communities.kernels import (
    LeidenSettings,
    move_nodes,
    split_communities,
)
from specgraph._runtime import parallel_map
from specgraph._types import Csr, Floats, Ints

# With fewer entries and nodes, interpreting the kernels is faster than loading Numba.
_COMPILE_THRESHOLD = 2500
# With fewer entries, threads mostly wait for the GIL.
_THREAD_THRESHOLD = 50_000
# Lighter edges, relative to the heaviest, would be lost in float32.
_MIN_WEIGHT = 1e-30
# Each level at least halves every community, so only rounding could reach this.
_MAX_LEVELS = 64
# At effort=1, the search ends with the first generation that gains less modularity
# than this many nodes contribute, kept within the range. Large graphs converge slowly.
_TOLERANCE_IN_NODES = 5
_TOLERANCE_RANGE = 1e-4, 1e-3
# The first two cycles can be close by chance, so they must agree to this fraction of
# the tolerance.
_FIRST_TOLERANCE_FACTOR = 0.1
_MAX_GENERATIONS = 8


class _Candidate(NamedTuple):
    """Consecutive labels, and their modularity times half the total mass."""

    quality: float
    labels: Ints


_get_quality = attrgetter("quality")


def maximize_modularity(
    adjacency: Csr,
    resolution: float,
    max_size: int,
    effort: float,
    rng: np.random.Generator,
    *,
    loop_degrees: Floats | None = None,
) -> Ints:
    """Return consecutive labels of connected communities of at most `max_size`."""
    n = adjacency.shape[0]
    if not adjacency.nnz:
        return np.arange(n)
    graph = _build_mass_graph(adjacency)
    if loop_degrees is not None:
        graph = graph._replace(mass=graph.mass + loop_degrees / adjacency.data.max())
    total_mass = float(graph.mass.sum())
    compiled = adjacency.nnz + n >= _COMPILE_THRESHOLD
    settings = LeidenSettings(resolution / total_mass, max_size, compiled)
    tolerance = np.clip(_TOLERANCE_IN_NODES / n, *_TOLERANCE_RANGE) / effort
    min_gain = tolerance * total_mass / 2
    offspring = _run_cycles(graph, None, settings, rng)
    best = _recombine(graph, offspring, settings, rng)
    gain = best.quality - min(candidate.quality for candidate in offspring)
    stalled_count = int(gain < _FIRST_TOLERANCE_FACTOR * min_gain)
    for _ in range(math.ceil(_MAX_GENERATIONS * effort) - 1):
        if stalled_count >= effort:
            break
        offspring = _run_cycles(graph, None if stalled_count else best, settings, rng)
        previous, best = best, _recombine(graph, [best, *offspring], settings, rng)
        has_stalled = best.quality - previous.quality < min_gain
        stalled_count = stalled_count + 1 if has_stalled else 0
    # A move can disconnect its source community. Splitting it never lowers modularity.
    roots = find_component_roots(adjacency, best.labels, compiled=compiled)
    labels: Ints = (np.cumsum(roots == np.arange(n)) - 1)[roots]
    return labels


def _build_mass_graph(adjacency: Csr) -> MassGraph:
    weights = (adjacency.data / adjacency.data.max()).astype(np.float32)
    np.maximum(weights, _MIN_WEIGHT, out=weights)
    degrees = np.zeros(adjacency.shape[0])
    rows = np.flatnonzero(np.diff(adjacency.indptr))
    degrees[rows] = np.add.reduceat(weights, adjacency.indptr[rows], dtype=np.float64)
    sizes = np.ones(len(degrees), np.int32)
    return MassGraph(
        adjacency.indptr, adjacency.indices, weights, degrees, degrees, sizes
    )


def _run_cycles(
    graph: MassGraph,
    initial: _Candidate | None,
    settings: LeidenSettings,
    rng: np.random.Generator,
) -> list[_Candidate]:
    """Run one cycle from `initial`, and an independent one from singletons."""
    jobs = [(each, _draw_order(graph, rng)) for each in (initial, None)]
    if len(graph.indices) < _THREAD_THRESHOLD:
        return [_run_cycle(graph, *job, settings) for job in jobs]
    return parallel_map(lambda job: _run_cycle(graph, *job, settings), jobs)


def _draw_order(graph: MassGraph, rng: np.random.Generator) -> Ints:
    return rng.permutation(graph.n).astype(np.int32)


def _run_cycle(
    graph: MassGraph, initial: _Candidate | None, order: Ints, settings: LeidenSettings
) -> _Candidate:
    """Improve `initial`, which no single move improves, or else singletons."""
    if initial is None:
        labels: Ints = np.arange(graph.n, dtype=np.int32)
        internal_weight = graph.mass.sum() - graph.degree.sum()
        quality = float(internal_weight - settings.penalty * (graph.mass**2).sum()) / 2
        quality += move_nodes(graph, labels, order, settings)
    else:
        quality, labels = initial
    levels = []
    for _ in range(_MAX_LEVELS):
        parents, count = split_communities(graph, labels, order, settings)
        if count == graph.n:
            break
        levels.append((graph, labels, order, parents, quality))
        graph, labels = _contract(graph, labels, parents, count, settings)
        order = order[order < count]
        quality += move_nodes(graph, labels, order, settings)
    for graph, fine_labels, order, parents, fine_quality in reversed(levels):
        if quality > fine_quality:
            labels = labels[parents]
            quality += move_nodes(graph, labels, order, settings)
        else:
            labels = fine_labels
    return _Candidate(quality, labels)


def _recombine(
    graph: MassGraph,
    candidates: list[_Candidate],
    settings: LeidenSettings,
    rng: np.random.Generator,
) -> _Candidate:
    """Search the contraction of the candidates' overlay, starting from the best."""
    best = max(candidates, key=_get_quality)
    overlay = candidates[0].labels
    for _, labels in candidates[1:]:
        keys = overlay.astype(np.int64) * graph.n + labels
        overlay = np.unique_inverse(keys).inverse_indices.astype(np.int32)
    count = int(overlay.max()) + 1
    if count in (graph.n, best.labels.max() + 1):
        return best
    coarse_graph, labels = _contract(graph, best.labels, overlay, count, settings)
    gain = move_nodes(coarse_graph, labels, _draw_order(coarse_graph, rng), settings)
    initial = _Candidate(best.quality + gain, labels)
    offspring = _run_cycles(coarse_graph, initial, settings, rng)
    quality, labels = max(offspring, key=_get_quality)
    if quality <= best.quality:
        return best
    labels = labels[overlay]
    gain = move_nodes(graph, labels, _draw_order(graph, rng), settings)
    return _Candidate(quality + gain, labels)


def _contract(
    graph: MassGraph, labels: Ints, parents: Ints, count: int, settings: LeidenSettings
) -> tuple[MassGraph, Ints]:
    """Return the graph of `count` parents, and their labels."""
    parent_labels = np.empty(count, np.int32)
    parent_labels[parents] = labels
    return contract_graph(graph, parents, count, settings.compiled), parent_labels
