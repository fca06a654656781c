"""Try every partition, where there are few enough. That beats any search."""

import numpy as np

from specgraph._arrays.group_bounds import ROUNDED
from specgraph._partitioner import parameters
from specgraph._partitioner.coarsening.levels import Level
from specgraph._partitioner.dense.batch import Batch
from specgraph._partitioner.dense.tables import Tables
from specgraph._partitioner.objective import compute_cluster_cost
from specgraph._partitioner.problem import Problem, Solution
from specgraph._types import Bools, Floats, Ints


def enumerate_partitions(n: int, k: int, is_labeled: bool) -> Ints | None:
    """List the partitions of `n` nodes into `k` clusters as rows, unless too many.

    Unless `is_labeled`, partitions that differ only in their numbering are one.
    """
    if not k <= n <= parameters.MAX_EXHAUSTIVE_NODES:
        return None
    labels, used_masks = np.zeros((1, 0), np.int8), np.zeros((1, 1), np.int32)
    bits = 1 << np.arange(k, dtype=np.int32)
    for node in range(n):
        masks = used_masks | bits
        is_allowed = k - np.bitwise_count(masks) < n - node
        if not is_labeled:  # A node joins a cluster or opens the next.
            is_allowed &= masks & (masks + 1) == 0
        rows, clusters = np.nonzero(is_allowed)
        if len(rows) * n * k > parameters.MAX_EXHAUSTIVE_ENTRIES:
            return None
        labels = np.column_stack([labels[rows], clusters.astype(np.int8)])
        used_masks = masks[rows, clusters, None]
    return labels


def search_exhaustively(problem: Problem) -> Solution | None:
    """Return the best labels, or None if there are too many to try.

    Small components stay whole if that is feasible.
    """
    level = problem.preprocessed_level
    if problem.has_small_components and not problem.has_requirements:
        result = _search_level(problem, level)
        if result is not None and result.is_feasible:
            return result._replace(labels=result.labels[level.parents])
    return _search_level(problem, problem.base_level)


def _search_level(problem: Problem, level: Level) -> Solution | None:
    n, k, graph = level.graph.n, problem.k, level.graph
    if (labels := enumerate_partitions(n, k, problem.has_distinct_clusters)) is None:
        return None
    # Each node set is evaluated once, however many partitions have it.
    bits = 1 << np.arange(n)
    masks = np.column_stack(
        [(labels == cluster) @ (1.0 * bits) for cluster in range(k)]
    ).astype(np.intp)
    is_used = np.bincount(masks.ravel()) > 0
    sets = (is_used.cumsum() - 1)[masks]
    is_inside = np.flatnonzero(is_used)[:, None] & bits > 0
    weights = graph.adjacency().toarray().astype(np.float64)
    violations = _compute_set_violations(problem, level, is_inside, weights)
    violations = violations[sets, np.arange(k) % violations.shape[1]].sum(axis=1)
    moves = np.zeros(len(labels))
    if level.origins is not None:
        moves = level.origins.sum() - level.origins.toarray()[np.arange(n), labels].sum(
            axis=1
        )
        violations += (
            0 if problem.minimizes_moves else (moves - problem.max_moves).clip(0)
        )
    if (fixed := level.fixed_labels) is not None:
        violations += ((fixed >= 0) & (fixed != labels)).sum(axis=1)
    if level.neighbor_bounds is not None:
        violations += level.neighbor_bounds.compute_violations(labels).sum(axis=1)
    kept = np.flatnonzero(violations == violations.min())
    cuts = np.vecdot(is_inside @ weights, ~is_inside)
    costs = compute_cluster_cost(problem.cost, cuts, is_inside @ graph.mass)[sets[kept]]
    keys = [moves[kept], np.sort(costs).sum(axis=1)]
    keys = keys[::-1] if problem.minimizes_moves else keys
    if level.represented is not None:
        keys.append(
            Batch(Tables([problem], level), labels[kept])
            .excess_gap[0]
            .clip(0)
            .round(12)
        )
    best = labels[kept[np.lexsort(keys)[0]]].astype(np.int32)
    # Rare groups must be rounded, but another choice of the others might be feasible.
    is_proven = not (problem.counts.shares.modes == ROUNDED).any()
    return Solution(problem, best, not violations.min(), is_proven)


def _compute_set_violations(
    problem: Problem, level: Level, is_inside: Bools, weights: Floats
) -> Floats:
    """Return the violation of each node set as each cluster, or as any if alike."""
    loads = (1.0 * is_inside @ level.resources.toarray())[:, None]
    if not problem.table.is_uniform:
        loads = loads.repeat(problem.k, axis=1)
    violations: Floats = problem.table.compute_violations(loads).sum(axis=-1)
    if level.requires_connectivity:
        is_reached = np.arange(len(weights)) == is_inside.argmax(axis=1)[:, None]
        for _ in range(len(weights)):
            is_reached |= (is_reached @ weights > 0) & is_inside
        violations += (is_inside & ~is_reached).sum(axis=1, keepdims=True)
    return violations
