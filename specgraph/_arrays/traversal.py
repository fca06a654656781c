"""Graph traversals on CSR arrays."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csgraph

from specgraph._runtime import CACHED_NODES, Kernel
from specgraph._types import Csr, Ints

# The diameter is high if the middle half of the search order spans this many levels.
_HIGH_DIAMETER_LEVELS = 6
# Below this many nodes plus entries, interpreting is faster than loading Numba.
_MIN_COMPILED_SIZE = 200_000


def get_entry_rows(indptr: Ints) -> Ints:
    """Return the row index of each stored entry of a CSR matrix."""
    return np.repeat(np.arange(len(indptr) - 1, dtype=np.int32), np.diff(indptr))


class BreadthFirstSearch(NamedTuple):
    """A search from the node of highest degree."""

    order: Ints  # Unreached nodes come last.
    reached_count: int
    has_high_diameter: bool  # True of meshes, roads and paths, not of social graphs.

    @property
    def improves_locality(self) -> bool:
        """Whether permuting the nodes to `order` would avoid many cache misses."""
        return self.has_high_diameter and len(self.order) > CACHED_NODES


def search_breadth_first(adjacency: Csr) -> BreadthFirstSearch:
    """Search a graph that has at least one node."""
    n, root = adjacency.shape[0], int(np.diff(adjacency.indptr).argmax())
    reached, parents = csgraph.breadth_first_order(adjacency, root)
    count = len(reached)
    ranks = np.full(n, -1, np.int32)
    ranks[reached] = np.arange(count)
    ancestor = reached[3 * count // 4]
    for _ in range(_HIGH_DIAMETER_LEVELS):
        ancestor = root if ancestor == root else parents[ancestor]
    order = np.concatenate([reached, np.flatnonzero(ranks < 0)], dtype=np.int32)
    return BreadthFirstSearch(order, count, bool(ranks[ancestor] >= max(count // 4, 1)))


def label_components(adjacency: Csr, search: BreadthFirstSearch | None = None) -> Ints:
    """Return the index of each node's connected component."""
    n = adjacency.shape[0]
    # One search is the fastest proof that a graph is connected, as most are.
    if not n or n == (
        search.reached_count
        if search
        else len(csgraph.breadth_first_order(adjacency, 0)[0])
    ):
        return np.zeros(n, np.int32)
    # On a symmetric matrix the strong components are the same, and need no transpose.
    labels: Ints = csgraph.connected_components(adjacency, connection="strong")[1]
    return labels


def search_depth_first(adjacency: Csr) -> Ints:
    """Return the rows tree, parent (-1 for a root), discovery time and finish time.

    SciPy's search has no times, and is quadratic on a star.
    """
    n = adjacency.shape[0]
    table = np.zeros((4, n), np.int64)
    cursors = adjacency.indptr[:-1].copy()
    _visit_depth_first(n + adjacency.nnz > _MIN_COMPILED_SIZE)(
        adjacency.indptr, adjacency.indices, cursors, *table
    )
    return table


@Kernel
def _visit_depth_first(
    indptr: Ints,
    indices: Ints,
    cursors: Ints,
    tree: Ints,
    parent: Ints,
    discovery: Ints,
    finish: Ints,
) -> None:
    time = tree_count = 0
    for root in range(len(tree)):
        if tree[root]:
            continue
        tree_count, time = tree_count + 1, time + 1
        tree[root], parent[root], discovery[root] = tree_count, -1, time
        node = root
        while node >= 0:  # Each iteration discovers or finishes a node.
            time += 1
            for entry in range(cursors[node], indptr[node + 1]):
                if not tree[indices[entry]]:
                    cursors[node], child = entry + 1, indices[entry]
                    tree[child], parent[child] = tree_count, node
                    discovery[child], node = time, child
                    break
            else:
                finish[node] = time
                node = parent[node]
