"""Evaluate many partitions at once, and every way of changing them by one node.

The last axis of each array runs over the clusters, and within each over the partitions,
which keeps NumPy's inner loops long. Toggling a node adds it to a cluster that lacks
it, and otherwise removes it.
"""

from functools import cached_property

import numpy as np

from specgraph._partitioner.constraints.table import combine_forms
from specgraph._partitioner.dense.tables import Tables
from specgraph._partitioner.objective import compute_cluster_cost
from specgraph._types import Floats, Ints

# What joining and leaving add to a cluster, on an axis of their own.
_TOGGLES = np.array([1.0, -1.0])[:, None, None]


class Batch:
    """The partitions in the rows of `labels`, which are kept as columns.

    Each is evaluated for every problem. `objectives` is by partition.
    `total_violations`, and `excess_gap`, which is negative below `max_gap`, are by
    problem and partition. The problems own equal spans of the partitions, and `owners`
    says by cluster for which of them moves are evaluated.
    """

    def __init__(self, tables: Tables, labels: Ints) -> None:
        (count, n), k = labels.shape, tables.problem.k
        self._tables, self._count = tables, count
        self.labels = labels.T.astype(np.intp, order="C")
        self._columns = np.arange(count)
        self.owners = np.arange(k * count) % count * len(tables.problems) // count
        self._row_offsets = np.arange(n)[:, None] * k * count + self._columns
        self.excess_gap: Floats = np.zeros((len(tables.problems), count))
        self._evaluate()

    def move_nodes(self, nodes: Ints, clusters: Ints) -> None:
        """Move one node of each partition."""
        self.labels[nodes, self._columns] = clusters
        self._evaluate()

    def _evaluate(self) -> None:
        tables, (n, count), k = self._tables, self.labels.shape, self._tables.problem.k
        inside = np.zeros((n, k * count))
        # Each node's own cluster, as an index into any array by node and cluster.
        self._source_indices = self.labels * count + self._row_offsets
        inside.put(self._source_indices, 1)
        outside = 1 - inside
        self._signs = outside - inside
        self._connections = tables.weights @ inside
        self._cuts = np.einsum("ij,ij->j", self._connections, outside)
        self._masses = tables.masses.T @ inside
        self._costs = compute_cluster_cost(
            tables.problem.cost, self._cuts, self._masses
        )
        self._sizes = tables.sizes.T @ inside
        sums = tables.terms.reshape(-1, n) @ inside  # One product is much faster.
        self._sums = sums.reshape(*tables.terms.shape[:-1], -1) + tables.constants
        self._violations = combine_forms(self._sums)
        self.objectives = self._sum_clusters(self._costs)
        by_problem = self._violations.reshape(len(tables.problems), -1, count)
        self.total_violations: Floats = np.add.reduce(by_problem, axis=1)
        if tables.level.represented is not None:
            self._surplus = tables.surplus @ inside
            self._deviations = np.abs(self._surplus).sum(axis=0)
            pair_counts = len(self._surplus) ** 2 - self._sum_clusters(self._sizes**2)
            self._per_pair = 1 / np.maximum(pair_counts, 1)
            self._gap = (
                tables.gap_scale * self._per_pair * self._sum_clusters(self._deviations)
            )
            self.excess_gap = self._gap - tables.max_gaps

    @cached_property
    def _owner_indices(self) -> Ints:
        """By limit and cluster, the owner's index in an array that has all problems."""
        first = np.arange(self._violations[0].size).reshape(self._violations[0].shape)
        indices: Ints = first + first.size * self.owners
        return indices

    @cached_property
    def _class_terms(self) -> Floats:
        terms: Floats = self._tables.class_terms.take(self.owners, axis=-1)
        return terms

    @property
    def violations(self) -> Floats:
        """By limit and cluster, the nodes by which the owner's bounds are violated."""
        return self._violations.take(self._owner_indices)

    def _sum_clusters(self, by_cluster: Floats) -> Floats:
        totals: Floats = np.add.reduce(by_cluster.reshape(-1, self._count))
        return totals

    def _sum_sides(self, joining: Floats, leaving: Floats) -> Floats:
        """Add the changes in the two clusters, by node, new cluster and partition."""
        by_cluster = joining.reshape(len(joining), -1, self._count)
        changes: Floats = by_cluster + leaving.take(self._source_indices)[:, None]
        return changes

    def evaluate_moves(self, penalty_weights: Floats) -> Floats:
        """Return what each move adds to the objective and the weighted violations.

        A move that empties a cluster, or changes nothing, costs infinity.
        """
        tables = self._tables
        cuts = self._cuts + self._signs * (tables.degrees - 2 * self._connections)
        masses = self._masses + self._signs * tables.masses
        changes = compute_cluster_cost(tables.problem.cost, cuts, masses) - self._costs
        sums = self._sums.reshape(len(self._sums), -1).take(self._owner_indices, axis=1)
        violations = combine_forms(sums[:, None] + self._class_terms)
        penalties = np.einsum(
            "sbc,bc->sc", violations - self.violations, penalty_weights
        )
        joining, leaving = penalties.reshape(2, -1, penalties.shape[1])
        leaving[tables.class_sizes == self._sizes] = np.inf
        costs = self._sum_sides(
            changes + joining.take(tables.node_classes, 0),
            changes + leaving.take(tables.node_classes, 0),
        )
        costs.put(self._source_indices, np.inf)
        return costs

    def evaluate_gap_changes(self) -> Floats:
        """Return what each move adds to the gap, to first order."""
        tables, n = self._tables, len(self._surplus)
        # The cluster's new size changes every term, and the node itself a few more.
        resized = self._surplus - _TOGGLES * tables.representative_counts
        terms = np.abs(resized)
        changes = tables.represented @ (np.abs(resized + _TOGGLES * n) - terms)
        # Uneven sizes shrink the divisor.
        squares = (2 * _TOGGLES * self._sizes + 1).reshape(-1, self._count)
        per_node = squares * self._gap / tables.gap_scale
        changes += tables.sizes * per_node.reshape(2, 1, -1)
        changes += terms.sum(axis=1, keepdims=True) - self._deviations
        scale: Floats = tables.gap_scale * self._per_pair
        return scale * self._sum_sides(*changes)
