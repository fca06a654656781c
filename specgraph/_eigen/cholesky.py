"""An approximate Cholesky factor of a Laplacian, as a preconditioner.

Eliminating a node joins all its neighbors to each other. Following Kyng and Sachdeva,
a random tree with the same expected weights replaces that clique, so the graph never
grows. The factor is exact on trees, and since nothing is subtracted it is as accurate
for weights of very different sizes as for equal ones.
"""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from specgraph._eigen.products import allocate_block
from specgraph._runtime import (
    PREFETCH_DISTANCE,
    Kernel,
    checkpoint,
    get_thread_count,
    jit_inline,
    next_random,
    parallel_map,
    prefetch,
)
from specgraph._types import Csr, Floats, Ints


class _RemainingGraph(NamedTuple):
    """The graph not yet eliminated. Edge e has the two ends 2e and 2e + 1."""

    first_end: Ints  # Each node's ends form a linked list.
    next_end: Ints
    target: Ints
    weight: Floats  # 0 once the edge is gone.
    degree: Ints
    last_round: Ints  # When a node last lost a neighbor.
    end_to: Ints  # The end that leads to each neighbor of the current node, or -1.
    ends: Ints
    suffix_weights: Floats


class _FactorColumns(NamedTuple):
    """Part of the factor: each node's pivot, and its neighbors' shares of that."""

    node: Ints
    pivot: Floats
    indptr: Ints
    neighbor: Ints
    share: Floats


class ApproximateInverse:
    """Applies an approximate inverse of the Laplacian of `adjacency` plus `diagonal`.

    The diagonal is represented by edges to a ground node, which is held at 0. Without
    it, the last node of each component has pivot 0, and is held at 0 instead.
    """

    def __init__(
        self, adjacency: Csr, diagonal: Floats | None, rng: np.random.Generator
    ) -> None:
        remaining = np.arange(adjacency.shape[0], dtype=np.int32)
        if diagonal is not None:
            ground = sparse.csr_array(diagonal[:, None])
            blocks: Any = [[adjacency, ground], [ground.T, None]]
            adjacency = sparse.block_array(blocks, format="csr")
        n, entries = adjacency.shape[0], adjacency.nnz
        graph = _RemainingGraph(
            first_end=np.full(n, -1, np.int32),
            next_end=np.empty(entries, np.int32),
            target=np.empty(entries, np.int32),
            weight=np.empty(entries // 2),
            degree=np.diff(adjacency.indptr),
            last_round=np.full(n, -1, np.int32),
            end_to=np.full(n, -1, np.int32),
            ends=np.empty(n, np.int32),
            suffix_weights=np.empty(n + 1),
        )
        _link_edges(True)(adjacency.indptr, adjacency.indices, adjacency.data, graph)
        parts: list[_FactorColumns] = []
        for round_number in range(n):
            checkpoint()
            degrees = graph.degree[remaining]
            # Low degrees go first, as they add the least error.
            max_degree = max(
                2.0,
                float(
                    np.searchsorted(np.bincount(degrees).cumsum(), 0.3 * len(degrees))
                ),
            )
            edge_count = (degrees.sum() + graph.degree[-1].clip(0)) // 2
            part = _FactorColumns(
                np.empty(len(remaining), np.int32),
                np.empty(len(remaining)),
                np.zeros(len(remaining) + 1, np.int32),
                np.empty(edge_count, np.int32),
                np.empty(edge_count),
            )
            seed = int(rng.integers(2**31))
            eliminated_count = _eliminate_nodes(True)(
                graph, remaining, round_number, max_degree, seed, part
            )
            entry_count = part.indptr[eliminated_count]
            lengths = (
                eliminated_count,
                eliminated_count,
                eliminated_count + 1,
                entry_count,
                entry_count,
            )
            trimmed: list[Any] = [
                a[:b].copy() for a, b in zip(part, lengths, strict=True)
            ]
            part = _FactorColumns(*trimmed)
            part.pivot[part.pivot == 0] = np.inf
            parts.append(part)
            remaining = remaining[graph.degree[remaining] >= 0]
            if not remaining.size:
                break
        self._factor = _concatenate_columns(parts)

    def solve(self, block: Floats, scale: Floats) -> Floats:
        """Return the approximate solution of ``L x = diag(scale) @ block``."""
        checkpoint()
        width = block.shape[1]
        is_large = len(self._factor.share) * width > 1_000_000
        parts = max(1, min(get_thread_count(), width // 4) if is_large else 1)
        spans = list(pairwise(width * part // parts for part in range(parts + 1)))
        solution = np.empty_like(block)

        def solve_columns(span: tuple[int, int]) -> None:
            x = allocate_block((len(block) + 1, span[1] - span[0]), block.dtype)
            _solve_triangular(True)(self._factor, block, scale, span[0], x, solution)

        parallel_map(solve_columns, spans)
        return solution


def _concatenate_columns(parts: list[_FactorColumns]) -> _FactorColumns:
    joined = _FactorColumns(*map(np.concatenate, zip(*parts, strict=True)))
    lengths = np.concatenate([[0], *(np.diff(part.indptr) for part in parts)])
    # Numbering the nodes in the order of elimination keeps a solve within the cache.
    count = len(joined.node)
    step = np.full(count + 1, count, np.int32)  # The ground node is last.
    step[joined.node] = np.arange(count, dtype=np.int32)
    return joined._replace(indptr=lengths.cumsum(), neighbor=step[joined.neighbor])


@jit_inline
def _attach_end(graph: _RemainingGraph, end: int, node: int, target: int) -> None:
    graph.target[end] = target
    graph.next_end[end] = graph.first_end[node]
    graph.first_end[node] = end


@Kernel
def _link_edges(
    indptr: Ints, indices: Ints, weights: Floats, graph: _RemainingGraph
) -> None:
    edge = 0
    for node in range(len(indptr) - 1):
        for entry in range(indptr[node], indptr[node + 1]):
            other = indices[entry]
            if other > node:
                graph.weight[edge] = weights[entry]
                _attach_end(graph, 2 * edge, node, other)
                _attach_end(graph, 2 * edge + 1, other, node)
                edge += 1


@jit_inline
def _gather_ends(graph: _RemainingGraph, node: int) -> int:
    """List one end per neighbor of `node`, lightest first, and count them."""
    weight, ends = graph.weight, graph.ends
    count = 0
    end = graph.first_end[node]
    while end >= 0:
        if weight[end >> 1] > 0:
            other = graph.target[end]
            duplicate = graph.end_to[other]
            if duplicate < 0:
                graph.end_to[other] = ends[count] = end
                count += 1
            else:
                weight[duplicate >> 1] += weight[end >> 1]
                weight[end >> 1] = 0
                graph.degree[other] -= 1
        end = graph.next_end[end]
    gap = count
    while gap > 1:  # Shell sort, which needs no memory of its own.
        gap = gap // 3 + 1 if gap > 8 else 1
        for slot in range(gap, count):
            end, hole = ends[slot], slot
            while hole >= gap and weight[ends[hole - gap] >> 1] > weight[end >> 1]:
                ends[hole] = ends[hole - gap]
                hole -= gap
            ends[hole] = end
    return count


@jit_inline
def _sample_slot(suffix_weights: Floats, low: int, high: int, uniform: float) -> int:
    """Sample a slot in ``range(low, high)`` in proportion to its weight."""
    threshold = uniform * suffix_weights[low]
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (
            (middle, high) if suffix_weights[middle] > threshold else (low, middle)
        )
    return low


@Kernel
def _eliminate_nodes(
    graph: _RemainingGraph,
    remaining: Ints,
    round_number: int,
    max_degree: float,
    random_state: int,
    out: _FactorColumns,
) -> int:
    """Eliminate nodes of low degree, no two of them adjacent, and count them."""
    ends, suffix_weights = graph.ends, graph.suffix_weights
    eliminated_count = entry_count = 0
    for node in remaining:
        if graph.degree[node] > max_degree or graph.last_round[node] == round_number:
            continue
        count = _gather_ends(graph, node)
        suffix_weights[count] = 0
        for slot in range(count - 1, -1, -1):
            suffix_weights[slot] = (
                suffix_weights[slot + 1] + graph.weight[ends[slot] >> 1]
            )
        pivot = suffix_weights[0]
        lightest = graph.weight[ends[0] >> 1] if count else 0.0
        for slot in range(count):
            end = ends[slot]
            other, share = graph.target[end], graph.weight[end >> 1] / pivot
            out.neighbor[entry_count], out.share[entry_count] = other, share
            entry_count += 1
            graph.end_to[other], graph.last_round[other] = -1, round_number
            if count == 3:  # A triangle has no more edges than the star, so it is kept.
                low = (slot + 1) % 3
                graph.weight[end >> 1] = share * (
                    graph.weight[ends[low] >> 1] if low else lightest
                )
            else:
                graph.weight[end >> 1] = share * suffix_weights[slot + 1]
                random_state = next_random(random_state)
                low = _sample_slot(
                    suffix_weights, slot + 1, count, random_state / 2**31
                )
            if graph.weight[end >> 1] == 0:
                graph.degree[other] -= 1
                continue
            partner = graph.target[ends[low]]
            graph.target[end ^ 1] = partner
            _attach_end(graph, end, partner, other)
            graph.degree[partner] += 1
        graph.degree[node] = -1
        (
            out.node[eliminated_count],
            out.pivot[eliminated_count],
            out.indptr[eliminated_count + 1],
        ) = node, pivot, entry_count
        eliminated_count += 1
    return eliminated_count


@Kernel
def _solve_triangular(
    factor: _FactorColumns,
    block: Floats,
    scale: Floats,
    first: int,
    x: Floats,
    out: Floats,
) -> None:
    """Solve for the columns from `first` on, working in the narrower `x`."""
    nodes, pivots, indptr, neighbors, shares = factor
    # Scalars are cast to the dtype of `x`, or every row would be converted.
    cast = x.dtype.type
    for i in range(len(nodes)):
        node = nodes[i]
        prefetch(block, nodes[min(i + PREFETCH_DISTANCE, len(nodes) - 1)])
        for column in range(x.shape[1]):
            x[i, column] = cast(scale[node]) * block[node, first + column]
    for i in range(len(nodes)):
        for entry in range(indptr[i], indptr[i + 1]):
            j, share = neighbors[entry], cast(shares[entry])
            prefetch(x, neighbors[min(entry + PREFETCH_DISTANCE, len(neighbors) - 1)])
            for column in range(x.shape[1]):
                x[j, column] += share * x[i, column]
    for column in range(x.shape[1]):
        x[len(nodes), column] = 0  # The ground node.
    for i in range(len(nodes) - 1, -1, -1):
        inverse = cast(1 / pivots[i])
        # The shares add up to 1, so the mean can be taken relative to the heaviest
        # neighbor. The ends of a very heavy edge then get exactly equal values.
        last = indptr[i + 1] - 1
        has_neighbors = last >= indptr[i]
        anchor = neighbors[last] if has_neighbors else i
        for column in range(x.shape[1]):
            x[i, column] *= inverse
        for entry in range(indptr[i], last):
            j, share = neighbors[entry], cast(shares[entry])
            prefetch(x, neighbors[max(entry - PREFETCH_DISTANCE, 0)])
            for column in range(x.shape[1]):
                x[i, column] += share * (x[j, column] - x[anchor, column])
        for column in range(x.shape[1]):
            x[i, column] += cast(has_neighbors) * x[anchor, column]
    for i in range(len(nodes)):
        node = nodes[i]
        prefetch(out, nodes[min(i + PREFETCH_DISTANCE, len(nodes) - 1)])
        for column in range(x.shape[1]):
            out[node, first + column] = x[i, column]
