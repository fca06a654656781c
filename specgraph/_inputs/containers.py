"""Tell the three graph containers apart: NetworkX graph, ArrayGraph and matrix."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np
from scipy import sparse

from specgraph._inputs.columns import Column
from specgraph._inputs.nodes import Nodes
from specgraph._types import Csr, GraphLike, Ints, NxGraph
from specgraph.errors import InvalidInput


@dataclass(frozen=True, eq=False)
class GraphArrays:
    """The validated contents of an ArrayGraph, which no function may write to."""

    nodes: Nodes
    adjacency: Csr  # As in Graph.
    attributes: Mapping[Hashable, Column]  # In row order.
    loop_rows: Ints  # Loops count when the graph is a representation.
    # The result of read_edges if the source was a NetworkX graph. It keeps the edge
    # order, and the parallel and zero-weight edges that weight=None counts.
    edges: Csr | None = None
    weight_name: Hashable = "weight"


def get_graph_arrays(G: object) -> GraphArrays | None:
    """Return the contents of an ArrayGraph, or None for any other object."""
    arrays = getattr(G, "_arrays", None)
    return arrays if isinstance(arrays, GraphArrays) else None


def read_nodes(G: GraphLike, argument: str = "G", *, directed: bool = False) -> Nodes:
    """Check the type of `G` and return its nodes, without reading any edge."""
    if isinstance(G, nx.Graph):
        if not directed:
            check_undirected(G)
        return Nodes(tuple(G))
    if arrays := get_graph_arrays(G):
        return arrays.nodes
    if not (sparse.issparse(G) or isinstance(G, np.ndarray)):
        kind = f"{type(G).__module__.partition('.')[0]}.{type(G).__name__}"
        advice = (
            "Convert it with its to_networkx() method."
            if hasattr(G, "to_networkx")
            else "Read a file with NetworkX, as in nx.read_graphml, and a table of "
            "edges with sg.ArrayGraph.from_edges."
        )
        raise InvalidInput(
            f"{argument} must be a NetworkX graph, an ArrayGraph, a SciPy matrix "
            f"or a NumPy array, not {kind.removeprefix('builtins.')}. {advice}"
        )
    shape = np.shape(G)  # type: ignore[arg-type]
    if len(shape) != 2 or shape[0] != shape[1]:
        raise InvalidInput(f"{argument} must be a square matrix, not of shape {shape}.")
    return Nodes(range(shape[0]))


def check_undirected(G: NxGraph) -> None:
    """Reject a directed graph."""
    if G.is_directed():
        raise nx.NetworkXNotImplemented(
            "G is directed. Pass sg.symmetrize(G), the undirected graph W + Wᵀ."
        )


def list_viewed_graphs(G: Any) -> list[NxGraph]:
    """Return `G` and, if it is a NetworkX view, the graphs beneath it."""
    base = getattr(G, "_graph", None)
    return [G, *list_viewed_graphs(base)] if isinstance(base, nx.Graph) else [G]
