"""Pack whole components into the clusters, which cuts no edge."""

import heapq

import numpy as np

from specgraph._partitioner.coarsening.rows import sum_rows
from specgraph._partitioner.constraints.dealing import assign_counts
from specgraph._partitioner.constraints.integer_program import (
    NodeClasses,
    find_nearest_counts,
)
from specgraph._partitioner.problem import Problem
from specgraph._types import Ints


def pack_components(problem: Problem, components: Ints) -> Ints | None:
    """Return feasible labels that cut no edge, if any are found.

    `components` are those of the input graph. Only the linear bounds are considered.
    """
    level, counts, k = problem.base_level, problem.counts, problem.k
    sizes = np.bincount(components)
    if len(sizes) < k or problem.objective == "modularity":
        return None
    clusters: Ints = np.empty(len(sizes), np.int32)
    loads = [(0, cluster) for cluster in range(k)]
    for component in np.argsort(-sizes, kind="stable").tolist():
        load, clusters[component] = loads[0]
        heapq.heapreplace(loads, (load + int(sizes[component]), loads[0][1]))
    if not counts.is_satisfied_by(clusters[components]):
        major_count = len(np.unique(components[counts.is_major]))
        room = counts.n - counts.min_sizes.sum() + counts.min_sizes.max()
        if sizes.max() > min(counts.max_sizes.max(), room) or (
            counts.auto_min_size and major_count < k
        ):
            return None
        parents = level.restrict_labels(components)
        classes = NodeClasses(sum_rows(level.resources, parents, len(sizes)))
        result = find_nearest_counts(
            problem.table, classes, classes.count_nodes(clusters, k)
        )
        if result.counts is None:
            return None
        clusters = assign_counts(
            result.counts, classes.by_node, np.ones(len(sizes), bool)
        )
    labels = clusters[components]
    return level.restrict_labels(labels) if counts.is_satisfied_by(labels) else None
