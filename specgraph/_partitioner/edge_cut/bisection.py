"""Bisect small blocks of a graph by greedy growing and 2-way FM refinement.

Blocks have a few dozen nodes, for which a linear scan is faster than a priority queue.
"""

from typing import NamedTuple

import numpy as np

from specgraph._partitioner.coarsening.contraction import MassGraph
from specgraph._partitioner.edge_cut import parameters
from specgraph._runtime import Kernel, checkpoint, jit_inline, next_random
from specgraph._types import Floats, Ints

# Offsets on a node's gain for the selection of the next move.
_LOCKED = -np.inf
_UNREACHED = -1e100


class _Blocks(NamedTuple):
    """The blocks to bisect, and the weight that side 1 of each may have."""

    labels: Ints
    nodes: Ints  # Sorted by block.
    node_offsets: Ints
    local_index: Ints  # The index of each node within its block.
    lower: Floats
    upper: Floats
    sides: Ints  # The result, for each node.


class _Subgraph(NamedTuple):
    """One block's induced subgraph, and the state of its bisection."""

    indptr: Ints
    indices: Ints
    weights: Floats
    mass: Floats
    degree: Floats
    sign: Floats  # 1 on side 0, and -1 on side 1.
    gain: Floats
    offset: Floats
    moves: Ints


def bisect_blocks(
    graph: MassGraph,
    labels: Ints,
    node_counts: Ints,
    selected: Ints,
    lower: Floats,
    upper: Floats,
    rng: np.random.Generator,
) -> Ints:
    """Return each node's side, which is 0 outside the `selected` blocks.

    Side 1 of block i weighs from ``lower[i]`` to ``upper[i]``, or as near as possible.
    """
    node_offsets = np.zeros(len(node_counts) + 1, np.int64)
    node_counts.cumsum(out=node_offsets[1:])
    nodes, local_index = labels.argsort(kind="stable"), np.empty(graph.n, np.int32)
    sides = np.zeros(graph.n, np.int32)
    blocks = _Blocks(labels, nodes, node_offsets, local_index, lower, upper, sides)
    size = int(node_counts[selected].max()) + 1
    entries = min(len(graph.indices), size * size)
    mass, degree, sign, gain, offset = (np.empty(size) for _ in range(5))
    indptr, moves = np.zeros(size, np.int32), np.empty(size, np.int32)
    indices, weights = np.empty(entries, np.int32), np.empty(entries)
    subgraph = _Subgraph(
        indptr, indices, weights, mass, degree, sign, gain, offset, moves
    )
    step = 1 + parameters.CHECKPOINT_WORK // (parameters.SPLIT_TRIES * size * size)
    for start in range(0, len(selected), step):
        checkpoint()
        batch, seed = selected[start : start + step], int(rng.random() * 2**31)
        _bisect_batch(True)(graph, blocks, subgraph, batch, seed)
    return sides


@Kernel
def _bisect_batch(
    graph: MassGraph, blocks: _Blocks, subgraph: _Subgraph, batch: Ints, random: int
) -> None:
    """Store the best of several bisections of each block in `batch`."""
    for block in batch:
        first = blocks.node_offsets[block]
        n = blocks.node_offsets[block + 1] - first
        for index in range(n):
            blocks.local_index[blocks.nodes[first + index]] = index
        used = 0
        for index in range(n):
            node, degree = blocks.nodes[first + index], 0.0
            for entry in range(graph.indptr[node], graph.indptr[node + 1]):
                if blocks.labels[graph.indices[entry]] == block:
                    subgraph.indices[used] = blocks.local_index[graph.indices[entry]]
                    subgraph.weights[used] = graph.weights[entry]
                    degree += graph.weights[entry]
                    used += 1
            subgraph.indptr[index + 1] = used
            subgraph.mass[index], subgraph.degree[index] = graph.mass[node], degree
        lower, upper = blocks.lower[block], blocks.upper[block]
        best_score = np.inf, np.inf
        for _ in range(parameters.SPLIT_TRIES if n > 1 else 0):
            random = next_random(random)
            score = _bisect(subgraph, n, lower, upper, (random * n) >> 31)
            if score < best_score:
                best_score = score
                for index in range(n):
                    blocks.sides[blocks.nodes[first + index]] = subgraph.sign[index] < 0


@jit_inline
def _bisect(
    subgraph: _Subgraph, n: int, lower: float, upper: float, root: int
) -> tuple[float, float]:
    """Grow side 1 from `root`, then run FM passes; return the violation and the cut.

    Growing is pass 0, which moves nodes one way and prefers those it has reached. Each
    pass is rolled back to its best prefix.
    """
    indptr, indices, weights, mass, degree, sign, gain, offset, moves = subgraph
    for node in range(n):
        sign[node], gain[node] = 1.0, -degree[node]
    load = cut = 0.0
    best_score = np.inf, np.inf
    for pass_index in range(parameters.FM_PASSES + 1):
        is_growing = pass_index == 0
        for node in range(n):
            offset[node] = _UNREACHED if is_growing and node != root else 0.0
        move_count = best_count = 0
        is_rolling_back = False
        for _ in range(2 * n + 1):
            node = -1
            if is_growing:
                is_rolling_back |= load > upper or move_count == n - 1
            else:
                is_rolling_back |= move_count - best_count > parameters.FM_STALLED_MOVES
            if not is_rolling_back:
                frozen_sign = 1.0 if load > upper else -1.0 if load < lower else 0.0
                best_key = _LOCKED
                for other in range(n):
                    key = gain[other] + offset[other]
                    if key > best_key and sign[other] != frozen_sign:
                        node, best_key = other, key
            is_rolling_back = node < 0
            if not is_rolling_back:
                moves[move_count] = node
                move_count += 1
            elif move_count > best_count:
                move_count -= 1
                node = moves[move_count]
            else:
                break
            side = sign[node]
            load += side * mass[node]
            cut -= gain[node]
            sign[node], gain[node], offset[node] = -side, -gain[node], _LOCKED
            for entry in range(indptr[node], indptr[node + 1]):
                other = indices[entry]
                gain[other] += 2 * side * sign[other] * weights[entry]
                offset[other] = 0.0 if offset[other] > _LOCKED else _LOCKED
            score = max(load - upper, lower - load, 0.0), cut
            if score < best_score and not is_rolling_back:
                best_score, best_count = score, move_count
        if not best_count:
            break
    return best_score
