"""Choose the nodes to contract, by size-constrained label propagation."""

from typing import NamedTuple

import numpy as np

from specgraph._partitioner.coarsening.contraction import MassGraph
from specgraph._runtime import (
    CACHED_NODES,
    PREFETCH_DISTANCE,
    Kernel,
    checkpoint,
    jit_inline,
    prefetch,
)
from specgraph._types import Floats, Ints

# A node joins no parent whose connection is below this fraction of its strongest. If
# the strong ones are full, it stays a singleton until the next level.
_MIN_CONNECTION_SHARE = 0.5
# In a longer row so many connections are weak that filtering them first saves time.
_LONG_ROW = 64
# The most entries in one kernel call, which Ctrl-C cannot interrupt.
_CHECKPOINT_ENTRIES = 10_000_000
# Two-hop clustering is used when more than this fraction of the nodes would remain.
_TWO_HOP_THRESHOLD = 0.6
# Factors that break ties between ratings, in a pseudorandom order.
_NOISE = 1 + 0.44 * (np.arange(256) ** 2 * 0.618034 % 1)
_NO_CELLS = np.zeros(0, np.int32)

# The columns of _Clustering.totals. In one row they cost one cache miss, not four.
_CONNECTION, _MASS, _SIZE, _CHILDREN = range(4)


class _Clustering(NamedTuple):
    """The parent of each node, and the totals of each parent."""

    parent: Ints
    favored: Ints  # The parent with the strongest connection, whether full or not.
    totals: Floats
    cells: Ints  # Empty if there are none.
    adjacent: Ints  # The parent of each neighbor of the current node.
    noise: Floats


class _Settings(NamedTuple):
    """The limits on a parent, and the order in which nodes are visited."""

    max_children: int
    max_size: int
    is_aggressive: bool
    chunk_size: int  # This many consecutive nodes are visited together.
    salt: int


def choose_parents(
    graph: MassGraph,
    max_size: int,
    rng: np.random.Generator,
    compiled: bool,
    cells: Ints | None = None,
    *,
    max_children: int | None = None,
    is_aggressive: bool | None = None,
    pass_count: int | None = None,
) -> tuple[Ints, int]:
    """Return each node's parent in the next level, and the number of parents.

    No parent has a size above `max_size` or children in two `cells`. Parents keep the
    order of their children, and so whatever locality the graph has.

    Ratings favor light parents, which gives mostly pairs. If `is_aggressive` they favor
    light children instead, and parents grow to `max_children`. Those two and
    `pass_count` default to values that suit the density of `graph`.
    """
    n, entries = graph.n, len(graph.indices)
    is_dense = entries > 8 * n
    if max_children is None:
        # In a dense graph small parents would merge few edges, and save no work.
        max_children = min(3 + entries // (3 * n), 32)
    if is_aggressive is None:
        # On a large graph with few triangles each level of pairs costs as much as the
        # graph itself.
        is_aggressive = is_dense and entries > 1_500_000
    chunks = rng.permutation(min(n, 1024))
    settings = _Settings(
        max_children, max_size, is_aggressive, -(-n // len(chunks)), int(chunks[0])
    )
    clustering = _Clustering(
        parent=np.arange(n, dtype=np.int32),
        favored=np.arange(n, dtype=np.int32),
        totals=np.empty((n, 4), np.float32),
        cells=_NO_CELLS if cells is None else cells,
        adjacent=np.empty(n, np.int32),
        noise=_NOISE,
    )
    totals = clustering.totals
    totals[:, _CONNECTION], totals[:, _CHILDREN] = 0, 1
    totals[:, _MASS], totals[:, _SIZE] = graph.mass, graph.size
    # The first pass moves singletons only. Later passes move every node.
    step = -(-len(chunks) // (1 + entries // _CHECKPOINT_ENTRIES))
    for pass_index in range(pass_count or 1 + is_dense):
        for start in range(0, len(chunks), step):
            checkpoint()
            batch = chunks[start : start + step]
            _propagate(compiled)(graph, clustering, settings, batch, pass_index > 0)
    buffer = np.zeros(2 * n, np.int32)
    count = _number_parents(compiled)(graph, clustering, max_size, buffer)
    return clustering.parent, count


@jit_inline
def _count_child(
    graph: MassGraph, totals: Floats, node: int, parent: int, sign: float
) -> None:
    totals[parent, _MASS] += sign * graph.mass[node]
    totals[parent, _SIZE] += sign * graph.size[node]
    totals[parent, _CHILDREN] += sign


@Kernel
def _propagate(
    graph: MassGraph,
    clustering: _Clustering,
    settings: _Settings,
    chunks: Ints,
    moves_all: bool,
) -> None:
    """Move each node of the `chunks` to the parent with the highest rating."""
    parent, totals = clustering.parent, clustering.totals
    for chunk in chunks:
        first = chunk * settings.chunk_size
        for node in range(first, min(first + settings.chunk_size, len(parent))):
            if moves_all or totals[parent[node], _CHILDREN] == 1:
                _count_child(graph, totals, node, parent[node], -1.0)
                parent[node] = _find_best_parent(graph, clustering, settings, node)
                _count_child(graph, totals, node, parent[node], 1.0)


@jit_inline
def _find_best_parent(
    graph: MassGraph, clustering: _Clustering, settings: _Settings, node: int
) -> int:
    """Return the parent with the highest squared connection to `node` per mass."""
    indices, weights = graph.indices, graph.weights
    parent, favored, totals, cells, adjacent, noise = clustering
    source: int = parent[node]
    start = graph.indptr[node]
    count = graph.indptr[node + 1] - start
    is_large, last = len(parent) > CACHED_NODES, len(indices) - 1
    for slot in range(count):
        if is_large:
            ahead = start + slot + PREFETCH_DISTANCE
            prefetch(parent, indices[min(ahead + PREFETCH_DISTANCE, last)])
            prefetch(totals, parent[indices[min(ahead, last)]])
        adjacent[slot] = parent[indices[start + slot]]
    strongest, strongest_parent, first = 0.0, favored[node], adjacent[0]
    has_choice = False
    for slot in range(count):
        other = adjacent[slot]
        if len(cells) and cells[other] != cells[node]:
            continue
        totals[other, _CONNECTION] += weights[start + slot]
        connection = 1.0 * totals[other, _CONNECTION]
        strongest_parent = other if connection > strongest else strongest_parent
        strongest = connection if connection > strongest else strongest
        has_choice |= other != first
    favored[node] = strongest_parent
    max_children = settings.max_children if has_choice else len(parent)
    max_size = settings.max_size - graph.size[node]
    mass, threshold = graph.mass[node] + 1e-100, _MIN_CONNECTION_SHARE * strongest
    if count > _LONG_ROW:
        count = _filter_adjacent(clustering, count, threshold)
    best, best_rating = source, 0.0
    for slot in range(count):
        other = adjacent[slot]
        connection = 1.0 * totals[other, _CONNECTION]
        totals[other, _CONNECTION] = 0
        children = 1.0 * totals[other, _CHILDREN]
        fits = (children < max_children) & (totals[other, _SIZE] <= max_size)
        share = max(children, 1.0) if settings.is_aggressive else 1.0
        rating = connection * connection * noise[(node + other + settings.salt) & 255]
        rating = rating * share / (abs(totals[other, _MASS]) + mass * share)
        rating *= (fits | (other == source)) & (connection >= threshold)
        best = other if rating > best_rating else best
        best_rating = rating if rating > best_rating else best_rating
    return best


@jit_inline
def _filter_adjacent(clustering: _Clustering, count: int, threshold: float) -> int:
    """Keep the adjacent parents whose connection reaches `threshold`; count them."""
    adjacent, totals = clustering.adjacent, clustering.totals
    kept = 0
    for slot in range(count):
        other = adjacent[kept] = adjacent[slot]
        is_strong = totals[other, _CONNECTION] >= threshold
        totals[other, _CONNECTION] *= is_strong
        kept += is_strong
    return kept


@Kernel
def _number_parents(
    graph: MassGraph, clustering: _Clustering, max_size: int, buffer: Ints
) -> int:
    """Renumber the parents from 0 and count them. `buffer` holds 2 * n zeros."""
    parent, n = clustering.parent, len(clustering.parent)
    count = 0
    for node in range(n):
        count += clustering.totals[node, _CHILDREN] > 0
    if count > _TWO_HOP_THRESHOLD * n:
        _pair_singletons(graph, clustering, max_size, buffer)
    for node in range(n):
        buffer[node] = 0
    for node in range(n):
        buffer[parent[node]] = 1
    count = 0
    for node in range(n):
        count += buffer[node]
        buffer[node] = count - 1
    for node in range(n):
        parent[node] = buffer[parent[node]]
    return count


@jit_inline
def _pair_singletons(
    graph: MassGraph, clustering: _Clustering, max_size: int, unpaired: Ints
) -> None:
    """Pair the singletons that favor the same full parent, or have no edge.

    Without this two-hop clustering, stars and isolates would stop the coarsening.
    """
    parent, favored, totals, cells = clustering[:4]
    n = len(parent)
    for node in range(n):
        if totals[parent[node], _CHILDREN] > 1 or 2 * graph.size[node] > max_size:
            continue
        key = favored[node]
        if key == node:
            key = n + (cells[node] % n if len(cells) else 0)
        partner = unpaired[key] - 1
        unpaired[key] = node + 1
        if partner >= 0 and (not len(cells) or cells[partner] == cells[node]):
            parent[node], unpaired[key] = parent[partner], 0
