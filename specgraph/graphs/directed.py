"""Convert a directed graph to an undirected one."""

from typing import Any

import networkx as nx
import numpy as np
from scipy import sparse

from specgraph._inputs import read_arcs
from specgraph._types import GraphLike, Weight
from specgraph.graphs._building import add_edges
from specgraph.graphs.array_graph import ArrayGraph, scale_weights


def symmetrize(G: GraphLike, *, weight: Weight = "weight") -> Any:
    """Return the undirected graph W + Wᵀ.

    Opposite and parallel arcs add up, and loops are dropped. An undirected graph has
    a symmetric W already, so its weights double.

    Parameters
    ----------
    G : networkx.Graph, ArrayGraph or matrix
        Any NetworkX graph, or any square matrix.
    weight
        As in `spectral_partition`.

    Returns
    -------
    networkx.Graph, ArrayGraph or matrix
        For a graph, a new one with the same graph and node attributes, and the sums in
        the edge attribute ``"weight"``; also under the name in `weight`, if that is
        another. For a matrix, a sparse array if it was sparse, or else a dense one.

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> G = sg.symmetrize(nx.DiGraph([(0, 1), (1, 0), (1, 2)]))
    >>> list(G.edges(data="weight"))
    [(0, 1, 2.0), (1, 2, 1.0)]
    """
    if isinstance(G, ArrayGraph):
        return scale_weights(ArrayGraph(G, weight=weight), 2)
    nodes, arcs = read_arcs(G, weight)
    total = sparse.csr_array(arcs + arcs.T)
    if not isinstance(G, nx.Graph):
        return total.toarray() if isinstance(G, np.ndarray) else total
    upper = sparse.triu(total).tocsr().tocoo()
    result: nx.Graph[Any] = nx.Graph()
    result.graph.update(G.graph)
    result.add_nodes_from((node, dict(data)) for node, data in G.nodes(data=True))
    names = {"weight", weight} if isinstance(weight, str) else {"weight"}
    weights = upper.data * (1 if G.is_directed() else 2)
    add_edges(
        result, nodes.items, upper.row, upper.col, dict.fromkeys(sorted(names), weights)
    )
    return result
