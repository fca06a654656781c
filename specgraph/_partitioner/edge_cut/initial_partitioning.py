"""Initial partitioning: recursive bisection of coarse levels, and flat partitions."""

import numpy as np
from scipy.sparse import csgraph

from specgraph._partitioner.coarsening.contraction import MassGraph
from specgraph._partitioner.edge_cut import parameters
from specgraph._partitioner.edge_cut.bisection import bisect_blocks
from specgraph._partitioner.edge_cut.bounds import WeightBounds
from specgraph._types import Floats, Ints


def order_breadth_first(graph: MassGraph, rng: np.random.Generator) -> Ints:
    """Return the nodes in breadth-first order from a random root, then the rest."""
    root = int(rng.integers(graph.n))
    reached = csgraph.breadth_first_order(graph.adjacency(), root)[0]
    return np.concatenate((reached, np.delete(np.arange(graph.n), reached)))


def partition_in_order(graph: MassGraph, order: Ints, bounds: WeightBounds) -> Ints:
    """Fill one cluster after another to its target with the nodes in `order`."""
    labels = np.empty(graph.n, np.int32)
    labels[order] = bounds.target.cumsum()[:-1].searchsorted(graph.mass[order].cumsum())
    return fill_empty_clusters(graph, labels, bounds.k)


def fill_empty_clusters(graph: MassGraph, labels: Ints, k: int) -> Ints:
    """Move a node of low degree into each empty cluster, in place; return `labels`."""
    empty = (np.bincount(labels, minlength=k) == 0).nonzero()[0]
    if len(empty):
        order = graph.degree.argsort(kind="stable")[::-1]
        # Each cluster keeps its node of highest degree.
        movable = np.delete(order, np.unique(labels[order], return_index=True)[1])
        nodes = movable[::-1][: len(empty)]
        labels[nodes] = empty[: len(nodes)]
    return labels


def split_blocks(
    graph: MassGraph,
    labels: Ints,
    offsets: Ints,
    bounds: WeightBounds,
    rng: np.random.Generator,
    min_nodes: int = parameters.SPLIT_NODES,
) -> tuple[Ints, Ints]:
    """Bisect blocks recursively while they have `min_nodes` nodes and two clusters.

    Label i is a block of the clusters ``offsets[i]:offsets[i + 1]``. Return the new
    labels and offsets.
    """
    for _ in range(bounds.k.bit_length()):
        block_count = len(offsets) - 1
        node_counts = np.bincount(labels, minlength=block_count)
        cluster_counts = offsets[1:] - offsets[:-1]
        is_split = (cluster_counts > 1) & (node_counts >= min_nodes)
        selected = is_split.nonzero()[0]
        if not len(selected):
            break
        middles = offsets[selected] + cluster_counts[selected] // 2
        offsets = np.sort(np.concatenate((offsets, middles)))
        left = np.arange(block_count) + is_split.cumsum() - is_split
        loads = np.bincount(labels, graph.mass, block_count)
        lower, upper = _bound_right_side(
            bounds.merge(offsets), left, left + is_split, loads, node_counts
        )
        sides = bisect_blocks(graph, labels, node_counts, selected, lower, upper, rng)
        labels = left.astype(np.int32)[labels] + sides
    return labels, offsets


def _bound_right_side(
    children: WeightBounds, left: Ints, right: Ints, loads: Floats, node_counts: Ints
) -> tuple[Floats, Floats]:
    """Return the range of the weight that each block may give to its right child.

    It suits both children if the block's load allows that, and always includes the
    proportional split.
    """
    lower, target, upper = children
    proportional = loads * target[right] / (target[left] + target[right] + 1e-300)
    tolerance = parameters.TOLERANCE * loads / np.maximum(node_counts, 1)
    min_weight = np.maximum(lower[right], loads - upper[left])
    max_weight = np.minimum(upper[right], loads - lower[left])
    return (
        np.minimum(min_weight, proportional - tolerance),
        np.maximum(max_weight, proportional + tolerance),
    )
