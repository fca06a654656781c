"""Read a graph, once, into the arrays that all the numerical code uses."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property

import networkx as nx
import numpy as np
from scipy import sparse

from specgraph._inputs.containers import GraphArrays, get_graph_arrays, read_nodes
from specgraph._inputs.matrix import read_symmetric_matrix
from specgraph._inputs.networkx_edges import read_edges
from specgraph._inputs.nodes import Nodes
from specgraph._inputs.values import expand_mask
from specgraph._types import Csr, Floats, GraphLike, Weight
from specgraph.errors import InvalidInput


@dataclass(frozen=True)
class Graph:
    """A validated graph.

    `adjacency` is symmetric float64 CSR with sorted 32-bit indices, positive entries
    and no diagonal. It may share memory with the caller's input: never write to it.
    """

    nodes: Nodes
    adjacency: Csr

    @property
    def n(self) -> int:
        """The number of nodes."""
        return len(self.nodes)

    @cached_property
    def degrees(self) -> Floats:
        """The weighted degree of each node."""
        return self.adjacency @ np.ones(self.n)

    def require_two_nodes(self) -> None:
        """Reject a graph that has no cut."""
        if self.n < 2:
            raise InvalidInput(f"G needs two nodes or more to be cut, not {self.n}.")


def read_graph(
    G: GraphLike, weight: Weight, nodelist: Iterable[Hashable] | None = None
) -> Graph:
    """Read `G`, or the subgraph on `nodelist` in that order."""
    nodes = read_nodes(G)
    if isinstance(G, nx.Graph):
        adjacency = build_adjacency(read_edges(G, nodes, weight))
    elif arrays := get_graph_arrays(G):
        adjacency = _select_weights(arrays, weight)
    else:
        adjacency = read_symmetric_matrix(G, weight)
    if nodelist is not None:
        rows = nodes.find_distinct_rows(
            expand_mask(G, nodelist, "nodelist"), "nodelist"
        )
        nodes = Nodes(tuple(nodes.get_nodes(rows)))
        adjacency = adjacency[rows][:, rows]
        adjacency.sort_indices()
    return Graph(nodes, adjacency)


def build_adjacency(edges: Csr) -> Csr:
    """Return the adjacency matrix of the result of `read_edges`."""
    # Each transposition sorts the rows, so the result does not depend on the order of
    # the edges. The sum drops the entries that are 0.
    lower = edges.T.tocsr()
    lower.sum_duplicates()
    return sparse.csr_array(lower + lower.T)


def read_ordered_edges(G: GraphLike, nodes: Nodes, weight: Weight) -> Csr | None:
    """Return the result of `read_edges`, or None if `G` has no order of its own."""
    if isinstance(G, nx.Graph):
        return read_edges(G, nodes, weight)
    arrays = get_graph_arrays(G)
    if arrays is None or arrays.edges is None:
        return None
    check_stored_weight(arrays, weight)
    return get_pattern(arrays.edges) if weight is None else arrays.edges


def _select_weights(arrays: GraphArrays, weight: Weight) -> Csr:
    check_stored_weight(arrays, weight)
    if weight is not None:
        return arrays.adjacency
    if arrays.edges is None or 2 * arrays.edges.nnz == arrays.adjacency.nnz:
        return get_pattern(arrays.adjacency)
    return build_adjacency(get_pattern(arrays.edges))


def check_stored_weight(arrays: GraphArrays, weight: Weight) -> None:
    """Reject a `weight` that an ArrayGraph did not store."""
    is_name = isinstance(weight, Hashable) and not isinstance(weight, bool)
    if not is_name or weight not in ("weight", None, arrays.weight_name):
        raise InvalidInput(
            f"weight={weight!r} needs a NetworkX graph. An ArrayGraph keeps only the "
            "weights that it was built with; weight=None counts each edge as 1."
        )


def get_pattern(matrix: Csr) -> Csr:
    """Return a matrix that has a 1 at each stored entry, and shares the indices."""
    arrays = (np.ones(matrix.nnz), matrix.indices, matrix.indptr)
    return sparse.csr_array(arrays, shape=matrix.shape)
