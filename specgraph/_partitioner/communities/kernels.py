"""The two node-level phases of the Leiden algorithm: local moving and refinement.

A node of mass d gains ``w - penalty * d * D`` by joining a community of mass D to which
its edges weigh w. With ``penalty = resolution / total_mass``, that is the change in
modularity times ``total_mass / 2``.
"""

from typing import NamedTuple

import numpy as np

from specgraph._partitioner.coarsening.contraction import MassGraph
from specgraph._runtime import (
    CACHED_NODES,
    Kernel,
    checkpoint,
    jit_inline,
    prefetch_row,
)
from specgraph._types import Floats, Ints

# A gain below this fraction of a node's mass may be a rounding error.
_GAIN_TOLERANCE = 1e-10
# The most node visits, in multiples of the node count. Usually 2 to 5 are needed.
_MAX_PASSES = 100
# The approximate number of entries in one kernel call, which Ctrl-C cannot interrupt.
_BATCH_ENTRIES = 10_000_000

# The indices of `_Workspace.counters`.
_QUEUE_HEAD, _QUEUE_LENGTH, _LABEL_COUNT = range(3)


class LeidenSettings(NamedTuple):
    """The settings that all levels of a graph share."""

    penalty: float
    max_size: int
    compiled: bool


class _Workspace(NamedTuple):
    """The scratch arrays of both phases."""

    masses: Floats  # By label.
    sizes: Ints  # By label.
    connections: Floats  # By label; all zero between two visits.
    edge_labels: Ints  # With `edge_weights`, a buffer for the edges of one node.
    edge_weights: Floats
    queue: Ints  # A ring buffer of nodes.
    # A lower bound on what each node would lose by moving; negative if it is queued.
    margins: Floats
    counters: Ints


def move_nodes(
    graph: MassGraph, labels: Ints, order: Ints, settings: LeidenSettings
) -> float:
    """Move nodes to their best communities in place, and return the total gain.

    `labels` must be below ``graph.n``, and are consecutive from 0 on return. After one
    pass in `order`, a node is revisited once its neighbors' moves exceed its margin.
    """
    workspace = _allocate_workspace(graph, order, 2 * graph.n)
    _sum_loads(settings.compiled)(graph, labels, workspace)
    batch_size = _get_batch_size(graph)
    gain = 0.0
    for _ in range(0, _MAX_PASSES * graph.n, batch_size):
        checkpoint()
        gain += _move_queued_nodes(settings.compiled)(
            graph, labels, workspace, settings, batch_size
        )
        if not workspace.counters[_QUEUE_LENGTH]:
            break
    _renumber_labels(settings.compiled)(labels, workspace.connections)
    return gain


def split_communities(
    graph: MassGraph, labels: Ints, order: Ints, settings: LeidenSettings
) -> tuple[Ints, int]:
    """Return a connected subcommunity for each node, and the number of those."""
    workspace = _allocate_workspace(graph, order, graph.n)
    workspace.masses[:] = graph.mass
    parents = np.arange(graph.n, dtype=np.int32)
    batch_size = _get_batch_size(graph)
    for start in range(0, graph.n, batch_size):
        checkpoint()
        stop = min(start + batch_size, graph.n)
        _merge_singletons(settings.compiled)(
            graph, labels, parents, workspace, settings, start, stop
        )
    return parents, _renumber_labels(settings.compiled)(parents, workspace.connections)


def _allocate_workspace(graph: MassGraph, order: Ints, label_count: int) -> _Workspace:
    return _Workspace(
        masses=np.zeros(label_count),
        sizes=np.zeros(label_count, np.int32),
        connections=np.zeros(label_count),
        edge_labels=np.empty(graph.n, np.int32),
        edge_weights=np.empty(graph.n, np.float32),
        queue=order.copy(),
        margins=np.full(graph.n, -1.0),
        counters=np.array([0, graph.n, graph.n]),
    )


def _get_batch_size(graph: MassGraph) -> int:
    """Return the number of node visits in one kernel call."""
    batch_size = _BATCH_ENTRIES * graph.n // (len(graph.indices) + graph.n)
    return min(1 + batch_size, _MAX_PASSES * graph.n)


@Kernel
def _sum_loads(graph: MassGraph, labels: Ints, workspace: _Workspace) -> None:
    for node in range(len(labels)):
        workspace.masses[labels[node]] += graph.mass[node]
        workspace.sizes[labels[node]] += graph.size[node]


@Kernel
def _renumber_labels(labels: Ints, zeros: Floats) -> int:
    """Renumber the labels by first appearance, and return their count."""
    label_count = 0
    for node in range(len(labels)):
        if zeros[labels[node]] == 0:
            label_count += 1
            zeros[labels[node]] = label_count
        labels[node] = int(zeros[labels[node]]) - 1
    return label_count


@jit_inline
def _prefetch_edges(graph: MassGraph, queue: Ints, index: int) -> None:
    if len(queue) > CACHED_NODES:
        prefetch_row(graph.indptr, graph.indices, queue, index, len(queue))
        prefetch_row(graph.indptr, graph.weights, queue, index, len(queue))


@jit_inline
def _select_best_label(
    workspace: _Workspace, count: int, node_penalty: float, max_size: int
) -> tuple[int, float, float]:
    """Return the best of `count` buffered labels, its gain and the next best gain.

    An empty community, with label -1 and gain 0, is a candidate too; those larger than
    `max_size` are not. Summing and comparing are separate loops, so that no store
    address depends on a preceding load.
    """
    masses, sizes, connections, edge_labels, edge_weights = workspace[:5]
    for index in range(count):
        connections[edge_labels[index]] += edge_weights[index]
    best_label, best_gain, second_gain = -1, 0.0, 0.0
    for index in range(count):
        label = edge_labels[index]
        gain = connections[label] - node_penalty * masses[label]
        gain = gain if sizes[label] <= max_size else 0.0
        connections[label] = 0  # A repeated label then has no positive gain.
        second_gain = max(second_gain, min(gain, best_gain))
        best_label = label if gain > best_gain else best_label
        best_gain = max(best_gain, gain)
    return best_label, best_gain, second_gain


@Kernel
def _move_queued_nodes(
    graph: MassGraph,
    labels: Ints,
    workspace: _Workspace,
    settings: LeidenSettings,
    max_visits: int,
) -> float:
    indptr, indices, weights = graph.indptr, graph.indices, graph.weights
    masses, sizes, _, edge_labels, edge_weights, queue, margins, counters = workspace
    n, head, length = len(labels), counters[_QUEUE_HEAD], counters[_QUEUE_LENGTH]
    total_gain = 0.0
    for _ in range(max_visits):
        if length == 0:
            break
        _prefetch_edges(graph, queue, head)
        node = queue[head]
        head, length = (head + 1 if head + 1 < n else 0), length - 1
        source, mass, size = labels[node], graph.mass[node], graph.size[node]
        node_penalty = settings.penalty * mass
        count, external_weight = 0, 0.0
        for entry in range(indptr[node], indptr[node + 1]):
            label, weight = labels[indices[entry]], weights[entry]
            edge_labels[count], edge_weights[count] = label, weight
            count += label != source
            external_weight += weight * (1.0 * (label != source))
        source_gain = graph.degree[node] - external_weight
        source_gain -= node_penalty * (masses[source] - mass)
        threshold = source_gain + _GAIN_TOLERANCE * mass
        # Most nodes would gain less even if all their other edges led to one community.
        if threshold >= external_weight:
            margins[node] = threshold - external_weight
            continue
        target, gain, second_gain = _select_best_label(
            workspace, count, node_penalty, settings.max_size - size
        )
        if gain <= threshold or (target < 0 and counters[_LABEL_COUNT] == len(masses)):
            margins[node] = max(threshold - gain, 0.0)
            continue
        if target < 0:
            target = counters[_LABEL_COUNT]
            counters[_LABEL_COUNT] += 1
        margins[node] = gain - max(source_gain, second_gain)
        total_gain += gain - source_gain
        labels[node] = target
        masses[source] -= mass
        masses[target] += mass
        sizes[source] -= size
        sizes[target] += size
        for entry in range(indptr[node], indptr[node + 1]):
            neighbor = indices[entry]
            label, margin = labels[neighbor], margins[neighbor]
            loss = weights[entry] * (1.0 * (label != target) + 1.0 * (label == source))
            margins[neighbor] = margin - loss
            # `node` is not queued, so the slot after the last one is free.
            queue[head + length if head + length < n else head + length - n] = neighbor
            length += (margin >= 0) & (margin < loss)
    counters[_QUEUE_HEAD], counters[_QUEUE_LENGTH] = head, length
    return total_gain


@Kernel
def _merge_singletons(
    graph: MassGraph,
    labels: Ints,
    parents: Ints,
    workspace: _Workspace,
    settings: LeidenSettings,
    start: int,
    stop: int,
) -> None:
    """Merge each singleton of a queue slice into the best part of its community."""
    indptr, indices, weights = graph.indptr, graph.indices, graph.weights
    masses, _, _, edge_labels, edge_weights, queue, margins, _ = workspace
    for index in range(start, stop):
        _prefetch_edges(graph, queue, index)
        node = queue[index]
        if margins[node] >= 0:  # Another node has joined it.
            continue
        count, label, mass = 0, labels[node], graph.mass[node]
        for entry in range(indptr[node], indptr[node + 1]):
            neighbor = indices[entry]
            edge_labels[count], edge_weights[count] = parents[neighbor], weights[entry]
            count += labels[neighbor] == label
        target, _, _ = _select_best_label(
            workspace, count, settings.penalty * mass, settings.max_size
        )
        if target >= 0:
            parents[node], margins[target] = target, 0
            masses[target] += mass
