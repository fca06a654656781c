"""Read a second, possibly directed graph on the nodes of G."""

import networkx as nx
import numpy as np
from scipy import sparse

from specgraph._inputs.containers import get_graph_arrays, read_nodes
from specgraph._inputs.graph import get_pattern, read_graph
from specgraph._inputs.matrix import read_matrix
from specgraph._inputs.networkx_edges import concatenate, get_neighborhoods
from specgraph._inputs.nodes import Nodes
from specgraph._types import Csr, GraphLike, Ints


def read_representation(
    representation: GraphLike, nodes: Nodes, argument: str = "representation"
) -> Csr:
    """Return canonical CSR with a 1 at (i, j) for each arc from row i to row j.

    A matrix's nodes are ``0..m-1``, and are matched by name like those of a graph.
    """
    source_nodes = read_nodes(representation, argument, directed=True)
    if isinstance(representation, nx.Graph):
        neighborhoods = get_neighborhoods(representation, source_nodes)
        rows = nodes.find_rows(source_nodes, argument)
        lengths: Ints = np.fromiter(map(len, neighborhoods), np.intp)
        heads = nodes.find_rows(concatenate(neighborhoods), argument)
    else:
        if arrays := get_graph_arrays(representation):
            loops = arrays.loop_rows.astype(np.int32)
            shape = arrays.adjacency.shape
            diagonal = sparse.csr_array((np.ones(len(loops)), (loops, loops)), shape)
            matrix = get_pattern(read_graph(representation, None).adjacency + diagonal)
        else:
            matrix = read_matrix(representation, None, loops=True)
        if source_nodes.items == nodes.items:
            return matrix
        rows = nodes.find_rows(source_nodes, argument)
        lengths, heads = np.diff(matrix.indptr), rows[matrix.indices]
    entries = (np.ones(len(heads)), (rows.repeat(lengths), heads))
    return sparse.csr_array(entries, shape=(len(nodes),) * 2)
