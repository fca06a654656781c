"""The nonlinear terms behind one interface: initialize, evaluate, apply and adapt.

A problem without any has None for `terms`. Numba then drops all of this code, which
keeps the usual compilation short.
"""

import math
from typing import NamedTuple

from specgraph._partitioner.coarsening.contraction import MassGraph
from specgraph._partitioner.parameters import (
    GAP_REPAIR_MARGIN,
    MIN_GAP_WEIGHT_RATIO,
)
from specgraph._partitioner.refinement.connectivity import (
    Connectivity,
    find_lowest_neighbor,
    rank_nodes,
    release_node,
)
from specgraph._partitioner.refinement.gap import (
    GAP_WEIGHT,
    Gap,
    apply_gap_change,
    compute_excess_gap,
    evaluate_gap_change,
    initialize_gap,
)
from specgraph._partitioner.refinement.move_limit import (
    MoveCount,
    count_unmoved,
    evaluate_move_limit,
)
from specgraph._partitioner.refinement.neighbors import (
    Neighbors,
    adapt_neighbor_weights,
    apply_neighbor_move,
    evaluate_neighbors,
    initialize_neighbors,
)
from specgraph._partitioner.refinement.state import (
    NO_CONNECTION,
    WORK,
    RefinementState,
    Schedule,
)
from specgraph._runtime import jit_inline
from specgraph._types import Floats, Ints


class Terms(NamedTuple):
    """The state of each term. Empty arrays disable a term."""

    gap: Gap
    neighbors: Neighbors
    moves: MoveCount
    connectivity: Connectivity
    fixed_labels: Ints
    costs: Floats  # The penalty of the current node in each cluster.
    gap_cost: float  # What a unit of excess gap adds to the objective.
    # If positive, the number of moves is an objective with this weight, not a bound.
    move_cost: float
    min_neighbor_weight: float
    neighbor_weight_decay: float


@jit_inline
def initialize_terms(
    graph: MassGraph, state: RefinementState, terms: Terms | None
) -> None:
    """Compute the state of the initial partition."""
    if terms is None:
        return
    initialize_neighbors(terms.neighbors, state.labels)
    if len(terms.gap.degrees):
        initialize_gap(terms.gap, state.labels, graph.size)


@jit_inline
def refresh_terms(
    graph: MassGraph, state: RefinementState, terms: Terms | None
) -> None:
    """Recompute what degrades with the number of moves, at the cost of one pass."""
    if terms is None:
        return
    if len(terms.connectivity.ranks):
        rank_nodes(graph, state, terms.connectivity)


@jit_inline
def is_fixed(terms: Terms | None, node: int) -> bool:
    """Return whether `node` must stay in its cluster."""
    if terms is None:
        return False
    return bool(len(terms.fixed_labels) > 0 and terms.fixed_labels[node] >= 0)


@jit_inline
def has_gap(terms: Terms | None) -> bool:
    """Return whether any move may lower the penalty, not only those at boundaries."""
    if terms is None:
        return False
    return len(terms.gap.degrees) > 0


@jit_inline
def prepare_terms(
    state: RefinementState, terms: Terms | None, node: int, count: int
) -> tuple[int, float]:
    """Evaluate the local terms of `node`, which may add to the `count` candidates.

    Return their number, and by how much the terms' penalty varies between clusters.
    """
    if terms is None:
        return count, 0.0
    deviation = terms.move_cost
    if len(terms.neighbors.owners):
        count = evaluate_neighbors(state, terms.neighbors, terms.costs, node, count)
    if len(terms.moves.origins.indptr):
        count = evaluate_move_limit(state, terms.moves, terms.costs, node, count)
    gap = terms.gap
    if len(gap.degrees):
        row_count = gap.represented.indptr[node + 1] - gap.represented.indptr[node]
        per_row = gap.scalars[GAP_WEIGHT] * gap.scale / len(gap.degrees)
        deviation += per_row * math.sqrt(row_count)
    return count, deviation


@jit_inline
def clear_terms(terms: Terms | None, cluster: int) -> None:
    """Undo `prepare_terms` for one cluster."""
    if terms is None:
        return
    terms.costs[cluster] = 0


@jit_inline
def get_local_change(
    state: RefinementState, terms: Terms | None, source: int, target: int
) -> float:
    """Return what the local terms add to the move of the prepared node."""
    if terms is None:
        return 0.0
    if len(terms.connectivity.ranks) and state.connections[target] <= NO_CONNECTION:
        return math.inf
    change: float = terms.costs[target] - terms.costs[source]
    return change


@jit_inline
def get_gap_penalty(terms: Terms | None) -> float:
    """Return the present penalty on the gap."""
    if terms is None:
        return 0.0
    if not len(terms.gap.degrees):
        return 0.0
    weight: float = terms.gap.scalars[GAP_WEIGHT]
    return weight * compute_excess_gap(terms.gap, 0.0, 0.0)


@jit_inline
def evaluate_gap_side(
    state: RefinementState,
    terms: Terms | None,
    node: int,
    cluster: int,
    size_change: int,
) -> float:
    """Return what `node` adds to the gap's numerator by joining or leaving."""
    if terms is None:
        return 0.0
    gap = terms.gap
    if not len(gap.degrees):
        return 0.0
    state.int_state[WORK] += (
        gap.represented.indptr[node + 1] - gap.represented.indptr[node]
    )
    return evaluate_gap_change(gap, node, cluster, size_change)


@jit_inline
def evaluate_gap_penalty(
    terms: Terms | None, numerator_change: float, size: int, source: int, target: int
) -> float:
    """Return the penalty on the gap after a node of `size` has moved."""
    if terms is None:
        return 0.0
    gap = terms.gap
    if not len(gap.degrees):
        return 0.0
    square_change = 2.0 * size * (gap.sizes[target] - gap.sizes[source] + size)
    weight: float = gap.scalars[GAP_WEIGHT]
    return weight * compute_excess_gap(gap, numerator_change, square_change)


@jit_inline
def may_leave(
    graph: MassGraph, state: RefinementState, terms: Terms | None, node: int
) -> bool:
    """Return whether the cluster of `node` stays connected without it, if it must."""
    if terms is None:
        return True
    if not len(terms.connectivity.ranks):
        return True
    return release_node(graph, state, terms.connectivity, node)


@jit_inline
def apply_terms(
    graph: MassGraph,
    state: RefinementState,
    terms: Terms | None,
    node: int,
    source: int,
) -> None:
    """Update the terms after `node` has left the cluster `source`."""
    if terms is None:
        return
    labels, gap, moves, ranks = (
        state.labels,
        terms.gap,
        terms.moves,
        terms.connectivity.ranks,
    )
    for side in range(2):
        cluster, sign = (labels[node], 1) if side else (source, -1)
        if len(gap.degrees):
            apply_gap_change(gap, node, cluster, sign * graph.size[node])
            row_count = gap.represented.indptr[node + 1] - gap.represented.indptr[node]
            state.int_state[WORK] += 3 * row_count
        if len(moves.origins.indptr):
            moves.excess[0] -= sign * count_unmoved(moves, node, cluster)
    if len(terms.neighbors.owners):
        apply_neighbor_move(terms.neighbors, labels, node, source)
    if len(ranks):
        lowest = find_lowest_neighbor(graph, labels, ranks, node)
        ranks[node] = ranks[lowest] + 1 if lowest >= 0 else 0.0


@jit_inline
def measure_terms(terms: Terms | None, schedule: Schedule) -> tuple[float, float]:
    """Return what the terms add to the objective, and their violation in nodes."""
    if terms is None:
        return 0.0, 0.0
    excess_moves = max(terms.moves.excess[0], 0)
    excess_gap = (
        compute_excess_gap(terms.gap, 0.0, 0.0) if len(terms.gap.degrees) else 0.0
    )
    violation = 1.0 * terms.neighbors.violation[0]
    # While moves are minimized, the gap's limit is the bound and theirs is not.
    violation += (
        excess_gap * len(terms.gap.degrees) if terms.move_cost else excess_moves
    )
    cost = violation * schedule.repair_cost / schedule.mean_size
    cost += terms.move_cost * excess_moves
    if excess_gap:
        cost += terms.gap_cost * (excess_gap + GAP_REPAIR_MARGIN * schedule.is_finest)
    return cost, violation


@jit_inline
def adapt_terms(
    state: RefinementState,
    terms: Terms | None,
    schedule: Schedule,
    factors: tuple[float, float],
) -> bool:
    """Adapt the terms' weights by `factors`; return whether any term is violated."""
    if terms is None:
        return False
    gap, moves = terms.gap, terms.moves
    repair_cost = schedule.repair_cost / schedule.mean_size
    lowest = schedule.min_weight_ratio * repair_cost
    highest = schedule.max_weight_ratio * repair_cost
    decay = factors[1] ** terms.neighbor_weight_decay
    weight_range = max(terms.min_neighbor_weight, lowest), highest
    adapt_neighbor_weights(state, terms.neighbors, (factors[0], decay), weight_range)
    is_violated = terms.neighbors.violation[0] > 0
    if len(moves.origins.indptr) and not terms.move_cost:
        weight = moves.weight[0] * (factors[0] if moves.excess[0] > 0 else factors[1])
        moves.weight[0] = min(max(weight, lowest), highest)
        is_violated |= moves.excess[0] > 0
    # When the lowest gap is the objective, its weight has nothing to adapt to.
    if len(gap.degrees) and gap.limit > 0:
        has_excess = compute_excess_gap(gap, 0.0, 0.0) > 0
        weight = gap.scalars[GAP_WEIGHT] * (factors[0] if has_excess else factors[1])
        lowest = MIN_GAP_WEIGHT_RATIO * terms.gap_cost
        gap.scalars[GAP_WEIGHT] = min(max(weight, lowest), terms.gap_cost)
        is_violated |= has_excess
    return bool(is_violated)
