"""Spread each cluster's nodes evenly over its disc, with neighbours close together."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from specgraph._arrays.cuts import build_membership_matrix, sum_by_label
from specgraph._arrays.traversal import get_entry_rows
from specgraph._types import Csr, Floats, Ints
from specgraph.drawing._discs.centers import Discs

_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
# A node's cut edges pull it towards their discs, with this fraction of their weight.
_OUTWARD_PULL = 0.25


def build_spirals(sizes: Ints) -> Floats:
    """Spread points evenly over one disc of radius ``sqrt(size)`` after another."""
    rank = np.arange(sizes.sum()) - (sizes.cumsum() - sizes).repeat(sizes)
    radius = np.sqrt(rank + 0.5) * (sizes > 1).repeat(sizes)
    angle = rank * _GOLDEN_ANGLE
    points: Floats = radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
    return points


def arrange_nodes(
    adjacency: Csr, labels: Ints, discs: Discs, rng: np.random.Generator
) -> Floats:
    """Return the nodes' points, by alternately averaging neighbours and spreading."""
    n, k = len(labels), len(discs.radii)
    edges = adjacency.tocoo()
    tail_labels, head_labels = labels[edges.row], labels[edges.col]
    # Edges to hubs count less, or everything would crowd around them.
    pull = np.diff(adjacency.indptr)[edges.col] ** -0.5
    is_internal = tail_labels == head_labels
    internal = sparse.csr_array(
        (pull[is_internal], (edges.row[is_internal], edges.col[is_internal])), (n, n)
    )
    external = sparse.csr_array(
        (pull[~is_internal], (edges.row[~is_internal], head_labels[~is_internal])),
        (n, k),
    )
    entry_labels = labels.repeat(np.diff(external.indptr))
    directions = discs.centers[external.indices] - discs.centers[entry_labels]
    directions *= (external.data * discs.radii[entry_labels] / np.hypot(*directions.T))[
        :, None
    ]
    tails = get_entry_rows(external.indptr)
    outward = _OUTWARD_PULL * np.column_stack(
        [sum_by_label(tails, x, n) for x in directions.T]
    )
    total_pull = (internal.sum(axis=1) + _OUTWARD_PULL * external.sum(axis=1))[:, None]

    slots = build_spirals(np.bincount(labels, minlength=k))
    slot_labels = np.sort(labels)
    points = _embed_by_hops(internal, labels, k, rng)
    points = _orient_discs(_snap_to_slots(points, labels, slots), outward, labels, k)
    round_count = int(np.clip(2e7 // (adjacency.nnz + 40 * n), 8, 60))
    for index in range(round_count):
        mean = (internal @ points + outward) / np.where(total_pull > 0, total_pull, 1)
        points = np.where(total_pull > 0, (points + mean) / 2, 1.3 * points)
        # Matching sorted projections moves the points towards the even spread.
        for angle in index * _GOLDEN_ANGLE + np.arange(4) * np.pi / 4:
            axis = np.array([np.cos(angle), np.sin(angle)])
            actual, target = points @ axis, slots @ axis
            order = _argsort_within(labels, actual)
            points[order] += np.outer(
                target[_argsort_within(slot_labels, target)] - actual[order], axis
            )
    return _snap_to_slots(points, labels, slots) + discs.centers[labels]


def _argsort_within(cells: Ints, values: Floats) -> Ints:
    """Order by cell, then by value. One key is several times faster than two."""
    return np.argsort(cells * (2 * np.abs(values).max() + 1) + values)


def _embed_by_hops(
    internal: Csr, labels: Ints, k: int, rng: np.random.Generator
) -> Floats:
    """Return coordinates from the hop distances to four extremes of each cluster."""
    components = csgraph.connected_components(internal, connection="strong")[1]
    last = np.bincount(labels, minlength=k).cumsum() - 1

    def count_hops_from_maximum(scores: Floats | Ints) -> Floats:
        sources = _argsort_within(labels, scores.astype(np.float64))[last]
        hops: Floats = csgraph.dijkstra(
            internal, indices=sources, unweighted=True, min_only=True
        )
        return np.where(np.isinf(hops), -1, hops)

    west = count_hops_from_maximum(
        count_hops_from_maximum(np.bincount(components)[components])
    )
    east = count_hops_from_maximum(west)
    south = count_hops_from_maximum(np.minimum(west, east))
    north = count_hops_from_maximum(south)
    points = np.column_stack([west - east, south - north])
    # A cluster's smaller components start outside it, each in its own direction.
    angles = 2 * np.pi * rng.random(components.max() + 1)[components]
    rim = (west.max() + 2) * np.column_stack([np.cos(angles), np.sin(angles)])
    return np.where(west[:, None] < 0, rim, points) + 0.2 * rng.standard_normal(
        points.shape
    )


def _orient_discs(points: Floats, outward: Floats, labels: Ints, k: int) -> Floats:
    """Rotate or reflect each disc, so that its cut edges face their other discs."""
    products = (points[:, :, None] * outward[:, None, :]).reshape(-1, 4)
    left, _, right = np.linalg.svd(
        (build_membership_matrix(labels, k) @ products).reshape(k, 2, 2)
    )
    rotated: Floats = np.einsum("ni,nij->nj", points, (left @ right)[labels])
    return rotated


def _snap_to_slots(points: Floats, labels: Ints, slots: Floats) -> Floats:
    """Return a slot near each point, by bisecting both sets along x and y in turn."""
    cells = np.sort(labels)
    nodes, slot_order = np.argsort(labels, kind="stable"), np.arange(len(labels))
    for depth in range(int(np.bincount(labels).max()).bit_length()):
        nodes = nodes[_argsort_within(cells, points[nodes, depth % 2])]
        slot_order = slot_order[_argsort_within(cells, slots[slot_order, depth % 2])]
        sizes = np.bincount(cells)
        middles = (sizes.cumsum() - sizes // 2)[cells]
        cells = (
            np.diff(2 * cells + (np.arange(len(cells)) >= middles), prepend=0)
            .astype(bool)
            .cumsum()
        )
    snapped = np.empty_like(points)
    snapped[nodes] = slots[slot_order]
    return snapped
