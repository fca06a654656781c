"""Number the clusters of an initial partition, if constraints distinguish them."""

import numpy as np
lazy from scipy import optimize

from specgraph._arrays.alignment import count_contingency
from specgraph._partitioner import parameters
from specgraph._partitioner.coarsening.levels import Level
from specgraph._partitioner.coarsening.rows import sum_rows
from specgraph._partitioner.problem import Problem
from specgraph._types import Ints


def match_labels(problem: Problem, level: Level, labels: Ints) -> Ints:
    """Return `labels` renumbered so that the fewest nodes must change cluster."""
    k, table = problem.k, problem.table
    cell_count = k * k * (1 if table.is_uniform else len(table.rows))
    if not problem.has_distinct_clusters or cell_count > parameters.MAX_MATCHING_CELLS:
        return labels
    costs = np.zeros((k, k))  # By present number and new number.
    if not table.is_uniform:
        loads = level.compute_loads(labels, k)[:, None].repeat(k, axis=1)
        costs += (table.compute_violations(loads).sum(axis=-1) / problem.mean_size) ** 2
    if level.fixed_labels is not None:
        # Each cluster's fixed nodes together count as much as a whole cluster.
        counts = count_contingency(labels, level.fixed_labels, (k, k)).toarray()
        costs -= counts / np.maximum(counts.sum(axis=0), 1)
    if level.origins is not None:
        costs -= (sum_rows(level.origins, labels, k)).toarray() / problem.mean_size
    return optimize.linear_sum_assignment(costs)[1].astype(np.int32)[labels]
