"""Make the clusters of a partition connected, keeping given nodes in their clusters."""

import numpy as np
from scipy.sparse import csgraph

from specgraph._arrays.cluster_components import find_component_roots
from specgraph._arrays.traversal import label_components
from specgraph._partitioner.coarsening.contraction import MassGraph
from specgraph._partitioner.initial.growing import extend_labels
from specgraph._partitioner.parameters import ROUTING
from specgraph._types import Bools, Ints


def connect_clusters(
    graph: MassGraph,
    labels: Ints,
    k: int,
    is_terminal: Bools,
    rng: np.random.Generator,
    compiled: bool,
) -> Ints:
    """Return labels with connected clusters, unless the terminals make that too hard.

    Paths join the terminals of each cluster to its largest component. They take nodes
    from other clusters, which may then need paths of their own; a node becomes more
    expensive each time it is taken (negotiated congestion, as in PathFinder). At the
    end, the components without a terminal are divided among their neighbors.
    """
    adjacency, labels, n = graph.adjacency(), labels.copy(), graph.n
    roots = find_component_roots(adjacency, labels, compiled=compiled)
    root_nodes = np.flatnonzero(roots == np.arange(n))
    if len(root_nodes) == k == len(np.unique(labels[root_nodes])):
        return labels
    anchors = _choose_anchors(graph, labels, k, roots, is_terminal, rng)
    is_terminal = is_terminal.copy()
    labels[anchors], is_terminal[anchors] = np.arange(k), True
    terminals, node_costs = np.flatnonzero(is_terminal), 1 + rng.random(n)
    lengths = adjacency.astype(np.float64)
    for round_index in range(ROUTING.max_work // (len(graph.indices) + n) + 2):
        roots = find_component_roots(adjacency, labels, compiled=compiled)
        detached = terminals[roots[terminals] != roots[anchors[labels[terminals]]]]
        if not len(detached) or round_index >= ROUTING.max_round_count:
            break
        for cluster in rng.permutation(np.unique(labels[detached])):
            is_foreign = labels != cluster
            costs = node_costs * np.where(is_foreign, 1, ROUTING.own_node_cost)
            lengths.data = np.where(is_foreign & is_terminal, np.inf, costs)[
                graph.indices
            ]
            predecessors = csgraph.dijkstra(
                lengths, indices=anchors[cluster], return_predecessors=True
            )[1]
            is_on_path = _mark_paths(
                predecessors, detached[labels[detached] == cluster]
            )
            is_taken = is_on_path & is_foreign & ~is_terminal
            labels[is_taken] = cluster
            node_costs[is_taken] *= ROUTING.congestion_factor
    roots = find_component_roots(adjacency, labels, compiled=compiled)
    is_kept = np.isin(roots, roots[terminals])
    return extend_labels(graph, np.where(is_kept, labels, -1), labels)


def _choose_anchors(
    graph: MassGraph,
    labels: Ints,
    k: int,
    roots: Ints,
    is_terminal: Bools,
    rng: np.random.Generator,
) -> Ints:
    """Return a node for each cluster, with at least one in each component."""
    components = label_components(graph.adjacency())
    # A cluster belongs in the component of its terminals, in its largest part.
    terminal_components = np.full(k, -1)
    terminal_components[labels[is_terminal]] = components[is_terminal]
    is_eligible = terminal_components[labels] == components
    sizes = np.bincount(roots, graph.size)[roots]
    priorities = (
        sizes
        + graph.size.sum() * is_eligible
        + 0.5 * is_terminal
        + 0.4 * rng.random(graph.n)
    )
    order = np.argsort(priorities)
    anchors = np.full(k, -1)
    anchors[labels[order]] = order  # The last assignment stays.
    is_free = ~is_terminal
    is_free[anchors[anchors >= 0]] = False
    for _ in range(k):
        counts = np.bincount(
            components[anchors[anchors >= 0]], minlength=components.max() + 1
        )
        spare_counts = np.where(anchors < 0, np.inf, counts[components[anchors]] - 1.0)
        spare_counts[terminal_components >= 0] = 0
        nodes = np.flatnonzero(is_free & ((counts[components] == 0) | counts.all()))
        if (counts.all() and anchors.min() >= 0) or not (
            len(nodes) and spare_counts.any()
        ):
            break
        cluster = np.lexsort((sizes[anchors], -spare_counts))[0]
        anchors[cluster] = rng.choice(nodes)
        is_free[anchors[cluster]] = False
    return anchors


def _mark_paths(predecessors: Ints, ends: Ints) -> Bools:
    """Mark the nodes on the paths from the root of a tree to `ends`."""
    is_on_path = np.zeros(len(predecessors), bool)
    for _ in range(len(predecessors)):
        ends = ends[ends >= 0]
        if not len(ends := ends[~is_on_path[ends]]):
            break
        is_on_path[ends] = True
        ends = predecessors[ends]
    return is_on_path
