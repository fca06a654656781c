"""A graph that is read once and stored as arrays."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, Self

import networkx as nx
import numpy as np
from scipy import sparse

from specgraph._inputs.columns import convert_to_list, is_missing
from specgraph._inputs.containers import GraphArrays, get_graph_arrays, read_nodes
from specgraph._inputs.edge_table import Duplicates, read_edge_table
from specgraph._inputs.graph import build_adjacency, read_graph, read_ordered_edges
from specgraph._inputs.networkx_edges import find_loop_rows, get_neighborhoods
from specgraph._inputs.node_table import align_attributes, read_attribute_table
from specgraph._inputs.options import MAX_BUILT_EDGES, check_limit
from specgraph._inputs.values import read_node_attributes
from specgraph._inputs.weights import check_total_weight
from specgraph._types import GraphLike, NxGraph, Weight
from specgraph.graphs._building import add_edges


class ArrayGraph:
    """A read-only graph in arrays, for many calls or for more edges than fit NetworkX.

    Every function takes it in place of `G` and returns the same result, without
    reading the edges again. It keeps the nodes, their order and their attributes, and
    does not follow later changes to `G`. It supports ``len``, iteration, ``in`` and
    pickling, but not `store_as`.

    Parameters
    ----------
    G : networkx.Graph, ArrayGraph or matrix
        An undirected graph.
    weight : str, callable or None
        The weights to store, as in `spectral_partition`. Later calls use them, unless
        they pass ``weight=None``.
    attributes : mapping or DataFrame, optional
        More node attributes, as in `from_edges`. A matrix has none of its own.

    Examples
    --------
    >>> import networkx as nx, specgraph as sg
    >>> G = sg.ArrayGraph(nx.karate_club_graph())
    >>> G
    ArrayGraph(34 nodes, 78 edges, attributes=['club'])
    >>> sg.fair_partition(G, 2, groups="club").k
    2
    """

    def __init__(
        self, G: GraphLike, *, weight: Weight = "weight", attributes: Any = None
    ) -> None:
        nodes = read_nodes(G)
        added_columns = align_attributes(read_attribute_table(attributes), nodes)
        edges = read_ordered_edges(G, nodes, weight)
        if edges is None:
            adjacency = read_graph(G, weight).adjacency
        else:
            adjacency = build_adjacency(edges)
        if isinstance(G, nx.Graph):
            loop_rows = find_loop_rows(nodes, get_neighborhoods(G, nodes))
        elif arrays := get_graph_arrays(G):
            loop_rows = arrays.loop_rows
        else:
            matrix: Any = G
            loop_rows = np.flatnonzero(np.ma.filled(matrix.diagonal(), 0))
            if getattr(G, "format", None) == "csr":  # The arrays may be the caller's.
                adjacency = adjacency.copy()
        columns = read_node_attributes(G, nodes) | added_columns
        name = "weight" if callable(weight) else weight
        self._arrays = GraphArrays(nodes, adjacency, columns, loop_rows, edges, name)

    @classmethod
    def from_edges(
        cls,
        source: Iterable[Hashable],
        target: Iterable[Hashable],
        weight: Iterable[Any] | None = None,
        *,
        nodes: Iterable[Hashable] | None = None,
        attributes: Any = None,
        duplicates: Duplicates = "error",
    ) -> Self:
        """Build an undirected graph from the columns of an edge table.

        Parameters
        ----------
        source, target : list, or array of NumPy, pandas, Polars or Arrow
            The two nodes of each edge: any hashable ids, none of them blank.
        weight : list or array, optional
            The weight of each edge; 1 by default. A weight of 0 is no edge.
        nodes : list or array, optional
            Every node, isolates included, in the order to use. By default, the nodes
            that `attributes` names come first, and then the others in order of first
            appearance.
        attributes : mapping or DataFrame, optional
            A pandas DataFrame indexed by node, or a mapping from each attribute's name
            to a mapping or Series by node. Columns without an index are in the order
            of `nodes`.
        duplicates : {"error", "sum", "max"}
            How to merge the rows of one pair of nodes. An edge that is listed once in
            each direction, with one weight, is always one edge of that weight.

        Returns
        -------
        ArrayGraph

        Examples
        --------
        >>> import specgraph as sg
        >>> G = sg.ArrayGraph.from_edges(["a", "b", "c"], ["b", "c", "d"], [5, 1, 5])
        >>> dict(sg.spectral_partition(G, 2))
        {'a': 0, 'b': 0, 'c': 1, 'd': 1}
        """
        return cls._wrap(
            read_edge_table(source, target, weight, nodes, attributes, duplicates)
        )

    @classmethod
    def _wrap(cls, arrays: GraphArrays) -> Self:
        graph = cls.__new__(cls)
        graph._arrays = arrays
        return graph

    def __len__(self) -> int:
        return len(self._arrays.nodes)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._arrays.nodes)

    def __contains__(self, node: object) -> bool:
        try:
            return node in self._arrays.nodes.row_by_node
        except TypeError:
            return False

    def __repr__(self) -> str:
        return (
            f"ArrayGraph({len(self):,} nodes, {self.number_of_edges():,} edges, "
            f"attributes={list(self._arrays.attributes)})"
        )

    @property
    def nodes(self) -> list[Any]:
        """The nodes, in row order."""
        return list(self)

    @property
    def attributes(self) -> Mapping[Any, list[Any]]:
        """A copy of each node attribute's values in row order, with None for none."""
        columns = self._arrays.attributes
        return frozendict({name: convert_to_list(columns[name]) for name in columns})

    def number_of_nodes(self) -> int:
        """Return the number of nodes."""
        return len(self)

    def number_of_edges(self) -> int:
        """Return the number of pairs of distinct nodes that have a positive weight."""
        return self._arrays.adjacency.nnz // 2

    def to_networkx(self) -> NxGraph:
        """Return a NetworkX graph with the same nodes, attributes and weights.

        Returns
        -------
        networkx.Graph
            Its edges have the attribute ``"weight"``. It has no loops.

        Examples
        --------
        >>> import specgraph as sg
        >>> G = sg.ArrayGraph.from_edges(["a"], ["b"]).to_networkx()
        >>> list(G.edges(data="weight"))
        [('a', 'b', 1.0)]
        """
        advice = "NetworkX needs about 350 bytes for each; use a subgraph."
        check_limit("The edge count", self.number_of_edges(), MAX_BUILT_EDGES, advice)
        G: NxGraph = nx.empty_graph(self.nodes)
        for name, values in self.attributes.items():
            pairs = zip(self, values, strict=True)
            by_node = {node: value for node, value in pairs if not is_missing(value)}
            nx.set_node_attributes(G, by_node, name)
        upper = sparse.triu(self._arrays.adjacency, format="coo")
        add_edges(G, self.nodes, upper.row, upper.col, {"weight": upper.data})
        return G


def scale_weights(G: ArrayGraph, factor: float) -> ArrayGraph:
    """Return a graph whose weights are `factor` times those of `G`, without loops."""
    adjacency = factor * G._arrays.adjacency
    check_total_weight(adjacency.data)
    no_loops = np.arange(0)
    return G._wrap(
        replace(G._arrays, adjacency=adjacency, edges=None, loop_rows=no_loops)
    )
