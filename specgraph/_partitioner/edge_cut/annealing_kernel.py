"""Simulated annealing of the edge cut, with an augmented Lagrangian for the bounds.

A cluster's penalty is ``stiffness * excess**2``, where `excess` is the distance of its
load plus a shift from its bounds. The shift is the Lagrange multiplier in units of
weight. A move may therefore overload a cluster, whose price then expels other nodes.
"""

import math
from typing import NamedTuple

import numpy as np

from specgraph._partitioner.coarsening.contraction import MassGraph
from specgraph._partitioner.edge_cut import parameters
from specgraph._runtime import Kernel, jit_inline, next_random
from specgraph._types import Bools, Floats, Ints

# The columns of State.clusters, whose rows fill one cache line each.
LOAD, LOWER, UPPER, SHIFT, EXCESS, CONNECTION, NODE_COUNT = range(7)
# The entries of State.scalars.
CUT, VIOLATION, EDGE_WEIGHT, STIFFNESS, ACTIVE_COUNT, RANDOM, SCAN_CREDIT = range(7)
# A connection that marks a cluster as listed, and is lost when any weight is added.
_LISTED = 1e-300


class State(NamedTuple):
    """The arrays of one annealing run."""

    labels: Ints
    margin: Floats  # A lower bound on what any move of the node adds to the cut.
    scale: Floats  # The node's factor on the temperature, in units of edge weight.
    is_active: Bools
    active: Ints
    clusters: Floats
    adjacent: Ints  # The clusters adjacent to the current node.
    noise: Floats
    scalars: Floats


class Schedule(NamedTuple):
    """How the temperature and the penalties change from sweep to sweep."""

    temperature: float
    cooling: float  # Subtracted from the temperature.
    growth: float  # Multiplies the stiffness.
    shift_rate: float  # The step size of the Lagrange multipliers.
    stops_if_feasible: bool


@Kernel
def initialize_state(graph: MassGraph, state: State) -> None:
    """Compute the cut, loads and temperature scales; activate the boundary nodes."""
    indptr, labels, scale = graph.indptr, state.labels, state.scale
    cut = log_sum = 0.0
    boundary_count = 0
    for node in range(len(labels)):
        source = labels[node]
        cut_count, external = 0, 0.0
        for entry in range(indptr[node], indptr[node + 1]):
            is_cut = labels[graph.indices[entry]] != source
            cut_count += is_cut
            external += graph.weights[entry] * is_cut
        if cut_count:
            scale[boundary_count] = external / cut_count  # Temporary storage.
            state.active[boundary_count] = node
            boundary_count += 1
            cut += external
        state.is_active[node] = cut_count > 0
        state.margin[node] = graph.degree[node] - 2 * external
        state.clusters[source, LOAD] += graph.mass[node]
        state.clusters[source, NODE_COUNT] += 1
    # The typical weight of a cut edge is a mean in which outliers are clipped.
    step, sample_count = 1 + boundary_count // parameters.WEIGHT_SAMPLES, 0
    for index in range(0, boundary_count, step):
        log_sum += math.log(scale[index] + 1e-300)
        sample_count += 1
    edge_weight = 0.0 if sample_count else 1.0
    limit = parameters.OUTLIER_WEIGHT * math.exp(log_sum / max(sample_count, 1))
    for index in range(0, boundary_count, step):
        edge_weight += min(scale[index], limit) / sample_count
    for node in range(len(labels)):
        entry_count = max(indptr[node + 1] - indptr[node], 1)
        local_weight = parameters.LOCAL_WEIGHT * graph.degree[node] / entry_count
        scale[node] = min(edge_weight, local_weight) * math.sqrt(entry_count)
    state.scalars[CUT], state.scalars[EDGE_WEIGHT] = cut / 2, edge_weight
    state.scalars[ACTIVE_COUNT] = boundary_count
    state.scalars[VIOLATION] = _sum_violations(state.clusters)


@Kernel
def run_sweeps(
    graph: MassGraph, state: State, schedule: Schedule, first: int, last: int
) -> None:
    """Run the sweeps from `first` to `last` of `schedule`."""
    clusters, scalars = state.clusters, state.scalars
    for sweep in range(first, last):
        if schedule.stops_if_feasible and not scalars[VIOLATION]:
            break
        temperature = schedule.temperature - sweep * schedule.cooling
        scalars[STIFFNESS] *= schedule.growth
        cheapest, lowest = 0, np.inf
        for cluster in range(len(clusters)):
            shift = clusters[cluster, SHIFT]
            shift += schedule.shift_rate * (_get_excess(clusters, cluster, 0.0) - shift)
            clusters[cluster, SHIFT] = shift / schedule.growth
            clusters[cluster, EXCESS] = _get_excess(clusters, cluster, 0.0)
            key = _get_price_key(clusters, cluster)
            if key < lowest:
                cheapest, lowest = cluster, key
        if scalars[SCAN_CREDIT] >= len(state.labels):
            scalars[SCAN_CREDIT] = 0
            _activate_nodes(graph, state, temperature, cheapest)
        work = _sweep(graph, state, temperature, cheapest)
        scalars[SCAN_CREDIT] += work / parameters.SCAN_INTERVAL
        scalars[VIOLATION] = _sum_violations(clusters)


@jit_inline
def _activate_nodes(
    graph: MassGraph, state: State, temperature: float, cheapest: int
) -> None:
    """Rebuild the active list, with the interior nodes that a price may expel."""
    clusters, slope = state.clusters, 2 * state.scalars[STIFFNESS]
    count = 0
    for node in range(len(state.labels)):
        pressure = clusters[state.labels[node], EXCESS] - clusters[cheapest, EXCESS]
        cost = state.margin[node] - slope * pressure * graph.mass[node]
        is_active = cost <= parameters.INACTIVE_MARGIN * temperature * state.scale[node]
        state.is_active[node], state.active[count] = is_active, node
        count += is_active
    state.scalars[ACTIVE_COUNT] = count


@jit_inline
def _sweep(graph: MassGraph, state: State, temperature: float, cheapest: int) -> int:
    """Offer each active node its best move; return the work done.

    After a move, a neighbor that can follow at no cost is visited at once. That moves a
    step along a straight boundary in one sweep, where diffusion would take thousands.
    """
    indptr, indices, weights = graph.indptr, graph.indices, graph.weights
    labels, margin, scale, is_active, active, clusters, adjacent, noise, scalars = state
    stiffness, random = scalars[STIFFNESS], int(scalars[RANDOM])
    visit_count = end_index = int(scalars[ACTIVE_COUNT])
    # With two clusters a neighbor that joins also leaves the only alternative.
    join_factor = 2.0 if len(clusters) == 2 else 1.0
    kept = work = 0
    index = chain_length = 0
    follower = -1
    while index < visit_count:
        is_listed = follower < 0
        chain_length = 0 if is_listed else chain_length + 1
        node = active[index] if is_listed else follower
        if is_listed:
            active[kept] = node
        index += is_listed
        follower = -1
        source, mass = labels[node], graph.mass[node]
        pressure = clusters[source, EXCESS] - clusters[cheapest, EXCESS]
        min_cost = margin[node] - 2 * stiffness * pressure * mass
        random = next_random(random)
        node_temperature = temperature * scale[node]
        threshold = node_temperature * noise[random >> 21]
        if min_cost > threshold or clusters[source, NODE_COUNT] == 1:
            stays_active = min_cost < parameters.INACTIVE_MARGIN * node_temperature
            is_active[node] = stays_active or not is_listed
            kept += stays_active & is_listed
            continue
        kept += is_listed

        start, end = indptr[node], indptr[node + 1]
        adjacent[0], adjacent_count = cheapest, 1
        clusters[cheapest, CONNECTION] = _LISTED
        for entry in range(start, end):
            other = adjacent[adjacent_count] = labels[indices[entry]]
            adjacent_count += clusters[other, CONNECTION] == 0
            clusters[other, CONNECTION] += weights[entry]
        internal = clusters[source, CONNECTION]
        clusters[source, CONNECTION] = -np.inf
        target, best_value = source, -np.inf
        strongest = second = joined = 0.0
        # Noise must not scatter fragments into clusters that are not adjacent.
        surcharge = threshold + parameters.JUMP_SURCHARGE * node_temperature
        for slot in range(adjacent_count):
            other = adjacent[slot]
            connection, clusters[other, CONNECTION] = clusters[other, CONNECTION], 0.0
            value = connection - stiffness * _get_penalty_change(clusters, other, mass)
            value -= surcharge * (connection == _LISTED)
            second = max(second, min(strongest, connection))
            strongest = max(strongest, connection)
            if value > best_value:
                target, best_value, joined = other, value, connection
        clusters[source, CONNECTION] = 0.0
        work += end - start + 8
        cost = internal - best_value
        if cost + stiffness * _get_penalty_change(clusters, source, -mass) > threshold:
            margin[node] = internal - strongest
            continue

        labels[node] = target
        margin[node] = joined - max(
            internal, second if joined == strongest else strongest
        )
        scalars[CUT] += internal - joined
        _add_load(clusters, source, -mass, -1.0)
        _add_load(clusters, target, mass, 1.0)
        for entry in range(start, end):
            neighbor = active[end_index] = indices[entry]
            other = labels[neighbor]
            factor = (join_factor + 1) * (other == target) - (other == source) - 1
            margin[neighbor] += factor * weights[entry]
            end_index += not is_active[neighbor]
            is_active[neighbor] = True
            follower = (
                neighbor if (other == source) & (margin[neighbor] <= 0) else follower
            )
        if chain_length >= parameters.MAX_CHAIN_LENGTH:
            follower = -1
        if target == cheapest:
            cheapest = _find_cheap_cluster(clusters, target, source)
    for index in range(visit_count, end_index):
        active[kept] = active[index]
        kept += 1
    scalars[RANDOM], scalars[ACTIVE_COUNT] = random, kept
    return work + visit_count


@jit_inline
def _find_cheap_cluster(clusters: Floats, cluster: int, cheapest: int) -> int:
    """Scan from `cluster` for one cheaper than `cheapest`, until one has capacity."""
    lowest = _get_price_key(clusters, cheapest)
    for step in range(len(clusters)):
        key = _get_price_key(clusters, cluster)
        if key < lowest:
            cheapest, lowest = cluster, key
        if step >= parameters.MIN_CLUSTER_SCAN and lowest < 0:
            break
        cluster = cluster + 1 if cluster + 1 < len(clusters) else 0
    return cheapest


@jit_inline
def _sum_violations(clusters: Floats) -> float:
    total = 0.0
    for cluster in range(len(clusters)):
        load = clusters[cluster, LOAD]
        total += max(load - clusters[cluster, UPPER], 0.0)
        total += max(clusters[cluster, LOWER] - load, 0.0)
    return total


@jit_inline
def _get_excess(clusters: Floats, cluster: int, added: float) -> float:
    load: float = clusters[cluster, LOAD] + clusters[cluster, SHIFT] + added
    return load - min(max(load, clusters[cluster, LOWER]), clusters[cluster, UPPER])


@jit_inline
def _get_penalty_change(clusters: Floats, cluster: int, added: float) -> float:
    before: float = clusters[cluster, EXCESS]
    after = _get_excess(clusters, cluster, added)
    return after * after - before * before


@jit_inline
def _get_price_key(clusters: Floats, cluster: int) -> float:
    """Order clusters by price, and those of price 0 by decreasing free capacity."""
    overload = clusters[cluster, LOAD] - clusters[cluster, UPPER]
    key: float = clusters[cluster, EXCESS] + 1e-9 * overload
    return key


@jit_inline
def _add_load(clusters: Floats, cluster: int, mass: float, count: float) -> None:
    clusters[cluster, LOAD] += mass
    clusters[cluster, NODE_COUNT] += count
    clusters[cluster, EXCESS] = _get_excess(clusters, cluster, 0.0)
