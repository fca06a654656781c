"""Penalize the violation of the neighbor bounds while nodes move."""

from typing import NamedTuple

import numpy as np

from specgraph._partitioner.coarsening.rows import Rows
from specgraph._partitioner.constraints.neighbor_bounds import NeighborBounds
from specgraph._partitioner.refinement.state import (
    WORK,
    RefinementState,
    add_candidate,
)
from specgraph._runtime import jit_inline
from specgraph._types import Floats, Ints


class Neighbors(NamedTuple):
    """The state of the neighbor bounds. `owners` is empty if there are none."""

    owners: Ints
    first_bounds: Ints  # For each owner, as in CSR.
    members: Rows
    memberships: Rows  # The transpose of `members`.
    lower: Ints
    upper: Ints
    counts: Ints  # The members in the owner's cluster.
    weights: Floats
    cluster_counts: Ints  # All 0 between calls.
    violation: Ints  # One number: the sum over the bounds.


def allocate_neighbors(
    bounds: NeighborBounds | None, n: int, k: int, weight: float
) -> Neighbors:
    """Allocate the state for `initialize_neighbors`."""
    empty = np.zeros(0, np.int32)
    owners, members, lower, upper = bounds or (empty, None, empty, empty)
    return Neighbors(
        owners,
        np.searchsorted(owners, np.arange(n + 1 if bounds else 0)),
        Rows.from_matrix(members),
        Rows.from_matrix(None if members is None else members.T.tocsr()),
        lower,
        upper,
        counts=np.zeros(len(owners), np.int32),
        weights=np.full(len(owners), weight),
        cluster_counts=np.zeros(k, np.int32),
        violation=np.zeros(1, np.int64),
    )


@jit_inline
def _compute_violation(neighbors: Neighbors, bound: int, count: int) -> int:
    violation: int = max(neighbors.lower[bound] - count, count - neighbors.upper[bound])
    return max(violation, 0)


@jit_inline
def _set_count(neighbors: Neighbors, bound: int, count: int) -> None:
    before = _compute_violation(neighbors, bound, neighbors.counts[bound])
    neighbors.violation[0] += _compute_violation(neighbors, bound, count) - before
    neighbors.counts[bound] = count


@jit_inline
def _recount_members(neighbors: Neighbors, labels: Ints, bound: int) -> None:
    indptr, members, multiplicities = neighbors.members
    cluster, count = labels[neighbors.owners[bound]], 0
    for entry in range(indptr[bound], indptr[bound + 1]):
        count += multiplicities[entry] * (labels[members[entry]] == cluster)
    _set_count(neighbors, bound, count)


@jit_inline
def initialize_neighbors(neighbors: Neighbors, labels: Ints) -> None:
    """Compute the state of a partition."""
    for bound in range(len(neighbors.owners)):
        neighbors.violation[0] += _compute_violation(neighbors, bound, 0)
        _recount_members(neighbors, labels, bound)


@jit_inline
def evaluate_neighbors(
    state: RefinementState, neighbors: Neighbors, costs: Floats, node: int, count: int
) -> int:
    """Add to `costs` the penalty of `node` in each cluster, up to a constant.

    The clusters that are affected join the `count` candidates; return their number.
    """
    labels, cluster_counts, source = (
        state.labels,
        neighbors.cluster_counts,
        state.labels[node],
    )
    indptr, members, multiplicities = neighbors.members
    for bound in range(neighbors.first_bounds[node], neighbors.first_bounds[node + 1]):
        for entry in range(indptr[bound], indptr[bound + 1]):
            cluster_counts[labels[members[entry]]] += multiplicities[entry]
        baseline = _compute_violation(neighbors, bound, 0)
        for entry in range(indptr[bound], indptr[bound + 1]):
            cluster = labels[members[entry]]
            if cluster_counts[cluster]:
                violation = _compute_violation(
                    neighbors, bound, cluster_counts[cluster]
                )
                costs[cluster] += neighbors.weights[bound] * (violation - baseline)
                cluster_counts[cluster] = 0
                count = add_candidate(state, cluster, source, count)
        state.int_state[WORK] += indptr[bound + 1] - indptr[bound]
    indptr, bounds, multiplicities = neighbors.memberships
    for entry in range(indptr[node], indptr[node + 1]):
        bound = bounds[entry]
        cluster = labels[neighbors.owners[bound]]
        others = neighbors.counts[bound] - multiplicities[entry] * (cluster == source)
        change = _compute_violation(neighbors, bound, others + multiplicities[entry])
        change -= _compute_violation(neighbors, bound, others)
        if change:
            costs[cluster] += neighbors.weights[bound] * change
            count = add_candidate(state, cluster, source, count)
    state.int_state[WORK] += indptr[node + 1] - indptr[node]
    return count


@jit_inline
def apply_neighbor_move(
    neighbors: Neighbors, labels: Ints, node: int, source: int
) -> None:
    """Update the counts after `node` has left the cluster `source`."""
    for bound in range(neighbors.first_bounds[node], neighbors.first_bounds[node + 1]):
        _recount_members(neighbors, labels, bound)
    indptr, bounds, multiplicities = neighbors.memberships
    for entry in range(indptr[node], indptr[node + 1]):
        bound = bounds[entry]
        cluster = labels[neighbors.owners[bound]]
        sign = int(cluster == labels[node]) - int(cluster == source)
        _set_count(
            neighbors, bound, neighbors.counts[bound] + sign * multiplicities[entry]
        )


@jit_inline
def adapt_neighbor_weights(
    state: RefinementState,
    neighbors: Neighbors,
    factors: tuple[float, float],
    weight_range: tuple[float, float],
) -> None:
    """Adapt the weights, and activate the nodes of each violated bound."""
    indptr, members, _ = neighbors.members
    for bound in range(len(neighbors.owners)):
        is_violated = _compute_violation(neighbors, bound, neighbors.counts[bound]) > 0
        weight = neighbors.weights[bound] * (factors[0] if is_violated else factors[1])
        neighbors.weights[bound] = min(max(weight, weight_range[0]), weight_range[1])
        if is_violated:
            state.is_active[neighbors.owners[bound]] = True
            for entry in range(indptr[bound], indptr[bound + 1]):
                state.is_active[members[entry]] = True
    state.int_state[WORK] += len(neighbors.owners)
