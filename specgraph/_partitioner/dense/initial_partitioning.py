"""Many initial partitions of a small graph, from its electric potentials."""

import numpy as np

from specgraph._arrays.cuts import compute_prefix_cuts
from specgraph._partitioner.constraints.table import combine_forms
from specgraph._partitioner.dense.tables import Tables
from specgraph._partitioner.objective import compute_cluster_cost
from specgraph._partitioner.parameters import DENSE
from specgraph._partitioner.problem import Problem
from specgraph._types import Bools, Floats, Ints


def make_initial_partitions(
    tables: Tables, index: int, count: int, rng: np.random.Generator
) -> Ints:
    """Return `count` rows of labels of each of three types, for the problem at `index`.

    They are regions around seeds, regions of sizes that satisfy the bounds, and small
    sets peeled off the rest.
    """
    problem = tables.problems[index]
    assert problem.feasible_labels is not None
    potentials = _compute_potentials(tables, problem)
    distances = _draw_seed_distances(tables, potentials, count, rng)
    sets, costs = _find_best_prefixes(
        tables, index, np.argsort(-potentials, kind="stable")
    )
    return np.vstack(
        [
            distances.argmin(axis=0),
            _assign_by_regret(tables, problem.feasible_labels, distances),
            _combine_sets(problem, sets, costs, count, rng),
        ]
    )


def _compute_potentials(tables: Tables, problem: Problem) -> Floats:
    """Return in row v the potential of a current into v, which is high near v.

    Quadratic penalties on unfairness spread each potential over the groups, and over
    each node's representatives.
    """
    level, degrees = tables.level, tables.degrees[:, 0]
    masses = level.graph.mass + (1e-6 * level.graph.mass.mean() or 1)
    matrix = np.diag(degrees + DENSE.leak * problem.cut_unit * masses) - tables.weights
    if problem.has_groups:
        imbalance = problem.compute_imbalance(level.resources, len(masses) // 4)
        stiffness = (
            DENSE.group_stiffness * float(1 - min(problem.counts.shares.slacks)) ** 2
        )
        matrix += stiffness * degrees.mean() * imbalance @ imbalance.T
    if level.represented is not None:
        gram = tables.surplus.T @ tables.surplus
        stiffness = DENSE.gap_stiffness[not problem.max_gap]
        matrix += stiffness * degrees.sum() / (gram.trace() or 1) * gram
    centering = np.eye(len(masses)) - masses / masses.sum()
    potentials: Floats = centering @ np.linalg.solve(matrix, centering.T)
    return potentials


def _draw_seed_distances(
    tables: Tables, potentials: Floats, count: int, rng: np.random.Generator
) -> Floats:
    """Draw `count` sets of seeds that lie far apart.

    Return the distances from them, which are below 2, by cluster, set and node.
    """
    scales = (np.abs(potentials.diagonal()) + 1e-300) ** -0.5
    pairwise = np.clip(1 - potentials * scales * scales[:, None], 0, 2)
    is_major = tables.level.major_sizes > 0
    distances: Floats = rng.random((tables.problem.k, count, len(is_major))) * is_major
    nearest = np.ones(distances[0].shape)
    for rows in distances:  # Each holds its random numbers until its turn.
        rows[:] = pairwise[(nearest * rows).argmax(axis=1)]
        nearest = np.minimum(nearest, rows)
    return distances


def _assign_by_regret(tables: Tables, feasible_labels: Ints, distances: Floats) -> Ints:
    """Assign nodes by increasing regret, with the class counts of `feasible_labels`."""
    k, count, n = distances.shape
    feasible_labels = tables.level.restrict_labels(feasible_labels)
    sorted_labels = feasible_labels[np.lexsort((feasible_labels, tables.node_classes))]
    each_regrets = distances[:-1] - np.minimum.accumulate(distances[:0:-1])[::-1]
    labels, rows = np.full((count, n), k - 1), np.arange(count)[:, None]
    for cluster, regrets in enumerate(each_regrets):
        # The nodes are sorted by class, and within it those with a cluster come first.
        keys = 10 * tables.node_classes + np.where(labels < k - 1, -4, regrets)
        labels[rows, keys.argsort(kind="stable")[:, sorted_labels == cluster]] = cluster
    return labels


def _combine_sets(
    problem: Problem, sets: Bools, costs: Floats, count: int, rng: np.random.Generator
) -> Ints:
    """Make all clusters but one from well separated sets that overlap little."""
    cap_count, _, n = sets.shape
    overlap_costs = problem.cut_unit * sets / sets.sum(axis=2, keepdims=True)
    noise = rng.random((cap_count, -(-count // cap_count), n))
    noise[:, 0] = 0
    costs, caps = costs[:, None] * (1 + noise), np.arange(cap_count)[:, None]
    labels = np.zeros(costs.shape, np.intp)
    for cluster in range(1, problem.k):
        overlaps = (labels > 0) @ overlap_costs.transpose(0, 2, 1)
        is_chosen = sets[caps, (costs + overlaps).argmin(axis=2)]
        labels[is_chosen & (labels == 0)] = cluster
    return labels.reshape(-1, n)


def _find_best_prefixes(
    tables: Tables, index: int, orders: Ints
) -> tuple[Bools, Floats]:
    """For each size cap and order, mark the best prefix, and return its cost."""
    problem, level = tables.problems[index], tables.level

    def sum_prefixes(values: Floats | Ints) -> Floats:
        return values.take(orders[:, :-1], axis=-1).cumsum(axis=-1, dtype=np.float64)

    masses, sizes = sum_prefixes(level.graph.mass), sum_prefixes(level.major_sizes)
    cuts = compute_prefix_cuts(level.graph.adjacency(), orders)
    sides = np.array([masses, level.graph.mass.sum() - masses])
    costs = compute_cluster_cost(problem.cost, cuts, sides).sum(axis=0)
    violations = combine_forms(
        sum_prefixes(tables.terms[:, index]) + tables.constants[:, index, ..., None]
    )
    costs += problem.cut_unit * violations.sum(axis=0) / np.maximum(sizes, 1)
    min_size = problem.counts.smallest_size
    caps = np.linspace(
        min_size,
        max(min_size, level.major_sizes.sum() / problem.k),
        DENSE.size_cap_count,
    )
    capped_costs = np.where(sizes <= caps[:, None, None] + 1, costs, np.inf)
    sets = orders.argsort() <= capped_costs.argmin(axis=2)[..., None]
    return sets, capped_costs.min(axis=2)
