"""The graphs that the partitioner works on, and their contraction."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from specgraph._runtime import (
    CACHED_NODES,
    Kernel,
    checkpoint,
    get_thread_count,
    parallel_map,
    prefetch_row,
    split_rows,
)
from specgraph._types import Csr, Floats, Ints


class MassGraph(NamedTuple):
    """A CSR graph whose nodes each represent `size` nodes of total `mass`.

    The weights are float32, which halves the memory traffic.
    """

    indptr: Ints
    indices: Ints
    weights: Floats
    degree: Floats  # The weight of the edges at each node.
    mass: Floats
    size: Ints

    @property
    def n(self) -> int:
        """The number of nodes."""
        return len(self.mass)

    def adjacency(self) -> Csr:
        """Return the edges as a SciPy matrix."""
        arrays = (self.weights, self.indices, self.indptr)
        return sparse.csr_array(arrays, shape=(self.n, self.n))


class _Grouping(NamedTuple):
    """The nodes sorted by parent, and each parent's totals."""

    parents: Ints
    first_child: Ints
    children: Ints
    entry_offsets: Ints  # The number of entries of the earlier parents' children.
    degree: Floats
    mass: Floats
    size: Ints


def contract_graph(
    graph: MassGraph, parents: Ints, count: int, compiled: bool
) -> MassGraph:
    """Merge the nodes into `count` parents, and add up their edges."""
    grouping = _Grouping(
        parents,
        first_child=np.zeros(count + 2, np.int32),
        children=np.empty(len(parents), np.int32),
        entry_offsets=np.zeros(count + 1, np.int32),
        degree=np.empty(count),
        mass=np.zeros(count),
        size=np.zeros(count, np.int32),
    )
    _sort_children(compiled)(graph, grouping)
    indptr = np.zeros(count + 1, np.int32)
    # Pages that are never written cost nothing.
    indices, weights = np.empty_like(graph.indices), np.empty_like(graph.weights)

    def merge_span(job: tuple[int, int, int]) -> None:
        checkpoint()
        connection = np.zeros(count)
        _merge_edges(compiled)(
            graph, grouping, *job, connection, indptr, indices, weights
        )

    # Each span of parents writes to its own range, and the gaps are then closed.
    # A few spans at a time keep the gaps from taking up memory.
    spans = split_rows(grouping.entry_offsets, 20 if graph.n > CACHED_NODES else 3)
    threads = get_thread_count()
    for batch in range(0, len(spans), threads):
        shift = int(indptr[spans[batch][0]] - grouping.entry_offsets[spans[batch][0]])
        jobs = [
            (first, last, int(grouping.entry_offsets[first]) + shift)
            for first, last in spans[batch : batch + threads]
        ]
        parallel_map(merge_span, jobs)
        for first, last, start in jobs[1:]:
            end = indptr[first]
            indptr[first + 1 : last + 1] -= start - end
            for array in (indices, weights):
                array[end : indptr[last]] = array[start : start + indptr[last] - end]
    *_, degree, mass, size = grouping
    for array in (indices, weights):  # Unlike a slice, this frees the unused part.
        array.resize(indptr[-1], refcheck=False)
    return MassGraph(indptr, indices, weights, degree, mass, size)


@Kernel
def _sort_children(graph: MassGraph, grouping: _Grouping) -> None:
    """Sort the nodes by parent, and add up their masses, sizes and entries."""
    parents, first_child, children, entry_offsets, _, mass, size = grouping
    for node in range(len(parents)):
        parent = parents[node]
        mass[parent] += graph.mass[node]
        size[parent] += graph.size[node]
        entry_offsets[parent + 1] += graph.indptr[node + 1] - graph.indptr[node]
        first_child[parent + 2] += 1
    for index in range(len(mass)):
        first_child[index + 2] += first_child[index + 1]
        entry_offsets[index + 1] += entry_offsets[index]
    for node in range(len(parents)):
        children[first_child[parents[node] + 1]] = node
        first_child[parents[node] + 1] += 1


@Kernel
def _merge_edges(
    graph: MassGraph,
    grouping: _Grouping,
    first: int,
    last: int,
    used: int,
    connection: Floats,
    out_indptr: Ints,
    out_indices: Ints,
    out_weights: Floats,
) -> None:
    """Write the rows of the parents from `first` to `last`, from entry `used` on.

    Copying, adding up and compacting are separate loops, so that no address of a write
    has to wait for a read that misses the cache.
    """
    indptr, indices, weights = graph.indptr, graph.indices, graph.weights
    parents, first_child, children = grouping[:3]
    is_large = len(parents) > CACHED_NODES
    for parent in range(first, last):
        start = end = used
        for slot in range(first_child[parent], first_child[parent + 1]):
            if is_large:
                prefetch_row(indptr, indices, children, slot, len(children))
                prefetch_row(indptr, weights, children, slot, len(children))
            node = children[slot]
            for entry in range(indptr[node], indptr[node + 1]):
                out_indices[end] = parents[indices[entry]]
                out_weights[end] = weights[entry]
                end += 1
        for entry in range(start, end):
            connection[out_indices[entry]] += out_weights[entry]
        connection[parent] = 0  # Internal edges get no entry.
        degree = 0.0
        for entry in range(start, end):
            other = out_indices[entry]
            weight, connection[other] = connection[other], 0
            out_indices[used], out_weights[used] = other, weight
            used += weight > 0
            degree += weight
        out_indptr[parent + 1], grouping.degree[parent] = used, degree
