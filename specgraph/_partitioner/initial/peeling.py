"""Initial partitions that peel sets of low conductance off the rest of the graph."""

from typing import NamedTuple

import numpy as np

from specgraph._partitioner import parameters
from specgraph._partitioner.coarsening.levels import Level
from specgraph._partitioner.problem import CandidateSets, Problem
from specgraph._types import Floats, Ints


class RankedSets(NamedTuple):
    """The best separated node set around each node, the best sets first."""

    nodes: Ints  # Set by set.
    ends: Ints  # The index in `nodes` at which each set ends.
    sets: CandidateSets


def rank_coarse_nodes(problem: Problem, levels: list[Level]) -> RankedSets:
    """Rank the node sets that the nodes of any of the `levels` stand for."""
    max_ratio, graph = parameters.MAX_PEELED_RATIO * problem.cut_unit, levels[0].graph
    is_useful = [
        bool((x.graph.degree < max_ratio * x.graph.mass).any()) for x in levels
    ]
    if not any(is_useful):
        return RankedSets(
            np.arange(0), np.arange(0), CandidateSets(np.arange(0), np.zeros(0))
        )
    first = is_useful.index(True)
    best_ratios = np.full(levels[-1].graph.n, np.inf)
    ratios = _compute_node_ratios(problem, levels[first:])
    for index in reversed(range(len(levels))):
        if index >= first:
            # Each node goes with its best set. The small term keeps sets distinct.
            own = ratios[index - first] + 1e-30
            best_ratios = np.minimum(
                best_ratios, own * (1 + 1e-15 * np.arange(len(own)))
            )
        best_ratios = best_ratios[levels[index].parents] if index else best_ratios
    nodes = np.flatnonzero(best_ratios < max_ratio)
    nodes = nodes[np.argsort(best_ratios[nodes], kind="stable")]
    starts = np.flatnonzero(np.diff(best_ratios[nodes], prepend=-1))
    ends = np.r_[starts[1:], len(nodes)][: len(starts)]
    sizes = np.diff(np.r_[0, graph.size[nodes].cumsum()][np.r_[0, ends]])
    return RankedSets(nodes, ends, CandidateSets(sizes, best_ratios[nodes[starts]]))


def _compute_node_ratios(problem: Problem, levels: list[Level]) -> list[Floats]:
    """Return each level's ratios of a node's cut to its mass; infinity if barred."""
    max_size, min_size = problem.counts.max_sizes.max(), problem.counts.smallest_size
    each_ratios: list[Floats] = []
    best_inside: Floats = np.full(levels[0].graph.n, np.inf)
    for level in levels:
        sizes = level.graph.size
        ratios = level.graph.degree / np.maximum(level.graph.mass, 1e-300)
        ratios[(level.major_sizes == 0) | (sizes > max_size)] = np.inf
        if each_ratios:
            # A set gives way to a better subset that is a cluster by itself.
            finer_best, best_inside = best_inside, np.full(level.graph.n, np.inf)
            np.minimum.at(best_inside, level.parents, finer_best)
            ratios[ratios >= best_inside] = np.inf
        np.minimum(best_inside, ratios, out=best_inside, where=sizes >= min_size)
        each_ratios.append(ratios)
    return each_ratios


def peel_sets(problem: Problem, level: Level, ranked: RankedSets) -> tuple[float, Ints]:
    """Fill all clusters but one to their minimum size with the best sets.

    On a social graph the lowest cut is of this kind, and no balanced partition leads to
    it. Also return an estimate of the objective, which is infinite if sets run out.
    """
    min_size = problem.counts.smallest_size
    total_sizes, ends = np.r_[0, ranked.sets.sizes.cumsum()], np.r_[0, ranked.ends]
    labels = np.zeros(level.graph.n, np.int32)
    first, estimate = 0, 0.0
    for cluster in range(1, problem.k):
        last = int(np.searchsorted(total_sizes, total_sizes[first] + min_size))
        if last >= len(total_sizes) or ends[last] == len(labels):
            return np.inf, labels
        labels[ranked.nodes[ends[first] : ends[last]]] = cluster
        estimate += float(ranked.sets.ratios[first:last].mean())
        first = last
    return estimate, labels
