"""The kernel of the local search: simulated annealing, in sweeps over the nodes."""

from specgraph._partitioner.coarsening.contraction import MassGraph
from specgraph._partitioner.parameters import (
    CLOSING_WEIGHT_FACTORS,
    COOLING_WEIGHT_FACTORS,
    FULL_SWEEP_WORK_DIVISOR,
    NODE_VISIT_COST,
    NODES_PER_FINAL_MOVE,
)
from specgraph._partitioner.refinement.moves import visit_node
from specgraph._partitioner.refinement.penalties import (
    Penalties,
    adapt_weights,
    add_load,
)
from specgraph._partitioner.refinement.state import (
    CLOSING_SWEEP,
    FULL_SWEEP_WORK,
    OBJECTIVE,
    SWEEP,
    VIOLATION,
    WORK,
    RefinementState,
    Schedule,
    draw_integer,
    insert_member,
    record_if_best,
)
from specgraph._partitioner.refinement.terms import (
    Terms,
    adapt_terms,
    has_gap,
    initialize_terms,
    measure_terms,
    refresh_terms,
)
from specgraph._runtime import PREFETCH_DISTANCE, Kernel, jit_inline, prefetch


@jit_inline
def _initialize_clusters(
    graph: MassGraph, state: RefinementState, penalties: Penalties, schedule: Schedule
) -> None:
    """Add up each cluster's totals, and activate the nodes on a boundary."""
    indptr, indices, labels = graph.indptr, graph.indices, state.labels
    for node in range(len(labels)):
        cluster = labels[node]
        external_weight = 0.0
        for entry in range(indptr[node], indptr[node + 1]):
            prefetch(labels, indices[min(entry + PREFETCH_DISTANCE, len(indices) - 1)])
            external_weight += graph.weights[entry] * (
                labels[indices[entry]] != cluster
            )
        state.is_active[node] = external_weight > 0
        state.cuts[cluster] += external_weight
        state.masses[cluster] += graph.mass[node]
        add_load(penalties, node, cluster, 1.0)
        if schedule.swap_partner_count:
            insert_member(state, node, cluster)


@Kernel
def run_sweeps(
    graph: MassGraph,
    state: RefinementState,
    penalties: Penalties,
    terms: Terms | None,
    schedule: Schedule,
    pause_work: int,
) -> bool:
    """Follow `schedule` until the work reaches `pause_work`; return if it has ended."""
    n, k, counters = len(state.labels), len(state.cuts), state.int_state
    pass_cost = len(graph.indices) + NODE_VISIT_COST * n
    factors, move_count = (1.0, 1.0), 1
    if not counters[SWEEP]:
        _initialize_clusters(graph, state, penalties, schedule)
        initialize_terms(graph, state, terms)
    for _ in range(schedule.sweep_count + schedule.closing_sweep_count + 1):
        violating_cluster = _adapt_all_weights(state, penalties, schedule, factors)
        if adapt_terms(state, terms, schedule, factors) and violating_cluster < 0:
            violating_cluster = draw_integer(state, k)
        term_cost, term_violation = measure_terms(terms, schedule)
        record_if_best(state, schedule, term_cost, term_violation)
        progress = max(
            counters[SWEEP] / schedule.sweep_count, counters[WORK] / schedule.max_work
        )
        closing_sweep, is_violated = counters[CLOSING_SWEEP], violating_cluster >= 0
        is_converged = not is_violated and NODES_PER_FINAL_MOVE * move_count < n
        if (
            closing_sweep and is_converged
        ) or closing_sweep >= schedule.closing_sweep_count:
            return True
        if counters[WORK] >= pause_work:
            return False
        counters[CLOSING_SWEEP] += progress >= 1
        temperature = schedule.temperature * max(1 - progress, 0.0)
        # A full sweep visits inactive nodes too, and offers each a cluster that is not
        # adjacent. That is how small clusters collect distant pieces.
        is_affordable = (
            FULL_SWEEP_WORK_DIVISOR * counters[FULL_SWEEP_WORK] + pass_cost
            <= counters[WORK] + schedule.max_work // 4
        )
        is_full = (is_affordable and not closing_sweep) or (
            is_violated and closing_sweep > 2
        )
        counters[FULL_SWEEP_WORK] += is_full * pass_cost
        if is_full or not counters[SWEEP]:
            refresh_terms(graph, state, terms)
        has_offers = is_full or is_violated or has_gap(terms)
        move_count = 0
        for node in range(n):
            if is_full or state.is_active[node]:
                offer = draw_integer(state, 2 * k) if has_offers else -1
                if offer >= k:  # Half of the offers are of a cluster that needs nodes.
                    offer = violating_cluster if is_violated else offer - k
                move_count += visit_node(
                    graph, state, penalties, terms, schedule, node, temperature, offer
                )
        counters[WORK] += n // 8
        counters[SWEEP] += 1
        factors = COOLING_WEIGHT_FACTORS if progress < 1 else CLOSING_WEIGHT_FACTORS
    return True


@jit_inline
def _adapt_all_weights(
    state: RefinementState,
    penalties: Penalties,
    schedule: Schedule,
    factors: tuple[float, float],
) -> int:
    """Adapt the weight of every linear bound; return a violating cluster, or -1."""
    k = len(state.cuts)
    violating_cluster, objective, violation = -1, 0.0, 0.0
    # The first weights are estimated from the objectives, which takes a second round.
    for step in range(0 if state.int_state[SWEEP] else -k, k):
        cluster = (step + k + state.int_state[SWEEP]) % k
        adapt_weights(state, penalties, schedule, cluster, factors, step >= 0)
        if step >= 0:
            objective += state.objectives[cluster]
            violation += penalties.violations[cluster]
            violating_cluster = (
                cluster if penalties.violations[cluster] else violating_cluster
            )
    # The running sums collect rounding errors.
    state.float_state[OBJECTIVE], state.float_state[VIOLATION] = objective, violation
    return violating_cluster
