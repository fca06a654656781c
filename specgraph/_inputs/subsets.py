"""Read only the edges at some nodes, so that a small set costs little."""

from collections.abc import Collection, Iterable, Iterator
from functools import cache
from itertools import filterfalse, islice
from typing import Any, cast

import networkx as nx
import numpy as np

from specgraph._arrays.traversal import get_entry_rows
from specgraph._inputs.containers import check_undirected, get_graph_arrays, read_nodes
from specgraph._inputs.graph import check_stored_weight, read_graph
from specgraph._inputs.matrix import (
    check_matrix_arguments,
    mark_members,
    read_matrix_rows,
)
from specgraph._inputs.networkx_edges import (
    check_weight_argument,
    concatenate,
    find_loop_rows,
    get_edge_data,
    get_neighborhoods,
)
from specgraph._inputs.nodes import Nodes, create_unknown_node_error
from specgraph._inputs.values import expand_mask
from specgraph._inputs.weights import check_total_weight, read_weights
from specgraph._types import Csr, Floats, GraphLike, Ints, Weight
from specgraph.errors import InvalidInput

# The edges of this many nodes stay in the cache between the passes over them.
_BATCH_SIZE = 256
# A matrix with fewer entries is validated whole, in well under a millisecond.
_MIN_PARTIAL_ENTRIES = 20_000
# Reading a larger fraction of the rows is slower than validating the whole matrix.
_MAX_PARTIAL_FRACTION = 0.3


class NodeSet(dict[Any, None]):
    """Distinct nodes. A dict's order, unlike a set's, is the same in every process."""

    rows: Ints | None = None  # Sorted. None for a NetworkX graph.


class SubsetReader:
    """Sums weights at sets of nodes. The other nodes' edges need not be valid."""

    def __init__(self, G: GraphLike, weight: Weight) -> None:
        self._graph: Any = G
        self._weight = weight
        self._adjacency: Csr | None = None
        self._row_nodes: Nodes | None = None  # None for a NetworkX graph.
        if isinstance(G, nx.Graph):
            check_undirected(G)
            check_weight_argument(G, weight)
            self.nodes: Any = cast("Any", G)._node  # As G, but with no Python call.
            return
        self.nodes = self._row_nodes = read_nodes(G)
        if arrays := get_graph_arrays(G):
            check_stored_weight(arrays, weight)
        else:
            check_matrix_arguments(G, weight)
        is_csr = getattr(G, "format", None) == "csr"
        if not is_csr or getattr(G, "nnz", 0) < _MIN_PARTIAL_ENTRIES:
            self._adjacency = read_graph(G, weight).adjacency

    def read_node_set(self, nodes: Iterable[Any], argument: str) -> NodeSet:
        """Validate nodes or a boolean mask, and drop repeated nodes."""
        try:
            if isinstance(nodes, str) and len(nodes) > 1 and nodes in self.nodes:
                raise TypeError  # One node's name, not a sequence of one-letter names.
            members = NodeSet(dict.fromkeys(expand_mask(self._graph, nodes, argument)))
        except TypeError:
            raise InvalidInput(
                f"{argument} must be a collection of nodes, such as a set or a list."
            ) from None
        if self._row_nodes is not None:
            members.rows = np.sort(self._row_nodes.find_rows(members, argument))
            return members
        for node in filterfalse(self.nodes.__contains__, members):
            raise create_unknown_node_error(node, argument)
        return members

    def count_neighbors(self, nodes: list[Any]) -> Ints:
        """Return the number of stored entries of each node, without reading them."""
        if self._row_nodes is None:
            neighborhoods = map(self._graph._adj.__getitem__, nodes)
            return np.fromiter(map(len, neighborhoods), np.intp, len(nodes))
        matrix = self._graph if self._adjacency is None else self._adjacency
        rows = self._row_nodes.find_rows(nodes, "G")
        counts: Ints = matrix.indptr[rows + 1] - matrix.indptr[rows]
        return counts

    def read_incident_edges(self, tails: list[Any]) -> tuple[Ints, list[Any], Floats]:
        """Return each edge at distinct nodes: its index in `tails`, head and weight.

        There are no loops, but there may be parallel edges and weights of 0.
        """
        if self._row_nodes is not None:
            rows = self._read_rows(self._row_nodes.find_rows(tails, "G"))
            heads = self._row_nodes.get_nodes(rows.indices)
            return get_entry_rows(rows.indptr), heads, rows.data
        neighborhoods, entries, weights = self._read_neighborhoods(tails)
        indices = np.arange(len(tails)).repeat(list(map(len, neighborhoods)))
        heads = concatenate(neighborhoods)
        if len(entries) > len(heads):  # There are parallel edges.
            heads = list(map(heads.__getitem__, entries.tolist()))
        return indices[entries], heads, weights

    def split_volume(
        self, tails: Collection[Any], heads: Collection[Any]
    ) -> tuple[float, float]:
        """Return the weight of the edges from `tails` to `heads`, and to the rest."""
        if self._row_nodes is not None:
            rows = self._read_rows(self._find_rows(tails))
            if not heads:
                return 0.0, float(rows.data.sum())
            n = len(self.nodes)
            is_inner = mark_members(rows.indices, self._find_rows(heads), n)
            return float((rows.data * is_inner).sum()), float(
                (rows.data * ~is_inner).sum()
            )
        sums = np.zeros(2)
        for batch in _split_into_batches(tails, _BATCH_SIZE, 1):
            neighborhoods, entries, weights = self._read_neighborhoods(batch)
            check_total_weight(np.append(sums, weights))
            if heads:
                is_inside = map(heads.__contains__, concatenate(neighborhoods))
                sums += np.bincount(np.fromiter(is_inside, bool)[entries], weights, 2)
            else:
                sums[0] += weights.sum()
        return float(sums[1]), float(sums[0])

    def compute_volume(self, nodes: Collection[Any]) -> float:
        """Return the sum of the weighted degrees of `nodes`."""
        return self.split_volume(nodes, {})[1]

    def compute_complement_volume(
        self, members: Collection[Any], limit: float
    ) -> float:
        """Return the volume of the other nodes, or a part of it of at least `limit`."""
        volume, others = 0.0, filterfalse(members.__contains__, self.nodes)
        for batch in _split_into_batches(others, 16 + len(members) // 4, 1.2):
            if volume >= limit:
                break
            volume += self.compute_volume(batch)
        return volume

    def _find_rows(self, nodes: Collection[Any]) -> Ints:
        if isinstance(nodes, NodeSet) and nodes.rows is not None:
            return nodes.rows
        return np.sort(cast("Nodes", self._row_nodes).find_rows(nodes, "G"))

    def _read_rows(self, rows: Ints) -> Csr:
        if self._adjacency is None:
            if len(rows) <= _MAX_PARTIAL_FRACTION * len(self.nodes):
                result = read_matrix_rows(self._graph, rows, self._weight)
                if result is not None:
                    return result
            self._adjacency = read_graph(self._graph, self._weight).adjacency
        return self._adjacency[rows]

    def _read_neighborhoods(self, tails: list[Any]) -> tuple[list[Any], Ints, Floats]:
        """Return the neighborhoods less loops, and each edge's entry and weight."""
        neighborhoods = get_neighborhoods(self._graph, tails)
        for index in find_loop_rows(tails, neighborhoods):
            neighborhoods[index] = dict(neighborhoods[index])
            del neighborhoods[index][tails[index]]
        is_selected = np.ones(sum(map(len, neighborhoods)), bool)
        data, entries = get_edge_data(
            self._graph, neighborhoods, is_selected, self._weight
        )

        @cache
        def list_endpoints() -> list[tuple[Any, Any]]:
            pairs = zip(tails, neighborhoods, strict=True)
            return [(tail, head) for tail, heads in pairs for head in heads]

        weights = read_weights(
            data, lambda edge: list_endpoints()[entries[edge]], self._weight
        )
        return neighborhoods, entries, weights


def _split_into_batches(
    items: Iterable[Any], size: int, growth_factor: float
) -> Iterator[list[Any]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch
        size = int(size * growth_factor)
