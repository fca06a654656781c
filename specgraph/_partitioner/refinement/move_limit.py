"""Penalize the nodes that are moved out of their initial clusters beyond a limit."""

from typing import NamedTuple

import numpy as np

from specgraph._partitioner.coarsening.rows import Rows
from specgraph._partitioner.refinement.state import RefinementState, add_candidate
from specgraph._runtime import jit_inline
from specgraph._types import Csr, Floats, Ints


class MoveCount(NamedTuple):
    """The state of the limit. The arrays of `origins` are empty if there is none."""

    origins: Rows
    excess: Ints  # One number: the moved nodes, less the limit.
    weight: Floats  # One number.


def allocate_move_count(origins: Csr | None, excess: int, weight: float) -> MoveCount:
    """Return the state of labels that move `excess` nodes too many."""
    return MoveCount(Rows.from_matrix(origins), np.array([excess]), np.array([weight]))


@jit_inline
def count_unmoved(moves: MoveCount, node: int, cluster: int) -> int:
    """Count the input nodes of `node` whose initial cluster is `cluster`."""
    indptr, clusters, counts = moves.origins
    count = 0
    for entry in range(indptr[node], indptr[node + 1]):
        count += counts[entry] * (clusters[entry] == cluster)
    return count


@jit_inline
def evaluate_move_limit(
    state: RefinementState, moves: MoveCount, costs: Floats, node: int, count: int
) -> int:
    """Add to `costs` the penalty of `node` in each cluster, up to a constant.

    The clusters that are affected join the `count` candidates; return their number.
    """
    indptr, clusters, counts = moves.origins
    source = state.labels[node]
    excess = max(moves.excess[0] + count_unmoved(moves, node, source), 0)
    for entry in range(indptr[node], indptr[node + 1]):
        costs[clusters[entry]] -= moves.weight[0] * min(counts[entry], excess)
        count = add_candidate(state, clusters[entry], source, count)
    return count
