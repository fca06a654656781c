"""Lower the conductance of a connected set, by Fiduccia-Mattheyses passes."""

import numpy as np
from scipy.sparse import csgraph

from specgraph._arrays.cuts import compute_conductances
from specgraph._arrays.traversal import get_entry_rows
from specgraph._types import Bools
from specgraph.sweep._region import Subgraph

_MAX_PASSES = 8
# A pass ends after this many moves without a new best set, or this many in all. Each
# move scans the subgraph, so the second limit keeps the time linear.
_MAX_STALLED_MOVES = 40
_MAX_MOVES = 500
# A smaller relative decrease may be a rounding error.
_TOLERANCE = 1e-9


def _compute_set_conductance(subgraph: Subgraph, is_member: Bools) -> float:
    """Return the conductance within the component, or an upper bound on it."""
    cut, volume = _weigh_cut(subgraph, is_member), subgraph.degrees[is_member].sum()
    complement = subgraph.degrees[~is_member].sum() + subgraph.external_weights.sum()
    return cut / float(min(volume, complement))


def refine_set(
    subgraph: Subgraph, is_member: Bools, source_count: int, max_size: int
) -> tuple[Bools, float]:
    """Return a connected set that keeps the first nodes, and its conductance."""
    conductance = _compute_set_conductance(subgraph, is_member)
    for _ in range(_MAX_PASSES):
        candidate = _run_pass(subgraph, is_member, source_count, max_size, conductance)
        candidate_conductance = _compute_set_conductance(subgraph, candidate)
        if candidate_conductance >= conductance * (1 - _TOLERANCE):
            break
        is_member, conductance = candidate, candidate_conductance
    return is_member, conductance


def _weigh_cut(subgraph: Subgraph, is_member: Bools) -> float:
    leaving = subgraph.adjacency @ ~is_member + subgraph.external_weights
    return float(leaving[is_member].sum())


def _run_pass(
    subgraph: Subgraph,
    is_member: Bools,
    source_count: int,
    max_size: int,
    conductance: float,
) -> Bools:
    """Make the best move of an unmoved node repeatedly, and return the best set seen.

    The members are ranked so that each but the first has a neighbor of lower rank. A
    member may leave if that stays true, which keeps the set connected.
    """
    _, adjacency, external_weights, degrees, _ = subgraph
    indptr, indices, weights = adjacency.indptr, adjacency.indices, adjacency.data
    n, members = len(degrees), np.flatnonzero(is_member)
    order = csgraph.breadth_first_order(adjacency[members][:, members], 0)[0]
    ranks = np.full(n, np.inf)
    ranks[members[order]] = np.arange(len(order))
    # For a non-member, that is the number of its neighbors in the set.
    rows = get_entry_rows(indptr)
    lower_counts = np.bincount(rows[ranks[indices] < ranks[rows]], minlength=n)
    signs = np.where(is_member, -1.0, 1.0)
    cut_changes = signs * (degrees - 2 * (adjacency @ is_member))
    volume_changes = signs * degrees
    cut, volume = _weigh_cut(subgraph, is_member), degrees[members].sum()
    total_volume, size = degrees.sum() + external_weights.sum(), len(members)
    can_leave, can_join = is_member.copy(), ~is_member
    can_leave[:source_count] = False
    moves: list[int] = []
    best_move_count = 0
    for step in range(_MAX_MOVES):
        is_allowed = can_leave | can_join & (lower_counts > 0) & (size < max_size)
        nodes = is_allowed.nonzero()[0]
        if not len(nodes) or len(moves) - best_move_count >= _MAX_STALLED_MOVES:
            break
        volumes = volume + volume_changes[nodes]
        scores = compute_conductances(
            cut + cut_changes[nodes], volumes, total_volume - volumes
        )
        node = nodes[scores.argmin()]
        sign, row = signs[node], slice(indptr[node], indptr[node + 1])
        neighbors = indices[row]
        can_leave[node] = can_join[node] = False
        if sign > 0:
            ranks[node] = n + step
        dependents = neighbors[ranks[neighbors] > ranks[node]]
        if sign < 0:
            if (lower_counts[dependents[ranks[dependents] < np.inf]] == 1).any():
                continue
            ranks[node] = np.inf
        lower_counts[dependents] += int(sign)
        cut, volume = cut + cut_changes[node], volume + volume_changes[node]
        cut_changes[neighbors] -= 2 * sign * signs[neighbors] * weights[row]
        size += int(sign)
        moves.append(node)
        if (score := float(scores.min())) < conductance * (1 - _TOLERANCE):
            conductance, best_move_count = score, len(moves)
    result = is_member.copy()
    result[moves[:best_move_count]] ^= True
    return result
