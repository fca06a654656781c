"""Decide when the automatic minimum size gives way to small true clusters."""

import math
from collections.abc import Sequence

import numpy as np

from specgraph._arrays.components import MIN_COMMUNITY_SIZE
from specgraph._arrays.cuts import sum_by_label
from specgraph._partitioner.diagnosis import (
    compute_cluster_ratios,
    cuts_community,
    describe_unpadded_cluster,
)
from specgraph._partitioner.parameters import SMALL_CLUSTERS
from specgraph._partitioner.problem import CandidateSets, Problem
from specgraph._types import Bools, Ints


def mark_padded_clusters(problem: Problem, labels: Ints) -> Bools:
    """Mark the clusters that are at the automatic minimum size."""
    sizes = sum_by_label(labels, problem.base_level.major_sizes, problem.k)
    return sizes <= SMALL_CLUSTERS.binding_margin * problem.counts.auto_min_size


def find_lower_min_size(
    problem: Problem, labels: Ints, components: Ints, each_sets: Sequence[CandidateSets]
) -> int | None:
    """Return a minimum size that admits small true clusters, if some may be hidden.

    The partition must pad a cluster or cut through a community, and there must be a
    few well separated undersized sets, among the small components and `each_sets`. A
    social graph has hundreds of those, which the minimum size is there to exclude.
    """
    counts, limits = problem.counts, SMALL_CLUSTERS
    # Chance makes well separated sets too, of a size that grows as the logarithm of n.
    lowest = max(
        MIN_COMMUNITY_SIZE, int(2 * math.log2(counts.n)) - limits.chance_size_offset
    )
    if counts.auto_min_size <= lowest:
        return None

    def list_sizes(
        sets: CandidateSets, max_ratio: float, min_size: int = lowest
    ) -> Ints:
        is_separated = sets.ratios < min(max_ratio, limits.max_ratio * problem.cut_unit)
        is_undersized = (sets.sizes >= min_size) & (sets.sizes < counts.auto_min_size)
        return sets.sizes[is_separated & is_undersized]

    component_sizes = np.bincount(components[~counts.is_major])
    each_sets = [
        CandidateSets(component_sizes, np.zeros(len(component_sizes))),
        *each_sets,
    ]
    is_padded = mark_padded_clusters(problem, labels)
    if not is_padded.any() and not any(len(list_sizes(x, np.inf)) for x in each_sets):
        return None
    ratios = compute_cluster_ratios(problem, labels)
    worst_ratio, worst_cluster = float(ratios.max()), int(ratios.argmax())
    # The lists of sets may overlap, so each is counted by itself.
    set_counts = [
        len(list_sizes(x, worst_ratio / 2, MIN_COMMUNITY_SIZE)) for x in each_sets
    ]
    if (
        set_counts[0] + max(set_counts[1:], default=0)
        >= counts.k + limits.extra_set_count
    ):
        return None
    sizes: Ints = np.arange(0)
    if is_padded[worst_cluster]:
        unpadded = describe_unpadded_cluster(problem, labels, worst_cluster)
        sizes = list_sizes(unpadded, limits.improvement * worst_ratio)
    others = np.concatenate(
        [list_sizes(x, limits.set_improvement * worst_ratio) for x in each_sets]
    )
    if len(others) and cuts_community(problem, problem.base_level, labels):
        sizes = np.r_[sizes, others]
    return max(lowest, int(sizes.min()) // 2) if len(sizes) else None


def is_better_separated(problem: Problem, labels: Ints, other_labels: Ints) -> bool:
    """Return whether the worst cluster is far better separated in `labels`.

    The sets that chance separates in a sparse graph are nearly trees. So a cluster
    smaller than any in `other_labels` must have cycles, or be better separated still.
    """
    limits, level, k = SMALL_CLUSTERS, problem.base_level, problem.k
    ratios = compute_cluster_ratios(problem, labels)
    worst_ratio = compute_cluster_ratios(problem, other_labels).max()
    if ratios.max() >= limits.improvement * worst_ratio:
        return False
    sizes, other_sizes = (
        sum_by_label(x, level.major_sizes, k) for x in (labels, other_labels)
    )
    tails = labels.repeat(np.diff(level.graph.indptr))
    edge_counts = (
        np.bincount(tails[tails == labels[level.graph.indices]], minlength=k) / 2
    )
    is_tree_like = edge_counts < limits.tree_density * sizes
    is_chance = is_tree_like & (ratios > limits.tree_improvement * worst_ratio)
    return not is_chance[sizes < other_sizes.min()].any()
