"""The state of the local search: the current partition, and the best one so far."""

from typing import NamedTuple

import numpy as np

from specgraph._partitioner.constraints.table import EPSILON
from specgraph._partitioner.objective import ClusterCost
from specgraph._runtime import jit_inline, next_random
from specgraph._types import Bools, Floats, Ints

# A table of exponential variates is faster than logarithms.
_NOISE = -np.log((np.arange(4096) + 0.5) / 4096)
# The connection weight of a candidate cluster to which the node has no edge.
NO_CONNECTION = 1e-300

# The indices of `int_state`.
RANDOM, CHANGED_COUNT, SWEEP, CLOSING_SWEEP, WORK, FULL_SWEEP_WORK = range(6)
# The indices of `float_state`.
OBJECTIVE, VIOLATION, BEST_OBJECTIVE, BEST_VIOLATION = range(4)


class RefinementState(NamedTuple):
    """The arrays by node or by cluster, and the scalars, that the kernel changes."""

    labels: Ints
    cuts: Floats
    masses: Floats
    objectives: Floats  # Each cluster's cost, with that of repairing its violations.
    is_active: Bools
    best_labels: Ints
    changed_nodes: Ints  # Those that have moved since `best_labels`.
    is_changed: Bools
    connections: Floats  # The edge weight from the current node to each cluster.
    candidates: Ints  # The clusters that the current node may move to.
    crossing_entries: Ints
    # A circular list of each cluster's nodes, kept only if there are swaps.
    cursors: Ints
    next_members: Ints
    previous_members: Ints
    noise: Floats
    int_state: Ints
    float_state: Floats


class Schedule(NamedTuple):
    """The constants of a run. Cooling ends after `sweep_count` or `max_work`."""

    temperature: float
    sweep_count: int
    max_work: int
    closing_sweep_count: int  # The most sweeps without noise, which enforce bounds.
    swap_partner_count: int
    max_swap_work: int
    cost: ClusterCost
    repair_cost: float  # About the most that a move costs, times the cluster's size.
    # The range of the penalty weights, over the cost of a repair.
    min_weight_ratio: float
    max_weight_ratio: float
    mean_size: float
    is_finest: bool  # If so, even a fraction of a node takes a whole move to repair.
    is_strict: bool  # If so, no objective makes up for a violation.


def allocate_state(
    labels: Ints, k: int, has_swaps: bool, rng: np.random.Generator
) -> RefinementState:
    """Allocate the state for `labels`, with the clusters' totals still at 0."""
    n = len(labels)
    int_state = np.zeros(FULL_SWEEP_WORK + 1, np.int64)
    int_state[RANDOM] = rng.random() * 2**31
    return RefinementState(
        labels=labels.astype(np.int32),
        cuts=np.zeros(k),
        masses=np.zeros(k),
        objectives=np.zeros(k),
        is_active=np.empty(n, bool),
        best_labels=labels.astype(np.int32),
        changed_nodes=np.empty(n, np.int32),
        is_changed=np.zeros(n, bool),
        connections=np.zeros(k),
        candidates=np.empty(k + 1, np.int32),
        crossing_entries=np.empty(n, np.int32),
        cursors=np.full(k, -1, np.int32),
        next_members=np.empty(n * has_swaps, np.int32),
        previous_members=np.empty(n * has_swaps, np.int32),
        noise=_NOISE,
        int_state=int_state,
        float_state=np.array([0, 0, 1e300, 1e300]),
    )


@jit_inline
def draw_integer(state: RefinementState, stop: int) -> int:
    """Return a random integer below `stop`."""
    random = next_random(state.int_state[RANDOM])
    state.int_state[RANDOM] = random
    return (random * stop) >> 31


@jit_inline
def add_candidate(state: RefinementState, cluster: int, source: int, count: int) -> int:
    """Append `cluster` to the `count` candidates if it is new; return their number."""
    if cluster == source or state.connections[cluster] != 0:
        return count
    state.candidates[count] = cluster
    state.connections[cluster] = NO_CONNECTION
    return count + 1


@jit_inline
def insert_member(state: RefinementState, node: int, cluster: int) -> None:
    """Insert `node` before the cursor of `cluster`, so that it is visited last."""
    following = state.cursors[cluster]
    if following < 0:
        state.cursors[cluster] = state.previous_members[node] = following = node
    previous = state.previous_members[following]
    state.next_members[previous] = state.previous_members[following] = node
    state.next_members[node], state.previous_members[node] = following, previous


@jit_inline
def remove_member(state: RefinementState, node: int, cluster: int) -> None:
    """Remove `node` from the list of `cluster`, which has other members."""
    previous, following = state.previous_members[node], state.next_members[node]
    state.next_members[previous], state.previous_members[following] = (
        following,
        previous,
    )
    if state.cursors[cluster] == node:
        state.cursors[cluster] = following


@jit_inline
def record_if_best(
    state: RefinementState, schedule: Schedule, term_cost: float, term_violation: float
) -> None:
    """Copy the labels that have changed, if the partition is the best so far."""
    floats = state.float_state
    objective = floats[OBJECTIVE] + term_cost
    violation = floats[VIOLATION] + term_violation
    is_best = objective < floats[BEST_OBJECTIVE] * (1 - 1e-12)
    if schedule.is_strict and abs(violation - floats[BEST_VIOLATION]) > 0.5 * EPSILON:
        is_best = violation < floats[BEST_VIOLATION]
    if is_best:
        floats[BEST_OBJECTIVE], floats[BEST_VIOLATION] = objective, violation
        for index in range(state.int_state[CHANGED_COUNT]):
            node = state.changed_nodes[index]
            state.best_labels[node] = state.labels[node]
            state.is_changed[node] = False
        state.int_state[CHANGED_COUNT] = 0
