"""Bounds on how many of some listed nodes share a node's cluster.

They express `CannotLink` (at most none), `MinNeighbors` (at least some) and the links
between disconnected parts of a `MustLink` set (at least all).
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from specgraph._arrays.cuts import build_membership_matrix, sum_by_label
from specgraph._arrays.requirements import NeighborCounts, SeparatedSets
from specgraph._arrays.traversal import get_entry_rows
from specgraph._types import Csr, Ints


class NeighborBounds(NamedTuple):
    """Bounds sorted by owner. Each row of `members` counts one bound's nodes."""

    owners: Ints
    members: Csr
    lower: Ints
    upper: Ints

    def contract(self, parents: Ints, count: int) -> NeighborBounds | None:
        """Return the bounds that are still open once the `parents` are single nodes."""
        owners = parents[self.owners]
        members = (self.members @ build_membership_matrix(parents, count).T).tocsr()
        rows = get_entry_rows(members.indptr)
        is_internal = members.indices == owners[rows]
        internal = sum_by_label(rows, members.data * is_internal, len(owners))
        members.data[is_internal] = 0
        members.eliminate_zeros()
        lower, upper = self.lower - internal, self.upper - internal
        is_open = (lower > 0) | (upper < members.sum(axis=1))
        kept = np.flatnonzero(is_open)
        kept = kept[np.argsort(owners[kept], kind="stable")]
        if not len(kept):
            return None
        limits = (x[kept].astype(np.int32) for x in (lower, upper))
        return NeighborBounds(owners[kept], members[kept], *limits)

    def compute_violations(self, labels: Ints) -> Ints:
        """Return the nodes by which each bound is violated, for each row of labels."""
        rows = get_entry_rows(self.members.indptr)
        is_inside = labels[..., self.members.indices] == labels[..., self.owners[rows]]
        by_bound = build_membership_matrix(rows, len(self.owners))
        counts = (by_bound @ (is_inside * self.members.data).T).T
        return np.asarray(np.maximum(self.lower - counts, counts - self.upper).clip(0))

    def list_conflicts(self) -> tuple[Ints, Ints]:
        """Return the pairs of nodes that must not share a cluster."""
        rows = get_entry_rows(self.members.indptr)
        is_conflict = self.upper[rows] == 0
        return self.owners[rows[is_conflict]], self.members.indices[is_conflict]


def build_neighbor_bounds(
    n: int,
    separated: Sequence[SeparatedSets],
    minimums: Sequence[NeighborCounts],
    link_sets: Ints | None,
) -> NeighborBounds | None:
    """Return a bound for each node and requirement, to be contracted before use.

    `link_sets` gives each node the first node of its `MustLink` set.
    """
    blocks: list[tuple[Any, Any, int]] = [(x.arcs, x.counts, n) for x in minimums]
    for each in separated:
        blocks.append((sparse.triu(each.sets.T @ each.sets, 1).sign(), 0, 0))
    if link_sets is not None:
        blocks.append((build_membership_matrix(link_sets, n).T, 1, n))
    if not blocks:
        return None
    matrices, *limits = zip(*blocks, strict=True)
    lower, upper = (np.concatenate([np.broadcast_to(x, n) for x in y]) for y in limits)
    members = sparse.vstack(matrices, format="csr", dtype=np.int32)
    owners = np.tile(np.arange(n, dtype=np.int32), len(blocks))
    return NeighborBounds(owners, sparse.csr_array(members), lower, upper)
