"""Arrange the clusters as disjoint discs, each near those it shares edges with."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from specgraph._arrays.quotient import build_quotient_graph
from specgraph._types import Csr, Floats, Ints
from specgraph.drawing._force.packing import pack_boxes

# Arranging discs by their edges takes k² work per round; more discs are only packed.
_MAX_ARRANGED_DISCS = 300
_ROUND_COUNT = 200


class Discs(NamedTuple):
    """The discs' centers and radii, in units in which a node has an area of π."""

    centers: Floats
    radii: Floats


def arrange_discs(adjacency: Csr, labels: Ints, rng: np.random.Generator) -> Discs:
    """Return a disc for each cluster, with an area proportional to its size."""
    radii = np.sqrt(np.bincount(labels))
    k = len(radii)
    padded_radii = radii + 0.2 * np.sqrt(len(labels) / k) + 0.25
    if k > _MAX_ARRANGED_DISCS:
        return Discs(pack_boxes(np.outer(padded_radii, (2, 2))), radii)
    weights = sparse.triu(build_quotient_graph(adjacency, labels, k), 1).toarray()
    return Discs(_arrange_by_weight(padded_radii, weights + weights.T, rng), radii)


def _arrange_by_weight(
    radii: Floats, weights: Floats, rng: np.random.Generator
) -> Floats:
    """Return centers from stress majorization, contraction and overlap removal."""
    k = len(radii)
    if k == 1:
        return np.zeros((1, 2))
    min_distances = radii[:, None] + radii
    weights = weights / (weights.max() or 1)
    roots = np.sqrt(weights.sum(axis=1)) + 1e-150
    affinity = weights / roots / roots[:, None]
    affinity /= affinity.max() or 1
    lengths = np.where(weights > 0, min_distances * (2.5 - 1.5 * np.sqrt(affinity)), 0)
    targets = csgraph.shortest_path(lengths)
    targets[np.isinf(targets)] = max(
        targets[np.isfinite(targets)].max(), min_distances.max()
    )
    squares = targets**2 - (targets**2).mean(axis=0)
    values, vectors = np.linalg.eigh(squares.mean(axis=1, keepdims=True) - squares)
    centers: Floats = vectors[:, -2:] * np.sqrt(np.abs(values[-2:]) / 2)
    centers += 0.01 * radii.mean() * rng.standard_normal((k, 2))
    is_pair = 1 - np.eye(k)
    stiffness = is_pair / np.maximum(targets, min_distances) ** 2
    stiffness /= stiffness.sum(axis=1, keepdims=True)
    for index in range(_ROUND_COUNT):
        offsets = centers[:, None] - centers
        distances = np.hypot(offsets[..., 0], offsets[..., 1]) + np.eye(k) + 1e-9
        if index < _ROUND_COUNT // 4:
            push = 0.5 * stiffness * (targets - distances)
        else:
            push = (
                is_pair
                * np.maximum(min_distances - distances, 0)
                * (radii / min_distances)
            )
            # A stronger vertical contraction gives the aspect ratio of a page.
            centers *= 1 - np.array([0.02, 0.03]) * max(
                1 - 1.2 * index / _ROUND_COUNT, 0
            )
        centers += np.einsum("ij,ijk->ik", push / distances, offsets)
        if index == _ROUND_COUNT // 4:
            centers -= centers.mean(axis=0)
            centers = centers @ np.linalg.svd(centers, full_matrices=False)[2].T
    distances = np.linalg.norm(centers[:, None] - centers, axis=2) + np.eye(k)
    return centers * max(1, (is_pair * min_distances / distances).max())
