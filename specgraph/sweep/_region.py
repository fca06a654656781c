"""Read the surroundings of some nodes, guided by personalized PageRank."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import compress, count, filterfalse
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from specgraph._arrays.cuts import sum_by_label
from specgraph._inputs import SubsetReader
from specgraph._types import Csr, Floats, Ints
from specgraph.errors import InvalidInput

_RESTART_PROBABILITY = 0.1
# PageRank steps after each batch, and before a sweep. The error falls by at least the
# restart probability in each, and faster where walks leave the region.
_BATCH_STEP_COUNT = 4
_SWEEP_STEP_COUNT = 30
_MIN_BATCH_SIZE = 16
# A batch reaches one hop further, and PageRank is negligible this far from the sources.
_MAX_BATCH_COUNT = 200
# A node's priority is divided by its neighbor count in units of this, rounded up. The
# unit is coarse, so that loops and edges of weight 0 seldom change the order.
_NEIGHBOR_COUNT_UNIT = 64
# A hub has this many times more neighbors than the region has nodes, and than those
# nodes have neighbors. Most of its edges would be cut, and reading them is not local.
_HUB_FACTOR = 2
# Neighbors are counted for this many frontier nodes for each one that is read.
_CANDIDATE_FACTOR = 2


class Subgraph(NamedTuple):
    """The nodes whose edges were read, the seeds first."""

    nodes: list[Any]
    adjacency: Csr
    external_weights: Floats  # Of each node's edges to nodes that were not read.
    degrees: Floats
    scores: Floats  # PageRank over degree, up to a constant factor.

    @property
    def is_component(self) -> bool:
        """Whether no edge leaves the subgraph."""
        return not self.external_weights.any()


def sort_nodes(nodes: Iterable[Any]) -> list[Any]:
    """Sort nodes if they are comparable, so that ties do not depend on edge order."""
    result = list(nodes)
    with suppress(TypeError):
        result = sorted(result)
    return result


def read_positive_edges(
    reader: SubsetReader, tails: list[Any]
) -> tuple[Ints, list[Any], Floats]:
    """Return each edge of positive weight: its index in `tails`, head and weight."""
    indices, heads, weights = reader.read_incident_edges(tails)
    is_positive = weights > 0
    heads = list(compress(heads, is_positive.tobytes()))
    return indices[is_positive], heads, weights[is_positive]


class Region:
    """A growing set of read nodes around `seeds`, and its frontier.

    Nodes have ids in order of discovery, and rows in order of reading.
    """

    def __init__(self, reader: SubsetReader, seeds: list[Any]) -> None:
        self._reader = reader
        self._seed_count = len(seeds)
        self._nodes = list(seeds)
        self._ids = dict(zip(seeds, count(), strict=False))
        self._read_costs: Floats = np.zeros(len(seeds))  # By id; 0 until needed.
        self._scores: Floats = np.zeros(len(seeds))  # By id; 0 on the frontier.
        self._row_ids: Ints = np.arange(0)
        self._edges: Csr = sparse.csr_array((0, 0))  # From rows to ids.
        self._batch_count = 0
        self._update_read_costs(np.arange(len(seeds)))
        self._read_batch(np.arange(len(seeds)))

    def grow(self, node_count: int) -> None:
        """Read the frontier nodes of most PageRank, up to `node_count` in all."""
        while self._batch_count < _MAX_BATCH_COUNT and len(self._row_ids) < node_count:
            self._update_scores(_BATCH_STEP_COUNT)
            if not len(ids := self._select_batch(node_count)):
                break
            self._read_batch(ids)

    def build_subgraph(self) -> Subgraph:
        """Return the subgraph on the nodes read so far."""
        degrees = self._update_scores(_SWEEP_STEP_COUNT)
        is_frontier = np.ones(len(self._nodes))
        is_frontier[self._row_ids] = 0
        nodes = self._get_nodes(self._row_ids)
        adjacency = self._edges[:, self._row_ids]
        _check_symmetry(adjacency, nodes)
        scores = self._scores[self._row_ids]
        return Subgraph(nodes, adjacency, self._edges @ is_frontier, degrees, scores)

    def _select_batch(self, node_count: int) -> Ints:
        """Return the ids to read next, those of hubs only as a last resort."""
        row_count, costs = len(self._row_ids), self._read_costs
        batch_size = min(max(row_count, _MIN_BATCH_SIZE), node_count - row_count)
        inflows = self._sum_columns(self._scores[self._row_ids])
        frontier = np.delete(np.arange(len(costs)), self._row_ids)
        frontier = frontier[np.argsort(-inflows[frontier], kind="stable")]
        typical_cost = max(
            float(costs[self._row_ids].mean()), node_count / _NEIGHBOR_COUNT_UNIT
        )
        max_cost = _HUB_FACTOR * typical_cost
        ids = frontier[costs[frontier] <= max_cost][: _CANDIDATE_FACTOR * batch_size]
        self._update_read_costs(ids[costs[ids] == 0])
        ids = ids[costs[ids] <= max_cost]
        if not len(ids):
            weights = self._sum_columns(np.ones(row_count))
            # Unless most of its volume is internal, the region holds no cluster yet.
            if 2 * weights[frontier].sum() >= weights.sum():
                ids = frontier[costs[frontier] > 0]
        return ids[np.argsort(-inflows[ids] / costs[ids], kind="stable")[:batch_size]]

    def _sum_columns(self, row_factors: Floats) -> Floats:
        weights = row_factors.repeat(np.diff(self._edges.indptr)) * self._edges.data
        return sum_by_label(self._edges.indices, weights, len(self._nodes))

    def _update_read_costs(self, ids: Ints) -> None:
        counts = self._reader.count_neighbors(self._get_nodes(ids))
        self._read_costs[ids] = 1 + counts // _NEIGHBOR_COUNT_UNIT

    def _get_nodes(self, ids: Ints) -> list[Any]:
        return list(map(self._nodes.__getitem__, ids.tolist()))

    def _read_batch(self, ids: Ints) -> None:
        tails = self._get_nodes(ids)
        rows, heads, weights = read_positive_edges(self._reader, tails)
        new_nodes = sort_nodes(
            dict.fromkeys(filterfalse(self._ids.__contains__, heads))
        )
        self._ids.update(zip(new_nodes, count(len(self._nodes)), strict=False))
        self._nodes += new_nodes
        self._read_costs = np.append(self._read_costs, np.zeros(len(new_nodes)))
        self._scores = np.append(self._scores, np.zeros(len(new_nodes)))
        self._row_ids = np.append(self._row_ids, ids)
        columns = np.fromiter(map(self._ids.__getitem__, heads), np.int32, len(heads))
        row_ends = self._edges.nnz + np.bincount(rows, minlength=len(ids)).cumsum()
        arrays = (
            np.append(self._edges.data, weights),
            np.append(self._edges.indices, columns),
            np.append(self._edges.indptr, row_ends),
        )
        self._edges = sparse.csr_array(arrays, (len(self._row_ids), len(self._nodes)))
        self._edges.sum_duplicates()
        self._batch_count += 1

    def _update_scores(self, step_count: int) -> Floats:
        """Run Jacobi steps in which the frontier absorbs walks, and return the degrees.

        Scores only increase, so each node but a seed has a neighbor of higher score.
        """
        degrees: Floats = self._edges @ np.ones(len(self._nodes))
        divisors = np.where(degrees > 0, degrees, 1) / (1 - _RESTART_PROBABILITY)
        for _ in range(step_count):
            scores = self._edges @ self._scores / divisors
            scores[: self._seed_count] += _RESTART_PROBABILITY
            self._scores[self._row_ids] = scores
        return degrees


def _check_symmetry(adjacency: Csr, nodes: list[Any]) -> None:
    """Reject the asymmetry between batches, which the reader cannot see."""
    transpose = adjacency.T.tocsr()
    excess = sparse.coo_array(adjacency * (1 - 1e-3) - transpose)
    for entry in np.flatnonzero(excess.data > 0):
        tail, head = nodes[excess.row[entry]], nodes[excess.col[entry]]
        raise InvalidInput(
            f"The weights are not symmetric: ({tail!r}, {head!r}) differs from "
            f"({head!r}, {tail!r}). Pass sg.symmetrize(G), which is W + Wᵀ."
        )
