"""The nodes that must share a cluster, and those whose cluster is given."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from specgraph._arrays.requirements import FixedLabels, LinkedSets, NeighborCounts
from specgraph._arrays.traversal import get_entry_rows
from specgraph._partitioner.request import Request
from specgraph._types import Ints


def list_links(request: Request) -> list[tuple[object, Ints]]:
    """Return each constraint that links nodes, with its two rows of linked nodes."""
    links = []
    for linked in request.select(LinkedSets):
        sets = linked.sets
        first_nodes = sets.indices[sets.indptr[get_entry_rows(sets.indptr)]]
        links.append((linked.source, np.array([first_nodes, sets.indices])))
    for minimum in request.select(NeighborCounts):
        arcs = minimum.arcs
        tails = get_entry_rows(arcs.indptr)
        needs_all = (minimum.counts == np.diff(arcs.indptr))[tails]
        links.append((minimum.source, np.array([tails, arcs.indices])[:, needs_all]))
    return [(source, pairs) for source, pairs in links if (pairs[0] != pairs[1]).any()]


def find_link_sets(request: Request) -> Ints | None:
    """Return for each node the first node that it must share a cluster with."""
    if not (links := list_links(request)):
        return None
    tails, heads = np.hstack([pairs for _, pairs in links])
    entries = np.ones(len(tails), bool), (tails, heads)
    graph = sparse.csr_array(entries, shape=(request.n, request.n))
    sets = csgraph.connected_components(graph, directed=False)[1]
    return np.unique(sets, return_index=True)[1].astype(np.int32)[sets]


def merge_fixed_labels(request: Request) -> Ints | None:
    """Return each node's fixed cluster or -1, or None if no node has one."""
    labels = [x.labels for x in request.select(FixedLabels) if (x.labels >= 0).any()]
    return np.max(labels, axis=0).astype(np.int32) if labels else None
