"""Tabu search by swaps of two nodes of one class, which changes no violation."""

import numpy as np

from specgraph._partitioner.dense.tables import Tables
from specgraph._partitioner.objective import compute_cluster_cost
from specgraph._partitioner.parameters import DENSE
from specgraph._runtime import checkpoint
from specgraph._types import Ints


def search_swaps(tables: Tables, labels: Ints, rng: np.random.Generator) -> Ints:
    """Return the best labels that a search from `labels` visits."""
    n, cost, weights = len(labels), tables.problem.cost, tables.weights
    labels, best_labels, best_objective = labels.copy(), labels, np.inf
    is_other_class = tables.node_classes[:, None] != tables.node_classes
    tabu_until, last_step = np.zeros(n), 0
    # Most swaps change nothing, and they must be chosen among at random.
    noise = 1e-9 * tables.problem.cut_unit * rng.random((2 * n, 2 * n))
    for step in range(n * n):
        checkpoint()
        is_together = labels[:, None] == labels
        # At [u, v], the weight from v to the cluster of u. The vectors are by u.
        connections = is_together @ weights
        cuts = is_together @ (weights * ~is_together).sum(axis=1, keepdims=True)
        masses = is_together @ tables.masses
        costs = compute_cluster_cost(cost, cuts, masses)
        objective = (costs[:, 0] / is_together.sum(axis=1)).sum()
        if objective < best_objective * (1 - 1e-12):
            best_labels, best_objective = labels.copy(), objective
            last_step = step + DENSE.swap_steps_per_node * n
        # The cluster of u, with v in place of u.
        new_cuts = cuts + 2 * connections.diagonal()[:, None] - tables.degrees
        new_cuts = new_cuts + tables.degrees.T - 2 * (connections - weights)
        new_masses = masses - tables.masses + tables.masses.T
        changes = compute_cluster_cost(cost, new_cuts, new_masses) - costs
        row, column = rng.integers(n, size=2)
        changes = changes + changes.T + noise[row : row + n, column : column + n]
        is_tabu = tabu_until > step
        changes[is_together | is_other_class | is_tabu | is_tabu[:, None]] = np.inf
        if step >= last_step or np.isinf(changes.min()):
            break
        pair = np.array(np.divmod(changes.argmin(), n))
        labels[pair] = labels[pair[::-1]]
        tabu_until[pair] = step + rng.integers(1, DENSE.max_tenure, size=2)
    return best_labels
