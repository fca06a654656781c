"""Read the edges of a NetworkX graph, whose cost is one cache miss per object."""

from collections.abc import Iterable
from contextlib import suppress
from functools import reduce
from itertools import compress, pairwise
from operator import contains, iadd, methodcaller
from typing import Any

import numpy as np
from scipy import sparse

from specgraph._inputs.containers import list_viewed_graphs
from specgraph._inputs.nodes import Nodes
from specgraph._inputs.weights import (
    check_total_weight,
    check_weight_name,
    read_weights,
)
from specgraph._runtime import checkpoint
from specgraph._types import Bools, Csr, Floats, Ints, NxGraph, Weight
from specgraph.errors import InvalidInput

# This many entries stay in the cache from the first pass over their dicts to the last.
_BATCH_SIZE = 4096
# With fewer entries, looking up each neighbor is as fast as pairing the entries.
_MIN_PAIRED_ENTRIES = 4096
_get_values = methodcaller("values")

type _Edges = tuple[Ints, Ints, Floats]  # Tail rows, head rows and weights.


def read_edges(G: NxGraph, nodes: Nodes, weight: Weight) -> Csr:
    """Return one entry for each edge that is not a loop, in the order of ``G.edges``.

    An undirected edge is in the row of its earlier node. Parallel edges are adjacent,
    and entries may be 0.
    """
    check_weight_argument(G, weight)
    neighborhoods = get_neighborhoods(G, nodes)
    lengths = np.fromiter(map(len, neighborhoods), np.intp, len(nodes))
    starts = np.flatnonzero(np.diff(lengths.cumsum() // _BATCH_SIZE)) + 1
    batches = [slice(*rows) for rows in pairwise([0, *starts.tolist(), len(nodes)])]
    edges = None
    if lengths.sum() >= _MIN_PAIRED_ENTRIES and _can_pair_entries(G, weight):
        with suppress(InvalidInput):  # The other reader names the first bad edge.
            edges = _read_by_pairing(nodes, neighborhoods, lengths, batches, weight)
    if edges is None:
        parts = [
            _read_by_lookup(G, nodes, neighborhoods, lengths, rows, weight)
            for rows in batches
        ]
        tails, heads, weights = map(np.concatenate, zip(*parts, strict=True))
    else:
        tails, heads, weights = edges
    check_total_weight(weights)
    indptr = np.searchsorted(tails, np.arange(len(nodes) + 1, dtype=np.int32))
    shape = (len(nodes), len(nodes))
    return sparse.csr_array((weights, heads, indptr.astype(np.int32)), shape=shape)


def check_weight_argument(G: NxGraph, weight: Weight) -> None:
    """Check that `weight` determines one weight for each edge of `G`."""
    check_weight_name(G, weight)
    if weight is None or G.is_directed():
        return
    if not any(graph.is_directed() for graph in list_viewed_graphs(G)):
        return
    # The undirected view of a directed graph shows each endpoint its outgoing arc.
    graph: Any = G
    keys = {"keys": True} if G.is_multigraph() else {}
    arcs = [arc for arc in graph.edges(**keys) if arc[0] != arc[1]]
    forward, backward = (
        read_weights(data, lambda edge: arcs[edge][:2], weight)
        for data in (
            [graph.get_edge_data(u, v, *key) for u, v, *key in arcs],
            [graph.get_edge_data(v, u, *key) for u, v, *key in arcs],
        )
    )
    for edge in np.flatnonzero(forward != backward):
        raise InvalidInput(
            f"G is an undirected view of a directed graph, in which arc "
            f"{arcs[edge][:2]!r} has weight {forward[edge]:g} and its reverse "
            f"{backward[edge]:g}. Pass sg.symmetrize of the directed graph instead."
        )


def get_neighborhoods(G: Any, nodes: Iterable[Any]) -> list[Any]:
    """Return the dict from neighbor to edge data of each of `nodes`."""
    # NetworkX's own algorithms use _adj; its public wrapper is much slower.
    neighborhoods = list(map(G._adj.__getitem__, nodes))
    if type(G._adj) is dict:
        return neighborhoods
    # The len() of a filtered multigraph's mapping can count hidden neighbors.
    return [{node: view[node] for node in view} for view in neighborhoods]


def find_loop_rows(nodes: Iterable[Any], neighborhoods: list[Any]) -> Ints:
    """Return the indices of the nodes that are in their own neighborhood."""
    has_loop = map(contains, neighborhoods, nodes, strict=True)
    return np.flatnonzero(np.fromiter(has_loop, bool, len(neighborhoods)))


def _can_pair_entries(G: NxGraph, weight: Weight) -> bool:
    # A weight function is called in edge order, which pairing does not follow.
    return not (G.is_directed() or G.is_multigraph() or callable(weight))


def _read_by_pairing(
    nodes: Nodes,
    neighborhoods: list[Any],
    lengths: Ints,
    batches: list[slice],
    weight: Weight,
) -> _Edges | None:
    """Read edges without hashing any neighbor, or return None if that is impossible.

    Both entries of an undirected edge hold the same attribute dict. Sorting the
    entries by its address pairs them, and the dicts are then read in memory order.
    """
    rows = np.arange(len(nodes), dtype=np.int32).repeat(lengths)
    data, end = np.empty(len(rows), object), 0
    for batch in batches:
        checkpoint()
        values = concatenate(map(_get_values, neighborhoods[batch]))
        start, end = end, end + len(values)
        data[start:end] = np.fromiter(values, object, len(values))
    # A key is an address, less its alignment bits, followed by the entry's index.
    index_bits = len(rows).bit_length()
    keys = np.frombuffer(data.tobytes(), np.uintp).astype(np.uint64)
    keys >>= 3
    keys <<= index_bits
    keys |= np.arange(len(rows), dtype=np.uint64)
    keys.sort()
    entries = (keys & (2**index_bits - 1)).view(np.int64)
    keys >>= index_bits
    is_pair = keys[1:] == keys[:-1]
    pairs = np.flatnonzero(is_pair)
    loop_count = len(find_loop_rows(nodes, neighborhoods))
    if 2 * len(pairs) + loop_count != len(rows) or (is_pair[1:] & is_pair[:-1]).any():
        return None
    earlier, later = entries[pairs], entries[pairs + 1]
    heads, weights = np.full(len(rows), -1, np.int32), np.ones(len(rows))
    heads[earlier] = rows[later]
    for start in range(0, 0 if weight is None else len(pairs), _BATCH_SIZE):
        checkpoint()
        chunk = earlier[start : start + _BATCH_SIZE]
        weights[chunk] = read_weights(
            data.take(chunk).tolist(), lambda _: (None, None), weight
        )
    upper = np.flatnonzero(heads >= 0)
    return rows[upper], heads[upper], weights[upper]


def _read_by_lookup(
    G: NxGraph,
    nodes: Nodes,
    neighborhoods: list[Any],
    lengths: Ints,
    rows: slice,
    weight: Weight,
) -> _Edges:
    """Read the edges of some rows, by looking up the row of each neighbor."""
    checkpoint()
    tails = np.arange(rows.start, rows.stop, dtype=np.int32).repeat(lengths[rows])
    heads = nodes.find_rows(concatenate(neighborhoods[rows]), "G")
    is_selected = heads != tails if G.is_directed() else heads > tails
    data, entries = get_edge_data(G, neighborhoods[rows], is_selected, weight)
    tails, heads = tails[entries], heads[entries]
    weights = read_weights(data, lambda e: (nodes[tails[e]], nodes[heads[e]]), weight)
    return tails, heads, weights


def get_edge_data(
    G: NxGraph, neighborhoods: list[Any], is_selected: Bools, weight: Weight
) -> tuple[list[Any], Ints]:
    """Return the attributes of each edge at a selected entry, and its entry's index."""
    entries = np.flatnonzero(is_selected)
    if weight is None and not G.is_multigraph():
        return [None] * len(entries), entries
    data = concatenate(map(_get_values, neighborhoods))
    if len(entries) < len(data):
        data = list(compress(data, is_selected.tobytes()))
    if G.is_multigraph():
        entries = entries.repeat(np.fromiter(map(len, data), np.intp))
        data = concatenate(map(_get_values, data))
    return data, entries


def concatenate(iterables: Iterable[Iterable[Any]]) -> list[Any]:
    """Join iterables. Unlike chain(), the loop of ``+=`` overlaps its cache misses."""
    return reduce(iadd, iterables, [])
