"""Allow only the moves that leave a cluster connected.

Every node has a rank, and every node but one root in each cluster has a neighbor of
lower rank in that cluster, which proves that it is connected. A node may leave if a
short search finds each of its higher neighbors another path to a lower rank.
"""

from typing import NamedTuple

import numpy as np

from specgraph._partitioner.coarsening.contraction import MassGraph
from specgraph._partitioner.parameters import MAX_DETOUR_WORK
from specgraph._partitioner.refinement.state import WORK, RefinementState, draw_integer
from specgraph._runtime import jit_inline
from specgraph._types import Floats, Ints

# Ranks that differ by less cannot be told apart reliably.
_MIN_RANK_STEP = 1e-9


class Connectivity(NamedTuple):
    """The state of the test. `ranks` is empty if clusters need not be connected."""

    ranks: Floats
    queue: Ints
    predecessors: Ints  # All -1 between searches.


def allocate_connectivity(n: int) -> Connectivity:
    """Allocate the state for `rank_nodes`."""
    return Connectivity(np.empty(n), np.empty(n, np.int32), np.full(n, -1, np.int32))


@jit_inline
def rank_nodes(
    graph: MassGraph, state: RefinementState, connectivity: Connectivity
) -> None:
    """Rank the nodes of each cluster by their distance from a random root."""
    ranks, queue, labels = connectivity.ranks, connectivity.queue, state.labels
    n = len(ranks)
    for node in range(n):
        ranks[node] = -1.0
    offset, head, tail = draw_integer(state, n), 0, 0
    for step in range(n):
        root = (step + offset) % n
        if ranks[root] < 0:
            ranks[root], queue[tail] = 0.0, root
            tail += 1
        while head < tail:  # Each node is queued once.
            node = queue[head]
            head += 1
            for entry in range(graph.indptr[node], graph.indptr[node + 1]):
                other = graph.indices[entry]
                if ranks[other] < 0 and labels[other] == labels[node]:
                    ranks[other], queue[tail] = ranks[node] + 1, other
                    tail += 1


@jit_inline
def find_lowest_neighbor(
    graph: MassGraph, labels: Ints, ranks: Floats, node: int
) -> int:
    """Return the neighbor of lowest rank in the cluster of `node`, or -1."""
    lowest = -1
    for entry in range(graph.indptr[node], graph.indptr[node + 1]):
        other = graph.indices[entry]
        if labels[other] == labels[node] and (
            lowest < 0 or ranks[other] < ranks[lowest]
        ):
            lowest = other
    return lowest


@jit_inline
def release_node(
    graph: MassGraph, state: RefinementState, connectivity: Connectivity, node: int
) -> bool:
    """Change ranks so that no node depends on `node`; return whether that succeeded."""
    ranks, labels = connectivity.ranks, state.labels
    lowest = find_lowest_neighbor(graph, labels, ranks, node)
    if lowest >= 0 and ranks[lowest] >= ranks[node]:  # The neighbor becomes the root.
        ranks[lowest] = ranks[node] - 1
    for entry in range(graph.indptr[node], graph.indptr[node + 1]):
        other = graph.indices[entry]
        is_dependent = labels[other] == labels[node] and ranks[other] > ranks[node]
        if is_dependent and not _find_detour(graph, state, connectivity, other, node):
            return False
    return True


@jit_inline
def _find_detour(
    graph: MassGraph,
    state: RefinementState,
    connectivity: Connectivity,
    start: int,
    excluded: int,
) -> bool:
    """Find a path from `start` to a lower rank, and make the ranks along it fall."""
    ranks, queue, predecessors = connectivity
    labels = state.labels
    queue[0] = predecessors[start] = start
    head, tail, work, last, end = 0, 1, 0, start, -1
    while head < tail and end < 0 and work < MAX_DETOUR_WORK:
        last = queue[head]
        head += 1
        for entry in range(graph.indptr[last], graph.indptr[last + 1]):
            other = graph.indices[entry]
            work += 1
            if labels[other] != labels[start] or other == excluded:
                continue
            if ranks[other] < ranks[start]:
                end = other
                break
            if predecessors[other] < 0:
                predecessors[other], queue[tail] = last, other
                tail += 1
    # The path has fewer than `head` inner nodes.
    step = (ranks[start] - ranks[end]) / head if end >= 0 else 0.0
    if step > _MIN_RANK_STEP:
        rank = ranks[end]
        while last != start:
            rank += step
            ranks[last] = rank
            last = predecessors[last]
    for index in range(tail):
        predecessors[queue[index]] = -1
    state.int_state[WORK] += work
    return bool(end >= 0 and last == start)
