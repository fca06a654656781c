"""Make a partition satisfy the linear bounds, which penalties alone cannot promise."""

import math

import numpy as np

from specgraph._arrays.cuts import build_membership_matrix, sum_by_label
from specgraph._arrays.traversal import get_entry_rows
from specgraph._partitioner import parameters
from specgraph._partitioner.constraints.cluster_sizes import apportion
from specgraph._partitioner.constraints.integer_program import (
    NodeClasses,
    find_nearest_counts,
)
from specgraph._partitioner.constraints.resources import SIZE
from specgraph._partitioner.problem import Problem
from specgraph._types import Floats, Ints


def repair_labels(
    problem: Problem, labels: Ints, *, is_exact: bool = False
) -> tuple[Ints | None, bool]:
    """Return labels few moves from `labels`, or None and whether there can be none.

    With `is_exact` the moves are the fewest possible, not counting new nodes.
    """
    level, move_costs = problem.base_level, None
    if problem.has_requirements:
        sizes = level.graph.size if level.origins is None else level.origins.sum(axis=1)
        move_costs = sizes.astype(np.float64)
        if level.fixed_labels is not None:
            labels = np.where(level.fixed_labels < 0, labels, level.fixed_labels)
            move_costs[level.fixed_labels >= 0] = np.inf
    classes = NodeClasses(level.resources, move_costs)
    counts = classes.count_nodes(labels, problem.k)
    attempts: list[Floats | None] = [None]
    if problem.feasible_labels is not None:
        # With free sizes the program is slow, and here there is a fallback.
        attempts *= is_exact or counts.size <= parameters.MAX_FREE_SIZE_CELLS[1]
        loads = _round_references(problem, counts @ classes.resources)
        attempts.insert(0, loads)
    for held_loads in attempts:
        result = find_nearest_counts(
            problem.table, classes, counts, held_loads, is_exact=is_exact
        )
        if result.counts is not None:
            return _move_nodes(problem, classes, labels, result.counts), False
    return None, result.is_proven_infeasible


def repair_to_feasible_sizes(problem: Problem, labels: Ints) -> Ints:
    """Satisfy the bounds at the sizes of `feasible_labels`, which cannot fail."""
    assert problem.feasible_labels is not None
    k, classes = problem.k, NodeClasses(problem.base_level.resources)
    counts, target = (
        classes.count_nodes(x, k) for x in (labels, problem.feasible_labels)
    )
    if problem.table.is_uniform:  # Match the clusters by the rank of their sizes.
        order, target_order = (
            np.argsort(x.sum(axis=1), kind="stable") for x in (counts, target)
        )
        target = target[target_order[order.argsort()]]
    nearest = find_nearest_counts(
        problem.table, classes, counts, target @ classes.resources
    ).counts
    for each in (nearest, target):
        if each is not None:
            result = _move_nodes(problem, classes, labels, each)
            if problem.counts.is_satisfied_by(result[problem.base_level.parents]):
                break
    return result


def _round_references(problem: Problem, loads: Floats) -> Floats:
    """Move the clusters' labeled counts to the nearest that the bounds could allow."""
    table, counts, loads = problem.table, problem.counts, loads.copy()
    totals = problem.total_loads.astype(np.int64)
    for reference in np.unique(table.references[table.is_share]):
        is_strict = table.is_share & ~table.is_rounded & (table.references == reference)
        total, unit = int(totals[reference]), 1
        if not any(counts.shares.slacks):  # Exact proportion needs multiples of `unit`.
            unit = total // math.gcd(
                total, *totals[table.resources[is_strict]].tolist()
            )
        lower = (
            np.maximum(counts.min_sizes, counts.auto_min_size)
            if reference == SIZE
            else 1
        )
        sizes = apportion(
            loads[:, reference] / unit,
            total // unit,
            -(-lower // unit),
            counts.max_sizes // unit,
        )
        loads[:, reference] = unit * sizes
    return loads


def _move_nodes(
    problem: Problem, classes: NodeClasses, labels: Ints, target: Ints
) -> Ints:
    """Reach the `target` counts by the moves that add the least cut."""
    k, counts = problem.k, classes.count_nodes(labels, problem.k)
    surplus = counts - target
    # By cluster and node.
    connections = (
        build_membership_matrix(labels, k) @ problem.base_level.graph.adjacency()
    )
    is_internal = labels[connections.indices] == get_entry_rows(connections.indptr)
    internal_weights = sum_by_label(
        connections.indices[is_internal], connections.data[is_internal], len(labels)
    )
    members = np.split(
        np.argsort(classes.by_node, kind="stable"), counts.sum(axis=0).cumsum()
    )
    labels = labels.copy()
    for cluster in np.flatnonzero((surplus < 0).any(axis=1)):
        losses = internal_weights - connections[[cluster]].toarray()[0]
        for node_class in np.flatnonzero(surplus[cluster] < 0):
            nodes = members[node_class]
            nodes = nodes[surplus[labels[nodes], node_class] > 0]
            nodes = nodes[np.argsort(losses[nodes], kind="stable")]
            is_spare = (
                _rank_within_labels(labels[nodes]) < surplus[labels[nodes], node_class]
            )
            moved = nodes[is_spare][: -surplus[cluster, node_class]]
            surplus[:, node_class] -= np.bincount(labels[moved], minlength=k)
            labels[moved] = cluster
    return labels


def _rank_within_labels(labels: Ints) -> Ints:
    """Count, for each entry, the earlier entries with the same label."""
    order = np.argsort(labels, kind="stable")
    ranks = np.empty(len(labels), np.intp)
    ranks[order] = np.arange(len(labels)) - np.searchsorted(
        labels[order], labels[order]
    )
    return ranks
