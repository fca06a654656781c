"""Choose and apply the move of one node, or its swap with another.

A move is accepted if it lowers the objective plus the penalties, give or take noise.
"""

import math

from specgraph._partitioner.coarsening.contraction import MassGraph
from specgraph._partitioner.constraints.resources import SIZE
from specgraph._partitioner.objective import (
    compute_cluster_cost,
    compute_cut_derivative,
)
from specgraph._partitioner.parameters import DEACTIVATION_NOISE_RATIO, NODE_VISIT_COST
from specgraph._partitioner.refinement.penalties import (
    Penalties,
    add_load,
    evaluate_load_change,
    update_cluster,
)
from specgraph._partitioner.refinement.state import (
    CHANGED_COUNT,
    WORK,
    RefinementState,
    Schedule,
    add_candidate,
    draw_integer,
    insert_member,
    record_if_best,
    remove_member,
)
from specgraph._partitioner.refinement.terms import (
    Terms,
    apply_terms,
    clear_terms,
    evaluate_gap_penalty,
    evaluate_gap_side,
    get_gap_penalty,
    get_local_change,
    is_fixed,
    may_leave,
    measure_terms,
    prepare_terms,
)
from specgraph._runtime import CACHED_NODES, PREFETCH_DISTANCE, jit_inline, prefetch


@jit_inline
def visit_node(
    graph: MassGraph,
    state: RefinementState,
    penalties: Penalties,
    terms: Terms | None,
    schedule: Schedule,
    first_node: int,
    temperature: float,
    offered_cluster: int,
) -> bool:
    """Move `first_node` to an adjacent or the offered cluster; return if it moved.

    If only the linear bounds forbid a move and there are swaps, it is applied anyway.
    Then nodes of the target cluster try to leave with a gain that pays for it, and
    if none can, the node returns. One loop serves all of these steps, since each
    further call of the functions in it would be compiled again.
    """
    connections = state.connections
    node, first_source, first_target = first_node, state.labels[first_node], -1
    threshold = -1e-14 * state.objectives[first_source]
    for step in range(schedule.swap_partner_count + 2):
        source = state.labels[node]
        count, degree, deviation = _gather_connections(graph, state, node)
        if offered_cluster >= 0:
            count = add_candidate(state, offered_cluster, source, count)
        count, term_deviation = prepare_terms(state, terms, node, count)
        is_return = step > 0 and node == first_node
        target, change = (first_source if is_return else source), 0.0
        if not count or is_fixed(terms, node):
            state.is_active[node] = False
        elif penalties.loads[source, SIZE] <= graph.size[node]:
            target = source  # No cluster is ever emptied.
        elif not is_return:
            noise = temperature * deviation, temperature * term_deviation
            may_swap = step == 0 and state.int_state[WORK] < schedule.max_swap_work
            target, change = _choose_target(
                graph, state, penalties, terms, schedule,
                node, count, degree, noise, threshold, may_swap,
            )  # fmt: skip
        cut_changes = 2 * connections[source] - degree, degree - 2 * connections[target]
        state.candidates[count] = source
        for index in range(count + 1):
            connections[state.candidates[index]] = 0
            clear_terms(terms, state.candidates[index])
        is_moved = target != source and may_leave(graph, state, terms, node)
        if is_moved:
            _apply_move(
                graph, state, penalties, terms, schedule, node, target, cut_changes
            )
        if is_return or (is_moved and change < threshold) or not (step or is_moved):
            return is_moved and not is_return
        if not step:
            first_target, offered_cluster, temperature = target, source, 0.0
            threshold -= change + 1e-12 * abs(change)
        node = state.cursors[first_target]
        state.cursors[first_target] = state.next_members[node]
        node = node if step < schedule.swap_partner_count else first_node
    return False


@jit_inline
def _gather_connections(
    graph: MassGraph, state: RefinementState, node: int
) -> tuple[int, float, float]:
    """List the other clusters adjacent to `node`, with the edge weight to each.

    Return their number, the degree, and the root of the squared edge weights, which is
    by how much connections vary by chance.
    """
    indices, weights, labels = graph.indices, graph.weights, state.labels
    connections, crossing_entries = state.connections, state.crossing_entries
    source, is_large = labels[node], len(labels) > CACHED_NODES
    start, end = graph.indptr[node], graph.indptr[node + 1]
    crossing_count = count = 0
    degree = squares = external_weight = 0.0
    for entry in range(start, end):
        if is_large:
            prefetch(labels, indices[min(entry + PREFETCH_DISTANCE, len(indices) - 1)])
        weight = 1.0 * weights[entry]  # Now float64.
        crossing_entries[crossing_count] = entry
        crossing_count += labels[indices[entry]] != source
        degree += weight
        squares += weight * weight
    for index in range(crossing_count):
        entry = crossing_entries[index]
        cluster, weight = labels[indices[entry]], 1.0 * weights[entry]
        state.candidates[count] = cluster
        count += connections[cluster] == 0
        connections[cluster] += weight
        external_weight += weight
    connections[source] = degree - external_weight
    state.int_state[WORK] += end - start + 4 * count + NODE_VISIT_COST
    return count, degree, math.sqrt(squares)


@jit_inline
def _choose_target(
    graph: MassGraph,
    state: RefinementState,
    penalties: Penalties,
    terms: Terms | None,
    schedule: Schedule,
    node: int,
    count: int,
    degree: float,
    noise: tuple[float, float],
    threshold: float,
    may_swap: bool,
) -> tuple[int, float]:
    """Return the best of the `count` candidates after noise, and its change.

    If no change is below `threshold`, that is the node's own cluster or, if `may_swap`,
    the best candidate for which the penalties are all that is in the way.
    """
    cuts, masses, connections, cost = (
        state.cuts,
        state.masses,
        state.connections,
        schedule.cost,
    )
    source, mass, size = state.labels[node], graph.mass[node], graph.size[node]
    remaining_cut = max(cuts[source] + 2 * connections[source] - degree, 0.0)
    leave_change = compute_cluster_cost(cost, remaining_cut, masses[source] - mass)
    leave_change -= compute_cluster_cost(cost, cuts[source], masses[source])
    leave_change -= penalties.totals[source] + get_gap_penalty(terms)
    source_derivative = compute_cut_derivative(cost, masses[source])

    best_target = swap_target = source
    best_change = swap_bound = threshold
    is_active = is_loaded = False
    leave_penalty = leave_gap = swap_change = 0.0
    for index in range(count):
        target = state.candidates[index]
        joint_cut = max(cuts[target] + degree - 2 * connections[target], 0.0)
        joint_mass = masses[target] + mass
        # At best the move would clear the penalties. Mostly that bound decides.
        lower_bound = leave_change + compute_cluster_cost(cost, joint_cut, joint_mass)
        lower_bound -= compute_cluster_cost(cost, cuts[target], masses[target])
        lower_bound += (
            get_local_change(state, terms, source, target) - penalties.totals[target]
        )
        derivative = source_derivative + compute_cut_derivative(cost, joint_mass)
        amplitude = noise[0] * derivative + noise[1]
        is_active = is_active or lower_bound < DEACTIVATION_NOISE_RATIO * amplitude
        lower_bound -= amplitude * state.noise[draw_integer(state, len(state.noise))]
        if lower_bound >= best_change:
            continue
        if not is_loaded:
            is_loaded = True
            add_load(penalties, node, len(cuts), 1.0)
            leave_penalty = evaluate_load_change(state, penalties, node, source, -1.0)[
                0
            ]
            leave_gap = evaluate_gap_side(state, terms, node, source, -size)
        change = lower_bound + leave_penalty
        change += evaluate_load_change(state, penalties, node, target, 1.0)[0]
        if change < best_change or may_swap:
            gap_change = leave_gap + evaluate_gap_side(state, terms, node, target, size)
            change += evaluate_gap_penalty(terms, gap_change, size, source, target)
        if change < best_change:
            best_target, best_change = target, change
        elif may_swap and lower_bound < swap_bound:
            swap_target, swap_bound, swap_change = target, lower_bound, change
    if is_loaded:
        add_load(penalties, node, len(cuts), -1.0)
    state.is_active[node] = is_active
    return (
        (swap_target, swap_change)
        if best_target == source
        else (best_target, best_change)
    )


@jit_inline
def _apply_move(
    graph: MassGraph,
    state: RefinementState,
    penalties: Penalties,
    terms: Terms | None,
    schedule: Schedule,
    node: int,
    target: int,
    cut_changes: tuple[float, float],
) -> None:
    source, k = state.labels[node], len(state.cuts)
    state.labels[node] = target
    add_load(penalties, node, k, 1.0)
    for side in range(2):
        cluster, sign = (target, 1.0) if side else (source, -1.0)
        state.cuts[cluster] = max(state.cuts[cluster] + cut_changes[side], 0.0)
        state.masses[cluster] += sign * graph.mass[node]
        penalty, violation = evaluate_load_change(state, penalties, node, cluster, sign)
        add_load(penalties, node, cluster, sign)
        update_cluster(state, penalties, schedule, cluster, penalty, violation)
    add_load(penalties, node, k, -1.0)
    apply_terms(graph, state, terms, node, source)
    if schedule.swap_partner_count:
        remove_member(state, node, source)
        insert_member(state, node, target)
    for entry in range(graph.indptr[node], graph.indptr[node + 1]):
        state.is_active[graph.indices[entry]] = True
    state.int_state[WORK] += NODE_VISIT_COST
    if not state.is_changed[node]:
        state.is_changed[node] = True
        state.changed_nodes[state.int_state[CHANGED_COUNT]] = node
        state.int_state[CHANGED_COUNT] += 1
    # With snapshots, the violations are exact only between sweeps.
    if not len(penalties.table.snapshot_sources):
        term_cost, term_violation = measure_terms(terms, schedule)
        record_if_best(state, schedule, term_cost, term_violation)
