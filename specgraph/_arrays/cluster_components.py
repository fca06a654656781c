"""The connected components of the subgraphs that clusters induce."""

import numpy as np

from specgraph._runtime import Kernel
from specgraph._types import Csr, Ints

# Below this many entries, interpreting the kernel is faster than loading Numba.
_COMPILE_THRESHOLD = 50_000


def find_component_roots(
    adjacency: Csr, labels: Ints, *, compiled: bool = False
) -> Ints:
    """Return for each node the first node of its component within its cluster."""
    roots = np.arange(len(labels), dtype=np.int32)
    _union_internal_edges(compiled or adjacency.nnz > _COMPILE_THRESHOLD)(
        adjacency.indptr, adjacency.indices, labels.astype(np.int32), roots
    )
    return roots


def count_cluster_components(
    adjacency: Csr, labels: Ints, k: int, *, compiled: bool = False
) -> Ints:
    """Return the number of connected components of each cluster."""
    roots = find_component_roots(adjacency, labels, compiled=compiled)
    return np.bincount(labels[roots == np.arange(len(roots))], minlength=k)


@Kernel
def _union_internal_edges(
    indptr: Ints, indices: Ints, labels: Ints, parents: Ints
) -> None:
    """Run Rem's union-find algorithm, in which no parent follows its child."""
    for node in range(len(labels)):
        for entry in range(indptr[node], indptr[node + 1]):
            first, second = node, indices[entry]
            if second > node or labels[second] != labels[node]:
                continue
            while parents[first] != parents[second]:  # Each step lowers a parent.
                if parents[first] < parents[second]:
                    first, second = second, first
                parent = parents[first]
                parents[first] = parents[second]
                first = parent
    for node in range(len(labels)):
        parents[node] = parents[parents[node]]
