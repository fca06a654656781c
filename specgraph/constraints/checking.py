"""Check labels against requirements, on the caller's values.

The search shares none of this code, so a fault in either cannot hide in the other.
"""

import math
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from specgraph._arrays.requirements import (
    SUM_TOLERANCE,
    Connectivity,
    FixedLabels,
    LinkedSets,
    MoveLimit,
    NeighborCounts,
    Requirement,
    SeparatedSets,
    ValueLimits,
    count_moves,
)
from specgraph._arrays.traversal import get_entry_rows
from specgraph._inputs import Nodes
from specgraph._types import Csr, Ints


class Violation(NamedTuple):
    """In how many places a requirement is violated, and by how much at the worst."""

    count: int  # type: ignore[assignment]
    description: str

    def __str__(self) -> str:
        return self.description + f" (and {self.count - 1} more)" * (self.count > 1)


class Checker:
    """Checks one partition."""

    def __init__(
        self, labels: Ints, cluster_names: Sequence[Hashable], nodes: Nodes
    ) -> None:
        self.labels, self.cluster_names, self.nodes = labels, cluster_names, nodes
        self.k = len(cluster_names)

    def find_violation(self, requirement: Requirement) -> Violation | None:
        """Return how `requirement` is violated, or None if it is satisfied."""
        match requirement:
            case ValueLimits():
                violations = self._check_values(requirement)
            case FixedLabels():
                violations = self._check_fixed_labels(requirement.labels)
            case LinkedSets():
                violations = self._check_linked_sets(requirement.sets)
            case SeparatedSets():
                violations = self._check_separated_sets(requirement.sets)
            case NeighborCounts():
                violations = self._check_neighbors(requirement)
            case Connectivity():
                violations = self._check_connectivity(requirement.adjacency)
            case MoveLimit():
                violations = self._check_moves(requirement)
        return next(violations, None)

    def _name_cluster(self, cluster: int | np.integer) -> str:
        return f"cluster {self.cluster_names[int(cluster)]!r}"

    def _name_node(self, row: int | np.integer) -> str:
        return f"node {self.nodes[row]!r}"

    def _check_values(self, limits: ValueLimits) -> Iterator[Violation]:
        sizes = np.bincount(self.labels, minlength=self.k)
        sums, margins, quantity = 1.0 * sizes, np.zeros(self.k), "size"
        if not isinstance(limits.source, str):
            # On 8 or 16 bits, a stable sort takes linear time.
            small_labels = self.labels.astype(np.min_scalar_type(self.k))
            order = np.argsort(small_labels, kind="stable")
            parts = np.split(limits.values[order], sizes.cumsum())[:-1]
            divisors = sizes.clip(1) if limits.is_mean else 1
            sums = np.array([math.fsum(x.tolist()) for x in parts]) / divisors
            margins = (
                SUM_TOLERANCE * np.array([np.abs(x).sum() for x in parts]) / divisors
            )
            quantity = "mean" if limits.is_mean else "sum"
        excess = np.maximum(limits.lower - sums, sums - limits.upper)
        if count := np.count_nonzero(excess > margins):
            cluster = int(np.argmax(excess - margins))
            is_low = sums[cluster] < limits.lower[cluster]
            side, limit = ("below", limits.lower) if is_low else ("above", limits.upper)
            yield Violation(
                int(count),
                f"the {quantity} of {self._name_cluster(cluster)} is "
                f"{sums[cluster]:.10g}, which is "
                f"{excess[cluster]:.6g} {side} {limit[cluster]:.10g}",
            )

    def _check_fixed_labels(self, fixed_labels: Ints) -> Iterator[Violation]:
        rows = np.flatnonzero((fixed_labels >= 0) & (fixed_labels != self.labels))
        for row in rows[:1]:
            actual, expected = (
                self._name_cluster(x[row]) for x in (self.labels, fixed_labels)
            )
            yield Violation(
                len(rows), f"{self._name_node(row)} is in {actual}, not in {expected}"
            )

    def _list_neighboring_pairs(self, sets: Csr) -> tuple[Ints, Ints, Ints]:
        """Sort each set by cluster; return consecutive nodes, and their set."""
        owners = get_entry_rows(sets.indptr)
        members = sets.indices[np.lexsort((self.labels[sets.indices], owners))]
        indices = np.flatnonzero(owners[:-1] == owners[1:])
        return members[indices], members[indices + 1], owners[indices]

    def _check_linked_sets(self, sets: Csr) -> Iterator[Violation]:
        first, second, owners = self._list_neighboring_pairs(sets)
        indices = np.flatnonzero(self.labels[first] != self.labels[second])
        for index in indices[:1]:
            pair = (
                f"{self._name_node(first[index])} and {self._name_node(second[index])}"
            )
            yield Violation(
                len(np.unique(owners[indices])), f"{pair} are in different clusters"
            )

    def _check_separated_sets(self, sets: Csr) -> Iterator[Violation]:
        first, second, _ = self._list_neighboring_pairs(sets)
        indices = np.flatnonzero(self.labels[first] == self.labels[second])
        for index in indices[:1]:
            pair = (
                f"{self._name_node(first[index])} and {self._name_node(second[index])}"
            )
            cluster = self._name_cluster(self.labels[first[index]])
            yield Violation(len(indices), f"{pair} are both in {cluster}")

    def _check_neighbors(self, minimum: NeighborCounts) -> Iterator[Violation]:
        tails = get_entry_rows(minimum.arcs.indptr)
        is_internal = self.labels[tails] == self.labels[minimum.arcs.indices]
        counts = np.bincount(tails[is_internal], minlength=len(self.labels))
        if count := np.count_nonzero(counts < minimum.counts):
            row = np.argmax(minimum.counts - counts)
            yield Violation(
                int(count),
                f"{self._name_node(row)} has {counts[row]} of the "
                f"{minimum.counts[row]} neighbors that it needs in its cluster",
            )

    def _check_connectivity(self, adjacency: Csr) -> Iterator[Violation]:
        is_internal = (
            self.labels.repeat(np.diff(adjacency.indptr))
            == self.labels[adjacency.indices]
        )
        arrays = is_internal, adjacency.indices.copy(), adjacency.indptr.copy()
        subgraphs = sparse.csr_array(arrays, shape=adjacency.shape)
        subgraphs.eliminate_zeros()
        # On a symmetric matrix the strong components are the same, and faster to find.
        count, components = csgraph.connected_components(subgraphs, connection="strong")
        clusters = np.empty(count, np.intp)
        clusters[components] = self.labels
        counts = np.bincount(clusters, minlength=self.k)
        if count := int(np.count_nonzero(counts > 1)):
            cluster = self._name_cluster(counts.argmax())
            yield Violation(count, f"{cluster} has {counts.max()} components")

    def _check_moves(self, moves: MoveLimit) -> Iterator[Violation]:
        if (count := count_moves(moves.origins, self.labels)) > moves.limit:
            yield Violation(1, f"{count} nodes move, {count - moves.limit} too many")
