"""Read a graph as a list of edges, or as directed arcs."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Any

import networkx as nx
import numpy as np

from specgraph._arrays.traversal import get_entry_rows
from specgraph._inputs.containers import get_graph_arrays, read_nodes
from specgraph._inputs.graph import read_graph, read_ordered_edges
from specgraph._inputs.matrix import read_matrix
from specgraph._inputs.networkx_edges import read_edges
from specgraph._inputs.nodes import Nodes
from specgraph._inputs.values import expand_mask
from specgraph._types import Csr, Floats, GraphLike, Ints, Weight
from specgraph.errors import InvalidInput


def read_edge_list(
    G: GraphLike,
    weight: Weight,
    nodelist: Iterable[Hashable] | None,
    edgelist: Iterable[tuple[Any, ...]] | None,
) -> tuple[int, Ints, Floats]:
    """Return the number of nodes, the two rows of each edge, and its weight."""
    if edgelist is not None:
        return _read_listed_edges(G, weight, nodelist, edgelist)
    nodes = read_nodes(G)
    edges = read_ordered_edges(G, nodes, weight)
    matrix = read_graph(G, weight).adjacency if edges is None else edges
    tails, heads = get_entry_rows(matrix.indptr), matrix.indices
    if edges is None:
        entries = np.flatnonzero(tails < heads)
        weights = matrix.data[entries]
    else:  # Parallel edges are adjacent.
        entries = np.flatnonzero(np.diff([tails, heads], prepend=-1).any(axis=0))
        weights = np.add.reduceat(matrix.data, entries)
    endpoints = np.array([tails[entries], heads[entries]])
    n = len(nodes)
    if nodelist is not None:
        rows = nodes.find_distinct_rows(
            expand_mask(G, nodelist, "nodelist"), "nodelist"
        )
        new_rows = np.full(n, -1, np.int32)
        new_rows[rows] = np.arange(len(rows))
        n, endpoints = len(rows), new_rows[endpoints]
    is_kept = (weights > 0) & (endpoints[0] >= 0) & (endpoints[1] >= 0)
    return n, endpoints.compress(is_kept, axis=1), weights[is_kept]


def _read_listed_edges(
    G: GraphLike,
    weight: Weight,
    nodelist: Iterable[Hashable] | None,
    edgelist: Iterable[tuple[Any, ...]],
) -> tuple[int, Ints, Floats]:
    graph = read_graph(G, weight, nodelist)
    try:
        pairs = [(edge[0], edge[1]) for edge in edgelist]
    except TypeError, IndexError:
        raise InvalidInput("edgelist must hold pairs of nodes.") from None
    rows = graph.nodes.find_rows([node for pair in pairs for node in pair], "edgelist")
    endpoints = np.sort(rows.reshape(-1, 2), axis=1).T
    weights = graph.adjacency[endpoints[0], endpoints[1]] if pairs else np.zeros(0)
    for edge in np.flatnonzero((weights == 0) & (endpoints[0] != endpoints[1])):
        if not _has_edge(G, *pairs[edge]):
            raise InvalidInput(
                f"edgelist has {pairs[edge]!r}, which is not an edge of G. Remove it."
            )
    keys = (endpoints[0].astype(np.int64) * graph.n + endpoints[1]).tolist()
    return graph.n, endpoints, weights / list(map(Counter(keys).__getitem__, keys))


def _has_edge(G: GraphLike, u: Hashable, v: Hashable) -> bool:
    """Return whether `G` has an edge between two nodes, even one of weight 0."""
    if isinstance(G, nx.Graph):
        return G.has_edge(u, v)
    if (arrays := get_graph_arrays(G)) is None or arrays.edges is None:
        return False
    tail, head = sorted(arrays.nodes.find_rows((u, v), "edgelist"))
    return head in arrays.edges.indices[slice(*arrays.edges.indptr[tail : tail + 2])]


def read_arcs(G: GraphLike, weight: Weight) -> tuple[Nodes, Csr]:
    """Return the nodes and W of a NetworkX graph or of any square matrix."""
    nodes = read_nodes(G, directed=True)
    if isinstance(G, nx.Graph):
        return nodes, read_edges(G, nodes, weight)
    return nodes, read_matrix(G, weight)
